"""Left-hand sums by counting: add each entry's two numbers into its bins, then sum the bins.

Only the smaller of two siblings is counted. The other is its parent minus that one.
"""

from collections.abc import Iterator

import numpy as np

from minirisk.arrays import Ints, blocks, starts_a_run
from minirisk.tree.cuts import Scan
from minirisk.tree.sorted_scan import SortedScan

CELLS_PER_FILL = 32_000  # entries x features added at a time, to stay in the cache
BINS_PER_SCAN = 50_000
MAX_BINS_PER_LEVEL = 4_000_000  # beyond this, most bins are empty and sorting takes over


class Histogram(SortedScan):
    at_root = True
    running: Ints | None = None  # (2, nodes, bins): the sums up to each bin of each feature

    def open(self, nodes: Ints, totals: Ints) -> None:
        above, self.running = self.running, None
        if self.at_root and len(nodes):
            # Two whole numbers under 2⁵³ ride exactly in one complex number: one pass adds both.
            self.pairs = np.empty(self.units.shape[1], dtype=complex)
            self.pairs.real, self.pairs.imag = self.units
            self.running, self.at_root = self._count(nodes, totals), False
        elif above is not None and 0 < len(nodes) * above.shape[2] <= MAX_BINS_PER_LEVEL:
            self.running = self._count_or_subtract(nodes, totals, above)
        self.partition.keep(nodes)

    def _count_or_subtract(self, nodes: Ints, totals: Ints, above: Ints) -> Ints:
        # Every 16th entry is enough to tell which sibling is smaller; an error costs only time.
        sizes = np.bincount(self.partition.nodes[::16], minlength=totals.shape[1])
        parents = nodes >> 1
        smaller = 2 * parents + (sizes[1::2] < sizes[0::2]).take(parents)
        first_of_pair = starts_a_run(smaller)
        counted = self._count(smaller[first_of_pair], totals)
        running = counted.take(first_of_pair.cumsum() - 1, axis=1)
        larger = (nodes != smaller).nonzero()[0]
        running[:, larger] = above.take(parents.take(larger), axis=1) - running.take(larger, axis=1)
        return running

    def _count(self, nodes: Ints, totals: Ints) -> Ints:
        """The running sums of these nodes, from their entries."""
        bins, n_features = self.columns.bins, self.columns.n_features
        rows, node, kinds = self.partition.entries_of(nodes)
        counted = np.zeros((len(nodes), bins.total), dtype=complex)
        for some in blocks(len(rows), CELLS_PER_FILL // n_features):
            where = bins.of_row.take(rows[some], axis=0).ravel().astype(np.int64)
            if len(nodes) > 1:
                where += (node[some] * bins.total).repeat(n_features)
            np.add.at(counted.ravel(), where, self.pairs.take(kinds[some]).repeat(n_features))
        sums = np.empty((2, len(nodes), bins.total), dtype=np.int64)
        sums[0], sums[1] = counted.real, counted.imag
        # Every feature's bins add up to the node's total: take it off to restart the running sum.
        sums[:, :, bins.first[1:]] -= totals.take(nodes, axis=1)[:, :, None]
        return sums.cumsum(axis=2, out=sums)

    def scans(self, nodes: Ints, features: Ints | None, totals: Ints) -> Iterator[Scan]:
        if self.running is None:
            yield from super().scans(nodes, features, totals)
            return
        columns, bins = self.columns, self.columns.bins
        for some in blocks(len(nodes), BINS_PER_SCAN // bins.total):
            running, n_nodes = self.running[:, some], some.stop - some.start
            flat = np.ascontiguousarray(running).reshape(2, -1)
            is_cut = np.ones(flat.shape[1], dtype=bool)  # after an empty bin, a cut is not new
            np.not_equal(flat[1, 1:], flat[1, :-1], out=is_cut[1:])
            if features is not None:
                offered = np.zeros((n_nodes, columns.n_features), dtype=bool)
                offered[np.arange(n_nodes), features[:, some]] = True
                is_cut &= offered.repeat(bins.sizes, axis=1).ravel()
            edges = np.arange(0, len(is_cut) + 1, bins.total)
            if not columns.any_missing:
                yield Scan(flat, is_cut, edges, nodes[some], self._locate)
                continue
            present = running.take(bins.first + columns.n_codes - 1, axis=2) * (columns.n_codes > 0)
            missing = (totals[:, some, None] - present).reshape(2, -1)
            edges = (edges[:, None] + bins.first).ravel()[: missing.shape[1] + 1]
            scan = Scan(
                flat, is_cut, edges, nodes[some].repeat(len(bins.first)), self._locate, missing
            )
            yield scan
            is_cut &= (missing[1] > 0).repeat(edges[1:] - edges[:-1])
            yield scan._replace(missing_left=True)

    def _locate(self, at: Ints) -> Ints:
        return self.columns.bins.cut.take(at % self.columns.bins.total, axis=1)
