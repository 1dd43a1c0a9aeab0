"""Boosted trees for classes and for amounts. `textbook/boosting.py` has the algorithm.

objective = Σ loss + γ·leaves + ½λ·Σw² + α·Σ|w|
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    Seed,
    check_choice,
    check_classes,
    check_count,
    check_number,
    check_numbers,
    check_part,
    check_seed,
    check_vector,
    check_weights,
)
from minirisk.engine.arrays import Array, Floats, Ints, one_hot
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import SecondOrder
from minirisk.engine.grower import Rules, grow, shuffled_features
from minirisk.engine.partition import Sample
from minirisk.engine.trees import Trees, as_shares
from minirisk.estimators.base import Classifier, Estimator, Regressor, all_or_nothing, clone
from minirisk.estimators.losses import (
    LogisticLoss,
    Loss,
    SoftmaxLoss,
    SquaredLoss,
    as_decision,
    class_probabilities,
)
from minirisk.textbook.boosting import boosting_step
from minirisk.textbook.logistic import logit

MIN_HESSIAN = 1e-16  # keeps -G / H finite when λ = 0 and the model is certain
MIN_GAIN = 5e-7  # XGBoost's floor. It shrinks with targets that span less than 1

BOOSTER_PARAMETERS = """n_estimators: the number of rounds.
    learning_rate: the share of each tree's step that is taken.
    max_depth: the most questions that one tree asks of a row. None or 0 is no limit.
    reg_lambda: λ, the charge on a leaf's squared weight.
    reg_alpha: α, the charge on the size of a leaf's weight.
    gamma: γ, the price of a leaf. It is the paper's, which is half of XGBoost's.
    min_child_weight: the least sum of h in each child.
    subsample: the share of the rows that a round draws.
    colsample_bytree: the share of the features that a round draws.
    colsample_bynode: the share of the round's features that a node draws.
    base_score: the first prediction. None is the weighted mean of y.
    tree_method: "hist" cuts only between bins of values; "exact" tries every threshold.
    max_bin: the most bins of one feature.
    early_stopping_rounds: stop after so many rounds with no new lowest loss on the last `eval_set`.
    objective: your own loss, with `value` and `gradients`. None is the usual one.
    random_state: a seed or a generator for the draws of rows and features."""


class Round(NamedTuple):
    """One round's working. Arrays are (outputs, rows)."""

    y: Floats
    weights: Floats  # (rows,); g and h have been multiplied by them
    margin: Floats  # before the round
    g: Floats
    h: Floats
    trees: Trees  # one for each output
    new_margin: Floats
    loss: Loss


