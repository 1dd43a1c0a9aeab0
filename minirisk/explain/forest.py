"""Inside a forest: each tree's bag, what it earns out of bag, and how one row is voted on."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from minirisk.estimators.forest import RandomForestClassifier
from minirisk.estimators.importance import OobErrors
from minirisk.explain.metrics import kappa_text
from minirisk.explain.style import axes, class_style, finish
from minirisk.explain.trees import check_tree, one_row
from minirisk.metrics import kappa
from minirisk.output.text import format_cell, format_head, format_table, names_for
from minirisk.textbook.forest import vote_shares, weighted_vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def forest_text(forest: RandomForestClassifier, *, max_rows: int | None = 20) -> str:
    """A line for each tree: its distinct rows, and its out-of-bag matrix, kappa and weight."""
    forest._check_fitted()
    rows = [
        [tree, np.count_nonzero(forest.bag(tree)), cells.sum(), cells.tolist(), kappa(cells), w]
        for tree, (cells, w) in enumerate(zip(forest.oob_matrices_, forest.tree_weights_))
    ]
    header = ["tree", "distinct rows", "out of bag", "confusion matrix", "kappa", "weight"]
    return format_head(header, rows, max_rows)


def bag_text(forest: RandomForestClassifier, tree: int = 0, *, max_rows: int | None = 40) -> str:
    """One tree in full: the rows that it drew, those that it missed, and its kappa on those."""
    check_tree(forest, tree)
    counts = forest.bag(tree)
    drawn = np.arange(len(counts)).repeat(counts).tolist()
    missed = ((counts == 0) & (forest.groups_ >= 0)).nonzero()[0].tolist()
    return (
        f"{_listed(f'bag of tree {tree}', drawn, max_rows)}\n"
        f"{_listed('out of bag', missed, max_rows)}\n"
        f"{kappa_text(forest.oob_matrices_[tree], forest.classes_)}\n"
        f"vote weight = {format_cell(forest.tree_weights_[tree])}"
    )


def _listed(title: str, rows: list[int], max_rows: int | None) -> str:
    shown = rows[:max_rows]
    rest = f" ... and {len(rows) - len(shown)} more" if len(shown) < len(rows) else ""
    return textwrap.fill(f"{title}: {' '.join(map(str, shown))}{rest}", 88, subsequent_indent="  ")


def vote_text(forest: RandomForestClassifier, row: Any, *, max_rows: int | None = 20) -> str:
    """Each tree's vote on one row, and the weighted count of all of them."""
    x = one_row(forest, row)
    leaves = forest.trees_.router.leaves(x[None])
    votes, weights = forest._node_votes()[:, leaves], forest.tree_weights_
    support = weighted_vote(votes, weights)
    each = ([tree, weight, *votes[:, tree, 0]] for tree, weight in enumerate(weights))
    header = ["tree", "weight", *(f"vote({label})" for label in forest.classes_)]
    count = zip(forest.classes_, support[:, 0], vote_shares(support)[0])
    return (
        f"{format_head(header, each, max_rows)}\n\n"
        f"{format_table(['class', 'sum of weight*vote', 'share'], count)}"
    )


def plot_oob_errors(errors: OobErrors, classes: Any = None, *, ax: Axes | None = None) -> Axes:
    """What `oob_errors` returned: the error as trees are added, overall and in each class."""
    ax, n_trees = axes(ax), np.arange(1, len(errors.overall) + 1)
    ax.plot(n_trees, errors.overall, color="black", label="all rows")
    for number, label in enumerate(names_for(errors.per_class.shape[1], classes, prefix="")):
        style = {"label": f"class {label}", "markevery": 0.15, **class_style(number)}
        ax.plot(n_trees, errors.per_class[:, number], **style)
    ax.set_ylim(bottom=0)
    return finish(ax, "trees", "out-of-bag error rate")
