"""Kappa step by step, cross-validated figures with their intervals, thresholds and ROC curves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_numbers, check_two_classes
from minirisk.evaluation.summary import Estimate, Summary
from minirisk.explain.style import (
    GREY,
    Names,
    axes,
    class_style,
    class_titles,
    finish,
    literal,
    scatter,
    tint,
)
from minirisk.metrics import accuracy, chance_agreement, kappa, roc_curve
from minirisk.output.text import Text, format_cell, format_table, names_for
from minirisk.textbook.metrics import confusion_matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELL_NAMES = [["TN", "FP"], ["FN", "TP"]]


def kappa_text(matrix: ArrayLike, classes: Names = None) -> Text:
    """A confusion matrix with its totals, and the way from there to Cohen's kappa."""
    cells = np.asarray(matrix)
    labels = names_for(len(cells), classes, prefix="")
    actual = cells.sum(axis=1)
    predicted = cells.sum(axis=0)
    n = format_cell(cells.sum())
    header = ["", *(f"predicted {name}" for name in labels), "total"]
    rows = [[f"actual {name}", *row, total] for name, row, total in zip(labels, cells, actual)]
    rows.append(["total", *predicted, n])
    hits = " + ".join(map(format_cell, cells.diagonal()))
    products = " + ".join(f"{format_cell(a)}*{format_cell(p)}" for a, p in zip(actual, predicted))
    acc = format_cell(float(accuracy(cells)))
    p_e = format_cell(float(chance_agreement(cells)))
    return Text(
        f"{format_table(header, rows)}\n"
        f"ACC   = ({hits}) / {n} = {acc}\n"
        f"p_e   = ({products}) / {n}^2 = {p_e}\n"
        f"kappa = ({acc} - {p_e}) / (1 - {p_e}) = {format_cell(float(kappa(cells)))}"
    )


def summary_text(
    summaries: Mapping[str, Summary], metrics: Sequence[str], *, differences: bool = False
) -> Text:
    """What `summarise` returned, with 95% intervals: the figures, or their paired differences."""
    rows = []
    for name, summary in summaries.items():
        estimates = summary.differences if differences else summary.metrics
        rows.append([name, *(_interval(estimates[metric], differences) for metric in metrics)])
    return Text(format_table(["", *metrics], rows))


def _interval(estimate: Estimate, is_difference: bool) -> str:
    if is_difference and not any(estimate):
        return "-"
    form = "+z.3f" if is_difference else "z.3f"
    value, low, high = (format(number, form) for number in estimate)
    return f"{value} [{low}, {high}]"


def plot_scores(
    y: ArrayLike,
    scores: ArrayLike,
    threshold: float | None = None,
    *,
    classes: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows' scores in a band for each class. The second of y's two classes is the risky one.

    A threshold cuts the bands into the four cells of the confusion matrix. A row is warned if its
    score is at least the threshold.
    """
    values = check_numbers(scores, name="scores")
    labels, codes = check_two_classes(y, len(values))
    ax = axes(ax)
    for number in range(2):
        in_order = np.sort(values[codes == number])
        spread = np.arange(len(in_order)) * 0.618 % 1  # neighbours get heights that are far apart
        points = np.column_stack([in_order, number - 0.2 + 0.6 * spread])
        outline = {"edgecolor": "white", "linewidth": 0.4, "zorder": 2}
        scatter(ax, points, (26, 39)[number], **outline, **class_style(number))
    margin = 0.06 * np.ptp(values) or 0.5
    low = values.min() - margin
    high = values.max() + margin
    ax.axhline(0.5, color=GREY, linewidth=0.8)
    if threshold is not None:
        cut = float(np.clip(threshold, low + margin / 2, high - margin / 2))
        ax.axvspan(cut, high, color=tint(class_style(1)["color"]), zorder=0)
        ax.axvline(cut, color="black", linewidth=1.4)
        backing = {"facecolor": "white", "edgecolor": GREY, "boxstyle": "round,pad=0.25"}
        for (actual, warned), count in np.ndenumerate(confusion_matrix(codes, values >= threshold)):
            across = high - margin / 2 if warned else low + margin / 2
            side = "right" if warned else "left"
            text = f"{CELL_NAMES[actual][warned]} {count}"
            ax.text(across, actual - 0.38, text, ha=side, va="center", bbox=backing)
    ax.set_xlim(low, high)
    ax.set_ylim(1.5, -0.5)
    ax.set_yticks([0, 1], class_titles(labels, classes), **literal())
    return finish(ax, "score" if threshold is None else "score (the shaded side is warned)", "")


def plot_roc(
    y: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    threshold: float | None = None,
    area: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """One ROC curve for each named set of scores. `y` is 0/1.

    threshold: draw each curve only down to this threshold, and mark the point that it gives.
    area: shade the area under each curve.
    """
    ax = axes(ax, (5.0, 4.6))
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    for number, (name, score) in enumerate(scores.items()):
        false_rates, true_rates, thresholds = roc_curve(y, score)
        style = class_style(number)
        if threshold is None:
            marks = {"markevery": (0.03 * number, 0.2), "markersize": 5, "linewidth": 1.2}
        else:
            is_reached = thresholds >= threshold
            false_rates = false_rates[is_reached]
            true_rates = true_rates[is_reached]
            marks = {"markevery": [-1], "markersize": 8, "linewidth": 1.8}
        (curve,) = ax.plot(false_rates, true_rates, label=name, **style)
        curve.set(**marks)
        if area:
            ax.fill_between(false_rates, true_rates, color=style["color"], alpha=0.15, linewidth=0)
    return finish(ax, "false-positive rate", "true-positive rate")
