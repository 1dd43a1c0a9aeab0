import numpy as np
from pytest import approx

from minirisk.textbook import shapley

ROW, TYPICAL = np.array([2.0, 3, 5]), np.array([1.0, 0, 1])


def predict(X):  # 1·0 + 1 = 1 for the typical row, and 2·3 + 5 = 11 for ours
    return X[:, 0] * X[:, 1] + X[:, 2]


def test_moves_in_order():
    # 1 → 2·0 + 1 → 2·3 + 1 → 11. With column 1 first: 1 → 1·3 + 1 → 2·3 + 1 → 11.
    assert shapley.moves_in_order(predict, ROW, TYPICAL, [0, 1, 2]).tolist() == [0, 6, 4]
    assert shapley.moves_in_order(predict, ROW, TYPICAL, [1, 0, 2]).tolist() == [3, 3, 4]


def test_exact():
    # Column 0 comes before column 1 in half of the orders: (0 + 3)/2 and (6 + 3)/2.
    assert shapley.exact(predict, ROW, TYPICAL) == approx([1.5, 4.5, 4])


def test_sampled():
    # Column 0 moves by 0 or 3, so the mean of 400 orders has a deviation of 1.5/20.
    values = shapley.sampled(predict, ROW, TYPICAL, n_orders=400, rng=0)
    assert values == approx([1.5, 4.5, 4], abs=0.3) and values.sum() == approx(11 - 1)


def test_share_of_orders():
    # Of the 6 orders of 3 columns, ours is first in 2, follows one given column in 1, is last in 2.
    shares = [shapley.share_of_orders(n_before, 3) for n_before in range(3)]
    assert shares == approx([2 / 6, 1 / 6, 2 / 6])
