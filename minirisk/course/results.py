"""Compare what a function returned with what it should, and show values as a student would type."""

from types import FunctionType

import numpy as np

MAX_SHOWN = 600  # characters of one value


def difference(got: object, expected: object, name: str = "the result") -> str:
    """The first way in which `got` is not `expected`, rounding aside. Empty if there is none."""
    if got is None or expected is None:
        return "" if got is expected else f"{name} should {'not ' * (got is None)}be None"
    if isinstance(expected, tuple | list):
        return _difference_of_parts(got, expected, name)
    if np.ndim(expected) > 0 and not isinstance(got, np.ndarray):  # type: ignore[arg-type]
        return f"{name} should be a NumPy array, and not a {type(got).__name__}: use np.array(...)"
    if not isinstance(got, np.ndarray | np.generic | int | float):
        return f"{name} should be a number, and not a {type(got).__name__}"
    values, right = np.asarray(got), np.asarray(expected)
    if values.dtype.kind not in "biufc":
        return f"{name} should hold only numbers"
    if values.shape != right.shape:
        wanted = f"have the shape {right.shape}" if right.ndim else "be one number"
        return f"{name} should {wanted}, but its shape is {values.shape}"
    if not (np.array_equal(values, right) or np.allclose(values, right, rtol=1e-6, equal_nan=True)):
        is_close = np.allclose(values, right, rtol=0.005, equal_nan=True)
        return f"{name} is close, but not equal: do not round" if is_close else f"{name} is wrong"
    if right.size and right.dtype.kind == "i" and values.dtype.kind not in "iu":
        return f"{name} should be of integers, such as 2 and not 2.0: use int() or .astype(int)"
    return ""


def _difference_of_parts(got: object, expected: tuple | list, name: str) -> str:
    fields = getattr(expected, "_fields", None)
    if fields and getattr(got, "_fields", None) != fields:
        return f"{name} should be a {type(expected).__name__}, and not a {type(got).__name__}"
    if not isinstance(got, tuple | list) or len(got) != len(expected):
        return f"{name} should have {len(expected)} parts"
    for number, (part, right) in enumerate(zip(got, expected)):
        whole = name.removeprefix("the ")
        part_name = f"{whole}.{fields[number]}" if fields else f"{whole}[{number}]"
        if found := difference(part, right, part_name):
            return found
    return ""


def size(value: object) -> int:
    """How many numbers there are in it."""
    if isinstance(value, tuple | list):
        return sum(map(size, value))
    return value.size if isinstance(value, np.ndarray) else 1


def show(value: object) -> str:
    """The value as Python code, cut short if it is long.

    >>> print(show((np.array([[1, 2.5]]), np.float64(1 / 3), None)))
    (np.array([[1.0, 2.5]]), 0.3333333, None)
    """
    text = _as_code(value)
    return text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + " ..."


def _as_code(value: object) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({_as_code(value[:MAX_SHOWN].tolist())})"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, list):
        return f"[{', '.join(map(_as_code, value[:MAX_SHOWN]))}]"
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        parts = [(field, part) for field, part in zip(value._fields, value) if part is not None]
        inside = ", ".join(f"{field}={_as_code(part)}" for field, part in parts)
        return f"{type(value).__name__}({inside})"
    if isinstance(value, tuple):
        return f"({', '.join(map(_as_code, value[:MAX_SHOWN]))})"
    if isinstance(value, float):
        is_short = len(repr(value)) <= 15  # so that 1.000000000001 is not shown as 1.0
        return repr(value if is_short else float(f"{value:.7g}"))
    if isinstance(value, FunctionType):  # the toy functions of the cases explain themselves
        is_toy = str(value.__module__).startswith("minirisk.course")
        return f"{value.__name__}  # {value.__doc__}" if is_toy else value.__name__
    if isinstance(value, int | complex | str | None):
        return repr(value)
    return f"a {type(value).__name__}"
