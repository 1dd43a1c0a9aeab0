"""Find the table in a CSV, TSV or xlsx file: its header, its rows, and its cells as text."""

import csv
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from minirisk.engine.arrays import Ints
from minirisk.tables.cells import decimal_marks, is_number, tidy

MAX_BYTES, MAX_COLUMNS = 2 * 10**9, 5000
DELIMITERS = "\t;|,"
HEADER_WITHIN = 60  # lines
Row = tuple[int, list[str]]  # its line in the file, and its cells


@dataclass(repr=False)
class Table:
    source: str
    names: list[str]
    packed: list[str]  # each column's cells joined by NUL, which takes a sixth of a list's memory
    lines: list[int]  # each row's line in the file
    delimiter: str
    given_decimal: str | None

    def find(self, name: str) -> str | None:
        """The header's spelling of a column's name. Case matters only if it tells two apart."""
        alike = [own for own in self.names if own.casefold() == tidy(name).casefold()]
        return tidy(name) if tidy(name) in alike else alike[0] if len(alike) == 1 else None

    def text(self, name: str) -> str:
        return self.packed[self.names.index(name)]

    def cells(self, name: str) -> list[str]:
        return self.text(name).split("\0")

    def only(self, rows: Ints) -> "Table":
        """The table of these rows, which are in rising order."""
        if len(rows) == len(self.lines):
            return self
        chosen = rows.tolist()
        packed = ["\0".join(map(column.split("\0").__getitem__, chosen)) for column in self.packed]
        return replace(self, packed=packed, lines=[self.lines[row] for row in chosen])

    def replacing(self, name: str, cells: list[str]) -> "Table":
        packed = ["\0".join(cells) if own == name else self.text(own) for own in self.names]
        return replace(self, packed=packed)

    def fault(self, name: str, cell: str, problem: str) -> ValueError:
        line = self.lines[self.cells(name).index(cell)]
        return ValueError(f"{self.source}, line {line}, column {name!r}: {cell!r} {problem}")

    @cached_property
    def marks(self) -> dict[str, set[str]]:
        """The decimal marks that each column's numbers prove."""
        return {name: decimal_marks(packed) for name, packed in zip(self.names, self.packed)}

    @cached_property
    def all_marks(self) -> set[str]:
        return set().union(*self.marks.values())

    def decimal(self, name: str) -> str | None:
        """The mark by which to read a number like 1,200 in this column; None if nothing tells."""
        if self.given_decimal:
            return self.given_decimal
        proven = self.marks[name] or self.all_marks
        if len(proven) != 1:
            return "." if self.delimiter == "," and not proven else None
        mark, packed = min(proven), self.text(name)
        # Among whole numbers, 1,200 may well be one too, whatever the other columns do.
        borrowed = not self.marks[name] and mark in packed and self.delimiter != ","
        return None if borrowed and re.search(r"\0[1-9]\d{0,2}\0", f"\0{packed}\0") else mark


def read_table(
    path: str | PathLike[str],
    expect: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Table:
    """Read a file. Column names that you `expect` help to tell the header from title rows."""
    path = Path(path)
    _check_size(path, path.stat().st_size)
    wanted = {tidy(name).casefold() for name in expect}
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls"):
        return _collect(path, _sheet_rows(path, wanted), wanted, ",", decimal)
    try:
        with open(path, encoding=encoding, newline="") as file:
            head = [line.lstrip("\ufeff") for line in islice(file, HEADER_WITHIN)]
            _refuse_nul(path, any("\0" in line for line in head))
            if head and (stated := re.match(r'"?sep=(.)', head[0], re.IGNORECASE)):
                head[0], delimiter = "\n", stated[1]
            else:
                delimiter = max(DELIMITERS, key=lambda d: _header(_sample(head, d), wanted)[0])
            rows = _text_rows(path, chain(head, file), delimiter)
            return _collect(path, rows, wanted, delimiter, decimal)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text. Save it as CSV UTF-8, or name its encoding: "
            "for example --encoding gb18030 (Chinese), cp1252 (Western Europe) or utf-16"
        ) from None
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding") from None


