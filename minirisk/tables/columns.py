"""Read one column of a table as numbers or as categories."""

import re
from collections import Counter
from math import isfinite
from typing import Any

import numpy as np

from minirisk.engine.arrays import Floats, Ints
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


def read_categories(table: Table, name: str) -> tuple[list[str], list[str], Ints]:
    """The column's sorted categories ("" is missing), a spelling of each, and each row's number."""
    cells = table.cells(name)
    key_of = {cell: category(cell) for cell, _ in Counter(cells).most_common()}
    spelling = {key: tidy(cell) for cell, key in reversed(key_of.items())}
    keys = sorted(spelling)
    number = {key: i for i, key in enumerate(keys)}
    code_of = {cell: number[key] for cell, key in key_of.items()}
    return keys, [spelling[key] for key in keys], np.array([code_of[cell] for cell in cells])


def is_numeric(table: Table, name: str) -> bool:
    """Whether at least half of the filled cells are numbers, and they are not codes like 000012."""
    packed = table.text(name)
    if re.search(r"\x000\d", "\0" + packed) and not re.search("[.,]", packed):
        return False
    cells = [cell for cell in packed.split("\0") if cell]
    filled = [c for c in map(plain, cells[:: 1 + len(cells) // 200]) if c not in MISSING_NUMBER]
    if not filled:
        filled = [c for c in map(plain, set(cells)) if c not in MISSING_NUMBER]
    return 2 * sum(bool(readings(c) or INFINITE.fullmatch(c)) for c in filled) >= len(filled)


def has_fractions(table: Table, name: str) -> bool:
    """28.0 is whole: many programs write a column of codes so, if it has a gap."""
    return bool(table.marks[name] and re.search(r"[.,]0*[1-9]", table.text(name)))


def read_numbers(table: Table, name: str) -> Floats:
    """The column as numbers, with NaN for missing. Any other text is an error."""
    packed, mark = table.text(name), table.decimal(name)
    if mark == "," and "." not in packed:
        packed, mark = packed.replace(",", "."), "."
    if (mark == "." or "." not in packed) and "_" not in packed:
        try:  # most columns are plain, and Python reads them thirty times faster than we can
            return np.array(
                [np.nan if c in ("", "?", "NA") else float(c) for c in packed.split("\0")]
            )
        except ValueError:
            pass
    cells, mark = table.cells(name), table.decimal(name)
    value_of = {cell: _number(table, name, cell, mark) for cell in dict.fromkeys(cells)}
    _check_percent_signs(table, name, value_of)
    return np.array([value_of[cell] for cell in cells])


def _number(table: Table, name: str, cell: str, mark: str | None) -> float:
    found = readings(cell)
    if len(values := set(found.values())) == 1:
        return values.pop()
    if found:
        if mark or not ("," in cell or table.delimiter == ";" or "," in table.all_marks):
            return found[mark or "."]
        problem = f"could be {found['.']:g} or {found[',']:g}. Pass --decimal . or --decimal ,"
        raise table.fault(name, cell, problem)
    if plain(cell) in MISSING_NUMBER or CURRENCY.sub("", plain(cell)).strip() == "-":
        return np.nan
    if INFINITE.fullmatch(plain(cell)):
        return np.inf
    fix = "Correct it, or when training name the column in --categorical or --drop"
    raise table.fault(name, cell, f"is not a number, in a column of numbers. {fix}")


def has_percent(text: str) -> bool:
    return "%" in text or "％" in text


def usual_size(values: Any) -> float:
    """The median size of the values that are not 0 or missing; 0 if there are none."""
    sizes = np.abs(values)
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    return float(np.median(sizes)) if len(sizes) else 0.0


def lost_percent_sign(bare: float, signed: float) -> bool:
    """Given usual sizes: 12% beside 0.15 is fine. Beside 15, a sign has probably been left off."""
    return max(10 * signed, 1) < bare < 1000 * signed


def _check_percent_signs(table: Table, name: str, value_of: dict[str, float]) -> None:
    bare = {cell: abs(x) for cell, x in value_of.items() if isfinite(x) and not has_percent(cell)}
    signed = [x for cell, x in value_of.items() if has_percent(cell)]
    if lost_percent_sign(usual_size(list(bare.values())), usual_size(signed)):
        cell = max(bare, key=lambda cell: bare[cell])
        raise table.fault(name, cell, "has no percent sign, but other cells of the column do")
