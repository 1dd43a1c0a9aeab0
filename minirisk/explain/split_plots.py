"""The search for one node's split, as pictures of gain against threshold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_vector
from minirisk.engine.arrays import Floats
from minirisk.explain.regions import draw_box
from minirisk.explain.shown_tree import LARGEST_THRESHOLD, Split
from minirisk.explain.splits import Candidate, Search, SplitModel, search_node
from minirisk.explain.style import (
    COLOURS,
    GREY,
    Box,
    Names,
    axes,
    finish,
    frame_rows,
    scatter,
    scatter_classes,
    two_columns,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAIN_COLOUR = COLOURS[2]


def plot_gains(
    model: SplitModel,
    X: ArrayLike,
    y: ArrayLike,
    node: int = 0,
    *,
    tree: int = 0,
    feature: int | None = None,
    sample_weight: ArrayLike | None = None,
    names: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The gain of every threshold of one feature at `node`; by default, of the one that was chosen.

    X and y are the rows that the model was fitted on.
    """
    search = search_node(model, X, y, node, tree, sample_weight, names)
    if not search.candidates:
        raise ValueError(f"node {node} has no candidates, because all its rows are alike")
    chosen = _chosen(search)
    if feature is None:
        feature = (chosen or search.candidates[0]).split.feature
    if not 0 <= feature < search.X.shape[1]:
        raise ValueError(f"feature must be from 0 to {search.X.shape[1] - 1}, not {feature}")
    ax = axes(ax)
    ax.plot(*_gain_curve(search, feature), ".-", color=GAIN_COLOUR, label="candidates")
    if chosen and chosen.split.feature == feature:
        if chosen.split.threshold < LARGEST_THRESHOLD:
            ax.plot(chosen.split.threshold, chosen.gain, "o", color="black", label="chosen")
        else:
            ax.axhline(chosen.gain, color="black", label="chosen: known against missing")
    return finish(ax, f"threshold of {search.tree.names[feature]}", "gain")


def plot_split(
    model: SplitModel,
    X: ArrayLike,
    y: ArrayLike,
    node: int = 0,
    *,
    tree: int = 0,
    instead: tuple[int, float] | None = None,
    sample_weight: ArrayLike | None = None,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """A node's rows and its cut, with each column's gains drawn along that column's axis.

    The model is a classifier, fitted on the two columns of X. `instead=(feature, threshold)` shows
    that feature's nearest candidate in place of the chosen one.
    """
    search = search_node(model, X, y, node, tree, sample_weight, names)
    table = two_columns(search.X)
    if not search.tree.classes:
        raise ValueError("this plot marks the rows by class; for a regressor, use plot_gains")
    if ax is None:
        ax = axes(None, (5.8, 5.6))
        ax.set_position((0.13, 0.1, 0.64, 0.64))  # the automatic layout would cut the strips
    view = frame_rows(ax, table)
    # 1. The node's own rectangle is white, and the splits made before it are grey lines.
    boxes = search.tree.boxes(view)
    draw_box(ax, view, facecolor="0.92", zorder=0)
    draw_box(ax, boxes[node], facecolor="white", zorder=0)
    for earlier in search.tree.split_nodes(until=node):
        if earlier != node:
            draw_cut(ax, search.tree.split_at(earlier), boxes[earlier], GREY)
    scatter(ax, table[~search.in_node], 8, color="0.7", linewidth=0)
    sizes = gradient_sizes(search.statistics[0]) if search.tree.is_boosted else np.ones(len(table))
    scatter_classes(ax, table, check_vector(y, len(table)), classes, sizes * search.in_node)
    # 2. A strip above has the gains of the first column, and one on the right has the second's.
    above = ax.inset_axes((0, 1.04, 1, 0.26), xlim=ax.get_xlim(), xticks=[], ylabel="gain")
    beside = ax.inset_axes((1.04, 0, 0.26, 1), ylim=ax.get_ylim(), yticks=[], xlabel="gain")
    thresholds, gains = _gain_curve(search, 0)
    above.plot(thresholds, gains, ".-", color=GAIN_COLOUR, linewidth=1, markersize=2.5)
    thresholds, gains = _gain_curve(search, 1)
    beside.plot(gains, thresholds, ".-", color=GAIN_COLOUR, linewidth=1, markersize=2.5)
    all_gains = [0.0, *(each.gain for each in search.candidates)]
    limits = min(all_gains), 1.15 * max(all_gains) or 1.0
    above.set_ylim(limits)
    beside.set_xlim(limits)
    above.locator_params(axis="y", nbins=2)
    beside.locator_params(axis="x", nbins=2)
    for strip in (above, beside):
        strip.spines[["top", "right"]].set_visible(False)
    # 3. The cut runs on into its strip, up to its gain.
    shown = _chosen(search) if instead is None else _nearest(search, *instead)
    if shown is not None:
        draw_cut(ax, shown.split, boxes[node], "black", "chosen" if shown.is_chosen else "tried")
        stem = [shown.split.threshold] * 2, [0, shown.gain]
        if shown.split.feature == 0:
            above.plot(*stem, "o-", color="black", markevery=[1], markersize=5)
        else:
            beside.plot(*reversed(stem), "o-", color="black", markevery=[1], markersize=5)
    return finish(ax, *search.tree.names)


def gradient_sizes(g: Floats) -> Floats:
    """Mark sizes that follow |g|. The log-loss has |g| < 1, so its rounds share one scale."""
    return 0.15 + 4 * np.abs(g) / max(np.abs(g).max(), 1.0)


def draw_cut(ax: Axes, split: Split, box: Box, colour: str, label: str | None = None) -> None:
    """The line that parts a node's rectangle."""
    left, right = split.halves(box)
    ax.plot(*zip(right.low, left.high), color=colour, linewidth=1.5, label=label, zorder=1.5)


def _chosen(search: Search) -> Candidate | None:
    return next((each for each in search.candidates if each.is_chosen), None)


def _nearest(search: Search, feature: int, threshold: float) -> Candidate:
    of_feature = [each for each in search.candidates if each.split.feature == feature]
    if not of_feature:
        raise ValueError(f"feature {feature} has no candidates at this node")
    return min(of_feature, key=lambda each: abs(each.split.threshold - threshold))


def _gain_curve(search: Search, feature: int) -> tuple[list[float], list[float]]:
    """A feature's rising thresholds, and their gains with missing values on the better side."""
    best: dict[float, float] = {}
    for each in search.candidates:
        if each.split.feature == feature and each.split.threshold < LARGEST_THRESHOLD:
            best.setdefault(each.split.threshold, each.gain)
    thresholds = sorted(best)
    return thresholds, [best[threshold] for threshold in thresholds]
