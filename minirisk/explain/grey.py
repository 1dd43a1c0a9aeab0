"""A grey relational analysis: its tables in the order in which they are worked out, and plots."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from minirisk.explain.style import GREY, Names, axes, class_style, finish, literal
from minirisk.output.text import Text, format_cell, format_head, format_table, names_for
from minirisk.textbook.grey import GreyAnalysis

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def grey_text(
    analysis: GreyAnalysis, *, names: Names = None, firms: Names = None, max_rows: int | None = 20
) -> Text:
    """What `grey_relational_analysis` returned. `names` are of the columns, `firms` of the rows."""
    n_firms, n_indicators = analysis.normalised.shape
    indicators = names_for(n_indicators, names)
    rows = names_for(n_firms, firms, prefix="")
    least = format_cell(analysis.differences.min())
    most = format_cell(analysis.differences.max())
    normalised = zip(rows, *analysis.normalised.T, analysis.reference)
    differences = zip(rows, *analysis.differences.T)
    coefficients = zip(rows, *analysis.coefficients.T, analysis.firm_grades)
    grades = zip(indicators, analysis.indicator_grades)
    header = ["firm", *indicators]
    with_grades = format_head([*header, "firm's grade"], coefficients, max_rows)
    return Text(
        f"normalised\n{format_head([*header, 'reference'], normalised, max_rows)}\n\n"
        f"differences from the reference (min {least}, max {most})\n"
        f"{format_head(header, differences, max_rows)}\n\n"
        f"coefficients\n{with_grades}\n\n"
        f"indicators\n{format_table(['indicator', 'grade'], grades)}"
    )


def plot_grey_differences(
    analysis: GreyAnalysis, *, names: Names = None, firms: Names = None, ax: Axes | None = None
) -> Axes:
    """Each firm's normalised values, with a line of length Δ from each one to the reference."""
    n_firms, n_indicators = analysis.normalised.shape
    places = np.arange(n_firms)
    ax = axes(ax)
    ax.hlines(analysis.reference, places - 0.45, places + 0.45, color="black", label="reference")
    for number, name in enumerate(names_for(n_indicators, names)):
        across = places + 0.7 * ((number + 0.5) / n_indicators - 0.5)
        z = analysis.normalised[:, number]
        colour, marker = _indicator_style(number)
        ax.vlines(across, z, analysis.reference, color=colour)
        ax.plot(across, z, marker, color=colour, label=name)
    ax.set_xticks(places, names_for(n_firms, firms, prefix=""), **literal())
    return finish(ax, "firm", "normalised value z")


def plot_grey_coefficients(
    analysis: GreyAnalysis, *, names: Names = None, ax: Axes | None = None
) -> Axes:
    """Each cell's coefficient ξ against its difference Δ. All the cells lie on one curve."""
    differences = analysis.differences
    coefficients = analysis.coefficients
    # The curve runs through the two extreme cells, and 1 / ξ is a straight line in Δ.
    ends = [differences.min(), differences.max()]
    grid = np.linspace(ends[0], ends[1], 100)
    curve = 1 / np.interp(grid, ends, [1 / coefficients.max(), 1 / coefficients.min()])
    ax = axes(ax)
    ax.plot(grid, curve, color=GREY)
    for number, name in enumerate(names_for(differences.shape[1], names)):
        colour, marker = _indicator_style(number)
        ax.plot(differences[:, number], coefficients[:, number], marker, color=colour, label=name)
    ax.set_ylim(0, 1.05)
    return finish(ax, "difference Δ", "coefficient ξ")


def _indicator_style(number: int) -> tuple[str, str]:
    style = class_style(number + 2)  # the first two styles stand for safe and risky
    return style["color"], style["marker"]
