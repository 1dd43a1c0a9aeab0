"""Turn what users pass into clean arrays, or say exactly what is wrong with it."""

import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minirisk.engine.arrays import Array, Bools, Floats, Ints, distinct

Seed = int | np.random.Generator | np.random.RandomState | None
ColumnChoice = ArrayLike | Sequence[int | str] | None  # numbers, names or a mask


class DataConversionWarning(UserWarning):
    """An input had to be reshaped."""


def column_names(X: object) -> list[str] | None:
    """A data frame's column names; None for an array, or where the names are not all text."""
    columns: Any = getattr(X, "columns", [])
    names = columns.tolist() if hasattr(columns, "tolist") else list(columns)
    if names and all(isinstance(name, str) for name in names):
        return [str(name) for name in names]
    return None


def repeated(names: Sequence[str]) -> list[str]:
    return sorted(name for name, count in Counter(names).items() if count > 1)


def match_names(given: list[str] | None, known: list[str] | None, problem: str) -> list[int] | None:
    """Where each known name is among the given ones; None if nothing needs to move."""
    if given is None or known is None or given == known:
        return None
    position = {name: i for i, name in enumerate(given)}
    missing = [name for name in known if name not in position]
    extra = sorted(set(given) - set(known)) + repeated(given)
    if missing or extra:
        raise ValueError(f"{problem}: missing {missing}, extra {extra}")
    return [position[name] for name in known]


def in_column_order(name: str, values: Any, names: list[str] | None) -> Any:
    """A dict or a series with a value for each named column, as a list; anything else as it is."""
    keys = list(values.keys()) if hasattr(values, "keys") else []
    if not keys or not all(isinstance(key, str) for key in keys):
        return values
    if names is None:
        if isinstance(values, Mapping):
            raise ValueError(f"{name} is given by name, but X's columns have no names")
        return values
    match_names(keys, names, f"{name} differs from X's columns")
    return [values[column] for column in names]


def _as_array(values: Any) -> Array:
    """`np.asarray`, but masked cells become missing, and numbers beside text stay numbers."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        is_numeric = values.dtype.kind in "biuf"
        return np.ma.filled(values.astype(float if is_numeric else object), np.nan)
    if hasattr(values, "iloc") and values.ndim == 2:
        kinds = {dtype.kind for dtype in set(values.dtypes.tolist())}
        if kinds <= set("biuf"):  # NumPy alone would turn bool beside float into slow objects
            return values.to_numpy(dtype=float, na_value=np.nan)
    array = np.asarray(values)
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        return np.asarray(values, dtype=object)
    return array


def as_cells(X: Any, name: str = "X") -> Array:
    """X as a non-empty 2-D array, whatever its cells hold."""
    if hasattr(X, "toarray"):
        raise TypeError(f"{name} is sparse, which is not supported; pass {name}.toarray()")
    try:
        cells = _as_array(X)
    except ValueError as error:
        raise ValueError(f"the rows of {name} differ in length") from error
    if cells.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    if cells.ndim != 2:
        raise ValueError(
            f"{name} must be a table of rows by columns, but has shape {cells.shape}. Reshape "
            "your data with reshape(1, -1) for one row or reshape(-1, 1) for one column"
        )
    if 0 in cells.shape:
        what = "0 feature(s)" if len(cells) else "0 rows"
        raise ValueError(
            f"{name} has {what} (shape={cells.shape}) while a minimum of 1 is required."
        )
    return cells


def check_table(X: ArrayLike, allow_nan: bool = False, name: str = "X") -> Floats:
    """X as a 2-D float64 array with no infinity, and with NaN only if allowed."""

    def place(row: int, column: int) -> str:
        names = column_names(X)
        return f"row {row}, column {repr(names[column]) if names else column}"

    cells = as_cells(X, name)
    if cells.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations; convert them to numbers first")
    try:
        table = cells.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        table = np.empty(cells.shape)
        for (row, column), cell in np.ndenumerate(cells):
            try:
                table[row, column] = np.nan if is_missing(cell) else float(cell)
            except (TypeError, ValueError) as error:
                raise type(error)(
                    f"{name} needs a number at {place(row, column)}: {error}"
                ) from None
    bad = np.isinf(table) if allow_nan else ~np.isfinite(table)
    if bad.any():
        row, column = np.argwhere(bad)[0]
        if np.isnan(table[row, column]):
            raise ValueError(f"{name} has NaN at {place(row, column)}; see MedianImputer")
        raise ValueError(f"{name} has inf at {place(row, column)}; was a denominator 0?")
    return table


def is_missing(cell: Any) -> bool:
    """None, NaN, or a data frame's own mark for a missing cell."""
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def check_vector(values: Any, n_rows: int | None = None, name: str = "y") -> Array:
    """One value per row, none of them missing, in the type that it came in."""
    if values is None:
        raise ValueError(f"this requires {name} to be passed, but the target {name} is None")
    vector = _as_array(values)
    if vector.ndim == 2 and vector.shape[1] == 1:
        message = f"A column-vector {name} was passed when a 1d array was expected"
        warnings.warn(message, DataConversionWarning, stacklevel=2)
        vector = vector[:, 0]
    if vector.ndim != 1 or not len(vector):
        raise ValueError(f"{name} should be a 1d array with values, not of shape {vector.shape}")
    if n_rows is not None and len(vector) != n_rows:
        raise ValueError(f"{name} has {len(vector)} values for {n_rows} rows")
    if vector.dtype.kind == "O":
        vector = _one_type(vector.tolist(), name)
    if vector.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    if vector.dtype.kind in "fM" and not np.isfinite(vector).all():
        raise ValueError(f"{name} has NaN or inf at row {np.isfinite(vector).argmin()}")
    return vector


