"""Logistic regression by Newton's method. `textbook/logistic.py` has the algorithm.

This version adds row weights, more classes, a safeguard on each step, and a rule for stopping.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_classes, check_count, check_number, check_weights
from minirisk.engine.arrays import Array, Floats, one_hot
from minirisk.estimators.base import Classifier, all_or_nothing
from minirisk.estimators.losses import LogisticLoss, SoftmaxLoss, as_decision, class_probabilities
from minirisk.estimators.preprocessing import mean_and_scale
from minirisk.textbook.logistic import gradient, hessian, logit, standard_errors, with_intercept


@dataclass(eq=False, repr=False, kw_only=True)
class LogisticRegression(Classifier):
    """Minimises Σ weight · log-loss + ‖coefficients‖² / 2C. More than two classes use softmax.

    C: the smaller it is, the harder the coefficients are pulled to 0. `np.inf` is no penalty. The
        intercept is never penalised.
    tol: stop when a step moves no margin by more than this.
    max_iter: the most Newton steps.

    `standard_errors_` is shaped as `coef_`, and `intercept_errors_` as `intercept_`. They come from
    the objective's curvature, so with `C=np.inf` they are the usual ones of statistics programs.
    """

    C: float = 1.0
    tol: float = 1e-4
    max_iter: int = 100

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        table = self._check_fit_table(X)
        self.classes_, codes = check_classes(y, len(table))
        weights = check_weights(sample_weight, len(table))
        targets = one_hot(codes, len(self.classes_)).T
        if len(targets) == 2:
            targets = targets[1:]
        # Solving in standard units, with the penalty converted, is the same problem, better scaled.
        centre = np.median(table[:: 1 + len(table) // 100], axis=0)
        scale = np.maximum(mean_and_scale(table)[1], 1e-100)
        strength = 0 if self.C == np.inf else 1 / check_number("C", self.C, positive=True)
        design = with_intercept((table - centre) / scale)
        penalty = np.append(strength / scale / scale, 0)
        beta = self._minimise(design, targets, weights, penalty)
        if len(beta) > 1:
            beta -= beta.mean(axis=0)  # softmax ignores a shift that all the classes share
        self.coef_: Floats = beta[:, :-1] / scale
        self.intercept_: Floats = beta[:, -1] - self.coef_ @ centre

        curvature = _slope_and_curvature(design, targets, weights, beta, penalty)[1]
        errors = _errors(curvature, len(beta), centre / scale)
        self.standard_errors_: Floats = errors[:, :-1] / scale
        self.intercept_errors_: Floats = errors[:, -1]
        return self

    def _minimise(self, X: Floats, y: Floats, weights: Floats, penalty: Floats) -> Floats:
        """β, as (outputs, columns)."""
        loss = LogisticLoss() if len(y) == 1 else SoftmaxLoss()
        tol = check_number("tol", self.tol)

        def objective(beta: Floats) -> float:
            losses = weights * loss.value(y, beta @ X.T)
            return float(losses.sum() + (penalty * beta**2).sum() / 2)

        beta = np.zeros((len(y), X.shape[1]))
        if len(y) == 1:  # starting from the share of risky rows saves a step or two
            beta[0, -1] = logit(np.average(y[0], weights=weights).clip(1e-6, 1 - 1e-6))
        before = objective(beta)
        for n_steps in range(1, check_count("max_iter", self.max_iter) + 1):
            self.n_iter_ = n_steps
            slope, curvature = _slope_and_curvature(X, y, weights, beta, penalty)
            step = np.linalg.solve(curvature, slope).reshape(beta.shape)
            after = objective(beta - step)
            while after > before * (1 + 1e-14):  # the step went too far
                step /= 2
                after = objective(beta - step)
            beta -= step
            if np.abs(step @ X.T).max() <= tol or before - after <= 1e-13 * weights.sum():
                return beta
            before = after
        message = f"LogisticRegression did not converge in max_iter={self.max_iter} steps"
        warnings.warn(message, stacklevel=4)
        return beta

    def decision_function(self, X: ArrayLike) -> Floats:
        """The second class's log-odds; with more classes, (rows, classes) margins."""
        return as_decision(self._margins(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return class_probabilities(self._margins(X))

    def _margins(self, X: ArrayLike) -> Floats:
        return (self._check_table(X) @ self.coef_.T + self.intercept_).T


def _slope_and_curvature(
    X: Floats, y: Floats, weights: Floats, beta: Floats, penalty: Floats
) -> tuple[Floats, Floats]:
    """The objective's gradient and hessian, with the outputs' coefficients laid end to end.

    The hessian has a block for each pair of outputs a and b. Its h is p_a·(1 - p_a) if a = b, and
    -p_a·p_b if not.
    """
    n_outputs = len(beta)
    p = class_probabilities(beta @ X.T).T[-n_outputs:]
    slope = gradient(X, weights * (p - y), beta, penalty)
    block = {}
    for a in range(n_outputs):
        block[a, a] = hessian(X, weights * p[a] * (1 - p[a]), penalty)
        for b in range(a):
            block[a, b] = block[b, a] = hessian(X, -weights * p[a] * p[b], 0 * penalty)
    curvature = np.block([[block[a, b] for b in range(n_outputs)] for a in range(n_outputs)])
    # The tiny addition leaves the optimum where it is, and lets collinear columns be solved.
    curvature += np.diag(1e-12 * curvature.diagonal() + 1e-200)
    return slope.ravel(), curvature


def _errors(curvature: Floats, n_outputs: int, centre: Floats) -> Floats:
    """(outputs, columns): the standard errors of the coefficients, and then of the intercept."""
    n_columns = len(centre) + 1
    # The fit's intercept is at the centre, and the user's is at 0. `change` converts it.
    change: Array = np.eye(n_columns)
    change[-1, :-1] = -centre
    if n_outputs > 1:
        # The data say nothing about a shift that all classes share. Hold it, then take it out.
        curvature = curvature + np.kron(np.ones((n_outputs, n_outputs)), np.eye(n_columns))
        change = np.kron(np.eye(n_outputs) - 1 / n_outputs, change)
    with np.errstate(invalid="ignore", over="ignore"):  # columns that repeat each other give NaN
        covariance = change @ np.linalg.solve(curvature, change.T)
        return standard_errors(covariance).reshape(n_outputs, n_columns)
