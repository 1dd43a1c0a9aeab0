"""What `course start` hands out, and how it behaves in the student's hands."""

import os
import subprocess
import sys

import pytest

from minirisk.cli import main
from minirisk.course.blanking import blank
from minirisk.course.syllabus import BY_NAME, EXERCISES


def python(*arguments, cwd, installed=""):
    environment = {"PYTHONPATH": str(installed), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment["PYTEST_ADDOPTS"] = ""  # a student has none of this run's options
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_blanking_keeps_the_docstring_and_drops_the_comments():
    head, tail = 'def f(\n    x,\n):\n    """Half.\n\n    ½x\n    """\n', "\n\ndef g():\n    pass\n"
    source = f"{head}    # divide by two\n    return (\n        x / 2\n    )  # so\n{tail}"
    stub = '    raise NotImplementedError("f is yours to write")\n'
    assert blank(source, "f") == head + stub + tail


def test_the_syllabus_comes_to_100_points_and_has_its_pages(student):
    assert sum(exercise.points for exercise in EXERCISES) == 100
    assert {exercise.page_file for exercise in EXERCISES} <= files_in(student.folder)


def test_the_copy_is_the_whole_package_but_for_the_random_cases(student, repository):
    package = {name for name in files_in(repository / "minirisk") if "__pycache__" not in name}
    left_out = package - files_in(student.folder / "minirisk")
    assert {name for name in left_out if "/." not in f"/{name}"} == {"course/random_cases.py"}


def test_the_copy_holds_no_answer(student):
    names = files_in(student.folder)
    assert not [name for name in names if name.endswith(".pyc")]
    texts = {name: (student.folder / name).read_text("utf-8", "replace") for name in names}
    for exercise in EXERCISES:
        answer = student.solution(exercise.name).strip()
        assert [name for name, text in texts.items() if answer in text] == [], exercise.name


def test_start_never_overwrites(tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    for folder in (tmp_path, tmp_path / "README.md"):
        assert main(["course", "start", str(folder)]) == 1
        assert "already exists" in capsys.readouterr().err
    assert files_in(tmp_path) == {"README.md"} and (tmp_path / "README.md").read_text() == "mine"


def test_solving_in_order_passes_the_tests_in_order(student, repository):
    for k in range(len(EXERCISES) + 1):
        student.solve(*[exercise.name for exercise in EXERCISES[:k][-1:]])
        with student.imported() as load:
            files = {file: load(file) for file in {e.test_file for e in EXERCISES[: k + 1]}}
            for exercise in EXERCISES[:k]:
                files[exercise.test_file][exercise.test]()
            for exercise in EXERCISES[k : k + 1]:
                with pytest.raises(NotImplementedError, match=f"^{exercise.name} is yours"):
                    files[exercise.test_file][exercise.test]()
    for file in {exercise.file for exercise in EXERCISES}:  # the copy is now the real library
        solved, real = ((root / file).read_text("utf-8") for root in (student.folder, repository))
        assert solved.split() == real.split()


def test_plain_pytest_tests_the_students_code_though_minirisk_is_installed(student, repository):
    student.solve("accuracy")
    # -P keeps the current folder off the path, as the `pytest` command does.
    command = "-P", "-m", "pytest", "-k", "test_accuracy or test_chance_agreement"
    output = python(*command, cwd=student.folder, installed=repository).stdout
    assert "1 failed, 1 passed" in output and "chance_agreement is yours to write" in output


def test_next_shows_the_line_the_hint_and_the_failing_case(student, capsys):
    student.solve("accuracy", "chance_agreement", "auc").write("kappa", "    return 0.25")
    assert main(["course", "next", str(student.folder)]) == 0
    output, path = capsys.readouterr().out, student.folder / BY_NAME["kappa"].file
    line = int(output.split(f"{path}:")[1].split()[0])
    assert path.read_text("utf-8").split("\n")[line - 1].startswith("def kappa(")
    assert "metrics 3 of 5 trees 0 of 6" in " ".join(output.split())
    assert "Next, 3 of 33: kappa" in output and BY_NAME["kappa"].hint in output
    assert "assert metrics.kappa(MATRIX) == approx(0.4)" in output
    assert "kappa returned 0.25" in output


@pytest.mark.parametrize(
    "name, shown", [("g_mean", "Next, 4 of 33: g_mean"), ("auc", "auc is done")]
)
def test_next_can_skip_ahead(name, shown, student, capsys):
    assert main(["course", "next", str(student.solve("auc").folder), "--exercise", name]) == 0
    assert shown in capsys.readouterr().out


def test_next_works_from_inside_the_copy(student):
    student.solve("accuracy")
    output = python("-m", "minirisk", "course", "next", cwd=student.folder).stdout
    assert "Next, 2 of 33: chance_agreement" in output and "not written yet" in output


@pytest.mark.parametrize("command", ["grade", "start", "next"])
def test_a_copy_is_never_taken_for_the_reference(student, repository, command, capsys):
    with student.imported():
        from minirisk.cli import main as their_main

        assert their_main(["course", command, str(repository)]) == 1
    assert "running from a student's copy" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["next", "grade"])
def test_a_wrong_folder_and_a_missing_pytest_are_named(command, tmp_path, capsys, monkeypatch):
    assert main(["course", command, str(tmp_path)]) == 1
    assert "has no minirisk folder" in capsys.readouterr().err
    (tmp_path / "minirisk").mkdir()
    monkeypatch.setitem(sys.modules, "pytest", None)
    assert main(["course", command, str(tmp_path)]) == 1
    assert "pip install pytest" in capsys.readouterr().err
