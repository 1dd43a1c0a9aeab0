"""Recognise the columns that name rows or firms. A model given them would learn the names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints, distinct

_FIRM = (
    r"company|firm|corp|enterprise|issuer|borrower|obligor|customer|client|entity|企业|公司|客户"
)
_KEY = r"id|code|no|nr|number|name|key|代码|代号|编号|名称|简称"
FIRM_NAME = re.compile(
    rf"({_FIRM})\W?_?({_KEY})?|(stock|bank|证券|股票)\W?_?({_KEY})"
    r"|id|code|name|ticker|symbol|gvkey|permno|cik|isin|cusip|stkcd|ts_code"
)
KEY_NAME = re.compile(r"(.*[\W_])?(id|key|code)|no\.?|#|index|row|.*(序号|编号|代码)")
PERIOD_NAME = re.compile(
    r"(fiscal|report|f)?\W?_?(year|yr|quarter|qtr|period|time|date|month)|年份?|年度|季度|日期|报告期"
)


class Column(NamedTuple):
    """A column that might become a feature."""

    name: str
    kind: str  # "numbers", "categories" or "dates"
    values: Floats  # the numbers; or else each row's category number, and NaN where missing
    n_infinite: int = 0

    def codes(self) -> Ints | None:
        """Each row's distinct value, if the column could name things: text, or whole numbers."""
        whole = self.values == np.round(self.values)
        return distinct(np.nan_to_num(self.values, nan=-1))[1] if whole.mean() > 0.95 else None


def named_like_an_id(name: str) -> bool:
    return bool(FIRM_NAME.fullmatch(name.casefold()) or KEY_NAME.fullmatch(name.casefold()))


def why_an_id(column: Column) -> str | None:
    """The reason to take this column for an id or a row number, if there is one."""
    name, values = column.name.casefold(), column.values[~np.isnan(column.values)]
    if name.startswith("unnamed: "):
        return "it has no name, like a row number"
    if column.kind == "numbers" and (values != np.round(values)).any():
        return None
    n_distinct = len(np.unique(values))
    if FIRM_NAME.fullmatch(name) and n_distinct >= min(8, len(values)):
        return "its name says that it is an id"
    if column.kind == "categories":
        mostly_unique = n_distinct > max(len(values) / 2, 5)
        return "its text is mostly unique, like an id" if mostly_unique else None
    if n_distinct < max(0.95 * len(values), 10):
        return None
    steps = np.diff(values)
    in_order = max((steps > 0).mean(), (steps < 0).mean()) > 0.95
    # Ids with gaps are spread evenly. A size by which the sheet is sorted is skewed.
    evenly = abs(values.mean() - (values.max() + values.min()) / 2) < np.ptp(values) / 6
    if np.ptp(values) < (1000 if in_order and evenly else 2) * len(values):
        return "it counts the rows, like an id or a row number"
    return None


def find_panel(columns: list[Column], y: Ints) -> tuple[str, str | None] | None:
    """The column of firms, and any of periods, if firms seem to have several rows each."""
    coded = [(column, codes) for column in columns if (codes := column.codes()) is not None]
    for firm, codes in coded:
        sizes = np.bincount(codes)
        named = FIRM_NAME.fullmatch(firm.name.casefold())
        if firm.kind == "dates" or len(sizes) < 8 or PERIOD_NAME.fullmatch(firm.name.casefold()):
            continue
        period = next(_periods_of(firm, codes, coded), None)
        label_repeats = set(np.bincount(codes, y) / sizes) == {0, 1} and np.median(sizes) >= 2
        name_repeats = named and len(sizes) <= len(y) / 1.5
        if name_repeats or period or (label_repeats and firm.kind == "categories"):
            return firm.name, period
    return None


def _periods_of(firm: Column, firms: Ints, coded: list[tuple[Column, Ints]]) -> Iterator[str]:
    """Columns whose values hardly ever repeat within a firm, where by chance they often would."""
    sizes = np.bincount(firms)
    for column, codes in coded:
        n_periods = codes.max() + 1
        timelike = column.kind == "dates" or PERIOD_NAME.fullmatch(column.name.casefold())
        too_many = n_periods > len(sizes) and not timelike
        if column is firm or too_many or sizes.max() > 2 * n_periods:
            continue
        by_chance = (sizes * (sizes - 1) / 2).sum() * ((np.bincount(codes) / len(codes)) ** 2).sum()
        if by_chance < 15:
            continue
        if len(codes) - len(np.unique(firms * n_periods + codes)) <= by_chance / 20:
            yield column.name
