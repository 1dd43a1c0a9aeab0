"""Run a sampler inside each bag.

Resampling before bagging would put near copies of out-of-bag rows into the bags, and the forest's
estimate of its own error would then look excellent even on pure noise.
"""

from typing import Any

import numpy as np

from minirisk.arrays import Array, Floats, Ints
from minirisk.base import clone


def resample_bags(
    sampler: Any, X: Floats, y: Ints, classes: Array, counts: Ints, rng: np.random.Generator
) -> tuple[Floats, Ints, tuple[Ints, Ints, Ints]]:
    """A table of the real rows and every bag's new ones; its classes; and the trees' entries."""
    tables, labels, bags, n_rows = [X], [y], [], len(X)
    for count in counts:
        rows = count.nonzero()[0]
        sizes = np.bincount(y[rows], minlength=len(classes))
        if np.count_nonzero(sizes) > 1:
            # A class's only row is given a twin, so that interpolating between them copies it.
            rows = np.concatenate([rows, rows[sizes[y[rows]] == 1]])
            real = X.take(rows, axis=0), classes[y[rows]]
            made = _for_bag(sampler, classes[sizes == 0].tolist(), rng).fit_resample(*real)
            # Real rows that come back first, unchanged, are shared between the bags.
            unchanged = all(np.array_equal(a, b[: len(rows)]) for a, b in zip(real, made))
            shared = rows if unchanged else rows[:0]
            tables.append(made[0][len(shared) :].copy())
            labels.append(classes.searchsorted(made[1][len(shared) :]))
            rows = np.concatenate([shared, n_rows + np.arange(len(tables[-1]))])
            n_rows += len(tables[-1])
        bags.append(rows)
    trees = np.arange(len(bags)).repeat([len(rows) for rows in bags])
    entries = trees, np.concatenate(bags), np.ones_like(trees)
    return np.concatenate(tables), np.concatenate(labels), entries


def _for_bag(sampler: Any, absent: list[Any], rng: np.random.Generator) -> Any:
    """A freshly seeded copy of the sampler, with no target for a class that the bag lacks."""
    copy = clone(sampler, rng)
    if isinstance(targets := getattr(copy, "sampling_strategy", None), dict):
        copy.sampling_strategy = {c: n for c, n in targets.items() if c not in absent}
    return copy
