"""Rows that belong together stay in one fold, and no real feature is lost on the way."""

import numpy as np
import pytest
from pytest import approx

from minirisk import RandomForestClassifier, datasets, risk
from minirisk.evaluation import cross_validate, stratified_folds
from minirisk.metrics import roc_auc_score


def with_zeros(rng, X):
    """Some columns become amounts: whole, skewed, and 0 for up to 70% of the rows."""
    for j in np.flatnonzero(rng.random(X.shape[1]) < 0.5):
        floor = np.quantile(X[:, j], rng.choice([0, 0.3, 0.7]))
        X[:, j] = np.round(np.maximum(X[:, j] - floor, 0) ** 2 * rng.choice([10, 300, 1e5]))
    return X


def nameless(rng, columns):
    """The columns in a random order, under names that say nothing; and the first one's name."""
    names = [f"v{i}" for i in rng.permutation(len(columns))]
    return dict(sorted(zip(names, columns))), names[0]


def random_panel(seed):
    rng = np.random.default_rng(seed)
    n_firms, n_columns = rng.choice([40, 100, 300]), rng.integers(2, 9)
    firm = np.arange(n_firms).repeat(rng.integers(2, rng.choice([5, 13]), n_firms))
    period = np.arange(len(firm)) - firm.searchsorted(firm)
    X = rng.normal(size=(n_firms, n_columns))[firm]
    X = with_zeros(rng, X + rng.choice([0.1, 0.5]) * rng.normal(size=X.shape)).round(4)
    ids = rng.choice(10**6, n_firms, replace=False) if seed % 3 else np.arange(n_firms)
    ids = np.char.add("k", ids.astype(str)) if seed % 2 else ids
    y = (rng.permutation(n_firms) < 0.4 * n_firms)[firm].astype(int)
    order = [np.arange(len(y)), period.argsort(kind="stable"), rng.permutation(len(y))][seed % 3]
    columns, name = nameless(rng, [c[order] for c in (ids[firm], period, *X.T)])
    return columns | {"y": y[order]}, name


def held_out_auc(study):
    folds = stratified_folds(study.y, 3, groups=study.groups, random_state=0)
    model = {"rf": RandomForestClassifier(20, random_state=0)}
    results = cross_validate(model, study.X, study.y, folds, groups=study.groups)["rf"]
    return np.mean([roc_auc_score(study.y[fold.rows], fold.probability) for fold in results])


def test_panels_of_coin_flips_score_at_chance(table_of):
    aucs = []
    for seed in range(30):
        columns, firm = random_panel(seed)
        study = risk.prepare(table_of(**columns), "y")
        assert study.group == firm
        aucs.append(held_out_auc(study))
    assert np.mean(aucs) == approx(0.5, abs=0.035)  # one AUC's standard error is about 0.07


@pytest.mark.parametrize("seed", range(40))
def test_plain_tables_lose_no_feature(table_of, seed):
    rng = np.random.default_rng([seed, 1])
    n_rows = rng.choice([60, 400, 2500])
    X = rng.normal(size=(n_rows, rng.integers(2, 8))) + rng.normal(size=(n_rows, 1))
    y = (X[:, 0] + rng.choice([0.2, 1]) * rng.normal(size=n_rows) > 1).astype(int)
    age = np.round(45 + 8 * X[:, 1])
    region = np.char.add("r", rng.integers(25, size=n_rows).astype(str))
    X = with_zeros(rng, X).round(4)
    order = [np.arange(n_rows), X[:, 0].argsort(), y.argsort(), age.argsort()][seed % 4]
    columns, _ = nameless(rng, [c[order] for c in (age, 2024 - age, region, *X.T)])
    study = risk.prepare(table_of(**columns, y=y[order]), "y")
    assert study.layout.names == list(columns) and study.group is None


