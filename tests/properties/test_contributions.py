"""Shapley values by hand and against the textbook; and the small statistics of the report."""

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.evaluation.summary import t_quantile, variance_factor
from minirisk.explain.coefficients import coefficients_text
from minirisk.explain.contributions import contributions
from minirisk.metrics import mann_whitney_p, population_stability
from minirisk.metrics.association import design_effect
from minirisk.textbook import shapley
from minirisk.textbook.logistic import logit

X, Y = mr.datasets.make_company_panel(200, 50, 1, random_state=0)


def test_by_hand():
    # abc gives its 2·3·4 = 24 only to the column that comes last, so 8 to each. 5a adds 10.
    def model(X):
        return X[:, 0] * X[:, 1] * X[:, 2] + 5 * X[:, 0]

    assert contributions(model, [[2, 3, 4]], [0, 0, 0]) == approx(np.array([[18, 8, 8]]))
    # With b and c as one, there are two players, and each gets half of the 24.
    together = contributions(model, [[2, 3, 4]], [0, 0, 0], column_sets=[[1, 2], [0]])
    assert together == approx(np.array([[12, 22]]))


def test_exact_values_are_the_textbooks_and_orders_come_near():
    model = mr.BoostedTreesClassifier(n_estimators=10).fit(X[:, :5], Y)
    rows, typical = X[:4, :5], np.median(X[:, :5], axis=0)
    expected = np.array([shapley.exact(model.decision_function, row, typical) for row in rows])
    assert contributions(model, rows, typical) == approx(expected)
    sampled = contributions(model, rows, typical, exact_up_to=0, n_orders=400)
    assert sampled == approx(expected, abs=0.03)


@pytest.mark.parametrize("n_columns", [4, 27])
@pytest.mark.parametrize("recipe", ["rf", "logistic", "boost"])
def test_they_add_up_whatever_other_rows_there_are(n_columns, recipe):
    table = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)[:, :n_columns]
    model = mr.EarlyWarningModel(recipe, random_state=0).fit(table, Y)
    typical = np.nanmedian(table, axis=0)
    rows = np.vstack([table[:5], typical])
    values, margins = (
        contributions(model, rows, typical, n_orders=4),
        logit(model.predict_risk(rows)),
    )
    assert values.sum(axis=1) == approx(margins - margins[-1], abs=1e-9)
    assert contributions(model, rows[2:3], typical, n_orders=4)[0] == approx(values[2], abs=1e-9)


def test_a_linear_models_contributions_are_its_terms():
    model, typical = mr.LogisticRegression().fit(X, Y), X.mean(axis=0)
    assert contributions(model, X[:3], typical) == approx((X[:3] - typical) * model.coef_)


def test_the_coefficient_table():
    # The cells are 3, 1, 1, 2. The odds ratio is 6, and its log has the error √(1/3 + 1 + 1 + 1/2).
    model = mr.LogisticRegression(C=np.inf).fit([[0]] * 4 + [[1]] * 3, [0, 0, 0, 1, 0, 1, 1])
    assert model.standard_errors_ == approx(np.array([[(17 / 6) ** 0.5]]))
    assert model.intercept_errors_ == approx([(4 / 3) ** 0.5])
    line = coefficients_text(model, names=["debt"]).splitlines()[3].split()
    # z = 1.7918 / 1.6833, and a normal number is beyond ±1.0645 with chance 0.2871.
    assert list(map(float, line[1:6])) == approx([1.7918, 1.6833, 1.0645, 0.2871, 6], abs=1e-3)


def test_mann_whitney_by_hand():
    # U = 9 against a mean of 4.5, with variance 3·3·7/12 = 5.25: z = (4.5 - 0.5) / 2.2913 = 1.7457.
    assert mann_whitney_p([0, 0, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6]) == approx(0.0809, abs=1e-4)


def test_four_copies_of_each_row_tell_no_more_than_one():
    rows = np.arange(200).repeat(4)
    assert design_effect(X[rows, 0], 1.0 * Y[rows], rows) == approx(4)


def test_psi_by_hand():
    # (0.25 - 0.5)·ln(1/2) + (0.75 - 0.5)·ln(3/2) = 0.25·ln 3
    assert population_stability([50, 50, 0], [5, 15, 0]) == approx(0.25 * np.log(3))


def test_the_widening_of_an_interval():
    assert [t_quantile(n) for n in (1, 2, 5, 30)] == approx([12.71, 4.303, 2.571, 2.042], rel=0.015)
    # The draws spread by 0.1. At z = 0 the factor is 2 + 0.1 for each extra repeat.
    assert variance_factor(np.array([0.5, 0.4, 0.6]), 3) == approx(2.2)
    # At z = 3 it is halfway from 2 down to 1.25.
    assert variance_factor(np.array([0.8, 0.7, 0.9]), 1) == approx(1.625)
