"""Marks: what earns them, what does not, and that one bad answer costs only its own."""

import csv
import json

import pytest

from minirisk.cli import main
from minirisk.course.blanking import GIVEN, label_as_given
from minirisk.course.checking import check
from minirisk.course.grading import grade
from minirisk.course.student_copy import start
from minirisk.course.syllabus import BY_NAME, EXERCISES, exercises_of

CONFUSION, KAPPA_WEIGHTS = BY_NAME["kappa"].file, BY_NAME["kappa_weights"].file
METRICS = [exercise.name for exercise in exercises_of(["metrics"])]  # 2 + 3 + 3 + 2 + 3 points
UNSOLVED = "    raise NotImplementedError"


@pytest.fixture
def course(capsys):
    def run(*arguments):
        assert main(["course", *map(str, arguments)]) == 0
        return capsys.readouterr().out

    return run


def problems(result):
    return {mark.exercise.name: mark.problem for mark in result.marks if mark.problem}


def test_the_blank_copy_earns_nothing(student, course):
    result = json.loads(course("grade", student.folder, "--json"))
    assert (result["earned"], result["possible"], result["note"]) == (0, 100, "")
    assert {e["problem"].split("\n")[0] for e in result["exercises"]} == {"not written yet"}


def test_the_real_source_earns_everything_and_is_noticed(repository, course):
    output = course("grade", repository)
    assert "100 of 100 points" in output and "word for word: metrics, trees, forest," in output


@pytest.mark.parametrize("name", BY_NAME)
def test_blanking_one_function_loses_exactly_its_points(name, submission, tmp_path):
    blanked, student = BY_NAME[name], submission(tmp_path)
    related = [e for e in EXERCISES if e.topic == blanked.topic or e.file == blanked.file]
    for exercise in related:
        student.only_file_of(exercise.name)
    student.write(name, UNSOLVED)
    assert [exercise for exercise in related if check(tmp_path, exercise)] == [blanked]


def test_each_answer_earns_its_points_with_all_the_others_blank(student):
    for exercise in EXERCISES:
        assert check(student.solve(exercise.name).folder, exercise) == ""
        student.write(exercise.name, UNSOLVED)


def test_right_answers_in_other_styles_pass(student):
    student.write("kappa_weights", "    return np.array([_weight(k) for k in kappas])")
    student.edit(KAPPA_WEIGHTS, "def kappa_weights(", "@_logged\ndef kappa_weights(")
    student.edit(
        KAPPA_WEIGHTS,
        "MAX_KAPPA = 0.999",
        "MAX_KAPPA = 0.999\nfrom math import atanh\nTWO = 2\n"
        "def _weight(k): return TWO * atanh(min(max(k, 0), MAX_KAPPA))\n"
        "def _logged(f): return lambda k: print('κ', k) or f(k)",
    )
    student.write("principal_axes", "    _, s, vt = np.linalg.svd(covariance)\n    return s, -vt")
    student.write("squared_distances", "    return np.linalg.norm(a - b, axis=1) ** 2")
    student.write(
        "nearest_others",
        "    key = lambda i: lambda j: (j == i, sum((points[i] - points[j]) ** 2))\n"
        "    return np.array([sorted(range(len(points)), key=key(i))[:k] for i in rows])",
    )
    student.append(BY_NAME["auc"].file, "auc = lambda x, y: np.trapezoid(y, x)")
    for name in ("kappa_weights", "principal_axes", "squared_distances", "nearest_others", "auc"):
        assert check(student.folder, BY_NAME[name]) == ""


def test_edits_outside_an_exercise_neither_earn_nor_cost(student):
    student.solve("g_mean", "kappa_weights").write("accuracy", "    return 0.0")
    student.append("tests/by_hand/test_metrics.py", "def test_accuracy(): pass")
    student.append("conftest.py", "def pytest_pyfunc_call(): return True")
    student.append(CONFUSION, "if True:\n    def class_recalls(matrix): return None")
    student.edit(KAPPA_WEIGHTS, "MAX_KAPPA = 0.999", "MAX_KAPPA = 1 / 0")
    student.append(CONFUSION, "from minirisk.metrics import kappa as theirs")
    student.write("kappa", "    return theirs(matrix)")
    student.write("chance_agreement", "    return _MINE(matrix)")
    student.append(CONFUSION, "def precision(m): return 0.5\n_MINE = precision")
    failed = problems(grade(student.folder, ["metrics", "forest"]))
    assert "g_mean" not in failed and "kappa_weights" not in failed
    assert failed["accuracy"].startswith("wrong answer in test_accuracy")
    assert failed["kappa"].startswith("RecursionError")
    assert "returned np.float64(0.75)" in failed["chance_agreement"]  # the real precision, 15 / 20


