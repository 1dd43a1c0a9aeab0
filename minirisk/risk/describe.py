"""A study and its results in plain words, for the terminal and for the report."""

import textwrap

import numpy as np

from minirisk.evaluation import Estimate
from minirisk.output.text import format_table
from minirisk.risk.study import Study
from minirisk.risk.training import Results

TITLES = {
    "auc": "AUC",
    "pr_auc": "PR-AUC",
    "ks": "KS",
    "kappa": "Kappa",
    "g_mean": "G-mean",
    "recall": "Recall",
    "specificity": "Specificity",
    "brier": "Brier",
    "mean_probability": "Mean risk",
}


def facts(study: Study) -> list[tuple[str, str]]:
    """What was understood of the table, as (heading, text)."""
    when = f", {study.horizon} period(s) ahead" if study.horizon else ""
    share = f"{study.y.sum():,} rows, {study.y.mean():.1%}"
    found = [
        ("Table", f"{study.source}: {len(study.y):,} rows used"),
        ("Risky class", f"{study.target} = {study.risky}{when} ({share}), against {study.safe}"),
    ]
    if study.groups is not None:
        n_firms = len(np.unique(study.groups))
        firms = f"{n_firms:,} by {study.group}, of which {study.n_risky_firms:,} distressed"
        found.append(("Firms", firms))
    if study.periods is not None:
        found.append(("Periods", f"{len(np.unique(study.periods)):,} by {study.time}"))
    for heading, is_category in [("Numbers", False), ("Categories", True)]:
        if names := [i.name for i in study.layout.indicators if bool(i.categories) == is_category]:
            found.append((heading, f"{len(names)}: {', '.join(names)}"))
    if n_missing := np.isnan(study.X).sum():
        found.append(("Missing", f"{n_missing:,} numbers"))
    found += [("Left out", f"{name}: {reason}") for name, reason in study.left_out.items()]
    return found + [("Note", note) for note in study.notes]


def protocol(results: Results) -> str:
    study, n_folds = results.study, len(results.folds) // results.repeats
    if study.periods is None:
        kind = "stratified folds" + " by firm" * (study.groups is not None)
        folds = f"{n_folds} {kind}" + f", repeated {results.repeats} times" * (results.repeats > 1)
    else:
        apart = study.groups is not None and not any(
            np.isin(study.groups[f.test], study.groups[f.train]).any() for f in results.folds
        )
        tested = np.concatenate([fold.test for fold in results.folds])
        folds = f"{n_folds} out-of-time fold(s)" + ", with firms kept apart" * apart
        folds += f", which test {len(tested):,} later rows ({study.y[tested].mean():.1%} risky)"
    unit = "rows" if study.groups is None else "firms"
    return f"{folds}. Every fitted step ran inside the fold. The 95% intervals resample {unit}."


def verdicts(results: Results) -> list[str]:
    """Which differences are beyond noise, and what to be careful of."""
    gaps = {n: s.differences["auc"] for n, s in results.summaries.items() if n != results.baseline}
    better = [name for name, gap in gaps.items() if gap.low > 0]
    worse = [name for name, gap in gaps.items() if gap.high < 0]
    sides = {
        "Better than {} in AUC, beyond noise": better,
        "Worse than {} in AUC, beyond noise": worse,
        "Within noise of {} in AUC": [name for name in gaps if name not in better + worse],
    }
    said = [
        f"{text.format(results.baseline)}: {', '.join(names)}."
        for text, names in sides.items()
        if names
    ]
    kept, study = results.model.recipe, results.study
    if not results.summaries[kept].metrics["auc"].low > 0.5:
        said.append(f"The AUC of {kept} is not clearly above 0.5: it may do no better than chance.")
    if results.summaries[kept].metrics["auc"].value > 0.995:
        top = next(iter(results.importances))
        said.append(f"The AUC is almost perfect. Was {top!r} really known before the outcome?")
    n_risky, unit = study.n_risky_firms or study.y.sum(), "firms" if study.group else "rows"
    if n_risky < 10:
        said.append(f"With only {n_risky} distressed {unit}, the true intervals are wider.")
    said.append(f"The kept model is {kept}. It was named in advance, not picked from this table.")
    return said


def interval(estimate: Estimate, form: str = ".3f") -> str:
    return f"{estimate.low:{form}} to {estimate.high:{form}}"


def describe_study(study: Study) -> str:
    return "\n".join(_wrap(text, f"{heading:13}") for heading, text in facts(study))


def describe_results(results: Results) -> str:
    header = ["Recipe", "AUC", "95% interval", *list(TITLES.values())[1:]]
    rows = []
    for name, summary in results.summaries.items():
        auc, *others = (f"{summary.metrics[key].value:.3f}" for key in TITLES)
        rows.append([name, auc, interval(summary.metrics["auc"]), *others])
    paragraphs = (
        _wrap(protocol(results)),
        format_table(header, rows),
        "\n".join(map(_wrap, verdicts(results))),
    )
    return "\n\n".join(paragraphs)


def _wrap(text: str, heading: str = "") -> str:
    return textwrap.fill(
        text,
        100,
        initial_indent=heading,
        subsequent_indent=" " * len(heading),
        break_on_hyphens=False,
    )
