"""The weighted random forest of Qu & Ji: a tree's vote counts by its out-of-bag kappa."""

from dataclasses import dataclass

import numpy as np

from minirisk.arrays import Floats, Ints
from minirisk.forest.bagging import RandomForestClassifier
from minirisk.links import logit
from minirisk.metrics.confusion import kappa

MAX_KAPPA = 0.999


def kappa_weights(kappas: Floats) -> Floats:
    """The vote weight of each tree from its kappa (Qu & Ji, eqs. 12 and 13).

        w = ln((1 + κ) / (1 - κ))        with κ clipped to [0, MAX_KAPPA]

    This is eq. 12, ln(p / (1 - p)), with κ moved from (-1, 1) onto p's range: p = (1 + κ) / 2. The
    paper prints 1 + κ below the line too, which would make every weight 0. A tree no better than
    chance gets no vote; a perfect one gets a large, finite vote.

    >>> kappa_weights(np.array([-0.2, 0.5, 0.8])).round(4)
    array([0.    , 1.0986, 2.1972])
    """
    return logit((1 + np.clip(kappas, 0.0, MAX_KAPPA)) / 2)


def _kappas(matrices: Ints) -> Floats:
    """A tree with one class out of bag has shown nothing beyond chance: its kappa counts as 0."""
    return np.nan_to_num(kappa(matrices))


@dataclass(eq=False, repr=False, kw_only=True)
class WeightedRandomForestClassifier(RandomForestClassifier):
    """Votes are hard by default, as in the paper. If no tree earns a weight, all vote equally."""

    voting: str = "hard"

    @property
    def tree_kappas_(self) -> Floats:
        return _kappas(self.oob_matrices_)

    def _weigh_trees(self, matrices: Ints) -> Floats:
        weights = kappa_weights(_kappas(matrices))
        return weights if weights.any() else np.ones(len(weights))
