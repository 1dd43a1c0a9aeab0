"""PCA: turn the axes to where the variance is. See docs/algorithms/pca.md.

python demos/05_pca.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt
import numpy as np

from minirisk import PCA, StandardScaler, explain
from minirisk.datasets import load_wine

x = [2.5, 0.5, 2.2, 1.9, 3.1, 2.3, 2.0, 1.0, 1.5, 1.1]
y = [2.4, 0.7, 2.9, 2.2, 3.0, 2.7, 1.6, 1.1, 1.6, 0.9]
points = np.column_stack([x, y])
small = PCA().fit(points)

print("The ten points of L. Smith's tutorial. The axes are the covariance matrix's eigenvectors,")
print("and each eigenvalue is the variance along its axis.\n")
print(explain.pca_text(small, points, names=["x", "y"]))

_, axes = plt.subplots(1, 3, figsize=(12, 4.3), layout="constrained")
lines = {"Along x": [1, 0], "Axis 1": small.components_[0], "Axis 2": small.components_[1]}
for (title, direction), ax in zip(lines.items(), axes):
    variance = np.var(points @ direction, ddof=1)
    explain.plot_direction(points, direction, names=["x", "y"], ax=ax)
    ax.set_title(f"{title}: variance {variance:.3f}")
explain.share_legend(ax)
print("\nSaved", explain.save_figure(ax, "figures/05_directions.png", dpi=85))

wine = load_wine()
standard = StandardScaler().fit_transform(wine.data)
raw = PCA().fit(wine.data)
scaled = PCA().fit(standard)
loudest = wine.feature_names[raw.components_[0].argmax()]

print("\nUnits matter. In the 13 raw columns of the wine data, the first axis holds")
print(f"{raw.explained_variance_ratio_[0]:.1%} of the variance, and is little more than {loudest},")
print("the column with the largest numbers. Once each column is standardised it holds")
print(f"{scaled.explained_variance_ratio_[0]:.1%}, and 95% takes", end=" ")
print(f"{PCA(0.95).fit(standard).n_components_} components.\n")

_, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
explain.plot_principal_axes(small, points, names=["x", "y"], ax=axes[0, 0]).set_title("Ten points")
explain.plot_scree(scaled, ax=axes[0, 1]).set_title("Wine, standardised")
explain.plot_projection(raw, *wine, ax=axes[1, 0]).set_title("Wine, in its own units")
explain.plot_projection(scaled, standard, wine.target, ax=axes[1, 1])
axes[1, 1].set_title("Wine, standardised")
print("Saved", explain.save_figure(axes[0, 0], "figures/05_pca.png"))
