"""Principal component analysis: turn the axes so that the first few hold most of the variance."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from minirisk.arrays import Floats, blocks, ratio
from minirisk.base import Transformer
from minirisk.checks import check_count, check_number, check_table, is_share


def column_means(X: Floats) -> Floats:
    """The mean of each column. A second pass removes the first one's rounding."""
    rough = X[:: 1 + len(X) // 1000].mean(axis=0)
    left_over = sum(np.einsum("ij->j", X[rows] - rough) for rows in _row_blocks(X))
    return rough + left_over / len(X)


def covariance(X: Floats, mean: Floats) -> Floats:
    """The (columns, columns) covariance matrix of the n rows of X, whose column means are `mean`.

        C = (X - mean)ᵀ (X - mean) / (n - 1)

    Centre first: subtracting afterwards loses every digit of a column that lies far from 0.
    """
    centred_blocks = (X[rows] - mean for rows in _row_blocks(X))
    return np.divide(sum(centred.T @ centred for centred in centred_blocks), len(X) - 1)


def principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of a covariance matrix, largest first, and the matching axes, one per *row*.

    `np.linalg.eigh` gives the eigenvalues smallest first, with the axes as columns. An eigenvalue
    is the variance along its axis. An axis's sign is free here; `stable_signs` fixes it.
    """
    variances, axes = np.linalg.eigh(covariance)
    return variances[::-1], axes.T[::-1]


def stable_signs(axes: Floats) -> Floats:
    """Flip each axis so that its largest loading (the first, of near equals) is positive."""
    sizes = np.abs(axes)
    largest = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-8)).argmax(axis=1)
    return axes * np.sign(axes[np.arange(len(axes)), largest])[:, None]


def components_for(share: float, ratios: Floats) -> int:
    """The fewest components whose `ratios` of the variance add up to more than `share`."""
    return min(int(ratios.cumsum().searchsorted(share, side="right")) + 1, len(ratios))


def _covariance_and_basis(X: Floats, mean: Floats) -> tuple[Floats, Floats | None]:
    """With more columns than rows, the covariance is taken in a basis of the space they span."""
    with np.errstate(over="ignore", invalid="ignore"):
        if X.shape[1] <= len(X):
            matrix, basis = covariance(X, mean), None
        else:
            basis = np.linalg.qr((X - mean).T)[0]
            matrix = covariance((X - mean) @ basis, np.zeros(len(X)))
    if not np.isfinite(matrix).all():
        raise ValueError("X's variance is too large for float64; scale its columns first")
    return matrix, basis


def _row_blocks(X: Floats) -> list[slice]:
    return list(blocks(len(X), max(50_000 // X.shape[1], 4 * X.shape[1])))


@dataclass(eq=False, repr=False)
class PCA(Transformer):
    """`n_components` is a count or, as a float, a share of the variance to keep.

    `whiten` scales each score to variance 1. PCA does not scale the columns: see `StandardScaler`.
    """

    n_components: int | float | None = None
    _: KW_ONLY
    whiten: bool = False

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._check_fit_table(X)
        if len(X) < 2:
            raise ValueError("PCA needs at least 2 rows, but X has 1 sample")
        self.mean_ = column_means(X)
        matrix, basis = _covariance_and_basis(X, self.mean_)
        variances, axes = principal_axes(matrix)
        variances = np.maximum(variances, 0)
        ratios = ratio(variances, variances.sum(), otherwise=0.0)
        self.n_components_ = kept = self._count(ratios)
        axes = axes[:kept] if basis is None else axes[:kept] @ basis.T
        self.components_ = np.ascontiguousarray(stable_signs(axes))
        self.explained_variance_, self.explained_variance_ratio_ = variances[:kept], ratios[:kept]
        return self

    def _count(self, ratios: Floats) -> int:
        if self.n_components is None:
            return len(ratios)
        if is_share(self.n_components):
            share = check_number("n_components", self.n_components, 1, positive=True)
            return components_for(share, ratios)
        if check_count("n_components", self.n_components) > len(ratios):
            raise ValueError(
                f"n_components={self.n_components} is more than X's rows or columns, {len(ratios)}"
            )
        return int(self.n_components)

    def _spread(self) -> Floats:
        """What whitening divides by. An axis with no variance beyond rounding is left alone."""
        variances = self.explained_variance_
        return np.sqrt(np.where(self.whiten & (variances > 1e-15 * variances[0]), variances, 1.0))

    def transform(self, X: Any) -> Floats:
        """scores = (X - mean) · axesᵀ."""
        X = self._check_table(X)
        axes, scores = self.components_.T / self._spread(), np.empty((len(X), self.n_components_))
        for rows in _row_blocks(X):
            np.matmul(X[rows] - self.mean_, axes, out=scores[rows])
        return scores

    def inverse_transform(self, X: Any) -> Floats:
        self._check_fitted()
        scores = check_table(X)
        if scores.shape[1] != self.n_components_:
            raise ValueError(f"X has {scores.shape[1]} scores a row, not {self.n_components_}")
        return (scores * self._spread()) @ self.components_ + self.mean_
