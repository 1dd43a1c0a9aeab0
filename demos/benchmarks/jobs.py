"""What the speed benchmark times. A job gets `Data` and a side, and returns the call to time.

The side is `OURS` or `PEER`. Both sides have the same settings, and get the same input.
"""

import tempfile
from functools import partial
from pathlib import Path

import imblearn.over_sampling
import numpy as np
import pandas as pd
import sklearn.decomposition
import sklearn.ensemble
import sklearn.linear_model
import sklearn.metrics
import sklearn.tree
import xgboost

import minirisk
from minirisk import risk
from minirisk.evaluation import cross_validate, stratified_folds

OURS, PEER = 0, 1


def n_trees(data):
    """100 trees or rounds; fewer from 100,000 rows, so that the peers finish."""
    return 100 if len(data.X) < 100_000 else 20


def two_classes(data):
    """Class 1 against the rest. Segment's seven classes are level: a sampler would do nothing."""
    return (data.y == 1).astype(int)


def forest(data, side, n_jobs=1):
    kind = (minirisk.WeightedRandomForestClassifier, sklearn.ensemble.RandomForestClassifier)[side]
    model = kind(n_trees(data), n_jobs=n_jobs, random_state=0)
    model = model if side == PEER else model.set_params(voting="soft")
    return partial(model.fit, data.X, data.y)


def booster(data, side, method="hist"):
    kind = (minirisk.BoostedTreesClassifier, partial(xgboost.XGBClassifier, n_jobs=1))[side]
    rounds = 100 if method == "hist" else n_trees(data)
    return partial(kind(n_estimators=rounds, tree_method=method).fit, data.X, data.y)


def tree(data, side):
    kind = (minirisk.DecisionTreeClassifier, sklearn.tree.DecisionTreeClassifier)[side]
    return partial(kind(random_state=0).fit, data.X, data.y)


def boosters(data, side):
    """Five folds, four times over, on at most 3,000 rows: each fits a booster and predicts."""
    rows = np.random.default_rng(0).permutation(len(data.X))[:3000]
    X, y = data.X[rows], two_classes(data)[rows]
    folds = stratified_folds(y, 5, repeats=4, random_state=0)
    if side == OURS:
        return partial(cross_validate, {"boost": minirisk.BoostedTreesClassifier()}, X, y, folds)
    model = xgboost.XGBClassifier(n_jobs=1)
    return lambda: [model.fit(X[train], y[train]).predict_proba(X[test]) for train, test in folds]


def as_frame(X):
    return pd.DataFrame(X, columns=[f"x{j}" for j in range(X.shape[1])])


def in_form(job, form):
    """The job on a data frame or a list of rows, in place of an array."""
    return lambda data, side: job(data._replace(X=form(data.X), X_test=form(data.X_test)), side)


def prediction(fit, n_rows=None):
    return lambda data, side: partial(fit(data, side)().predict_proba, data.X_test[:n_rows])


def sampler(name, form=np.asarray):
    def job(data, side):
        # imbalanced-learn does not standardise, so both sides get standardised columns.
        X = form(minirisk.StandardScaler().fit_transform(data.filled()))
        kind = getattr((minirisk, imblearn.over_sampling)[side], name)
        settings = {} if side == PEER else {"standardize": False}
        return partial(kind(random_state=0, **settings).fit_resample, X, two_classes(data))

    return job


def read_csv(data, side):
    file = tempfile.NamedTemporaryFile(suffix=".csv")  # noqa: SIM115 (it lives as long as the call)
    as_frame(data.X).assign(y=two_classes(data)).to_csv(file.name, index=False, float_format="%.6g")
    if side == PEER:
        if hasattr(pd.options.mode, "max_threads"):  # from version 3.1, it reads with several
            pd.options.mode.max_threads = 1
        return lambda: pd.read_csv(file.name)
    return lambda: risk.prepare(risk.read_table(file.name), "y")


def pca(data, side):
    return partial((minirisk, sklearn.decomposition)[side].PCA().fit_transform, data.filled())


def logistic(data, side):
    X = minirisk.RankScaler().fit_transform(data.filled())
    peer = partial(sklearn.linear_model.LogisticRegression, solver="newton-cholesky")
    model = (minirisk.LogisticRegression, peer)[side]()
    return lambda: model.fit(X, data.y).coef_


def metric(name, of_scores):
    def job(data, side):
        actual = two_classes(data)
        scores = actual + np.random.default_rng(0).normal(size=len(actual))
        function = getattr((minirisk.metrics, sklearn.metrics)[side], name)
        return partial(function, actual, scores if of_scores else (scores > 0.5).astype(int))

    return job


WITH_PEER = {
    "forest": forest,
    "hist": booster,
    "20-boosters": boosters,
    "exact": partial(booster, method="exact"),
    "tree": tree,
    "forest-batch": prediction(forest),
    "forest-row": prediction(forest, n_rows=1),
    "forest-row-frame": in_form(prediction(forest, n_rows=1), as_frame),
    "booster-batch": prediction(booster),
    "smote": sampler("SMOTE"),
    "smote-frame": sampler("SMOTE", as_frame),
    "smote-list": sampler("SMOTE", np.ndarray.tolist),
    "borderline": sampler("BorderlineSMOTE"),
    "adasyn": sampler("ADASYN"),
    "pca": pca,
    "logistic": logistic,
    "auc": metric("roc_auc_score", of_scores=True),
    "kappa": metric("cohen_kappa_score", of_scores=False),
    "read-csv": read_csv,
    "forest-2-jobs": partial(forest, n_jobs=2),
}


def forest_with_sampler(data, side):
    model = minirisk.WeightedRandomForestClassifier(
        n_trees(data), sampler=minirisk.SMOTE(), random_state=0
    )
    X = data.filled()
    return lambda: model.fit(X, two_classes(data)).oob_score_


def permutation_importance(data, side):
    return partial(minirisk.oob_permutation_importance, forest(data, OURS)(), data.X, data.y)


def save_and_load(data, side):
    def run():
        with tempfile.TemporaryDirectory() as folder:
            minirisk.save(model, Path(folder, "model.json"))
            minirisk.load(Path(folder, "model.json"))

    model = forest(data, OURS)()
    return run


def on_filled(make):
    return lambda data, side: partial(make(), data.filled(), two_classes(data))


WITHOUT_PEER = {
    "forest-smote": forest_with_sampler,
    "importance": permutation_importance,
    "weighted-smote": on_filled(lambda: minirisk.WeightedSMOTE(random_state=0).fit_resample),
    "grey": on_filled(lambda: minirisk.GreyRelationalSelector().fit_transform),
    "save-load": save_and_load,
}
