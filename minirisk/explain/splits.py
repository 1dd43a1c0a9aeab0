"""Every split that a tree could have made at one node, with its sums and its gain."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_classes, check_numbers, check_weights
from minirisk.engine.arrays import Bools, Floats, one_hot
from minirisk.engine.criteria import Criterion, Entropy, Gini, SquaredError
from minirisk.engine.trees import Trees
from minirisk.estimators.base import Estimator
from minirisk.estimators.boosting import Booster
from minirisk.estimators.tree import DecisionTree, DecisionTreeClassifier, DecisionTreeRegressor
from minirisk.estimators.tree_settings import class_weights
from minirisk.explain.shown_tree import ShownTree, Split, show_tree, with_table
from minirisk.explain.style import Names
from minirisk.explain.textbook_trees import TextbookBooster, TextbookTree, leaves_of
from minirisk.output.text import Text, format_cell, format_head
from minirisk.textbook import boosting, cart
from minirisk.textbook.logistic import logistic_gradients

SplitModel = DecisionTree | Booster | cart.Node | boosting.Booster

HEADER = ["left if", "left", "right", "score(left)", "score(right)", "gain", ""]


class Candidate(NamedTuple):
    split: Split
    left: Floats  # the sums of the rows that would go left
    right: Floats
    gain: float
    is_chosen: bool


@dataclass
class Search:
    """The search for one node's split."""

    tree: ShownTree
    criterion: Criterion
    X: Floats
    statistics: Floats  # (statistics, rows of X)
    in_node: Bools  # which rows of X reach the node
    candidates: list[Candidate]  # best first


def splits_text(
    model: SplitModel,
    X: ArrayLike,
    y: ArrayLike,
    node: int = 0,
    *,
    tree: int = 0,
    sample_weight: ArrayLike | None = None,
    names: Names = None,
    max_rows: int | None = 20,
) -> Text:
    """The candidates at `node`, best first. X and y are the rows that the model was fitted on.

    If the chosen one is not the best, a setting barred the better ones: a least size of a leaf, a
    draw of candidate features, or a booster's bins.
    """
    search = search_node(model, X, y, node, tree, sample_weight, names)
    score = search.criterion.score
    rows = []
    for split, left, right, gain, is_chosen in search.candidates:
        condition, _ = split.sides(search.tree.names)
        if split.missing_left:
            condition += " or missing"
        scores = float(score(left)), float(score(right))
        remark = "chosen" if is_chosen else ""
        rows.append([condition, _listed(left), _listed(right), *scores, gain, remark])
    is_regression = isinstance(search.criterion, SquaredError)
    titles = ", ".join(["S", "W"] if is_regression else search.tree.sum_titles())
    sums = search.statistics[:, search.in_node].sum(axis=1)
    heading = f"node {node}: ({titles}) = {_listed(sums)}, score {format_cell(float(score(sums)))}"
    return Text(f"{heading}\n{format_head(HEADER, rows, max_rows)}")


def _listed(sums: Floats) -> str:
    rounded = np.where(np.abs(sums) < 1e-12 * np.abs(sums).max(), 0.0, sums)  # G is often 0
    return f"({', '.join(map(format_cell, rounded))})"


def search_node(
    model: SplitModel,
    X: ArrayLike,
    y: ArrayLike,
    node: int = 0,
    tree: int = 0,
    sample_weight: ArrayLike | None = None,
    names: Names = None,
) -> Search:
    """Try every split of the node again, and keep them all."""
    fitted, table = with_table(model, X)
    weights = check_weights(sample_weight, len(table))
    if not isinstance(fitted, DecisionTree | Booster | TextbookTree | TextbookBooster):
        raise ValueError(f"this needs a single tree or a booster, not a {type(model).__name__}")
    shown = show_tree(fitted, tree, names)
    shown.check_node(node)
    if shown.is_boosted:
        criterion = shown.nodes.criterion
        statistics = round_gradients(fitted, table, y, tree, weights)
    else:
        criterion, statistics = _tree_statistics(fitted, shown.nodes, y, weights)
    in_node = shown.below(node)[leaves_of(shown.nodes, table)]
    in_node &= criterion.weight(statistics) > 0
    chosen = None if shown.is_leaf(node) else shown.split_at(node)
    candidates: list[Candidate] = []
    for missing_left in (False, True):
        for feature, x in enumerate(table[in_node].T):
            column = _Column(feature, x, statistics[:, in_node])
            candidates += _candidates(column, missing_left, criterion, chosen)
    candidates.sort(key=lambda each: -float(f"{each.gain:.10g}"))  # rounding must not reorder ties
    return Search(shown, criterion, table, statistics, in_node, candidates)


