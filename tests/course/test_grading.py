"""Marks: what earns them, what does not, and that one bad answer costs only its own."""

import csv
import sys

import pytest

from minirisk.course.grading import grade
from minirisk.course.syllabus import BY_NAME, EXERCISES, exercises_of

METRICS = [exercise.name for exercise in exercises_of(["metrics"])]


def problems(result):
    return {mark.exercise.name: mark.problem for mark in result.marks if mark.problem}


def test_the_blank_copy_earns_nothing(student, course):
    result = course("grade", student.folder, "--json")
    assert list(result) == ["folder", "earned", "possible", "note", "exercises"]
    assert (result["earned"], result["possible"], result["note"]) == (0, 100, "")
    assert result["exercises"][3] == {
        "name": "kappa",
        "topic": "metrics",
        "earned": 0,
        "possible": 1,
        "problem": "not written yet",
    }
    assert {exercise["problem"] for exercise in result["exercises"]} == {"not written yet"}


def test_the_real_source_earns_everything_and_is_noticed(repository, course):
    output = course("grade", repository / "minirisk")
    assert "100 of 100 points" in output and "word for word: metrics, trees, forest," in output


def test_each_answer_earns_its_points_with_all_the_others_wrong(student):
    for exercise in EXERCISES:
        student.write(exercise.name, "    return 1 / 0")
    for exercise in EXERCISES:
        assert student.solve(exercise.name).problem(exercise.name) == ""
        student.write(exercise.name, "    return 1 / 0")


def test_helpers_imports_constants_and_decorators_are_used(student):
    student.write("kappa_weights", "    return np.array([_weight(k) for k in kappas])")
    student.edit("textbook/forest.py", "def kappa_weights(", "@_logged\ndef kappa_weights(")
    additions = (
        "from math import *\nimport minirisk\nFACTORS = {}\nFACTORS['atanh'] = 2\n"
        "def _weight(k): return FACTORS['atanh'] * atanh(min(max(k, 0), MAX_KAPPA))\n"
        "def _logged(f): return lambda k: print('κ', k) or f(k)\n"
    )
    student.edit("textbook/forest.py", "\nclass Forest", f"{additions}\nclass Forest")
    assert student.problem("kappa_weights") == ""


def test_edits_outside_an_exercise_neither_earn_nor_cost(student):
    student.solve("kappa_weights", "forest.predict_proba", "out_of_bag_kappa")
    student.edit("textbook/forest.py", "MAX_KAPPA = 0.999", "MAX_KAPPA = 1 / 0")
    student.append("textbook/forest.py", "if True:\n    def tree_votes(tree, X): return None")
    student.append("textbook/forest.py", "print(fit(X, y))\nwhile True: pass")
    student.append("textbook/forest.py", "kappa_weights = kappa_weights(np.zeros(2))")
    for name in ("kappa_weights", "forest.predict_proba", "out_of_bag_kappa"):
        assert student.problem(name) == ""


def test_a_helper_in_another_file_is_explained(student):
    student.write("kappa", "    from . import mine\n    return mine.kappa(matrix)")
    assert "Grading sees only NumPy" in student.problem("kappa")


MISBEHAVIOUR = {
    "confusion_matrix": ("import warnings; warnings.simplefilter('error')", "returns None"),
    "accuracy": ("matrix[:] = 0; np.seterr(all='raise')", "changes its argument matrix"),
    "chance_agreement": ("import sys; sys.exit(0)", "SystemExit"),
    "kappa": ("import pytest; pytest.skip('later')", "Skipped"),
    "class_recalls": ("input()", "EOFError"),
    "g_mean": ("import os; os._exit(0)", "ended Python"),
    "gini_score": ("import sys; sys.stdout.close(); raise KeyboardInterrupt", "KeyboardInterrupt"),
    "gain": ("while True: print('\"\"')", "still running after 1.5 s, at line "),
    "find_leaf": (
        "return type('Odd', (), {'__repr__': lambda self: 1 / 0})()",
        "the result should",
    ),
    "grow": ("return (", "SyntaxError (textbook/cart.py, line "),
}


