"""Read a column of years, quarters, months or dates as numbers that count periods."""

import re
from datetime import date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.tables.cells import MISSING, category, is_number, plain
from minirisk.tables.table import Table

YEAR, PART = r"(?:fy)? ?(?P<year>\d{4}|\d\d)", r"(?P<part>[1-4一二三四])"
QUARTERS = [
    rf"{YEAR}[ ./_-]*(?P<of>[qh]){PART}",
    rf"(?P<of>[qh]){PART}[ ./_'-]*{YEAR}",
    rf"{PART}(?P<of>[qh])[ ./_'-]*{YEAR}",
    rf"{YEAR}年第?{PART}(?P<of>季)度?",
    r"(?P<year>(19|20)\d\d)(?P<of>)(?P<part>[1-4])",
]
# Separators are first turned into spaces.
FORMATS = [
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y"),
    *("%Y", "fy%Y", "fy %Y", "fy%y", "%Y %b", "%Y %b %d"),
    *(f"{form} {year}" for form in ("%d %b", "%b %d", "%b") for year in ("%Y", "%y")),
    *(f"{form} {year}" for form in ("%d %B", "%B %d", "%B") for year in ("%Y", "%y")),
]
CLOCK = re.compile(r"[ t]\d{1,2}:\d\d.*")
EIGHT_DIGITS = re.compile(r"(19|20)\d{6}$")
SERIAL = re.compile(r"[3-6]\d{4}")  # Excel counts days, and shows them so if they are unformatted
DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|dt)|date$|accper)|Date|日期|日$|报告期|会计期间")
YEAR_NAME = re.compile(r"(?i)((fiscal|report|f)\W?_?)?(year|yr)|fy|(会计)?年[份度]?")
QUARTER_NAME, MONTH_NAME = re.compile("(?i)quarter|qtr|^q$|季"), re.compile("(?i)month|月")


