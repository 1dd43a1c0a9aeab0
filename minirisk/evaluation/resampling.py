"""One model's cross-validated figures, under many bootstrap draws of the firms at once.

A draw is a row of `weights[draw, firm]`: how many times each firm was drawn. The first row is all
ones, which gives the figures of the data itself.
"""

from collections.abc import Sequence

import numpy as np

from minirisk import metrics
from minirisk.engine.arrays import Array, Bools, Floats, Ints, one_hot, ratio
from minirisk.evaluation.cross_validation import Predictions
from minirisk.metrics.scores import sweep


def draw_firms(is_risky: Bools, n_draws: int, rng: np.random.Generator) -> Ints:
    """(draws, firms). Risky firms and the others are drawn apart, so that both always occur."""
    weights: Array = np.empty((n_draws, len(is_risky)), dtype=np.int32)
    for stratum in (is_risky, ~is_risky):
        n = int(stratum.sum())
        draws = rng.integers(max(n, 1), size=(n_draws, n)) + n * np.arange(n_draws)[:, None]
        weights[:, stratum] = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
    return weights


def split_into_repeats(folds: Sequence[Predictions]) -> list[list[Predictions]]:
    """A new repeat of the cross-validation begins where a fold tests a row for the second time."""
    repeats: list[list[Predictions]] = []
    tested = np.ones(max(fold.rows.max() for fold in folds) + 1, dtype=bool)
    for fold in folds:
        if tested[fold.rows].any():
            repeats.append([])
            tested[:] = False
        repeats[-1].append(fold)
        tested[fold.rows] = True
    return repeats


def pooled(folds: Sequence[Predictions]) -> tuple[Ints, Floats]:
    """The rows and the probabilities of these folds, end to end."""
    rows = np.concatenate([fold.rows for fold in folds])
    return rows, np.concatenate([fold.probability for fold in folds])


class Ranking:
    """Tested rows in order of falling score, ready to be weighted."""

    def __init__(self, folds: Sequence[Predictions], positive: Bools, firm: Ints) -> None:
        rows, scores = pooled(folds)
        order = np.argsort(-scores)
        is_risky = positive[rows[order]]
        rising = -scores[order]
        self.risky_firms = firm[rows[order[is_risky]]]
        self.safe_firms = firm[rows[order[~is_risky]]]
        # For each risky row, how many rows come before it; a tie counts on the right side only.
        risky, safe = rising[is_risky], rising[~is_risky]
        self.safe_above = safe.searchsorted(risky, "left")
        self.safe_not_below = safe.searchsorted(risky, "right")
        self.risky_not_below = risky.searchsorted(risky, "right")

    def pairs(self, weights: Ints) -> Floats:
        """The (risky, safe) pairs in the right order, and all of them, as shares of the real pairs.

        A tie counts as half. With weights of 1, the first share is the AUC and the second is 1.
        """
        risky = weights[:, self.risky_firms]
        safe_so_far = _running_sums(weights[:, self.safe_firms])
        losses = (safe_so_far[:, self.safe_above] + safe_so_far[:, self.safe_not_below]) / 2
        n_pairs = risky.sum(axis=1) * safe_so_far[:, -1]
        n_real = max(len(self.risky_firms) * len(self.safe_firms), 1)
        return np.array([n_pairs - np.vecdot(risky, losses), n_pairs]) / n_real

    def average_precision(self, weights: Ints) -> Floats:
        """The weighted mean, over the risky rows, of the precision at that row's score."""
        risky = weights[:, self.risky_firms]
        hits = _running_sums(risky)[:, self.risky_not_below]
        false_alarms = _running_sums(weights[:, self.safe_firms])[:, self.safe_not_below]
        precisions = hits / np.maximum(hits + false_alarms, 1)
        return ratio(np.vecdot(risky, precisions), risky.sum(axis=1))


def _running_sums(weights: Ints) -> Ints:
    sums = np.zeros((len(weights), weights.shape[1] + 1), dtype=weights.dtype)
    np.cumsum(weights, axis=1, out=sums[:, 1:])
    return sums


class Scorer:
    def __init__(self, folds: Sequence[Predictions], positive: Bools, firm: Ints) -> None:
        self.by_fold = [Ranking([fold], positive, firm) for fold in folds]
        self.by_repeat = [Ranking(each, positive, firm) for each in split_into_repeats(folds)]
        # The other figures need only sums. Each firm gets its cells of two confusion matrices, for
        # the model's warnings and for the KS cuts, and its summed squared errors and probabilities.
        rows, probability = pooled(folds)
        actual = positive[rows]
        warned = np.concatenate([fold.warning for fold in folds])
        past_cut = np.concatenate([_past_ks_cut(fold, rows, probability, actual) for fold in folds])
        amounts = [
            *one_hot(2 * actual + warned, 4).T,
            *one_hot(2 * actual + past_cut, 4).T,
            (probability - actual) ** 2,
            probability,
        ]
        self.sums = np.array([np.bincount(firm[rows], a, firm.max() + 1) for a in amounts]).T

    @property
    def matrix(self) -> Floats:
        return self.sums[:, :4].sum(axis=0).reshape(2, 2)

    def figures(self, weights: Ints) -> dict[str, Floats]:
        """Each figure under each draw."""
        sums = weights @ self.sums
        matrix = sums[:, :4].reshape(-1, 2, 2)
        at_cut = sums[:, 4:8].reshape(-1, 2, 2)
        n_rows = matrix.sum(axis=(1, 2))
        # This is the mean of the folds' AUCs. A draw that favours one fold gives it more weight.
        in_order, n_pairs = np.sum([fold.pairs(weights) for fold in self.by_fold], axis=0)
        return {
            "auc": ratio(in_order, n_pairs),
            "pr_auc": _mean_of_defined(
                [each.average_precision(weights) for each in self.by_repeat]
            ),
            "ks": metrics.recall(at_cut) + metrics.specificity(at_cut) - 1,
            "kappa": metrics.kappa(matrix),
            "g_mean": metrics.g_mean(matrix),
            "recall": metrics.recall(matrix),
            "specificity": metrics.specificity(matrix),
            "precision": metrics.precision(matrix),
            "f_measure": metrics.f_measure(matrix),
            "brier": ratio(sums[:, 8], n_rows),
            "mean_probability": ratio(sums[:, 9], n_rows),
        }


def _past_ks_cut(fold: Predictions, rows: Ints, probability: Floats, actual: Bools) -> Bools:
    """Which of the fold's rows reach the cut that best parts the classes in all the other rows.

    A cut that is chosen on the rows that it judges finds a gap even in noise. If there are no other
    rows, the model's own threshold is the cut, since it was learnt on the training side.
    """
    others = ~np.isin(rows, fold.rows, kind="table")
    if actual[others].all() or not actual[others].any():
        return fold.warning
    swept = sweep(actual[others], probability[others])
    false_rate, true_rate = swept.roc()
    return fold.probability >= swept.cut_after(int((true_rate - false_rate).argmax()))


def _mean_of_defined(figures: list[Floats]) -> Floats:
    """The mean over the repeats, leaving out any that lack a class."""
    return ratio(np.nansum(figures, axis=0), np.isfinite(figures).sum(axis=0))
