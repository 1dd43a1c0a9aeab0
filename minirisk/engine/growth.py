"""What the grower leaves behind, and how that becomes `Trees`.

A booster keeps each round's growth as it is, and links all the rounds at the end in one go.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Array, Bools, Floats, Ints, starts_of
from minirisk.engine.criteria import Criterion
from minirisk.engine.cuts import LEFT, UNSEEN
from minirisk.engine.trees import Trees


class Growth(NamedTuple):
    """Trees that are still in codes. The roots come first, then each split's two children."""

    sums: Floats  # (statistics, nodes)
    tree: Ints  # per node
    splits: Ints  # the nodes that were split
    questions: Ints  # (4, splits), as in `Cuts`


def missing_goes_left(side: Ints, left_weight: Array, right_weight: Array) -> Bools:
    """Where a node had no missing value, later ones follow the heavier child."""
    return np.where(side == UNSEEN, left_weight > right_weight, side == LEFT)


def link(
    growths: Sequence[Growth], criterion: Criterion, thresholds: Callable[[Ints, Ints], Floats]
) -> Trees:
    """The trees of one growth or of many, in one set of arrays.

    `thresholds(trees, questions)` turns codes back into a table's own values.
    """
    sums, tree, splits, questions = (np.concatenate(field, axis=-1) for field in zip(*growths))
    n_nodes = np.array([len(growth.tree) for growth in growths])
    n_splits = np.array([len(growth.splits) for growth in growths])
    n_roots = n_nodes - 2 * n_splits
    splits += starts_of(n_nodes).repeat(n_splits)
    left = n_roots.cumsum().repeat(n_splits) + 2 * np.arange(len(splits))
    trees = Trees.leaves(criterion, sums, tree + starts_of(n_roots).repeat(n_nodes))
    trees.left[splits] = left
    trees.feature[splits] = questions[0]
    trees.threshold[splits] = thresholds(tree.take(splits), questions)
    weights = criterion.weight(sums)
    trees.missing_left[splits] = missing_goes_left(questions[3], weights[left], weights[left + 1])
    return trees
