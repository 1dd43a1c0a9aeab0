"""The rows of the right sheet of a workbook. This needs python-calamine, the `excel` extra."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from minirisk.tables.cells import as_written, is_number, tidy
from minirisk.tables.rows import HEADER_WITHIN, Row, find_header
from minirisk.tables.table import check_width

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def unpacked_size(path: Path) -> int:
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile:  # an xls file is no zip, and a damaged one is refused later
        return path.stat().st_size


def sheet_rows(path: Path, wanted: set[str], name: str | None) -> tuple[Iterator[Row], list[str]]:
    """The rows of the named sheet, or of the one visible sheet that has the table; and a note."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise ValueError(
            f"reading {path.name} needs the excel extra: pip install 'python-calamine>=0.12'"
        ) from None
    try:
        with open(path, "rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
            has_merges = path.suffix.lower() != ".ods"
            names = visible if name is None else [_find(path, name, [s.name for s in sheets])]
            loaded = {
                own: book.get_sheet_by_name(own, load_merged_cells=has_merges) for own in names
            }
    except calamine.PasswordError:
        raise ValueError(f"{path.name} has a password; save a copy without one") from None
    except calamine.CalamineError as error:
        raise ValueError(
            f"{path.name} is damaged, too large or not a workbook ({error}); "
            "save the table again as xlsx or CSV"
        ) from None
    chosen = _choose(path, loaded, wanted)
    notes = [f"Read the sheet {chosen!r}."] if len(sheets) > 1 else []
    return _rows(path, loaded[chosen], has_merges), notes


def _find(path: Path, name: str, names: list[str]) -> str:
    for own in names:
        if tidy(own).casefold() == tidy(name).casefold():
            return own
    raise ValueError(f"{path.name} has no sheet {name!r}. Its sheets are: {', '.join(names)}")


def _choose(path: Path, sheets: dict[str, Any], wanted: set[str]) -> str:
    """The sheet with the most wanted names above numbers. If two are as good, the user must say."""
    merits = {}
    for name, sheet in sheets.items():
        head = list(islice(_rows(path, sheet, has_merges=False), HEADER_WITHIN))
        merit, at = find_header(head, wanted)
        has_numbers = any(is_number(cell) for _, cells in head[at + 1 :] for cell in cells)
        merits[name] = merit.n_wanted, merit.has_several_cells, has_numbers, len(head) > at + 1
    if not merits:
        raise ValueError(f"{path.name} has no visible sheet; name one with --sheet")
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1:
        raise ValueError(
            f"{path.name} has several sheets that could be the table: "
            f"{', '.join(map(repr, best))}. Name one with --sheet"
        )
    return best[0]


def _rows(path: Path, sheet: Any, has_merges: bool) -> Iterator[Row]:
    """Cells that are merged downwards all get the value that the merged cell shows."""
    if sheet.start is None:
        return
    check_width(path.name, sheet.width)
    first_column = sheet.start[1]
    merged_down: dict[int, list[int]] = {}  # by row: the columns that repeat the cell above
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            merged_down.setdefault(row, []).append(left - first_column)
    above: list[str] = []
    for row, values in enumerate(sheet.iter_rows()):
        cells = list(map(as_written, values))
        for column in merged_down.get(row, []):
            if 0 <= column < len(above):
                cells[column] = above[column]
        yield row + 1, cells
        above = cells
