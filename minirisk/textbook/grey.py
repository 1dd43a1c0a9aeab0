"""Grey relational analysis (Deng, 1982): how closely does each column follow a *reference*?

The table has a row for each firm and a column for each *indicator* (a feature). The reference is
one more column, with a target value for each firm. Every cell gets a coefficient ξ, which is 1 for
the cell nearest to its target, and lower for the others. The mean ξ of a row is that firm's
*grade*, and the mean ξ of a column is that indicator's grade.

Usually we scale each indicator so that its best value is 1, and every target is 1 too. That is the
*ideal* reference. Yang & Gao (2021) use the indicators' grades to choose which ones a model gets.

>>> X = np.array([[2.0, 10], [4, 50], [10, 20]])  # the profit and the debt of three firms
>>> analysis = against_ideal(X, is_cost=np.array([False, True]))
>>> print(analysis.firm_grades.round(3), analysis.indicator_grades.round(3))
[0.667 0.367 0.833] [0.578 0.667]
"""

from typing import NamedTuple

import numpy as np

from .scaling import ranks


class GreyAnalysis(NamedTuple):
    normalised: np.ndarray  # z: (firms, indicators)
    reference: np.ndarray  # one value for each firm
    differences: np.ndarray  # Δ: (firms, indicators)
    coefficients: np.ndarray  # ξ: (firms, indicators)
    indicator_grades: np.ndarray
    firm_grades: np.ndarray


def min_max(X: np.ndarray, is_cost: np.ndarray) -> np.ndarray:
    """Scale each column so that its best value is 1 and its worst is 0. A constant column is 0.

    z = (x - min) / (max - min)        where more is better
    z = (max - x) / (max - min)        where `is_cost` is True for the column, so less is better
    """
    low = X.min(axis=0)
    high = X.max(axis=0)
    from_worst = np.where(is_cost, high - X, X - low)
    spread = np.where(high > low, high - low, 1.0)
    return from_worst / spread


def grey_coefficients(differences: np.ndarray, rho: float) -> np.ndarray:
    """ξ = (Δmin + ρ·Δmax) / (Δ + ρ·Δmax), for each cell. If every Δ is 0, every ξ is 1.

    Δ is a cell's difference from its target, and Δmin and Δmax are those of the whole table. The
    *resolution* ρ is usually 0.5. A smaller one gives the far cells a lower ξ.
    """
    if differences.max() == 0:
        return np.ones(differences.shape)
    cushion = rho * differences.max()
    return (differences.min() + cushion) / (differences + cushion)


def grey_grades(
    coefficients: np.ndarray, row_weights: np.ndarray, column_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The grade of each indicator, and then the grade of each firm. Each is a weighted mean of ξ.

    An indicator's mean runs down the rows, with `row_weights`. A firm's mean runs across the
    columns, with `column_weights`. The weights need not add up to 1.
    """
    indicator_grades = row_weights @ coefficients / row_weights.sum()
    firm_grades = coefficients @ column_weights / column_weights.sum()
    return indicator_grades, firm_grades


def analyse(
    z: np.ndarray,
    reference: np.ndarray,
    rho: float,
    row_weights: np.ndarray,
    column_weights: np.ndarray,
) -> GreyAnalysis:
    """Compare each column of the scaled table z with the reference, and keep all the working."""
    # 1. How far is each cell from its row's reference value? Δ = |reference - z|.
    differences = np.abs(reference[:, None] - z)
    # 2. Turn each difference into a closeness.
    coefficients = grey_coefficients(differences, rho)
    # 3. Average by column and by row.
    indicator_grades, firm_grades = grey_grades(coefficients, row_weights, column_weights)
    return GreyAnalysis(z, reference, differences, coefficients, indicator_grades, firm_grades)


def against_ideal(X: np.ndarray, is_cost: np.ndarray, rho: float = 0.5) -> GreyAnalysis:
    """The usual analysis: min-max scaling, a reference of all ones, and equal weights."""
    n_firms, n_indicators = X.shape
    ideal = np.ones(n_firms)
    return analyse(min_max(X, is_cost), ideal, rho, np.ones(n_firms), np.ones(n_indicators))


def follow_label(ranked: np.ndarray, y: np.ndarray, rho: float) -> GreyAnalysis:
    """Analyse a table of ranks, each from 0 to 1, with the label as the reference.

    z is the rank. In a column where the risky firms have the lower mean rank, z is 1 - rank. Each
    row weighs 1 / the size of its class, so both classes count equally. Each column weighs 1.
    """
    falls_with_risk = ranked[y == 1].mean(axis=0) < ranked[y == 0].mean(axis=0)
    z = np.where(falls_with_risk, 1 - ranked, ranked)
    class_sizes = np.bincount(y)
    return analyse(z, y, rho, 1 / class_sizes[y], np.ones(z.shape[1]))


def against_label(X: np.ndarray, y: np.ndarray, rho: float = 0.5) -> GreyAnalysis:
    """How closely the ranks of each column of X follow the label.

    Use this to choose indicators. `against_ideal` never sees the label, so it cannot tell a
    warning sign from noise.
    """
    return follow_label(ranks(X, X), y, rho)


def select(grades: np.ndarray, share: float = 0.5) -> np.ndarray:
    """The column numbers of the best-graded indicators, in rising order.

    It keeps round(share · indicators) of them, and at least one. Python's `round` takes a half to
    the even number. Of equal grades, the earlier wins.
    """
    n_kept = max(1, round(share * len(grades)))
    best_first = np.argsort(-grades, kind="stable")
    return np.sort(best_first[:n_kept])
