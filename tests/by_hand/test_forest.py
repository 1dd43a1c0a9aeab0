import numpy as np
from pytest import approx

import minirisk as mr
from minirisk.estimators.bags import bag_counts
from minirisk.textbook import cart, forest, logistic
from minirisk.textbook.cart import Node, Split

# Eight firms with one column, from 0 to 7.
X = np.arange(8.0).reshape(8, 1)
Y = np.array([0, 0, 0, 1, 0, 1, 1, 1])

# Three trees vote on two rows. Row 0 gets classes 0, 0, 1; row 1 gets 1, 0, 1.
VOTES_FOR_1 = np.array([[0.0, 1], [0, 0], [1, 1]])
VOTES = np.array([1 - VOTES_FOR_1, VOTES_FOR_1])


def stump(threshold):  # a tree of one split, which votes "risky" above the threshold
    left, right = Node(np.array([3, 1])), Node(np.array([1, 3]))
    return Node(np.array([4, 4]), Split(0, threshold, 1.0), left, right)


def test_draw_bag():
    rng = np.random.default_rng(0)
    bag = forest.draw_bag(10_000, rng)
    assert bag.shape == (10_000,) and bag.dtype.kind in "iu"
    # Each row is missed with chance (1 - 1/n)ⁿ = 0.368, so about 6,320 different rows are drawn.
    assert len(set(bag)) == approx(6320, abs=200)
    # In 50 bags of 3 rows, every row turns up.
    assert {row for _ in range(50) for row in forest.draw_bag(3, rng)} == {0, 1, 2}


def test_out_of_bag():
    assert forest.out_of_bag(np.array([2, 0, 2, 0, 2]), 5).tolist() == [1, 3, 4]
    # No row is left out here. Only an array of integers can pick rows, even when it is empty.
    rows = forest.out_of_bag(np.array([1, 0]), 2)
    assert rows.tolist() == [] and rows.dtype.kind in "iu"


def test_grow_random_tree():
    # Column 0 parts the classes at 2.5. Column 1 is worse, and column 2 is constant.
    table = np.array([[1.0, 1, 7], [2, 3, 7], [3, 2, 7], [4, 4, 7]])
    y, rng = np.array([0, 0, 1, 1]), np.random.default_rng(0)
    # With all three as candidates, column 0 wins. It gains 2 + 2 - 2, and both children are pure.
    tree = forest.grow_random_tree(table, y, 3, rng)
    assert cart.splits_in(tree) == [(0, 2.5, 2)]
    # With one candidate, either of the first two columns may be at the root. Growth never stops
    # early, even when the constant column is drawn. And a child draws its own candidate.
    trees = [forest.grow_random_tree(table, y, 1, rng) for _ in range(100)]
    assert all(cart.predict_proba(tree, table).tolist() == [0, 0, 1, 1] for tree in trees)
    assert {tree.split.feature for tree in trees} == {0, 1}
    assert any(len({split.feature for split in cart.splits_in(tree)}) == 2 for tree in trees)


def test_tree_votes():
    # The leaves are 1/4 and 3/4 risky. A leaf that is exactly half risky votes "safe".
    assert forest.tree_votes(stump(5.5), X).tolist() == [0, 0, 0, 0, 0, 0, 1, 1]
    assert forest.tree_votes(Node(np.array([2, 2])), X[:1]).tolist() == [0]


def test_out_of_bag_kappa():
    # Rows 2 to 6 are out of bag. Their labels are 0 1 0 1 1, and the votes are 0 0 1 1 1.
    # ACC = 3/5 and p_e = (2·2 + 3·3) / 5² = 0.52, so κ = 0.08 / 0.48.
    bag = np.array([0, 0, 1, 1, 7, 7, 7, 7])
    assert forest.out_of_bag_kappa(stump(3.5), X, Y, bag) == approx(1 / 6)
    # Here only the risky rows 5 and 6 are out of bag.
    assert forest.out_of_bag_kappa(stump(3.5), X, Y, np.array([0, 1, 2, 3, 4, 7, 7, 7])) == 0


def test_kappa_weights():  # eq. 13
    # 1.5/0.5 = 3 and 1.8/0.2 = 9; a negative kappa counts as 0, and 1 as MAX_KAPPA
    top = np.log((1 + forest.MAX_KAPPA) / (1 - forest.MAX_KAPPA))
    assert forest.kappa_weights(np.array([-0.2, 0, 0.5, 0.8, 1])) == approx(
        [0, 0, np.log(3), np.log(9), top]
    )


def twice_over(X, y, rng):  # a toy resampler, which lists every row twice
    return np.vstack([X, X]), np.append(y, y)


