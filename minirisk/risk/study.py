"""From a table and its columns' roles to X, y, firms and periods, with each decision noted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from minirisk.checks import check_count
from minirisk.engine.arrays import Floats, Ints
from minirisk.risk.sample import Sample, choose_rows
from minirisk.tables.firms import filled_down, find_copies, find_firm, joined
from minirisk.tables.frames import Frame, to_table
from minirisk.tables.indicators import MAX_CATEGORIES, learn_indicator
from minirisk.tables.labels import Positive, learn_labels
from minirisk.tables.layout import Layout
from minirisk.tables.roles import (
    PERIOD_NAME,
    Column,
    Kind,
    is_named_as_firm,
    read_column,
    why_an_id,
    why_useless,
)
from minirisk.tables.table import Table

Names = str | Sequence[str]


@dataclass(repr=False)
class Study:
    """A table, ready for training. `layout` records how it was read."""

    source: str
    target: str
    risky: str  # the risky label, as it is spelt
    safe: str
    group: str | None
    time: str | None
    horizon: int
    X: Floats
    y: Ints
    layout: Layout
    firms: Ints | None  # each row's firm
    groups: Ints | None  # the rows that a fold keeps together: firms, and copies of one row
    periods: Floats | None
    period_length: str  # in words
    row_names: dict[str, list[str]]  # the columns that name the rows
    benchmarks: dict[str, Floats]  # existing scores: one column of numbers, or 0/1 for each grade
    left_out: dict[str, str] = field(default_factory=dict)  # columns, each with the reason
    notes: list[str] = field(default_factory=list)

    @property
    def n_risky_firms(self) -> int | None:
        return None if self.firms is None else len(np.unique(self.firms[self.y == 1]))

    def __repr__(self) -> str:
        n_features = len(self.layout.indicators)
        return f"<Study of {self.source}: {len(self.y):,} rows, {n_features:,} indicators>"


def prepare(
    table: Table | Frame,
    target: str,
    *,
    positive: Positive = None,
    group: str | None = None,
    time: str | None = None,
    horizon: int = 0,
    id: str | None = None,
    drop: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    benchmark: Names = (),
) -> Study:
    """Settle how a table or a data frame is read. The arguments are `minirisk train`'s options."""
    table = to_table(table)
    target = table.require(target)
    group, time, id = (table.require(name) if name else None for name in (group, time, id))
    kinds = _given_kinds(table, categorical, numeric)
    benchmarks = _require_all(table, benchmark)
    if check_count("--horizon", horizon, least=0) and not (group and time):
        raise ValueError("--horizon needs --group and --time, to find each firm's later label")
    if target in (group, time, id, *benchmarks):
        raise ValueError(f"{target!r} is the target, and cannot have a second role")
    left_out = _left_out_by_options(_require_all(table, drop), benchmarks, id, group, time)

    # 1. Choose the rows.
    labels = learn_labels(table, target, positive)
    layout = Layout([], [], labels, group, time, horizon)
    layout.decimal = table.given_decimal or _only(table.all_marks)
    layout.marks = sorted(table.likely_marks | set(layout.decimal or ""))
    layout.group_written_once = bool(group and filled_down(table, group))
    whole = layout.settle(table) if layout.group_written_once else table
    sample = choose_rows(whole, layout)
    _check_both_classes(sample.y, horizon)
    layout.period_length = sample.periods.length if sample.periods else None
    notes = table.notes + sample.notes
    left_out |= sample.left_out

    # 2. Read the other columns, and look for firms among them.
    names = [name for name in table.names if name != target and name not in left_out]
    columns = [read_column(sample.table, name, kinds.get(name)) for name in names]
    if not group:
        others = [name for name in left_out if name not in (time, *benchmarks)]
        sample = _with_found_firms(whole, sample, layout, columns, others, kinds, id)
        notes += _firm_notes(layout, columns, left_out)

    # 3. Choose the features, and learn how to encode them.
    features, found_ids = _choose_features(columns, layout.group, sample.firms, left_out, kinds)
    notes += [note for feature in features for note in _notes_on(feature, time)]
    layout.indicators = [learn_indicator(sample.table, feature) for feature in features]
    layout.ids = list(dict.fromkeys(filter(None, (id, layout.group, time)))) or found_ids[:1]
    layout.n_rows = len(sample.y)
    X = layout.encode(sample.table).X

    # 4. Keep copies of a row together, as the rows of a firm are.
    groups = sample.firms
    copies = find_copies(features)
    if copies is not None:
        layout.remember_rows(X)
        groups = _with_copies(sample.firms, copies, notes)

    return Study(
        source=table.source,
        target=target,
        risky=" or ".join(labels.risky),
        safe=", ".join(labels.safe),
        group=layout.group,
        time=time,
        horizon=horizon,
        X=X,
        y=sample.y,
        layout=layout,
        firms=sample.firms,
        groups=groups,
        periods=sample.periods.values if sample.periods else None,
        period_length=sample.periods.describe() if sample.periods else "",
        row_names=row_names(sample.table, layout, sample.rows),
        benchmarks={name: _read_benchmark(sample.table, name, kinds) for name in benchmarks},
        left_out=left_out,
        notes=notes,
    )


def row_names(table: Table, layout: Layout, rows: Ints) -> dict[str, list]:
    """The id columns that the table has; or else each row's number, counted from 1."""
    found = filter(None, map(table.find, layout.ids))
    ids = {name: [cell.strip() for cell in table.cells(name)] for name in found}
    return ids or {"row": (rows + 1).tolist()}


def _require_all(table: Table, names: Names) -> list[str]:
    return [table.require(name) for name in ([names] if isinstance(names, str) else names)]


def _only(marks: set[str]) -> str | None:
    return min(marks) if len(marks) == 1 else None


