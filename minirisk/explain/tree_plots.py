"""A tree as a drawing, its pruning path, and any classifier's decision regions."""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING, Any

import numpy as np

from minirisk.checks import check_vector
from minirisk.engine.criteria import ClassCriterion
from minirisk.engine.pruning import PruningPath
from minirisk.engine.trees import LEAF, Trees
from minirisk.explain.style import (
    GREY,
    axes,
    class_style,
    finish,
    literal,
    scatter_classes,
    two_columns,
)
from minirisk.explain.textbook_trees import as_estimator
from minirisk.explain.trees import one_tree, output, sides, split_at, sum_titles, sums_of, walk
from minirisk.output.text import display_width, format_cell, names_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_tree(
    model: Any, tree: int = 0, *, names: Any = None, max_depth: int = 3, ax: Axes | None = None
) -> Axes:
    """The top of a tree. A row goes left where the answer is yes."""
    model = as_estimator(model, 1 if names is None else len(names))
    nodes = one_tree(model, tree)
    names = names_for(model.n_features_in_, names, model)
    places = _places(nodes, max_depth)
    width, depth = np.max(list(places.values()), axis=0) + 1
    captions = {node: _caption(model, nodes, node, names, places) for node in places}
    longest = max(display_width(line) for lines in captions.values() for line in lines)
    tallest = max(map(len, captions.values()))
    inches = width * (0.08 * longest + 0.4), depth * (0.15 * tallest + 0.55)
    ax = axes(ax, tuple(np.clip(inches, 2, 40)))
    for node, (x, y) in places.items():
        left = int(nodes.left[node])
        if left != node and left in places:
            for child, answer in ((left, "yes"), (left + 1, "no")):
                _draw_branch(ax, (x, y), places[child], answer)
        box = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": _colour(nodes, node)}
        text = "\n".join(captions[node])
        ax.text(x, y, text, ha="center", va="center", size=8, bbox=box | {"lw": 2}, **literal())
    ax.set(xlim=(-0.6, width - 0.4), ylim=(depth - 0.6, -0.4))
    ax.set_axis_off()
    return ax


def _places(tree: Trees, max_depth: int) -> dict[int, tuple[float, int]]:
    """The ends of the branches stand one apart, and a parent stands between its children."""
    depths = dict(walk(tree, max_depth))
    ends = [node for node in depths if tree.feature[node] == LEAF or depths[node] == max_depth]
    x = {node: float(place) for place, node in enumerate(ends)}
    for node in reversed(depths):
        if node not in x:
            x[node] = (x[tree.left[node]] + x[tree.left[node] + 1]) / 2
    return {node: (x[node], depth) for node, depth in depths.items()}


def _draw_branch(ax: Axes, start: tuple[float, int], end: tuple[float, int], answer: str) -> None:
    ax.plot(*zip(start, end), color=GREY)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    x, y = np.mean([start, end], axis=0)
    ax.text(x, y, answer, ha="center", va="center", size=8, bbox=backing)


def _caption(
    model: Any, tree: Trees, node: int, names: list[str], drawn: Container[int]
) -> list[str]:
    """The lines in a node's box. A last ⋮ says that the tree goes on below it."""
    sums = zip(sum_titles(model, tree), sums_of(tree, node))
    lines = [f"{title} = {format_cell(value)}" for title, value in sums]
    if tree.feature[node] == LEAF:
        return [f"→ {format_cell(output(model, tree, node))}", *lines]
    question = sides(split_at(tree, node), names, digits=5)[0].replace(" <= ", "\n≤ ") + " ?"
    more = [] if tree.left[node] in drawn else ["⋮"]
    return [*question.splitlines(), *lines, f"gain {format_cell(tree.gain[node])}", *more]


def _colour(tree: Trees, node: int) -> str:
    if tree.feature[node] == LEAF and isinstance(tree.criterion, ClassCriterion):
        return class_style(int(tree.value[:, node].argmax()))["color"]
    return GREY


def plot_pruning_path(path: PruningPath, *, ax: Axes | None = None) -> Axes:
    """The size of the best subtree as the price α of a leaf rises."""
    ax = axes(ax)
    ax.step(path.ccp_alphas, path.n_leaves, where="post", markersize=4, **class_style(0))
    return finish(ax, "α, the price of a leaf", "leaves of the best subtree")


def plot_regions(model: Any, X: Any, y: Any, *, names: Any = None, ax: Axes | None = None) -> Axes:
    """What a classifier fitted on two columns predicts everywhere, under the rows themselves."""
    ax, X = axes(ax), two_columns(model._check_table(X))
    low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 0.5)
    across, up = np.meshgrid(*np.linspace(low - margin, high + margin, 200).T)
    predicted = model.predict(np.column_stack([across.ravel(), up.ravel()]))
    colours = [class_style(number)["color"] for number in range(len(model.classes_))]
    codes = model.classes_.searchsorted(predicted).reshape(across.shape)
    ax.contourf(across, up, codes, np.arange(len(colours) + 1) - 0.5, colors=colours, alpha=0.2)
    scatter_classes(ax, X, check_vector(y, len(X)))
    return finish(ax, *names_for(2, names, model))
