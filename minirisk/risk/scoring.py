"""Score a table with a kept model, and say why each warned row was warned."""

from collections.abc import Sequence

import numpy as np

from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.monitoring import back_test, memory_note, shift_note, shifts
from minirisk.risk.reasons import N_REASONS, reasons_for
from minirisk.risk.study import row_names
from minirisk.tables.frames import Frame, to_table
from minirisk.tables.table import Table


class Scores(dict[str, list]):
    """Columns by name, each with one value for every row. `pandas.DataFrame(scores)` takes them."""

    notes: list[str]  # what `minirisk score` prints beside them
    shifts: dict[str, float]  # the PSI of each indicator that has shifted since training


def score(model: EarlyWarningModel, table: Table | Frame, *, accept: Sequence[str] = ()) -> Scores:
    """Score a table or a data frame with a model from `train`, reading it as `train` did.

    `accept` names columns to take as they are, although they seem to have changed their unit.
    """
    layout = getattr(model, "layout_", None)
    if layout is None:
        raise ValueError("this model was not fitted by `train`, so it knows no columns")
    table = layout.settle(to_table(table))
    X, unfamiliar, bin_counts = layout.encode(
        table, [accept] if isinstance(accept, str) else accept
    )
    risk = model.predict_risk(X)
    warned = risk >= model.threshold_
    columns: dict[str, list] = {
        "probability": risk.tolist(),
        "grade": model.grade_of(risk).tolist(),
        "warning": warned.astype(int).tolist(),
    }
    for number in range(1, N_REASONS + 1):
        columns |= {f"{name}_{number}": [""] * len(X) for name in ("reason", "value", "effect")}
    for row, reasons in zip(warned.nonzero()[0], reasons_for(model, layout, X[warned])):
        for number, reason in enumerate(reasons, start=1):
            columns[f"reason_{number}"][row] = reason.indicator
            columns[f"value_{number}"][row] = reason.value
            columns[f"effect_{number}"][row] = reason.effect
    names = np.array(layout.names)
    odd_rows = unfamiliar.any(axis=1).nonzero()[0]
    columns["unfamiliar"] = [""] * len(X)
    for row in odd_rows:
        columns["unfamiliar"][row] = "; ".join(names[unfamiliar[row]])

    scores = Scores(with_names_first(row_names(table, layout, np.arange(len(X))), columns))
    scores.shifts = shifts(layout, bin_counts)
    was_seen = layout.was_seen(X)
    notes = [
        *table.notes,
        f"Rows with unfamiliar values: {len(odd_rows):,} of {len(X):,}." if len(odd_rows) else "",
        memory_note(was_seen),
        shift_note(scores.shifts),
        back_test(table, layout, risk, warned, was_seen),
    ]
    scores.notes = [note for note in notes if note]
    return scores


def with_names_first(names: dict[str, list], columns: dict[str, list]) -> dict[str, list]:
    """The user's own columns and then ours. One of theirs is renamed if we need its name."""
    own = {f"input_{name}" if name in columns else name: cells for name, cells in names.items()}
    return own | columns
