"""Compare recipes on the same folds, and fit the one to keep."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from minirisk.checks import check_choice, check_count, check_number, check_part
from minirisk.estimators.base import Model
from minirisk.evaluation import Fold, cross_validate, stratified_folds, summarise, time_folds
from minirisk.risk.benchmark import ExistingScore
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.recipes import RECIPES
from minirisk.risk.results import Results
from minirisk.risk.study import Study

DEFAULT_RECIPES = ("logistic", "rf", "wsmote-wrf", "pca-smote-rf", "boost", "rb-boost", "blend")


def train(
    study: Study,
    *,
    compare: Sequence[str] | Mapping[str, str | Model] = (),
    keep: str = "blend",
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    cost_ratio: float | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """Cross-validate several models, and then fit the kept one on all the rows.

    `compare` lists recipes by name, or is a dict of your own classifiers and recipes. The other
    arguments are `minirisk train`'s options. The kept recipe is named in advance, since picking
    the table's winner would flatter its figures.
    """
    recipes = _recipes(compare, keep)
    check_count("--folds", folds, least=2)
    check_count("--seed", seed, least=0)
    if cost_ratio is not None:
        check_number("--cost-ratio", cost_ratio, positive=True)
    if repeats is None:
        repeats = min(max(2000 // len(study.y), 1), 5)
    repeats = check_count("--repeats", repeats) if study.periods is None else 1
    splits = _folds(study, folds, repeats, seed)

    calibrated = partial(EarlyWarningModel, cost_ratio=cost_ratio, random_state=seed)
    fit_kept = partial(calibrated(keep).fit, study.X, study.y, study.groups, study.layout)
    kept = executor.submit(fit_kept).result if executor else fit_kept
    validate = partial(cross_validate, y=study.y, folds=splits, groups=study.groups)
    slowest_first = reversed(recipes.items())  # so that the workers finish at about the same time
    predictions = validate(
        {name: calibrated(recipe) for name, recipe in slowest_first},
        study.X,
        importances={keep: study.layout.column_sets},
        executor=executor,
        progress=progress,
    )
    predictions = {name: predictions[name] for name in recipes}
    for column, scores in study.benchmarks.items():
        name = f"{column} (benchmark)" if column in recipes else column
        recipes[name] = ExistingScore() if scores.shape[1] == 1 else "logistic"
        predictions |= validate({name: calibrated(recipes[name])}, scores)
    baseline = "logistic" if "logistic" in recipes else next(iter(recipes))
    summaries = summarise(
        predictions, study.y, groups=study.groups, baseline=baseline, random_state=seed
    )
    return Results(study, splits, repeats, seed, baseline, recipes, predictions, summaries, kept())


def _recipes(
    compare: Sequence[str] | Mapping[str, str | Model], keep: str
) -> dict[str, str | Model]:
    if not isinstance(compare, Mapping):
        names = [compare] if isinstance(compare, str) else list(compare) or DEFAULT_RECIPES
        compare = {check_choice("recipe", name, RECIPES): name for name in names}
    recipes = dict(compare)
    for name, recipe in recipes.items():
        if isinstance(recipe, str):
            check_choice("recipe", recipe, RECIPES)
        else:
            check_part(f"the model {name!r}", recipe, "fit", "predict_proba", "get_params")
    if recipes.setdefault(check_choice("keep", keep, RECIPES), keep) != keep:
        raise ValueError(f"{keep!r} is the kept recipe; give your own model another name")
    return recipes


def _folds(study: Study, n_folds: int, repeats: int, seed: int) -> list[Fold]:
    """Each training side needs 2 firms of a class, to calibrate on one that it has not seen."""
    groups = np.arange(len(study.y)) if study.groups is None else study.groups
    unit = "row" if study.firms is None else "firm"
    needed = 4 if n_folds == 2 else 3
    for label, name in enumerate((study.safe, study.risky)):
        count = len(np.unique(groups[study.y == label]))
        if count < needed:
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
