"""Losses for the booster, and a check of a loss's derivatives. The formulas are in the textbook.

Arrays are (outputs, rows). There is one output, except under softmax, which has one for each class.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from minirisk.engine.arrays import Floats
from minirisk.textbook.boosting import squared_gradients
from minirisk.textbook.logistic import log_loss, logistic_gradients, sigmoid
from minirisk.textbook.softmax import softmax, softmax_gradients, softmax_loss


class Loss(Protocol):
    """What the booster asks of a loss. Pass an object of your own as `objective=`."""

    def value(self, y: Floats, margin: Floats) -> Floats:
        """The loss of each row."""

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """g and h: the first and second derivatives of the loss with respect to the margin."""


@dataclass
class SquaredLoss:
    """½(margin - y)²."""

    def value(self, y: Floats, margin: Floats) -> Floats:
        return 0.5 * (margin - y) ** 2

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        return squared_gradients(y, margin)


@dataclass
class LogisticLoss:
    """The log-loss of two classes."""

    def value(self, y: Floats, margin: Floats) -> Floats:
        return log_loss(y, margin)

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        return logistic_gradients(y, margin)


@dataclass
class SoftmaxLoss:
    """The log-loss of more classes. Its h is twice the second derivative, as in XGBoost."""

    def value(self, y: Floats, margin: Floats) -> Floats:
        return softmax_loss(y, margin)

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        return softmax_gradients(y, margin)


def class_probabilities(margins: Floats) -> Floats:
    """(rows, classes) probabilities from a margin for each class, or for the second of two."""
    if len(margins) == 1:
        p = sigmoid(margins[0])
        return np.stack([1 - p, p], axis=1)
    return softmax(margins).T


def as_decision(margins: Floats) -> Floats:
    """Margins in scikit-learn's shape: (rows,) for two classes, and (rows, classes) for more."""
    return margins[0] if len(margins) == 1 else margins.T


def check_gradients(
    loss: Loss, y: ArrayLike = (0, 1), margins: ArrayLike = (-2.3, -0.7, 0.1, 0.6, 1.9)
) -> None:
    """Raise a ValueError unless g is the slope of the loss, and h is the slope of g.

    Each y is tried with each margin. A slope is measured by a finite difference:

        slope of f ≈ (f(margin + step) - f(margin - step)) / (2 · step)
    """
    grid = np.meshgrid(np.asarray(y, dtype=float), np.asarray(margins, dtype=float))
    labels, margin = (values.reshape(1, -1) for values in grid)
    step = 1e-5
    g, h = loss.gradients(labels, margin)
    loss_change = loss.value(labels, margin + step) - loss.value(labels, margin - step)
    g_change = loss.gradients(labels, margin + step)[0] - loss.gradients(labels, margin - step)[0]
    for name, of, claimed, change in [("g", "the loss", g, loss_change), ("h", "g", h, g_change)]:
        claimed, slope = np.broadcast_arrays(claimed, change / (2 * step), margin)[:2]
        is_wrong = ~np.isclose(claimed, slope, rtol=1e-4, atol=1e-6)
        if is_wrong.any():
            at = is_wrong.argmax()
            raise ValueError(
                f"at y = {labels.flat[at]:g} and margin = {margin.flat[at]:g}, {name} is "
                f"{claimed.flat[at]:.6g}, but the slope of {of} is {slope.flat[at]:.6g}"
            )
