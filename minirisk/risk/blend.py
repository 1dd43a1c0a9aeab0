"""Average several models, with weights learnt from predictions of rows that they had not seen."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import Seed, check_groups, check_two_classes
from minirisk.engine.arrays import Floats, Ints
from minirisk.estimators.base import Classifier, Model, clone
from minirisk.estimators.forest import RandomForestClassifier
from minirisk.estimators.logistic import LogisticRegression
from minirisk.estimators.losses import class_probabilities
from minirisk.estimators.pipeline import Pipeline
from minirisk.estimators.together import Plan, fitting, planned, side_by_side
from minirisk.evaluation.calibration import log_odds
from minirisk.evaluation.cross_validation import testing
from minirisk.evaluation.splits import Fold, stratified_folds

INNER_FOLDS = 3


def blend_weights(margins: Floats, y: Ints, freedom: float) -> Floats:
    """A weight for each column of (rows, members) margins; none is negative, and they sum to 1.

    A logistic regression is given the members' mean margin, almost free of penalty, and their
    departures from it, penalised with C = `freedom`. So the weights stay equal unless many rows
    say otherwise.
    """
    mean = margins.mean(axis=1, keepdims=True)
    enlarged = (
        100  # a column that is 100 times as large needs so small a coefficient that it is free
    )
    design = np.hstack([enlarged * mean, margins - mean])
    shared, *own = LogisticRegression(C=freedom).fit(design, y).coef_[0]
    if shared <= 0:
        return np.full(len(own), 1 / len(own))
    weights = np.maximum(enlarged * shared / len(own) + own - np.mean(own), 0)
    return weights / weights.sum()


@dataclass(eq=False, repr=False)
class Blend(Classifier):
    """The weighted mean of its members' log-odds."""

    members: list[Model]
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True

    @planned
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Plan[None]:
        table = self._check_fit_table(X)
        self.classes_, codes = check_two_classes(y, len(table))
        firms = None if groups is None else check_groups(groups, len(table))
        folds = stratified_folds(codes, INNER_FOLDS, groups=firms, random_state=self.random_state)
        self.members_: list[Any] = clone(self.members)
        plans = (fitting_with_scores(each, table, codes, firms, folds) for each in self.members_)
        scores = yield from side_by_side(plans, table.size)
        margins = log_odds(np.column_stack(scores))
        firms_per_row = 1 if firms is None else (firms.max() + 1) / len(table)  # a firm counts once
        self.weights_ = blend_weights(margins, codes, freedom=0.05 * firms_per_row)
        self.held_out_ = self._combine(margins)[:, 1]

    def predict_proba(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        scores = [member.predict_proba(table)[:, 1] for member in self.members_]
        return self._combine(log_odds(np.column_stack(scores)))

    def _combine(self, margins: Floats) -> Floats:
        margin = (margins * self.weights_).sum(axis=1)
        return class_probabilities(margin[None])


def fitting_with_scores(
    model: Any, X: Floats, y: Ints, groups: Ints | None, folds: list[Fold], is_recipe: bool = True
) -> Plan[Floats]:
    """Fit the model, and return a score for each row from a model that did not see its label.

    A recipe's forest has these already, since no recipe shows the labels to a step ahead of it.
    """
    last = model[-1] if isinstance(model, Pipeline) else model
    if is_recipe and isinstance(last, Blend | RandomForestClassifier):
        yield from fitting(model, X, y, groups)
        if isinstance(last, Blend):
            return last.held_out_
        return np.nan_to_num(last.oob_decision_function_[:, 1], nan=y.mean())
    plans = [testing(clone(model), X, y, groups, fold) for fold in folds]
    results = yield from side_by_side([*plans, fitting(model, X, y, groups)], X.size)
    scores = np.empty(len(y))
    for fold in results[:-1]:
        scores[fold.rows] = fold.probability
    return scores
