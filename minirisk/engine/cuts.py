"""Choose each node's best cut, whichever way the sums on its two sides were found.

A cut's gain is score(left) + score(right) - score(parent). The parent is the same for all the cuts
of a node, so only the first two terms are compared. Their sum is called the cut's score.
"""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints, filled_with
from minirisk.engine.criteria import Criterion

TIE = 2.0**-49  # scores that differ by no more than this share are equal but for rounding

RIGHT, LEFT, UNSEEN = 0, 1, 2  # where a node's missing values go; or that it has none


class Nodes(NamedTuple):
    """The *open* nodes of a level: those that may be split. The last axis runs over them."""

    criterion: Criterion
    numbers: Ints  # in the partition
    trees: Ints
    totals: Ints  # (statistics, nodes), in whole units
    unit: Floats  # as in `Sample`
    sums: Floats  # totals · unit
    needed: Floats  # the least score that is worth a split
    min_weight: Ints | None  # the least total of the last statistic, a booster's H, in each child
    min_leaf: Ints | None  # the fewest entries in each child


class Cuts(NamedTuple):
    """The best cut of each open node that has one. The last axis runs over those nodes."""

    nodes: Ints  # positions among the open nodes
    score: Floats
    left: Ints  # the totals of the left child
    questions: Ints  # feature, highest code on the left, lowest code on the right, missing side


def best_cuts(nodes: Nodes, side: Ints, edges: Ints, owners: Ints) -> tuple[Ints, Ints, Floats]:
    """Score many cuts. Returns the nodes that have a good one, and its position and score.

    `side` holds the totals on one side of each cut. The cuts come in segments: those from
    `edges[i]` up to `edges[i + 1]` belong to the node `owners[i]`.
    """
    sizes = edges[1:] - edges[:-1]
    unit = nodes.unit
    if unit.shape[1] > 1:
        unit = unit.take(owners, axis=1).repeat(sizes, axis=1)
    one_side = side.astype(float)
    one_side *= unit
    other_side = nodes.sums.take(owners, axis=1).repeat(sizes, axis=1)
    other_side -= one_side
    score = nodes.criterion.score(one_side)
    score += nodes.criterion.score(other_side)
    found, winners = _first_best(score, edges, sizes, owners, nodes.needed)
    return found, winners, score.take(winners)


def joined(parts: list[Cuts]) -> Cuts:
    if len(parts) == 1:
        return parts[0]
    return Cuts._make(np.concatenate(field, axis=-1) for field in zip(*parts))


def best_of(rivals: list[Cuts], nodes: Nodes) -> Cuts:
    """Each node's best cut from several searches. Of equal cuts, the one listed first wins."""
    if len(rivals) == 1:
        return rivals[0]
    every = joined(rivals)
    edges = np.arange(len(every.nodes) + 1)
    _, winners = _first_best(every.score, edges, np.diff(edges), every.nodes, nodes.needed)
    return Cuts._make(field.take(winners, axis=-1) for field in every)


def _first_best(
    score: Floats, edges: Ints, sizes: Ints, owners: Ints, needed: Floats
) -> tuple[Ints, Ints]:
    """The nodes whose top score reaches `needed`, and the first position of each that ties it."""
    filled = sizes.nonzero()[0]
    top = needed.copy()
    np.maximum.at(top, owners.take(filled), np.maximum.reduceat(score, edges.take(filled)))
    top -= TIE * np.abs(top)
    ties = (score >= top.take(owners).repeat(sizes)).nonzero()[0]
    first = filled_with(len(score), len(top))
    np.minimum.at(first, owners.take(edges[1:].searchsorted(ties, side="right")), ties)
    found = (first < len(score)).nonzero()[0]
    return found, first.take(found)
