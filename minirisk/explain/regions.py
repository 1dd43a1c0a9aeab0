"""What a model that was fitted on two columns predicts at every point."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_vector
from minirisk.engine.arrays import Floats
from minirisk.estimators.base import Classifier, Estimator
from minirisk.estimators.pipeline import Pipeline
from minirisk.estimators.tree import DecisionTreeClassifier
from minirisk.explain.shown_tree import ShownTree, show_tree, trees_of, with_table
from minirisk.explain.style import (
    Box,
    Names,
    axes,
    class_style,
    finish,
    frame_rows,
    scatter_classes,
    tint,
    two_class_shades,
    two_columns,
)
from minirisk.explain.textbook_trees import TextbookTree, TextbookTrees
from minirisk.output.text import names_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID_CELLS = 200  # along each axis, for a model that has no thresholds
MAX_THRESHOLDS = 600  # along one axis; more than these are finer than a picture can show


def plot_regions(
    model: Classifier | Pipeline | TextbookTrees,
    X: ArrayLike,
    y: ArrayLike,
    *,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The class that is predicted at each point, under the rows. A tree shows its exact leaves."""
    from matplotlib.colors import ListedColormap

    fitted, table = with_table(model, X)
    table = two_columns(table)
    classifier = _as_classifier(fitted)
    ax = axes(ax)
    view = frame_rows(ax, table)
    if isinstance(fitted, DecisionTreeClassifier | TextbookTree):
        draw_leaves(ax, show_tree(fitted), view)
    else:
        labels = classifier.classes_
        edges = _cell_edges(fitted, view)
        codes = _at_cells(lambda points: labels.searchsorted(classifier.predict(points)), edges)
        tints = ListedColormap([tint(class_style(n)["color"]) for n in range(len(labels))])
        ax.pcolorfast(*edges, codes, cmap=tints, vmin=-0.5, vmax=len(labels) - 0.5)
    scatter_classes(ax, table, check_vector(y, len(table)), classes)
    return finish(ax, *names_for(2, names, fitted))


def plot_risk(
    model: Classifier | Pipeline | TextbookTrees,
    X: ArrayLike,
    y: ArrayLike,
    *,
    threshold: float | None = None,
    names: Names = None,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The probability of the second of two classes at each point, and a line at `threshold`."""
    fitted, table = with_table(model, X)
    table = two_columns(table)
    classifier = _as_classifier(fitted)
    if len(classifier.classes_) != 2:
        raise ValueError(f"this plot needs 2 classes, but the model has {len(classifier.classes_)}")
    ax = axes(ax)
    view = frame_rows(ax, table)
    edges = _cell_edges(fitted, view)
    risks = _at_cells(lambda points: classifier.predict_proba(points)[:, 1], edges)
    image = ax.pcolorfast(*edges, risks, cmap=two_class_shades(), vmin=0, vmax=1)
    scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.03, 1)), ticks=[0, 0.5, 1])
    scale.ax.set_yticklabels(["0", "½", "1"])
    if threshold is not None and risks.min() < threshold <= risks.max():
        ax.contour(*map(_middles, edges), risks, [threshold], colors="black", linewidths=1.4)
        ax.plot([], [], color="black", linewidth=1.4, label=f"risk {threshold:.3g}")
    scatter_classes(ax, table, check_vector(y, len(table)), classes)
    return finish(ax, *names_for(2, names, fitted))


def draw_leaves(ax: Axes, tree: ShownTree, view: Box) -> None:
    """Colour each leaf's rectangle by its class. The outline keeps even the thinnest in sight."""
    boxes = tree.boxes(view)
    leaves = [node for node in boxes if tree.is_leaf(node)]
    for leaf in sorted(leaves, key=tree.class_number):
        colour = class_style(tree.class_number(leaf))["color"]
        draw_box(ax, boxes[leaf], facecolor=tint(colour), edgecolor=tint(colour, 0.6), lw=0.6)


def draw_box(ax: Axes, box: Box, **style: Any) -> None:
    from matplotlib.patches import Rectangle

    width, height = box.high - box.low
    ax.add_artist(Rectangle((box.low[0], box.low[1]), width, height, **style))


def _as_classifier(model: Estimator) -> Classifier:
    if not hasattr(model, "classes_") or not hasattr(model, "predict"):
        raise ValueError(f"this plot needs a classifier, not a {type(model).__name__}")
    return cast(Classifier, model)


def _cell_edges(model: Estimator, view: Box) -> tuple[Floats, Floats]:
    """Where to cut each axis into cells.

    Trees predict the same between neighbouring thresholds, so cuts there give an exact picture.
    """
    has_trees = hasattr(model, "trees_") or hasattr(model, "tree_")
    trees = trees_of(model) if has_trees else []
    parts = trees if isinstance(trees, list) else [trees]
    edges = []
    for feature, (low, high) in enumerate(zip(*view)):
        thresholds = [part.threshold[part.feature == feature] for part in parts]
        always = np.linspace(low, high, 3)  # a contour line needs two cells
        cuts = np.unique(np.concatenate([always, *thresholds]).clip(low, high))
        if not has_trees or len(cuts) > MAX_THRESHOLDS:
            cuts = np.linspace(low, high, GRID_CELLS + 1)
        edges.append(cuts)
    return edges[0], edges[1]


def _middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def _at_cells(predict: Callable[[Floats], ArrayLike], edges: tuple[Floats, Floats]) -> Floats:
    """The prediction at the middle of each cell, as an image: (cells up, cells across)."""
    across, up = np.meshgrid(*map(_middles, edges))
    points = np.column_stack([across.ravel(), up.ravel()])
    return np.asarray(predict(points), dtype=float).reshape(across.shape)