def test_forest_fit():
    model = forest.fit(X, Y, n_trees=30, rng=0)
    assert len(model.trees) == len(model.bags) == len(model.kappas) == 30
    assert len({tuple(bag) for bag in model.bags}) > 20  # each tree has its own bag
    for tree, bag, kappa in zip(model.trees, model.bags, model.kappas):
        assert tree.sums.tolist() == [8 - Y[bag].sum(), Y[bag].sum()]  # it grew on that bag
        assert kappa == approx(forest.out_of_bag_kappa(tree, X, Y, bag))
    assert model.weights == approx(forest.kappa_weights(model.kappas))
    assert forest.fit(X, Y, n_trees=3, rng=0, weighted=False).weights.tolist() == [1, 1, 1]
    # On a constant column each tree always casts the same vote, so every kappa is 0.
    assert forest.fit(np.ones((8, 1)), Y, n_trees=3, rng=0).weights.tolist() == [1, 1, 1]
    # The resampler gets each of the bag's rows once, and here it doubles them.
    model = forest.fit(X, Y, n_trees=10, rng=0, resample=twice_over)
    assert [tree.sums.sum() for tree in model.trees] == [2 * len(set(bag)) for bag in model.bags]


def test_weighted_vote():  # eqs. 7 and 8
    # Equal weights count votes: row 0 is 2 to 1 for class 0, and row 1 is 1 to 2.
    assert forest.weighted_vote(VOTES, np.ones(3)).tolist() == [[2, 1], [1, 2]]
    # With weights 1, 0.5, 2 the third tree outvotes the other two on row 0: 1.5 against 2.
    assert forest.weighted_vote(VOTES, np.array([1, 0.5, 2])).tolist() == [[1.5, 0.5], [2, 3]]
    # Soft votes on one row: 2·0.75 + 4·0.5 against 2·0.25 + 4·0.5
    soft = np.array([[[0.75], [0.5]], [[0.25], [0.5]]])
    assert forest.weighted_vote(soft, np.array([2.0, 4])).tolist() == [[3.5], [2.5]]


def test_vote_shares():
    # Row 0 has support 3 against 1, row 1 has 1 against 4, and row 2 has 2 against 0.
    shares = forest.vote_shares(np.array([[3.0, 1, 2], [1, 4, 0]]))
    assert shares == approx(np.array([[0.75, 0.25], [0.2, 0.8], [1, 0]]))


def test_forest_predict_proba():
    # The weights are 1, 2 and 5. At x = 0, 2, 4 and 6, the first 0, 1, 2 and 3 trees say "risky".
    trees, weights = [stump(1.5), stump(3.5), stump(5.5)], np.array([1.0, 2, 5])
    model = forest.Forest(trees, bags=[], kappas=np.zeros(3), weights=weights)
    assert forest.predict_proba(model, X[::2]) == approx([0, 1 / 8, 3 / 8, 1])


def test_log_odds_weight():  # eq. 12
    assert logistic.logit(np.array([0.5, 0.75])) == approx([0, np.log(3)])


# The library's own classes and functions. The course leaves out the tests from here on.


def test_bag_counts():
    # Rows 0, 2, 2, 0, 2 are drawn; rows 1, 3 and 4 are out of bag.
    assert bag_counts(np.array([0, 2, 2, 0, 2]), np.arange(5)).tolist() == [2, 0, 3, 0, 0]
    # Firm 1 is drawn twice, firm 0 once and firm 2 never.
    assert bag_counts(np.array([1, 0, 1]), np.array([0, 0, 1, 2, 1])).tolist() == [1, 1, 2, 0, 2]


def test_a_row_that_was_never_out_of_bag_has_no_shares():
    with np.errstate(invalid="ignore"):
        assert np.isnan(forest.vote_shares(np.array([[3.0, 0], [1, 0]]))[1]).all()


def test_both_importances():
    # Column 0 is the label and column 1 is constant. A bag with a and b rows of the two classes has
    # n·G = n - (a² + b²)/n = 2ab/n, and one split takes all of it away.
    y = np.arange(200) % 2
    X = np.column_stack([y, np.zeros(200)])
    model = mr.RandomForestClassifier(50, random_state=0).fit(X, y)
    b = np.array([model.bag(tree) @ y for tree in range(50)])
    assert mr.mean_decrease_impurity(model) == approx([np.mean(2 * (200 - b) * b / 200), 0])
    # Shuffling column 0 turns a perfect tree into a coin: accuracy falls from 1 to about ½.
    assert mr.oob_permutation_importance(model, X, y, random_state=0) == approx([0.5, 0], abs=0.03)
