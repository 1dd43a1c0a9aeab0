"""Grey relational analysis, and a selector built on it. `textbook/grey.py` has the algorithm."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    ColumnChoice,
    check_choice,
    check_classes,
    check_columns,
    check_count,
    check_number,
    check_numbers,
    check_table,
    check_weights,
    column_names,
    in_column_order,
)
from minirisk.engine.arrays import Bools, Floats, Ints
from minirisk.estimators.base import Transformer, all_or_nothing
from minirisk.estimators.preprocessing import RankScaler
from minirisk.textbook.grey import GreyAnalysis, analyse, follow_label, min_max

SCALINGS = ("minmax", "rank", "mean", "first", "none")


def grey_relational_analysis(
    X: ArrayLike,
    reference: ArrayLike | None = None,
    *,
    cost: ColumnChoice = None,
    scaling: Literal["minmax", "rank", "mean", "first", "none"] = "minmax",
    rho: float = 0.5,
    row_weights: ArrayLike | None = None,
    column_weights: ArrayLike | None = None,
) -> GreyAnalysis:
    """Grade the indicators (columns) and the firms (rows) of X against a reference.

    reference: a value for each row, which is scaled as the columns are. None is the ideal, all 1.
    cost: the columns in which less is better: by number, by name or as a mask.
    scaling: "minmax", "rank", "none", or division by each column's "mean" or "first" value.
    rho: the resolution ρ, above 0 and at most 1.
    row_weights: the weights in an indicator's grade.
    column_weights: the weights in a firm's grade. A named series is matched by name.
    """
    table, names = check_table(X), column_names(X)
    n_rows, n_columns = table.shape
    is_cost = check_columns("cost", cost, n_columns, names)
    if check_choice("scaling", scaling, SCALINGS) in ("mean", "first") and reference is None:
        raise ValueError(f"scaling={scaling!r} needs a reference series")
    titles = [f"column {name!r}" for name in names or range(n_columns)]
    z = _normalise(table, is_cost, scaling, titles)
    target = np.ones(n_rows)
    if reference is not None:
        series = check_numbers(reference, n_rows, "reference")[:, None]
        target = _normalise(series, np.array([False]), scaling, ["the reference"])[:, 0]
    column_weights = in_column_order("column_weights", column_weights, names)
    return analyse(
        z,
        target,
        check_number("rho", rho, 1, positive=True),
        check_weights(row_weights, n_rows, "row_weights"),
        check_weights(column_weights, n_columns, "column_weights"),
    )


def _normalise(X: Floats, is_cost: Bools, scaling: str, titles: list[str]) -> Floats:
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
        title = titles[divisors.argmin()]
        raise ValueError(
            f"{title} has {scaling} value {divisors.min():g}; scaling needs it above 0"
        )
    return X / divisors


@dataclass(eq=False, repr=False)
class GreyRelationalSelector(Transformer):
    """Keeps the columns with the best grey grades.

    k: keep this many columns.
    threshold: or keep the columns whose grade reaches this.
    share: or, by default, keep this share of the columns.
    reference: "label" grades each column's ranks against the label. "ideal" is Yang & Gao's own
        form, with min-max scaling against all ones; it never looks at the label.
    cost: for "ideal", the columns in which less is better: by number, by name or as a mask.
    rho: the resolution ρ, above 0 and at most 1.
    """

    k: int | None = None
    _: KW_ONLY
    threshold: float | None = None
    share: float = 0.5
    reference: Literal["label", "ideal"] = "label"
    cost: ColumnChoice = None
    rho: float = 0.5

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        table = self._check_fit_table(X)
        rho = check_number("rho", self.rho, 1, positive=True)
        if check_choice("reference", self.reference, ("label", "ideal")) == "ideal":
            grades = grey_relational_analysis(X, cost=self.cost, rho=rho).indicator_grades
        else:
            classes, codes = check_classes(y, len(table))
            ranks = RankScaler().fit_transform(table)
            each = [1] if len(classes) == 2 else range(len(classes))  # one class against the rest
            analyses = (follow_label(ranks, (codes == c).astype(int), rho) for c in each)
            grades = np.mean([analysis.indicator_grades for analysis in analyses], axis=0)
        self.grades_: Floats = grades
        is_constant = table.max(axis=0) == table.min(axis=0)
        self.ranking_: Ints = np.lexsort((-grades, is_constant))
        self.support_: Bools = np.isin(np.arange(table.shape[1]), self.ranking_[: self._count()])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self._check_table(X)[:, self.support_]

    def _count(self) -> int:
        if self.k is not None and self.threshold is not None:
            raise ValueError("give k or threshold, not both")
        if self.k is not None:
            return check_count("k", self.k)
        if self.threshold is None:
            share = check_number("share", self.share, 1, positive=True)
            return max(1, round(share * len(self.grades_)))
        best = self.grades_.max()
        if best < check_number("threshold", self.threshold, 1):
            raise ValueError(f"no grade reaches the threshold; the best is {best:.4f}")
        return int((self.grades_ >= self.threshold).sum())

    def _names_out(self, names: list[str]) -> list[str]:
        return [name for name, is_kept in zip(names, self.support_) if is_kept]
