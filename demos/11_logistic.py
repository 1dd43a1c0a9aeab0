"""Logistic regression: Newton's method, one step at a time. See docs/algorithms/logistic.md.

python demos/11_logistic.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt
import numpy as np

from minirisk import LogisticRegression, explain
from minirisk.datasets import make_company_panel
from minirisk.textbook import logistic

firms = make_company_panel(150, 35, n_quarters=1, signal=2, random_state=0)
names = ["net_profit_margin", "debt_to_assets"]
X = 100 * firms.data[:, [firms.feature_names.index(name) for name in names]]
y = firms.target
profit = X[:, :1]

print("150 simulated firms, and one column: the profit margin in per cent. Each Newton step fits a")
print("parabola to the summed log-loss, and jumps to its bottom. A few steps are enough.\n")
betas = [logistic.fit(profit, y, C=np.inf, n_steps=n_steps) for n_steps in range(7)]
losses = [logistic.log_loss(y, logistic.with_intercept(profit) @ beta).sum() for beta in betas]
rows = [[step, *beta, loss] for step, (beta, loss) in enumerate(zip(betas, losses))]
print(explain.format_table(["step", "coefficient", "intercept", "summed loss"], rows))

model = LogisticRegression(C=np.inf).fit(X, y)
(coefficients,) = model.coef_
(errors,) = model.standard_errors_
print("\nNow both columns. One more point of a column multiplies the odds of failure by")
print("e^coefficient. A coefficient within two standard errors of 0 may be only luck.\n")
rows = zip(names, coefficients, errors, np.exp(coefficients))
print(explain.format_table(["column", "coefficient", "standard error", "odds ratio"], rows))

_, (curves, descent, plane) = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
grid = np.linspace(profit.min(), profit.max(), 100)
for step, dashes in [(0, ":"), (1, "-."), (2, "--"), (6, "-")]:
    risks = logistic.predict_proba(betas[step], grid[:, None])
    curves.plot(grid, risks, dashes, color="black", linewidth=1.2, label=f"step {step}")
for label in (0, 1):
    curves.scatter(profit[y == label], y[y == label], s=16, alpha=0.6, **explain.class_style(label))
explain.finish(curves, f"{names[0]} (%)", "risk", "One column (simulated firms)")
explain.plot_curves(np.arange(len(losses)), {"summed log-loss": losses}, "step", "", ax=descent)
descent.set_title("Newton's method needs few steps")
words = {"names": [f"{name} (%)" for name in names], "classes": ["safe", "risky"]}
explain.plot_risk(model, X, y, threshold=0.5, ax=plane, **words)
plane.set_title("Two columns: the border is a line")
print("\nSaved", explain.save_figure(curves, "figures/11_logistic.png", dpi=80))
