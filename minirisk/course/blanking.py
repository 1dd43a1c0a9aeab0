"""Find a function's body by its position in the syntax tree, and take it out."""

import ast

GIVEN = "# Given: not an exercise in this copy.\n"


def find(source: str, name: str) -> ast.FunctionDef:
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return node
    raise ValueError(f"there is no function {name}")


def split_at_body(source: str, name: str) -> tuple[str, str, str]:
    """The text up to the end of the function's docstring, its body, and all that follows."""
    function, lines = find(source, name), source.splitlines(keepends=True)
    if ast.get_docstring(function) is None:
        raise ValueError(f"{name} needs a docstring to be an exercise")
    start, stop = function.body[0].end_lineno, function.end_lineno
    return "".join(lines[:start]), "".join(lines[start:stop]), "".join(lines[stop:])


def blank(source: str, name: str) -> str:
    before, _, after = split_at_body(source, name)
    return f'{before}    raise NotImplementedError("{name} is yours to write")\n{after}'


def label_as_given(source: str, name: str) -> str:
    return source.replace(f"\ndef {name}(", f"\n{GIVEN}def {name}(")


def is_given(source: str, name: str) -> bool:
    return f"{GIVEN}def {name}(" in source
