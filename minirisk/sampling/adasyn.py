"""ADASYN (He et al., 2008): the harder a row is to learn, the more new rows it seeds."""

from minirisk.arrays import Bools, Floats
from minirisk.sampling.smote import SMOTE
from minirisk.sampling.space import Space


class ADASYN(SMOTE):
    """A seed's weight is the share of its `k_neighbors` nearest rows that are of another class."""

    def _seed_weights(self, space: Space, in_class: Bools) -> Floats:
        return space.foreign_share(in_class, self.k_neighbors)
