import numpy as np
from pytest import approx

import minirisk as mr
from minirisk.engine.criteria import SquaredError
from minirisk.textbook import cart
from minirisk.textbook.cart import Node, Split

# Six firms, and their statistics: (1, 0) for a safe firm and (0, 1) for a risky one.
X = np.array([[1.0, 1], [2, 2], [1, 3], [2, 4], [1, 5], [2, 6]])
Y = np.array([0, 0, 0, 1, 0, 1])
COUNTS = np.array([[1.0, 1, 1, 0, 1, 0], [0, 0, 0, 1, 0, 1]])

# A tree that asks "is column 0 ≤ 1.5?" and then, on the right, "is column 1 ≤ 3?"
BRANCH = Node(np.array([1, 3]), Split(1, 3.0, 0.5), Node(np.array([1, 1])), Node(np.array([0, 2])))
TREE = Node(np.array([4, 4]), Split(0, 1.5, 1.0), Node(np.array([3, 1])), BRANCH)


def test_class_statistics():
    assert cart.class_statistics(Y).tolist() == COUNTS.tolist()


def test_gini_score():
    # Three nodes, one a column: (3² + 1²)/4, (2² + 2²)/4, (0² + 5²)/5
    assert cart.gini_score(np.array([[3.0, 2, 0], [1, 2, 5]])) == approx([2.5, 2, 5])
    assert cart.gini_score(np.array([1.0, 2])) == approx(5 / 3)  # one node: (1² + 2²)/3


def test_entropy_score():
    # 2·log2(½) + 2·log2(½) = -4;  a pure node is 0
    assert cart.entropy_score(np.array([[2.0, 0], [2, 5]])) == approx([-4, 0])
    # One node: 1·log2(¼) + 3·log2(¾) = -2 + 3·(log2(3) - 2)
    assert cart.entropy_score(np.array([1.0, 3])) == approx(3 * np.log2(3) - 8)


def squares_score(sums):  # another score, for sums (S, n): S² / n
    return sums[0] ** 2 / sums[1]


def test_gain():
    # 9/3 + (1 + 4)/3 - (16 + 4)/6 = 4/3
    assert cart.gain(cart.gini_score, np.array([3.0, 0]), np.array([1.0, 2])) == approx(4 / 3)
    # 4²/2 + 20²/2 - 24²/4 = 64
    assert cart.gain(squares_score, np.array([4.0, 2]), np.array([20.0, 2])) == approx(64)


def test_midpoint():
    assert cart.midpoint(2.0, 5.0) == 3.5
    assert cart.midpoint(1 + 2.0**-52, 1 + 2.0**-51) == 1 + 2.0**-52  # no float lies between these


def test_best_split():
    # Parent 20/6. Column 1 cut at 1.5, 2.5, 3.5, 4.5, 5.5 scores 1 + 13/5, 2 + 2, 3 + 5/3,
    # 10/4 + 1, 17/5 + 1. Column 0 cut at 1.5 scores 3 + 5/3 too, so the one listed first wins.
    assert cart.best_split(X, COUNTS, cart.gini_score, [1]) == approx((1, 3.5, 4 / 3))
    assert cart.best_split(X, COUNTS, cart.gini_score, [0, 1]) == approx((0, 1.5, 4 / 3))
    assert cart.best_split(X, COUNTS, cart.gini_score, [1, 0]).feature == 1
    # A constant column has no threshold.
    assert cart.best_split(np.ones((6, 1)), COUNTS, cart.gini_score, [0]) is None
    # XOR: every split gains 0, and the first is taken.
    xor = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[1.0, 0, 0, 1], [0, 1, 1, 0]])
    assert cart.best_split(*xor, cart.gini_score, [0, 1]) == approx((0, 0.5, 0))
    # Another score, on amounts 1, 4, 9. The cut at 1.5 scores 1 + 13²/2, and at 2.5, 5²/2 + 81.
    x, statistics = np.array([[1.0], [2], [3]]), np.array([[1.0, 4, 9], [1, 1, 1]])
    assert cart.best_split(x, statistics, squares_score, [0]).threshold == 2.5
    # Safe, risky, safe: both cuts score 1 + 1, so the lower one wins.
    statistics = np.array([[1.0, 0, 1], [0, 1, 0]])
    assert cart.best_split(x, statistics, cart.gini_score, [0]).threshold == 1.5
    # Amounts 0, 1, 2 + 10⁻¹²: the higher cut gains more, but only after the 9th decimal.
    statistics = np.array([[0, 1, 2 + 1e-12], [1, 1, 1]])
    assert cart.best_split(x, statistics, squares_score, [0]).threshold == 1.5
    # No float lies between 0.3 and 0.1 + 0.2, so only the threshold 0.3 parts them.
    x = np.array([[0.3], [0.1 + 0.2]])
    assert cart.best_split(x, np.eye(2), cart.gini_score, [0]).threshold == 0.3


