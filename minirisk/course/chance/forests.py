"""Judges of bags, random trees and forests."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from minirisk.course.cases import labels
from minirisk.course.chance.needs import (
    Student,
    need,
    need_equal,
    need_form,
    need_seeded,
    need_share,
    zeroed,
)
from minirisk.textbook import cart, forest


def draw_bag(student: Student) -> None:
    rng = np.random.default_rng(0)
    for n in (2, 5):
        need_form(student(n, rng), np.arange(n))
    need_seeded(partial(student, 20), takes_seed=False)
    _need_bootstraps([student(4, rng) for _ in range(400)], 4)
    need_form(student(1, rng), np.arange(1))  # last, since a range that is too short crashes here


def _need_bootstraps(bags: list[np.ndarray], n: int) -> None:
    drawn = np.concatenate(bags)
    need(0 <= drawn.min() and drawn.max() < n, f"row numbers must be from 0 to {n - 1}")
    need(len({tuple(bag) for bag in bags}) > 1, "every bag is the same: do not restart `rng`")
    need(any(len(set(bag)) < n for bag in bags), "no row is ever repeated: draw with replacement")
    problem = "the last row is never drawn: `rng.integers` already leaves out its upper end"
    need(drawn.max() == n - 1, problem)
    need(drawn.min() == 0, "the first row is never drawn: row numbers start at 0")
    for row, count in enumerate(np.bincount(drawn, minlength=n)):
        need_share(count, len(drawn), 1 / n, f"row {row} is not drawn as often as the others")
    n_missed = sum(0 not in bag for bag in bags)
    need_share(n_missed, len(bags), (1 - 1 / n) ** n, "the draws are not independent: row 0 is out")


def _walk(node: cart.Node, X: np.ndarray, y: np.ndarray, n_candidates: int) -> Iterator[bool]:
    """Check a random tree. At each node where one feature is best, yield whether that won."""
    statistics = cart.class_statistics(y)
    need(hasattr(node, "split"), f"a tree should be a Node, and not a {type(node).__name__}")
    problem = "a node's sums are not the class counts of the rows that it should have"
    need(np.array_equal(node.sums, statistics.sum(axis=1)), problem)
    if cart.is_pure(statistics):
        need(node.split is None, "a pure node is split, but should be a leaf")
        return
    splits = [cart.best_split(X, statistics, cart.gini_score, [f]) for f in range(X.shape[1])]
    gains = np.array([split.gain if split else -1 for split in splits])
    if node.split is None:
        problem = "a node that could split is a leaf. There is no depth limit, and if the "
        need(gains.max() < 0, problem + "candidates are constant, the next feature is used")
        return
    feature = node.split.feature
    need_equal(node.split, splits[feature], "", "a split is not the best Gini split on its feature")
    n_beaten = (gains <= gains[feature] + 1e-8).sum()
    problem = f"a split cannot be the best of {n_candidates} different candidates"
    need(n_beaten >= n_candidates, problem)
    is_best = gains > gains.max() - 1e-8
    if gains.min() >= 0 and is_best.sum() == 1:
        yield bool(is_best[feature])
    left = X[:, feature] <= node.split.threshold
    yield from _walk(node.left, X[left], y[left], n_candidates)  # type: ignore[arg-type]
    yield from _walk(node.right, X[~left], y[~left], n_candidates)  # type: ignore[arg-type]


def _need_candidates(best_won: list[bool], n_candidates: int, n_features: int) -> None:
    """The best feature wins exactly when it is a candidate."""
    problem = f"a node should draw {n_candidates} of {n_features} features, but the best one won"
    need_share(sum(best_won), len(best_won), n_candidates / n_features, problem)


def grow_random_tree(student: Student) -> None:
    rng = np.random.default_rng(0)
    # Column 0 is constant, column 1 parts the classes, and column 2 needs two more splits.
    X, y = np.array([[7.0, 1, 1], [7, 2, 3], [7, 3, 2], [7, 4, 4]]), np.array([0, 0, 1, 1])
    need(student(X, y, 3, rng) is not None, "returns None: is `return` missing?")
    for n_candidates in [3, 2] * 5:
        list(_walk(student(X, y, n_candidates, rng), X, y, n_candidates))
    for _ in range(30):
        list(_walk(student(X, y, 1, rng), X, y, 1))
    # With five constant columns, most nodes need a spare feature. Either is as likely as the other.
    wide = X[:, [0, 0, 0, 0, 0, 1, 2]]
    n_first = sum(student(wide, y, 1, rng).split.feature == 5 for _ in range(100))
    need_share(n_first, 100, 1 / 2, "a spare feature should be a random one, but the same one came")
    X, y = np.column_stack([rng.permutation(np.arange(30.0)) for _ in range(4)]), labels(rng, 30)
    need_seeded(partial(student, X, y, 1), takes_seed=False)
    splits = [cart.splits_in(student(X, y, 1, rng)) for _ in range(3)]
    is_mixed = any(len({split.feature for split in tree}) > 1 for tree in splits)
    need(is_mixed, "the features are drawn once for the tree, but each node should draw its own")
    best_won = [won for _ in range(20) for won in _walk(student(X, y, 2, rng), X, y, 2)]
    _need_candidates(best_won, 2, 4)


def fit(student: Student) -> None:
    rng = np.random.default_rng(0)
    X, y = np.arange(6.0).reshape(6, 1), np.array([0, 0, 1, 0, 1, 1])
    _need_forest(student(X, y, 2, rng), X, y, 2)
    model = student(X, y, 100, 0)
    _need_forest(model, X, y, 100)
    _need_bootstraps(model.bags, 6)
    need_seeded(lambda rng: student(X, y, 5, rng), takes_seed=True)
    problem = "with weighted=False, every weight should be 1"
    need_equal(student(X, y, 20, rng, weighted=False).weights, np.ones(20), "", problem)
    _need_forest(student(0 * X, y, 3, rng), 0 * X, y, 3)  # here every kappa is 0
    _need_resampling(student, X, y)
    for n_features, n_trees in [(3, 20), (8, 30)]:
        X, y = rng.random((40, n_features)).round(2), labels(rng, 40)
        best_won = _need_forest(student(X, y, n_trees, rng), X, y, n_trees)
        _need_candidates(best_won, int(n_features**0.5), n_features)


def _need_forest(
    model: forest.Forest,
    X: np.ndarray,
    y: np.ndarray,
    n_trees: int,
    rows_of: Callable = lambda bag: bag,
) -> list[bool]:
    need(model is not None, "returns None: is `return` missing?")
    need(hasattr(model, "bags"), f"the result should be a Forest, and not a {type(model).__name__}")
    need(
        len(model.trees) == len(model.bags) == n_trees, f"there should be {n_trees} trees and bags"
    )
    best_won: list[bool] = []
    kappas = []
    for tree, bag in zip(model.trees, model.bags):
        need_equal(zeroed(bag), np.zeros(len(y), dtype=int), "each bag")
        rows = rows_of(bag)
        problem = "a tree did not grow on its own bag's rows, with their repeats or resampling"
        need(np.array_equal(tree.sums, np.bincount(y[rows], minlength=2)), problem)
        best_won += _walk(tree, X[rows], y[rows], int(X.shape[1] ** 0.5))
        kappas.append(forest.out_of_bag_kappa(tree, X, y, bag))
    need_equal(zeroed(model.kappas), np.zeros(n_trees), "result.kappas")
    problem = "the kappas are not those of each tree on the real rows outside its bag"
    need_equal(model.kappas, np.array(kappas, dtype=float), "", problem)
    weights = forest.kappa_weights(np.array(kappas))
    problem = "the weights should be an array of the `kappa_weights` of the kappas"
    if not weights.any():
        weights, problem = np.ones(n_trees), "if every weight would be 0, they should all be 1"
    need_equal(model.weights, weights, "", problem)
    return best_won


def _need_resampling(student: Student, X: np.ndarray, y: np.ndarray) -> None:
    calls = []

    def twice_over(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> tuple:
        """lists every row twice"""
        calls.append((sorted(X[:, 0]), np.random.default_rng(rng).random()))
        return np.vstack([X, X]), np.append(y, y)

    model = student(X, y, 10, 0, resample=twice_over)
    need(len(calls) == 10, "`resample` should be called once for each bag")
    bags = sorted(sorted(set(X[bag, 0])) for bag in model.bags)
    need(
        sorted(rows for rows, _ in calls) == bags,
        "`resample` should get each of the bag's rows once",
    )
    problem = "`resample` draws the same numbers for every bag: hand it the generator, not the seed"
    need(len({draw for _, draw in calls}) > 1, problem)
    _need_forest(model, X, y, 10, rows_of=lambda bag: np.tile(np.unique(bag), 2))
