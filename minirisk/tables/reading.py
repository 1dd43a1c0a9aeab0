"""Read a text file or a workbook as a table."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Literal

from minirisk.checks import check_choice
from minirisk.tables.cells import tidy
from minirisk.tables.rows import HEADER_WITHIN, Row, collect, find_header
from minirisk.tables.table import MAX_COLUMNS, Table, check_width
from minirisk.tables.workbooks import SUFFIXES, sheet_rows, unpacked_size

MAX_BYTES = 2 * 10**9
DELIMITERS = "\t;|,"
OTHER_FORMATS = {
    ".arff": "a Weka ARFF file",
    ".dta": "a Stata file",
    ".sav": "an SPSS file",
    ".sas7bdat": "a SAS file",
    ".rds": "an R file",
    ".rdata": "an R file",
    ".mat": "a MATLAB file",
    ".parquet": "a Parquet file",
    ".json": "a JSON file",
    ".numbers": "an Apple Numbers file",
    ".pdf": "a PDF file",
    ".zip": "a zip archive",
    ".gz": "a gzip archive",
}


def read_table(
    path: str | PathLike[str],
    expect: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a CSV or TSV file, or a workbook.

    expect: names of columns, which help to tell the header from title rows.
    encoding: that of a text file.
    decimal: the decimal mark, for columns whose numbers leave it unclear.
    sheet: the name of the workbook's sheet. None is the only visible one that has the table.
    """
    path = Path(path)
    wanted = {tidy(name).casefold() for name in ([expect] if isinstance(expect, str) else expect)}
    suffix = path.suffix.lower()
    size = unpacked_size(path) if suffix in SUFFIXES else path.stat().st_size
    if size > MAX_BYTES:
        raise ValueError(f"{path.name} holds {size:,} bytes; the limit is {MAX_BYTES:,}")
    if suffix in OTHER_FORMATS:
        raise _other_format(path, OTHER_FORMATS[suffix])
    if suffix in SUFFIXES:
        rows, notes = sheet_rows(path, wanted, sheet)
        table = collect(path.name, rows, wanted)
        table.notes[:0] = notes
    elif sheet is not None:
        raise ValueError(f"--sheet is for workbooks, but {path.name} is a text file")
    else:
        table = _read_text(path, wanted, encoding)
    table.given_decimal = decimal and check_choice("decimal", decimal, (".", ","))
    return table


def _other_format(path: Path, kind: str) -> ValueError:
    return ValueError(f"{path.name} is {kind}, which minirisk cannot read; save it as CSV or xlsx")


def _read_text(path: Path, wanted: set[str], encoding: str) -> Table:
    try:
        with open(path, encoding=encoding, newline="") as file:
            head = [line.lstrip("\ufeff") for line in islice(file, HEADER_WITHIN)]
            stated = re.match(r'"?sep=(.)', head[0], re.IGNORECASE) if head else None
            if stated:  # Excel's own way to name the delimiter
                head[0] = "\n"
            delimiter = stated[1] if stated else _find_delimiter(path, head, wanted)
            table = collect(path.name, _text_rows(path, chain(head, file), delimiter), wanted)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text. Save it as CSV UTF-8, or name its encoding: "
            "for example --encoding gb18030 (Chinese), cp1252 (Western Europe) or utf-16"
        ) from None
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding") from None
    table.delimiter = delimiter
    return table


def _find_delimiter(path: Path, head: list[str], wanted: set[str]) -> str:
    """The delimiter under which some line looks most like a header."""
    if any("\0" in line for line in head):
        raise ValueError(f"{path.name} holds NUL characters: it is damaged, or needs --encoding")
    if any(line.lower().startswith(("@relation", "@attribute")) for line in head):
        raise _other_format(path, OTHER_FORMATS[".arff"])
    samples = {delimiter: _sample(head, delimiter) for delimiter in DELIMITERS}
    for rows in samples.values():
        widest = max((cells for _, cells in rows), key=len, default=[])
        if len(widest) > MAX_COLUMNS:  # refuse now, before any work on its cells
            check_width(path.name, sum(map(bool, widest)))
    merits = {delimiter: find_header(rows, wanted)[0] for delimiter, rows in samples.items()}
    best = max(merits, key=merits.__getitem__)
    last_lines = [line for line in head if line.strip()][-5:]
    n_words = {len(line.split()) for line in last_lines}
    in_header = any(best in line for line in head[:1])
    if len(n_words) == 1 and min(n_words) > 1 and not in_header and not merits[best].n_wanted:
        by_spaces = find_header(list(enumerate(line.split() for line in head)), wanted)[0]
        if by_spaces.n_wanted or not merits[best].has_several_cells:
            raise _other_format(path, "separated by spaces")
    return best


def _sample(head: list[str], delimiter: str) -> list[Row]:
    if not any(delimiter in line for line in head) and delimiter != ",":
        return []
    try:
        return list(enumerate(csv.reader(head, delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return []


def _text_rows(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line, width = 1, 0
    try:
        for cells in reader:
            if reader.line_num > line and _swallows_rows(cells, delimiter, width):
                raise csv.Error("a quoted cell swallows the rows after it")
            yield line, cells
            line = reader.line_num + 1
            width = len(cells) or width
    except csv.Error as error:
        raise ValueError(f"{path.name}, line {line}: {error}; is a quote left open?") from None


def _swallows_rows(cells: list[str], delimiter: str, width: int) -> bool:
    """Whether a row that runs over several lines is really several rows of this width.

    An address on two lines is not: its lines do not each have the cells of a whole row.
    """
    widths = [line.count(delimiter) + 1 for line in delimiter.join(cells).splitlines()]
    return width > 1 and widths.count(width) >= 2
