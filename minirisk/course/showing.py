"""Show the values of a failing case: as a student would type them, or in short if they are long."""

from textwrap import indent
from types import FunctionType

import numpy as np

from minirisk.textbook.cart import Node

MAX_WIDTH = 160  # characters of a value on one line
MAX_LINES = 12  # of a tree or a list
DIGITS = 7


def show(value: object, exact: bool = False) -> str:
    """The value as Python code, if that fits on a line. If `exact`, no number is rounded.

    >>> print(show((np.array([[1, 2.5]]), np.float64(1 / 3), None)))
    (np.array([[1.0, 2.5]]), 0.3333333, None)
    >>> print(show(np.arange(600).reshape(200, 3)))
    <an array of shape (200, 3): 0, 1, 2, ...>
    """
    code = _as_code(value, exact)
    if len(code) <= MAX_WIDTH:
        return code
    if isinstance(value, np.ndarray):
        start = _as_code(value.ravel()[:3].tolist(), exact)[1:-1][:60]
        return f"<an array of shape {value.shape}: {start}, ...>"
    if isinstance(value, Node):
        lines = _outline(value, exact)
        if len(lines) > MAX_LINES:
            return f"<a tree of {len(lines)} nodes>"
        return _block("a tree, with each left child above the right one", lines)
    if not isinstance(value, tuple | list):
        return code[:MAX_WIDTH] + " ..."
    kind = type(value).__name__
    parts = [show(part, exact) for part in value[: MAX_LINES + 1]]
    if hasattr(value, "_fields"):
        return _block(f"a {kind}", [f"{name} = {part}" for name, part in zip(value._fields, parts)])
    if len("\n".join(parts).splitlines()) > MAX_LINES:
        return f"<a {kind} of length {len(value)}>"
    return _block(f"a {kind}", parts)


def has_near_twins(value: object) -> bool:
    """Whether it is an array with different numbers that would look equal when rounded."""
    if not isinstance(value, np.ndarray) or value.dtype.kind != "f":
        return False
    return len(np.unique(value.round(DIGITS))) < len(np.unique(value))


def _block(heading: str, lines: list[str]) -> str:
    return f"{heading}:\n" + indent("\n".join(lines), "    ")


def _outline(node: Node, exact: bool) -> list[str]:
    """A line for each node, with its children indented below it."""
    split = "a leaf" if node.split is None else show(node.split, exact)
    lines = [f"sums {show(node.sums, exact)}, {split}"]
    for child in (node.left, node.right):
        if isinstance(child, Node):
            lines += ["    " + line for line in _outline(child, exact)]
        elif child is not None:
            lines.append("    " + show(child, exact))
    return lines


def _as_code(value: object, exact: bool) -> str:
    if isinstance(value, np.ndarray) and value.size == 0:
        return f"np.empty({value.shape}, dtype={value.dtype.name!r})"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({_as_code(value[:MAX_WIDTH].tolist(), exact)})"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        parts = [(field, part) for field, part in zip(value._fields, value) if part is not None]
        inside = ", ".join(f"{field}={_as_code(part, exact)}" for field, part in parts)
        return f"{type(value).__name__}({inside})"
    if isinstance(value, tuple | list):
        inside = ", ".join(_as_code(part, exact) for part in value[:MAX_WIDTH])
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    if isinstance(value, float):
        is_short = len(repr(value)) <= 15  # so that 1.000000000001 is not shown as 1.0
        return repr(value if exact or is_short else float(f"{value:.{DIGITS}g}"))
    if isinstance(value, FunctionType):  # the toy functions of the cases explain themselves
        is_toy = str(value.__module__).startswith("minirisk.course")
        return f"{value.__name__}  # {value.__doc__}" if is_toy else value.__name__
    if isinstance(value, int | complex | str | None):
        return repr(value)
    return f"a {type(value).__name__}"
