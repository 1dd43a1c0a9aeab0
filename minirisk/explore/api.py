"""The explorer from Python: one section for a notebook, or the whole page."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from minirisk.checks import check_choice
from minirisk.explore.data import from_arrays
from minirisk.explore.page import SECTIONS, Section, make_section, whole_page
from minirisk.output.files import write_whole

Topic = Literal["cart", "forest", "boosting", "smote", "pca", "grey", "threshold"]


def section(
    topic: Topic,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    columns: Sequence[str | int] | None = None,
    pos_label: object = None,
    seed: int = 0,
) -> Section:
    """One algorithm's steps. As the last line of a notebook's cell, it shows with its slider.

    X, y: a table of numbers, which may have gaps, and its two classes. By default, simulated firms.
    names: what to call X's columns. By default, a data frame's own names, or x0, x1, ...
    columns: the two columns to show, by name or by number. By default, two useful ones are chosen.
    pos_label: the risky label, unless the labels are 0 and 1.
    seed: for every random draw: the sample of a large table, the bags and the new rows.

    >>> section("pca").steps[0].title
    'Put the columns on one scale'
    """
    check_choice("topic", topic, SECTIONS)
    return make_section(topic, from_arrays(X, y, names, columns, pos_label, seed))


def write_page(
    path: str | PathLike[str] = "explore.html",
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    columns: Sequence[str | int] | None = None,
    pos_label: object = None,
    seed: int = 0,
) -> Path:
    """Write all the sections as one page that works offline. The options are those of `section`."""
    data = from_arrays(X, y, names, columns, pos_label, seed)
    write_whole({Path(path): whole_page(data)})
    return Path(path)
