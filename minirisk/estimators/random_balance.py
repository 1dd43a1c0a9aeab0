"""Random balance, and its ensemble. `textbook/random_balance.py` has the algorithm."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import Seed, check_classes, check_count, check_number, check_part, check_seed
from minirisk.engine.arrays import Floats, Ints, one_hot
from minirisk.estimators.base import Classifier, Model, Resampler, clone
from minirisk.estimators.frames import with_names
from minirisk.estimators.smote import NEW_ROW_PARAMETERS, Interpolator
from minirisk.estimators.together import Plan, fitting, planned, side_by_side
from minirisk.estimators.tree import DecisionTreeClassifier
from minirisk.textbook.random_balance import draw_sizes


class RandomBalance(Interpolator):
    __doc__ = f"""Keeps the n rows of two classes, and draws one class's size from 2 to n - 2.

    The class that shrinks loses random rows, and the class that grows gets SMOTE rows.

    {NEW_ROW_PARAMETERS}
    """

    multi_class = False

    def _tolerance(self) -> float:
        return 1.0

    def _class_sizes(self, counts: Ints, rng: np.random.Generator) -> Ints:
        if counts.min() < 2:
            label = self.classes_.tolist()[counts.argmin()]
            raise ValueError(f"class {label!r} has only 1 row; 2 are needed")
        return draw_sizes(int(counts.sum()), self._tolerance(), rng)


@dataclass(eq=False, repr=False, kw_only=True)
class AdaptiveRandomBalance(RandomBalance):
    __doc__ = f"""Random balance among nearly level sizes, as we reconstruct Yang & Gao's sampler.

    tolerance: the imbalance rate, (larger - smaller) / larger, must be under this.
    {NEW_ROW_PARAMETERS}
    """

    tolerance: float = 0.05

    def _tolerance(self) -> float:
        return check_number("tolerance", self.tolerance, 1, positive=True)


@dataclass(eq=False, repr=False)
class RandomBalanceClassifier(Classifier):
    """The mean of several models, each fitted on its own draw of a sampler.

    estimator: the model to copy. None is a decision tree.
    n_estimators: the number of copies.
    sampler: the sampler to draw from. None is RandomBalance().
    random_state: a seed or a generator, from which every copy gets its own seed.
    """

    estimator: Model | None = None
    n_estimators: int = 50
    _: KW_ONLY
    sampler: Resampler | None = None
    random_state: Seed = None

    multi_class: ClassVar[bool] = False

    @planned
    def fit(self, X: ArrayLike, y: ArrayLike) -> Plan[None]:
        table = with_names(self._check_fit_table(X), self._names())
        self.classes_, codes = check_classes(y, len(table))
        sampler = RandomBalance() if self.sampler is None else self.sampler
        estimator = DecisionTreeClassifier() if self.estimator is None else self.estimator
        check_part("sampler", sampler, "fit_resample")
        check_part("estimator", estimator, "fit")
        rng = check_seed(self.random_state)

        def fitting_a_member() -> Plan[Any]:
            member = clone(estimator, rng)
            rows, labels = clone(sampler, rng).fit_resample(table, self.classes_[codes])
            return fitting(member, with_names(np.asarray(rows), self._names()), labels)

        plans = (fitting_a_member() for _ in range(check_count("n_estimators", self.n_estimators)))
        self.estimators_: list[Any] = yield from side_by_side(plans, table.size)

    def predict_proba(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        return np.mean([self._votes(member, table) for member in self.estimators_], axis=0)

    def _votes(self, member: Any, X: Floats) -> Floats:
        if hasattr(member, "predict_proba"):
            return member.predict_proba(X)
        return one_hot(self.classes_.searchsorted(member.predict(X)), len(self.classes_))
