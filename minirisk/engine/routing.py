"""Send rows down fitted trees. Every (row, tree) pair takes each step at once:

    node = left[node] + (x > threshold[node])

A leaf points at itself and nothing exceeds its threshold, so a row that has arrived stays put.
"""

from collections.abc import Iterator

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, blocks

PAIRS_PER_BLOCK = 16_000  # keeps a block's arrays in the cache


class Router:
    def __init__(
        self, feature: Ints, threshold: Floats, missing_left: Bools, left: Ints, roots: Ints
    ) -> None:
        self.is_split = feature >= 0
        self.feature = np.maximum(feature, 0)
        self.threshold = np.where(self.is_split, threshold, np.inf)
        self.missing_right = self.is_split & ~missing_left
        self.left, self.roots = left, roots

    def _step(self, X: Floats, offsets: Ints, nodes: Ints, has_nan: bool) -> Ints:
        cells = self.feature.take(nodes)
        cells += offsets
        x = X.take(cells)
        goes_right = x > self.threshold.take(nodes)
        if has_nan:
            absent = np.isnan(x).nonzero()[0]
            goes_right[absent] = self.missing_right.take(nodes.take(absent))
        nodes = self.left.take(nodes)
        nodes += goes_right
        return nodes

    def _walk(self, X: Floats, rows: Ints, nodes: Ints, has_nan: bool) -> Ints:
        leaves, places, offsets = nodes.copy(), np.arange(len(nodes)), rows * X.shape[1]
        while len(nodes):
            for _ in range(3):
                nodes = self._step(X, offsets, nodes, has_nan)
            moving = self.is_split.take(nodes)
            if np.count_nonzero(moving) < 0.7 * len(nodes):  # dropping arrivals costs about a step
                leaves[places] = nodes
                kept = moving.nonzero()[0]
                nodes, offsets, places = nodes.take(kept), offsets.take(kept), places.take(kept)
        return leaves

    def pairs(self, X: Floats, rows: Ints, nodes: Ints) -> Ints:
        """The leaf that `rows[i]` reaches from `nodes[i]`, for each i."""
        X, leaves = np.ascontiguousarray(X), np.empty_like(nodes)
        for some in blocks(len(rows), PAIRS_PER_BLOCK):
            leaves[some] = self._walk(X, rows[some], nodes[some], has_nan=True)
        return leaves

    def blocks(self, X: Floats) -> Iterator[tuple[slice, slice, Ints]]:
        """Every row in every tree, a block at a time: which rows, which trees, and their leaves."""
        for rows in blocks(len(X), PAIRS_PER_BLOCK // 2):
            table = np.ascontiguousarray(X[rows])
            n, has_nan = len(table), bool(np.isnan(table).any())
            for trees in blocks(len(self.roots), PAIRS_PER_BLOCK // n):
                roots = self.roots[trees]
                every_row = np.arange(n)[None].repeat(len(roots), axis=0).ravel()
                leaves = self._walk(table, every_row, roots.repeat(n), has_nan)
                yield rows, trees, leaves.reshape(-1, n)

    def leaves(self, X: Floats) -> Ints:
        """(trees, rows): the leaf of every row in every tree."""
        found = np.empty((len(self.roots), len(X)), dtype=np.int64)
        for rows, trees, leaves in self.blocks(X):
            found[trees, rows] = leaves
        return found

    def path(self, row: Floats, tree: int = 0) -> list[int]:
        """The nodes that one row visits, from the root to its leaf."""
        visited = [self.roots[[tree]]]
        while self.is_split[visited[-1]]:
            visited.append(self._step(row, np.zeros(1, dtype=np.int64), visited[-1], True))
        return np.concatenate(visited).tolist()
