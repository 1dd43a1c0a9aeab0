"""The three files that a training run leaves."""

import json
from math import isnan
from os import PathLike
from pathlib import Path
from typing import Any

from minirisk.estimators.storage import to_json
from minirisk.evaluation import Estimate, Summary
from minirisk.output.files import write_whole
from minirisk.risk.describe import protocol
from minirisk.risk.report import render_report
from minirisk.risk.training import Results
from minirisk.version import __version__


def write_outputs(results: Results, folder: str | PathLike[str]) -> None:
    """Write report.html, model.json and results.json; if one fails, none is replaced."""
    figures = json.dumps(_as_data(results), indent=1, ensure_ascii=False, allow_nan=False)
    texts = {
        "report.html": render_report(results),
        "model.json": to_json(results.model),
        "results.json": figures + "\n",
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    write_whole({Path(folder, name): text for name, text in texts.items()})


def _as_data(results: Results) -> dict[str, Any]:
    study = results.study
    return {
        "rows": len(study.y),
        "positives": int(study.y.sum()),
        "distressed_firms": study.n_risky_firms,
        "features": study.layout.names,
        "left_out": study.left_out,
        "notes": study.notes,
        "target": study.target,
        "positive": study.risky,
        "group": study.group,
        "time": study.time,
        "horizon": study.horizon,
        "protocol": protocol(results),
        "seed": results.seed,
        "version": __version__,
        "baseline": results.baseline,
        "kept": results.model.recipe,
        "threshold": results.model.threshold_,
        "importances": results.importances,
        "models": {name: _figures(summary) for name, summary in results.summaries.items()},
    }


def _figures(summary: Summary) -> dict[str, Any]:
    def defined(estimate: Estimate) -> list[float | None]:
        return [None if isnan(number) else number for number in estimate]

    return {
        **{name: defined(estimate)[0] for name, estimate in summary.metrics.items()},
        "intervals": {name: defined(estimate)[1:] for name, estimate in summary.metrics.items()},
        "minus_baseline": {
            name: defined(estimate) for name, estimate in summary.differences.items()
        },
    }
