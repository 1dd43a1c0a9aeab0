"""Classes and numbers, as the page's sentences write them."""

from collections.abc import Iterable

CLASSES = ["safe", "risky"]


def count(n: int, noun: str) -> str:
    """A number with its noun.

    >>> count(1, "row"), count(1200, "row"), count(2, "leaf")
    ('1 row', '1,200 rows', '2 leaves')
    """
    plural = "leaves" if noun == "leaf" else noun + "s"
    return f"{n:,} {noun if n == 1 else plural}"


def listed(values: Iterable[float], form: str = "z.2f") -> str:
    """Numbers in brackets.

    >>> listed([3.0, -0.001]), listed([3.0, 1], "g")
    ('(3.00, 0.00)', '(3, 1)')
    """
    return f"({', '.join(format(value, form) for value in values)})"
