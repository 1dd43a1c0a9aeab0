"""Principal component analysis (PCA).

Financial ratios overlap: a high return on assets tends to come with a high return on equity. PCA
turns the axes. The first new axis points where the rows spread most. The second is at a right angle
to it, and points where most of the remaining spread is, and so on. These axes are the *components*.
A row's position along them is its *scores*, and the first few scores can stand in for many columns.

The *covariance matrix* C says how each pair of columns varies together. The variance along a
direction v of length 1 is vᵀ·C·v. An *eigenvector* is a direction with C·v = λ·v, so the variance
along it is its *eigenvalue* λ. No direction has more variance than the eigenvector with the largest
λ. So the new axes are the eigenvectors of C.

Variance depends on units. Standardise the columns first, unless they share one unit.

>>> X = np.array([[1.0, 1], [4, 5], [7, 9]])  # three rows on one line
>>> model = fit(X, n_components=1)
>>> print(model.axes, transform(model, X).ravel().round(6))
[[0.6 0.8]] [-5.  0.  5.]
"""

from typing import NamedTuple

import numpy as np


class Components(NamedTuple):
    mean: np.ndarray  # (columns,)
    axes: np.ndarray  # (components, columns): one axis in each row, of length 1
    variances: np.ndarray  # (components,): the variance along each axis


def scatter_matrix(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """(X - mean)ᵀ·(X - mean). Cell (i, j) is the sum of centred column i times centred column j."""
    centred = X - mean
    return centred.T @ centred


def covariance(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The covariance matrix of the n rows of X: C = (X - mean)ᵀ·(X - mean) / (n - 1)."""
    return scatter_matrix(X, mean) / (len(X) - 1)


def principal_axes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A covariance matrix's eigenvalues, largest first; and its eigenvectors, one in each row.

    `np.linalg.eigh` gives the smallest eigenvalue first, and an eigenvector in each column. Either
    sign of an eigenvector will do.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    axes = eigenvectors.T
    return eigenvalues[::-1], axes[::-1]


def stable_signs(axes: np.ndarray) -> np.ndarray:
    """v and -v are the same axis. Choose the one whose entry of largest size is positive.

    If several entries have that size, to 8 decimals, the first of them decides.
    """
    largest = np.abs(axes).round(8).argmax(axis=1)
    signs = np.sign(axes[np.arange(len(axes)), largest])  # one entry from each row
    return axes * signs[:, None]


def components_for(share: float, shares: np.ndarray) -> int:
    """The fewest leading components whose `shares` of the variance add up to more than `share`.

    If even all of them do not, the answer is all of them.
    """
    so_far = np.cumsum(shares)
    too_few = int((so_far <= share).sum())
    return min(too_few + 1, len(shares))


def fit(X: np.ndarray, n_components: int | float = 0.95) -> Components:
    """The mean, the leading axes with stable signs, and their variances.

    An int `n_components` is the number of axes to keep. A float is the share of variance to keep.
    """
    # 1. Measure how the columns vary together.
    mean = X.mean(axis=0)
    matrix = covariance(X, mean)
    # 2. Find the directions of most variance.
    variances, axes = principal_axes(matrix)
    # 3. Keep the first few.
    if isinstance(n_components, float):
        n_components = components_for(n_components, variances / variances.sum())
    return Components(mean, stable_signs(axes[:n_components]), variances[:n_components])


def transform(model: Components, X: np.ndarray) -> np.ndarray:
    """The scores, of shape (rows, components): how far each row is from the mean, along each axis.

    scores = (X - mean)·axesᵀ
    """
    return (X - model.mean) @ model.axes.T


def inverse_transform(model: Components, scores: np.ndarray) -> np.ndarray:
    """Back from scores to columns: scores·axes + mean. What the dropped axes held is lost."""
    return scores @ model.axes + model.mean