def _one_type(values: list[Any], name: str) -> Array:
    kinds = set(map(type, values))
    if kinds != {str}:
        for row, value in enumerate(values):
            if is_missing(value):
                raise ValueError(f"{name} has a missing value (None or NaN) at row {row}")
        if len({issubclass(kind, str) for kind in kinds}) > 1:
            raise ValueError(f"{name} mixes text and numbers")
    return np.array(values)


def check_numbers(values: Any, n_rows: int | None = None, name: str = "y") -> Floats:
    """One finite number per row."""
    vector = check_vector(values, n_rows, name)
    if vector.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold numbers, not values like {str(vector[0])!r}")
    return vector.astype(np.float64, copy=False)


def check_classes(y: Any, n_rows: int) -> tuple[Array, Ints]:
    """The sorted classes, of which there must be two or more, and each row's class number."""
    classes, codes = distinct(check_vector(y, n_rows))
    if classes.dtype.kind == "f" and (classes != classes.round()).any():
        raise ValueError("Unknown label type: y is continuous, but classes are needed")
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}; two are needed")
    return classes, codes


def check_two_classes(y: Any, n_rows: int) -> tuple[Array, Ints]:
    classes, codes = check_classes(y, n_rows)
    if len(classes) > 2:
        raise ValueError(f"Only binary classification is supported. y has {len(classes)} classes")
    return classes, codes


def check_weights(sample_weight: Any, n_rows: int, name: str = "sample_weight") -> Floats:
    """One weight per row, none negative and not all zero; ones by default."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = check_numbers(sample_weight, n_rows, name)
    if weights.min() < 0:
        raise ValueError(f"{name} is negative at row {weights.argmin()}")
    if not weights.any():
        raise ValueError(f"{name} is zero for every row")
    if not 1e-100 <= weights.max() <= 1e100:  # a split's score squares the weights
        raise ValueError(f"the largest {name} is {weights.max():g}; rescale them to be nearer to 1")
    return weights


def check_groups(groups: Any, n_rows: int) -> Ints:
    """Each row's group (firm) number. Without groups, every row is its own."""
    if groups is None:
        return np.arange(n_rows)
    return distinct(check_vector(groups, n_rows, "groups"))[1]


def check_columns(name: str, chosen: Any, n_columns: int, names: list[str] | None) -> Bools:
    """A mask of the columns chosen by number, by a data frame's names, or by a mask."""
    if isinstance(chosen, Mapping) or getattr(chosen, "dtype", None) == np.dtype(bool):
        chosen = in_column_order(name, chosen, names)
    if chosen is None:
        chosen = []
    elif isinstance(chosen, str) or not np.iterable(chosen):
        chosen = [chosen]
    listed = list(chosen)
    if len(listed) == n_columns and np.asarray(listed).dtype == bool:
        return np.array(listed)
    mask = np.zeros(n_columns, dtype=bool)
    for column in listed:
        number = names.index(column) if names and column in names else column
        is_whole = isinstance(number, int | np.integer) and not isinstance(number, bool)
        if not is_whole or not -n_columns <= number < n_columns:
            raise ValueError(
                f"{name} lists {column!r}, which is not one of X's {n_columns} columns"
            )
        if mask[number]:
            raise ValueError(
                f"{name} lists column {column!r} twice. Numbers are read as column numbers; "
                "to mark each column, use True and False"
            )
        mask[number] = True
    return mask


def check_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def check_number(
    name: str, value: object, most: float = np.inf, *, positive: bool = False
) -> float:
    """A finite number from 0 (or above 0, if `positive`) to `most`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else np.nan
    if not (0 <= number <= most and np.isfinite(number)) or (positive and number == 0):
        lower = "above 0" if positive else "at least 0"
        upper = f" and at most {most:g}" if most < np.inf else ""
        raise ValueError(f"{name} must be a number {lower}{upper}, not {value!r}")
    return number


def is_share(value: object) -> bool:
    """A float, which parameters read as a share where they read a whole number as a count."""
    return isinstance(value, float | np.floating)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
    return value


def check_part(name: str, part: Any, *methods: str) -> Any:
    """An object that a parameter holds, which must have these methods."""
    if not all(hasattr(part, method) for method in methods) or isinstance(part, type):
        raise ValueError(f"{name} must be an object with {' and '.join(methods)}; not {part!r}")
    return part


def check_seed(random_state: Seed) -> np.random.Generator:
    """A generator of our own: NumPy's global random state is never touched."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_count("random_state", random_state, least=0))
