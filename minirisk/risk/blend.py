"""Average several models, with weights learnt from predictions of rows that they had not seen."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from minirisk.checks import Seed, check_groups, check_two_classes
from minirisk.engine.arrays import Floats, Ints
from minirisk.estimators.base import Classifier, clone, fit_with_groups
from minirisk.estimators.forest import RandomForestClassifier
from minirisk.estimators.logistic import LogisticRegression
from minirisk.estimators.losses import class_probabilities
from minirisk.estimators.pipeline import Pipeline
from minirisk.evaluation.calibration import log_odds
from minirisk.evaluation.cross_validation import cross_validate
from minirisk.evaluation.splits import Fold, stratified_folds

INNER_FOLDS = 3


def blend_weights(margins: Floats, y: Ints, freedom: float) -> Floats:
    """A weight for each column of (rows, members) margins; none is negative, and they sum to 1.

    A logistic regression is given the members' mean margin, almost free of penalty, and their
    departures from it, penalised with C = `freedom`. So the weights stay equal unless many rows
    say otherwise.
    """
    mean, unpenalised = margins.mean(axis=1, keepdims=True), 100
    design = np.hstack([unpenalised * mean, margins - mean])
    shared, *own = LogisticRegression(C=freedom).fit(design, y).coef_[0]
    weights = np.maximum(unpenalised * shared / len(own) + own - np.mean(own), 0)
    return weights / weights.sum() if shared > 0 else np.full(len(own), 1 / len(own))


@dataclass(eq=False, repr=False)
class Blend(Classifier):
    """The weighted mean of its members' log-odds."""

    members: list[Any]
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X = self._check_fit_table(X)
        self.classes_, y = check_two_classes(y, len(X))
        folds = stratified_folds(y, INNER_FOLDS, groups=groups, random_state=self.random_state)
        self.members_ = [fit_with_groups(clone(member), X, y, groups) for member in self.members]
        margins = np.column_stack(
            [log_odds(held_out_scores(m, X, y, groups, folds)) for m in self.members_]
        )
        firms_per_row = (check_groups(groups, len(X)).max() + 1) / len(X)  # a firm counts once
        self.weights_ = blend_weights(margins, y, freedom=0.05 * firms_per_row)
        self.held_out_ = self._combine(margins)[:, 1]
        return self

    def _combine(self, margins: Floats) -> Floats:
        return class_probabilities((margins * self.weights_).sum(axis=1)[None])

    def predict_proba(self, X: Any) -> Floats:
        X = self._check_table(X)
        return self._combine(
            np.column_stack([log_odds(m.predict_proba(X)[:, 1]) for m in self.members_])
        )


def held_out_scores(model: Any, X: Floats, y: Ints, groups: Any, folds: list[Fold]) -> Floats:
    """For a fitted model, a score for each training row from copies that did not see its label.

    A forest has these already, since no recipe shows the labels to a step ahead of its forest.
    """
    last = model[-1] if isinstance(model, Pipeline) else model
    if isinstance(last, Blend):
        return last.held_out_
    if isinstance(last, RandomForestClassifier):
        return np.nan_to_num(last.oob_decision_function_[:, 1], nan=y.mean())
    scores = np.empty(len(y))
    for fold in cross_validate({"": clone(model)}, X, y, folds, groups=groups)[""]:
        scores[fold.rows] = fold.probability
    return scores
