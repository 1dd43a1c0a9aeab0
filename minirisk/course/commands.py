"""The commands `minirisk course start`, `next` and `grade`."""

import argparse
import json
from pathlib import Path

from minirisk.checks import check_number
from minirisk.course import reports
from minirisk.course.blanking import is_given
from minirisk.course.grading import Mark, grade
from minirisk.course.places import IS_REFERENCE, ROOT, require_reference
from minirisk.course.student_copy import read_source, start
from minirisk.course.syllabus import BY_NAME, EXERCISES, TOPICS, exercises_of
from minirisk.course.worker import TIME_LIMIT, check_all


def add_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True)
    start_ = commands.add_parser("start", help="make a student's copy, with the exercises blank")
    start_.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    start_.set_defaults(run=_start)

    next_ = commands.add_parser("next", help="show the progress so far, and the next exercise")
    next_.add_argument("folder", type=Path, metavar="DIR", nargs="?", default=".")
    next_.add_argument("--exercise", choices=BY_NAME, metavar="NAME", help="skip ahead to this one")
    next_.set_defaults(run=_next)

    grade_ = commands.add_parser("grade", help="mark a copy; this runs its code, with no sandbox")
    grade_.add_argument("folders", type=Path, metavar="DIR", nargs="+", help="several give a CSV")
    grade_.add_argument("--json", action="store_true", help="print JSON, with every failing case")
    grade_.set_defaults(run=_grade)

    for command in (start_, grade_):
        command.add_argument(
            "--only", nargs="+", choices=TOPICS, metavar="TOPIC", help=f"of {', '.join(TOPICS)}"
        )
    for command in (next_, grade_):
        command.add_argument(
            "--timeout",
            type=float,
            default=TIME_LIMIT,
            metavar="SECONDS",
            help="for each exercise (default: %(default)g)",
        )


def _start(args: argparse.Namespace) -> None:
    topics = args.only or TOPICS
    start(args.folder, topics)
    print(f"{len(exercises_of(topics))} exercises are ready in {args.folder}.")
    print("Go there, read README.md, and run: minirisk course next")


def _next(args: argparse.Namespace) -> None:
    folder = _check_copy(args.folder)
    if folder.resolve() != ROOT:
        require_reference("checking another folder")
    exercises = [e for e in EXERCISES if not is_given(read_source(folder, e), e.name)]
    problems = check_all([(folder, exercise) for exercise in exercises], _time_limit(args))
    print(reports.progress(folder, list(map(Mark, exercises, problems)), args.exercise))
    if not IS_REFERENCE:
        print("\nThese are the visible tests. The installed `minirisk` also tries random cases.")


def _grade(args: argparse.Namespace) -> None:
    if len(args.folders) == 1:
        one = grade(_check_copy(args.folders[0]), args.only, _time_limit(args))
        print(json.dumps(reports.as_record(one), indent=2) if args.json else reports.as_text(one))
        return
    grades = [grade(folder, args.only, _time_limit(args)) for folder in args.folders]
    if args.json:
        print(json.dumps(list(map(reports.as_record, grades)), indent=2))
    else:
        print(reports.as_csv(grades), end="")


def _check_copy(folder: Path) -> Path:
    if not (folder / "minirisk").is_dir():
        raise ValueError(
            f"{folder.resolve()} has no minirisk folder inside. Name the folder that "
            "`minirisk course start` made"
        )
    return folder


def _time_limit(args: argparse.Namespace) -> float:
    return check_number("--timeout", args.timeout, 3600, positive=True)
