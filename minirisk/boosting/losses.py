"""Losses, with their first two derivatives g and h with respect to the margin.

The *margin* is the sum of the trees' outputs so far. Arrays are (outputs, rows): one output, except
under softmax, which has one for each class and takes y as 0/1 indicators.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from minirisk.arrays import Floats
from minirisk.links import sigmoid, softmax


class Loss(Protocol):
    """What the booster asks of a loss. Pass an object of your own as `objective=`."""

    def value(self, y: Floats, margin: Floats) -> Floats:
        """The loss of each row."""

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """g and h."""


def squared_gradients(y: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """g and h of the loss ½(margin - y)², each of the same shape as `margin`.

    g = margin - y        h = 1
    """
    return margin - y, np.ones_like(margin)


def logistic_gradients(y: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """g and h of the loss -y·ln(p) - (1 - y)·ln(1 - p), where p = `sigmoid(margin)`.

    g = p - y        h = p·(1 - p)
    """
    p = sigmoid(margin)
    return p - y, p * (1 - p)


def softmax_gradients(y: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """g and h of the loss -ln(p of the true class), where p = `softmax(margin)`.

        g = p - y        h = 2·p·(1 - p)

    The 2 is XGBoost's: all classes step at once, and it bounds what they do to each other.
    """
    p = softmax(margin)
    return p - y, 2 * p * (1 - p)


@dataclass
class SquaredLoss:
    def value(self, y: Floats, margin: Floats) -> Floats:
        return 0.5 * (margin - y) ** 2

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        return squared_gradients(y, margin)


@dataclass
class LogisticLoss:
    def value(self, y: Floats, margin: Floats) -> Floats:
        return np.logaddexp(0, margin) - y * margin

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        return logistic_gradients(y, margin)


@dataclass
class SoftmaxLoss:
    def value(self, y: Floats, margin: Floats) -> Floats:
        return np.logaddexp.reduce(margin, axis=0) - (y * margin).sum(axis=0)

    def gradients(self, y: Floats, margin: Floats) -> tuple[Floats, Floats]:
        return softmax_gradients(y, margin)
