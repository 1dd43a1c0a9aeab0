"""Categorical columns in the SMOTE family (SMOTE-NC; Chawla et al., 2002, section 6.1)."""

import numpy as np

from minirisk.arrays import Array, Bools, Floats, Ints, distinct, one_hot
from minirisk.checks import check_vector


def two_valued(X: Floats) -> Bools:
    """The columns that hold no more than two distinct values, such as dummies and flags."""
    return ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)


def number_categories(cells: Array, is_category: Bools) -> tuple[Array, dict[int, Array]]:
    """Replace text categories by numbers; also return each such column's categories, to undo it."""
    cells, categories = cells.astype(object), {}
    for j in is_category.nonzero()[0].tolist():
        categories[j], cells[:, j] = distinct(check_vector(cells[:, j], name=f"X's column {j}"))
    return cells, categories


def category_coordinates(categories: Floats, penalty: float) -> Floats:
    """Coordinates in which each category that differs adds penalty² to a squared distance."""
    simple = two_valued(categories)
    parts = [(categories[:, simple] != categories[0, simple]) * penalty]
    for column in categories[:, ~simple].T:
        values, codes = distinct(column)
        parts.append(one_hot(codes, len(values)) * (penalty / np.sqrt(2)))  # two dummies differ
    return np.hstack(parts)


def commonest(values: Floats, rng: np.random.Generator) -> Floats:
    """The most frequent value along axis 0. Ties are drawn at random."""
    votes = sum(values == voter for voter in values)
    winner: Ints = (votes + rng.random(values.shape)).argmax(axis=0)
    return np.take_along_axis(values, winner[None], axis=0)[0]
