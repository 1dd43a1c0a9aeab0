import numpy as np
from pytest import approx

from minirisk import RandomForestClassifier, mean_decrease_impurity, oob_permutation_importance
from minirisk.estimators.bags import bag_counts
from minirisk.textbook.forest import MAX_KAPPA, kappa_weights, vote_shares, weighted_vote
from minirisk.textbook.logistic import logit

# Three trees vote on two rows. Row 0 gets classes 0, 0, 1; row 1 gets 1, 0, 1.
VOTES_FOR_1 = np.array([[0.0, 1], [0, 0], [1, 1]])
VOTES = np.array([1 - VOTES_FOR_1, VOTES_FOR_1])


def test_bag_counts():
    # Rows 0, 2, 2, 0, 2 are drawn; rows 1, 3 and 4 are out of bag.
    assert bag_counts(np.array([0, 2, 2, 0, 2]), np.arange(5)).tolist() == [2, 0, 3, 0, 0]
    # Firm 1 is drawn twice, firm 0 once and firm 2 never.
    assert bag_counts(np.array([1, 0, 1]), np.array([0, 0, 1, 2, 1])).tolist() == [1, 1, 2, 0, 2]


def test_vote_shares():
    # Row 0 has support 3 against 1, row 1 has 1 against 4; row 2 was never out of bag.
    with np.errstate(invalid="ignore"):
        shares = vote_shares(np.array([[3.0, 1, 0], [1, 4, 0]]))
    assert shares[:2] == approx(np.array([[0.75, 0.25], [0.2, 0.8]]))
    assert np.isnan(shares[2]).all()


def test_log_odds_weight():  # eq. 12
    assert logit(np.array([0.5, 0.75])) == approx([0, np.log(3)])


def test_kappa_weights():  # eq. 13
    # 1.5/0.5 = 3 and 1.8/0.2 = 9; a negative kappa counts as 0, and 1 as MAX_KAPPA
    top = np.log((1 + MAX_KAPPA) / (1 - MAX_KAPPA))
    assert kappa_weights(np.array([-0.2, 0, 0.5, 0.8, 1])) == approx(
        [0, 0, np.log(3), np.log(9), top]
    )


def test_weighted_vote():  # eqs. 7 and 8
    # Equal weights count votes: row 0 is 2 to 1 for class 0, and row 1 is 1 to 2.
    assert weighted_vote(VOTES, np.ones(3)).tolist() == [[2, 1], [1, 2]]
    # With weights 1, 0.5, 2 the third tree outvotes the other two on row 0: 1.5 against 2.
    assert weighted_vote(VOTES, np.array([1, 0.5, 2])).tolist() == [[1.5, 0.5], [2, 3]]
    # Soft votes on one row: 2·0.75 + 4·0.5 against 2·0.25 + 4·0.5
    soft = np.array([[[0.75], [0.5]], [[0.25], [0.5]]])
    assert weighted_vote(soft, np.array([2.0, 4])).tolist() == [[3.5], [2.5]]


def test_both_importances():
    # Column 0 is the label and column 1 is constant. A bag with a and b rows of the two classes has
    # n·G = n - (a² + b²)/n = 2ab/n, and one split takes all of it away.
    y = np.arange(200) % 2
    X = np.column_stack([y, np.zeros(200)])
    forest = RandomForestClassifier(50, random_state=0).fit(X, y)
    b = np.array([forest.bag(tree) @ y for tree in range(50)])
    assert mean_decrease_impurity(forest) == approx([np.mean(2 * (200 - b) * b / 200), 0])
    # Shuffling column 0 turns a perfect tree into a coin: accuracy falls from 1 to about ½.
    assert oob_permutation_importance(forest, X, y, random_state=0) == approx([0.5, 0], abs=0.03)
