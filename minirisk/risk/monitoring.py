"""Is the model still right for this table? Shifted indicators, memorised rows and a back-test."""

from dataclasses import replace

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints
from minirisk.metrics import population_stability, roc_auc_score
from minirisk.risk.sample import choose_rows
from minirisk.tables.indicators import ENOUGH_ROWS
from minirisk.tables.layout import Layout
from minirisk.tables.table import Table

SHIFTED_PSI = 0.1
N_SHIFTS_NAMED = 10


def shifts(layout: Layout, bin_counts: list[Ints]) -> dict[str, float]:
    """The PSI of each indicator that has shifted by more than chance would, the largest first."""
    found = {}
    for indicator, counts in zip(layout.indicators, bin_counts):
        if indicator.shares is None or counts.sum() < ENOUGH_ROWS:
            continue
        before = np.round(np.multiply(indicator.shares, layout.n_rows))
        psi = population_stability(before, counts)
        # With no shift, PSI is about χ² · (1/n + 1/m). One χ² in a thousand passes this bound.
        freedom = np.count_nonzero(before + counts) - 1
        by_chance = (freedom + 4.5 * np.sqrt(freedom) + 6) * (1 / layout.n_rows + 1 / counts.sum())
        if psi >= max(SHIFTED_PSI, by_chance):
            found[indicator.name] = psi
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def shift_note(shifted: dict[str, float]) -> str:
    if not shifted:
        return ""
    named = [f"{name} {psi:.2f}" for name, psi in list(shifted.items())[:N_SHIFTS_NAMED]]
    if len(shifted) > N_SHIFTS_NAMED:
        named.append(f"and {len(shifted) - N_SHIFTS_NAMED} more")
    return (
        "Indicators that have shifted since training, with their population stability index "
        f"(PSI; over 0.25 is a large shift): {', '.join(named)}."
    )


def memory_note(was_seen: Bools) -> str:
    if not was_seen.any():
        return ""
    return (
        f"{was_seen.sum():,} of {len(was_seen):,} rows have exactly the values of a training row. "
        "The model has memorised those, so their risks here are too sure. Their honest risks are "
        "in held_out.csv, which train wrote."
    )


def back_test(table: Table, layout: Layout, risk: Floats, warned: Bools, was_seen: Bools) -> str:
    """How the warnings did, where the table has labels. Training rows are left out."""
    if layout.labels is None or table.find(layout.labels.name) is None:
        return ""
    try:  # firms and periods are needed only to find each row's later label
        sample = choose_rows(
            table, layout if layout.horizon else replace(layout, group=None, time=None)
        )
    except ValueError as error:
        return f"No back-test: {error}."
    is_new = ~was_seen[sample.rows]
    rows, y = sample.rows[is_new], sample.y[is_new]
    if not len(rows):
        return "No back-test: no new row has a known label."
    alarms, caught = np.bincount(y[warned[rows]], minlength=2)
    ahead = f" {layout.horizon} period(s) later" if layout.horizon else ""
    text = (
        f"Back-test on {len(rows):,} new rows with a label{ahead}: of {y.sum():,} risky rows it "
        f"catches {caught:,}, with {alarms:,} false alarms. "
        f"The mean risk is {risk[rows].mean():.1%}, and {y.mean():.1%} were risky."
    )
    if 0 < y.sum() < len(y):
        text += f" The AUC is {roc_auc_score(y, risk[rows]):.3f}."
    if layout.group and not layout.horizon:
        text += " If training saw these firms in other periods, new firms will do worse than this."
    return text
