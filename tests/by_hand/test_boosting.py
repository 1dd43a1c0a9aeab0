import warnings

import numpy as np
from pytest import approx, mark

import minirisk as mr
from minirisk.textbook import boosting, logistic, softmax
from minirisk.textbook.cart import Node, Split

# StatQuest's dosage example. From a start of 0.5, g = 10.5, -6.5, -7.5, 7.5 and h = 1.
DOSE = np.array([[10.0], [20], [25], [35]])
EFFECT = np.array([-10.0, 7, 8, -7])

# A tree of one split. Its left leaf has G = 6 and H = 1, and its right leaf G = -4 and H = 3.
STUMP = Node(
    np.array([2, 4]), Split(0, 15.0, 10.6), Node(np.array([6, 1])), Node(np.array([-4, 3]))
)


def test_sigmoid():
    # Odds of 1:1, 3:1 and 1:4.
    assert logistic.sigmoid(np.log([1, 3, 0.25])) == approx([0.5, 0.75, 0.2])
    with warnings.catch_warnings(action="error"):  # e^800 is too large for a float
        assert logistic.sigmoid(np.array([-800.0, 800])) == approx([0, 1])


def test_log_loss():
    # A margin of ln 3 is p = ¾. At a margin of 800, a safe row loses 800.
    losses = logistic.log_loss(np.array([1, 0, 0]), np.array([np.log(3), np.log(3), 800]))
    assert losses == approx([-np.log(0.75), -np.log(0.25), 800])


def test_logistic_gradients():
    # Margins 0 and ln 3 are p = ½ and ¾.
    g, h = logistic.logistic_gradients(np.array([1, 0]), np.array([0, np.log(3)]))
    assert g == approx([-0.5, 0.75]) and h == approx([1 / 4, 3 / 16])


def test_leaf_weight():
    assert boosting.leaf_weight(6.0, 1.0, 1.0) == approx(-3)  # -6 / 2
    G, H = np.array([10.5, -14]), np.array([1.0, 2])
    assert boosting.leaf_weight(G, H, 0.0) == approx([-10.5, 7])
    assert boosting.leaf_weight(G, H, 1.0) == approx([-5.25, 14 / 3])


def test_structure_score():
    G, H = np.array([4.0, -6]), np.array([4.0, 2])
    assert boosting.structure_score(G, H, 0.0) == approx([2, 9])  # ½·16/4, ½·36/2
    assert boosting.structure_score(G, H, 1.0) == approx([1.6, 6])  # ½·16/5, ½·36/3


def test_grow_tree():
    # With λ = 1, the root's cut at 15 gains ½(10.5²/2 + 6.5²/4 - 4²/5) = 31.24.
    # On its right, the cut at 30 gains ½(14²/3 + 7.5²/2 - 6.5²/4) = 41.45.
    g, h = 0.5 - EFFECT, np.ones(4)
    root = boosting.grow_tree(DOSE, g, h, max_depth=2, reg_lambda=1.0, gamma=0.0)
    assert root.sums.tolist() == [4, 4] and root.split == approx((0, 15, 31.24375))
    assert root.left.sums.tolist() == [10.5, 1] and root.left.split is None
    assert root.right.split == approx((0, 30, 41.4479167))
    assert root.right.left.sums.tolist() == [-14, 2] and root.right.left.split is None
    assert boosting.grow_tree(DOSE, g, h, 1, 1.0, 0.0).right.split is None  # max_depth is 1
    # g = -2 and 2 gain ½(4/2 + 4/2 - 0) = 2. That is not more than γ = 2.
    assert boosting.grow_tree(DOSE[:2], np.array([-2.0, 2]), h[:2], 1, 1.0, 2.0).split is None


def test_tree_output():
    # Only the first row goes left. With λ = 1 the weights are -6/2 and 4/4.
    assert boosting.tree_output(STUMP, DOSE, 1.0) == approx([-3, 1, 1, 1])


def test_boosting_step():
    # The rows end in leaves of weight 7, -10 and 7: 0.5 + 2.1, 0.5 - 3, 1 + 2.1
    margin = np.array([0.5, 0.5, 1])
    assert boosting.boosting_step(margin, np.array([7.0, -10, 7]), 0.3) == approx([2.6, -2.5, 3.1])
    assert margin.tolist() == [0.5, 0.5, 1]


def towards_eight(y, margin):  # the g and h of a toy loss, which wants every margin to be 8
    return margin - 8, np.ones(len(y))


