"""Plain charts that belong to no one algorithm: rows, curves, bars and shaded tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_table, check_vector, column_names
from minirisk.explain.style import (
    COLOURS,
    Names,
    axes,
    class_style,
    finish,
    frame_rows,
    in_units,
    literal,
    scatter_classes,
    tint,
    two_columns,
)
from minirisk.output.text import names_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_rows(
    X: ArrayLike,
    y: ArrayLike,
    *,
    names: Names = None,
    classes: Names = None,
    firms: Names = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows of a two-column table, marked by class. `firms` is a name to write beside each."""
    table = two_columns(X)
    ax = axes(ax)
    frame_rows(ax, table)
    scatter_classes(ax, table, check_vector(y, len(table)), classes)
    if firms is not None:
        at_spot: dict[tuple[float, float], list[str]] = {}
        for (across, up), firm in zip(table, names_for(len(table), firms)):
            at_spot.setdefault((across, up), []).append(firm)
        for spot, together in at_spot.items():
            text = " ".join(together)
            ax.annotate(text, spot, (0, 7), textcoords="offset points", ha="center", **literal())
    return finish(ax, *names_for(2, column_names(X) if names is None else names))


def plot_curves(
    x: ArrayLike,
    curves: Mapping[str, ArrayLike],
    xlabel: str,
    ylabel: str,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A line for each named curve, which has a value for each x."""
    ax = axes(ax)
    for number, (name, values) in enumerate(curves.items()):
        every = 1 if np.size(x) <= 12 else np.size(x) // 6
        ax.plot(x, values, label=name, markevery=every, markersize=4, **class_style(number))
    if np.asarray(x).dtype.kind == "i":
        ax.locator_params(axis="x", integer=True)
    return finish(ax, xlabel, ylabel)


def plot_ranking(
    values: ArrayLike, label: str, *, names: Names = None, top: int = 10, ax: Axes | None = None
) -> Axes:
    """Bars for the `top` largest of some importances or grades. `label` says what they are."""
    amounts = np.asarray(values)
    titles = names_for(len(amounts), names)
    largest = np.argsort(-amounts, kind="stable")[:top]
    places = -np.arange(len(largest))
    ax = axes(ax)
    bars = ax.barh(places, amounts[largest], color=COLOURS[2])
    spare = max(5 - len(places), 0) / 2  # so that two bars do not fill the whole plot
    ax.set_ylim(0.4 - len(places) - spare, 0.6 + spare)
    ax.bar_label(bars, fmt="%.3g", padding=3, fontsize="small")
    ax.margins(x=0.15)
    ax.set_yticks(places, [titles[i] for i in largest], **literal())
    return finish(ax, label, "")


def plot_table(
    cells: ArrayLike,
    *,
    rows: Names = None,
    names: Names = None,
    form: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A small table of numbers, each shaded by its size. `form` is a format, like ".2f"."""
    from matplotlib.patches import Rectangle

    table = check_table(cells)
    n_rows, n_columns = table.shape
    largest = np.abs(table).max() or 1.0
    ax = axes(ax, (1.5 + n_columns, 1 + 0.4 * n_rows))
    for (row, column), value in np.ndenumerate(table):
        shade = tint(COLOURS[2], 0.05 + 0.5 * abs(value) / largest)
        ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=shade, edgecolor="white"))
        text = in_units(value) if form is None else format(value, form)
        ax.text(column, row, text, ha="center", va="center", size="large")
    ax.set_xticks(range(n_columns), names_for(n_columns, names), **literal())
    ax.set_yticks(range(n_rows), names_for(n_rows, rows, prefix=""), **literal())
    ax.set_xlim(-0.5, n_columns - 0.5)
    ax.set_ylim(n_rows - 0.5, -0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax
