"""Judge the exercises that draw random numbers, whatever calls of the generator they use.

A judge checks what must hold in every draw, and then how often things happen over many draws. Its
seeds are fixed, so an answer always gets the same mark.
"""

from collections.abc import Callable
from functools import partial

from minirisk.course.chance import folds, forests, papers, sampling
from minirisk.course.chance.needs import Student

JUDGES: dict[str, Callable[[Student], None]] = {
    "draw_bag": forests.draw_bag,
    "grow_random_tree": forests.grow_random_tree,
    "forest.fit": forests.fit,
    "draw_seeds": sampling.draw_seeds,
    "make_rows": sampling.make_rows,
    "smote.resample": sampling.smote_resample,
    "random_balance.resample": sampling.random_balance_resample,
    "stratified_folds": folds.stratified_folds,
    "folds_by_firm": folds.folds_by_firm,
    "weighted_smote_forest": partial(papers.method, "weighted_smote_forest"),
    "pca_smote_forest": partial(papers.method, "pca_smote_forest"),
    "balanced_grey_boosting": partial(papers.method, "balanced_grey_boosting"),
}
