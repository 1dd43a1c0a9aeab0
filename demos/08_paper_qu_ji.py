"""The experiments of Qu & Ji (2025), rerun. See docs/papers.md.

python demos/08_paper_qu_ji.py [--quick]

Brackets hold 95% bootstrap intervals. A difference is paired: both models met the same splits.
"""

import sys
from collections import Counter
from itertools import product

import matplotlib.pyplot as plt
import numpy as np

import minirisk as mr
from minirisk import explain
from minirisk.datasets import load_german_credit, load_glass, load_segment, load_vehicle0, load_wine
from minirisk.evaluation import Fold, cross_validate, stratified_folds, summarise

QUICK = "--quick" in sys.argv
N_SPLITS, N_REPEATS, N_TREES, N_RESAMPLES = (2, 1, 10, 20) if QUICK else (20, 3, 100, 500)
N_FORESTS, TREE_COUNTS = (2, (3, 10)) if QUICK else (5, (5, 10, 25, 50, 100, 200))
PANEL = mr.datasets.make_company_panel(random_state=0)


def forest(*steps, kind=mr.RandomForestClassifier, n_trees=N_TREES, sampler=None):
    """Standardise, run the steps, and grow the paper's forest: hard votes, sqrt(p) features."""
    steps = [mr.StandardScaler(), *steps, kind(n_trees, voting="hard", sampler=sampler)]
    return mr.Pipeline([(type(step).__name__, step) for step in steps])


def random_splits(y, n_train, n_test):
    """Each split draws `n_train[c]` and `n_test[c]` different rows of each class c."""
    rng = np.random.default_rng(0)
    for _ in range(N_SPLITS):
        rows = [rng.permutation(np.flatnonzero(y == c)) for c in (0, 1)]
        train = np.concatenate([rows[c][: n_train[c]] for c in (0, 1)])
        yield Fold(train, np.concatenate([rows[c][-n_test[c] :] for c in (0, 1)]))


def run(models, X, y, folds):
    """Each model's predictions. Its samplers and its forest get new seeds on every fold."""
    rng, results = np.random.default_rng(0), {name: [] for name in models}
    for fold in folds:
        seeded = {name: mr.clone(model, rng) for name, model in models.items()}
        for name, predictions in cross_validate(seeded, X, y, [fold]).items():
            results[name] += predictions
    return results


def summary(results, y, **options):
    return summarise(results, y, n_resamples=N_RESAMPLES, random_state=0, **options)


def report(title, results, y, metrics, baselines=("SMOTE",), groups=None):
    found = summary(results, y, groups=groups)
    print(f"\n{title}\n{explain.summary_text(found, metrics)}")
    for name in baselines:
        paired = summary(results, y, baseline=name, groups=groups)
        print(f"minus {name}\n{explain.summary_text(paired, metrics, differences=True)}")
    return found


def table_1():
    print("1. Table 1 and figure 3: 20 risky and 500 normal training rows become 200 and 270.")
    over = mr.SMOTE(sampling_strategy={1: 200}, standardize=False)
    under = mr.RandomUnderSampler(sampling_strategy={0: 270})
    models = {
        "unbalanced": forest(),
        "SMOTE": forest(over, under),
        "PCA": forest(mr.PCA(0.95)),
        "PCA-SMOTE": forest(mr.PCA(0.95), over, under),
    }
    loans, firms = load_german_credit(), PANEL.groups
    by_firm = stratified_folds(PANEL.target, 3, groups=firms, repeats=N_REPEATS, random_state=0)
    designs = {
        "Simulated panel, by row": (PANEL, random_splits(PANEL.target, (500, 20), (220, 12))),
        "Simulated panel, by firm (only 3 are risky, so intervals are rough)": (
            PANEL,
            by_firm,
        ),
        "German credit": (loans, random_splits(loans.target, (500, 20), (200, 12))),
    }
    for title, (data, folds) in designs.items():
        results = run(models, *data, folds)
        metrics = ["recall", "kappa", "auc"]
        found = report(title, results, data.target, metrics, groups=data.groups)
        for name in ("unbalanced", "SMOTE"):
            cells = (found[name].matrix / len(results[name])).round(2).tolist()
            print(f"mean confusion matrix, {name}: {cells}")


