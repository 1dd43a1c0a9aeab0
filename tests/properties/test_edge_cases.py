"""Ordinary inputs that break other libraries."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import metrics
from minirisk.engine.neighbors import distance_sums, nearest_others
from minirisk.evaluation import stratified_folds

FAMILY = [mr.SMOTE, mr.WeightedSMOTE, mr.PCASMOTE, mr.BorderlineSMOTE, mr.ADASYN]
family = pytest.mark.parametrize("kind", FAMILY)
fallback_allowed = pytest.mark.filterwarnings("ignore:.*plain SMOTE")
NAN = np.nan


def table(*sizes, seed=0, columns=3):
    y = np.arange(len(sizes)).repeat(sizes)
    return np.random.default_rng(seed).normal(size=(len(y), columns)), y


def splitters():
    """Each way of finding a split, set to fit its training rows."""
    boost = {"n_estimators": 20, "min_child_weight": 0, "reg_lambda": 0}
    methods = [mr.BoostedTreesClassifier(**boost, tree_method=m) for m in ("hist", "exact")]
    return [mr.DecisionTreeClassifier(), mr.DecisionTreeClassifier(criterion="entropy"), *methods]


# Sampling


@family
@fallback_allowed
def test_k_shrinks_to_the_class(kind):
    assert kind().fit(*table(12, 3)).k_neighbors_ == {1: 2}
    assert kind().fit(*table(12, 2, 9)).k_neighbors_ == {1: 1, 2: 5}


@pytest.mark.parametrize("kind", [*FAMILY, mr.RandomBalance, mr.AdaptiveRandomBalance])
def test_one_minority_row(kind):
    X, y = table(12, 1)
    with pytest.raises(ValueError, match="class 'bad' has only 1 row"):
        kind().fit_resample(X, np.array(["good", "bad"])[y])


@family
@fallback_allowed
def test_a_lone_row_in_a_bag_is_copied(kind):
    X, y = table(12, 1)
    forest = mr.RandomForestClassifier(20, sampler=kind(), random_state=0).fit(X, y)
    for tree, root in enumerate(forest.trees_.roots):
        bag = forest.bag(tree) > 0
        assert forest.trees_.sums[:, root].tolist() == [bag[:12].sum(), bag[:12].sum() * bag[12]]


@pytest.mark.parametrize("kind", [mr.ADASYN, mr.BorderlineSMOTE])
def test_separated_classes_fall_back_with_one_warning(kind):
    X, y = table(50, 15)
    with pytest.warns(UserWarning, match="near the border.*plain SMOTE") as caught:
        _, labels = kind().fit_resample(X + 100 * y[:, None], y)
    assert len(caught) == 1 and np.bincount(labels).tolist() == [50, 50]


@family
@pytest.mark.parametrize(
    "sizes, strategy, expected",
    [
        ((14, 10), "auto", [14, 14]),
        ((50, 10), 0.58, [50, 29]),
        ((100, 10), 0.29, [100, 29]),
        ((50, 30), 0.5, [50, 30]),
        ((20, 20), "auto", [20, 20]),
        ((30, 10, 20), "auto", [30, 30, 30]),
        ((30, 10, 20), "minority", [30, 30, 20]),
        ((30, 10, 20), {1: 11, 2: 5}, [30, 11, 20]),
    ],
)
def test_exact_counts_with_real_rows_first(kind, sizes, strategy, expected):
    X, y = table(*sizes)
    made, labels = kind(sampling_strategy=strategy, random_state=0).fit_resample(X, y)
    assert np.bincount(labels).tolist() == expected
    assert np.array_equal(made[: len(X)], X) and np.array_equal(labels[: len(X)], y)


def test_undersampling_counts():
    _, labels = mr.RandomUnderSampler(sampling_strategy=0.58).fit_resample(*table(80, 29))
    assert np.bincount(labels).tolist() == [50, 29]


@pytest.mark.parametrize("seed", range(5))
def test_random_balance_keeps_the_total(seed):
    X, y = table(180, 20)
    sampler = mr.AdaptiveRandomBalance(random_state=seed)
    made, labels = sampler.fit_resample(X, y)
    assert len(made) == 200 and metrics.imbalance_rate(labels) < 0.05
    assert np.array_equal(made[: len(sampler.sample_indices_)], X[sampler.sample_indices_])


def test_random_balance_draws_every_size():
    X, y = table(6, 3)
    sizes = {int(mr.RandomBalance(random_state=s).fit_resample(X, y)[1].sum()) for s in range(80)}
    assert sizes == {2, 3, 4, 5, 6, 7}


@pytest.mark.parametrize("seed", range(24))
def test_neighbours_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    n, k = rng.integers(9, 900), rng.integers(1, 8)
    points = rng.integers(rng.choice([1, 2, 4, 1000]), size=(n, rng.integers(1, 6))).astype(float)
    points[rng.random(n) < rng.choice([0, 0.01, 0.5])] += rng.choice([1e4, 1e9])  # far clusters
    distances = ((points[:, None] - points) ** 2).sum(axis=2)
    np.fill_diagonal(distances, np.inf)
    found = nearest_others(points, np.arange(n), k)
    expected = distances.argsort(axis=1, kind="stable")[:, :k]
    near = np.take_along_axis(distances, expected, axis=1).max(axis=1) < 1e9  # 11 digits are kept
    assert np.array_equal(found[near], expected[near]) and near.mean() > 0.9


@family
@fallback_allowed
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_new_rows_lie_between_their_parents(kind, dtype):
    X = np.random.default_rng(0).choice([0, 3, 250], size=(40, 4)).astype(dtype)
    sampler, y = kind(random_state=0), np.arange(40) < 10
    made = sampler.fit_resample(X, y)[0][40:]
    a, b = X[sampler.seeds_].astype(float), X[sampler.partners_].astype(float)
    assert made.dtype == np.float64 and made == approx(a + sampler.steps_[:, None] * (b - a))
    assert (np.minimum(a, b) <= made).all() and (made <= np.maximum(a, b)).all()
    assert y[sampler.partners_].all() and (sampler.seeds_ != sampler.partners_).all()


@family
@pytest.mark.parametrize("tied", [False, True])
def test_units_and_offsets_leave_neighbours_alone(kind, tied):
    X, y = table(60, 25)
    X = (X * 2).round() if tied else X
    plain, moved = (kind(random_state=0).fit(t, y) for t in (X, X * [1e6, 1, 1e-9] + [0, 1e4, 0]))
    assert np.array_equal(plain.partners_, moved.partners_)


@family
@fallback_allowed
@pytest.mark.parametrize("numeric", [[], [np.ones(90)]])
def test_every_minority_category_can_appear(kind, numeric):
    category = np.append([0, 0, 0, 0, 0, 1, 1, 1, 2], np.full(81, 3))
    X, y = np.column_stack([category, *numeric]), np.arange(90) < 9
    sampler = kind(categorical_features=[0], random_state=0)
    made = sampler.fit_resample(X, y)[0][90:, 0]
    assert set(category[sampler.seeds_]) <= set(made) <= {0, 1, 2}
    assert kind is not mr.SMOTE or set(made) == {0, 1, 2}


def test_distances_take_bounded_memory():
    points = np.random.default_rng(0).normal(size=(50_000, 4))
    tracemalloc.start()
    nearest_others(points, np.arange(0, 50_000, 10), 5)
    distance_sums(points[:10_000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # either full table of distances would be 800 MB or more


# Trees


@pytest.mark.parametrize("model", splitters(), ids=repr)
@pytest.mark.parametrize(
    "a, b",
    [
        (300000001, 300000002),
        (1e-9, 5e-9),
        (1.0, np.nextafter(1, 2)),
        (np.nextafter(1, 0), 1.0),
        (1e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (0, 5e-324),
        (7, NAN),
        (np.finfo(float).max, NAN),
    ],
)
def test_any_two_values_can_be_split(model, a, b):
    X, y = [[a]] * 4 + [[b]] * 4, [0] * 4 + [1] * 4
    assert model.fit(X, y).predict(X).tolist() == y


def test_equal_rows_xor_and_constant_columns():
    tree = mr.DecisionTreeClassifier()
    assert tree.fit([[0.0], [-0.0], [0], [0]], [0, 1, 1, 1]).predict_proba([[0]]).tolist() == [
        [0.25, 0.75]
    ]
    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert tree.fit(*xor).score(*xor) == mr.DecisionTreeRegressor().fit(*xor).score(*xor) == 1
    X, y = np.zeros((20, 9)), np.arange(20) % 2
    X[:, 5], X[:, 2] = y, NAN
    forest = mr.RandomForestClassifier(30, max_features=1, random_state=0).fit(X, y)
    assert (forest.trees_.feature[forest.trees_.roots] == 5).all()


def test_a_very_deep_tree(tmp_path):
    X, y = np.arange(1500.0)[:, None], np.arange(1500) % 2
    tree = mr.DecisionTreeClassifier().fit(X, y)
    mr.save(tree, tmp_path / "deep.json")
    assert tree.get_depth() == 1499 and mr.load(tmp_path / "deep.json").score(X, y) == 1


@pytest.mark.parametrize("model", splitters(), ids=repr)
@pytest.mark.parametrize("side", [0, 1])
def test_missing_values_take_a_learnt_side_or_the_heavier_one(model, side):
    X = [[1], [2], [3], [4], [NAN], [NAN]]
    assert model.fit(X, [0, 0, 1, 1, side, side]).predict([[NAN]]) == [side]
    y = [0, side, side, side, 1]
    assert model.fit(np.arange(5)[:, None], y).predict([[NAN]]) == [side]


def test_regression_keeps_small_targets_beside_large_ones():
    X, y = np.arange(6)[:, None], np.array([1e-3, 2e-3, 3e-3, 4e-3, 1e12, 1e12 + 1])
    assert mr.DecisionTreeRegressor().fit(X, y).predict(X) == approx(y, rel=1e-12)


@pytest.mark.parametrize("estimator", [mr.DecisionTreeClassifier(), mr.SMOTE(), mr.PCA()], ids=repr)
@pytest.mark.parametrize(
    "bad, said", [(np.inf, "inf"), (-np.inf, "inf"), ("n/a", "needs a number")]
)
def test_a_bad_cell_is_named(estimator, bad, said):
    X, y = table(6, 4)
    X = X.tolist()
    X[7][2] = bad
    with pytest.raises(ValueError, match=f"{said} at row 7, column 2"):
        estimator.fit(X, y)


def test_bags_that_lack_a_class():
    X, y = table(10, 1, 1)
    forest = mr.RandomForestClassifier(30, random_state=0).fit(X, y)
    assert (forest.trees_.sums[:, forest.trees_.roots] == 0).any()
    assert forest.predict_proba(X).sum(axis=1) == approx(np.ones(12))
    assert forest.predict_proba(X).shape == (12, 3)


@pytest.mark.parametrize("sizes", [(27, 3), (29, 1), (100, 100)])
@pytest.mark.parametrize("sampler", [None, mr.WeightedSMOTE()])
def test_weighted_forest_stays_finite(sizes, sampler):
    X, y = table(*sizes)
    forest = mr.WeightedRandomForestClassifier(40, sampler=sampler, random_state=0).fit(X, y)
    parts = forest.tree_kappas_, forest.oob_decision_function_, forest.predict_proba(X)
    assert all(np.isfinite(part).all() for part in (*parts, forest.tree_weights_))
    assert forest.tree_weights_.min() >= 0 and forest.tree_weights_.sum() > 0


def test_rows_never_out_of_bag():
    X, y = table(20, 20)
    forest = mr.RandomForestClassifier(1, random_state=0).fit(X, y)
    unseen = forest.bag(0) == 0
    assert np.array_equal(np.isnan(forest.oob_decision_function_[:, 0]), ~unseen)
    assert forest.oob_score_ == approx(forest.score(X[unseen], y[unseen]))


@pytest.mark.parametrize("method", ["hist", "exact"])
@pytest.mark.parametrize("sizes", [(20, 20), (10, 10, 10)])
def test_unregularised_boosting_stays_finite(method, sizes):
    X, y = table(*sizes)
    X[:, 0] = y
    model = mr.BoostedTreesClassifier(
        n_estimators=200, learning_rate=1, reg_lambda=0, min_child_weight=0, tree_method=method
    )
    with np.errstate(all="raise", under="ignore"):
        assert np.isfinite(model.fit(X, y).decision_function(X)).all() and model.score(X, y) == 1


@pytest.mark.parametrize("sampler", [None, mr.SMOTE()])
def test_jobs_change_no_bit_and_no_global_state(sampler, monkeypatch):
    monkeypatch.setattr(mr.estimators.forest, "ROWS_PER_BATCH", 400)
    X, y = table(70, 30)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    one, two = (
        mr.WeightedRandomForestClassifier(20, sampler=sampler, n_jobs=n, random_state=3).fit(X, y)
        for n in (1, 2)
    )
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))
    assert np.array_equal(one.oob_decision_function_, two.oob_decision_function_)
    assert np.array_equal(state, np.random.get_state()[1])  # noqa: NPY002


# Labels and metrics


@pytest.mark.parametrize("labels", [["good", "bad"], [1, 2], [False, True], [-1.0, 1.0]])
@pytest.mark.parametrize(
    "model",
    [
        mr.DecisionTreeClassifier(),
        mr.RandomForestClassifier(9),
        mr.BoostedTreesClassifier(),
        mr.LogisticRegression(),
        mr.RandomBalanceClassifier(n_estimators=9),
        mr.EarlyWarningModel("logistic"),
    ],
    ids=repr,
)
def test_labels_come_back_as_given(model, labels):
    X, codes = table(30, 20)
    X, y = X + 30 * codes[:, None], np.array(labels)[codes]
    predicted = model.fit(X, y.tolist()).predict(X)
    assert predicted.dtype == y.dtype and np.array_equal(predicted, y)
    with pytest.raises(ValueError, match="only one class"):
        model.fit(X[:30], y[:30])


@pytest.mark.parametrize(
    "metric", [metrics.recall_score, metrics.f1_score, metrics.roc_auc_score, metrics.ks_score]
)
def test_a_positive_class_is_demanded(metric):
    with pytest.raises(ValueError, match="pass pos_label"):
        metric([1, 2, 2], [1, 2, 2])
    assert metric([1, 2, 2], [1, 2, 2], pos_label=2) == metric([False, True], [False, True]) == 1


def test_undefined_metrics_are_nan():
    names = [
        "recall",
        "precision",
        "f1",
        "cohen_kappa",
        "g_mean",
        "roc_auc",
        "average_precision",
        "ks",
    ]
    assert all(np.isnan(getattr(metrics, f"{name}_score")([0, 0], [0, 0])) for name in names)


def test_folds_are_capped_at_the_minority():
    y = table(20, 3)[1]
    assert [y[fold.test].sum() for fold in stratified_folds(y, 10)] == [1, 1, 1]


@pytest.mark.parametrize("y", [[0, 0, 0, 1], [1, 0, 0, 0]])
def test_equal_scores(y):
    assert metrics.roc_auc_score(y, [0.3] * 4) == 0.5 and metrics.ks_score(y, [0.3] * 4) == 0
    assert metrics.average_precision_score(y, [0.3] * 4) == 0.25


# PCA and grey analysis


def test_pca_with_an_offset_and_a_constant():
    X = np.column_stack([table(333)[0], np.full(333, 0.1)])
    pca = mr.PCA(whiten=True).fit(X + [1e9, 0, 0, 0])
    assert pca.explained_variance_[:3] == approx(np.linalg.eigvalsh(np.cov(X[:, :3].T))[::-1])
    assert pca.explained_variance_[3] == 0
    assert not mr.StandardScaler().fit_transform(X)[:, 3].any()


@pytest.mark.parametrize("columns", [2, 5, 60])
def test_shuffled_rows_give_the_same_signs(columns):
    X = mr.StandardScaler().fit_transform(
        table(30, columns=columns)[0]
    )  # two columns: equal loadings
    for seed in range(10):
        shuffled = np.random.default_rng(seed).permutation(X)
        assert mr.PCA(2).fit(shuffled).components_ == approx(mr.PCA(2).fit(X).components_)


def test_grey_corner_cases():
    X = np.array([[1.0, 5, 2], [2, 5, 9], [4, 5, 3]])
    for scaling in ("minmax", "rank", "mean", "first", "none"):
        grades = mr.grey_relational_analysis(X, X[:, 0], scaling=scaling).indicator_grades
        assert grades[0] == 1 and np.isfinite(grades).all()
    for scaling, shift in [("mean", 5), ("mean", 6), ("first", 5)]:
        with pytest.raises(ValueError, match="column 1 has"):
            mr.grey_relational_analysis(X - [0, shift, 0], X[:, 0], scaling=scaling)


def test_a_repr_shows_what_was_changed():
    forest = mr.RandomForestClassifier(10, sampler=mr.SMOTE(k_neighbors=3))
    assert repr(forest) == "RandomForestClassifier(n_estimators=10, sampler=SMOTE(k_neighbors=3))"


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_weights_whose_squares_do_not_fit_in_a_float_are_refused(size):
    with pytest.raises(ValueError, match="largest sample_weight .* rescale"):
        mr.DecisionTreeClassifier().fit([[1], [2]], [0, 1], sample_weight=[size, size])
