"""Column-by-column transformers. Each learns from the training rows only, and accepts NaN."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_choice, check_count
from minirisk.engine.arrays import Floats, Ints, starts_a_run
from minirisk.estimators.base import Transformer, all_or_nothing
from minirisk.textbook.scaling import mid_rank


def mean_and_scale(X: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, ignoring NaN. A constant column has scale 1.

    Working from a value of the column makes a constant one exactly zero, whatever its rounding.
    """
    absent = np.isnan(X)
    origin = X[0]
    n = np.full(X.shape[1], len(X))
    if absent.any():
        origin = np.nan_to_num(X[absent.argmin(axis=0), np.arange(X.shape[1])])
        n = np.maximum(n - absent.sum(axis=0), 1)
    shifted = X - origin
    shifted[absent] = 0
    shift = np.einsum("ij->j", shifted) / n
    shifted -= shift
    shifted[absent] = 0
    scale = np.sqrt(np.einsum("ij,ij->j", shifted, shifted) / n)
    squares_fit = (scale > 1e-150) & (scale < 1e150)  # beyond these, they leave float64's range
    for j in (~squares_fit).nonzero()[0]:
        size = np.abs(shifted[:, j]).max()
        scale[j] = size * np.linalg.norm(shifted[:, j] / size) / np.sqrt(n[j]) if size else 1
    return origin + shift, scale


@dataclass(eq=False, repr=False, kw_only=True)
class StandardScaler(Transformer):
    """z = (x - mean) / standard deviation, for each column.

    with_mean: subtract the mean.
    with_std: divide by the standard deviation.
    """

    with_mean: bool = True
    with_std: bool = True

    allows_nan: ClassVar[bool] = True

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self.mean_, self.scale_ = mean_and_scale(self._check_fit_table(X))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        shift, scale = self._shift_and_scale()
        return (table - shift) / scale

    def inverse_transform(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        shift, scale = self._shift_and_scale()
        return table * scale + shift

    def _shift_and_scale(self) -> tuple[Floats | float, Floats | float]:
        shift = self.mean_ if self.with_mean else 0.0
        scale = self.scale_ if self.with_std else 1.0
        return shift, scale


def mid_ranks(column: Floats) -> tuple[Floats, Floats]:
    """A column's distinct values, and the mid-rank of each.

    >>> mid_ranks(np.array([900.0, 1, 5, 5]))
    (array([  1.,   5., 900.]), array([0.125, 0.5  , 0.875]))
    """
    ordered = np.sort(column)
    n_below = starts_a_run(ordered).nonzero()[0]
    n_equal = np.diff(n_below, append=len(column))
    return ordered[n_below], mid_rank(n_below, n_equal, len(column))


@dataclass(eq=False, repr=False, kw_only=True)
class RankScaler(Transformer):
    """Replaces each value by its rank among the training values, which tames heavy tails.

    output_distribution: "uniform" gives ranks from 0 to 1, and "normal" gives normal scores.
    n_quantiles: about how many training values of a column are remembered. Between them the rank
        is interpolated, and beyond them it stays at the last one.
    """

    output_distribution: Literal["uniform", "normal"] = "uniform"
    n_quantiles: int = 1000

    allows_nan: ClassVar[bool] = True

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        check_choice("output_distribution", self.output_distribution, ("uniform", "normal"))
        grid = np.linspace(0, 1, check_count("n_quantiles", self.n_quantiles, least=2))
        self.values_: list[Floats] = []
        self.ranks_: list[Floats] = []
        for column in self._check_fit_table(X).T:
            present = column[~np.isnan(column)]
            values, ranks = mid_ranks(present if len(present) else np.zeros(1))
            if len(values) > len(grid):  # keep the value on each side of every grid point
                around = np.add.outer(ranks.searchsorted(grid), [-1, 0])
                kept = np.zeros(len(ranks), dtype=bool)
                kept[np.clip(around, 0, len(ranks) - 1)] = True
                values, ranks = values[kept], ranks[kept]
            if self.output_distribution == "normal":
                ranks = np.array(list(map(NormalDist().inv_cdf, ranks.tolist())))
            self.values_.append(values)
            self.ranks_.append(ranks)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        columns = zip(table.T, self.values_, self.ranks_, strict=True)
        ranked = np.column_stack([np.interp(x, values, ranks) for x, values, ranks in columns])
        ranked[np.isnan(table)] = np.nan
        return ranked


@dataclass(eq=False, repr=False, kw_only=True)
class MedianImputer(Transformer):
    """Fills NaN with the column's training median, or with 0 if the column had no value.

    add_indicator: append a 0/1 flag for each column that had a gap in training.
    """

    add_indicator: bool = False

    allows_nan: ClassVar[bool] = True

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        table = self._check_fit_table(X)
        present = (column[~np.isnan(column)] for column in table.T)
        self.statistics_: Floats = np.array([np.median(v) if len(v) else 0.0 for v in present])
        has_gap = np.isnan(table).any(axis=0)
        self.flagged_: Ints = np.flatnonzero(has_gap & self.add_indicator)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        absent = np.isnan(table)
        return np.hstack([np.where(absent, self.statistics_, table), absent[:, self.flagged_]])

    def _names_out(self, names: list[str]) -> list[str]:
        return names + [f"{names[j]} is missing" for j in self.flagged_]
