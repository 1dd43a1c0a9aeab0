"""Metrics from cross-validated predictions, with intervals and paired differences."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import Seed, check_choice, check_count, check_groups, check_seed, check_vector
from minirisk.engine.arrays import Floats, blocks, ratio
from minirisk.evaluation.cross_validation import Predictions
from minirisk.evaluation.resampling import Scorer, draw_firms
from minirisk.output import html
from minirisk.output.text import format_table
from minirisk.textbook.logistic import logit, sigmoid

CELLS_PER_BLOCK = 1_000_000  # draws x rows that are weighted at a time
SIGNED = ("ks", "kappa")  # the other figures are shares, from 0 to 1

# The numbers of `variance_factor`. They were set by simulation; see docs/evaluation.md.
NOISE_FACTOR = 2.0
PER_EXTRA_REPEAT = 0.1
STABLE_FACTOR = 1.25
HALFWAY_Z = 3.0


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def text(self, sign: str = "") -> str:
        value, low, high = (f"{number:{sign}z.3f}" for number in self)
        return f"{value} [{low}, {high}]"


class Summary(NamedTuple):
    metrics: dict[str, Estimate]
    differences: dict[str, Estimate]  # this model's figure minus the baseline's
    matrix: Floats  # the confusion matrix, summed over the folds

    def __repr__(self) -> str:
        return repr(Summaries({"value [95% interval]": self}))


class Summaries(dict[str, Summary]):
    """Each model's summary by name. It prints as a table, in a notebook too."""

    def _table(self) -> tuple[list[str], list[list[str]]]:
        names = next(iter(self.values())).metrics if self else {}
        rows = [[name, *(each.metrics[name].text() for each in self.values())] for name in names]
        return ["", *self], rows

    def __repr__(self) -> str:
        return format_table(*self._table())

    def _repr_html_(self) -> str:
        return html.table(*self._table())


def summarise(
    predictions: Mapping[str, Sequence[Predictions]],
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    baseline: str | None = None,
    n_resamples: int = 200,
    random_state: Seed = None,
) -> Summaries:
    """Summarise what `cross_validate` returned. The baseline is the first model unless named.

    `docs/evaluation.md` gives each figure's method. Each resample draws firms (or rows) with
    replacement, and all models are scored on the same ones, so their differences are paired.
    """
    positive = check_vector(y) == 1
    baseline = check_choice("baseline", baseline or next(iter(predictions)), predictions)
    firm = check_groups(groups, len(positive))
    rng = check_seed(random_state)
    scorers = {name: Scorer(folds, positive, firm) for name, folds in predictions.items()}
    is_risky = np.bincount(firm, positive) > 0
    parts: dict[str, list[dict[str, Floats]]] = {name: [] for name in scorers}
    for some in blocks(1 + check_count("n_resamples", n_resamples), CELLS_PER_BLOCK // len(firm)):
        weights = draw_firms(is_risky, some.stop - some.start, rng)
        if some.start == 0:
            weights[0] = 1  # the data itself comes first
        for name, scorer in scorers.items():
            parts[name].append(scorer.figures(weights))
    figures = {
        name: {key: np.concatenate([part[key] for part in own]) for key in own[0]}
        for name, own in parts.items()
    }
    tested = np.unique(firm[np.concatenate([fold.rows for fold in predictions[baseline]])])
    n_rare = int(min(is_risky[tested].sum(), (~is_risky[tested]).sum()))
    n_repeats = len(scorers[baseline].by_repeat)
    summaries = Summaries()
    for name, own in figures.items():
        other = figures[baseline]
        factor = variance_factor(own["auc"], n_repeats)
        paired = (factor + variance_factor(other["auc"], n_repeats)) / 2
        summaries[name] = Summary(
            {key: _estimate(own[key], factor, n_rare, key not in SIGNED) for key in own},
            {key: _estimate(own[key] - other[key], paired, n_rare, False) for key in own},
            scorers[name].matrix,
        )
    return summaries


def variance_factor(aucs: Floats, n_repeats: int) -> float:
    """How much more a figure varies than the bootstrap shows. `aucs[0]` is the data's own AUC.

    The bootstrap redraws the test rows, but each of those rows also trained the other folds'
    models. If the models have only learnt noise, that about doubles the variance. The more
    standard errors z the AUC is above 0.5, the more stable they are, and the less it adds.
    Repeats narrow the bootstrap, but do not average this part away, so they raise the factor.
    """
    z = ratio(max(aucs[0] - 0.5, 0), _spread(aucs), otherwise=np.inf)
    unstable = 1 / (1 + (z / HALFWAY_Z) ** 2) if z >= 0 else 1.0
    on_noise = NOISE_FACTOR + PER_EXTRA_REPEAT * (min(n_repeats, 5) - 1)
    return STABLE_FACTOR + (on_noise - STABLE_FACTOR) * unstable


def t_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t, from a series that is right to about 1%."""
    return float(np.polyval([3.0, 2.56, 2.82, 2.37, 1.96], 1 / max(freedom, 1)))


def _spread(figures: Floats) -> float:
    """The standard deviation over the draws in which the figure is defined."""
    defined = figures[1:][~np.isnan(figures[1:])]
    return float(defined.std()) if len(defined) else np.nan


def _estimate(figures: Floats, factor: float, n_rare: int, is_share: bool) -> Estimate:
    """The figure ± t standard errors. For a share, that is done in log-odds, to stay in 0 to 1."""
    value = float(figures[0])
    reach = t_quantile(n_rare - 1) * np.sqrt(factor) * _spread(figures)
    if not is_share or np.isnan(value):
        return Estimate(value, float(max(value - reach, -1)), float(min(value + reach, 1)))
    if not 1e-12 < value < 1 - 1e-12:
        # No draw varies. But n firms can all go the same way even if the true share is this far in.
        unseen = 1 - 0.025 ** (1 / max(n_rare, 1))
        return Estimate(value, 0.0, unseen) if value < 0.5 else Estimate(value, 1 - unseen, 1.0)
    ends = logit(np.array(value)) + np.array([-reach, reach]) / (value * (1 - value))
    return Estimate(value, *sigmoid(ends).tolist())
