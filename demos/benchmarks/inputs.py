"""The tables that the speed benchmark runs on, each split into training and held-out rows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from credit_files import FILES, study_of

from minirisk import MedianImputer, datasets
from minirisk.evaluation import stratified_folds

SIMULATED = {"100k": 100_000, "1M": 1_000_000}  # training rows, by 27 ratios
NAMES = ["panel", "vehicle0", "segment", *FILES, *SIMULATED]


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def filled(self) -> np.ndarray:
        """The training rows with medians in their gaps, for the jobs that take no NaN."""
        return MedianImputer().fit_transform(self.X)


def load(name: str, folder: Path | None) -> Data | None:
    """None if the input's file is not in the folder. A fifth of the rows is held out."""
    if name == "panel":  # the size of Qu & Ji's: 756 training rows
        X, y = datasets.make_company_panel(n_quarters=15, random_state=0)
    elif name in SIMULATED:
        n = SIMULATED[name] * 5 // 4
        X, y = datasets.make_company_panel(n, n // 10, 1, random_state=0)
    elif name not in FILES:
        X, y = getattr(datasets, f"load_{name}")()
    elif study := study_of(name, folder):
        X, y = study.X, study.y
    else:
        return None
    y = np.unique(y, return_inverse=True)[1]
    train, test = stratified_folds(y, random_state=0)[0]
    return Data(X[train], y[train], X[test], y[test])
