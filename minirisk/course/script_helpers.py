"""What the weekly scripts share: reading the data, holding rows out, and saving a figure."""

from pathlib import Path
from typing import Protocol

import numpy as np


class Figure(Protocol):
    def savefig(self, path: Path, /, *, dpi: int) -> None: ...


def load(name: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """X, y and the names of X's columns. data/CREDITS.md says who collected the data."""
    path = Path(__file__).parent / "data" / f"{name}.csv"
    cells = np.loadtxt(path, dtype=str, delimiter=",", quotechar='"', encoding="utf-8")
    names, table = cells[0].tolist(), cells[1:].astype(float)
    return table[:, :-1], table[:, -1].astype(int), names[:-1]


def hold_out(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """X_train, y_train, X_test and y_test. Every third row is a test row."""
    is_test = np.arange(len(y)) % 3 == 2
    return X[~is_test], y[~is_test], X[is_test], y[is_test]


def save(figure: Figure, name: str) -> None:
    path = Path("figures") / f"{name}.png"
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=120)
    print(f"\nSaved {path}")
