"""Logistic regression by Newton's method: the baseline that every credit model is held against.

    objective = Σ weight · log-loss + ‖coefficients‖² / 2C

The intercept is not penalised. More than two classes use softmax.
"""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from minirisk.arrays import Floats, one_hot
from minirisk.base import MarginClassifier
from minirisk.boosting.losses import LogisticLoss, SoftmaxLoss
from minirisk.checks import check_classes, check_count, check_number, check_weights
from minirisk.links import class_probabilities
from minirisk.preprocessing import mean_and_scale


def newton_step(X: Floats, y: Floats, weights: Floats, beta: Floats, penalty: Floats) -> Floats:
    """The step H⁻¹·g to subtract from the coefficients β, which are (outputs, columns).

        g = Xᵀ·w(p - y) + penalty·β        H = Xᵀ·diag(w·p(1 - p))·X + diag(penalty)

    Under softmax, H has a block for each pair of classes a and b, with p_a·([a = b] - p_b).
    """
    p = class_probabilities(beta @ X.T).T[-len(beta) :]
    gradient = (weights * (p - y)) @ X + penalty * beta

    def block(a: int, b: int) -> Floats:
        return (X.T * (weights * p[a] * ((a == b) - p[b]))) @ X

    outputs = range(len(beta))
    hessian = np.block([[block(a, b) for b in outputs] for a in outputs])
    # The tiny addition leaves the optimum where it is, and lets collinear columns be solved.
    hessian += np.diag(np.tile(penalty, len(beta)) + 1e-12 * hessian.diagonal() + 1e-200)
    return np.linalg.solve(hessian, gradient.ravel()).reshape(beta.shape)


@dataclass(eq=False, repr=False, kw_only=True)
class LogisticRegression(MarginClassifier):
    """`C` is the inverse strength of the L2 penalty. It stops once no margin moves by `tol`."""

    C: float = 1.0
    tol: float = 1e-4
    max_iter: int = 100

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = self._check_fit_table(X)
        self.classes_, codes = check_classes(y, len(X))
        targets = one_hot(codes, len(self.classes_)).T[int(len(self.classes_) == 2) :]
        # Solving in standard units, with the penalty converted, is the same problem, better scaled.
        centre = np.median(X[:: 1 + len(X) // 100], axis=0)
        scale = np.maximum(mean_and_scale(X)[1], 1e-100)
        strength = 0 if self.C == np.inf else 1 / check_number("C", self.C, positive=True)
        design = np.column_stack([(X - centre) / scale, np.ones(len(X))])
        penalty = np.append(strength / scale / scale, 0)
        beta = self._minimise(design, targets, check_weights(sample_weight, len(X)), penalty)
        if len(beta) > 1:
            beta -= beta.mean(axis=0)  # softmax ignores a shift that all the classes share
        self.coef_ = beta[:, :-1] / scale
        self.intercept_ = beta[:, -1] - self.coef_ @ centre
        return self

    def _minimise(self, X: Floats, y: Floats, weights: Floats, penalty: Floats) -> Floats:
        loss = LogisticLoss() if len(y) == 1 else SoftmaxLoss()

        def objective(beta: Floats) -> float:
            losses = weights * loss.value(y, beta @ X.T)
            return float(losses.sum() + (penalty * beta**2).sum() / 2)

        beta, tol = np.zeros((len(y), X.shape[1])), check_number("tol", self.tol)
        after = objective(beta)
        for self.n_iter_ in range(1, check_count("max_iter", self.max_iter) + 1):  # noqa: B020
            step, before = newton_step(X, y, weights, beta, penalty), after
            while (after := objective(beta - step)) > before * (1 + 1e-14):  # overshot
                step /= 2
            beta -= step
            if np.abs(step @ X.T).max() <= tol or before - after <= 1e-13 * weights.sum():
                return beta
        warnings.warn(
            f"LogisticRegression did not converge in max_iter={self.max_iter} steps", stacklevel=3
        )
        return beta

    def _margins(self, X: Any) -> Floats:
        return (self._check_table(X) @ self.coef_.T + self.intercept_).T
