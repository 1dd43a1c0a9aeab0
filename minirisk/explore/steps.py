"""What one step holds. A step is cheap to make: its pictures are drawn only for the page."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.explore.data import Data
from minirisk.explore.words import CLASSES

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False)
class Picture:
    title: str
    draw: Callable[..., Axes]  # a plot of `explain`, which lacks only `ax=`
    ringed: Floats | None = None  # a point to draw attention to
    ring_label: str = "the ringed row"
    to_scale: bool = False  # give both axes the same unit


@dataclass
class Code:
    """A textbook function. `notes` maps a piece of a line to what that line gives in this step."""

    function: Callable[..., object]
    notes: dict[str, str] = field(default_factory=dict)


@dataclass
class Step:
    title: str
    text: str
    pictures: list[Picture]
    code: list[Code]


def on_rows(
    plot: Callable[..., Axes], data: Data, *first: object, **options: object
) -> Callable[..., Axes]:
    """`plot(*first, X, y, **options)`, with the names of the columns and of the classes."""
    return partial(plot, *first, data.X, data.y, names=data.axis_labels, classes=CLASSES, **options)


def held_out_stages(
    data: Data, method: Callable[[Floats, Ints, Floats], Iterable[Floats]]
) -> Floats:
    """(stages, rows): cross-validation of a method that predicts at several stages."""
    parts = []
    for fold in np.unique(data.folds):
        is_test = data.folds == fold
        parts.append(np.array(list(method(data.X[~is_test], data.y[~is_test], data.X[is_test]))))
    by_fold = np.argsort(data.folds, kind="stable")  # the order in which the rows were tested
    return np.hstack(parts)[:, np.argsort(by_fold)]
