"""Replace each value by a small whole number, its *code*, once before any tree is grown.

A split depends only on the order of a column's values. For exact splits a code is the value's rank
among the distinct values. With `max_bin`, neighbouring values share a code, which is then a bin.
"""

from functools import cached_property

import numpy as np

from minirisk.engine.arrays import Array, Floats, Ints, starts_a_run, starts_of
from minirisk.textbook.cart import midpoint

ABOVE_ALL = float(np.finfo(np.float64).max)  # the threshold that parts present from missing values


def bin_starts(ordered: Floats, max_bin: int | None) -> Ints:
    """Where each bin starts in a sorted column: at every new value, or at `max_bin` quantiles."""
    starts = starts_a_run(ordered).nonzero()[0]
    if max_bin is None or len(starts) <= max_bin:
        return starts
    # A value that fills more than a bin counts as one bin's worth, so it starves no other values.
    counts = np.minimum(np.diff(starts, append=len(ordered)), len(ordered) / max_bin)
    return starts[starts_a_run((starts_of(counts) * (max_bin / counts.sum())).astype(int))]


class Columns:
    """A table's codes, as `codes[feature, row]`. Every missing value has the code `missing`."""

    def __init__(self, X: Floats, max_bin: int | None = None) -> None:
        self.X, (self.n_rows, self.n_features) = X, X.shape
        self.is_binned = max_bin is not None
        most = min(max_bin or len(X), len(X))
        codes = np.empty(X.shape[::-1], np.min_scalar_type(most))
        # [feature, code]: the rows that hold a code's lowest and highest value
        self._lowest = np.zeros((self.n_features, most + 2), np.min_scalar_type(len(X)))
        self._highest = self._lowest if max_bin is None else self._lowest.copy()
        self.n_codes, n_present = np.zeros((2, self.n_features), dtype=np.int64)
        for feature, column in enumerate(X.T):
            order, ordered = _sort_present(column)
            starts = bin_starts(ordered, max_bin)
            n, sizes = len(starts), np.diff(starts, append=len(order))
            codes[feature, order] = np.arange(n, dtype=codes.dtype).repeat(sizes)
            self._lowest[feature, :n] = order.take(starts)
            self._highest[feature, :n] = order.take(starts + sizes - 1)
            self.n_codes[feature], n_present[feature] = n, len(order)
        self.has_missing = n_present < len(X)
        self.any_missing = bool(self.has_missing.any())
        self.missing = int(self.n_codes.max())
        self.codes: Array = codes.astype(np.min_scalar_type(self.missing), copy=False)
        for feature in self.has_missing.nonzero()[0].tolist():
            self.codes[feature, np.isnan(X[:, feature])] = self.missing

    def thresholds(self, feature: Ints, code: Ints, next_code: Ints) -> Floats:
        """The threshold, in the column's own units, that lies between two of its codes."""
        below = self.X[self._highest[feature, code], feature]
        above = self.X[self._lowest[feature, next_code], feature]
        return np.where(next_code < self.n_codes.take(feature), midpoint(below, above), ABOVE_ALL)

    @cached_property
    def bins(self) -> "Bins":
        return Bins(self)


class Bins:
    """The layout of a histogram: every feature's bins side by side, each with as many as it needs.

    A feature with missing values has one more bin for them, its last.
    """

    def __init__(self, columns: Columns) -> None:
        self.sizes = columns.n_codes + columns.has_missing
        self.first = starts_of(self.sizes)
        self.total = int(self.sizes.sum())
        feature = np.arange(columns.n_features).repeat(self.sizes)
        code = np.arange(self.total) - self.first.repeat(self.sizes)
        self.cut = np.stack([feature, code, code + 1])  # of a cut after each bin
        kind = np.min_scalar_type(self.total)
        self.of_row = np.minimum(columns.codes.T, columns.n_codes.astype(kind), order="C")
        self.of_row += self.first.astype(kind)  # (rows, features)


def _sort_present(column: Floats) -> tuple[Ints, Floats]:
    """The rows that have a value, in the order of their values; and those values."""
    keys = np.fmin(column, np.inf)  # NaN becomes inf: NumPy's fast sort gives up on NaN
    # It is also slow if most keys tie for lowest, as zeros often do. Negated, they tie for highest.
    order = (-keys).argsort()[::-1]
    ordered = keys.take(order)
    present = ordered.searchsorted(np.inf)
    return order[:present], ordered[:present]
