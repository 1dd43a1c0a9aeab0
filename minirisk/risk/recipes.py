"""Named models: both papers' methods, and the baselines to hold them against.

Trees take missing values as they are. Samplers, PCA and logistic regression get medians and
missing flags, and ranks in place of the heavy-tailed ratios.
"""

from collections.abc import Callable
from typing import Any

from minirisk.checks import Seed, check_choice, check_seed
from minirisk.estimators.base import clone
from minirisk.estimators.boosting import BoostedTreesClassifier
from minirisk.estimators.forest import RandomForestClassifier, WeightedRandomForestClassifier
from minirisk.estimators.grey import GreyRelationalSelector
from minirisk.estimators.logistic import LogisticRegression
from minirisk.estimators.pca import PCA
from minirisk.estimators.pipeline import Pipeline
from minirisk.estimators.preprocessing import MedianImputer, RankScaler
from minirisk.estimators.random_balance import AdaptiveRandomBalance, RandomBalanceClassifier
from minirisk.estimators.smote import SMOTE, WeightedSMOTE
from minirisk.estimators.tree import DecisionTreeClassifier
from minirisk.risk.blend import Blend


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
    # With two features a split, the forest errs differently from the booster, which is its use.
    forest = RandomForestClassifier(200, criterion="entropy", max_features=2, min_samples_leaf=1e-4)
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

DESCRIPTIONS = {
    "cart": "One decision tree, six questions deep.",
    "logistic": "Logistic regression on ranks: the usual baseline.",
    "rf": "A random forest: 100 trees that vote.",
    "smote-rf": "A forest in which SMOTE adds risky rows to each tree's bag.",
    "wsmote-rf": "A forest with weighted SMOTE in each bag (Qu & Ji).",
    "smote-wrf": "A forest with SMOTE in each bag, and votes weighted by kappa (Qu & Ji).",
    "wsmote-wrf": "Qu & Ji's method: weighted SMOTE in each bag, and votes weighted by kappa.",
    "pca-smote-rf": "Qu & Ji's other method: PCA, then a forest with SMOTE in each bag.",
    "boost": "Boosted trees, with XGBoost's default settings.",
    "rb-boost": "Yang & Gao's method: random balance, grey selection and boosting.",
    "blend": "A weighted mean of a forest, a booster and logistic regression.",
}


def make_recipe(name: str, random_state: Seed = None) -> Any:
    """The recipe's unfitted, uncalibrated estimator, with every part seeded."""
    return clone(RECIPES[check_choice("recipe", name, RECIPES)](), check_seed(random_state))
