"""A recipe made fit for use: calibrated probabilities, a tuned threshold and risk grades."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from minirisk.checks import (
    Seed,
    check_choice,
    check_groups,
    check_number,
    check_seed,
    check_two_classes,
)
from minirisk.engine.arrays import Array, Floats, Ints
from minirisk.estimators.base import Classifier, all_or_nothing, fit_with_groups
from minirisk.evaluation.calibration import (
    GRADES,
    apply_platt,
    best_threshold,
    fit_platt,
    grade_edges,
)
from minirisk.evaluation.splits import stratified_folds
from minirisk.metrics.labels import is_positive
from minirisk.risk.blend import INNER_FOLDS, held_out_scores
from minirisk.risk.recipes import make_recipe
from minirisk.tables.layout import Layout


@dataclass(eq=False, repr=False)
class EarlyWarningModel(Classifier):
    """A recipe with calibrated probabilities, a tuned threshold and risk grades.

    recipe: the name of the model, from `risk.RECIPES`.
    tune_for: what the threshold is tuned for: "kappa", "g_mean" or "cost". None is "cost" if there
        is a `cost_ratio`, and otherwise "kappa".
    cost_ratio: how many false alarms one missed firm costs. With tune_for="cost", None is 5.
    pos_label: the risky label.
    random_state: a seed or a generator for the random draws.
    """

    recipe: str = "blend"
    _: KW_ONLY
    tune_for: str | None = None
    cost_ratio: float | None = None
    pos_label: Any = None
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True
    multi_class: ClassVar[bool] = False

    @all_or_nothing
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups`, the predictions that it calibrates on are of unseen firms."""
        goal, cost_ratio = self._goal()
        X, rng = self._check_fit_table(X), check_seed(self.random_state)
        self.classes_, codes = check_two_classes(y, len(X))
        risky = self._risky_class(np.bincount(codes))
        positive, groups = codes == risky, None if groups is None else check_groups(groups, len(X))
        y = positive.astype(np.int64)
        folds = stratified_folds(self.classes_[codes], INNER_FOLDS, groups=groups, random_state=rng)
        self.model_ = fit_with_groups(make_recipe(self.recipe, rng), X, y, groups)
        scores = held_out_scores(self.model_, X, y, groups, folds)
        self.risky_, self.platt_ = risky, fit_platt(scores, positive)
        probabilities = apply_platt(scores, self.platt_)
        self.threshold_ = best_threshold(probabilities, positive, goal, cost_ratio)
        self.grade_edges_ = grade_edges(probabilities, self.threshold_)
        self.layout_: Layout | None = None  # `train` records here how a table's columns became X
        return self

    def _goal(self) -> tuple[str, float]:
        """What the threshold is tuned for, and how many false alarms a miss costs."""
        usual = "kappa" if self.cost_ratio is None else "cost"
        goal = usual if self.tune_for is None else self.tune_for
        check_choice("tune_for", goal, ("kappa", "g_mean", "cost"))
        if self.cost_ratio is None:
            return goal, 5.0
        if goal != "cost":
            raise ValueError(
                f"cost_ratio has no effect with tune_for={goal!r}; leave one of them out"
            )
        return goal, check_number("cost_ratio", self.cost_ratio, positive=True)

    def _risky_class(self, counts: Ints) -> int:
        if self.pos_label is None and self.classes_.tolist() != [0, 1]:
            return int(counts[1] <= counts[0])
        return int(is_positive(self.classes_, self.pos_label).argmax())

    def predict_risk(self, X: Any) -> Floats:
        """The probability of the risky class."""
        X = self._check_table(X)
        return apply_platt(self.model_.predict_proba(X)[:, 1], self.platt_)

    def predict_proba(self, X: Any) -> Floats:
        risk = self.predict_risk(X)
        return np.column_stack([1 - risk, risk] if self.risky_ else [risk, 1 - risk])

    def predict(self, X: Any) -> Array:
        """The risky label where the risk reaches `threshold_`, and the other one elsewhere."""
        warned = self.predict_risk(X) >= self.threshold_
        return self.classes_[np.where(warned, self.risky_, 1 - self.risky_)]

    def predict_grade(self, X: Any) -> Array:
        """From A, the safest, to E. D and E are the warned rows."""
        return self.grade_of(self.predict_risk(X))

    def grade_of(self, risk: Floats) -> Array:
        return np.array(list(GRADES))[self.grade_edges_.searchsorted(risk, side="right")]
