"""The SMOTE family: one interpolation, many choices of seed. See docs/algorithms/sampling.md.

python demos/04_smote.py [--quick]        (it is quick either way)
"""

import matplotlib.pyplot as plt
import numpy as np

from minirisk import (
    ADASYN,
    PCASMOTE,
    SMOTE,
    AdaptiveRandomBalance,
    BorderlineSMOTE,
    WeightedSMOTE,
    explain,
)

X = [[0], [1], [2], [3], [10]] + [[50]] * 15
y = [1] * 5 + [0] * 15
sampler = WeightedSMOTE(k_neighbors=2, standardize=False, random_state=0)

print("Five risky firms at 0, 1, 2, 3 and 10 need 10 new rows to match 15 safe ones. D is a row's")
print("summed distance to the other four. The further D is from typical, the more it seeds.\n")
print(explain.seed_weights_text(sampler, X, y))
print("\nEach new row is seed + u * (partner - seed), with a partner from the 2 nearest:\n")
print(explain.new_rows_text(sampler, X, y, names=["new row"]))

rng = np.random.default_rng(0)
X = np.vstack([rng.normal(0, 1, (80, 2)), rng.normal(1.8, 0.9, (14, 2))])
y = np.repeat([0, 1], [80, 14])
samplers = [
    SMOTE(),
    WeightedSMOTE(),
    PCASMOTE(n_components=1),  # by default it would keep both components, and equal SMOTE
    BorderlineSMOTE(),
    ADASYN(),
    AdaptiveRandomBalance(),
]

figure, axes = plt.subplots(2, 3, figsize=(11, 7), sharex=True, sharey=True, layout="constrained")
rows = []
for sampler, ax in zip(samplers, axes.flat):
    title = repr(sampler)
    sampler.set_params(random_state=0).fit(X, y)
    made = np.bincount(sampler.seeds_)
    rows.append([title, made.sum(), np.count_nonzero(made), made.max()])
    words = {"names": ["ratio 1", "ratio 2"], "classes": ["safe", "risky"]}
    explain.plot_resampling(sampler, X, y, ax=ax, **words).set_title(title)
    ax.label_outer()
ax.set(xlim=(-0.8, 3.8), ylim=(-0.6, 3.5))  # the corner where the risky firms are
explain.share_legend(ax)
figure.suptitle("Six samplers on the same simulated firms. A ring's area shows a seed's weight")

print("\nOn 14 risky and 80 safe simulated firms, the variants share out the work differently:\n")
print(explain.format_table(["sampler", "new rows", "seeds used", "most from one seed"], rows))
print("\nSaved", explain.save_figure(ax, "figures/04_smote.png", dpi=72))
