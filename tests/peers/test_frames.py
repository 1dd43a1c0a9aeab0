"""Column names survive the way through samplers, ensembles, pipelines and folds."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.evaluation import cross_validate, stratified_folds
from minirisk.metrics import recall_score, roc_auc_score

pd = pytest.importorskip("pandas")
imblearn_pipeline = pytest.importorskip("imblearn.pipeline")
from sklearn import ensemble, model_selection, preprocessing  # noqa: E402

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"debt": rng.normal(size=200), "sector": rng.integers(3, size=200), "cash": rng.random(200)}
)
Y = pd.Series((FRAME["debt"] + rng.normal(size=200) / 3 > 0.8).astype(int), name="bad")
REORDERED = FRAME[["cash", "debt", "sector"]]
SAMPLERS = [getattr(mr, name) for name in mr.__all__ if hasattr(getattr(mr, name), "fit_resample")]


@pytest.mark.parametrize("kind", SAMPLERS)
def test_a_frame_in_gives_a_frame_out(kind):
    rows, labels = kind(random_state=0).fit_resample(FRAME, Y)
    expected = kind(random_state=0).fit_resample(FRAME.to_numpy(), Y.to_numpy())
    assert list(rows) == list(FRAME) and labels.name == "bad" and rows.index.equals(labels.index)
    assert rows.to_numpy() == approx(expected[0]) and np.array_equal(labels, expected[1])
    chain = imblearn_pipeline.make_pipeline(kind(), mr.LogisticRegression()).fit(FRAME, Y)
    assert chain.predict_proba(REORDERED) == approx(chain.predict_proba(FRAME))


def nested(columns):
    smote, logistic = mr.SMOTE(categorical_features=columns), mr.LogisticRegression()
    grey = mr.GreyRelationalSelector(2, reference="ideal", cost=columns)
    member = mr.Pipeline([("grey", grey), ("m", logistic)])
    balance = mr.RandomBalance(categorical_features=columns)
    first = [("fill", mr.MedianImputer()), ("z", mr.StandardScaler())]
    return [
        mr.RandomForestClassifier(5, sampler=smote),
        mr.RandomBalanceClassifier(member, 3, sampler=balance),
        mr.Pipeline([*first, ("smote", smote), ("grey", grey), ("m", logistic)]),
        mr.Pipeline([*first, ("forest", mr.RandomForestClassifier(5, sampler=smote))]),
    ]


@pytest.mark.parametrize("by_name, by_number", list(zip(nested(["sector"]), nested([1]))))
def test_columns_by_name_inside_other_estimators(by_name, by_number):
    by_name, by_number = (mr.clone(m, np.random.default_rng(0)) for m in (by_name, by_number))
    expected = by_number.fit(FRAME.to_numpy(), Y).predict_proba(FRAME.to_numpy())
    assert by_name.fit(FRAME, Y).predict_proba(REORDERED) == approx(expected)
    models = {"name": by_name, "number": by_number}
    results = cross_validate(models, FRAME, Y, stratified_folds(Y, 2, random_state=0))
    assert results["name"][0].probability == approx(results["number"][0].probability)


def test_a_series_is_matched_by_name():
    weights = pd.Series({"cash": 5, "debt": 1, "sector": 2})
    named = mr.grey_relational_analysis(FRAME, column_weights=weights, cost=weights == 1)
    plain = mr.grey_relational_analysis(FRAME, column_weights=[1, 2, 5], cost=[0])
    assert named.firm_grades == approx(plain.firm_grades)
    with pytest.raises(ValueError, match=r"missing \['cash'\]"):
        mr.grey_relational_analysis(FRAME, column_weights=weights[1:])


def test_a_target_encoder_does_not_leak():
    # Each of 150 codes has two rows, and the labels are coin flips. Given its own label, a row's
    # encoding would predict it, and the coefficient would be large.
    codes = pd.DataFrame({"code": [f"c{i // 2}" for i in range(300)]})
    y = np.random.default_rng(0).integers(2, size=300)
    steps = [
        ("encode", preprocessing.TargetEncoder()),
        ("m", mr.DecisionTreeClassifier(max_depth=1)),
    ]
    tree = mr.Pipeline(steps).fit(codes, y)[-1].tree_
    assert tree.gain[0] < 15  # with the leak, it is about 50


def test_a_grid_search_over_a_skipped_step():
    chain = mr.Pipeline([("pca", "passthrough"), ("m", mr.LogisticRegression())])
    grid = {"pca": ["passthrough", mr.PCA(1)]}
    search = model_selection.GridSearchCV(chain, grid, cv=2, scoring="roc_auc", error_score="raise")
    assert roc_auc_score(Y, search.fit(FRAME, Y).predict_proba(REORDERED)[:, 1]) > 0.9


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 10}], ids=str)
def test_class_weights_raise_recall_as_in_scikit_learn(class_weight):
    X, y = mr.datasets.load_german_credit()
    recalls = [
        recall_score(y, model_selection.cross_val_predict(model, X, y, cv=3))
        for kind in (mr.RandomForestClassifier, ensemble.RandomForestClassifier)
        for model in [kind(60, class_weight=class_weight, random_state=0)]
    ]
    assert recalls[0] == approx(recalls[1], abs=0.06)
