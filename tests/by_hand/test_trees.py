import numpy as np
from pytest import approx

from minirisk import DecisionTreeClassifier, DecisionTreeRegressor
from minirisk.engine.criteria import SquaredError
from minirisk.textbook import cart
from minirisk.textbook.cart import entropy_score, gain, gini_score, link_strength

# Six firms.
X = np.array([[1.0, 1], [2, 2], [1, 3], [2, 4], [1, 5], [2, 6]])
Y = np.array([0, 0, 0, 1, 0, 1])
COUNTS = np.array([1 - Y, Y], dtype=float)


def test_gini_score():
    # Three nodes, one a column: (3² + 1²)/4, (2² + 2²)/4, (0² + 5²)/5
    assert gini_score(np.array([[3.0, 2, 0], [1, 2, 5]])) == approx([2.5, 2, 5])
    assert gini_score(np.array([1.0, 2, 3])) == approx(14 / 6)


def test_entropy_score():
    # 2·log2(½) + 2·log2(½) = -4;  a pure node is 0
    assert entropy_score(np.array([[2.0, 0], [2, 5]])) == approx([-4, 0])
    assert entropy_score(np.array([2.0, 1, 1])) == approx(-6)  # 2·(-1) + 1·(-2) + 1·(-2)


def test_gain():
    # 9/3 + (1 + 4)/3 - (16 + 4)/6 = 4/3
    assert gain(gini_score, np.array([3.0, 0]), np.array([1.0, 2])) == approx(4 / 3)
    # S²/W: 4²/2 + 20²/2 - 24²/4 = 64
    assert gain(SquaredError().score, np.array([4.0, 2]), np.array([20.0, 2])) == approx(64)


def test_best_split():
    # Parent 20/6. Column 1 cut at 1.5, 2.5, 3.5, 4.5, 5.5 scores 1 + 13/5, 2 + 2, 3 + 5/3,
    # 10/4 + 1, 17/5 + 1. Column 0 cut at 1.5 scores 3 + 5/3 too, and comes first.
    assert cart.best_split(X, COUNTS, gini_score, [0, 1]) == approx((0, 1.5, 4 / 3))
    assert cart.best_split(X, COUNTS, gini_score, [1]) == approx((1, 3.5, 4 / 3))
    assert cart.best_split(np.ones((6, 1)), COUNTS, gini_score, [0]) is None
    # XOR: every split gains 0, and the first is taken.
    xor = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[1.0, 0, 0, 1], [0, 1, 1, 0]])
    assert cart.best_split(*xor, gini_score, [0, 1]) == (0, 0.5, 0)
    # Another criterion: y = 1, 4, 9. The cut at 1.5 scores 1 + 13²/2, and that at 2.5, 5²/2 + 81.
    x, statistics = np.array([[1.0], [2], [3]]), np.array([[1.0, 4, 9], [1, 1, 1]])
    assert cart.best_split(x, statistics, SquaredError().score, [0])[:2] == (0, 2.5)


def test_textbook_recursion():
    # Column 0 = 1 holds three good firms. The others are (2, good), (4, bad), (6, bad): cut at 3.
    root = cart.fit(X, Y)
    assert root.sums.tolist() == [4, 2] and root.split[:2] == (0, 1.5)
    assert root.left.sums.tolist() == [3, 0] and root.left.split is None
    assert root.right.split[:2] == (1, 3.0)
    assert root.right.left.sums.tolist() == [1, 0] and root.right.right.sums.tolist() == [0, 2]
    assert cart.fit(X, Y, max_depth=1).right.split is None
    assert DecisionTreeClassifier(min_samples_leaf=2).fit(X, Y).get_n_leaves() == 2
    assert DecisionTreeClassifier(min_samples_leaf=4).fit(X, Y).get_n_leaves() == 1


def test_fast_tree_and_its_importances():
    # The same tree. The gains are 4/3 at the root and 1 + 2 - 5/3 = 4/3 below it.
    tree = DecisionTreeClassifier().fit(X, Y)
    assert tree.tree_.threshold[tree.tree_.splits].tolist() == [1.5, 3.0]
    assert tree.feature_importances_ == approx([0.5, 0.5])


def test_weights_change_the_leaf():
    # One leaf with class weights 1 + 1 against 3·2; "balanced" makes them 2·(3/4) against 3/2.
    same, y = [[0], [0], [0]], [0, 0, 1]
    weighted = DecisionTreeClassifier(class_weight={1: 2}).fit(same, y, sample_weight=[1, 1, 3])
    assert weighted.predict_proba([[0]])[0] == approx([0.25, 0.75])
    balanced = DecisionTreeClassifier(class_weight="balanced").fit(same, y)
    assert balanced.predict_proba([[0]])[0] == approx([0.5, 0.5])


def test_regression_leaves_are_weighted_means():
    # Left (1·1 + 3·3) / 4, right (9 + 11) / 2
    tree = DecisionTreeRegressor(max_depth=1).fit([[1], [2], [3], [4]], [1, 3, 9, 11], [1, 3, 1, 1])
    assert tree.predict([[0], [9]]) == approx([2.5, 10])


def test_link_strength():
    # Saving 0.3 with 4 leaves costs 3 extra leaves; saving 0.05 with 2 leaves costs 1.
    assert link_strength(np.array([0.3, 0.05]), np.array([4.0, 2])) == approx([0.1, 0.05])


def test_pruning_path():
    # y = 1 3 9 15. R is the squared error over 4: the root has 120/4, its children 2/4 and 18/4.
    # They go at α = 0.5 and 4.5; then the root's split, which saves 30 - 5, at α = 25.
    x, y = [[1], [2], [3], [4]], [1, 3, 9, 15]
    path = DecisionTreeRegressor().cost_complexity_pruning_path(x, y)
    assert path.ccp_alphas == approx([0, 0.5, 4.5, 25])
    assert path.impurities == approx([0, 0.5, 5, 30])
    assert DecisionTreeRegressor(ccp_alpha=1).fit(x, y).predict(x) == approx([2, 2, 9, 15])
