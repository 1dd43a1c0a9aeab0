"""Which entries are in which node while trees grow."""

import numpy as np

from minirisk.engine.arrays import Bools, Ints, filled_with
from minirisk.engine.columns import Codes
from minirisk.engine.cuts import LEFT
from minirisk.engine.sample import Entries, Sample


def select(entries: Entries, nodes: Ints, n_nodes: int, among: Bools | None = None) -> Entries:
    """The entries of some of the nodes. `nodes[i]` is numbered i in the result."""
    if len(nodes) == n_nodes and among is None:
        return entries
    new_numbers = filled_with(-1, n_nodes)
    new_numbers[nodes] = np.arange(len(nodes))
    numbers = new_numbers.take(entries.nodes)
    is_wanted = numbers >= 0
    if among is not None:
        is_wanted &= among
    wanted = is_wanted.nonzero()[0]
    return Entries(entries.rows.take(wanted), numbers.take(wanted), entries.kinds.take(wanted))


class Partition:
    """The node that each entry has reached. The nodes of the newest level have the last numbers."""

    def __init__(self, codes: Codes, sample: Sample) -> None:
        self.codes = codes
        self.entries = sample.entries
        self.is_drawn = sample.is_drawn
        self.n_nodes = sample.totals.shape[1]

    def entries_of(self, nodes: Ints) -> Entries:
        return select(self.entries, nodes, self.n_nodes, self.is_drawn)

    def keep(self, nodes: Ints) -> Ints:
        """Forget all but these nodes, so that later levels have less to do. Returns new numbers."""
        self.entries = self.entries_of(nodes)
        self.is_drawn = None
        self.n_nodes = len(nodes)
        return np.arange(len(nodes))

    def sizes(self) -> Ints:
        return np.bincount(self.entries.nodes, minlength=self.n_nodes)

    def descend(self, nodes: Ints, questions: Ints) -> None:
        """Give these nodes two new children each, and move their entries down to them.

        Every entry takes the step `node = left[node] + (its code > code[node])`. Any other node is
        its own left child, and no code exceeds its own, so its entries stay where they are.
        """
        codes, (rows, reached, kinds) = self.codes, self.entries
        n_after = self.n_nodes + 2 * len(nodes)
        left = np.arange(self.n_nodes)
        left[nodes] = np.arange(self.n_nodes, n_after, 2)
        first_cell = np.zeros(self.n_nodes, dtype=np.int64)
        first_cell[nodes] = questions[0] * codes.values.shape[1]
        highest_left = filled_with(codes.missing, self.n_nodes, codes.values.dtype)
        highest_left[nodes] = questions[1]

        cells = first_cell.take(reached)
        cells += rows
        answers = codes.values.take(cells)
        goes_right = answers > highest_left.take(reached)
        if codes.any_missing:
            missing_right = np.zeros(self.n_nodes, dtype=bool)
            missing_right[nodes] = questions[3] != LEFT
            absent = (answers == codes.missing).nonzero()[0]
            goes_right[absent] = missing_right.take(reached.take(absent))
        reached = left.take(reached)
        reached += goes_right
        self.entries = Entries(rows, reached, kinds)
        self.n_nodes = n_after
