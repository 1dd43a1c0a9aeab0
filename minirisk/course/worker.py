"""Check answers in a second process, which a student's code may hang or kill at no cost to others.

The worker writes down each verdict as it goes. If it dies, the first answer without a verdict is to
blame, and a new worker takes over the rest.
"""

import faulthandler
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from minirisk.course.checking import check
from minirisk.course.places import ROOT
from minirisk.course.syllabus import BY_NAME, Exercise

TIME_LIMIT = 5.0  # seconds for each exercise
JOBS, VERDICTS = "jobs.json", "verdicts.jsonl"
Job = tuple[Path, Exercise]


def check_all(jobs: list[Job], time_limit: float = TIME_LIMIT) -> list[str]:
    """What is wrong with each (folder, exercise); an empty string where nothing is."""
    if importlib.util.find_spec("pytest") is None:
        raise ValueError("the course's tests need pytest: python -m pip install pytest")
    problems: list[str] = []
    while len(problems) < len(jobs):
        problems += _run_worker(jobs[len(problems) :], time_limit)
    return problems


def _run_worker(jobs: list[Job], time_limit: float) -> list[str]:
    named = [(str(folder.resolve()), exercise.name) for folder, exercise in jobs]
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, JOBS).write_text(json.dumps(named))
        worker = subprocess.run(
            [sys.executable, "-m", "minirisk.course.worker", str(time_limit)],
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": search_path, "PYTHONOPTIMIZE": ""},  # keep the asserts
            input=b"",
            capture_output=True,
        )
        if not Path(scratch, VERDICTS).exists():
            raise OSError(f"the checker did not start:\n{worker.stderr.decode(errors='replace')}")
        problems = [json.loads(line) for line in Path(scratch, VERDICTS).read_text().splitlines()]
    if len(problems) == len(jobs):
        return problems
    if b"Timeout (" in worker.stderr:
        return [*problems, f"still running after {time_limit:g} s: an endless loop?"]
    return [*problems, f"ended Python, with exit code {worker.returncode}"]


def _check_quietly(folder: Path, exercise: Exercise) -> str:
    """Drop what the answer prints, and undo what it does to warnings and NumPy's error settings."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="error", category=RuntimeWarning),
        np.errstate(),
    ):
        return check(folder, exercise)


def _work(time_limit: float) -> None:
    importlib.import_module("pytest")  # now, rather than in the first exercise's time
    with open(VERDICTS, "w") as verdicts:
        for folder, name in json.loads(Path(JOBS).read_text()):
            faulthandler.dump_traceback_later(time_limit, exit=True)
            problem = _check_quietly(Path(folder), BY_NAME[name])
            print(json.dumps(problem), file=verdicts, flush=True)


if __name__ == "__main__":
    _work(float(sys.argv[1]))
