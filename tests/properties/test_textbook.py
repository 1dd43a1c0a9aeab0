"""Each textbook algorithm equals its estimator: exactly with the same draws, and else in AUC."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import textbook
from minirisk.estimators import tree_settings
from minirisk.textbook import (
    boosting,
    borderline,
    cart,
    forest,
    grey,
    logistic,
    metrics,
    papers,
    pca,
    random_balance,
    scaling,
    smote,
    validation,
)

seeds = pytest.mark.parametrize("seed", range(6))


def firms(seed, n_rows=150):
    """Two smooth columns, three with ties, and a rare label; and new rows of the same kind."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2 * n_rows, 5)) * [1, 1000, 1, 2, 4]
    X[:, 2:] = X[:, 2:].round()
    y = (X[:, 0] + X[:, 2] * X[:, 3] / 2 + rng.normal(size=len(X)) > 1.2).astype(int)
    return X[:n_rows], y[:n_rows], X[n_rows:]


@seeds
def test_metrics(seed):
    X, y, _ = firms(seed)
    scores, warned = X[:, 3], X[:, 0] > 0
    matrix = metrics.confusion_matrix(y, warned)
    assert np.array_equal(matrix, mr.metrics.confusion_matrix(y, warned))
    assert np.array(metrics.roc_curve(y, scores)) == approx(
        np.array(mr.metrics.roc_curve(y, scores)[:2])
    )
    assert metrics.roc_auc(y, scores) == approx(mr.metrics.roc_auc_score(y, scores))


@seeds
@pytest.mark.parametrize("depth", [3, None])
@pytest.mark.parametrize("name", ["gini", "entropy"])
@pytest.mark.parametrize("alpha", [0, 0.0123])
def test_cart(seed, depth, name, alpha):
    X, y, new = firms(seed)
    tree = cart.fit(X, y, max_depth=depth, score=getattr(cart, f"{name}_score"))
    tree = cart.prune(tree, alpha, len(y)) if alpha else tree
    fast = mr.DecisionTreeClassifier(max_depth=depth, criterion=name, ccp_alpha=alpha).fit(X, y)
    assert len(cart.splits_in(tree)) + 1 == fast.get_n_leaves()
    assert np.array_equal(cart.predict_proba(tree, new), fast.predict_proba(new)[:, 1])


class Replay(np.random.Generator):
    """Gives the textbook a fitted forest's bags, and always the same order of features."""

    def __init__(self, fitted, order):
        super().__init__(np.random.PCG64())
        self.bags = map(fitted.bag, range(len(fitted.trees_)))
        self.order = order

    def integers(self, n, size):
        return np.arange(n).repeat(next(self.bags))

    def permutation(self, n):
        return self.order


@seeds
@pytest.mark.parametrize("weighted", [False, True])
def test_forest_with_the_same_draws(seed, weighted, monkeypatch):
    X, y, new = firms(seed)
    order = np.random.default_rng(seed).permutation(5)
    monkeypatch.setattr(
        tree_settings, "shuffled_features", lambda rng, features, n: order[:, None].repeat(n, 1)
    )
    kind = mr.WeightedRandomForestClassifier if weighted else mr.RandomForestClassifier
    fast = kind(8, voting="hard", random_state=seed).fit(X, y)
    plain = forest.fit(X, y, n_trees=8, rng=Replay(fast, order), weighted=weighted)
    assert plain.weights == approx(fast.tree_weights_)
    assert forest.predict_proba(plain, new) == approx(fast.predict_proba(new)[:, 1])


@seeds
@pytest.mark.parametrize("gamma, reg_lambda", [(0, 1), (0.3, 0.5)])
def test_boosting(seed, gamma, reg_lambda):
    X, y, new = firms(seed)
    settings = {"learning_rate": 0.4, "max_depth": 3, "reg_lambda": reg_lambda, "gamma": gamma}
    plain = boosting.fit(X, y, n_rounds=12, **settings)
    fast = mr.BoostedTreesClassifier(
        n_estimators=12, base_score=0.5, min_child_weight=0, tree_method="exact", **settings
    )
    assert boosting.predict_proba(plain, new) == approx(fast.fit(X, y).predict_proba(new)[:, 1])


def test_boosting_an_amount():
    X, _, new = firms(0)
    plain = boosting.fit(X[:, 1:], X[:, 0], 5, gradients=boosting.squared_gradients)
    fast = mr.BoostedTreesRegressor(n_estimators=5, max_depth=3, base_score=0, tree_method="exact")
    expected = fast.fit(X[:, 1:], X[:, 0]).predict(new[:, 1:])
    assert boosting.predict_margin(plain, new[:, 1:]) == approx(expected)


@seeds
@pytest.mark.parametrize(
    "plain, fast",
    [
        (smote.resample, mr.SMOTE),
        (smote.weighted_resample, mr.WeightedSMOTE),
        (partial(smote.pca_resample, n_components=2), partial(mr.PCASMOTE, n_components=2)),
        (borderline.borderline_resample, mr.BorderlineSMOTE),
        (borderline.adasyn_resample, mr.ADASYN),
        (random_balance.resample, mr.RandomBalance),
        (partial(random_balance.resample, tolerance=0.05), mr.AdaptiveRandomBalance),
    ],
)
def test_samplers_with_the_same_seed(seed, plain, fast):
    X, y, _ = firms(seed)
    rows, labels = plain(X, y, rng=seed)
    fast_rows, fast_labels = fast(random_state=seed).fit_resample(X, y)
    assert np.array_equal(labels, fast_labels) and np.array_equal(rows, fast_rows)


