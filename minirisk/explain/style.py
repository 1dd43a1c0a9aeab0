"""What all plots share. matplotlib is imported only when something is drawn."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from minirisk.checks import check_table
from minirisk.engine.arrays import Array, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart. Blue, vermilion, green,
# purple, orange, sky blue, black, yellow.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442"]
MARKERS = ["o", "^", "s", "D", "v", "P", "X", "*"]
GREY = "#999999"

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


@cache
def font_families() -> tuple[str, ...]:
    """The usual font, then any installed one that has the Chinese characters it lacks."""
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return ("DejaVu Sans", *(name for name in CHINESE_FONTS if name in installed))


def literal() -> dict[str, Any]:
    """Text properties for a user's own words: `$` is no formula, and Chinese is legible."""
    return {"parse_math": False, "fontfamily": list(font_families())}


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
    if ax.get_legend_handles_labels()[0]:
        for text in ax.legend(fontsize="small").get_texts():
            text.set(**literal())
    return ax


def class_style(number: int) -> dict[str, Any]:
    """A colour and a marker, so that a class or a curve can be told in black and white too."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def scatter(ax: Axes, points: Floats, size: float = 16, **style: Any) -> None:
    ax.scatter(points[:, 0], points[:, 1], s=size, **style)


def scatter_classes(ax: Axes, points: Floats, y: Array) -> None:
    for number, label in enumerate(np.unique(y)):
        scatter(ax, points[y == label], label=f"class {label}", **class_style(number))


def two_columns(X: Any) -> Floats:
    table = check_table(X, allow_nan=True)
    if table.shape[1] != 2:
        raise ValueError(f"this plot needs exactly 2 columns, but X has {table.shape[1]}")
    return table


def save_figure(ax: Axes, path: str | Path, dpi: int = 120) -> Path:
    """Write the whole figure that `ax` is part of, making its folder if need be, and close it."""
    import matplotlib.pyplot as plt

    path, figure = Path(path), cast("Figure", ax.figure)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=dpi)
    plt.close(figure)
    return path
