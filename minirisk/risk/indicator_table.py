"""What the table itself says about each indicator, apart from any model."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, blocks, ratio
from minirisk.evaluation import Fold
from minirisk.metrics import mann_whitney_p, roc_auc_score
from minirisk.metrics.association import design_effect, ranks_of
from minirisk.risk.study import Study
from minirisk.tables.indicators import Indicator
from minirisk.textbook.grey import follow_label

N_BANDS = 5
CLEAR_Z = 3.0  # standard errors by which two bands' risky shares must differ to count
CLEAR_P = 0.005  # a stricter limit than 0.05, since a table has many indicators
SMALL_TURN = 0.25  # a turn that is under this share of the main rise or fall is ignored
MAX_ROWS = 20_000  # for the correlations and the grey grades

Direction = Literal["rises", "falls", "mixed", "none"]


class Band(NamedTuple):
    """A range of an indicator's values, one of its categories, or its empty cells."""

    name: str
    n_rows: int
    n_risky: int
    is_missing: bool = False


class IndicatorRow(NamedTuple):
    indicator: str
    direction: Direction = "none"  # of the risk as the value rises; categories are only "mixed"
    when_missing: Literal["riskier", "safer", "no different", ""] = ""
    missing: float = 0.0  # the share of empty cells
    median_safe: float | str = np.nan  # for categories, the commonest one
    median_risky: float | str = np.nan
    auc: float = np.nan
    p_value: float = np.nan
    grey_grade: float = np.nan
    most_correlated: str = ""
    correlation: float = np.nan
    importance: float = np.nan
    importance_noise: float = np.nan  # two standard errors, from the spread between the folds
    bands: Sequence[Band] = ()
    is_category: bool = False


def indicator_table(
    study: Study, folds: list[Fold], importances: Floats, noise: Floats
) -> list[IndicatorRow]:
    y, layout = study.y, study.layout
    groups = np.arange(len(y)) if study.groups is None else study.groups
    rows, sampled_ranks = [], []
    sample = np.concatenate([_thinned((y == label).nonzero()[0], len(y)) for label in (0, 1)])
    for i, (indicator, columns) in enumerate(zip(layout.indicators, layout.column_sets)):
        X = study.X[:, columns]
        if indicator.categories is None:
            row, ranks = _number_row(indicator.name, X[:, 0], y, groups)
        else:
            row, ranks = _category_row(indicator, X, y, groups, folds)
        rows.append(
            row._replace(importance=float(importances[i]), importance_noise=float(noise[i]))
        )
        sampled_ranks.append(ranks[sample])
    ranked = np.column_stack(sampled_ranks)
    grades = follow_label(np.nan_to_num(ranked, nan=0.5), y[sample], 0.5).indicator_grades
    rows = [row._replace(grey_grade=float(grade)) for row, grade in zip(rows, grades)]
    numbers = [i for i, row in enumerate(rows) if not row.is_category]
    for i, (other, correlation) in zip(numbers, _strongest_correlations(ranked[:, numbers])):
        if not np.isnan(correlation):
            name = rows[numbers[other]].indicator
            rows[i] = rows[i]._replace(most_correlated=name, correlation=correlation)
    return rows


