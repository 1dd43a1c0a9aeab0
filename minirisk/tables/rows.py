"""Find the table among a file's rows: its header and its data, without titles, units and notes."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from minirisk.checks import repeated
from minirisk.tables.cells import MISSING_NUMBER, is_number, plain, tidy
from minirisk.tables.table import Table, check_width

HEADER_WITHIN = 60  # lines
CELLS_LOOKED_AT = 100  # of each row, when we look for the header
MAX_EXTRA_HEADERS = 5  # rows of names or units below the header
TOTALS = {
    "total",
    "total:",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "合计",
    "总计",
    "平均",
}

Row = tuple[int, list[str]]  # its line in the file, and its cells


class Merit(NamedTuple):
    """How much a row looks like the header. The earlier fields count first."""

    n_wanted: int = 0  # of the names that the caller expects
    has_several_cells: bool = False
    fits_rows_below: bool = False
    n_words: int = 0


def find_header(rows: list[Row], wanted: set[str]) -> tuple[Merit, int]:
    """The merit and the position of the likeliest header."""
    merits = []
    for i, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell.strip()]
        n_wanted = len(wanted.intersection(tidy(cell).casefold() for cell in filled))
        fits = any(len(below) == len(cells) for _, below in rows[i + 1 : i + 4])
        n_words = sum(not is_number(cell) for cell in filled[:CELLS_LOOKED_AT])
        merits.append(Merit(n_wanted, len(filled) > 1, fits and not wanted, n_words))
    best = max(merits, default=Merit())
    return best, merits.index(best) if merits else 0


def collect(source: str, rows: Iterator[Row], wanted: set[str]) -> Table:
    head = list(islice(rows, HEADER_WITHIN))
    if not any(_is_filled(cells) for _, cells in head):
        raise ValueError(f"{source} is empty")
    at = find_header(head, wanted)[1]
    line, header = head[at]
    names = [tidy(cell) for cell in header]
    given = [name for name in names if name]
    check_width(source, len(given))
    if repeated(given):
        raise ValueError(f"{source}, line {line}: the header repeats {repeated(given)}")
    notes: list[str] = []
    data = _data_rows(source, chain(head[at + 1 :], rows), header, notes)
    data = _without_extra_headers(data, notes)
    lines: list[int] = []
    parts = []
    while chunk := list(islice(data, 200)):
        chunk_lines, chunk_rows = zip(*chunk)
        lines += chunk_lines
        parts.append(list(map("\0".join, zip(*chunk_rows))))
    if not lines:
        raise ValueError(f"{source} has no rows below its header")
    table = Table(source, {}, np.array(lines), notes=notes)
    for j, name in enumerate(names):
        column = "\0".join([part[j] for part in parts])
        for part in parts:
            part[j] = ""  # so that the file is not held twice
        if column.count("\0") >= len(lines):
            raise ValueError(f"{source} holds NUL characters: it is damaged, or needs --encoding")
        if name or column.strip("\0 "):
            table.columns[name or f"Unnamed: {j}"] = column
    return table


def _is_filled(cells: list[str]) -> bool:
    return bool(cells and cells[0].strip() or "".join(cells).strip())


def _data_rows(
    source: str, rows: Iterable[Row], header: list[str], notes: list[str]
) -> Iterator[Row]:
    """The rows of data, each as wide as the header. Notes and totals at the end are skipped."""
    named = [j for j, name in enumerate(header) if name.strip()]
    first, last, width = named[0], named[-1], len(header)
    held: list[Row] = []  # these are notes, unless a row of data follows them
    starts: set[str] = set()  # words that begin rows of data; a note would not repeat one
    for line, cells in rows:
        start = cells[first] if len(cells) > first else ""
        is_plain = len(cells) == width and cells[last] and start.strip() and start != header[first]
        if not is_plain and (not _is_filled(cells) or cells == header):
            continue
        may_be_note = not is_plain or start.lower() in TOTALS
        if may_be_note and last > first and start not in starts and _is_note(cells, first):
            held.append((line, cells))
            continue
        if held:
            yield from (_fitted(source, row, last + 1, width) for row in held)
            held = []
        if line < 1000:
            starts.add(start)
        yield (line, cells) if is_plain else _fitted(source, (line, cells), last + 1, width)
    if held:
        text = "".join(held[0][1][: first + 1]).strip()[:40]
        notes.append(f"Skipped {_lines(held)} below the table, as a note or total: {text!r}.")


def _is_note(cells: list[str], first: int) -> bool:
    """Words at the start of a row, with nothing after them; or a row that begins with "Total"."""
    start = "".join(cells[: first + 1])
    if start.strip() and not "".join(cells[first + 1 :]).strip():
        return not is_number(start) and plain(start) not in MISSING_NUMBER
    return start.strip().lower() in TOTALS


def _fitted(source: str, row: Row, n_named: int, width: int) -> Row:
    line, cells = row
    if len(cells) < n_named or "".join(cells[width:]).strip():
        raise ValueError(f"{source}, line {line}: {len(cells)} cells, but the header has {n_named}")
    return line, (cells + [""] * width)[:width]


def _without_extra_headers(rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    """Skip rows of words, such as units, that stand between the header and the numbers."""
    head = list(islice(rows, HEADER_WITHIN))
    n_skipped = 0
    for _, cells in head[:-1][:MAX_EXTRA_HEADERS]:
        if any(map(is_number, cells)):
            break
        n_skipped += 1
    below = [cells[:CELLS_LOOKED_AT] for _, cells in head[n_skipped:]]
    extra = []
    for row in head[:n_skipped]:
        if not _is_extra_header(row[1], below):
            break
        extra.append(row)
    if extra:
        notes.append(f"Skipped {_lines(extra)} below the header, as names or units.")
    return chain(head[len(extra) :], rows)


def _is_extra_header(cells: list[str], below: list[list[str]]) -> bool:
    """It has words above numbers, and no word of it comes again, as a label or a category would."""
    if all(plain(cell) in MISSING_NUMBER for cell in cells):  # units such as "-" and "%"
        return True
    words_above_numbers = 0
    for cell, column in zip(cells, zip(*below)):
        if plain(cell) in MISSING_NUMBER - {"%", "无"}:
            continue
        if any(map(is_number, column)):
            words_above_numbers += 1
        elif cell in column:
            return False
    return words_above_numbers > 0


def _lines(rows: list[Row]) -> str:
    first, last = rows[0][0], rows[-1][0]
    return f"line {first}" if first == last else f"lines {first} to {last}"
