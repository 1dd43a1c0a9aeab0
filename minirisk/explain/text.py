"""Plain-text tables that stay aligned in a terminal, with Chinese names too."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Starts as a number and holds no words: "12", "-3.5e-07", "4.2%", "0.81 [0.78, 0.84]", "1/3".
NUMBER_LIKE = re.compile(r"[-+]?(\.?\d([\d\s.,%±+\-/()\[\]]|e[-+]?\d|to|nan|inf)*|nan|inf)")
BLANKS = ("", "-", "n/a")


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of numbers go to the right, all others to the left.

    >>> print(format_table(["ratio", "gain"], [["debt", 1 / 3], ["cash flow", 12.0]]))
    ratio        gain
    ---------  ------
    debt       0.3333
    cash flow      12
    """
    body = [[format_cell(cell) for cell in row] for row in rows]
    columns = [_align(column) for column in zip(map(format_cell, header), *body, strict=True)]
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def format_cell(cell: object) -> str:
    """A float gets four decimals at most, or three digits if it is tiny. Text gets one line."""
    if isinstance(cell, numbers.Integral) or not isinstance(cell, numbers.Real):
        return "" if cell is None else " ".join(str(cell).splitlines()).replace("\t", " ")
    number = float(cell) + 0.0  # turns -0.0 into 0.0
    if 0 < abs(number) < 1e-3 or abs(number) >= 1e15:
        return f"{number:.3g}"
    return f"{number:.4f}".rstrip("0").rstrip(".")


def display_width(text: str) -> int:
    """Terminal cells that the text takes: two for a Chinese character, none for an accent.

    >>> display_width("负债率 2024")
    11
    """
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if not unicodedata.combining(character)
    )


def _align(column: Sequence[str]) -> list[str]:
    """A title and its cells, padded to one width, with a rule under the title."""
    width = max(map(display_width, column))
    to_right = all(cell in BLANKS or NUMBER_LIKE.fullmatch(cell) for cell in column[1:])
    padded = []
    for cell in column:
        gap = " " * (width - display_width(cell))
        padded.append(gap + cell if to_right else cell + gap)
    return [padded[0], "-" * width, *padded[1:]]
