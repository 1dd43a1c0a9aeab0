"""Draw a step's picture as a small SVG image.

Its words stay text, so the browser's fonts show any script. Its margins are fixed, so the rows stay
in place from one step to the next.
"""

from __future__ import annotations

import io
import re
import warnings
from typing import TYPE_CHECKING
from urllib.parse import quote

from minirisk.explain.style import literal, ring_row, tidy_legend
from minirisk.explore.steps import Picture
from minirisk.output.text import display_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INCHES = 4.1, 4.3
BOTTOM, TOP, RIGHT = 0.215, 0.915, 0.94  # as shares of the picture; the legend lies under BOTTOM
SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "minirisk",  # the same data gives the same file
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.1,
}


def image_address(picture: Picture) -> str:
    """The picture as a data: address. In an <img>, an SVG is sealed off from the page."""
    from matplotlib import style

    svg = io.StringIO()
    with style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        draw(picture).savefig(svg, format="svg", dpi=150, metadata=no_metadata)
    markup = re.sub(r"<[^>]+>\s*", _compact_tag, svg.getvalue()[svg.getvalue().index("<svg") :])
    return "data:image/svg+xml," + quote(markup, safe=" /:;=,()<>'+")


def _compact_tag(tag: re.Match[str]) -> str:
    """Drop needless spaces and digits. Words are between the tags, so they are not touched."""
    markup = re.sub(r"\s+", " ", tag[0].rstrip())
    markup = re.sub(r' id="[\w.]+_\d+"', "", markup)  # nothing refers to a group's name
    if "matrix(" not in markup and "scale(" not in markup:
        markup = re.sub(r"(\.\d\d)\d+", r"\1", markup)
    return markup.replace("'", "").replace('"', "'")  # only " must be quoted in an address


def draw(picture: Picture) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure(figsize=INCHES)
    ax = figure.add_axes((0.15, BOTTOM, RIGHT - 0.15, TOP - BOTTOM))
    picture.draw(ax=ax)
    if picture.ringed is not None:
        ring_row(ax, picture.ringed, picture.ring_label)
    if picture.to_scale:
        ax.autoscale()
        ax.set_aspect("equal", adjustable="datalim")
    ax.set_title("", y=1)  # with a given place, matplotlib does not search for one
    figure.text(0.5, 0.975, picture.title, ha="center", va="top", size=11, **literal())
    _shorten_ticks(ax)
    _fit_into_margins(ax)
    _move_legend(ax, figure)
    return figure


def _shorten_ticks(ax: Axes) -> None:
    """Few ticks, and 2M in place of 2000000."""
    from matplotlib.ticker import EngFormatter, MaxNLocator, ScalarFormatter

    for axis in (ax.xaxis, ax.yaxis):
        locator = axis.get_major_locator()
        if isinstance(locator, MaxNLocator):
            locator.set_params(nbins=6)
        is_large = max(map(abs, axis.get_view_interval())) >= 1e4
        if is_large and isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(EngFormatter(sep=""))


def _fit_into_margins(ax: Axes) -> None:
    """Leave room for the tick labels, and for any strips that the plot has put beside its Axes."""
    from matplotlib.transforms import Bbox

    ticks = ax.yaxis.get_major_formatter().format_ticks(list(ax.yaxis.get_majorticklocs()))
    longest = max(map(display_width, ticks), default=0)
    left = 0.05 + 0.045 * bool(ax.get_ylabel()) + 0.018 * max(longest, 3) if ax.axison else 0.03
    bottom = BOTTOM if ax.axison else 0.04
    right = RIGHT if ax.axison else 0.97
    own = ax.get_position(original=True)
    whole = Bbox.union([own, *(strip.get_position() for strip in ax.child_axes)])
    width = (right - left) * own.width / whole.width
    height = (TOP - bottom) * own.height / whole.height
    ax.set_position((left, bottom, width, height))


def _move_legend(ax: Axes, figure: Figure) -> None:
    """Under the plot, it hides no row."""
    legend = ax.get_legend()
    if legend is not None:
        legend.remove()
    handles, labels = ax.get_legend_handles_labels()
    if not handles:
        return
    fit_in_a_line = sum(display_width(label) + 5 for label in labels) <= 58
    n_columns = len(labels) if fit_in_a_line else (len(labels) + 1) // 2
    legend = figure.legend(
        handles, labels, loc="center", bbox_to_anchor=(0.5, 0.052), ncols=n_columns
    )
    tidy_legend(legend)
