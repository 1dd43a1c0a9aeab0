import numpy as np
from pytest import approx

import minirisk as mr
from minirisk.textbook import logistic

TABLE = np.array([[1.0, 2], [3, 1]])

# The odds are 1:3 at x = 0 and 2:1 at x = 1.
GROUPS, LABELS = np.array([[0.0]] * 4 + [[1]] * 3), np.array([0, 0, 0, 1, 0, 1, 1])


def test_gradient():
    # Xᵀ·g = (0.5 - 3, 1 - 1), and penalty·β = (2·1, 0·4).
    slope = logistic.gradient(TABLE, np.array([0.5, -1]), np.array([1.0, 4]), np.array([2.0, 0]))
    assert slope.tolist() == [-0.5, 0]


def test_hessian():
    # 2·(1 2 / 2 4) + 1·(9 3 / 3 1), and the penalty 5 in the first corner.
    curvature = logistic.hessian(TABLE, np.array([2.0, 1]), np.array([5.0, 0]))
    assert curvature.tolist() == [[16, 7], [7, 9]]


def test_newton_step():
    # At β = 0, p = ½. g = (-1)·½ + 1·(-½) + 2·(-½) = -2, and H = ¼·(1 + 1 + 4) + 0.5 = 2.
    X, y = np.array([[-1.0], [1], [2]]), np.array([[0.0, 1, 1]])
    assert logistic.newton_step(X, y, np.ones(3), np.zeros((1, 1)), np.array([0.5]))[0] == approx(
        [-1]
    )


def test_with_intercept():
    assert logistic.with_intercept(TABLE).tolist() == [[1, 2, 1], [3, 1, 1]]


def test_logistic_fit():
    # The intercept is ln ⅓, and x = 1 multiplies the odds by 6.
    assert logistic.fit(GROUPS, LABELS, C=np.inf) == approx(np.log([6, 1 / 3]))


def test_logistic_predict_proba():
    assert logistic.predict_proba(np.log([6, 1 / 3]), GROUPS[3:5]) == approx([1 / 4, 2 / 3])


def test_standard_errors():
    assert logistic.standard_errors(np.array([[4.0, 1], [1, 9]])).tolist() == [2, 3]  # √4 and √9


def test_unpenalised_fit_gives_the_log_odds():
    model = mr.LogisticRegression(C=np.inf).fit(GROUPS, LABELS)
    assert (model.intercept_[0], model.coef_[0, 0]) == approx((np.log(1 / 3), np.log(6)))
