"""Grow trees one level at a time, with a fixed number of NumPy calls for each level.

It is `textbook.grow` turned sideways: each turn of the loop does, for every node of one depth in
every tree, what one call of the recursion does for one node. `docs/performance.md` has an example.

`totals` are sums in whole units: `sums = totals * unit`. `nodes` are positions within one
level, whereas `ids` run on across the levels.
"""

from collections.abc import Callable, Iterator
from itertools import count
from math import ceil
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints, interleave, keep_freed_memory
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import Criterion
from minirisk.engine.cuts import BestCuts
from minirisk.engine.histogram import Histogram
from minirisk.engine.partition import Partition, Sample
from minirisk.engine.sorted_scan import SortedScan
from minirisk.engine.trees import Trees


class Rules(NamedTuple):
    """When a node may be split, and on which features."""

    max_depth: int | None = None
    min_split: Ints | None = None  # per tree: the fewest entries in a node that is split
    min_leaf: Ints | None = None  # per tree: the fewest entries in a child
    min_child_weight: float = 0.0  # of the last carried number, in each child
    min_gain: float | None = None  # a split must gain more than this
    min_impurity_decrease: float = 0.0  # or at least this much per unit of its tree's weight
    draw_features: Callable[[int], Ints] | None = None  # n_nodes -> (features on offer, nodes)
    n_candidates: int = 0  # try this many of those; if all are constant, the next one that is not


class Level(NamedTuple):
    """The nodes at one depth that were searched for a split."""

    ids: Ints
    trees: Ints
    sums: Floats  # (numbers, nodes)
    left: Floats  # the sums of the left child
    cut: Ints  # feature, code, next code
    flags: Bools  # is it split? did it hold missing values? do they go left?


def grow_levels(
    search: SortedScan, totals: Ints, criterion: Criterion, rules: Rules
) -> Iterator[Level]:
    """Split the roots, whose sums are `totals`, then their children, and so on."""
    entries, unit = search.partition, search.unit
    trees, exists = entries.ids, np.ones(len(entries.ids), dtype=bool)
    root_sums = totals * unit
    min_weight = ceil(min(rules.min_child_weight / unit.item(-1), 2.0**54))
    for depth in count():
        nodes = np.empty(0, dtype=np.int64)  # at the depth limit, every node is a leaf
        if depth != rules.max_depth:
            nodes = _may_split(search, exists, trees, totals, min_weight, rules)
        search.open(nodes, totals)
        if not len(nodes):
            return
        trees = trees.take(nodes)
        if rules.min_leaf is not None:
            search.min_leaf = rules.min_leaf.take(trees)
        best = BestCuts(totals.take(nodes, axis=1), unit, criterion, min_weight)
        if rules.min_gain is not None:
            best.score = criterion.score(best.sums) + rules.min_gain
        elif rules.min_impurity_decrease:
            least = (rules.min_impurity_decrease - 1e-15) * criterion.weight(root_sums)
            best.score = criterion.score(best.sums) + least.take(trees)
        _search(search, best, rules)  # the left-hand sums of every cut, and the best of them
        yield Level(entries.ids, trees, best.sums, best.left, best.cut, best.flags)

        feature, code, _ = best.cut
        entries.descend(best.found, feature, code, best.missing_left)
        left = (best.left / unit).astype(np.int64)
        totals = interleave(left, best.totals - left)
        trees, exists = trees.repeat(2), best.found.repeat(2)


def _may_split(
    search: SortedScan, may: Bools, trees: Ints, totals: Ints, min_weight: int, rules: Rules
) -> Ints:
    if min_weight:
        may &= totals[-1] >= 2 * min_weight
    if search.partition.labels is not None:
        may &= search.partition.is_mixed()
    if rules.min_split is not None and rules.min_leaf is not None:
        least = np.maximum(rules.min_split, 2 * rules.min_leaf)
        if least.max() > 2:
            may &= search.partition.sizes() >= least.take(trees)
    return may.nonzero()[0]


