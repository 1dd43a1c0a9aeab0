"""Fit a fresh copy of each model on each fold's training side, and predict its test side."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import count
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_groups, check_part, check_vector
from minirisk.engine.arrays import Array, Bools, Floats, Ints, blocks
from minirisk.estimators.base import Model, clone
from minirisk.estimators.frames import as_table, like_table, take_rows
from minirisk.estimators.together import Plan, fitting, run, side_by_side
from minirisk.evaluation.splits import Fold
from minirisk.metrics import roc_auc_score

ROWS_FOR_IMPORTANCE = 4000  # of each fold
CELLS_PER_PREDICTION = 1_000_000  # shuffled tables are stacked up to this size
ROWS_PER_JOB = 4_000  # a worker gets as many folds at a time as have this many training rows


class Predictions(NamedTuple):
    """One model's results on one fold's test rows."""

    rows: Ints
    probability: Floats
    warning: Bools
    threshold: float  # 0.5 unless the model tunes its own
    grade: Array | None  # if the model gives grades
    importance: Floats | None  # if asked for


class Job(NamedTuple):
    name: str
    model: Model
    folds: Sequence[Fold]
    column_sets: Sequence[Ints] | None


def cross_validate(
    models: Mapping[str, Model],
    X: ArrayLike,
    y: ArrayLike,
    folds: Sequence[Fold],
    *,
    groups: ArrayLike | None = None,
    importances: Mapping[str, Sequence[Ints]] | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, list[Predictions]]:
    """Each model's predictions, fold by fold. `y` is 0/1, with 1 the risky class.

    `importances` names models for which to shuffle each of some sets of columns, and see what the
    test AUC loses. `executor` is any `concurrent.futures` one. `progress` is told (done, total).
    """
    table = as_table(X)
    labels = check_vector(y, len(table))
    if not np.isin(labels, (0, 1)).all():
        raise ValueError("y must be 0/1 or bool, with 1 the risky class; try y == 'your label'")
    firms = None if groups is None else check_groups(groups, len(table))
    folds = list(folds)
    n_jobs = 1  # for each model
    if executor is not None:
        n_jobs = max(1, ceil(sum(len(train) for train, _ in folds) / ROWS_PER_JOB))
    jobs = []
    for name, model in models.items():
        check_part(f"the model {name!r}", model, "fit", "predict_proba")
        for some in blocks(len(folds), ceil(len(folds) / n_jobs)):
            jobs.append(Job(name, model, folds[some], (importances or {}).get(name)))
    run_job = partial(_run_job, table, labels.astype(np.int64), firms)
    results: dict[str, list[Predictions]] = {name: [] for name in models}
    done = count(1)

    def tell_progress() -> None:
        if progress:
            progress(next(done), len(models) * len(folds))

    if executor is None:
        for job in jobs:
            results[job.name] += run_job(job, tell_progress)
    else:
        for job, predictions in zip(jobs, executor.map(run_job, jobs)):
            results[job.name] += predictions
            for _ in predictions:
                tell_progress()
    return results


def _run_job(
    X: Any, y: Ints, groups: Ints | None, job: Job, after_fold: Callable[[], None] | None = None
) -> list[Predictions]:
    def test(fold: Fold) -> Plan[Predictions]:
        predictions = yield from testing(job.model, X, y, groups, fold, job.column_sets)
        if after_fold:
            after_fold()
        return predictions

    try:
        return run(side_by_side(map(test, job.folds), X.size))
    except Exception as error:
        error.add_note(f"This happened in the model {job.name!r}.")
        raise


def testing(
    model: Model,
    X: Any,
    y: Ints,
    groups: Ints | None,
    fold: Fold,
    column_sets: Sequence[Ints] | None = None,
) -> Plan[Predictions]:
    """The plan that fits a copy of the model on one fold, and predicts the fold's test rows."""
    train, test = fold
    firms = None if groups is None else groups[train]
    fitted = yield from fitting(clone(model), take_rows(X, train), y[train], firms)
    tested = take_rows(X, test)
    probability = fitted.predict_proba(tested)[:, 1]
    if hasattr(fitted, "threshold_"):
        threshold, warning = fitted.threshold_, probability >= fitted.threshold_
    else:
        threshold, warning = 0.5, probability > 0.5
    grade = fitted.grade_of(probability) if hasattr(fitted, "grade_of") else None
    importance = None if column_sets is None else _auc_drops(fitted, tested, y[test], column_sets)
    return Predictions(test, probability, warning, threshold, grade, importance)


def _auc_drops(model: Any, X: Any, y: Ints, column_sets: Sequence[Ints]) -> Floats:
    """The AUC that is lost when each set of columns is shuffled."""
    rng = np.random.default_rng(len(y))
    rows = rng.permutation(len(y))[:ROWS_FOR_IMPORTANCE]
    cells, y = np.asarray(X)[rows], y[rows]
    sets = [np.empty(0, dtype=int), *column_sets]  # the first shuffles nothing
    aucs = []
    for some in blocks(len(sets), CELLS_PER_PREDICTION // cells.size):
        copies = cells[None].repeat(len(sets[some]), axis=0)
        for copy, columns in zip(copies, sets[some]):
            copy[:, columns] = rng.permutation(cells[:, columns])
        stacked = like_table(X, np.concatenate(copies), np.ones(cells.shape[1], dtype=bool))
        risks = model.predict_proba(stacked)[:, 1].reshape(len(copies), -1)
        aucs += [roc_auc_score(y, risk) for risk in risks]
    return aucs[0] - np.array(aucs[1:])
