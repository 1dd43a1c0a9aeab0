"""A study and its results in plain words, for the terminal and for the report."""

import textwrap
from collections.abc import Iterator

import numpy as np

from minirisk.evaluation import Estimate
from minirisk.output.text import Text, format_table
from minirisk.risk.benchmark import ExistingScore
from minirisk.risk.indicator_table import IndicatorRow
from minirisk.risk.recipes import DESCRIPTIONS
from minirisk.risk.results import Results
from minirisk.risk.study import Study

TITLES = {
    "auc": "AUC",
    "pr_auc": "PR-AUC",
    "ks": "KS",
    "kappa": "Kappa",
    "g_mean": "G-mean",
    "recall": "Recall",
    "specificity": "Specificity",
    "precision": "Precision",
    "f_measure": "F-measure",
    "brier": "Brier",
    "mean_probability": "Mean risk",
}
PRINTED = ("pr_auc", "ks", "kappa", "g_mean", "recall", "precision", "brier", "mean_probability")

N_NAMES_LISTED = 100
FEW_RISKY = 30
GIVES_AWAY_AUC = 0.95  # one column alone is seldom this good, unless it records the outcome
GIVES_AWAY_SHARE = 0.9  # and neither is a category, or an empty cell, whose rows are this risky


def facts(study: Study) -> list[tuple[str, str]]:
    """What was understood of the table, as (heading, text)."""
    when = f", {study.horizon} period(s) ahead" if study.horizon else ""
    share = f"{study.y.sum():,} rows, {study.y.mean():.1%}"
    found = [
        ("Table", f"{study.source}: {len(study.y):,} rows used"),
        ("Risky class", f"{study.target} = {study.risky}{when} ({share}), against {study.safe}"),
    ]
    if study.firms is not None:
        n_firms = len(np.unique(study.firms))
        found.append(("Firms", f"{n_firms:,} by {study.group}; {study.n_risky_firms:,} are risky"))
    if study.periods is not None:
        n_periods = len(np.unique(study.periods))
        length = f"one period is {study.period_length}"
        found.append(("Periods", f"{n_periods:,} values of {study.time}; {length}"))
    for heading, is_category in [("Numbers", False), ("Categories", True)]:
        names = [i.name for i in study.layout.indicators if bool(i.categories) == is_category]
        more = ", ..." if len(names) > N_NAMES_LISTED else ""
        if names:
            found.append((heading, f"{len(names)}: {', '.join(names[:N_NAMES_LISTED])}{more}"))
    if np.isnan(study.X).any():
        found.append(("Missing", f"{np.isnan(study.X).sum():,} numbers"))
    found += [("Left out", f"{name}: {reason}") for name, reason in study.left_out.items()]
    return found + [("Note", note) for note in study.notes]


def protocol(results: Results) -> str:
    study = results.study
    n_folds = len(results.folds) // results.repeats
    if study.periods is None:
        by_firm = "" if study.firms is None else " by firm"
        repeated = f", repeated {results.repeats} times" if results.repeats > 1 else ""
        folds = f"{n_folds} stratified folds{by_firm}{repeated}"
    else:
        firms = study.firms
        shared = firms is None or any(np.isin(firms[b], firms[a]).any() for a, b in results.folds)
        tested = study.y[results.held_out.rows]
        folds = (
            f"{n_folds} out-of-time fold(s){'' if shared else ', with firms kept apart'}, which "
            f"test {len(tested):,} later rows ({tested.mean():.1%} risky)"
        )
    unit = "rows" if study.firms is None else "firms"
    return f"{folds}. Every fitted step ran inside the fold. The 95% intervals resample {unit}."


def unit_of(study: Study) -> str:
    """What to call the rows. In a panel, a row is one firm in one period."""
    return "firms" if study.firms is None else "rows"


def headline(results: Results) -> list[str]:
    """Is it any good? The first sentence is the answer, and the others compare it."""
    kept, baseline, unit = results.kept, results.baseline, unit_of(results.study)
    (calm, alarms), (missed, caught) = results.matrix(kept)
    n_risky, n_safe = missed + caught, calm + alarms
    n_rows = n_risky + n_safe
    share_caught = caught / n_risky
    auc = results.summaries[kept].metrics["auc"]
    averaged = f" Counts are means over {results.repeats} repeats." if results.repeats > 1 else ""
    said = [
        f"Of {n_risky:,.0f} risky {unit}, the model catches {count(caught)} ({share_caught:.0%}), "
        f"with {count(alarms)} false alarms among the {n_safe:,.0f} others.{averaged}",
        f"Chance: as many warnings, given at random, would catch about "
        f"{(caught + alarms) * n_risky / n_rows:,.0f}. The model's AUC is {auc.value:.3f} "
        f"({interval(auc)}), where chance has 0.5.",
    ]
    if baseline != kept:
        (_, other_alarms), (_, other_caught) = results.matrix(baseline)
        gap = results.summaries[kept].differences["auc"]
        verdict = "clearly better" if gap.low > 0 else "clearly worse"
        verdict = verdict if is_clear(gap) else "neither clearly better nor clearly worse"
        said.append(
            f"Baseline: {baseline} catches {count(other_caught)}, with {count(other_alarms)} false "
            f"alarms. In AUC, the model is {verdict} ({gap.value:+z.3f})."
        )
    for column in results.study.benchmarks:
        name = f"{column} (benchmark)" if f"{column} (benchmark)" in results.summaries else column
        (_, other_alarms), (_, other_caught) = results.matrix(name)
        other_auc = results.summaries[name].metrics["auc"]
        said.append(
            f"Benchmark: {column} catches {count(other_caught)}, with {count(other_alarms)} false "
            f"alarms. Its AUC is {other_auc.value:.3f} ({interval(other_auc)})."
        )
    said.append(
        f"Accuracy: it is right about {(calm + caught) / n_rows:.1%} of the {unit}. Warning nobody "
        f"would be right about {n_safe / n_rows:.1%}, and would catch none."
    )
    return said


