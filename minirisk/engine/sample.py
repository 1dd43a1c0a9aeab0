"""What trees are grown from: entries, and their statistics in whole units.

An *entry* is one row in one tree. Many trees grow at once simply by starting with many roots.
Entries with the same statistics may share one *kind*. A forest has only a few kinds, such as
"class 1, drawn twice".
"""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints, one_hot


class Entries(NamedTuple):
    """Three arrays with a position for each entry."""

    rows: Ints
    nodes: Ints
    kinds: Ints


class Sample(NamedTuple):
    entries: Entries  # at first, an entry's node is the root of its tree
    amounts: Floats  # (statistics, kinds): whole numbers of units
    unit: Floats  # (statistics, trees), or (statistics, 1) if all the trees share it
    totals: Ints  # (statistics, trees): the amounts of each tree's entries, added up
    labels: Array | None = None  # per kind; a node whose entries share one label is pure
    is_drawn: Bools | None = None  # per entry; the others go down the tree but do not shape it


def unit_for(largest_sum: Floats) -> Floats:
    """A power of two that is about 2⁻⁵² of the largest sum that can occur."""
    _, exponent = np.frexp(largest_sum + 1e-290)
    return np.ldexp(1.0, exponent - 52)


def in_whole_units(statistics: Floats, unit: Floats) -> Floats:
    """Write each statistic as a whole number of tiny units.

    Sums of whole numbers are exact, so they do not depend on the order of the rows. NumPy's running
    sum is also ten times faster on them. Rounding is away from zero, so that no weight vanishes.
    """
    amounts = np.abs(statistics)
    amounts /= unit
    np.ceil(amounts, out=amounts)
    return np.copysign(amounts, statistics, out=amounts)


def make_sample(entries: Entries, statistics: Floats, labels: Array) -> Sample:
    """The sample of entries that are listed tree by tree. `statistics` is (statistics, kinds)."""
    uses = np.bincount(entries.kinds, minlength=statistics.shape[1])
    unit = unit_for(np.abs(statistics) @ np.maximum(uses, 1))[:, None]
    amounts = in_whole_units(statistics, unit)
    starts = entries.nodes.searchsorted(np.arange(entries.nodes[-1] + 1))
    totals = np.add.reduceat(amounts.take(entries.kinds, axis=1), starts, axis=1)
    return Sample(entries, amounts, unit, totals.astype(np.int64), labels)


def class_sample(
    y: Ints, n_classes: int, weights: Floats, trees: Ints, rows: Ints, times: Ints
) -> Sample:
    """The sample of classification trees: `rows[i]` is drawn `times[i]` times for `trees[i]`.

    An entry's statistics are its weight times that count, in its class's slot.
    """
    if not weights.all():
        n_trees = trees[-1] + 1
        counts = weights.take(rows) > 0
        trees, rows, times = trees[counts], rows[counts], times[counts]
        if not np.bincount(trees, minlength=n_trees).all():
            raise ValueError("sample_weight and class_weight leave a tree with only zero weights")
    class_weights = np.zeros(n_classes)
    class_weights[y] = weights
    if np.array_equal(class_weights.take(y), weights):  # then class and count fix the statistics
        most = int(times.max())
        kinds = y.take(rows) * most + times - 1
        labels = np.arange(n_classes).repeat(most)
        kind_weights = np.outer(class_weights, np.arange(1, most + 1)).ravel()
    else:
        kinds = np.arange(len(rows))
        labels = y.take(rows)
        kind_weights = weights.take(rows) * times
    statistics = np.ascontiguousarray(one_hot(labels, n_classes).T * kind_weights)
    labels = labels.astype(np.min_scalar_type(n_classes))
    return make_sample(Entries(rows, trees, kinds), statistics, labels)
