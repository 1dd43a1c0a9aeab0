"""Boosting round by round, the parabola that stands in for the loss, and learning curves."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_table, check_vector, check_weights, column_names
from minirisk.engine.arrays import Floats
from minirisk.engine.trees import LEAF
from minirisk.estimators.boosting import Booster, Round
from minirisk.estimators.losses import Loss
from minirisk.explain.charts import plot_curves
from minirisk.explain.regions import draw_box
from minirisk.explain.shown_tree import ShownTree, show_tree, with_table
from minirisk.explain.split_plots import gradient_sizes
from minirisk.explain.splits import round_gradients
from minirisk.explain.style import (
    COLOURS,
    GREY,
    Box,
    Names,
    axes,
    finish,
    frame_rows,
    scatter_classes,
    two_class_shades,
    two_columns,
)
from minirisk.explain.textbook_trees import leaves_of
from minirisk.explain.trees import node_table
from minirisk.output.text import Text, format_head, format_table, names_for
from minirisk.textbook import boosting

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def rounds_text(
    model: Booster,
    X: ArrayLike,
    y: ArrayLike,
    n_rounds: int = 1,
    *,
    names: Names = None,
    max_rows: int | None = 20,
) -> Text:
    """Run the first rounds on a copy of the model: each row's g and h, the tree, the objective."""
    if not isinstance(model, Booster):
        raise ValueError("rounds_text needs a BoostedTreesClassifier or a BoostedTreesRegressor")
    rounds = islice(model.rounds(X, y), n_rounds)
    table = check_table(X, allow_nan=True)
    titles = names_for(table.shape[1], column_names(X) if names is None else names)
    labels = np.unique(check_vector(y))
    parts = []
    for number, working in enumerate(rounds, start=1):
        n_outputs = len(working.trees)  # one, except under softmax
        for output in range(n_outputs):
            of_class = f", class {labels[output]}" if n_outputs > 1 else ""
            rows = _row_table(working, output, table, max_rows)
            parts.append(f"round {number}{of_class}\n{rows}")
            tree = ShownTree(working.trees[output], titles, classes=[], takes_missing=True)
            parts.append(node_table(tree))
        parts.append(_objective_table(model, working, table))
    return Text("\n\n".join(parts))


def _row_table(working: Round, output: int, X: Floats, max_rows: int | None) -> str:
    columns = {
        "row": np.arange(len(X)),
        "y": working.y[output],
        "margin": working.margin[output],
        "g": working.g[output],
        "h": working.h[output],
        "leaf": leaves_of(working.trees[output], X),
        "new margin": working.new_margin[output],
    }
    return format_head(list(columns), zip(*columns.values()), max_rows)


def _objective_table(model: Booster, working: Round, X: Floats) -> str:
    """The tree is chosen as if it were added whole. Only then is it shrunk."""

    def loss(margin: Floats) -> float:
        return float((working.weights * working.loss.value(working.y, margin)).sum())

    trees = working.trees
    output = trees.value[trees.router.leaves(X)]
    whole = loss(boosting.boosting_step(working.margin, output, 1.0))
    leaf_weights = trees.value[trees.feature == LEAF]
    penalty = boosting.tree_penalty(leaf_weights, model.gamma, model.reg_lambda, model.reg_alpha)
    rows: list[list[object]] = [
        ["before the round", loss(working.margin), None, None],
        ["with the whole tree", whole, penalty, whole + penalty],
        [f"with {model.learning_rate:g} of it", loss(working.new_margin), None, None],
    ]
    return format_table(["", "loss", "penalty", "objective"], rows)


