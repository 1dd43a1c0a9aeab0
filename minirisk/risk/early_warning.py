"""A recipe made fit for use: calibrated probabilities, a tuned threshold and risk grades."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    Seed,
    check_choice,
    check_groups,
    check_number,
    check_part,
    check_seed,
    check_two_classes,
    column_names,
)
from minirisk.engine.arrays import Array, Floats, Ints
from minirisk.estimators.base import Classifier, Model, clone
from minirisk.estimators.frames import with_names
from minirisk.estimators.together import Plan, planned
from minirisk.evaluation.calibration import (
    GRADES,
    apply_platt,
    best_threshold,
    fit_platt,
    grade_edges,
)
from minirisk.evaluation.splits import stratified_folds
from minirisk.metrics.labels import is_positive
from minirisk.risk.blend import INNER_FOLDS, fitting_with_scores
from minirisk.risk.recipes import make_recipe
from minirisk.tables.cells import as_written, category
from minirisk.tables.frames import to_table
from minirisk.tables.labels import yes_label
from minirisk.tables.layout import Layout

USUAL_COST_RATIO = 5.0


@dataclass(eq=False, repr=False)
class EarlyWarningModel(Classifier):
    """A recipe with calibrated probabilities, a tuned threshold and risk grades.

    recipe: a name from `risk.RECIPES`, or your own classifier with `predict_proba`.
    tune_for: what the threshold is tuned for: "kappa", "g_mean" or "cost". None is "cost" if there
        is a `cost_ratio`, and otherwise "kappa".
    cost_ratio: how many false alarms one missed firm costs. With tune_for="cost", None is 5.
    pos_label: the risky label. None is 1, yes or true; or of other labels, the rarer one.
    random_state: a seed or a generator for the random draws.
    """

    recipe: str | Model = "blend"
    _: KW_ONLY
    tune_for: Literal["kappa", "g_mean", "cost"] | None = None
    cost_ratio: float | None = None
    pos_label: object = None
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True
    multi_class: ClassVar[bool] = False

    @planned
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        layout: Layout | None = None,
    ) -> Plan[None]:
        """With `groups`, the predictions that it calibrates on are of unseen firms.

        `layout` is that of the study from which X and the 0/1 labels come. The model then takes
        data frames with the table's own columns, and answers with the table's own labels.
        """
        goal, cost_ratio = self._goal()
        table = self._check_fit_table(X)
        self.classes_, codes = check_two_classes(y, len(table))
        self.risky_ = self._risky_class(np.bincount(codes))
        positive = codes == self.risky_
        firms = None if groups is None else check_groups(groups, len(table))
        rng = check_seed(self.random_state)
        folds = stratified_folds(self.classes_[codes], INNER_FOLDS, groups=firms, random_state=rng)
        # 1. Fit the recipe, and get a score for each row from a model that did not see its label.
        is_recipe = isinstance(self.recipe, str)
        if isinstance(self.recipe, str):
            self.model_: Any = make_recipe(self.recipe, rng)
        else:
            self.model_ = clone(check_part("recipe", self.recipe, "fit", "predict_proba"))
            table = with_names(table, self._names())
        labels = positive.astype(np.int64)
        scores = yield from fitting_with_scores(self.model_, table, labels, firms, folds, is_recipe)
        # 2. Learn from those scores what they mean, when to warn, and where the grades begin.
        self.platt_ = fit_platt(scores, positive)
        probabilities = apply_platt(scores, self.platt_)
        self.threshold_ = best_threshold(probabilities, positive, goal, cost_ratio)
        self.grade_edges_ = grade_edges(probabilities, self.threshold_)
        self.layout_ = layout
        if layout and layout.labels:
            self.classes_ = layout.labels.classes()

    def predict_risk(self, X: ArrayLike) -> Floats:
        """The probability of the risky class."""
        self._check_fitted()
        if self.layout_ and column_names(X):
            table = self.layout_.settle(to_table(X))
            X = self.layout_.encode(table).X
        numbers = self._check_table(X)
        return apply_platt(self.model_.predict_proba(numbers)[:, 1], self.platt_)

    def predict_proba(self, X: ArrayLike) -> Floats:
        risk = self.predict_risk(X)
        return np.column_stack([1 - risk, risk] if self.risky_ else [risk, 1 - risk])

    def predict(self, X: ArrayLike) -> Array:
        """The risky label where the risk reaches `threshold_`, and the other one elsewhere."""
        warned = self.predict_risk(X) >= self.threshold_
        return self.classes_[np.where(warned, self.risky_, 1 - self.risky_)]

    def predict_grade(self, X: ArrayLike) -> Array:
        """From A, the safest, to E. D and E are the warned rows."""
        return self.grade_of(self.predict_risk(X))

    def grade_of(self, risk: Floats) -> Array:
        return np.array(list(GRADES))[self.grade_edges_.searchsorted(risk, side="right")]

    def _goal(self) -> tuple[str, float]:
        """What the threshold is tuned for, and how many false alarms a miss costs."""
        usual = "kappa" if self.cost_ratio is None else "cost"
        goal = usual if self.tune_for is None else self.tune_for
        check_choice("tune_for", goal, ("kappa", "g_mean", "cost"))
        if self.cost_ratio is None:
            return goal, USUAL_COST_RATIO
        if goal != "cost":
            raise ValueError(f"cost_ratio has no effect with tune_for={goal!r}; leave one out")
        return goal, check_number("cost_ratio", self.cost_ratio, positive=True)

    def _risky_class(self, counts: Ints) -> int:
        if self.pos_label is not None:
            return int(is_positive(self.classes_, self.pos_label).argmax())
        keys = [category(as_written(label)) for label in self.classes_.tolist()]
        yes = yes_label(keys)
        return keys.index(yes) if yes else int(counts[1] <= counts[0])

    def _check_saved(self) -> None:
        """Refuse values that `fit` cannot have learnt, as a damaged file may hold."""
        platt, edges = self.platt_, self.grade_edges_
        if platt.shape != (2,) or not np.isfinite(platt).all() or platt[0] <= 0:
            raise ValueError("platt_ is not a rising slope and an intercept")
        if edges.shape != (len(GRADES) - 1,) or not (np.diff([0, *edges, 1]) >= 0).all():
            raise ValueError("grade_edges_ are not four rising probabilities")
        if self.threshold_ != edges[2]:
            raise ValueError("threshold_ is not where grade D begins")
        if self.risky_ not in (0, 1) or self.classes_.shape != (2,):
            raise ValueError("it does not have one risky class and one safe class")
        if self.layout_ is not None and len(self.layout_.typical) != self.n_features_in_:
            raise ValueError("layout_ does not have the model's columns")
