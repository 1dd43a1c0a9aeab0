"""Why a row is risky: the indicators that add most to its log-odds, against a typical row."""

from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Floats, Ints, blocks
from minirisk.explain.contributions import contributions
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.tables.indicators import Indicator
from minirisk.tables.layout import Layout
from minirisk.textbook.logistic import logit

N_REASONS = 3
EXACT_UP_TO = 6  # indicators; with more, the effects come from N_ORDERS random orders
N_ORDERS = 8
MAX_CANDIDATES = 80  # in a wider table, only this many indicators can be reasons


class Reason(NamedTuple):
    indicator: str
    value: float | str
    effect: float  # on the log-odds


def reasons_for(model: EarlyWarningModel, layout: Layout, X: Floats) -> list[list[Reason]]:
    """Up to three reasons for each row, the strongest first. A reason always raises the risk."""
    if not len(X):
        return []
    sets = layout.column_sets
    candidates = _candidates(model, layout)
    players = [sets[i] for i in candidates]
    rest = np.setdiff1d(np.arange(X.shape[1]), np.concatenate(players))
    if len(rest):
        players.append(rest)
    effects = contributions(
        model, X, layout.typical, column_sets=players, exact_up_to=EXACT_UP_TO, n_orders=N_ORDERS
    )[:, : len(candidates)]
    strongest = np.argsort(-effects, axis=1, kind="stable")[:, :N_REASONS]
    found = []
    for row, row_effects, places in zip(X, effects, strongest):
        reasons = []
        for place in places[row_effects[places] > 1e-9]:
            indicator = layout.indicators[candidates[place]]
            value = _value(indicator, row[players[place]])
            reasons.append(Reason(indicator.name, value, float(row_effects[place])))
        found.append(reasons)
    return found


def _value(indicator: Indicator, cells: Floats) -> float | str:
    if indicator.categories is None:
        return "missing" if np.isnan(cells[0]) else float(cells[0])
    if not cells.any():
        return "(other)"
    return (indicator.spellings or indicator.categories)[cells.argmax()] or "missing"


def _candidates(model: EarlyWarningModel, layout: Layout) -> Ints:
    """The indicators that can move the typical row's risk furthest. They depend on no other row."""
    if len(layout.indicators) <= MAX_CANDIDATES:
        return np.arange(len(layout.indicators))
    trials = []  # an indicator's number, its columns, and their extreme values
    for number, (indicator, columns) in enumerate(zip(layout.indicators, layout.column_sets)):
        numbers = [indicator.low, indicator.high] + [np.nan] * indicator.had_gaps
        extremes = numbers if indicator.categories is None else np.eye(len(columns))
        trials += [(number, columns, extreme) for extreme in extremes]
    typical = layout.typical
    usual = logit(model.predict_risk(typical[None]))
    reach = np.zeros(len(layout.indicators))
    for some in blocks(len(trials), 1_000_000 // len(typical)):
        rows = typical[None].repeat(len(trials[some]), axis=0)
        for row, (_, columns, extreme) in zip(rows, trials[some]):
            row[columns] = extreme
        moves = np.abs(logit(model.predict_risk(rows)) - usual)
        np.maximum.at(reach, [number for number, _, _ in trials[some]], moves)
    return np.sort(np.argsort(-reach, kind="stable")[:MAX_CANDIDATES])
