"""Exact nearest neighbours, in bounded memory. Of equally near rows, the earlier one is nearer.

One matrix product estimates a block of distances, because |a - b|² = |a|² + |b|² - 2a·b. That is
fast but loses digits, so it only draws up a shortlist, which `squared_distances` then settles.
"""

import numpy as np

from minirisk.engine.arrays import (
    Array,
    Floats,
    Ints,
    blocks,
    fingerprints,
    keep_freed_memory,
    starts_a_run,
)
from minirisk.textbook.smote import squared_distances

PAIRS_PER_BLOCK = 1_000_000


def nearest_others(points: Floats, rows: Ints, k: int) -> Ints:
    """For each of `rows`, the row numbers of its k nearest *other* points, nearest first.

    `nearest(points, points[rows], k + 1)` gives one more than is needed. Drop the row itself from
    its list. It need not come first, since an earlier duplicate is just as near; and if duplicates
    have crowded it out altogether, drop the last instead. The result has shape (len(rows), k).
    """
    found = nearest(points, points[rows], k + 1)
    dropped = found == rows[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)
    return found[~dropped].reshape(len(rows), k)


def nearest(points: Floats, queries: Floats, k: int) -> Ints:
    """For each query, the row numbers of its k nearest points, nearest first."""
    keep_freed_memory()
    kept = _at_most_k_copies(points, k)
    points = points.take(kept, axis=0)
    centre = _centre(points)
    size = max(np.abs(points).max(), np.abs(queries).max())
    scale = np.ldexp(1.0, -max(np.frexp(size)[1], -1000))  # a power of two: exact, and no overflow
    points, queries, centre = points * scale, queries * scale, centre * scale
    coarse, fine = _Shortlister(points - centre, k, np.float32), None
    found = np.empty((len(queries), k), dtype=np.int64)
    for some in blocks(len(queries), max(PAIRS_PER_BLOCK // len(points), 16)):
        query, point = coarse.shortlist(queries[some] - centre)
        if len(query) > 50 * k * (some.stop - some.start):  # float32 cannot tell these points apart
            fine = fine or _Shortlister(points - centre, k, np.float64)
            query, point = fine.shortlist(queries[some] - centre)
        found[some] = _settle(points, queries[some], query, point, k)
    return kept.take(found)


def distance_sums(points: Floats) -> Floats:
    """For each point, the sum of its Euclidean distances to all the others (Qu & Ji, eq. 2)."""
    points = points - _centre(points)
    left, right = _as_queries(points, 1.0), _as_points(points, 1.0)
    sums = np.zeros(len(points))
    for a in blocks(len(points), 256):
        for b in blocks(a.stop, 256):  # each pair of blocks once
            distances = left[a] @ right[b].T
            np.sqrt(np.abs(distances, out=distances), out=distances)  # rounding may go below 0
            if a == b:
                np.fill_diagonal(distances, 0)
            else:
                sums[b] += np.ones(len(distances)) @ distances
            sums[a] += distances @ np.ones(distances.shape[1])
    return sums


def _centre(points: Floats) -> Floats:
    """A rough median. Distances lose fewer digits when the points are measured from it."""
    some = np.sort(points[:: 1 + len(points) // 32], axis=0)
    return some[len(some) // 2]


def _as_queries(rows: Floats, shrink: float) -> Floats:
    """(a, |a|², 1), whose dot product with `_as_points`' (-2b, 1, |b|²) is |a - b|²."""
    return np.column_stack([rows, shrink * np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])


def _as_points(rows: Floats, shrink: float) -> Floats:
    lengths = shrink * np.einsum("ij,ij->i", rows, rows)
    return np.column_stack([-2 * rows, np.ones(len(rows)), lengths])


class _Shortlister:
    """Finds (query, point) pairs that are sure to include each query's k nearest.

    The squared lengths are shrunk by more than rounding can add, so an estimate is never too high.
    Points are dealt into groups. The k-th lowest of the groups' minima, widened by the worst
    rounding, is a radius that holds k points; only groups that reach into it are looked at again.
    """

    def __init__(self, points: Floats, k: int, kind: type[np.floating]) -> None:
        self.k, self.tiny = k, float(np.finfo(kind).tiny) * 1e6
        self.error = 2 * (points.shape[1] + 8) * float(np.finfo(kind).eps) + 1e-10
        self.n_groups = min(len(points), max(int(4 * np.sqrt(len(points) * k / 5)), 2 * k))
        padded = len(points) + -len(points) % self.n_groups
        self.table: Array = np.zeros((padded, points.shape[1] + 2), kind)
        self.table[:, -1] = 1e30  # rows that pad the last groups are far from everything
        self.table[: len(points)] = _as_points(points, 1 - self.error)
        self.table = np.ascontiguousarray(self.table.T)

    def shortlist(self, queries: Floats) -> tuple[Ints, Ints]:
        rows = _as_queries(queries, 1 - self.error)
        estimates = rows.astype(self.table.dtype) @ self.table
        estimates = estimates.reshape(len(rows), -1, self.n_groups)
        minima = estimates.min(axis=1)
        kth = np.partition(minima, self.k - 1, axis=1)[:, self.k - 1]
        radius = (np.abs(kth) + 7 * self.error * rows[:, -2]) * (1 + 8 * self.error) + self.tiny
        radius = radius.astype(minima.dtype)[:, None]
        query, group = np.divmod((minima <= radius).ravel().nonzero()[0], self.n_groups)
        near = estimates[query, :, group] <= radius[query]
        pair, member = np.divmod(near.ravel().nonzero()[0], near.shape[1])
        return query.take(pair), member * self.n_groups + group.take(pair)


def _settle(points: Floats, queries: Floats, query: Ints, point: Ints, k: int) -> Ints:
    """The k nearest on each query's shortlist, by distances worked out directly."""
    distances = np.empty(len(query))
    for some in blocks(len(query), 100_000 // points.shape[1]):
        pair = queries.take(query[some], axis=0), points.take(point[some], axis=0)
        distances[some] = squared_distances(*pair)
    # Positive floats sort as their bits do. Rounding off the last 16 bits leaves 11 digits, so
    # distances that differ only by rounding error are tied.
    bits = distances.view(np.int64)
    rounded = (bits + 2**15) >> 16
    order = np.lexsort((point, rounded, query))
    return point.take(order.take(starts_a_run(query).nonzero()[0][:, None] + np.arange(k)))


def _at_most_k_copies(points: Floats, k: int) -> Ints:
    """The rows that can be among the k nearest. Later copies cannot, and slow the search."""
    fingerprint = fingerprints(points)
    ordered = np.sort(fingerprint)
    if not (ordered[k:] == ordered[:-k]).any():
        return np.arange(len(points))
    order = fingerprint.argsort(kind="stable")
    same = (points[order[1:]] == points[order[:-1]]).all(axis=1)
    position = np.arange(len(order))
    copies_before = position - np.maximum.accumulate(position * np.append(True, ~same))
    return np.sort(order[copies_before < k])
