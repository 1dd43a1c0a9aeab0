"""Cost-complexity pruning (Breiman et al., 1984): charge α for every leaf.

The cost R of a tree is the impurity of its leaves, each weighted by its share of the data. A split
lowers R by its gain over the tree's total weight.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.engine.trees import Trees
from minirisk.textbook import cart

link_strength: Callable[..., Floats] = cart.link_strength  # type: ignore[assignment]  # on arrays


class PruningPath(NamedTuple):
    ccp_alphas: Floats  # from each of these on, the best subtree is the next smaller one
    impurities: Floats  # that subtree's R
    n_leaves: Floats


def prune(trees: Trees, alpha: float) -> Trees:
    """The smallest subtrees that minimise R + α·leaves."""
    saved, n_leaves = _savings(trees), np.ones(len(trees.left))
    cut_off = np.zeros(len(saved), dtype=bool)
    for nodes in _bottom_up(trees):
        _add_children(trees, nodes, saved, n_leaves)
        weak = nodes[link_strength(saved[nodes], n_leaves[nodes]) <= alpha]
        cut_off[weak], saved[weak], n_leaves[weak] = True, 0, 1
    return trees.subset(np.sort(np.concatenate(list(trees.levels(cut_off)))))


def pruning_path(tree: Trees, root_impurity: float) -> PruningPath:
    """Cut the weakest link, again and again, until only the root is left."""
    own, n_leaves = _savings(tree), np.ones(len(tree.left))
    saved, parent = own.copy(), np.full(len(own), -1)
    for nodes in _bottom_up(tree):
        _add_children(tree, nodes, saved, n_leaves)
        parent[tree.left[nodes]] = parent[tree.left[nodes] + 1] = nodes
    strength = np.full(len(own), np.inf)
    strength[tree.splits] = link_strength(saved[tree.splits], n_leaves[tree.splits])
    path = [(0.0, root_impurity - saved[0], n_leaves[0])]
    while n_leaves[0] > 1:
        node = int(strength.argmin())
        alpha, above, below = max(strength[node], path[-1][0]), [node], [node]
        while parent[above[-1]] >= 0:
            above.append(parent[above[-1]])
        for inner in below:
            if strength[inner] < np.inf:
                below += [tree.left[inner], tree.left[inner] + 1]
        saved[above] -= saved[node]
        n_leaves[above] -= n_leaves[node] - 1
        strength[below] = np.inf
        strength[above[1:]] = link_strength(saved[above[1:]], n_leaves[above[1:]])
        path.append((alpha, root_impurity - saved[0], n_leaves[0]))
    return PruningPath(*np.maximum(np.array(path).T, 0))


def _savings(trees: Trees) -> Floats:
    """How much each node's own split lowers R."""
    return trees.gain / trees.criterion.weight(trees.sums[:, trees.roots])[trees.tree]


def _bottom_up(trees: Trees) -> Iterator[Ints]:
    """The split nodes of each level, deepest first."""
    return (nodes[trees.left[nodes] != nodes] for nodes in reversed(list(trees.levels())))


def _add_children(trees: Trees, nodes: Ints, saved: Floats, n_leaves: Floats) -> None:
    left = trees.left[nodes]
    saved[nodes] += saved[left] + saved[left + 1]
    n_leaves[nodes] = n_leaves[left] + n_leaves[left + 1]
