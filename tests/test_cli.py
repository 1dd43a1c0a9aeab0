import csv
import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.cli import main
from minirisk.output import files
from minirisk.risk.outputs import FILES

HOSTILE = "=<script>alert(1)</script>"
QUICK = ["--compare", "cart", "--keep", "logistic", "--repeats", "1"]


def write(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return str(path)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Risk rises with the hostile column first, then with 负债率 and the mining sector."""
    folder, rng = tmp_path_factory.mktemp("run"), np.random.default_rng(0)
    x, mine = rng.normal(size=(400, 3)).round(3), rng.random(400) < 0.3
    y = 3 * x[:, 0] + 2 * x[:, 1] + 2 * mine + rng.normal(size=400) > 3.5
    rows = [
        [f"{i:06d}", *x[i], ["bank", "mine"][int(mine[i])], ["ok", "ST"][int(y[i])]]
        for i in range(400)
    ]
    table = write(
        folder / "firms.csv", [["code", HOSTILE, "负债率", "noise", "sector", "y"], *rows]
    )
    command = ["train", table, "--target", "y", "--id", "code", *QUICK, "--out", str(folder)]
    assert main([*command, "--jobs", "1"]) == 0
    return folder, command, y


def scores(capsys, folder, table):
    capsys.readouterr()
    assert main(["score", str(folder / "model.json"), str(table)]) == 0
    return list(csv.DictReader(capsys.readouterr().out.splitlines()))


def test_results_file(trained):
    folder, _, y = trained
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    assert (results["rows"], results["positives"], results["kept"]) == (400, y.sum(), "logistic")
    assert results["features"] == [HOSTILE, "负债率", "noise", "sector"]
    assert list(results["importances"]) == [HOSTILE, "负债率", "sector", "noise"]
    figures = results["models"]["logistic"]
    assert {"auc", "pr_auc", "ks", "kappa", "g_mean", "recall", "specificity", "brier"} < set(
        figures
    )
    assert figures["auc"] > 0.9 and figures["mean_probability"] == approx(y.mean(), rel=0.1)


def test_the_report_keeps_text_as_text_and_stands_alone(trained):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (lambda *tag: tags.append(tag)), texts.append
    parser.feed((trained[0] / "report.html").read_text(encoding="utf-8"))
    assert HOSTILE in texts and "负债率" in texts
    assert "svg" in dict(tags) and not {"script", "link", "img"} & set(dict(tags))


def test_scores_keep_ids_and_order(trained, capsys):
    folder, _, y = trained
    rows = scores(capsys, folder, folder / "firms.csv")
    assert [row["code"] for row in rows] == [f"{i:06d}" for i in range(400)]
    assert mr.metrics.roc_auc_score(y, [float(row["probability"]) for row in rows]) > 0.9
    assert all(
        (row["grade"] in "DE") == (row["warning"] == "1") == bool(row["reason_1"]) for row in rows
    )


def test_scoring_by_name_with_reasons_and_flags(trained, capsys, tmp_path):
    header = ["sector", "extra", "noise", "负债率", HOSTILE, "code"]
    rows = [
        ["mine", "x", 0, 1, 2, "@cmd"],
        ["farm", "x", 99, "", -1, "b"],
        ["Bank ", "", 0, 0, "-inf", "c"],
    ]
    risky, odd, infinite = scores(capsys, trained[0], write(tmp_path / "next.csv", [header, *rows]))
    assert risky["code"] == "'@cmd" and risky["reason_1"] == "'" + HOSTILE
    assert {risky["reason_2"], risky["reason_3"]} == {"负债率", "sector"} and not risky[
        "unfamiliar"
    ]
    assert odd["unfamiliar"] == "负债率; noise; sector" and odd["warning"] == "0"
    assert infinite["unfamiliar"] == "'" + HOSTILE


def test_two_jobs_write_the_same_files(trained, tmp_path):
    folder, command, _ = trained
    assert main([*command, "--jobs", "2", "--out", str(tmp_path)]) == 0
    for name in FILES:
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()


@pytest.mark.parametrize("failure, code", [(KeyboardInterrupt, 130), (OSError("disk full"), 1)])
def test_a_failed_run_leaves_earlier_outputs_whole(trained, monkeypatch, failure, code):
    folder, command, _ = trained
    before, written = {path: path.read_bytes() for path in folder.iterdir()}, []

    def fail_on_the_last_file(descriptor):
        written.append(descriptor)
        if len(written) == len(FILES):
            raise failure

    monkeypatch.setattr(files.os, "fsync", fail_on_the_last_file)
    assert main([*command, "--jobs", "1", "--seed", "9"]) == code
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "command, message",
    [
        ("train absent.csv --target y", "absent.csv: No such file"),
        ("train firms.csv --target y --horizon 1", "--horizon needs --group and --time"),
        ("train firms.csv --target y --folds 1 --jobs 1", "--folds must be"),
        ("train firms.csv --target y --group sector --jobs 1", "only 2 firm"),
        ("score results.json firms.csv", "not a minirisk model"),
        ("score model.json results.json", "results.json"),
        ("score model.json firms.csv --out firms.csv", "would overwrite an input"),
        ("score model.json firms.csv --out scores.xlsx", "use --out scores.csv"),
    ],
)
def test_errors_are_one_message(trained, monkeypatch, capsys, tmp_path, command, message):
    monkeypatch.chdir(trained[0])
    assert main(command.split() + ["--out", str(tmp_path)] * command.startswith("train")) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


def test_missing_columns_are_listed(trained, capsys, tmp_path):
    table = write(tmp_path / "few.csv", [[HOSTILE, "noise"], [1, 2]])
    assert main(["score", str(trained[0] / "model.json"), table]) == 1
    assert "needs: 负债率, sector" in capsys.readouterr().err


def test_a_copy_of_the_label_is_questioned(tmp_path, capsys):
    rows = [[i * 37 % 11 / 7, ["open", "closed"][i % 4 == 0], int(i % 4 == 0)] for i in range(80)]
    table = write(tmp_path / "t.csv", [["x", "account", "y"], *rows])
    assert main(["train", table, "--target", "y", *QUICK, "--out", str(tmp_path), "--jobs=1"]) == 0
    assert "Was 'account' really known" in capsys.readouterr().out


def test_firms_flagged_at_random_are_at_chance(tmp_path):
    panel = mr.datasets.make_company_panel(150, 50, 5, signal=0, random_state=0)
    rows = np.column_stack([panel.groups, panel.periods, panel.target, panel.data]).tolist()
    table = write(tmp_path / "panel.csv", [["f", "t", "y", *panel.feature_names], *rows])
    for roles in (["--group", "f"], [], ["--group", "f", "--time", "t"]):
        quick = ["--compare", "rf", "--keep", "logistic", "--repeats", "1", "--jobs", "1"]
        assert main(["train", table, "--target", "y", *roles, *quick, "--out", str(tmp_path)]) == 0
        results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
        # With 50 firms against 100, an AUC's standard error is about 0.05.
        assert results["group"] == "f" and results["models"]["rf"]["auc"] == approx(0.5, abs=0.15)


def test_demo(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert "bad = 1 (300 rows, 30.0%)" in capsys.readouterr().out
    models = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["models"]
    assert list(models) == list(mr.risk.RECIPES)
    assert all(
        m["auc"] > 0.65 and m["mean_probability"] == approx(0.3, rel=0.1) for m in models.values()
    )


def test_a_reader_that_leaves_early_does_not_lose_the_model(trained, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-u", "-m", "minirisk", *trained[1], "--jobs=1", "--out", tmp_path]
    done = subprocess.run(command, stdout=writing, cwd=Path(__file__).parent.parent)
    os.close(writing)
    assert done.returncode == 0 and (tmp_path / "model.json").exists()


def test_an_output_that_cannot_be_written_is_found_first(trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(mr.risk, "train", lambda *_, **__: pytest.fail("it went on to train"))
    (tmp_path / "held_out.csv").mkdir()
    assert main([*trained[1], "--out", str(tmp_path)]) == 1
    assert f"cannot write {tmp_path / 'held_out.csv'}" in capsys.readouterr().err

    def locked(path, *args, **kwargs):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(Path, "touch", locked)
    assert main([*trained[1], "--out", str(tmp_path)]) == 1
    assert "report.html: it or its folder is read-only" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="links and modes are POSIX's")
def test_a_link_and_a_private_mode_are_kept(trained, tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    folder = trained[0]
    assert main(["score", f"{folder}/model.json", f"{folder}/firms.csv", "--out", str(link)]) == 0
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and real.stat().st_size


def test_every_csv_keeps_text_as_text(trained):
    for name in ("comparison.csv", "held_out.csv", "indicators.csv"):
        rows = list(csv.reader((trained[0] / name).read_text(encoding="utf-8-sig").splitlines()))
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "@", "+"))]
    assert rows[1][0] == "'" + HOSTILE
