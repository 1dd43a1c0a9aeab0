"""Turn scores into probabilities, a warning threshold and grades.

All three must be learnt from predictions of rows that the model had not seen.
"""

import numpy as np

from minirisk.engine.arrays import Bools, Floats
from minirisk.estimators.logistic import LogisticRegression
from minirisk.metrics.confusion import g_mean, kappa
from minirisk.metrics.scores import sweep
from minirisk.textbook.logistic import logit, sigmoid

GRADES = "ABCDE"
MIN_SLOPE = 0.01


def log_odds(scores: Floats) -> Floats:
    return logit(0.002 + 0.996 * scores)  # a unanimous vote is strong evidence, but not certainty


def fit_platt(scores: Floats, positive: Bools) -> Floats:
    """The slope and intercept of p = sigmoid(slope · log-odds of the score + intercept).

    As Platt (1999) advises, the targets stop short of 0 and 1, so that a few well-separated rows do
    not give certainty. The slope is held above 0, so that the ranking is never reversed.
    """
    n_positive, n_negative = positive.sum(), (~positive).sum()
    target = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    x = log_odds(scores)
    model = LogisticRegression(C=100).fit(
        np.tile(x, 2)[:, None], np.repeat([1, 0], len(x)), np.concatenate([target, 1 - target])
    )
    if model.coef_.item() < MIN_SLOPE:
        return np.array([MIN_SLOPE, logit(positive.mean()) - MIN_SLOPE * x.mean()])
    return np.array([model.coef_.item(), model.intercept_.item()])


def apply_platt(scores: Floats, platt: Floats) -> Floats:
    return sigmoid(platt[0] * log_odds(scores) + platt[1])


def best_threshold(
    probabilities: Floats, positive: Bools, goal: str, cost_ratio: float = 1.0
) -> float:
    """The threshold with the best "kappa", "g_mean" or "cost" (false alarms + cost_ratio · misses).

    A row is warned if its probability is at least this. It lies halfway between two scores.
    """
    swept = sweep(positive, probabilities)
    matrices = swept.matrices()
    if goal == "cost":
        merit = -(matrices[:, 0, 1] + cost_ratio * matrices[:, 1, 0])
    else:
        merit = kappa(matrices) if goal == "kappa" else g_mean(matrices)
    return swept.cut_after(int(merit.argmax()))


def grade_edges(probabilities: Floats, threshold: float) -> Floats:
    """Where grades B to E begin.

    A is the safer half of the rows that are not warned, B the next 30% and C the rest. D and E are
    the two halves of the warned rows.
    """
    calm = probabilities[probabilities < threshold]
    warned = probabilities[probabilities >= threshold]
    lower = np.quantile(calm, [0.5, 0.8]) if len(calm) else [threshold] * 2
    return np.array([*lower, threshold, np.median(warned) if len(warned) else 1.0])
