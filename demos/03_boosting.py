"""Boosting: each tree steps down a parabola fitted to the loss. See docs/algorithms/boosting.md.

python demos/03_boosting.py [--quick]
"""

import sys

import matplotlib.pyplot as plt

from minirisk import BoostedTreesClassifier, BoostedTreesRegressor, LogisticLoss, explain
from minirisk.datasets import load_german_credit, make_company_panel
from minirisk.evaluation import stratified_folds

N_ROUNDS = 40 if "--quick" in sys.argv else 200

dose, effect = [[10], [20], [25], [35]], [-10, 7, 8, -7]
model = BoostedTreesRegressor(max_depth=2, base_score=0.5, learning_rate=0.3, reg_lambda=1)

print("StatQuest's four doses, under squared loss: g = margin - y and h = 1. A node adds them up")
print("to G and H, and its weight is -G / (H + 1). Each margin moves by 0.3 of its leaf's.")
print("A * marks the side that a missing value would take.\n")
print(explain.rounds_text(model, dose, effect, n_rounds=2, names=["dose"]))

firms = make_company_panel(100, 25, n_quarters=1, random_state=0)
names = ["net_profit_margin", "debt_to_assets"]
X = firms.data[:, [firms.feature_names.index(name) for name in names]]
y = firms.target
words = {"names": names, "classes": ["safe", "risky"]}
figure, axes = plt.subplots(2, 3, figsize=(12, 7), sharex=True, sharey=True, layout="constrained")
for n_rounds, (above, below) in zip([1, 2, 10], axes.T):
    model = BoostedTreesClassifier(n_estimators=n_rounds, max_depth=2, learning_rate=0.5)
    model.set_params(base_score=0.5).fit(X, y)
    explain.plot_round(model, X, y, tree=n_rounds - 1, ax=above, **words)
    above.set_title(f"Round {n_rounds}: the leaves' weights")
    explain.plot_risk(model, X, y, ax=below, **words).set_title(f"The risk after round {n_rounds}")
    above.label_outer()
    below.label_outer()
figure.suptitle("Simulated firms. In the upper row, a mark's area shows the size of its gradient")
explain.share_legend(above)
print("\nSaved", explain.save_figure(above, "figures/03_rounds.png", dpi=70))

X, y = load_german_credit()
train, test = stratified_folds(y, 4, random_state=0)[0]
model = BoostedTreesClassifier(n_estimators=N_ROUNDS, max_depth=3, learning_rate=0.2)
model.fit(X[train], y[train], eval_set=[(X[train], y[train]), (X[test], y[test])])
seen, unseen = model.eval_losses_

print(f"\nOn German credit the training loss falls from {seen[0]:.3f} to {seen[-1]:.3f}.")
print(f"On held-out loans it is lowest, {unseen.min():.3f}, after round {unseen.argmin() + 1},")
print(f"and ends at {unseen[-1]:.3f}. early_stopping_rounds keeps only the rounds that help.\n")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
explain.plot_taylor(LogisticLoss(), y=[1, 1, 1, 0], margin=-1.0, ax=left)
left.set_title("Logistic loss: 3 risky rows and 1 safe, at margin -1")
explain.plot_learning_curves(model, ["training loans", "held-out loans"], ax=right)
right.set_title("German credit")
right.legend(loc="center right")
print("Saved", explain.save_figure(left, "figures/03_boosting.png"))
