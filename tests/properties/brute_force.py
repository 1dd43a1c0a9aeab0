"""A tree grown by trying every split on every row: the oracle for missing values and leaf sizes.

`X` is (rows, columns), and `statistics` is (statistics, rows).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats
from minirisk.engine.columns import ABOVE_ALL
from minirisk.engine.criteria import Criterion
from minirisk.textbook.cart import gain, midpoint


class Split(NamedTuple):
    feature: int
    threshold: float
    missing_left: bool

    def goes_left(self, X: Floats) -> Bools:
        x = X[:, self.feature]
        return np.where(np.isnan(x), self.missing_left, x <= self.threshold)


class Node(NamedTuple):
    sums: Floats
    split: Split | None = None
    left: "Node | None" = None
    right: "Node | None" = None


def candidates(X: Floats, min_leaf: int = 1) -> Iterator[Split]:
    """Every split that leaves `min_leaf` rows on each side; missing values try both sides."""
    for missing_left in (False, True):
        for feature, x in enumerate(X.T):
            if missing_left and not np.isnan(x).any():
                continue
            values = np.unique(x[~np.isnan(x)])
            for threshold in [*midpoint(values[:-1], values[1:]), ABOVE_ALL]:
                split = Split(feature, float(threshold), missing_left)
                if min_leaf <= split.goes_left(X).sum() <= len(X) - min_leaf:
                    yield split


def best_split(
    X: Floats, statistics: Floats, criterion: Criterion, min_leaf: int = 1
) -> Split | None:
    """The split with the highest gain, even if that is 0. Of equal gains, the first wins."""

    def worth(split: Split) -> float:
        left = split.goes_left(X)
        sums = statistics[:, left].sum(axis=1), statistics[:, ~left].sum(axis=1)
        return round(float(gain(criterion.score, *sums)), 9)  # or rounding error would break ties

    return max(candidates(X, min_leaf), key=worth, default=None)


def is_pure(statistics: Floats, criterion: Criterion) -> bool:
    """Whether every row, taken alone, would predict the same."""
    return not np.ptp(criterion.leaf(statistics), axis=-1).any()


def grow(
    X: Floats,
    statistics: Floats,
    criterion: Criterion,
    max_depth: float = np.inf,
    min_leaf: int = 1,
) -> Node:
    sums = statistics.sum(axis=1)
    if max_depth == 0 or is_pure(statistics, criterion):
        return Node(sums)
    split = best_split(X, statistics, criterion, min_leaf)
    if split is None:
        return Node(sums)
    left, right = (
        grow(X[rows], statistics[:, rows], criterion, max_depth - 1, min_leaf)
        for rows in (split.goes_left(X), ~split.goes_left(X))
    )
    return Node(sums, split, left, right)
