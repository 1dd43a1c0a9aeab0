"""The random forest (Breiman, 2001), with the weighted vote of Qu & Ji (2025).

One deep tree changes a lot when its rows change a little. A forest grows many different trees and
lets them vote, so that their mistakes cancel. Two things make the trees differ. Each tree sees its
own random *bag* of rows, and each node may choose among only a few random features.

The rows that a bag misses are *out of bag*. They are a free test set for that tree. Qu & Ji use
them to give a better tree a heavier vote.

>>> X = np.arange(40.0).reshape(40, 1)
>>> y = np.array([0] * 30 + [1] * 10)
>>> model = fit(X, y, n_trees=10, rng=0)
>>> print(predict_proba(model, np.array([[5.0], [38]])))
[0. 1.]
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import cart, metrics

MAX_KAPPA = 0.999  # a kappa of exactly 1 would give a tree an infinite weight


class Forest(NamedTuple):
    trees: list[cart.Node]
    bags: list[np.ndarray]  # for each tree, the row numbers that it drew
    kappas: np.ndarray  # for each tree, its kappa out of bag
    weights: np.ndarray  # for each tree, the weight of its vote


def draw_bag(n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """A bootstrap sample: `n_rows` row numbers, drawn with replacement, each equally likely."""
    return rng.integers(n_rows, size=n_rows)


def out_of_bag(bag: np.ndarray, n_rows: int) -> np.ndarray:
    """The row numbers that are not in the bag, in rising order: an integer array, even if empty.

    All n draws miss a row with chance (1 - 1/n)ⁿ, so these are about 37% of the rows.
    """
    return np.setdiff1d(np.arange(n_rows), bag)


def grow_random_tree(
    X: np.ndarray, y: np.ndarray, n_candidates: int, rng: np.random.Generator
) -> cart.Node:
    """A Gini tree with no depth limit, in which every node draws its own candidate features.

    A pure node is a leaf. Any other node shuffles the features, and takes the best split on the
    first `n_candidates`. If those are all constant, it uses the next feature that is not.
    """

    def choose_split(X: np.ndarray, statistics: np.ndarray) -> cart.Split | None:
        if cart.is_pure(statistics):
            return None
        features = rng.permutation(X.shape[1])
        split = cart.best_split(X, statistics, cart.gini_score, features[:n_candidates])
        for spare in features[n_candidates:]:
            if split is None:
                split = cart.best_split(X, statistics, cart.gini_score, [spare])
        return split

    return cart.grow(X, cart.class_statistics(y), choose_split, max_depth=np.inf)


def tree_votes(tree: cart.Node, X: np.ndarray) -> np.ndarray:
    """One tree's vote on each row: 1 if more than half of the row's leaf is risky, and else 0."""
    return (cart.predict_proba(tree, X) > 0.5).astype(int)


def out_of_bag_kappa(tree: cart.Node, X: np.ndarray, y: np.ndarray, bag: np.ndarray) -> float:
    """The kappa of the tree's votes on the rows of X that are not in its bag.

    If those rows do not hold both classes, the tree cannot show any skill, and its kappa is 0.
    """
    rows = out_of_bag(bag, len(y))
    if len(set(y[rows])) < 2:
        return 0.0
    matrix = metrics.confusion_matrix(y[rows], tree_votes(tree, X[rows]))
    return metrics.kappa(matrix)


def kappa_weights(kappas: np.ndarray) -> np.ndarray:
    """Each tree's vote weight, from its kappa (Qu & Ji, eq. 13).

    w = ln((1 + κ) / (1 - κ))        with κ first clipped to the range from 0 to MAX_KAPPA

    It is the log-odds of (1 + κ) / 2. A kappa of 0 gives no vote, 0.5 gives 1.1, and 0.9 gives 2.9.
    """
    clipped = np.clip(kappas, 0.0, MAX_KAPPA)
    return np.log((1 + clipped) / (1 - clipped))


def fit(
    X: np.ndarray,
    y: np.ndarray,
    n_trees: int = 100,
    rng: np.random.Generator | int | None = None,
    weighted: bool = True,
    resample: Callable | None = None,
) -> Forest:
    """Grow each tree on a bag of its own, with √features (rounded down) candidates at a node.

    The trees are weighted by their out-of-bag kappas. If `weighted` is False, or if every weight
    would be 0, all the weights are 1.

    `resample(X, y, rng)`, such as `smote.resample`, balances each bag: the tree grows on the X and
    y that it returns. It gets each of the bag's rows once, because a repeated row would be its own
    nearest neighbour. If it ran before bagging, near copies of out-of-bag rows would get into the
    bags, and every kappa would be too high.
    """
    rng = np.random.default_rng(rng)
    n_candidates = int(np.sqrt(X.shape[1]))
    trees, bags, kappas = [], [], []
    for _ in range(n_trees):
        # 1. Draw a bag.
        bag = draw_bag(len(y), rng)
        if resample is None:
            X_bag, y_bag = X[bag], y[bag]
        else:
            rows = np.unique(bag)
            X_bag, y_bag = resample(X[rows], y[rows], rng)
        # 2. Grow a tree on it.
        tree = grow_random_tree(X_bag, y_bag, n_candidates, rng)
        # 3. Test the tree on the real rows that it has not seen.
        kappas.append(out_of_bag_kappa(tree, X, y, bag))
        trees.append(tree)
        bags.append(bag)
    # 4. Turn the kappas into vote weights.
    weights = kappa_weights(np.array(kappas))
    if not weighted or weights.sum() == 0:
        weights = np.ones(n_trees)
    return Forest(trees, bags, np.array(kappas), weights)


def weighted_vote(votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The support for each class: the summed weight of the trees that vote for it (eq. 8).

    support[class, row] = Σ weights[tree] · votes[class, tree, row]        summed over the trees
    """
    return weights @ votes  # (trees,) @ (classes, trees, rows) gives (classes, rows)


def vote_shares(support: np.ndarray) -> np.ndarray:
    """Turn support[class, row] into shares[row, class], so that each row's shares add up to 1."""
    shares = support / support.sum(axis=0)
    return shares.T


def predict_proba(model: Forest, X: np.ndarray) -> np.ndarray:
    """For each row of X, the share of the weighted `tree_votes` that goes to the risky class."""
    for_risky = np.array([tree_votes(tree, X) for tree in model.trees])  # (trees, rows)
    for_safe = 1 - for_risky
    support = weighted_vote(np.array([for_safe, for_risky]), model.weights)
    return vote_shares(support)[:, 1]
