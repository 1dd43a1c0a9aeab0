"""Several boosters' tables, one under another, on which all their trees of a round grow at once.

Each table keeps its own bins and units, so its trees do not depend on the other tables. Arrays are
(outputs, rows), and a table has a tree for each output. Trees are numbered table by table.
"""

from collections.abc import Sequence

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, starts_of
from minirisk.engine.bins import Bins
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import SecondOrder
from minirisk.engine.grower import Grower, Rules
from minirisk.engine.growth import Growth, link
from minirisk.engine.sample import Entries, Sample, in_whole_units, unit_for
from minirisk.engine.trees import Trees


class Stack:
    """The tables must have equally many features. One that is not binned must be alone."""

    def __init__(self, tables: Sequence[Columns], n_outputs: int, criterion: SecondOrder) -> None:
        self.tables = tables
        self.n_outputs = n_outputs
        self.criterion = criterion
        self.n_rows = np.array([table.n_rows for table in tables])
        self.starts = starts_of(self.n_rows)
        self.bins = Bins(tables) if tables[0].is_binned else None
        # Each (output, row) is an entry with a kind of its own.
        table_of_row = np.arange(len(tables)).repeat(self.n_rows)
        trees = table_of_row * n_outputs + np.arange(n_outputs)[:, None]
        rows = np.tile(np.arange(len(table_of_row)), n_outputs)
        self.entries = Entries(rows, trees.ravel(), np.arange(len(rows)))

    def grow(self, statistics: Floats, is_drawn: Bools | None, rules: Rules) -> tuple[Growth, Ints]:
        """One round's trees, from g and h of the drawn rows; and the leaf of every row."""
        sample = self._sample(statistics, is_drawn)
        grower = Grower(self.bins or self.tables[0].codes, sample, self.criterion, rules)
        growth = grower.grow()
        if self.bins:
            return growth, grower.partition.entries.nodes.reshape(self.n_outputs, -1)
        trees = link([growth], self.criterion, self._thresholds)
        return growth, trees.router.leaves(self.tables[0].X)

    def trees(self, growths: Sequence[Growth]) -> list[Trees]:
        """Each table's trees from these rounds, with each tree's nodes side by side."""
        trees = link(growths, self.criterion, self._thresholds)
        round_number, in_round = np.divmod(trees.tree, len(self.tables) * self.n_outputs)
        table, output = np.divmod(in_round, self.n_outputs)
        trees.tree = round_number * self.n_outputs + output
        order = np.lexsort((trees.tree, table))
        ends = np.bincount(table).cumsum()
        return [trees.subset(nodes) for nodes in np.split(order, ends[:-1])]

    def _sample(self, statistics: Floats, is_drawn: Bools | None) -> Sample:
        largest_sums = np.add.reduceat(np.abs(statistics), self.starts, axis=2)
        if not np.isfinite(largest_sums.sum()):
            raise ValueError("the loss gave a gradient or hessian that is NaN or inf")
        unit = unit_for(largest_sums)  # (2, outputs, tables)
        amounts = in_whole_units(statistics, unit.repeat(self.n_rows, axis=2))
        if is_drawn is not None:
            amounts *= is_drawn
            is_drawn = is_drawn.take(self.entries.rows)
        totals = np.add.reduceat(amounts, self.starts, axis=2).astype(np.int64)
        unit = unit.swapaxes(1, 2).reshape(2, -1)  # now (2, trees)
        totals = totals.swapaxes(1, 2).reshape(2, -1)
        return Sample(self.entries, amounts.reshape(2, -1), unit, totals, is_drawn=is_drawn)

    def _thresholds(self, trees: Ints, questions: Ints) -> Floats:
        thresholds = np.empty(len(trees))
        table_of_split = trees // self.n_outputs
        for number, table in enumerate(self.tables):
            own = (table_of_split == number).nonzero()[0]
            thresholds[own] = table.thresholds(questions.take(own, axis=1))
        return thresholds
