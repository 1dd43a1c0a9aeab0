"""SMOTE (Chawla et al., 2002), and the weighted and PCA forms of Qu & Ji (2025).

A model that sees 20 risky firms among 500 safe ones learns to say "safe". SMOTE (synthetic minority
over-sampling technique) makes new rows of the rare class. It takes a real one and one of its
nearest neighbours in that class, and picks a random point on the line between them. The first row
is the *seed* (which has nothing to do with a random seed), and the neighbour is the *partner*.

The three forms differ in only two things: the *weights* that say how many new rows each seed gets,
and the *points*, which are the rows in the coordinates where we measure distance.

>>> X = np.array([[1.0], [2], [7], [8], [9], [10]])
>>> X_new, y_new = resample(X, np.array([1, 1, 0, 0, 0, 0]), rng=0)
>>> print(y_new, np.floor(X_new[6:, 0]))  # two new rows, both between 1 and 2
[1 1 0 0 0 0 1 1] [1. 1.]
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import pca
from .scaling import standardise


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Σ(a - b)² over the columns, for each row of `a` (Qu & Ji, eq. 1).

    `b` is either one row, or a table with a row for each row of `a`.
    """
    difference = a - b
    return np.vecdot(difference, difference)  # each row's dot product with itself


def nearest_others(points: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """For each of `rows`, the row numbers of its k nearest other points, nearest first.

    The shape is (len(rows), k). Of distances that are equal to 9 decimals, the earlier row's wins.
    """
    neighbours = []
    for row in rows:
        distances = squared_distances(points, points[row]).round(9)
        distances[row] = np.inf  # a row is not its own neighbour
        neighbours.append(np.argsort(distances, kind="stable")[:k])
    return np.array(neighbours)


def apportion(weights: np.ndarray, total: int) -> np.ndarray:
    """Share out `total` new rows in proportion to `weights`, which add up to 1.

    Each seed gets the whole part of total·weight. The rows left over go to the seeds with the
    largest remainders, one each; of equal remainders, the earlier first. The counts are integers.
    """
    fair_shares = weights * total
    counts = np.floor(fair_shares).astype(int)
    remainders = fair_shares - counts
    largest_first = np.argsort(-remainders, kind="stable")
    n_left_over = total - counts.sum()
    counts[largest_first[:n_left_over]] += 1
    return counts


def draw_seeds(weights: np.ndarray, n_new: int, rng: np.random.Generator) -> np.ndarray:
    """The seed of each new row. Each seed appears as many times as `apportion` gives it.

    The seeds are shuffled first, so that chance, and not their order, settles equal remainders.
    The result is an integer array, even if `n_new` is 0.
    """
    order = rng.permutation(len(weights))
    counts = apportion(weights[order], n_new)
    return np.repeat(order, counts)


def interpolate(seeds: np.ndarray, partners: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """new row = seed + u·(partner - seed), for tables of seed rows and partner rows (eq. 6).

    `steps` has one u for each new row. All its columns share that u, so it stays on the line. The
    result has the shape of `seeds`, even if that has no rows.
    """
    return seeds + steps[:, None] * (partners - seeds)


def make_rows(
    X: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    n_new: int,
    k: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """`n_new` new rows between the rows of X, which are all of one class.

    Seeds come from `draw_seeds`. A partner is any one of the seed's k nearest `points`, or of all
    the others if there are fewer than k. Each step u is uniform from 0 to 1. The shape is
    (n_new, columns), even if `n_new` is 0, as it is when the classes are already equal in size.
    """
    # 1. Find every row's nearest neighbours.
    k = min(k, len(X) - 1)
    neighbours = nearest_others(points, np.arange(len(X)), k)
    # 2. Choose a seed and a partner for each new row.
    seeds = draw_seeds(weights, n_new, rng)
    partners = neighbours[seeds, rng.integers(k, size=n_new)]  # one of its seed's k neighbours
    # 3. Go a random part of the way from the seed to the partner.
    steps = rng.random(n_new)
    return interpolate(X[seeds], X[partners], steps)


def equal_weights(points: np.ndarray, in_class: np.ndarray) -> np.ndarray:
    """Plain SMOTE's seed weights: the same for each row where `in_class` is True."""
    return np.full(in_class.sum(), 1 / in_class.sum())


def resample(
    X: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator | int | None = None,
    k: int = 5,
    seed_weights: Callable = equal_weights,
    points: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """X and y with the real rows first, then new rows that make the classes equal in size.

    `points` has a row for each row of X; by default it is X, standardised. The rare rows' weights
    are `seed_weights(points, in_class)`. With fewer than 2 rare rows, nothing can be added.
    """
    rng = np.random.default_rng(rng)
    counts = np.bincount(y, minlength=2)
    if counts.min() < 2:
        return X, y
    rare_class = counts.argmin()
    in_class = y == rare_class
    n_new = counts.max() - counts.min()
    if points is None:
        points = standardise(X, X)
    weights = seed_weights(points, in_class)
    new_rows = make_rows(X[in_class], points[in_class], weights, n_new, k, rng)
    return np.vstack([X, new_rows]), np.append(y, np.full(n_new, rare_class))


# Weighted SMOTE. The centre of a class shows what is typical, and its edge shows where it ends.
# So rows at the centre and at the edge get more new rows than the rows in between. Take care:
# one far outlier can get half of all the weight. Ranks in place of raw values prevent that.


class SeedTable(NamedTuple):
    D: np.ndarray  # the summed distance to the rest of the class: low at the centre
    ND: np.ndarray  # D, normalised to run from 0 to 1
    RND: np.ndarray  # how far ND is from its mean, in either direction
    W: np.ndarray  # the seed weights


def distance_sums(points: np.ndarray) -> np.ndarray:
    """D: for each point, the sum of its distances (not squared) to all the others (eq. 2)."""
    return np.array([np.sqrt(squared_distances(points, point)).sum() for point in points])


def seed_table(D: np.ndarray) -> SeedTable:
    """The steps from D to the seed weights W (eqs. 3 to 5).

    ND = (D - min D) / (max D - min D)        RND = |ND - mean ND|        W = RND / ΣRND

    If all D are equal (max D - min D ≤ max D / 1,000,000), ND and RND are 0 and all W are equal.
    """
    spread = D.max() - D.min()
    if spread <= D.max() / 1_000_000:
        return SeedTable(D, np.zeros(len(D)), np.zeros(len(D)), np.full(len(D), 1 / len(D)))
    ND = (D - D.min()) / spread
    RND = np.abs(ND - ND.mean())
    return SeedTable(D, ND, RND, RND / RND.sum())


def distance_weights(points: np.ndarray, in_class: np.ndarray) -> np.ndarray:
    """Weighted SMOTE's seed weights: W for the points where `in_class` is True."""
    return seed_table(distance_sums(points[in_class])).W


def weighted_resample(
    X: np.ndarray, y: np.ndarray, rng: np.random.Generator | int | None = None, k: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted SMOTE: `resample` with `distance_weights`."""
    return resample(X, y, rng, k, seed_weights=distance_weights)


def pca_resample(
    X: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator | int | None = None,
    k: int = 5,
    n_components: int | float = 0.95,
) -> tuple[np.ndarray, np.ndarray]:
    """PCA-SMOTE: `resample`, where the points are the PCA scores of the standardised X.

    The idea is that the dropped components are mostly noise, which would spoil the distances.
    The new rows keep the original columns. `papers.pca_smote_forest` goes further: it stays in the
    scores, and trains on them too.
    """
    standard = standardise(X, X)
    scores = pca.transform(pca.fit(standard, n_components), standard)
    return resample(X, y, rng, k, points=scores)
