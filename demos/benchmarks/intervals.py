"""How often do the 95% intervals hold the truth? A simulation in which the truth is known.

    python demos/benchmarks/intervals.py [--tables N]

Each simulated table has six columns, and a tenth of its firms are risky. In a panel each firm has
four rows, which are much alike. Two models are cross-validated as `minirisk train` would. A model's
true AUC is that of its folds' fits on 5,000 new firms, or exactly 0.5 where there is no signal.
"""

import argparse
from functools import partial
from itertools import product

import numpy as np

from minirisk import LogisticRegression, RandomForestClassifier, clone
from minirisk.estimators.parallel import process_pool
from minirisk.evaluation import Predictions, stratified_folds, summarise
from minirisk.metrics import roc_auc_score
from minirisk.output.text import format_table

MODELS = {"logistic": LogisticRegression(), "forest": RandomForestClassifier(20)}
SIGNALS = {"none": 0.0, "weak": 0.3, "strong": 0.8}  # how far risky firms' columns are shifted


def simulate(rng, n_rows, rows_per_firm, signal):
    n_firms = n_rows // rows_per_firm
    firms = np.arange(n_firms).repeat(rows_per_firm)
    y = (firms < n_firms / 10).astype(int)
    X = 0.8 * rng.normal(size=(n_firms, 6))[firms] + 0.6 * rng.normal(size=(n_rows, 6))
    return X + signal * y[:, None], y, firms


def one_table(n_rows, rows_per_firm, signal, number):
    """Whether each of three intervals holds its truth; and the forest's KS and PR-AUC."""
    rng = np.random.default_rng([number, n_rows, rows_per_firm, round(100 * signal)])
    X, y, firms = simulate(rng, n_rows, rows_per_firm, signal)
    X_new, y_new, _ = simulate(rng, 5000, 1, signal)
    repeats = min(max(2000 // n_rows, 1), 5)
    folds = stratified_folds(y, 5, groups=firms, repeats=repeats, random_state=rng)
    predictions, truth = {}, {}
    for name, model in MODELS.items():
        predictions[name], new_aucs = [], []
        for train, test in folds:
            fitted = clone(model, rng).fit(X[train], y[train])
            risk = fitted.predict_proba(X[test])[:, 1]
            predictions[name].append(Predictions(test, risk, risk > 0.5, 0.5, None, None))
            if signal and len(new_aucs) < 5:
                new_aucs.append(roc_auc_score(y_new, fitted.predict_proba(X_new)[:, 1]))
        truth[name] = np.mean(new_aucs) if signal else 0.5
    found = summarise(predictions, y, groups=firms, random_state=rng)
    checks = [(found[name].metrics["auc"], truth[name]) for name in MODELS]
    checks.append((found["forest"].differences["auc"], truth["forest"] - truth["logistic"]))
    holds = [estimate.low <= true <= estimate.high for estimate, true in checks]
    return [*holds, found["forest"].metrics["ks"].value, found["forest"].metrics["pr_auc"].value]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=400, help="for each line; default: 400")
    n_tables = parser.parse_args().tables
    lines = []
    with process_pool(None) as pool:
        for n_rows, per_firm, signal in product((200, 600, 2000), (1, 4), SIGNALS):
            job = partial(one_table, n_rows, per_firm, SIGNALS[signal])
            results = list((pool.map if pool else map)(job, range(n_tables)))
            *shares, ks, pr_auc = np.mean(results, axis=0)
            on_noise = [f"{ks:z.3f}", f"{pr_auc:.3f}"] if signal == "none" else ["", ""]
            lines.append([n_rows, per_firm, signal, *(f"{s:.1%}" for s in shares), *on_noise])
    header = ["rows", "rows a firm", "signal", *MODELS, "difference", "KS", "PR-AUC"]
    print(format_table(header, lines))


if __name__ == "__main__":
    main()
