"""The small two-column table that every section uses, with a note on each change made to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_count, check_table, check_two_classes, column_names
from minirisk.engine.arrays import Floats, Ints, distinct
from minirisk.explain.style import in_units
from minirisk.explore.columns import choose_columns
from minirisk.explore.tidying import sample_rows, tidy_column
from minirisk.explore.words import CLASSES, count
from minirisk.metrics.labels import is_positive
from minirisk.output.text import display_width, names_for
from minirisk.risk.study import Study
from minirisk.textbook import validation
from minirisk.textbook.logistic import sigmoid

MAX_NAME = 12  # characters that fit into a tree's box; a Chinese one counts as two
MAX_AXIS_LABEL = 42
MAX_LISTED = 6  # names in one note
N_FOLDS = 5


@dataclass
class Data:
    X: Floats  # two columns that vary, with no gaps
    y: Ints  # 1 for risky; each class has at least 2 rows
    full_names: list[str]
    notes: list[str]
    folds: Ints  # each row's fold, for the figures on held-out rows
    seed: int

    @property
    def names(self) -> list[str]:
        """Names that are short enough for a picture: the columns' own, or else A and B."""
        fit = all(display_width(name) <= MAX_NAME for name in self.full_names)
        return self.full_names if fit else ["A", "B"]

    @property
    def axis_labels(self) -> list[str]:
        if self.names == self.full_names:
            return self.names
        return [_shortened(f"{short}: {full}") for short, full in zip("AB", self.full_names)]

    def describe(self, row: int) -> str:
        values = (f"{name} = {in_units(x)}" for name, x in zip(self.names, self.X[row]))
        return " and ".join(values)


def simulated(seed: int = 0) -> Data:
    """Firms that fail from high debt or from losses, so that a tree needs both columns.

    The columns correlate, for PCA. The classes overlap a little, so that a deep tree overfits. The
    firms are always the same; `seed` is for the algorithms' draws.
    """
    rng = np.random.default_rng(2)  # the first splits of this draw are far enough apart to see
    debt = rng.uniform(20, 85, size=100)
    profit = 4 - 0.14 * (debt - 52) + rng.normal(0, 4, size=len(debt))
    margin = np.maximum((debt - 75) / 3.5, (-1.5 - profit) / 1.5)
    y = (rng.random(len(debt)) < sigmoid(margin)).astype(np.int64)
    X = np.column_stack([debt, profit]).round(1)
    note = (
        f"The rows are {len(y)} simulated firms, of which {y.sum()} are risky. "
        "Debt and profit are in per cent of a firm's assets."
    )
    folds = validation.stratified_folds(y, N_FOLDS, check_count("seed", seed, least=0))
    return Data(X, y, ["debt", "profit"], [note], folds, seed)


def from_study(study: Study, columns: list[str], notes: list[str], seed: int) -> Data:
    """`columns` are two names as the table spells them, or none. `notes` are on its reading."""
    places = {
        indicator.name: int(column_set[0])
        for indicator, column_set in zip(study.layout.indicators, study.layout.column_sets)
        if indicator.categories is None
    }
    for name in columns:
        if name not in places:
            raise ValueError(f"{name!r} cannot be drawn: {study.left_out[name]}")
    names = columns or list(places)
    X = study.X[:, [places[name] for name in names]]
    source = (
        f"{study.source} has {count(len(study.y), 'row')} with a label. {study.y.sum():,} of them "
        f"are risky, which means that {study.target} is {study.risky}."
    )
    notes = [source, *notes]
    others = [name for name in [*study.layout.names, *study.left_out] if name not in places]
    if others and not columns:
        listed = ", ".join(others[:MAX_LISTED])
        if len(others) > MAX_LISTED:
            listed += f" and {len(others) - MAX_LISTED:,} more"
        notes.append(f"Columns left out as categories, ids, dates or constants: {listed}.")
    return _make_small(X, study.y, names, notes, study.groups, seed)


def from_arrays(
    X: ArrayLike | None,
    y: ArrayLike | None,
    names: Sequence[str] | None,
    columns: Sequence[str | int] | None,
    pos_label: object,
    seed: int,
) -> Data:
    if X is None and all(option is None for option in (y, names, columns, pos_label)):
        return simulated(seed)
    if X is None or y is None:
        raise ValueError("give both X and y, or neither of them for the simulated firms")
    n_columns = np.shape(X)[-1]
    titles = names_for(n_columns, column_names(X) if names is None else names)
    if columns is not None:  # they are picked first, because the other columns may hold text
        chosen = _column_numbers(columns, titles)
        X = X.iloc[:, chosen] if hasattr(X, "iloc") else np.asarray(X, dtype=object)[:, chosen]
        titles = [titles[column] for column in chosen]
    table = check_table(X, allow_nan=True)
    labels, codes = check_two_classes(y, len(table))
    is_risky = is_positive(labels, pos_label)
    risky = is_risky[codes].astype(np.int64)
    source = (
        f"The table has {count(len(table), 'row')}. {risky.sum():,} of them are risky, "
        f"which means that the label is {labels[is_risky][0]}."
    )
    return _make_small(table, risky, titles, [source], None, seed)


def _column_numbers(columns: Sequence[str | int], names: list[str]) -> list[int]:
    if isinstance(columns, str) or len(columns) != 2:
        raise ValueError(f"columns must list 2 columns, not {columns!r}")
    numbers = []
    for column in columns:
        number = names.index(column) if column in names else column
        if isinstance(number, str) or number not in range(len(names)):
            raise ValueError(f"columns lists {column!r}, which is not one of X's columns")
        numbers.append(number)
    return numbers


def _make_small(
    X: Floats, y: Ints, names: list[str], notes: list[str], groups: Ints | None, seed: int
) -> Data:
    """Two columns and a few rows, with no gaps and no far outliers. Each change adds a note."""
    rng = np.random.default_rng(check_count("seed", seed, least=0))
    sizes = np.bincount(y)
    if sizes.min() < 2:
        raise ValueError(f"only 1 row is {CLASSES[sizes.argmin()]}; each class needs at least 2")
    # 1. Choose the columns.
    if X.shape[1] != 2:
        chosen, note = choose_columns(X, y, names)
        X = X[:, chosen]
        names = [names[column] for column in chosen]
        notes.append(note)
    if names[0] == names[1]:
        raise ValueError(f"the two columns must differ, but both are {names[0]!r}")
    # 2. Choose the rows.
    rows = sample_rows(y, rng, notes)
    # 3. Tidy each column.
    names = ["".join(c if c.isprintable() else " " for c in name) for name in names]
    first, second = (tidy_column(x, name, notes) for x, name in zip(X[rows].T, names))
    table = np.column_stack([first.values, second.values])
    names = [first.name, second.name]
    if len(np.unique(table, axis=0)) < len(table):
        notes.append("Some rows lie on the same spot. They share one larger mark.")
    # 4. Deal the rows into folds. Rows of one firm stay together.
    firms = np.arange(len(rows)) if groups is None else distinct(groups[rows])[1]
    folds = validation.folds_by_firm(y[rows], firms, N_FOLDS, rng)
    data = Data(table, y[rows], names, notes, folds, seed)
    if data.names != names:
        notes.append(f"For short, A is {names[0]}, and B is {names[1]}.")
    return data


def _shortened(text: str) -> str:
    while display_width(text) > MAX_AXIS_LABEL:
        text = text[: min(len(text) - 2, MAX_AXIS_LABEL)] + "…"
    return text
