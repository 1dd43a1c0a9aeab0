"""The report's three plots, as inline SVG. No user's text goes into them."""

import io
from typing import TYPE_CHECKING

import numpy as np

from minirisk.engine.arrays import Bools, Floats
from minirisk.evaluation import Predictions
from minirisk.explain.style import COLOURS
from minirisk.metrics.scores import sweep
from minirisk.risk.training import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID = np.linspace(0, 1, 101)


def curves_svg(results: Results) -> str:
    """The kept recipe and the baseline in colour, over the other recipes in grey."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    positive, kept = results.study.y == 1, results.model.recipe
    figure = Figure(figsize=(11, 4), layout="constrained")
    roc, precision, calibration = figure.subplots(1, 3)
    styles = {results.baseline: (COLOURS[1], "--"), kept: (COLOURS[0], "-")}
    others = [name for name in results.predictions if name not in styles]
    for name in [*others, *styles]:
        folds, (colour, dashes) = results.predictions[name], styles.get(name, ("0.8", "-"))
        label = name if name in styles else "other recipes" if name == others[0] else None
        line = {"color": colour, "linestyle": dashes, "linewidth": 2 if name in styles else 1}
        true_rates, precisions = _mean_curves(folds, positive)
        roc.plot([0, *GRID], [0, *true_rates], label=label, **line)
        precision.plot(GRID, precisions, **line)
        calibration.plot(
            *_reliability(folds, positive), marker="o" * (name in styles), markersize=4, **line
        )
    top = max(*calibration.get_xlim(), *calibration.get_ylim())
    rate = np.concatenate([positive[fold.rows] for fold in results.predictions[kept]]).mean()
    _finish(roc, "ROC", "False-alarm rate", "Recall", [0, 1], "chance, or perfect calibration")
    _finish(precision, "Precision and recall", "Recall", "Precision", [rate, rate])
    _finish(calibration, "Calibration", "Predicted risk", "Observed rate", [0, top], top=top)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "minirisk"}):
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _finish(
    ax: "Axes",
    title: str,
    x: str,
    y: str,
    guide: list[float],
    label: str | None = None,
    top: float = 1,
) -> None:
    ax.plot([0, top], guide, ":", color="0.2", linewidth=1, label=label)
    ax.set(
        title=title, xlabel=x, ylabel=y, xlim=(-top / 50, top * 1.02), ylim=(-top / 50, top * 1.02)
    )
    ax.spines[["top", "right"]].set_visible(False)


def _mean_curves(folds: list[Predictions], positive: Bools) -> Floats:
    """Recall by false-alarm rate, and precision by recall, on GRID and averaged over the folds."""
    curves = []
    for swept in (sweep(positive[fold.rows], fold.probability) for fold in folds):
        if swept.hits[-1] and swept.false_alarms[-1]:
            false_rate, recall = swept.roc()
            reached = recall.searchsorted(np.maximum(GRID, 1e-9))
            curves.append([np.interp(GRID, false_rate, recall), swept.precisions()[reached]])
    return np.mean(curves, axis=0) if curves else np.full((2, len(GRID)), np.nan)


def _reliability(folds: list[Predictions], positive: Bools) -> Floats:
    """The mean risk and the observed rate in up to ten equal bins of rising risk."""
    pairs = np.hstack([[fold.probability, positive[fold.rows]] for fold in folds])
    edges = np.quantile(pairs[0], np.linspace(0, 1, min(10, 2 + pairs.shape[1] // 50) + 1)[1:-1])
    bins = edges.searchsorted(pairs[0])
    return np.transpose([pairs[:, bins == i].mean(axis=1) for i in np.unique(bins)])
