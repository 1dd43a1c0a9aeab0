"""Judges of random folds."""

from functools import partial

import numpy as np

from minirisk.course.cases import labels
from minirisk.course.chance.needs import Student, need, need_form, need_seeded


def _need_stratified(folds: np.ndarray, y: np.ndarray, n_folds: int, things: str) -> None:
    need(set(folds) <= set(range(n_folds)), f"folds are numbered from 0 to {n_folds - 1}")
    for label in (0, 1):
        counts = np.bincount(folds[y == label], minlength=n_folds)
        problem = f"the {things} of class {label} are shared out as {counts.tolist()}"
        need(np.ptp(counts) <= 1, problem + ", but these may differ by at most 1")


def _need_shuffled(draws: list[np.ndarray], things: str) -> None:
    together = np.all([folds[:, None] == folds for folds in draws], axis=0)
    need(together.sum() == len(together), f"some {things} always share a fold: shuffle them first")


def stratified_folds(student: Student) -> None:
    rng = np.random.default_rng(0)
    for n, n_folds in [(4, 2), (5, 2), (7, 3), (12, 3), (23, 5), (30, 4)] * 3:
        y = labels(rng, n)
        folds = student(y, n_folds, rng)
        need_form(folds, y)
        _need_stratified(folds, y, n_folds, "rows")
    y = labels(rng, 14)
    _need_shuffled([student(y, 3, rng) for _ in range(40)], "rows")
    need_seeded(partial(student, y, 3), takes_seed=True)


def folds_by_firm(student: Student) -> None:
    rng = np.random.default_rng(0)
    for n_firms, n_folds in [(2, 2), (4, 2), (6, 3), (12, 4)] * 8:
        firms = rng.permutation(np.append(np.arange(n_firms), rng.integers(n_firms, size=n_firms)))
        y = labels(rng, len(firms))
        folds = student(y, firms, n_folds, rng)
        need_form(folds, y)
        firm_folds = np.zeros(n_firms, dtype=int)
        firm_folds[firms] = folds
        need((firm_folds[firms] == folds).all(), "the rows of one firm are in different folds")
        is_risky = np.bincount(firms, weights=y) > 0
        _need_stratified(firm_folds, is_risky, n_folds, "firms (one risky row makes a firm risky)")
    firms, y = np.arange(14), labels(rng, 14)
    _need_shuffled([student(y, firms, 3, rng) for _ in range(40)], "firms")
    need_seeded(partial(student, y, firms, 3), takes_seed=True)