def _given_kinds(table: Table, categorical: Names, numeric: Names) -> dict[str, Kind]:
    kinds: dict[str, Kind] = dict.fromkeys(_require_all(table, categorical), "categories")
    for name in _require_all(table, numeric):
        if kinds.setdefault(name, "numbers") != "numbers":
            raise ValueError(f"{name!r} is named by both --numeric and --categorical")
    return kinds


def _left_out_by_options(
    drop: list[str], benchmarks: list[str], id: str | None, group: str | None, time: str | None
) -> dict[str, str]:
    """The columns that the user has given another role, each with the reason."""
    left_out = dict.fromkeys(drop, "named by --drop")
    left_out |= dict.fromkeys(benchmarks, "it is a benchmark")
    roles = {id: "id", group: "firm", time: "period"}
    return left_out | {name: f"it is the {role}" for name, role in roles.items() if name}


def _check_both_classes(y: Ints, horizon: int) -> None:
    if horizon and not y.any():
        raise ValueError(
            f"no firm that is sound in one period is risky {horizon} period(s) later, so there is "
            "nothing to forecast. If a firm's label never changes, leave out --horizon"
        )
    if len(np.unique(y)) < 2:
        raise ValueError(f"{len(y)} rows can be used, and they do not hold both classes")


def _with_copies(firms: Ints | None, copies: Ints, notes: list[str]) -> Ints | None:
    """Groups that keep firms whole and copies together. Any copies are counted in `notes`."""
    n_copies = len(copies) - int(copies.max()) - 1
    if not n_copies:
        return firms
    notes.append(f"Rows that are copies of another row, and share its fold: {n_copies:,}.")
    return copies if firms is None else joined(firms, copies)


def _with_found_firms(
    whole: Table,
    sample: Sample,
    layout: Layout,
    columns: list[Column],
    left_out: list[str],
    kinds: dict[str, Kind],
    id: str | None,
) -> Sample:
    """If firms have several rows, keep them whole although nobody asked: by row would leak."""
    candidates = [column for column in columns if column.name not in kinds]
    candidates += [read_column(sample.table, name, "categories") for name in left_out]
    written_once = {}
    for i, column in enumerate(candidates):
        cells = filled_down(whole, column.name) if column.is_whole else None
        if cells:
            filled = sample.table.replacing(column.name, [cells[row] for row in sample.rows])
            written_once[column.name] = filled
            # Number the firms in the order of the file, so that adjacent ones are compared.
            starts = np.array([bool(cell.strip()) for cell in whole.cells(column.name)])
            candidates[i] = column._replace(values=starts.cumsum()[sample.rows].astype(float))
    named_by_id = [column for column in candidates if column.name == id]
    if named_by_id and named_by_id[0].codes().max() + 1 < len(sample.y):
        firm: Column | None = named_by_id[0]
    else:
        usable = [
            column for column in columns if not (why_useless(column) or why_an_id(column, None))
        ]
        firm = find_firm(candidates, usable, sample.y)
    if firm is None:
        return sample
    layout.group = firm.name
    layout.group_written_once = firm.name in written_once
    return sample._replace(table=written_once.get(firm.name, sample.table), firms=firm.codes())


def _firm_notes(layout: Layout, columns: list[Column], left_out: dict[str, str]) -> Iterator[str]:
    """Say which firm column was found. It stays a feature unless it is plainly only a name."""
    name = layout.group
    if name is None:
        return
    yield (
        f"This looks like a panel: rows with the same {name!r} belong together. Splitting it by "
        f"row would flatter every model, so the folds keep them whole. If {name!r} is the firm, "
        "say so with --group; if it is not, name it in --categorical or --numeric."
    )
    for column in columns:
        if column.name == name:
            steps = np.diff(column.values)
            counts_up = column.kind == "numbers" and np.isin(steps, (0, 1)).all()
            if layout.group_written_once or is_named_as_firm(column) or counts_up:
                left_out[name] = "it is the firm"


def _choose_features(
    columns: list[Column],
    firm_name: str | None,
    firms: Ints | None,
    left_out: dict[str, str],
    kinds: dict[str, Kind],
) -> tuple[list[Column], list[str]]:
    """The features, and the names of the columns that are ids. The others go into `left_out`."""
    features, ids = [], []
    for column in columns:
        name = column.name
        reason = left_out.get(name) or why_useless(column)
        if not reason and name not in kinds:
            reason = why_an_id(column, None if name == firm_name else firms)
            if reason:
                ids.append(name)
            elif firms is not None and PERIOD_NAME.fullmatch(name):
                reason = "its name says that it is the period; --time would test on the future"
        if reason:
            left_out[name] = reason
        else:
            features.append(column)
    if not features:
        reasons = "; ".join(f"{name}: {why}" for name, why in left_out.items())
        raise ValueError(f"no column is left to learn from ({reasons or 'only the target'})")
    return features, ids


def _notes_on(feature: Column, time: str | None) -> Iterator[str]:
    name = feature.name
    if PERIOD_NAME.fullmatch(name) and not time:
        yield f"{name!r} is a feature. If it is the period, pass it as --time."
    if feature.n_infinite:
        yield f"Infinite values in {name!r}, read as missing: {feature.n_infinite:,}."
    if feature.kind == "categories" and len(np.unique(feature.values)) > MAX_CATEGORIES:
        yield f"{name!r} is read as text, and only its {MAX_CATEGORIES} commonest values are used."


def _read_benchmark(table: Table, name: str, kinds: dict[str, Kind]) -> Floats:
    column = read_column(table, name, kinds.get(name))
    reason = why_useless(column)
    if reason:
        raise ValueError(f"{name!r} cannot be a benchmark: {reason}")
    return learn_indicator(table, column).encode(table).X
