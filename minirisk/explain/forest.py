"""Inside a forest: each tree's bag, its results out of bag, and how one row is voted on."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_classes, check_numbers
from minirisk.engine.arrays import Bools, Floats
from minirisk.estimators.base import Estimator
from minirisk.estimators.forest import RandomForestClassifier
from minirisk.estimators.importance import OobErrors
from minirisk.explain.metrics import kappa_text
from minirisk.explain.regions import draw_leaves
from minirisk.explain.shown_tree import show_tree, with_row, with_table
from minirisk.explain.style import (
    COLOURS,
    Names,
    axes,
    class_style,
    class_titles,
    finish,
    frame_rows,
    literal,
    scatter,
    scatter_classes,
    two_columns,
)
from minirisk.explain.textbook_trees import TextbookForest, leaves_of
from minirisk.metrics import kappa
from minirisk.output.text import Text, format_cell, format_head, format_table, names_for
from minirisk.textbook.forest import Forest, kappa_weights, vote_shares, weighted_vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def forest_text(forest: RandomForestClassifier, *, max_rows: int | None = 20) -> Text:
    """A line for each tree: its distinct rows, and its out-of-bag matrix, kappa and weight."""
    _check_has_matrices(forest)
    rows = []
    for tree, matrix in enumerate(forest.oob_matrices_):
        n_distinct = np.count_nonzero(forest.bag(tree))
        weight = forest.tree_weights_[tree]
        rows.append([tree, n_distinct, matrix.sum(), matrix.tolist(), kappa(matrix), weight])
    header = ["tree", "distinct rows", "out of bag", "confusion matrix", "kappa", "weight"]
    return Text(format_head(header, rows, max_rows))


def bag_text(forest: RandomForestClassifier, tree: int = 0, *, max_rows: int | None = 40) -> Text:
    """One tree in full: the rows that it drew, what it was grown on, and its out-of-bag kappa."""
    _check_has_matrices(forest)
    shown = show_tree(forest, tree)
    counts = forest.bag(tree)
    if forest.sampler is None:
        drawn = np.arange(len(counts)).repeat(counts)
        lines = [_listed(f"bag of tree {tree}", drawn.tolist(), max_rows)]
    else:
        distinct = np.flatnonzero(counts)
        sampler = type(forest.sampler).__name__
        title = f"the {len(distinct)} distinct rows that tree {tree} gave to {sampler}"
        lines = [_listed(title, distinct.tolist(), max_rows)]
    root = zip(shown.sum_titles(), shown.sums_of(0))
    after = "" if forest.sampler is None else "after resampling, "
    sizes = ", ".join(f"{title} = {format_cell(size)}" for title, size in root)
    lines += [
        f"{after}the tree was grown on {sizes}",
        _listed("out of bag", np.flatnonzero(_is_out_of_bag(forest, tree)).tolist(), max_rows),
        kappa_text(forest.oob_matrices_[tree], forest.classes_),
        f"vote weight = {format_cell(forest.tree_weights_[tree])}",
    ]
    return Text("\n".join(lines))


def vote_text(
    forest: RandomForestClassifier | Forest, row: ArrayLike, *, max_rows: int | None = 20
) -> Text:
    """Each tree's vote on one row, and the weighted count of all of them."""
    fitted, votes = _votes_on(forest, row)
    weights = fitted.tree_weights_
    support = weighted_vote(votes, weights)
    by_tree = [[tree, weight, *votes[:, tree, 0]] for tree, weight in enumerate(weights)]
    header = ["tree", "weight", *(f"vote({label})" for label in fitted.classes_)]
    by_class = zip(fitted.classes_, support[:, 0], vote_shares(support)[0])
    return Text(
        f"{format_head(header, by_tree, max_rows)}\n\n"
        f"{format_table(['class', 'sum of weight*vote', 'share'], by_class)}"
    )


