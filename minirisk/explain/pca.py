"""PCA's covariance matrix, eigenvalues and axes, and the rows as it sees them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from minirisk.checks import check_vector
from minirisk.estimators.pca import PCA
from minirisk.explain.style import (
    COLOURS,
    GREY,
    axes,
    finish,
    scatter,
    scatter_classes,
    two_columns,
)
from minirisk.output.text import format_table, names_for
from minirisk.textbook.pca import covariance

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def pca_text(pca: PCA, X: Any, *, names: Any = None) -> str:
    """The means and covariance of the rows that `pca` was fitted on, and each axis that it kept."""
    X = pca._check_table(X)
    names, shares = names_for(X.shape[1], names, pca), pca.explained_variance_ratio_
    matrix = zip(names, pca.mean_, *covariance(X, pca.mean_))
    numbers = range(1, pca.n_components_ + 1)
    kept = zip(numbers, pca.explained_variance_, shares, shares.cumsum(), *pca.components_.T)
    return (
        f"means and covariance\n{format_table(['', 'mean', *names], matrix)}\n\n"
        f"eigenvalues and axes\n"
        f"{format_table(['axis', 'eigenvalue', 'share', 'so far', *names], kept)}"
    )


def plot_scree(pca: PCA, *, ax: Axes | None = None) -> Axes:
    """Each kept component's share of the variance, and their running total."""
    pca._check_fitted()
    ax, shares = axes(ax), pca.explained_variance_ratio_
    numbers = np.arange(1, len(shares) + 1)
    ax.bar(numbers, shares, color=COLOURS[0], label="each")
    ax.plot(numbers, shares.cumsum(), "o-", color=COLOURS[1], markersize=4, label="so far")
    ax.set_xticks(numbers[:: 1 + len(numbers) // 15])
    return finish(ax, "component", "share of the variance")


def plot_projection(pca: PCA, X: Any, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """The rows' scores on the first two components, marked by class if `y` is given."""
    scores = pca.transform(X)[:, :2]
    if scores.shape[1] < 2:
        raise ValueError("this plot needs 2 components, but the PCA kept 1")
    ax = axes(ax)
    if y is None:
        scatter(ax, scores, color=COLOURS[0])
    else:
        scatter_classes(ax, scores, check_vector(y, len(scores)))
    first, second = (f"{share:.1%} of the variance" for share in pca.explained_variance_ratio_[:2])
    return finish(ax, f"component 1 ({first})", f"component 2 ({second})")


def plot_principal_axes(pca: PCA, X: Any, *, names: Any = None, ax: Axes | None = None) -> Axes:
    """A two-column table, with each axis drawn two standard deviations to either side."""
    X = two_columns(pca._check_table(X))
    ax = axes(ax)
    scatter(ax, X, color=GREY)
    for i, (axis, variance) in enumerate(zip(pca.components_, pca.explained_variance_)):
        ends = pca.mean_ + np.outer([-2, 2], axis * np.sqrt(variance))
        ax.plot(*ends.T, ["-", "--"][i], color=COLOURS[i], label=f"axis {i + 1}")
    ax.set_aspect("equal", adjustable="datalim")  # so that a right angle looks like one
    return finish(ax, *names_for(2, names, pca))
