"""What `minirisk train` does by default, scripted on the peers, for the speed benchmark to time.

    python peer_train.py TABLE TARGET OUT

Where the peers lack a method, a cheaper one stands in: SMOTE for weighted SMOTE, equal votes, an
F-test for grey selection, and equal blend weights. It gives an interval for AUC alone, and draws
no report. All of this favours the peers.
"""

import pickle
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy.special import expit, logit
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_selection import SelectPercentile
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_predict
from sklearn.preprocessing import QuantileTransformer
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

logistic = partial(LogisticRegression, solver="newton-cholesky")


def on_ranks(*steps):
    ranks = QuantileTransformer(n_quantiles=500, output_distribution="normal")
    return make_pipeline(SimpleImputer(strategy="median", add_indicator=True), ranks, *steps)


def smote_forest():
    tree = DecisionTreeClassifier(max_features="sqrt")
    return BalancedBaggingClassifier(tree, 100, sampler=SMOTE(), oob_score=True)


def balanced_booster():
    halve = RandomUnderSampler(sampling_strategy=lambda y: {0: len(y) // 2})
    return make_pipeline(halve, SMOTE(), SelectPercentile(percentile=50), XGBClassifier(n_jobs=1))


def blend():
    forest = RandomForestClassifier(
        200, criterion="entropy", max_features=2, min_samples_leaf=1e-4, oob_score=True
    )
    settings = {"learning_rate": 0.05, "max_depth": 4, "subsample": 0.8, "colsample_bynode": 0.3}
    booster = XGBClassifier(n_estimators=200, max_bin=64, n_jobs=1, **settings)
    return [forest, booster, on_ranks(logistic(C=0.1))]


RECIPES = {  # each is a list of members, whose log-odds are averaged
    "logistic": lambda: [on_ranks(logistic(C=0.1))],
    "rf": lambda: [RandomForestClassifier(oob_score=True)],
    "wsmote-wrf": lambda: [on_ranks(smote_forest())],
    "pca-smote-rf": lambda: [on_ranks(PCA(0.95), smote_forest())],
    "boost": lambda: [XGBClassifier(n_jobs=1)],
    "rb-boost": lambda: [
        on_ranks(VotingClassifier([(str(i), balanced_booster()) for i in range(5)], voting="soft"))
    ],
    "blend": blend,
}


def margin(scores):
    return logit(0.002 + 0.996 * np.array(scores)[:, :, 1]).mean(axis=0)[:, None]


def held_out(member, X, y):
    last = member[-1] if hasattr(member, "steps") else member
    if hasattr(last, "oob_decision_function_"):
        return last.oob_decision_function_
    return cross_val_predict(member, X, y, cv=3, method="predict_proba")


class Calibrated:
    def __init__(self, recipe, X, y):
        self.members = [member.fit(X, y) for member in RECIPES[recipe]()]
        margins = margin([held_out(member, X, y) for member in self.members])
        self.platt = logistic(C=100).fit(margins, y)
        false_rate, true_rate, cuts = roc_curve(y, self.platt.predict_proba(margins)[:, 1])
        self.threshold = cuts[(true_rate - false_rate).argmax()]

    def risk(self, X):
        margins = margin([member.predict_proba(X) for member in self.members])
        return expit(self.platt.decision_function(margins))


def auc_with_shuffled(model, X, y, columns, rng):
    changed = X.copy()
    changed[:, columns] = rng.permutation(X[:, columns])
    return roc_auc_score(y, model.risk(changed))


def main(table, target, out):
    frame, rng = pd.read_csv(table, na_values="?"), np.random.default_rng(0)
    y = frame.pop(target).to_numpy()
    parts = [pd.get_dummies(frame[[name]]).to_numpy(float) for name in frame]
    X, owner = np.hstack(parts), np.arange(len(parts)).repeat([p.shape[1] for p in parts])
    folds = RepeatedStratifiedKFold(n_repeats=min(max(2000 // len(y), 1), 5), random_state=0)
    for recipe in RECIPES:
        tested = []
        for train, test in folds.split(X, y):
            model = Calibrated(recipe, X[train], y[train])
            tested.append((y[test], model.risk(X[test])))
            for column in range(len(parts) if recipe == "blend" else 0):
                auc_with_shuffled(model, X[test], y[test], owner == column, rng)
        actual, risk = map(np.concatenate, zip(*tested))
        draws = rng.integers(len(actual), size=(200, len(actual)))
        aucs = [roc_auc_score(actual[rows], risk[rows]) for rows in draws]
        print(recipe, np.quantile(aucs, [0.025, 0.5, 0.975]).round(3))
    Path(out, "peer.pickle").write_bytes(pickle.dumps(Calibrated("blend", X, y)))


if __name__ == "__main__":
    main(*sys.argv[1:])
