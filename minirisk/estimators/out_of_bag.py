"""What each tree makes of the rows that it never saw."""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints
from minirisk.engine.trees import Trees

N_FOLDS = 10


class OutOfBag(NamedTuple):
    """One tree's out-of-bag rows, and the leaves that they reach, counted from the tree's root."""

    rows: Array
    leaves: Array


def route_out_of_bag(trees: Trees, X: Floats, unseen: Bools) -> list[OutOfBag]:
    """Send each tree's rows, as marked in `unseen[tree, row]`, down that tree."""
    tree, rows = np.divmod(unseen.ravel().nonzero()[0], len(X))
    roots = trees.roots.take(tree)
    leaves = trees.new_router().pairs(X, rows, roots) - roots
    ends = tree.searchsorted(np.arange(len(trees) + 1)).tolist()
    rows, leaves = rows.astype(np.int32), leaves.astype(np.int32)  # a large forest holds very many
    return [OutOfBag(rows[a:b], leaves[a:b]) for a, b in zip(ends, ends[1:])]


def confusion_by_fold(trees: Trees, bags: list[OutOfBag], y: Ints, fold: Ints) -> Ints:
    """(folds, trees, actual, predicted): each tree's out-of-bag confusion matrix in each fold."""
    k = len(trees.sums)  # the number of classes
    predicted = trees.sums.argmax(axis=0)
    first_cell = (fold * k + y) * k
    counts = []
    for (rows, leaves), root in zip(bags, trees.roots):
        cells = first_cell.take(rows) + predicted.take(root + leaves)
        counts.append(np.bincount(cells, minlength=N_FOLDS * k * k))
    return np.reshape(counts, (len(bags), N_FOLDS, k, k)).swapaxes(0, 1)
