"""What all plots share. matplotlib is imported only when something is drawn."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import check_table
from minirisk.engine.arrays import Array, Floats
from minirisk.output.text import names_for

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure
    from matplotlib.legend import Legend

Names = Collection[object] | None  # what to call some columns, rows or classes

# Okabe and Ito's palette, which colour-blind readers can tell apart. Blue, vermilion, green,
# purple, orange, sky blue, black, yellow.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442"]
MARKERS = ["o", "^", "s", "D", "v", "P", "X", "*"]
GREY = "#999999"
MARK_AREA = 26.0  # of one row's mark, in square points

CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)


class ClassStyle(TypedDict):
    color: str
    marker: str


class Box(NamedTuple):
    """A rectangle in a two-column table: the lowest and the highest value of each column."""

    low: Floats
    high: Floats


@cache
def font_families() -> tuple[str, ...]:
    """The usual font, then any installed one that has the Chinese characters it lacks."""
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return ("sans-serif", *(name for name in CHINESE_FONTS if name in installed))


def literal() -> dict[str, Any]:
    """Text properties for a user's own words: `$` is no formula, and Chinese is legible."""
    return {"parse_math": False, "fontfamily": list(font_families())}


def in_units(value: float, digits: int = 5) -> str:
    """A value of a column, to a few digits. A large amount is written out in full.

    >>> in_units(0.123456), in_units(2015.5), in_units(12345678.9)
    ('0.12346', '2015.5', '12,345,679')
    """
    return f"{value:,.0f}" if 10**digits - 1 <= abs(value) < 1e15 else f"{value:z.{digits}g}"


def axes(ax: Axes | None, size: tuple[float, float] = (6.0, 4.2)) -> Axes:
    """The Axes given, or those of a new figure of `size` inches."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def finish(ax: Axes, xlabel: str, ylabel: str, title: str = "") -> Axes:
    """Label the axes, and add a legend if anything drawn has a label."""
    ax.set_xlabel(xlabel, **literal())
    ax.set_ylabel(ylabel, **literal())
    ax.set_title(title, **literal())
    ax.spines[["top", "right"]].set_visible(False)
    handles, _ = ax.get_legend_handles_labels()
    if handles:
        tidy_legend(ax.legend(fontsize="small"))
    return ax


def tidy_legend(legend: Legend) -> None:
    """Show the words as they are, and give one size to marks whose size varies in the plot."""
    from matplotlib.collections import PathCollection

    for text in legend.get_texts():
        text.set(**literal())
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([40])


def share_legend(ax: Axes) -> None:
    """Replace the legends of the whole figure that `ax` is part of by one, under the plots."""
    figure = cast("Figure", ax.figure)
    entries: dict[str, Artist] = {}
    for each in figure.axes:
        legend = each.get_legend()
        if legend is not None:
            legend.remove()
            handles, labels = each.get_legend_handles_labels()
            entries |= dict(zip(labels, handles))
    shared = figure.legend(
        list(entries.values()), list(entries), loc="outside lower center", ncols=len(entries) or 1
    )
    tidy_legend(shared)


def class_style(number: int) -> ClassStyle:
    """A colour and a marker, so that a class or a curve can be told in black and white too."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def tint(colour: str, strength: float = 0.2) -> tuple[float, float, float]:
    """The colour mixed with white, as a background for marks."""
    from matplotlib.colors import to_rgb

    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return red, green, blue


def two_class_shades() -> Colormap:
    """From the first class's colour at 0, through white, to the second class's at 1."""
    from matplotlib.colors import LinearSegmentedColormap

    shades = [tint(COLOURS[0], 0.45), (1.0, 1.0, 1.0), tint(COLOURS[1], 0.45)]
    return LinearSegmentedColormap.from_list("two classes", shades, N=101)


def class_titles(labels: Array, classes: Names) -> list[str]:
    """What a legend calls each of the sorted labels."""
    if classes is None:
        return [f"class {label}" for label in labels]
    return names_for(len(labels), classes)


def scatter(ax: Axes, points: Floats, size: float | Floats = MARK_AREA, **style: Any) -> None:
    sizes = np.unique(size)
    if len(sizes) == 1:  # an SVG file then stores the mark's shape only once
        size = sizes[0]
    ax.scatter(points[:, 0], points[:, 1], s=size, **style)


def scatter_classes(
    ax: Axes, points: Floats, y: Array, classes: Names = None, sizes: Floats | None = None
) -> None:
    """Mark each row by its class. `sizes` multiplies the marks' areas, and a size of 0 hides one.

    Rows of one class that lie on one spot share a larger mark.
    """
    labels = np.unique(y)
    sizes = np.ones(len(y)) if sizes is None else sizes
    for number, title in enumerate(class_titles(labels, classes)):
        shown = (y == labels[number]) & (sizes > 0)
        spots, spot_of_row, n_rows = np.unique(
            points[shown], axis=0, return_inverse=True, return_counts=True
        )
        mean_sizes = np.bincount(spot_of_row.ravel(), sizes[shown]) / n_rows
        areas = MARK_AREA * mean_sizes * n_rows ** (2 / 3)  # in full proportion they would be huge
        if class_style(number)["marker"] in "^v":
            areas *= 1.5  # a triangle covers less than a circle of the same size
        outline = {"edgecolor": "white", "linewidth": 0.4, "zorder": 2}
        scatter(ax, spots, areas, label=title, **outline, **class_style(number))


def draw_lines(ax: Axes, starts: Floats, ends: Floats, **style: Any) -> None:
    """A line from each start to its end, under the marks."""
    pen_up = np.full(starts.shape, np.nan)
    path = np.stack([starts, ends, pen_up], axis=1).reshape(-1, 2)
    ax.plot(*path.T, zorder=1, **style)


def ring_row(ax: Axes, point: Floats, label: str) -> None:
    """Draw attention to one row."""
    ring = {"facecolor": "none", "edgecolor": "black", "linewidth": 1.6, "zorder": 5}
    scatter(ax, point[None], 170, label=label, clip_on=False, **ring)


def two_columns(X: ArrayLike) -> Floats:
    table = check_table(X, allow_nan=True)
    if table.shape[1] != 2:
        raise ValueError(f"this plot needs exactly 2 columns, but X has {table.shape[1]}")
    return table


def frame_rows(ax: Axes, X: Floats) -> Box:
    """Fix the axes' limits around a two-column table, so that all its plots share one view."""
    low = np.nanmin(X, axis=0)
    high = np.nanmax(X, axis=0)
    margin = np.where(high > low, 0.06 * (high - low), 0.5)
    view = Box(low - margin, high + margin)
    ax.set_xlim(view.low[0], view.high[0])
    ax.set_ylim(view.low[1], view.high[1])
    return view


def save_figure(ax: Axes, path: str | Path, dpi: int = 120) -> Path:
    """Write the whole figure that `ax` is part of, making its folder if need be, and close it."""
    import matplotlib.pyplot as plt

    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure = cast("Figure", ax.figure)
    figure.savefig(path, dpi=dpi)
    plt.close(figure)
    return path
