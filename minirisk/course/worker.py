"""Check answers in a second process, which a student's code may hang or kill at no cost to others.

The worker writes down each verdict as it goes. If it dies, the first answer without a verdict is to
blame, and a new worker takes over the rest.
"""

import faulthandler
import importlib.util
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from minirisk.course.answers import written_answer
from minirisk.course.checking import NOT_WRITTEN, check
from minirisk.course.materials import COURSE
from minirisk.course.statements import Source
from minirisk.course.syllabus import Exercise

JOBS, VERDICTS, ERRORS = "jobs.pickle", "verdicts.jsonl", "errors.txt"
Job = tuple[Exercise, list[Source]]


def check_all(jobs: list[Job], time_limit: float) -> list[str]:
    """What is wrong with each exercise; an empty string where nothing is."""
    if importlib.util.find_spec("pytest") is None:
        raise ValueError("the course's tests need pytest: python -m pip install pytest")
    problems: list[str] = []
    while len(problems) < len(jobs):
        problems += _run_worker(jobs[len(problems) :], time_limit)
    return problems


def verdict(exercise: Exercise, sources: list[Source]) -> str:
    """An exercise passes if it does in any of its sources. Otherwise the first attempt counts."""
    attempts = []
    for source in sources:
        problem = check(exercise, partial(written_answer, exercise, source))
        if not problem:
            return ""
        if problem != NOT_WRITTEN:
            attempts.append(f"{problem}\nin {source.name}" if len(sources) > 1 else problem)
    if attempts:
        return attempts[0]
    return NOT_WRITTEN if sources else f"{exercise.file} is missing"


def _run_worker(jobs: list[Job], time_limit: float) -> list[str]:
    search_path = [str(COURSE.parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, JOBS).write_bytes(pickle.dumps(jobs))
        with (
            open(Path(scratch, ERRORS), "w+b") as errors,
            open(Path(scratch, VERDICTS), "w+") as log,
        ):
            worker = subprocess.run(
                [sys.executable, "-m", "minirisk.course.worker", str(time_limit)],
                cwd=scratch,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            errors.seek(max(0, os.fstat(errors.fileno()).st_size - 100_000))
            last_words = errors.read().decode(errors="replace")
            lines = log.read().splitlines()
    if not lines:
        raise OSError(f"the checker did not start:\n{last_words}")
    problems = [json.loads(line) for line in lines[1:]]
    if len(problems) == len(jobs):
        return problems
    if "Timeout (" not in last_words:
        return [*problems, f"ended Python, with exit code {worker.returncode}"]
    culprit, _ = jobs[len(problems)]
    # The dump lists the running lines, innermost first.
    running = re.search(rf"line (\d+) in \w*{culprit.function}\s", last_words)
    where = f", at line {running[1]}" if running else ""
    return [*problems, f"still running after {time_limit:g} s{where}: an endless loop?"]


def _work(time_limit: float) -> None:
    importlib.import_module("pytest")  # now, rather than in the first exercise's time
    with open(VERDICTS, "a") as verdicts:
        jobs = pickle.loads(Path(JOBS).read_bytes())
        print("started", file=verdicts, flush=True)
        for exercise, sources in jobs:
            faulthandler.dump_traceback_later(time_limit, exit=True)
            print(json.dumps(verdict(exercise, sources)), file=verdicts, flush=True)


if __name__ == "__main__":
    _work(float(sys.argv[1]))