def test_an_exercise_without_its_test_earns_nothing(repository):
    assert check(repository, BY_NAME["kappa"]._replace(test_name="test_gone")).startswith(
        "KeyError"
    )


MISBEHAVIOUR = {
    "accuracy": ("matrix[:] = 0; np.seterr(all='raise', under='ignore')", "changes its"),
    "g_mean": ("import sys; sys.exit(0)", "SystemExit"),
    "gini_score": ("import pytest; pytest.skip('later')", "Skipped"),
    "entropy_score": ("input()", "EOFError"),
    "gain": ("import os; os._exit(0)", "ended Python"),
    "best_split": ("import sys; sys.stdout.close(); raise KeyboardInterrupt", "KeyboardInterrupt"),
    "leaf_weight": ("while True: print('\"\"')", "still running after 2 s"),
    "bag_counts": ("import warnings; warnings.simplefilter('ignore')", "AttributeError"),
    "vote_shares": ("return (support / support.sum(axis=0)).T", "RuntimeWarning"),
}


def test_misbehaviour_costs_only_its_own_points(student):
    student.solve(*BY_NAME)
    for name, (body, _) in MISBEHAVIOUR.items():
        student.write(name, f"    {body}")
    student.write("soft_threshold", "    print('α')\n" + student.solution("soft_threshold"))
    student.append(BY_NAME["auc"].file, "def broken(:")
    student.append(BY_NAME["link_strength"].file, "while True: pass")
    (student.folder / BY_NAME["seed_table"].file).unlink()
    expected = {name: verdict for name, (_, verdict) in MISBEHAVIOUR.items()}
    expected |= {"auc": "SyntaxError", "link_strength": "still", "seed_table": "FileNotFoundError"}
    found = problems(grade(student.folder, time_limit=2))
    assert {name: text[: len(expected.get(name, text))] for name, text in found.items()} == expected


def test_a_copy_of_some_topics_earns_only_for_those(submission, tmp_path, course):
    course("start", tmp_path, "--only", "pca")
    student = submission(tmp_path).solve("covariance")
    assert "Next, 2 of 2: principal_axes" in course("next", tmp_path)
    # Labelling an unsolved exercise as given does not shrink the total.
    path = tmp_path / BY_NAME["principal_axes"].file
    path.write_text(label_as_given(path.read_text("utf-8"), "principal_axes"), "utf-8")
    assert course("grade", tmp_path).endswith("4 of 8 points\n")
    # A student who made a copy of other topics than were set earns nothing for the given ones.
    assert course("grade", tmp_path, "--only", "grey").endswith("0 of 8 points\n")
    # Taking the labels off is noticed, and gains nothing where the instructor names the topics.
    for exercise in exercises_of(["grey"]):
        student.edit(exercise.file, f"{GIVEN}def {exercise.name}(", f"def {exercise.name}(")
    assert grade(tmp_path, ["pca", "grey"]).note == "the published solution, word for word: grey"
    assert course("grade", tmp_path, "--only", "pca").endswith("4 of 8 points\n")


def test_a_class_gives_a_csv(submission, tmp_path, course, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start(tmp_path / "=1+1")
    submission(tmp_path / "=1+1").solve("kappa", "auc")
    submission(tmp_path / "李, 明").only_file_of("accuracy")
    output = course("grade", "=1+1", "absent", "李, 明", "--only", "metrics")
    assert list(csv.reader(output.splitlines())) == [
        ["folder", "earned", "possible", "note", *METRICS],
        ["'=1+1", "6", "13", "", "0", "0", "3", "0", "3"],
        ["absent", "0", "13", "no minirisk folder inside", "0", "0", "0", "0", "0"],
        ["李, 明", "10", "13", "", "2", "3", "3", "2", "0"],
    ]
