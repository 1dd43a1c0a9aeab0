"""Metrics of scores and probabilities. Tied scores move together, so row order never matters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_numbers, check_vector, check_weights
from minirisk.engine.arrays import Bools, Floats, distinct, ratio, starts_a_run
from minirisk.metrics.labels import is_positive
from minirisk.textbook.metrics import area_under


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under the points (x, y), joined by straight lines. x may rise or fall, not both."""
    across, up = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if across.ndim != 1 or across.shape != up.shape:
        raise ValueError(f"x and y must be equally long, not {across.shape} and {up.shape}")
    steps = np.diff(across)
    if not (steps < 0).any():
        return area_under(across, up)
    if (steps > 0).any():
        raise ValueError("x both rises and falls; for labels and scores, use roc_auc_score")
    return area_under(across[::-1], up[::-1])


class Sweep(NamedTuple):
    """What is flagged (score ≥ threshold) as the threshold falls from infinity past each score."""

    thresholds: Floats
    false_alarms: Floats
    hits: Floats

    def roc(self) -> tuple[Floats, Floats]:
        """The false-positive and true-positive rates."""
        return _share_of_last(self.false_alarms), _share_of_last(self.hits)

    def precisions(self) -> Floats:
        return ratio(self.hits, self.hits + self.false_alarms, otherwise=1.0)

    def average_precision(self) -> float:
        """PR-AUC = Σ (gain in recall) · precision."""
        return float((np.diff(_share_of_last(self.hits)) * self.precisions()[1:]).sum())

    def ks(self) -> float:
        """The widest gap between the two classes' score distributions: max |TPR - FPR|."""
        false_rate, true_rate = self.roc()
        return float(np.abs(true_rate - false_rate).max())

    def cut_after(self, position: int) -> float:
        """For probabilities: halfway from the threshold at this position down to the next one."""
        ends = np.concatenate([[1.0], self.thresholds[1:], [0.0]])
        return float((ends[position] + ends[position + 1]) / 2)

    def matrices(self) -> Floats:
        """The confusion matrix at each threshold."""
        fp, tp = self.false_alarms, self.hits
        return np.stack([fp[-1] - fp, fp, tp[-1] - tp, tp], axis=1).reshape(-1, 2, 2)


def _share_of_last(counts: Floats) -> Floats:
    return counts / (counts[-1] or np.nan)


def sweep(positive: Bools, scores: Floats, weights: Floats | None = None) -> Sweep:
    order = np.argsort(-scores)
    falling = scores.take(order)
    n_flagged = np.append(starts_a_run(falling).nonzero()[0], len(scores))
    ordered_weights = np.ones_like(order) if weights is None else weights.take(order)
    running = np.zeros((2, len(order) + 1), ordered_weights.dtype)
    running[1, 1:] = ordered_weights * positive.take(order)
    running[0, 1:] = ordered_weights - running[1, 1:]
    false_alarms, hits = running.cumsum(axis=1).take(n_flagged, axis=1).astype(float)
    return Sweep(np.append(np.inf, falling.take(n_flagged[:-1])), false_alarms, hits)


def check_scores(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: object, sample_weight: ArrayLike | None
) -> tuple[Bools, Floats, Floats | None]:
    classes, codes = distinct(check_vector(y_true, name="y_true"))
    scores = check_numbers(y_score, len(codes), "y_score")
    weights = None if sample_weight is None else check_weights(sample_weight, len(codes))
    return is_positive(classes, pos_label).take(codes), scores, weights


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[Floats, Floats, Floats]:
    """False-positive rates, true-positive rates and thresholds, with no point dropped."""
    swept = sweep(*check_scores(y_true, y_score, pos_label, sample_weight))
    return *swept.roc(), swept.thresholds


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[Floats, Floats, Floats]:
    """Precisions, recalls and thresholds, by rising threshold."""
    swept = sweep(*check_scores(y_true, y_score, pos_label, sample_weight))
    return swept.precisions()[::-1], swept.roc()[1][::-1], swept.thresholds[:0:-1]


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The chance that a positive outscores a negative, with a tie counting half."""
    return area_under(*sweep(*check_scores(y_true, y_score, pos_label, sample_weight)).roc())


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return sweep(*check_scores(y_true, y_score, pos_label, sample_weight)).average_precision()


def ks_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return sweep(*check_scores(y_true, y_score, pos_label, sample_weight)).ks()


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of (probability - outcome)²."""
    positive, probability, weights = check_scores(y_true, y_proba, pos_label, sample_weight)
    if probability.min() < 0 or probability.max() > 1:
        raise ValueError("y_proba must hold probabilities between 0 and 1")
    return float(np.average((probability - positive) ** 2, weights=weights))
