"""Choose the rows that have a label to learn or to test, and pair them with it."""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Ints
from minirisk.evaluation.splits import labels_ahead
from minirisk.tables.columns import read_categories
from minirisk.tables.labels import UNKNOWN
from minirisk.tables.layout import Layout
from minirisk.tables.periods import MONTH_NAME, QUARTER_NAME, Periods, read_periods, with_years
from minirisk.tables.table import Table


class Sample(NamedTuple):
    table: Table  # only the chosen rows
    rows: Ints  # their places in the whole table
    y: Ints
    firms: Ints | None
    periods: Periods | None
    notes: list[str]
    left_out: dict[str, str]  # columns that have become a part of the period

    def only(self, chosen: Ints, y: Ints) -> "Sample":
        periods = self.periods
        return self._replace(
            table=self.table.only(chosen),
            rows=self.rows[chosen],
            y=y,
            firms=None if self.firms is None else self.firms[chosen],
            periods=periods and periods._replace(values=periods.values[chosen]),
        )


def choose_rows(table: Table, layout: Layout) -> Sample:
    assert layout.labels is not None
    labels = layout.labels.read(table)
    group, time = (table.require(name) if name else None for name in (layout.group, layout.time))
    # With a horizon, a row without a label of its own can still be paired with a later one.
    usable = (labels != UNKNOWN) | bool(layout.horizon)
    for name in filter(None, (group, time)):
        is_empty = read_categories(table, name).is_missing
        is_fault = is_empty & (labels != UNKNOWN)
        if is_fault.any():
            raise ValueError(f"{table.place(int(is_fault.argmax()))}: {name!r} is empty")
        usable &= ~is_empty
    rows = usable.nonzero()[0]
    sample = Sample(table.only(rows), rows, labels[rows], None, None, [], {})
    if not len(rows):
        return sample
    if group:
        sample = sample._replace(firms=read_categories(sample.table, group).codes)
    if time:
        sample = _with_periods(sample, time, layout.period_length)
    n_already_risky = 0
    if layout.horizon:
        n_already_risky = int((sample.y == 1).sum())
        sample = _with_later_labels(sample, layout.horizon)
        sample.notes.append(f"Rows left out because they are risky already: {n_already_risky:,}.")
    n_unlabelled = len(labels) - len(sample.y) - n_already_risky
    if n_unlabelled:
        label = f"label {layout.horizon} period(s) later" if layout.horizon else "label"
        sample.notes.append(f"Rows left out because they have no {label}: {n_unlabelled:,}.")
    return sample


def _with_periods(sample: Sample, name: str, length: float | None) -> Sample:
    dated, year = with_years(sample.table, name)
    periods = read_periods(dated, name, sample.firms, length)
    if year:
        sample.left_out[year] = f"it is the year of {name!r}, and the two make the period"
    is_part_of_year = QUARTER_NAME.search(name) or MONTH_NAME.search(name)
    is_bare = is_part_of_year and periods.values.max() * periods.length <= 12
    if is_bare and sample.firms is not None:
        # If the quarters come round again, a year is needed. This raises an error that says so.
        labels_ahead(sample.firms, periods.values, 0, sample.table.lines)
    return sample._replace(periods=periods)


def _with_later_labels(sample: Sample, horizon: int) -> Sample:
    """Only firms that are sound now are forecast: that a risky one stays risky is no warning."""
    assert sample.firms is not None and sample.periods is not None
    now, later = labels_ahead(sample.firms, sample.periods.values, horizon, sample.table.lines)
    # A row with no label counts as its firm's last known one.
    order = np.lexsort((sample.periods.values, sample.firms))
    starts_firm = np.diff(sample.firms[order], prepend=-1) != 0
    is_source = starts_firm | (sample.y[order] != UNKNOWN)
    last_known = np.empty_like(sample.y)
    last_known[order] = sample.y[order][is_source][is_source.cumsum() - 1]
    is_forecast = (last_known[now] != 1) & (sample.y[later] != UNKNOWN)
    return sample.only(now[is_forecast], sample.y[later[is_forecast]])
