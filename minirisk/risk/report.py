"""The report: one HTML file that needs no other. Every piece of text passes through `_tag`."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np

from minirisk.evaluation import Estimate
from minirisk.evaluation.calibration import GRADES
from minirisk.metrics.confusion import accuracy, class_recalls
from minirisk.risk.describe import TITLES, facts, interval, protocol, verdicts
from minirisk.risk.recipes import RECIPES
from minirisk.risk.report_plots import curves_svg
from minirisk.risk.training import Results
from minirisk.version import __version__

N_IMPORTANCES = 20


class Html(str):
    """Markup of our own, which is not escaped again."""


def _tag(name: str, *parts: object, attributes: str = "") -> Html:
    inside = "".join(part if isinstance(part, Html) else escape(str(part)) for part in parts)
    return Html(f"<{name}{attributes and ' ' + attributes}>{inside}</{name}>")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], kind: str = "figures") -> Html:
    head = _tag("tr", *(_tag("th", title) for title in header)) if header else ""
    body = (
        _tag("tr", _tag("th", first), *(_tag("td", c) for c in cells)) for first, *cells in rows
    )
    table = _tag("table", _tag("thead", head), _tag("tbody", *body))
    return _tag("div", table, attributes=f'class="{kind}"')


def _section(title: str, *parts: str) -> Html:
    paragraphs = (part if isinstance(part, Html) else _tag("p", part) for part in parts)
    return _tag("section", _tag("h2", title), *paragraphs)


def render_report(results: Results) -> str:
    title = f"Early-warning report: {results.study.source}"
    style = Html(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    meta = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    sections = (
        _section("The data", _table([], facts(results.study), "words")),
        _comparison(results),
        _section(
            "Curves",
            "From held-out rows. The first two are averaged over the folds.",
            Html(curves_svg(results)),
        ),
        _confusion(results),
        _grades(results),
        _importances(results),
        _settings(results),
    )
    page = (
        _tag("head", meta, _tag("title", title), _tag("style", style)),
        _tag("body", _tag("h1", title), *sections),
    )
    return "<!DOCTYPE html>\n" + _tag("html", *page, attributes='lang="en"') + "\n"


def _with_interval(estimate: Estimate, form: str = ".3f") -> Html:
    if np.isnan(estimate.value):
        return _tag("span", "undefined")
    return _tag("span", f"{estimate.value:{form}}", _tag("small", interval(estimate, form)))


def _comparison(results: Results) -> Html:
    rows, gaps, compared = [], [], ("auc", "pr_auc", "kappa", "brier")
    for name, summary in results.summaries.items():
        rows.append([name, *(_with_interval(summary.metrics[key]) for key in TITLES)])
        cells = [
            (_with_interval(gap, "+z.3f"), gap.low > 0 or gap.high < 0)
            for gap in map(summary.differences.__getitem__, compared)
        ]
        if name != results.baseline:
            gaps.append([name, *(_tag("b", cell) if clear else cell for cell, clear in cells)])
    differences = (
        _tag("h3", f"Differences from {results.baseline}"),
        "Both recipes are scored on the same resamples. Bold marks an interval that excludes 0. "
        "Even between equally good recipes, about one interval in twenty does so by luck.",
        _table(["Recipe", *(TITLES[key] for key in compared)], gaps),
    )
    return _section(
        "The comparison",
        _tag("ul", *(_tag("li", verdict) for verdict in verdicts(results))),
        protocol(results),
        _table(["Recipe", *TITLES.values()], rows),
        "AUC, PR-AUC and KS rate the ranking. Kappa, G-mean, recall and specificity rate the "
        "warnings. Brier, for which lower is better, rates the probabilities, and mean risk should "
        "be near the share of risky rows.",
        *(differences if gaps else ()),
    )


def _confusion(results: Results) -> Html:
    study, kept = results.study, results.model.recipe
    matrix = results.summaries[kept].matrix / results.repeats
    labels = f"Normal ({study.safe})", f"Risky ({study.risky})", "Total"
    counts, rates = [*matrix, matrix.sum(axis=0)], [*class_recalls(matrix), accuracy(matrix)]
    form = ",.1f" if results.repeats > 1 else ",.0f"
    rows = [
        [label, *(f"{n:{form}}" for n in row), f"{rate:.1%}"]
        for label, row, rate in zip(labels, counts, rates)
    ]
    averaged = ", averaged over the repeats" * (results.repeats > 1)
    return _section(
        f"Warnings of {kept}",
        f"Held-out rows{averaged}. Each fold tuned its threshold for kappa on its training side.",
        _table(["Actual", "Predicted normal", "Predicted risky", "Accuracy"], rows),
    )


def _grades(results: Results) -> Html:
    folds = results.predictions[results.model.recipe]
    grades = np.hstack([np.asarray(fold.grade) for fold in folds])
    risk = np.hstack([fold.probability for fold in folds])
    actual = results.study.y[np.hstack([fold.rows for fold in folds])]
    edges, rows = [0, *results.model.grade_edges_, 1], []
    for grade, low, high in zip(GRADES, edges, edges[1:]):
        held = grades == grade
        rates = [f"{v[held].mean():.1%}" if held.any() else "none" for v in (risk, actual)]
        rows.append([grade, f"{held.mean():.1%}", *rates, f"{low:.1%} to {high:.1%}"])
    return _section(
        "Risk grades",
        "Held-out rows, graded by their own fold's model. Grades D and E are warned.",
        _table(
            ["Grade", "Share of rows", "Mean risk", "Observed rate", "Kept model's range"], rows
        ),
    )


def _importances(results: Results) -> Html:
    shown = list(results.importances.items())[:N_IMPORTANCES]
    longest = max(shown[0][1], 1e-9)
    rows = [
        [
            name,
            f"{drop:z.4f}",
            _tag("i", attributes=f'style="width:{max(drop, 0) / longest * 16:.2f}em"'),
        ]
        for name, drop in shown
    ]
    return _section(
        "Which indicators matter",
        f"The held-out AUC that {results.model.recipe} loses when one column is shuffled, for the "
        f"top {len(shown)} of {len(results.importances)}. Columns that overlap share the credit.",
        _table(["Indicator", "AUC lost", ""], rows, "figures bars"),
    )


def _settings(results: Results) -> Html:
    kept = results.model
    rows = [
        ("Version", f"minirisk {__version__}, NumPy {np.__version__}"),
        ("Seed", results.seed),
        ("Kept model", f"{kept.recipe}, fitted on all rows; it warns from {kept.threshold_:.1%}"),
        *((name, _tag("code", repr(RECIPES[name]()))) for name in results.summaries),
    ]
    return _section("Settings", _table([], rows, "words"))
