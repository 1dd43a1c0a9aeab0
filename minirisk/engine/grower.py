"""Grow trees one level at a time, with a fixed number of NumPy calls for each level.

It is `textbook.cart.grow` turned sideways: each turn of the loop does, for every node of one depth
in every tree, what one call of the recursion does for one node. `docs/engine.md` has an example.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, interleave, keep_freed_memory
from minirisk.engine.bins import Bins
from minirisk.engine.candidates import first_that_varies
from minirisk.engine.columns import Codes, Columns
from minirisk.engine.criteria import ClassCriterion, Criterion
from minirisk.engine.cuts import TIE, Cuts, Nodes, best_of
from minirisk.engine.growth import Growth, link, missing_goes_left
from minirisk.engine.histogram import Histograms
from minirisk.engine.partition import Partition, select
from minirisk.engine.sample import Sample
from minirisk.engine.sorted_scan import SortedScan
from minirisk.engine.trees import Trees


class Rules(NamedTuple):
    """When a node may be split, and on which features."""

    max_depth: int | None = None
    min_split: Ints | None = None  # per tree: the fewest entries in a node that is split
    min_leaf: Ints | None = None  # per tree: the fewest entries in a child
    min_child_weight: float | None = None  # of the last statistic, in each child
    min_gain: float | None = None  # a split must gain more than this
    min_impurity_decrease: float = 0.0  # or at least this much per unit of its tree's weight
    draw_features: Callable[[Ints], Ints] | None = None  # the nodes' trees -> (features, nodes)
    n_candidates: int = 0  # try this many of those; if all are constant, the next one that is not


def grow(columns: Columns, sample: Sample, criterion: Criterion, rules: Rules) -> Trees:
    """Grow all of a sample's trees. Nodes are numbered level by level, roots first."""
    growth = Grower(columns.codes, sample, criterion, rules).grow()
    return link([growth], criterion, lambda _, questions: columns.thresholds(questions))


