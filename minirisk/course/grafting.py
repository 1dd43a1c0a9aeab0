"""Put one function of a student's into the running library, and take it out again."""

import ast
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from minirisk.course.places import ROOT
from minirisk.course.syllabus import Exercise


def library_module(exercise: Exercise) -> ModuleType:
    return importlib.import_module(f"minirisk.{exercise.module}")


def load_answer(folder: Path, exercise: Exercise) -> Callable[..., Any]:
    """The student's function, with all that they added to its file.

    Whatever else the library's own file defines is taken from the library, not from the student.
    """
    module, path = library_module(exercise), folder / exercise.file
    statements = ast.parse((ROOT / exercise.file).read_bytes()).body
    names = {_defined_by(statement) for statement in statements} - {exercise.name, ""}
    provided = {name: getattr(module, name) for name in [*names, "__name__", "__package__"]}
    tree = ast.parse(path.read_bytes(), path)
    tree.body = [statement for statement in tree.body if _defined_by(statement) not in names]
    namespace = {"__file__": str(path), **provided}
    exec(compile(tree, path, "exec"), namespace)
    namespace |= provided  # in case one was redefined inside an `if` or by an import
    if exercise.name not in namespace:
        raise NameError(f"{exercise.file} does not define {exercise.name}")
    return namespace[exercise.name]


def _defined_by(statement: ast.stmt) -> str:
    """The name of the function, class or constant that a statement defines, if any."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


@contextmanager
def standing_in(exercise: Exercise, function: Callable[..., Any]) -> Iterator[None]:
    """Have `function` replace the library's own, in every module that has imported it."""
    original = getattr(library_module(exercise), exercise.name)
    modules = [module for name, module in sys.modules.items() if name.startswith("minirisk")]
    users = [module for module in modules if vars(module).get(exercise.name) is original]
    for module in users:
        setattr(module, exercise.name, function)
    try:
        yield
    finally:
        for module in users:
            setattr(module, exercise.name, original)
