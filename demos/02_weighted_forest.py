"""The weighted forest: a tree's vote counts by its out-of-bag kappa. See docs/algorithms/forest.md.

python demos/02_weighted_forest.py [--quick]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

from minirisk import WeightedRandomForestClassifier, explain, oob_errors
from minirisk.datasets import load_german_credit, make_company_panel
from minirisk.textbook.forest import kappa_weights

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

X, y = load_german_credit()
forest = WeightedRandomForestClassifier(N_TREES, random_state=0).fit(X, y)
kappas, weights = forest.tree_kappas_, forest.tree_weights_
low, high = np.quantile(weights, [0.25, 0.75])
print(f"\nOn 1,000 real German loans, the middle half of {N_TREES} trees weigh from {low:.2f}")
print(f"to {high:.2f}. The more alike the weights, the less the weighting can change a vote.\n")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
grid = np.linspace(-0.2, 0.9, 111)
left.plot(grid, kappa_weights(grid), color=explain.COLOURS[0], label="the rule")
left.scatter(kappas, weights, s=14, zorder=3, label="the trees", **explain.class_style(1))
explain.finish(left, "out-of-bag kappa", "vote weight", "German credit: the trees' weights")
explain.plot_oob_errors(oob_errors(forest, X, y), ["good", "bad"], ax=right)
right.set_title("The rarer class is the one that is missed")
print("Saved", explain.save_figure(left, "figures/02_forest.png"))
