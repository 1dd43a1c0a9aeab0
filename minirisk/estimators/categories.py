"""Categorical columns in the SMOTE family (SMOTE-NC; Chawla et al., 2002, section 6.1)."""

import numpy as np

from minirisk.checks import check_vector
from minirisk.engine.arrays import Array, Bools, Floats, distinct, one_hot


def two_valued(X: Floats) -> Bools:
    """The columns that hold no more than two distinct values, such as dummies and flags."""
    is_extreme = (X.min(axis=0) == X) | (X.max(axis=0) == X)
    return is_extreme.all(axis=0)


def number_categories(cells: Array, is_category: Bools) -> tuple[Array, dict[int, Array]]:
    """Replace text categories by numbers; also return each such column's categories, to undo it."""
    cells = cells.astype(object)
    categories = {}
    for j in is_category.nonzero()[0].tolist():
        categories[j], cells[:, j] = distinct(check_vector(cells[:, j], name=f"X's column {j}"))
    return cells, categories


def name_categories(table: Floats, categories: dict[int, Array]) -> Array:
    """Undo `number_categories`."""
    if not categories:
        return table
    cells = table.astype(object)
    for j, values in categories.items():
        cells[:, j] = values[table[:, j].astype(int)]
    return cells


def typical_spread(numbers: Floats) -> float:
    """The median standard deviation of the columns that vary; 0 if none does."""
    varying = numbers[:, numbers.max(axis=0) > numbers.min(axis=0)]
    return float(np.median(varying.std(axis=0))) if varying.size else 0.0


def category_coordinates(categories: Floats, distance: float) -> Floats:
    """Coordinates in which each category that differs adds distance² to a squared distance."""
    is_simple = two_valued(categories)
    simple = categories[:, is_simple]
    parts = [(simple != simple[0]) * distance]
    for column in categories[:, ~is_simple].T:
        values, codes = distinct(column)
        parts.append(one_hot(codes, len(values)) * (distance / np.sqrt(2)))  # two dummies differ
    return np.hstack(parts)


def commonest(values: Floats) -> Floats:
    """The most frequent value along axis 0. Of equally frequent ones, it is the last."""
    votes = np.zeros(values.shape, np.min_scalar_type(len(values)))
    for voter in values:
        votes += values == voter
    most = votes.max(axis=0)
    winners = values[0].copy()
    for voter, its_votes in zip(values, votes):
        np.putmask(winners, its_votes == most, voter)
    return winners
