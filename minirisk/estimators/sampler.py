"""What all samplers share: choosing a size for each class, and dropping rows."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    Seed,
    check_choice,
    check_classes,
    check_count,
    check_number,
    check_seed,
    column_names,
)
from minirisk.engine.arrays import Array, Ints
from minirisk.estimators.base import Estimator, all_or_nothing
from minirisk.estimators.frames import as_table, is_pandas, like_table, take_rows

Classes = Literal["auto", "all", "minority", "majority", "not minority", "not majority"]
Strategy = Classes | float | dict[object, int]

STRATEGY_PARAMETER = """sampling_strategy: "auto" brings all the classes level. A float is the ratio
        minority / majority, and a dict gives sizes by class. A class that is already past its
        target is left as it is."""


@dataclass(eq=False, repr=False, kw_only=True)
class Sampler(Estimator):
    random_state: Seed = None

    sample_indices_: Ints = field(init=False)

    role = "sampler"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """The kept real rows (`sample_indices_`), unchanged and in order, then any new ones.

        A data frame gives a data frame, and anything else gives an array.
        """
        raise NotImplementedError


@dataclass(eq=False, repr=False, kw_only=True)
class RandomUnderSampler(Sampler):
    __doc__ = f"""Drops rows of the larger classes at random. The cells may be text or missing.

    {STRATEGY_PARAMETER}
    random_state: a seed or a generator for the random draws.
    """

    sampling_strategy: Strategy = "auto"

    allows_nan = True
    allows_text = True

    @all_or_nothing
    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        table = as_table(X)
        if not is_pandas(table) and table.dtype.kind in "biuf":
            table = self._check_fit_table(table)
        self._remember_columns(table.shape[1], column_names(X))
        self.classes_, codes = check_classes(y, len(table))
        sizes = target_sizes(self.sampling_strategy, self.classes_, np.bincount(codes), grow=False)
        kept = self.sample_indices_ = rows_to_keep(codes, sizes, check_seed(self.random_state))
        rows = take_rows(table, kept)
        if not is_pandas(X):
            rows = like_table(X, np.asarray(rows), np.ones(table.shape[1], dtype=bool))
        return rows, y.iloc[kept] if is_pandas(y) else self.classes_[codes[kept]]


def rows_to_keep(y: Ints, sizes: Ints, rng: np.random.Generator) -> Ints:
    """The rows that are left once each class that is above its size has lost random rows."""
    keep = np.ones(len(y), dtype=bool)
    surplus = np.bincount(y, minlength=len(sizes)) - sizes
    for c in (surplus > 0).nonzero()[0]:
        dropped = rng.choice((y == c).nonzero()[0], surplus[c], replace=False)
        keep[dropped] = False
    return keep.nonzero()[0]


def target_sizes(strategy: Strategy, classes: Array, counts: Ints, *, grow: bool) -> Ints:
    """Each class's new size under imbalanced-learn's `sampling_strategy`."""
    sizes = counts.copy()
    if isinstance(strategy, dict):
        labels = classes.tolist()
        for label, size in strategy.items():
            if label not in labels:
                raise ValueError(f"sampling_strategy names {label!r}, but the classes are {labels}")
            sizes[labels.index(label)] = check_count("sampling_strategy's size", size)
    elif isinstance(strategy, str):
        every = np.arange(len(counts))
        chosen = {
            "auto": every,
            "all": every,
            "minority": counts.argmin(),
            "majority": counts.argmax(),
            "not minority": every != counts.argmin(),
            "not majority": every != counts.argmax(),
        }
        level = counts.max() if grow else counts.min()
        sizes[chosen[check_choice("sampling_strategy", strategy, chosen)]] = level
    else:
        share = check_number("sampling_strategy", strategy, 1, positive=True)
        if len(counts) > 2:
            raise ValueError("sampling_strategy can be a ratio only for two classes; use a dict")
        wanted = counts.max() * share if grow else counts.min() / share
        sizes[:] = int(min(wanted, counts.sum()) + 1e-9)  # or 0.58 · 50 = 28.999... would give 28
    return np.maximum(sizes, counts) if grow else np.minimum(sizes, counts)
