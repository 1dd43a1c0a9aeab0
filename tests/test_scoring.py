"""`score` reads a table as `train` did, refuses one that has plainly changed, and watches it."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import risk
from minirisk.risk import reasons
from minirisk.textbook.logistic import logit


def firms(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    lev, z = rng.uniform(1, 100, n_rows).round(1), rng.normal(size=n_rows).round(5)
    flag = rng.random(n_rows) < 0.3
    is_bad = lev / 20 + 2 * flag + rng.normal(size=n_rows) > 4.3
    return {"lev": lev, "z": z, "flag": flag, "y": np.where(is_bad, "bad", "good")}


FIRMS = firms(0)


def trained(table, **options):
    study = risk.prepare(table, "y", **options)
    return mr.EarlyWarningModel("logistic", random_state=0).fit(
        study.X, study.y, None, study.layout
    )


@pytest.fixture
def model(table_of, tmp_path):
    mr.save(trained(table_of(**FIRMS)), tmp_path / "model.json")
    return mr.load(tmp_path / "model.json")


def risks(model, table):
    return risk.score(model, table)["probability"]


@pytest.mark.parametrize("factor", [0.01, 1000, 10])
def test_a_changed_unit_is_refused(model, table_of, factor):
    changed = table_of(**FIRMS | {"lev": FIRMS["lev"] * factor})
    with pytest.raises(ValueError, match="'lev' seems to have changed its unit.*--accept"):
        risk.score(model, changed)
    assert "lev" in risk.score(model, changed, accept=["lev"]).shifts


@pytest.mark.parametrize("lev", [[0.01, 0.02, 0.05], [9000] * 5, np.sort(FIRMS["lev"])[:30]])
def test_a_few_extreme_firms_still_score(model, table_of, lev):
    assert len(risks(model, table_of(lev=lev, z=[0.5] * len(lev), flag=[1] * len(lev)))) == len(lev)


@pytest.mark.parametrize(
    "trained_as, same, slipped", [("{}%", "0.55", "55"), ("{}", "55", "55%"), ("0.{}", "55%", None)]
)
def test_percent_signs_must_not_change(table_of, trained_as, same, slipped):
    debts = [trained_as.format(value) for value in (40, 50, 60)]
    layout = risk.prepare(table_of(debt=debts, y=[0, 0, 1]), "y").layout
    assert not layout.encode(table_of(debt=[same], z=["a"])).unfamiliar.any()
    if slipped:
        with pytest.raises(ValueError, match="'debt' is written with.* percent signs"):
            layout.encode(table_of(debt=[slipped], z=["a"]))


@pytest.mark.parametrize(
    "name, cell, cause",
    [("lev", "", "is empty"), ("flag", "", "no value"), ("flag", "x", "no value")],
)
def test_a_column_that_is_wholly_empty_or_unknown_is_refused(model, table_of, name, cell, cause):
    with pytest.raises(ValueError, match=f"'{name}'.*{cause}"):
        risk.score(model, table_of(**FIRMS | {name: [cell] * 300}))
    one_firm = {key: cells[:1] for key, cells in FIRMS.items()} | {name: [cell]}
    assert risk.score(model, table_of(**one_firm))["unfamiliar"] == [name]


SPELLINGS = [("False", "True"), ("0", "1"), ("no", "YES"), ("0.0", "1.0")]


@pytest.mark.parametrize("then", SPELLINGS)
@pytest.mark.parametrize("now", SPELLINGS)
def test_yes_and_no_in_any_spelling(table_of, then, now):
    tables = [table_of(**FIRMS | {"flag": np.take(s, FIRMS["flag"])}) for s in (then, now)]
    model = trained(tables[0])
    assert risks(model, tables[1]) == risks(model, tables[0])


def test_a_category_with_a_decimal_comma(table_of):
    points, commas = ({"flag": np.take(s, FIRMS["flag"])} for s in (("1.5", "2"), ("1,5", "2,0")))
    model = trained(table_of(**FIRMS | points), categorical=["flag"])
    assert risks(model, table_of(**FIRMS | commas)) == risks(model, table_of(**FIRMS | points))


def test_the_decimal_mark_is_saved(table_of):
    amounts = (FIRMS["lev"] * 533).astype(int)
    dotted = {"amount": [f"{amount:,}".replace(",", ".") for amount in amounts], "y": FIRMS["y"]}
    model = trained(table_of("\t", ",", **dotted))
    expected = model.predict_risk(amounts[:, None]).tolist()
    assert risks(model, table_of("\t", **dotted)) == expected
    assert risks(model, table_of(amount=amounts, y=FIRMS["y"])) == expected
    # A file that proves the other mark is not read by the saved one.
    assert risks(model, table_of(amount=["1.234"], other=["0.5"])) == [
        model.predict_risk([[1.234]])
    ]


def test_a_frame_is_matched_by_name_and_labels_come_back(model, table_of):
    frame = pytest.importorskip("pandas").DataFrame(FIRMS)
    scores = risk.score(model, table_of(**FIRMS))
    assert risk.score(model, frame) == scores
    assert model.predict_proba(frame[["y", "z", "flag", "lev"]])[:, 1] == approx(
        scores["probability"]
    )
    assert model.predict(frame).tolist() == np.take(["good", "bad"], scores["warning"]).tolist()
    with pytest.raises(ValueError, match="lacks columns.*lev"):
        model.predict(frame.drop(columns="lev"))


@pytest.mark.parametrize("labels", [["no", "yes"], ["0", "1"], ["否", "是"], [False, True]])
def test_the_model_knows_yes(labels):
    y = np.take(labels, FIRMS["lev"] > 45)  # yes is the commoner label
    model = mr.EarlyWarningModel("logistic").fit(FIRMS["lev"][:, None], y)
    assert model.predict_risk([[99]]) > 0.9


def test_reasons_have_values_and_effects_that_add_up(model, table_of):
    scores = risk.score(model, table_of(lev=[99, 5], z=["", 0], flag=[True, False]))
    found = {scores[f"reason_{i}"][0]: scores[f"value_{i}"][0] for i in (1, 2)}
    assert found == {"lev": 99, "flag": "True"} and scores["reason_1"][1] == ""
    # An empty z is filled with its median, so the other two make up the whole difference.
    typical = model.predict_risk(model.layout_.typical[None])[0]
    difference = logit(scores["probability"][0]) - logit(typical)
    assert scores["effect_1"][0] + scores["effect_2"][0] == approx(difference, abs=0.02)


def test_an_empty_cell_is_shown_as_missing(table_of):
    z = np.where(FIRMS["y"] == "bad", "", FIRMS["z"].astype(str))
    scores = risk.score(trained(table_of(**FIRMS | {"z": z})), table_of(lev=[50], z=[""], flag=[0]))
    assert (scores["reason_1"], scores["value_1"]) == (["z"], ["missing"])


def test_a_wide_table_keeps_the_indicators_that_matter(table_of, monkeypatch):
    monkeypatch.setattr(reasons, "MAX_CANDIDATES", 4)
    noise = dict(zip("abcdefgh", np.random.default_rng(1).normal(size=(8, 300))))
    model = trained(table_of(**noise, **FIRMS))
    scores = risk.score(model, table_of(**dict.fromkeys(noise, [0]), lev=[99], z=[0], flag=[1]))
    assert {*scores["reason_1"], *scores["reason_2"]} == {"lev", "flag"}


def test_the_training_table_is_recognised_and_not_back_tested(model, table_of):
    notes = " ".join(risk.score(model, table_of(**FIRMS)).notes)
    assert (
        "300 of 300 rows have exactly the values of a training row" in notes
        and "held_out.csv" in notes
    )
    assert "No back-test" in notes


def test_next_years_table(model, table_of):
    later = firms(1)
    assert risk.score(model, table_of(**later)).shifts == {}
    later["z"] = later["z"] + 1
    scores = risk.score(model, table_of(**later))
    is_bad, warned = later["y"] == "bad", np.array(scores["warning"]) == 1
    counts = is_bad.sum(), (is_bad & warned).sum(), (~is_bad & warned).sum()
    assert "of {} risky rows it catches {}, with {} false".format(*counts) in scores.notes[-1]
    assert scores.shifts == {"z": approx(1, abs=0.35)}  # a normal shifted by d has a PSI of d²


def test_a_back_test_with_a_horizon_uses_the_later_label(table_of):
    def panel(columns):
        return table_of(f=np.arange(300) // 2, t=np.arange(300) % 2, **columns)

    model, later = trained(panel(FIRMS), group="f", time="t", horizon=1), firms(1)
    now, then = (later["y"] == "bad").reshape(-1, 2).T
    expected = (
        f"on {(~now).sum()} new rows with a label 1 period(s) later: of {(~now & then).sum()} "
    )
    assert expected in risk.score(model, panel(later)).notes[-1]


def test_a_version_1_model_scores_a_table_as_before(table_of):
    saved = Path(__file__).parent / "saved"
    model = mr.load(saved / "version1/early_warning.json")
    released = json.loads((saved / "outputs.json").read_text())["version1/early_warning.json"]
    table = table_of(listed=["no", "yes", "no"], debt=[0.5, -1.2, 2], margin=[-1, 0.3, 2])
    assert risks(model, table) == approx(np.array(released["output"])[:, 1], rel=1e-12)


def places(value, path=()):
    """The path to every value inside some JSON."""
    yield path
    if isinstance(value, dict | list):
        for key in list(value if isinstance(value, dict) else range(len(value)))[:14]:
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("field", ["platt_", "grade_edges_", "threshold_", "risky_", "layout_"])
def test_a_damaged_field_is_refused_or_harmless(model, table_of, tmp_path, field):
    whole, table = (tmp_path / "model.json").read_text(), table_of(lev=[99], z=[0], flag=[1])
    n_refused = 0
    for path in places(json.loads(whole)["model"]["fitted"][field], (field,)):
        for damage in (None, "nan", [], -7):
            document = json.loads(whole)
            parent = document["model"]["fitted"]
            for key in path[:-1]:
                parent = parent[key]
            parent[path[-1]] = damage
            (tmp_path / "damaged.json").write_text(json.dumps(document))
            try:
                scores = risk.score(mr.load(tmp_path / "damaged.json"), table)
            except ValueError:
                n_refused += 1
            else:
                assert 0 < scores["probability"][0] < 1
    assert n_refused >= 4
