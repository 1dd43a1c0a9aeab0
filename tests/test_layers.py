"""What the package imports: only the layers below, NumPy and the standard library."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import minirisk as mr

PACKAGE = Path(mr.__file__).parent
LAYERS = [
    *("version", "textbook", "engine", "output", "checks", "metrics", "tables", "estimators"),
    *("datasets", "evaluation", "explain", "risk", "explore", "course", "cli"),
    *("__main__", "__init__"),
]
# Each may be imported only inside a function, and only in these places.
LAZY = {
    "matplotlib": ("explain/", "explore/pictures.py", "explore/steps.py"),
    "sklearn": ("estimators/base.py",),
    "python_calamine": ("tables/workbooks.py",),
    "pytest": ("course/",),
}


def imports_of(file):
    """Each imported name, and whether importing the file imports it."""
    tree = ast.parse(file.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name, node in tree.body) for alias in node.names)


@pytest.mark.parametrize("file", [p.relative_to(PACKAGE).as_posix() for p in PACKAGE.rglob("*.py")])
def test_imports_point_one_way(file):
    allowed = LAYERS[: LAYERS.index(file.split("/")[0].removesuffix(".py")) + 1]
    for name, at_once in imports_of(PACKAGE / file):
        top, *rest = name.split(".")
        if top == "minirisk":
            assert rest and rest[0] in allowed, name
        elif top != "numpy" and top not in sys.stdlib_module_names:
            assert not at_once and file.startswith(LAZY.get(top, ())), name


def test_importing_loads_numpy_alone():
    code = (
        "import sys; before = set(sys.modules); import minirisk.cli, minirisk.explain;"
        "import minirisk.explore.command;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True)
    others = {name for name in loaded.split() if not name.startswith(("_", "cython"))}
    assert others - sys.stdlib_module_names == {"minirisk", "numpy"}
