"""The weighted forest: a tree's vote counts by its out-of-bag kappa. See docs/algorithms/forest.md.

python demos/02_weighted_forest.py [--quick]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

from minirisk import WeightedRandomForestClassifier, explain, oob_errors
from minirisk.datasets import load_german_credit, make_company_panel

N_TREES = 30 if "--quick" in sys.argv else 300

X, y = make_company_panel(31, 10, n_quarters=1, random_state=0)
forest = WeightedRandomForestClassifier(7, random_state=0).fit(X[1:], y[1:])

print("Seven trees on 30 simulated firms. Each draws 30 rows with replacement, and is then")
print("tested on the rows that it missed. Its weight is ln((1 + kappa) / (1 - kappa)).\n")
print(explain.bag_text(forest, tree=0))
print("\nThe same for all seven. A tree no better than chance gets no vote.\n")
print(explain.forest_text(forest))
print(f"\nThey vote on one more firm, whose true class is {y[0]}:\n")
print(explain.vote_text(forest, X[0]))
print("These seven are", "right." if forest.predict(X[:1])[0] == y[0] else "wrong about it.")

firms = make_company_panel(100, 25, n_quarters=1, random_state=0)
names = ["net_profit_margin", "debt_to_assets"]
X = firms.data[:, [firms.feature_names.index(name) for name in names]]
y = firms.target
words = {"names": names, "classes": ["safe", "risky"]}
forest = WeightedRandomForestClassifier(N_TREES, random_state=0).fit(X, y)
figure, axes = plt.subplots(1, 3, figsize=(13, 4.6), sharey=True, layout="constrained")
for tree, ax in enumerate(axes[:2]):
    explain.plot_bag(forest, X, y, tree, ax=ax, **words)
    kappa = forest.tree_kappas_[tree]
    ax.set_title(f"Tree {tree}: kappa {kappa:.2f}, weight {forest.tree_weights_[tree]:.2f}")
explain.plot_risk(forest, X, y, ax=axes[2], **words).set_title(f"The vote of {N_TREES} trees")
figure.suptitle("Simulated firms. A row that a bag drew more often has a larger mark")
explain.share_legend(axes[0])
print("\nSaved", explain.save_figure(axes[0], "figures/02_vote.png", dpi=80))

X, y = load_german_credit()
forest = WeightedRandomForestClassifier(N_TREES, random_state=0).fit(X, y)
low, high = np.quantile(forest.tree_weights_, [0.25, 0.75])
print(f"\nOn 1,000 real German loans, the middle half of {N_TREES} trees weigh from {low:.2f}")
print(f"to {high:.2f}. The more alike the weights, the less the weighting can change a vote.\n")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
explain.plot_vote_weights(forest.tree_kappas_, ax=left)
left.set_title("German credit: the trees' weights")
explain.plot_oob_errors(oob_errors(forest, X, y), ["good", "bad"], ax=right)
right.set_title("The rarer class is the one that is missed")
print("Saved", explain.save_figure(left, "figures/02_forest.png"))
