"""The files that a training run leaves."""

import json
from math import isnan
from os import PathLike
from pathlib import Path

from minirisk.estimators.storage import to_json
from minirisk.evaluation import Estimate, Summary
from minirisk.output.files import as_csv, for_excel, write_whole
from minirisk.risk.describe import TITLES, doubts, protocol
from minirisk.risk.indicator_table import IndicatorRow
from minirisk.risk.report import render_report
from minirisk.risk.results import Results
from minirisk.risk.scoring import with_names_first
from minirisk.version import __version__

FILES = (
    "report.html",
    "model.json",
    "results.json",
    "comparison.csv",
    "held_out.csv",
    "indicators.csv",
)


def write_outputs(results: Results, folder: str | PathLike[str]) -> None:
    """Write the report, the model and the tables. If one fails, none is replaced."""
    tables = _comparison(results), _held_out(results), _indicators(results)
    texts = [
        render_report(results),
        to_json(results.model),
        json.dumps(_as_data(results), indent=1, ensure_ascii=False, allow_nan=False) + "\n",
        *(for_excel(as_csv(columns)) for columns in tables),
    ]
    Path(folder).mkdir(parents=True, exist_ok=True)
    write_whole({Path(folder, name): text for name, text in zip(FILES, texts, strict=True)})


def _comparison(results: Results) -> dict[str, list]:
    summaries = list(results.summaries.values())
    columns: dict[str, list] = {"recipe": list(results.summaries)}
    estimates = {key: [summary.metrics[key] for summary in summaries] for key in TITLES}
    estimates["auc_minus_baseline"] = [summary.differences["auc"] for summary in summaries]
    for key, own in estimates.items():
        columns[key], columns[f"{key}_low"], columns[f"{key}_high"] = map(list, zip(*own))
    return columns


def _held_out(results: Results) -> dict[str, list]:
    study, held_out = results.study, results.held_out
    rows = held_out.rows.tolist()
    names = {name: [cells[row] for row in rows] for name, cells in study.row_names.items()}
    label = f"input_{study.target}" if study.target in names else study.target
    names[label] = results.model.classes_[study.y[held_out.rows]].tolist()
    columns = {key: getattr(held_out, key).tolist() for key in ("probability", "grade", "warning")}
    return with_names_first(names, columns)


def _indicators(results: Results) -> dict[str, list]:
    keys = [key for key in IndicatorRow._fields if key not in ("bands", "is_category")]
    return {key: [getattr(row, key) for row in results.indicators] for key in keys}


def _as_data(results: Results) -> dict[str, object]:
    study = results.study
    return {
        "rows": len(study.y),
        "positives": int(study.y.sum()),
        "distressed_firms": study.n_risky_firms,
        "features": study.layout.names,
        "left_out": study.left_out,
        "notes": study.notes,
        "doubts": doubts(results),
        "target": study.target,
        "positive": study.risky,
        "group": study.group,
        "time": study.time,
        "horizon": study.horizon,
        "protocol": protocol(results),
        "seed": results.seed,
        "version": __version__,
        "baseline": results.baseline,
        "kept": results.kept,
        "cost_ratio": results.model.cost_ratio,
        "threshold": results.model.threshold_,
        "importances": results.importances,
        "models": {name: _figures(summary) for name, summary in results.summaries.items()},
    }


def _figures(summary: Summary) -> dict[str, object]:
    def defined(estimate: Estimate) -> list[float | None]:
        return [None if isnan(number) else number for number in estimate]

    return {
        **{name: defined(estimate)[0] for name, estimate in summary.metrics.items()},
        "intervals": {name: defined(estimate)[1:] for name, estimate in summary.metrics.items()},
        "minus_baseline": {name: defined(gap) for name, gap in summary.differences.items()},
    }
