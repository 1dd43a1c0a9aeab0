"""Where a sampler's new rows come from. Each function runs a copy of the sampler on X and y."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_vector
from minirisk.engine.arrays import Floats, Ints
from minirisk.engine.neighbors import distance_sums, nearest_others
from minirisk.estimators.base import clone
from minirisk.estimators.sampler import Sampler
from minirisk.estimators.smote import Interpolator, WeightedSMOTE
from minirisk.explain.style import (
    COLOURS,
    GREY,
    Names,
    axes,
    draw_lines,
    finish,
    frame_rows,
    ring_row,
    scatter,
    scatter_classes,
    tint,
    two_columns,
)
from minirisk.output.text import Text, format_head, names_for
from minirisk.textbook.smote import seed_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RING_AREA = 150.0  # of a seed of average weight, in square points


def seed_weights_text(
    sampler: Interpolator, X: ArrayLike, y: ArrayLike, *, max_rows: int | None = 20
) -> Text:
    """For each class that grows, each seed's weight W and the rows that it made.

    Weighted SMOTE also shows D, ND and RND. D is in standard deviations, unless the sampler has
    `standardize=False`.
    """
    copy, _ = _run(sampler, X, y)
    labels = check_vector(y)
    n_made = np.bincount(copy.seeds_, minlength=len(labels))
    parts = []
    for label in copy.k_neighbors_:
        members = np.flatnonzero(labels == label)
        working = {"W": copy.seed_weights_[members]}
        if type(copy) is WeightedSMOTE:
            working = seed_table(distance_sums(_points(copy, X, members)))._asdict()
        rows = zip(members, *working.values(), n_made[members])
        table = format_head(["row", *working, "rows made"], rows, max_rows)
        parts.append(f"class {label}: {n_made[members].sum()} new rows\n{table}")
    return Text("\n\n".join(parts) or "no class needs new rows")


def new_rows_text(
    sampler: Interpolator,
    X: ArrayLike,
    y: ArrayLike,
    *,
    names: Names = None,
    max_rows: int | None = 20,
) -> Text:
    """Each new row, with the row numbers of its seed and partner, and the step u between them."""
    copy, new_rows = _run(sampler, X, y)
    header = ["seed", "partner", "u", *names_for(new_rows.shape[1], names, copy)]
    rows = zip(copy.seeds_, copy.partners_, copy.steps_, *new_rows.T)
    return Text(format_head(header, rows, max_rows))


def plot_resampling(
    sampler: Sampler,
    X: ArrayLike,
    y: ArrayLike,
    *,
    n_new: int | None = None,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows of a two-column table: kept, dropped and new, with a line from seed to partner.

    A seed has a ring whose area follows its weight. `n_new` shows only the first new rows.
    """
    table = two_columns(X)
    labels = check_vector(y, len(table))
    copy = clone(sampler)
    resampled, _ = copy.fit_resample(X, y)
    is_kept = np.isin(np.arange(len(table)), copy.sample_indices_)
    ax = axes(ax)
    frame_rows(ax, table)
    scatter_classes(ax, table, labels, classes, is_kept.astype(float))
    if not is_kept.all():
        scatter(ax, table[~is_kept], 16, facecolor="none", edgecolor=GREY, label="dropped")
    if isinstance(copy, Interpolator) and len(copy.seeds_):
        seeds = np.flatnonzero(copy.seed_weights_)
        could_seed = np.isin(labels, labels[seeds])
        areas = RING_AREA * copy.seed_weights_[seeds] / copy.seed_weights_[could_seed].mean()
        ring = {"facecolor": tint(COLOURS[2]), "edgecolor": COLOURS[2], "zorder": 0.5}
        scatter(ax, table[seeds], areas, label="seed weight", **ring)
        pairs = np.unique([copy.seeds_[:n_new], copy.partners_[:n_new]], axis=1)
        draw_lines(ax, table[pairs[0]], table[pairs[1]], color=GREY, linewidth=0.5)
        new_rows = np.asarray(resampled, dtype=float)[len(copy.sample_indices_) :]
        _draw_new_rows(ax, new_rows[:n_new], "new")
    across, up = names_for(2, names, copy)
    return finish(ax, across, up, type(sampler).__name__)


def plot_new_row(
    sampler: Interpolator,
    X: ArrayLike,
    y: ArrayLike,
    number: int = 0,
    *,
    made: bool = True,
    close_up: bool = False,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """How one new row is made: its seed, the seed's neighbours, the partner and the step.

    number: which new row, from 0. Those made before it are drawn too.
    made: False stops before the partner is drawn.
    close_up: show only the seed's surroundings, with both axes on the sampler's scale.
    """
    table = two_columns(X)
    labels = check_vector(y, len(table))
    copy, new_rows = _run(sampler, X, y)
    if not 0 <= number < len(new_rows):
        raise ValueError(f"the sampler made {len(new_rows)} rows, so it has no number {number}")
    seed = copy.seeds_[number]
    members = np.flatnonzero(labels == labels[seed])
    k = copy.k_neighbors_[labels[seed].item()]
    (nearest,) = nearest_others(_points(copy, X, members), members.searchsorted([seed]), k)
    neighbours = table[members[nearest]]
    ax = axes(ax)
    frame_rows(ax, table)
    scatter_classes(ax, table, labels, classes)
    _draw_new_rows(ax, new_rows[:number], "earlier new rows")
    draw_lines(ax, table[[seed] * k], neighbours, color=GREY, linewidth=0.9)
    ring_row(ax, table[seed], "seed")
    ring = {"facecolor": "none", "edgecolor": COLOURS[2], "linewidth": 1.2}
    scatter(ax, neighbours, RING_AREA, label="neighbours", **ring)
    if made:
        draw_lines(ax, table[[seed]], table[[copy.partners_[number]]], color="black", lw=1.6)
        star = {"marker": "*", "color": COLOURS[4], "edgecolor": "black", "linewidth": 0.7}
        scatter(ax, new_rows[[number]], 150, label="new row", zorder=6, **star)
    if close_up:
        deviations = np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), 1.0)
        unit = deviations if copy.standardize else np.ones(2)
        group = np.vstack([table[seed], neighbours])
        middle = (group.min(axis=0) + group.max(axis=0)) / 2
        reach = 0.6 * (np.ptp(group, axis=0) / unit).max() or 0.5
        frame_rows(ax, middle + np.outer([-reach, reach], unit))
        ax.set_aspect(unit[0] / unit[1])
    return finish(ax, *names_for(2, names, copy))


def _run(sampler: Interpolator, X: ArrayLike, y: ArrayLike) -> tuple[Interpolator, Floats]:
    """A fitted copy of the sampler, and the rows that it made."""
    if not isinstance(sampler, Interpolator):
        raise ValueError(f"a {type(sampler).__name__} makes no rows, so it has no seeds")
    copy = clone(sampler)
    resampled, _ = copy.fit_resample(X, y)
    return copy, np.asarray(resampled)[len(copy.sample_indices_) :]


def _points(sampler: Interpolator, X: ArrayLike, members: Ints) -> Floats:
    """The rows of one class, in the coordinates where the sampler measures distance."""
    table, _ = sampler._as_numbers(X)
    points, _ = sampler._points(table, members, members)
    return points


def _draw_new_rows(ax: Axes, rows: Floats, label: str) -> None:
    if len(rows):
        scatter(ax, rows, 10, marker="x", linewidth=0.8, color="black", zorder=3, label=label)
