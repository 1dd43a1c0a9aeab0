"""What each tree of a forest is grown on: its bag, and what a sampler makes of that bag.

A sampler runs inside each bag. Resampling before bagging would put near copies of out-of-bag rows
into the bags, and the forest's estimate of its own error would look excellent even on pure noise.
"""

from typing import Any, NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Floats, Ints
from minirisk.estimators.base import Resampler, clone
from minirisk.estimators.frames import with_names
from minirisk.estimators.tree_settings import ClassWeight, class_weights
from minirisk.textbook.forest import draw_bag


class Bags(NamedTuple):
    """A table, and the rows of it that some trees get: `rows[i]` is `times[i]` in `trees[i]`."""

    X: Floats
    y: Ints
    trees: Ints
    rows: Ints
    times: Ints
    sizes: Ints  # per tree: the number of rows of which `min_samples_leaf` may be a share


def bag_counts(draws: Ints, groups: Ints) -> Ints:
    """How many times each row is in a bag.

    `groups[i]` is the firm of row i, numbered from 0. `draws` lists the firms that were drawn. A
    row is in the bag once for each draw of its firm. Without firms, each row is its own.
    """
    return np.bincount(draws, minlength=len(draws))[groups]


def draw_counts(groups: Ints, chances: Floats | None, rng: np.random.Generator) -> Ints:
    """Draw as many firms as there are, with these `chances`, and count each row's draws."""
    n_groups = int(groups.max()) + 1
    if chances is None:
        return bag_counts(draw_bag(n_groups, rng), groups)
    return rng.multinomial(n_groups, chances)[groups]


def chances_for(weights: Floats) -> Floats | None:
    """Chances in proportion to the weights; None if they are all equal."""
    if np.allclose(weights, weights[0], rtol=1e-12, atol=0):
        return None
    return weights / weights.sum()


def plain_bags(X: Floats, y: Ints, counts: Ints) -> Bags:
    """The bags in which row i is `counts[tree, i]` times."""
    drawn = (counts.ravel() > 0).nonzero()[0]
    trees, rows = np.divmod(drawn, len(X))
    return Bags(X, y, trees, rows, counts.take(drawn), np.full(len(counts), len(X)))


def resampled_bags(
    sampler: Resampler,
    X: Floats,
    y: Ints,
    counts: Ints,
    classes: Array,
    names: list[str] | None,
    rng: np.random.Generator,
) -> Bags:
    """Run the sampler on each bag's distinct rows. The table is X, then every bag's new rows."""
    tables, labels, bags = [X], [y], []
    n_rows = len(X)
    for count in counts:
        rows = count.nonzero()[0]
        sizes = np.bincount(y[rows], minlength=len(classes))
        if np.count_nonzero(sizes) > 1:
            # A class's only row is given a twin, so that interpolating between them copies it.
            rows = np.concatenate([rows, rows[sizes[y[rows]] == 1]])
            copy = _seeded_copy(sampler, classes[sizes == 0].tolist(), rng)
            shared, new_X, new_y = _resample(copy, X.take(rows, axis=0), classes[y[rows]], names)
            tables.append(new_X)
            labels.append(classes.searchsorted(new_y))
            rows = np.concatenate([rows[shared], n_rows + np.arange(len(new_X))])
            n_rows += len(new_X)
        bags.append(rows)
    sizes = np.array([len(rows) for rows in bags])
    trees = np.arange(len(bags)).repeat(sizes)
    X, y = np.concatenate(tables), np.concatenate(labels)
    return Bags(X, y, trees, np.concatenate(bags), np.ones_like(trees), sizes)


def _seeded_copy(sampler: Resampler, absent: list[object], rng: np.random.Generator) -> Resampler:
    """A copy of the sampler with a fresh seed, and no target for a class that the bag lacks."""
    copy: Any = clone(sampler, rng)
    targets = getattr(copy, "sampling_strategy", None)
    if isinstance(targets, dict):
        copy.sampling_strategy = {c: size for c, size in targets.items() if c not in absent}
    return copy


def _resample(
    sampler: Resampler, X: Floats, y: Array, names: list[str] | None
) -> tuple[Ints, Floats, Array]:
    """Which real rows come back first and unchanged; and the other rows, with their labels."""
    made_X, made_y = map(np.asarray, sampler.fit_resample(with_names(X, names), y))
    kept = np.asarray(getattr(sampler, "sample_indices_", np.arange(len(X))))
    n = len(kept)
    if not (np.array_equal(made_X[:n], X[kept]) and np.array_equal(made_y[:n], y[kept])):
        n = 0
    return kept[:n], made_X[n:].copy(), made_y[n:]


def drawn_by_class_weight(
    bags: Bags, class_weight: ClassWeight, classes: Array, rng: np.random.Generator
) -> Bags:
    """Draw each resampled bag again, with its rows' class weights as their chances.

    "balanced" is worked out from that bag alone. Where the weights are equal, nothing is drawn.
    """
    times = []
    for rows in np.split(bags.rows, bags.sizes.cumsum()[:-1]):
        y = bags.y[rows]
        sizes = np.bincount(y, minlength=len(classes))
        chances = chances_for(class_weights(class_weight, classes, sizes)[y])
        times.append(np.ones_like(y) if chances is None else rng.multinomial(len(y), chances))
    all_times = np.concatenate(times)
    drawn = all_times > 0
    return bags._replace(trees=bags.trees[drawn], rows=bags.rows[drawn], times=all_times[drawn])
