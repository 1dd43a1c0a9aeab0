"""The coordinates in which a sampler measures distance."""

from collections.abc import Callable

import numpy as np

from minirisk.arrays import Bools, Floats, Ints
from minirisk.neighbors import nearest_others
from minirisk.sampling.categories import category_coordinates

Projection = Callable[[Floats], Floats]


class Space:
    """Coordinates for the rows of X, as seen from the class whose rows are `members`.

    A category that differs counts as much as the median standard deviation of the class's numeric
    coordinates (the SMOTE-NC rule), or as 1 if none of them varies.
    """

    def __init__(
        self, X: Floats, members: Ints, is_category: Bools, fit: Callable[[Floats], Projection]
    ) -> None:
        self._rows, self._categories, self._penalty = members, X[:, is_category], 1.0
        self._numbers = X[:, ~is_category] if is_category.any() else X
        self._project = fit(self._numbers) if self._numbers.size else np.asarray
        if is_category.any():
            own = self._project(self._numbers[members])
            varying = own[:, own.max(axis=0) > own.min(axis=0)]
            self.has_numbers = varying.size > 0
            self._penalty = float(np.median(varying.std(axis=0))) if self.has_numbers else 1.0
        self.members = self._coordinates(members)

    def _coordinates(self, rows: Ints | slice) -> Floats:
        numbers = self._project(self._numbers[rows])
        if not self._categories.size:
            return numbers
        return np.hstack([numbers, category_coordinates(self._categories[rows], self._penalty)])

    def foreign_share(self, in_class: Bools, k: int) -> Floats:
        """For each member, the share of its k nearest rows, of any class, that are of another."""
        everyone = self._coordinates(slice(None))
        neighbours = nearest_others(everyone, self._rows, min(k, len(everyone) - 1))
        return (~in_class[neighbours]).mean(axis=1)
