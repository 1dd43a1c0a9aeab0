"""The same numbers as scikit-learn and XGBoost, on inputs where ties cannot interfere."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.engine.neighbors import nearest_others

pytest.importorskip("sklearn")
xgboost = pytest.importorskip("xgboost")
from sklearn import decomposition, linear_model, metrics, neighbors, tree  # noqa: E402

seeds = pytest.mark.parametrize("seed", range(3))


def data(seed, classes=0, missing=0.0, shape=(400, 5)):
    """Values that float32, which both peers use inside, holds exactly; and random weights."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.permutation(shape[0]) / 128 - 1.5 for _ in range(shape[1])])
    y = (X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + rng.normal(size=len(X)) / 2).astype("f4")
    if classes:
        y = np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1]).searchsorted(y)
    X[rng.random(X.shape) < missing] = np.nan
    return X, y, rng.uniform(0.5, 2, len(X)).astype("f4").astype(float)


def tree_pair(criterion, **settings):
    name = "DecisionTreeRegressor" if criterion == "squared_error" else "DecisionTreeClassifier"
    return [getattr(library, name)(criterion=criterion, **settings) for library in (mr, tree)]


def outputs(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@seeds
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    "settings",
    [
        {"max_depth": 4},
        {"min_samples_leaf": 12},
        {"min_samples_split": 0.1},
        {"min_impurity_decrease": 0.008},
        {"ccp_alpha": 0.01},
    ],
    ids=str,
)
def test_trees(seed, criterion, missing, settings):
    X, y, w = data(seed, 0 if criterion == "squared_error" else 3, missing)
    ours, theirs = (model.fit(X, y, sample_weight=w) for model in tree_pair(criterion, **settings))
    assert ours.get_n_leaves() == theirs.get_n_leaves() and ours.get_depth() == theirs.get_depth()
    assert outputs(ours, X) == approx(outputs(theirs, X), abs=1e-9)


@seeds
def test_thresholds_importances_and_class_weights(seed):
    X, y, w = data(seed, 3)
    pair = tree_pair("gini", max_depth=3, min_samples_leaf=20, class_weight={0: 3, 1: 1, 2: 0.5})
    ours, theirs = (model.fit(X, y, sample_weight=w) for model in pair)
    new = data(seed + 9)[0] + 1 / 512
    assert ours.predict_proba(new) == approx(theirs.predict_proba(new))
    assert ours.feature_importances_ == approx(theirs.feature_importances_)


@seeds
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_pruning_path(seed, criterion):
    X, y, w = data(seed, 0 if criterion == "squared_error" else 2)
    ours, theirs = (
        m.cost_complexity_pruning_path(X, y, w) for m in tree_pair(criterion, min_samples_leaf=8)
    )
    assert ours.ccp_alphas == approx(theirs.ccp_alphas, abs=1e-10)
    assert ours.impurities == approx(theirs.impurities)


@seeds
@pytest.mark.parametrize("classes", [0, 2, 3], ids=["squared", "logistic", "softmax"])
@pytest.mark.parametrize("missing, alpha", [(0, 0), (0.2, 0), (0, 0.7), (0.2, 0.7)])
def test_booster_margins(seed, classes, missing, alpha):
    X, y, w = data(seed, classes, missing)
    settings = {"n_estimators": 15, "max_depth": 4, "reg_alpha": alpha, "tree_method": "exact"}
    if classes == 2:
        settings |= {"scale_pos_weight": 2, "base_score": 0.4}
    ours = (mr.BoostedTreesClassifier if classes else mr.BoostedTreesRegressor)(**settings)
    theirs = (xgboost.XGBClassifier if classes else xgboost.XGBRegressor)(**settings, n_jobs=1)
    ours.fit(X, y, sample_weight=w)
    margins = ours.decision_function(X) if classes else ours.predict(X)
    expected = theirs.fit(X, y, sample_weight=w).predict(X, output_margin=True)
    assert margins == approx(expected, abs=1e-5)


@seeds
def test_gamma_default_start_and_gain_importance(seed):
    X, y, _ = data(seed, 2, shape=(250, 4))  # 250 values: each has its own bin in both libraries
    y[:40] = 0
    w = data(seed, shape=(250, 4))[2]
    ours = mr.BoostedTreesClassifier(n_estimators=8, max_depth=3, gamma=1).fit(X, y, w)
    theirs = xgboost.XGBClassifier(n_estimators=8, max_depth=3, gamma=2, n_jobs=1)
    theirs.fit(X, y, sample_weight=w)
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X), abs=1e-5)
    assert ours.feature_importances_ == approx(theirs.feature_importances_, abs=1e-5)


@pytest.mark.parametrize("shape", [(400, 5), (12, 40)])
@pytest.mark.parametrize("settings", [{"n_components": 3}, {"n_components": 0.8, "whiten": True}])
def test_pca(shape, settings):
    X = np.random.default_rng(0).normal(size=shape).cumsum(axis=1)
    ours, theirs = (
        mr.PCA(**settings).fit(X),
        decomposition.PCA(**settings, svd_solver="full").fit(X),
    )
    assert ours.components_ == approx(theirs.components_)
    assert ours.explained_variance_ratio_ == approx(theirs.explained_variance_ratio_)
    scores = theirs.transform(X)
    assert ours.transform(X) == approx(scores)
    assert ours.inverse_transform(scores) == approx(theirs.inverse_transform(scores))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_logistic_regression(classes, C):
    X, y, w = data(0, classes)
    X = X * [1, 10, 0.1, 1, 1] + 3
    ours = mr.LogisticRegression(C=C).fit(X, y, w)
    theirs = linear_model.LogisticRegression(C=C, solver="newton-cg", tol=1e-11).fit(X, y, w)
    assert ours.coef_ == approx(theirs.coef_, abs=1e-6)
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X), abs=1e-7)


@pytest.mark.parametrize("shape", [(3000, 3), (700, 40)])
def test_neighbours(shape):
    points = np.random.default_rng(0).standard_t(2, size=shape)
    expected = neighbors.NearestNeighbors(algorithm="kd_tree").fit(points).kneighbors()[1]
    assert np.array_equal(nearest_others(points, np.arange(len(points)), 5), expected)


@seeds
@pytest.mark.parametrize("weighted", [False, True])
def test_metrics(seed, weighted):
    X, y, w = data(seed, 2)
    scores, extra = (X[:, 2] / 4 + 0.5).round(1), {"sample_weight": w if weighted else None}
    of_labels = (
        "accuracy_score recall_score precision_score f1_score cohen_kappa_score confusion_matrix"
    )
    of_scores = "roc_auc_score average_precision_score brier_score_loss"
    for names, guess in [(of_labels, (scores > 0.5).astype(int)), (of_scores, scores)]:
        for name in names.split():
            assert getattr(mr.metrics, name)(y, guess, **extra) == approx(
                getattr(metrics, name)(y, guess, **extra)
            )
    for name in ("roc_curve", "precision_recall_curve"):
        expected = getattr(metrics, name)(y, scores, drop_intermediate=False, **extra)
        assert np.hstack(getattr(mr.metrics, name)(y, scores, **extra)) == approx(
            np.hstack(expected)
        )
