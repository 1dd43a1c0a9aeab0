"""Boosted trees for classes and for amounts. `textbook/boosting.py` has the algorithm.

objective = Σ loss + γ·leaves + ½λ·Σw² + α·Σ|w|
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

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
from minirisk.engine.arrays import Array, Floats, one_hot
from minirisk.engine.columns import Columns
from minirisk.engine.grower import Rules
from minirisk.engine.trees import Trees, as_shares
from minirisk.estimators.base import Classifier, Estimator, Regressor, clone
from minirisk.estimators.lockstep import Boosting, Lockstep, Settings
from minirisk.estimators.losses import (
    LogisticLoss,
    Loss,
    SoftmaxLoss,
    SquaredLoss,
    as_decision,
    class_probabilities,
)
from minirisk.estimators.together import Plan, planned
from minirisk.textbook.boosting import boosting_step
from minirisk.textbook.logistic import logit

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


def _rounds(task: Boosting) -> Iterator[Round]:
    lockstep = Lockstep([task])
    for margin, (g, h), growth, new_margin in lockstep.rounds():
        (trees,) = lockstep.stack.trees([growth])
        yield Round(task.y, task.weights, margin, g, h, trees, new_margin, task.loss)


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

    @planned
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        eval_set: Sequence[tuple[ArrayLike, ArrayLike]] | None = None,
    ) -> Plan[None]:
        """`eval_set` is a list of (X, y) pairs, whose mean loss is recorded after each round."""
        task = self._task(X, y, sample_weight)
        pairs = [self._check_pair(pair) for pair in eval_set or []]
        if pairs:
            trees, losses = self._watch(task, pairs)
        elif self.early_stopping_rounds is not None:
            raise ValueError("early_stopping_rounds needs fit(..., eval_set=[(X, y)])")
        else:
            yield [task]
            trees, losses = task.trees, []
        self.trees_: Trees = trees
        self.best_iteration_ = len(trees) // len(self.base_margin_) - 1
        self.eval_losses_ = np.array(losses)
        self.step_size_ = float(self.learning_rate)

    def rounds(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[Round]:
        """The rounds that `fit` would run, one at a time, with their working. It uses a copy."""
        return _rounds(clone(self)._task(X, y, sample_weight))

    def _watch(
        self, task: Boosting, pairs: list[tuple[Floats, Floats]]
    ) -> tuple[Trees, list[list[float]]]:
        """Boost, and record each pair's loss. Returns the trees up to the best round."""
        patience = self.early_stopping_rounds
        kept, best = [], 0
        losses: list[list[float]] = [[] for _ in pairs]
        margins = [self.base_margin_] * len(pairs)
        for number, step in enumerate(_rounds(task)):
            kept.append(step.trees)
            for i, (table, targets) in enumerate(pairs):
                output = step.trees.value.take(step.trees.router.leaves(table))
                margins[i] = boosting_step(margins[i], output, self.learning_rate)
                losses[i].append(float(np.mean(self.loss_.value(targets, margins[i]))))
            if patience is None or losses[-1][-1] < losses[-1][best]:
                best = number
            elif number - best >= patience:
                break
        return Trees.join(kept[: best + 1]), losses

    def _task(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Boosting:
        """Check everything, set the first margin and the loss, and describe the work."""
        self._check_settings()
        table = np.ascontiguousarray(self._check_fit_table(X))
        weights = check_weights(sample_weight, len(table))
        targets, weights, first_margin, usual_loss = self._start(y, weights)
        self.base_margin_: Floats = first_margin  # (outputs, 1)
        loss = usual_loss if self.objective is None else self.objective
        self.loss_: Loss = check_part("objective", loss, "value", "gradients")
        if not weights.all():
            counted = weights > 0
            table, targets, weights = table[counted], targets[:, counted], weights[counted]
        rules = Rules(
            max_depth=self.max_depth or None,
            min_child_weight=max(float(self.min_child_weight), 1e-300),
            min_gain=max(float(self.gamma), MIN_GAIN * min(np.ptp(targets), 1.0) ** 2),
        )
        settings = Settings(
            n_rounds=self.n_estimators,
            learning_rate=self.learning_rate,
            reg_lambda=float(self.reg_lambda),
            reg_alpha=float(self.reg_alpha),
            rules=rules,
            subsample=self.subsample,
            colsample_bytree=self.colsample_bytree,
            colsample_bynode=self.colsample_bynode,
        )
        columns = Columns(table, self.max_bin if self.tree_method == "hist" else None)
        rng = check_seed(self.random_state)
        return Boosting(settings, columns, targets, weights, first_margin, self.loss_, rng)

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
