"""Check one answer, in this process: on the generated cases, then by its hand-computed test."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import cache
from io import TextIOBase
from itertools import combinations
from textwrap import indent
from types import CodeType

import numpy as np

from minirisk.course import materials
from minirisk.course.answers import Failure, Loaded, isolated
from minirisk.course.cases import cases_for
from minirisk.course.chance import JUDGES
from minirisk.course.mistakes import general_diagnosis, mistakes_of, version
from minirisk.course.results import difference
from minirisk.course.showing import has_near_twins, show
from minirisk.course.syllabus import Exercise, Week
from minirisk.textbook.cart import Split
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
        """The last call's arguments, and these results, each starting a new line."""
        exact = any(map(has_near_twins, self.arguments.values()))
        arguments = [f"{name} = {show(value, exact)}" for name, value in self.arguments.items()]
        lines = [indent(argument, "    ") for argument in arguments]
        lines += [f"{name} {show(value, exact)}" for name, value in results.items()]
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
        try:
            got = answer(*case)
        except Failure as failure:
            # Shapes that do not fit raise a ValueError, and some known mistakes end that way.
            if isinstance(failure.__context__, ValueError):
                results = list(_results(exercise, answer, cases))
                if diagnosis := _known_mistakes(exercise, cases, results, 1):
                    raise Failure(f"{diagnosis}\n{failure}") from None
            raise
        if problem := difference(_settled(exercise, case, got), _settled(exercise, case, expected)):
            details = answer.case(expected=expected, returned=got)
            diagnosis = _diagnose(answer, cases)
            if diagnosis and _look_alike(expected, got):
                details += f"\nwhere {problem}"
            raise Failure(f"{diagnosis or problem}\n{details}")


def _look_alike(expected: object, got: object) -> bool:
    """Whether their short forms hide the difference."""
    return show(expected, exact=True) == show(got, exact=True)


def _diagnose(answer: Answer, cases: list[tuple]) -> str:
    exercise = answer.exercise
    results = list(_results(exercise, answer, cases))
    return (
        _known_mistakes(exercise, cases, results, 1)
        or general_diagnosis(results, list(_results(exercise, version(exercise), cases)))
        or _known_mistakes(exercise, cases, results, 2)
    )


def _known_mistakes(exercise: Exercise, cases: list[tuple], results: list, n_mistakes: int) -> str:
    """The diagnosis of so many mistakes that, made together, give these results in every case."""
    for mistakes in combinations(mistakes_of(exercise), n_mistakes):
        theirs = _results(exercise, version(exercise, *mistakes), cases)
        if not any(map(difference, results, theirs)):
            return ". Also, ".join(mistake.diagnosis for mistake in mistakes)
    return ""


def _results(exercise: Exercise, function: Callable, cases: list[tuple]) -> Iterator[object]:
    """The result of each case, or None where the function raises an exception."""
    for case in cases:
        try:
            yield _settled(exercise, case, function(*case))
        except Exception:
            yield None


def _settled(exercise: Exercise, case: tuple, result: object) -> object:
    """The result, in the form that is compared. What its docstring leaves free is taken out."""
    match exercise.name, result:
        case "best_split", Split() as split if _sends_all_left(split, X=case[0]):
            # This threshold is wrong, however close it is to the right one.
            return Split(split.feature, np.inf, 0.0)
        case "principal_axes", (variances, np.ndarray(ndim=2) as axes) if axes.dtype.kind in "fc":
            return variances, stable_signs(axes.real)
        case "confusion_matrix", np.ndarray() as counts if counts.dtype.kind == "i":
            return counts.astype(float)  # 2.0 is a whole number too
        case "follow_label", GreyAnalysis(reference=np.ndarray(dtype=np.dtype(kind="i"))) as grey:
            return grey._replace(reference=grey.reference.astype(float))
    return result


def _sends_all_left(split: Split, X: np.ndarray) -> bool:
    try:
        return bool(X[:, split.feature].max() <= split.threshold)
    except (IndexError, TypeError, ValueError):  # the comparison will say what is wrong with it
        return False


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
