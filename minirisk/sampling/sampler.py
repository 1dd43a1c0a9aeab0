"""What all samplers share: choose a size for each class, then shrink or grow it to that size."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from minirisk.arrays import Array, Floats, Ints
from minirisk.base import Estimator
from minirisk.checks import (
    Seed,
    check_choice,
    check_classes,
    check_count,
    check_number,
    check_seed,
    check_two_classes,
)


@dataclass(eq=False, repr=False, kw_only=True)
class Sampler(Estimator):
    random_state: Seed = None

    role = "sampler"

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Array, Array]:
        """The kept real rows (`sample_indices_`), unchanged and in order, then any new ones."""
        X = self._check_fit_table(X)
        self.classes_, y = (check_classes if self.multi_class else check_two_classes)(y, len(X))
        rng, counts = check_seed(self.random_state), np.bincount(y)
        sizes = self._sizes(counts, rng)
        keep = np.ones(len(y), dtype=bool)
        for c in (sizes < counts).nonzero()[0]:
            keep[rng.choice((y == c).nonzero()[0], counts[c] - sizes[c], replace=False)] = False
        n_new = np.maximum(sizes - counts, 0)
        table = np.empty((sizes.sum(), X.shape[1]))
        kept = keep.nonzero()[0]
        X.take(kept, axis=0, out=table[: len(kept)], mode="wrap")
        self._make_rows(X, y, n_new, rng, table[len(kept) :])
        self.sample_indices_ = kept
        labels = np.concatenate([y.take(kept), np.arange(len(counts)).repeat(n_new)])
        return table, self.classes_.take(labels)

    def _sizes(self, counts: Ints, rng: np.random.Generator) -> Ints:
        """How many rows each class is to have."""
        raise NotImplementedError

    def _make_rows(
        self, X: Floats, y: Ints, n_new: Ints, rng: np.random.Generator, out: Floats
    ) -> None:
        """Fill `out` with `n_new[c]` rows of each class c in turn."""


def target_sizes(strategy: Any, classes: Array, counts: Ints, *, grow: bool) -> Ints:
    """Read imbalanced-learn's `sampling_strategy`. A class already past its target is left alone.

    It is a dict of sizes by class; a ratio minority / majority; or the classes to bring level.
    """
    sizes, labels = counts.copy(), classes.tolist()
    smallest, largest = counts.argmin(), counts.argmax()
    if isinstance(strategy, dict):
        for label, size in strategy.items():
            if label not in labels:
                raise ValueError(f"sampling_strategy names {label!r}, but the classes are {labels}")
            sizes[labels.index(label)] = check_count("sampling_strategy's size", size)
    elif isinstance(strategy, str):
        every = np.arange(len(counts))
        chosen = {
            "auto": every >= 0,
            "all": every >= 0,
            "minority": every == smallest,
            "majority": every == largest,
            "not minority": every != smallest,
            "not majority": every != largest,
        }
        level = counts.max() if grow else counts.min()
        sizes[chosen[check_choice("sampling_strategy", strategy, chosen)]] = level
    else:
        share = check_number("sampling_strategy", strategy, 1, positive=True)
        if len(counts) > 2:
            raise ValueError("sampling_strategy can be a ratio only for two classes; use a dict")
        size = min(counts.max() * share if grow else counts.min() / share, counts.sum())
        sizes[:] = int(size + 1e-9)  # or 0.58 · 50 = 28.999... would round down to 28
    return np.maximum(sizes, counts) if grow else np.minimum(sizes, counts)


@dataclass(eq=False, repr=False, kw_only=True)
class RandomUnderSampler(Sampler):
    """Drop rows of the larger classes at random."""

    sampling_strategy: Any = "auto"

    allows_nan = True

    def _sizes(self, counts: Ints, rng: np.random.Generator) -> Ints:
        return target_sizes(self.sampling_strategy, self.classes_, counts, grow=False)
