"""Grey relational analysis: grade by closeness to a reference. See docs/algorithms/grey.md.

python demos/06_grey.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt
import numpy as np

from minirisk import GreyRelationalSelector, explain, grey_relational_analysis
from minirisk.datasets import make_company_panel

names = ["profit", "debt"]
analysis = grey_relational_analysis([[2, 10], [4, 50], [10, 20]], cost=[1])
print("Three made-up firms against an ideal one, which has the most profit and the least debt.")
print("With rho = 0.5, a coefficient here is (0 + 0.5) / (difference + 0.5).\n")
print(explain.grey_text(analysis, names=names, firms="ABC"))

_, (first, second, third) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
explain.plot_grey_differences(analysis, names=names, firms="ABC", ax=first)
explain.plot_grey_coefficients(analysis, names=names, ax=second)
explain.plot_ranking(analysis.firm_grades, "grade", names="ABC", ax=third)
first.set_title("1. Each cell's difference from the ideal")
second.set_title("2. From difference to closeness")
third.set_title("3. Each firm's mean closeness")
explain.share_legend(first)
print("\nSaved", explain.save_figure(first, "figures/06_closeness.png", dpi=85))

firms = make_company_panel(1000, 100, n_quarters=1, random_state=0)
noise = np.random.default_rng(1).lognormal(size=1000)
X = np.column_stack([firms.data, -noise])
names = [*firms.feature_names, "PURE NOISE"]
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
