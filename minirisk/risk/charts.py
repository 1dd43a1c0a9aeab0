"""The report's charts, as inline SVG and HTML. Their text is real text, in the reader's font."""

from collections.abc import Sequence

import numpy as np

from minirisk.engine.arrays import Bools, Floats
from minirisk.evaluation import Predictions
from minirisk.evaluation.resampling import pooled, split_into_repeats
from minirisk.explain.style import COLOURS
from minirisk.metrics.scores import sweep
from minirisk.output.html import Html, join, table, tag
from minirisk.risk.indicator_table import Band, IndicatorRow
from minirisk.risk.results import Results

GRID = np.linspace(0, 1, 101)
LEFT, TOP, SIDE = 66, 8, 224  # of the plotting area, in a picture of 308 x 280
DASHES = ["none", "7 4", "2 3", "9 3 2 3", "4 2"]
N_SHOWN = 4  # curves at first; the reader can tick more
N_BARS = 8


def curves(results: Results) -> Html:
    """ROC, precision and calibration. Each model has its own colour and dash, and a tick box."""
    positive = results.study.y == 1
    own = [name for name, recipe in results.recipes.items() if recipe != name]
    names = list(dict.fromkeys([results.kept, results.baseline, *own, *results.predictions]))
    rocs, precisions, calibrations, legend, rules = [], [], [], [], []
    reliability = {name: _reliability(results.predictions[name], positive) for name in names}
    top = min(1.0, np.ceil(max(each.max() for each in reliability.values()) * 5) / 5)
    for number, name in enumerate(names):
        folds = results.predictions[name]
        style = {
            "stroke": COLOURS[number % (len(COLOURS) - 1)],  # yellow is too pale for a line
            "stroke_dasharray": DASHES[number % len(DASHES)],
            "stroke_width": 2.5 if number == 0 else 1.6,
        }
        line = style | {"class_": f"m{number}"}
        rocs.append(_line([0, *GRID], [0, *_mean_roc(folds, positive)], line))
        precisions.append(_line(GRID, _mean_precisions(folds, positive), line))
        predicted, observed = reliability[name] / top
        calibrations.append(_line(predicted, observed, line))
        ticked = {"checked": ""} if number < N_SHOWN else {}
        box = tag("input", type="checkbox", id=f"m{number}", **ticked).replace("</input>", "")
        sample = tag("svg", tag("path", d="M0 5h36", **style), width=36, height=10)
        legend.append(tag("label", Html(box), sample, name))
        rules.append(f".curves:not(:has(#m{number}:checked)) .m{number} {{ display: none }}")
    rate = positive[results.held_out.rows].mean()
    charts = [
        _chart("ROC curve", "False-alarm rate", "Recall", rocs, [0, 1]),
        _chart("Precision and recall", "Recall", "Precision", precisions, [rate, rate]),
        _chart("Calibration", "Predicted risk", "Share that was risky", calibrations, [0, 1], top),
    ]
    return tag(
        "div",
        tag("style", Html("\n".join(rules))),
        tag("div", *legend, class_="legend"),
        tag("div", *charts, class_="charts"),
        class_="curves",
    )


def _chart(
    title: str, across: str, up: str, lines: list[Html], guide: list[float], top: float = 1
) -> Html:
    parts = []
    for share in np.linspace(0, 1, 5):
        x, y = LEFT + share * SIDE, TOP + (1 - share) * SIDE
        label = f"{share * top:.0%}"
        parts.append(tag("path", d=f"M{x} {TOP}v{SIDE}M{LEFT} {y}h{SIDE}", stroke="#e4e4e4"))
        parts.append(tag("text", label, x=x, y=TOP + SIDE + 17, text_anchor="middle"))
        parts.append(tag("text", label, x=LEFT - 4, y=y + 4, text_anchor="end"))
    middle = {"text_anchor": "middle"}
    parts.append(tag("text", across, x=LEFT + SIDE / 2, y=TOP + SIDE + 38, **middle))
    parts.append(tag("text", up, x=-TOP - SIDE / 2, y=12, transform="rotate(-90)", **middle))
    parts.append(_line([0, 1], guide, {"stroke": "#999"}))
    picture = tag(
        "svg", *parts, *reversed(lines), viewBox="0 0 308 280", role="img", aria_label=title
    )
    return tag("figure", tag("figcaption", title), picture)


