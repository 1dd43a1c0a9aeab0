"""Between margins (log-odds) and probabilities."""

import numpy as np

from minirisk.arrays import Floats


def sigmoid(margin: Floats) -> Floats:
    """p = 1 / (1 + e^-margin)."""
    with np.errstate(over="ignore"):  # e^-margin may be inf, which gives the right answer, 0
        return 1 / (1 + np.exp(-margin))


def logit(p: Floats) -> Floats:
    """margin = ln(p / (1 - p)), the inverse of `sigmoid`."""
    return np.log(p / (1 - p))


def softmax(margins: Floats) -> Floats:
    """p_k = e^margin_k / Σ_j e^margin_j, with the classes along axis 0."""
    powers = np.exp(margins - margins.max(axis=0))
    return powers / powers.sum(axis=0)


def class_probabilities(margins: Floats) -> Floats:
    """(rows, classes) probabilities from a margin for each class, or for the second of two."""
    if len(margins) == 1:
        p = sigmoid(margins[0])
        return np.stack([1 - p, p], axis=1)
    return softmax(margins).T
