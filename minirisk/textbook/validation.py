"""Honest cross-validation: every row is predicted by a model that has never seen it.

Deal the rows into a few *folds*. Take each fold in turn as the test rows, and train on the others.
Two rules keep the result honest.

1. Everything that learns from data must run inside the fold: scaling, PCA, selection and SMOTE too.
2. All the rows of one firm must be in one fold. Otherwise a model can score well just by
   recognising the firm.

>>> def nearest_label(X_train, y_train, X_test):  # a toy method for one column
...     return np.array([y_train[np.abs(X_train - x).argmin()] for x in X_test])
>>> X = np.array([[1.0], [2], [3], [4], [11], [12]])
>>> y = np.array([0, 0, 0, 0, 1, 1])
>>> folds = stratified_folds(y, n_folds=2, rng=0)
>>> print(cross_validate(nearest_label, X, y, folds))
[0. 0. 0. 0. 1. 1.]
"""

from collections.abc import Callable

import numpy as np

from . import metrics


def stratified_folds(
    y: np.ndarray, n_folds: int = 5, rng: np.random.Generator | int | None = None
) -> np.ndarray:
    """Each row's fold, as a random whole number from 0 to `n_folds` - 1.

    *Stratified* means that each class is shared out evenly: its counts in any two folds differ by
    at most 1. So with at least `n_folds` risky rows, every fold gets some. Chance decides which
    rows share a fold.
    """
    rng = np.random.default_rng(rng)
    # 1. Shuffle the rows, and then put those of each class together.
    shuffled = rng.permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    # 2. Deal them out like cards: 0, 1, 2, 0, 1, 2, ...
    folds = np.empty(len(y), dtype=int)
    folds[by_class] = np.arange(len(y)) % n_folds
    return folds


def folds_by_firm(
    y: np.ndarray, firms: np.ndarray, n_folds: int = 5, rng: np.random.Generator | int | None = None
) -> np.ndarray:
    """Each row's fold, when whole firms are dealt out. `firms` numbers each row's firm from 0.

    The firms are stratified. A firm counts as risky if any of its rows is.
    """
    firm_labels = np.zeros(firms.max() + 1, dtype=int)
    firm_labels[firms[y == 1]] = 1
    firm_folds = stratified_folds(firm_labels, n_folds, rng)
    return firm_folds[firms]


def cross_validate(method: Callable, X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each row's held-out risk, in the order of the rows. `folds` is each row's fold.

    `method(X_train, y_train, X_test)` learns from the training rows, and returns a risk for each
    test row. It never gets the test labels, so it cannot cheat.
    """
    risks = np.empty(len(y))
    for fold in np.unique(folds):
        is_test = folds == fold
        risks[is_test] = method(X[~is_test], y[~is_test], X[is_test])
    return risks


def mean_auc(y: np.ndarray, risks: np.ndarray, folds: np.ndarray) -> float:
    """The mean of the folds' own AUCs. Each fold had its own model, so we do not mix them."""
    aucs = []
    for fold in np.unique(folds):
        is_test = folds == fold
        aucs.append(metrics.roc_auc(y[is_test], risks[is_test]))
    return float(np.mean(aucs))
