"""The sums of every cut by sorting: order each node's entries by a feature, then add them up.

One sort serves all the nodes of a level. Each entry is packed into one whole number, its *key*:

    high bits  [ node | code | kind ]  low bits

Sorted keys then run node by node and, within a node, by rising value. A *segment* is one node's
entries, sorted by one feature. A cut falls just before an entry, and its right side is the rest of
the segment. The left side is the node's total less that. So the entries with code 0, which are
never on the right, can be left out. In a table of 0/1 columns, that is most of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Ints, blocks, starts_a_run, starts_of, within
from minirisk.engine.columns import Codes
from minirisk.engine.cuts import LEFT, RIGHT, UNSEEN, Cuts, Nodes, best_cuts, best_of
from minirisk.engine.partition import select
from minirisk.engine.sample import Entries, Sample

CELLS_PER_SCAN = 400_000  # entries x features x statistics; keeps a scan in the cache


class Segments(NamedTuple):
    """Sorted keys, and for each of their segments what it stands for."""

    keys: Array
    edges: Ints  # where each segment starts, and where the last one ends
    features: Ints
    nodes: Ints  # positions among the open nodes
    sizes: Ints  # the node's entries, with any that were left out


class SortedScan:
    def __init__(self, codes: Codes, sample: Sample) -> None:
        self.codes = codes
        self.labels = sample.labels
        self.amounts = sample.amounts.astype(np.int64)
        self.kind_bits = (self.amounts.shape[1] - 1).bit_length()
        self.code_bits = codes.missing.bit_length()
        self.node_shift = self.kind_bits + self.code_bits

    def search(self, nodes: Nodes, entries: Entries, chosen: Ints, features: Ints | None) -> Cuts:
        """The best cuts of the `chosen` open nodes.

        `chosen[i]` tries `features[:, i]`, or else every feature. `entries` are those of all the
        open nodes. Of equal cuts, one that sends missing values right wins; then the first tried.
        """
        rivals: dict[int, list[Cuts]] = {RIGHT: [], LEFT: []}
        for some in blocks(len(chosen), 2 ** (62 - self.node_shift)):  # as many as keys can number
            own_entries = select(entries, chosen[some], len(nodes.trees))
            own_features = None if features is None else features[:, some]
            for segments in self._sorted(own_entries, chosen[some], own_features):
                for side, cuts in self._scan(segments, nodes):
                    rivals[side].append(cuts)
        return best_of(rivals[RIGHT] + rivals[LEFT], nodes)

    def _sorted(self, entries: Entries, nodes: Ints, features: Ints | None) -> Iterator[Segments]:
        """Make and sort the keys, for a few of each node's features in each turn."""
        values = self.codes.values
        per_turn = CELLS_PER_SCAN // (len(entries.rows) * len(self.amounts))
        if self.codes.is_mostly_zero:
            per_turn = min(3 * per_turn, 2 ** (62 - self.node_shift) // len(nodes))
        per_turn = min(per_turn, 1000)  # so that the running sums fit in 64 bits
        sizes = np.bincount(entries.nodes, minlength=len(nodes))
        tags = entries.nodes.astype(self._key_type(len(nodes))) << self.node_shift
        tags |= entries.kinds.astype(tags.dtype, copy=False)
        for turn in blocks(len(values if features is None else features), per_turn):
            if features is None:
                tried = np.arange(turn.start, turn.stop).repeat(len(nodes))
                codes = values[turn].take(entries.rows, axis=1)
            else:
                tried = features[turn].astype(np.int64, order="C")
                cells = (tried * values.shape[1]).take(entries.nodes, axis=1)
                cells += entries.rows
                codes = values.take(cells)
            if self.codes.is_mostly_zero:
                keys, starts, segments = self._sort_nonzero(codes, tags, len(nodes))
            else:
                keys, starts, segments = self._sort_all(codes, tags, sizes)
            edges = np.concatenate((starts, [len(keys)]))
            place = segments % len(nodes)
            yield Segments(keys, edges, tried.take(segments), nodes.take(place), sizes.take(place))

    def _key_type(self, n_nodes: int) -> type[np.integer]:
        return np.uint32 if (n_nodes << self.node_shift) < 2**32 else np.int64  # twice as fast

    def _sort_all(self, codes: Array, tags: Array, sizes: Ints) -> tuple[Array, Ints, Ints]:
        """Sort each row of keys. Returns the keys, and each segment's start and number."""
        keys = codes.astype(tags.dtype)
        keys <<= self.kind_bits
        keys |= tags
        keys.sort(axis=1)
        starts = np.arange(0, keys.size, keys.shape[1])[:, None] + starts_of(sizes)
        return keys.ravel(), starts.ravel(), np.arange(starts.size)

    def _sort_nonzero(self, codes: Array, tags: Array, n_nodes: int) -> tuple[Array, Ints, Ints]:
        """The same without code 0. The keys then hold a segment's number in place of its node."""
        cells = (codes.ravel() != 0).nonzero()[0]
        row = cells // codes.shape[1]
        keys = row * (n_nodes << self.code_bits)
        keys += codes.take(cells)
        keys <<= self.kind_bits
        keys += tags.take(cells - row * codes.shape[1])
        keys = keys.astype(self._key_type(len(codes) * n_nodes), copy=False)
        keys.sort()
        segments = keys >> self.node_shift
        starts = starts_a_run(segments).nonzero()[0]
        return keys, starts, segments.take(starts).astype(np.int64)

    def _scan(self, segments: Segments, nodes: Nodes) -> Iterator[tuple[int, Cuts]]:
        """The best cuts with missing values on the right, and then with them on the left."""
        starts, ends = segments.edges[:-1], segments.edges[1:]
        # running[j] - running[i] is the total of the entries from i up to j.
        kinds = np.zeros(len(segments.keys) + 1, dtype=np.int64)
        np.bitwise_and(segments.keys, 2**self.kind_bits - 1, out=kinds[1:])
        running = self.amounts.take(kinds, axis=1)
        running.cumsum(axis=1, out=running)
        codes = (segments.keys >> self.kind_bits) & (2**self.code_bits - 1)
        is_new = starts_a_run(codes)
        is_new[starts] = ends - starts < segments.sizes  # were entries left out before it?
        is_useful = is_new
        if self.labels is not None and nodes.criterion.is_convex:
            is_useful = _could_be_best(is_new, self.labels.take(kinds[1:]), starts)
        present_ends = ends
        if self.codes.any_missing:  # missing values are last in their segments
            absent = (codes == self.codes.missing).nonzero()[0]
            present_ends = ends - np.diff(absent.searchsorted(segments.edges))
        has_missing = present_ends < ends

        for side in (RIGHT, LEFT) if has_missing.any() else (RIGHT,):
            stops = ends if side == RIGHT else present_ends  # where the right side ends
            is_cut = is_useful
            if side == LEFT or nodes.min_leaf is not None or nodes.min_weight is not None:
                first, last = _allowed_range(segments, stops, running[-1], nodes)
                if side == LEFT:
                    last[~has_missing] = -1
                is_cut = _cuts_between(first, last, is_new, is_useful)
            cuts = is_cut.nonzero()[0]
            edges = cuts.searchsorted(segments.edges)
            right = running.take(stops, axis=1).repeat(edges[1:] - edges[:-1], axis=1)
            right -= running.take(cuts, axis=1)

            found, winners, score = best_cuts(nodes, right, edges, segments.nodes)
            left = nodes.totals.take(found, axis=1) - right.take(winners, axis=1)
            segment = edges[1:].searchsorted(winners, side="right")
            cut = cuts.take(winners)
            code = codes.take(cut - 1) * (cut > starts.take(segment))
            missing_side = np.where(has_missing.take(segment), side, UNSEEN)
            questions = [segments.features.take(segment), code, codes.take(cut), missing_side]
            yield side, Cuts(found, score, left, np.array(questions, dtype=np.int64))


def _could_be_best(is_new: Bools, labels: Array, starts: Ints) -> Bools:
    """Rule out a cut between two lone values with the same label (Fayyad & Irani, 1992).

    Along a run of rows with one label the score is convex, so it peaks at an end of the run.
    With a rare class, this leaves few cuts to score.
    """
    is_dull = labels[:-2] == labels[1:-1]
    is_dull &= is_new[:-2]
    is_dull &= is_new[2:]
    is_useful = is_new.copy()
    is_useful[1:-1] &= ~is_dull
    is_useful[starts] = is_new.take(starts)
    return is_useful


def _allowed_range(
    segments: Segments, stops: Ints, running_weight: Ints, nodes: Nodes
) -> tuple[Ints, Ints]:
    """Each segment's first and last cut that leave enough entries, or weight, on both sides."""
    if nodes.min_weight is None:
        least = 1 if nodes.min_leaf is None else nodes.min_leaf.take(segments.nodes)
        first = stops - (segments.sizes - least)
        last = stops - least
    else:
        least_right = nodes.min_weight.take(segments.nodes)
        most_right = nodes.totals[-1].take(segments.nodes) - least_right
        at_stop = running_weight.take(stops)
        first = running_weight.searchsorted(at_stop - most_right)
        last = running_weight.searchsorted(at_stop - least_right, side="right") - 1
    return np.maximum(first, segments.edges[:-1]), last


def _cuts_between(first: Ints, last: Ints, is_new: Bools, is_useful: Bools) -> Bools:
    """The useful cuts from each `first` to its `last`. Those two are always worth a try."""
    roomy = (first <= last).nonzero()[0]
    first, last = first.take(roomy), last.take(roomy)
    is_cut = within(first, last + 1, len(is_useful))
    is_cut &= is_useful
    for end in (first, last):
        is_cut[end] = is_new.take(end)
    return is_cut