def _thinned(rows: Ints, n_rows: int) -> Ints:
    return rows[:: 1 + (n_rows - 1) // MAX_ROWS]


def _row(name: str, is_missing: Bools, y: Ints, groups: Ints) -> IndicatorRow:
    """A row with only what all indicators share: how often it is empty, and what that means."""
    row = IndicatorRow(name, missing=float(is_missing.mean()))
    if not is_missing.any():
        return row
    if not mann_whitney_p(y, is_missing, groups=groups) < CLEAR_P:
        return row._replace(when_missing="no different")
    is_riskier = y[is_missing].mean() > y.mean()
    return row._replace(when_missing="riskier" if is_riskier else "safer")


def _number_row(name: str, x: Floats, y: Ints, groups: Ints) -> tuple[IndicatorRow, Floats]:
    """The row, and each value's rank."""
    is_missing = np.isnan(x)
    ranks = ranks_of(x)
    values, labels, firms = x[~is_missing], y[~is_missing], groups[~is_missing]
    # Bands of about equal size. Tied values share a band, so there may be fewer than five.
    band = np.unique((ranks[~is_missing] * N_BANDS).astype(int), return_inverse=True)[1]
    if band.max() == 0:  # one value fills most of the column
        band = np.unique(np.sign(values - np.median(values)), return_inverse=True)[1]
    bands = []
    for inside in (band == i for i in range(band.max() + 1)):
        low, high = (short_number(end) for end in (values[inside].min(), values[inside].max()))
        span = low if low == high else f"{low} to {high}"
        bands.append(Band(span, int(inside.sum()), int(labels[inside].sum())))
    row = _row(name, is_missing, y, groups)
    medians = [float(np.median(values[labels == c])) if c in labels else np.nan for c in (0, 1)]
    auc = roc_auc_score(labels, values)
    p_value = mann_whitney_p(labels, values, groups=firms)
    rise, fall = _clear_changes(bands, _inflation(band, labels, firms))
    direction: Direction = "mixed" if rise or fall else "none"
    if min(rise, fall) <= SMALL_TURN * max(rise, fall) and p_value < CLEAR_P:
        direction = "rises" if auc > 0.5 else "falls"
    if is_missing.any():
        bands.append(Band("missing", int(is_missing.sum()), int(y[is_missing].sum()), True))
    row = row._replace(median_safe=medians[0], median_risky=medians[1], bands=bands)
    return row._replace(direction=direction, auc=auc, p_value=p_value), ranks


def _category_row(
    indicator: Indicator, X: Floats, y: Ints, groups: Ints, folds: list[Fold]
) -> tuple[IndicatorRow, Floats]:
    """The row; and each row's rank, if the categories are put in order of their risky share."""
    names = [*(indicator.spellings or []), "(other)"]
    band = np.where(X.any(axis=1), X.argmax(axis=1), X.shape[1])
    sizes, risky = np.bincount(band), np.bincount(band, y).astype(int)
    shares = ratio(risky, sizes)
    bands = [
        Band(names[i] or "missing", int(sizes[i]), int(risky[i]), not names[i])
        for i in np.argsort(-shares, kind="stable")
    ]
    is_missing = np.array([not name for name in names])[band]
    present = [each for each in bands if not each.is_missing]
    differs = any(_clear_changes(present, _inflation(band, y, groups)))
    commonest = [names[np.bincount(band[y == c]).argmax()] or "missing" for c in (0, 1)]
    row = _row(indicator.name, is_missing, y, groups)._replace(
        direction="mixed" if differs else "none",
        median_safe=commonest[0],
        median_risky=commonest[1],
        auc=_held_out_auc(band, y, folds),
        bands=bands,
        is_category=True,
    )
    return row, ranks_of(shares[band])


def _held_out_auc(band: Ints, y: Ints, folds: list[Fold]) -> float:
    """Categories have no order of their own. Each fold orders them by its training side."""
    aucs = []
    for train, test in folds:
        sizes = np.bincount(band[train], minlength=band.max() + 1)
        shares = ratio(np.bincount(band[train], y[train], len(sizes)), sizes, y[train].mean())
        aucs.append(roc_auc_score(y[test], shares[band[test]]))
    return float(ratio(np.nansum(aucs), np.isfinite(aucs).sum()))


def _inflation(band: Ints, y: Ints, groups: Ints) -> float:
    """How much the variance of the bands' risky shares grows because firms have several rows."""
    shares = ratio(np.bincount(band, y), np.bincount(band), otherwise=0.0)
    return design_effect(shares[band], y.astype(float), groups)


def _clear_changes(bands: list[Band], inflation: float) -> tuple[float, float]:
    """The largest clear rise in the risky share from a band to a later one; and likewise fall."""
    sizes = np.array([band.n_rows for band in bands])
    risky = np.array([band.n_risky for band in bands])
    first, later = np.triu_indices(len(bands), 1)
    changes = risky[later] / sizes[later] - risky[first] / sizes[first]
    share = (risky[first] + risky[later]) / (sizes[first] + sizes[later])
    inverse_sizes = 1 / sizes[first] + 1 / sizes[later]
    errors = np.sqrt(inflation * share * (1 - share) * inverse_sizes)
    # Half a row is taken off for continuity. More pairs of bands give chance more tries.
    needed = CLEAR_Z + 0.25 * np.log(max(len(first) / 10, 1))
    clear = changes[np.abs(changes) - inverse_sizes / 2 > needed * errors]
    return float(clear.max(initial=0)), float(-clear.min(initial=0))


def _strongest_correlations(ranks: Floats) -> Iterator[tuple[int, float]]:
    """For each column, the other with the largest rank correlation, in rows that have both."""
    present = (~np.isnan(ranks)).astype(float)
    centred = np.nan_to_num(ranks - 0.5)
    squares = centred**2
    for some in blocks(ranks.shape[1], 200):
        n = present[:, some].T @ present
        own_sum, other_sum = centred[:, some].T @ present, present[:, some].T @ centred
        covariance = n * (centred[:, some].T @ centred) - own_sum * other_sum
        own_spread = n * (squares[:, some].T @ present) - own_sum**2
        other_spread = n * (present[:, some].T @ squares) - other_sum**2
        is_defined = (own_spread > 1e-6 * n) & (other_spread > 1e-6 * n) & (n >= 10)
        np.fill_diagonal(is_defined[:, some], False)
        correlations = ratio(
            covariance, np.sqrt(np.where(is_defined, own_spread * other_spread, 0))
        )
        for row in correlations:
            other = int(np.nan_to_num(np.abs(row), nan=-1).argmax())
            yield other, float(row[other])


def short_number(number: float) -> str:
    """Three or four digits, with an exponent only for huge and tiny numbers."""
    if 1000 <= abs(number) < 1e12:
        return f"{number:,.0f}"
    return f"{number:z.3g}" if abs(number) < 100 or abs(number) >= 1e12 else f"{number:.4g}"
