"""What `train` reports: directions, doubts, held-out rows, decisions and users' own baselines."""

import csv
import re

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import risk
from minirisk.evaluation import Predictions, cross_validate, stratified_folds, summarise
from minirisk.metrics import roc_auc_score
from minirisk.risk.describe import doubts, headline

QUICK = {"compare": ["cart"], "keep": "logistic", "repeats": 1}


def effects(seed, n_rows=1500):
    rng = np.random.default_rng(seed)
    up, down, u, useless, gappy = rng.normal(size=(5, n_rows)).round(3)
    is_gap, sector = rng.random(n_rows) < 0.2, rng.integers(3, size=n_rows)
    margin = up - down + 0.8 * u**2 + 1.5 * is_gap + 1.2 * (sector == 0) - 3.3
    return {
        "up": up,
        "down": down,
        "u": u,
        "useless": useless,
        "gappy": np.where(is_gap, "", gappy.astype(str)),
        "sector": np.take(["mine", "bank", "farm"], sector),
        "colour": rng.choice(["red", "green"], n_rows),
        "y": (rng.logistic(size=n_rows) < margin).astype(int),
    }


def written(results, folder, name):
    risk.write_outputs(results, folder)
    return list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("seed", range(4))
def test_each_effect_is_reported_as_it_is(table_of, tmp_path, seed):
    results = risk.train(risk.prepare(table_of(**effects(seed)), "y"), **QUICK)
    rows = {row["indicator"]: row for row in written(results, tmp_path, "indicators.csv")}
    assert {name: (row["direction"], row["when_missing"]) for name, row in rows.items()} == {
        "up": ("rises", ""),
        "down": ("falls", ""),
        "u": ("mixed", ""),
        "useless": ("none", ""),
        "gappy": ("none", "riskier"),
        "sector": ("mixed", ""),
        "colour": ("none", ""),
    }
    assert float(rows["up"]["importance"]) > float(rows["up"]["importance_noise"]) > 0
    assert abs(float(rows["useless"]["importance"])) < 0.005


def test_the_indicator_table_by_hand(table_of):
    # a is 1..20 and the risky rows have 12, 14, ..., 20: they beat 11 + 12 + 13 + 14 + 15 of the 75
    # pairs. The safe values are 1..11, 13, 15, 17, 19, whose middle one is 8.
    a = np.arange(1, 21)
    y = ((a > 11) & (a % 2 == 0)).astype(int)
    b = np.where(a < 5, "", (-(a**3)).astype(str))
    study = risk.prepare(table_of(a=a, b=b, y=y), "y", numeric=["a", "b"])
    row = {row.indicator: row for row in risk.train(study, **QUICK).indicators}
    assert (row["a"].median_safe, row["a"].median_risky, row["a"].auc) == approx((8, 16, 65 / 75))
    assert (row["a"].most_correlated, row["a"].correlation) == ("b", approx(-1))
    assert row["b"].missing == 0.2 and row["b"].bands[-1] == ("missing", 4, 0, True)
    assert [band[:3] for band in row["a"].bands[-2:]] == [("13 to 16", 4, 2), ("17 to 20", 4, 2)]


def test_a_panels_noise_has_no_direction(table_of):
    panel = mr.datasets.make_company_panel(60, 20, 12, signal=0, random_state=0)
    table = table_of(f=panel.groups, **dict(zip(panel.feature_names, panel.data.T)), y=panel.target)
    rows = risk.train(risk.prepare(table, "y", group="f"), **QUICK).indicators
    assert sum(row.direction != "none" for row in rows) <= 2  # of 27; by row, about half would be


@pytest.mark.parametrize(
    "leak, said",
    [
        (lambda y, x: y * 9 + x, "'leak' alone nearly gives the label away"),
        (lambda y, x: np.where(y & (x > 0), "", x.astype(str)), "Where 'leak' is empty"),
        (lambda y, x: np.where(y & (x > 0), x.astype(str), ""), "Where 'leak' is filled in"),
        (lambda y, x: np.where(y & (x > 0), "sued", "open"), "Where 'leak' is 'sued'"),
        (lambda y, x: x, ""),
    ],
)
def test_a_column_that_gives_the_label_away(table_of, leak, said):
    columns = effects(0, 500)
    table = table_of(**columns, leak=leak(columns["y"], np.roll(columns["useless"], 1)))
    found = doubts(risk.train(risk.prepare(table, "y"), **QUICK))
    assert found[0].startswith(said) if said else found == []


def test_counts_that_are_means_over_repeats_say_so(table_of):
    study = risk.prepare(table_of(**effects(0, 200)), "y")
    once, twice = (risk.train(study, **QUICK | {"repeats": n}) for n in (1, 2))
    assert "means over" not in headline(once)[0]
    assert headline(twice)[0].endswith("others. Counts are means over 2 repeats.")


