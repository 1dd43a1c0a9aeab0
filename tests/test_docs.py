"""The code in the README and the docs runs, and their links lead somewhere.

A `pycon` block is a doctest and a `python` block is executed. A page's blocks share one namespace.
A link such as [`name`](file.py) promises that the file defines that name.
"""

import ast
import doctest
import inspect
import re
from pathlib import Path
from textwrap import indent

import matplotlib
import matplotlib.pyplot as plt
import pytest

import minirisk
from minirisk import explain

matplotlib.use("agg")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
LINK = re.compile(r"\[([^\]]*)\]\(([^)\s]+)\)")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())


def run_blocks(page):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in FENCE.finditer(text):
        margin, language, code = block.groups()
        code, line = re.sub(f"(?m)^{margin}", "", code), text.count("\n", 0, block.start(3))
        if language == "python":
            exec(compile("\n" * line + code, str(page), "exec"), namespace)
        elif language == "pycon":
            # A blank line belongs to the output, unless a prompt or the block's end follows it.
            code = re.sub(r"\n\n(?=[^\n])(?!>>>)", "\n<BLANKLINE>\n", code)
            test = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), line)
            report = []
            result = doctest.DocTestRunner(verbose=False).run(
                test, out=report.append, clear_globs=False
            )
            assert result.attempted and not result.failed, "".join(report)
            namespace = test.globs


def defined_names(file):
    """The functions, classes and constants of a Python file, and each `Class.member`."""

    def names(body):
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield node.name
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                yield from map(ast.unparse, getattr(node, "targets", None) or [node.target])
            if isinstance(node, ast.ClassDef):
                for member in names(node.body):
                    yield from (member, f"{node.name}.{member}")

    return set(names(ast.parse(file.read_text(encoding="utf-8")).body))


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for label, target in LINK.findall(prose(page)):
        if re.match(r"[a-z]+:", target):
            continue
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        name = re.fullmatch(r"`([\w.]+)(\(.*\))?`", label)
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors(file)):
            yield target
        elif name and file.suffix == ".py" and not name[1].endswith(".py"):
            is_module = name[1].split(".")[-1] in (file.stem, file.parent.name)
            if not is_module and name[1] not in defined_names(file):
                yield label


@each_page
def test_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_blocks(page)
    plt.close("all")


@each_page
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


def test_the_reference_names_every_explanation():
    page = prose(ROOT / "docs" / "explain.md")
    public = [name for name in vars(explain) if name.endswith("_text") or name.startswith("plot_")]
    assert public and [name for name in public if f"[`{name}`]" not in page] == []


def test_the_checks_catch_a_bad_page(tmp_path):
    (tmp_path / "code.py").write_text("def real(): pass")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[`real`](code.py) [`fake`](code.py) [a](gone.md) [b](#top) [c](#bottom)\n"
        "```python\nx = 1\n```\n```pycon\n>>> x + 1\n3\n```\n"
    )
    assert list(broken_links(page)) == ["`fake`", "gone.md", "#bottom"]
    with pytest.raises(AssertionError, match="Got:\n +2"):
        run_blocks(page)


def test_the_reference_names_every_public_name_and_option():
    api, commands = (prose(ROOT / "docs" / name) for name in ("api.md", "command-line.md"))
    assert [name for name in minirisk.__all__ if f"`{name}`" not in api] == ["__version__"]
    options = set(re.findall(r'"(--[\w-]+)"', (ROOT / "minirisk" / "cli.py").read_text("utf-8")))
    assert [option for option in options if option not in commands] == ["--version"]


def test_the_readme_quotes_the_textbook_exactly():
    blocks = FENCE.findall((ROOT / "README.md").read_text(encoding="utf-8"))
    (quote,) = [code for _, language, code in blocks if language == "py"]
    assert indent(quote, "    ") in inspect.getsource(minirisk.textbook.boosting.fit)
