"""The commands `minirisk course start`, `next`, `grade` and `worksheet`.

Every minirisk command imports this file, so each handler imports what it alone needs.
"""

import argparse
import glob
import json
from pathlib import Path

from minirisk.checks import check_number
from minirisk.course.syllabus import TIME_LIMIT, TOPICS, exercises_of, find_exercise


def add_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    start = commands.add_parser("start", help="make a student's copy, with the exercises blank")
    start.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    start.add_argument("--notebooks", action="store_true", help="add a notebook for each week")
    start.set_defaults(run=_start)

    next_ = commands.add_parser("next", help="show the progress so far, and the next exercise")
    next_.add_argument("folder", type=Path, metavar="DIR", nargs="?", default=".")
    next_.add_argument("--exercise", metavar="NAME", help="skip ahead to this one")
    next_.set_defaults(run=_next)

    grade = commands.add_parser("grade", help="mark a copy; this runs its code, with no sandbox")
    handed_in = "a folder, zip or notebook for each student; several give a CSV"
    grade.add_argument("paths", metavar="DIR_OR_ZIP", nargs="+", help=handed_in)
    formats = grade.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--gradescope", action="store_true", help="print its results.json")
    grade.set_defaults(run=_grade)

    worksheet = commands.add_parser("worksheet", help="write pencil problems, and a worked key")
    worksheet.add_argument(
        "--seed", type=int, nargs="+", required=True, metavar="N", help="one for each student"
    )
    worksheet.add_argument(
        "--out", type=Path, default=".", metavar="DIR", help="default: this folder"
    )
    worksheet.set_defaults(run=_worksheet)

    for command in (start, grade):
        command.add_argument(
            "--only", nargs="+", choices=TOPICS, metavar="TOPIC", help=f"of {', '.join(TOPICS)}"
        )
    for command in (next_, grade):
        command.add_argument(
            "--timeout",
            type=float,
            default=TIME_LIMIT,
            metavar="SECONDS",
            help="for each exercise (default: %(default)g)",
        )


def _start(args: argparse.Namespace) -> None:
    from minirisk.course.student_copy import start

    topics = args.only or TOPICS
    start(args.folder, topics, args.notebooks)
    print(f"{len(exercises_of(topics))} exercises are ready in {args.folder}.")
    print("Go there, read README.md, and run: minirisk course next")


def _next(args: argparse.Namespace) -> None:
    from minirisk.course import reports
    from minirisk.course.grading import grade

    chosen = find_exercise(args.exercise) if args.exercise else None
    result = grade(args.folder, time_limit=_time_limit(args))
    if result.submission is None:
        raise ValueError(f"{args.folder.resolve()}: {result.note}")
    if chosen and chosen.week.topic not in result.submission.topics:
        raise ValueError(f"{chosen.name} is in week {chosen.week.number}, which this copy lacks")
    print(reports.progress(result, chosen))


def _grade(args: argparse.Namespace) -> None:
    from minirisk.course import reports
    from minirisk.course.grading import grade

    paths = [path for name in args.paths for path in _expand(name)]
    if args.gradescope and len(paths) > 1:
        raise ValueError(f"--gradescope marks one student at a time, but got {len(paths)}")
    grades = [grade(path, args.only or (), _time_limit(args)) for path in paths]
    if args.gradescope:
        print(json.dumps(reports.as_gradescope(grades[0]), indent=2))
    elif args.json:
        records = [reports.as_record(one) for one in grades]
        print(json.dumps(records if len(records) > 1 else records[0], indent=2))
    elif len(grades) > 1:
        print(reports.as_csv(grades), end="")
    elif grades[0].submission is None:
        raise ValueError(f"{paths[0]}: {grades[0].note}")
    else:
        print(reports.as_text(grades[0]))


def _expand(name: str) -> list[Path]:
    """Windows shells leave a pattern such as submissions/* for the program to expand."""
    matches = [] if Path(name).exists() else sorted(glob.glob(name))
    return [Path(match) for match in matches or [name]]


def _time_limit(args: argparse.Namespace) -> float:
    return check_number("--timeout", args.timeout, 3600, positive=True)


def _worksheet(args: argparse.Namespace) -> None:
    from minirisk.course.worksheet import write_worksheet

    if min(args.seed) < 0:
        raise ValueError(f"--seed must be 0 or more, not {min(args.seed)}")
    for seed in args.seed:
        sheet, key = write_worksheet(seed, args.out)
        print(f"Wrote {sheet}, and its key {key}")
