"""Left-hand sums by sorting: order every node's entries by a feature, then add them up.

One sort serves all the nodes of a level. Each entry is packed into one whole number, its *key*:

    high bits  [ node | code | kind ]  low bits

Sorted keys then run node by node and, within a node, by rising value. A *segment* is one node's
entries, sorted by one feature. Each feature that a node tries is in its own row of keys.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints, blocks, restarting_cumsum, within
from minirisk.engine.columns import Columns
from minirisk.engine.cuts import Scan
from minirisk.engine.partition import Partition, Sample, in_whole_units

CELLS_PER_SCAN = 400_000  # entries x features x carried numbers; keeps a scan in the cache


class SortedScan:
    def __init__(self, columns: Columns, sample: Sample, is_convex: bool) -> None:
        self.columns, self.is_convex = columns, is_convex
        self.min_leaf: Ints | None = None  # per open node
        self.partition = Partition(columns, sample)
        self.units: Ints
        self.unit: Floats
        self.units, self.unit = in_whole_units(sample.statistics, sample.kinds)
        self.kind_bits = (self.units.shape[1] - 1).bit_length()
        self.code_bits = columns.missing.bit_length()
        self.code_mask, self.node_shift = 2**self.code_bits - 1, self.kind_bits + self.code_bits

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
        for some in blocks(len(nodes), 2 ** (62 - self.node_shift)):  # as many as a key can number
            offered = features if features.shape[1] == 1 else features[:, some]
            rows, node, kinds = self.partition.entries_of(nodes[some])
            fits_32_bits = (len(nodes) << self.node_shift) < 2**32  # which sort twice as fast
            tags = node.astype(np.uint32 if fits_32_bits else np.int64) << self.node_shift
            tags |= kinds.astype(tags.dtype, copy=False)
            for turn in blocks(len(offered), CELLS_PER_SCAN // (len(rows) * len(totals))):
                keys = self._codes(offered[turn], rows, node).astype(tags.dtype, copy=False)
                keys <<= self.kind_bits
                keys |= tags
                keys.sort(axis=1)
                yield from self._walk(keys, nodes[some], offered[turn], totals)

    def _codes(self, features: Ints, rows: Ints, node: Ints) -> Array:
        """(features, entries): each entry's code in the features that its node tries."""
        where = np.multiply(features, self.columns.n_rows, dtype=np.int64, order="C")
        if features.shape[1] == 1:
            return self.columns.codes.take(where + rows)
        where = where.take(node, axis=1)
        where += rows
        return self.columns.codes.take(where)

    def _walk(self, keys: Array, nodes: Ints, features: Ints, totals: Ints) -> Iterator[Scan]:
        """Lay the rows of sorted keys end to end, and add up each segment."""
        first_keys = np.arange(len(nodes), dtype=keys.dtype) << self.node_shift
        starts = np.arange(0, keys.size, keys.shape[1])[:, None] + keys[0].searchsorted(first_keys)
        edges = np.concatenate((starts.ravel(), [keys.size]))
        nodes = nodes[None].repeat(len(keys), axis=0).ravel()  # now one for each segment
        totals = totals.take(nodes, axis=1)
        kinds = (keys.ravel() & (2**self.kind_bits - 1)).astype(np.int64, copy=False)
        running = restarting_cumsum(self.units.take(kinds, axis=1), edges[:-1], totals)
        keys >>= self.kind_bits  # now [ node | code ]
        locate, keys = partial(self._locate, keys, features), keys.ravel()

        new_value = np.ones(len(keys), dtype=bool)  # does the next entry have another value?
        np.not_equal(keys[:-1], keys[1:], out=new_value[:-1])
        useful = self._could_be_best(new_value, kinds)
        min_leaf: Ints | int = 1 if self.min_leaf is None else self.min_leaf.take(nodes)
        first, stop = edges[:-1] + (min_leaf - 1), edges[1:] - min_leaf
        scan = Scan(running, _cuts_between(first, stop, new_value, useful), edges, nodes, locate)
        if not self.columns.any_missing:
            yield scan
            return
        absent = ((keys & self.code_mask) == self.columns.missing).nonzero()[0]
        n_missing = np.diff(absent.searchsorted(edges))  # they are last in their segments
        present = running.take(edges[1:] - n_missing - 1, axis=1) * (n_missing < np.diff(edges))
        yield (scan := scan._replace(missing=totals - present))
        if len(absent):  # again, with the missing rows counting towards the left side's `min_leaf`
            first = np.maximum(first - n_missing, edges[:-1])
            stop = np.where(n_missing, stop - n_missing, 0)
            is_cut = _cuts_between(first, stop, new_value, useful)
            yield scan._replace(is_cut=is_cut, missing_left=True)

    def _locate(self, keys: Array, features: Ints, at: Ints) -> Ints:
        key, next_key = keys.take(at), keys.take(at + 1)
        feature = features[at // keys.shape[1], (key >> self.code_bits) % features.shape[1]]
        return np.array([feature, key & self.code_mask, next_key & self.code_mask])

    def _could_be_best(self, new_value: Bools, kinds: Ints) -> Bools:
        """Rule out a cut between two lone values with the same label (Fayyad & Irani, 1992).

        Along a run of rows with one label the score is convex, so it peaks at an end of the run.
        With a rare class, this leaves few cuts to score.
        """
        if self.partition.labels is None or not self.is_convex:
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
