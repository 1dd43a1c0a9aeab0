"""Check one answer, in this process: first its by-hand test, then the random cases."""

import linecache
import runpy
import traceback
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from minirisk.course.grafting import library_module, load_answer, standing_in
from minirisk.course.places import IS_REFERENCE, MATERIALS
from minirisk.course.syllabus import Exercise
from minirisk.textbook.pca import stable_signs

Case = tuple[tuple[Any, ...], Any]  # arguments, and what the library makes of them


class ChangedArgument(Exception):
    pass


def _call(function: Callable, *args: Any, **kwargs: Any) -> Any:
    """Call the student's function, which must leave its arrays as they were."""
    arrays = [(a, a.copy()) for a in (*args, *kwargs.values()) if isinstance(a, np.ndarray)]
    result = function(*args, **kwargs)
    if not all(agrees(*pair) for pair in arrays):
        raise ChangedArgument
    return result


def check(folder: Path, exercise: Exercise) -> str:
    """What is wrong with the student's answer: a line, then details. Empty if it is right."""
    cases, returned = _solved_cases(exercise), []

    def answer(*args: Any, **kwargs: Any) -> Any:
        returned.append(_call(function, *args, **kwargs))
        return returned[-1]

    # The stand-in goes in first, so that the student's file cannot import the library's answer.
    with standing_in(exercise, answer):
        try:
            function = load_answer(folder, exercise)
            # A fresh run of the test file, in case an earlier answer wrote into its arrays.
            runpy.run_path(str(MATERIALS / exercise.test_file))[exercise.test]()
        except BaseException as error:  # sys.exit and pytest.skip are failures too
            return _test_failure(error, returned, folder, exercise)
        problems = (_case_failure(function, case, folder, exercise) for case in cases)
        return next(filter(None, problems), "")


def _solved_cases(exercise: Exercise) -> list[Case]:
    if not IS_REFERENCE:
        return []
    from minirisk.course.random_cases import draw_cases

    reference = getattr(library_module(exercise), exercise.name)
    return [(arguments, reference(*arguments)) for arguments in draw_cases(exercise.name)]


def _test_failure(error: BaseException, returned: list, folder: Path, exercise: Exercise) -> str:
    lines = [_describe(error, folder, exercise)]
    answered = returned and not _last_frame(error, folder / exercise.file)
    if frame := _last_frame(error, MATERIALS / exercise.test_file):
        if answered and isinstance(error, AssertionError):
            lines = [f"wrong answer in {exercise.test}"]
        first = frame.lineno or 1
        lines.append(f"{exercise.test_file}:{first}")
        statement = linecache.getlines(frame.filename)[first - 1 : frame.end_lineno]
        lines += [line.rstrip() for line in statement]
    if answered:
        lines.append(f"{exercise.name} returned {returned[-1]!r}")
    return "\n".join(lines)


def _case_failure(function: Callable, case: Case, folder: Path, exercise: Exercise) -> str:
    arguments, expected = case
    try:
        got = _call(function, *deepcopy(arguments))
        if agrees(_settled(exercise, got), _settled(exercise, expected)):
            return ""
        problem = f"wrong answer in a random case\nexpected {expected!r}\nreturned {got!r}"
    except BaseException as error:
        problem = f"in a random case, {_describe(error, folder, exercise)}"
    return "\n".join([problem, "for the arguments", *map(repr, arguments)])


def _settled(exercise: Exercise, result: Any) -> Any:
    """The result, rid of what its docstring leaves free."""
    return (result[0], stable_signs(result[1])) if exercise.name == "principal_axes" else result


def agrees(got: Any, expected: Any) -> bool:
    """Whether the two have the same structure and shape and, but for rounding, the same values."""
    if got is None or expected is None:
        return got is expected
    if isinstance(expected, tuple):
        return len(got) == len(expected) and all(map(agrees, got, expected))
    if isinstance(expected, np.ndarray) and not isinstance(got, np.ndarray):
        return False
    got, expected = np.asarray(got), np.asarray(expected)
    if expected.size and expected.dtype.kind == "i" and got.dtype.kind not in "iu":
        return False
    return got.shape == expected.shape and np.allclose(got, expected, rtol=1e-6, equal_nan=True)


def _describe(error: BaseException, folder: Path, exercise: Exercise) -> str:
    if isinstance(error, ChangedArgument):
        return "changes its arguments. Make a new array, with x = x - 1 and not x -= 1"
    frame = _last_frame(error, folder / exercise.file)
    if isinstance(error, NotImplementedError) and frame and frame.name == exercise.name:
        return "not written yet"
    where = f" ({exercise.file}, line {frame.lineno})" if frame else ""
    return f"{type(error).__name__}{where}: {error}"


def _last_frame(error: BaseException, path: Path) -> traceback.FrameSummary | None:
    frames = traceback.extract_tb(error.__traceback__)
    return next((frame for frame in reversed(frames) if Path(frame.filename) == path), None)
