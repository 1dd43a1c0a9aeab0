"""Progress and marks as text, JSON, CSV and Gradescope's results."""

import csv
import io
import re
import textwrap

from minirisk.course.grading import Grade, Mark
from minirisk.course.syllabus import EXERCISES, Exercise, Week
from minirisk.output.files import as_text_cell
from minirisk.output.text import format_table


def _by_week(grade: Grade) -> dict[Week, list[Mark]]:
    weeks: dict[Week, list[Mark]] = {}
    for mark in grade.marks:
        weeks.setdefault(mark.exercise.week, []).append(mark)
    return weeks


def _points(marks: list[Mark]) -> str:
    earned = sum(mark.earned for mark in marks)
    return f"{earned} of {sum(mark.exercise.points for mark in marks)}"


def progress(grade: Grade, chosen: Exercise | None) -> str:
    """How far each week has come, then the `chosen` exercise or the first that does not pass."""
    assert grade.submission
    rows, finished = [], ""
    for week, marks in _by_week(grade).items():
        n_passed = sum(not mark.problem for mark in marks)
        rows.append([week.number, week.topic, f"{n_passed} of {len(marks)}", _points(marks)])
        if n_passed == len(marks):
            in_notebook = week.topic in dict(grade.submission.notebooks)
            script = f"python {grade.path / grade.submission.root / week.script_file}"
            run = f"{script}, or the end of its notebook" if in_notebook else script
            finished = f"Week {week.number} is done. To see your code at work, run {run}"
    parts = [format_table(["week", "topic", "done", "points"], rows), finished]
    if grade.note:
        parts.append(f"Note: {grade.note}")
    for number, mark in enumerate(grade.marks, 1):
        if mark.problem and chosen in (None, mark.exercise):
            parts.append(f"Next, {number} of {len(grade.marks)}: {_briefing(grade, mark)}")
            break
    else:
        parts.append(f"{chosen.name} is done." if chosen else "All done.")
    return "\n\n".join(filter(None, parts))


def _briefing(grade: Grade, mark: Mark) -> str:
    assert grade.submission
    exercise, week = mark.exercise, mark.exercise.week
    root = grade.path / grade.submission.root
    places = []
    for source in grade.submission.sources_of(exercise):
        place = str(grade.path / source.name if grade.path.is_dir() else source.name)
        if not source.is_notebook:
            text = source.cells[0].text  # searched as text, since it may hold a syntax error
            if found := re.search(rf"(?m)^def {exercise.function}\b", text):
                place += f":{len(text[: found.end()].splitlines())}"
        places.append(place)
    return (
        f"{exercise.name} ({exercise.points} point{'s' * (exercise.points > 1)})\n"
        f"  Write  {' or '.join(places) or root / exercise.file}\n"
        f"  Read   {root / week.lesson_file}\n"
        f"  Hint   {exercise.hint}\n"
        f"  Test   pytest {root / week.test_file}::{exercise.test}\n"
        f"  Now    {textwrap.indent(mark.problem, ' ' * 9).lstrip()}"
    )


def as_text(grade: Grade) -> str:
    """A line for each exercise. Under a wrong answer comes its smallest failing case."""
    width = max(len(mark.exercise.name) for mark in grade.marks)
    lines = []
    for week, marks in _by_week(grade).items():
        lines.append(f"Week {week.number}, {week.topic}: {_points(marks)}")
        for mark in marks:
            problem = textwrap.indent(mark.problem, " " * 8).lstrip() or "passed"
            name, points = mark.exercise.name, mark.exercise.points
            lines.append(f"  {name:{width}}  {mark.earned}/{points}  {problem}")
        lines.append("")
    lines.append(f"{grade.earned} of {grade.possible} points")
    if grade.note:
        lines.append(f"Note: {grade.note}")
    return "\n".join(lines)


def as_record(grade: Grade) -> dict[str, object]:
    return {
        "folder": str(grade.path),
        "earned": grade.earned,
        "possible": grade.possible,
        "note": grade.note,
        "exercises": [
            {
                "name": mark.exercise.name,
                "topic": mark.exercise.week.topic,
                "earned": mark.earned,
                "possible": mark.exercise.points,
                "problem": mark.problem,
            }
            for mark in grade.marks
        ],
    }


def as_gradescope(grade: Grade) -> dict[str, object]:
    """The contents of Gradescope's results.json."""
    tests = []
    for week, marks in _by_week(grade).items():
        for number, mark in enumerate(marks, 1):
            tests.append(
                {
                    "name": mark.exercise.name,
                    "number": f"{week.number}.{number:02}",
                    "score": mark.earned,
                    "max_score": mark.exercise.points,
                    "output": mark.problem or "passed",
                }
            )
    return {"score": grade.earned, "output": grade.note, "tests": tests}


def as_csv(grades: list[Grade]) -> str:
    """One row for each student, and one column for each exercise that any of them was set."""
    points = [{mark.exercise.name: mark.earned for mark in grade.marks} for grade in grades]
    names = [e.name for e in EXERCISES if any(e.name in earned for earned in points)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["folder", "earned", "possible", "note", *names])
    for grade, earned in zip(grades, points):
        folder, note = as_text_cell(str(grade.path)), as_text_cell(grade.note)
        writer.writerow([folder, grade.earned, grade.possible, note, *map(earned.get, names)])
    return text.getvalue()
