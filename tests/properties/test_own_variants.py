"""The four public ways to change an algorithm: alone, in bags and folds, and with `explain`."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import explain, textbook
from minirisk.evaluation import cross_validate, stratified_folds

X, Y = mr.datasets.make_company_panel(160, 40, 1, random_state=0)


class Wavy:
    """Not convex, so its best cut may lie inside a run of one label."""

    def score(self, counts):
        return np.sin(counts[0]) + np.cos(3 * counts[1]) + counts.max(axis=0) / 7


class Outliers(mr.SMOTE):
    def __init__(self, power=2, **options):
        super().__init__(**options)
        self.power = power

    def seed_weights(self, points, in_class):
        return np.abs(points[in_class, 0]) ** self.power


class RecallForest(mr.RandomForestClassifier):
    def vote_weights(self, matrices):
        return mr.metrics.recall(matrices)


class Exponential:
    def value(self, y, margin):
        return np.exp((1 - 2 * y) * margin)

    def gradients(self, y, margin):
        return (1 - 2 * y) * self.value(y, margin), self.value(y, margin)


def test_any_criterion_gives_the_textbooks_tree():
    fast = mr.DecisionTreeClassifier(criterion=Wavy(), max_depth=3).fit(X, Y)
    plain = textbook.cart.fit(X, Y, 3, Wavy().score)
    assert np.array_equal(fast.predict_proba(X)[:, 1], textbook.cart.predict_proba(plain, X))
    assert explain.splits_text(fast, X, Y).splitlines()[3].endswith("chosen")
    shown = explain.tree_text(fast, max_depth=0)
    assert shown == explain.tree_text(plain, max_depth=0)


def test_seed_weights_share_out_the_rows():
    # |x| is 1, 2, 3 and 4; cubed, 1 + 8 + 27 + 64 = 100, which is the number of new rows.
    x, y = [[1], [2], [3], [4]] + [[9]] * 104, [1] * 4 + [0] * 104
    sampler = mr.clone(Outliers(3, standardize=False, k_neighbors=2))
    assert np.bincount(sampler.fit(x, y).seeds_).tolist() == [1, 8, 27, 64]
    assert repr(sampler) == "Outliers(power=3, k_neighbors=2, standardize=False)"
    assert explain.seed_weights_text(sampler, x, y).endswith("3  0.64         64")


def test_a_subclass_keeps_its_parameters_inside_bags():
    def risks(power):
        forest = mr.RandomForestClassifier(5, sampler=Outliers(power), random_state=0)
        return forest.fit(X, Y).predict_proba(X)

    plain = mr.RandomForestClassifier(5, sampler=mr.SMOTE(), random_state=0).fit(X, Y)
    assert np.array_equal(risks(0), plain.predict_proba(X))  # every weight is 1
    assert not np.array_equal(risks(0), risks(2))


def test_vote_weights_are_used():
    forest = RecallForest(7, voting="hard", random_state=0).fit(X, Y)
    votes = forest.trees_.sums.argmax(axis=0)[forest.trees_.router.leaves(X)]
    recalls = [votes[t][(forest.bag(t) == 0) & (Y == 1)].mean() for t in range(7)]
    assert forest.predict_proba(X)[:, 1] == approx(np.average(votes, axis=0, weights=recalls))
    assert f"{recalls[0]:.4f}" in explain.forest_text(forest)


def test_all_four_inside_folds():
    models = {
        "forest": RecallForest(10, criterion=Wavy(), sampler=Outliers(1), random_state=0),
        "booster": mr.BoostedTreesClassifier(n_estimators=5, objective=Exponential()),
    }
    folds = stratified_folds(Y, 2, random_state=0)
    for name, results in cross_validate(models, X, Y, folds).items():
        train, test = folds[1]
        alone = models[name].fit(X[train], Y[train]).predict_proba(X[test])[:, 1]
        assert np.array_equal(results[1].probability, alone)
    assert "objective" in explain.rounds_text(models["booster"], X, Y)


@pytest.mark.parametrize("loss", [Exponential(), mr.LogisticLoss(), mr.SquaredLoss()])
@pytest.mark.parametrize("g_factor, h_factor, cause", [(-1, 1, "g is"), (1, 2, "h is")])
def test_the_gradient_check(loss, g_factor, h_factor, cause):
    class Wrong:
        value = loss.value

        def gradients(self, y, margin):
            g, h = loss.gradients(y, margin)
            return g * g_factor, h * h_factor

    mr.check_gradients(loss)
    with pytest.raises(ValueError, match=cause):
        mr.check_gradients(Wrong())


@pytest.mark.parametrize(
    "score, cause",
    [(lambda counts: counts.sum(), "one score for each"), (lambda c: c[0] * np.nan, "NaN or inf")],
)
def test_a_bad_score_is_named(score, cause):
    criterion = type("Bad", (), {"score": staticmethod(score)})()
    with pytest.raises(ValueError, match=f"Bad.score.*{cause}"):
        mr.DecisionTreeClassifier(criterion=criterion).fit(X, Y)


@pytest.mark.parametrize("weights", [np.ones(3), -np.ones(40), np.full(40, np.inf)])
def test_bad_weights_are_named(weights):  # there are 40 risky rows, and 40 trees
    with pytest.raises(ValueError, match="Bad.seed_weights"):
        type("Bad", (mr.SMOTE,), {"seed_weights": lambda *_: weights})().fit(X, Y)
    with pytest.raises(ValueError, match="vote_weights"):
        type("Bad", (mr.RandomForestClassifier,), {"vote_weights": lambda *_: weights})(40).fit(
            X, Y
        )


def test_a_textbook_forest_or_booster_can_be_shown():
    x, y = np.array([[1.0], [2], [3], [4]]), np.array([0, 0, 1, 1])
    booster = textbook.boosting.fit(x, y, n_rounds=1)
    # On the left G = ½ + ½ and H = ¼ + ¼, so w = -1 / 1.5.
    left = explain.tree_text(booster, names=["debt"]).splitlines()[3]
    assert left.split() == ["1", "debt", "<=", "2.5", "1", "0.5", "-0.6667"]
    assert explain.tree_text(textbook.forest.fit(X, Y, 2, rng=0), tree=1).startswith("node")
    with pytest.raises(ValueError, match="pass its booster"):
        explain.tree_text(booster.trees[0])
