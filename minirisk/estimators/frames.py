"""Keep a table's column names on its way through an estimator, without importing pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import as_cells, column_names
from minirisk.engine.arrays import Array, Bools, Ints


class NamedArray(np.ndarray):
    """An array with a data frame's `columns`. A slice or a copy of it has no names."""

    columns: list[str]


def with_names(table: Array, names: Sequence[str] | None) -> Array:
    if names is None:
        return table
    named = table.view(NamedArray)
    named.columns = list(names)
    return named


def is_pandas(thing: object) -> bool:
    return hasattr(thing, "iloc")


def as_table(X: Any) -> Any:
    """A pandas frame as it is, with its column types; any other table as a (named) array."""
    if is_pandas(X) and X.ndim == 2:
        return X
    return with_names(as_cells(X), column_names(X))


def take_rows(X: Any, rows: Ints) -> Any:
    """These rows of what `as_table` returned."""
    if is_pandas(X):
        return X.iloc[rows]
    return with_names(np.asarray(X)[rows], column_names(X))


def take_columns(X: Any, columns: list[int]) -> Any:
    """These columns of a table with names."""
    if is_pandas(X):
        return X.iloc[:, columns]
    return with_names(as_cells(X)[:, columns], [X.columns[j] for j in columns])


def like_table(original: Any, table: Array, keeps_type: Bools) -> Any:
    """`table` as the same kind of thing as `original`. Columns are floats, unless `keeps_type`."""
    names = column_names(original)
    if is_pandas(original):
        frame = type(original)(table, columns=original.columns, copy=False)
        if not keeps_type.any():
            return frame
        types = zip(original.columns, original.dtypes, keeps_type)
        return frame.astype({name: dtype if keeps else float for name, dtype, keeps in types})
    if names is None or isinstance(original, NamedArray):
        return with_names(table, names)
    return type(original)(dict(zip(names, table.T.tolist())))


def like_labels(original: Any, labels: Array) -> ArrayLike:
    """A pandas series if the original labels were one, and otherwise the array."""
    if is_pandas(original) and original.ndim == 1:
        return type(original)(labels, name=original.name, dtype=original.dtype)
    return labels
