"""Fitted trees as flat arrays, with one position per node. Nothing here recurses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minirisk.engine.arrays import (
    Bools,
    Floats,
    Ints,
    interleave,
    one_hot,
    ratio,
    starts_a_run,
    starts_of,
)
from minirisk.engine.criteria import Criterion
from minirisk.engine.routing import Router
from minirisk.textbook.cart import gain

LEAF = -1


@dataclass(eq=False, repr=False)
class Trees:
    """One tree or many. A row goes left if x ≤ threshold. Children come after their parent."""

    criterion: Criterion
    sums: Floats  # (statistics, nodes): the statistics of the node's training rows, added up
    tree: Ints  # the tree that the node belongs to
    feature: Ints  # LEAF at a leaf
    threshold: Floats
    missing_left: Bools
    left: Ints  # the right child is left + 1; a leaf points at itself

    @classmethod
    def leaves(cls, criterion: Criterion, sums: Floats, tree: Ints) -> "Trees":
        """Nodes that are not yet linked."""
        n = len(tree)
        feature, threshold, missing_left = np.full(n, LEAF), np.zeros(n), np.zeros(n, dtype=bool)
        return cls(criterion, sums, tree, feature, threshold, missing_left, left=np.arange(n))

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> "Trees":
        """All the parts' trees in one set of arrays, each tree's nodes side by side."""
        parts = [p if len(p) == 1 else p.subset(p.tree.argsort(kind="stable")) for p in parts]
        sizes = np.array([len(part.left) for part in parts])
        counts = np.array([len(part) for part in parts])
        sums, tree, feature, threshold, missing_left, left = (
            np.concatenate([getattr(part, name) for part in parts], axis=-1)
            for name in ("sums", "tree", "feature", "threshold", "missing_left", "left")
        )
        tree += starts_of(counts).repeat(sizes)
        left += starts_of(sizes).repeat(sizes)
        return cls(parts[0].criterion, sums, tree, feature, threshold, missing_left, left)

    def subset(self, nodes: Ints) -> "Trees":
        """Only these nodes, in this order. One whose children are left out becomes a leaf."""
        position = np.full(len(self.left), -1)
        position[nodes] = np.arange(len(nodes))
        left = position.take(self.left.take(nodes))
        split, tree = left >= 0, self.tree.take(nodes)
        return Trees(
            self.criterion,
            self.sums.take(nodes, axis=1),
            tree - tree[0],
            np.where(split, self.feature.take(nodes), LEAF),
            self.threshold.take(nodes) * split,
            self.missing_left.take(nodes) & split,
            np.where(split, left, np.arange(len(nodes))),
        )

    def __len__(self) -> int:
        return len(self.roots)

    def __getitem__(self, tree: int) -> "Trees":
        return self.subset((self.tree == range(len(self))[tree]).nonzero()[0])

    def __repr__(self) -> str:
        return f"<Trees: {len(self)} with {len(self.left)} nodes in all>"

    @cached_property
    def roots(self) -> Ints:
        return starts_a_run(np.maximum.accumulate(self.tree)).nonzero()[0]

    @cached_property
    def splits(self) -> Ints:
        """The nodes that are not leaves."""
        return (self.feature != LEAF).nonzero()[0]

    @cached_property
    def value(self) -> Floats:
        """What each node predicts: (classes, nodes) or (nodes,)."""
        return self.criterion.leaf(self.sums)

    @cached_property
    def hard_votes(self) -> Floats:
        """(classes, nodes): 1 for each node's commonest class, and 0 for the others."""
        return np.ascontiguousarray(one_hot(self.value.argmax(axis=0), len(self.value)).T)

    @cached_property
    def gain(self) -> Floats:
        """The gain of each node's split; 0 at a leaf."""
        left, gains = self.left.take(self.splits), np.zeros(len(self.left))
        children = self.sums.take(left, axis=1), self.sums.take(left + 1, axis=1)
        gains[self.splits] = np.maximum(gain(self.criterion.score, *children), 0)
        return gains

    @cached_property
    def router(self) -> Router:
        return self.new_router()

    def new_router(self) -> Router:
        return Router(self.feature, self.threshold, self.missing_left, self.left, self.roots)

    def levels(self, cut_off: Bools | None = None) -> Iterator[Ints]:
        """The nodes at depth 0, 1, 2, ..., leaving out whatever lies below the `cut_off` nodes."""
        is_split = self.feature != LEAF if cut_off is None else (self.feature != LEAF) & ~cut_off
        nodes = self.roots
        while len(nodes):
            yield nodes
            left = self.left[nodes[is_split[nodes]]]
            nodes = interleave(left, left + 1)

    def gain_by_feature(self, n_features: int) -> Floats:
        """(trees, features): the summed gain of each tree's splits on each feature."""
        cells = self.tree[self.splits] * n_features + self.feature[self.splits]
        gains = np.bincount(cells, self.gain[self.splits], minlength=len(self) * n_features)
        return gains.astype(float).reshape(len(self), n_features)

    def check(self) -> None:
        """Refuse arrays that are not a set of trees, as a damaged file may hold."""
        n = len(self.left)
        arrays = self.sums[0], self.threshold, self.tree, self.feature, self.left, self.missing_left
        if [(a.shape, a.dtype.kind) for a in arrays] != [((n,), kind) for kind in "ffiiib"]:
            raise ValueError("a tree's arrays differ in length or type")
        left = self.left[self.splits]
        reached = np.sort(np.concatenate([self.roots, left, left + 1]))
        points_at_itself = self.left == np.arange(n)
        if (
            (left <= self.splits).any()
            or self.feature.min() < LEAF
            or not np.array_equal(reached, np.arange(n))
            or not np.array_equal(points_at_itself, self.feature == LEAF)
        ):
            raise ValueError("a tree's links loop or lead nowhere")


def as_shares(amounts: Floats) -> Floats:
    """Scale the last axis to sum to 1; all zeros stay zeros."""
    return ratio(amounts, amounts.sum(axis=-1, keepdims=True), otherwise=0.0)
