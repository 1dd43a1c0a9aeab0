"""Questions to ask of a fitted forest: which features matter, and were there enough trees?

The functions that take X and y want the forest's own training rows, in the same order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import Seed, check_classes, check_seed
from minirisk.engine.arrays import Bools, Floats, Ints, blocks, ratio
from minirisk.engine.trees import LEAF, Trees
from minirisk.estimators.forest import CELLS_PER_BATCH, RandomForestClassifier
from minirisk.estimators.out_of_bag import route_out_of_bag
from minirisk.metrics.confusion import accuracy, class_recalls, count_pairs


class OobErrors(NamedTuple):
    overall: Floats  # (trees,): the error rate of the first 1, 2, 3, ... trees
    per_class: Floats  # (trees, classes)


def mean_decrease_impurity(forest: RandomForestClassifier) -> Floats:
    """R's MeanDecreaseGini: Σ(n·G - n_L·G_L - n_R·G_R) over a feature's splits, per tree."""
    forest._check_fitted()
    return forest.trees_.gain_by_feature(forest.n_features_in_).mean(axis=0)


def oob_permutation_importance(
    forest: RandomForestClassifier,
    X: ArrayLike,
    y: ArrayLike,
    *,
    scale: bool = False,
    random_state: Seed = None,
) -> Floats:
    """R's MeanDecreaseAccuracy: what a tree's out-of-bag accuracy loses when a column is shuffled.

    It is the mean over the trees; with `scale`, divided by its standard error, as R prints it.
    """
    table, codes = _training_rows(forest, X, y)
    rng = check_seed(random_state)
    batches = _batches(forest, table)
    drop = np.hstack([_accuracy_drops(*batch, table, codes, rng) for batch in batches])
    if scale:
        return ratio(drop.mean(axis=1), drop.std(axis=1) / np.sqrt(drop.shape[1]), otherwise=0.0)
    return drop.mean(axis=1)


def _accuracy_drops(
    trees: Trees, unseen: Bools, X: Floats, y: Ints, rng: np.random.Generator
) -> Floats:
    """(features, trees), for the trees that have any out-of-bag rows."""
    tree, rows = unseen.nonzero()
    table, actual = X[rows], y[rows]
    predicted = trees.sums.argmax(axis=0)
    leaves = trees.router.pairs(X, rows, trees.roots[tree])
    was_right = 1.0 * (predicted[leaves] == actual)
    shuffle = np.argsort(tree + rng.random(len(tree)) / 2)  # each row stays within its own tree
    lost = []
    for column, first_test in zip(table.T, _first_tests(trees, X.shape[1]).T):
        real = column.copy()
        starts = first_test.take(leaves)
        moved = (starts >= 0).nonzero()[0]  # only these can reach another leaf
        column[:] = real.take(shuffle)
        is_right = predicted[trees.router.pairs(table, moved, starts[moved])] == actual[moved]
        column[:] = real
        lost.append(np.bincount(tree[moved], was_right[moved] - is_right, minlength=len(trees)))
    n_unseen = unseen.sum(axis=1)
    return np.array(lost)[:, n_unseen > 0] / n_unseen[n_unseen > 0]


def _first_tests(trees: Trees, n_features: int) -> Ints:
    """[node, feature]: the first node on the way down that tests the feature, or -1."""
    first = np.full((len(trees.left), n_features), -1)
    for nodes in trees.levels():
        splits = nodes[trees.feature[nodes] != LEAF]
        own = splits, trees.feature[splits]
        first[own] = np.where(first[own] < 0, splits, first[own])
        first[trees.left[splits]] = first[trees.left[splits] + 1] = first[splits]
    return first


def oob_errors(forest: RandomForestClassifier, X: ArrayLike, y: ArrayLike) -> OobErrors:
    """The out-of-bag error by number of trees, over the rows that have had a vote by then."""
    table, codes = _training_rows(forest, X, y)
    support = np.zeros((len(forest.classes_), len(table)))
    matrices: list[Floats] = []
    for trees, unseen in _batches(forest, table):
        for out_of_bag in route_out_of_bag(trees, table, unseen):
            forest._add_out_of_bag_votes(support, [(len(matrices), out_of_bag)])
            has_votes = support.sum(axis=0) > 0
            matrices.append(count_pairs(codes, support.argmax(axis=0), len(support), has_votes))
    return OobErrors(1 - accuracy(matrices), 1 - class_recalls(matrices))


def _training_rows(
    forest: RandomForestClassifier, X: ArrayLike, y: ArrayLike
) -> tuple[Floats, Ints]:
    table = np.ascontiguousarray(forest._check_table(X))
    classes, codes = check_classes(y, len(table))
    if len(table) != len(forest.groups_) or not np.array_equal(classes, forest.classes_):
        raise ValueError("X and y must be the rows that the forest was fitted on")
    return table, codes


def _batches(forest: RandomForestClassifier, X: Floats) -> Iterator[tuple[Trees, Bools]]:
    """A few trees at a time, with the mask [tree, row] of their out-of-bag rows."""
    edges = np.append(forest.trees_.roots, len(forest.trees_.left))
    for some in blocks(len(forest.trees_), CELLS_PER_BATCH // X.size):
        trees = forest.trees_.subset(np.arange(edges[some.start], edges[some.stop]))
        yield trees, forest._is_out_of_bag(forest._bag_counts(some))
