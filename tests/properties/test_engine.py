"""The fast grower against brute force, and the booster against its own objective."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.engine import columns, histogram, sorted_scan
from minirisk.engine.criteria import Entropy, Gini, SquaredError
from minirisk.textbook.boosting import tree_penalty
from tests.properties import brute_force


def random_table(rng, n_rows=None):
    """Columns with many, some or no ties, and with none, some or all of their values missing."""
    n_rows = n_rows or rng.integers(8, 70)
    X = np.column_stack(
        [rng.integers(rng.choice([1, 2, 5, 40, 10**6]), size=n_rows) for _ in range(4)]
    )
    return np.where(rng.random(X.shape) < rng.choice([0, 0, 0, 0.1, 0.5, 1], size=4), np.nan, X)


def assert_same_tree(node, tree, at, X):
    assert tree.sums[:, at] == approx(node.sums)
    if node.split is None:
        assert tree.left[at] == at
        return
    assert (tree.feature[at], tree.threshold[at]) == node.split[:2]
    if np.isnan(X[:, node.split.feature]).any():
        assert tree.missing_left[at] == node.split.missing_left
    left = node.split.goes_left(X)
    assert_same_tree(node.left, tree, tree.left[at], X[left])
    assert_same_tree(node.right, tree, tree.left[at] + 1, X[~left])


@pytest.mark.parametrize("seed", range(120))
def test_fast_tree_is_the_brute_force_tree(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(sorted_scan, "CELLS_PER_SCAN", rng.choice([1, 10**6]))
    monkeypatch.setattr(columns, "MOSTLY_ZERO", seed % 2 * 2)  # never, or always
    X = random_table(rng)
    y = np.append([0, 1], rng.choice(3, len(X) - 2, p=[0.7, 0.2, 0.1]))
    w = rng.integers(1, rng.choice([2, 5]), size=len(X)) / 4
    depth, min_leaf = rng.choice([3, 99]), rng.choice([1, 1, 2, 5])
    limits = {"max_depth": depth, "min_samples_leaf": min_leaf}
    if seed % 3 == 2:
        fast, criterion = mr.DecisionTreeRegressor(**limits), SquaredError()
        statistics = np.array([w * (y - np.median(y)), w])
    else:
        fast = mr.DecisionTreeClassifier(criterion=["gini", "entropy"][seed % 3], **limits)
        criterion, statistics = [Gini(), Entropy()][seed % 3], w * (y == np.unique(y)[:, None])
    expected = brute_force.grow(X, statistics, criterion, depth, min_leaf)
    assert_same_tree(expected, fast.fit(X, y, w).tree_, 0, X)


@pytest.mark.parametrize("seed", range(10))
def test_trees_grown_together_are_the_brute_force_trees_of_their_bags(seed):
    rng = np.random.default_rng(seed)
    X, y = random_table(rng, 40), rng.integers(2, size=40)
    forest = mr.RandomForestClassifier(4, max_features=None, random_state=seed).fit(X, y)
    for tree, root in enumerate(forest.trees_.roots):
        bag = forest.bag(tree)
        statistics = (bag * np.array([1.0 - y, y]))[:, bag > 0]
        assert_same_tree(
            brute_force.grow(X[bag > 0], statistics, Gini()), forest.trees_, root, X[bag > 0]
        )


@pytest.mark.parametrize("seed", range(30))
def test_histogram_equals_exact_while_every_value_has_a_bin(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(histogram, "MAX_BINS_PER_LEVEL", rng.choice([600, 10**6]))
    monkeypatch.setattr(histogram, "BINS_PER_SCAN", rng.choice([1, 10**6]))
    X, y = random_table(rng, 200), rng.integers(2 + seed % 2, size=200)
    settings = {"n_estimators": 4, "min_child_weight": seed % 3}
    hist, exact = (
        mr.BoostedTreesClassifier(**settings, tree_method=method).fit(X, y).decision_function(X)
        for method in ("hist", "exact")
    )
    assert np.array_equal(hist, exact)


@pytest.mark.parametrize("method", ["hist", "exact"])
@pytest.mark.parametrize("seed", range(8))
def test_gains_add_up_to_the_drop_in_the_objective(seed, method):
    rng = np.random.default_rng(seed)
    X, y = random_table(rng, 150), rng.integers(2, size=150)
    penalties = {"gamma": 0.05, "reg_lambda": rng.random() * 3, "reg_alpha": seed % 2 * 0.3}
    model = mr.BoostedTreesClassifier(n_estimators=3, tree_method=method, max_bin=16, **penalties)
    for step in model.rounds(X, y):

        def objective(leaves, step=step):
            f, weights = step.trees.value[leaves], step.trees.value[np.unique(leaves)]
            return (step.g * f + step.h * f**2 / 2).sum() + tree_penalty(weights, **penalties)

        drop = objective(np.zeros(150, dtype=int)) - objective(step.trees.router.leaves(X)[0])
        assert drop == approx((step.trees.gain[step.trees.splits] - 0.05).sum())


@pytest.mark.parametrize("method", ["hist", "exact"])
def test_training_margins_are_what_the_model_predicts(method):
    rng = np.random.default_rng(0)
    X, y = random_table(rng, 400), rng.integers(3, size=400)
    model = mr.BoostedTreesClassifier(
        n_estimators=5,
        tree_method=method,
        max_bin=8,
        subsample=0.6,
        colsample_bytree=0.8,
        colsample_bynode=0.7,
        random_state=0,
    )
    *_, last = model.rounds(X, y)
    assert model.fit(X, y).decision_function(X) == approx(last.new_margin.T)
    assert list(model.staged_predict_proba(X))[-1] == approx(model.predict_proba(X))


def test_column_sampling_limits_the_columns():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 10)), rng.normal(size=300)
    trees = (
        mr.BoostedTreesRegressor(n_estimators=20, colsample_bytree=0.3, random_state=0)
        .fit(X, y)
        .trees_
    )
    used = trees.gain_by_feature(10) > 0
    assert used.sum(axis=1).max() == 3 and used.any(axis=0).all()


def test_early_stopping_keeps_the_best_round():
    X, y = mr.datasets.load_german_credit()
    model = mr.BoostedTreesClassifier(early_stopping_rounds=5)
    model.fit(X[:700], y[:700], eval_set=[(X[700:], y[700:])])
    losses, p = model.eval_losses_[0], model.predict_proba(X[700:])
    assert len(model.trees_) - 1 == model.best_iteration_ == losses.argmin() == len(losses) - 6
    assert -np.log(p[np.arange(300), y[700:]]).mean() == approx(losses.min())


def test_a_loss_of_ones_own():
    class Poisson:
        def value(self, y, margin):
            return np.exp(margin) - y * margin

        def gradients(self, y, margin):
            return np.exp(margin) - y, np.exp(margin)

    X, counts = [[0], [0], [1], [1]], [1, 3, 6, 10]
    model = mr.BoostedTreesRegressor(objective=Poisson(), base_score=0).fit(X, counts)
    assert np.exp(model.predict([[0], [1]])) == approx([2, 8], abs=1e-3)  # the groups' means


@pytest.mark.parametrize("seed", range(5))
def test_permutation_importance_equals_routing_every_shuffled_row(seed):
    rng = np.random.default_rng(seed)
    X, y = random_table(rng, 120), rng.integers(3, size=120)
    forest = mr.RandomForestClassifier(6, random_state=seed).fit(X, y)
    draws, drops = np.random.default_rng(seed), np.zeros((6, 4))
    for number in range(6):
        tree, unseen = forest.trees_[number], forest.bag(number) == 0
        shuffle = draws.random(unseen.sum()).argsort()
        for column in range(4):
            tables = X[unseen], X[unseen]
            tables[1][:, column] = tables[0][shuffle, column]
            before, after = (tree.sums.argmax(axis=0)[tree.router.leaves(t)[0]] for t in tables)
            drops[number, column] = np.mean(before == y[unseen]) - np.mean(after == y[unseen])
    assert mr.oob_permutation_importance(forest, X, y, random_state=seed) == approx(drops.mean(0))
