"""How a node is scored, and what it predicts. The formulas themselves are in the textbook.

    Criterion       A row's statistics                score            Leaf
    Gini            its weight, in its class's slot   Σc² / n          c / n
    Entropy         the same                          Σ c·log2(c / n)  c / n
    SquaredError    w·y, w                            S² / W           S / W
    SecondOrder     g, h                              ½G² / (H + λ)    -G / (H + λ)

`sums` always has the statistics along axis 0. Any further axis runs over nodes, so one call scores
one node or a million.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from minirisk.engine.arrays import Floats
from minirisk.textbook.boosting import leaf_weight, soft_threshold, structure_score
from minirisk.textbook.cart import entropy_score, gini_score


class SplitCriterion(Protocol):
    """What a classification tree asks of a criterion. Pass your own object as `criterion=`."""

    def score(self, counts: Floats) -> Floats:
        """A score for each node of `counts[class, node]`. A purer node should score higher."""


class Criterion:
    # If the score is convex, the search can skip cuts inside a run of rows with one label.
    is_convex = True

    def score(self, sums: Floats) -> Floats:
        raise NotImplementedError

    def leaf(self, sums: Floats) -> Floats:
        """What each node predicts."""
        raise NotImplementedError

    def weight(self, sums: Floats) -> Floats:
        """How much data each node holds: n, W or H."""
        return sums[-1]


class ClassCriterion(Criterion):
    def leaf(self, sums: Floats) -> Floats:
        return sums / self.weight(sums)

    def weight(self, sums: Floats) -> Floats:
        return sums.sum(axis=0)


@dataclass
class Gini(ClassCriterion):
    def score(self, sums: Floats) -> Floats:
        return gini_score(sums)


@dataclass
class Entropy(ClassCriterion):
    def score(self, sums: Floats) -> Floats:
        return entropy_score(sums)


@dataclass
class OwnCriterion(ClassCriterion):
    """A user's criterion. Nothing is assumed about it, and its results are checked."""

    inner: SplitCriterion

    is_convex = False

    def score(self, sums: Floats) -> Floats:
        counts = sums.reshape(len(sums), -1).copy()
        scores = np.array(self.inner.score(counts), dtype=float)
        name = f"{type(self.inner).__name__}.score"
        if scores.shape != counts.shape[1:]:
            raise ValueError(
                f"{name} got counts of shape {counts.shape} and returned shape {scores.shape}. "
                "It must return one score for each column; sum with axis=0"
            )
        if not np.isfinite(scores).all():
            node = sums.reshape(counts.shape)[:, np.isfinite(scores).argmin()]
            raise ValueError(f"{name} returned NaN or inf for the class counts {node.tolist()}")
        return scores.reshape(sums.shape[1:])


@dataclass
class SquaredError(Criterion):
    """The statistics are w·(y - centre) and w. Centring changes no gain, and saves digits in S²."""

    centre: float = 0.0

    def score(self, sums: Floats) -> Floats:
        S, W = sums
        return S * S / W

    def leaf(self, sums: Floats) -> Floats:
        S, W = sums
        return self.centre + S / W


@dataclass
class SecondOrder(Criterion):
    """The statistics are the gradient g and the hessian h of a loss."""

    reg_lambda: float = 1.0
    reg_alpha: float = 0.0

    def score(self, sums: Floats) -> Floats:
        return structure_score(self._shrunk(sums[0]), sums[1], self.reg_lambda)

    def leaf(self, sums: Floats) -> Floats:
        G, H = sums
        return leaf_weight(self._shrunk(G), H, self.reg_lambda)

    def _shrunk(self, G: Floats) -> Floats:
        return soft_threshold(G, self.reg_alpha) if self.reg_alpha else G
