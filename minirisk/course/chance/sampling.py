"""Judges of SMOTE and random balance. They work out where each new row came from."""

from functools import partial
from itertools import combinations

import numpy as np

from minirisk.course.chance.needs import (
    Student,
    need,
    need_equal,
    need_form,
    need_seeded,
    need_share,
)
from minirisk.textbook import scaling, smote


def draw_seeds(student: Student) -> None:
    rng = np.random.default_rng(0)
    for eighths, n_new in [([2, 6], 4), ([1, 5, 2], 8), ([1, 4, 3], 3), ([4, 4], 0)] * 10:
        weights = np.array(eighths) / 8
        seeds = student(weights, n_new, rng)
        need_form(seeds, np.arange(n_new))
        counts = smote.apportion(weights, n_new)
        problem = f"the seeds should appear {counts.tolist()} times, as `apportion` says"
        need(sorted(seeds) == np.repeat(np.arange(len(counts)), counts).tolist(), problem)
    extra = [int(np.bincount(student(np.ones(4) / 4, 5, rng)).argmax()) for _ in range(200)]
    for seed in range(4):
        problem = f"chance should settle equal remainders, but seed {seed} got the extra row"
        need_share(extra.count(seed), 200, 1 / 4, problem)
    need_seeded(partial(student, np.ones(16) / 16, 8), takes_seed=False)


def _pairs_and_steps(X: np.ndarray, new: np.ndarray) -> tuple[list[tuple[int, int]], np.ndarray]:
    """For each new row, the two rows of X that it lies between, and its step from the first."""
    pairs = list(combinations(range(len(X)), 2))
    starts, ends = X[np.array(pairs).T]
    lines, offsets = ends - starts, new[:, None] - starts  # (new rows, pairs, columns)
    steps = np.vecdot(offsets, lines) / np.vecdot(lines, lines)
    misses = np.abs(offsets - steps[..., None] * lines).max(axis=2)
    best = misses.argmin(axis=1)
    problem = (
        "a new row is not on a line through two rows of its class: all its columns share one u"
    )
    need(misses.min(axis=1).max() < 1e-6, problem)
    steps = steps[np.arange(len(new)), best]
    need(-1e-9 < steps.min() and steps.max() < 1 + 1e-9, "a new row is beyond its seed or partner")
    is_copy = np.minimum(steps, 1 - steps) < 1e-9
    need(not is_copy.any(), "a new row is a copy of a real one: is a row its own partner?")
    return [pairs[pair] for pair in best], steps


