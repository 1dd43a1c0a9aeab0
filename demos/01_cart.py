"""CART: try every split, keep the best, and repeat. See docs/algorithms/cart.md.

python demos/01_cart.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt

from minirisk import DecisionTreeClassifier, explain
from minirisk.datasets import make_company_panel

X = [[1, 1], [2, 2], [1, 3], [2, 4], [1, 5], [2, 6]]
y = ["ok", "ok", "ok", "risky", "ok", "risky"]
names = ["loans", "debt"]
tree = DecisionTreeClassifier().fit(X, y)

print("Six made-up firms. A node's Gini score is (sum of squared class counts) / rows.")
print("A split gains its children's scores minus its own. These are all the root's choices:\n")
print(explain.splits_text(tree, X, y, names=names))
print("\nTwo tie, and the earlier column wins. Its right child is split in the same way:\n")
print(explain.splits_text(tree, X, y, node=2, names=names))
print("\nNow every leaf is pure. A * marks where a missing value would go.\n")
print(explain.tree_text(tree, names=names))
print("\nA new firm with 2 loans and a debt of 5 takes this path:\n")
print(explain.path_text(tree, [2, 5], names=names))

firms = make_company_panel(200, 40, n_quarters=1, random_state=0)
names = ["net_profit_margin", "debt_to_assets"]
X, y = firms.data[:, [firms.feature_names.index(name) for name in names]], firms.target
full = DecisionTreeClassifier().fit(X, y)
path = full.cost_complexity_pruning_path(X, y)
pruned = DecisionTreeClassifier(ccp_alpha=0.009).fit(X, y)

print(f"\nOn 200 simulated firms the tree needs {full.get_n_leaves()} leaves to be pure.")
print("Charging alpha for each leaf cuts it back. These are the last subtrees on the way:\n")
print(explain.pruning_text(path._make(column[-6:] for column in path)))
print(f"\nAt alpha = {pruned.ccp_alpha}, {pruned.get_n_leaves()} leaves are left.\n")

_, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
explain.plot_regions(full, X, y, names=names, ax=axes[0]).set_title("Unpruned (simulated firms)")
explain.plot_pruning_path(path, ax=axes[1]).set_title("Pruning path")
explain.plot_regions(pruned, X, y, names=names, ax=axes[2]).set_title(f"α = {pruned.ccp_alpha}")
for ax in axes[::2]:
    ax.legend(loc="lower left")
print("Saved", explain.save_figure(axes[0], "figures/01_pruning.png"))
print("Saved", explain.save_figure(explain.plot_tree(pruned, names=names), "figures/01_tree.png"))
