"""One input column as training saw it, and how a later table's column is held to that."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, one_hot
from minirisk.tables.cells import NO, YES, match_categories
from minirisk.tables.columns import (
    has_percent,
    is_numeric,
    lost_percent_sign,
    read_categories,
    read_numbers,
    usual_size,
)
from minirisk.tables.roles import Column
from minirisk.tables.table import Table

MAX_CATEGORIES = 50  # of one column that get a 0/1 column each
N_BINS = 10
ENOUGH_ROWS = 20  # fewer values than this may all be extreme, or all be missing, by chance
PLAIN_FACTOR = 30  # a change of the usual size by this much is a change of unit
LIKELY_FACTOR = 8  # and so is this much, if most values also lie outside the training range


class Encoded(NamedTuple):
    X: Floats  # the indicator's columns
    unfamiliar: Bools  # per row: is the value unlike any in training?
    bins: Ints  # per row: its place in the indicator's `shares`


@dataclass
class Indicator:
    """Numbers take one column of X, and categories take a 0/1 column each."""

    name: str
    typical: list[float]  # its part of X for the median value or the commonest category
    low: float = 0.0  # the range of the numbers in training
    high: float = 0.0
    had_gaps: bool = False
    had_percent: bool = False
    size: float = 0.0  # the median of their sizes
    categories: list[str] | None = None  # commonest first; the rarest have no column of their own
    spellings: list[str] | None = None  # of the categories that have a column
    edges: list[float] | None = None  # a number's bin is the count of the edges below it
    shares: list[float] | None = None  # of the training rows in each bin; the last is the rest

    def encode(self, table: Table) -> Encoded:
        name = table.require(self.name)
        if self.categories is not None:
            keys, _, codes = read_categories(table, name)
            places = np.array(match_categories(keys, self.categories))[codes]
            width = len(self.typical)
            bins = np.where((places < 0) | (places >= width), width, places)
            return Encoded(one_hot(places, width), places < 0, bins)
        x = self._numbers(table, name)
        unfamiliar = (x < self.low) | (x > self.high) | (np.isnan(x) & (not self.had_gaps))
        x = np.where(np.isinf(x), np.nan, x)
        return Encoded(x[:, None], unfamiliar, self.bins_of(x))

    def bins_of(self, x: Floats) -> Ints:
        edges = self.edges or []
        bins = np.zeros(len(x), dtype=np.int8)
        for edge in edges:
            bins += x > edge
        return np.where(np.isnan(x), len(edges) + 1, bins).astype(np.int64)

    def _numbers(self, table: Table, name: str) -> Floats:
        """A column that was 0/1 in training may now say no/yes or FALSE/TRUE."""
        if (self.low, self.high) == (0, 1) and not is_numeric(table, name):
            keys, _, codes = read_categories(table, name)
            if all(key in YES | NO | {""} for key in keys):
                return np.array([float(key in YES) if key else np.nan for key in keys])[codes]
        return read_numbers(table, name)

    def why_changed(self, table: Table, encoded: Encoded) -> str | None:
        """How the column plainly differs from training's as a whole, if it does."""
        n_rows = len(encoded.X)
        if self.categories is None:
            x = encoded.X[:, 0]
            is_blank, is_new = np.isnan(x), np.zeros(n_rows, dtype=bool)
            was_blank = self.shares[-1] if self.shares else 0.9 * self.had_gaps
        else:
            is_new = encoded.unfamiliar
            blank_bin = self.categories.index("") if "" in self.categories else -1
            is_blank = encoded.bins == blank_bin
            was_blank = self.shares[min(blank_bin, len(self.typical))] if self.shares else 0.9
        if n_rows >= ENOUGH_ROWS / 2 and is_new.all():
            return "holds no value that training saw"
        if n_rows >= ENOUGH_ROWS / 2 and is_blank.all() and was_blank**n_rows < 0.001:
            return "is empty (if it holds formulas, calculate and save the workbook)"
        return None if self.categories is not None else self._why_another_unit(table, x)

    def _why_another_unit(self, table: Table, x: Floats) -> str | None:
        size = usual_size(x)
        if has_percent(table.columns[table.require(self.name)]) != self.had_percent:
            bare, signed = (size, self.size) if self.had_percent else (self.size, size)
            if lost_percent_sign(bare, signed):
                then, now = ("with", "without") if self.had_percent else ("without", "with")
                return f"is written {now} percent signs, but in training was {then}"
        values = x[np.abs(x) > 0]
        if len(values) < ENOUGH_ROWS or not self.size:
            return None
        factor = max(size / self.size, self.size / size)
        mostly_outside = ((values < self.low) | (values > self.high)).mean() > 0.5
        if factor >= (LIKELY_FACTOR if mostly_outside else PLAIN_FACTOR):
            return (
                f"seems to have changed its unit: its usual size is {size:.3g}, "
                f"but in training was {self.size:.3g}"
            )
        return None

    def check(self) -> None:
        """Refuse fields that training cannot have written, as a damaged file may hold."""
        numbers = [*self.typical, self.low, self.high, self.size, *(self.edges or [])]
        texts = [self.name, *(self.categories or []), *(self.spellings or [])]
        width = 1 if self.categories is None else min(len(self.categories), MAX_CATEGORIES)
        n_bins = width + 1 + len(self.edges or [])
        if not (
            all(type(number) in (int, float) and np.isfinite(number) for number in numbers)
            and all(isinstance(text, str) for text in texts)
            and isinstance(self.categories, list | None)
            and isinstance(self.had_gaps, bool)
            and isinstance(self.had_percent, bool)
            and len(self.typical) == width
            and self.low <= self.high
            and (self.spellings is None or len(self.spellings) == width)
            and (self.shares is None or len(self.shares) == n_bins)
            and (self.shares is None or abs(sum(self.shares) - 1) < 1e-6)
        ):
            raise ValueError(f"the record of the column {self.name!r} does not hold together")


def learn_indicator(table: Table, column: Column) -> Indicator:
    n_rows = len(column.values)
    if column.kind == "numbers":
        present = np.sort(column.present)
        places = np.round(np.linspace(0, len(present) - 1, N_BINS + 1)).astype(int)
        low, *deciles, high = present[places].tolist()
        edges = sorted({edge for edge in deciles if edge < high} or {low})
        indicator = Indicator(
            column.name,
            typical=[deciles[N_BINS // 2 - 1]],
            low=low,
            high=high,
            had_gaps=len(present) < n_rows,
            had_percent=has_percent(table.columns[column.name]),
            size=usual_size(present),
            edges=edges,
        )
        counts = np.bincount(indicator.bins_of(column.values), minlength=len(edges) + 2)
        indicator.shares = (counts / n_rows).tolist()
        return indicator
    keys, spellings, codes = read_categories(table, column.name)
    counts = np.bincount(codes)
    commonest_first = np.argsort(-counts, kind="stable")
    shown, rest = commonest_first[:MAX_CATEGORIES], commonest_first[MAX_CATEGORIES:]
    return Indicator(
        column.name,
        typical=[1.0] + [0.0] * (len(shown) - 1),
        categories=[keys[i] for i in commonest_first],
        spellings=[spellings[i] if keys[i] else "" for i in shown],
        shares=(np.append(counts[shown], counts[rest].sum()) / n_rows).tolist(),
    )
