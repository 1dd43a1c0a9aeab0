"""The notebooks: their `check`, their closing script, and grading them."""

import json
import sys

import pytest

from minirisk.course import materials
from minirisk.course.notebooks import make_notebook
from minirisk.course.submissions import read_submission
from minirisk.course.syllabus import BY_NAME, TOPICS, WEEKS
from minirisk.course.worker import verdict


def code_cell(text):
    return {"cell_type": "code", "metadata": {}, "outputs": [], "source": text}


def notebook_of(week, solved=True):
    notebook = json.loads(make_notebook(week))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
        for exercise in week.exercises if solved else []:
            if cell["source"].startswith(f"def {exercise.cell_name}("):
                blank, body = materials.blank_body(exercise), materials.solution(exercise).body
                cell["source"] = cell["source"].replace(blank.rstrip(), body)
    return notebook


def run_exercises(notebook):
    """Run the cells before the closing script. Return the globals, and what each check said."""
    variables, verdicts = {"__name__": "__main__"}, []
    for text in [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"][:-1]:
        if text.startswith("check("):
            verdicts.append(eval(text, variables))
        else:
            exec(text, variables)
    return variables, verdicts


@pytest.fixture(autouse=True)
def forget_the_notebooks_textbook():
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "textbook"]:
        del sys.modules[name]


@pytest.mark.parametrize("week", WEEKS, ids=TOPICS)
def test_blank_cells_fail_and_solved_cells_pass(week):
    _, verdicts = run_exercises(notebook_of(week, solved=False))
    assert verdicts == [f"{e.cell_name}  0/{e.points}  not written yet" for e in week.exercises]
    _, verdicts = run_exercises(notebook_of(week))
    assert verdicts == [f"{e.cell_name}  {e.points}/{e.points}  passed" for e in week.exercises]
    # With no check to supply them, the first cell has imported all the names that answers need.
    exec(materials.tests_of(week), tests := {})
    for exercise in week.exercises:
        tests[exercise.test]()


def test_check_is_as_fair_as_grading_and_the_script_gets_the_students_code():
    variables, _ = run_exercises(notebook_of(WEEKS[1]))
    exec("def gini_score(counts): return 0 * counts[0]", variables)
    exec("".join(materials.solution(BY_NAME["cart.fit"])[1:3]), variables)
    assert eval("check(fit)", variables).endswith("passed")
    assert "the result is wrong\nfor\n" in eval("check(gini_score)", variables)
    exec("from textbook import cart", variables)
    assert eval("cart.gini_score(np.ones(2))", variables) == 0
    exec("import minirisk\ndef gain(*args): return minirisk.textbook.cart.gain(*args)", variables)
    assert "calls the installed minirisk" in eval("check(gain)", variables)
    with pytest.raises(ValueError, match="one of this week's functions"):
        eval("check('gain')", variables)
    exec("def gain(*args): raise KeyboardInterrupt", variables)
    with pytest.raises(KeyboardInterrupt):
        eval("check(gain)", variables)


def test_notebooks_are_graded_beside_the_files(new_student, course):
    student = new_student("metrics", "sampling", notebooks=True).solve("kappa")
    (student.folder / WEEKS[5].notebook_file).write_text(json.dumps(notebook_of(WEEKS[5])))
    (student.folder / WEEKS[0].notebook_file).write_text('{"cells": [{"cell_type": "co')
    result = course("grade", student.folder, "--json")
    assert (result["earned"], result["possible"]) == (1 + 17, 10 + 17)
    assert result["note"].startswith("notebooks/week1_metrics.ipynb is not a readable notebook; ")


def test_a_messy_notebook_is_graded_by_itself(tmp_path):
    notebook = notebook_of(WEEKS[0])
    notebook["cells"] += [
        code_cell("import nupmy as math"),
        code_cell("%%time\n!echo no\nimport math\ndef g_mean(m):\n    return ROOT(m)"),
        code_cell(["def ROOT(m):\n", "    return math.sqrt(class_recalls(m).prod())"]),
        code_cell("this is not Python"),
        code_cell("while True: pass"),
        code_cell("kappa = kappa(np.eye(2))"),
        code_cell("def accuracy(matrix): np.trace(matrix) / matrix.sum()"),
    ]
    (tmp_path / "Copy of homework.ipynb").write_text(json.dumps(notebook))
    submission = read_submission(tmp_path / "Copy of homework.ipynb")
    assert submission.topics == ["metrics"]
    problems = {e.name: verdict(e, submission.sources_of(e)) for e in WEEKS[0].exercises}
    assert problems.pop("accuracy").startswith("returns None") and not any(problems.values())


@pytest.mark.parametrize(
    "text", ["", "[]", '{"cells": 1}', '{"cells": [{"source": 2}]}', "[" * 9999]
)
def test_a_bad_notebook_gets_a_note(text, tmp_path):
    (tmp_path / "week1_metrics.ipynb").write_text(text)
    with pytest.raises(ValueError, match="week1_metrics.ipynb is not a readable notebook"):
        read_submission(tmp_path)


def test_a_notebook_runs_in_a_real_kernel(tmp_path, repository, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    monkeypatch.setenv("PYTHONPATH", str(repository))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.from_dict(notebook_of(WEEKS[0]))
    nbformat.validate(notebook)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert sum(data.get("text/plain", "").endswith("passed") for data in shown) == 9
    assert any("image/png" in data for data in shown)