def _search(search: SortedScan, best: BestCuts, rules: Rules) -> None:
    nodes = np.arange(len(best.score))
    offered = rules.draw_features(len(nodes)) if rules.draw_features else None
    tried = None if offered is None else offered[: rules.n_candidates]
    for scan in search.scans(nodes, tried, best.totals):
        best.consider(scan)
    if offered is None or len(offered) == rules.n_candidates or best.found.all():
        return
    # A node whose features were all constant goes on to the first one on offer that is not.
    stuck = (~best.found).nonzero()[0]
    varies = search.partition.varies(stuck)[offered.take(stuck, axis=1), np.arange(len(stuck))]
    first = varies.argmax(axis=0)
    if (untried := first >= rules.n_candidates).any():
        stuck, first = stuck[untried], first[untried]
        for scan in search.scans(stuck, offered[first, stuck][None], best.totals):
            best.consider(scan)


def shuffled_features(rng: np.random.Generator, features: Ints, n_nodes: int) -> Array:
    """A fresh random order of the features for each node, as (features, nodes).

    Sorting random numbers whose low bits name the feature is several times faster than shuffling.
    """
    low_bits = (1 << int(features.max()).bit_length()) - 1
    keys = rng.integers(2**32, size=(n_nodes, len(features)), dtype=np.uint32)
    keys &= 2**32 - 1 - low_bits
    keys |= features.astype(np.uint32)
    keys.sort(axis=1)
    keys &= low_bits
    return keys.T


class Grown(NamedTuple):
    trees: Trees
    partition: Partition

    def leaves(self) -> Ints:
        """(trees, rows): every row's leaf, where each (tree, row) is a kind of its own."""
        columns = self.partition.columns
        leaves = np.full(len(self.trees) * columns.n_rows, -1)
        for kinds, ids in self.partition.settled:
            leaves[kinds] = ids
        left_out = (leaves < 0).nonzero()[0]
        if len(left_out):
            tree, rows = np.divmod(left_out, columns.n_rows)
            leaves[left_out] = self.trees.router.pairs(columns.X, rows, self.trees.roots.take(tree))
        return leaves.reshape(-1, columns.n_rows)


def grow(columns: Columns, sample: Sample, criterion: Criterion, rules: Rules) -> Grown:
    """Grow all of a sample's trees. Nodes are numbered level by level, roots first."""
    search = (Histogram if columns.is_binned else SortedScan)(columns, sample, criterion.is_convex)
    return Grown(_grow(search, criterion, rules), search.partition)


def _grow(search: SortedScan, criterion: Criterion, rules: Rules) -> Trees:
    keep_freed_memory()
    totals = search.root_totals()
    roots, root_sums = search.partition.ids, totals * search.unit
    levels = list(grow_levels(search, totals, criterion, rules))
    if not levels:
        return Trees.leaves(criterion, root_sums, roots)
    searched = Level(*(np.concatenate(field, axis=-1) for field in zip(*levels)))
    is_split, _, _ = searched.flags
    split = Level(*(field.compress(is_split, axis=-1) for field in searched))
    right = split.sums - split.left
    sums = np.concatenate([root_sums, interleave(split.left, right)], axis=1)
    trees = Trees.leaves(criterion, sums, np.concatenate([roots, split.trees.repeat(2)]))
    trees.left[split.ids] = np.arange(len(roots), len(trees.left), 2)
    trees.feature[split.ids], _, _ = split.cut
    trees.threshold[split.ids] = search.columns.thresholds(*split.cut)
    # Where training saw no missing value, later ones follow the heavier child.
    _, saw_missing, missing_left = split.flags
    left_is_heavier = criterion.weight(split.left) > criterion.weight(right)
    trees.missing_left[split.ids] = np.where(saw_missing, missing_left, left_is_heavier)
    return trees
