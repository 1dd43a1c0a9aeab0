"""Plain-text tables that stay aligned in a terminal, with Chinese names too."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

# Starts as a number and holds no words: "12", "-3.5e-07", "4.2%", "0.81 [0.78, 0.84]", "1/3".
NUMBER_LIKE = re.compile(r"[-+]?(\.?\d([\d\s.,%±+\-/()\[\]]|e[-+]?\d|to|nan|inf)*|nan|inf)")
BLANKS = ("", "-", "n/a")


class Text(str):
    """A string that a notebook shows as it would be printed, without quotes and \\n."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of numbers go to the right, all others to the left.

    >>> print(format_table(["ratio", "gain"], [["debt", 1 / 3], ["cash flow", 2.5]]))
    ratio        gain
    ---------  ------
    debt       0.3333
    cash flow  2.5000
    """
    columns = [
        _align([format_cell(title), *_format_column(cells)])
        for title, *cells in zip(header, *rows, strict=True)
    ]
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def format_head(
    header: Sequence[str], rows: Iterable[Sequence[object]], max_rows: int | None
) -> str:
    """A table of the first `max_rows` rows (None for all), and a count of those left out."""
    rows = list(rows)
    shown = rows[:max_rows]
    rest = f"\n... and {len(rows) - len(shown)} more" if len(shown) < len(rows) else ""
    return format_table(header, shown) + rest


def names_for(count: int, names: Any, model: Any = None, prefix: str = "x") -> list[str]:
    """The names given; else the columns that the model was fitted on; else x0, x1, ..."""
    if names is None:
        names = getattr(model, "feature_names_in_", [f"{prefix}{i}" for i in range(count)])
    if len(names) != count:
        raise ValueError(f"expected {count} names, but got {len(names)}")
    return [str(name) for name in names]


def format_cell(cell: Any) -> str:
    """A float gets four decimals at most, or three digits if it is tiny. Text gets one line."""
    if not _is_float(cell):
        return "" if cell is None else " ".join(str(cell).splitlines()).replace("\t", " ")
    if not _is_ordinary(cell):
        return f"{float(cell):.3g}"
    return f"{float(cell) + 0.0:.4f}".rstrip("0").rstrip(".")  # + 0.0 turns -0.0 into 0.0


def display_width(text: str) -> int:
    """Terminal cells that the text takes: two for a Chinese character, none for an accent.

    >>> display_width("负债率 2024")
    11
    """
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if not unicodedata.combining(character)
    )


def _format_column(cells: Sequence[Any]) -> list[str]:
    """Floats of an ordinary size all get as many decimals as the longest of them needs."""
    texts = [format_cell(cell) for cell in cells]
    floats = [i for i, cell in enumerate(cells) if _is_float(cell) and _is_ordinary(cell)]
    decimals = max((len(texts[i].partition(".")[2]) for i in floats), default=0)
    for i in floats:
        texts[i] = f"{float(texts[i]):.{decimals}f}"
    return texts


def _is_float(cell: object) -> bool:
    return isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral)


def _is_ordinary(number: float) -> bool:
    return number == 0 or 1e-3 <= abs(float(number)) < 1e15


def _align(column: Sequence[str]) -> list[str]:
    """A title and its cells, padded to one width, with a rule under the title."""
    width = max(map(display_width, column))
    to_right = all(cell in BLANKS or NUMBER_LIKE.fullmatch(cell) for cell in column[1:])
    padded = []
    for cell in column:
        gap = " " * (width - display_width(cell))
        padded.append(gap + cell if to_right else cell + gap)
    return [padded[0], "-" * width, *padded[1:]]
