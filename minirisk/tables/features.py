"""Sort a table's columns into features and others, and learn how to encode the features."""

import numpy as np

from minirisk.engine.arrays import Ints
from minirisk.tables.columns import (
    has_fractions,
    has_percent,
    is_numeric,
    read_categories,
    read_numbers,
    usual_size,
)
from minirisk.tables.identifiers import Column, named_like_an_id, why_an_id
from minirisk.tables.layout import Indicator
from minirisk.tables.periods import looks_like_dates
from minirisk.tables.table import Table

MAX_CATEGORIES = 50  # of one column that get a 0/1 column each


def read_column(table: Table, name: str, as_text: bool) -> Column:
    has_dates = not as_text and looks_like_dates(table, name)
    is_id = named_like_an_id(name) and not has_fractions(table, name)
    if not (as_text or has_dates or is_id) and is_numeric(table, name):
        values = read_numbers(table, name)
        infinite = np.isinf(values)
        return Column(name, "numbers", np.where(infinite, np.nan, values), int(infinite.sum()))
    keys, _, codes = read_categories(table, name)
    kind = "dates" if has_dates else "categories"
    return Column(name, kind, np.where((codes == 0) & (keys[0] == ""), np.nan, codes))


def why_useless(column: Column) -> str | None:
    if np.isnan(column.values).all():
        return "it is empty"
    if column.values.min() == column.values.max():
        return "it is constant"
    return "it holds dates; --time would test on the future" if column.kind == "dates" else None


def why_a_name(column: Column, firms: Ints | None) -> str | None:
    """The reason to think that the column names rows or firms, if there is one."""
    if firms is not None and column.kind == "categories" and (codes := column.codes()) is not None:
        n_pairs = len(np.unique(firms * (codes.max() + 1) + codes))
        if n_pairs == codes.max() + 1 == len(np.unique(firms)):
            return "it is another name for the firm"
    return why_an_id(column)


def learn_indicator(table: Table, column: Column) -> Indicator:
    if column.kind == "numbers":
        low, median, high = np.nanquantile(column.values, [0, 0.5, 1], method="nearest").tolist()
        had_gaps, percent = (
            bool(np.isnan(column.values).any()),
            has_percent(table.text(column.name)),
        )
        size = usual_size(column.values)
        return Indicator(column.name, [median], low, high, had_gaps, percent, size)
    keys, _, codes = read_categories(table, column.name)
    commonest_first = [keys[i] for i in np.argsort(-np.bincount(codes), kind="stable")]
    typical = [1.0] + [0.0] * (min(len(keys), MAX_CATEGORIES) - 1)
    return Indicator(column.name, typical, categories=commonest_first)
