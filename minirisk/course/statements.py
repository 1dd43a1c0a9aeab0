"""Read a student's file or notebook as statements, and find those that one function needs."""

import __future__

import ast
import dis
import re
import warnings
from collections.abc import Collection, Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from minirisk.course.syllabus import Exercise

# With this flag, annotations are never evaluated, so they cannot fail.
FLAGS = __future__.annotations.compiler_flag


class Cell(NamedTuple):
    place: str  # such as "textbook/cart.py" or "week2_trees.ipynb, cell 9"
    text: str


class Source(NamedTuple):
    """A notebook's code cells, or a file as one cell."""

    name: str
    cells: tuple[Cell, ...]

    @property
    def is_notebook(self) -> bool:
        return self.name.endswith(".ipynb")

    def name_of(self, exercise: Exercise) -> str:
        return exercise.cell_name if self.is_notebook else exercise.function


def file_source(name: str, text: str) -> Source:
    return Source(name, (Cell(name, text),))


class Statement(NamedTuple):
    place: str
    text: str
    node: ast.stmt
    code: CodeType
    sets: set[str]  # global names
    uses: set[str]
    error: str = ""  # for text that is not valid Python; its node and code then do nothing

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


@lru_cache(maxsize=64)
def statements_of(source: Source) -> list[Statement]:
    """The top-level statements. A syntax error spoils only the definition that it is in."""
    statements = []
    for place, text in source.cells:
        found = _read(place, text)
        if source.is_notebook and found and found[0].error:
            text = re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", text)  # Jupyter's own commands
            found = _read(place, text)
        if found and found[0].error:
            found, n_lines = [], 0
            for part in re.split(r"(?<=\n\n)(?=def |class |@)", text):
                found += _read(place, "\n" * n_lines + part)
                n_lines += part.count("\n")
        statements += found
    return statements


def _read(place: str, text: str) -> list[Statement]:
    try:
        with warnings.catch_warnings(action="ignore"):
            lines = text.split("\n")
            return [_statement(place, lines, node) for node in ast.parse(text).body]
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        message = f"{type(error).__name__} ({place}{line}): {getattr(error, 'msg', error)}"
        functions = set(re.findall(r"(?m)^def (\w+)", text))
        nothing = compile("", place, "exec")
        return [Statement(place, text, ast.Pass(), nothing, functions, set(), message)]


def _statement(place: str, lines: list[str], node: ast.stmt) -> Statement:
    code = compile(ast.Module([node], []), place, "exec", FLAGS)
    uses = set()
    for inner in _code_within(code):
        uses |= _names(inner, "LOAD_NAME", "LOAD_GLOBAL")
    first = node.lineno - 1
    while first > 0 and lines[first - 1].startswith("#"):  # the comment above belongs to it
        first -= 1
    text = "\n".join(lines[first : node.end_lineno])
    return Statement(place, text, node, code, _names(code, "STORE_NAME", "STORE_GLOBAL"), uses)


def _names(code: CodeType, *operations: str) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname in operations}


def _code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_within(constant)


def needed_by(function: str, source: Source, provided: Collection[str] = ()) -> list[Statement]:
    """The statements that define the function, and in turn those that define what these use."""
    statements = statements_of(source)
    imported = {name for statement in statements if statement.is_import for name in statement.sets}
    # `TABLE[0] = 1` is a part of TABLE's definition, but `cart.fit(X, y)` is no part of cart's.
    defines = [part.sets | (_changed_by(part.node) - imported) for part in statements]
    wanted = {function, "*"}
    while True:
        needed = [statement for statement, names in zip(statements, defines) if names & wanted]
        used = {name for statement in needed for name in statement.uses if name not in provided}
        if used <= wanted:
            return needed
        wanted |= used


def _changed_by(statement: ast.stmt) -> set[str]:
    """The variables whose contents a statement may change. A star import may change any: "*"."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.alias(name="*"):
                names.add("*")
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                names.add(name)
    return names
