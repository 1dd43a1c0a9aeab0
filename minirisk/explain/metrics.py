"""Kappa step by step, cross-validated figures with their intervals, ROC curves and rankings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from minirisk.evaluation.summary import Estimate, Summary
from minirisk.explain.style import COLOURS, GREY, axes, class_style, finish, literal
from minirisk.metrics import accuracy, chance_agreement, kappa, roc_curve
from minirisk.output.text import format_cell, format_table, names_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def kappa_text(matrix: Any, classes: Any = None) -> str:
    """A confusion matrix with its totals, and the way from there to Cohen's kappa."""
    cells = np.asarray(matrix)
    labels = names_for(len(cells), classes, prefix="")
    actual, predicted, n = cells.sum(axis=1), cells.sum(axis=0), format_cell(cells.sum())
    rows = [[f"actual {name}", *row, total] for name, row, total in zip(labels, cells, actual)]
    header = ["", *(f"predicted {name}" for name in labels), "total"]
    hits = " + ".join(map(format_cell, cells.diagonal()))
    products = " + ".join(f"{format_cell(a)}*{format_cell(p)}" for a, p in zip(actual, predicted))
    acc, p_e, k = (format_cell(float(f(cells))) for f in (accuracy, chance_agreement, kappa))
    return (
        f"{format_table(header, [*rows, ['total', *predicted, n]])}\n"
        f"ACC   = ({hits}) / {n} = {acc}\n"
        f"p_e   = ({products}) / {n}^2 = {p_e}\n"
        f"kappa = ({acc} - {p_e}) / (1 - {p_e}) = {k}"
    )


def summary_text(
    summaries: Mapping[str, Summary], metrics: Sequence[str], *, differences: bool = False
) -> str:
    """What `summarise` returned, with 95% intervals: the figures, or their paired differences."""
    rows = []
    for name, summary in summaries.items():
        estimates = summary.differences if differences else summary.metrics
        rows.append([name, *(_interval(estimates[m], "+" if differences else "") for m in metrics)])
    return format_table(["", *metrics], rows)


def _interval(estimate: Estimate, sign: str) -> str:
    value, low, high = (f"{number:{sign}z.3f}" for number in estimate)
    return f"{value} [{low}, {high}]" if any(estimate) or not sign else "-"


def plot_roc(y: Any, scores: Mapping[str, Any], *, ax: Axes | None = None) -> Axes:
    """One ROC curve for each named set of scores. `y` is 0/1."""
    ax = axes(ax, (5.0, 4.6))
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    for number, (name, score) in enumerate(scores.items()):
        false_rate, true_rate, _ = roc_curve(y, score)
        marks = {"markevery": (0.03 * number, 0.2), "markersize": 5, **class_style(number)}
        ax.plot(false_rate, true_rate, label=name, linewidth=1.2, **marks)
    return finish(ax, "false-positive rate", "true-positive rate")


def plot_ranking(
    values: Any, label: str, *, names: Any = None, top: int = 10, ax: Axes | None = None
) -> Axes:
    """Bars for the `top` largest of some importances or grades. `label` says what they are."""
    values, ax = np.asarray(values), axes(ax)
    names, order = names_for(len(values), names), np.argsort(-values, kind="stable")[:top]
    places = -np.arange(len(order))
    ax.barh(places, values[order], color=COLOURS[0])
    ax.set_yticks(places, [names[i] for i in order], **literal())
    return finish(ax, label, "")
