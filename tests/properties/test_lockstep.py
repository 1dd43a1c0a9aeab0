"""A booster comes out the same whether it is fitted alone or with others."""

import tracemalloc

import numpy as np
import pytest

import minirisk as mr
from minirisk.engine import histogram
from minirisk.estimators import lockstep, together
from minirisk.estimators.base import clone
from minirisk.estimators.together import fitting, run, side_by_side
from tests.properties.test_engine import random_table

ARRAYS = "sums", "tree", "feature", "threshold", "missing_left", "left"


def fit_together(models, tables):
    plans = [fitting(clone(model), X, y) for model, (X, y) in zip(models, tables)]
    return run(side_by_side(plans, n_cells=tables[0][0].size))


def assert_same_trees(a, b):
    for name in ARRAYS:
        assert np.array_equal(getattr(a.trees_, name), getattr(b.trees_, name)), name


def table(rng, n_classes, kind):
    """Tables differ in their rows, bins, missing values and scale."""
    n_rows = rng.integers(20, 200)
    X = random_table(rng, n_rows)
    if kind == "complete":
        X = np.nan_to_num(X)
    if kind == "one-hot":
        X = np.column_stack([X, np.eye(15)[rng.integers(15, size=n_rows)]])
    if n_classes:
        return X, np.arange(n_rows) % n_classes
    return X, rng.normal(size=n_rows) * 10.0 ** rng.integers(1, 9)


@pytest.mark.parametrize("seed", range(45))
def test_the_same_trees_alone_and_together(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    n_classes = [2, 3, 0][seed % 3]
    kinds = ["one-hot"] if seed % 5 == 0 else ["complete", "with gaps"]
    tables = [table(rng, n_classes, rng.choice(kinds)) for _ in range(5)]
    booster = mr.BoostedTreesClassifier if n_classes else mr.BoostedTreesRegressor
    settings = {
        "n_estimators": 4,
        "max_depth": rng.choice([2, 6, 0]),
        "max_bin": rng.choice([4, 256]),
        "min_child_weight": rng.choice([0, 1]),
        "reg_lambda": rng.choice([0, 1]),
        "subsample": rng.choice([1, 0.6]),
        "colsample_bytree": rng.choice([1, 0.8]),
        "colsample_bynode": rng.choice([1, 0.7]),
    }
    models = [booster(**settings, random_state=number) for number in range(5)]
    alone = [clone(model).fit(X, y) for model, (X, y) in zip(models, tables)]
    monkeypatch.setattr(histogram, "MAX_BINS_PER_LEVEL", rng.choice([500, 10**6]))
    monkeypatch.setattr(histogram, "BINS_PER_SCAN", rng.choice([1, 10**6]))
    for one, other in zip(alone, fit_together(models, tables)):
        assert_same_trees(one, other)


def test_only_boosters_that_are_alike_share_a_lockstep(monkeypatch):
    rng = np.random.default_rng(0)
    teams = []
    start = lockstep.Lockstep.__init__
    monkeypatch.setattr(
        lockstep.Lockstep, "__init__", lambda self, team: teams.append(team) or start(self, team)
    )
    changes = [{}, {}, {}, {"gamma": 1}, {"tree_method": "exact"}, {"tree_method": "exact"}]
    models = [mr.BoostedTreesClassifier(n_estimators=3, **change) for change in changes]
    tables = [table(rng, 2, "with gaps") for _ in models]
    fitted = fit_together(models, tables)
    assert sorted(map(len, teams)) == [1, 1, 1, 3]
    for model, (X, y), other in zip(models, tables, fitted):
        assert_same_trees(model.fit(X, y), other)


@pytest.mark.parametrize("seed", range(5))
def test_leaving_out_the_commonest_bins_changes_nothing(seed):
    X, y = table(np.random.default_rng(seed), 2, "one-hot")
    X[:, -3:] = 1 - X[:, -3:]  # here the commonest bin is not the first
    hist, exact = (
        mr.BoostedTreesClassifier(n_estimators=5, tree_method=method).fit(X, y).decision_function(X)
        for method in ("hist", "exact")
    )
    assert np.array_equal(hist, exact)


@pytest.mark.parametrize("recipe", ["boost", "rb-boost", "blend"])
def test_cross_validation_equals_a_loop_over_the_folds(recipe):
    X, y = mr.datasets.load_german_credit()
    X, y = X[:80, :8], y[:80]
    model = mr.EarlyWarningModel(recipe, random_state=0)
    folds = mr.evaluation.stratified_folds(y, 3, random_state=0)
    result = mr.evaluation.cross_validate({"boost": model}, X, y, folds)
    for (train, test), fold in zip(folds, result["boost"], strict=True):
        expected = clone(model).fit(X[train], y[train]).predict_proba(X[test])[:, 1]
        assert np.array_equal(fold.probability, expected)


def test_memory_does_not_grow_with_the_number_of_boosters(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 10)), rng.integers(2, size=2000)
    monkeypatch.setattr(together, "MAX_CELLS", 4 * X.size)
    model = mr.BoostedTreesClassifier(n_estimators=1, max_depth=3).fit(X, y)
    peaks = []
    for n_boosters in (4, 40):
        tracemalloc.start()
        fit_together([model] * n_boosters, [(X, y)] * n_boosters)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