def _need_smote(
    X: np.ndarray, points: np.ndarray, weights: np.ndarray, k: int, new: np.ndarray, where: str
) -> None:
    """The new rows must fall on each line as often as in SMOTE, and evenly along it."""
    k = min(k, len(X) - 1)
    chances = np.zeros((len(X), len(X)))
    for seed, partners in enumerate(smote.nearest_others(points, np.arange(len(X)), k)):
        chances[seed, partners] = weights[seed] / k
    chances = np.minimum(chances + chances.T, 1)  # nobody can tell the seed from the partner
    pairs, steps = _pairs_and_steps(X, new)
    problem = f"a new row's partner is not one of its seed's {k} nearest rows in {where}"
    need(all(chances[pair] > 0 for pair in pairs), problem + ", or its seed has no weight")
    for a, b in combinations(range(len(X)), 2):
        problem = (
            f"seeds or partners are not drawn fairly: rows {a} and {b} of the class were paired"
        )
        need_share(pairs.count((a, b)), len(new), chances[a, b], problem)
    is_varied = len(set(steps.round(9))) > len(new) / 2
    need(is_varied, "many new rows have the same step u, but each should draw its own")
    for quarter in range(4):
        problem = f"u is not uniform from 0 to 1: it fell in quarter {quarter + 1} of the line"
        need_share((steps // 0.25 == quarter).sum(), len(new), 1 / 4, problem)


# No three of these lie on one line. In standard units, a row has other neighbours than as it is.
RARE = np.array([[0.0, 0, 10], [1, 40, 0], [9, 10, 30], [8, 70, 20], [2, 90, 50], [7, 20, 90]])
ELSEWHERE = np.array([[0.0], [17], [10], [1], [12], [4]])  # yet other neighbours, and no ties


def make_rows(student: Student) -> None:
    rng = np.random.default_rng(0)
    for n_rows, n_new, k in [(2, 1, 1), (2, 3, 5), (3, 0, 2)]:
        X, weights = RARE[:n_rows], np.ones(n_rows) / n_rows
        new = student(X, X, weights, n_new, k, rng)
        need_form(new, np.zeros((n_new, 3)))
        if n_new:
            _pairs_and_steps(X, new)
    need_seeded(partial(student, RARE, RARE, np.ones(6) / 6, 6, 2), takes_seed=False)
    for weights, k in [
        (np.eye(6)[0], 2),
        (np.eye(6)[4], 9),
        (np.array([8, 0, 1, 2, 4, 1]) / 16, 3),
    ]:
        new = student(RARE, ELSEWHERE, weights, 480, k, rng)
        _need_smote(RARE, ELSEWHERE, weights, k, new, "`points`")
    # Two far pairs, so that each new row shows which pair its seed is in.
    points, weights = np.array([[0.0], [1], [10], [11]]), np.array([1, 2, 4, 1]) / 8
    for _ in range(20):
        pairs, _ = _pairs_and_steps(RARE[:4], student(RARE[:4], points, weights, 8, 1, rng))
        need(pairs.count((0, 1)) == 3, "each seed should get exactly its share: use `draw_seeds`")


def _two_classes(n_common: int, rare_class: int) -> tuple[np.ndarray, np.ndarray]:
    """The RARE rows in their order, among others that spread far more in the last column."""
    rng = np.random.default_rng(0)
    is_rare = rng.permutation(np.arange(n_common + len(RARE)) < len(RARE))
    X = (rng.random((len(is_rare), 3)) * [10, 100, 5000]).round(1)
    X[is_rare] = RARE
    return X, np.where(is_rare, rare_class, 1 - rare_class)


def smote_resample(student: Student) -> None:
    rng = np.random.default_rng(0)
    for y in map(np.array, ([1, 1, 0, 0, 0], [1, 0, 1, 0, 1], [0, 1, 1, 0])):
        _new_rows(student(RARE[: len(y)], y, rng), RARE[: len(y)], y)
    for y in map(np.array, ([0, 1, 0], [0, 0, 0])):
        problem = "with fewer than 2 rare rows, X and y should come back as they are"
        need_equal(student(RARE[:3], y, rng), (RARE[:3], y), "", problem)
    X, y = _two_classes(12, rare_class=1)
    need_seeded(partial(student, X, y), takes_seed=True)
    X, y = _two_classes(486, rare_class=1)
    standard, equal = scaling.standardise(X, X), np.ones(6) / 6
    for k in (1, 3):
        new = _new_rows(student(X, y, rng, k), X, y)
        _need_smote(RARE, standard[y == 1], equal, k, new, "X, standardised over all its rows")
    X, y = _two_classes(486, rare_class=0)
    points = np.zeros((len(y), 1))
    points[y == 0] = ELSEWHERE
    new = _new_rows(student(X, y, rng, 2, points=points), X, y)
    _need_smote(RARE, ELSEWHERE, equal, 2, new, "`points`")
    given = []

    def first_row_only(points: np.ndarray, in_class: np.ndarray) -> np.ndarray:
        """gives all the weight to the first rare row"""
        given.append((points, in_class))
        return np.eye(6)[0]

    new = _new_rows(student(X, y, rng, 2, first_row_only), X, y)
    need(given, "`seed_weights` is not used")
    problem = "`seed_weights` should get the points of all the rows, and True for each rare row"
    need_equal(given[0], (standard, y == 0), "", problem)
    _need_smote(RARE, standard[y == 0], np.eye(6)[0], 2, new, "X, standardised over all its rows")


def _new_rows(result: tuple, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Check what `smote.resample` returned, and take the new rows out of it."""
    counts = np.bincount(y)
    n_new = counts.max() - counts.min()
    need_form(result, (np.zeros((len(y) + n_new, X.shape[1])), np.arange(len(y) + n_new)))
    X_new, y_new = result
    need_equal((X_new[: len(y)], y_new[: len(y)]), (X, y), "", "the real rows should come first")
    problem = f"the new rows should have the rare class's label, which here is {counts.argmin()}"
    need((y_new[len(y) :] == counts.argmin()).all(), problem)
    return X_new[len(y) :]


def random_balance_resample(student: Student) -> None:
    rng = np.random.default_rng(0)
    X, y = RARE, np.array([0, 1, 0, 0, 1, 0])
    sizes, kept_when_level = [], []
    for _ in range(240):
        result = student(X, y, rng)
        kept, _ = _kept_and_new(result, X, y)
        sizes.append(result[1].sum())
        if sizes[-1] == 3:
            kept_when_level.append(kept)
    need(set(sizes) <= {2, 3, 4}, "each class should keep at least 2 rows")
    for size in (2, 3, 4):
        need_share(
            sizes.count(size), 240, 1 / 3, f"the sizes are not fair: class 1 got {size} rows"
        )
    for row in np.flatnonzero(y == 0):
        n_dropped = sum(row not in kept for kept in kept_when_level)
        problem = f"the dropped rows should be random, but row {row} was dropped"
        need_share(n_dropped, len(kept_when_level), 1 / 4, problem)
    for _ in range(20):  # here class 0, the common one, may have to grow
        _kept_and_new(
            student(X, np.array([0, 1, 0, 1, 1, 0]), rng), X, np.array([0, 1, 0, 1, 1, 0])
        )
    X, y = _two_classes(14, rare_class=1)
    need_seeded(partial(student, X, y), takes_seed=True)
    X, y = _two_classes(594, rare_class=0)
    for k in (1, 3):
        result = student(X, y, rng, 0.001, k)
        _, new = _kept_and_new(result, X, y)
        need(result[1].sum() == 300, "the class sizes are not within the tolerance")
        points = scaling.standardise(X, X)[y == 0]
        _need_smote(RARE, points, np.ones(6) / 6, k, new, "X, standardised over all its rows")


def _need_enough_dropped(result: object, y: np.ndarray) -> None:
    match result:
        case (_, np.ndarray(ndim=1) as y_new):
            changes = [(y_new == label).sum() - (y == label).sum() for label in (0, 1)]
            n_gained, n_lost = max(changes), -min(changes)
            problem = f"one class gains {n_gained} rows, but the other loses only {n_lost}"
            advice = "draw the dropped rows with replace=False, or a row can be drawn twice"
            need(not 0 < n_lost < n_gained, f"{problem}: {advice}")


def _kept_and_new(result: tuple, X: np.ndarray, y: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Check what `random_balance.resample` returned: the kept rows' numbers, and the new rows."""
    _need_enough_dropped(result, y)
    need_form(result, (X, y))
    X_new, y_new = result
    changes = np.bincount(y_new, minlength=2) - np.bincount(y)
    n_kept, growing_class = len(y) - changes.max(), changes.argmax()
    row_numbers = {row.tobytes(): number for number, row in enumerate(X)}
    kept = [row_numbers.get(row.tobytes(), -1) for row in X_new[:n_kept].astype(float)]
    real = [row for row in kept if row >= 0]
    need(len(set(real)) == len(real), "a real row is kept twice: draw with replace=False")
    problem = f"the first {n_kept} rows should be real ones, each once and in their order"
    need(min(kept) >= 0 and kept == sorted(set(kept)), problem)
    need((y_new[:n_kept] == y[kept]).all(), "a real row has lost its own label")
    need((y_new[n_kept:] == growing_class).all(), "the new rows should be of the class that grows")
    if changes.any():
        _pairs_and_steps(X[y == growing_class], X_new[n_kept:])
    return kept, X_new[n_kept:]
