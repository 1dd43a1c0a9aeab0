"""Standard errors, Mann-Whitney p and Shapley values, against statsmodels, SciPy and shap."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.explain.contributions import contributions

X, Y = mr.datasets.make_company_panel(400, 120, 1, signal=0.5, random_state=0)
X = X[:, :6]


def test_standard_errors():
    sm = pytest.importorskip("statsmodels.api")
    weights = 1 + np.arange(400) % 3
    ours = mr.LogisticRegression(C=np.inf).fit(X, Y, weights)
    design = sm.add_constant(X, prepend=False)
    theirs = sm.Logit(Y.repeat(weights), design.repeat(weights, axis=0)).fit(disp=False)
    assert [*ours.standard_errors_[0], *ours.intercept_errors_] == approx(theirs.bse, rel=1e-6)


def test_standard_errors_of_three_classes():
    sm = pytest.importorskip("statsmodels.api")
    y = np.where(Y, 2, np.arange(400) % 2)
    ours = mr.LogisticRegression(C=np.inf).fit(X, y)
    # statsmodels holds the first class at 0, and we hold the classes' mean there.
    covariance = sm.MNLogit(y, sm.add_constant(X, prepend=False)).fit(disp=False).cov_params()
    change = np.kron((np.eye(3) - 1 / 3)[:, 1:], np.eye(7))
    expected = np.sqrt(np.diag(change @ covariance @ change.T)).reshape(3, 7)
    assert np.column_stack([ours.standard_errors_, ours.intercept_errors_]) == approx(
        expected, rel=1e-5
    )


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_mann_whitney(decimals):
    stats = pytest.importorskip("scipy.stats")
    for x in X[:, 1:].T.round(decimals):
        expected = stats.mannwhitneyu(x[Y == 1], x[Y == 0], method="asymptotic").pvalue
        assert mr.metrics.mann_whitney_p(Y, x) == approx(expected, rel=1e-9)


def test_exact_shapley_values():
    shap, xgboost = pytest.importorskip("shap"), pytest.importorskip("xgboost")
    rows = X.astype(np.float32).astype(float)
    model = xgboost.XGBClassifier(n_estimators=20, n_jobs=1).fit(rows, Y)
    typical = np.median(rows, axis=0)
    peer = shap.KernelExplainer(
        lambda table: model.predict(table, output_margin=True), typical[None]
    )
    expected = peer.shap_values(
        rows[:5], l1_reg=False, silent=True
    )  # 6 columns: it tries every set
    assert contributions(model, rows[:5], typical) == approx(expected, abs=1e-4)


def test_contributions_of_a_frame_are_matched_by_name():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(X, columns=list("abcdef")).assign(
        kind=np.where(X[:, 0] > 0, "u", "v"), y=Y
    )
    study = mr.risk.prepare(frame, "y")
    model = mr.risk.train(study, compare=["logistic"], keep="logistic", repeats=1).model
    typical = pd.Series({"kind": "u"} | dict(zip("fedcba", study.layout.typical[5::-1])))
    by_name = contributions(model, frame.drop(columns="y")[:4], typical)
    sets = study.layout.column_sets
    assert by_name == approx(
        contributions(model, study.X[:4], study.layout.typical, column_sets=sets)
    )
