"""What the course is made from: the textbook's source, its tests, the lessons and the data."""

import ast
import csv
import io
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minirisk import datasets
from minirisk.course.syllabus import Exercise, Week

COURSE = Path(__file__).parent
TEXTBOOK = COURSE.parent / "textbook"
LESSONS = COURSE / "lessons"

# The hand-computed tests lie inside the package in a wheel, and otherwise beside it.
PACKED_TESTS = COURSE / "by_hand"
TESTS = PACKED_TESTS if PACKED_TESTS.is_dir() else COURSE.parents[1] / "tests" / "by_hand"
END_OF_TESTS = "# The library's own classes and functions."

DATA = {"german_credit": datasets.load_german_credit, "vehicle0": datasets.load_vehicle0}


@cache
def module_source(module: str) -> str:
    return (TEXTBOOK / f"{module}.py").read_text(encoding="utf-8")


class Parts(NamedTuple):
    """A module's source, cut around one function."""

    before: str
    head: str  # from `def` to the end of the docstring
    body: str
    after: str


def cut(source: str, function: str) -> Parts:
    node = definitions(source)[function]
    lines = source.splitlines(keepends=True)
    first, body, end = node.lineno - 1, node.body[0].end_lineno, node.end_lineno
    return Parts(*map("".join, [lines[:first], lines[first:body], lines[body:end], lines[end:]]))


@cache
def definitions(source: str) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    nodes = ast.parse(source).body
    return {node.name: node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}


@cache
def solution(exercise: Exercise) -> Parts:
    return cut(module_source(exercise.module), exercise.function)


def blank_body(exercise: Exercise) -> str:
    return f'    raise NotImplementedError("{exercise.function} is yours to write")\n'


def tests_of(week: Week) -> str:
    """The week's tests of the textbook, as they run in a student's copy."""
    source = (TESTS / f"test_{week.topic}.py").read_text(encoding="utf-8")
    source = source.partition(END_OF_TESTS)[0].replace("from minirisk.textbook", "from textbook")
    return re.sub(r"(?m)^(import|from) minirisk.*\n", "", source).rstrip() + "\n"


class Lesson(NamedTuple):
    """A lesson's file holds its teaching, then its closing script, then the questions on that."""

    teaching: str
    script: str
    questions: str


def lesson_of(week: Week) -> Lesson:
    text = (LESSONS / f"{week.stem}.md").read_text(encoding="utf-8")
    teaching, _, closing = text.partition("## Closing script\n\n```python\n")
    script, _, questions = closing.partition("```\n\n## Questions\n\n")
    return Lesson(teaching, script, questions)


def load(name: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """X, y and the names of X's columns, for a data set of the closing scripts."""
    dataset = DATA[name]()
    return dataset.data, dataset.target, dataset.feature_names


def as_csv(name: str) -> str:
    """The data set in numbers only, with the label last."""
    X, y, names = load(name)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*names, "label"])
    for row in np.column_stack([X, y]).tolist():
        writer.writerow([f"{value:.15g}" for value in row])
    return text.getvalue()
