import json
from pathlib import Path

import pytest

from minirisk.cli import main
from minirisk.course import materials
from minirisk.course.statements import file_source
from minirisk.course.student_copy import contents
from minirisk.course.syllabus import BY_NAME, TOPICS, weeks_of
from minirisk.course.worker import verdict


class Student:
    """A student's folder, and ways to write in it. Right answers are read from the real source."""

    def __init__(self, folder):
        self.folder = folder

    def read(self, file):
        return (self.folder / file).read_text("utf-8")

    def edit(self, file, old, new):
        assert self.read(file).count(old) == 1, f"{file} does not hold {old!r} exactly once"
        (self.folder / file).write_text(self.read(file).replace(old, new), "utf-8")

    def append(self, file, text):
        (self.folder / file).write_text(f"{self.read(file)}\n\n{text}\n", "utf-8")

    def write(self, name, body):
        exercise = BY_NAME[name]
        before, head, _, after = materials.cut(self.read(exercise.file), exercise.function)
        (self.folder / exercise.file).write_text(f"{before}{head}{body}\n{after}", "utf-8")
        return self

    def solve(self, *names):
        for name in names:
            self.write(name, materials.solution(BY_NAME[name]).body.removesuffix("\n"))
        return self

    def problem(self, name):
        """The verdict on one exercise, reached in this process."""
        exercise = BY_NAME[name]
        return verdict(exercise, [file_source(exercise.file, self.read(exercise.file))])


@pytest.fixture(scope="session")
def copies():
    return {}


@pytest.fixture
def new_student(tmp_path, copies):
    """Makes a blank copy of some topics, by default all."""

    def make(*topics, folder="student", notebooks=False):
        if (topics, notebooks) not in copies:
            copies[topics, notebooks] = contents(weeks_of(topics or TOPICS), notebooks)
        for name, text in copies[topics, notebooks].items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_text(text, "utf-8")
        return Student(tmp_path / folder)

    return make


@pytest.fixture
def student(new_student):
    return new_student()


@pytest.fixture
def course(capsys):
    """Runs `minirisk course ...`, and gives what it printed; with --json, as an object."""

    def run(*arguments, exit_code=0):
        assert main(["course", *map(str, arguments)]) == exit_code
        output = capsys.readouterr()
        is_json = {"--json", "--gradescope"} & set(arguments) and not exit_code
        return json.loads(output.out) if is_json else output.out + output.err

    return run


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[2]
