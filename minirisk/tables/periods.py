"""Read a column of years, quarters, months or dates as numbers that count periods."""

import re
from datetime import date, datetime, timedelta
from itertools import islice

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
    if re.fullmatch(r"[3-6]\d{4}", text):  # Excel counts days, and shows them so if unformatted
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
    """Judged on the first filled cells. Of plain numbers, only those like 20200331 count."""
    filled = list(islice((cell for cell in table.cells(name) if plain(cell) not in MISSING), 20))
    is_date = (dates_of(c) and (not is_number(c) or EIGHT_DIGITS.match(plain(c))) for c in filled)
    return bool(filled) and all(is_date)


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


def read_periods(table: Table, name: str, firms: Ints | None) -> Floats:
    """Each row's period, NaN if missing, in units of one period.

    Plain numbers and years count as they are. For dates, one period is the longest span that
    divides every step between a firm's rows: a month, a quarter, a year, or some number of days.
    """
    cells = table.cells(name)
    filled = [cell for cell in dict.fromkeys(cells) if plain(cell) not in MISSING]
    whole = {cell: re.fullmatch(r"(-?\d+)(\.0)?", plain(cell)) for cell in filled}
    if all(whole.values()) and not all(len(plain(cell)) > 4 and dates_of(cell) for cell in filled):
        number = {cell: float(found[1]) for cell, found in whole.items() if found}
        return np.array([number.get(cell, np.nan) for cell in cells])
    dates = _one_reading(table, name, filled)
    months = {cell: 12 * day.year + day.month for cell, day in dates.items()}
    days = set(dates.values())
    monthly = len(set(months.values())) == len(days) or min(day.day for day in days) > 24
    count = months if monthly else {cell: day.toordinal() for cell, day in dates.items()}
    counts = np.array([count.get(cell, np.nan) for cell in cells])
    firms = np.zeros(len(cells), dtype=np.int64) if firms is None else firms
    order = np.lexsort((counts, firms))
    steps = np.diff(counts[order])[np.diff(firms[order]) == 0]
    step = np.gcd.reduce(steps[~np.isnan(steps)].astype(np.int64)) or 1
    return np.round(counts / step * 2**20) / 2**20  # so that adding whole periods is exact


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
