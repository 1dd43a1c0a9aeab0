"""The boosting loop. Each round fits a tree to the loss's g and h, and takes a short step.

objective = Σ loss + γ·leaves + ½λ·Σw² + α·Σ|w|
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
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

    y: Floats
    weights: Floats  # (rows,); g and h have been multiplied by them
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

    def _check_settings(self) -> None:
        check_choice("tree_method", self.tree_method, ("hist", "exact"))
        check_count("n_estimators", self.n_estimators)
        check_count("max_depth", self.max_depth or 0, least=0)
        check_count("max_bin", self.max_bin, least=2)
        for name in ("learning_rate", "reg_lambda", "reg_alpha", "gamma", "min_child_weight"):
            check_number(name, getattr(self, name))
        for name in ("subsample", "colsample_bytree", "colsample_bynode"):
            check_number(name, getattr(self, name), 1, positive=True)


class Booster(BoosterSettings):
    base_margin_: Floats  # (outputs, 1)
    loss_: Loss

    def _rounds(self, X: Floats, y: Floats, weights: Floats) -> Iterator[Round]:
        self._check_settings()
        rng, rules = check_seed(self.random_state), self._rules(y)
        columns = Columns(X, self.max_bin if self.tree_method == "hist" else None)
        margin = self.base_margin_.repeat(len(X), axis=1)
        for _ in range(self.n_estimators):
            g, h = carried = _carried(*self.loss_.gradients(y, margin), weights, margin.shape)
            trees, leaves = self._grow(columns, carried, rules, rng)
            new_margin = boosting_step(margin, trees.value, leaves, self.learning_rate)
            yield Round(y, weights, margin, g, h, trees, new_margin)
            margin = new_margin

    def _grow(
        self, columns: Columns, carried: Floats, rules: Rules, rng: np.random.Generator
    ) -> tuple[Trees, Ints]:
        """One tree for each output, on this round's rows and columns; and every row's leaves."""
        sample = _sample_of(self._draw_rows(columns.n_rows, rng), carried)
        search = (Histogram if self.tree_method == "hist" else SortedScan)(columns, sample)
        rules = self._with_features(rules, columns.n_features, rng)
        trees = grow(search, SecondOrder(float(self.reg_lambda), float(self.reg_alpha)), rules)
        return trees, _leaves(search, trees).reshape(carried.shape[1:])

    def _rules(self, y: Floats) -> Rules:
        return Rules(
            max_depth=self.max_depth or None,
            min_child_weight=max(float(self.min_child_weight), 1e-300),
            min_gain=max(float(self.gamma), MIN_GAIN * min(np.ptp(y), 1.0) ** 2),
        )

    def _draw_rows(self, n_rows: int, rng: np.random.Generator) -> Ints:
        if self.subsample == 1:
            return np.arange(n_rows)
        drawn = (rng.random(n_rows) < self.subsample).nonzero()[0]
        return drawn if len(drawn) else rng.integers(n_rows, size=1)

    def _with_features(self, rules: Rules, n_features: int, rng: np.random.Generator) -> Rules:
        """Draw this round's columns; each node then draws its own from among them."""
        if self.colsample_bytree == self.colsample_bynode == 1:
            return rules
        features = rng.permutation(n_features)[: max(1, int(self.colsample_bytree * n_features))]
        n_tried = max(1, int(self.colsample_bynode * len(features)))
        order = partial(shuffled_features, rng, features)
        return rules._replace(offer=lambda n_nodes: order(n_nodes)[:n_tried], n_tried=n_tried)

    def _keep_rounds(self, rounds: Iterator[Round], eval_set: list[tuple[Floats, Floats]]) -> None:
        """Keep the rounds' trees; with early stopping, up to the best on the last `eval_set`."""
        patience = self.early_stopping_rounds
        if patience is not None and check_count("early_stopping_rounds", patience) and not eval_set:
            raise ValueError("early_stopping_rounds needs fit(..., eval_set=[(X, y)])")
        kept, best = [], 0
        losses: list[list[float]] = [[] for _ in eval_set]
        margins = [self.base_margin_] * len(eval_set)
        for number, trees in enumerate(map(attrgetter("trees"), rounds)):
            kept.append(trees)
            for i, (X, y) in enumerate(eval_set):
                leaves = trees.router.leaves(X)
                margins[i] = boosting_step(margins[i], trees.value, leaves, self.learning_rate)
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
    """(2, outputs, rows): each row's g and h, times its weight."""
    carried = np.empty((2, *shape))
    carried[0], carried[1] = g, h
    if not np.isfinite(carried).all():
        raise ValueError("the loss gave a gradient or hessian that is NaN or inf")
    np.maximum(carried[1], MIN_HESSIAN, out=carried[1])
    carried *= weights
    return carried


def _sample_of(rows: Ints, carried: Floats) -> Sample:
    """Put these rows into the tree of every output. Each (output, row) is a kind of its own."""
    _, n_outputs, n_rows = carried.shape
    if n_outputs == 1:
        return Sample(rows, np.zeros_like(rows), rows, carried[:, 0])
    trees, rows = np.arange(n_outputs).repeat(len(rows)), np.tile(rows, n_outputs)
    return Sample(rows, trees, trees * n_rows + rows, carried.reshape(2, -1))


def _leaves(search: SortedScan, trees: Trees) -> Ints:
    """Every row's leaf. Growing has placed the drawn rows; only the others walk down the trees."""
    leaves = np.full(search.units.shape[1], -1)
    for kinds, ids in search.partition.settled:
        leaves[kinds] = ids
    if len(left_out := (leaves < 0).nonzero()[0]):
        tree, rows = np.divmod(left_out, search.columns.n_rows)
        leaves[left_out] = trees.router.pairs(search.columns.X, rows, trees.roots.take(tree))
    return leaves
