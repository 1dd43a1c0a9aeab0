"""Financial-risk early warning on imbalanced data, from scratch in NumPy."""

from minirisk import datasets, evaluation, explain, metrics, risk
from minirisk.base import NotFittedError, clone
from minirisk.boosting.estimators import BoostedTreesClassifier, BoostedTreesRegressor
from minirisk.forest.bagging import RandomForestClassifier
from minirisk.forest.importance import (
    mean_decrease_impurity,
    oob_errors,
    oob_permutation_importance,
)
from minirisk.forest.kappa_weights import WeightedRandomForestClassifier
from minirisk.grey import GreyRelationalSelector, grey_relational_analysis
from minirisk.logistic import LogisticRegression
from minirisk.pca import PCA
from minirisk.pipeline import Pipeline
from minirisk.preprocessing import MedianImputer, RankScaler, StandardScaler
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.sampling.adasyn import ADASYN
from minirisk.sampling.borderline import BorderlineSMOTE
from minirisk.sampling.pca_smote import PCASMOTE
from minirisk.sampling.random_balance import (
    AdaptiveRandomBalance,
    RandomBalance,
    RandomBalanceClassifier,
)
from minirisk.sampling.sampler import RandomUnderSampler
from minirisk.sampling.smote import SMOTE
from minirisk.sampling.weighted_smote import WeightedSMOTE
from minirisk.storage import load, save
from minirisk.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor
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
    "GreyRelationalSelector",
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
    "StandardScaler",
    "WeightedRandomForestClassifier",
    "WeightedSMOTE",
    "__version__",
    "clone",
    "datasets",
    "evaluation",
    "explain",
    "grey_relational_analysis",
    "load",
    "mean_decrease_impurity",
    "metrics",
    "oob_errors",
    "oob_permutation_importance",
    "risk",
    "save",
]
