"""Where there is nothing to learn, every estimate must say so."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.evaluation import (
    cross_validate,
    labels_ahead,
    stratified_folds,
    summarise,
    time_folds,
)
from minirisk.metrics import roc_auc_score
from minirisk.risk import RECIPES, make_recipe


def noise(seed, n_rows=600):
    return np.random.default_rng(seed).normal(size=(n_rows, 6)), np.arange(n_rows) % 4 == 0


def cross_validated_auc(model, X, y, groups=None):
    folds = stratified_folds(y, 3, groups=groups, random_state=0)
    predictions = cross_validate({"model": model}, X, y, folds, groups=groups)
    return summarise(predictions, y, n_resamples=1)["model"].metrics["auc"].value


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_is_at_chance_on_noise(recipe):
    # With 150 positives and 450 negatives, an AUC's standard error is about 0.03.
    assert cross_validated_auc(make_recipe(recipe, 0), *noise(0)) == approx(0.5, abs=0.09)


@pytest.mark.parametrize("forest", [mr.RandomForestClassifier, mr.WeightedRandomForestClassifier])
@pytest.mark.parametrize("sampler", [None, mr.SMOTE(), mr.WeightedSMOTE()], ids=repr)
def test_out_of_bag_auc_is_at_chance_on_noise(forest, sampler):
    def oob_auc(X, y):
        return roc_auc_score(
            y, forest(60, sampler=sampler, random_state=0).fit(X, y).oob_decision_function_[:, 1]
        )

    assert np.mean([oob_auc(*noise(seed)) for seed in range(4)]) == approx(0.5, abs=0.05)


def test_the_check_would_catch_smote_before_the_forest():
    X, y = mr.SMOTE(random_state=0).fit_resample(*noise(0))
    forest = mr.RandomForestClassifier(60, random_state=0).fit(X, y)
    assert roc_auc_score(y, forest.oob_decision_function_[:, 1]) > 0.8


def test_firms_flagged_at_random_are_at_chance_only_by_firm():
    panels = [mr.datasets.make_company_panel(80, 20, 6, signal=0, random_state=s) for s in range(5)]
    forest = mr.RandomForestClassifier(40, random_state=0)
    assert np.mean([cross_validated_auc(forest, *p) for p in panels]) > 0.7
    assert np.mean([cross_validated_auc(forest, *p, p.groups) for p in panels]) == approx(
        0.5, abs=0.1
    )
    oob = [
        roc_auc_score(p.target, forest.fit(*p, groups=p.groups).oob_decision_function_[:, 1])
        for p in panels
    ]
    assert np.mean(oob) == approx(0.5, abs=0.1)


@pytest.mark.parametrize("recipe", RECIPES)
def test_test_labels_change_no_prediction_or_threshold(recipe):
    X, y = noise(1, 90)
    X[:, 0] += y
    X[::7, 1] = np.nan
    fold, groups = stratified_folds(y, 3, random_state=0)[0], np.arange(90)
    flipped = y.copy()
    flipped[fold.test] ^= True
    models = {"model": mr.EarlyWarningModel(recipe, random_state=0)}
    a, b = (
        cross_validate(models, X, labels, [fold], groups=groups)["model"][0]
        for labels in (y, flipped)
    )
    assert a.threshold == b.threshold and np.array_equal(a.probability, b.probability)
    assert np.array_equal(a.grade, b.grade)


def test_out_of_bag_figures_follow_their_definitions():
    X, y = mr.datasets.load_wine()
    forest = mr.WeightedRandomForestClassifier(15, max_depth=2, random_state=0).fit(X, y)
    said = forest.classes_[forest.trees_.sums.argmax(axis=0)][forest.trees_.router.leaves(X)]
    unseen = np.array([forest.bag(tree) == 0 for tree in range(15)])
    kappas = [
        mr.metrics.cohen_kappa_score(y[rows], votes[rows]) for votes, rows in zip(said, unseen)
    ]
    assert forest.tree_kappas_ == approx(kappas)
    support = np.array([forest.tree_weights_ @ (said == c) for c in forest.classes_]).T
    assert forest.predict_proba(X) == approx(support / forest.tree_weights_.sum())
    plain = mr.RandomForestClassifier(15, max_depth=2, voting="hard", random_state=0).fit(X, y)
    votes = np.array([((said == c) & unseen).sum(axis=0) for c in plain.classes_]).T
    voted = unseen.any(axis=0)
    assert plain.oob_decision_function_[voted] == approx(
        votes[voted] / unseen.sum(axis=0)[voted, None]
    )
    errors = mr.oob_errors(plain, X, y)
    assert errors.overall[[0, -1]] == approx(
        [np.mean((said[0] != y)[unseen[0]]), 1 - plain.oob_score_]
    )
    assert errors.per_class[0, 1] == approx(np.mean(said[0][unseen[0] & (y == "B")] != "B"))


def test_folds_by_firm_keep_firms_whole():
    panel = mr.datasets.make_company_panel(random_state=0)
    folds = stratified_folds(panel.target, 5, groups=panel.groups, repeats=2, random_state=0)
    assert len(folds) == 6  # three distressed firms, twice
    assert sorted(np.concatenate([fold.test for fold in folds[:3]])) == list(range(756))
    assert not any(np.isin(panel.groups[f.test], panel.groups[f.train]).any() for f in folds)


@pytest.mark.parametrize("label_repeats", [False, True])
def test_time_folds_train_on_the_past(label_repeats):
    panel = mr.datasets.make_company_panel(100, 40, random_state=0)
    y = panel.target * (label_repeats | (panel.periods == panel.groups % 12))
    folds = time_folds(y, panel.periods, groups=panel.groups, gap=2, random_state=0)
    assert len(folds) > 1
    for train, test in folds:
        assert panel.periods[train].max() + 2 <= panel.periods[test].min()
        assert np.isin(panel.groups[test], panel.groups[train]).any() != label_repeats


def test_labels_ahead_go_by_period_and_not_by_row():
    # Firm a lacks 2021, so its 2020 row has no label a year on. The rows are out of order.
    firms, years = ["b", "a", "a", "b", "a", "a"], [2021, 2022, 2020, 2020, 2019, 2023]
    assert [rows.tolist() for rows in labels_ahead(firms, years, 1)] == [[1, 3, 4], [5, 0, 2]]
    with pytest.raises(ValueError, match="same firm and period"):
        labels_ahead(["a", "a"], [1, 1], 1)


def test_intervals_are_wider_by_firm_and_differences_are_paired():
    panel = mr.datasets.make_company_panel(60, 15, signal=0.5, random_state=0)
    X, y = panel
    folds = stratified_folds(y, 3, groups=panel.groups, random_state=0)
    predictions = cross_validate(dict.fromkeys("ab", mr.LogisticRegression()), X, y, folds)
    by_row, by_firm = (
        summarise(predictions, y, groups=g, random_state=0) for g in (None, panel.groups)
    )
    narrow, wide = by_row["a"].metrics["auc"], by_firm["a"].metrics["auc"]
    assert wide.high - wide.low > 1.5 * (narrow.high - narrow.low)
    assert wide.value == approx(
        np.mean([roc_auc_score(y[f.rows], f.probability) for f in predictions["a"]])
    )
    assert by_firm["b"].differences["auc"] == (0, 0, 0)
