"""CART: one decision tree (Breiman et al., 1984).

A tree sorts rows with questions such as "is debt ≤ 3?". To grow one, try every question, keep the
one that gains most, and then do the same to each half. Each group of rows is a *node*. The first is
the *root*, and one that is not split is a *leaf*. A node is *pure* if it holds only one class.

Each row has a few *statistics* that can be added up. Here they are (1, 0) for a safe row and (0, 1)
for a risky one, so a node's *sums* are its class counts. A *score* rates a node from its sums.
Boosting grows its trees with this same code, but with other statistics and another score.

>>> X = np.array([[1.0], [2], [3], [4]])
>>> tree = fit(X, np.array([0, 0, 1, 1]))
>>> print(tree.split.threshold, predict_proba(tree, np.array([[0.0], [9]])))
2.5 [0. 1.]
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    feature: int  # a column of X
    threshold: float  # a row goes left if its value is ≤ the threshold
    gain: float


class Node(NamedTuple):
    sums: np.ndarray  # the statistics of the node's rows, added up
    split: Split | None = None  # a leaf has no split and no children
    left: "Node | None" = None
    right: "Node | None" = None


def class_statistics(y: np.ndarray) -> np.ndarray:
    """Shape (2, rows), so it lies sideways to X: y = [0, 0, 1] gives [[1, 1, 0], [0, 0, 1]]."""
    return np.array([1 - y, y], dtype=float)


def gini_score(counts: np.ndarray) -> np.ndarray:
    """Σc² / n, for a node of n rows with class counts c. For the same n, purer scores higher.

    This is n·(1 - G), where G = 1 - Σ(c/n)² is the *Gini impurity*. Counts of shape (2,) are one
    node, and give one score. Counts of shape (2, nodes) hold a node in each column, and give a
    score for each.
    """
    n = counts.sum(axis=0)
    return (counts * counts).sum(axis=0) / n


def entropy_score(counts: np.ndarray) -> np.ndarray:
    """Σ c·log2(c / n), where a count of 0 adds 0. Shapes are as in `gini_score`.

    This is -n times the *entropy*, -Σ(c/n)·log2(c/n), which is another measure of impurity.
    """
    shares = counts / counts.sum(axis=0)
    shares += 1e-300  # this avoids log2(0), and is too small to change any other share
    return (counts * np.log2(shares)).sum(axis=0)


def gain(score: Callable, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """score(left) + score(right) - score(parent). The parent's sums are left + right."""
    return score(left) + score(right) - score(left + right)


def midpoint(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The threshold halfway from a up to b. If no float lies between the two, it is a."""
    halfway = a / 2 + b / 2
    return np.where(halfway < b, halfway, a)


def best_split(
    X: np.ndarray, statistics: np.ndarray, score: Callable, features: Iterable[int]
) -> Split | None:
    """The split with the highest gain on one of these features; None if they are all constant.

    `statistics` has one column for each row of X. `score` takes sums in either shape, as
    `gini_score` does. If gains are equal to 9 decimals, the feature listed first wins, and then the
    lower threshold.

    A threshold lies halfway between two neighbouring different values a and b. Use `midpoint`:
    for 0.3 and 0.1 + 0.2, (a + b) / 2 rounds up to b, and then both values would go left.
    """
    total = statistics.sum(axis=1, keepdims=True)
    best = None
    for feature in features:
        # 1. Sort the rows by this feature. We can cut after any row whose next value is higher.
        order = np.argsort(X[:, feature])
        values = X[order, feature]
        cuts = np.flatnonzero(values[:-1] < values[1:])
        if len(cuts) == 0:
            continue
        # 2. A running sum gives the left side of every cut at once: one column for each cut.
        running_sums = np.cumsum(statistics[:, order], axis=1)
        left = running_sums[:, cuts]
        gains = gain(score, left, total - left).round(9)
        # 3. Keep this feature's best cut, if it beats the best so far.
        if best is None or gains.max() > best.gain:
            cut = cuts[gains.argmax()]
            threshold = midpoint(values[cut], values[cut + 1])
            best = Split(int(feature), float(threshold), float(gains.max()))
    return best


def grow(X: np.ndarray, statistics: np.ndarray, choose_split: Callable, max_depth: float) -> Node:
    """The tree for these rows. `choose_split(X, statistics)` returns a `Split`, or None.

    The node is a leaf if `max_depth` is 0 or there is no split. Otherwise each child is grown
    from its own rows, with one level less of depth.
    """
    sums = statistics.sum(axis=1)
    split = choose_split(X, statistics) if max_depth > 0 else None
    if split is None:
        return Node(sums)
    goes_left = X[:, split.feature] <= split.threshold
    left = grow(X[goes_left], statistics[:, goes_left], choose_split, max_depth - 1)
    right = grow(X[~goes_left], statistics[:, ~goes_left], choose_split, max_depth - 1)
    return Node(sums, split, left, right)


def is_pure(statistics: np.ndarray) -> bool:
    """Whether all the rows are of one class."""
    counts = statistics.sum(axis=1)
    return bool(counts.min() == 0)


def fit(
    X: np.ndarray, y: np.ndarray, max_depth: float | None = None, score: Callable = gini_score
) -> Node:
    """Grow a classification tree, and return its root. A `max_depth` of None is no limit.

    A pure node is a leaf. Any other node takes its best split on any feature, even if that gains 0,
    because a later split may then gain more.
    """

    def choose_split(X: np.ndarray, statistics: np.ndarray) -> Split | None:
        if is_pure(statistics):
            return None
        return best_split(X, statistics, score, range(X.shape[1]))

    depth = np.inf if max_depth is None else max_depth
    return grow(X, class_statistics(y), choose_split, depth)


def find_leaf(node: Node, x: np.ndarray) -> Node:
    """The leaf that the single row x reaches, starting from this node."""
    while node.split is not None:
        goes_left = x[node.split.feature] <= node.split.threshold
        node = node.left if goes_left else node.right
    return node


def predict_proba(tree: Node, X: np.ndarray) -> np.ndarray:
    """For each row of X, the share of risky training rows in the leaf that it reaches."""
    risks = []
    for x in X:
        n_safe, n_risky = find_leaf(tree, x).sums
        risks.append(n_risky / (n_safe + n_risky))
    return np.array(risks)


# Pruning. A tree that grows until it is pure has memorised its rows. So we charge a price α for
# each leaf, and cut off every branch that is not worth the price of its extra leaves. A tree's
# *cost* is the mean impurity of its leaves, each weighted by its number of rows.


def splits_in(node: Node) -> list[Split]:
    """The node's own split, then all those on its left, then all those on its right."""
    if node.split is None:
        return []
    return [node.split] + splits_in(node.left) + splits_in(node.right)


def link_strength(cost_saved: float, n_leaves: float) -> float:
    """The price α at which a branch stops paying: cost_saved / (n_leaves - 1)."""
    return cost_saved / (n_leaves - 1)


def prune(node: Node, alpha: float, n_rows: int) -> Node:
    """A new tree without the weak branches. `n_rows` is the number of training rows.

    Prune both children first. The cost that the remaining branch saves is the sum of its splits'
    gains, divided by `n_rows`. If its link strength is at most α, the node becomes a leaf.
    """
    if node.split is None:
        return node
    left = prune(node.left, alpha, n_rows)
    right = prune(node.right, alpha, n_rows)
    branch = Node(node.sums, node.split, left, right)
    splits = splits_in(branch)
    cost_saved = sum(split.gain for split in splits) / n_rows
    n_leaves = len(splits) + 1
    if link_strength(cost_saved, n_leaves) <= alpha:
        return Node(node.sums)
    return branch