def test_the_headline_the_files_and_the_report_agree(table_of, tmp_path):
    results = risk.train(risk.prepare(table_of(**effects(0, 400)), "y"), **QUICK)
    rows = written(results, tmp_path, "held_out.csv")
    assert list(rows[0]) == ["row", "y", "probability", "grade", "warning"] and len(rows) == 400
    y, warned, risks = (
        np.array([float(r[k]) for r in rows]) for k in ("y", "warning", "probability")
    )
    assert y.tolist() == effects(0, 400)["y"].tolist()
    n_risky, caught, alarms = int(y.sum()), int(y @ warned), int((1 - y) @ warned)
    answer = headline(results)[0]
    assert re.match(rf"Of {n_risky} risky firms, .* catches {caught} .* {alarms} false", answer)
    assert f"Warning nobody would be right about {1 - y.mean():.1%}" in headline(results)[-1]
    kept = written(results, tmp_path, "comparison.csv")[-1]
    assert float(kept["precision"]) == approx(caught / (caught + alarms))
    assert float(kept["f_measure"]) == approx(2 * caught / (n_risky + caught + alarms))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert answer in report and f"<th>{risks.argmax() + 1}</th><td>{risks.max():.1%}<" in report
    assert f"<th>30% or more</th><td>{int(y @ (risks >= 0.3))}<" in report
    assert answer in results._repr_html_() and "95% interval" in repr(results)


def test_a_cost_ratio_reaches_the_saved_model(table_of, tmp_path):
    study = risk.prepare(table_of(**effects(0)), "y")
    results = risk.train(study, cost_ratio=9, **QUICK)
    risk.write_outputs(results, tmp_path)
    # With true probabilities, it pays to warn from 1 / (1 + 9) on.
    assert mr.load(tmp_path / "model.json").threshold_ == approx(0.1, abs=0.05)
    assert all(fold.threshold < 0.2 for fold in results.predictions["logistic"])


def test_a_benchmark_keeps_its_own_auc(table_of):
    columns = effects(0, 400)
    results = risk.train(
        risk.prepare(table_of(**columns), "y", benchmark=["down", "sector"]), **QUICK
    )
    raw = [roc_auc_score(columns["y"][test], -columns["down"][test]) for _, test in results.folds]
    assert results.summaries["down"].metrics["auc"].value == approx(np.mean(raw))
    said = " ".join(risk.describe_results(results).split())
    assert f"Its AUC is {np.mean(raw):.3f}" in said and "Benchmark: sector catches" in said
    assert "sector" in results.summaries and not {"down", "sector"} & set(results.importances)


def test_ones_own_model_meets_the_same_folds_and_cannot_leak(table_of):
    columns = effects(0, 400) | {"gappy": np.zeros(400), "y": np.arange(400) % 5 == 0}
    forest = mr.RandomForestClassifier(20, random_state=0)
    mine = mr.Pipeline([("smote", mr.SMOTE(random_state=0)), ("forest", forest)])
    study = risk.prepare(table_of(**columns), "y")
    results = risk.train(study, compare={"<mine>": mine}, keep="logistic", repeats=1)
    assert list(results.summaries) == ["<mine>", "logistic"]
    assert all(np.array_equal(a.rows, b.rows) for a, b in zip(*results.predictions.values()))
    assert results.summaries["<mine>"].metrics["mean_probability"].value == approx(0.2, abs=0.02)
    assert "&lt;mine&gt;" in results._repr_html_()


def test_ks_and_pr_auc_by_hand():
    # Fold a has the risky scores .9, .4 and the safe ones .6, .1. Fold b has .8, .7 and .75, .2.
    # b is best cut at .775 (the first of two equal cuts), which in a catches 1 and alarms 0.
    # a is best cut at .75, which in b catches 1 and alarms 1. So KS = 2/4 - 1/4.
    # Pooled, the risky rows come 1st, 2nd, 4th and 6th.
    y, scores = np.array([1, 1, 0, 0] * 2), np.array([0.9, 0.4, 0.6, 0.1, 0.8, 0.7, 0.75, 0.2])
    halves = np.arange(8).reshape(2, 4)
    folds = [
        Predictions(rows, scores[rows], scores[rows] > 0.5, 0.5, None, None) for rows in halves
    ]
    found = summarise({"m": folds * 2}, y, random_state=0)["m"].metrics
    assert found["ks"].value == approx(0.25) and found["auc"].value == approx(0.75)
    assert found["pr_auc"].value == approx((1 + 1 + 3 / 4 + 4 / 6) / 4)


def test_on_noise_the_figures_are_at_chance_and_the_intervals_hold_it():
    y, found = (np.arange(200) < 20).astype(int), []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        folds = stratified_folds(y, 5, random_state=rng)
        predictions = cross_validate(
            {"m": mr.LogisticRegression()}, rng.normal(size=(200, 5)), y, folds
        )
        found.append(summarise(predictions, y, random_state=rng)["m"].metrics)
    assert np.mean([each["ks"].value for each in found]) == approx(0, abs=0.05)
    assert np.mean([each["pr_auc"].value for each in found]) == approx(0.1, abs=0.04)
    assert np.mean([each["auc"].low < 0.5 < each["auc"].high for each in found]) > 0.88


def test_a_perfect_figure_still_has_an_interval():
    y = np.array([1] * 5 + [0] * 20)
    fold = Predictions(np.arange(25), 0.1 + 0.8 * y, y == 1, 0.5, None, None)
    # Five of five are caught one time in forty if the true recall is 0.025^(1/5) = 0.478.
    assert summarise({"m": [fold]}, y)["m"].metrics["recall"] == approx((1, 0.478, 1), abs=1e-3)
