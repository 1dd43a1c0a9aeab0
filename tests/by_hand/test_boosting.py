import numpy as np
import pytest
from pytest import approx

from minirisk import (
    BoostedTreesClassifier,
    BoostedTreesRegressor,
    LogisticLoss,
    SoftmaxLoss,
    SquaredLoss,
)
from minirisk.textbook.boosting import (
    boosting_step,
    leaf_weight,
    soft_threshold,
    squared_gradients,
    structure_score,
    tree_penalty,
)
from minirisk.textbook.logistic import logistic_gradients
from minirisk.textbook.softmax import softmax_gradients

# StatQuest's dosage example. From a start of 0.5, g = 10.5, -6.5, -7.5, 7.5 and h = 1.
DOSE, EFFECT = [[10], [20], [25], [35]], [-10, 7, 8, -7]
ONE_TREE = {"n_estimators": 1, "max_depth": 2, "min_child_weight": 0, "base_score": 0.5}


def test_squared_gradients():
    g, h = squared_gradients(np.array([[-10.0, 7]]), np.array([[0.5, 0.5]]))
    assert g.tolist() == [[10.5, -6.5]] and h.tolist() == [[1, 1]]


def test_logistic_gradients():
    # Margins 0 and ln 3 are p = ½ and ¾.
    g, h = logistic_gradients(np.array([[1.0, 0]]), np.array([[0, np.log(3)]]))
    assert g[0] == approx([-0.5, 0.75]) and h[0] == approx([1 / 4, 3 / 16])


def test_softmax_gradients():
    # Margins ln 1, ln 2, ln 5 are p = 1/8, 2/8, 5/8. The true class is the second.
    g, h = softmax_gradients(np.array([[0.0], [1], [0]]), np.log([[1.0], [2], [5]]))
    assert g[:, 0] == approx([1 / 8, -6 / 8, 5 / 8])
    assert h[:, 0] == approx([14 / 64, 24 / 64, 30 / 64])  # 2·1·7, 2·2·6, 2·5·3 over 64


def test_loss_values():
    assert SquaredLoss().value(np.array([7.0]), np.array([4.0])) == approx([4.5])  # ½·3²
    assert LogisticLoss().value(np.array([1.0, 0]), np.log([3.0, 3])) == approx(
        -np.log([0.75, 0.25])
    )
    assert SoftmaxLoss().value(np.array([[0.0], [1], [0]]), np.log([[1.0], [2], [5]])) == approx(
        [np.log(4)]
    )


def test_leaf_weight():
    G, H = np.array([10.5, -14]), np.array([1.0, 2])
    assert leaf_weight(G, H, 0.0) == approx([-10.5, 7])
    assert leaf_weight(G, H, 1.0) == approx([-5.25, 14 / 3])


def test_structure_score():
    G, H = np.array([4.0, -6]), np.array([4.0, 2])
    assert structure_score(G, H, 0.0) == approx([2, 9])  # ½·16/4, ½·36/2
    assert structure_score(G, H, 1.0) == approx([1.6, 6])  # ½·16/5, ½·36/3


def test_soft_threshold():
    assert soft_threshold(np.array([5.0, -5, 1, -1]), 2.0) == approx([3, -3, 0, 0])


def test_boosting_step():
    # The rows end in leaves of weight 7, -10 and 7: 0.5 + 2.1, 0.5 - 3, 1 + 2.1
    margin = np.array([0.5, 0.5, 1])
    assert boosting_step(margin, np.array([7.0, -10, 7]), 0.3) == approx([2.6, -2.5, 3.1])
    assert margin.tolist() == [0.5, 0.5, 1]
    # The booster's arrays are (outputs, rows): 1 + ½·4, 1 + ½·2 and 1 + ½·6, 1 + ½·6
    assert boosting_step(np.ones((2, 2)), np.array([[4.0, 2], [6, 6]]), 0.5) == approx(
        np.array([[3, 2], [4, 4]])
    )


def test_tree_penalty():
    # 2·3 leaves + ½·4·(1 + 4 + 9) + 0.5·(1 + 2 + 3)
    assert tree_penalty(np.array([1.0, -2, 3]), 2.0, 4.0, 0.5) == approx(37)


@pytest.mark.parametrize("method", ["hist", "exact"])
@pytest.mark.parametrize(
    "reg_lambda, doubled_gains, predictions",
    [
        # 10.5² + 6.5²/3 - 4²/4;  14²/2 + 7.5² - 6.5²/3;  leaves -10.5, 7, -7.5
        (0, [120.33, 140.17], [-2.65, 2.6, 2.6, -1.75]),
        # 10.5²/2 + 6.5²/4 - 4²/5;  14²/3 + 7.5²/2 - 6.5²/4;  leaves -5.25, 14/3, -3.75
        (1, [62.4875, 82.8958], [-1.075, 1.9, 1.9, -0.625]),
    ],
)
def test_dosage_example(method, reg_lambda, doubled_gains, predictions):
    model = BoostedTreesRegressor(**ONE_TREE, reg_lambda=reg_lambda, tree_method=method)
    tree = model.fit(DOSE, EFFECT).trees_
    assert tree.threshold[tree.splits].tolist() == [15, 30]
    assert 2 * tree.gain[tree.splits] == approx(doubled_gains, abs=0.005)
    assert model.predict(DOSE) == approx(predictions)


def test_gamma_is_the_papers():
    # The root's gain is 62.4875 / 2 = 31.24. Unsplit, the leaf is -4/5, and 0.5 - 0.24 = 0.26.
    assert len(BoostedTreesRegressor(**ONE_TREE, gamma=31.2).fit(DOSE, EFFECT).trees_.splits) == 2
    assert BoostedTreesRegressor(**ONE_TREE, gamma=31.3).fit(DOSE, EFFECT).predict(DOSE) == approx(
        [0.26] * 4
    )


def test_one_logistic_round_with_a_heavier_positive_class():
    # p = ½. Left: G = 1, H = ½, w = -1/1.5. Right, at weight 3: G = -3, H = 1.5, w = 3/2.5.
    model = BoostedTreesClassifier(**ONE_TREE, learning_rate=1, scale_pos_weight=3)
    assert model.fit(DOSE, [0, 0, 1, 1]).decision_function([[10], [35]]) == approx([-2 / 3, 1.2])


def test_gain_importance_is_the_mean_gain():
    # g = -y = 0 -2 -10 -16 and λ = 0. Column 0 gains ½(2 + 338 - 196) = 72 once. Column 1 gains
    # ½(4 - 2) = 1 and ½(100 + 256 - 338) = 9, which is 5 a split.
    model = BoostedTreesRegressor(**{**ONE_TREE, "base_score": 0}, reg_lambda=0)
    model.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 2, 10, 16])
    assert model.feature_importances_ == approx([72 / 77, 5 / 77])


def test_staged_predictions():
    # After round 1: 0.5 + 0.3 · the leaf weights -10.5/2, 14/3, 14/3 and -7.5/2.
    model = BoostedTreesRegressor(**{**ONE_TREE, "n_estimators": 2}).fit(DOSE, EFFECT)
    first, _ = model.staged_predict(DOSE)
    assert first == approx([-1.075, 1.9, 1.9, -0.625])
    # From margin 0, each half has G = ±1 and H = ½, so it moves by 0.3 / 1.5 towards its label.
    labels = ["ok", "ok", "ST", "ST"]
    stages = BoostedTreesClassifier(**ONE_TREE).fit(DOSE, labels).staged_predict(DOSE)
    assert [stage.tolist() for stage in stages] == [labels]
