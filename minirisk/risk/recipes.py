"""Named models: both papers' methods, and the baselines to hold them against.

Trees take missing values as they are. Samplers, PCA and logistic regression get medians and
missing flags, and ranks in place of the heavy-tailed ratios.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from minirisk.arrays import Floats
from minirisk.base import Classifier, clone, fit_with_groups
from minirisk.boosting.estimators import BoostedTreesClassifier
from minirisk.checks import Seed, check_choice, check_seed
from minirisk.forest.bagging import RandomForestClassifier
from minirisk.forest.kappa_weights import WeightedRandomForestClassifier
from minirisk.grey import GreyRelationalSelector
from minirisk.logistic import LogisticRegression
from minirisk.pca import PCA
from minirisk.pipeline import Pipeline
from minirisk.preprocessing import MedianImputer, RankScaler
from minirisk.sampling.random_balance import AdaptiveRandomBalance, RandomBalanceClassifier
from minirisk.sampling.smote import SMOTE
from minirisk.sampling.weighted_smote import WeightedSMOTE
from minirisk.tree.cart import DecisionTreeClassifier


@dataclass(eq=False, repr=False)
class Blend(Classifier):
    """The plain mean of its members' probabilities."""

    members: list[Any]

    allows_nan: ClassVar[bool] = True

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X = self._check_fit_table(X)
        self.members_ = [fit_with_groups(clone(member), X, y, groups) for member in self.members]
        self.classes_ = self.members_[0].classes_
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = self._check_table(X)
        return np.mean([member.predict_proba(X) for member in self.members_], axis=0)


def _on_ranks(*steps: tuple[str, Any]) -> Pipeline:
    ranks = RankScaler(output_distribution="normal")
    return Pipeline([("impute", MedianImputer(add_indicator=True)), ("ranks", ranks), *steps])


def _logistic() -> Pipeline:
    return _on_ranks(("model", LogisticRegression(C=0.1)))


def _paper_1(sampler: type[SMOTE], forest: type[RandomForestClassifier]) -> Pipeline:
    inside = sampler(categorical_features="binary", standardize=False)
    return _on_ranks(("model", forest(sampler=inside, voting="hard")))


def _pca_smote_forest() -> Pipeline:
    forest = RandomForestClassifier(sampler=SMOTE(standardize=False), voting="hard")
    return _on_ranks(("pca", PCA(0.95)), ("model", forest))


def _paper_2() -> Pipeline:
    member = Pipeline([("grey", GreyRelationalSelector()), ("boost", BoostedTreesClassifier())])
    balance = AdaptiveRandomBalance(categorical_features="binary", standardize=False)
    return _on_ranks(("model", RandomBalanceClassifier(member, 5, sampler=balance)))


def _blend() -> Blend:
    forest = RandomForestClassifier(300, criterion="entropy", min_samples_leaf=3)
    booster = BoostedTreesClassifier(
        n_estimators=200,
        learning_rate=0.05,
        max_depth=4,
        subsample=0.8,
        colsample_bynode=0.3,
        max_bin=64,
    )
    return Blend([forest, booster, _logistic()])


RECIPES: dict[str, Callable[[], Any]] = {
    "cart": lambda: DecisionTreeClassifier(max_depth=6, min_samples_leaf=5),
    "logistic": _logistic,
    "rf": RandomForestClassifier,
    "smote-rf": lambda: _paper_1(SMOTE, RandomForestClassifier),
    "wsmote-rf": lambda: _paper_1(WeightedSMOTE, RandomForestClassifier),
    "smote-wrf": lambda: _paper_1(SMOTE, WeightedRandomForestClassifier),
    "wsmote-wrf": lambda: _paper_1(WeightedSMOTE, WeightedRandomForestClassifier),
    "pca-smote-rf": _pca_smote_forest,
    "boost": BoostedTreesClassifier,
    "rb-boost": _paper_2,
    "blend": _blend,
}


def make_recipe(name: str, random_state: Seed = None) -> Any:
    """The recipe's unfitted, uncalibrated estimator, with every part seeded."""
    return clone(RECIPES[check_choice("recipe", name, RECIPES)](), check_seed(random_state))