def _check_size(path: Path, n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(f"{path.name} holds {n_bytes:,} bytes; the limit is {MAX_BYTES:,}")


def _refuse_nul(path: Path, found: bool) -> None:
    if found:
        raise ValueError(f"{path.name} holds NUL characters: it is damaged, or needs --encoding")


def _sample(head: list[str], delimiter: str) -> list[Row]:
    try:
        return list(enumerate(csv.reader(head, delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return []


def _text_rows(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if reader.line_num > line and "".join(cells).count(delimiter) >= max(len(cells) - 1, 3):
                raise csv.Error("a quoted cell swallows the rows after it")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path.name}, line {line}: {error}; is a quote left open?") from None


def _sheet_rows(path: Path, wanted: set[str]) -> Iterator[Row]:
    """The rows of the first sheet whose header has the most of the wanted names."""
    try:
        import openpyxl
    except ImportError:
        raise ValueError(
            f"reading {path.name} needs the excel extra: pip install openpyxl"
        ) from None

    def rows(sheet: "openpyxl.worksheet.worksheet.Worksheet") -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs state them wrongly
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, ["" if value is None else str(value) for value in values]

    with open(path, "rb") as file:
        try:
            _check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            merits = [_header(list(islice(rows(s), HEADER_WITHIN)), wanted)[0] for s in sheets]
            chosen, width = max(zip(merits, sheets), key=lambda pair: pair[0][:2])[1], 0
            for line, cells in rows(chosen):  # a sheet does not store the empty end of a row
                width = max(width, len(cells))
                yield line, cells + [""] * (width - len(cells))
        except (zipfile.BadZipFile, KeyError, SyntaxError):
            raise ValueError(
                f"{path.name} is not a whole xlsx workbook; save it as xlsx or CSV"
            ) from None


def _header(rows: list[Row], wanted: set[str]) -> tuple[tuple[int, ...], int]:
    """The merit and the position of the likeliest header.

    It has the most wanted names, then several cells, then rows like it below, then the most words.
    """
    merits: list[tuple[int, ...]] = []
    for i, (_, cells) in enumerate(rows):
        filled = [tidy(cell).casefold() for cell in cells if cell.strip()]
        fits = any(len(below) == len(cells) for _, below in rows[i + 1 : i + 4])
        words = sum(not is_number(cell) for cell in filled)
        n_wanted = len(wanted.intersection(filled))
        merits.append((n_wanted, len(filled) > 1, fits and not wanted, words))
    best = max(merits, default=(0, 0, 0, 0))
    return best, merits.index(best) if merits else 0


def _collect(
    path: Path, rows: Iterator[Row], wanted: set[str], delimiter: str, decimal: str | None
) -> Table:
    head = list(islice(rows, HEADER_WITHIN))
    if not any("".join(cells).strip() for _, cells in head):
        raise ValueError(f"{path.name} is empty")
    at = _header(head, wanted)[1]
    line, header = head[at]
    names = [tidy(cell) for cell in header]
    if sum(map(bool, names)) > MAX_COLUMNS:
        raise ValueError(f"{path.name} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}")
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise ValueError(f"{path.name}, line {line}: the header repeats {repeated}")
    body, lines = _body(path, chain(head[at + 1 :], rows), header), []
    parts: list[list[str]] = [[] for _ in names]
    while chunk := list(islice(body, 500)):
        lines += [line for line, _ in chunk]
        for part, cells in zip(parts, zip(*(cells for _, cells in chunk))):
            part.append("\0".join(cells))
    if not lines:
        raise ValueError(f"{path.name} has no rows below its header")
    packed = ["\0".join(parts.pop(0)) for _ in names]
    _refuse_nul(path, any(column.count("\0") >= len(lines) for column in packed))
    kept = [j for j, name in enumerate(names) if name or packed[j].strip("\0 ")]
    names = [names[j] or f"Unnamed: {j}" for j in kept]
    return Table(path.name, names, [packed[j] for j in kept], lines, delimiter, decimal)


def _body(path: Path, rows: Iterable[Row], header: list[str]) -> Iterator[Row]:
    """The rows of data, each as wide as the header. Notes below the table are not rows."""
    width, note = len(header), None
    named = max(j for j, name in enumerate(header) if name.strip()) + 1
    for line, cells in rows:
        if not (cells and cells[0].strip() or "".join(cells).strip()) or cells == header:
            continue
        if len(cells) == 1 < named and not is_number(cells[0]):
            note = note or (line, cells)
            continue
        if note or len(cells) != width:
            line, cells = note or (line, cells)
            if len(cells) < named or "".join(cells[width:]).strip():
                raise ValueError(
                    f"{path.name}, line {line}: {len(cells)} cells, but the header has {named}"
                )
            cells = (cells + [""] * width)[:width]
        yield line, cells
