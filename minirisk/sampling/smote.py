"""SMOTE (Chawla et al., 2002): a new row lies between a *seed* and a near *partner* of its class.

The variants differ only in how seeds are weighted, and in the space where neighbours are found.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from minirisk.arrays import Array, Bools, Floats, Ints, blocks, starts_of
from minirisk.checks import as_cells, check_columns, check_count, column_names
from minirisk.neighbors import nearest_others
from minirisk.preprocessing import mean_and_scale
from minirisk.sampling.categories import commonest, number_categories, two_valued
from minirisk.sampling.sampler import Sampler, target_sizes
from minirisk.sampling.space import Projection, Space

CELLS_PER_BLOCK = 30_000  # keeps the interpolation in the cache


def interpolate(seeds: Floats, partners: Floats, steps: Floats) -> Floats:
    """One new row for each seed row, part of the way to its partner row (Qu & Ji, eq. 6).

        new = seed + u · (partner - seed)

    `steps` holds one u in [0, 1) for each row, shared by all its columns. The paper takes the
    absolute difference, which moves only upwards, off the line between the two.

    >>> interpolate(np.array([[6.0, 4.0]]), np.array([[4.0, 3.0]]), np.array([0.5]))
    array([[5. , 3.5]])
    """
    return seeds + steps[:, None] * (partners - seeds)


def apportion(weights: Floats, total: int) -> Ints:
    """Share `total` new rows among the seeds in proportion to their weights, which sum to 1.

    Each seed gets the whole part of total · weight. The rows left over go one each to the largest
    remainders, the earlier of equals first. The counts are integers that sum to `total`. Qu & Ji
    only round down, which loses rows.

    >>> apportion(np.array([0.5, 0.3, 0.2]), 4)
    array([2, 1, 1])
    """
    counts = np.floor(weights * total).astype(np.int64)
    by_remainder = np.argsort(counts - weights * total, kind="stable")
    counts[by_remainder[: total - counts.sum()]] += 1
    return counts


@dataclass(eq=False, repr=False, kw_only=True)
class Interpolator(Sampler):
    """A sampler that makes new rows. It keeps their `seeds_`, `partners_` (rows of X) and `steps_`.

    `categorical_features` gives columns by number, name or mask, or is "binary" for all that have
    two values. `standardize=False` measures distance in the columns' own units.
    """

    k_neighbors: int = 5
    categorical_features: Any = None
    standardize: bool = True

    def fit_resample(self, X: Any, y: Any) -> tuple[Array, Array]:
        check_count("k_neighbors", self.k_neighbors)
        cells, names = as_cells(X), column_names(X)
        chosen = None if self._binary_are_categories() else self.categorical_features
        self.is_category_ = check_columns("categorical_features", chosen, cells.shape[1], names)
        if cells.dtype.kind in "biuf" or not self.is_category_.any():
            return super().fit_resample(X, y)
        cells, categories = number_categories(np.asarray(X, dtype=object), self.is_category_)
        table, labels = super().fit_resample(self._check_fit_table(cells, names), y)
        self._check_fit_table(cells, names)  # the call above saw no names, and forgot them
        table = table.astype(object)
        for j, values in categories.items():
            table[:, j] = values[table[:, j].astype(int)]
        return table, labels

    def _binary_are_categories(self) -> bool:
        return isinstance(self.categorical_features, str) and self.categorical_features == "binary"

    def _make_rows(self, X: Floats, y: Ints, n_new: Ints, rng: Generator, out: Floats) -> None:
        if self._binary_are_categories():
            self.is_category_ = two_valued(X)
        self.k_neighbors_: dict[Any, int] = {}
        self.seed_weights_ = np.zeros(len(X))
        self.seeds_, self.partners_ = np.empty((2, len(out)), dtype=np.int64)
        self.steps_ = rng.random(len(out))
        for c, start in zip(n_new.nonzero()[0], starts_of(n_new[n_new > 0])):
            new = slice(start, start + n_new[c])
            self._grow_class(X, y == c, self.classes_.tolist()[c], new, rng, out[new])

    def _grow_class(
        self, X: Floats, in_class: Bools, label: Any, new: slice, rng: Generator, made: Floats
    ) -> None:
        """Fill `made`, which are the `new` rows, with rows of one class."""
        members = in_class.nonzero()[0]
        if len(members) < 2:
            raise ValueError(f"class {label!r} has only 1 row; new rows need 2 to lie between")
        k = self.k_neighbors_[label] = min(self.k_neighbors, len(members) - 1)
        space = Space(X, members, self.is_category_, self._numeric_space)
        self.seed_weights_[members] = weights = self._shares(space, in_class, label)

        order = rng.permutation(len(members))  # so that equal weights do not favour early rows
        counts = apportion(weights[order], len(made))
        used, counts = order[counts > 0], counts[counts > 0]
        neighbours = members[nearest_others(space.members, used, k)]
        seed_of = np.arange(len(used)).repeat(counts)
        self.seeds_[new] = seeds = members[used].repeat(counts)
        self.partners_[new] = partners = neighbours[seed_of, rng.integers(k, size=len(seed_of))]
        steps = self.steps_[new]
        for some in blocks(len(made), CELLS_PER_BLOCK // X.shape[1]):
            made[some] = interpolate(X.take(seeds[some], 0), X.take(partners[some], 0), steps[some])

        if self.is_category_.any():
            categories = X[:, self.is_category_]
            if space.has_numbers:
                made[:, self.is_category_] = commonest(categories[neighbours.T], rng)[seed_of]
            else:  # a vote would then wipe out the rarer categories, so the nearer parent decides
                made[:, self.is_category_] = categories[np.where(steps < 0.5, seeds, partners)]

    def _shares(self, space: Space, in_class: Bools, label: Any) -> Floats:
        """The members' seed weights, scaled to sum to 1."""
        weights = self._seed_weights(space, in_class)
        if not weights.any():
            warnings.warn(
                f"{type(self).__name__} found no row of class {label!r} near the border with "
                "another class, so it used plain SMOTE",
                stacklevel=6,
            )
            weights = np.ones(len(weights))
        return weights / weights.sum()

    def _numeric_space(self, numbers: Floats) -> Projection:
        """How to turn rows' numeric columns into the coordinates in which distance is measured."""
        if not self.standardize:
            return lambda rows: rows
        mean, scale = mean_and_scale(numbers)
        return lambda rows: (rows - mean) / scale

    def _seed_weights(self, space: Space, in_class: Bools) -> Floats:
        """How many new rows each member of the class should seed, in proportion."""
        return np.ones(len(space.members))


@dataclass(eq=False, repr=False, kw_only=True)
class SMOTE(Interpolator):
    """Every row of a small class seeds equally many new rows."""

    sampling_strategy: Any = "auto"

    def _sizes(self, counts: Ints, rng: Generator) -> Ints:
        return target_sizes(self.sampling_strategy, self.classes_, counts, grow=True)
