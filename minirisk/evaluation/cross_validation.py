"""Fit a fresh copy of each model on each fold's training side, and predict its test side."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from minirisk.checks import check_groups, check_vector
from minirisk.engine.arrays import Array, Bools, Floats, Ints
from minirisk.estimators.base import clone, fit_with_groups
from minirisk.estimators.frames import as_table, take_rows
from minirisk.evaluation.splits import Fold
from minirisk.metrics import roc_auc_score

ROWS_FOR_IMPORTANCE = 4000


class Predictions(NamedTuple):
    """One model's results on one fold's test rows."""

    rows: Ints
    probability: Floats
    warning: Bools
    threshold: float  # 0.5 unless the model tunes its own
    grade: Array | None  # if the model gives grades
    importance: Floats | None  # if asked for


def cross_validate(
    models: Mapping[str, Any],
    X: Any,
    y: Any,
    folds: Sequence[Fold],
    *,
    groups: Any = None,
    importances: Mapping[str, Sequence[Ints]] | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, list[Predictions]]:
    """Each model's predictions, fold by fold. `y` is 0/1, with 1 the risky class.

    `importances` names models for which to shuffle each of some sets of columns, and see what the
    test AUC loses. `executor` is any `concurrent.futures` one. `progress` is told (done, total).
    """
    X = as_table(X)
    y = check_vector(y, len(X))
    if not np.isin(y, (0, 1)).all():
        raise ValueError("y must be 0/1 or bool, with 1 the risky class; try y == 'your label'")
    groups = None if groups is None else check_groups(groups, len(X))
    jobs = [
        (model, fold, (importances or {}).get(name))
        for name, model in models.items()
        for fold in folds
    ]
    run, results = partial(_run_fold, X, y.astype(np.int64), groups), []
    for result in (executor.map if executor else map)(run, jobs):
        results.append(result)
        if progress:
            progress(len(results), len(jobs))
    return {name: results[i * len(folds) : (i + 1) * len(folds)] for i, name in enumerate(models)}


def _run_fold(X: Floats, y: Ints, groups: Ints | None, job: tuple[Any, Fold, Any]) -> Predictions:
    model, (train, test), column_sets = job
    firms = None if groups is None else groups[train]
    model = fit_with_groups(clone(model), take_rows(X, train), y[train], firms)
    probability, threshold = (
        model.predict_proba(take_rows(X, test))[:, 1],
        getattr(model, "threshold_", 0.5),
    )
    warning = probability >= threshold if hasattr(model, "threshold_") else probability > threshold
    grade = model.grade_of(probability) if hasattr(model, "grade_of") else None
    importance = (
        None if column_sets is None else _auc_drops(model, take_rows(X, test), y[test], column_sets)
    )
    return Predictions(test, probability, warning, threshold, grade, importance)


def _auc_drops(model: Any, X: Floats, y: Ints, column_sets: Sequence[Ints]) -> Floats:
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(X))[:ROWS_FOR_IMPORTANCE]
    X, y = np.asarray(X)[rows], y[rows]

    def auc_with_shuffled(columns: Ints) -> float:
        changed = X.copy()
        changed[:, columns] = rng.permutation(X[:, columns])
        return roc_auc_score(y, model.predict_proba(changed)[:, 1])

    intact = roc_auc_score(y, model.predict_proba(X)[:, 1])
    return np.array([intact - auc_with_shuffled(columns) for columns in column_sets])
