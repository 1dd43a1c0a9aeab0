"""SMOTE and its variants. `textbook/smote.py` has the algorithm.

This version adds more classes, categorical columns and a fast search for neighbours.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from minirisk.checks import (
    ColumnChoice,
    as_cells,
    check_classes,
    check_columns,
    check_count,
    check_seed,
    check_two_classes,
    column_names,
)
from minirisk.engine.arrays import Array, Bools, Floats, Ints, blocks, starts_a_run
from minirisk.engine.neighbors import distance_sums, nearest_others
from minirisk.estimators.base import all_or_nothing
from minirisk.estimators.categories import (
    category_coordinates,
    commonest,
    name_categories,
    number_categories,
    two_valued,
    typical_spread,
)
from minirisk.estimators.frames import like_labels, like_table, with_names
from minirisk.estimators.pca import PCA
from minirisk.estimators.preprocessing import mean_and_scale
from minirisk.estimators.sampler import (
    STRATEGY_PARAMETER,
    Sampler,
    Strategy,
    rows_to_keep,
    target_sizes,
)
from minirisk.textbook.borderline import in_danger
from minirisk.textbook.smote import draw_seeds, interpolate, seed_table

CELLS_PER_BLOCK = 30_000  # keeps the interpolation in the cache

NEW_ROW_PARAMETERS = """k_neighbors: how many nearest neighbours a partner is drawn from.
    categorical_features: the columns that are categories and must not be interpolated: by number,
        by name or as a mask; or "binary" for all that have two values.
    standardize: measure distance in standard deviations, so that no column wins by its units.
    random_state: a seed or a generator for the random draws."""
SMOTE_PARAMETERS = f"{STRATEGY_PARAMETER}\n    {NEW_ROW_PARAMETERS}"


class NewRows(NamedTuple):
    rows: Floats
    seeds: Ints  # the row of X that each new row starts from
    partners: Ints  # the row of X that it moves towards
    steps: Floats  # how far it moves, from 0 to 1
    neighbours: Ints  # (distinct seeds, k): the rows from which the partners were drawn
    seed_number: Ints  # each new row's place in `neighbours`


def make_rows(
    X: Floats, members: Ints, points: Floats, weights: Floats, k: int, rng: Generator, out: Floats
) -> NewRows:
    """Fill `out` with rows between the `members` of X, which lie at `points`."""
    # 1. Choose the seeds. Equal ones come together, and only they need neighbours.
    chosen = draw_seeds(weights, len(out), rng)
    is_first = starts_a_run(chosen)
    seed_number = is_first.cumsum() - 1
    neighbours = members[nearest_others(points, chosen[is_first], k)]
    # 2. Choose the partners.
    seeds = members[chosen]
    partners = neighbours[seed_number, rng.integers(k, size=len(out))]
    # 3. Go a random part of the way.
    steps = rng.random(len(out))
    for some in blocks(len(out), CELLS_PER_BLOCK // X.shape[1]):
        out[some] = interpolate(X.take(seeds[some], 0), X.take(partners[some], 0), steps[some])
    return NewRows(out, seeds, partners, steps, neighbours, seed_number)


@dataclass(eq=False, repr=False, kw_only=True)
class Interpolator(Sampler):
    """A sampler that makes new rows. It keeps their `seeds_`, `partners_` and `steps_`."""

    k_neighbors: int = 5
    categorical_features: ColumnChoice | Literal["binary"] = None
    standardize: bool = True

    @all_or_nothing
    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        check_count("k_neighbors", self.k_neighbors)
        table, categories = self._as_numbers(X)
        check = check_classes if self.multi_class else check_two_classes
        self.classes_, codes = check(y, len(table))
        rng = check_seed(self.random_state)
        # 1. Choose each class's size, and drop rows of the classes that shrink.
        counts = np.bincount(codes)
        sizes = self._class_sizes(counts, rng)
        kept = self.sample_indices_ = rows_to_keep(codes, sizes, rng)
        result = np.empty((sizes.sum(), table.shape[1]))
        result[: len(kept)] = table if len(kept) == len(table) else table[kept]
        # Rows are picked quickly only from a row-major array, and a data frame's is column-major.
        table = result[: len(kept)] if len(kept) == len(table) else np.ascontiguousarray(table)
        # 2. Make new rows for the classes that grow.
        n_new = np.maximum(sizes - counts, 0)
        self.k_neighbors_: dict[object, int] = {}
        self.seed_weights_: Floats = np.zeros(len(table))
        made = []
        for c, out in enumerate(np.split(result[len(kept) :], n_new.cumsum()[:-1])):
            if len(out):
                made.append(self._grow_class(table, codes == c, self.classes_[c].item(), rng, out))
        no_rows = np.empty(0, dtype=np.int64)
        self.seeds_: Ints = np.concatenate([no_rows, *(new.seeds for new in made)])
        self.partners_: Ints = np.concatenate([no_rows, *(new.partners for new in made)])
        self.steps_: Floats = np.concatenate([np.empty(0), *(new.steps for new in made)])
        new_codes = np.arange(len(counts)).repeat(n_new)
        labels = self.classes_.take(np.concatenate([codes.take(kept), new_codes]))
        cells = name_categories(result, categories)
        return like_table(X, cells, self.is_category_), like_labels(y, labels)

    def _as_numbers(self, X: ArrayLike) -> tuple[Floats, dict[int, Array]]:
        """X with numbers in place of text categories, and those categories. Sets `is_category_`."""
        cells, names = as_cells(X), column_names(X)
        chosen = self.categorical_features
        by_values = isinstance(chosen, str) and chosen == "binary"
        listed = None if by_values else chosen
        is_category = check_columns("categorical_features", listed, cells.shape[1], names)
        categories: dict[int, Array] = {}
        if is_category.any() and cells.dtype.kind not in "biuf":
            cells, categories = number_categories(cells, is_category)
        table = self._check_fit_table(with_names(cells, names))
        self.is_category_: Bools = two_valued(table) if by_values else is_category
        return table, categories

    def _grow_class(
        self, X: Floats, in_class: Bools, label: object, rng: Generator, out: Floats
    ) -> NewRows:
        members = in_class.nonzero()[0]
        if len(members) < 2:
            raise ValueError(f"class {label!r} has only 1 row; new rows need 2 to lie between")
        k = self.k_neighbors_[label] = min(self.k_neighbors, len(members) - 1)
        if hasattr(self, "seed_weights"):
            all_points, spread = self._points(X, members, slice(None))
            points = all_points[members]
            weights = self._as_shares(self.seed_weights(all_points, in_class), len(members), label)
        else:  # the seeds weigh equally, so the other classes need no coordinates
            points, spread = self._points(X, members, members)
            weights = np.full(len(members), 1 / len(members))
        self.seed_weights_[members] = weights
        new = make_rows(X, members, points, weights, k, rng, out)
        if self.is_category_.any():
            categories = X.compress(self.is_category_, axis=1)
            if spread > 0:
                voters = rng.permuted(new.neighbours, axis=1)  # so that ties fall at random
                winners = commonest(categories.take(voters.T, axis=0))
                out[:, self.is_category_] = winners[new.seed_number]
            else:  # a vote would now wipe out rare categories, so the nearer parent decides
                nearer = np.where(new.steps < 0.5, new.seeds, new.partners)
                out[:, self.is_category_] = categories[nearer]
        return new

    def _points(self, X: Floats, members: Ints, rows: Ints | slice) -> tuple[Floats, float]:
        """These rows in the coordinates where distance is measured; and, with categories, a spread.

        The spread is the typical one of the members' numeric coordinates. A category that differs
        counts as much as that (the SMOTE-NC rule), or as 1 if no number varies.
        """
        if not self.is_category_.any():
            return self._fit_coordinates(X)(X[rows]), 0.0
        numbers = X[:, ~self.is_category_]
        coordinates = self._fit_coordinates(numbers) if numbers.size else np.asarray
        spread = typical_spread(coordinates(numbers[members]))
        of_categories = category_coordinates(X[rows][:, self.is_category_], spread or 1.0)
        return np.hstack([coordinates(numbers[rows]), of_categories]), spread

    def _fit_coordinates(self, numbers: Floats) -> Callable[[Floats], Floats]:
        """The function from the numeric columns of rows to their coordinates."""
        if not self.standardize:
            return np.array
        mean, scale = mean_and_scale(numbers)
        return lambda rows: (rows - mean) / scale

    def _as_shares(self, given: ArrayLike, n_members: int, label: object) -> Floats:
        """Check what `seed_weights` returned, and scale it to add up to 1."""
        weights = np.asarray(given, dtype=float)
        name = type(self).__name__
        if weights.shape != (n_members,):
            raise ValueError(
                f"{name}.seed_weights returned shape {weights.shape}. It must return one weight "
                f"for each of the class's {n_members} rows, as for points[in_class]"
            )
        if not np.isfinite(weights).all() or weights.min() < 0:
            raise ValueError(f"{name}.seed_weights returned a weight that is negative, NaN or inf")
        if not weights.any():
            cause = "found no row of class {!r} near the border with another class"
            if not isinstance(self, BorderlineSMOTE | ADASYN):
                cause = "gave every row of class {!r} the weight 0"
            warnings.warn(f"{name} {cause.format(label)}, so it used plain SMOTE", stacklevel=5)
            weights = np.ones(n_members)
        return weights / weights.sum()

    def _class_sizes(self, counts: Ints, rng: Generator) -> Ints:
        """How many rows each class is to have."""
        raise NotImplementedError


@dataclass(eq=False, repr=False, kw_only=True)
class SMOTE(Interpolator):
    __doc__ = f"""New rows lie between neighbouring rows of a small class. All seeds weigh the same.

    {SMOTE_PARAMETERS}

    For a variant of your own, write a subclass with a method `seed_weights(points, in_class)`.
    `points` holds every row's coordinates. It returns a weight for each row of `points[in_class]`.
    """

    sampling_strategy: Strategy = "auto"

    def _class_sizes(self, counts: Ints, rng: Generator) -> Ints:
        return target_sizes(self.sampling_strategy, self.classes_, counts, grow=True)


class WeightedSMOTE(SMOTE):
    __doc__ = f"""Qu & Ji's SMOTE: rows at the centre of their class and at its edge seed the most.

    {SMOTE_PARAMETERS}
    """

    def seed_weights(self, points: Floats, in_class: Bools) -> Floats:
        return seed_table(distance_sums(points[in_class])).W


@dataclass(eq=False, repr=False, kw_only=True)
class PCASMOTE(SMOTE):
    __doc__ = f"""Qu & Ji's PCA-SMOTE: neighbours are found among the principal components' scores.

    The PCA is fitted on all the rows. New rows keep the original columns and units.

    n_components: the number of components, or as a float, the share of the variance to keep.
    {SMOTE_PARAMETERS}
    """

    n_components: int | float | None = 0.95

    def _fit_coordinates(self, numbers: Floats) -> Callable[[Floats], Floats]:
        scaled = super()._fit_coordinates(numbers)
        pca = self.pca_ = PCA(self.n_components).fit(scaled(numbers))
        return lambda rows: pca.transform(scaled(rows))


@dataclass(eq=False, repr=False, kw_only=True)
class BorderlineSMOTE(SMOTE):
    __doc__ = f"""Borderline-SMOTE (Han, Wang & Mao, 2005): only the rows in danger are seeds.

    m_neighbors: how many nearest rows, of any class, show whether a row is in danger.
    {SMOTE_PARAMETERS}
    """

    m_neighbors: int = 10

    def seed_weights(self, points: Floats, in_class: Bools) -> Floats:
        m = check_count("m_neighbors", self.m_neighbors)
        return in_danger(other_class_shares(points, in_class, m)).astype(float)


class ADASYN(SMOTE):
    __doc__ = f"""ADASYN (He et al., 2008): a seed weighs as the other classes' share around it.

    {SMOTE_PARAMETERS}
    """

    def seed_weights(self, points: Floats, in_class: Bools) -> Floats:
        return other_class_shares(points, in_class, self.k_neighbors)


def other_class_shares(points: Floats, in_class: Bools, k: int) -> Floats:
    """For each row of the class, the share of its k nearest points that are of another class."""
    neighbours = nearest_others(points, in_class.nonzero()[0], min(k, len(points) - 1))
    return (~in_class[neighbours]).mean(axis=1)
