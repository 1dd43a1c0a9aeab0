"""CART as a textbook gives it: try every split of a node, keep the best, and recurse.

It is slow and plain. The fast grower must build exactly the same tree, and the tests hold it to
that. `X` is (rows, columns). `carried` is (numbers, rows): what each row carries (see `criteria`).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minirisk.arrays import Bools, Floats
from minirisk.tree.columns import ABOVE_ALL, midpoint
from minirisk.tree.criteria import Criterion, gain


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


def best_split(X: Floats, carried: Floats, criterion: Criterion, min_leaf: int = 1) -> Split | None:
    """The split with the highest gain among `candidates(X, min_leaf)`; None if there is none.

    `split.goes_left(X)` marks the rows of the left child. A child's sums are those of its rows'
    columns in `carried`, and `gain(criterion.score, left_sums, right_sums)` rates the split. A gain
    of 0 still counts. Of equal gains, the first wins.
    """

    def worth(split: Split) -> float:
        left = split.goes_left(X)
        sums = carried[:, left].sum(axis=1), carried[:, ~left].sum(axis=1)
        return float(gain(criterion.score, *sums))

    return max(candidates(X, min_leaf), key=worth, default=None)


def is_pure(carried: Floats, criterion: Criterion) -> bool:
    """Whether every row, taken alone, would predict the same."""
    return not np.ptp(criterion.leaf(carried), axis=-1).any()


def grow(
    X: Floats, carried: Floats, criterion: Criterion, max_depth: float = np.inf, min_leaf: int = 1
) -> Node:
    """The tree for these rows, as nested `Node`s. A node's sums are those of its rows in `carried`.

    It is a leaf, `Node(sums)`, if `max_depth` is 0, if `is_pure(carried, criterion)`, or if
    `best_split` finds nothing. Otherwise it is `Node(sums, split, left, right)`, with each child
    grown from its own rows (`split.goes_left(X)`) and one level less to spend.
    """
    sums = carried.sum(axis=1)
    if max_depth == 0 or is_pure(carried, criterion):
        return Node(sums)
    split = best_split(X, carried, criterion, min_leaf)
    if split is None:
        return Node(sums)
    left, right = (
        grow(X[rows], carried[:, rows], criterion, max_depth - 1, min_leaf)
        for rows in (split.goes_left(X), ~split.goes_left(X))
    )
    return Node(sums, split, left, right)
