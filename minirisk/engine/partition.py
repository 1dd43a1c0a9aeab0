"""Which rows are in which node while trees grow.

An *entry* is one row in one tree. Many trees grow at once simply by starting with many roots.
"""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints, one_hot
from minirisk.engine.columns import Columns


class Sample(NamedTuple):
    """What trees are grown from. Entries with the same statistics may share one *kind*.

    A forest has only a few kinds (class by times drawn), so a kind takes only a few bits.
    """

    rows: Ints  # per entry: its row in the table
    trees: Ints  # per entry: its tree, in rising order
    kinds: Ints  # per entry: its column in `statistics`
    statistics: Floats  # (statistics, kinds)
    labels: Array | None = None  # per kind; a node whose entries share one label is pure


def class_sample(
    y: Ints, n_classes: int, weights: Floats, trees: Ints, rows: Ints, times: Ints
) -> Sample:
    """Entries for classification trees: `rows[i]` is drawn `times[i]` times for `trees[i]`.

    Its statistics are its weight times that count, in its class's slot.
    """
    if not weights.all():
        n_trees, counts = trees[-1] + 1, weights.take(rows) > 0
        trees, rows, times = trees[counts], rows[counts], times[counts]
        if not np.bincount(trees, minlength=n_trees).all():
            raise ValueError("sample_weight and class_weight leave a tree with only zero weights")
    per_class = np.zeros(n_classes)
    per_class[y] = weights
    if np.array_equal(per_class.take(y), weights):  # then class and count fix the statistics
        most = int(times.max())
        kinds = y.take(rows) * most + times - 1
        labels = np.arange(n_classes).repeat(most)
        amounts = np.outer(per_class, np.arange(1, most + 1)).ravel()
    else:
        kinds, labels, amounts = np.arange(len(rows)), y.take(rows), weights.take(rows) * times
    statistics = np.ascontiguousarray(one_hot(labels, n_classes).T * amounts)
    return Sample(rows, trees, kinds, statistics, labels.astype(np.min_scalar_type(n_classes)))


def in_whole_units(statistics: Floats, kinds: Ints) -> tuple[Ints, Floats]:
    """Write each statistic as a whole count of a tiny unit; return the counts and the units.

    Sums of whole numbers are exact, so they do not depend on the order of the rows, and NumPy's
    running sum is ten times faster on them. The unit is a power of two, about 2⁻⁵² of the largest
    sum that can occur. Rounding is away from zero, so that no weight vanishes.
    """
    sizes = np.abs(statistics)
    total = sizes.sum(axis=1)
    if len(kinds) > sizes.shape[1]:  # kinds are shared
        total += sizes @ np.bincount(kinds, minlength=sizes.shape[1])
    unit = np.ldexp(1.0, np.frexp(total + 1e-290)[1] - 52)[:, None]
    sizes /= unit
    return np.copysign(np.ceil(sizes, out=sizes), statistics, out=sizes).astype(np.int64), unit


class Partition:
    """The entries that are still on their way down, and the node that each has reached."""

    def __init__(self, columns: Columns, sample: Sample) -> None:
        self.columns, self.labels = columns, sample.labels
        self.rows, self.nodes, self.kinds = sample.rows, sample.trees, sample.kinds
        self.n_ids = int(sample.trees[-1]) + 1
        self.ids = np.arange(self.n_ids)  # each node's number among the nodes of all levels
        self.settled: list[tuple[Ints, Ints]] = []  # the kinds and leaf ids of finished entries

    def sizes(self) -> Ints:
        return np.bincount(self.nodes, minlength=len(self.ids))

    def is_mixed(self) -> Bools:
        """Whether each node holds more than one label."""
        assert self.labels is not None
        labels = self.labels.take(self.kinds)
        any_one = np.empty(len(self.ids), labels.dtype)
        any_one[self.nodes] = labels  # each node keeps one of its labels; does another differ?
        mixed = np.zeros(len(self.ids), dtype=bool)
        mixed[self.nodes.compress(labels != any_one.take(self.nodes))] = True
        return mixed

    def entries_of(self, nodes: Ints, settle_others: bool = False) -> tuple[Ints, Ints, Ints]:
        """The rows, nodes (numbered anew from 0) and kinds of the entries in these nodes."""
        if len(nodes) == len(self.ids):
            return self.rows, self.nodes, self.kinds
        is_chosen = np.zeros(len(self.ids), dtype=bool)
        is_chosen[nodes] = True
        wanted = is_chosen.take(self.nodes)
        if settle_others:
            others = (~wanted).nonzero()[0]
            self.settled.append((self.kinds.take(others), self.ids.take(self.nodes.take(others))))
        at = wanted.nonzero()[0]
        new_nodes = (is_chosen.cumsum() - 1).take(self.nodes.take(at))
        return self.rows.take(at), new_nodes, self.kinds.take(at)

    def keep(self, nodes: Ints) -> None:
        """Keep only these nodes. The others are leaves."""
        if len(nodes):
            self.rows, self.nodes, self.kinds = self.entries_of(nodes, settle_others=True)
        else:
            self.settled.append((self.kinds, self.ids.take(self.nodes)))
        self.ids = self.ids.take(nodes)

    def descend(self, is_split: Bools, feature: Ints, code: Ints, missing_left: Bools) -> None:
        """Send each entry from node i to 2i (left) or 2i + 1 (right).

        A node that is not split has no children: both places keep its own id.
        """
        columns, nodes = self.columns, self.nodes
        where = (feature * columns.n_rows).take(nodes)
        where += self.rows
        codes = columns.codes.take(where)
        goes_right = codes > code.astype(codes.dtype).take(nodes)
        if columns.any_missing and missing_left.any():
            absent = (codes == columns.missing).nonzero()[0]
            goes_right[absent] = ~missing_left.take(nodes.take(absent))
        self.nodes = np.add(nodes, nodes, out=where)
        self.nodes += goes_right
        children = is_split.repeat(2).nonzero()[0]
        self.ids = self.ids.repeat(2)
        self.ids[children] = np.arange(self.n_ids, self.n_ids + len(children))
        self.n_ids += len(children)

    def varies(self, nodes: Ints) -> Bools:
        """(features, nodes): whether each feature takes more than one value in each node."""
        rows, node, _ = self.entries_of(nodes)
        any_row = np.empty(len(nodes), dtype=np.int64)
        any_row[node] = rows
        codes = self.columns.codes
        feature, entry = (codes.take(rows, axis=1) != codes.take(any_row[node], axis=1)).nonzero()
        varies = np.zeros((len(codes), len(nodes)), dtype=bool)
        varies[feature, node.take(entry)] = True
        return varies
