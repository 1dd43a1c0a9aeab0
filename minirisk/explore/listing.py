"""A textbook function's own source as HTML, with a step's values under the lines that give them."""

import inspect
import keyword
import re

from minirisk.explore.steps import Code
from minirisk.output.html import Html, join, tag

TOKEN = re.compile(r'(#.*|"[^"]*"|\b\d[\d_.]*(?:e-?\d+)?|\w+)')
FULL_LINE = 80  # a docstring line this long was broken only for its length


def listing(code: Code) -> Html:
    """A note goes under the first line of code that holds its piece."""
    waiting = dict(code.notes)
    parts = []
    for line, is_docstring in source_lines(inspect.getsource(code.function)):
        text = line.lstrip()
        indent = f"--indent:{len(line) - len(text)}"
        if is_docstring:
            parts.append(tag("div", text, class_="doc", style=indent))
            continue
        notes = [waiting.pop(piece) for piece in list(waiting) if piece in line]
        if notes:
            values = (tag("samp", note) for note in notes if note)
            parts.append(tag("div", _coloured(text), *values, class_="lit", style=indent))
        else:
            parts.append(tag("div", _coloured(text), style=indent))
    file = code.function.__module__.rpartition(".")[2]
    heading = tag("h4", f"textbook/{file}.py: {code.function.__name__}")
    return tag("div", heading, tag("code", *parts))


def source_lines(source: str) -> list[tuple[str, bool]]:
    """Each line, and whether it is in a docstring. There, a paragraph becomes one line to wrap."""
    lines: list[tuple[str, bool]] = []
    in_docstring = False
    previous = ""
    for line in source.splitlines():
        if in_docstring and len(previous) >= FULL_LINE and line.strip(' "') and _is_prose(line):
            lines[-1] = (f"{lines[-1][0]} {line.strip()}", True)
        else:
            lines.append((line, in_docstring or '"""' in line))
        if line.count('"""') == 1:
            in_docstring = not in_docstring
        previous = line
    return lines


def _is_prose(line: str) -> bool:
    """A formula is set apart from its remarks by a wide gap."""
    return "    " not in line.strip()


def _coloured(line: str) -> Html:
    parts: list[str] = []
    for token in TOKEN.split(line):
        if token.startswith("#"):
            parts.append(tag("i", token))
        elif keyword.iskeyword(token):
            parts.append(tag("b", token))
        elif token.startswith('"') or token[:1].isdigit():
            parts.append(tag("var", token))
        else:
            parts.append(token)
    return join(parts)
