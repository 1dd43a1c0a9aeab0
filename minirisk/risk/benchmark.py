"""An existing score, such as Altman's Z, as a model that can be compared on the same folds."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_two_classes
from minirisk.engine.arrays import Floats
from minirisk.estimators.base import Classifier
from minirisk.metrics import roc_auc_score


@dataclass(eq=False, repr=False)
class ExistingScore(Classifier):
    """Keeps the order of one column exactly. It learns only whether high or low is risky.

    A missing score counts as the median.
    """

    allows_nan: ClassVar[bool] = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        scores = self._check_fit_table(X)[:, 0]
        self.classes_, codes = check_two_classes(y, len(scores))
        present = scores[~np.isnan(scores)]
        low, self.median_, high = np.quantile(present if len(present) else [0], [0.25, 0.5, 0.75])
        rises = roc_auc_score(codes, np.nan_to_num(scores, nan=self.median_)) >= 0.5
        self.scale_ = ((high - low) or 1.0) * (1 if rises else -1)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        scores = np.nan_to_num(self._check_table(X)[:, 0], nan=self.median_)
        squeezed = 0.5 + np.arctan((scores - self.median_) / self.scale_) / np.pi  # into 0 to 1
        return np.column_stack([1 - squeezed, squeezed])
