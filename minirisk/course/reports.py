"""Progress and marks as text, JSON and CSV."""

import csv
import io
import re
import textwrap
from pathlib import Path
from typing import Any

from minirisk.course.grading import Grade, Mark
from minirisk.course.student_copy import read_source
from minirisk.course.syllabus import EXERCISES
from minirisk.output.files import as_text_cell
from minirisk.output.text import format_table


def progress(folder: Path, marks: list[Mark], chosen: str | None) -> str:
    """How far each topic has come, then the `chosen` exercise or the first that does not pass."""
    rows = []
    for topic in dict.fromkeys(mark.exercise.topic for mark in marks):
        passed = [not mark.problem for mark in marks if mark.exercise.topic == topic]
        rows.append([topic, f"{sum(passed)} of {len(passed)}"])
    table = format_table(["topic", "done"], rows)
    for number, mark in enumerate(marks, 1):
        if mark.problem and chosen in (None, mark.exercise.name):
            return f"{table}\n\nNext, {number} of {len(marks)}: {_briefing(folder, mark)}"
    if chosen:
        return f"{table}\n\n{chosen} is done."
    return f"{table}\n\nAll done. In {folder.resolve()}, try: python -m minirisk demo"


def _briefing(folder: Path, mark: Mark) -> str:
    exercise = mark.exercise
    # By text, since the file may hold a syntax error.
    lines = enumerate(read_source(folder, exercise).split("\n"), 1)
    line = next((n for n, text in lines if re.match(rf"def {exercise.name}\b", text)), 1)
    return (
        f"{exercise.name} ({exercise.points} points)\n"
        f"  Write  {folder / exercise.file}:{line}\n"
        f"  Read   {folder / exercise.page_file}\n"
        f"  Hint   {exercise.hint}\n"
        f"  Test   pytest {folder / exercise.test_file}::{exercise.test}\n"
        f"  Now    {textwrap.indent(mark.problem, ' ' * 9).lstrip()}"
    )


def as_text(grade: Grade) -> str:
    width = max(len(exercise.name) for exercise in EXERCISES)
    lines = [
        f"{mark.exercise.name:{width}}  {mark.earned}/{mark.exercise.points}  "
        + (mark.problem.partition("\n")[0] or "passed")
        for mark in grade.marks
    ]
    note = f"\nNote: {grade.note}" if grade.note else ""
    return "\n".join([*lines, "", f"{grade.earned} of {grade.possible} points{note}"])


def as_record(grade: Grade) -> dict[str, Any]:
    return {
        "folder": str(grade.folder),
        "earned": grade.earned,
        "possible": grade.possible,
        "note": grade.note,
        "exercises": [
            {
                "name": mark.exercise.name,
                "topic": mark.exercise.topic,
                "earned": mark.earned,
                "possible": mark.exercise.points,
                "problem": mark.problem,
            }
            for mark in grade.marks
        ],
    }


def as_csv(grades: list[Grade]) -> str:
    """One row for each folder, and one column for each exercise that any of them was set."""
    points = [{mark.exercise.name: mark.earned for mark in grade.marks} for grade in grades]
    names = [e.name for e in EXERCISES if any(e.name in earned for earned in points)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["folder", "earned", "possible", "note", *names])
    for grade, earned in zip(grades, points):
        totals = [as_text_cell(str(grade.folder)), grade.earned, grade.possible, grade.note]
        writer.writerow([*totals, *map(earned.get, names)])
    return text.getvalue()
