"""Financial-risk early warning on imbalanced data, from scratch in NumPy."""

from minirisk import datasets, evaluation, explain, explore, metrics, risk, textbook
from minirisk.engine.criteria import Entropy, Gini
from minirisk.estimators.base import NotFittedError, clone
from minirisk.estimators.boosting import BoostedTreesClassifier, BoostedTreesRegressor
from minirisk.estimators.forest import RandomForestClassifier, WeightedRandomForestClassifier
from minirisk.estimators.grey import GreyRelationalSelector, grey_relational_analysis
from minirisk.estimators.importance import (
    mean_decrease_impurity,
    oob_errors,
    oob_permutation_importance,
)
from minirisk.estimators.logistic import LogisticRegression
from minirisk.estimators.losses import LogisticLoss, SoftmaxLoss, SquaredLoss, check_gradients
from minirisk.estimators.pca import PCA
from minirisk.estimators.pipeline import Pipeline
from minirisk.estimators.preprocessing import MedianImputer, RankScaler, StandardScaler
from minirisk.estimators.random_balance import (
    AdaptiveRandomBalance,
    RandomBalance,
    RandomBalanceClassifier,
)
from minirisk.estimators.sampler import RandomUnderSampler
from minirisk.estimators.smote import ADASYN, PCASMOTE, SMOTE, BorderlineSMOTE, WeightedSMOTE
from minirisk.estimators.storage import load, save
from minirisk.estimators.tree import DecisionTreeClassifier, DecisionTreeRegressor
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.version import __version__

__all__ = [
    "ADASYN",
    "AdaptiveRandomBalance",
    "BoostedTreesClassifier",
    "BoostedTreesRegressor",
    "BorderlineSMOTE",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "EarlyWarningModel",
    "Entropy",
    "Gini",
    "GreyRelationalSelector",
    "LogisticLoss",
    "LogisticRegression",
    "MedianImputer",
    "NotFittedError",
    "PCA",
    "PCASMOTE",
    "Pipeline",
    "RandomBalance",
    "RandomBalanceClassifier",
    "RandomForestClassifier",
    "RandomUnderSampler",
    "RankScaler",
    "SMOTE",
    "SoftmaxLoss",
    "SquaredLoss",
    "StandardScaler",
    "WeightedRandomForestClassifier",
    "WeightedSMOTE",
    "__version__",
    "check_gradients",
    "clone",
    "datasets",
    "evaluation",
    "explain",
    "explore",
    "grey_relational_analysis",
    "load",
    "mean_decrease_impurity",
    "metrics",
    "oob_errors",
    "oob_permutation_importance",
    "risk",
    "save",
    "textbook",
]
