"""PCA's covariance matrix, eigenvalues and axes, and the rows as it sees them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_numbers, check_table, check_vector, column_names
from minirisk.estimators.pca import PCA
from minirisk.explain.style import (
    COLOURS,
    GREY,
    Names,
    axes,
    draw_lines,
    finish,
    scatter,
    scatter_classes,
    two_columns,
)
from minirisk.output.text import Text, format_table, names_for
from minirisk.textbook.pca import Components, covariance, inverse_transform, transform

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def pca_text(pca: PCA, X: ArrayLike, *, names: Names = None) -> Text:
    """The means and covariance of the rows that `pca` was fitted on, and each axis that it kept."""
    table = pca._check_table(X)
    titles = names_for(table.shape[1], names, pca)
    matrix = zip(titles, pca.mean_, *covariance(table, pca.mean_))
    numbers = range(1, pca.n_components_ + 1)
    shares = pca.explained_variance_ratio_
    kept = zip(numbers, pca.explained_variance_, shares, shares.cumsum(), *pca.components_.T)
    return Text(
        f"means and covariance\n{format_table(['', 'mean', *titles], matrix)}\n\n"
        f"eigenvalues and axes\n"
        f"{format_table(['axis', 'eigenvalue', 'share', 'so far', *titles], kept)}"
    )


def plot_scree(pca: PCA, *, ax: Axes | None = None) -> Axes:
    """Each kept component's share of the variance, and their running total."""
    pca._check_fitted()
    shares = pca.explained_variance_ratio_
    numbers = np.arange(1, len(shares) + 1)
    ax = axes(ax)
    ax.bar(numbers, shares, color=COLOURS[2], label="each")
    ax.plot(numbers, shares.cumsum(), "o-", color="black", markersize=4, label="so far")
    ax.set_xticks(numbers[:: 1 + len(numbers) // 15])
    return finish(ax, "component", "share of the variance")


def plot_projection(
    pca: PCA,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows' scores on the first two components, marked by class if `y` is given."""
    scores = pca.transform(X)[:, :2]
    if scores.shape[1] < 2:
        raise ValueError("this plot needs 2 components, but the PCA kept 1")
    ax = axes(ax)
    if y is None:
        scatter(ax, scores, color=COLOURS[0])
    else:
        scatter_classes(ax, scores, check_vector(y, len(scores)), classes)
    first, second = (f"{share:.1%} of the variance" for share in pca.explained_variance_ratio_[:2])
    return finish(ax, f"component 1 ({first})", f"component 2 ({second})")


def plot_principal_axes(
    pca: PCA, X: ArrayLike, *, names: Names = None, ax: Axes | None = None
) -> Axes:
    """A two-column table, with each axis drawn two standard deviations to either side."""
    table = two_columns(pca._check_table(X))
    ax = axes(ax)
    scatter(ax, table, color=GREY, linewidth=0)
    for number, (axis, variance) in enumerate(zip(pca.components_, pca.explained_variance_)):
        ends = pca.mean_ + np.outer([-2, 2], axis * np.sqrt(variance))
        dashes = "--" if number else "-"
        ax.plot(*ends.T, dashes, color=COLOURS[2 + number], lw=2.2, label=f"axis {number + 1}")
    ax.set_aspect("equal", adjustable="datalim")  # so that a right angle looks like one
    return finish(ax, *names_for(2, names, pca))


def plot_direction(
    X: ArrayLike, direction: ArrayLike, *, names: Names = None, ax: Axes | None = None
) -> Axes:
    """The rows of a two-column table, each projected onto a line through their mean."""
    table = two_columns(check_table(X))
    axis = check_numbers(direction, 2, "direction")
    if not axis.any():
        raise ValueError("direction must not be (0, 0)")
    mean = table.mean(axis=0)
    line = Components(mean, axis[None] / np.linalg.norm(axis), variances=np.ones(1))
    projected = inverse_transform(line, transform(line, table))
    ax = axes(ax)
    draw_lines(ax, table, projected, color="0.75", linewidth=0.6, label="what is lost")
    scatter(ax, table, color=GREY, linewidth=0, label="row")
    reach = 1.05 * np.linalg.norm(table - mean, axis=1).max()
    ends = inverse_transform(line, np.array([[-reach], [reach]]))
    ax.plot(*ends.T, color=COLOURS[2], linewidth=1)
    scatter(ax, projected, 12, color=COLOURS[2], linewidth=0, zorder=3, label="projection")
    ax.update_datalim([mean - reach, mean + reach])  # one view for all directions
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    return finish(ax, *names_for(2, column_names(X) if names is None else names))
