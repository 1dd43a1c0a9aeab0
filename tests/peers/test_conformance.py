"""minirisk's estimators inside scikit-learn's and imbalanced-learn's tools."""

import numpy as np
import pytest

import minirisk as mr

checks = pytest.importorskip("sklearn.utils.estimator_checks")
imblearn_pipeline = pytest.importorskip("imblearn.pipeline")
model_selection = pytest.importorskip("sklearn.model_selection")
pd = pytest.importorskip("pandas")

UNFITTED = {"check_estimators_unfitted": "it wants scikit-learn's own NotFittedError class"}
BOOTSTRAP = {
    "check_sample_weight_equivalence_on_dense_data": "a repeated row is drawn apart from its copy"
}
IN_PLACE = dict.fromkeys(
    ["check_estimators_overwrite_params", "check_dont_overwrite_parameters"],
    "steps are fitted in place, as in scikit-learn's own Pipeline",
)
FULL_TREES = {
    "check_class_weight_classifiers": "pure leaves hide class weights; "
    "it limits leaves by min_weight_fraction_leaf, which we lack"
}
TUNED = {"check_classifiers_train": "predict uses the tuned threshold, not the likelier class"}

CASES = [
    (mr.DecisionTreeClassifier(), UNFITTED | FULL_TREES),
    (mr.DecisionTreeRegressor(), UNFITTED),
    (mr.RandomForestClassifier(8), UNFITTED | BOOTSTRAP | FULL_TREES),
    (mr.WeightedRandomForestClassifier(8), UNFITTED | BOOTSTRAP | FULL_TREES),
    (mr.BoostedTreesClassifier(n_estimators=8), UNFITTED),
    (mr.BoostedTreesRegressor(n_estimators=8), UNFITTED),
    (mr.LogisticRegression(), UNFITTED),
    (mr.RandomBalanceClassifier(n_estimators=5), UNFITTED),
    (mr.EarlyWarningModel("logistic"), UNFITTED | TUNED),
    (
        mr.Pipeline([("z", mr.StandardScaler()), ("m", mr.DecisionTreeClassifier())]),
        UNFITTED | IN_PLACE,
    ),
    *((kind(), {}) for kind in (mr.PCA, mr.StandardScaler, mr.RankScaler, mr.MedianImputer)),
    (mr.GreyRelationalSelector(), {}),
    *(
        (kind(), {})
        for kind in (mr.SMOTE, mr.WeightedSMOTE, mr.PCASMOTE, mr.BorderlineSMOTE, mr.ADASYN)
    ),
    *((kind(), {}) for kind in (mr.RandomUnderSampler, mr.RandomBalance, mr.AdaptiveRandomBalance)),
]


@pytest.mark.filterwarnings("ignore", "always::minirisk.checks.DataConversionWarning")
@pytest.mark.parametrize("estimator, expected", CASES, ids=[type(e).__name__ for e, _ in CASES])
def test_check_estimator(estimator, expected):
    results = checks.check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    failed = {
        r["check_name"]: repr(r["exception"])[:300] for r in results if r["status"] == "failed"
    }
    assert not failed
    assert len(expected) <= 3 and sum(r["status"] == "passed" for r in results) > 20


def test_grid_search_reaches_nested_parameters():
    X, y = mr.datasets.load_vehicle0()
    forest = mr.WeightedRandomForestClassifier(10, sampler=mr.SMOTE(), random_state=0)
    grid = {"forest__max_depth": [1, 8], "forest__sampler__k_neighbors": [3]}
    pipeline = mr.Pipeline([("z", mr.StandardScaler()), ("forest", forest)])
    search = model_selection.GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc").fit(X, y)
    assert search.best_params_["forest__max_depth"] == 8
    assert search.best_estimator_["forest"].sampler.k_neighbors == 3


@pytest.mark.parametrize("sampler", [e for e, _ in CASES if hasattr(e, "fit_resample")], ids=repr)
def test_samplers_in_imbalanced_learns_pipeline(sampler):
    X, y = mr.datasets.load_vehicle0()
    sampler = mr.clone(sampler).set_params(random_state=0)
    pipeline = imblearn_pipeline.make_pipeline(sampler, mr.LogisticRegression()).fit(X, y)
    direct = mr.LogisticRegression().fit(*sampler.fit_resample(X, y))
    assert np.array_equal(pipeline.predict_proba(X), direct.predict_proba(X))


def test_data_frames_are_matched_by_name():
    wine = mr.datasets.load_wine()
    frame = pd.DataFrame(wine.data, columns=wine.feature_names).convert_dtypes()
    frame.iloc[0, 0] = pd.NA
    tree = mr.DecisionTreeClassifier().fit(frame, pd.Series(wine.target))
    assert tree.feature_names_in_.tolist() == wine.feature_names
    assert tree.predict(frame[frame.columns[::-1]]).tolist() == wine.target.tolist()
    with pytest.raises(ValueError, match=r"missing \['Hue'\], extra \['Tint'\]"):
        tree.predict(frame.rename(columns={"Hue": "Tint"}))
    with pytest.raises(ValueError, match="NaN at row 0, column 'Alcohol'"):
        mr.PCA().fit(frame)


def test_text_categories_in_a_data_frame():
    frame = pd.DataFrame({"debt": np.arange(12.0), "sector": ["bank"] * 8 + ["mine"] * 4})
    X, _ = mr.SMOTE(categorical_features=["sector"]).fit_resample(frame, [0] * 8 + [1] * 4)
    assert X["sector"][12:].tolist() == ["mine"] * 4 and X["debt"][12:].between(8, 11).all()
    assert X.dtypes.equals(frame.dtypes)
