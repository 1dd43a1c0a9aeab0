"""The boosting loop. Each round fits a tree to the loss's g and h, and takes a short step.

objective = Σ loss + γ·leaves + ½λ·Σw² + α·Σ|w|
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from minirisk.arrays import Floats, Ints
from minirisk.base import Estimator
from minirisk.boosting.losses import Loss
from minirisk.checks import Seed, check_choice, check_count, check_number, check_seed
from minirisk.tree.columns import Columns
from minirisk.tree.criteria import SecondOrder
from minirisk.tree.grower import Rules, grow, shuffled_features
from minirisk.tree.histogram import Histogram
from minirisk.tree.nodes import Trees, as_shares
from minirisk.tree.partition import Sample
from minirisk.tree.sorted_scan import SortedScan

MIN_HESSIAN = 1e-16  # keeps -G / H finite when λ = 0 and the model is certain
MIN_GAIN = 5e-7  # XGBoost's floor. It shrinks with targets that span less than 1


class Round(NamedTuple):
    """One round's working. Arrays are (outputs, rows)."""

    margin: Floats  # before the round
    g: Floats
    h: Floats
    trees: Trees  # one for each output
    new_margin: Floats


def boosting_step(
    margin: Floats, leaf_weights: Floats, leaves: Ints, learning_rate: float
) -> Floats:
    """The margins after one more tree, as a new array. Row i has reached node `leaves[i]`.

    new margin = margin + learning_rate · (the weight of the row's leaf)

    `margin` and `leaves` have the same shape, which may be (outputs, rows).
    """
    return margin + (learning_rate * leaf_weights).take(leaves)


def tree_penalty(weights: Floats, gamma: float, reg_lambda: float, reg_alpha: float) -> float:
    """The complexity of a tree whose T leaves have these weights (Chen & Guestrin, eq. 2).

    Ω = γ·T + ½λ·Σw² + α·Σ|w|
    """
    return float(
        gamma * len(weights)
        + reg_lambda / 2 * (weights**2).sum()
        + reg_alpha * np.abs(weights).sum()
    )


@dataclass(eq=False, repr=False, kw_only=True)
class BoosterSettings(Estimator):
    """Each has XGBoost's meaning, except that `gamma` is the paper's: half of XGBoost's."""

    n_estimators: int = 100
    learning_rate: float = 0.3
    max_depth: int | None = 6
    reg_lambda: float = 1.0
    reg_alpha: float = 0.0
    gamma: float = 0.0
    min_child_weight: float = 1.0
    subsample: float = 1.0
    colsample_bytree: float = 1.0
    colsample_bynode: float = 1.0
    base_score: float | None = None
    tree_method: str = "hist"
    max_bin: int = 256
    early_stopping_rounds: int | None = None
    objective: Loss | None = None
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True