def plot_bag(
    forest: RandomForestClassifier | Forest,
    X: ArrayLike,
    y: ArrayLike,
    tree: int = 0,
    *,
    leaves: bool = True,
    mistakes: bool = True,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """One tree's bag: rows are sized by their draws, and out-of-bag rows are hollow.

    X and y are the two columns and the labels that the forest was fitted on. `leaves` adds the
    tree, and `mistakes` boxes the out-of-bag rows that it gets wrong. With a sampler, this is the
    draw before the sampler ran.
    """
    estimator, table = with_table(forest, X)
    fitted = _as_forest(estimator)
    table = two_columns(table)
    shown = show_tree(fitted, tree, names)
    counts = fitted.bag(tree)
    if len(counts) != len(table):
        raise ValueError(f"the forest was fitted on {len(counts)} rows, but X has {len(table)}")
    labels, codes = check_classes(y, len(table))
    is_out = _is_out_of_bag(fitted, tree)
    ax = axes(ax)
    view = frame_rows(ax, table)
    if leaves:
        draw_leaves(ax, shown, view)
    scatter_classes(ax, table, labels[codes], classes, counts.astype(float))
    for number in range(len(labels)):
        style = class_style(number)
        hollow = {"marker": style["marker"], "edgecolor": style["color"], "facecolor": "white"}
        scatter(ax, table[is_out & (codes == number)], 20, zorder=2, linewidth=0.9, **hollow)
    ax.scatter([], [], 16, facecolor="white", edgecolor="0.3", label="out of bag")
    if leaves and mistakes:
        votes = shown.nodes.value.argmax(axis=0)[leaves_of(shown.nodes, table)]
        box = {"marker": "s", "facecolor": "none", "edgecolor": "black", "zorder": 3}
        scatter(ax, table[is_out & (votes != codes)], 90, label="wrong out of bag", **box)
    return finish(ax, *shown.names)


def plot_vote_weights(kappas: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Qu & Ji's rule from a kappa to a vote weight, with a mark for each tree's kappa."""
    marked = check_numbers(kappas, name="kappas")
    grid = np.linspace(min(-0.2, marked.min()), max(0.9, marked.max()), 200)
    ax = axes(ax)
    ax.plot(grid, kappa_weights(grid), color=COLOURS[2], label="the rule")
    label = "this tree" if len(marked) == 1 else "the trees"
    ax.scatter(marked, kappa_weights(marked), s=22, color="black", zorder=3, label=label)
    return finish(ax, "out-of-bag kappa", "vote weight")


def plot_votes(
    forest: RandomForestClassifier | Forest,
    row: ArrayLike,
    *,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The vote on one row. Each class has a pile, with a block as high as each tree's support."""
    fitted, votes = _votes_on(forest, row)
    ax = axes(ax)
    for number, class_votes in enumerate(votes[:, :, 0]):
        support = class_votes * fitted.tree_weights_
        blocks = support[support > 0]
        below = blocks.cumsum() - blocks
        colour = class_style(number)["color"]
        ax.bar(number, blocks, 0.6, below, color=colour, edgecolor="white", linewidth=0.6)
        ax.text(number, blocks.sum(), f"{blocks.sum():.2f}", ha="center", va="bottom")
    ax.set_xticks(range(len(votes)), class_titles(fitted.classes_, classes), **literal())
    ax.set_xlim(-0.6, len(votes) - 0.4)
    ax.margins(y=0.1)
    return finish(ax, "", "summed weight of the votes")


def plot_oob_errors(errors: OobErrors, classes: Names = None, *, ax: Axes | None = None) -> Axes:
    """What `oob_errors` returned: the error as trees are added, overall and in each class."""
    n_trees = np.arange(1, len(errors.overall) + 1)
    ax = axes(ax)
    ax.plot(n_trees, errors.overall, color="black", label="all rows")
    for number, label in enumerate(names_for(errors.per_class.shape[1], classes, prefix="")):
        rates = errors.per_class[:, number]
        ax.plot(n_trees, rates, label=f"class {label}", markevery=0.15, **class_style(number))
    ax.set_ylim(bottom=0)
    return finish(ax, "trees", "out-of-bag error rate")


def _check_has_matrices(forest: RandomForestClassifier) -> None:
    if not isinstance(forest, RandomForestClassifier):
        raise ValueError(
            f"this needs a RandomForestClassifier or a WeightedRandomForestClassifier, which keep "
            f"their out-of-bag matrices; not a {type(forest).__name__}"
        )
    forest._check_fitted()


def _as_forest(model: Estimator) -> RandomForestClassifier | TextbookForest:
    if not isinstance(model, RandomForestClassifier | TextbookForest):
        raise ValueError(f"this needs a forest, not a {type(model).__name__}")
    return model


def _is_out_of_bag(forest: RandomForestClassifier | TextbookForest, tree: int) -> Bools:
    is_missed = forest.bag(tree) == 0
    if isinstance(forest, TextbookForest):
        return is_missed
    return is_missed & (forest.groups_ >= 0)  # a row of weight 0 is neither in nor out


def _votes_on(
    forest: RandomForestClassifier | Forest, row: ArrayLike
) -> tuple[RandomForestClassifier | TextbookForest, Floats]:
    """The forest as an estimator, and its votes of shape (classes, trees, 1)."""
    estimator, x = with_row(forest, row)
    fitted = _as_forest(estimator)
    if isinstance(fitted, TextbookForest):
        return fitted, fitted.votes(x[None])
    return fitted, fitted._node_votes()[:, fitted.trees_.router.leaves(x[None])]


def _listed(title: str, rows: list[int], max_rows: int | None) -> str:
    shown = rows[:max_rows]
    rest = f" ... and {len(rows) - len(shown)} more" if len(shown) < len(rows) else ""
    return textwrap.fill(f"{title}: {' '.join(map(str, shown))}{rest}", 88, subsequent_indent="  ")
