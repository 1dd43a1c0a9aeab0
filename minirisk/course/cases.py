"""Seeded arguments for each exercise that draws no random numbers, from small to larger.

They ask for nothing beyond the docstring. Where a tie must be broken, the numbers are exact in
binary, so that no order of adding them up changes the answer.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from minirisk.course.results import size
from minirisk.textbook import boosting, cart, forest, pca, scaling

SIZES = (2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12)


def cases_for(name: str) -> list[tuple]:
    """The smallest come first."""
    rng = np.random.default_rng(0)
    drawn = [MAKERS[name](rng, n) for n in SIZES]
    return sorted(drawn + SPECIAL.get(name, []), key=size)


def pick(rng: Generator, *choices: object) -> object:
    return choices[rng.integers(len(choices))]


def whole(rng: Generator, *shape: int, low: int = 0, high: int = 9) -> np.ndarray:
    return rng.integers(low, high + 1, shape).astype(float)


def signed(rng: Generator, *shape: int) -> np.ndarray:
    return whole(rng, *shape, low=-9) / 2


def positive(rng: Generator, *shape: int) -> np.ndarray:
    return whole(rng, *shape, low=1) / 2


def labels(rng: Generator, n: int) -> np.ndarray:
    """Both classes are there."""
    return rng.permutation(np.append([0, 1], rng.random(n - 2) < 0.4))


def shares(rng: Generator, n: int) -> np.ndarray:
    """They add up to 1, in steps of 1/32."""
    return (rng.multinomial(32 - n, rng.dirichlet(np.ones(n))) + 1) / 32


def table(rng: Generator, n: int) -> np.ndarray:
    """With equal values in a column."""
    return whole(rng, n, 1 + n % 3, high=5)


def matrix(rng: Generator, n: int) -> tuple:
    return (rng.integers(1, 4 * n, (2, 2)),)


def scored(rng: Generator, n: int) -> tuple:
    return labels(rng, n), whole(rng, n, low=-2, high=n // 2) / 4


def counts(rng: Generator, n: int) -> np.ndarray:
    """One node or several, and some of them pure."""
    nodes = whole(rng, 2, n // 2 + 1, high=5)
    nodes[rng.integers(2)] += 1
    return nodes if n % 2 else nodes[:, 0]


def tree(rng: Generator, depth: int) -> cart.Node:
    """A random tree over two columns, with thresholds that `whole` numbers can equal."""
    if depth == 0:
        return cart.Node(whole(rng, 2, low=1, high=4))
    left = tree(rng, depth - 1)
    right = tree(rng, int(rng.integers(depth)))
    if rng.random() < 0.5:
        left, right = right, left
    split = cart.Split(int(rng.integers(2)), float(rng.integers(1, 4)), float(rng.integers(1, 9)))
    return cart.Node(left.sums + right.sums, split, left, right)


def tree_and_rows(rng: Generator, n: int) -> tuple:
    return tree(rng, n // 3), whole(rng, n, 2, high=4)


def squares_score(sums: np.ndarray) -> np.ndarray:
    """gives sums[0]² / sums[1]"""
    return sums[0] ** 2 / sums[1]


def split_at_middle(X: np.ndarray, statistics: np.ndarray) -> cart.Split | None:
    """splits the last column at its lower median, or gives None if that is also its highest"""
    median = np.sort(X[:, -1])[(len(X) - 1) // 2]
    return cart.Split(X.shape[1] - 1, median, 1.0) if median < X[:, -1].max() else None


def base_rate_plus_distance(X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """gives y_train.mean() + X_test[:, 0] - X_train[:, 0].mean()"""
    return y.mean() + X_test[:, 0] - X[:, 0].mean()


def _gain(rng: Generator, n: int) -> tuple:
    score = pick(rng, cart.gini_score, cart.entropy_score, squares_score)
    return score, counts(rng, n) + 1, counts(rng, n) + 1


def _best_split(rng: Generator, n: int) -> tuple:
    X = table(rng, n)
    features = rng.permutation(X.shape[1])[: 2 + n % 2].tolist()
    if n % 3 == 1:
        return X, np.array([signed(rng, n), positive(rng, n)]), squares_score, features
    score = cart.entropy_score if n > 6 else cart.gini_score
    return X, cart.class_statistics(labels(rng, n)), score, features


def _cart_fit(rng: Generator, n: int) -> tuple:
    settings = [(), (None, cart.entropy_score), (1,), (2, cart.entropy_score)]
    return table(rng, 2 * n + 1), labels(rng, 2 * n + 1), *settings[n % 4]


def _out_of_bag_kappa(rng: Generator, n: int) -> tuple:
    n_rows = 2 * n
    bag = rng.integers(n_rows, size=n_rows) // 2
    return tree(rng, 1), whole(rng, n_rows, 2, high=4), labels(rng, n_rows), bag


def _weighted_vote(rng: Generator, n: int) -> tuple:
    n_trees = 2 + n // 3
    for_risky = whole(rng, n_trees, n - 1, high=1)
    return np.array([1 - for_risky, for_risky]), positive(rng, n_trees)


def _forest(rng: Generator, n: int) -> tuple:
    trees = [tree(rng, 1) for _ in range(2 + n // 3)]
    kappas = whole(rng, len(trees), low=1) / 10
    bags = [np.arange(2)] * len(trees)
    return forest.Forest(trees, bags, kappas, positive(rng, len(trees))), whole(rng, n, 2, high=4)


def _leaves(rng: Generator, n: int) -> tuple:
    G, H = signed(rng, n - 1), positive(rng, n - 1)
    return (G, H, n % 3 / 2) if n > 2 else (G[0], H[0], 1.5)


def _grow_tree(rng: Generator, n: int) -> tuple:
    return table(rng, n), signed(rng, n), positive(rng, n), 1 + n // 5, n % 3 / 2, n % 2 / 2


def _boosting_fit(rng: Generator, n: int) -> tuple:
    X, y = table(rng, n + 2), labels(rng, n + 2)
    if n % 5 == 0:
        return X, signed(rng, n + 2), 2, 0.5, 2, 2.0, 0.0, boosting.squared_gradients
    return X, y, 1 + n // 3, pick(rng, 0.3, 0.5), 1 + n // 6, pick(rng, 0.5, 2.0), (n % 4 == 3) / 8


def _booster(rng: Generator, n: int) -> tuple:
    trees = [tree(rng, n // 3) for _ in range(1 + n // 3)]
    return boosting.Booster(trees, 0.5, 1 + n % 2), whole(rng, n, 2, high=4)


def _class_margins(rng: Generator, n: int) -> tuple:
    return np.eye(3)[:, rng.integers(3, size=n - 1)], signed(rng, 3, n - 1)


def _around_mean(rng: Generator, n: int) -> tuple:
    X = table(rng, n)
    return X, X.mean(axis=0)


def spread_out(rng: Generator, n: int) -> np.ndarray:
    """Columns of unequal variance, so that each principal axis is well defined."""
    n_columns = 2 + n // 5
    return whole(rng, n + 3, n_columns) * rng.permutation(1 + np.arange(n_columns))


def _components(rng: Generator, n: int) -> pca.Components:
    return pca.fit(spread_out(rng, n), 1 + n // 4 % 2)


def _nearest_others(rng: Generator, n: int) -> tuple:
    points = whole(rng, n + 1, 1 + n // 4, high=3)
    return points, rng.permutation(n + 1)[: 1 + n // 2], 1 + n // 3


def _grey_table(rng: Generator, n: int) -> np.ndarray:
    return whole(rng, n, 1 + n % 3, low=1, high=8) / 8


def _analyse(rng: Generator, n: int) -> tuple:
    z = _grey_table(rng, n)
    reference = whole(rng, n, high=2) / 2
    return z, reference, pick(rng, 0.25, 0.5), positive(rng, n), positive(rng, z.shape[1])


def _follow_label(rng: Generator, n: int) -> tuple:
    X, y = whole(rng, 8, 1 + n % 3, high=20), rng.permutation([0] * 6 + [1] * 2)
    ranked = scaling.ranks(X, X)
    ranked[y.argmax()] += 1 / 64  # so that the classes' mean ranks are never equal
    return ranked, y, pick(rng, 0.25, 0.5)


def _folded(rng: Generator, n: int) -> tuple:
    """Labels and folds, with both classes in every fold."""
    n_folds = 2 + n // 6
    y = np.append(np.repeat([0, 1], n_folds), rng.integers(2, size=n - 2))
    order = rng.permutation(len(y))
    return y[order], (np.arange(len(y)) % n_folds)[order]


def _cross_validate(rng: Generator, n: int) -> tuple:
    y, folds = _folded(rng, n)
    return base_rate_plus_distance, whole(rng, len(y), 1), y, folds


def _mean_auc(rng: Generator, n: int) -> tuple:
    y, folds = _folded(rng, n)
    return y, whole(rng, len(y)) / 10, folds


MAKERS: dict[str, Callable[[Generator, int], tuple]] = {
    "confusion_matrix": lambda rng, n: (labels(rng, n), labels(rng, n).astype([int, bool][n % 2])),
    "accuracy": matrix,
    "chance_agreement": matrix,
    "kappa": matrix,
    "class_recalls": matrix,
    "g_mean": matrix,
    "roc_curve": scored,
    "area_under": lambda rng, n: (np.sort(whole(rng, n)), whole(rng, n)),
    "roc_auc": scored,
    "gini_score": lambda rng, n: (counts(rng, n),),
    "entropy_score": lambda rng, n: (counts(rng, n),),
    "gain": _gain,
    "best_split": _best_split,
    "grow": lambda rng, n: (
        table(rng, n),
        whole(rng, 2, n),
        split_at_middle,
        [2, 1, np.inf][n % 3],
    ),
    "cart.fit": _cart_fit,
    "find_leaf": lambda rng, n: (tree(rng, 1 + n // 4), whole(rng, 2, high=4)),
    "cart.predict_proba": tree_and_rows,
    "link_strength": lambda rng, n: (rng.integers(1, 10) / 10, n),
    "prune": lambda rng, n: (tree(rng, 1 + n // 4), rng.integers(2, 7) / 16, 16),
    "out_of_bag": lambda rng, n: (rng.integers(n, size=n), n),
    "out_of_bag_kappa": _out_of_bag_kappa,
    "kappa_weights": lambda rng, n: (whole(rng, n - 1, low=-3, high=10) / 10,),
    "weighted_vote": _weighted_vote,
    "vote_shares": lambda rng, n: (positive(rng, 2, n - 1),),
    "forest.predict_proba": _forest,
    "sigmoid": lambda rng, n: (signed(rng, n - 1),),
    "logistic_gradients": lambda rng, n: (labels(rng, n), signed(rng, n)),
    "leaf_weight": _leaves,
    "structure_score": _leaves,
    "grow_tree": _grow_tree,
    "tree_output": lambda rng, n: (*tree_and_rows(rng, n), n % 3 / 2),
    "boosting_step": lambda rng, n: (signed(rng, n), signed(rng, n), pick(rng, 0.1, 0.5)),
    "boosting.fit": _boosting_fit,
    "predict_margin": _booster,
    "squared_gradients": lambda rng, n: (signed(rng, n), signed(rng, n)),
    "soft_threshold": lambda rng, n: (signed(rng, n), n % 4 / 2),
    "softmax": lambda rng, n: _class_margins(rng, n)[1:],
    "softmax_gradients": _class_margins,
    "standardise": lambda rng, n: (whole(rng, 1 + n // 2, 1 + n % 3), table(rng, n)),
    "scatter_matrix": _around_mean,
    "covariance": _around_mean,
    "principal_axes": lambda rng, n: (np.cov(spread_out(rng, n).T).round(),),
    "components_for": lambda rng, n: (rng.integers(4, 16) / 16, np.sort(shares(rng, n))[::-1]),
    "pca.fit": lambda rng, n: (spread_out(rng, n), [1, 0.95, 2, 0.6][n % 4]),
    "transform": lambda rng, n: (_components(rng, n), whole(rng, n - 1, 2 + n // 5)),
    "inverse_transform": lambda rng, n: (_components(rng, n), signed(rng, n - 1, 1 + n // 4 % 2)),
    "squared_distances": lambda rng, n: (table(rng, n), table(rng, n)[0 if n % 2 else slice(None)]),
    "nearest_others": _nearest_others,
    "apportion": lambda rng, n: (shares(rng, n), int(rng.integers(1, 4 * n))),
    "interpolate": lambda rng, n: (table(rng, n), table(rng, n), whole(rng, n, high=4) / 4),
    "distance_sums": lambda rng, n: (table(rng, n),),
    "seed_table": lambda rng, n: (10 + whole(rng, n + 1),),
    "allowed_sizes": lambda rng, n: (2 * n + n % 2, pick(rng, 0.25, 0.5, 1.0)),
    "min_max": lambda rng, n: (table(rng, n), rng.random(1 + n % 3) < 0.5),
    "grey_coefficients": lambda rng, n: (_grey_table(rng, n), pick(rng, 0.25, 0.5)),
    "grey_grades": lambda rng, n: (_grey_table(rng, n), positive(rng, n), positive(rng, 1 + n % 3)),
    "analyse": _analyse,
    "ranks": lambda rng, n: (whole(rng, 1 + n // 2, 1 + n % 3, high=6), table(rng, n)),
    "follow_label": _follow_label,
    "select": lambda rng, n: (whole(rng, n + 1, high=5) / 5, pick(rng, 0.25, 0.5, 0.75)),
    "cross_validate": _cross_validate,
    "mean_auc": _mean_auc,
}

THREE_ROWS = np.array([[1.0], [2], [3]])
TWIN_COLUMNS = np.array([[1.0, 1], [2, 2]])
NO_FLOAT_BETWEEN = np.array([[0.3], [0.1 + 0.2]])
XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
STUMP = cart.Node(
    np.array([3.0, 1]),
    cart.Split(0, 1.0, 2.0),
    cart.Node(np.array([3.0, 0])),
    cart.Node(np.array([0.0, 1])),
)
WEAK_ROOT = cart.Node(np.array([3.0, 2]), cart.Split(0, 2.0, 0.0), STUMP, STUMP.right)

# The corners that a docstring names, and that chance might miss.
SPECIAL: dict[str, list[tuple]] = {
    "confusion_matrix": [(np.array([0, 0, 1]), np.array([False, False, False]))],
    "g_mean": [(np.array([[9, 0], [1, 0]]),)],
    "entropy_score": [(np.array([0.0, 3]),)],
    "best_split": [
        (np.ones((2, 1)), np.eye(2), cart.gini_score, [0]),
        (NO_FLOAT_BETWEEN, np.eye(2), cart.gini_score, [0]),
        (TWIN_COLUMNS, np.eye(2), cart.gini_score, [0, 1]),
        (TWIN_COLUMNS, np.eye(2), cart.gini_score, [1, 0]),
        (TWIN_COLUMNS, np.eye(2), cart.gini_score, [1]),
        (THREE_ROWS, np.array([[1.0, 0, 1], [0, 1, 0]]), cart.gini_score, [0]),
        (THREE_ROWS, np.array([[0, 1, 2 + 1e-12], [1, 1, 1]]), squares_score, [0]),
        (XOR, np.array([[1.0, 0, 0, 1], [0, 1, 1, 0]]), cart.gini_score, [0, 1]),
    ],
    "grow": [(TWIN_COLUMNS, np.eye(2), split_at_middle, 0)],
    "cart.fit": [
        (THREE_ROWS, np.array([0, 0, 1])),
        (THREE_ROWS, np.array([0, 0, 1]), 0),
        (XOR, np.array([0, 1, 1, 0])),
    ],
    "find_leaf": [(STUMP, np.array([1.0])), (STUMP.left, np.array([1.0]))],
    "prune": [(STUMP, 0.25, 4), (STUMP, 0.5, 4), (STUMP.left, 0.5, 3), (WEAK_ROOT, 0.125, 5)],
    "out_of_bag": [(np.array([1, 0]), 2), (np.array([0, 0]), 2)],
    "out_of_bag_kappa": [
        (STUMP, THREE_ROWS, np.array([0, 1, 1]), np.array([0, 0, 0])),
        (STUMP, THREE_ROWS, np.array([0, 1, 1]), np.array([2, 0, 1])),
    ],
    "kappa_weights": [(np.array([1.0]),), (np.array([-0.5]),)],
    "sigmoid": [(np.array([-800.0, 800]),)],
    "grow_tree": [(THREE_ROWS[:2], np.array([-2.0, 2]), np.ones(2), 1, 1.0, 2.0)],
    "softmax": [(np.array([[800.0], [0]]),), (np.array([[800.0, -800], [799, -799]]),)],
    "standardise": [
        (np.array([[8.0, 8]]), np.array([[6.0, 1], [6, 9]])),
        (np.array([[0.1], [1.1]]), np.full((3, 1), 0.1)),
    ],
    "components_for": [(0.5, np.array([0.5, 0.5])), (1.0, np.array([0.75, 0.25]))],
    "nearest_others": [
        (np.ones((3, 1)), np.array([2]), 2),
        (np.array([[0.1], [0.2], [0.3]]), np.array([1]), 1),
        (np.arange(40.0).reshape(40, 1) % 2, np.array([0]), 12),  # an unstable sort shows here
    ],
    "apportion": [(np.array([0.5, 0.5]), 3), (np.array([0.5, 0.5]), 0), (np.ones(4) / 4, 2)],
    "interpolate": [
        (np.empty((0, 2)), np.empty((0, 2)), np.empty(0)),
        (TWIN_COLUMNS, 3 * TWIN_COLUMNS, np.array([0.25, 0.5])),  # square: any axis broadcasts
    ],
    "seed_table": [(np.array([3.0, 3]),), (np.zeros(2),), (np.array([3.0, 3, 3 + 1e-9]),)],
    "allowed_sizes": [(9, 0.5), (7, 0.05)],
    "min_max": [(np.array([[7.0, 7], [7, 7]]), np.array([False, True]))],
    "grey_coefficients": [(np.zeros((1, 2)), 0.5), (np.array([[0.0, 1]]), 0.5)],
    "analyse": [(TWIN_COLUMNS / 2, np.array([1.0, 0]), 0.5, np.ones(2), np.ones(2))],  # square too
    "follow_label": [(np.array([[1, 7], [1, 5]]) / 8, np.array([0, 1]), 0.5)],
    "select": [(np.array([0.5, 0.7]), 0.1), (np.array([0.5, 0.5]),)],
}