def cut_off_lowest(X, statistics):  # a toy rule: the row with the lowest column 1 goes left
    return Split(1, X[:, 1].min(), 0.0) if len(X) > 1 else None


def test_grow():
    # The first level cuts off row 0 and the second row 1. Then the depth is used up.
    root = cart.grow(X, COUNTS, cut_off_lowest, max_depth=2)
    assert root.sums.tolist() == [4, 2] and root.split.threshold == 1
    assert root.left.sums.tolist() == [1, 0] and root.left.split is None
    assert root.right.sums.tolist() == [3, 2] and root.right.split.threshold == 2
    assert root.right.right.sums.tolist() == [2, 2] and root.right.right.split is None


def test_is_pure():
    assert cart.is_pure(COUNTS[:, :3]) and not cart.is_pure(COUNTS[:, :4])  # row 3 is risky


def test_cart_fit():
    # Column 0 = 1 holds three safe firms. The rest are (2, safe), (4, risky), (6, risky): cut at 3.
    root = cart.fit(X, Y)
    assert root.sums.tolist() == [4, 2] and root.split[:2] == (0, 1.5)
    assert root.left.sums.tolist() == [3, 0] and root.left.split is None
    assert root.right.split[:2] == (1, 3.0)
    assert root.right.left.sums.tolist() == [1, 0] and root.right.right.sums.tolist() == [0, 2]
    assert cart.fit(X, Y, max_depth=1).right.split is None
    assert cart.fit(X, Y, max_depth=0).split is None
    # One firm of each class: the entropy score rises from -2 to 0.
    assert cart.fit(X[2:4], Y[2:4], score=cart.entropy_score).split.gain == approx(2)
    # XOR: the first split gains 0, and is taken all the same.
    xor = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    assert cart.fit(*xor).split == approx((0, 0.5, 0))


def test_find_leaf():
    assert cart.find_leaf(TREE, np.array([1.0, 9])).sums.tolist() == [3, 1]  # left
    assert cart.find_leaf(TREE, np.array([2.0, 9])).sums.tolist() == [0, 2]  # right, right
    assert cart.find_leaf(TREE, np.array([2.0, 3])).sums.tolist() == [1, 1]  # 3 ≤ 3: right, left


def test_cart_predict_proba():
    # The leaves hold 1 risky firm of 4, 1 of 2, and 2 of 2.
    assert cart.predict_proba(TREE, np.array([[1.0, 9], [2, 0], [2, 9]])) == approx([0.25, 0.5, 1])


def test_splits_in():
    assert cart.splits_in(TREE) == [(0, 1.5, 1), (1, 3, 0.5)]


def test_link_strength():
    # Saving 0.3 with 4 leaves costs 3 extra leaves; saving 0.05 with 2 leaves costs 1.
    assert cart.link_strength(0.3, 4) == approx(0.1)
    assert cart.link_strength(0.05, 2) == approx(0.05)


