"""Seeded random arguments for each exercise, to catch answers that fit only the visible tests.

They ask for nothing beyond the docstring. Where a tie must be broken, the numbers are exact in
binary, so that no order of adding them up changes the answer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from minirisk.engine.arrays import Floats, one_hot
from minirisk.engine.criteria import Gini, SecondOrder, SquaredError

N_CASES = 12
Arguments = tuple[Any, ...]


def draw_cases(name: str) -> list[Arguments]:
    rng = np.random.default_rng(0)
    return [MAKERS[name](rng, n) for n in range(3, 3 + N_CASES)]


def _numbers(rng: Generator, *shape: int, low: float = -5, high: float = 5) -> Floats:
    return rng.uniform(low, high, shape).round(2)


def _positive(rng: Generator, *shape: int) -> Floats:
    return _numbers(rng, *shape, low=0.1)


def _matrices(rng: Generator, n: int) -> Arguments:
    """One matrix or a stack, of counts or of averages."""
    k = rng.integers(2, 5)
    cells = rng.integers(1, 40, [(k, k), (3, k, k), (2, 3, k, k)][n % 3])
    return (cells if n % 2 else cells / 4,)


def _counts(rng: Generator, n: int) -> Arguments:
    """One node or many, some with a class absent."""
    counts = rng.integers(0, 6, (rng.integers(2, 5), *[(), (n,), (2, n)][n % 3])) / 2
    counts[0] += 1
    return (counts,)


def _rows_to_split(rng: Generator, n: int) -> Arguments:
    X = rng.integers(0, 6, (n, 2)).astype(float)
    X[rng.random(X.shape) < 0.1] = np.nan
    weights, y = rng.integers(1, 256, n) / 64, rng.integers(0, 3, n)
    if n % 3:
        return X, one_hot(y, 3).T * weights, Gini()
    return X, np.array([weights * y, weights]), SquaredError()


def _support(rng: Generator, n: int) -> Arguments:
    return (_positive(rng, 2 + n % 2, n) * (rng.random(n) < 0.8),)


def _leaf_sums(rng: Generator, n: int) -> Arguments:
    return _numbers(rng, n), _positive(rng, n), n % 4 / 2


def _step(rng: Generator, n: int) -> Arguments:
    shape = [(n,), (1, n), (3, n)][n % 3]
    return _numbers(rng, *shape), _numbers(rng, 5), rng.integers(5, size=shape), n / 20


def _rows_and_mean(rng: Generator, n: int) -> Arguments:
    X = _numbers(rng, n, 1 + n % 4)
    return X, X.mean(axis=0)


def _table_and_costs(rng: Generator, n: int) -> Arguments:
    X = _numbers(rng, n, 4)
    X[:, n % 4] = n
    return X, rng.random(4) < 0.5


# Each takes a generator and a size n, which is small at first, so that a failing case is readable.
MAKERS: dict[str, Callable[[Generator, int], Arguments]] = {
    "accuracy": _matrices,
    "chance_agreement": _matrices,
    "kappa": _matrices,
    "g_mean": _matrices,
    "auc": lambda rng, n: (np.sort(_positive(rng, n)), _positive(rng, n)),
    "gini_score": _counts,
    "entropy_score": _counts,
    "gain": lambda rng, n: (SecondOrder(n / 4).score, _positive(rng, 2, n), _positive(rng, 2, n)),
    "best_split": lambda rng, n: (*_rows_to_split(rng, n), 1 + n % 2),
    "grow": lambda rng, n: (*_rows_to_split(rng, n), [np.inf, 2, 1, 3, 0][n % 5], 1 + n % 2),
    "link_strength": lambda rng, n: (_positive(rng, n), rng.integers(2, 9, n).astype(float)),
    "bag_counts": lambda rng, n: (rng.integers(n, size=n), rng.permutation(n + n // 2) % n),
    "vote_shares": _support,
    "kappa_weights": lambda rng, n: (_numbers(rng, n, low=-0.5, high=1.2).clip(max=1),),
    "weighted_vote": lambda rng, n: (_numbers(rng, 2, 3, n, low=0, high=1), _positive(rng, 3)),
    "squared_gradients": lambda rng, n: (_numbers(rng, 1, n), _numbers(rng, 1, n)),
    "logistic_gradients": lambda rng, n: (rng.random((1, n)).round(), _numbers(rng, 1, n)),
    "softmax_gradients": lambda rng, n: (
        one_hot(rng.integers(4, size=n), 4).T,
        _numbers(rng, 4, n),
    ),
    "leaf_weight": _leaf_sums,
    "structure_score": _leaf_sums,
    "soft_threshold": lambda rng, n: (_numbers(rng, n), n / 4),
    "boosting_step": _step,
    "covariance": _rows_and_mean,
    "principal_axes": lambda rng, n: (np.cov(_numbers(rng, 2 + n % 3, 20)),),
    "squared_distances": lambda rng, n: (_numbers(rng, n, 4), _numbers(rng, n, 4)),
    "nearest_others": lambda rng, n: (
        rng.integers(3, size=(2 * n, 2)).astype(float),
        rng.permutation(2 * n)[:n],
        1 + n % 4,
    ),
    "interpolate": lambda rng, n: (_numbers(rng, n, 4), _numbers(rng, n, 4), _positive(rng, n) / 6),
    "seed_table": lambda rng, n: (20 + _numbers(rng, n) * (1 if n % 5 else 1e-9),),
    "apportion": lambda rng, n: (
        rng.multinomial(64, np.ones(2 * n) / (2 * n)) / 64,
        int(rng.integers(100)),
    ),
    "allowed_sizes": lambda rng, n: (int(rng.integers(4, 10 * n)), [0.0625, 0.25, 0.5, 1.0][n % 4]),
    "min_max": _table_and_costs,
    "grey_coefficients": lambda rng, n: (_positive(rng, n, 4), n / 16),
    "grey_grades": lambda rng, n: (_positive(rng, n, 4) / 5, _positive(rng, n), _positive(rng, 4)),
}
