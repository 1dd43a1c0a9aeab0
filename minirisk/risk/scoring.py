"""Score a table with a kept model, and say why each warned row was warned."""

import csv
import io
from typing import Any

import numpy as np

from minirisk.engine.arrays import Floats, blocks
from minirisk.output.files import as_text_cell
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.tables.layout import Layout
from minirisk.tables.table import Table

N_REASONS = 3


def score(model: EarlyWarningModel, table: Table) -> dict[str, list[Any]]:
    """The columns of the scores, each with one value for every row of the table, in order."""
    if (layout := model.layout_) is None:
        raise ValueError("this model was not fitted by `train`, so it knows no columns")
    X, unfamiliar = layout.encode(table)
    risk = model.predict_risk(X)
    warned = risk >= model.threshold_
    names = np.array([*layout.names, ""], dtype=object)
    reasons = np.full((len(X), N_REASONS), -1)
    raised = _risk_added(model, layout, X[warned], risk[warned])
    top = np.argsort(-raised, axis=1, kind="stable")[:, :N_REASONS]
    top[np.take_along_axis(raised, top, axis=1) <= 1e-12] = -1  # no reason, if it raises nothing
    reasons[warned, : top.shape[1]] = top
    flagged = [""] * len(X)
    for row in np.flatnonzero(unfamiliar.any(axis=1)):
        flagged[row] = "; ".join(names[:-1][unfamiliar[row]])
    scores = {
        "probability": risk.tolist(),
        "grade": model.grade_of(risk).tolist(),
        "warning": warned.astype(int).tolist(),
        **{f"reason_{i + 1}": names[reasons[:, i]].tolist() for i in range(N_REASONS)},
        "unfamiliar": flagged,
    }
    found = [name for name in map(table.find, layout.ids) if name]
    ids = {
        f"input_{n}" if n in scores else n: [cell.strip() for cell in table.cells(n)] for n in found
    }
    return {**(ids or {"row": list(range(1, len(X) + 1))}), **scores}


def _risk_added(model: EarlyWarningModel, layout: Layout, X: Floats, risk: Floats) -> Floats:
    """[row, indicator]: how far the risk would fall if that one value were typical instead."""
    n_indicators, column_sets = len(layout.indicators), layout.column_sets
    added = np.empty((len(X), n_indicators))
    for rows in blocks(len(X), 4_000_000 // (n_indicators * X.shape[1])):
        changed = X[None, rows].repeat(n_indicators, axis=0)
        for copy, indicator, columns in zip(changed, layout.indicators, column_sets):
            copy[:, columns] = indicator.typical
        lowered = model.predict_risk(changed.reshape(-1, X.shape[1])).reshape(n_indicators, -1)
        added[rows] = (risk[rows] - lowered).T
    return added


def as_csv(scores: dict[str, list[Any]]) -> str:
    """Text that a spreadsheet would run as a formula is marked as text."""
    columns = [
        [
            as_text_cell(name),
            *((v and as_text_cell(v)) if isinstance(v, str) else v for v in values),
        ]
        for name, values in scores.items()
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*columns))
    return text.getvalue()
