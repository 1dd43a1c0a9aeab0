"""What `course start` hands out, and how it behaves in the student's hands."""

import ast
import os
import re
import runpy
import subprocess
import sys
import warnings

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from minirisk.course import materials
from minirisk.course.syllabus import BY_NAME, EXERCISES, TOPICS, WEEKS

matplotlib.use("agg")
each_week = pytest.mark.parametrize("week", WEEKS, ids=TOPICS)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def inside(monkeypatch):
    """Work in a student's folder, so that `import textbook` is theirs."""

    def forget():
        for name in [n for n in sys.modules if n.partition(".")[0] in ("textbook", "helpers")]:
            del sys.modules[name]

    def enter(student):
        forget()
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        monkeypatch.chdir(student.folder)
        monkeypatch.syspath_prepend(student.folder)

    yield enter
    forget()
    plt.close("all")


def test_the_syllabus():
    assert len(WEEKS) == 8 and len(BY_NAME) == len(EXERCISES)
    assert sum(exercise.points for exercise in EXERCISES) == 100
    assert sum(exercise.points for exercise in EXERCISES if exercise.is_step) >= 50


def test_the_docs_have_the_week_plan(repository):
    page = (repository / "docs" / "course.md").read_text("utf-8")
    for week in WEEKS:
        points = sum(exercise.points for exercise in week.exercises)
        assert re.search(rf"^\| {week.number} \| `{week.topic}` \|.*\| {points} \|$", page, re.M)


def test_every_textbook_function_is_called_by_a_hand_computed_test():
    tests = "".join(path.read_text("utf-8") for path in materials.TESTS.glob("test_*.py"))
    untested = [
        f"{path.stem}.{name}"
        for path in materials.TEXTBOOK.glob("*.py")
        for name, node in materials.definitions(materials.module_source(path.stem)).items()
        if isinstance(node, ast.FunctionDef) and f"{path.stem}.{name}(" not in tests
    ]
    assert untested == []


def test_a_solved_copy_is_the_textbook(student):
    student.solve(*BY_NAME)
    for path in materials.TEXTBOOK.glob("*.py"):
        assert student.read(f"textbook/{path.name}") == path.read_text("utf-8")


@pytest.mark.parametrize("topics", [(), ("metrics",), ("papers",)])
def test_a_copy_holds_no_answer(topics, new_student):
    student = new_student(*topics, notebooks=True)
    names = files_in(student.folder)
    everything = "".join(student.read(name) for name in names if not name.endswith(".csv"))
    assert not [name for name in names if name.endswith(".pyc")]
    for exercise in EXERCISES:
        lines = [
            line.partition("  #")[0].strip()
            for line in materials.solution(exercise).body.split("\n")
        ]
        longest = max((line for line in lines if not line.startswith(("#", "def "))), key=len)
        assert longest not in everything, exercise.name


def test_every_link_leads_somewhere(new_student):
    for student in (new_student(), new_student("pca", folder="handout", notebooks=True)):
        for page in student.folder.rglob("*.md"):
            targets = re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8"))
            assert targets or page.name == "CREDITS.md"
            assert [target for target in targets if not (page.parent / target).exists()] == []


def test_start_writes_the_copy_and_never_overwrites(tmp_path, course):
    assert "8 exercises are ready" in course("start", tmp_path, "--only", "pca")
    names = files_in(tmp_path)
    assert {"textbook/pca.py", "tests/test_pca.py", "data/vehicle0.csv", "week5_pca.py"} <= names
    assert "Turing Institute" in (tmp_path / "data" / "CREDITS.md").read_text("utf-8")
    (tmp_path / "README.md").write_text("mine")
    for folder in (tmp_path, tmp_path / "README.md"):
        assert "already exists" in course("start", folder, exit_code=1)
    assert files_in(tmp_path) == names and (tmp_path / "README.md").read_text() == "mine"


def test_solving_in_order_passes_the_tests_in_order(student, inside):
    inside(student)
    import textbook

    tests = {week: runpy.run_path(week.test_file) for week in WEEKS}
    for exercise in EXERCISES:
        test = tests[exercise.week][exercise.test]
        with pytest.raises(NotImplementedError, match=f"^{exercise.function} is yours"):
            test()
        # Write the answer into the function that is already imported.
        module = getattr(textbook, exercise.module)
        _, head, body, _ = materials.solution(exercise)
        exec(head + body, vars(module), written := {})
        getattr(module, exercise.function).__code__ = written[exercise.function].__code__
        test()


def test_a_copy_needs_no_minirisk(student):
    student.solve(*[exercise.name for exercise in WEEKS[0].exercises])
    (student.folder / "minirisk.py").write_text("raise ImportError('not installed')")
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    environment |= {"MPLBACKEND": "agg", "PYTHONIOENCODING": "ascii"}  # so any console can show it

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=student.folder, env=environment, capture_output=True)

    # -P keeps the current folder off the path, as the `pytest` command does.
    output = python("-P", "-m", "pytest", "-k", "metrics or gini").stdout
    assert b"1 failed, 11 passed" in output and b"gini_score is yours to write" in output
    assert b"a long loan: AUC 0.629" in python("week1_metrics.py").stdout


@each_week
def test_a_handout_works_with_only_its_own_week_solved(week, new_student, inside, capsys):
    student = new_student(week.topic).solve(*[exercise.name for exercise in week.exercises])
    script = re.sub(r"(?m)^(N_TREES|N_ROUNDS) = \d+", r"\1 = 2", student.read(week.script_file))
    inside(student)
    for name, test in runpy.run_path(week.test_file).items():
        if name.startswith("test_"):
            test()
    with warnings.catch_warnings(action="error", category=UserWarning):
        exec(script, variables := {})
    output = capsys.readouterr().out
    assert (student.folder / "figures" / f"{week.stem}.png").stat().st_size > 10_000
    assert output.isascii() and "nan" not in output.split() and "\n3. " in output
    # In a notebook, the script must not overwrite the student's functions.
    assert not variables.keys() & {exercise.cell_name for exercise in week.exercises}


def test_a_closing_script_runs_the_students_code(new_student, inside):
    inside(new_student("trees"))
    with pytest.raises(NotImplementedError, match="fit is yours"):
        runpy.run_path("week2_trees.py")


def test_the_data_is_the_bundled_data(student, inside):
    inside(student)
    import helpers

    for name in materials.DATA:
        assert all(map(np.array_equal, helpers.load(name), materials.load(name)))


def test_other_commands_do_not_pay_for_the_course(repository):
    code = "import sys, minirisk.cli; print(*sorted(m for m in sys.modules if '.course.' in m))"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=repository, text=True)
    assert loaded.split() == ["minirisk.course.commands", "minirisk.course.syllabus"]
