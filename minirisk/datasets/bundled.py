"""The data sets that ship with the package."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from minirisk.engine.arrays import Array, Floats, Ints, distinct, one_hot

FOLDER = Path(__file__).parent


@dataclass(repr=False)
class Dataset:
    """It unpacks too: `X, y = load_wine()`."""

    data: Floats
    target: Array
    feature_names: list[str]
    groups: Ints | None = None  # in a panel: each row's firm
    periods: Ints | None = None  # and its period

    def __iter__(self) -> Iterator[Array]:
        return iter((self.data, self.target))

    def __repr__(self) -> str:
        return f"<Dataset: {len(self.data)} rows, {len(self.feature_names)} features>"


def _load(file: str, label: str) -> Dataset:
    """A text column becomes one 0/1 column for each of its values."""
    with open(FOLDER / file, encoding="utf-8", newline="") as lines:
        columns = {name: np.array(cells) for name, *cells in zip(*csv.reader(lines))}
    target, names, parts = columns.pop(label), [], []
    for name, cells in columns.items():
        try:
            parts.append(cells.astype(float))
            names.append(name)
        except ValueError:
            values, codes = distinct(cells)
            parts.append(one_hot(codes, len(values)))
            names += [f"{name}={value.strip()}" for value in values]
    return Dataset(
        np.column_stack(parts), target.astype(int) if target[0].isdigit() else target, names
    )


def load_german_credit() -> Dataset:
    """1,000 loans; 1 is a bad one (30%). The 13 text columns come as 0/1 columns."""
    return _load("german_credit.csv", "bad")


def load_vehicle0() -> Dataset:
    """846 vehicle silhouettes, from the Turing Institute, Glasgow; 1 is a van (23.5%)."""
    vehicles = _load("vehicle0.csv", "Class")
    vehicles.target = (vehicles.target == "positive").astype(int)
    return vehicles


def load_segment() -> Dataset:
    """2,310 image regions in 7 classes. Class 1 is the usual choice of minority."""
    return _load("segment.csv", "Class")


def load_glass() -> Dataset:
    """214 glass fragments of 6 types. Type 3 is the usual choice of minority."""
    return _load("glass.csv", "Type")


def load_wine() -> Dataset:
    """178 wines of types A, B and C, of which C is the rarest."""
    return _load("wine.csv", "Type")
