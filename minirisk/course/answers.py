"""Run one function of a student's among the reference versions of all the others.

Only the statements that the function needs are run. So a student's experiments, plots and other
answers neither help nor harm it.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import NamedTuple, NoReturn

from minirisk import textbook
from minirisk.course.statements import Source, needed_by
from minirisk.course.syllabus import Exercise

Namespace = dict[str, object]

LIBRARIES = ("minirisk", "sklearn", "scipy", "xgboost", "imblearn")  # they have the answers ready


class Loaded(NamedTuple):
    """A student's function, ready to call."""

    namespace: Namespace  # its globals
    name: str


class Failure(Exception):
    """What is wrong with an answer, in words for its author."""


def reference(exercise: Exercise) -> Callable:
    return getattr(getattr(textbook, exercise.module), exercise.function)


def provided_for(exercise: Exercise) -> Namespace:
    """The reference versions of all that the exercise's file, and the rest of its week, define."""
    provided: Namespace = {other.cell_name: reference(other) for other in exercise.week.exercises}
    provided |= vars(getattr(textbook, exercise.module))
    own_names = (exercise.function, exercise.cell_name)
    return {
        name: value
        for name, value in provided.items()
        if name not in own_names and not name.startswith("__")
    }


@contextmanager
def written_answer(exercise: Exercise, source: Source) -> Iterator[Loaded]:
    """The function that the source defines for this exercise."""
    provided, name = provided_for(exercise), source.name_of(exercise)
    namespace = provided | {"__name__": f"textbook.{exercise.module}", "__package__": "textbook"}
    needed = needed_by(name, source, provided)
    if needed and needed[-1].error:
        raise Failure(needed[-1].error)
    errors = [statement.error for statement in needed if statement.error]
    for statement in needed:
        earlier = namespace.get(name)
        try:
            exec(statement.code, namespace)
        except (Exception, SystemExit) as error:  # a later cell may well put this right
            place = f"{statement.place}, line {statement.node.lineno}"
            errors.append(f"{type(error).__name__} ({place}): {error}")
        namespace |= provided
        if not callable(namespace.get(name)):  # as after a trial such as `gain = gain(...)`
            namespace[name] = earlier
    if namespace.get(name) is None:
        raise Failure(errors[0] if errors else f"{source.name} does not define {name}")
    try:
        yield Loaded(namespace, name)
    except Failure as failure:
        earlier_errors = [f"Before that: {error}" for error in errors]
        raise Failure("\n".join([str(failure), *earlier_errors])) from None


@contextmanager
def live_answer(exercise: Exercise, notebook: Namespace) -> Iterator[Loaded]:
    """A running notebook's function, with the reference versions around it for the time being."""
    imports = {name: _as_in_grading(value) for name, value in notebook.items()}
    provided = {name: value for name, value in imports.items() if value is not notebook[name]}
    provided |= provided_for(exercise)
    before = {name: notebook[name] for name in provided if name in notebook}
    # A default such as `score=gini_score` was settled when the cell ran.
    function = notebook[exercise.cell_name]
    defaults = function.__defaults__ if isinstance(function, FunctionType) else None
    if defaults:
        function.__defaults__ = tuple(  # type: ignore[attr-defined]
            provided.get(getattr(default, "__name__", ""), default) for default in defaults
        )
    notebook |= provided
    try:
        yield Loaded(notebook, exercise.cell_name)
    finally:
        for name in provided:
            del notebook[name]
        notebook |= before
        if defaults:
            function.__defaults__ = defaults  # type: ignore[attr-defined]


def _as_in_grading(value: object) -> object:
    """What a notebook's global would be, if its import had run inside `isolated`."""
    origin = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    package = str(origin).partition(".")[0]
    if package in LIBRARIES:
        return _Refused(package)
    if package == "textbook" and isinstance(value, ModuleType):
        return sys.modules[value.__name__]
    return value


def replace_in(package: str, exercise: Exercise, function: Callable) -> None:
    """Put `function` in the exercise's place, in each of the package's modules that has it."""
    original = getattr(sys.modules[f"{package}.{exercise.module}"], exercise.function)
    for module in vars(sys.modules[package]).values():
        if isinstance(module, ModuleType) and vars(module).get(exercise.function) is original:
            setattr(module, exercise.function, function)


@contextmanager
def isolated(exercise: Exercise, stand_in: Callable) -> Iterator[None]:
    """`import textbook` gives the reference, but for this exercise. Libraries refuse to be used."""
    original = reference(exercise)
    hidden = _take_modules()
    package = sys.modules["textbook"] = ModuleType("textbook")
    package.__path__ = []
    for name, module in vars(textbook).items():
        if isinstance(module, ModuleType):
            sys.modules[f"textbook.{name}"] = module
            setattr(package, name, module)
    hook = _RefusingImporter()
    sys.meta_path.insert(0, hook)
    replace_in("textbook", exercise, stand_in)
    try:
        yield
    finally:
        sys.meta_path.remove(hook)
        _take_modules()
        sys.modules |= hidden
        replace_in("minirisk.textbook", exercise, original)


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in (*LIBRARIES, "textbook")]
    return {name: sys.modules.pop(name) for name in names}


class _Refused(ModuleType):
    """Stands for a library and all that is in it. Importing it is harmless, but a call fails."""

    def __getattr__(self, name: str) -> "_Refused":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        library = self.__name__.partition(".")[0]
        raise Failure(f"calls the installed {library}, which earns nothing")


class _RefusingImporter(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_library = name.partition(".")[0] in LIBRARIES
        return ModuleSpec(name, self, is_package=True) if is_library else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Refused(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
