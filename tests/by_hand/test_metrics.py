import numpy as np
from pytest import approx, mark

import minirisk as mr
from minirisk.textbook import metrics

# Rows are actual, columns predicted:  TN 20  FP 5  /  FN 10  TP 15.  n = 50.
MATRIX = np.array([[20, 5], [10, 15]])

# Five firms. A risky one and a safe one share the score 0.6.
LABELS = np.array([0, 1, 0, 1, 0])
RISKS = np.array([0.1, 0.9, 0.6, 0.6, 0.3])


def test_confusion_matrix():
    # Three safe firms are left alone and two are warned. One risky firm is missed, none is caught.
    y, predicted = np.array([0, 0, 1, 0, 0, 0]), np.array([0, 1, 0, 0, 1, 0])
    assert metrics.confusion_matrix(y, predicted).tolist() == [[3, 2], [1, 0]]
    # Above 0.5 are both risky firms and one of the three safe ones.
    assert metrics.confusion_matrix(LABELS, RISKS > 0.5).tolist() == [[2, 1], [0, 2]]


def test_accuracy():  # eq. 10
    assert metrics.accuracy(MATRIX) == approx(0.7)  # (20 + 15) / 50


def test_chance_agreement():  # eq. 11
    assert metrics.chance_agreement(MATRIX) == approx(0.5)  # (25·30 + 25·20) / 50²
    assert metrics.chance_agreement(np.array([[3, 1], [0, 1]])) == approx(0.56)  # (4·3 + 1·2) / 5²


def test_kappa():  # eq. 9
    assert metrics.kappa(MATRIX) == approx(0.4)  # (0.7 - 0.5) / (1 - 0.5)
    # ACC 0.6, p_e = (60·70 + 40·30) / 100² = 0.54, κ = 0.06 / 0.46
    assert metrics.kappa(np.array([[45, 15], [25, 15]])) == approx(0.1304, abs=1e-4)
    # ACC 0.6, p_e = (60·30 + 40·70) / 100² = 0.46, κ = 0.14 / 0.54
    assert metrics.kappa(np.array([[25, 35], [5, 35]])) == approx(0.2593, abs=1e-4)


def test_class_recalls():
    assert metrics.class_recalls(MATRIX) == approx([0.8, 0.6])  # 20 / 25 and 15 / 25


def test_g_mean():  # eq. 15
    assert metrics.g_mean(MATRIX) == approx(0.48**0.5)  # 0.8 · 0.6
    assert metrics.g_mean(np.array([[95, 0], [5, 0]])) == 0  # a model that never warns


def test_precision():
    assert metrics.precision(MATRIX) == approx(0.75)  # 15 / 20


def test_f_measure():
    assert metrics.f_measure(MATRIX) == approx(2 / 3)  # 2·0.75·0.6 / 1.35
    assert metrics.f_measure(MATRIX, beta=2) == approx(0.625)  # 5·15 / (75 + 4·10 + 5)


def test_roc_curve():
    # At 0.9, 0.6, 0.3 and 0.1 we warn 0, 1, 2 and 3 of the 3 safe firms, and 1, 2, 2 and 2 of the
    # 2 risky ones. The curve starts before that, with nobody warned.
    false_rates, true_rates = metrics.roc_curve(LABELS, RISKS)
    assert false_rates == approx([0, 0, 1 / 3, 2 / 3, 1])
    assert true_rates == approx([0, 0.5, 1, 1, 1])


def test_area_under():
    # 0.5·(0 + 0.8)/2 + 0 + 0.5·(0.9 + 1)/2 = 0.2 + 0.475
    assert metrics.area_under(np.array([0, 0.5, 0.5, 1]), np.array([0, 0.8, 0.9, 1])) == approx(
        0.675
    )
    # 1·3 + 3·2
    assert metrics.area_under(np.array([1.0, 2, 5]), np.array([2.0, 4, 0])) == approx(9)


def test_roc_auc():
    # Of the 6 pairs of a risky and a safe firm, the risky one wins 5 and ties 1.
    assert metrics.roc_auc(LABELS, RISKS) == approx(5.5 / 6)


# The library's own classes and functions. The course leaves out the tests from here on.

THREE = np.array([[4, 1, 0], [0, 2, 2], [1, 0, 0]])  # rows 5 4 1, columns 5 3 2, n = 10


def test_three_classes():
    assert mr.metrics.accuracy(THREE) == approx(0.6)  # (4 + 2 + 0) / 10
    assert mr.metrics.chance_agreement(THREE) == approx(0.39)  # (5·5 + 4·3 + 1·2) / 10²
    # recalls 1, 1/2, 1/4: their product is 1/8, whose cube root is 1/2
    assert mr.metrics.g_mean(np.array([[3, 0, 0], [1, 1, 0], [2, 1, 1]])) == approx(0.5)


