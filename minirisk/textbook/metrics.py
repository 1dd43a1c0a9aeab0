"""Metrics for rare events.

If 5 firms in 100 fail, a model that never warns is 95% accurate, and of no use. These figures ask
better questions. The first half judges warnings (0 or 1), and the second half judges scores.

A confusion matrix has the actual class in its rows and the predicted class in its columns:

                      predicted safe       predicted risky
    actually safe     true negatives TN    false positives FP
    actually risky    false negatives FN   true positives TP

Equation numbers are those of Qu & Ji (2025). A figure that divides by 0, such as the precision of a
model that never warns, is NaN.

>>> y = np.array([1, 0, 1, 0, 0])
>>> scores = np.array([0.9, 0.6, 0.6, 0.3, 0.1])
>>> matrix = confusion_matrix(y, scores > 0.5)
>>> print(matrix.tolist(), round(kappa(matrix), 3), round(roc_auc(y, scores), 3))
[[2, 1], [0, 2]] 0.615 0.917
"""

import numpy as np


def confusion_matrix(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The whole-number counts [[TN, FP], [FN, TP]]. `predicted` is 0/1 or False/True."""
    matrix = np.zeros((2, 2), dtype=int)
    for actual, guess in zip(y, predicted):
        matrix[int(actual), int(guess)] += 1
    return matrix


def accuracy(matrix: np.ndarray) -> float:
    """The share of all cases that are predicted rightly (eq. 10).

    ACC = (TN + TP) / n        where n is the number of cases
    """
    # For one matrix, `matrix.sum()` is the same. The sums in this file name their axes only so that
    # the fast code can pass many matrices at once, along a third axis.
    n = matrix.sum(axis=(0, 1))
    return np.trace(matrix) / n


def chance_agreement(matrix: np.ndarray) -> float:
    """The accuracy of blind guesses that name each class as often as the model does (eq. 11).

    p_e = Σ (row total · column total) / n²        summed over the classes
    """
    n = matrix.sum(axis=(0, 1))
    actual_totals = matrix.sum(axis=1)
    predicted_totals = matrix.sum(axis=0)
    return (actual_totals * predicted_totals).sum(axis=0) / n**2


def kappa(matrix: np.ndarray) -> float:
    """Cohen's kappa: 0 for blind guesses, and 1 for a perfect model (eq. 9).

    κ = (ACC - p_e) / (1 - p_e)
    """
    chance = chance_agreement(matrix)
    return (accuracy(matrix) - chance) / (1 - chance)


def class_recalls(matrix: np.ndarray) -> np.ndarray:
    """For each actual class, the share of it that is predicted rightly.

    That is [TN / (TN + FP), TP / (TP + FN)]. The first is called specificity, the second recall.
    """
    right = np.array([matrix[c, c] for c in range(len(matrix))])
    return right / matrix.sum(axis=1)


def g_mean(matrix: np.ndarray) -> float:
    """The geometric mean of the classes' recalls (eq. 15). It is 0 if a class is always missed.

    G = √(specificity · recall)
    """
    recalls = class_recalls(matrix)
    return recalls.prod(axis=0) ** (1 / len(recalls))


def precision(matrix: np.ndarray) -> float:
    """The share of the warnings that are right: TP / (TP + FP)."""
    return matrix[1, 1] / (matrix[1, 1] + matrix[0, 1])


def f_measure(matrix: np.ndarray, beta: float = 1.0) -> float:
    """A mean of precision and recall. With β = 1 they count equally; a larger β punishes misses.

    F = (1 + β²)·TP / ((1 + β²)·TP + β²·FN + FP)
    """
    hits = (1 + beta**2) * matrix[1, 1]
    return hits / (hits + beta**2 * matrix[1, 0] + matrix[0, 1])


def roc_curve(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ROC curve: the false-positive rates and the true-positive rates, as the threshold falls.

    ROC stands for "receiver operating characteristic". A row is warned if its score is at least the
    threshold. The curve starts at (0, 0), where nobody is warned. Then it has one point for each
    different score, from the highest down.
    """
    false_rates = [0.0]
    true_rates = [0.0]
    for threshold in sorted(set(scores), reverse=True):
        warned = scores >= threshold
        false_rates.append(warned[y == 0].mean())  # the share of safe rows that are warned
        true_rates.append(warned[y == 1].mean())  # the share of risky rows that are warned
    return np.array(false_rates), np.array(true_rates)


def area_under(x: np.ndarray, y: np.ndarray) -> float:
    """The area under the points (x, y), joined by straight lines. x never falls.

    Each pair of neighbouring points makes a trapezoid: its width times the mean of its two heights.
    """
    widths = x[1:] - x[:-1]
    heights = (y[:-1] + y[1:]) / 2
    return float((widths * heights).sum())


def roc_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """AUC, the area under the ROC curve: 0.5 for blind guesses, and 1 for a perfect order.

    It is also the chance that a risky row scores higher than a safe one, if a tie counts as half.
    """
    false_rates, true_rates = roc_curve(y, scores)
    return area_under(false_rates, true_rates)
