"""A tree as a drawing, and its pruning path."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from minirisk.engine.pruning import PruningPath
from minirisk.explain.shown_tree import ShownTree, TreeModel, show_tree
from minirisk.explain.style import GREY, Names, axes, class_style, finish, in_units, literal, tint
from minirisk.output.text import display_width, format_cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Place = tuple[float, int]  # across, and the depth


def plot_tree(
    model: TreeModel,
    tree: int = 0,
    *,
    names: Names = None,
    classes: Names = None,
    max_depth: int = 3,
    brief: bool = False,
    until: int | None = None,
    highlight: Collection[int] = (),
    ax: Axes | None = None,
) -> Axes:
    """The top of a tree. A row goes left where the answer is yes.

    brief: a split shows only its question, and a leaf only its class counts or its output.
    until: draw the tree as it stood when this node had just been split.
    highlight: the nodes to outline in black.
    """
    shown = show_tree(model, tree, names, classes)
    places = _places(shown, max_depth)
    is_split = set(shown.split_nodes(until))
    parents = [node for node in places if node in is_split and shown.children(node)[0] in places]
    captions = {}
    for node in [0, *(child for parent in parents for child in shown.children(parent))]:
        if node in parents:
            captions[node] = _split_caption(shown, node, brief)
        elif node in is_split:  # the tree goes on below the drawing
            caption = _leaf_caption if brief else _split_caption
            captions[node] = [*caption(shown, node, brief), "⋮"]
        else:
            captions[node] = _leaf_caption(shown, node, brief)

    width, depth = np.max(list(places.values()), axis=0) + 1
    longest = max(display_width(line) for lines in captions.values() for line in lines)
    tallest = max(map(len, captions.values()))
    inches = width * (0.08 * longest + 0.4), depth * (0.15 * tallest + 0.55)
    ax = axes(ax, tuple(np.clip(inches, 2, 40)))
    font_size = 9 if brief and longest * width <= 75 else 8
    for parent in parents:
        for child, answer in zip(shown.children(parent), ("yes", "no")):
            is_lit = parent in highlight and child in highlight
            _draw_branch(ax, places[parent], places[child], answer, is_lit)
    for node, lines in captions.items():
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": GREY, "lw": 1.2}
        if shown.counts_classes and node not in is_split:
            colour = class_style(shown.class_number(node))["color"]
            box |= {"facecolor": tint(colour), "edgecolor": colour}
        if node in highlight:
            box |= {"edgecolor": "black", "lw": 2}
        centred = {"ha": "center", "va": "center", **literal()}
        ax.text(*places[node], "\n".join(lines), size=font_size, bbox=box, **centred)
    ax.set_xlim(-0.6, width - 0.4)
    ax.set_ylim(depth - 0.6, -0.4)
    ax.set_axis_off()
    return ax


def _places(tree: ShownTree, max_depth: int) -> dict[int, Place]:
    """The ends of the branches stand one apart, and a parent stands between its children."""
    depths = dict(tree.walk(max_depth))
    ends = [node for node in depths if tree.is_leaf(node) or depths[node] == max_depth]
    across = {node: float(place) for place, node in enumerate(ends)}
    for node in reversed(depths):
        if node not in across:
            left, right = tree.children(node)
            across[node] = (across[left] + across[right]) / 2
    return {node: (across[node], depth) for node, depth in depths.items()}


def _draw_branch(ax: Axes, start: Place, end: Place, answer: str, is_lit: bool) -> None:
    ax.plot(*zip(start, end), color="black" if is_lit else GREY, linewidth=2 if is_lit else 1.2)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    x, y = np.mean([start, end], axis=0)
    ax.text(x, y, answer, ha="center", va="center", size=8, bbox=backing)


def _split_caption(tree: ShownTree, node: int, brief: bool) -> list[str]:
    condition, _ = tree.split_at(node).sides(tree.names, in_units)
    question = (condition.replace(" <= ", "\n≤ ") + " ?").splitlines()
    if brief:
        return question
    return [*question, *_sum_lines(tree, node), f"gain {format_cell(tree.nodes.gain[node])}"]


def _leaf_caption(tree: ShownTree, node: int, brief: bool) -> list[str]:
    output = format_cell(tree.output(node))
    if not brief:
        return [f"→ {output}", *_sum_lines(tree, node)]
    if not tree.counts_classes:
        return [output]
    symbols = "●▲■◆▼✚✖★"  # the classes' markers
    counts = enumerate(tree.sums_of(node))
    return [f"{symbols[number % len(symbols)]} {format_cell(count)}" for number, count in counts]


def _sum_lines(tree: ShownTree, node: int) -> list[str]:
    sums = zip(tree.sum_titles(), tree.sums_of(node))
    return [f"{title} = {format_cell(value)}" for title, value in sums]


def plot_pruning_path(path: PruningPath, *, ax: Axes | None = None) -> Axes:
    """The size of the best subtree as the price α of a leaf rises."""
    ax = axes(ax)
    ax.step(path.ccp_alphas, path.n_leaves, where="post", markersize=4, **class_style(0))
    ax.locator_params(axis="y", integer=True)
    return finish(ax, "α, the price of a leaf", "leaves of the best subtree")
