"""Every split that a single tree could have made at one node, with its sums and its gain."""

from typing import Any

import numpy as np

from minirisk.arrays import Bools, Floats, one_hot
from minirisk.checks import check_classes, check_numbers, check_weights
from minirisk.explain.text import format_cell, format_head, names_for
from minirisk.explain.trees import sides, split_at
from minirisk.tree.cart import DecisionTree, DecisionTreeClassifier
from minirisk.tree.criteria import Criterion, SquaredError, gain
from minirisk.tree.nodes import LEAF, Trees
from minirisk.tree.settings import class_weights
from minirisk.tree.textbook import Split, candidates

HEADER = ["left if", "left", "right", "score(left)", "score(right)", "gain", ""]


def splits_text(
    model: DecisionTree,
    X: Any,
    y: Any,
    node: int = 0,
    *,
    sample_weight: Any = None,
    names: Any = None,
    max_rows: int | None = 20,
) -> str:
    """The candidates at `node`, best first. X and y are the rows that the tree was fitted on.

    If the chosen one is not the best, `min_samples_leaf` or `max_features` barred the better ones.
    """
    if not isinstance(model, DecisionTree):
        raise ValueError(f"splits_text needs a single tree, not a {type(model).__name__}")
    X, tree = model._check_table(X), model.tree_
    if not 0 <= node < len(tree.left):
        raise ValueError(f"node must be from 0 to {len(tree.left) - 1}, not {node}")
    criterion, carried, titles = _carried(model, y, check_weights(sample_weight, len(X)))
    here = _below(tree, node)[model.apply(X)] & (criterion.weight(carried) > 0)
    X, carried, names = X[here], carried[:, here], names_for(X.shape[1], names, model)
    chosen = None if tree.feature[node] == LEAF else split_at(tree, node)
    rows = [_row(split, X, carried, criterion, chosen, names) for split in candidates(X)]
    rows.sort(key=lambda row: -float(f"{row[-2]:.10g}"))  # rounding error must not reorder ties
    sums = carried.sum(axis=1)
    score = format_cell(float(criterion.score(sums)))
    heading = f"node {node}: {titles} = {_listed(sums)}, score {score}"
    return f"{heading}\n{format_head(HEADER, rows, max_rows)}"


def _carried(model: DecisionTree, y: Any, weights: Floats) -> tuple[Criterion, Floats, str]:
    """The criterion, what each row carries, and what those numbers are called."""
    if not isinstance(model, DecisionTreeClassifier):
        carried = np.stack([weights * check_numbers(y, len(weights)), weights])
        return SquaredError(), carried, "(S, W)"
    classes, codes = check_classes(y, len(weights))
    weights = weights * class_weights(model.class_weight, classes, codes)[codes]
    titles = ", ".join(f"n({label})" for label in classes)
    return model.tree_.criterion, one_hot(codes, len(classes)).T * weights, f"({titles})"


def _below(tree: Trees, top: int) -> Bools:
    """Which nodes are `top` or lie under it."""
    below = np.arange(len(tree.left)) == top
    for node in tree.splits:  # children come after their parent
        below[tree.left[node] : tree.left[node] + 2] |= below[node]
    return below


def _row(
    split: Split,
    X: Floats,
    carried: Floats,
    criterion: Criterion,
    chosen: Split | None,
    names: list[str],
) -> list[Any]:
    goes_left = split.goes_left(X)
    left, right = carried[:, goes_left].sum(axis=1), carried[:, ~goes_left].sum(axis=1)
    is_chosen = (
        chosen is not None
        and chosen.feature == split.feature
        and np.array_equal(chosen.goes_left(X), goes_left)
    )
    return [
        sides(split, names)[0] + (" or missing" if split.missing_left else ""),
        _listed(left),
        _listed(right),
        float(criterion.score(left)),
        float(criterion.score(right)),
        float(gain(criterion.score, left, right)),
        "chosen" if is_chosen else "",
    ]


def _listed(sums: Floats) -> str:
    return f"({', '.join(map(format_cell, sums))})"