def test_prune():
    # There are 8 rows. The lower split saves 0.5/8 with one extra leaf, so it goes at α = 1/16.
    assert len(cart.splits_in(cart.prune(TREE, 0.06, 8))) == 2
    pruned = cart.prune(TREE, 1 / 16, 8)
    assert pruned.right.split is None and pruned.right.sums.tolist() == [1, 3]
    # Once that has gone, the root saves 1/8 with one extra leaf. It stays at 0.1 and goes at 1/8.
    assert cart.prune(TREE, 0.1, 8).split == (0, 1.5, 1)
    assert cart.prune(TREE, 1 / 8, 8).split is None
    # A root that gains nothing lives on its child: (0 + 0.5)/8 with two extra leaves is 1/32.
    weak_root = TREE._replace(split=Split(0, 1.5, 0.0))
    assert len(cart.splits_in(cart.prune(weak_root, 0.03, 8))) == 2
    assert cart.prune(weak_root, 0.04, 8).split is None


# The library's own classes and functions. The course leaves out the tests from here on.


def test_scores_of_three_classes():
    assert cart.gini_score(np.array([1.0, 2, 3])) == approx(14 / 6)  # (1 + 4 + 9) / 6
    assert cart.entropy_score(np.array([2.0, 1, 1])) == approx(-6)  # 2·(-1) + 1·(-2) + 1·(-2)


def test_link_strengths_of_many_branches():  # as in test_link_strength
    assert cart.link_strength(np.array([0.3, 0.05]), np.array([4.0, 2])) == approx([0.1, 0.05])


def test_the_squared_error_criterion():  # as in test_gain
    assert cart.gain(SquaredError().score, np.array([4.0, 2]), np.array([20.0, 2])) == approx(64)


def test_smallest_leaves():
    assert mr.DecisionTreeClassifier(min_samples_leaf=2).fit(X, Y).get_n_leaves() == 2
    assert mr.DecisionTreeClassifier(min_samples_leaf=4).fit(X, Y).get_n_leaves() == 1


def test_fast_tree_and_its_importances():
    # The tree of test_cart_fit. It gains 4/3 at the root, and 1 + 2 - 5/3 = 4/3 below it.
    tree = mr.DecisionTreeClassifier().fit(X, Y)
    assert tree.tree_.threshold[tree.tree_.splits].tolist() == [1.5, 3.0]
    assert tree.feature_importances_ == approx([0.5, 0.5])


def test_weights_change_the_leaf():
    # One leaf with class weights 1 + 1 against 3·2; "balanced" makes them 2·(3/4) against 3/2.
    same, y = [[0], [0], [0]], [0, 0, 1]
    weighted = mr.DecisionTreeClassifier(class_weight={1: 2}).fit(same, y, sample_weight=[1, 1, 3])
    assert weighted.predict_proba([[0]])[0] == approx([0.25, 0.75])
    balanced = mr.DecisionTreeClassifier(class_weight="balanced").fit(same, y)
    assert balanced.predict_proba([[0]])[0] == approx([0.5, 0.5])


def test_regression_leaves_are_weighted_means():
    # Left (1·1 + 3·3) / 4, right (9 + 11) / 2
    tree = mr.DecisionTreeRegressor(max_depth=1).fit(
        [[1], [2], [3], [4]], [1, 3, 9, 11], [1, 3, 1, 1]
    )
    assert tree.predict([[0], [9]]) == approx([2.5, 10])


def test_pruning_path():
    # y = 1 3 9 15. R is the squared error over 4: the root has 120/4, its children 2/4 and 18/4.
    # They go at α = 0.5 and 4.5; then the root's split, which saves 30 - 5, at α = 25.
    x, y = [[1], [2], [3], [4]], [1, 3, 9, 15]
    path = mr.DecisionTreeRegressor().cost_complexity_pruning_path(x, y)
    assert path.ccp_alphas == approx([0, 0.5, 4.5, 25])
    assert path.impurities == approx([0, 0.5, 5, 30])
    assert mr.DecisionTreeRegressor(ccp_alpha=1).fit(x, y).predict(x) == approx([2, 2, 9, 15])
