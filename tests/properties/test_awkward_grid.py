"""Every estimator and sampler on every awkward table, with NumPy's warnings as errors."""

import numpy as np
import pytest

import minirisk as mr

rng = np.random.default_rng(0)
PLAIN, Y = rng.normal(size=(40, 4)), (np.arange(40) < 10).astype(int)
TABLES = {
    "four rows": (PLAIN[8:12], Y[8:12]),
    "two in the minority": (PLAIN[8:], Y[8:]),
    "one column": (PLAIN[:, :1], Y),
    "more columns than rows": (rng.normal(size=(40, 90)), Y),
    "all constant": (np.full((40, 3), 0.1), Y),
    "all zero": (np.zeros((40, 3)), Y),
    "duplicate rows": (PLAIN[np.arange(40) % 3], Y),
    "duplicate columns": (PLAIN[:, [0, 0, 1, 1]], Y),
    "separable": (PLAIN + 100 * Y[:, None], Y),
    "mixed scales": (PLAIN * [1e-12, 1, 1e12, 1] + [0, 0, 0, 1e9], Y),
    "huge": (PLAIN * 1e140, Y),
    "tiny": (PLAIN * 1e-200, Y),
    "heavy tails": (rng.standard_cauchy((40, 4)) ** 5, Y),
    "bool": (PLAIN > 0, Y),
    "uint8": ((np.abs(PLAIN) * 70).astype(np.uint8), Y),
    "column-major": (np.asfortranarray(PLAIN), Y),
    "strided": (PLAIN[::-1, ::2], Y),
    "lists": (PLAIN.tolist(), Y.tolist()),
    "missing": (np.where(rng.random((40, 4)) < [0, 0.3, 0.9, 1], np.nan, PLAIN), Y),
    "all missing": (np.full((40, 2), np.nan), Y),
}
MODELS = [
    mr.DecisionTreeClassifier(ccp_alpha=0.01),
    mr.DecisionTreeRegressor(max_features=1),
    mr.RandomForestClassifier(5, class_weight="balanced"),
    mr.WeightedRandomForestClassifier(5, sampler=mr.WeightedSMOTE()),
    mr.BoostedTreesClassifier(n_estimators=5, subsample=0.5, colsample_bynode=0.5),
    mr.BoostedTreesRegressor(n_estimators=5, tree_method="exact", reg_lambda=0),
    mr.LogisticRegression(),
    mr.RandomBalanceClassifier(n_estimators=3),
    mr.EarlyWarningModel("logistic"),
    mr.Pipeline(
        [("fill", mr.MedianImputer()), ("smote", mr.SMOTE()), ("m", mr.LogisticRegression())]
    ),
    mr.PCA(0.9, whiten=True),
    mr.StandardScaler(),
    mr.RankScaler(output_distribution="normal"),
    mr.MedianImputer(add_indicator=True),
    mr.GreyRelationalSelector(),
    *(kind() for kind in (mr.SMOTE, mr.WeightedSMOTE, mr.PCASMOTE, mr.BorderlineSMOTE, mr.ADASYN)),
    *(kind() for kind in (mr.RandomUnderSampler, mr.RandomBalance, mr.AdaptiveRandomBalance)),
    mr.SMOTE(categorical_features="binary"),
]


def output(model, X, y):
    if hasattr(model, "fit_resample"):
        return model.fit_resample(X, y)[0]
    method = next(m for m in ("predict_proba", "predict", "transform") if hasattr(model, m))
    return getattr(model, method)(X)


@pytest.mark.filterwarnings("error", "ignore:.*plain SMOTE")
@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_finite_output_untouched_input_and_a_faithful_file(model, name, tmp_path):
    (X, y), model = TABLES[name], mr.clone(model, np.random.default_rng(0))
    before = np.array(X)
    if "missing" in name and not (model.allows_nan and getattr(model, "sampler", None) is None):
        with pytest.raises(ValueError, match="NaN at row"):
            model.fit(X, y)
        return
    result = output(model.fit(X, y), X, y)
    passes_nan_on = isinstance(model, mr.StandardScaler | mr.RankScaler | mr.RandomUnderSampler)
    assert np.isfinite(result).all() or (passes_nan_on and "missing" in name)
    assert np.array_equal(before, X, equal_nan=True)
    mr.save(model, tmp_path / "model.json")
    assert output(mr.load(tmp_path / "model.json"), X, y).tobytes() == result.tobytes()


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_bad_parameter_is_named(model):
    skipped = {
        "with_mean",
        "with_std",
        "whiten",
        "add_indicator",
        "standardize",
        "cost",
        "base_score",
    }
    for name in set(model.get_params(deep=False)) - skipped:
        for value in ("nonsense", -7.5):
            with pytest.raises(ValueError, match=name):
                mr.clone(model).set_params(**{name: value}).fit(PLAIN, Y)
    with pytest.raises(ValueError, match="no parameter 'colour'"):
        model.set_params(colour=1)