def dates_of(cell: str) -> dict[str, date]:
    """The cell's date under each format that fits it. A quarter is its last month."""
    text = CLOCK.sub("", plain(cell))
    for pattern in QUARTERS:
        if found := re.fullmatch(pattern, text):
            month = ("1234一二三四".index(found["part"]) % 4 + 1) * (6 if found["of"] == "h" else 3)
            year = datetime.strptime(found["year"], "%Y" if len(found["year"]) == 4 else "%y").year
            return {"quarter": date(year, month, 1)} if month <= 12 else {}
    if SERIAL.fullmatch(text):
        return {"serial": date(1899, 12, 30) + timedelta(int(text))}
    text = re.sub(r"^((?:19|20)\d\d)m?(\d\d)(\d\d)?$", r"\1 \2 \3", text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[,./年月日度-]", " ", text)
    text = " ".join(text.split()).replace("sept ", "sep ")
    dates = {}
    for form in FORMATS:
        if form.count(" ") == text.count(" "):
            try:
                dates[form.replace("%B", "%b")] = datetime.strptime(text, form).date()
            except ValueError:
                continue
    return dates


def looks_like_dates(table: Table, name: str) -> bool:
    """Judged on the first filled cells.

    Plain numbers count only if they are like 20200331, or if they are Excel's numbers of days in a
    column that is named as a date.
    """

    def is_date(cell: str) -> bool:
        text = plain(cell)
        if DATE_NAME.search(name) and SERIAL.fullmatch(re.split("[.,]", text)[0]):
            return True
        return bool((not is_number(cell) or EIGHT_DIGITS.match(text)) and dates_of(cell))

    filled = (cell for cell in table.filled_cells(name) if plain(cell) not in MISSING)
    first = list(islice(filled, 20))
    return bool(first) and all(map(is_date, first))


def with_years(table: Table, name: str) -> tuple[Table, str | None]:
    """Put the year in front of bare quarters or months; also return the year's column, if used.

    Ordered by "Q1" to "Q4" alone, the past and the future would be mixed.
    """
    parts = list(map(category, table.cells(name)))
    is_quarter = QUARTER_NAME.search(name) or all(re.fullmatch("q[1-4]|", p) for p in set(parts))
    years = [other for other in table.names if YEAR_NAME.fullmatch(other)]
    if not (years and (is_quarter or MONTH_NAME.search(name))):
        return table, None
    joined = [
        f"{category(year)} {'q' * bool(is_quarter and part.isdigit())}{part}"
        for year, part in zip(table.cells(years[0]), parts)
    ]
    if not all(map(dates_of, set(joined))):  # the column has its own years, or counts on past 12
        return table, None
    return table.replacing(name, joined), years[0]


class Periods(NamedTuple):
    values: Floats  # each row's time, in periods; NaN if it is missing
    length: float  # of one period, in `unit`
    unit: str  # "month", "day", or "" for plain numbers

    def describe(self) -> str:
        """The length of one period, in words."""
        length, unit = self.length, self.unit
        if unit == "month" and length % 12 == 0:
            length, unit = length / 12, "year"
        if not unit:
            return f"a step of {length:g}"
        return f"{length:g} {unit}" if length == 1 else f"{length:g} {unit}s"


def read_periods(
    table: Table, name: str, firms: Ints | None, length: float | None = None
) -> Periods:
    """One period has this `length`, or by default that of the usual step between a firm's rows."""
    times, unit = read_times(table, name, firms)
    length = length or usual_step(times, firms)
    return Periods(np.round(times / length * 2**20) / 2**20, length, unit)  # adding 1 is then exact


def read_times(table: Table, name: str, firms: Ints | None) -> tuple[Floats, str]:
    """Each row's time, and its unit. Dates count in months, unless the usual step is shorter."""
    cells = table.cells(name)
    filled = [cell for cell in dict.fromkeys(cells) if plain(cell) not in MISSING]
    whole = {cell: re.fullmatch(r"(-?\d+)([.,]0{1,2})?", plain(cell)) for cell in filled}
    are_dates = all(len(plain(cell)) > 4 and dates_of(cell) for cell in filled)
    if all(whole.values()) and not are_dates:
        number = {cell: float(found[1]) for cell, found in whole.items() if found}
        return np.array([number.get(cell, np.nan) for cell in cells]), ""
    dates = _one_reading(table, name, filled)
    days = {cell: day.toordinal() for cell, day in dates.items()}
    in_days = np.array([days.get(cell, np.nan) for cell in cells])
    if usual_step(in_days, firms) < 28:
        return in_days, "day"
    months = {cell: 12 * day.year + day.month for cell, day in dates.items()}
    return np.array([months.get(cell, np.nan) for cell in cells]), "month"


def usual_step(times: Floats, firms: Ints | None) -> float:
    """The commonest step between a firm's rows. Of equally common ones, the shortest."""
    firms = np.zeros(len(times), dtype=np.int64) if firms is None else firms
    order = np.lexsort((times, firms))
    steps = np.diff(times[order])[np.diff(firms[order]) == 0]
    lengths, counts = np.unique(steps[steps > 0], return_counts=True)
    if len(lengths):
        return float(lengths[counts.argmax()])
    return 1.0 if not firms.any() else usual_step(times, None)


def _one_reading(table: Table, name: str, cells: list[str]) -> dict[str, date]:
    options = {cell: dates_of(cell) for cell in cells}
    for cell, dates in options.items():
        if not dates:
            raise table.fault(name, cell, "is not a period such as 2020, 2020Q1 or 2020-03-31")
    proven = {form for dates in options.values() if len(dates) == 1 for form in dates}
    chosen = {}
    for cell, dates in options.items():
        days = {day for form, day in dates.items() if form in proven} or set(dates.values())
        if len(days) > 1:
            raise table.fault(name, cell, "could be day or month first; write dates as 2020-03-31")
        chosen[cell] = days.pop()
    return chosen
