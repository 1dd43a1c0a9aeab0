"""Random balance (Díez-Pastor et al., 2015): keep the number of rows, and redraw the class sizes.

The class that shrinks is subsampled, and the one that grows gets SMOTE rows.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from minirisk.arrays import Floats, Ints, one_hot
from minirisk.base import Classifier, clone
from minirisk.checks import Seed, check_classes, check_count, check_number, check_part, check_seed
from minirisk.sampling.smote import Interpolator
from minirisk.tree.cart import DecisionTreeClassifier


def allowed_sizes(n_rows: int, tolerance: float) -> Ints:
    """The sizes that one of two classes may be given, rising; the other class gets the rest.

    Each class keeps at least 2 rows, and the imbalance rate must be *under* the tolerance:

        (larger - smaller) / larger < tolerance

    The rate is always under 1, so a tolerance of 1 is plain random balance. If no size is
    allowed, the array is empty.

    >>> allowed_sizes(10, 0.5)
    array([4, 5, 6])
    """
    sizes = np.arange(2, n_rows - 1)
    larger, smaller = np.maximum(sizes, n_rows - sizes), np.minimum(sizes, n_rows - sizes)
    return sizes[(larger - smaller) / larger < tolerance]


class RandomBalance(Interpolator):
    """One class's size is drawn uniformly from 2 .. n - 2."""

    multi_class = False

    def _tolerance(self) -> float:
        return 1.0

    def _sizes(self, counts: Ints, rng: np.random.Generator) -> Ints:
        if counts.min() < 2:
            label = self.classes_.tolist()[counts.argmin()]
            raise ValueError(f"class {label!r} has only 1 row; 2 are needed")
        n_rows = int(counts.sum())
        allowed = allowed_sizes(n_rows, self._tolerance())
        size = rng.choice(allowed if len(allowed) else [n_rows // 2, n_rows - n_rows // 2])
        return np.array([size, n_rows - size])


@dataclass(eq=False, repr=False, kw_only=True)
class AdaptiveRandomBalance(RandomBalance):
    """Our reconstruction of Yang & Gao's sampler: the draw is among nearly even sizes only.

    Where no size meets the `tolerance` (a small, odd number of rows), the most even one is taken.
    """

    tolerance: float = 0.05

    def _tolerance(self) -> float:
        return check_number("tolerance", self.tolerance, 1, positive=True)


@dataclass(eq=False, repr=False)
class RandomBalanceClassifier(Classifier):
    """The mean of copies of `estimator` (a tree), each fitted on a fresh draw of `sampler`."""

    estimator: Any = None
    n_estimators: int = 50
    _: KW_ONLY
    sampler: Any = None
    random_state: Seed = None

    multi_class: ClassVar[bool] = False

    def fit(self, X: Any, y: Any) -> Self:
        X, rng = self._check_fit_table(X), check_seed(self.random_state)
        self.classes_, codes = check_classes(y, len(X))
        sampler = check_part("sampler", self.sampler or RandomBalance(), "fit_resample")
        estimator = DecisionTreeClassifier() if self.estimator is None else self.estimator
        check_part("estimator", estimator, "fit")
        self.estimators_ = [
            clone(estimator, rng).fit(*clone(sampler, rng).fit_resample(X, self.classes_[codes]))
            for _ in range(check_count("n_estimators", self.n_estimators))
        ]
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = self._check_table(X)
        return np.mean([self._ballot(member, X) for member in self.estimators_], axis=0)

    def _ballot(self, member: Any, X: Floats) -> Floats:
        if hasattr(member, "predict_proba"):
            return member.predict_proba(X)
        return one_hot(self.classes_.searchsorted(member.predict(X)), len(self.classes_))
