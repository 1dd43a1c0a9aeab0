"""Single classification and regression trees (CART; Breiman et al., 1984)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from minirisk.arrays import Floats, Ints
from minirisk.base import Classifier, Regressor, clone
from minirisk.checks import check_choice, check_classes, check_numbers, check_seed, check_weights
from minirisk.tree.columns import Columns
from minirisk.tree.criteria import SquaredError
from minirisk.tree.nodes import Trees, as_shares
from minirisk.tree.partition import Sample
from minirisk.tree.pruning import PruningPath, pruning_path
from minirisk.tree.settings import CartSettings, class_criterion, class_sample, class_weights


class DecisionTree(CartSettings):
    tree_: Trees
    root_impurity_: float

    def apply(self, X: Any) -> Ints:
        """The leaf that each row reaches."""
        table = self._check_table(X)
        return self.tree_.router.leaves(table)[0]

    def get_depth(self) -> int:
        return sum(1 for _ in self.tree_.levels()) - 1

    def get_n_leaves(self) -> int:
        return len(self.tree_.splits) + 1

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the total gain."""
        return as_shares(self.tree_.gain_by_feature(self.n_features_in_)[0])

    def cost_complexity_pruning_path(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> PruningPath:
        """Grow an unpruned tree, and list the values of `ccp_alpha` at which it shrinks."""
        full = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        return pruning_path(full.tree_, full.root_impurity_)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(DecisionTree, Classifier):
    """An exact classification tree. X may hold NaN."""

    criterion: str = "gini"
    class_weight: dict[Any, float] | str | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = self._check_fit_table(X)
        self.classes_, y = check_classes(y, len(X))
        weights = check_weights(sample_weight, len(X))
        weights = weights * class_weights(self.class_weight, self.classes_, y)[y]
        rows = np.arange(len(X))
        tree, once = np.zeros_like(rows), np.ones_like(rows)
        sample = class_sample(y, len(self.classes_), weights, tree, rows, once)
        criterion = class_criterion(self.criterion)
        self.tree_ = self._grow(Columns(X), sample, criterion, check_seed(self.random_state))
        # Impurity is how far the score falls short of a pure node's, per unit of weight.
        root = self.tree_.sums[:, 0]
        pure = root.sum(keepdims=True)
        self.root_impurity_ = float((criterion.score(pure) - criterion.score(root)) / root.sum())
        return self

    def predict_proba(self, X: Any) -> Floats:
        leaves = self.apply(X)
        return self.tree_.value.T[leaves]


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeRegressor(DecisionTree, Regressor):
    """An exact regression tree. X may hold NaN."""

    criterion: str = "squared_error"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_choice("criterion", self.criterion, ("squared_error",))
        X = self._check_fit_table(X)
        y, w = check_numbers(y, len(X)), check_weights(sample_weight, len(X))
        X, y, w = X[w > 0], y[w > 0], w[w > 0]
        rows, centre = np.arange(len(X)), float(np.median(y))
        sample = Sample(rows, np.zeros_like(rows), rows, np.stack([w * (y - centre), w]), y)
        rng = check_seed(self.random_state)
        self.tree_ = self._grow(Columns(X), sample, SquaredError(centre), rng)
        # The grower's sums are rounded to suit the largest y. Leaves get exact ones of their own.
        leaves = self.tree_.router.leaves(X)[0]
        for sums, carried in zip(self.tree_.sums, sample.carried):
            sums[leaves] = np.bincount(leaves, carried)[leaves]
        self.root_impurity_ = float(np.average((y - np.average(y, weights=w)) ** 2, weights=w))
        return self

    def predict(self, X: Any) -> Floats:
        leaves = self.apply(X)
        return self.tree_.value[leaves]