def pca_smote():
    print("\n2. Figure 2: does PCA ahead of SMOTE raise the AUC?")
    smote = mr.SMOTE(standardize=False)
    models = {"raw": forest(), "SMOTE": forest(smote), "PCA-SMOTE": forest(mr.PCA(0.95), smote)}
    tables = {"segment": load_segment(), "glass": load_glass(), "wine": load_wine()}
    for (name, (X, labels)), rare in zip(tables.items(), [1, 3, "C"]):
        y = (labels == rare).astype(int)
        results = run(models, X, y, stratified_folds(y, 5, repeats=N_REPEATS, random_state=0))
        report(f"{name}, class {rare} against the rest", results, y, ["auc"])


def trees_and_importances():
    print(f"\n3. Figure 5 and the importances: mean (range) of {N_FORESTS} forests on the panel.\n")
    (X, y), names = PANEL, PANEL.feature_names
    model = mr.RandomForestClassifier(5 * N_TREES, voting="hard", sampler=mr.SMOTE())
    forests = [mr.clone(model).set_params(random_state=i).fit(X, y) for i in range(N_FORESTS)]
    curves = [mr.oob_errors(each, X, y) for each in forests]
    counts = [n for n in (5, 20, 40, 100, 500) if n <= model.n_estimators]
    errors = np.array([curve.overall for curve in curves]).T[np.subtract(counts, 1)]
    cells = [f"{e.mean():.3f} ({e.min():.3f} to {e.max():.3f})" for e in errors]
    print(explain.format_table(["trees", "out-of-bag error"], zip(counts, cells)))

    importances = {
        "accuracy": [mr.oob_permutation_importance(f, X, y, random_state=0) for f in forests],
        "Gini": [mr.mean_decrease_impurity(f) for f in forests],
    }
    figure, axes = plt.subplots(1, 3, figsize=(14, 4), layout="constrained")
    explain.plot_oob_errors(curves[0], ["normal", "risky"], ax=axes[0]).set_title(
        "The first forest"
    )
    for (kind, values), ax in zip(importances.items(), axes[1:]):
        explain.plot_ranking(
            np.mean(values, axis=0), f"mean decrease in {kind}", names=names, ax=ax
        )
        tops = Counter(names[j] for each in values for j in np.argsort(-each)[:3])
        print(f"\n{explain.format_table([f'top three by {kind}', 'forests'], tops.most_common())}")
    figure.suptitle("Simulated panel, bagged by row, with SMOTE inside each bag")
    print("Saved", explain.save_figure(axes[0], "figures/08_trees_and_importances.png"))


def combinations(n_trees, in_bag=False):
    kinds = {"RF": mr.RandomForestClassifier, "WRF": mr.WeightedRandomForestClassifier}
    samplers, models = {"SM": mr.SMOTE(), "WSM": mr.WeightedSMOTE()}, {}
    for (last, kind), (first, sampler) in product(kinds.items(), samplers.items()):
        before, inside = ([], sampler) if in_bag else ([sampler], None)
        models[f"{first}+{last}"] = forest(*before, kind=kind, n_trees=n_trees, sampler=inside)
    return models


def vehicle0():
    print("\n4. Figures 6 and 7: (weighted) SMOTE and the (weighted) forest on vehicle0.")
    X, y = load_vehicle0()
    n_test = np.round(0.3 * np.bincount(y)).astype(int)
    folds = list(random_splits(y, np.bincount(y) - n_test, n_test))
    by_count = {n: run(combinations(n), X, y, folds) for n in TREE_COUNTS}
    orders = {
        "first, as in the paper": by_count[N_TREES],
        "inside each bag": run(combinations(N_TREES, in_bag=True), X, y, folds),
    }
    for order, results in orders.items():
        title = f"{N_TREES} trees, resampled {order}"
        report(title, results, y, ["recall", "g_mean"], baselines=["SM+RF", "WSM+RF"])
    plot_against_trees([summary(results, y) for results in by_count.values()])


def plot_against_trees(summaries):
    _, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for metric, label, ax in zip(["recall", "g_mean"], ["recall of vans", "G-mean"], axes):
        for i, name in enumerate(summaries[0]):
            value, low, high = np.transpose([each[name].metrics[metric] for each in summaries])
            x = np.multiply(TREE_COUNTS, 1.06 ** (i - 1.5))  # side by side, so that the bars show
            ax.plot(x, value, linewidth=1, label=name, **explain.class_style(i))
            ax.vlines(x, low, high, linewidth=1, color=explain.COLOURS[i])
        ax.set_xscale("log")
        ax.set_xticks(TREE_COUNTS, TREE_COUNTS)
        explain.finish(ax, "trees", label, "vehicle0, with 95% intervals").legend(loc="lower right")
    print("Saved", explain.save_figure(axes[0], "figures/08_vehicle0.png"))


table_1()
pca_smote()
trees_and_importances()
vehicle0()
