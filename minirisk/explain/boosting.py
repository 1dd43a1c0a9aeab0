"""Boosting round by round, the parabola that stands in for the loss, and learning curves."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.engine.trees import LEAF
from minirisk.estimators.base import clone
from minirisk.estimators.boosting import Booster, Round
from minirisk.estimators.losses import Loss
from minirisk.explain.style import COLOURS, axes, class_style, finish
from minirisk.explain.trees import nodes_text
from minirisk.output.text import format_head, format_table, names_for
from minirisk.textbook.boosting import boosting_step, leaf_weight, tree_penalty

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def rounds_text(
    model: Booster,
    X: Any,
    y: Any,
    n_rounds: int = 1,
    *,
    names: Any = None,
    max_rows: int | None = 20,
) -> str:
    """Run the first rounds on a copy of the model: each row's g and h, the tree, the objective."""
    model = clone(model)
    rounds = islice(model._boost(*model._prepare(X, y, None)), n_rounds)
    X = model._check_table(X)
    names = names_for(X.shape[1], names, model)
    parts = []
    for number, round_ in enumerate(rounds, start=1):
        leaves = round_.trees.router.leaves(X)
        for output in range(len(leaves)):  # one, except under softmax
            of_class = f", class {vars(model)['classes_'][output]}" if len(leaves) > 1 else ""
            rows = _rows_text(round_, output, X, max_rows)
            parts.append(f"round {number}{of_class}\n{rows}")
            parts.append(nodes_text(model, round_.trees[output], names))
        parts.append(_objective_text(model, round_, leaves))
    return "\n\n".join(parts)


def _rows_text(round_: Round, output: int, X: Floats, max_rows: int | None) -> str:
    leaves = round_.trees[output].router.leaves(X)[0]
    before = (array[output] for array in (round_.y, round_.margin, round_.g, round_.h))
    rows = zip(range(len(X)), *before, leaves, round_.new_margin[output])
    return format_head(["row", "y", "margin", "g", "h", "leaf", "new margin"], rows, max_rows)


def _objective_text(model: Booster, round_: Round, leaves: Ints) -> str:
    """The tree is chosen as if it were added whole. Only then is it shrunk."""

    def loss(margin: Floats) -> float:
        return float((round_.weights * round_.loss.value(round_.y, margin)).sum())

    trees = round_.trees
    whole = loss(boosting_step(round_.margin, trees.value[leaves], 1.0))
    penalty = tree_penalty(
        trees.value[trees.feature == LEAF], model.gamma, model.reg_lambda, model.reg_alpha
    )
    rows: list[list[object]] = [
        ["before the round", loss(round_.margin), None, None],
        ["with the whole tree", whole, penalty, whole + penalty],
        [f"with {model.learning_rate:g} of it", loss(round_.new_margin), None, None],
    ]
    return format_table(["", "loss", "penalty", "objective"], rows)


def plot_taylor(loss: Loss, y: Any, margin: Any, *, ax: Axes | None = None) -> Axes:
    """A leaf's true loss against its weight w, beside the parabola loss + G·w + ½H·w².

    `y` and `margin` are those of the leaf's rows. The loss has one output, and λ is 0.
    """
    ax = axes(ax)
    y, margin = np.broadcast_arrays(*np.atleast_2d(np.asarray(y, float), np.asarray(margin, float)))
    G, H = (np.asarray(each.sum()) for each in loss.gradients(y, margin))
    now, best = loss.value(y, margin).sum(), float(leaf_weight(G, H, 0.0))
    w = best + max(1.5 * abs(best), 1.0) * np.linspace(-1, 1, 101)
    parabola = now + G * w + H * w**2 / 2
    ax.plot(w, [loss.value(y, margin + step).sum() for step in w], color=COLOURS[0], label="loss")
    ax.plot(w, parabola, "--", color=COLOURS[1], label="Taylor parabola")
    ax.plot(0, now, "o", color="black", label="before the step")
    ax.plot(best, parabola.min(), "^", color=COLOURS[1], label=f"w = -G / H = {best:.3g}")
    return finish(ax, "leaf weight w", "summed loss of the leaf's rows")


def plot_learning_curves(model: Booster, labels: Any = None, *, ax: Axes | None = None) -> Axes:
    """The mean loss after each round on each pair of the `eval_set` that `fit` was given."""
    if not len(getattr(model, "eval_losses_", [])):
        raise ValueError("there are no losses to draw; call fit(X, y, eval_set=[(X, y), ...])")
    ax, curves = axes(ax), model.eval_losses_
    for number, label in enumerate(names_for(len(curves), labels, prefix="eval_set ")):
        rounds = np.arange(1, curves.shape[1] + 1)
        ax.plot(rounds, curves[number], label=label, markevery=0.15, **class_style(number))
    if model.early_stopping_rounds:
        ax.axvline(model.best_iteration_ + 1, color="black", ls=":", label="last round kept")
    return finish(ax, "round", "mean loss")
