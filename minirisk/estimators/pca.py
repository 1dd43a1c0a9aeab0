"""Principal component analysis. `textbook/pca.py` has the algorithm.

This version works through the rows in blocks, and also takes more columns than rows.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_count, check_number, check_table, is_share
from minirisk.engine.arrays import Floats, blocks, ratio
from minirisk.estimators.base import Transformer, all_or_nothing
from minirisk.textbook import pca


@dataclass(eq=False, repr=False)
class PCA(Transformer):
    """Turns the axes so that the first few hold most of the variance. It does not scale columns.

    n_components: the number of components, or as a float, the share of the variance to keep.
        None keeps them all.
    whiten: scale each score to variance 1.
    """

    n_components: int | float | None = None
    _: KW_ONLY
    whiten: bool = False

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        table = self._check_fit_table(X)
        if len(table) < 2:
            raise ValueError("PCA needs at least 2 rows, but X has 1 sample")
        self.mean_: Floats = _column_means(table)
        matrix, basis = _covariance_and_basis(table, self.mean_)
        variances, axes = pca.principal_axes(matrix)
        variances = np.maximum(variances, 0)
        shares = ratio(variances, variances.sum(), otherwise=0.0)
        kept = self.n_components_ = self._count(shares)
        axes = axes[:kept] if basis is None else axes[:kept] @ basis.T
        self.components_: Floats = np.ascontiguousarray(pca.stable_signs(axes))
        self.explained_variance_: Floats = variances[:kept]
        self.explained_variance_ratio_: Floats = shares[:kept]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The scores of each row."""
        table = self._check_table(X)
        model = self._with_axes(self.components_ / self._spread())
        scores = np.empty((len(table), self.n_components_))
        for rows in _row_blocks(table):
            scores[rows] = pca.transform(model, table[rows])
        return scores

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Back from scores to the original columns."""
        self._check_fitted()
        scores = check_table(X)
        if scores.shape[1] != self.n_components_:
            raise ValueError(f"X has {scores.shape[1]} scores a row, not {self.n_components_}")
        return pca.inverse_transform(self._with_axes(self.components_ * self._spread()), scores)

    def _count(self, shares: Floats) -> int:
        if self.n_components is None:
            return len(shares)
        if is_share(self.n_components):
            share = check_number("n_components", self.n_components, 1, positive=True)
            return pca.components_for(share, shares)
        if check_count("n_components", self.n_components) > len(shares):
            raise ValueError(
                f"n_components={self.n_components} is more than X's rows or columns, {len(shares)}"
            )
        return int(self.n_components)

    def _spread(self) -> Floats:
        """What whitening divides each axis by. An axis with no real variance is left alone."""
        variances = self.explained_variance_[:, None]
        if not self.whiten:
            return np.ones_like(variances)
        return np.sqrt(np.where(variances > 1e-15 * variances[0], variances, 1.0))

    def _with_axes(self, axes: Floats) -> pca.Components:
        return pca.Components(self.mean_, np.asfortranarray(axes), self.explained_variance_)

    def _names_out(self, names: list[str]) -> list[str]:
        return [f"pca{i}" for i in range(self.n_components_)]


def _column_means(X: Floats) -> Floats:
    """The mean of each column. A second pass removes the first one's rounding."""
    rough = X[:: 1 + len(X) // 1000].mean(axis=0)
    left_over = sum(np.einsum("ij->j", X[rows] - rough) for rows in _row_blocks(X))
    return rough + left_over / len(X)


def _covariance_and_basis(X: Floats, mean: Floats) -> tuple[Floats, Floats | None]:
    """With more columns than rows, the covariance is taken in a basis of the space they span."""
    with np.errstate(over="ignore", invalid="ignore"):
        if X.shape[1] <= len(X):
            basis = None
            scatter = sum(pca.scatter_matrix(X[rows], mean) for rows in _row_blocks(X))
            matrix = np.divide(scatter, len(X) - 1)
        else:
            basis = np.linalg.qr((X - mean).T)[0]
            matrix = pca.covariance((X - mean) @ basis, np.zeros(len(X)))
    if not np.isfinite(matrix).all():
        raise ValueError("X's variance is too large for float64; scale its columns first")
    return matrix, basis


def _row_blocks(X: Floats) -> list[slice]:
    return list(blocks(len(X), max(50_000 // X.shape[1], 4 * X.shape[1])))
