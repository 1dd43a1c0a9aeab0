"""Four ways to fool yourself on imbalanced data, each with the wrong and the right figure.

python demos/07_traps.py [--quick]

All the data is simulated, so the truth is known. Each trap is tried on several data sets.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

from minirisk import SMOTE, EarlyWarningModel, Pipeline, RandomForestClassifier, explain
from minirisk.datasets import make_company_panel
from minirisk.evaluation import cross_validate, stratified_folds
from minirisk.metrics import roc_auc_score

N_DATA_SETS, N_TREES = (2, 10) if "--quick" in sys.argv else (20, 50)


def forest(seed, sampler=None):
    return RandomForestClassifier(N_TREES, sampler=sampler, random_state=seed)


def noise(seed):
    """400 firms, of which 40 are flagged at random."""
    return make_company_panel(400, 40, n_quarters=1, signal=0, random_state=seed)


def tested_auc(model, X, y, seed, groups=None):
    folds = stratified_folds(y, 3, groups=groups, random_state=seed)
    results = cross_validate({"model": model}, X, y, folds, groups=groups)["model"]
    return np.mean([roc_auc_score(y[fold.rows], fold.probability) for fold in results])


def smote_before_splitting(seed):
    """New rows lie between real ones, so the test rows' relatives are in the training set.
    Put the sampler in a Pipeline, where it sees only the training side."""
    X, y = noise(seed)
    smote = SMOTE(random_state=seed)
    wrong = tested_auc(forest(seed), *smote.fit_resample(X, y), seed)
    right = tested_auc(Pipeline([("smote", smote), ("forest", forest(seed))]), X, y, seed)
    return wrong, right


def out_of_bag_after_smote(seed):
    """The same leak, inside the forest: an out-of-bag row's offspring are in the bag, even
    if only the real rows are scored. Pass sampler=, so that it runs inside each bag."""
    X, y = noise(seed)
    wrong = forest(seed).fit(*SMOTE(random_state=seed).fit_resample(X, y))
    right = forest(seed, SMOTE()).fit(X, y)
    scores = (model.oob_decision_function_[: len(y), 1] for model in (wrong, right))
    return [roc_auc_score(y, np.nan_to_num(score, nan=0.5)) for score in scores]


def splitting_a_panel_by_row(seed):
    """A firm looks like itself a quarter later, so the model has only to recognise it.
    Pass groups=, which keeps each firm on one side."""
    panel = make_company_panel(63, 6, signal=0, random_state=seed)
    return [tested_auc(forest(seed), *panel, seed, groups) for groups in (None, panel.groups)]


def scores_read_as_probabilities(seed):
    """A balanced training set says that half of all firms fail, and the scores rise with it.
    EarlyWarningModel calibrates its scores on rows that it had not seen."""
    X, y = make_company_panel(2400, 120, n_quarters=1, random_state=seed)
    new, old = stratified_folds(y, 4, random_state=seed)[0]
    model = EarlyWarningModel("smote-rf", random_state=seed).fit(X[old], y[old])
    return [m.predict_proba(X[new])[:, 1].mean() for m in (model.model_, model)]


TRAPS = [
    ("SMOTE before splitting", smote_before_splitting, "AUC on noise", 0.5),
    ("Out of bag after SMOTE", out_of_bag_after_smote, "out-of-bag AUC on noise", 0.5),
    ("Splitting a panel by row", splitting_a_panel_by_row, "AUC on randomly flagged firms", 0.5),
    ("Scores as probabilities", scores_read_as_probabilities, "mean predicted risk", 0.05),
]

figure, axes = plt.subplots(1, 4, figsize=(11, 3.3), layout="constrained")
print(f"Each figure is the mean (and range) over {N_DATA_SETS} simulated data sets.")
for (title, trap, measure, truth), ax in zip(TRAPS, axes):
    results = np.transpose([trap(seed) for seed in range(N_DATA_SETS)])
    cells = [f"{r.mean():.3f} ({r.min():.3f} to {r.max():.3f})" for r in results]
    print(f"\n{title}\n    {trap.__doc__}\n")
    print(explain.format_table(["", "wrong", "right", "truth"], [[measure, *cells, truth]]))
    for place, values in enumerate(results):
        spread = place + np.linspace(-0.2, 0.2, len(values))
        ax.scatter(spread, values, s=16, **explain.class_style(1 - place))
    ax.axhline(truth, color="black", linestyle=":", label="truth")
    ax.set(xticks=[0, 1], xticklabels=["wrong", "right"], xlim=(-0.6, 1.6), ylim=(0, 2.1 * truth))
    explain.finish(ax, "", measure).set_title(title, size="medium")
axes[-1].set_ylim(0, 0.2)
figure.suptitle("Four traps. Each mark is one simulated data set")
print("\nSaved", explain.save_figure(axes[0], "figures/07_traps.png", dpi=100))
