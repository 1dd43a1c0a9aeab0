"""More than two classes: the formulas that take the place of the sigmoid and the log-loss.

Each firm now has one margin for each class. `margins` has the shape (classes, firms), so a firm is
a *column* here. `y` has that shape too, and is 1 for a firm's true class and 0 for the others. A
booster then grows one tree for each class in every round.

>>> print(softmax(np.log([1.0, 2, 5])))
[0.125 0.25  0.625]
"""

import numpy as np


def softmax(margins: np.ndarray) -> np.ndarray:
    """The probability of each class: p = e^margin / Σ e^margin, summed over the classes.

    A margin of 800 must not overflow. Subtracting each firm's largest margin (axis 0) changes no p.
    """
    powers = np.exp(margins - margins.max(axis=0))
    return powers / powers.sum(axis=0)


def softmax_loss(y: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Each firm's loss: -ln(p of its true class), which is ln(Σ e^margin) - that class's margin."""
    true_margin = (y * margins).sum(axis=0)
    return np.logaddexp.reduce(margins, axis=0) - true_margin


def softmax_gradients(y: np.ndarray, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """g = p - y and h = 2·p·(1 - p), for each class and firm.

    The true second derivative has no 2. XGBoost adds it to shorten the steps, because all the
    classes move at once and each move changes the others' probabilities.
    """
    p = softmax(margins)
    return p - y, 2 * p * (1 - p)
