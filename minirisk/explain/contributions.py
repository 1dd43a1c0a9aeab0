"""Shapley values for many rows at once. `textbook/shapley.py` has the algorithm."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    Seed,
    as_cells,
    check_count,
    check_seed,
    column_names,
    in_column_order,
    match_names,
)
from minirisk.engine.arrays import Array, Bools, Floats, Ints, blocks
from minirisk.estimators.base import Estimator, Model
from minirisk.estimators.frames import like_table
from minirisk.textbook.shapley import share_of_orders

CELLS_PER_BLOCK = 1_000_000  # of the mixed rows that are predicted at a time
LEAST_PROBABILITY = 1e-6  # stands in for 0, whose log-odds would be infinite


def contributions(
    model: Model | Callable[[Array], Floats],
    X: ArrayLike,
    typical: ArrayLike,
    *,
    column_sets: Sequence[Sequence[int] | Ints] | None = None,
    exact_up_to: int = 10,
    n_orders: int = 64,
    random_state: Seed = 0,
) -> Floats:
    """(rows, columns): how much each column adds to each row's log-odds, against a typical row.

    A row's values add up to its log-odds minus those of the typical row.

    model: a fitted classifier of two classes; or a regressor or a function, whose output is used.
    typical: one row, such as the training medians. A named series is matched by name.
    column_sets: columns that change together, such as one category's 0/1 columns. The result then
        has one column for each set.
    exact_up_to: with at most this many columns, the values are exact.
    n_orders: with more, they are the mean over this many random orders of the columns.
    random_state: the seed of those orders. All rows use the same ones.
    """
    cells = as_cells(X)
    base = _typical_row(typical, column_names(X), cells.shape[1])
    if cells.dtype.kind in "biuf" and base.dtype.kind in "biuf":
        cells, base = cells.astype(float), base.astype(float)
    player = _players(column_sets, cells.shape[1])
    n_players = int(player.max()) + 1

    def predict(rows: Array) -> Floats:
        is_text = [isinstance(cell, str) for cell in base] if rows.dtype == object else [False]
        return _log_odds(model, like_table(X, rows, np.resize(is_text, len(base))))

    if n_players <= check_count("exact_up_to", exact_up_to, least=0):
        return _exact(predict, cells, base, player)
    # Each order is followed by its reverse. Such a pair is exact for links between two columns.
    rng = check_seed(random_state)
    orders: list[Ints] = []
    for number in range(check_count("n_orders", n_orders)):
        orders.append(orders[-1][::-1] if number % 2 else rng.permutation(n_players))
    total = sum(_moves(predict, cells, base, player, order) for order in orders)
    return np.divide(total, n_orders)


def _exact(predict: Callable[[Array], Floats], X: Array, typical: Array, player: Ints) -> Floats:
    """Predict each set of changed columns once, and weigh each move by its share of the orders."""
    n = int(player.max()) + 1
    is_changed = (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(bool)  # (sets, players)
    sizes = is_changed.sum(axis=1, keepdims=True)
    shares = np.array([share_of_orders(n_before, n) for n_before in range(n)] + [0.0])
    # A set is the "after" of a move for each column in it, and the "before" for each other column.
    weights = np.where(is_changed, shares[sizes - 1], -shares[sizes])
    values = np.empty((len(X), n))
    for some in blocks(len(X), CELLS_PER_BLOCK // (2**n * X.shape[1])):
        mixed = np.where(is_changed[:, player], X[some, None], typical)
        outputs = predict(mixed.reshape(-1, X.shape[1])).reshape(-1, 2**n)
        values[some] = outputs @ weights
    return values


def _moves(
    predict: Callable[[Array], Floats], X: Array, typical: Array, player: Ints, order: Ints
) -> Floats:
    """How far each row's prediction moves at each column, if they are changed in this order."""
    step_of_column = order.argsort()[player]
    # A column that already has its typical value moves nothing, and needs no prediction.
    differs: Bools = np.zeros((len(X), len(order)), dtype=bool)
    differing_rows, differing_columns = (X != typical).nonzero()
    differs[differing_rows, step_of_column[differing_columns]] = True
    rows, steps = differs.nonzero()
    after = np.empty(len(rows))
    for some in blocks(len(rows), CELLS_PER_BLOCK // X.shape[1]):
        is_changed = step_of_column <= steps[some, None]
        after[some] = predict(np.where(is_changed, X[rows[some]], typical))
    starts_a_row = np.diff(rows, prepend=-1) != 0
    before = np.where(starts_a_row, predict(typical[None])[0], np.roll(after, 1))
    moves = np.zeros(differs.shape)
    moves[rows, order[steps]] = after - before
    return moves


def _log_odds(model: Any, X: Any) -> Floats:
    if hasattr(model, "predict_risk"):
        risk = model.predict_risk(X)
        probabilities = np.column_stack([1 - risk, risk])
    elif not hasattr(model, "predict_proba"):
        return np.asarray(getattr(model, "predict", model)(X), dtype=float)
    elif len(model.classes_) != 2:
        raise ValueError(f"contributions are for two classes, not {len(model.classes_)}")
    elif isinstance(model, Estimator) and hasattr(model, "decision_function"):
        return model.decision_function(X)
    else:
        probabilities = np.asarray(model.predict_proba(X), dtype=float)
    logs = np.log(np.where(probabilities > 0, probabilities, LEAST_PROBABILITY))
    return logs[:, 1] - logs[:, 0]


def _typical_row(typical: Any, names: list[str] | None, n_columns: int) -> Array:
    if np.ndim(typical) == 2:
        order = match_names(column_names(typical), names, "typical differs from X's columns")
        cells = as_cells(typical, "typical")[:, order or slice(None)]
    else:
        cells = as_cells([list(in_column_order("typical", typical, names))], "typical")
    if cells.shape != (1, n_columns):
        raise ValueError(f"typical must be one row of {n_columns} values, not {cells.shape}")
    return cells[0]


def _players(column_sets: Sequence[Sequence[int] | Ints] | None, n_columns: int) -> Ints:
    """The number of each column's set."""
    if column_sets is None:
        return np.arange(n_columns)
    columns = np.concatenate(column_sets)
    if sorted(columns.tolist()) != list(range(n_columns)):
        raise ValueError(f"column_sets must hold each of the {n_columns} columns exactly once")
    sets = np.arange(len(column_sets)).repeat([len(each) for each in column_sets])
    return sets[columns.argsort()]
