"""Grey relational analysis (Deng, 1982): how closely does each series follow a reference?

Tables have one row for each firm (or period) and one column for each indicator (or series).
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from minirisk.arrays import Bools, Floats, ratio
from minirisk.base import Transformer
from minirisk.checks import (
    check_choice,
    check_classes,
    check_columns,
    check_count,
    check_number,
    check_numbers,
    check_table,
    check_weights,
    column_names,
)
from minirisk.preprocessing import RankScaler

SCALINGS = ("minmax", "rank", "mean", "first", "none")


class GreyAnalysis(NamedTuple):
    normalised: Floats  # z
    reference: Floats  # scaled in the same way; one value for each row
    differences: Floats  # Δ = |reference - z|
    coefficients: Floats  # ξ
    indicator_grades: Floats  # the mean ξ of each column
    firm_grades: Floats  # the mean ξ of each row


def min_max(X: Floats, is_cost: Bools) -> Floats:
    """Scale each column so that its best value is 1 and its worst 0.

        z = (x - min) / (max - min)        or, where `is_cost`,        z = (max - x) / (max - min)

    A constant column is 0 throughout: divide with `ratio(..., otherwise=0.0)`.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    return ratio(np.where(is_cost, high - X, X - low), high - low, otherwise=0.0)


def grey_coefficients(differences: Floats, rho: float) -> Floats:
    """How close each cell is to the reference, from 1 (closest) down.

        ξ = (Δmin + ρ·Δmax) / (Δ + ρ·Δmax)

    Δmin and Δmax are taken over the whole table. If every Δ is 0, every ξ is 1.
    """
    margin = rho * differences.max()
    return ratio(differences.min() + margin, differences + margin, otherwise=1.0)


def grey_grades(
    coefficients: Floats, row_weights: Floats, column_weights: Floats
) -> tuple[Floats, Floats]:
    """The grade of each indicator (column), and the grade of each firm (row).

    A grade is a weighted mean of ξ: an indicator's is over the rows, with `row_weights`; a firm's
    is over the columns, with `column_weights`. The weights need not sum to 1.
    """
    return (
        row_weights @ coefficients / row_weights.sum(),
        coefficients @ column_weights / column_weights.sum(),
    )


def grey_relational_analysis(
    X: Any,
    reference: Any = None,
    *,
    cost: Any = None,
    scaling: str = "minmax",
    rho: float = 0.5,
    row_weights: Any = None,
    column_weights: Any = None,
) -> GreyAnalysis:
    """Grade indicators and firms against a `reference` series; by default the ideal one, all ones.

    `cost` lists the columns in which less is better. `scaling` is "minmax", "rank", "none", or
    division by each series' "mean" or "first" value.
    """
    names, X = column_names(X), check_table(X)
    is_cost = check_columns("cost", cost, X.shape[1], names)
    if check_choice("scaling", scaling, SCALINGS) in ("mean", "first") and reference is None:
        raise ValueError(f"scaling={scaling!r} needs a reference series")
    z = _normalise(X, is_cost, scaling, [f"column {name!r}" for name in names or range(X.shape[1])])
    target = np.ones((len(X), 1))
    if reference is not None:
        series = check_numbers(reference, len(X), "reference")[:, None]
        target = _normalise(series, np.zeros(1, dtype=bool), scaling, ["the reference"])
    differences = np.abs(target - z)
    coefficients = grey_coefficients(differences, check_number("rho", rho, 1, positive=True))
    weights = (
        check_weights(row_weights, len(X), "row_weights"),
        check_weights(column_weights, X.shape[1], "column_weights"),
    )
    return GreyAnalysis(
        z, target[:, 0], differences, coefficients, *grey_grades(coefficients, *weights)
    )


def _normalise(X: Floats, is_cost: Bools, scaling: str, names: list[str]) -> Floats:
    if scaling == "minmax":
        return min_max(X, is_cost)
    if scaling == "rank":
        return RankScaler().fit_transform(np.where(is_cost, -X, X))
    if is_cost.any():
        raise ValueError(f"cost columns need scaling='minmax' or 'rank', not {scaling!r}")
    if scaling == "none":
        return X
    divisors = X.mean(axis=0) if scaling == "mean" else X[0]
    if divisors.min() <= 0:
        name, value = names[divisors.argmin()], divisors.min()
        raise ValueError(f"{name} has {scaling} value {value:g}; scaling needs it above 0")
    return X / divisors


@dataclass(eq=False, repr=False)
class GreyRelationalSelector(Transformer):
    """Keep the best-graded columns: the top `k`, those that reach `threshold`, or a `share`.

    By default the reference is the label, columns are scaled by rank, each column's direction is
    learnt, and the classes weigh equally. `reference="ideal"` is Yang & Gao's literal form (min-max
    scaling against all ones, with `cost` columns), which never looks at the label.
    """

    k: int | None = None
    _: KW_ONLY
    threshold: float | None = None
    share: float = 0.5
    reference: str = "label"
    cost: Any = None
    rho: float = 0.5

    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._check_fit_table(X)
        if check_choice("reference", self.reference, ("label", "ideal")) == "ideal":
            analysis = grey_relational_analysis(X, cost=self.cost, rho=self.rho)
            self.grades_ = analysis.indicator_grades
        else:
            classes, y = check_classes(y, len(table))
            ranks = RankScaler().fit_transform(table)
            each = [1] if len(classes) == 2 else range(len(classes))  # against the rest
            self.grades_ = np.mean([self._label_grades(ranks, y == c) for c in each], axis=0)
        constant = table.max(axis=0) == table.min(axis=0)
        self.ranking_ = np.lexsort((-self.grades_, constant))
        self.support_ = np.isin(np.arange(table.shape[1]), self.ranking_[: self._count()])
        return self

    def _label_grades(self, ranks: Floats, positive: Bools) -> Floats:
        falls = ranks[positive].mean(axis=0) < ranks[~positive].mean(axis=0)
        weights = np.where(positive, 1 / positive.sum(), 1 / (~positive).sum())
        z = np.where(falls, 1 - ranks, ranks)
        return grey_relational_analysis(
            z, positive, scaling="none", rho=self.rho, row_weights=weights
        ).indicator_grades

    def _count(self) -> int:
        if self.k is not None and self.threshold is not None:
            raise ValueError("give k or threshold, not both")
        if self.k is not None:
            return check_count("k", self.k)
        if self.threshold is None:
            share = check_number("share", self.share, 1, positive=True)
            return max(1, round(share * len(self.grades_)))
        if not (count := int((self.grades_ >= check_number("threshold", self.threshold, 1)).sum())):
            raise ValueError(
                f"no grade reaches the threshold; the best is {self.grades_.max():.4f}"
            )
        return count

    def transform(self, X: Any) -> Floats:
        return self._check_table(X)[:, self.support_]