def test_boosting_fit():
    # Round 1: p = ½, so the two safe rows on the left have G = 1 and H = ½. With λ = 0, w = -2.
    # This learning rate takes their margin to -ln 3. Round 2: p = ¼, so G = ½ and H = 2·(3/16).
    y, rate = np.array([0, 0, 1, 1]), np.log(3) / 2
    model = boosting.fit(DOSE, y, n_rounds=2, learning_rate=rate, max_depth=1, reg_lambda=0.0)
    assert len(model.trees) == 2 and model.learning_rate == rate and model.reg_lambda == 0
    assert model.trees[0].left.sums == approx([1, 0.5])
    assert model.trees[1].left.sums == approx([0.5, 0.375])
    # Another loss. Each round goes half of the way to 8: margins 0, 4, 6, and G = 4·(margin - 8).
    model = boosting.fit(DOSE, y, 3, 0.5, reg_lambda=0.0, gradients=towards_eight)
    assert [tree.sums[0] for tree in model.trees] == approx([-32, -16, -8])
    # With λ = 1, the best cut gains ½(1/1.5 + 1/1.5) = ⅔, which is less than this γ.
    assert boosting.fit(DOSE, y, n_rounds=1, gamma=0.7).trees[0].split is None


def test_predict_margin():
    # With λ = 1, the stump gives -3 on the left and 1 on the right. The single leaf gives 8/4.
    model = boosting.Booster([STUMP, Node(np.array([-8, 3]))], learning_rate=0.5, reg_lambda=1.0)
    assert boosting.predict_margin(model, DOSE[:2]) == approx([-0.5, 1.5])


def test_boosting_predict_proba():
    # The one leaf has w = 8/4, so the margin is ln 3: odds of 3 to 1.
    model = boosting.Booster([Node(np.array([-8, 3]))], learning_rate=np.log(3) / 2, reg_lambda=1.0)
    assert boosting.predict_proba(model, DOSE[:1]) == approx([0.75])


def test_squared_gradients():
    g, h = boosting.squared_gradients(np.array([-10.0, 7]), np.array([0.5, 0.5]))
    assert g.tolist() == [10.5, -6.5] and h.tolist() == [1, 1]  # 0.5 + 10 and 0.5 - 7


def test_soft_threshold():
    # 5 and -5 move 2 nearer to 0. The others are less than 2 from it, and stop there.
    assert boosting.soft_threshold(np.array([5.0, -5, 1, -1]), 2.0) == approx([3, -3, 0, 0])


def test_tree_penalty():
    # 2·3 leaves + ½·4·(1 + 4 + 9) + 0.5·(1 + 2 + 3)
    assert boosting.tree_penalty(np.array([1.0, -2, 3]), 2.0, 4.0, 0.5) == approx(37)


def test_softmax():
    # Each column is one firm. Margins ln 1, ln 2, ln 5 give 1/8, 2/8, 5/8.
    margins = np.log([[1.0, 1], [2, 1], [5, 2]])
    expected = np.array([[1 / 8, 1 / 4], [2 / 8, 1 / 4], [5 / 8, 1 / 2]])
    assert softmax.softmax(margins) == approx(expected)
    # Adding 800 to all of one firm's margins changes nothing.
    with warnings.catch_warnings(action="error"):
        assert softmax.softmax(margins + [800, 0]) == approx(expected)
        assert softmax.softmax(np.array([[800.0], [0]]))[:, 0] == approx([1, 0])


def test_softmax_loss():
    # The true class is the second, whose p is 2/8.
    losses = softmax.softmax_loss(np.array([[0.0], [1], [0]]), np.log([[1.0], [2], [5]]))
    assert losses == approx([np.log(4)])


def test_softmax_gradients():
    # Margins ln 1, ln 2, ln 5 are p = 1/8, 2/8, 5/8. The true class is the second.
    g, h = softmax.softmax_gradients(np.array([[0.0], [1], [0]]), np.log([[1.0], [2], [5]]))
    assert g[:, 0] == approx([1 / 8, -6 / 8, 5 / 8])
    assert h[:, 0] == approx([14 / 64, 24 / 64, 30 / 64])  # 2·1·7, 2·2·6, 2·5·3 over 64


# The library's own classes and functions. The course leaves out the tests from here on.

ONE_TREE = {"n_estimators": 1, "max_depth": 2, "min_child_weight": 0, "base_score": 0.5}


