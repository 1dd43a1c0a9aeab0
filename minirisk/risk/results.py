"""What `train` found, and the tables that follow from the kept recipe's held-out predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Floats, Ints, ratio
from minirisk.estimators.base import Model
from minirisk.evaluation import Fold, Predictions, Summary
from minirisk.evaluation.calibration import GRADES
from minirisk.evaluation.resampling import pooled
from minirisk.metrics.confusion import count_pairs
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.indicator_table import IndicatorRow, indicator_table
from minirisk.risk.study import Study


class HeldOut(NamedTuple):
    """One result for each tested row, from models that had not seen it."""

    rows: Ints
    probability: Floats  # the mean over the repeats
    grade: Array  # the middle one of the repeats'
    warning: Ints


@dataclass(repr=False)
class Results:
    study: Study
    folds: list[Fold]
    repeats: int
    seed: int
    baseline: str
    recipes: dict[str, str | Model]  # every compared model by name
    predictions: dict[str, list[Predictions]]
    summaries: dict[str, Summary]
    model: EarlyWarningModel  # fitted on all the rows

    @property
    def kept(self) -> str:
        return str(self.model.recipe)

    def matrix(self, name: str) -> Floats:
        """A model's held-out confusion matrix, averaged over the repeats."""
        return self.summaries[name].matrix / self.repeats

    def matrix_at(self, cut_off: float) -> Floats:
        """The same for the kept recipe, if it warned from this risk on."""
        rows, probability = pooled(self.predictions[self.kept])
        return count_pairs(self.study.y[rows], probability >= cut_off, 2) / self.repeats

    @cached_property
    def held_out(self) -> HeldOut:
        folds = self.predictions[self.kept]
        rows, probability = pooled(folds)
        grades = np.concatenate([np.asarray(fold.grade) for fold in folds])
        by_row = rows.argsort(kind="stable").reshape(-1, self.repeats)
        grade = np.sort(grades[by_row], axis=1)[:, self.repeats // 2]
        warning = np.isin(grade, list(GRADES[-2:])).astype(np.int64)
        return HeldOut(rows[by_row[:, 0]], probability[by_row].mean(axis=1), grade, warning)

    @cached_property
    def indicators(self) -> list[IndicatorRow]:
        """One row for each indicator, the most important first."""
        drops = np.array([fold.importance for fold in self.predictions[self.kept]])
        n_folds = np.isfinite(drops).sum(axis=0)  # a fold that lacks a class has no AUC
        means = ratio(np.nansum(drops, axis=0), n_folds, otherwise=0.0)
        variances = ratio(np.nansum((drops - means) ** 2, axis=0), np.maximum(n_folds - 1, 0))
        errors = np.sqrt(ratio(variances, n_folds / self.repeats))  # a repeat adds no new rows
        rows = indicator_table(self.study, self.folds, means, 2 * errors)
        return sorted(rows, key=lambda row: -row.importance)

    @property
    def importances(self) -> dict[str, float]:
        """The held-out AUC that the kept recipe loses when each column is shuffled, most first."""
        return {row.indicator: row.importance for row in self.indicators}

    def __repr__(self) -> str:
        from minirisk.risk.describe import describe_results  # it needs this class

        return describe_results(self)

    def _repr_html_(self) -> str:
        from minirisk.risk.report import notebook_summary

        return notebook_summary(self)
