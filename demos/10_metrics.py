"""Metrics: why accuracy misleads when failures are rare. See docs/algorithms/metrics.md.

python demos/10_metrics.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt
import numpy as np

from minirisk import LogisticRegression, StandardScaler, explain, metrics
from minirisk.datasets import make_company_panel

CLASSES = ["safe", "risky"]

print("Of 100 made-up firms, 5 fail. A model that never warns is 95% accurate, but so is a blind")
print("guesser who never says 'risky'. Kappa counts only what goes beyond the guesser.\n")
print(explain.kappa_text([[95, 0], [5, 0]], CLASSES))
print("\nThis one catches 4 of the 5, with 6 false alarms. It is less accurate, but useful.\n")
print(explain.kappa_text([[89, 6], [1, 4]], CLASSES))

firms = make_company_panel(600, 60, n_quarters=1, random_state=0)
names = ["net_profit_margin", "debt_to_assets"]
X = firms.data[:, [firms.feature_names.index(name) for name in names]]
scaler = StandardScaler().fit(X[:300])
model = LogisticRegression().fit(scaler.transform(X[:300]), firms.target[:300])
scores = model.predict_proba(scaler.transform(X[300:]))[:, 1]
y = firms.target[300:]


def matrix_at(threshold):
    return metrics.confusion_matrix(y, (scores >= threshold).astype(int))


figures = {
    "accuracy": metrics.accuracy,
    "recall": metrics.recall,
    "kappa": metrics.kappa,
    "G-mean": metrics.g_mean,
}
rows = []
for threshold in (1.0, 0.5, 0.2, 0.1, 0.05, 0.0):
    matrix = matrix_at(threshold)
    false_alarms, caught = matrix[:, 1]
    rows.append([threshold, caught, false_alarms, *(f(matrix) for f in figures.values())])

print(f"\nA model scores {len(y)} simulated firms that it has not seen, of which {y.sum()} fail.")
print("Each threshold gives another confusion matrix, and another point of the ROC curve.\n")
print(explain.format_table(["threshold", "caught", "false alarms", *figures], rows))

auc = metrics.roc_auc_score(y, scores)
in_order = scores[y == 1, None] > scores[y == 0]
print(f"\nThe area under that curve is {auc:.4f}. Of the {in_order.size:,} pairs of a risky and")
print(f"a safe firm, {in_order.sum():,} are in the right order. That is {in_order.mean():.4f} too.")

_, (bands, roc, curves) = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
explain.plot_scores(y, scores, threshold=0.2, classes=CLASSES, ax=bands)
bands.set_title("A threshold of 0.2 (simulated firms)")
explain.plot_roc(y, {f"AUC {auc:.2f}": scores}, area=True, ax=roc)
matrix = matrix_at(0.2)
point = 1 - metrics.specificity(matrix), metrics.recall(matrix)
roc.plot(*point, "o", color="black", markersize=8, label="threshold 0.2")
roc.legend(loc="lower right")
roc.set_title("All the thresholds: the ROC curve")
thresholds = np.linspace(0, 1, 101)
matrices = [matrix_at(threshold) for threshold in thresholds]
by_threshold = {name: figure(matrices) for name, figure in figures.items()}
explain.plot_curves(thresholds, by_threshold, "threshold", "", ax=curves)
curves.set_title("Accuracy stays high when nothing is caught")
print("\nSaved", explain.save_figure(bands, "figures/10_metrics.png", dpi=80))
