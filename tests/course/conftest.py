import runpy
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from minirisk.course.blanking import split_at_body
from minirisk.course.student_copy import start
from minirisk.course.syllabus import BY_NAME

REPOSITORY = Path(__file__).parents[2]


class Submission:
    """A student's folder, and ways to write in it. Answers are read from the real source."""

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def solution(name):
        return split_at_body((REPOSITORY / BY_NAME[name].file).read_text("utf-8"), name)[1]

    def edit(self, file, old, new):
        source = (self.folder / file).read_text("utf-8")
        assert source.count(old) == 1, f"{file} does not hold {old!r} exactly once"
        (self.folder / file).write_text(source.replace(old, new), "utf-8")

    def append(self, file, text):
        with open(self.folder / file, "a", encoding="utf-8") as source:
            source.write(f"\n{text}\n")

    def write(self, name, body):
        path = self.folder / BY_NAME[name].file
        before, _, after = split_at_body(path.read_text("utf-8"), name)
        path.write_text(f"{before}{body}\n{after}", "utf-8")
        return self

    def solve(self, *names):
        for name in names:
            self.write(name, self.solution(name))
        return self

    def only_file_of(self, name):
        """Hand in nothing but the exercise's own file, solved. Grading reads no other."""
        path = self.folder / BY_NAME[name].file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((REPOSITORY / BY_NAME[name].file).read_bytes())
        return self

    @contextmanager
    def imported(self):
        """Make this folder's package `minirisk`, and yield a way to run the folder's tests."""
        with pytest.MonkeyPatch.context() as patch:
            for name in _loaded():
                patch.delitem(sys.modules, name)
            patch.syspath_prepend(self.folder)
            try:
                yield lambda file: runpy.run_path(str(self.folder / file))
                assert Path(sys.modules["minirisk"].__file__).is_relative_to(self.folder)
            finally:
                for name in _loaded():
                    del sys.modules[name]


def _loaded():
    return [name for name in sys.modules if name.partition(".")[0] == "minirisk"]


@pytest.fixture
def repository():
    return REPOSITORY


@pytest.fixture
def student(tmp_path):
    """A fresh, blank copy."""
    start(tmp_path / "student")
    return Submission(tmp_path / "student")


@pytest.fixture(scope="session")
def submission():
    return Submission