rng = np.random.default_rng(0)
FIRM = np.arange(50).repeat(4)
RATIOS = dict(zip("abc", (rng.normal(size=(3, 50))[:, FIRM] + rng.normal(size=(3, 200)) / 9)))
COINS = (rng.permutation(50) < 15)[FIRM].astype(int)
NAMES = np.char.add("Firm ", FIRM.astype(str))


def keeps_firms_whole(study):
    return len(set(zip(study.groups, FIRM))) == len(set(study.groups)) == 50


def test_the_sector_is_not_taken_for_the_firm(table_of):
    study = risk.prepare(table_of(code=FIRM // 5 + 10, v=NAMES, **RATIOS, y=COINS), "y")
    assert study.group == "v" and keeps_firms_whole(study)


@pytest.mark.parametrize("name, roles", [("v", {}), ("company", {}), ("v", {"group": "v"})])
def test_a_firm_that_is_written_once(table_of, name, roles):
    table = table_of(**{name: np.where(np.arange(200) % 4, "", NAMES)}, **RATIOS, y=COINS)
    study = risk.prepare(table, "y", **roles)
    assert keeps_firms_whole(study) and study.layout.names == list("abc")
    assert study.layout.settle(table).cells(name) == NAMES.tolist()


def test_a_label_that_is_fixed_for_each_value_shows_a_firm(table_of):
    study = risk.prepare(table_of(v=NAMES, x=rng.normal(size=200), y=COINS), "y")
    assert keeps_firms_whole(study) and "--group" in study.notes[0]


def test_a_name_shows_a_firm_where_there_are_too_few_to_test(table_of):
    study = risk.prepare(table_of(**{"Company ID": FIRM // 5}, **RATIOS, y=COINS), "y")
    assert study.group == "Company ID" and study.layout.names == list("abc")


@pytest.mark.parametrize("roles", [{}, {"group": "Stkcd"}])
def test_a_firms_changing_name_is_no_feature(table_of, roles):
    y = COINS * (np.arange(200) % 4 > 1)
    short_names = np.where(y, np.char.add("ST", NAMES), NAMES)
    study = risk.prepare(table_of(Stkcd=FIRM, Short=short_names, **RATIOS, y=y), "y", **roles)
    assert study.group == "Stkcd" and "another name" in study.left_out["Short"]


def test_a_guess_can_be_undone(table_of):
    table = table_of(v=FIRM, **RATIOS, y=COINS)
    assert risk.prepare(table, "y").group == "v"
    study = risk.prepare(table, "y", numeric=["v"])
    assert study.groups is None and "v" in study.layout.names


def test_copies_share_a_fold_and_are_counted(table_of):
    X, y = datasets.load_german_credit()
    rows = np.concatenate([np.arange(1000), np.flatnonzero(y)])
    study = risk.prepare(table_of(**{f"v{j}": x for j, x in enumerate(X[rows].T)}, y=y[rows]), "y")
    assert len(set(zip(study.groups, rows))) == len(set(study.groups)) == 1000
    assert study.group is None and study.notes[-1].endswith(": 300.")
    assert held_out_auc(study) < 0.82  # split by row, it is over 0.9


@pytest.mark.parametrize("n_columns, n_values", [(2, 3), (8, 2), (5, 6)])
def test_rows_that_repeat_by_nature_split_by_row(table_of, n_columns, n_values):
    cells = np.random.default_rng(0).choice(list("uvwxyz"[:n_values]), size=(n_columns, 600))
    table = table_of(**dict(zip("abcdefgh", cells)), y=np.arange(600) % 4 == 0)
    assert risk.prepare(table, "y").groups is None


@pytest.mark.parametrize("file", ["german_credit", "vehicle0", "segment", "glass", "wine"])
def test_no_bundled_table_is_a_panel(file):
    table = risk.read_table(datasets.bundled.FOLDER / f"{file}.csv")
    target = next(name for name in ("bad", "Class", "Type") if name in table.names)
    study = risk.prepare(table, target, positive=table.cells(target)[0])
    assert study.group is None and set(study.left_out.values()) <= {"it is constant"}
