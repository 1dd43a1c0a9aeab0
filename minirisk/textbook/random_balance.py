"""Random balance (Díez-Pastor et al., 2015): keep the number of rows, and redraw the class sizes.

Nobody knows the best balance in advance, so it is drawn at random. The class that must shrink
loses random rows. The class that must grow gets new rows from SMOTE. One draw is a gamble, so the
original method trains many models, each on its own draw, and averages them.

The *adaptive* form draws only among sizes that are nearly equal. It is our reconstruction of Yang &
Gao's (2021) sampler, since our copy of their paper has no formulas.

>>> X = np.arange(10.0).reshape(10, 1)
>>> y = np.array([0] * 8 + [1] * 2)
>>> X_new, y_new = resample(X, y, rng=0, tolerance=0.05)
>>> print(y_new)  # three safe rows have gone, and three risky ones are new
[0 0 0 0 0 1 1 1 1 1]
"""

import numpy as np

from . import smote
from .scaling import standardise


def imbalance_rate(size: np.ndarray, other_size: np.ndarray) -> np.ndarray:
    """(larger - smaller) / larger, for the sizes of two classes. Equal sizes have the rate 0."""
    larger = np.maximum(size, other_size)
    smaller = np.minimum(size, other_size)
    return (larger - smaller) / larger


def allowed_sizes(n_rows: int, tolerance: float) -> np.ndarray:
    """The sizes that one class may get, in rising order. The other class gets the other rows.

    Each class keeps at least 2 rows, and the imbalance rate must be under the tolerance. The result
    is an integer array, even if it is empty.
    """
    sizes = np.arange(2, n_rows - 1)
    rates = imbalance_rate(sizes, n_rows - sizes)
    return sizes[rates < tolerance]


def draw_sizes(n_rows: int, tolerance: float, rng: np.random.Generator) -> np.ndarray:
    """The new sizes of class 0 and class 1. Every allowed size is equally likely.

    If no size is allowed, as may happen with a few rows, odd in number, split them most evenly.
    """
    allowed = allowed_sizes(n_rows, tolerance)
    if len(allowed) == 0:
        allowed = np.array([n_rows // 2, n_rows - n_rows // 2])
    size = rng.choice(allowed)
    return np.array([size, n_rows - size])


def resample(
    X: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator | int | None = None,
    tolerance: float = 1.0,
    k: int = 5,
) -> tuple[np.ndarray, np.ndarray]:
    """X and y with the real rows that are kept, in their order, and then the new rows.

    A tolerance of 1 allows every size, which is plain random balance. The adaptive form uses 0.05.
    The sizes come from `draw_sizes`. The new rows are plain SMOTE's, with distances measured in the
    standardised X, before any row is dropped. Each class needs at least 2 rows.
    """
    rng = np.random.default_rng(rng)
    # 1. Draw the new sizes. One class gains exactly as many rows as the other loses.
    changes = draw_sizes(len(y), tolerance, rng) - np.bincount(y)
    n_changed = changes.max()
    if n_changed == 0:
        return X, y
    growing_class = changes.argmax()
    grows = y == growing_class
    # 2. Drop random rows of the other class.
    dropped = rng.choice(np.flatnonzero(~grows), n_changed, replace=False)
    kept = np.setdiff1d(np.arange(len(y)), dropped)
    # 3. Make as many new rows of the growing class.
    points = standardise(X, X)
    weights = smote.equal_weights(points, grows)
    new_rows = smote.make_rows(X[grows], points[grows], weights, n_changed, k, rng)
    return np.vstack([X[kept], new_rows]), np.append(y[kept], np.full(n_changed, growing_class))
