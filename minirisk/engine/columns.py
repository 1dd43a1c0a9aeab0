"""Replace each value by a small whole number, its *code*, once before any tree is grown.

A split depends only on the order of a column's values. For exact splits a code is the value's rank
among the distinct values. With `max_bin`, neighbouring values share a code, which is then a bin.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Floats, Ints, starts_a_run, starts_of
from minirisk.textbook.cart import midpoint

ABOVE_ALL = float(np.finfo(np.float64).max)  # the threshold that parts present from missing values
MOSTLY_ZERO = 0.5  # a table is mostly zero if less than this share of its codes are above 0


def bin_starts(ordered: Floats, max_bin: int | None) -> Ints:
    """Where each bin starts in a sorted column: at every new value, or at `max_bin` quantiles."""
    starts = starts_a_run(ordered).nonzero()[0]
    if max_bin is None or len(starts) <= max_bin:
        return starts
    # A value that fills more than a bin counts as one bin's worth, so it starves no other values.
    counts = np.minimum(np.diff(starts, append=len(ordered)), len(ordered) / max_bin)
    return starts[starts_a_run((starts_of(counts) * (max_bin / counts.sum())).astype(int))]


class Codes(NamedTuple):
    values: Array  # (features, rows)
    missing: int  # the code of every missing value, which is above all the others
    any_missing: bool
    is_mostly_zero: bool


class Columns:
    """A table's codes, and the way back from codes to thresholds."""

    def __init__(self, X: Floats, max_bin: int | None = None) -> None:
        self.X = X
        self.n_rows, self.n_features = X.shape
        self.is_binned = max_bin is not None
        most = min(max_bin or len(X), len(X))
        codes = np.empty(X.shape[::-1], np.min_scalar_type(most))
        # [feature, code]: the rows that hold a code's lowest and highest value
        self._lowest = np.zeros((self.n_features, most + 2), np.min_scalar_type(len(X)))
        self._highest = self._lowest if max_bin is None else self._lowest.copy()
        self.n_codes = np.zeros(self.n_features, dtype=np.int64)
        with_missing = []
        for feature, column in enumerate(X.T):
            order, ordered = _sort_present(column)
            starts = bin_starts(ordered, max_bin)
            ends = np.concatenate((starts, [len(order)]))[1:]
            n = self.n_codes[feature] = len(starts)
            codes[feature, order] = np.arange(n, dtype=codes.dtype).repeat(ends - starts)
            self._lowest[feature, :n] = order.take(starts)
            self._highest[feature, :n] = order.take(ends - 1)
            if len(order) < len(X):
                with_missing.append(feature)
        missing = int(self.n_codes.max())
        values = codes.astype(np.min_scalar_type(missing), copy=False)
        for feature in with_missing:
            values[feature, np.isnan(X[:, feature])] = missing
        is_mostly_zero = bool(np.count_nonzero(values) < MOSTLY_ZERO * values.size)
        self.codes = Codes(values, missing, bool(with_missing), is_mostly_zero)

    def thresholds(self, questions: Ints) -> Floats:
        """For each question, the threshold that lies between its two codes."""
        feature, code, next_code, _ = questions
        if self.is_binned:
            next_code = code + 1
        below = self.X[self._highest[feature, code], feature]
        above = self.X[self._lowest[feature, next_code], feature]
        return np.where(next_code < self.n_codes.take(feature), midpoint(below, above), ABOVE_ALL)


def stack_codes(tables: Sequence[Codes]) -> Codes:
    """The codes of several tables, one under another."""
    if len(tables) == 1:
        return tables[0]
    missing = max(table.missing for table in tables)
    values = np.concatenate([table.values for table in tables], axis=1)
    values[np.concatenate([table.values == table.missing for table in tables], axis=1)] = missing
    any_missing = any(table.any_missing for table in tables)
    return Codes(values, missing, any_missing, tables[0].is_mostly_zero)


def _sort_present(column: Floats) -> tuple[Ints, Floats]:
    """The rows that have a value, in the order of their values; and those values."""
    keys = np.fmin(column, np.inf)  # NaN becomes inf: NumPy's fast sort gives up on NaN
    # It is also slow if most keys tie for lowest, as zeros often do. Negated, they tie for highest.
    order = (-keys).argsort()[::-1]
    ordered = keys.take(order)
    present = ordered.searchsorted(np.inf)
    return order[:present], ordered[:present]