def _tree_statistics(
    model: Estimator, nodes: Trees, y: ArrayLike, weights: Floats
) -> tuple[Criterion, Floats]:
    """A single tree's criterion, and each row's statistics."""
    if isinstance(model, DecisionTreeRegressor):
        amounts = check_numbers(y, len(weights))
        return SquaredError(), np.stack([weights * amounts, weights])
    classes, codes = check_classes(y, len(weights))
    statistics = one_hot(codes, len(classes)).T * weights
    if isinstance(model, DecisionTreeClassifier):
        per_class = class_weights(model.class_weight, classes, np.bincount(codes))
        return nodes.criterion, statistics * per_class[codes]
    # A textbook tree does not keep its score function, but its gains show which one it was.
    left = nodes.left[nodes.splits]
    for criterion in (Gini(), Entropy()):
        gains = cart.gain(criterion.score, nodes.sums[:, left], nodes.sums[:, left + 1])
        if np.allclose(gains, nodes.gain[nodes.splits]):
            return criterion, statistics
    raise ValueError(
        "this tree was grown with a score of your own; to see its candidates, "
        "fit DecisionTreeClassifier(criterion=...) with that score"
    )


def round_gradients(
    model: Estimator, X: Floats, y: ArrayLike, tree: int, weights: Floats
) -> Floats:
    """(2, rows): the g and h on which one tree of a fitted booster was grown."""
    if isinstance(model, TextbookBooster):
        margin = model.margin(X, n_trees=tree)
        gradients = np.array(logistic_gradients(check_numbers(y, len(X)), margin))
    elif isinstance(model, Booster):
        round_number, output = divmod(tree, len(model.base_margin_))
        working = next(islice(model.rounds(X, y, weights), round_number, None))
        gradients = np.zeros((2, len(X)))
        gradients[:, weights > 0] = working.g[output], working.h[output]
    else:
        raise ValueError(f"this needs a booster, not a {type(model).__name__}")
    root_sums = show_tree(model, tree).nodes.sums[:, 0]
    if (np.abs(gradients.sum(axis=1) - root_sums) > 1e-5 * np.abs(gradients).sum(axis=1)).any():
        raise ValueError(
            f"these rows do not add up to the G and H of tree {tree}. Pass the rows and weights "
            "that the booster was fitted on. A booster with subsample < 1, or a textbook booster "
            "with another loss, cannot be shown"
        )
    return gradients


class _Column(NamedTuple):
    feature: int
    x: Floats  # the values of the node's rows
    statistics: Floats


def _candidates(
    column: _Column, missing_left: bool, criterion: Criterion, chosen: Split | None
) -> Iterator[Candidate]:
    """The column's splits that send its missing values one way, and leave a row on each side."""
    feature, x, statistics = column
    is_missing = np.isnan(x)
    if is_missing.all() or (missing_left and not is_missing.any()):
        return
    # 1. Add up the rows of each value. A cut after value i has the first i + 1 values on its left.
    values, value_of_row = np.unique(x[~is_missing], return_inverse=True)
    by_value = np.array([np.bincount(value_of_row, each) for each in statistics[:, ~is_missing]])
    left = by_value.cumsum(axis=1)
    right = np.zeros_like(left)
    right[:, :-1] = by_value[:, :0:-1].cumsum(axis=1)[:, ::-1]
    thresholds = cart.midpoint(values[:-1], values[1:])
    # 2. The missing values join one side. On the right, they may also stand alone.
    side = left if missing_left else right
    side += statistics[:, is_missing].sum(axis=1, keepdims=True)
    if is_missing.any() and not missing_left:
        thresholds = np.append(thresholds, np.inf)
    if not len(thresholds):
        return
    left = left[:, : len(thresholds)]
    right = right[:, : len(thresholds)]
    # 3. The tree's own threshold may differ from the midpoint, and still part the same rows.
    chosen_cut = None
    is_same_column = chosen is not None and chosen.feature == feature
    if chosen and is_same_column and (chosen.missing_left == missing_left or not is_missing.any()):
        chosen_cut = int(values.searchsorted(chosen.threshold, side="right")) - 1
    for cut, gain in enumerate(cart.gain(criterion.score, left, right)):
        split = Split(feature, float(thresholds[cut]), missing_left)
        yield Candidate(split, left[:, cut], right[:, cut], float(gain), cut == chosen_cut)