class Booster(BoosterSettings):
    base_margin_: Floats  # (outputs, 1)
    loss_: Loss

    def _rounds(self, X: Floats, y: Floats, weights: Floats) -> Iterator[Round]:
        rng = check_seed(self.random_state)
        exact = check_choice("tree_method", self.tree_method, ("hist", "exact")) == "exact"
        max_bin = check_count("max_bin", self.max_bin, least=2)
        columns = Columns(X, None if exact else max_bin)
        criterion = SecondOrder(
            check_number("reg_lambda", self.reg_lambda), check_number("reg_alpha", self.reg_alpha)
        )
        rules = self._rules(least_gain=MIN_GAIN * min(np.ptp(y), 1.0) ** 2)
        margin = self.base_margin_.repeat(len(X), axis=1)
        everything = _sample_of(np.arange(len(X)), margin.shape)
        for _ in range(check_count("n_estimators", self.n_estimators)):
            g, h = self.loss_.gradients(y, margin)
            carried = _carried(g, h, weights, margin.shape)
            entries = everything
            if self.subsample < 1:
                drawn = (rng.random(len(X)) < self.subsample).nonzero()[0]
                entries = _sample_of(
                    drawn if len(drawn) else rng.integers(len(X), size=1), margin.shape
                )
            search = (SortedScan if exact else Histogram)(columns, Sample(*entries, carried))
            trees = grow(search, criterion, self._with_features(rules, columns.n_features, rng))
            leaves = _leaves(search, trees, X).reshape(margin.shape)
            new_margin = boosting_step(margin, trees.value, leaves, self.learning_rate)
            g, h = carried.reshape(2, *margin.shape)
            yield Round(margin, g, h, trees, new_margin)
            margin = new_margin

    def _rules(self, least_gain: float) -> Rules:
        check_number("learning_rate", self.learning_rate)
        for name in ("subsample", "colsample_bytree", "colsample_bynode"):
            check_number(name, getattr(self, name), 1, positive=True)
        return Rules(
            max_depth=check_count("max_depth", self.max_depth or 0, least=0) or None,
            min_child_weight=max(check_number("min_child_weight", self.min_child_weight), 1e-300),
            min_gain=max(check_number("gamma", self.gamma), least_gain),
        )

    def _with_features(self, rules: Rules, n_features: int, rng: np.random.Generator) -> Rules:
        """Draw this round's columns; each node then draws its own from among them."""
        if self.colsample_bytree == self.colsample_bynode == 1:
            return rules
        features = rng.permutation(n_features)[: max(1, int(self.colsample_bytree * n_features))]
        n_tried = max(1, int(self.colsample_bynode * len(features)))
        order = partial(shuffled_features, rng, features)
        return rules._replace(offer=lambda n_nodes: order(n_nodes)[:n_tried], n_tried=n_tried)

    def _boost(self, rounds: Iterator[Round], eval_set: list[tuple[Floats, Floats]]) -> None:
        """Keep the rounds' trees; with early stopping, up to the best on the last `eval_set`."""
        patience = self.early_stopping_rounds
        if patience is not None and check_count("early_stopping_rounds", patience) and not eval_set:
            raise ValueError("early_stopping_rounds needs fit(..., eval_set=[(X, y)])")
        kept, best = [], 0
        losses: list[list[float]] = [[] for _ in eval_set]
        margins = [self.base_margin_] * len(eval_set)
        for number, round_ in enumerate(rounds):
            kept.append(round_.trees)
            for i, (X, y) in enumerate(eval_set):
                leaves = round_.trees.router.leaves(X)
                margins[i] = boosting_step(
                    margins[i], round_.trees.value, leaves, self.learning_rate
                )
                losses[i].append(float(np.mean(self.loss_.value(y, margins[i]))))
            if patience is None or losses[-1][-1] < losses[-1][best]:
                best = number
            elif number - best >= patience:
                break
        self.best_iteration_ = best
        self.eval_losses_ = np.array(losses)
        self.trees_ = Trees.join(kept[: best + 1])
        self.step_size_ = float(self.learning_rate)

    def _margins(self, X: Any) -> Floats:
        X = self._check_table(X)
        n_outputs = len(self.base_margin_)
        total = np.zeros((n_outputs, len(X)))
        for rows, trees, leaves in self.trees_.router.blocks(X):
            outputs = self.trees_.value.take(leaves)
            for i in range(min(n_outputs, len(outputs))):  # the trees take the outputs in turn
                total[(trees.start + i) % n_outputs, rows] += outputs[i::n_outputs].sum(axis=0)
        return self.base_margin_ + self.step_size_ * total

    def _staged_margins(self, X: Any) -> Iterator[Floats]:
        X, margin = self._check_table(X), self.base_margin_
        for leaves in self.trees_.router.leaves(X).reshape(-1, len(margin), len(X)):
            margin = boosting_step(margin, self.trees_.value, leaves, self.step_size_)
            yield margin

    @property
    def feature_importances_(self) -> Floats:
        """XGBoost's "gain": the mean gain of each feature's splits, scaled to sum to 1."""
        trees, n = self.trees_, self.n_features_in_
        n_splits = np.bincount(trees.feature[trees.splits], minlength=n)
        return as_shares(trees.gain_by_feature(n).sum(axis=0) / np.maximum(n_splits, 1))


def _carried(g: Floats, h: Floats, weights: Floats, shape: tuple[int, ...]) -> Floats:
    """(2, outputs · rows): each row's g and h, times its weight."""
    carried = np.empty((2, *shape))
    carried[0], carried[1] = g, h
    if not np.isfinite(carried).all():
        raise ValueError("the loss gave a gradient or hessian that is NaN or inf")
    np.maximum(carried[1], MIN_HESSIAN, out=carried[1])
    carried *= weights
    return carried.reshape(2, -1)


def _sample_of(rows: Ints, shape: tuple[int, ...]) -> tuple[Ints, Ints, Ints]:
    """The entries that put these rows into the tree of every output: rows, trees and kinds."""
    n_outputs, n_rows = shape
    trees, rows = np.arange(n_outputs).repeat(len(rows)), np.tile(rows, n_outputs)
    return rows, trees, trees * n_rows + rows


def _leaves(search: SortedScan, trees: Trees, X: Floats) -> Ints:
    """Every row's leaf. Growing has placed the drawn rows; only the others walk down the trees."""
    leaves = np.full(search.units.shape[1], -1)
    for kinds, ids in search.partition.settled:
        leaves[kinds] = ids
    if len(left_out := (leaves < 0).nonzero()[0]):
        tree, rows = np.divmod(left_out, len(X))
        leaves[left_out] = trees.router.pairs(X.take(rows, axis=0), np.arange(len(rows)), tree)
    return leaves
