"""The one record of how a table is read. `train` settles it, and `score` applies it as it is."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints, fingerprints, starts_a_run, starts_of
from minirisk.tables.firms import filled_down
from minirisk.tables.indicators import Indicator
from minirisk.tables.labels import Labels
from minirisk.tables.table import Table

MAX_CELLS = 500_000_000  # of X


class EncodedTable(NamedTuple):
    X: Floats
    unfamiliar: Bools  # [row, indicator]: is the value unlike any in training?
    bin_counts: list[Ints]  # per indicator: the rows in each of its bins


@dataclass
class Layout:
    indicators: list[Indicator]
    ids: list[str]  # the columns that name a row
    labels: Labels | None = None
    group: str | None = None
    time: str | None = None
    horizon: int = 0
    period_length: float | None = None  # in the units of `periods.read_times`
    decimal: str | None = None  # the mark that was given, or that the file proved
    marks: list[str] = field(default_factory=list)  # a file with no other marks is read alike
    group_written_once: bool = False
    n_rows: int = 0  # in training
    seen: Array | None = None  # a short fingerprint of each training row, sorted

    @property
    def names(self) -> list[str]:
        return [indicator.name for indicator in self.indicators]

    @property
    def column_sets(self) -> list[Ints]:
        """Each indicator's columns in X."""
        widths = np.array([len(indicator.typical) for indicator in self.indicators])
        return [start + np.arange(width) for start, width in zip(starts_of(widths), widths)]

    @property
    def typical(self) -> Floats:
        """A row of X with the median of each number and the commonest value of each category."""
        return np.concatenate([indicator.typical for indicator in self.indicators])

    def settle(self, table: Table) -> Table:
        """The table with what training settled about it: its decimal mark, and its firms."""
        if self.decimal and not table.given_decimal and table.likely_marks <= set(self.marks):
            table = replace(table, given_decimal=self.decimal)
        group = table.find(self.group) if self.group and self.group_written_once else None
        firms = filled_down(table, group) if group else None
        return table.replacing(group, firms) if group and firms else table

    def encode(self, table: Table, accept: Collection[str] = ()) -> EncodedTable:
        """Columns are matched by name. One that has plainly changed is refused, unless accepted."""
        missing = [name for name in self.names if table.find(name) is None]
        if missing:
            raise ValueError(
                f"{table.source} lacks columns that the model needs: {', '.join(missing)}"
            )
        shape = len(table.lines), len(self.typical)
        if shape[0] * shape[1] > MAX_CELLS:
            raise ValueError(
                f"the encoded table would be {shape}; the limit is {MAX_CELLS:,} cells"
            )
        accepted = {table.require(name) for name in accept}
        X = np.empty(shape[::-1])  # filled column by column, and then turned
        unfamiliar, bin_counts = [], []
        for indicator, columns in zip(self.indicators, self.column_sets):
            encoded = indicator.encode(table)
            change = indicator.why_changed(table, encoded)
            if change and table.find(indicator.name) not in accepted:
                raise ValueError(
                    f"{table.source}: {indicator.name!r} {change}. Write it as it was in training, "
                    f"or if it is right, pass --accept {indicator.name!r}"
                )
            X[columns] = encoded.X.T
            unfamiliar.append(encoded.unfamiliar)
            bin_counts.append(np.bincount(encoded.bins, minlength=len(indicator.shares or [])))
        return EncodedTable(np.ascontiguousarray(X.T), np.array(unfamiliar).T, bin_counts)

    def remember_rows(self, X: Floats) -> None:
        ordered = np.sort(_short_fingerprints(X))
        self.seen = ordered[starts_a_run(ordered)]

    def was_seen(self, X: Floats) -> Bools:
        """Which rows have exactly the values of a training row."""
        return np.isin(_short_fingerprints(X), [] if self.seen is None else self.seen)

    def check(self) -> None:
        """Refuse fields that training cannot have written, as a damaged file may hold."""
        labels = Labels("", [""], [""]) if self.labels is None else self.labels
        lists = self.ids, self.marks, labels.risky, labels.safe
        if not (
            isinstance(self.indicators, list)
            and all(isinstance(indicator, Indicator) for indicator in self.indicators)
            and len(set(self.names)) == len(self.names)
            and all(isinstance(texts, list) for texts in lists)
            and all(isinstance(text, str) for texts in lists for text in [*texts, labels.name])
            and labels.risky
            and labels.safe
            and all(isinstance(name, str | None) for name in (self.group, self.time))
            and all(type(count) is int and count >= 0 for count in (self.horizon, self.n_rows))
            and (self.period_length is None or self.period_length > 0)
            and self.decimal in (None, ".", ",")
            and (self.seen is None or self.seen.dtype == np.uint32)
        ):
            raise ValueError("the record of the table's layout does not hold together")
        for indicator in self.indicators:
            indicator.check()


def _short_fingerprints(X: Floats) -> Array:
    return (fingerprints(X) >> 32).astype(np.uint32)
