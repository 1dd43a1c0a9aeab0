"""Grey relational analysis: grade by closeness to a reference. See docs/algorithms/grey.md.

python demos/06_grey.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt
import numpy as np

from minirisk import GreyRelationalSelector, explain, grey_relational_analysis
from minirisk.datasets import make_company_panel

X, names = [[2, 10], [4, 50], [10, 20]], ["profit", "debt"]
print("Three made-up firms against an ideal one, which has the most profit and the least debt.")
print("With rho = 0.5, a coefficient here is (0 + 0.5) / (difference + 0.5).\n")
print(explain.grey_text(grey_relational_analysis(X, cost=[1]), names=names, firms="ABC"))

firms = make_company_panel(1000, 100, n_quarters=1, random_state=0)
noise = np.random.default_rng(1).lognormal(size=1000)
X, names = np.column_stack([firms.data, -noise]), [*firms.feature_names, "PURE NOISE"]
cost = [names.index("debt_to_assets"), names.index("equity_multiplier")]

print("\nCan the grades pick indicators? To 27 ratios of 1,000 simulated firms we add a column of")
print("noise, skewed so that most of its values lie near its maximum. Its rank (1 is best):\n")
_, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
for reference, ax in zip(["ideal", "label"], axes):
    selector = GreyRelationalSelector(reference=reference, cost=cost).fit(X, firms.target)
    print(f"  {selector.ranking_.tolist().index(27) + 1} of 28 with reference={reference!r}")
    explain.plot_ranking(selector.grades_, "grey grade", names=names, ax=ax)
    ax.set_title(f"Against the {reference} (simulated firms)")

print("\nThe ideal sequence never sees the label, so it cannot tell a warning sign from a skew.\n")
print("Saved", explain.save_figure(ax, "figures/06_grey.png"))
