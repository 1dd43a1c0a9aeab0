"""From a table and its columns' roles to X, y, firms and periods, with each decision noted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from minirisk.checks import check_count
from minirisk.engine.arrays import Floats, Ints
from minirisk.evaluation.splits import labels_ahead
from minirisk.tables.columns import read_categories
from minirisk.tables.features import (
    MAX_CATEGORIES,
    learn_indicator,
    read_column,
    why_a_name,
    why_useless,
)
from minirisk.tables.identifiers import PERIOD_NAME, Column, find_panel
from minirisk.tables.labels import UNKNOWN, read_labels
from minirisk.tables.layout import Layout
from minirisk.tables.periods import MONTH_NAME, QUARTER_NAME, read_periods, with_years
from minirisk.tables.table import Table


@dataclass(repr=False)
class Study:
    source: str
    target: str
    risky: str  # the risky label, as it is spelt
    safe: str
    group: str | None
    time: str | None
    horizon: int
    X: Floats = field(init=False)
    y: Ints = field(init=False)
    layout: Layout = field(init=False)
    groups: Ints | None = None
    periods: Floats | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # columns, each with the reason
    notes: list[str] = field(default_factory=list)

    @property
    def n_risky_firms(self) -> int | None:
        return None if self.groups is None else len(np.unique(self.groups[self.y == 1]))


def prepare(
    table: Table,
    target: str,
    *,
    positive: str | Sequence[str] | None = None,
    group: str | None = None,
    time: str | None = None,
    horizon: int = 0,
    id: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
) -> Study:
    """The arguments are `minirisk train`'s options of the same names."""
    target = _find(table, target)
    group, time, id = (name and _find(table, name) for name in (group, time, id))
    if check_count("--horizon", horizon, least=0) and not (group and time):
        raise ValueError("--horizon needs --group and --time, to find each firm's later label")
    if target in (group, time, id):
        raise ValueError(f"{target!r} is the target, and cannot have a second role")
    labels, risky, safe = read_labels(table, target, positive)
    study = Study(table.source, target, risky, safe, group, time, horizon)
    study.left_out = {_find(table, name): "named by --drop" for name in drop}
    roles = {id: "id", group: "firm", time: "period"}
    study.left_out |= {name: f"it is the {role}" for name, role in roles.items() if name}
    table = _choose_rows(table, study, labels)

    as_text = {_find(table, name) for name in categorical}
    unassigned = [name for name in table.names if name != target and name not in study.left_out]
    columns = [read_column(table, name, name in as_text) for name in unassigned]
    if not group:
        _look_for_panel(table, study, columns, id)
    features, found_ids = _choose_features(study, columns, as_text)
    ids = list(dict.fromkeys(filter(None, (id, study.group, time)))) or found_ids[:1]
    study.layout = Layout([learn_indicator(table, column) for column in features], ids)
    study.X = study.layout.encode(table)[0]
    return study


def _find(table: Table, name: str) -> str:
    if found := table.find(name):
        return found
    listed = ", ".join(table.names[:40]) + ", ..." * (len(table.names) > 40)
    raise ValueError(f"{table.source} has no column {name!r}. Its columns are: {listed}")


def _choose_rows(table: Table, study: Study, labels: Ints) -> Table:
    """The rows to learn from. Sets their labels, firms and periods."""
    n_rows, usable = len(labels), (labels != UNKNOWN) | bool(study.horizon)
    for name in filter(None, (study.group, study.time)):
        keys, _, codes = read_categories(table, name)
        empty = (codes == 0) & (keys[0] == "")
        if (fault := empty & (labels != UNKNOWN)).any():
            raise ValueError(
                f"{table.source}, line {table.lines[fault.argmax()]}: {name!r} is empty"
            )
        usable &= ~empty
    table, study.y = table.only(usable.nonzero()[0]), labels[usable]
    study.groups = read_categories(table, study.group)[2] if study.group else None
    study.periods = _periods(table, study, study.time) if study.time else None
    if study.horizon and study.groups is not None and study.periods is not None:
        now, later = labels_ahead(study.groups, study.periods, study.horizon, table.lines)
        now, later = now[study.y[later] != UNKNOWN], later[study.y[later] != UNKNOWN]
        table, study.y = table.only(now), study.y[later]
        study.groups, study.periods = study.groups[now], study.periods[now]
    label = f"label {study.horizon} period(s) later" if study.horizon else "label"
    if len(np.unique(study.y)) < 2:
        raise ValueError(f"{len(study.y)} rows have a {label}, and they do not hold both classes")
    if n_left_out := n_rows - len(study.y):
        study.notes.append(f"Rows left out because they have no {label}: {n_left_out:,}.")
    return table


def _periods(table: Table, study: Study, name: str) -> Floats:
    dated, year = with_years(table, name)
    periods = read_periods(dated, name, study.groups)
    if year:
        study.left_out[year] = f"it is the year of {name!r}, and the two make the period"
    elif QUARTER_NAME.search(name) or MONTH_NAME.search(name):
        firms = study.groups
        if firms is not None and periods.max() <= 12:  # if they come round again, a year is needed
            labels_ahead(firms, periods, 0, table.lines)
    return periods


def _look_for_panel(table: Table, study: Study, columns: list[Column], id: str | None) -> None:
    """Where firms have several rows, split by firm although nobody asked: by row would leak."""
    declared = [read_column(table, name, as_text=True) for name in study.left_out]
    declared = [c._replace(kind="dates") if c.name == study.time else c for c in declared]
    ids = [c.values for c in declared if c.name == id and not np.isnan(c.values).any()]
    id_repeats = ids and len(np.unique(ids[0])) < len(study.y)
    panel = (id, None) if id and id_repeats else find_panel(declared + columns, study.y)
    if panel is None:
        return
    study.group, period = panel
    study.groups = read_categories(table, study.group)[2]
    study.left_out[study.group] = "it looks like the firm"
    if period:
        study.left_out.setdefault(
            period, "it looks like the period; --time would test on the future"
        )
    study.notes.append(
        f"This looks like a panel: values of {study.group!r} repeat, as firms do. Splitting it by "
        f"row would flatter every model, so the folds keep them whole, as --group does."
    )


def _choose_features(
    study: Study, columns: list[Column], as_text: set[str]
) -> tuple[list[Column], list[str]]:
    """The features, and the names of the columns that were taken for ids."""
    features, ids = [], []
    for column in (column for column in columns if column.name not in study.left_out):
        name = column.name
        if reason := why_useless(column):
            study.left_out[name] = reason
        elif name not in as_text and (reason := why_a_name(column, study.groups)):
            study.left_out[name] = reason
            ids.append(name)
        else:
            features.append(column)
            study.notes += _notes_on(column, study)
    if not features:
        reasons = "; ".join(f"{name}: {why}" for name, why in study.left_out.items())
        raise ValueError(f"no column is left to learn from ({reasons or 'only the target'})")
    return features, ids


def _notes_on(feature: Column, study: Study) -> Iterator[str]:
    name = feature.name
    if PERIOD_NAME.fullmatch(name.casefold()) and not study.time:
        yield f"{name!r} is a feature. If it is the period, pass it as --time."
    if feature.n_infinite:
        yield f"Infinite values in {name!r}, read as missing: {feature.n_infinite:,}."
    if feature.kind == "categories" and len(np.unique(feature.values)) > MAX_CATEGORIES:
        yield f"{name!r} is read as text, and only its {MAX_CATEGORIES} commonest values are used."
