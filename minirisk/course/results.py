"""Compare what a function returned with what it should."""

import numpy as np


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
    if right.dtype.kind == "i" and values.dtype.kind not in "iu":
        if right.size == 0:
            return f"{name} should be of integers, even when it is empty: use dtype=int"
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