def doubts(results: Results) -> list[str]:
    """Any reason to distrust the headline."""
    study, figures = results.study, results.summaries[results.kept].metrics
    given_away = [text for row in results.indicators for text in _gives_label_away(row, study)]
    said = given_away[:3]
    if len(given_away) > 3:
        said.append(f"There are {len(given_away) - 3} more such signs in the other indicators.")
    if figures["auc"].value > 0.995 and not given_away:
        top = results.indicators[0].indicator
        said.append(f"The AUC is almost perfect. Was {top!r} really known before the outcome?")
    if not figures["auc"].low > 0.5:
        said.append("The AUC is not clearly above 0.5, so the model may do no better than chance.")
    tested = results.held_out.rows
    firms = tested if study.firms is None else study.firms[tested]
    n_risky = len(np.unique(firms[study.y[tested] == 1]))
    if n_risky < FEW_RISKY:
        said.append(f"Only {n_risky} risky firms were tested, so every figure is rough.")
    mean_risk, observed = figures["mean_probability"].value, study.y[tested].mean()
    if not 0.8 <= mean_risk / observed <= 1.25:
        said.append(f"Its mean risk is {mean_risk:.1%}, but {observed:.1%} were risky.")
    return said


def _gives_label_away(row: IndicatorRow, study: Study) -> Iterator[str]:
    name, unit = row.indicator, unit_of(study)
    question = f"Was {name!r} really known before the outcome?"
    n_risky = int(study.y.sum())
    present = [band for band in row.bands if not band.is_missing]
    n_filled, n_filled_risky = sum(b.n_rows for b in present), sum(b.n_risky for b in present)
    is_telling = row.auc >= 0.5 if row.is_category else row.p_value < 0.05
    if max(row.auc, 1 - row.auc) >= GIVES_AWAY_AUC and is_telling and 2 * n_filled_risky >= n_risky:
        yield f"{name!r} alone nearly gives the label away: its AUC is {row.auc:.3f}. {question}"
        return
    cases = [("is empty", len(study.y) - n_filled, n_risky - n_filled_risky)]
    cases += [("is filled in", n_filled, n_filled_risky)]
    cases += [(f"is {b.name!r}", b.n_rows, b.n_risky) for b in present if row.is_category]
    for state, n_rows, risky in cases:
        is_many = risky >= max(10, n_risky / 10) and study.y.mean() < 0.5
        if is_many and risky >= GIVES_AWAY_SHARE * n_rows:
            yield (
                f"Where {name!r} {state}, {risky:,} of {n_rows:,} {unit} are risky. That nearly "
                f"gives the label away. {question}"
            )
            return


def is_clear(difference: Estimate) -> bool:
    return difference.low > 0 or difference.high < 0


def verdicts(results: Results) -> list[str]:
    """Which differences from the baseline are beyond noise."""
    gaps = {n: s.differences["auc"] for n, s in results.summaries.items() if n != results.baseline}
    sides = {
        "Better than {} in AUC, beyond noise": [n for n, gap in gaps.items() if gap.low > 0],
        "Worse than {} in AUC, beyond noise": [n for n, gap in gaps.items() if gap.high < 0],
        "Within noise of {} in AUC": [n for n, gap in gaps.items() if not is_clear(gap)],
    }
    return [
        f"{text.format(results.baseline)}: {', '.join(names)}."
        for text, names in sides.items()
        if names
    ]


def description(results: Results, name: str) -> str:
    recipe = results.recipes[name]
    if isinstance(recipe, ExistingScore):
        return "Your own score. Each fold learns only whether high or low is risky."
    if name in results.study.benchmarks and recipe == "logistic" and name != "logistic":
        return "Your own rating. Each fold learns how risky each grade is."
    return DESCRIPTIONS[recipe] if isinstance(recipe, str) else f"Your own model: {recipe!r}"


def count(number: float) -> str:
    """A small mean over the repeats keeps a decimal, so that it agrees with the rates beside it."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}".removesuffix(".0")


def interval(estimate: Estimate, form: str = ".3f") -> str:
    return f"{estimate.low:{form}} to {estimate.high:{form}}"


def describe_study(study: Study) -> Text:
    return Text("\n".join(wrap(text, f"{heading:13}") for heading, text in facts(study)))


def describe_results(results: Results) -> Text:
    rows = []
    for name, summary in results.summaries.items():
        auc = summary.metrics["auc"]
        others = [f"{summary.metrics[key].value:z.3f}" for key in PRINTED]
        rows.append([name, f"{auc.value:.3f}", interval(auc), *others])
    kept = f"The kept model is {results.kept}. It was named in advance, not picked from this table."
    paragraphs = [
        [protocol(results)],
        [],
        [*verdicts(results), kept],
        headline(results),
        [f"Take care: {doubt}" for doubt in doubts(results)],
    ]
    texts = ["\n".join(map(wrap, sentences)) for sentences in paragraphs]
    texts[1] = format_table(
        ["Recipe", "AUC", "95% interval", *map(TITLES.__getitem__, PRINTED)], rows
    )
    return Text("\n\n".join(filter(None, texts)))


def wrap(text: str, heading: str = "") -> str:
    indent = " " * len(heading)
    return textwrap.fill(
        text, 100, initial_indent=heading, subsequent_indent=indent, break_on_hyphens=False
    )
