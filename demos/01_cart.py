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

firms = make_company_panel(100, 25, n_quarters=1, random_state=0)
names = ["net_profit_margin", "debt_to_assets"]
X = firms.data[:, [firms.feature_names.index(name) for name in names]]
y = firms.target
words = {"names": names, "classes": ["safe", "risky"]}
small = DecisionTreeClassifier(max_depth=2).fit(X, y)

figure, (root, child, leaves) = plt.subplots(1, 3, figsize=(13, 4.6), layout="constrained")
explain.plot_split(small, X, y, node=0, ax=root, **words)
explain.plot_split(small, X, y, node=1, ax=child, **words)
explain.plot_regions(small, X, y, ax=leaves, **words).set_title("The leaves, at depth 2")
figure.suptitle("Simulated firms. The root takes the highest gain, and so does each child")
explain.share_legend(root)
print("\nSaved", explain.save_figure(root, "figures/01_splits.png", dpi=80))

full = DecisionTreeClassifier().fit(X, y)
path = full.cost_complexity_pruning_path(X, y)
pruned = DecisionTreeClassifier(ccp_alpha=0.02).fit(X, y)

print(f"\nOn 100 simulated firms the tree needs {full.get_n_leaves()} leaves to be pure.")
print("Charging alpha for each leaf cuts it back. These are the last subtrees on the way:\n")
print(explain.pruning_text(path._make(column[-6:] for column in path)))
print(f"\nAt alpha = {pruned.ccp_alpha}, {pruned.get_n_leaves()} leaves are left.\n")

_, (before, prices, after) = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
explain.plot_regions(full, X, y, ax=before, **words).set_title("Unpruned (simulated firms)")
explain.plot_pruning_path(path, ax=prices).set_title("Pruning path")
explain.plot_regions(pruned, X, y, ax=after, **words).set_title(f"α = {pruned.ccp_alpha}")
explain.share_legend(before)
print("Saved", explain.save_figure(before, "figures/01_pruning.png"))
print("Saved", explain.save_figure(explain.plot_tree(pruned, **words), "figures/01_tree.png"))
