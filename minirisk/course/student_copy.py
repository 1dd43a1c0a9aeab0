"""Make a student's copy: the textbook with its exercises blank, and each week's materials."""

import ast
import json
from collections.abc import Collection
from pathlib import Path

from minirisk.course import materials
from minirisk.course.notebooks import make_notebook
from minirisk.course.syllabus import EXERCISES, TOPICS, Exercise, Week, weeks_of
from minirisk.datasets.bundled import FOLDER
from minirisk.version import __version__

MANIFEST = "course.json"
PYTEST_INI = "[pytest]\ntestpaths = tests\npythonpath = .\naddopts = --tb=short\n"
GITIGNORE = "__pycache__/\n.pytest_cache/\n.ipynb_checkpoints/\n.venv/\n"


def start(folder: Path, topics: Collection[str] = TOPICS, notebooks: bool = False) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists and is not an empty folder; choose a new one")
    for name, text in contents(weeks_of(topics), notebooks).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def contents(weeks: list[Week], notebooks: bool) -> dict[str, str]:
    """Every file of the copy. Blanking comes before writing, so no answer touches the disk."""
    manifest = {"minirisk": __version__, "topics": [week.topic for week in weeks]}
    files = _textbook(weeks) | {
        "README.md": _guide(weeks, notebooks),
        MANIFEST: json.dumps(manifest) + "\n",
        "pytest.ini": PYTEST_INI,
        ".gitignore": GITIGNORE,
        "helpers.py": (materials.COURSE / "script_helpers.py").read_text(encoding="utf-8"),
        "data/CREDITS.md": _credits(),
    }
    for week in weeks:
        files[week.lesson_file] = _lesson(week)
        files[week.test_file] = materials.tests_of(week)
        files[week.script_file] = _script(week)
        if notebooks:
            files[week.notebook_file] = make_notebook(week)
    for name in materials.DATA:
        if any(f'"{name}"' in files[week.script_file] for week in weeks):
            files[f"data/{name}.csv"] = materials.as_csv(name)
    return files


def _textbook(weeks: list[Week]) -> dict[str, str]:
    modules = [path.stem for path in sorted(materials.TEXTBOOK.glob("*.py"))]
    files = {f"textbook/{module}.py": materials.module_source(module) for module in modules}
    for exercise in EXERCISES:
        _, head, body, _ = materials.solution(exercise)
        is_set = exercise.week in weeks
        new_body = materials.blank_body(exercise) if is_set else _borrowed_body(exercise)
        files[exercise.file] = files[exercise.file].replace(head + body, head + new_body)
    return files


def _borrowed_body(exercise: Exercise) -> str:
    """A body that calls the installed library, so that it works and yet shows no answer."""
    node = materials.definitions(materials.module_source(exercise.module))[exercise.function]
    assert isinstance(node, ast.FunctionDef)
    arguments = ", ".join(parameter.arg for parameter in node.args.args)
    return (
        f"    # Week {exercise.week.number} is not in this handout, so leave this as it is.\n"
        f"    from minirisk.textbook import {exercise.module} as installed\n\n"
        f"    return installed.{exercise.function}({arguments})\n"
    )


def _guide(weeks: list[Week], notebooks: bool) -> str:
    rows = []
    for week in weeks:
        files = list(dict.fromkeys(exercise.file for exercise in week.exercises))
        places = [week.notebook_file] if notebooks else files
        write = ", ".join(f"[{Path(place).name}]({place})" for place in places)
        points = sum(exercise.points for exercise in week.exercises)
        lesson = f"[{week.topic}]({week.lesson_file})"
        rows.append(f"| {week.number} | {lesson} | {write} | {points} |")
    extras = []
    if len(weeks) < len(TOPICS):
        extras.append("handout")
    if notebooks:
        extras.append("notebooks")
    pages = [materials.LESSONS / f"{name}.md" for name in ["guide", *extras]]
    first = weeks[0]
    return "\n".join(page.read_text(encoding="utf-8") for page in pages).format(
        weeks="\n".join(rows), week=first, exercise=first.exercises[0], version=__version__
    )


def _lesson(week: Week) -> str:
    lesson = materials.lesson_of(week)
    rows = [
        f"| `{exercise.function}` | [{exercise.module}.py](../{exercise.file}) "
        f"| {exercise.points} | {exercise.hint.replace('|', '&#124;')} |\n"
        for exercise in week.exercises
    ]
    return (
        f"{lesson.teaching}## Exercises\n\n"
        "Write them in this order. The docstring is the task. The tests in\n"
        f"[{week.test_file}](../{week.test_file}) work out an example of each by hand.\n\n"
        f"| Function | File | Points | Hint |\n|---|---|---|---|\n{''.join(rows)}\n"
        "## Run your code\n\n"
        f"When the tests pass, run [{week.script_file}](../{week.script_file}) and look at the "
        f"figure that it saves.\n\n    python {week.script_file}\n\n{lesson.questions}"
    )


def _script(week: Week) -> str:
    lesson = materials.lesson_of(week)
    return f'{lesson.script}\nprint("""\nQuestions\n\n{lesson.questions}""")\n'


def _credits() -> str:
    return (FOLDER / "CREDITS.md").read_text(encoding="utf-8") + (
        "\n## In this folder\n\n"
        "The course uses only the German credit and vehicle data. Each text column has become one\n"
        "0/1 column for each of its values. The last column is the label: 1 is a bad loan, or a\n"
        "van.\n"
    )
