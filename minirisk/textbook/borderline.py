"""Two more forms of SMOTE, which put their new rows near the border between the classes.

A rare row deep inside its own class is easy to learn already. So both forms look at each rare
row's nearest neighbours of *either* class, and choose seeds that have the other class nearby.

>>> X = np.array([[0.0], [1], [2], [10], [11], [12], [13], [14], [15], [16], [17], [18]])
>>> y = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
>>> print(other_class_shares(X, y == 1, k=2))
[0.  0.  0.  0.5 0.5]
"""

import numpy as np

from . import smote


def other_class_shares(points: np.ndarray, in_class: np.ndarray, k: int) -> np.ndarray:
    """For each row of the class, the share of its k nearest points that are not of the class."""
    k = min(k, len(points) - 1)
    neighbours = smote.nearest_others(points, np.flatnonzero(in_class), k)
    is_other_class = ~in_class[neighbours]
    return is_other_class.mean(axis=1)


def in_danger(shares: np.ndarray) -> np.ndarray:
    """True where at least half of the neighbours are of the other class, but not all of them.

    A row with only the other class around it is taken for noise.
    """
    return (shares >= 0.5) & (shares < 1)


def as_weights(amounts: np.ndarray) -> np.ndarray:
    """Scale the amounts to add up to 1. If they are all 0, there is no border: weigh equally."""
    if amounts.sum() == 0:
        return np.full(len(amounts), 1 / len(amounts))
    return amounts / amounts.sum()


def borderline_resample(
    X: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator | int | None = None,
    k: int = 5,
    m: int = 10,
) -> tuple[np.ndarray, np.ndarray]:
    """Borderline-SMOTE (Han, Wang & Mao, 2005): only the rows in danger are seeds.

    Danger is judged on the m nearest points. Partners still come from the k nearest rare rows.
    """

    def seed_weights(points: np.ndarray, in_class: np.ndarray) -> np.ndarray:
        return as_weights(in_danger(other_class_shares(points, in_class, m)))

    return smote.resample(X, y, rng, k, seed_weights)


def adasyn_resample(
    X: np.ndarray, y: np.ndarray, rng: np.random.Generator | int | None = None, k: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """ADASYN, or adaptive synthetic sampling (He et al., 2008).

    A seed weighs as much as the other class's share around it. So the rows that Borderline-SMOTE
    takes for noise get the highest weight here.
    """

    def seed_weights(points: np.ndarray, in_class: np.ndarray) -> np.ndarray:
        return as_weights(other_class_shares(points, in_class, k))

    return smote.resample(X, y, rng, k, seed_weights)
