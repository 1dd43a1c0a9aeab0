"""Column-by-column transformers. Each learns from the training rows only, and accepts NaN."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np

from minirisk.arrays import Floats, starts_a_run
from minirisk.base import Transformer
from minirisk.checks import check_choice, check_count


def mean_and_scale(X: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, ignoring NaN. A constant column has scale 1.

    Working from a value of the column makes a constant one exactly zero, whatever its rounding.
    """
    absent = np.isnan(X)
    origin, n = X[0], np.full(X.shape[1], len(X))
    if absent.any():
        origin = np.nan_to_num(X[absent.argmin(axis=0), np.arange(X.shape[1])])
        n = np.maximum(n - absent.sum(axis=0), 1)
    shifted = X - origin
    shifted[absent] = 0
    shift = np.einsum("ij->j", shifted) / n
    shifted -= shift
    shifted[absent] = 0
    scale = np.sqrt(np.einsum("ij,ij->j", shifted, shifted) / n)
    for j in (~((scale > 1e-150) & (scale < 1e150))).nonzero()[0]:  # squares left float64's range
        size = np.abs(shifted[:, j]).max()
        scale[j] = size * np.linalg.norm(shifted[:, j] / size) / np.sqrt(n[j]) if size else 1
    return origin + shift, scale


@dataclass(eq=False, repr=False, kw_only=True)
class StandardScaler(Transformer):
    """z = (x - mean) / standard deviation. Either step can be turned off."""

    with_mean: bool = True
    with_std: bool = True

    allows_nan: ClassVar[bool] = True

    def fit(self, X: Any, y: Any = None) -> Self:
        self.mean_, self.scale_ = mean_and_scale(self._check_fit_table(X))
        return self

    def transform(self, X: Any) -> Floats:
        return (self._check_table(X) - self.mean_ * self.with_mean) / self.scale_**self.with_std

    def inverse_transform(self, X: Any) -> Floats:
        return self._check_table(X) * self.scale_**self.with_std + self.mean_ * self.with_mean


def mid_ranks(column: Floats) -> tuple[Floats, Floats]:
    """A column's distinct values, each with (values below + half of those equal) / n.

    >>> mid_ranks(np.array([900.0, 1, 5, 5]))
    (array([  1.,   5., 900.]), array([0.125, 0.5  , 0.875]))
    """
    ordered = np.sort(column)
    below = starts_a_run(ordered).nonzero()[0]
    return ordered[below], (below + np.diff(below, append=len(column)) / 2) / len(column)


@dataclass(eq=False, repr=False, kw_only=True)
class RankScaler(Transformer):
    """Replace each value by its rank among the training values, which tames heavy tails.

    The output is "uniform" on (0, 1) or "normal" scores. Between the `n_quantiles` remembered
    values it is interpolated, and beyond them it stays at the last rank.
    """

    output_distribution: str = "uniform"
    n_quantiles: int = 1000

    allows_nan: ClassVar[bool] = True

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("output_distribution", self.output_distribution, ("uniform", "normal"))
        grid = np.linspace(0, 1, check_count("n_quantiles", self.n_quantiles, least=2))
        self.values_, self.ranks_ = [], []
        for column in self._check_fit_table(X).T:
            present = column[~np.isnan(column)]
            values, ranks = mid_ranks(present if len(present) else np.zeros(1))
            if len(values) > len(grid):
                around = np.add.outer(ranks.searchsorted(grid), [-1, 0])
                kept = np.unique(np.clip(around, 0, len(ranks) - 1))
                values, ranks = values[kept], ranks[kept]
            if self.output_distribution == "normal":
                ranks = np.array(list(map(NormalDist().inv_cdf, ranks.tolist())))
            self.values_.append(values)
            self.ranks_.append(ranks)
        return self

    def transform(self, X: Any) -> Floats:
        X = self._check_table(X)
        ranked = np.column_stack([np.interp(*args) for args in zip(X.T, self.values_, self.ranks_)])
        ranked[np.isnan(X)] = np.nan
        return ranked


@dataclass(eq=False, repr=False, kw_only=True)
class MedianImputer(Transformer):
    """Fill NaN with the column's training median, or with 0 if it had no value.

    `add_indicator` appends a 0/1 flag for each column that had a gap in training.
    """

    add_indicator: bool = False

    allows_nan: ClassVar[bool] = True

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._check_fit_table(X)
        present = (column[~np.isnan(column)] for column in X.T)
        self.statistics_ = np.array([np.median(v) if len(v) else 0.0 for v in present])
        self.flagged_ = (np.isnan(X).any(axis=0) & self.add_indicator).nonzero()[0]
        return self

    def transform(self, X: Any) -> Floats:
        X = self._check_table(X)
        absent = np.isnan(X)
        return np.hstack([np.where(absent, self.statistics_, X), absent[:, self.flagged_]])
