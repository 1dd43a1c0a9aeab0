"""A data frame as a table, without importing pandas."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from minirisk.checks import is_missing, repeated
from minirisk.engine.arrays import Floats
from minirisk.tables.cells import as_written, tidy
from minirisk.tables.table import Table, check_width

SOURCE = "the data frame"


class Frame(Protocol):
    """A pandas or polars data frame, or anything else that gives its columns by name."""

    @property
    def columns(self) -> Iterable[Any]: ...

    def __getitem__(self, name: Any, /) -> Any: ...


def to_table(frame: Any) -> Table:
    """A table as it is, or a frame as a table. A pandas index counts as a column if it is named."""
    if isinstance(frame, Table):
        return frame
    if not hasattr(frame, "columns"):
        kind = type(frame).__name__
        raise ValueError(f"expected a data frame, or what read_table returns, but got a {kind}")
    keys = list(frame.columns)
    if isinstance(frame, np.ndarray):  # an array with names, as pipelines pass on
        frame = dict(zip(keys, frame.T))
    names = [tidy(str(key)) for key in keys]
    check_width(SOURCE, len(names))
    if repeated(names):
        raise ValueError(f"{SOURCE} has more than one column named {repeated(names)}")
    columns = {}
    index: Any = getattr(frame, "index", None)
    for level in getattr(index, "names", []):
        if level is not None:
            columns[tidy(str(level))] = index.get_level_values(level)
    for name, key in zip(names, keys):
        columns[name] = frame[key]
    n_rows = min(map(len, columns.values()), default=0)
    if n_rows == 0:
        raise ValueError(f"{SOURCE} has no rows")
    cells = {name: _column(values) for name, values in columns.items()}
    return Table(SOURCE, cells, np.arange(1, n_rows + 1), line_word="row")


def _column(series: Any) -> str | Floats:
    values = np.asarray(series)
    if values.dtype.kind == "f":
        return values.astype(float)
    if values.dtype.kind in "iu" and np.abs(values).max() < 2**53:  # a long id would lose digits
        return values.astype(float)
    if values.dtype.kind == "M":
        values = values.astype("datetime64[s]")
    cells = ("" if is_missing(value) else as_written(value) for value in values.tolist())
    return "\0".join(cell.replace("\0", "") for cell in cells)
