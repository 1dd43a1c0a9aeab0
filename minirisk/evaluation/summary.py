"""Metrics from cross-validated predictions, with bootstrap intervals and paired differences."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from minirisk.checks import Seed, check_choice, check_count, check_groups, check_seed, check_vector
from minirisk.engine.arrays import Array, Bools, Floats, Ints, ratio
from minirisk.evaluation.cross_validation import Predictions
from minirisk.metrics.confusion import count_pairs, g_mean, kappa, recall, specificity
from minirisk.metrics.scores import Ranking, auc

METRICS = (
    "auc",
    "pr_auc",
    "ks",
    "kappa",
    "g_mean",
    "recall",
    "specificity",
    "brier",
    "mean_probability",
)


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


class Summary(NamedTuple):
    metrics: dict[str, Estimate]
    differences: dict[str, Estimate]  # this model's figure minus the baseline's
    matrix: Floats  # the confusion matrix, summed over the folds


def summarise(
    predictions: Mapping[str, list[Predictions]],
    y: Any,
    *,
    groups: Any = None,
    baseline: str | None = None,
    n_resamples: int = 200,
    random_state: Seed = None,
) -> dict[str, Summary]:
    """Summarise what `cross_validate` returned. The baseline is the first model unless named.

    AUC, PR-AUC and KS are averaged over the folds, since scores from different fits do not rank
    against each other. The other figures pool the folds. Each resample draws firms (or rows) with
    replacement, and all models are scored on the same one, so their differences are paired.
    """
    positive = check_vector(y) == 1
    baseline = check_choice("baseline", baseline or next(iter(predictions)), predictions)
    firm, rng = check_groups(groups, len(positive)), check_seed(random_state)
    scorers = {name: _Scorer(folds, positive) for name, folds in predictions.items()}
    risky = np.bincount(firm, positive) > 0
    strata = [risky.nonzero()[0], (~risky).nonzero()[0]]
    figures: dict[str, list[Floats]] = {name: [] for name in scorers}
    weights = np.ones(len(positive), dtype=np.int64)
    for _ in range(1 + check_count("n_resamples", n_resamples)):  # the data itself comes first
        for name, scorer in scorers.items():
            figures[name].append(scorer.figures(weights))
        weights = _resample(strata, firm, rng)
    return {
        name: Summary(
            _estimates(np.array(figures[name])),
            _estimates(np.subtract(figures[name], figures[baseline])),
            scorer.matrix(np.ones(len(scorer.rows))),
        )
        for name, scorer in scorers.items()
    }


def _resample(strata: list[Ints], firm: Ints, rng: np.random.Generator) -> Ints:
    """How often each row is drawn. Risky firms and others are drawn apart, so both always occur."""
    draws = np.concatenate([rng.choice(firms, len(firms)) for firms in strata])
    return np.bincount(draws, minlength=len(draws)).take(firm)


def _estimates(figures: Floats) -> dict[str, Estimate]:
    found = {}
    for name, column in zip(METRICS, figures.T):
        defined = column[1:][~np.isnan(column[1:])]
        low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
        found[name] = Estimate(float(column[0]), float(low), float(high))
    return found


class _Scorer:
    """One model's figures under any weighting of the rows. Its scores are sorted only once."""

    def __init__(self, folds: list[Predictions], positive: Bools) -> None:
        self.rankings = [(f.rows, Ranking(positive[f.rows], f.probability)) for f in folds]
        self.rows = np.concatenate([f.rows for f in folds])
        self.actual = positive[self.rows].astype(np.int64)
        self.warning = np.concatenate([f.warning for f in folds])
        probability = np.concatenate([f.probability for f in folds])
        self.averaged = np.stack([(probability - self.actual) ** 2, probability])

    def matrix(self, weights: Array) -> Floats:
        return count_pairs(self.actual, self.warning, 2, weights)

    def figures(self, weights: Ints) -> Floats:
        """In the order of METRICS."""
        sweeps = [ranking.sweep(weights.take(rows)) for rows, ranking in self.rankings]
        ranked = [
            (auc(*s.roc()), s.average_precision(), s.ks())
            for s in sweeps
            if s.hits[-1] and s.false_alarms[-1]
        ]
        weights = weights.take(self.rows)
        matrix = self.matrix(weights)
        labelled = [formula(matrix) for formula in (kappa, g_mean, recall, specificity)]
        means = ratio(np.einsum("ij,j->i", self.averaged, weights), weights.sum())
        return np.concatenate(
            [np.mean(ranked, axis=0) if ranked else [np.nan] * 3, labelled, means]
        )
