"""Time a call, and find its peak memory, in a process of its own. This needs Linux."""

import multiprocessing
import re
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minirisk.metrics import roc_auc_score

SECONDS_TO_REPEAT = 1.0
_task = []  # a forked child inherits the job and its data, with nothing copied


class Figures(NamedTuple):
    seconds: float  # the best of as many runs as fit in SECONDS_TO_REPEAT
    megabytes: float  # the first run's peak, above what the process held before it
    auc: float | None  # on the held-out rows, if the call returned a classifier


def measure(job, data, side) -> Figures:
    _task[:] = job, data, side
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(_measure).result()


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _measure() -> Figures:
    job, data, side = _task
    call, times = job(data, side), []
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = _megabytes("VmRSS")
    while sum(times) < SECONDS_TO_REPEAT and len(times) < 200:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            peak = _megabytes("VmHWM") - before
    with warnings.catch_warnings(action="ignore"):
        return Figures(min(times), peak, _auc(result, data))


def _auc(model, data) -> float | None:
    """With more than two classes, the mean of each against the rest."""
    if not hasattr(model, "predict_proba"):
        return None
    scores = model.predict_proba(data.X_test).T
    return float(np.mean([roc_auc_score(data.y_test == c, s) for c, s in enumerate(scores)]))
