"""Shapley values (Shapley, 1953): how much does each column add to one row's prediction?

Start from a *typical* row, such as the training medians. Change its columns to the values of our
row, one at a time, and note how far the prediction moves at each change. The moves add up to the
whole difference between the two predictions. But a column's move can depend on which columns were
changed before it. So its Shapley value is its mean move over all the possible orders.

`predict(X)` is any model: it takes a table and returns one number for each row.

>>> def predict(X):
...     return X[:, 0] * X[:, 1] + X[:, 2]
>>> print(exact(predict, row=np.array([2.0, 3, 5]), typical=np.array([0.0, 0, 1])))
[3. 3. 4.]
"""

from collections.abc import Callable, Iterable
from itertools import permutations
from math import factorial

import numpy as np


def moves_in_order(
    predict: Callable, row: np.ndarray, typical: np.ndarray, order: Iterable[int]
) -> np.ndarray:
    """How far the prediction moves at each column, if the columns are changed in this order."""
    moves = np.zeros(len(row))
    mixed = typical.astype(float)  # a copy, which we will change
    before = predict(np.array([mixed]))[0]
    for column in order:
        mixed[column] = row[column]
        after = predict(np.array([mixed]))[0]
        moves[column] = after - before
        before = after
    return moves


def exact(predict: Callable, row: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Each column's mean move over every order. Even 8 columns have 40,320 orders."""
    orders = permutations(range(len(row)))
    return np.mean([moves_in_order(predict, row, typical, order) for order in orders], axis=0)


def sampled(
    predict: Callable,
    row: np.ndarray,
    typical: np.ndarray,
    n_orders: int = 100,
    rng: np.random.Generator | int | None = None,
) -> np.ndarray:
    """Each column's mean move over `n_orders` random orders.

    This only estimates each Shapley value, but the values still add up exactly.
    """
    rng = np.random.default_rng(rng)
    orders = [rng.permutation(len(row)) for _ in range(n_orders)]
    return np.mean([moves_in_order(predict, row, typical, order) for order in orders], axis=0)


def share_of_orders(n_before: int, n_columns: int) -> float:
    """The share of all orders in which a given `n_before` columns, and no others, precede ours.

    share = n_before! · n_after! / n_columns!

    All those orders give our column the same move. So a faster program predicts each set of changed
    columns only once, and weighs each move by this share.
    """
    n_after = n_columns - n_before - 1
    return factorial(n_before) * factorial(n_after) / factorial(n_columns)
