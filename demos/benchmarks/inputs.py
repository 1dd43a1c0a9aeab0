"""The tables that the speed benchmark runs on, each split into training and held-out rows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from credit_files import FILES, study_of

from minirisk import MedianImputer, datasets
from minirisk.evaluation import stratified_folds

LARGE = {"100k": 100_000, "1M": 1_000_000}  # training rows, by 27 ratios
NAMES = ["panel", "vehicle0", "segment", *FILES, "one-hot", "wide", "classes", *LARGE]


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def filled(self) -> np.ndarray:
        """The training rows with medians in their gaps, for the jobs that take no NaN."""
        return MedianImputer().fit_transform(self.X)


def one_hot(rng):
    """6,000 rows of 14 categories, as 119 columns of 0 and 1; and one amount."""
    parts = [np.eye(k)[rng.choice(k, 6000, p=rng.dirichlet([1] * k))] for k in range(2, 16)]
    X = np.hstack([*parts, rng.normal(size=(6000, 1))])
    margin = X @ rng.normal(size=120) / 2 + rng.logistic(size=6000)
    return X, margin > np.quantile(margin, 0.85)


def wide(rng):
    """600 rows of 600 columns, of which 20 matter."""
    X = rng.normal(size=(600, 600))
    return X, X[:, :20].sum(axis=1) / 2 + rng.logistic(size=600) > 2.5


def many_classes(rng):
    """4,000 rows of 16 columns, in 12 classes."""
    y = rng.integers(12, size=4000)
    return rng.normal(size=(12, 16))[y] * 0.7 + rng.normal(size=(4000, 16)), y


SHAPES = {"one-hot": one_hot, "wide": wide, "classes": many_classes}


def load(name: str, folder: Path | None) -> Data | None:
    """None if the input's file is not in the folder. A fifth of the rows is held out."""
    if name == "panel":  # the size of Qu & Ji's: 756 training rows
        X, y = datasets.make_company_panel(n_quarters=15, random_state=0)
    elif name in LARGE:
        n = LARGE[name] * 5 // 4
        X, y = datasets.make_company_panel(n, n // 10, 1, random_state=0)
    elif name in SHAPES:
        X, y = SHAPES[name](np.random.default_rng(0))
    elif name not in FILES:
        X, y = getattr(datasets, f"load_{name}")()
    elif study := study_of(name, folder):
        X, y = study.X, study.y
    else:
        return None
    y = np.unique(y, return_inverse=True)[1]
    train, test = stratified_folds(y, random_state=0)[0]
    return Data(X[train], y[train], X[test], y[test])