@seeds
@pytest.mark.parametrize("n_components", [2, 0.7])
def test_scaling_and_pca(seed, n_components):
    X, _, new = firms(seed)
    assert scaling.ranks(X, X) == approx(mr.RankScaler().fit_transform(X))
    assert scaling.standardise(new, X) == approx(mr.StandardScaler().fit(X).transform(new))
    X, new = scaling.standardise(X, X), scaling.standardise(new, X)
    expected = mr.PCA(n_components).fit(X).transform(new)
    assert pca.transform(pca.fit(X, n_components=n_components), new) == approx(expected)


@seeds
def test_grey(seed):
    X, y, _ = firms(seed)
    is_cost = np.array([True, False, False, True, False])
    expected = mr.grey_relational_analysis(X, cost=is_cost).firm_grades
    assert grey.against_ideal(X, is_cost).firm_grades == approx(expected)
    selector = mr.GreyRelationalSelector().fit(X, y)
    grades = grey.against_label(X, y).indicator_grades
    assert grades == approx(selector.grades_)
    assert np.array_equal(grey.select(grades), np.flatnonzero(selector.support_))


@seeds
@pytest.mark.parametrize("C", [0.1, np.inf])
def test_logistic(seed, C):
    X, y, new = firms(seed)
    beta, fast = logistic.fit(X, y, C=C), mr.LogisticRegression(C=C).fit(X, y)
    assert logistic.predict_proba(beta, new) == approx(fast.predict_proba(new)[:, 1], abs=1e-7)
    design = logistic.with_intercept(X)
    _, h = logistic.logistic_gradients(y, design @ beta)
    curvature = logistic.hessian(design, h, np.append(np.full(5, 1 / C), 0))
    expected = [*fast.standard_errors_[0], *fast.intercept_errors_]
    assert logistic.standard_errors(np.linalg.inv(curvature)) == approx(expected)


@seeds
def test_folds_are_level_and_keep_firms_whole(seed):
    _, y, _ = firms(seed)
    folds = validation.stratified_folds(y, 4, seed)
    assert np.ptp(np.bincount(folds[y == 0])) <= 1 and np.ptp(np.bincount(folds[y == 1])) <= 1
    by_firm = validation.folds_by_firm(y, np.arange(len(y)) // 3, 4, seed).reshape(-1, 3)
    assert (by_firm == by_firm[:, :1]).all() and set(by_firm[:, 0]) == {0, 1, 2, 3}


@seeds
def test_cross_validation_on_the_same_folds(seed):
    X, y, _ = firms(seed)
    numbers = validation.stratified_folds(y, 4, seed)
    risks = validation.cross_validate(
        lambda X, y, new: cart.predict_proba(cart.fit(X, y, 2), new), X, y, numbers
    )
    folds = [(np.flatnonzero(numbers != i), np.flatnonzero(numbers == i)) for i in range(4)]
    model = {"tree": mr.DecisionTreeClassifier(max_depth=2)}
    for fold in mr.evaluation.cross_validate(model, X, y, folds)["tree"]:
        assert np.array_equal(risks[fold.rows], fold.probability)


def steps(*parts):
    return mr.Pipeline([(str(i), part) for i, part in enumerate(parts)])


def plain_forest(X, y, new, rng):
    return forest.predict_proba(forest.fit(X, y, n_trees=20, rng=rng), new)


@pytest.mark.parametrize(
    "plain, fast",
    [
        (plain_forest, mr.WeightedRandomForestClassifier(20)),
        (
            partial(papers.weighted_smote_forest, n_trees=20),
            mr.WeightedRandomForestClassifier(20, sampler=mr.WeightedSMOTE()),
        ),
        (
            partial(papers.pca_smote_forest, n_trees=20),
            steps(
                mr.StandardScaler(),
                mr.PCA(0.95),
                mr.SMOTE(standardize=False),
                mr.RandomForestClassifier(20, voting="hard"),
            ),
        ),
        (
            partial(papers.balanced_grey_boosting, n_rounds=15),
            steps(
                mr.AdaptiveRandomBalance(),
                mr.GreyRelationalSelector(),
                mr.BoostedTreesClassifier(n_estimators=15, max_depth=3),
            ),
        ),
    ],
    ids=["forest", "weighted-smote", "pca-smote", "grey-boosting"],
)
def test_held_out_auc_on_real_data(plain, fast):
    X, y = mr.datasets.load_vehicle0()
    folds, rng = validation.stratified_folds(y, 3, rng=0), np.random.default_rng(0)

    def estimator(X, y, new):
        return mr.clone(fast, rng).fit(X, y).predict_proba(new)[:, 1]

    ours, theirs = (
        validation.mean_auc(y, validation.cross_validate(method, X, y, folds), folds)
        for method in (partial(plain, rng=rng), estimator)
    )
    assert ours > 0.93 and ours == approx(theirs, abs=0.015)


def test_the_folder_runs_elsewhere_with_numpy_alone(tmp_path):
    shutil.copytree(Path(textbook.__file__).parent, tmp_path / "my_copy")
    code = """
import doctest, sys
before = set(sys.modules)
import my_copy
files = [module for name, module in sys.modules.items() if name.startswith("my_copy.")]
results = [doctest.testmod(file) for file in files]
assert len(results) > 12 and all(r.attempted and not r.failed for r in results)
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert {name for name in loaded if not name.startswith(("_", "cython"))} == {"my_copy", "numpy"}
