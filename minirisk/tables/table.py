"""A table as it was written: named columns of cells, and each row's place in its file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.tables.cells import as_written, decimal_marks, tidy

MAX_COLUMNS = 5000


@dataclass(repr=False)
class Table:
    source: str
    # A column is its cells joined by NUL, which takes a sixth of a list's memory. A data frame's
    # column of numbers stays an array.
    columns: dict[str, str | Floats]
    lines: Ints  # each row's line in the file, or its row number in a data frame
    delimiter: str = ","
    given_decimal: str | None = None
    notes: list[str] = field(default_factory=list)  # what was skipped in the file
    line_word: str = "line"

    def __repr__(self) -> str:
        return f"<Table {self.source}: {len(self.lines):,} rows, {len(self.columns):,} columns>"

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def find(self, name: str) -> str | None:
        """The header's spelling of a column's name. Case matters only if it tells two apart."""
        if tidy(name) in self.columns:
            return tidy(name)
        alike = self._spellings.get(tidy(name).casefold(), [])
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            listed = ", ".join(self.names[:40]) + (", ..." if len(self.columns) > 40 else "")
            raise ValueError(f"{self.source} has no column {name!r}. Its columns are: {listed}")
        return found

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.columns:
            spellings[name.casefold()].append(name)
        return spellings

    def text(self, name: str) -> str:
        column = self.columns[name]
        return column if isinstance(column, str) else "\0".join(map(as_written, column.tolist()))

    def cells(self, name: str) -> list[str]:
        return self.text(name).split("\0")

    def filled_cells(self, name: str) -> Iterator[str]:
        """The cells that are not empty, one at a time, so that a look at a few is cheap."""
        column = self.columns[name]
        if isinstance(column, str):
            return (found[0] for found in re.finditer("[^\0]+", column))
        return map(as_written, column[~np.isnan(column)])

    def only(self, rows: Ints) -> "Table":
        """The table of these rows, which are in rising order."""
        if len(rows) == len(self.lines):
            return self
        chosen = rows.tolist()
        columns: dict[str, str | Floats] = {}
        for name, column in self.columns.items():
            if isinstance(column, str):
                cells = column.split("\0")
                columns[name] = "\0".join([cells[row] for row in chosen])
            else:
                columns[name] = column[rows]
        return replace(self, columns=columns, lines=self.lines[rows])

    def replacing(self, name: str, cells: list[str]) -> "Table":
        return replace(self, columns=self.columns | {name: "\0".join(cells)})

    def place(self, row: int) -> str:
        return f"{self.source}, {self.line_word} {self.lines[row]}"

    def fault(self, name: str, cell: str, problem: str) -> ValueError:
        place = self.place(self.cells(name).index(cell))
        return ValueError(f"{place}, column {name!r}: {cell!r} {problem}")

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """The columns that have been read as numbers so far."""
        return {name: own for name, own in self.columns.items() if not isinstance(own, str)}

    @cached_property
    def marks(self) -> dict[str, set[str]]:
        """The decimal marks that each column's numbers prove."""
        return {
            name: decimal_marks(column) if isinstance(column, str) else set()
            for name, column in self.columns.items()
        }

    @cached_property
    def all_marks(self) -> set[str]:
        return set().union(*self.marks.values())

    @property
    def likely_marks(self) -> set[str]:
        """The proven marks. With no proof, a file that is separated by commas uses the point."""
        return self.all_marks or ({"."} if self.delimiter == "," else set())

    def decimal(self, name: str) -> str | None:
        """The mark by which to read a number like 1,200 in this column; None if that is unclear."""
        if len(self.marks[name]) == 1:
            return min(self.marks[name])
        if self.given_decimal:
            return self.given_decimal
        text = self.text(name)
        marks = self.marks[name] or self.likely_marks
        if not marks and self.delimiter != ";" and "," not in text:
            marks = {"."}
        if len(marks) != 1:
            return None
        # Among whole numbers, 49.933 may well be one too, whatever the other columns do.
        mark = min(marks)
        has_whole_numbers = re.search(r"\x00-?[1-9]\d{0,2}\x00", f"\0{text}\0")
        if self.delimiter != "," and mark in text and has_whole_numbers:
            return None
        return mark


def check_width(source: str, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"{source} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}")