class Grower:
    """Grows all of a sample's trees: from histograms if it is given bins, or else by sorting."""

    def __init__(self, table: Codes | Bins, sample: Sample, criterion: Criterion, rules: Rules):
        keep_freed_memory()
        self.sample, self.criterion, self.rules = sample, criterion, rules
        self.codes = table.codes if isinstance(table, Bins) else table
        self.partition = Partition(self.codes, sample)
        self.histograms = None
        if isinstance(table, Bins):
            self.histograms = Histograms(table, sample, self.partition)
        self.sorted_scan: SortedScan | None = None
        self.min_weight = None  # per tree, in whole units
        if rules.min_child_weight is not None:
            least = np.minimum(rules.min_child_weight, 2.0**54 * sample.unit[-1]) / sample.unit[-1]
            self.min_weight = np.ceil(least).astype(np.int64)

    def grow(self) -> Growth:
        totals = self.sample.totals
        trees = np.arange(totals.shape[1])
        all_totals, all_trees = [totals], [trees]
        splits = [trees[:0]]
        questions = [np.empty((4, 0), dtype=np.int64)]
        n_above = 0  # the nodes of the earlier levels
        while len(all_trees) - 1 != self.rules.max_depth:
            # 1. Find the nodes that may be split.
            positions = self._may_split(trees, totals)
            if not len(positions):
                break
            nodes = self._open(positions, trees, totals)
            # 2. Find the best cut of each.
            cuts = self._search(nodes, positions, trees, totals)
            if not len(cuts.nodes):
                break
            splits.append(n_above + positions.take(cuts.nodes))
            questions.append(cuts.questions)
            n_above += len(trees)
            # 3. Make the next level, and move the entries down to it.
            right = nodes.totals.take(cuts.nodes, axis=1) - cuts.left
            totals = interleave(cuts.left, right)
            trees = nodes.trees.take(cuts.nodes).repeat(2)
            all_totals.append(totals)
            all_trees.append(trees)
            if self.partition.is_drawn is not None and self.codes.any_missing:
                # A row that was not drawn may lack a value that all the node's drawn rows have.
                cuts.questions[3] = missing_goes_left(cuts.questions[3], cuts.left[-1], right[-1])
            self.partition.descend(nodes.numbers.take(cuts.nodes), cuts.questions)
        tree = np.concatenate(all_trees)
        sums = np.concatenate(all_totals, axis=1) * self._unit(tree)
        return Growth(sums, tree, np.concatenate(splits), np.concatenate(questions, axis=1))

    def _unit(self, trees: Ints) -> Floats:
        unit = self.sample.unit
        return unit if unit.shape[1] == 1 else unit.take(trees, axis=1)

    def _may_split(self, trees: Ints, totals: Ints) -> Ints:
        if self.min_weight is not None:
            return (totals[-1] >= 2 * self.min_weight.take(trees)).nonzero()[0]
        if isinstance(self.criterion, ClassCriterion):
            may = totals.max(axis=0) < totals.sum(axis=0)
        else:
            may = self._is_mixed()[-len(trees) :]
        if self.rules.min_split is not None:
            may &= self.partition.sizes()[-len(trees) :] >= self.rules.min_split.take(trees)
        return may.nonzero()[0]

    def _is_mixed(self) -> Bools:
        """Whether each node holds more than one label."""
        assert self.sample.labels is not None
        _, nodes, kinds = self.partition.entries
        labels = self.sample.labels.take(kinds)
        any_one = np.empty(self.partition.n_nodes, labels.dtype)
        any_one[nodes] = labels  # each node keeps one of its labels; does another differ?
        is_mixed = np.zeros(len(any_one), dtype=bool)
        is_mixed[nodes.compress(labels != any_one.take(nodes))] = True
        return is_mixed

    def _open(self, positions: Ints, trees: Ints, totals: Ints) -> Nodes:
        criterion, rules = self.criterion, self.rules
        numbers = positions + (self.partition.n_nodes - len(trees))
        if self.histograms is None:
            numbers = self.partition.keep(numbers)
        trees = trees.take(positions)
        totals = totals.take(positions, axis=1)
        unit = self._unit(trees)
        sums = totals * unit
        if rules.min_gain is not None:
            needed = (criterion.score(sums) + rules.min_gain) * (1 + 2 * TIE)
        elif rules.min_impurity_decrease:
            tree_weights = criterion.weight(self.sample.totals * self.sample.unit).take(trees)
            needed = criterion.score(sums) + (rules.min_impurity_decrease - 1e-15) * tree_weights
        else:
            needed = np.full(len(trees), -np.inf)
        min_weight = None if self.min_weight is None else self.min_weight.take(trees)
        min_leaf = None if rules.min_leaf is None else rules.min_leaf.take(trees)
        return Nodes(criterion, numbers, trees, totals, unit, sums, needed, min_weight, min_leaf)

    def _search(self, nodes: Nodes, positions: Ints, trees: Ints, totals: Ints) -> Cuts:
        rules = self.rules
        drawn = rules.draw_features(nodes.trees) if rules.draw_features else None
        tried = None if drawn is None else drawn[: rules.n_candidates]
        if self.histograms is not None:
            if self.histograms.fill(positions, trees, totals):
                return self.histograms.search(nodes, tried)
            tried = None if tried is None else np.sort(tried, axis=0)  # ties go as in a histogram
        self.sorted_scan = self.sorted_scan or SortedScan(self.codes, self.sample)
        entries = self.partition.entries_of(nodes.numbers)
        cuts = self.sorted_scan.search(nodes, entries, np.arange(len(positions)), tried)
        if drawn is None or len(drawn) == rules.n_candidates or len(cuts.nodes) == len(positions):
            return cuts
        # A node whose features were all constant goes on to the first drawn one that is not.
        stuck = np.delete(np.arange(len(positions)), cuts.nodes)
        stuck_entries = select(entries, stuck, len(positions))
        first = first_that_varies(self.codes, stuck_entries, drawn.take(stuck, axis=1))
        is_untried = first >= rules.n_candidates
        if not is_untried.any():
            return cuts
        stuck, first = stuck[is_untried], first[is_untried]
        more = self.sorted_scan.search(nodes, entries, stuck, drawn[first, stuck][None])
        return best_of([cuts, more], nodes)