def test_stacks_of_matrices():
    assert mr.metrics.accuracy(np.array([MATRIX, [[1, 1], [1, 1]]])) == approx([0.7, 0.5])
    # second matrix: ACC 0.8, p_e = (4·3 + 1·2) / 5² = 0.56, κ = 0.24 / 0.44
    stack = np.array([MATRIX, [[3, 1], [0, 1]]])
    assert mr.metrics.chance_agreement(stack) == approx([0.5, 0.56])
    assert mr.metrics.kappa(stack) == approx([0.4, 6 / 11])
    # As lists. The recalls are 1, 1/4; then 1, 1; then 1, 0.
    lists = [[[2, 0], [3, 1]], [[1, 0], [0, 1]], [[1, 0], [1, 0]]]
    assert mr.metrics.g_mean(lists) == approx([0.5, 1, 0])


def test_averaged_cells():
    assert mr.metrics.accuracy([[1.5, 0.5], [0.5, 2.5]]) == approx(0.8)  # 4 / 5
    assert mr.metrics.chance_agreement([[1.5, 0.5], [0.5, 2.5]]) == approx(0.52)  # (2·2 + 3·3) / 5²


def test_zero_over_zero_is_nan():
    assert np.isnan(mr.metrics.accuracy(np.zeros((2, 2))))
    assert np.isnan(mr.metrics.chance_agreement(np.zeros((2, 2))))
    assert np.isnan(mr.metrics.kappa(np.array([[9, 0], [0, 0]])))  # p_e = 1


def test_recall_specificity_and_precision():  # eq. 14
    assert mr.metrics.recall(MATRIX) == approx(0.6)  # 15 / 25
    assert mr.metrics.specificity(MATRIX) == approx(0.8)  # 20 / 25
    assert mr.metrics.precision(MATRIX) == approx(0.75)  # 15 / 20
    assert mr.metrics.f_measure(MATRIX, beta=2) == approx(0.625)  # as in test_f_measure


@mark.parametrize(
    "cells, accuracy, st_recall, normal_recall, kappa, g_mean",
    [
        # 218.16/229, 5.54/12, 212.62/217; p_e = (217·219.08 + 12·9.92) / 229² = 0.908819
        ([[212.62, 4.38], [6.46, 5.54]], 0.9527, 0.4617, 0.9798, 0.480852, 0.672568),
        # 222.93/229, 9.17/12, 213.76/217; p_e = (217·216.59 + 12·12.41) / 229² = 0.899086
        ([[213.76, 3.24], [2.83, 9.17]], 0.9735, 0.7642, 0.9851, 0.737336, 0.867616),
    ],
)
def test_table_1(cells, accuracy, st_recall, normal_recall, kappa, g_mean):
    rates = mr.metrics.accuracy(cells), mr.metrics.recall(cells), mr.metrics.specificity(cells)
    assert rates == approx((accuracy, st_recall, normal_recall), abs=5e-5)
    assert (mr.metrics.kappa(cells), mr.metrics.g_mean(cells)) == approx((kappa, g_mean), abs=1e-6)


def test_metrics_of_scores():
    y, scores = [1, 0, 1, 0, 0], [0.9, 0.6, 0.6, 0.3, 0.1]
    false_rate, true_rate, _ = mr.metrics.roc_curve(y, scores)
    assert false_rate == approx([0, 0, 1 / 3, 2 / 3, 1])
    assert true_rate == approx([0, 0.5, 1, 1, 1])
    assert mr.metrics.auc(false_rate, true_rate) == approx(5.5 / 6)  # ⅓·¾ + ⅔·1
    assert mr.metrics.roc_auc_score(y, scores) == approx(5.5 / 6)  # of 6 pairs, 5 won and 1 tied
    assert mr.metrics.average_precision_score(y, scores) == approx(5 / 6)  # ½·1 + ½·⅔
    assert mr.metrics.ks_score(y, scores) == approx(2 / 3)  # at 0.6: 1 - ⅓
    assert mr.metrics.brier_score_loss(y, scores) == approx(
        0.126
    )  # (.01 + .36 + .16 + .09 + .01) / 5


def test_imbalance_rate():
    assert mr.metrics.imbalance_rate([0] * 20 + [1] * 5) == approx(0.75)  # (20 - 5) / 20


def test_g_mean_from_labels():
    actual, predicted = list("aaaabb"), list("aaabba")
    assert mr.metrics.g_mean_score(actual, predicted) == approx(0.375**0.5)  # 3/4 · 1/2
    weights = [1, 1, 1, 3, 4, 1]
    found = mr.metrics.g_mean_score(actual, predicted, sample_weight=weights)
    assert found == approx(0.4**0.5)  # 3/6 · 4/5