def test_misbehaviour_costs_only_its_own_points(student):
    student.solve(*BY_NAME)
    for name, (body, _) in MISBEHAVIOUR.items():
        student.write(name, f"    {body}")
    (student.folder / "textbook" / "scaling.py").unlink()
    result = grade(student.folder, ["metrics", "trees", "pca"], time_limit=1.5)
    expected = {name: verdict for name, (_, verdict) in MISBEHAVIOUR.items()}
    expected["standardise"] = "textbook/scaling.py is missing"
    found = problems(result)
    assert {name: text[: len(expected.get(name, text))] for name, text in found.items()} == expected
    assert result.note.startswith("missing: textbook/scaling.py; SyntaxError (textbook/cart.py")


def test_a_handout_earns_only_for_its_own_week(new_student, course):
    student = new_student("pca").solve("covariance")
    assert course("grade", student.folder).endswith("1 of 10 points\n")
    assert student.problem("min_max") == "calls the installed minirisk, which earns nothing"
    assert course("grade", student.folder, "--only", "grey").endswith("0 of 7 points\n")


def test_next_and_grade_show_the_same_failing_case(new_student, course):
    student = new_student("metrics", "trees").solve(*METRICS[:3], "roc_auc")
    student.write("kappa", "    return 0.25")
    output, path = course("next", student.folder), student.folder / "textbook" / "metrics.py"
    line = int(output.split(f"{path}:")[1].split()[0])
    assert student.read(path).split("\n")[line - 1].startswith("def kappa(")
    assert "1 metrics 4 of 9 4 of 10 2 trees 0 of 10 0 of 16" in " ".join(output.split())
    assert "Next, 4 of 19: kappa (1 point)" in output and BY_NAME["kappa"].hint in output
    case = " ".join(output.partition("Now")[2].split())
    assert case.startswith("the result is wrong for matrix = np.array([[")
    assert case.endswith("returned 0.25")
    assert case in " ".join(course("grade", student.folder).split())


def test_next_skips_ahead_and_points_to_the_closing_script(new_student, course):
    folder = new_student("metrics", "trees").solve(*METRICS).folder
    output = course("next", folder, "--exercise", "cart.fit")
    assert "Next, 15 of 19: cart.fit" in output and "week1_metrics.py" in output
    assert "kappa is done" in course("next", folder, "--exercise", "kappa")
    assert "did you mean roc_auc or" in course("next", folder, "--exercise", "auc", exit_code=1)


def test_a_class_gives_a_csv(new_student, tmp_path, course, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new_student("metrics", folder="=1+1").solve("kappa", "roc_curve")
    new_student("metrics", folder="class/李, 明").solve("accuracy")
    (tmp_path / "class" / "broken.zip").write_text("not a zip")
    output = course("grade", "=1+1", "absent", "class/*", "--only", "metrics")
    assert list(csv.reader(output.replace("\\", "/").splitlines())) == [
        ["folder", "earned", "possible", "note", *METRICS],
        ["'=1+1", "3", "10", "", *"000100200"],
        ["absent", "0", "10", "there is no such file or folder", *"000000000"],
        [
            "class/broken.zip",
            "0",
            "10",
            "broken.zip is damaged, or is not a zip file",
            *"000000000",
        ],
        ["class/李, 明", "1", "10", "", *"010000000"],
    ]


def test_gradescope(new_student, tmp_path, course):
    student = new_student("metrics").solve("roc_curve")
    results = course("grade", student.folder, "--gradescope")
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 2
    assert results["tests"][6] == {
        "name": "roc_curve",
        "number": "1.07",
        "score": 2,
        "max_score": 2,
        "output": "passed",
    }
    # With nothing to grade, the student must still get results, which say why.
    results = course("grade", student.folder / "data", "--gradescope", "--only", "metrics")
    assert results["score"] == 0 and "no textbook folder" in results["output"]
    assert "one student at a time" in course("grade", "a", "b", "--gradescope", exit_code=1)


@pytest.mark.parametrize("command", ["next", "grade"])
def test_a_wrong_folder_and_a_missing_pytest_are_named(command, student, course, monkeypatch):
    assert "holds no textbook folder" in course(command, student.folder / "data", exit_code=1)
    assert "--timeout must be" in course(command, student.folder, "--timeout", 0, exit_code=1)
    monkeypatch.setitem(sys.modules, "pytest", None)
    assert "pip install pytest" in course(command, student.folder, exit_code=1)
