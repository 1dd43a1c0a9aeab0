"""What kind of column this is, and whether its name or plain proof rules it out as a feature.

A guess never drops a column. `--numeric` and `--categorical` undo every decision made here.
"""

import re
from typing import Literal, NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints, distinct
from minirisk.tables.columns import has_fractions, is_numeric, read_categories, read_numbers
from minirisk.tables.periods import looks_like_dates
from minirisk.tables.table import Table

_FIRM = (
    r"company|firm|corp|enterprise|issuer|borrower|obligor|customer|client|entity|企业|公司|客户"
)
_KEY = r"id|code|no|nr|number|name|key|代码|代号|编号|名称|简称"
FIRM_NAME = re.compile(
    rf"(?i)({_FIRM})\W?_?({_KEY})?|(stock|bank|证券|股票)\W?_?({_KEY})"
    r"|id|code|name|ticker|symbol|gvkey|permno|cik|isin|cusip|stkcd|ts_code"
)
CODE_NAME = re.compile(r"(?i)(.*[\W_])?(id|key|code)|no\.?|#|index|row|.*(序号|编号|代码)")
PERIOD_NAME = re.compile(
    r"(?i)(fiscal|report|f)?\W?_?(year|yr|quarter|qtr|period|time|date|month)"
    r"|年份?|年度|季度|日期|报告期"
)

FEW_VALUES = 8  # a column with fewer is a category, even if it is called "code" or "company"
MANY_REPEATS = 10  # if chance would repeat this many numbers and none is repeated, they are ids

Kind = Literal["numbers", "categories", "dates"]


class Column(NamedTuple):
    """A column that might become a feature."""

    name: str
    kind: Kind
    values: Floats  # the numbers, or else each row's category number; NaN where missing
    n_infinite: int = 0

    @property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def is_whole(self) -> bool:
        """Whether it could name things: it holds text or whole numbers."""
        return not (self.values != np.round(self.values)).any(where=~np.isnan(self.values))

    def codes(self) -> Ints:
        """Each row's place among the distinct values. Each missing cell is a value of its own."""
        is_missing = np.isnan(self.values)
        codes = np.empty(len(self.values), dtype=np.int64)
        found, codes[~is_missing] = np.unique(self.present, return_inverse=True)
        codes[is_missing] = len(found) + np.arange(is_missing.sum())
        return codes


def read_column(table: Table, name: str, kind: Kind | None = None) -> Column:
    """The column as this kind, or by default as the kind that its cells and its name show."""
    if kind is None and looks_like_dates(table, name):
        kind = "dates"
    if kind is None:
        named_as_code = FIRM_NAME.fullmatch(name) or CODE_NAME.fullmatch(name)
        is_code = named_as_code and not has_fractions(table, name)
        kind = "numbers" if not is_code and is_numeric(table, name) else "categories"
    if kind == "numbers":
        values = read_numbers(table, name)
        infinite = np.isinf(values)
        return Column(name, kind, np.where(infinite, np.nan, values), int(infinite.sum()))
    categories = read_categories(table, name)
    return Column(name, kind, np.where(categories.is_missing, np.nan, categories.codes))


def why_useless(column: Column) -> str | None:
    if np.isnan(column.values).all():
        return "it is empty"
    if column.values.min() == column.values.max():  # with a gap, it still says where the gaps are
        return "it is constant"
    return "it holds dates; --time would test on the future" if column.kind == "dates" else None


def why_an_id(column: Column, firms: Ints | None) -> str | None:
    """The name or the proof which shows that this column only names rows or firms."""
    if column.name.startswith("Unnamed: "):
        return "it has no name, like a row number"
    if not column.is_whole:
        return None
    values = np.unique(column.present)
    if column.kind == "numbers":
        is_counter = _counts_rows(values, len(column.present))
        return "it counts the rows, like an id or a row number" if is_counter else None
    if is_named_as_firm(column):
        return "its name says that it is an id"
    if len(values) > max(len(column.present) / 2, FEW_VALUES):
        return "its text is mostly unique, like an id"
    if firms is not None and _spells_the_firm(column, firms):
        return "it is another name for the firm"
    return None


def is_named_as_firm(column: Column) -> bool:
    if column.kind != "categories" or not FIRM_NAME.fullmatch(column.name):
        return False
    return len(np.unique(column.present)) >= min(FEW_VALUES, len(column.present))


def _counts_rows(values: Floats, n_rows: int) -> bool:
    """Whether the whole numbers rise in equal steps, or repeat far too seldom to be real."""
    if len(values) < FEW_VALUES:
        return False
    steps = np.diff(values)
    n_repeats = n_rows - len(values)
    expected_repeats = n_rows**2 / (2 * (np.ptp(values) + 1))  # the fewest that chance would give
    if n_repeats == 0 and steps.min() == steps.max():
        return True
    is_rare = bool(expected_repeats >= MANY_REPEATS * (1 + n_repeats))
    return is_rare and n_repeats <= n_rows / 20


def _spells_the_firm(column: Column, firms: Ints) -> bool:
    """Whether each value belongs to one firm. A renamed firm has two values, and that is fine."""
    is_present = ~np.isnan(column.values)
    values, codes = distinct(column.values[is_present])
    n_pairs = len(np.unique(firms[is_present] * len(values) + codes))
    return len(values) >= FEW_VALUES and n_pairs <= 1.05 * len(values)  # a few firms share a name
