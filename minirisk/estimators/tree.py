"""Single classification and regression trees. `textbook/cart.py` has the algorithm."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_choice, check_classes, check_numbers, check_seed, check_weights
from minirisk.engine.arrays import Floats, Ints
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import SquaredError
from minirisk.engine.pruning import PruningPath, pruning_path
from minirisk.engine.sample import Entries, class_sample, make_sample
from minirisk.engine.trees import Trees, as_shares
from minirisk.estimators.base import Classifier, Regressor, all_or_nothing, clone
from minirisk.estimators.tree_settings import (
    CRITERION_PARAMETER,
    TREE_PARAMETERS,
    ClassWeight,
    CriterionChoice,
    TreeSettings,
    class_criterion,
    class_weights,
)


class DecisionTree(TreeSettings):
    tree_: Trees
    root_impurity_: float

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        raise NotImplementedError

    def apply(self, X: ArrayLike) -> Ints:
        """The leaf that each row reaches."""
        table = self._check_table(X)
        return self.tree_.router.leaves(table)[0]

    def get_depth(self) -> int:
        return len(list(self.tree_.levels())) - 1

    def get_n_leaves(self) -> int:
        return len(self.tree_.splits) + 1

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the total gain."""
        return as_shares(self.tree_.gain_by_feature(self.n_features_in_)[0])

    def cost_complexity_pruning_path(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> PruningPath:
        """Grow an unpruned tree, and list the values of `ccp_alpha` at which it shrinks."""
        full = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        return pruning_path(full.tree_, full.root_impurity_)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(DecisionTree, Classifier):
    __doc__ = f"""A classification tree that tries every threshold. X may hold NaN.

    {CRITERION_PARAMETER}
    class_weight: a weight for each class, as a dict; or "balanced", to make the classes weigh
        the same. It multiplies `sample_weight`.
    {TREE_PARAMETERS}
    """

    criterion: CriterionChoice = "gini"
    class_weight: ClassWeight = None

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        table = self._check_fit_table(X)
        self.classes_, codes = check_classes(y, len(table))
        criterion = class_criterion(self.criterion)
        per_class = class_weights(self.class_weight, self.classes_, np.bincount(codes))
        weights = check_weights(sample_weight, len(table)) * per_class[codes]
        rows = np.arange(len(table))
        trees = np.zeros_like(rows)
        sample = class_sample(codes, len(self.classes_), weights, trees, rows, np.ones_like(rows))
        rng = check_seed(self.random_state)
        self.tree_ = self._grow_trees(Columns(table), sample, criterion, np.array([len(rows)]), rng)

        # Impurity is how far the score falls short of a pure node's, per unit of weight.
        root = self.tree_.sums[:, 0]
        pure = np.zeros(len(root))
        pure[0] = root.sum()
        self.root_impurity_ = float((criterion.score(pure) - criterion.score(root)) / root.sum())
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        leaves = self.apply(X)
        return self.tree_.value.T[leaves]


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeRegressor(DecisionTree, Regressor):
    __doc__ = f"""A regression tree that tries every threshold. X may hold NaN.

    criterion: only "squared_error".
    {TREE_PARAMETERS}
    """

    criterion: Literal["squared_error"] = "squared_error"

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        check_choice("criterion", self.criterion, ("squared_error",))
        table = self._check_fit_table(X)
        targets = check_numbers(y, len(table))
        weights = check_weights(sample_weight, len(table))
        counted = weights > 0
        table, targets, weights = table[counted], targets[counted], weights[counted]
        criterion = SquaredError(centre=float(np.median(targets)))
        statistics = np.stack([weights * (targets - criterion.centre), weights])
        rows = np.arange(len(table))
        sample = make_sample(Entries(rows, np.zeros_like(rows), rows), statistics, labels=targets)
        rng = check_seed(self.random_state)
        self.tree_ = self._grow_trees(Columns(table), sample, criterion, np.array([len(rows)]), rng)

        # The engine rounds its sums to suit the largest y. The leaves get exact sums of their own.
        leaves = self.tree_.router.leaves(table)[0]
        for sums, statistic in zip(self.tree_.sums, statistics):
            sums[leaves] = np.bincount(leaves, statistic)[leaves]
        errors = targets - np.average(targets, weights=weights)
        self.root_impurity_ = float(np.average(errors**2, weights=weights))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        leaves = self.apply(X)
        return self.tree_.value[leaves]
