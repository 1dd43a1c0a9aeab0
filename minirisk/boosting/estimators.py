"""The boosted classifier and regressor: what y means, and where the margins start."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from minirisk.arrays import Array, Floats, one_hot
from minirisk.base import MarginClassifier, Regressor
from minirisk.boosting.booster import Booster, Round
from minirisk.boosting.losses import LogisticLoss, Loss, SoftmaxLoss, SquaredLoss
from minirisk.checks import (
    check_classes,
    check_number,
    check_numbers,
    check_part,
    check_vector,
    check_weights,
)
from minirisk.links import class_probabilities, logit


class BoostedTrees(Booster):
    def fit(self, X: Any, y: Any, sample_weight: Any = None, eval_set: Any = None) -> Self:
        """`eval_set` is a list of (X, y) pairs, whose mean loss is recorded after each round."""
        rounds = self.rounds(X, y, sample_weight)
        self._keep_rounds(rounds, [self._check_pair(pair) for pair in eval_set or []])
        return self

    def _check_pair(self, pair: Any) -> tuple[Floats, Floats]:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise ValueError("eval_set must be a list of (X, y) pairs")
        X = self._check_table(pair[0])
        return X, self._targets(pair[1], len(X))

    def rounds(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[Round]:
        """The rounds that `fit` runs, one at a time, with their working."""
        X = np.ascontiguousarray(self._check_fit_table(X))
        weights = check_weights(sample_weight, len(X))
        y, weights, loss = self._start(y, weights)
        self.loss_ = check_part("objective", self.objective or loss, "value", "gradients")
        if not weights.all():
            X, y, weights = X[weights > 0], y[:, weights > 0], weights[weights > 0]
        return self._rounds(X, y, weights)

    def _start(self, y: Any, weights: Floats) -> tuple[Floats, Floats, Loss]:
        """Set `base_margin_`; return the targets, the rows' weights and the usual loss."""
        raise NotImplementedError

    def _targets(self, y: Any, n_rows: int) -> Floats:
        """y as (outputs, rows)."""
        raise NotImplementedError


@dataclass(eq=False, repr=False, kw_only=True)
class BoostedTreesClassifier(BoostedTrees, MarginClassifier):
    """Logistic loss for two classes, and softmax for more. X may hold NaN."""

    scale_pos_weight: float = 1.0

    def _start(self, y: Any, weights: Floats) -> tuple[Floats, Floats, Loss]:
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
            self.base_margin_ = logit(shares)
            return targets, weights, LogisticLoss()
        self.base_margin_ = np.log(shares) - np.log(shares).mean()
        return targets, weights, SoftmaxLoss()

    def _targets(self, y: Any, n_rows: int) -> Floats:
        y = check_vector(y, n_rows)
        if not (known := np.isin(y, self.classes_)).all():
            raise ValueError(f"eval_set has the label {y[~known].tolist()[0]!r}, which y has not")
        indicators = one_hot(self.classes_.searchsorted(y), len(self.classes_)).T
        return np.ascontiguousarray(indicators[1:] if len(indicators) == 2 else indicators)

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """The probabilities after each round."""
        return map(class_probabilities, self._staged_margins(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        return (self.classes_[p.argmax(axis=1)] for p in self.staged_predict_proba(X))


class BoostedTreesRegressor(BoostedTrees, Regressor):
    """Squared loss. X may hold NaN."""

    def _start(self, y: Any, weights: Floats) -> tuple[Floats, Floats, Loss]:
        targets = self._targets(y, len(weights))
        mean = np.average(targets[0], weights=weights)
        start = mean if self.base_score is None else self.base_score
        self.base_margin_ = check_numbers([start], name="base_score")[None]
        return targets, weights, SquaredLoss()

    def _targets(self, y: Any, n_rows: int) -> Floats:
        return check_numbers(y, n_rows)[None]

    def predict(self, X: Any) -> Floats:
        return self._margins(X)[0]

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """The predictions after each round."""
        return (margin[0] for margin in self._staged_margins(X))
