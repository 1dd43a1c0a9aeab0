"""Divide rows into training and test sides: at random, by firm, or by time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    Seed,
    check_classes,
    check_count,
    check_groups,
    check_numbers,
    check_seed,
    check_two_classes,
    check_vector,
)
from minirisk.engine.arrays import Array, Ints, distinct

MAX_LATENESS = 0.2  # of a period; a year of 53 weeks still counts as one year


class Fold(NamedTuple):
    train: Ints
    test: Ints


def stratified_folds(
    y: ArrayLike,
    n_folds: int = 5,
    *,
    groups: ArrayLike | None = None,
    repeats: int = 1,
    random_state: Seed = None,
) -> list[Fold]:
    """Folds that share out every class evenly, and that keep each group (firm) on one side.

    There are no more folds than the rarest class has rows, or with `groups`, firms.
    """
    classes, codes = check_classes(y, len(check_vector(y)))
    firm = check_groups(groups, len(codes))
    rng = check_seed(random_state)
    holds = np.zeros((firm.max() + 1, len(classes)), dtype=bool)
    holds[firm, codes] = True
    n_holding = holds.sum(axis=0)
    n_folds = min(check_count("n_folds", n_folds, least=2), int(n_holding.min()))
    if n_folds < 2:
        label = classes.tolist()[n_holding.argmin()]
        unit = "row" if groups is None else "group"
        raise ValueError(
            f"class {label!r} has only 1 {unit}, so it cannot be both learnt and tested"
        )
    stratum = holds[:, n_holding.argsort(kind="stable")].argmax(axis=1)  # a firm's rarest class
    folds = []
    for _ in range(check_count("repeats", repeats)):
        shuffled = rng.permutation(len(holds))
        dealt = np.empty(len(holds), dtype=np.int64)
        by_stratum = shuffled[stratum[shuffled].argsort(kind="stable")]
        dealt[by_stratum] = np.arange(len(holds)) % n_folds
        folds += [
            Fold((dealt[firm] != i).nonzero()[0], (dealt[firm] == i).nonzero()[0])
            for i in range(n_folds)
        ]
    return folds


def time_folds(
    y: ArrayLike,
    periods: ArrayLike,
    n_folds: int = 5,
    *,
    groups: ArrayLike | None = None,
    gap: int = 0,
    random_state: Seed = None,
) -> list[Fold]:
    """Train on the past and test on the future. `y` is 0/1, and `periods` are numbers.

    Testing starts once half of the positive rows have passed. Each fold tests a span of periods and
    trains on those before it, and at least `gap` before: by then their labels were known.

    If any firm is positive more than once, a model could just recognise it. The folds are then
    folds of firms: each tests its firms' later rows, and trains on the other firms' earlier ones.
    """
    y = check_two_classes(y, len(check_vector(y)))[1]
    periods = check_numbers(periods, len(y), "periods")
    firm = check_groups(groups, len(y))
    shares = np.linspace(0.5, 1, check_count("n_folds", n_folds, least=2), endpoint=False)
    starts = np.unique(np.quantile(periods[y == 1], shares, method="higher"))

    def past(start: float) -> Array:
        return (periods < start) & (periods <= start - gap)

    def can_train(rows: Array) -> bool:
        return all(len(np.unique(firm[rows & (y == label)])) >= 2 for label in (0, 1))

    starts = np.array([start for start in starts if can_train(past(start))])
    if not len(starts):
        raise ValueError(
            f"no period has a positive row from it on, and 2 firms of each class {max(gap, 1)} or "
            "more periods before it; try a shorter horizon, or folds by firm alone"
        )
    if np.bincount(firm[y == 1]).max() == 1:
        spans = zip(starts, [*starts[1:], np.inf])
        sides = [(past(start), (periods >= start) & (periods < end)) for start, end in spans]
    else:
        later = (periods >= starts[0]).nonzero()[0]
        by_firm = stratified_folds(y[later], n_folds, groups=firm[later], random_state=random_state)
        tested = [np.isin(firm, firm[later[fold.test]]) for fold in by_firm]
        sides = [(past(starts[0]) & ~rows, (periods >= starts[0]) & rows) for rows in tested]
    folds = [
        Fold(train.nonzero()[0], test.nonzero()[0]) for train, test in sides if can_train(train)
    ]
    if not folds:
        raise ValueError("too few firms were positive early enough to test on later, unseen ones")
    return folds


def labels_ahead(
    groups: ArrayLike, periods: ArrayLike, horizon: int, lines: ArrayLike | None = None
) -> tuple[Ints, Ints]:
    """Pair each row with the same firm's row `horizon` periods later, where there is one.

    Returns both sets of row numbers: take the ratios from the first and the labels from the second.
    The later row may be up to a fifth of a period early or late. `lines` are the rows' places in a
    file, for the error if a firm has a period twice.

    >>> labels_ahead(["a", "a", "a", "b"], [1, 2, 4, 3], 1)
    (array([0]), array([1]))
    """
    times = check_numbers(periods, name="periods")
    firm = check_groups(groups, len(times))
    wanted = times + check_count("horizon", horizon, least=0)
    # Number all the times in rising order, so that one whole number sorts by firm and then by time.
    all_times, numbers = distinct(np.concatenate([times, wanted - MAX_LATENESS]))
    own, earliest = np.split(np.tile(firm, 2) * len(all_times) + numbers, 2)
    order = own.argsort(kind="stable")
    twice = (np.diff(own[order]) == 0).nonzero()[0]
    if len(twice):
        pair = order[twice[0] : twice[0] + 2]
        a, b = pair if lines is None else np.take(lines, pair)
        raise ValueError(
            f"{'rows' if lines is None else 'lines'} {a} and {b} have the same firm and period. "
            "Remove a true duplicate, or give periods that tell them apart, such as 2020Q1"
        )
    later = order.take(own[order].searchsorted(earliest), mode="clip")
    is_paired = (firm[later] == firm) & (np.abs(times[later] - wanted) <= MAX_LATENESS)
    return is_paired.nonzero()[0], later[is_paired]
