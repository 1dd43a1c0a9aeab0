"""Read one column of a table as numbers or as categories."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from math import isfinite
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints
from minirisk.tables.cells import (
    CURRENCY,
    INFINITE,
    MISSING_NUMBER,
    category,
    plain,
    readings,
    tidy,
)
from minirisk.tables.table import Table

CELLS_LOOKED_AT = 200  # to decide whether a column holds numbers
COMMON_GAPS = dict.fromkeys(["", "?", "NA"], "nan")


class Categories(NamedTuple):
    keys: list[str]  # sorted; "" stands for missing
    spellings: list[str]  # the commonest way in which each is written
    codes: Ints  # each row's place in `keys`

    @property
    def is_missing(self) -> Bools:
        return (self.codes == 0) & (self.keys[0] == "")


def read_categories(table: Table, name: str) -> Categories:
    cells = table.cells(name)
    key_of = {cell: category(cell) for cell, _ in Counter(cells).most_common()}
    spelling = {key: cell for cell, key in reversed(key_of.items())}
    keys = sorted(spelling)
    number = {key: i for i, key in enumerate(keys)}
    code_of = {cell: number[key] for cell, key in key_of.items()}
    codes = np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells))
    return Categories(keys, [tidy(spelling[key]) for key in keys], codes)


def is_numeric(table: Table, name: str) -> bool:
    """Whether at least half of the filled cells are numbers, and they are not codes like 000012."""
    if name in table.numbers:
        return True
    if _holds_padded_codes(table.text(name)):
        return False
    if _read_plainly(table, name) is not None:
        return True
    cells = [cell for cell in table.cells(name) if cell]
    sample = map(plain, cells[:: 1 + len(cells) // CELLS_LOOKED_AT])
    filled = [cell for cell in sample if cell not in MISSING_NUMBER]
    if not filled:
        filled = [cell for cell in map(plain, set(cells)) if cell not in MISSING_NUMBER]
    n_numbers = sum(bool(readings(cell) or INFINITE.fullmatch(cell)) for cell in filled)
    return 2 * n_numbers >= len(filled)


def _holds_padded_codes(text: str) -> bool:
    """Codes are padded with zeros to one length. An amount with a stray leading zero is not."""
    if "." in text or "," in text or not re.search(r"\x000\d", "\0" + text):
        return False
    return len({len(digits) for digits in re.findall(r"\d+", text)}) == 1


def has_fractions(table: Table, name: str) -> bool:
    """28.0 is whole: many programs write a column of codes so, if it has a gap."""
    cells = islice(table.filled_cells(name), CELLS_LOOKED_AT)
    return any(all(x % 1 for x in found.values()) for found in map(readings, cells) if found)


def read_numbers(table: Table, name: str) -> Floats:
    """The column as numbers, with NaN for missing. Any other text is an error."""
    if name not in table.numbers and _read_plainly(table, name) is None:
        cells, mark = table.cells(name), table.decimal(name)
        value_of = {cell: _number(table, name, cell, mark) for cell in dict.fromkeys(cells)}
        _check_percent_signs(table, name, value_of)
        table.numbers[name] = np.array([value_of[cell] for cell in cells])
    return table.numbers[name]


def _read_plainly(table: Table, name: str) -> Floats | None:
    """Most columns are plain, and NumPy reads them sixty times faster than our own rules do."""
    text = table.text(name)
    mark = table.decimal(name) if "." in text or "," in text else "."
    if mark == "," and "." not in text:
        text = text.replace(",", ".")
    elif mark != ".":
        return None
    values = _as_floats(text)
    if values is None:
        cells = text.split("\0")
        values = _as_floats("\0".join(map(COMMON_GAPS.get, cells, cells)))
    if values is None:
        return None
    table.numbers[name] = values
    return values


def _as_floats(text: str) -> Floats | None:
    if not text or "\n" in text or "\r" in text:  # loadtxt would take these for no or two lines
        return None
    try:
        return np.loadtxt([text], delimiter="\0", comments=None, ndmin=1)
    except ValueError:
        return None


def _number(table: Table, name: str, cell: str, mark: str | None) -> float:
    found = readings(cell)
    if len(set(found.values())) == 1:
        return min(found.values())
    if found and mark:
        return found[mark]
    if found:
        problem = f"could be {found['.']:g} or {found[',']:g}. Pass --decimal . or --decimal ,"
        raise table.fault(name, cell, problem)
    if plain(cell) in MISSING_NUMBER or CURRENCY.sub("", plain(cell)).strip() == "-":
        return np.nan
    if INFINITE.fullmatch(plain(cell)):
        return np.inf
    fix = "Correct it, or when training name the column in --categorical or --drop"
    raise table.fault(name, cell, f"is not a number, in a column of numbers. {fix}")


def has_percent(text: str | Floats) -> bool:
    return isinstance(text, str) and ("%" in text or "％" in text)


def usual_size(values: Floats | Sequence[float]) -> float:
    """The median size of the values that are not 0 or missing; 0 if there are none."""
    sizes = np.abs(values)
    sizes.sort()
    sizes = sizes[sizes.searchsorted(0, side="right") : sizes.searchsorted(np.inf)]
    return float(sizes[len(sizes) // 2]) if len(sizes) else 0.0


def lost_percent_sign(bare: float, signed: float) -> bool:
    """Given usual sizes: 12% beside 0.15 is fine. Beside 15, a sign has probably been left off."""
    return max(10 * signed, 1) < bare < 1000 * signed


def _check_percent_signs(table: Table, name: str, value_of: dict[str, float]) -> None:
    bare = {cell: abs(x) for cell, x in value_of.items() if isfinite(x) and not has_percent(cell)}
    signed = [x for cell, x in value_of.items() if has_percent(cell)]
    if lost_percent_sign(usual_size(list(bare.values())), usual_size(signed)):
        cell = max(bare, key=bare.__getitem__)
        raise table.fault(name, cell, "has no percent sign, but other cells of the column do")
