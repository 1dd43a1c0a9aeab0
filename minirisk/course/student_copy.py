"""Make a student's copy: the package with its exercises blank, the tests, the docs and a guide."""

from collections.abc import Collection
from pathlib import Path

from minirisk.course.blanking import blank, label_as_given
from minirisk.course.places import MATERIALS, PACKAGE, PACKED, RANDOM_CASES, ROOT, require_reference
from minirisk.course.syllabus import EXERCISES, TOPICS, Exercise, exercises_of

# Only these are copied, since bytecode and editors' backups hold the answers.
SUFFIXES = {".py", ".typed", ".csv", ".css", ".html", ".md", ".png", ".svg"}

PYTEST_INI = """\
[pytest]
testpaths = tests
# This folder comes before any installed minirisk.
pythonpath = .
addopts = --tb=short
filterwarnings = error::RuntimeWarning
"""


def start(folder: Path, topics: Collection[str] = TOPICS) -> None:
    require_reference("making a copy")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists and is not an empty folder; choose a new one")
    for name, content in _contents(topics).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _contents(topics: Collection[str]) -> dict[str, bytes]:
    """Every file of the copy. Blanking comes before writing, so no answer touches the disk."""
    package = [p for p in _files(PACKAGE) if p != RANDOM_CASES and PACKED not in p.parents]
    materials = _files(MATERIALS / "tests/by_hand") + _files(MATERIALS / "docs/algorithms")
    contents = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in package}
    contents |= {path.relative_to(MATERIALS).as_posix(): path.read_bytes() for path in materials}
    texts = {exercise.file: read_source(ROOT, exercise) for exercise in EXERCISES}
    for exercise in EXERCISES:
        change = blank if exercise.topic in topics else label_as_given
        texts[exercise.file] = change(texts[exercise.file], exercise.name)
    texts |= {"README.md": _guide(topics), "pytest.ini": PYTEST_INI}
    return contents | {name: text.encode() for name, text in texts.items()}


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.suffix in SUFFIXES]


def _guide(topics: Collection[str]) -> str:
    rows = [
        f"| {number} | `{e.name}` | [{e.file}]({e.file}) | [{e.page}]({e.page_file}) | {e.points} |"
        for number, e in enumerate(exercises_of(topics), 1)
    ]
    return (PACKAGE / "course" / "guide.md").read_text(encoding="utf-8") + "\n".join(rows) + "\n"


def read_source(folder: Path, exercise: Exercise) -> str:
    """The text of the exercise's file, to search in. A file that was not handed in is empty."""
    path = folder / exercise.file
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