def _line(x: Floats | list, y: Floats | list, style: dict) -> Html:
    points = [f"{LEFT + a * SIDE:.1f},{TOP + (1 - b) * SIDE:.1f}" for a, b in zip(x, y) if b == b]
    return tag("polyline", points=" ".join(points), fill="none", **style)


def _mean_roc(folds: list[Predictions], positive: Bools) -> Floats:
    """Recall at each false-alarm rate of GRID, averaged over the folds, as AUC is."""
    sweeps = [sweep(positive[fold.rows], fold.probability) for fold in folds]
    recalls = [np.interp(GRID, *s.roc()) for s in sweeps if s.hits[-1] and s.false_alarms[-1]]
    return np.mean(recalls, axis=0) if recalls else GRID * np.nan


def _mean_precisions(folds: list[Predictions], positive: Bools) -> Floats:
    """Precision at each recall of GRID, averaged over the repeats, as PR-AUC is."""
    precisions = []
    for repeat in split_into_repeats(folds):
        rows, probability = pooled(repeat)
        swept = sweep(positive[rows], probability)
        reached = swept.roc()[1].searchsorted(np.maximum(GRID, 1e-9))
        precisions.append(swept.precisions().take(reached, mode="clip"))
    return np.mean(precisions, axis=0)


def _reliability(folds: list[Predictions], positive: Bools) -> Floats:
    """The mean risk and the risky share in up to ten equal bins of rising risk."""
    rows, probability = pooled(folds)
    n_bins = min(10, 3 + len(np.unique(rows)) // 100)
    edges = np.quantile(probability, np.linspace(0, 1, n_bins + 1)[1:-1])
    bins = np.unique(edges.searchsorted(probability), return_inverse=True)[1]
    return np.array(
        [np.bincount(bins, probability), np.bincount(bins, positive[rows])]
    ) / np.bincount(bins)


def shapes(rows: list[IndicatorRow], usual_share: float) -> Html:
    """For each indicator, a bar for the risky share in each band of its values."""
    figures = []
    for row in rows:
        bands = _at_most(row.bands, N_BARS)
        longest = max(band.n_risky / band.n_rows for band in bands)
        lines = []
        for band in bands:
            share = band.n_risky / band.n_rows
            bar = tag("i", style=f"width:{share / longest:.1%}", class_="gap" * band.is_missing)
            usual = tag("u", style=f"left:{usual_share / longest:.1%}")
            lines.append([band.name, f"{band.n_rows:,}", f"{share:.1%}", tag("span", bar, usual)])
        caption = tag("figcaption", row.indicator, " ", tag("small", in_words(row)))
        figures.append(tag("figure", caption, table(["Value", "Rows", "Risky", ""], lines, "bars")))
    return tag("div", join(figures), class_="charts shapes")


def _at_most(bands: Sequence[Band], n: int) -> Sequence[Band]:
    """The largest categories and "missing", in their order; and then all the others as one."""
    if len(bands) <= n:
        return bands
    largest = sorted(bands, key=lambda band: (band.is_missing, band.n_rows))[1 - n :]
    rest = [band for band in bands if band not in largest]
    other = Band(f"{len(rest)} others", sum(b.n_rows for b in rest), sum(b.n_risky for b in rest))
    return [band for band in bands if band in largest] + [other]


def in_words(row: IndicatorRow) -> str:
    mixed = "risk differs by category" if row.is_category else "risk neither only rises nor falls"
    words = {
        "rises": "risk rises with it",
        "falls": "risk falls as it rises",
        "mixed": mixed,
        "none": "no clear effect of its value",
    }
    has_effect = row.when_missing in ("riskier", "safer")
    return words[row.direction] + (f"; {row.when_missing} when missing" if has_effect else "")
