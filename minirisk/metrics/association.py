"""How strongly one column goes with the label, and how far a column has shifted."""

from math import erfc, sqrt

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_groups, check_numbers
from minirisk.engine.arrays import Floats, Ints
from minirisk.metrics.scores import check_scores
from minirisk.textbook.scaling import mid_rank


def two_sided_p(z: float) -> float:
    """The chance that a standard normal number is at least as far from 0 as z."""
    return erfc(abs(z) / sqrt(2))


def ranks_of(values: Floats) -> Floats:
    """Each value's mid-rank, from 0 to 1. NaN stays NaN."""
    is_present = ~np.isnan(values)
    _, codes, counts = np.unique(values[is_present], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), np.nan)
    ranks[is_present] = mid_rank(counts.cumsum() - counts, counts, max(len(codes), 1))[codes]
    return ranks


def design_effect(values: Floats, y: Floats, groups: Ints) -> float:
    """How many rows tell as much about the link of `values` and y as one independent row would.

    It is the variance of Σ(value - mean)(y - mean) when whole groups are drawn, over that when
    single rows are. It is never taken to be under 1.
    """
    products = (values - values.mean()) * (y - y.mean())
    products -= products.mean()
    by_row = (products**2).sum()
    return max(float((np.bincount(groups, products) ** 2).sum() / by_row), 1.0) if by_row else 1.0


def mann_whitney_p(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    groups: ArrayLike | None = None,
) -> float:
    """The two-sided p of the Mann-Whitney test: could this AUC be so far from 0.5 by chance?

    It uses the normal approximation, corrected for ties and for continuity. With `groups`, the
    variance grows by the `design_effect`, because the rows of one firm are not independent.
    """
    positive, scores, _ = check_scores(y_true, y_score, pos_label, None)
    n, n_positive = len(scores), int(positive.sum())
    ranks = n * (ranks_of(scores) - 0.5)  # centred, and one apart
    variance = n_positive * (n - n_positive) * (ranks**2).sum() / max(n * (n - 1), 1)
    if variance == 0:
        return np.nan
    if groups is not None:
        variance *= design_effect(ranks, positive.astype(float), check_groups(groups, n))
    distance = max(abs(ranks[positive].sum()) - 0.5, 0)  # of the statistic U from its mean
    return two_sided_p(distance / sqrt(variance))


def population_stability(expected: ArrayLike, actual: ArrayLike) -> float:
    """PSI = Σ (a - e)·ln(a / e), where e and a are each bin's shares of two sets of rows.

    The arguments are the counts in each bin. An empty bin counts as half a row, unless it is empty
    in both. By custom, under 0.1 is stable and over 0.25 is a large shift.
    """
    before = check_numbers(expected, name="expected")
    after = check_numbers(actual, len(before), "actual")
    is_used = (before > 0) | (after > 0)
    e = np.where(before > 0, before, 0.5)[is_used] / before.sum()
    a = np.where(after > 0, after, 0.5)[is_used] / after.sum()
    return float(((a - e) * np.log(a / e)).sum())
