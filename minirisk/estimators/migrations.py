"""Bring a saved model of an earlier format version up to the present one.

A step gets each object of the file, inner objects first, and changes it in place.
"""

from collections.abc import Callable
from math import prod
from typing import Any

Saved = dict[str, Any]


def migrate(value: Any, version: int) -> None:
    """Change the JSON of a model, which was written in `version`, to the present version."""
    for step in STEPS[version - 1 :]:
        _walk(value, step)


def _walk(value: Any, step: Callable[[Saved], None]) -> None:
    if isinstance(value, list):
        for item in value:
            _walk(item, step)
    elif isinstance(value, dict) and value.get("type") != "array":
        _walk(list(value.values()), step)
        if isinstance(value.get("type"), str):
            step(value)


def _from_1_to_2(saved: Saved) -> None:
    kind, params, fitted = saved["type"], saved.get("params"), saved.get("fitted")
    if kind == "EarlyWarningModel" and params and params["tune_for"] != "cost":
        params["cost_ratio"] = None  # version 1 wrote a ratio even where it was not used
    if not fitted:
        return
    if kind in ("RandomForestClassifier", "WeightedRandomForestClassifier"):
        fitted["chances_"] = None  # every row had the same chance, so the bags stay as they were
    if kind == "LogisticRegression":  # the errors need the training rows, so they stay unknown
        fitted["standard_errors_"] = _unknown(fitted["coef_"]["shape"])
        fitted["intercept_errors_"] = _unknown(fitted["intercept_"]["shape"])


def _unknown(shape: list[int]) -> Saved:
    return {"type": "array", "dtype": "float64", "shape": shape, "data": ["nan"] * prod(shape)}


STEPS = [_from_1_to_2]
