"""The report: one HTML file that needs no other. It asks: is it any good, which firms, and why?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from minirisk import metrics
from minirisk.engine.arrays import Floats
from minirisk.evaluation import Estimate
from minirisk.evaluation.calibration import GRADES
from minirisk.evaluation.resampling import pooled
from minirisk.output.html import Html, join, page, table, tag
from minirisk.risk import charts
from minirisk.risk.describe import (
    TITLES,
    count,
    description,
    doubts,
    facts,
    headline,
    interval,
    is_clear,
    protocol,
    unit_of,
    verdicts,
)
from minirisk.risk.indicator_table import CLEAR_P, IndicatorRow, short_number
from minirisk.risk.reasons import reasons_for
from minirisk.risk.recipes import RECIPES
from minirisk.risk.results import Results
from minirisk.version import __version__

N_FIRMS = 10
N_SHAPES = 6
N_INDICATORS = 25
CUT_OFFS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
RANKING = ("auc", "pr_auc", "ks", "brier", "mean_probability")
WARNINGS = ("recall", "precision", "specificity", "f_measure", "g_mean", "kappa")


def render_report(results: Results) -> str:
    title = f"Early-warning report: {results.study.source}"
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    sections = [
        _first_screen(results),
        _firms(results),
        _indicators(results),
        _decisions(results),
        _comparison(results),
        _section("How the table was read", table([], facts(results.study), "words")),
        _settings(results),
    ]
    return page(title, style, tag("h1", title), *sections)


def notebook_summary(results: Results) -> str:
    sentences = [tag("p", sentence) for sentence in headline(results) + doubts(results)]
    return join([*sentences, _figures(results, RANKING[:3] + WARNINGS[:2], " ")])


def _section(title: str, *parts: str) -> Html:
    paragraphs = (part if isinstance(part, Html) else tag("p", part) for part in parts if part)
    return tag("section", tag("h2", title), *paragraphs)


def _list(sentences: Sequence[str]) -> Html:
    return tag("ul", *(tag("li", sentence) for sentence in sentences))


def _first_screen(results: Results) -> Html:
    study = results.study
    answer, *comparisons = headline(results)
    found = doubts(results)
    none_found = (
        "None was found. No single column gives the label away, the model is clearly better than "
        "chance, and its mean risk is near the share that was risky."
    )
    ahead = f", {study.horizon} period(s) later" if study.horizon else ""
    panel = "" if study.firms is None else " A row is one firm in one period."
    later = "" if study.periods is None else " Only the later periods are tested."
    return _section(
        "Is it any good?",
        tag("p", answer, class_="answer"),
        _list(comparisons),
        tag(
            "div",
            tag("b", "Reasons to distrust it"),
            _list(found) if found else tag("p", none_found),
            class_="doubts" if found else "doubts none",
        ),
        f"Risky means {study.target} = {study.risky}{ahead}.{panel} The model is {results.kept}. "
        f"Every row was judged by a copy of it that had not seen that row.{later}",
    )


def _firms(results: Results) -> Html:
    study, held_out = results.study, results.held_out
    top = np.argsort(-held_out.probability, kind="stable")
    if study.firms is not None:  # only each firm's riskiest row
        top = top[np.sort(np.unique(study.firms[held_out.rows[top]], return_index=True)[1])]
    top = top[:N_FIRMS]
    all_reasons = reasons_for(results.model, study.layout, study.X[held_out.rows[top]])
    lines = []
    for place, reasons in zip(top, all_reasons):
        row = held_out.rows[place]
        name = ", ".join(str(cells[row]) for cells in study.row_names.values())
        why = [tag("div", f"{r.indicator}: {_cell(r.value)} ({r.effect:+.2f})") for r in reasons]
        risk = f"{held_out.probability[place]:.1%}"
        lines.append([name, risk, "risky" if study.y[row] else "safe", join(why)])
    header = [", ".join(study.row_names), "Held-out risk", "Outcome", "Main reasons"]
    return _section(
        "Which firms?",
        f"The {len(top)} with the highest held-out risk. held_out.csv has all the tested rows. Use "
        "that file, and do not score the training table: the saved model has memorised it.",
        table(header, lines, "firms"),
        "A reason is an indicator, its value, and what it adds to the log-odds compared with a "
        "typical row (its Shapley value). Adding 0.7 doubles the odds. The reasons come from the "
        "saved model.",
    )


def _cell(value: float | str, form: str = "") -> str:
    if isinstance(value, str):
        return value
    return "" if np.isnan(value) else format(value, form) if form else short_number(value)


def _indicators(results: Results) -> Html:
    rows = results.indicators
    shown = rows[:N_INDICATORS]
    share = results.study.y.mean()
    rest = f"These are {len(shown)} of the {len(rows)} indicators" if len(rows) > len(shown) else ""
    return _section(
        "Why?",
        f"The share of risky rows at each value, for the {min(N_SHAPES, len(rows))} indicators "
        f"that the model needs most. The line marks the whole table's share, {share:.1%}.",
        charts.shapes(rows[:N_SHAPES], share),
        tag("h3", "Each indicator in the model"),
        table(
            ["Indicator", "Importance", "Direction", "Missing", "Strongest correlation"],
            map(_in_the_model, shown),
            "figures indicators",
        ),
        "Importance is the held-out AUC that the model loses when the indicator is shuffled, ± its "
        "noise. Indicators that overlap share the credit. Direction looks at one indicator alone, "
        "so an indicator can have a clear direction and add little, or the other way round. It is "
        f"given only where it is clear (p < {CLEAR_P}). Mixed means that the risk goes both up and "
        "down, or differs between categories.",
        tag("h3", "Each indicator alone"),
        table(
            ["Indicator", "Median, safe", "Median, risky", "AUC", "p", "Grey grade"],
            map(_alone, shown),
            "figures alone",
        ),
        "An AUC under 0.5 means that low values are risky. p is that of the Mann-Whitney test. "
        "Both leave out empty cells. For categories, the table gives the commonest one, and a "
        "held-out AUC. " + (f"{rest}; indicators.csv has them all." if rest else ""),
    )


def _in_the_model(row: IndicatorRow) -> list[object]:
    noise = _cell(row.importance_noise, ".3f")
    importance = f"{row.importance:z.3f}" + (f" ± {noise}" if noise else "")
    missing = "" if not row.missing else f"{row.missing:.1%}" if row.missing >= 0.001 else "< 0.1%"
    effect = tag("small", row.when_missing) if row.when_missing in ("riskier", "safer") else ""
    correlation = f"{row.most_correlated} ({row.correlation:+.2f})" if row.most_correlated else ""
    return [row.indicator, importance, row.direction, join([missing, effect]), correlation]


def _alone(row: IndicatorRow) -> list[object]:
    p_value = "< 0.001" if row.p_value < 0.001 else _cell(row.p_value, ".3f")
    medians = _cell(row.median_safe), _cell(row.median_risky)
    return [row.indicator, *medians, _cell(row.auc, ".3f"), p_value, f"{row.grey_grade:.3f}"]


def _decisions(results: Results) -> Html:
    model, unit = results.model, unit_of(results.study)
    cost_ratio = model.cost_ratio

    def line(name: object, matrix: Floats) -> list[object]:
        (_, alarms), (missed, caught) = matrix
        counts = [count(number) for number in (caught, missed, alarms)]
        shares = [_cell(float(f(matrix)), ".1%") for f in (metrics.precision, metrics.accuracy)]
        cost = [] if cost_ratio is None else [f"{alarms + cost_ratio * missed:,.0f}"]
        return [name, *counts, *shares, *cost]

    lines = [line(tag("b", "The model's own"), results.matrix(results.kept))]
    for cut_off in CUT_OFFS:
        matrix = results.matrix_at(cut_off)
        if matrix.sum(axis=0).min() >= 1:  # it warns some rows, but not all
            lines.append(line(f"{cut_off:.0%} or more", matrix))
    lines.append(line("Warn nobody", results.matrix_at(np.inf)))
    header = ["Cut-off", "Caught", "Missed", "False alarms", "Precision", "Accuracy"]
    thresholds = [fold.threshold for fold in results.predictions[results.kept]]
    goal = "the best kappa. To set the price of a miss yourself, pass --cost-ratio"
    if cost_ratio is not None:
        header.append("Cost")
        goal = f"the least cost, where a miss costs as much as {cost_ratio:g} false alarms"
    return _section(
        "When to warn",
        f"A lower cut-off catches more risky {unit}, and raises more false alarms. The saved model "
        f"warns from a risk of {model.threshold_:.1%}, which it chose for {goal}. In the first "
        f"line, each fold chose its own cut-off in the same way, from {min(thresholds):.1%} to "
        f"{max(thresholds):.1%}.",
        table(header, lines, "figures"),
        tag("h3", "Risk grades"),
        "Held-out rows, each graded by its own fold's model. Grades D and E are warned.",
        _grades(results),
    )


def _grades(results: Results) -> Html:
    folds = results.predictions[results.kept]
    rows, risk = pooled(folds)
    grades = np.concatenate([np.asarray(fold.grade) for fold in folds])
    edges = [0, *results.model.grade_edges_, 1]
    lines = []
    for grade, low, high in zip(GRADES, edges, edges[1:]):
        held = grades == grade
        rates = [
            f"{v[held].mean():.1%}" if held.any() else "" for v in (risk, results.study.y[rows])
        ]
        lines.append([grade, f"{held.mean():.1%}", *rates, f"{low:.1%} to {high:.1%}"])
    header = ["Grade", "Share of rows", "Mean risk", "Share that was risky", "Saved model's range"]
    return table(header, lines, "figures")


def _with_interval(estimate: Estimate, form: str = "z.3f", gap: str = "") -> Html:
    if np.isnan(estimate.value):
        return tag("span", "undefined")
    return tag("span", f"{estimate.value:{form}}{gap}", tag("small", interval(estimate, form)))


def _figures(results: Results, keys: Sequence[str], gap: str = "") -> Html:
    lines = [
        [name, *(_with_interval(summary.metrics[key], gap=gap) for key in keys)]
        for name, summary in results.summaries.items()
    ]
    return table(["Model", *(TITLES[key] for key in keys)], lines, "figures")


def _differences(results: Results) -> list[str]:
    keys = ("auc", "pr_auc", "kappa", "brier")
    lines = []
    for name, summary in results.summaries.items():
        gaps = [summary.differences[key] for key in keys]
        cells = [tag("b" if is_clear(g) else "span", _with_interval(g, "+z.3f")) for g in gaps]
        if name != results.baseline:
            lines.append([name, *cells])
    if not lines:
        return []
    return [
        tag("h3", f"Differences from {results.baseline}"),
        "Bold marks an interval that leaves out 0. Even between equally good models, about one "
        "interval in twenty does so by luck.",
        table(["Model", *(TITLES[key] for key in keys)], lines, "figures"),
    ]


def _comparison(results: Results) -> Html:
    described = [(name, description(results, name)) for name in results.summaries]
    rate = results.study.y[results.held_out.rows].mean()
    return _section(
        "The models compared",
        table([], described, "words"),
        _list(verdicts(results)),
        f"{protocol(results)} The saved model, {results.kept}, was named in advance, because "
        "picking the winner here would flatter its figures. comparison.csv has these tables.",
        tag("h3", "The order and the risks"),
        f"By chance, AUC is 0.5, PR-AUC is about {rate:.3f} and KS is 0. A lower Brier score is "
        f"better. The mean risk should be near the share that was risky, {rate:.3f}.",
        _figures(results, RANKING),
        tag("h3", "The warnings"),
        "Recall is the share of risky rows that are caught, and precision is the share of warnings "
        "that are right. Specificity is the share of safe rows that are left alone.",
        _figures(results, WARNINGS),
        *_differences(results),
        tag("h3", "Curves"),
        "The grey line is chance in the first two charts, and perfect calibration in the third.",
        charts.curves(results),
    )


def _settings(results: Results) -> Html:
    lines: list[tuple[str, object]] = [
        ("Version", f"minirisk {__version__}, NumPy {np.__version__}"),
        ("Seed", results.seed),
    ]
    for name, recipe in results.recipes.items():
        model = RECIPES[recipe]() if isinstance(recipe, str) else recipe
        lines.append((name, tag("code", repr(model))))
    return _section("Settings", table([], lines, "words"))
