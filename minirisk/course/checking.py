"""Check one answer, in this process: on the generated cases, then by its hand-computed test."""

import inspect
import traceback
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import cache
from io import TextIOBase
from types import CodeType

import numpy as np

from minirisk.course import materials
from minirisk.course.answers import Failure, Loaded, isolated
from minirisk.course.cases import cases_for
from minirisk.course.chance import JUDGES
from minirisk.course.mistakes import general_diagnosis, mistakes_of, version
from minirisk.course.results import difference, show
from minirisk.course.syllabus import Exercise, Week
from minirisk.textbook.grey import GreyAnalysis
from minirisk.textbook.pca import stable_signs

NOT_WRITTEN = "not written yet"
ADVICE = {
    RecursionError: "It calls itself without end, perhaps by importing itself",
    ImportError: "Grading sees only NumPy, the standard library, the textbook and this one file",
    RuntimeWarning: "The docstring asks for no warning",
}


def check(
    exercise: Exercise,
    load: Callable[[], AbstractContextManager[Loaded]],
    interruptible: bool = False,
) -> str:
    """What is wrong with an answer: a line, then the smallest failing case. Empty if it is right.

    `load()` gives the answer. If `interruptible`, Ctrl-C stops the check.
    """
    answer = Answer(exercise, interruptible)
    try:
        with (
            redirect_stdout(_Nowhere()),
            redirect_stderr(_Nowhere()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="warn", under="ignore"),  # NumPy's defaults, and restored afterwards
            isolated(exercise, answer),
            load() as answer.loaded,
        ):
            if exercise.name in JUDGES:
                _judge(answer)
            else:
                _compare_cases(answer)
            _run_test(answer)
    except Failure as failure:
        return str(failure)
    return ""


class _Nowhere(TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class Answer:
    """The student's function. A call remembers its arguments, and may raise only a `Failure`."""

    def __init__(self, exercise: Exercise, interruptible: bool) -> None:
        self.exercise = exercise
        self.interruptible = interruptible
        self.signature = inspect.signature(version(exercise))
        self.loaded = Loaded({}, "")
        self.arguments: dict[str, object] = {}
        self.result: object = None
        self.is_running = False

    def __call__(self, *args: object, **kwargs: object) -> object:
        function: Callable = self.loaded.namespace[self.loaded.name]  # type: ignore[assignment]
        if self.is_running:  # it has called itself through its module, as in `cart.grow(...)`
            return function(*args, **kwargs)
        self.arguments = self.signature.bind(*args, **kwargs).arguments
        copies = {name: _copy(value) for name, value in self.arguments.items()}
        positional = list(copies.values())[: len(args)]
        self.is_running = True
        try:
            self.result = function(*positional, **{name: copies[name] for name in kwargs})
        except Failure:
            raise
        except BaseException as error:  # sys.exit and pytest.skip are failures too
            if self.interruptible and isinstance(error, KeyboardInterrupt):
                raise
            raise Failure(self._describe(error)) from None
        finally:
            self.is_running = False
        for name, value in self.arguments.items():
            if copies[name] is not value and difference(copies[name], value):
                advice = "Make a new array, as x = x - 1 does and x -= 1 does not"
                raise Failure(f"changes its argument {name}. {advice}\n{self.case()}")
        return self.result

    def case(self, **results: object) -> str:
        """The last call's arguments, and these results, one on each line."""
        lines = [f"    {name} = {show(value)}" for name, value in self.arguments.items()]
        lines += [f"{name} {show(value)}" for name, value in results.items()]
        return "\n".join(["for", *lines])

    def _describe(self, error: BaseException) -> str:
        frames = list(traceback.walk_tb(error.__traceback__))[1:]
        own = [n for n, (f, _) in enumerate(frames) if f.f_globals is self.loaded.namespace]
        if isinstance(error, NotImplementedError) and "yours to write" in str(error):
            return NOT_WRITTEN
        where = ""
        if own:
            frame, line = frames[own[-1]]
            where = f" in {frame.f_code.co_name}, line {line}"
            for called, _ in frames[own[-1] + 1 : own[-1] + 2]:
                if called.f_globals["__name__"].startswith("minirisk.textbook"):
                    where += f", in its call of {called.f_code.co_name} (are the arguments right?)"
        advice = [f". {text}" for kind, text in ADVICE.items() if isinstance(error, kind)]
        message = str(error).strip().partition("\n")[0][:300]
        return f"{type(error).__name__}{where}: {message}{''.join(advice)}\n{self.case()}"


def _copy(value: object) -> object:
    return deepcopy(value) if isinstance(value, np.ndarray | tuple | list) else value


def _compare_cases(answer: Answer) -> None:
    exercise = answer.exercise
    cases, solution = cases_for(exercise.name), version(exercise)
    for case in cases:
        expected = solution(*case)
        got = answer(*case)
        if problem := difference(_settled(exercise, got), _settled(exercise, expected)):
            details = answer.case(expected=expected, returned=got)
            raise Failure(f"{_diagnose(answer, cases) or problem}\n{details}")


def _diagnose(answer: Answer, cases: list[tuple]) -> str:
    exercise = answer.exercise

    def results_of(function: Callable) -> list:
        results = []
        for case in cases:
            try:
                results.append(_settled(exercise, function(*case)))
            except Exception:
                results.append(None)
        return results

    results = results_of(answer)
    for mistake in mistakes_of(exercise):
        if not difference(results, results_of(version(exercise, mistake))):
            return mistake.diagnosis
    return general_diagnosis(results, results_of(version(exercise)))


def _settled(exercise: Exercise, result: object) -> object:
    """The result, rid of what its docstring leaves free."""
    match exercise.name, result:
        case "principal_axes", (variances, np.ndarray(ndim=2) as axes) if axes.dtype.kind in "fc":
            return variances, stable_signs(axes.real)
        case "confusion_matrix", np.ndarray() as counts if counts.dtype.kind == "i":
            return counts.astype(float)  # 2.0 is a whole number too
        case "follow_label", GreyAnalysis(reference=np.ndarray(dtype=np.dtype(kind="i"))) as grey:
            return grey._replace(reference=grey.reference.astype(float))
    return result


def _judge(answer: Answer) -> None:
    try:
        JUDGES[answer.exercise.name](answer)
    except AssertionError as error:
        raise Failure(f"{error}\n{answer.case(returned=answer.result)}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        problem = general_diagnosis([answer.result], [])
        problem = problem or "the result does not have the form that the docstring gives"
        raise Failure(f"{problem}\n{answer.case(returned=answer.result)}") from None


def _run_test(answer: Answer) -> None:
    exercise = answer.exercise
    week = exercise.week
    tests: dict[str, Callable] = {}
    exec(_compiled_tests(week), tests)
    try:
        tests[exercise.test]()
    except Failure:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next(frame for frame in frames if frame.name == exercise.test)
        lines = materials.tests_of(week).split("\n")[(frame.lineno or 1) - 1 : frame.end_lineno]
        heading = f"fails {exercise.test}, at line {frame.lineno} of {week.test_file}"
        raise Failure("\n".join([heading, *lines, answer.case(returned=answer.result)])) from None


@cache
def _compiled_tests(week: Week) -> CodeType:
    return compile(materials.tests_of(week), week.test_file, "exec", optimize=0)  # keep the asserts
