"""Names for array types, and the array tricks that several algorithms share.

A *segment* is a run of consecutive positions in a flat array, such as the rows of one tree node.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def blocks(n: int, size: int) -> Iterator[slice]:
    """Cut 0..n into slices of at most `size`, so that each step's arrays fit the cache."""
    size = max(1, size)
    return (slice(start, min(start + size, n)) for start in range(0, n, size))


@cache
def keep_freed_memory() -> None:
    """Make and drop one large array, so that later temporaries reuse memory.

    Linux's allocator hands every big block back to the system, and pays page faults to get it
    again, until it has seen a bigger one freed. This saves a tenth to a fifth of a tree's fit.
    """
    np.empty(30_000_000, dtype=np.uint8)


def ratio(top: Any, bottom: Any, otherwise: float = np.nan) -> Any:
    """top / bottom, or `otherwise` where bottom is 0.

    >>> ratio(np.array([1, 1]), np.array([2, 0]))
    array([0.5, nan])
    """
    out = np.full(np.broadcast(top, bottom).shape, otherwise)
    return np.divide(top, bottom, out=out, where=np.not_equal(bottom, 0))[()]


def one_hot(codes: Ints, n: int) -> Floats:
    """One row per code, with a 1 in that code's column."""
    return (codes[:, None] == np.arange(n)).astype(float)


def filled_with(value: int, n: int, dtype: Any = np.int64) -> Array:
    """`np.full`, in a third of the time for small arrays."""
    array = np.empty(n, dtype)
    array.fill(value)
    return array


def starts_of(sizes: Ints) -> Ints:
    """Where each segment starts.

    >>> starts_of(np.array([2, 3, 1]))
    array([0, 2, 5])
    """
    return sizes.cumsum() - sizes


def starts_a_run(ordered: Array) -> Bools:
    """True at the first of each run of equal values.

    >>> starts_a_run(np.array([4, 4, 7]))
    array([ True, False,  True])
    """
    first = np.empty(len(ordered), dtype=bool)
    first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def within(first: Ints, stop: Ints, length: int) -> Bools:
    """A mask that is True on each of the ordered ranges first[i]:stop[i].

    >>> within(np.array([1, 4]), np.array([3, 5]), 6).astype(int)
    array([0, 1, 1, 0, 1, 0])
    """
    edges = np.empty(2 * len(first) + 2, dtype=np.int64)
    edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, first, stop, length
    inside = np.zeros(len(edges) - 1, dtype=bool)
    inside[1::2] = True
    return inside.repeat(edges[1:] - edges[:-1])


def interleave(even: Array, odd: Array) -> Array:
    """Merge two arrays along their last axis: even[0], odd[0], even[1], odd[1], ..."""
    both = np.empty((*even.shape[:-1], 2 * even.shape[-1]), dtype=even.dtype)
    both[..., 0::2], both[..., 1::2] = even, odd
    return both


def distinct(values: Array) -> tuple[Array, Ints]:
    """The sorted distinct values, and each value's position among them.

    The same as `np.unique(values, return_inverse=True)`. Small whole numbers, such as labels
    and row numbers, are counted instead of sorted.
    """
    is_whole = values.dtype.kind in "biu" and len(values) > 0
    if is_whole and values.min() >= 0 and int(values.max()) < 1024 + len(values):
        whole = values.astype(np.int64, copy=False)
        occurs = np.bincount(whole) > 0
        return occurs.nonzero()[0].astype(values.dtype), (occurs.cumsum() - 1).take(whole)
    found = np.unique(values)
    return found, found.searchsorted(values)


def fingerprints(table: Floats) -> Array:
    """A 64-bit number for each row. Equal rows get equal ones, and other rows almost never do.

    Saved models hold these numbers, so the formula must not change.
    """
    powers = np.cumprod(np.full(table.shape[1], 0x9E3779B97F4A7C15, dtype=np.uint64))
    found = np.empty(len(table), dtype=np.uint64)
    for rows in blocks(len(table), 30_000 // max(1, table.shape[1])):
        values = np.fmin(table[rows], np.inf, order="C")  # every NaN becomes inf
        values += 0.0  # and -0 becomes 0
        bits = values.view(np.uint64)
        bits ^= bits >> 32
        found[rows] = bits @ powers
    return found
