"""Turn the verdicts on a student's folder into marks."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from minirisk.course.blanking import is_given, split_at_body
from minirisk.course.places import ROOT, require_reference
from minirisk.course.student_copy import read_source
from minirisk.course.syllabus import TOPICS, Exercise, exercises_of
from minirisk.course.worker import TIME_LIMIT, check_all


class Mark(NamedTuple):
    exercise: Exercise
    problem: str

    @property
    def earned(self) -> int:
        return 0 if self.problem else self.exercise.points


class Grade(NamedTuple):
    folder: Path
    marks: list[Mark]
    note: str  # what an instructor should look into

    @property
    def earned(self) -> int:
        return sum(mark.earned for mark in self.marks)

    @property
    def possible(self) -> int:
        return sum(mark.exercise.points for mark in self.marks)


def grade(
    folder: Path, topics: Collection[str] | None = None, time_limit: float = TIME_LIMIT
) -> Grade:
    """Mark these topics; by default, all that the copy was not given ready-made.

    A function labelled as given never earns points. It is left out of the total only if it works,
    so labelling an unsolved exercise gains nothing.
    """
    require_reference("grading")
    exercises, marks = exercises_of(topics or TOPICS), []
    problems = check_all([(folder, exercise) for exercise in exercises], time_limit)
    for exercise, problem in zip(exercises, problems):
        if problem or not is_given(read_source(folder, exercise), exercise.name):
            marks.append(Mark(exercise, problem))
        elif topics:
            marks.append(Mark(exercise, "given ready-made in this copy"))
    return Grade(folder, marks, _note(folder, {m.exercise.topic for m in marks if m.earned}))


def _note(folder: Path, topics: Collection[str]) -> str:
    if not (folder / "minirisk").is_dir():
        return "no minirisk folder inside"
    # A one-line answer often matches the library's by chance. A whole topic does not.
    copied = [
        topic
        for topic in TOPICS
        if topic in topics and all(_is_published(folder, e) for e in exercises_of([topic]))
    ]
    return f"the published solution, word for word: {', '.join(copied)}" if copied else ""


def _is_published(folder: Path, exercise: Exercise) -> bool:
    _, body, _ = split_at_body(read_source(ROOT, exercise), exercise.name)
    return body in read_source(folder, exercise)
