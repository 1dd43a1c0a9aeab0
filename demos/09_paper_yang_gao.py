"""The experiments of Yang & Gao (2021), rerun with each stage left out. See docs/papers.md.

python demos/09_paper_yang_gao.py [--quick]

Their data is private, and the balance, selection rule and imbalance rate are our reconstructions.
Brackets hold 95% bootstrap intervals. A difference is paired: both models met the same splits.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import minirisk as mr
from minirisk import datasets, explain, metrics
from minirisk.evaluation import cross_validate, stratified_folds, summarise

QUICK = "--quick" in sys.argv
N_REPEATS, N_FOLDS, N_ROUNDS, N_RESAMPLES = (2, 2, 5, 20) if QUICK else (5, 4, 50, 500)
TABLES = {
    "German credit": datasets.load_german_credit(),
    "simulated firms": datasets.make_company_panel(1000, 50, n_quarters=1, random_state=0),
}


def imbalance_rates():
    print("1. Figure 3: the imbalance rate, (larger - smaller) / larger, over 20 draws.\n")
    rows, rng = [], np.random.default_rng(0)
    for name, (X, y) in {**TABLES, "vehicle0": datasets.load_vehicle0()}.items():
        rows.append([name, f"{metrics.imbalance_rate(y):.1%}"])
        for sampler in mr.RandomBalance, mr.AdaptiveRandomBalance:
            draws = (sampler(random_state=rng).fit_resample(X, y)[1] for _ in range(20))
            rates = [metrics.imbalance_rate(labels) for labels in draws]
            rows[-1].append(f"{min(rates):.1%} to {max(rates):.1%}")
    print(explain.format_table(["", "as given", "random balance", "adaptive"], rows))
    print("\nThe adaptive sampler draws only rates under 5%, so this is true by construction.")


def variants():
    """The three stages; then each left out; then the selector that looks at the label."""
    balance = "balance", mr.AdaptiveRandomBalance(categorical_features="binary")
    grey = "grey", mr.GreyRelationalSelector(reference="ideal")
    boost = "boost", mr.BoostedTreesClassifier(n_estimators=N_ROUNDS)
    stages = {
        "all three stages": [balance, grey, boost],
        "no balance": [grey, boost],
        "no selection": [balance, boost],
        "one tree, no boosting": [balance, grey, ("tree", mr.DecisionTreeClassifier(max_depth=6))],
        "boosting alone": [boost],
        "selection by label": [balance, ("grey", mr.GreyRelationalSelector()), boost],
    }
    return {name: mr.Pipeline(steps) for name, steps in stages.items()}


def repetitions(X, y):
    """Each variant's predictions, a list of folds for each repetition of cross-validation."""
    rng = np.random.default_rng(0)
    for _ in range(N_REPEATS):
        models = {name: mr.clone(model, rng) for name, model in variants().items()}
        yield cross_validate(models, X, y, stratified_folds(y, N_FOLDS, random_state=rng))


def pooled(folds, field):
    return np.concatenate([getattr(fold, field) for fold in folds])


def compare(title, X, y, kappa_ax, roc_ax):
    runs = list(repetitions(X, y))
    results = {name: [fold for run in runs for fold in run[name]] for name in runs[0]}
    found = summarise(results, y, n_resamples=N_RESAMPLES, random_state=0)
    print(f"\n{title}\n{explain.summary_text(found, ['kappa', 'auc'])}")
    print("minus all three stages")
    print(explain.summary_text(found, ["kappa", "auc"], differences=True))

    numbers = range(1, N_REPEATS + 1)
    for i, name in enumerate(results):
        pairs = ((y[pooled(run[name], "rows")], pooled(run[name], "warning")) for run in runs)
        kappas = [metrics.cohen_kappa_score(*pair) for pair in pairs]
        kappa_ax.plot(numbers, kappas, **explain.class_style(i))
    explain.finish(kappa_ax, "repetition", "kappa", title).set_xticks(numbers)
    scores = {name: pooled(folds, "probability") for name, folds in results.items()}
    explain.plot_roc(y[pooled(results["boosting alone"], "rows")], scores, ax=roc_ax)
    roc_ax.set_title(f"{title}, all folds pooled")


imbalance_rates()
print("\n2. Table 1 and figure 4: kappa at a threshold of 0.5, and the ROC curve.")
_, axes = plt.subplots(2, 2, figsize=(10, 8), layout="constrained")
for (title, (X, y)), row in zip(TABLES.items(), axes):
    compare(title, X, y, *row)
print("\nSaved", explain.save_figure(axes[0, 0], "figures/09_kappa_and_roc.png"))
