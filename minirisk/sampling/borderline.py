"""Borderline-SMOTE (Han, Wang & Mao, 2005), its first form: only rows in danger are seeds."""

from dataclasses import dataclass

from minirisk.arrays import Bools, Floats
from minirisk.checks import check_count
from minirisk.sampling.smote import SMOTE
from minirisk.sampling.space import Space


def in_danger(foreign_share: Floats) -> Bools:
    """At least half of a row's neighbours are of another class, but not all: that is noise."""
    return (foreign_share >= 0.5) & (foreign_share < 1)


@dataclass(eq=False, repr=False, kw_only=True)
class BorderlineSMOTE(SMOTE):
    """Danger is judged on the `m_neighbors` nearest rows of any class."""

    m_neighbors: int = 10

    def _seed_weights(self, space: Space, in_class: Bools) -> Floats:
        share = space.foreign_share(in_class, check_count("m_neighbors", self.m_neighbors))
        return in_danger(share).astype(float)
