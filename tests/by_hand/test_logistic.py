import numpy as np
from pytest import approx

from minirisk import LogisticRegression
from minirisk.textbook.logistic import newton_step


def test_newton_step():
    # At β = 0, p = ½. g = (-1)·½ + 1·(-½) + 2·(-½) = -2, and H = ¼·(1 + 1 + 4) + 0.5 = 2.
    X, y = np.array([[-1.0], [1], [2]]), np.array([[0.0, 1, 1]])
    assert newton_step(X, y, np.ones(3), np.zeros((1, 1)), np.array([0.5]))[0] == approx([-1])


def test_unpenalised_fit_gives_the_log_odds():
    # The odds are 1:3 at x = 0 and 2:1 at x = 1.
    model = LogisticRegression(C=np.inf).fit([[0]] * 4 + [[1]] * 3, [0, 0, 0, 1, 0, 1, 1])
    assert (model.intercept_[0], model.coef_[0, 0]) == approx((np.log(1 / 3), np.log(6)))