@dataclass(eq=False, repr=False, kw_only=True)
class Booster(Estimator):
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
    tree_method: Literal["hist", "exact"] = "hist"
    max_bin: int = 256
    early_stopping_rounds: int | None = None
    objective: Loss | None = None
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True

    @all_or_nothing
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        eval_set: Sequence[tuple[ArrayLike, ArrayLike]] | None = None,
    ) -> Self:
        """`eval_set` is a list of (X, y) pairs, whose mean loss is recorded after each round."""
        training = self._prepare(X, y, sample_weight)
        pairs = [self._check_pair(pair) for pair in eval_set or []]
        patience = self.early_stopping_rounds
        if patience is not None and not pairs:
            raise ValueError("early_stopping_rounds needs fit(..., eval_set=[(X, y)])")
        kept, best = [], 0
        losses: list[list[float]] = [[] for _ in pairs]
        margins = [self.base_margin_] * len(pairs)
        for number, step in enumerate(self._boost(*training)):
            trees = step.trees
            kept.append(trees)
            for i, (table, targets) in enumerate(pairs):
                output = trees.value.take(trees.router.leaves(table))
                margins[i] = boosting_step(margins[i], output, self.learning_rate)
                losses[i].append(float(np.mean(self.loss_.value(targets, margins[i]))))
            if patience is None or losses[-1][-1] < losses[-1][best]:
                best = number
            elif number - best >= patience:
                break
        self.best_iteration_ = best
        self.eval_losses_ = np.array(losses)
        self.trees_ = Trees.join(kept[: best + 1])
        self.step_size_ = float(self.learning_rate)
        return self

    def rounds(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Round]:
        """The rounds that `fit` would run, one at a time, with their working. It uses a copy."""
        copy = clone(self)
        return copy._boost(*copy._prepare(X, y, sample_weight))

    def _boost(self, X: Floats, y: Floats, weights: Floats) -> Iterator[Round]:
        rng = check_seed(self.random_state)
        columns = Columns(X, self.max_bin if self.tree_method == "hist" else None)
        criterion = SecondOrder(float(self.reg_lambda), float(self.reg_alpha))
        rules = Rules(
            max_depth=self.max_depth or None,
            min_child_weight=max(float(self.min_child_weight), 1e-300),
            min_gain=max(float(self.gamma), MIN_GAIN * min(np.ptp(y), 1.0) ** 2),
        )
        margin = self.base_margin_.repeat(len(X), axis=1)
        for _ in range(self.n_estimators):
            statistics = np.empty((2, *margin.shape))
            statistics[0], statistics[1] = self.loss_.gradients(y, margin)
            if not np.isfinite(statistics).all():
                raise ValueError("the loss gave a gradient or hessian that is NaN or inf")
            np.maximum(statistics[1], MIN_HESSIAN, out=statistics[1])
            statistics *= weights
            rows = self._draw_rows(len(X), rng)
            trees = np.arange(len(y)).repeat(len(rows))
            rows = np.tile(rows, len(y))
            sample = Sample(rows, trees, trees * len(X) + rows, statistics.reshape(2, -1))
            grown = grow(columns, sample, criterion, self._with_features(rules, X.shape[1], rng))
            output = grown.trees.value.take(grown.leaves())
            new_margin = boosting_step(margin, output, self.learning_rate)
            g, h = statistics
            yield Round(y, weights, margin, g, h, grown.trees, new_margin, self.loss_)
            margin = new_margin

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
        n_candidates = max(1, int(self.colsample_bynode * len(features)))

        def draw(n_nodes: int) -> Array:
            return shuffled_features(rng, features, n_nodes)[:n_candidates]

        return rules._replace(draw_features=draw, n_candidates=n_candidates)

    def _prepare(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Floats, Floats, Floats]:
        """Check everything and set the first margin. Returns the table, targets and row weights."""
        self._check_settings()
        table = np.ascontiguousarray(self._check_fit_table(X))
        weights = check_weights(sample_weight, len(table))
        targets, weights, first_margin, usual_loss = self._start(y, weights)
        self.base_margin_: Floats = first_margin  # (outputs, 1)
        loss = usual_loss if self.objective is None else self.objective
        self.loss_: Loss = check_part("objective", loss, "value", "gradients")
        if weights.all():
            return table, targets, weights
        counted = weights > 0
        return table[counted], targets[:, counted], weights[counted]

    def _check_settings(self) -> None:
        check_choice("tree_method", self.tree_method, ("hist", "exact"))
        check_count("n_estimators", self.n_estimators)
        check_count("max_depth", self.max_depth or 0, least=0)
        check_count("max_bin", self.max_bin, least=2)
        if self.early_stopping_rounds is not None:
            check_count("early_stopping_rounds", self.early_stopping_rounds)
        for name in ("learning_rate", "reg_lambda", "reg_alpha", "gamma", "min_child_weight"):
            check_number(name, getattr(self, name))
        for name in ("subsample", "colsample_bytree", "colsample_bynode"):
            check_number(name, getattr(self, name), 1, positive=True)

    def _check_pair(self, pair: tuple[ArrayLike, ArrayLike]) -> tuple[Floats, Floats]:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise ValueError("eval_set must be a list of (X, y) pairs")
        table = self._check_table(pair[0])
        return table, self._targets(pair[1], len(table))

    def _start(self, y: ArrayLike, weights: Floats) -> tuple[Floats, Floats, Floats, Loss]:
        """The targets, the rows' weights, the first margin and the usual loss."""
        raise NotImplementedError

    def _targets(self, y: ArrayLike, n_rows: int) -> Floats:
        """y as (outputs, rows)."""
        raise NotImplementedError

    def _margins(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        n_outputs = len(self.base_margin_)
        total = np.zeros((n_outputs, len(table)))
        for rows, trees, leaves in self.trees_.router.blocks(table):
            steps = self.trees_.value.take(leaves)
            for i in range(min(n_outputs, len(steps))):  # the trees take the outputs in turn
                output = (trees.start + i) % n_outputs
                total[output, rows] += steps[i::n_outputs].sum(axis=0)
        return boosting_step(self.base_margin_, total, self.step_size_)

    def _staged_margins(self, X: ArrayLike) -> Iterator[Floats]:
        table = self._check_table(X)
        margin = self.base_margin_
        for leaves in self.trees_.router.leaves(table).reshape(-1, len(margin), len(table)):
            margin = boosting_step(margin, self.trees_.value.take(leaves), self.step_size_)
            yield margin

    @property
    def feature_importances_(self) -> Floats:
        """XGBoost's "gain": the mean gain of each feature's splits, scaled to sum to 1."""
        features = self.trees_.feature[self.trees_.splits]
        n_splits = np.bincount(features, minlength=self.n_features_in_)
        gains = self.trees_.gain_by_feature(self.n_features_in_).sum(axis=0)
        return as_shares(gains / np.maximum(n_splits, 1))


@dataclass(eq=False, repr=False, kw_only=True)
class BoostedTreesClassifier(Booster, Classifier):
    __doc__ = f"""Boosted trees with the log-loss, or softmax for more classes. X may hold NaN.

    {BOOSTER_PARAMETERS}
    scale_pos_weight: multiplies the weight of the second class's rows.
    """

    scale_pos_weight: float = 1.0

    def decision_function(self, X: ArrayLike) -> Floats:
        """The second class's log-odds; with more classes, (rows, classes) margins."""
        return as_decision(self._margins(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return class_probabilities(self._margins(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """The probabilities after each round."""
        return map(class_probabilities, self._staged_margins(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """The predicted classes after each round."""
        return (self.classes_[p.argmax(axis=1)] for p in self.staged_predict_proba(X))

    def _start(self, y: ArrayLike, weights: Floats) -> tuple[Floats, Floats, Floats, Loss]:
        self.classes_, codes = check_classes(y, len(weights))
        targets = self._targets(self.classes_[codes], len(weights))
        if check_number("scale_pos_weight", self.scale_pos_weight, positive=True) != 1:
            if len(targets) > 1:
                raise ValueError("scale_pos_weight is for two classes; use sample_weight for more")
            weights = weights * np.where(codes == 1, self.scale_pos_weight, 1.0)
        shares = np.average(targets, axis=1, weights=weights, keepdims=True).clip(1e-15, 1 - 1e-15)
        if self.base_score is not None:
            if check_number("base_score", self.base_score, 1, positive=True) == 1:
                raise ValueError("base_score must be a probability below 1")
            shares[:] = self.base_score
        if len(targets) == 1:
            return targets, weights, logit(shares), LogisticLoss()
        return targets, weights, np.log(shares) - np.log(shares).mean(), SoftmaxLoss()

    def _targets(self, y: ArrayLike, n_rows: int) -> Floats:
        labels = check_vector(y, n_rows)
        unknown = labels[~np.isin(labels, self.classes_)].tolist()
        if unknown:
            raise ValueError(f"eval_set has the label {unknown[0]!r}, which y has not")
        indicators = one_hot(self.classes_.searchsorted(labels), len(self.classes_)).T
        return np.ascontiguousarray(indicators[1:] if len(indicators) == 2 else indicators)


class BoostedTreesRegressor(Booster, Regressor):
    __doc__ = f"""Boosted trees with the squared loss. X may hold NaN.

    {BOOSTER_PARAMETERS}
    """

    def predict(self, X: ArrayLike) -> Floats:
        return self._margins(X)[0]

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """The predictions after each round."""
        return (margin[0] for margin in self._staged_margins(X))

    def _start(self, y: ArrayLike, weights: Floats) -> tuple[Floats, Floats, Floats, Loss]:
        targets = self._targets(y, len(weights))
        mean = np.average(targets[0], weights=weights)
        start = mean if self.base_score is None else self.base_score
        return targets, weights, check_numbers([start], name="base_score")[None], SquaredLoss()

    def _targets(self, y: ArrayLike, n_rows: int) -> Floats:
        return check_numbers(y, n_rows)[None]
