"""An estimator's state survives failures and copies, and its arguments are not misread."""

import copy

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.estimators.base import parameter_defaults

X, Y = mr.datasets.make_company_panel(80, 24, 1, random_state=0)
PUBLIC = [getattr(mr, name) for name in mr.__all__ if hasattr(getattr(mr, name), "fit")]


def pipeline():
    return mr.Pipeline(
        [("z", mr.StandardScaler()), ("pca", mr.PCA(3)), ("m", mr.LogisticRegression())]
    )


def state(model):
    return mr.estimators.storage.to_json(model)


@pytest.mark.parametrize(
    "model",
    [
        mr.DecisionTreeClassifier(),
        mr.DecisionTreeRegressor(),
        mr.WeightedRandomForestClassifier(3),
        mr.BoostedTreesClassifier(n_estimators=2),
        mr.BoostedTreesRegressor(n_estimators=2),
        mr.LogisticRegression(),
        mr.RandomBalanceClassifier(n_estimators=2),
        mr.EarlyWarningModel("cart"),
        mr.GreyRelationalSelector(),
        mr.WeightedSMOTE(),
        mr.RandomUnderSampler(),
        pipeline(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_failed_fit_changes_nothing(model):
    with pytest.raises(ValueError, match="79 values"):
        model.fit(X, Y[1:])
    with pytest.raises(mr.NotFittedError):
        state(model)
    before = state(model.fit(X, Y))
    with pytest.raises(ValueError, match="79 values"):
        model.fit(5 * X[:, :4], Y[1:])
    if isinstance(model, mr.DecisionTreeClassifier | mr.RandomForestClassifier):
        with pytest.raises(ValueError, match="negative"):
            model.fit(X, np.where(Y, "a", "b"), sample_weight=-np.ones(80))
    assert state(model) == before


def test_showing_the_rounds_changes_no_model():
    rng = np.random.default_rng(0)
    model = mr.BoostedTreesRegressor(n_estimators=3, subsample=0.5, random_state=rng).fit(X, Y)
    before, stream = state(model), copy.deepcopy(rng)
    assert len(list(model.rounds(X, Y + 100))) == 3
    assert state(model) == before and rng.random() == stream.random()


def test_changing_the_vote_of_a_fitted_forest(tmp_path):
    forest = mr.RandomForestClassifier(5, max_depth=2, random_state=0).fit(X, Y)
    forest.predict_proba(X)
    hard = forest.set_params(voting="hard").predict_proba(X)
    assert 5 * hard == approx((5 * hard).round())  # five whole votes
    mr.save(forest, tmp_path / "forest.json")
    assert np.array_equal(mr.load(tmp_path / "forest.json").predict_proba(X), hard)


def test_slices_of_a_pipeline_and_skipped_steps():
    whole = pipeline().fit(X, Y)
    scores = mr.PCA(3).fit_transform(mr.StandardScaler().fit_transform(X))
    assert isinstance(whole[:-1], mr.Pipeline) and whole[:-1].transform(X) == approx(scores)
    assert whole[2:].predict_proba(scores) == approx(whole.predict_proba(X))
    assert pipeline()[:2].fit_transform(X) == approx(scores)
    for nothing in ("passthrough", None):
        skipped = pipeline().set_params(z=nothing, pca=nothing).fit(X, Y)
        assert skipped.predict_proba(X) == approx(
            mr.LogisticRegression().fit(X, Y).predict_proba(X)
        )
    with pytest.raises(mr.NotFittedError):
        pipeline()[:-1].transform(X)


def test_an_area_does_not_depend_on_the_direction():
    assert mr.metrics.auc([1, 0.5, 0], [0.2, 0.6, 1]) == approx(0.6)  # ½·0.4 + ½·0.8
    with pytest.raises(ValueError, match="rises and falls"):
        mr.metrics.auc([0, 1, 0], [0.1, 0.9, 0.3])


@pytest.mark.parametrize("marks", [[-1, 1, 1], [1, 0, 0], [0, 0, 1], [2, -1]])
def test_marks_are_not_read_as_column_numbers(marks):
    with pytest.raises(ValueError, match="twice.*True and False"):
        mr.grey_relational_analysis(X[:, :3], cost=marks)
    with pytest.raises(ValueError, match="twice"):
        mr.SMOTE(categorical_features=marks).fit(X[:, :3], Y)


def test_a_cost_ratio_takes_effect_or_is_refused():
    def threshold(**options):
        return mr.EarlyWarningModel("logistic", random_state=0, **options).fit(X, Y).threshold_

    assert threshold(cost_ratio=30) == threshold(tune_for="cost", cost_ratio=30) < threshold()
    with pytest.raises(ValueError, match="cost_ratio has no effect"):
        threshold(tune_for="kappa", cost_ratio=30)


def test_undersampling_keeps_text_and_numbers():
    rows = [[i / 2, f"firm {i}"] for i in range(6)]
    kept, _ = mr.RandomUnderSampler().fit_resample(rows, [0, 0, 0, 0, 1, 1])
    assert len(kept) == 4 and all(row in rows for row in kept.tolist())


def test_masked_is_missing():
    masked = np.ma.array([[1], [3], [900]], mask=[[0], [0], [1]])
    assert mr.MedianImputer().fit_transform(masked).tolist() == [[1], [3], [2]]
    with pytest.raises(ValueError, match="NaN at row 2"):
        mr.PCA().fit(masked)
    with pytest.raises(ValueError, match="y has NaN or inf at row 2"):
        mr.DecisionTreeRegressor().fit([[1], [2], [3]], masked[:, 0])


@pytest.mark.parametrize("kind", PUBLIC, ids=lambda kind: kind.__name__)
def test_help_explains_every_parameter(kind):
    assert [name for name in parameter_defaults(kind) if f" {name}: " not in kind.__doc__] == []
