"""Where a sampler's new rows come from. Each function runs a copy of the sampler on X and y."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_vector
from minirisk.engine.neighbors import distance_sums
from minirisk.estimators.base import clone
from minirisk.estimators.sampler import Sampler
from minirisk.estimators.smote import Interpolator, WeightedSMOTE
from minirisk.explain.style import (
    COLOURS,
    GREY,
    axes,
    finish,
    scatter,
    scatter_classes,
    two_columns,
)
from minirisk.output.text import format_head, names_for
from minirisk.textbook.smote import seed_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def seed_weights_text(
    sampler: Interpolator, X: ArrayLike, y: ArrayLike, *, max_rows: int | None = 20
) -> str:
    """For each class that grows, each seed's weight W and the rows that it made.

    Weighted SMOTE also shows D, ND and RND. D is in standard deviations, unless the sampler has
    `standardize=False`.
    """
    if not isinstance(sampler, Interpolator):
        raise ValueError(f"a {type(sampler).__name__} makes no rows, so it has no seed weights")
    sampler = clone(sampler).fit(X, y)
    labels = check_vector(y)
    made = np.bincount(sampler.seeds_, minlength=len(labels))
    parts = []
    for label in sampler.k_neighbors_:
        members = (labels == label).nonzero()[0]
        working = {"W": sampler.seed_weights_[members]}
        if type(sampler) is WeightedSMOTE:
            points, _ = sampler._points(sampler._as_numbers(X)[0], members, members)
            working = seed_table(distance_sums(points))._asdict()
        rows = zip(members, *working.values(), made[members])
        text = format_head(["row", *working, "rows made"], rows, max_rows)
        parts.append(f"class {label}: {made[members].sum()} new rows\n{text}")
    return "\n\n".join(parts) or "no class needs new rows"


def new_rows_text(
    sampler: Interpolator, X: Any, y: Any, *, names: Any = None, max_rows: int | None = 20
) -> str:
    """Each new row, with the row numbers of its seed and partner, and the step u between them."""
    sampler = clone(sampler)
    new = np.asarray(sampler.fit_resample(X, y)[0])[len(sampler.sample_indices_) :]
    header = ["seed", "partner", "u", *names_for(new.shape[1], names, sampler)]
    return format_head(
        header, zip(sampler.seeds_, sampler.partners_, sampler.steps_, *new.T), max_rows
    )


def plot_resampling(
    sampler: Sampler, X: Any, y: Any, *, names: Any = None, ax: Axes | None = None
) -> Axes:
    """The rows of a two-column table: kept, dropped and new, with a line from seed to partner."""
    ax, sampler = axes(ax), clone(sampler)
    table, labels = map(np.asarray, sampler.fit_resample(X, y))
    X, kept = two_columns(X), sampler.sample_indices_
    if len(dropped := np.delete(X, kept, axis=0)):
        scatter(ax, dropped, facecolor="none", edgecolor=GREY, label="dropped")
    if isinstance(sampler, Interpolator) and len(sampler.seeds_):
        pairs = np.unique([sampler.seeds_, sampler.partners_], axis=1)
        ax.plot(X[pairs, 0], X[pairs, 1], color=GREY, linewidth=0.5, zorder=0)
        scatter(ax, table[len(kept) :], 8, marker="x", lw=0.7, color="black", label="new")
        seeds = X[np.unique(sampler.seeds_)]
        scatter(ax, seeds, 90, facecolor="none", edgecolor=COLOURS[1], label="seed")
    scatter_classes(ax, table[: len(kept)], labels[: len(kept)])
    across, up = names_for(2, names, sampler)
    return finish(ax, across, up, type(sampler).__name__)
