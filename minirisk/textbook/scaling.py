"""Put all the columns on one scale.

Distances and variances depend on units, so assets in yuan would drown a ratio near 0.5. Both
functions learn the scale from the training rows alone, and can then apply it to any rows.

>>> train = np.array([[900.0], [1], [5], [5]])
>>> print(ranks(train, train).ravel())
[0.875 0.125 0.5   0.5  ]
"""

import numpy as np


def standardise(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """(X - mean) / standard deviation, with the mean and deviation of each column of `train`.

    The deviation divides by n, as `np.std` does. Divide a constant column by 1, and not by 0. A
    column is constant if its max equals its min. Do not test the deviation: rounding gives three
    values of 0.1 a deviation of about 1e-17.
    """
    is_constant = train.max(axis=0) == train.min(axis=0)
    deviation = np.where(is_constant, 1.0, train.std(axis=0))
    return (X - train.mean(axis=0)) / deviation


def mid_rank(n_below: np.ndarray, n_equal: np.ndarray, n: int) -> np.ndarray:
    """A value's place among n values, from 0 to 1: (values below it + half of those equal) / n."""
    return (n_below + n_equal / 2) / n


def ranks(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Replace each value of X by its mid-rank among the values in the same column of `train`.

    Financial ratios have huge outliers. As a rank, an outlier is only the highest value.
    """
    ranked = np.empty(X.shape)
    for column in range(X.shape[1]):
        known = np.sort(train[:, column])
        n_below = np.searchsorted(known, X[:, column], side="left")  # counts the values <
        n_not_above = np.searchsorted(known, X[:, column], side="right")  # and those ≤
        ranked[:, column] = mid_rank(n_below, n_not_above - n_below, len(known))
    return ranked
