"""Jupyter notebooks: write a week as one, and read the code cells of one that is handed in."""

import ast
import json
import re
from types import ModuleType

from minirisk import textbook
from minirisk.course import materials
from minirisk.course.statements import Cell, Source, file_source, needed_by, statements_of
from minirisk.course.syllabus import TOPICS, Exercise, Week

HOW_TO = """\
## How to use this notebook

Run the next cell first. Then, for each exercise, replace the line `raise NotImplementedError`, run
that cell, and run the `check` below it. `check` tests one function as grading will, with correct
versions of all the others. So you can skip an exercise and come back to it. Earlier weeks'
functions come from the installed minirisk, and `help(...)` shows what one of them does.

You may add cells. Grading runs only your function, and the imports, helpers and constants that it
uses. Save the notebook before you hand it in.
"""


def make_notebook(week: Week) -> str:
    lesson = materials.lesson_of(week)
    cells = [("markdown", lesson.teaching), ("markdown", HOW_TO), ("code", _setup(week))]
    introduced = set()
    for exercise in week.exercises:
        if exercise.module not in introduced:
            cells.append(("markdown", _introduction(week, exercise.module)))
            introduced.add(exercise.module)
        cells += [
            ("markdown", _briefing(exercise)),
            ("code", _blank(exercise)),
            ("code", f"check({exercise.cell_name})"),
        ]
    script = lesson.script.replace("from helpers import", "from minirisk.course.in_notebook import")
    cells += [
        (
            "markdown",
            "## Run your code\n\nHere `textbook` calls the functions that you wrote above.",
        ),
        ("code", script),
        ("markdown", f"## Questions\n\n{lesson.questions}"),
        ("markdown", "*Write your answers here.*"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [_cell(number, kind, text) for number, (kind, text) in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cell(number: int, kind: str, text: str) -> dict[str, object]:
    lines = text.strip().splitlines(keepends=True)
    cell: dict[str, object] = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    return cell | {"source": lines}


def _blank(exercise: Exercise) -> str:
    head = materials.solution(exercise).head.replace(exercise.function, exercise.cell_name, 1)
    return head + materials.blank_body(exercise)


def _setup(week: Week) -> str:
    """Start the week, and import all that its functions would find in their own files."""
    lines = [
        "from collections.abc import Callable, Iterable\n",
        "import numpy as np\n",
        "from minirisk.course.in_notebook import start_week\n",
        f'check = start_week("{week.topic}", globals())\n',
    ]
    imports: dict[str, set[str]] = {}
    for module in dict.fromkeys(exercise.module for exercise in week.exercises):
        for name in _names_to_import(week, module):
            value = getattr(getattr(textbook, module), name)
            is_module = isinstance(value, ModuleType)
            home = "textbook" if is_module else getattr(value, "__module__", f"textbook.{module}")
            imports.setdefault(home.removeprefix("minirisk."), set()).add(name)
    for home, names in sorted(imports.items()):
        lines.append(f"from {home} import {', '.join(sorted(names))}")
    return "\n".join(lines)


def _names_to_import(week: Week, module: str) -> list[str]:
    """The names that the week's solutions take from this module, other than one another's."""
    source = materials.module_source(module)
    used = set()
    for exercise in week.exercises:
        if exercise.module == module:
            for node in ast.walk(materials.definitions(source)[exercise.function]):
                if isinstance(node, ast.Name):
                    used.add(node.id)
    statements = statements_of(file_source(module, source))
    defined = {name for statement in statements for name in statement.sets}
    written = {exercise.function for exercise in week.exercises}
    return sorted(used & defined - written - {"np", "Callable", "Iterable"})


def _introduction(week: Week, module: str) -> str:
    """The module's docstring, and the ready-made parts that this week's exercises need."""
    source = materials.module_source(module)
    docstring = ast.get_docstring(ast.parse(source)) or ""
    text = f"## {module}.py\n\n{docstring.partition('>>>')[0].strip()}"
    wanted = set(_names_to_import(week, module))
    given = [
        statement.text
        for statement in statements_of(file_source(module, source))
        if statement.sets & wanted and not statement.is_import
    ]
    if given:
        text += "\n\nThese are ready to use:\n\n" + _code_block(given)
    return text


def _briefing(exercise: Exercise) -> str:
    tests = file_source(exercise.week.test_file, materials.tests_of(exercise.week))
    test = [part.text for part in needed_by(exercise.test, tests) if not part.is_import]
    points = "1 point" if exercise.points == 1 else f"{exercise.points} points"
    return (
        f"### `{exercise.cell_name}` ({points})\n\nHint: {exercise.hint}\n\n"
        "<details><summary>An example, worked out by hand</summary>\n\n"
        f"{_code_block(test)}\n\n</details>"
    )


def _code_block(statements: list[str]) -> str:
    return "```python\n" + "\n\n".join(statements) + "\n```"


def read_notebook(name: str, text: str) -> tuple[str | None, Source]:
    """The notebook's topic, if it is one of the course's, and its code. A bad one: ValueError."""
    cells = []
    try:
        for number, cell in enumerate(json.loads(text)["cells"], 1):
            if cell["cell_type"] == "code":
                cells.append(Cell(f"{name}, cell {number}", "".join(cell["source"])))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{name} is not a readable notebook") from None
    # The first cell names the topic. If a student has removed that cell, the file's name does.
    code = "\n".join(cell.text for cell in cells)
    clues = re.findall(r"start_week\(\s*.(\w+)", code) + re.findall(r"week\d_([a-z]+)", name)
    topic = next((clue for clue in clues if clue in TOPICS), None)
    return topic, Source(name, tuple(cells))
