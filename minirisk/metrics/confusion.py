"""Figures from a confusion matrix: rows are the actual classes, columns the predicted ones.

With two classes the positive (risky) class comes second:

    [[TN, FP],
     [FN, TP]]

Cells may be averages, as in Qu & Ji's Table 1. Every function also takes a stack of matrices, of
shape (..., classes, classes). A figure that would divide by zero is NaN.
"""

from typing import Any

import numpy as np

from minirisk.arrays import Array, Ints, ratio


def count_pairs(actual: Ints, predicted: Array, n_classes: int, weights: Any = None) -> Array:
    """The confusion matrix of two arrays of class numbers."""
    cells = np.bincount(actual * n_classes + predicted, weights, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def accuracy(matrix: Any) -> Any:
    """The share of all cases that lie on the diagonal (Qu & Ji, eq. 10).

        ACC = (TP + TN) / n

    The matrix may be nested lists. Sum over the last two axes only, so that a stack of matrices
    gives one figure each. With no cases it is NaN: divide with `ratio`.
    """
    return ratio(np.trace(matrix, axis1=-2, axis2=-1), np.sum(matrix, axis=(-2, -1)))


def chance_agreement(matrix: Any) -> Any:
    """The accuracy expected from guesses with the same row and column totals (Qu & Ji, eq. 11).

        p_e = Σ_class (row total · column total) / n²

    The paper multiplies all four totals, which is no probability. The matrix may be nested lists.
    Sum over the last two axes only, so that a stack of matrices gives one figure each. With no
    cases it is NaN.
    """
    actual = np.sum(matrix, axis=-1, dtype=float)
    predicted = np.sum(matrix, axis=-2, dtype=float)
    return ratio((actual * predicted).sum(axis=-1), actual.sum(axis=-1) ** 2)


def kappa(matrix: Any) -> Any:
    """Cohen's kappa: the share of the way from chance to perfection (Qu & Ji, eq. 9).

        κ = (ACC - p_e) / (1 - p_e)

    ACC is `accuracy` and p_e is `chance_agreement`. κ is NaN where p_e = 1: divide with `ratio`.

    >>> float(kappa([[20, 5], [10, 15]]).round(4))
    0.4
    """
    chance = chance_agreement(matrix)
    return ratio(accuracy(matrix) - chance, 1 - chance)


def class_recalls(matrix: Any) -> Any:
    """For each actual class, the share of it that was predicted rightly."""
    return ratio(np.diagonal(matrix, axis1=-2, axis2=-1), np.sum(matrix, axis=-1))


def recall(matrix: Any) -> Any:
    """TP / (TP + FN). Qu & Ji call the risky class negative, so this is their eq. 14."""
    return class_recalls(matrix)[..., 1][()]


def specificity(matrix: Any) -> Any:
    """TN / (TN + FP)."""
    return class_recalls(matrix)[..., 0][()]


def precision(matrix: Any) -> Any:
    """TP / (TP + FP)."""
    return recall(np.swapaxes(matrix, -2, -1))


def f_measure(matrix: Any, beta: float = 1.0) -> Any:
    """(1 + β²)·TP / ((1 + β²)·TP + β²·FN + FP): for β = 1, the harmonic mean of the two above."""
    cells = np.asarray(matrix)
    hits = (1 + beta**2) * cells[..., 1, 1]
    return ratio(hits, hits + beta**2 * cells[..., 1, 0] + cells[..., 0, 1])


def g_mean(matrix: Any) -> Any:
    """The geometric mean of the recalls of all k classes (Qu & Ji, eq. 15).

        G = (recall_1 · ... · recall_k) ^ (1/k)        for two classes, √(recall · specificity)

    `class_recalls` gives them along its last axis.
    """
    recalls = class_recalls(matrix)
    return recalls.prod(axis=-1) ** (1 / recalls.shape[-1])
