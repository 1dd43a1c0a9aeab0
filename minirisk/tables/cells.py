"""What one cell's text means: a number as people type it, a mark for missing, or a category."""

import re
import unicodedata
from itertools import islice

MISSING = {
    *("", "?", "-", "--", "---", "—", "–", ".", "..", "...", "/", "\\n", "缺失"),
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "missing", "nm", "n/m"),
    *("#n/a", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}
MISSING_NUMBER = MISSING | {"none", "nil", "unknown", "无", "%"}  # as categories, these are real
INFINITE = re.compile(r"[+-]?(inf|infinity|∞)")
CURRENCY = re.compile(r"(us|hk|r)?\$|[€£¥₹元]|\b(usd|eur|gbp|cny|rmb|chf)(?![a-z])")
MULTIPLE = re.compile(r"(?<=\d) ?[x×倍](?=\)?$)")
WRAPPING = re.compile(r"(\(?) *([+-]?) *(.*?) *(%?) *(\)?) *(%?)(-?)")


def _digits(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}|\d*"
    return re.compile(
        rf"(?=[{decimal}]?\d)({whole})(?:[{decimal}](\d*))?(?:e([+-]?\d{{1,3}}))?", re.ASCII
    )


DIGITS = {".": _digits(".", ", '’"), ",": _digits(",", ". '’")}


def tidy(text: str) -> str:
    """One space between words, none around them, and no invisible marks."""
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
    whole = re.fullmatch(r"0*(\d+)(,0{1,2}|\.0*)?", cell)
    return whole[1] if whole else "" if cell in MISSING else cell.rstrip(".。")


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
    return bool(readings(cell))


def decimal_marks(packed: str) -> set[str]:
    """The marks that a column's first numbers prove: 0.5 and 1,200.5 do, and 1,200 does not."""
    if "." not in packed and "," not in packed:
        return set()
    marked = islice(re.finditer(r"(?<![^\0])[^\0.,]*+[.,][^\0]*", packed), 200)
    options = map(readings, {found[0] for found in marked})
    return {mark for read in options if len(read) == 1 for mark in read}
