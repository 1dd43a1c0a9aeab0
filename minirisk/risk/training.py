"""Compare recipes on the same folds, and fit the one to keep."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from minirisk.checks import check_choice, check_count
from minirisk.evaluation import (
    Fold,
    Predictions,
    Summary,
    cross_validate,
    stratified_folds,
    summarise,
    time_folds,
)
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.recipes import RECIPES
from minirisk.risk.study import Study

DEFAULT_RECIPES = ("logistic", "rf", "wsmote-wrf", "pca-smote-rf", "boost", "rb-boost", "blend")


@dataclass(repr=False)
class Results:
    study: Study
    folds: list[Fold]
    repeats: int
    seed: int
    baseline: str
    predictions: dict[str, list[Predictions]]
    summaries: dict[str, Summary]
    model: EarlyWarningModel  # fitted on all the rows

    @property
    def importances(self) -> dict[str, float]:
        """The held-out AUC that the kept recipe loses when each column is shuffled, most first."""
        drops = np.array([fold.importance for fold in self.predictions[self.model.recipe]])
        means = np.nan_to_num(drops).sum(axis=0) / np.maximum(np.isfinite(drops).sum(axis=0), 1)
        return dict(sorted(zip(self.study.layout.names, means.tolist()), key=lambda pair: -pair[1]))


def train(
    study: Study,
    *,
    compare: Sequence[str] = (),
    keep: str = "blend",
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """The kept recipe is named in advance: picking the table's winner would flatter its figures."""
    recipes = [
        check_choice("recipe", name, RECIPES) for name in (*(compare or DEFAULT_RECIPES), keep)
    ]
    check_count("--folds", folds, least=2)
    check_count("--seed", seed, least=0)
    if repeats is None:
        repeats = min(max(2000 // len(study.y), 1), 5)
    repeats = check_count("--repeats", repeats) if study.periods is None else 1
    splits = _folds(study, folds, repeats, seed)

    X, y, groups = study.X, study.y, study.groups
    fit_kept = partial(EarlyWarningModel(keep, random_state=seed).fit, X, y, groups)
    kept = executor.submit(fit_kept).result if executor else fit_kept
    models = {name: EarlyWarningModel(name, random_state=seed) for name in recipes}
    shuffled = {keep: study.layout.column_sets}
    predictions = cross_validate(
        models,
        X,
        y,
        splits,
        groups=groups,
        importances=shuffled,
        executor=executor,
        progress=progress,
    )
    baseline = "logistic" if "logistic" in models else recipes[0]
    summaries = summarise(predictions, y, groups=groups, baseline=baseline, random_state=seed)
    model = kept()
    model.layout_ = study.layout
    return Results(study, splits, repeats, seed, baseline, predictions, summaries, model)


def _folds(study: Study, n_folds: int, repeats: int, seed: int) -> list[Fold]:
    """Each training side needs 2 firms of a class, to calibrate on one that it has not seen."""
    firms = np.arange(len(study.y)) if study.groups is None else study.groups
    unit = "row" if study.groups is None else "firm"
    for label, name in enumerate((study.safe, study.risky)):
        count = len(np.unique(firms[study.y == label]))
        if count < (needed := 4 if n_folds == 2 else 3):
            raise ValueError(
                f"the label {name!r} has only {count} {unit}(s); "
                f"learning, calibrating and testing need {needed}"
            )
    if study.periods is None:
        return stratified_folds(
            study.y, n_folds, groups=study.groups, repeats=repeats, random_state=seed
        )
    return time_folds(
        study.y, study.periods, n_folds, groups=study.groups, gap=study.horizon, random_state=seed
    )
