"""Left-hand sums by counting: add each entry's two numbers into its bins, then sum the bins.

Only the smaller of two siblings is counted. The other is its parent minus that one.
"""

from collections.abc import Iterator

import numpy as np

from minirisk.engine.arrays import Ints, blocks, starts_a_run
from minirisk.engine.cuts import Scan
from minirisk.engine.sorted_scan import SortedScan

CELLS_PER_FILL = 32_000  # entries x features added at a time, to stay in the cache
BINS_PER_SCAN = 50_000
MAX_BINS_PER_LEVEL = 4_000_000  # beyond this, most bins are empty and sorting takes over


class Histogram(SortedScan):
    """Once a level has too many bins, `running` is None and the inherited sorting takes over."""

    at_root = True
    running: Ints | None = None  # (2, slots, bins): the sums up to each bin of each feature
    slots: Ints  # per open node: its place in `running`

    def open(self, nodes: Ints, totals: Ints) -> None:
        above, self.running = self.running, None
        n_bins = self.columns.bins.total
        if self.at_root and len(nodes):
            self.at_root, self.slots = False, np.arange(len(nodes))
            self.running = np.empty((2, len(nodes), n_bins), dtype=np.int64)
            self._count(nodes, totals, out=self.running)
        elif above is not None and 0 < len(nodes) * n_bins <= MAX_BINS_PER_LEVEL:
            self.running, self.slots = self._count_or_subtract(nodes, totals, above)
        self.partition.keep(nodes)

    def _count_or_subtract(self, nodes: Ints, totals: Ints, above: Ints) -> tuple[Ints, Ints]:
        """The smaller siblings take the first half of the slots, and the larger ones the second."""
        # Every 16th entry is enough to tell which sibling is smaller; an error costs only time.
        sizes = np.bincount(self.partition.nodes[::16], minlength=totals.shape[1])
        parents = np.bincount(nodes >> 1).nonzero()[0]
        smaller, n = 2 * parents + (sizes[1::2] < sizes[0::2]).take(parents), len(parents)
        running = np.empty((2, 2 * n, above.shape[2]), dtype=np.int64)
        self._count(smaller, totals, out=running[:, :n])
        np.subtract(above.take(self.slots.take(parents), axis=1), running[:, :n], running[:, n:])
        slots = np.empty(len(sizes), dtype=np.int64)
        slots[smaller], slots[smaller ^ 1] = np.arange(2 * n).reshape(2, n)  # ^ 1 is the sibling
        return running, slots.take(nodes)

    def _count(self, nodes: Ints, totals: Ints, out: Ints) -> None:
        """Find the running sums of these nodes from their entries."""
        bins, n_features = self.columns.bins, self.columns.n_features
        rows, node, kinds = self.partition.entries_of(nodes)
        # Two whole numbers under 2⁵³ ride exactly in one complex number: one pass adds both.
        pairs = np.empty(len(rows), dtype=complex)
        pairs.real, pairs.imag = self.units.take(kinds, axis=1)
        counted = np.zeros((len(nodes), bins.total), dtype=complex)
        for some in blocks(len(rows), CELLS_PER_FILL // n_features):
            where = bins.of_row.take(rows[some], axis=0).ravel().astype(np.int64)
            if len(nodes) > 1:
                where += (node[some] * bins.total).repeat(n_features)
            np.add.at(counted.ravel(), where, pairs[some].repeat(n_features))
        out[0], out[1] = counted.real, counted.imag
        # Every feature's bins add up to the node's total: take it off to restart the running sum.
        out[:, :, bins.first[1:]] -= totals.take(nodes, axis=1)[:, :, None]
        out.cumsum(axis=2, out=out)

    def scans(self, nodes: Ints, features: Ints | None, totals: Ints) -> Iterator[Scan]:
        if self.running is None:
            yield from super().scans(nodes, features, totals)
            return
        for some in blocks(len(nodes), BINS_PER_SCAN // self.columns.bins.total):
            running = self.running.take(self.slots[some], axis=1)
            scan = self._scan(running, nodes[some], None if features is None else features[:, some])
            if self.columns.any_missing:
                yield from self._both_ways(scan, running, totals[:, some])
            else:
                yield scan

    def _scan(self, running: Ints, nodes: Ints, features: Ints | None) -> Scan:
        bins, running = self.columns.bins, running.reshape(2, -1)
        is_cut = starts_a_run(running[1])  # after an empty bin, a cut is not new
        if features is not None:
            offered = np.zeros((len(nodes), len(bins.sizes)), dtype=bool)
            offered[np.arange(len(nodes)), features] = True
            is_cut &= offered.repeat(bins.sizes, axis=1).ravel()
        return Scan(
            running, is_cut, np.arange(0, len(is_cut) + 1, bins.total), nodes, self._bin_cut
        )

    def _both_ways(self, scan: Scan, running: Ints, totals: Ints) -> Iterator[Scan]:
        """Cut a scan into a segment for each feature, and try its missing values on each side."""
        bins, n_codes = self.columns.bins, self.columns.n_codes
        present = running.take(bins.first + n_codes - 1, axis=2) * (n_codes > 0)
        missing = (totals[:, :, None] - present).reshape(2, -1)
        edges = (scan.edges[:, None] + bins.first).ravel()[: missing.shape[1] + 1]
        scan = scan._replace(edges=edges, nodes=scan.nodes.repeat(len(n_codes)), missing=missing)
        yield scan
        is_cut = scan.is_cut & (missing[1] > 0).repeat(edges[1:] - edges[:-1])
        yield scan._replace(is_cut=is_cut, missing_left=True)

    def _bin_cut(self, at: Ints) -> Ints:
        return self.columns.bins.cut.take(at % self.columns.bins.total, axis=1)