def plot_round(
    model: Booster | boosting.Booster,
    X: ArrayLike,
    y: ArrayLike,
    tree: int = 0,
    *,
    leaves: bool = True,
    sample_weight: ArrayLike | None = None,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """One round of a fitted booster: rows sized by |g|, over the new tree's leaves and weights.

    The model is a classifier, fitted on the two columns of X. `leaves=False` leaves the tree out.
    """
    fitted, table = with_table(model, X)
    table = two_columns(table)
    shown = show_tree(fitted, tree, names)
    if not shown.classes:
        raise ValueError("this plot marks the rows by class; for a regressor, use rounds_text")
    g, _ = round_gradients(fitted, table, y, tree, check_weights(sample_weight, len(table)))
    ax = axes(ax)
    view = frame_rows(ax, table)
    if leaves:
        _draw_leaf_weights(ax, shown, view, table)
    scatter_classes(ax, table, check_vector(y, len(table)), classes, gradient_sizes(g))
    return finish(ax, *shown.names)


def _draw_leaf_weights(ax: Axes, tree: ShownTree, view: Box, X: Floats) -> None:
    """A leaf that raises the margin has the second class's colour. At ±2 the colour is full."""
    shades = two_class_shades()
    backing = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": GREY, "alpha": 0.85}
    labels = np.empty((0, 2))
    for node, box in tree.boxes(view).items():
        if tree.is_leaf(node):
            weight = tree.nodes.value[node]
            draw_box(ax, box, facecolor=shades(0.5 + weight / 4), edgecolor="0.3", linewidth=0.8)
            across, up = _emptiest_spot(box, view, X, labels)
            labels = np.vstack([labels, [across, up]])
            width, height = (box.high - box.low) / (view.high - view.low)
            turn = 90 if width < min(height, 0.15) else 0
            text = f"{weight:+z.2f}"
            ax.text(across, up, text, ha="center", va="center", rotation=turn, bbox=backing)


def _emptiest_spot(box: Box, view: Box, X: Floats, labels: Floats) -> Floats:
    """A place for a label: clear of the other labels, then of the rows, and near the middle."""
    size = view.high - view.low
    inset = np.minimum(size * [0.1, 0.09], (box.high - box.low) / 2)
    across, up = np.meshgrid(*np.linspace(box.low + inset, box.high - inset, 7).T)
    spots = np.column_stack([across.ravel(), up.ravel()])

    def clearance(points: Floats, enough: float) -> Floats:
        gaps = np.abs(spots[:, None] - points) / size
        return np.nan_to_num(gaps, nan=enough).max(axis=2).min(axis=1, initial=enough)

    from_middle = np.abs((spots - (box.low + box.high) / 2) / size).sum(axis=1)
    merits = 10 * clearance(labels, 0.2) + clearance(X[:1000], 0.11) - 0.01 * from_middle
    return spots[merits.argmax()]


def plot_taylor(
    loss: Loss, y: ArrayLike, margin: ArrayLike, *, reg_lambda: float = 0.0, ax: Axes | None = None
) -> Axes:
    """A leaf's true loss against its weight w, beside the parabola loss + G·w + ½H·w².

    `y` and `margin` are those of the leaf's rows, and the loss has one output. Both curves include
    the charge ½λw².
    """
    as_rows = np.atleast_2d(np.asarray(y, dtype=float), np.asarray(margin, dtype=float))
    targets, margins = np.broadcast_arrays(*as_rows)
    g, h = loss.gradients(targets, margins)
    G = np.asarray(g.sum())
    H = np.asarray(h.sum())
    now = loss.value(targets, margins).sum()
    best = float(boosting.leaf_weight(G, H, reg_lambda))
    w = best + max(1.5 * abs(best), 1.0) * np.linspace(-1, 1, 101)
    charge = reg_lambda * w**2 / 2
    true_loss = np.array([loss.value(targets, margins + step).sum() for step in w]) + charge
    parabola = now + G * w + H * w**2 / 2 + charge
    formula = "-G / (H + λ)" if reg_lambda else "-G / H"
    ax = axes(ax)
    ax.plot(w, true_loss, color=COLOURS[0], label="loss")
    ax.plot(w, parabola, "--", color=COLOURS[1], label="Taylor parabola")
    ax.plot(0, now, "o", color="black", label="before the step")
    ax.plot(best, parabola.min(), "^", color=COLOURS[1], label=f"w = {formula} = {best:.3g}")
    ylabel = "the leaf's loss + ½λw²" if reg_lambda else "summed loss of the leaf's rows"
    return finish(ax, "leaf weight w", ylabel)


def plot_learning_curves(model: Booster, labels: Names = None, *, ax: Axes | None = None) -> Axes:
    """The mean loss after each round on each pair of the `eval_set` that `fit` was given."""
    if not len(getattr(model, "eval_losses_", [])):
        raise ValueError("there are no losses to draw; call fit(X, y, eval_set=[(X, y), ...])")
    n_curves, n_rounds = model.eval_losses_.shape
    curves = dict(zip(names_for(n_curves, labels, prefix="eval_set "), model.eval_losses_))
    ax = plot_curves(np.arange(1, n_rounds + 1), curves, "round", "mean loss", ax=ax)
    if model.early_stopping_rounds:
        ax.axvline(model.best_iteration_ + 1, color="black", ls=":", label="last round kept")
    return finish(ax, "round", "mean loss")