def test_the_formulas_take_the_boosters_shape():  # which is (outputs, rows)
    # 1 + ½·4, 1 + ½·2 and 1 + ½·6, 1 + ½·6
    margins = boosting.boosting_step(np.ones((2, 2)), np.array([[4.0, 2], [6, 6]]), 0.5)
    assert margins == approx(np.array([[3, 2], [4, 4]]))


def test_loss_values():
    assert mr.SquaredLoss().value(np.array([7.0]), np.array([4.0])) == approx([4.5])  # ½·3²
    assert mr.LogisticLoss().value(np.array([1.0, 0]), np.log([3.0, 3])) == approx(
        -np.log([0.75, 0.25])
    )
    assert mr.SoftmaxLoss().value(np.array([[0.0], [1], [0]]), np.log([[1.0], [2], [5]])) == approx(
        [np.log(4)]
    )


@mark.parametrize("method", ["hist", "exact"])
@mark.parametrize(
    "reg_lambda, doubled_gains, predictions",
    [
        # 10.5² + 6.5²/3 - 4²/4;  14²/2 + 7.5² - 6.5²/3;  leaves -10.5, 7, -7.5
        (0, [120.33, 140.17], [-2.65, 2.6, 2.6, -1.75]),
        # 10.5²/2 + 6.5²/4 - 4²/5;  14²/3 + 7.5²/2 - 6.5²/4;  leaves -5.25, 14/3, -3.75
        (1, [62.4875, 82.8958], [-1.075, 1.9, 1.9, -0.625]),
    ],
)
def test_dosage_example(method, reg_lambda, doubled_gains, predictions):
    model = mr.BoostedTreesRegressor(**ONE_TREE, reg_lambda=reg_lambda, tree_method=method)
    tree = model.fit(DOSE, EFFECT).trees_
    assert tree.threshold[tree.splits].tolist() == [15, 30]
    assert 2 * tree.gain[tree.splits] == approx(doubled_gains, abs=0.005)
    assert model.predict(DOSE) == approx(predictions)


def test_gamma_is_the_papers():
    # The root's gain is 62.4875 / 2 = 31.24. Unsplit, the leaf is -4/5, and 0.5 - 0.24 = 0.26.
    assert (
        len(mr.BoostedTreesRegressor(**ONE_TREE, gamma=31.2).fit(DOSE, EFFECT).trees_.splits) == 2
    )
    assert mr.BoostedTreesRegressor(**ONE_TREE, gamma=31.3).fit(DOSE, EFFECT).predict(
        DOSE
    ) == approx([0.26] * 4)


def test_one_logistic_round_with_a_heavier_positive_class():
    # p = ½. Left: G = 1, H = ½, w = -1/1.5. Right, at weight 3: G = -3, H = 1.5, w = 3/2.5.
    model = mr.BoostedTreesClassifier(**ONE_TREE, learning_rate=1, scale_pos_weight=3)
    assert model.fit(DOSE, [0, 0, 1, 1]).decision_function([[10], [35]]) == approx([-2 / 3, 1.2])


def test_gain_importance_is_the_mean_gain():
    # g = -y = 0 -2 -10 -16 and λ = 0. Column 0 gains ½(2 + 338 - 196) = 72 once. Column 1 gains
    # ½(4 - 2) = 1 and ½(100 + 256 - 338) = 9, which is 5 a split.
    model = mr.BoostedTreesRegressor(**{**ONE_TREE, "base_score": 0}, reg_lambda=0)
    model.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 2, 10, 16])
    assert model.feature_importances_ == approx([72 / 77, 5 / 77])


def test_staged_predictions():
    # After round 1: 0.5 + 0.3 · the leaf weights -10.5/2, 14/3, 14/3 and -7.5/2.
    model = mr.BoostedTreesRegressor(**{**ONE_TREE, "n_estimators": 2}).fit(DOSE, EFFECT)
    first, _ = model.staged_predict(DOSE)
    assert first == approx([-1.075, 1.9, 1.9, -0.625])
    # From margin 0, each half has G = ±1 and H = ½, so it moves by 0.3 / 1.5 towards its label.
    labels = ["ok", "ok", "ST", "ST"]
    stages = mr.BoostedTreesClassifier(**ONE_TREE).fit(DOSE, labels).staged_predict(DOSE)
    assert [stage.tolist() for stage in stages] == [labels]
