"""Find a student's code in whatever was handed in: a folder, a zip or a notebook, at any depth.

Nothing is unpacked to the disk, and nothing is run here.
"""

import io
import json
import os
import re
import zipfile
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minirisk.course.notebooks import read_notebook
from minirisk.course.statements import Source, file_source
from minirisk.course.student_copy import MANIFEST
from minirisk.course.syllabus import EXERCISES, TOPICS, Exercise
from minirisk.version import __version__

MAX_FILE = 20_000_000  # bytes, of a notebook or a Python file
MAX_ZIP = 100_000_000  # bytes, packed and unpacked
MODULES = {f"{exercise.module}.py" for exercise in EXERCISES}
NOT_STUDENTS_WORK = {"__MACOSX", "__pycache__", "site-packages", "node_modules"}

Files = dict[PurePosixPath, bytes]


class Submission(NamedTuple):
    root: PurePosixPath  # of the copy, within what was handed in
    topics: list[str]  # that the copy was made with
    modules: dict[str, Source]
    notebooks: list[tuple[str, Source]]  # each with its topic
    notes: list[str]

    def sources_of(self, exercise: Exercise) -> list[Source]:
        """The places where this exercise may have been answered."""
        sources = [source for topic, source in self.notebooks if topic == exercise.week.topic]
        if exercise.module in self.modules:
            sources.append(self.modules[exercise.module])
        return sources


def read_submission(path: Path, topics: Collection[str] = ()) -> Submission:
    """Of several copies, the one for `topics` is read. A ValueError says why none can be."""
    notes: list[str] = []
    files = _read_path(path, notes)
    folder = _choose_folder(files, topics, notes)
    modules = {
        file.stem: file_source(str(file), _as_text(file, content, notes))
        for file, content in files.items()
        if file.parent == folder and file.name in MODULES
    }
    notebooks = _read_notebooks(files, notes)
    if not modules and not notebooks:
        raise ValueError("; ".join(notes) or "holds no textbook folder and no course notebook")
    root = folder.parent if folder and folder.name == "textbook" else PurePosixPath()
    version, made_with = _manifest(files, root)
    if version and version != __version__:
        notes.append(f"made by minirisk {version}, but graded by {__version__}")
    if not made_with:
        made_with = TOPICS if modules else [topic for topic, _ in notebooks]
    return Submission(root, made_with, modules, notebooks, notes)


def _is_wanted(file: PurePosixPath) -> bool:
    if any(part.startswith(".") or part in NOT_STUDENTS_WORK for part in file.parts):
        return False
    return file.name in (*MODULES, MANIFEST, "version.py") or file.suffix in (".ipynb", ".zip")


def _read_path(path: Path, notes: list[str]) -> Files:
    if not path.exists():
        raise ValueError("there is no such file or folder")
    found = {PurePosixPath(path.name.replace(".ZIP", ".zip")): path} if path.is_file() else {}
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(s for s in subfolders if _is_wanted(PurePosixPath(s, MANIFEST)))
        for name in sorted(names):
            file = Path(folder, name)
            found[PurePosixPath(file.relative_to(path).as_posix())] = file
    files = {}
    for place, file in found.items():
        try:
            if _is_wanted(place) and file.is_file() and _fits(place, file.stat().st_size, notes):
                files[place] = file.read_bytes()
        except OSError as error:
            notes.append(f"{place} cannot be read: {error.strerror}")
    # A class's download is often a folder for each student, with a zip in it, or a zip of that.
    for _ in range(2):
        if not any(file.name in MODULES or file.suffix == ".ipynb" for file in files):
            for place in [place for place in files if place.suffix == ".zip"]:
                content = files.pop(place)
                files |= _read_zip(place, content, MAX_ZIP - sum(map(len, files.values())), notes)
    return files


def _fits(place: PurePosixPath, size: int, notes: list[str]) -> bool:
    limit = MAX_ZIP if place.suffix == ".zip" else MAX_FILE
    if size > limit:
        notes.append(f"{place} is refused: it is larger than {limit // 10**6} MB")
    return size <= limit


def _read_zip(place: PurePosixPath, content: bytes, room: int, notes: list[str]) -> Files:
    """`room` is how many bytes it may unpack to. Zips within a zip share one limit."""
    files = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if reason := _reason_to_refuse(archive.infolist(), room):
                notes.append(f"{place} is refused: {reason}")
                return {}
            for member in archive.infolist():
                file = place / member.filename.replace("\\", "/")
                is_wanted = _is_wanted(file) and not member.is_dir()
                if is_wanted and _fits(file, member.file_size, notes):
                    with archive.open(member) as packed:
                        files[file] = packed.read(member.file_size)
    except Exception:  # damaged bytes can raise nearly anything
        notes.append(f"{place} is damaged, or is not a zip file")
        return {}
    return files


def _reason_to_refuse(members: list[zipfile.ZipInfo], room: int) -> str:
    if sum(member.file_size for member in members) > room:
        return f"it unpacks to more than {MAX_ZIP // 10**6} MB"
    for member in members:
        if re.search(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)", member.filename):
            return f"the path {member.filename[:80]!r} leads outside it"
        if member.flag_bits & 1:
            return "it needs a password"
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return "it is packed by an unusual method; make an ordinary zip"
    return ""


def _choose_folder(files: Files, topics: Collection[str], notes: list[str]) -> PurePosixPath | None:
    """The folder of the student's Python files: the highest `textbook`, or else any other."""
    folders = {file.parent for file in files if file.name in MODULES}
    textbooks = {folder for folder in folders if folder.name == "textbook"}
    if not textbooks and any(folder / "version.py" in files for folder in folders):
        raise ValueError("this is a copy made by minirisk 0.1.0; grade it with minirisk 0.1.0")
    folders = textbooks or folders
    for_topics = {f for f in folders if set(topics) <= set(_manifest(files, f.parent)[1] or TOPICS)}
    ranked = sorted(for_topics or folders, key=lambda folder: (len(folder.parts), folder))
    if len(ranked) > 1:
        first, second = ranked[:2]
        if len(first.parts) == len(second.parts):
            raise ValueError(f"holds several copies, such as {first} and {second}; name just one")
        notes.append(f"{first} was graded, and not {second}")
    return ranked[0] if ranked else None


def _manifest(files: Files, root: PurePosixPath) -> tuple[str, list[str]]:
    """The version and the topics that a copy was made with, where it still says so."""
    try:
        manifest = json.loads(files[root / MANIFEST])
        return str(manifest["minirisk"])[:20], [t for t in TOPICS if t in manifest["topics"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return "", []


def _as_text(file: PurePosixPath, content: bytes, notes: list[str]) -> str:
    """Bytes that are not UTF-8 are replaced. In comments and docstrings, that does no harm."""
    if b"\0" in content:
        notes.append(f"{file} cannot be read: save it as UTF-8, and not as UTF-16")
        return ""
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()


def _read_notebooks(files: Files, notes: list[str]) -> list[tuple[str, Source]]:
    notebooks: list[tuple[str, Source]] = []
    for file, content in files.items():
        if file.suffix == ".ipynb" and (text := _as_text(file, content or b" ", notes)):
            try:
                topic, source = read_notebook(str(file), text)
            except ValueError as error:
                notes.append(str(error))
                continue
            if topic in dict(notebooks):
                notes.append(f"there are several notebooks for {topic}, and each was tried")
            if topic:
                notebooks.append((topic, source))
    return notebooks
