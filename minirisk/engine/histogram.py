"""The sums of every cut by counting: add each entry's g and h into its bins, then sum the bins.

Only the smaller of two siblings is counted. The other is its parent minus that one.
"""

import numpy as np

from minirisk.engine.arrays import Array, Bools, Ints, blocks, starts_a_run
from minirisk.engine.bins import Bins
from minirisk.engine.cuts import LEFT, UNSEEN, Cuts, Nodes, best_cuts, joined
from minirisk.engine.partition import Partition
from minirisk.engine.sample import Sample

CELLS_PER_FILL = 32_000  # entries x features added at a time, to stay in the cache
BINS_PER_SCAN = 120_000
MAX_BINS_PER_LEVEL = 4_000_000  # beyond this, most bins are empty and it is better to sort

ONLY_RIGHT = np.array([[True], [False]])  # the sides to try for a feature with no missing value


class Histograms:
    """The histograms of one level at a time. Each node has a *slot* in `running`."""

    running: Ints  # (2, slots, bins): G and H up to each bin of each feature
    slots: Ints  # per open node

    def __init__(self, bins: Bins, sample: Sample, partition: Partition) -> None:
        self.bins = bins
        self.partition = partition
        self.trees_per_table = sample.totals.shape[1] // len(bins.sizes)
        self.pairs = _as_complex(sample.amounts)
        self.parent_slots: Ints | None = None  # per pair of siblings
        self.gave_up = False

    def fill(self, open_nodes: Ints, trees: Ints, totals: Ints) -> bool:
        """Find the histograms of a level's open nodes, unless they would be too many.

        `trees` and `totals` are of the whole level, and `open_nodes` are positions in it.
        """
        if self.parent_slots is None:
            self.slots = np.arange(len(open_nodes))
            self.running = np.empty((2, len(open_nodes), self.bins.width), dtype=np.int64)
            self._count(open_nodes, trees, totals, out=self.running)
            return True
        self.gave_up |= len(open_nodes) * self.bins.width > MAX_BINS_PER_LEVEL
        if self.gave_up:
            return False
        pairs = np.bincount(open_nodes >> 1).nonzero()[0]
        smaller = 2 * pairs + self._right_is_smaller(len(trees)).take(pairs)
        parents = self.running.take(self.parent_slots.take(pairs), axis=1)
        self.running = np.empty((2, 2 * len(pairs), self.bins.width), dtype=np.int64)
        counted = self.running[:, : len(pairs)]
        self._count(smaller, trees, totals, out=counted)
        np.subtract(parents, counted, out=self.running[:, len(pairs) :])
        slots = np.empty(len(trees), dtype=np.int64)
        slots[np.concatenate((smaller, smaller ^ 1))] = np.arange(2 * len(pairs))  # ^ 1: sibling
        self.slots = slots.take(open_nodes)
        return True

    def _right_is_smaller(self, n_nodes: int) -> Bools:
        """For each pair of siblings. Some of the entries are enough: an error costs only time."""
        reached = self.partition.entries.nodes[::7]
        sizes = np.bincount(reached, minlength=self.partition.n_nodes)
        return sizes[1 - n_nodes :: 2] < sizes[-n_nodes::2]

    def _count(self, nodes: Ints, trees: Ints, totals: Ints, out: Ints) -> None:
        """Find the running sums of these nodes of the level from their entries."""
        bins = self.bins
        rows, slots, kinds = self.partition.entries_of(
            nodes + (self.partition.n_nodes - len(trees))
        )
        pairs = self.pairs.take(kinds)
        offsets = slots * bins.width
        counted = np.zeros(len(nodes) * bins.width, dtype=complex)
        row_length = bins.of_row.shape[1]
        for some in blocks(len(rows), CELLS_PER_FILL // row_length):
            where = offsets[some].repeat(row_length)
            where += bins.of_row.take(rows[some], axis=0).ravel()
            np.add.at(counted, where, pairs[some].repeat(row_length))

        # With the node's total taken off its last bin, each feature's bins add up to 0. So one
        # running sum serves all, and whatever is lacking belongs to the commonest bin.
        tables = trees.take(nodes) // self.trees_per_table
        slot_starts = np.arange(0, len(counted), bins.width)[:, None]
        last = bins.last.take(tables, axis=0) + slot_starts
        node_pairs = _as_complex(totals.take(nodes, axis=1))
        np.subtract.at(counted, last.ravel(), node_pairs.repeat(last.shape[1]))
        if bins.commonest is not None:
            first = bins.first.take(tables, axis=0) + slot_starts
            commonest = bins.commonest.take(tables, axis=0) + slot_starts
            np.subtract.at(counted, commonest.ravel(), np.add.reduceat(counted, first.ravel()))
        flat = out.reshape(2, -1)
        flat[0] = counted.real
        flat[1] = counted.imag
        flat.cumsum(axis=1, out=flat)

    def search(self, nodes: Nodes, features: Ints | None) -> Cuts:
        """The best cuts of the open nodes. Node i tries `features[:, i]`, or else every feature."""
        tables = nodes.trees // self.trees_per_table
        is_tried = None
        if features is not None:
            is_tried = np.zeros((len(tables), self.bins.sizes.shape[1]), dtype=bool)
            is_tried[np.arange(len(tables)), features] = True
        parts = [
            self._scan(nodes, some, tables[some], is_tried)
            for some in blocks(len(tables), BINS_PER_SCAN // (self.bins.width * self.bins.n_sides))
        ]
        cuts = joined(parts)
        self.parent_slots = self.slots.take(cuts.nodes)
        return cuts

    def _scan(self, nodes: Nodes, some: slice, tables: Ints, is_tried: Bools | None) -> Cuts:
        """The best cuts of some of the open nodes, whose tables these are."""
        assert nodes.min_weight is not None
        bins = self.bins
        # left[statistic, node, missing side, bin] holds the totals on the left of each cut.
        left = self.running.take(self.slots[some].repeat(bins.n_sides), axis=1)
        H = left[1]
        left = left.reshape(2, len(tables), bins.n_sides, bins.width)
        is_cut = starts_a_run(H.ravel())  # after an empty bin, a cut is not new
        is_allowed = None if is_tried is None else is_tried[some, None]
        if bins.n_sides == 2:
            has_missing = self._add_missing(left, nodes.totals[:, some], tables)
            both_sides = has_missing[:, None] | ONLY_RIGHT
            is_allowed = both_sides if is_allowed is None else is_allowed & both_sides
        if is_allowed is not None:
            sizes = bins.sizes.take(tables.repeat(bins.n_sides), axis=0)
            is_cut &= is_allowed.ravel().repeat(sizes.ravel())
        H = H.reshape(len(tables), -1)
        min_weight = nodes.min_weight[some, None]
        is_cut &= (H >= min_weight).ravel()
        is_cut &= (H <= nodes.totals[1, some, None] - min_weight).ravel()

        cuts = is_cut.nonzero()[0]
        per_node = H.shape[1]
        edges = cuts.searchsorted(np.arange(0, H.size + 1, per_node))
        left = left.reshape(2, -1).take(cuts, axis=1)
        found, winners, score = best_cuts(nodes, left, edges, np.arange(some.start, some.stop))
        node = found - some.start
        in_layouts = cuts.take(winners) + (tables.take(node) - node) * per_node
        questions = bins.questions.take(in_layouts, axis=1)
        if bins.n_sides == 2:
            questions[3, ~has_missing[node, questions[0]]] = UNSEEN
        return Cuts(found, score, left.take(winners, axis=1), questions)

    def _add_missing(self, left: Ints, totals: Ints, tables: Ints) -> Bools:
        """Add the missing values to `left[:, :, LEFT]`. Returns [node, feature]: are there any?"""
        bins = self.bins
        node_starts = np.arange(0, left[0].size, 2 * bins.width)[:, None]
        last_present = bins.last.take(tables, axis=0) + (node_starts - 1)
        present = left.reshape(2, -1).take(last_present, axis=1)
        missing = totals[:, :, None] - present
        per_bin = missing.reshape(2, -1).repeat(bins.sizes.take(tables, axis=0).ravel(), axis=1)
        left[:, :, LEFT] += per_bin.reshape(2, len(tables), bins.width)
        return missing[1] > 0


def _as_complex(amounts: Array) -> Array:
    """Two whole numbers under 2⁵³ fit exactly in one complex number, so one pass adds both."""
    pairs = np.empty(amounts.shape[1], dtype=complex)
    pairs.real = amounts[0]
    pairs.imag = amounts[1]
    return pairs
