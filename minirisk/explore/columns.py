"""Choose the two columns of a wide table that make the most useful pictures."""

import numpy as np

from minirisk.engine.arrays import Floats, Ints
from minirisk.estimators.preprocessing import RankScaler
from minirisk.metrics import roc_auc_score

LEAST_VALUES = 10  # with fewer different values, the rows pile up on a few lines
MOST_ALIKE = 0.5  # the share of the rows that may hold one value
MOST_GAPS = 0.1  # the share of the rows that may be empty
MOST_CORRELATION = 0.7  # of the two columns' ranks


def choose_columns(X: Floats, y: Ints, names: list[str]) -> tuple[list[int], str]:
    """The numbers of two columns, and a note on how they were chosen. X may hold NaN."""
    varied = [column for column, x in enumerate(X.T) if len(np.unique(x[~np.isnan(x)])) > 1]
    if len(varied) < 2:
        raise ValueError(
            f"the pictures need 2 columns of numbers that vary, but the table has {len(varied)}"
        )
    # 1. Rate each column alone. A gap gets the middle rank, and a falling column is turned round.
    ranks = np.nan_to_num(RankScaler().fit_transform(X), nan=0.5)
    aucs = {column: 0.5 + abs(roc_auc_score(y, ranks[:, column]) - 0.5) for column in varied}
    # 2. Take the best of those that spread well, and then the best that does not repeat it.
    spread = {column for column in varied if _spreads_well(X[:, column])}
    first, *others = sorted(varied, key=lambda column: (column not in spread, -aucs[column]))

    def repeats_first(column: int) -> bool:
        return abs(np.corrcoef(ranks[:, first], ranks[:, column])[0, 1]) > MOST_CORRELATION

    second = next((column for column in others if not repeats_first(column)), others[0])
    note = (
        f"Of {X.shape[1]:,} columns of numbers, two that separate the classes well were chosen: "
        f"{names[first]} (AUC {aucs[first]:.2f} on its own) and {names[second]} "
        f"(AUC {aucs[second]:.2f}). Columns with few values or many gaps come last in this choice, "
        f"and so do those whose ranks correlate with the first by over {MOST_CORRELATION}."
    )
    return [first, second], note


def _spreads_well(x: Floats) -> bool:
    _, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    has_many_values = len(counts) >= LEAST_VALUES and counts.max() <= MOST_ALIKE * len(x)
    return bool(has_many_values and np.isnan(x).mean() <= MOST_GAPS)
