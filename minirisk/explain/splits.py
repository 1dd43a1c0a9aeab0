"""Every split that a single tree could have made at one node, with its sums and its gain."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minirisk.checks import check_classes, check_numbers, check_weights
from minirisk.engine.arrays import Bools, Floats, one_hot
from minirisk.engine.columns import ABOVE_ALL
from minirisk.engine.criteria import Criterion, SquaredError
from minirisk.engine.trees import LEAF, Trees
from minirisk.estimators.tree import DecisionTree, DecisionTreeClassifier
from minirisk.estimators.tree_settings import class_weights
from minirisk.explain.trees import Split, sides, split_at
from minirisk.output.text import format_cell, format_head, names_for
from minirisk.textbook.cart import gain, midpoint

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
    criterion, statistics, titles = _statistics(model, y, check_weights(sample_weight, len(X)))
    here = _below(tree, node)[model.apply(X)] & (criterion.weight(statistics) > 0)
    X, statistics, names = X[here], statistics[:, here], names_for(X.shape[1], names, model)
    chosen = None if tree.feature[node] == LEAF else split_at(tree, node)
    rows = [_row(split, X, statistics, criterion, chosen, names) for split in candidates(X)]
    rows.sort(key=lambda row: -float(f"{row[-2]:.10g}"))  # rounding error must not reorder ties
    sums = statistics.sum(axis=1)
    score = format_cell(float(criterion.score(sums)))
    heading = f"node {node}: {titles} = {_listed(sums)}, score {score}"
    return f"{heading}\n{format_head(HEADER, rows, max_rows)}"


def _statistics(model: DecisionTree, y: Any, weights: Floats) -> tuple[Criterion, Floats, str]:
    """The criterion, each row's statistics, and what those numbers are called."""
    if not isinstance(model, DecisionTreeClassifier):
        statistics = np.stack([weights * check_numbers(y, len(weights)), weights])
        return SquaredError(), statistics, "(S, W)"
    classes, codes = check_classes(y, len(weights))
    weights = weights * class_weights(model.class_weight, classes, np.bincount(codes))[codes]
    titles = ", ".join(f"n({label})" for label in classes)
    return model.tree_.criterion, one_hot(codes, len(classes)).T * weights, f"({titles})"


def candidates(X: Floats) -> Iterator[Split]:
    """Every split that leaves a row on each side. Missing values try both sides."""
    for missing_left in (False, True):
        for feature, x in enumerate(X.T):
            is_missing = np.isnan(x)
            if missing_left and not is_missing.any():
                continue
            values = np.unique(x[~is_missing])
            for threshold in midpoint(values[:-1], values[1:]):
                yield Split(feature, float(threshold), missing_left)
            if is_missing.any() and len(values) and not missing_left:
                yield Split(feature, ABOVE_ALL, missing_left)


def _below(tree: Trees, top: int) -> Bools:
    """Which nodes are `top` or lie under it."""
    below = np.arange(len(tree.left)) == top
    for node in tree.splits:  # children come after their parent
        below[tree.left[node] : tree.left[node] + 2] |= below[node]
    return below


def _row(
    split: Split,
    X: Floats,
    statistics: Floats,
    criterion: Criterion,
    chosen: Split | None,
    names: list[str],
) -> list[Any]:
    goes_left = split.goes_left(X)
    left, right = statistics[:, goes_left].sum(axis=1), statistics[:, ~goes_left].sum(axis=1)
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
