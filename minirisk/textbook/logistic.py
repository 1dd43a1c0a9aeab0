"""Logistic regression: the baseline that every credit model must beat.

A row's *margin* is a weighted sum of its features, and we read it as the *log-odds* of being risky:
ln(p / (1 - p)) for a probability p. The weights of that sum are the coefficients β. We look for the
β that makes this objective as small as possible:

    Σ log-loss of each row  +  ½ Σ penalty · β²

The *log-loss* is large when the model is sure and wrong. The *penalty* keeps β small, so that the
model overfits less. It is 1 / C, so C = np.inf means no penalty.

No formula gives the best β. Newton's method fits a parabola to the objective at the current β,
jumps to the bottom of that parabola, and repeats.

>>> X = np.array([[0.0], [0], [0], [0], [1], [1], [1]])
>>> y = np.array([0, 0, 0, 1, 0, 1, 1])
>>> print(predict_proba(fit(X, y, C=np.inf), np.array([[0.0], [1]])).round(3))  # 1 of 4, 2 of 3
[0.25  0.667]
"""

import numpy as np


def sigmoid(margin: np.ndarray) -> np.ndarray:
    """From log-odds to a probability: p = 1 / (1 + e^-margin).

    A margin of -800 gives 0, with no warning.
    """
    with np.errstate(over="ignore"):  # e^800 overflows to infinity, and 1 / infinity is 0
        return 1 / (1 + np.exp(-margin))


def logit(p: np.ndarray) -> np.ndarray:
    """From a probability to log-odds: margin = ln(p / (1 - p)). This undoes `sigmoid`."""
    return np.log(p / (1 - p))


def log_loss(y: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """Each row's loss: -ln(p) if it is risky, and -ln(1 - p) if it is safe.

    Both cases equal ln(1 + e^margin) - y·margin, which is safer to compute.
    """
    return np.logaddexp(0, margin) - y * margin  # logaddexp(a, b) is ln(e^a + e^b)


def logistic_gradients(y: np.ndarray, margin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and second derivatives of each row's log-loss, with respect to its margin.

    g = p - y        h = p·(1 - p)        where p = sigmoid(margin)
    """
    p = sigmoid(margin)
    return p - y, p * (1 - p)


def gradient(X: np.ndarray, g: np.ndarray, beta: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The objective's slope along each coefficient: Xᵀ·g + penalty·β."""
    return g @ X + penalty * beta


def hessian(X: np.ndarray, h: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The objective's curvature, of shape (columns, columns): Xᵀ·diag(h)·X + diag(penalty)."""
    return (X.T * h) @ X + np.diag(penalty)  # X.T * h multiplies each row of X by its h


def newton_step(
    X: np.ndarray, y: np.ndarray, row_weights: np.ndarray, beta: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """The step to subtract from β: the solution of  hessian · step = gradient.

    The margins are X·β. Each row's g and h are multiplied by its weight. `beta` and `penalty` have
    one number for each column of X.
    """
    margin = beta @ X.T
    g, h = logistic_gradients(y, margin)
    slope = gradient(X, row_weights * g, beta, penalty)
    curvature = hessian(X, row_weights * h, penalty)
    return slope @ np.linalg.inv(curvature)  # the hessian is symmetric, so either side will do


def with_intercept(X: np.ndarray) -> np.ndarray:
    """X with a last column of ones. That column's coefficient is the intercept."""
    return np.column_stack([X, np.ones(len(X))])


def fit(X: np.ndarray, y: np.ndarray, C: float = 1.0, n_steps: int = 25) -> np.ndarray:
    """β after `n_steps` Newton steps from 0: a coefficient for each feature, then the intercept.

    Every row has weight 1. The penalty is 1 / C for each feature, and 0 for the intercept. With
    no penalty, and classes that a line can separate, there is no best β: it grows without end.
    """
    design = with_intercept(X)
    row_weights = np.ones(len(y))
    penalty = np.full(design.shape[1], 1 / C)
    penalty[-1] = 0
    beta = np.zeros(design.shape[1])
    for _ in range(n_steps):
        beta = beta - newton_step(design, y, row_weights, beta, penalty)
    return beta


def predict_proba(beta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """For each row of X, the probability that it is risky. `beta` is what `fit` returned."""
    return sigmoid(with_intercept(X) @ beta)


def standard_errors(covariance: np.ndarray) -> np.ndarray:
    """How uncertain each coefficient is: the square roots of the covariance matrix's diagonal.

    That matrix is the inverse of the `hessian` at the fitted β. Where the objective is flat, many
    values of a coefficient fit almost equally well, and its error is large.
    """
    return np.sqrt(np.diag(covariance))
