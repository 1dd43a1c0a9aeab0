"""Choose each node's best cut, whichever way its left-hand sums were found."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints
from minirisk.engine.criteria import Criterion

TIE = 2.0**-49  # scores that differ by no more than this share are equal but for rounding


class Scan(NamedTuple):
    """Walks up features' values, laid end to end. Each *segment* belongs to one node."""

    running: Ints  # (numbers, positions): the sums, in whole units, of the values up to here
    is_cut: Bools  # per position: may the node be cut just after it?
    edges: Ints  # where each segment starts, and where the last one ends
    nodes: Ints  # per segment: its node
    locate: Callable[[Ints], Ints]  # positions -> feature, code, next code
    missing: Ints | None = None  # (numbers, segments): the sums of the rows with no value
    missing_left: bool = False  # do those rows join the left side?


class BestCuts:
    """The best cut so far of every node in a level.

    A cut's gain is score(left) + score(right) - score(parent). The parent is the same for all the
    cuts of a node, so only the first two terms are compared. `score` starts as the sum to beat.
    """

    def __init__(self, totals: Ints, unit: Floats, criterion: Criterion, min_weight: int) -> None:
        self.totals, self.unit, self.criterion = totals, unit, criterion
        self.min_weight = min_weight
        self.sums = totals * unit
        self.score = np.full(totals.shape[1], -np.inf)
        self.left = np.zeros(totals.shape)
        self.cut = np.zeros((3, totals.shape[1]), dtype=np.int64)  # feature, code, next code
        self.flags = np.zeros((3, totals.shape[1]), dtype=bool)
        self.found, self.saw_missing, self.missing_left = self.flags

    def consider(self, scan: Scan) -> None:
        """Score all the cuts of a scan, and remember those that beat their node's best."""
        cuts = (self._heavy_enough(scan) if self.min_weight else scan.is_cut).nonzero()[0]
        if not len(cuts):
            return
        edges = cuts.searchsorted(scan.edges)  # where each segment starts among the cuts
        sizes = edges[1:] - edges[:-1]
        in_units = scan.running.take(cuts, axis=1)
        if scan.missing is not None and scan.missing_left:
            in_units += scan.missing.repeat(sizes, axis=1)
        left = in_units * self.unit
        right = self.sums.take(scan.nodes, axis=1).repeat(sizes, axis=1)
        right -= left
        score = self.criterion.score(left)
        score += self.criterion.score(right)

        nodes, winners = self._first_best(score, edges, sizes, scan)
        self.found[nodes] = True
        self.score[nodes] = score.take(winners)
        self.left[:, nodes] = left.take(winners, axis=1)
        self.cut[:, nodes] = scan.locate(cuts.take(winners))
        self.missing_left[nodes], self.saw_missing[nodes] = scan.missing_left, False
        if scan.missing is not None:
            segments = edges.searchsorted(winners, side="right") - 1
            self.saw_missing[nodes] = scan.missing.take(segments, axis=1).any(axis=0)

    def _heavy_enough(self, scan: Scan) -> Bools:
        """The cuts that leave `min_weight` of the last carried number (a booster's H) each side."""
        sizes = scan.edges[1:] - scan.edges[:-1]
        left = scan.running[-1]
        if scan.missing is not None and scan.missing_left:
            left = left + scan.missing[-1].repeat(sizes)
        is_cut = left >= self.min_weight
        is_cut &= left <= (self.totals[-1] - self.min_weight).take(scan.nodes).repeat(sizes)
        is_cut &= scan.is_cut
        return is_cut

    def _first_best(self, score: Floats, edges: Ints, sizes: Ints, scan: Scan) -> tuple[Ints, Ints]:
        """The nodes that this scan improves, and the best cut of each.

        Of equal cuts, one that sends missing values right wins; and then the one met first.
        """
        margin = TIE * np.abs(np.nan_to_num(self.score))
        wins_ties = self.missing_left & (not scan.missing_left)
        needed = np.where(wins_ties, self.score - margin, np.nextafter(self.score + margin, np.inf))
        top = np.full(len(needed), -np.inf)
        filled = sizes.nonzero()[0]
        np.maximum.at(top, scan.nodes.take(filled), np.maximum.reduceat(score, edges.take(filled)))
        top = np.maximum(top - TIE * np.abs(top), needed)
        hits = (score >= top.take(scan.nodes).repeat(sizes)).nonzero()[0]
        first = np.full(len(top), len(score))
        np.minimum.at(first, scan.nodes.take(edges[1:].searchsorted(hits, side="right")), hits)
        nodes = (first < len(score)).nonzero()[0]
        return nodes, first.take(nodes)
