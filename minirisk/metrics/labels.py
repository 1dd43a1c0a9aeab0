"""Metrics of predicted labels, under scikit-learn's names. Each counts a confusion matrix first."""

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_vector, check_weights
from minirisk.engine.arrays import Array, Bools, Ints, distinct
from minirisk.metrics import confusion
from minirisk.textbook.random_balance import imbalance_rate as rate_of_sizes


def is_positive(classes: Array, pos_label: object) -> Bools:
    """Which of the classes is the positive one. Only 0/1 and bool labels go without saying."""
    found = classes.tolist()
    if len(found) > 2:
        raise ValueError(f"this metric needs two classes, but the labels are {found[:10]}")
    if pos_label is None:
        if not set(found) <= {0, 1}:
            raise ValueError(f"the labels are {found}: pass pos_label to say which is positive")
        pos_label = 1
    if len(found) == 2 and pos_label not in found:
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels {found}")
    return np.array([label == pos_label for label in found])


def _class_numbers(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Array, Ints, Ints]:
    actual = check_vector(y_true, name="y_true")
    predicted = check_vector(y_pred, len(actual), "y_pred")
    if (actual.dtype.kind in "US") != (predicted.dtype.kind in "US"):
        raise ValueError("one of y_true and y_pred holds text and the other numbers")
    classes, codes = distinct(np.concatenate([actual, predicted]))
    if classes.dtype.kind == "f" and (classes != classes.round()).any():
        raise ValueError("this metric compares labels, but was given continuous scores")
    return classes, codes[: len(actual)], codes[len(actual) :]


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """Counts of actual (rows) against predicted (columns) classes, sorted or as in `labels`."""
    classes, actual, predicted = _class_numbers(y_true, y_pred)
    weights = None if sample_weight is None else check_weights(sample_weight, len(actual))
    matrix = confusion.count_pairs(actual, predicted, len(classes), weights)
    if labels is None:
        return matrix
    chosen = np.array(
        [[label == found for found in classes.tolist()] for label in np.ravel(labels).tolist()]
    )
    return chosen @ matrix @ chosen.T


def _two_by_two(
    y_true: ArrayLike, y_pred: ArrayLike, pos_label: object, sample_weight: ArrayLike | None
) -> Array:
    classes, actual, predicted = _class_numbers(y_true, y_pred)
    side = is_positive(classes, pos_label).astype(np.int64)
    weights = check_weights(sample_weight, len(actual))
    return confusion.count_pairs(side[actual], side[predicted], 2, weights)


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    return float(confusion.accuracy(confusion_matrix(y_true, y_pred, sample_weight=sample_weight)))


def cohen_kappa_score(
    y1: ArrayLike, y2: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    return float(confusion.kappa(confusion_matrix(y1, y2, sample_weight=sample_weight)))


def g_mean_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    matrix = confusion_matrix(y_true, y_pred, sample_weight=sample_weight)
    return float(confusion.g_mean(matrix)) if len(matrix) > 1 else np.nan


def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return float(confusion.recall(_two_by_two(y_true, y_pred, pos_label, sample_weight)))


def specificity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return float(confusion.specificity(_two_by_two(y_true, y_pred, pos_label, sample_weight)))


def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return float(confusion.precision(_two_by_two(y_true, y_pred, pos_label, sample_weight)))


def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return float(confusion.f_measure(_two_by_two(y_true, y_pred, pos_label, sample_weight), beta))


def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return fbeta_score(y_true, y_pred, beta=1, pos_label=pos_label, sample_weight=sample_weight)


def imbalance_rate(y: ArrayLike) -> float:
    """(largest class - smallest class) / largest class: our reconstruction of Yang & Gao's rate."""
    counts = np.bincount(distinct(check_vector(y))[1])
    return float(rate_of_sizes(counts.max(), counts.min())) if len(counts) > 1 else np.nan
