"""Weighted SMOTE (Qu & Ji): rows at the centre of their class and at its rim seed the most."""

from typing import Any, NamedTuple

import numpy as np

from minirisk.arrays import Array, Bools, Floats
from minirisk.neighbors import distance_sums
from minirisk.sampling.smote import SMOTE
from minirisk.sampling.space import Space


class SeedTable(NamedTuple):
    D: Floats
    ND: Floats
    RND: Floats
    W: Floats


def seed_table(D: Floats) -> SeedTable:
    """`SeedTable(D, ND, RND, W)`: each row's weight W, from its summed distances D to its class.

        ND  = (D - min D) / (max D - min D)        Qu & Ji, eq. 3
        RND = |ND - mean ND|                       eq. 4
        W   = RND / ΣRND                           eq. 5

    The paper divides by ΣND, and its weights then do not sum to 1. If all D are equal, meaning
    max D - min D ≤ 1e-6 · max D, then ND and RND are 0 and the weights are equal.
    """
    spread = D.max() - D.min()
    if spread <= 1e-6 * D.max():
        return SeedTable(D, np.zeros(len(D)), np.zeros(len(D)), np.full(len(D), 1 / len(D)))
    ND = (D - D.min()) / spread
    RND = np.abs(ND - ND.mean())
    return SeedTable(D, ND, RND, RND / RND.sum())


class WeightedSMOTE(SMOTE):
    """`seed_tables_` keeps the working for each class that grew."""

    def fit_resample(self, X: Any, y: Any) -> tuple[Array, Array]:
        self._tables: list[SeedTable] = []
        resampled = super().fit_resample(X, y)
        self.seed_tables_ = dict(zip(self.k_neighbors_, self._tables))
        return resampled

    def _seed_weights(self, space: Space, in_class: Bools) -> Floats:
        table = seed_table(distance_sums(space.members))
        self._tables.append(table)
        return table.W
