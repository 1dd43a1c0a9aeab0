"""Make a user's rows fit to draw: few of them, no gaps, and no far outliers.

Each function adds a sentence to `notes` for each change that it makes.
"""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.estimators.sampler import rows_to_keep
from minirisk.explain.style import in_units
from minirisk.explore.words import CLASSES, count

MAX_ROWS = 150  # more marks than these hide each other
SAMPLE_SIZE = 120  # of a larger table
LEAST_OF_A_CLASS = 25  # in a sample, if the table has so many
FENCE = 2.0  # an outlier lies more than this many interquartile ranges beyond a quartile
MANY_OUTLIERS = 0.05  # as a share of the rows


class Column(NamedTuple):
    name: str
    values: Floats


def sample_rows(y: Ints, rng: np.random.Generator, notes: list[str]) -> Ints:
    """The rows to show. The classes keep their shares, unless the rare one would get too few."""
    if len(y) <= MAX_ROWS:
        return np.arange(len(y))
    sizes = np.bincount(y)
    rare = sizes.argmin()
    in_proportion = round(SAMPLE_SIZE * sizes[rare] / len(y))
    n_rare = max(in_proportion, min(sizes[rare], LEAST_OF_A_CLASS))
    wanted = np.where(np.arange(2) == rare, n_rare, SAMPLE_SIZE - n_rare)
    note = f"The steps use a random sample of {wanted[0]} safe and {wanted[1]} risky rows."
    if n_rare > in_proportion:
        note += (
            f" So that they can be seen, {CLASSES[rare]} rows are {n_rare / SAMPLE_SIZE:.1%} of "
            f"the sample, against {100 * sizes[rare] / len(y):.3g}% of the table. Every share and "
            "probability below is that of the sample."
        )
    notes.append(note)
    return rows_to_keep(y, wanted, rng)


def tidy_column(x: Floats, name: str, notes: list[str]) -> Column:
    """The column with its outliers pulled in and its gaps filled, perhaps as logarithms."""
    is_gap = np.isnan(x)
    known = x[~is_gap]
    if len(np.unique(known)) < 2:
        raise ValueError(
            f"{name!r} does not vary in the {len(x)} rows that would be shown; "
            "choose another column"
        )
    # 1. Amounts of money often span several powers of ten.
    n_outliers = _count_outliers(known)
    is_skewed = known.min() > 0 and n_outliers > MANY_OUTLIERS * len(known)
    if is_skewed and _count_outliers(np.log10(known)) < n_outliers / 2:
        notes.append(f"{name} has a long tail, so the steps use its logarithm to base 10.")
        name = f"log {name}"
        known = np.log10(known)
    # 2. One far outlier would squeeze all the other rows into a corner.
    low, high = _limits(known)
    changes = []
    if known.min() < low:
        changes.append(f"{count(int((known < low).sum()), 'value')} raised to {in_units(low)}")
    if known.max() > high:
        changes.append(f"{count(int((known > high).sum()), 'value')} lowered to {in_units(high)}")
    if changes:
        notes.append(f"Outliers of {name} would hide the rest, so it has {' and '.join(changes)}.")
    known = known.clip(low, high)
    # 3. The textbook takes no missing values.
    median = float(np.median(known))
    if is_gap.any():
        gaps = count(int(is_gap.sum()), "gap")
        notes.append(
            f"{name} has {gaps} in these rows, filled with the median, {in_units(median)}."
        )
    values = np.full(len(x), median)
    values[~is_gap] = known
    return Column(name, values)


def _limits(x: Floats) -> tuple[float, float]:
    """The lowest and the highest value that are not outliers.

    The quartiles are those of the different values, so a column of mostly 0 keeps its other values.
    """
    values = np.unique(x)
    first, third = np.quantile(values, [0.25, 0.75])
    reach = FENCE * (third - first)
    inside = values[(values >= first - reach) & (values <= third + reach)]
    return inside[0], inside[-1]


def _count_outliers(x: Floats) -> int:
    low, high = _limits(x)
    return int(((x < low) | (x > high)).sum())
