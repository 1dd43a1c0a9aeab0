"""How a table's named columns become the numbers X, in training and again in scoring."""

from dataclasses import dataclass

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, one_hot, starts_of
from minirisk.tables.columns import (
    has_percent,
    lost_percent_sign,
    read_categories,
    read_numbers,
    usual_size,
)
from minirisk.tables.table import Table

MAX_CELLS = 500_000_000  # of X


@dataclass
class Indicator:
    """One input column. Numbers take one column of X; categories take a 0/1 column each."""

    name: str
    typical: list[float]  # its part of X for the median value or the commonest category
    low: float = 0.0  # the range of the numbers in training
    high: float = 0.0
    had_gaps: bool = False
    had_percent: bool = False
    size: float = 0.0  # the median of their sizes
    categories: list[str] | None = None  # commonest first; the rarest have no column of their own

    def encode(self, table: Table) -> tuple[Floats, Bools]:
        """This column's part of X, and which rows hold a value unlike any in training."""
        name = table.find(self.name) or self.name
        if self.categories is None:
            x = read_numbers(table, name)
            if has_percent(table.text(name)) != self.had_percent:
                self._check_units(table, usual_size(x))
            unfamiliar = (x < self.low) | (x > self.high) | (np.isnan(x) & (not self.had_gaps))
            return np.where(np.isinf(x), np.nan, x)[:, None], unfamiliar
        keys, _, codes = read_categories(table, name)
        position = {key: i for i, key in enumerate(self.categories)}
        codes = np.array([position.get(key, -1) for key in keys])[codes]
        return one_hot(codes, len(self.typical)), codes < 0

    def _check_units(self, table: Table, size: float) -> None:
        bare, signed = (size, self.size) if self.had_percent else (self.size, size)
        if lost_percent_sign(bare, signed):
            then, now = ("with", "without") if self.had_percent else ("without", "with")
            raise ValueError(
                f"{table.source}: {self.name!r} is written {now} percent signs, but in training "
                f"was {then}, so its values are 100 times apart; write it as it was in training"
            )


@dataclass
class Layout:
    indicators: list[Indicator]
    ids: list[str]  # the columns that name a row

    @property
    def names(self) -> list[str]:
        return [indicator.name for indicator in self.indicators]

    @property
    def column_sets(self) -> list[Ints]:
        """Each indicator's columns in X."""
        widths = np.array([len(indicator.typical) for indicator in self.indicators])
        return [start + np.arange(width) for start, width in zip(starts_of(widths), widths)]

    def encode(self, table: Table) -> tuple[Floats, Bools]:
        """X, and a mask [row, indicator] of unfamiliar values. Columns are matched by name."""
        if missing := [name for name in self.names if table.find(name) is None]:
            raise ValueError(
                f"{table.source} lacks columns that the model needs: {', '.join(missing)}"
            )
        shape = len(table.lines), sum(len(indicator.typical) for indicator in self.indicators)
        if shape[0] * shape[1] > MAX_CELLS:
            raise ValueError(
                f"the encoded table would be {shape}; the limit is {MAX_CELLS:,} cells"
            )
        parts, unfamiliar = zip(*(indicator.encode(table) for indicator in self.indicators))
        return np.hstack(parts), np.column_stack(unfamiliar)
