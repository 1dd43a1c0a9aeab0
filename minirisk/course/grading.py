"""Turn the verdicts on what a student handed in into marks."""

import ast
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from minirisk.course import materials
from minirisk.course.statements import statements_of
from minirisk.course.submissions import Submission, read_submission
from minirisk.course.syllabus import TIME_LIMIT, TOPICS, Exercise, exercises_of, weeks_of
from minirisk.course.worker import check_all


class Mark(NamedTuple):
    exercise: Exercise
    problem: str

    @property
    def earned(self) -> int:
        return 0 if self.problem else self.exercise.points


class Grade(NamedTuple):
    path: Path
    submission: Submission | None  # None if there was nothing to grade
    marks: list[Mark]
    note: str  # what a lecturer should look into

    @property
    def earned(self) -> int:
        return sum(mark.earned for mark in self.marks)

    @property
    def possible(self) -> int:
        return sum(mark.exercise.points for mark in self.marks)


def grade(path: Path, topics: Collection[str] = (), time_limit: float = TIME_LIMIT) -> Grade:
    """Mark these topics; by default, those that the copy was made with."""
    try:
        submission = read_submission(path, topics)
    except ValueError as error:
        marks = [Mark(exercise, "not graded") for exercise in exercises_of(topics or TOPICS)]
        return Grade(path, None, marks, str(error))
    exercises = exercises_of(topics or submission.topics)
    jobs = [(exercise, submission.sources_of(exercise)) for exercise in exercises]
    marks = list(map(Mark, exercises, check_all(jobs, time_limit)))
    notes = submission.notes + _unreadable(submission, exercises) + _copied(submission, marks)
    return Grade(path, submission, marks, "; ".join(dict.fromkeys(notes)))


def _unreadable(submission: Submission, exercises: list[Exercise]) -> list[str]:
    """The files that are missing, and each file's first syntax error."""
    notes = []
    missing = dict.fromkeys(e.file for e in exercises if not submission.sources_of(e))
    if missing:
        notes.append(f"missing: {', '.join(missing)}")
    for module in dict.fromkeys(exercise.module for exercise in exercises):
        if source := submission.modules.get(module):
            notes += [statement.error for statement in statements_of(source) if statement.error][:1]
    return notes


def _copied(submission: Submission, marks: list[Mark]) -> list[str]:
    # A one-line answer often matches the library's by chance. A whole week does not.
    passed = {mark.exercise for mark in marks if mark.earned}
    copied = [
        week.topic
        for week in weeks_of(TOPICS)
        if all(e in passed and _is_published(submission, e) for e in week.exercises)
    ]
    return [f"the published solution, word for word: {', '.join(copied)}"] if copied else []


def _is_published(submission: Submission, exercise: Exercise) -> bool:
    published = materials.definitions(materials.module_source(exercise.module))[exercise.function]
    return any(
        _code_of(statement.node) == _code_of(published)
        for source in submission.sources_of(exercise)
        for statement in statements_of(source)
        if isinstance(statement.node, ast.FunctionDef)
        and source.name_of(exercise) in statement.sets
    )


def _code_of(function: ast.FunctionDef | ast.ClassDef) -> list[str]:
    """Its body without the docstring, comments or layout."""
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return [ast.dump(statement) for statement in body]
