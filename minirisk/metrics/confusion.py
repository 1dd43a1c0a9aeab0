"""Figures from a confusion matrix: rows are the actual classes, columns the predicted ones.

The formulas are in `textbook/metrics.py`. These versions also take nested lists, and a stack of
matrices of shape (..., classes, classes). Cells may be averages. A figure that would divide by zero
is NaN.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minirisk.engine.arrays import Array, Floats, Ints
from minirisk.textbook import metrics as formulas


def count_pairs(
    actual: Ints, predicted: Array, n_classes: int, weights: Array | None = None
) -> Array:
    """The confusion matrix of two arrays of class numbers."""
    cells = np.bincount(actual * n_classes + predicted, weights, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def _each(formula: Callable[..., Any], matrix: ArrayLike, *options: float) -> Floats:
    """Apply a formula to a matrix or a stack. The textbook wants the stack's axes last."""
    cells = np.asarray(matrix, dtype=float)
    if cells.ndim < 2 or cells.shape[-1] != cells.shape[-2]:
        raise ValueError(f"a confusion matrix is square, not of shape {cells.shape}")
    with np.errstate(invalid="ignore", divide="ignore"):
        return formula(cells.transpose(-2, -1, *range(cells.ndim - 2)), *options)


def accuracy(matrix: ArrayLike) -> Floats:
    """The share of all cases that lie on the diagonal."""
    return _each(formulas.accuracy, matrix)


def chance_agreement(matrix: ArrayLike) -> Floats:
    """The accuracy expected from guesses with the same row and column totals."""
    return _each(formulas.chance_agreement, matrix)


def kappa(matrix: ArrayLike) -> Floats:
    """Cohen's kappa: the share of the way from chance to perfection."""
    return _each(formulas.kappa, matrix)


def class_recalls(matrix: ArrayLike) -> Floats:
    """For each actual class, along the last axis, the share of it that was predicted rightly."""
    return np.moveaxis(_each(formulas.class_recalls, matrix), 0, -1)


def recall(matrix: ArrayLike) -> Floats:
    """TP / (TP + FN). Qu & Ji call the risky class negative, so this is their eq. 14."""
    return _each(formulas.class_recalls, matrix)[1]


def specificity(matrix: ArrayLike) -> Floats:
    """TN / (TN + FP)."""
    return _each(formulas.class_recalls, matrix)[0]


def precision(matrix: ArrayLike) -> Floats:
    """TP / (TP + FP)."""
    return _each(formulas.precision, matrix)


def f_measure(matrix: ArrayLike, beta: float = 1.0) -> Floats:
    """For β = 1, the harmonic mean of precision and recall."""
    return _each(formulas.f_measure, matrix, beta)


def g_mean(matrix: ArrayLike) -> Floats:
    """The geometric mean of the recalls of all the classes."""
    return _each(formulas.g_mean, matrix)
