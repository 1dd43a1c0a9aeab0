"""What one cell's text means: a number as people type it, a mark for missing, or a category."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice

MISSING = {
    *("", "?", "-", "--", "---", "—", "–", ".", "..", "...", "/", "\\n", "缺失"),
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "missing", "nm", "n/m"),
    *("#n/a", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}
MISSING_NUMBER = MISSING | {
    *("none", "nil", "unknown", "无", "%"),  # as categories, these are real
    *("n.s.", "ns", "n.m.", "n.d.", "nmf"),  # data vendors' "not significant" and "not meaningful"
}
YES = {"1", "true", "yes", "y", "是"}
NO = {"0", "false", "no", "n", "否"}
INFINITE = re.compile(r"[+-]?(inf|infinity|∞)")
CURRENCY = re.compile(r"(us|hk|r)?\$|[€£¥₹元]|\b(usd|eur|gbp|cny|rmb|chf)(?![a-z])")
MULTIPLE = re.compile(r"(?<=\d) ?[x×倍](?=\)?$)")
WHOLE = re.compile(r"0*(\d+)(,0{1,2}|\.0*)?")
WRAPPING = re.compile(r"(\(?) *([+-]?) *(.*?) *(%?) *(\)?) *(%?)(-?)")


def _digits(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}|\d*"
    return re.compile(
        rf"(?=[{decimal}]?\d)({whole})(?:[{decimal}](\d*))?(?:e([+-]?\d{{1,3}}))?", re.ASCII
    )


DIGITS = {".": _digits(".", ", '’"), ",": _digits(",", ". '’")}


def tidy(text: str) -> str:
    """One space between words, none around them, and no invisible marks."""
    if text.isascii():
        return " ".join(text.split())
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", text)).split())


def plain(cell: str) -> str:
    """The cell without case, full-width forms, or the marks that make Excel keep it as text."""
    cell = tidy(unicodedata.normalize("NFKC", cell)).casefold().replace("−", "-")
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.removeprefix("'")


def category(cell: str) -> str:
    """What identifies a label, a firm or a category; "" if it is missing.

    >>> [category(cell) for cell in ("Bad ", "1.0", "000012", "N/A")]
    ['bad', '1', '12', '']
    """
    cell = plain(cell)
    whole = WHOLE.fullmatch(cell)
    if whole:
        return whole[1]
    return "" if cell in MISSING else cell.rstrip(".。")


def match_categories(keys: Sequence[str], known: Sequence[str]) -> list[int]:
    """Each key's place among the known ones, or -1. Another spelling of one of them is that one.

    >>> match_categories(["1,5", "1", "mine"], ["false", "true", "1.5"])
    [2, 1, -1]
    """
    place = {key: i for i, key in enumerate(known)}
    if all(key in place for key in keys):
        return [place[key] for key in keys]
    by_meaning: dict[str | float, int] = {}
    for key, i in place.items():
        meaning = _meaning(key)
        by_meaning[meaning] = -1 if meaning in by_meaning else i  # two spellings: we cannot tell
    return [place[key] if key in place else by_meaning.get(_meaning(key), -1) for key in keys]


def _meaning(key: str) -> str | float:
    if key in YES or key in NO:
        return float(key in YES)
    found = readings(key)
    return found.get(".", found.get(",", key))


def as_written(value: object) -> str:
    """A typed value, from a workbook or a data frame, as a cell that cannot be misread.

    >>> [as_written(value) for value in (28.0, 1.234, float("nan"), True)]
    ['28', '1.2340', '', 'True']
    """
    if not isinstance(value, float):
        return str(value)
    if value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    text = "" if value != value else str(value)
    return (
        text + "0" if text[-4:-3] == "." and 1 <= abs(value) < 1000 else text
    )  # 1.234 may be 1234


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes sense of it.

    >>> readings("(1,200)"), readings("12.5%"), readings("n/a")
    ({'.': -1200.0, ',': -1.2}, {'.': 0.125}, {})
    """
    text = MULTIPLE.sub("", CURRENCY.sub("", plain(cell))).strip().replace("–", "-")
    if len(text) > 400 or not (parts := WRAPPING.fullmatch(text)):
        return {}
    opened, sign, digits, percent, closed, percent_after, minus_after = parts.groups()
    if bool(opened) != bool(closed):
        return {}
    sign = "-" if opened or minus_after else sign
    found = {}
    for mark, pattern in DIGITS.items():
        if number := pattern.fullmatch(digits):
            whole, fraction, exponent = number.groups("0")
            power = int(exponent) - 2 * bool(percent or percent_after)
            found[mark] = float(f"{sign}0{''.join(filter(str.isdigit, whole))}.{fraction}e{power}")
    return found


def is_number(cell: str) -> bool:
    return cell.removeprefix("-").replace(".", "", 1).isdecimal() or bool(readings(cell))


def decimal_marks(packed: str) -> set[str]:
    """The marks that a column's first numbers prove: 0.5 and 1,200.5 do, and 1,200 does not."""
    if "." not in packed and "," not in packed:
        return set()
    marked = islice(re.finditer(r"(?<![^\0])[^\0.,]*+[.,][^\0]*", packed), 200)
    has_both = "." in packed and "," in packed
    marks: set[str] = set()
    for found in marked:
        options = readings(found[0])
        if len(options) == 1:
            marks |= set(options)
        if marks and not has_both:
            break
    return marks
