"""Left-hand sums by sorting: order every node's entries by a feature, then add them up.

One sort serves all the nodes of a level. Each entry's (node, code, kind) is packed into one whole
number, its *key*, so that sorted keys run node by node and, within a node, by rising value.
"""

from collections.abc import Iterator

import numpy as np

from minirisk.arrays import Array, Bools, Floats, Ints, blocks, restarting_cumsum, within
from minirisk.tree.columns import Columns
from minirisk.tree.cuts import Scan
from minirisk.tree.partition import Partition, Sample, in_whole_units

CELLS_PER_SCAN = 400_000  # entries x features x carried numbers; keeps a scan in the cache


class SortedScan:
    def __init__(self, columns: Columns, sample: Sample, min_leaf: int = 1) -> None:
        self.columns, self.min_leaf = columns, min_leaf
        self.partition = Partition(columns, sample)
        self.units: Ints
        self.unit: Floats
        self.units, self.unit = in_whole_units(sample.carried, sample.kinds)
        self.kind_bits = (self.units.shape[1] - 1).bit_length()
        self.node_shift = self.kind_bits + columns.missing.bit_length()

    def root_totals(self) -> Ints:
        entries = self.partition
        starts = entries.nodes.searchsorted(entries.ids)
        return np.add.reduceat(self.units.take(entries.kinds, axis=1), starts, axis=1)

    def open(self, nodes: Ints, totals: Ints) -> None:
        """Get ready to search these nodes, out of a level whose nodes have these `totals`."""
        self.partition.keep(nodes)

    def scans(self, nodes: Ints, features: Ints | None, totals: Ints) -> Iterator[Scan]:
        """Walk `features[:, i]` in `nodes[i]`; without `features`, all of them in every node."""
        if features is None:
            features = np.arange(self.columns.n_features)[:, None]
        for some in blocks(len(nodes), 1 << 62 - self.node_shift):  # as many as a key can number
            offered = features if features.shape[1] == 1 else features[:, some]
            rows, node, kinds = self.partition.entries_of(nodes[some])
            fits_32_bits = len(nodes) << self.node_shift < 2**32  # which sort twice as fast
            tags = node.astype(np.uint32 if fits_32_bits else np.int64) << self.node_shift
            tags |= kinds.astype(tags.dtype, copy=False)
            for slots in blocks(len(offered), CELLS_PER_SCAN // (len(rows) * len(totals))):
                keys = self._codes(offered[slots], rows, node).astype(tags.dtype, copy=False)
                keys <<= self.kind_bits
                keys |= tags
                keys.sort(axis=1)
                yield from self._walk(keys, nodes[some], offered[slots], totals)

    def _codes(self, features: Ints, rows: Ints, node: Ints) -> Array:
        """(features, entries): each entry's code in the features that its node tries."""
        where = np.multiply(features, self.columns.n_rows, dtype=np.int64, order="C")
        if features.shape[1] == 1:
            return self.columns.codes.take(where + rows)
        where = where.take(node, axis=1)
        where += rows
        return self.columns.codes.take(where)

    def _walk(self, keys: Array, nodes: Ints, features: Ints, totals: Ints) -> Iterator[Scan]:
        n_slots, n_entries = keys.shape
        first_keys = np.arange(len(nodes), dtype=keys.dtype) << self.node_shift
        starts = np.arange(0, keys.size, n_entries)[:, None] + keys[0].searchsorted(first_keys)
        starts, keys = starts.ravel(), keys.ravel()
        edges = np.concatenate((starts, [len(keys)]))
        segment_nodes = nodes[None].repeat(n_slots, axis=0).ravel()
        segment_totals = totals.take(segment_nodes, axis=1)
        kinds = (keys & (1 << self.kind_bits) - 1).astype(np.int64, copy=False)
        running = restarting_cumsum(self.units.take(kinds, axis=1), starts, segment_totals)
        keys >>= self.kind_bits
        code_mask = (1 << self.node_shift - self.kind_bits) - 1

        def locate(at: Ints) -> Ints:
            node = keys.take(at) >> self.node_shift - self.kind_bits
            feature = features[at // n_entries, node % features.shape[1]]
            return np.array([feature, keys.take(at) & code_mask, keys.take(at + 1) & code_mask])

        new_value = np.ones(len(keys), dtype=bool)
        np.not_equal(keys[:-1], keys[1:], out=new_value[:-1])
        useful = self._could_be_best(new_value, kinds)
        missing, n_missing = None, None
        if self.columns.any_missing:
            absent = ((keys & code_mask) == self.columns.missing).nonzero()[0]
            if len(absent):
                n_missing = np.diff(absent.searchsorted(edges))
                present = running.take(edges[1:] - n_missing - 1, axis=1)
                missing = segment_totals - present * (n_missing < np.diff(edges))

        first, stop = starts + (self.min_leaf - 1), edges[1:] - self.min_leaf
        is_cut = _cuts_between(first, stop, new_value, useful)
        yield Scan(running, is_cut, edges, segment_nodes, locate, missing)
        if n_missing is not None:
            first, stop = np.maximum(first - n_missing, starts), stop - n_missing
            stop[n_missing == 0] = 0
            is_cut = _cuts_between(first, stop, new_value, useful)
            yield Scan(running, is_cut, edges, segment_nodes, locate, missing, missing_left=True)

    def _could_be_best(self, new_value: Bools, kinds: Ints) -> Bools:
        """Rule out a cut between two lone values with the same label (Fayyad & Irani, 1992).

        Along a run of rows with one label the score is convex, so it peaks at an end of the run.
        With a rare class, this leaves few cuts to score.
        """
        if self.partition.labels is None:
            return new_value
        labels = self.partition.labels.take(kinds)
        dull = labels[1:-1] == labels[2:]
        dull &= new_value[:-2]
        dull &= new_value[2:]
        useful = new_value.copy()
        useful[1:-1] &= ~dull
        return useful


def _cuts_between(first: Ints, stop: Ints, new_value: Bools, useful: Bools) -> Bools:
    """The useful cuts in each range first:stop. A range's own two ends are always worth a try."""
    roomy = (first < stop).nonzero()[0]
    first, stop = first.take(roomy), stop.take(roomy)
    is_cut = within(first, stop, len(useful))
    is_cut &= useful
    for end in (first, stop - 1):
        is_cut[end] = new_value.take(end)
    return is_cut
