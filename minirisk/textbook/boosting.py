"""Gradient boosting, as in XGBoost (Chen & Guestrin, 2016).

A forest's trees grow independently. A booster's trees grow in turn, and each one corrects
what the earlier ones left wrong. A row's running total is its *margin*: its log-odds of risk.

If a row's margin moves by w, its loss changes by about g·w + ½h·w². Here g and h are the first and
second derivatives of the loss. For the log-loss they are g = p - y and h = p·(1 - p), where
p = sigmoid(margin) is the predicted probability.

All the rows of a leaf move by the same step w, which is called the leaf's *weight*. Add up their g
and h to get G and H, and charge ½λw² for a large step (λ is `reg_lambda`). Then the leaf's
*objective*, which we want to be low, is a parabola in w:

    G·w + ½(H + λ)·w²

>>> X = np.array([[1.0], [2], [3], [4]])
>>> model = fit(X, np.array([0, 0, 1, 1]), n_rounds=1, learning_rate=1.0)
>>> print(predict_margin(model, X).round(3))  # on the left G = 1 and H = ½, so w = -1 / 1.5
[-0.667 -0.667  0.667  0.667]
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import cart
from .logistic import logistic_gradients, sigmoid


class Booster(NamedTuple):
    trees: list[cart.Node]  # each node's sums are (G, H)
    learning_rate: float
    reg_lambda: float


def leaf_weight(G: np.ndarray, H: np.ndarray, reg_lambda: float) -> np.ndarray:
    """The step w at the bottom of a leaf's parabola (eq. 5): w = -G / (H + λ).

    G and H are two numbers, or two arrays with a number for each leaf.
    """
    return -G / (H + reg_lambda)


def structure_score(G: np.ndarray, H: np.ndarray, reg_lambda: float) -> np.ndarray:
    """How far that step lowers the leaf's objective (eq. 6): ½·G² / (H + λ).

    Shapes are as in `leaf_weight`.
    """
    return 0.5 * G * G / (H + reg_lambda)


def grow_tree(
    X: np.ndarray, g: np.ndarray, h: np.ndarray, max_depth: int, reg_lambda: float, gamma: float
) -> cart.Node:
    """A tree that groups rows which want a similar step. It grows just as CART does.

    The rows' statistics are (g, h), and a node's score is its structure score. A node takes its
    best split on any feature, but only if that gains more than γ, the price of one more leaf.
    """

    def score(sums: np.ndarray) -> np.ndarray:
        G, H = sums
        return structure_score(G, H, reg_lambda)

    def choose_split(X: np.ndarray, statistics: np.ndarray) -> cart.Split | None:
        split = cart.best_split(X, statistics, score, range(X.shape[1]))
        if split is None or split.gain <= gamma:
            return None
        return split

    return cart.grow(X, np.array([g, h]), choose_split, max_depth)


def tree_output(tree: cart.Node, X: np.ndarray, reg_lambda: float) -> np.ndarray:
    """For each row of X, the weight w of the leaf that it reaches."""
    outputs = []
    for x in X:
        G, H = cart.find_leaf(tree, x).sums
        outputs.append(leaf_weight(G, H, reg_lambda))
    return np.array(outputs)


def boosting_step(margin: np.ndarray, output: np.ndarray, learning_rate: float) -> np.ndarray:
    """The new margins: margin + learning_rate · the tree's output.

    Taking only a part of each step leaves room for later trees, and so the model overfits less.
    """
    return margin + learning_rate * output


def fit(
    X: np.ndarray,
    y: np.ndarray,
    n_rounds: int = 30,
    learning_rate: float = 0.3,
    max_depth: int = 3,
    reg_lambda: float = 1.0,
    gamma: float = 0.0,
    gradients: Callable = logistic_gradients,
) -> Booster:
    """Start every margin at 0, which is a probability of ½, and add one tree in each round.

    `gradients(y, margin)` returns g and h. It is the only place where the loss comes in.
    """
    margin = np.zeros(len(y))
    trees = []
    for _ in range(n_rounds):
        # 1. Replace each row's loss by a parabola.
        g, h = gradients(y, margin)
        # 2. Group the rows into leaves.
        tree = grow_tree(X, g, h, max_depth, reg_lambda, gamma)
        trees.append(tree)
        # 3. Move each row a part of the way to the bottom of its leaf's parabola.
        margin = boosting_step(margin, tree_output(tree, X, reg_lambda), learning_rate)
    return Booster(trees, learning_rate, reg_lambda)


def predict_margin(model: Booster, X: np.ndarray) -> np.ndarray:
    """For each row of X, its margin: start at 0, and take the step of every tree."""
    margin = np.zeros(len(X))
    for tree in model.trees:
        output = tree_output(tree, X, model.reg_lambda)
        margin = boosting_step(margin, output, model.learning_rate)
    return margin


def predict_proba(model: Booster, X: np.ndarray) -> np.ndarray:
    """For each row of X, the probability that it is risky."""
    return sigmoid(predict_margin(model, X))


# The algorithm ends here. These three formulas extend it.


def squared_gradients(y: np.ndarray, margin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """g and h of the loss ½(margin - y)², for each row: g = margin - y and h = 1.

    Pass it to `fit` to predict an amount. The margin is then the prediction itself.
    """
    return margin - y, np.ones_like(margin)


def soft_threshold(G: np.ndarray, reg_alpha: float) -> np.ndarray:
    """An extra charge of α·|w| acts as if G were α nearer to 0: sign(G) · max(|G| - α, 0).

    Use the result in place of G in `leaf_weight` and `structure_score`.
    """
    return np.sign(G) * np.maximum(np.abs(G) - reg_alpha, 0.0)


def tree_penalty(weights: np.ndarray, gamma: float, reg_lambda: float, reg_alpha: float) -> float:
    """All the charges on a tree whose T leaves have these weights (eq. 2).

    Ω = γ·T + ½λ·Σw² + α·Σ|w|
    """
    for_leaves = gamma * len(weights)
    for_squares = reg_lambda / 2 * (weights**2).sum()
    for_sizes = reg_alpha * np.abs(weights).sum()
    return float(for_leaves + for_squares + for_sizes)
