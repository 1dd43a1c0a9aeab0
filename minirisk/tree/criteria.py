"""How a node is scored, and what it predicts.

Each row carries numbers that add up. A node is their sum, and a split is worth

    gain = score(left) + score(right) - score(parent)

    Criterion       A row carries                     score            Leaf
    Gini            its weight, in its class's slot   Σc² / n          c / n
    Entropy         the same                          Σ c·log2(c / n)  c / n
    Squared error   w·y, w                            S² / W           S / W
    Second order    g, h                              ½G² / (H + λ)    -G / (H + λ)

`sums` always has the carried numbers along axis 0. Any further axis runs over nodes, so one call
scores one node or a million.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from minirisk.arrays import Floats


def gini_score(counts: Floats) -> Floats:
    """The Gini score of nodes whose class counts c lie along axis 0.

        score = Σc² / n        with n = Σc

    Gini impurity is G = 1 - Σ(c/n)², so score = n - n·G: the purer the node, the higher.

    >>> float(gini_score(np.array([3.0, 1.0])))
    2.5
    """
    return (counts * counts).sum(axis=0) / counts.sum(axis=0)


def entropy_score(counts: Floats) -> Floats:
    """The entropy score of nodes whose class counts c lie along axis 0.

        score = Σ c·log2(c / n)        with n = Σc

    This is -n times the entropy in bits. An absent class adds 0, with no warning from log2(0).
    """
    shares = counts / counts.sum(axis=0)
    shares += 1e-300  # changes only a share of 0, whose count is 0 too
    return (counts * np.log2(shares)).sum(axis=0)


def gain(score: Callable[[Floats], Floats], left: Floats, right: Floats) -> Floats:
    """What a split is worth, given a scoring function and the sums of the two children.

        gain = score(left) + score(right) - score(parent)

    The parent's sums are those of its children, added up.
    """
    return score(left) + score(right) - score(left + right)


def soft_threshold(G: Floats, alpha: float) -> Floats:
    """The L1 penalty α moves a gradient sum towards 0, and stops there.

    sign(G) · max(|G| - α, 0)
    """
    return np.sign(G) * np.maximum(np.abs(G) - alpha, 0.0)


def leaf_weight(G: Floats, H: Floats, reg_lambda: float) -> Floats:
    """The output w that minimises a leaf's objective, G·w + ½(H + λ)·w² (Chen & Guestrin, eq. 5).

    w = -G / (H + λ)
    """
    return -G / (H + reg_lambda)


def structure_score(G: Floats, H: Floats, reg_lambda: float) -> Floats:
    """How far a leaf's best weight lowers the objective (Chen & Guestrin, eq. 6).

        score = ½ · G² / (H + λ)

    The XGBoost library leaves out the ½, so its gains and its γ are twice ours.
    """
    return 0.5 * G * G / (H + reg_lambda)


class Criterion:
    def score(self, sums: Floats) -> Floats:
        raise NotImplementedError

    def leaf(self, sums: Floats) -> Floats:
        """What each node predicts."""
        raise NotImplementedError

    def weight(self, sums: Any) -> Any:
        """How much data each node holds: n, W or H."""
        return sums[-1]


class ClassCriterion(Criterion):
    def leaf(self, sums: Floats) -> Floats:
        return sums / self.weight(sums)

    def weight(self, sums: Any) -> Any:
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
class SquaredError(Criterion):
    """Rows carry w·(y - centre) and w. Centring changes no gain, and saves digits in S²."""

    centre: float = 0.0

    def score(self, sums: Floats) -> Floats:
        S, W = sums
        return S * S / W

    def leaf(self, sums: Floats) -> Floats:
        S, W = sums
        return self.centre + S / W


@dataclass
class SecondOrder(Criterion):
    """Rows carry the gradient g and the hessian h of a loss."""

    reg_lambda: float = 1.0
    reg_alpha: float = 0.0

    def score(self, sums: Floats) -> Floats:
        return structure_score(self._shrunk(sums[0]), sums[1], self.reg_lambda)

    def leaf(self, sums: Floats) -> Floats:
        return leaf_weight(self._shrunk(sums[0]), sums[1], self.reg_lambda)

    def _shrunk(self, G: Floats) -> Floats:
        return soft_threshold(G, self.reg_alpha) if self.reg_alpha else G
