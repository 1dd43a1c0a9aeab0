"""Finding the code in what students really hand in."""

import io
import shutil
import zipfile

import pytest

from minirisk.course import submissions
from minirisk.course.submissions import read_submission
from minirisk.course.syllabus import BY_NAME, TOPICS
from minirisk.course.worker import verdict

KAPPA = BY_NAME["kappa"]


@pytest.fixture
def solved(new_student):
    return new_student("metrics").solve("kappa")


def problem_in(path, topics=()):
    return verdict(KAPPA, read_submission(path, topics).sources_of(KAPPA))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize("place", ["a/b/c/d/mine", "work/minirisk", "textbook"])
def test_a_copy_is_found_at_any_depth_and_under_any_name(place, solved, tmp_path):
    shutil.copytree(solved.folder, tmp_path / "in" / place)
    assert problem_in(tmp_path / "in") == ""
    assert read_submission(tmp_path / "in").topics == ["metrics"]


def test_loose_files_are_graded(solved):
    for path in (solved.folder / "textbook", solved.folder / "textbook" / "metrics.py"):
        assert problem_in(path) == "" and read_submission(path).topics == TOPICS


@pytest.mark.parametrize(
    "name", ["textbook/metrics.py", "我的/mine/textbook/metrics.py", "a\\textbook\\metrics.py"]
)
def test_zips_are_graded(name, solved, tmp_path):
    content = zipped({name: solved.read(KAPPA.file), f"__MACOSX/{name}": "\0"})
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "work.zip").write_bytes(content)
    (tmp_path / "twice.ZIP").write_bytes(zipped({"work.zip": content}))
    for path in ("in", "in/work.zip", "twice.ZIP"):
        assert problem_in(tmp_path / path) == "" and read_submission(tmp_path / path).notes == []


GOOD = zipped({KAPPA.file: "x = 1\n" * 50}, zipfile.ZIP_STORED)
FLAGS = GOOD.rindex(b"PK\x01\x02") + 8  # the lowest bit there says that a member is encrypted


@pytest.mark.parametrize(
    "content, note",
    [
        (b"", "is damaged, or is not a zip"),
        (GOOD[:-30], "is damaged"),
        (GOOD.replace(b"x = 1", b"x = 2", 1), "is damaged"),
        (GOOD[:FLAGS] + b"\1" + GOOD[FLAGS + 1 :], "needs a password"),
        (zipped({"../textbook/metrics.py": ""}), "leads outside"),
        (zipped({KAPPA.file: "", "/tmp/x": ""}), "leads outside"),
        (zipped({KAPPA.file: "", "C:\\x": ""}), "leads outside"),
        (zipped({KAPPA.file: "", "big.bin": bytes(2_000_000)}), "unpacks to more than 1 MB"),
        (bytes(2_000_000), "larger than 1 MB"),
        (zipped({KAPPA.file: ""}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"essay.docx": ""}), "holds no textbook folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_gets_a_note(content, note, tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_ZIP", 1_000_000)
    (tmp_path / "work.zip").write_bytes(content)
    with pytest.raises(ValueError, match=note):
        read_submission(tmp_path / "work.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["work.zip"]


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-8-sig"])
def test_other_encodings_are_graded(encoding, solved):
    text = f"# café, 风险\n{solved.read(KAPPA.file)}".replace("\n", "\r\n")
    (solved.folder / KAPPA.file).write_bytes(text.encode(encoding, errors="replace"))
    assert problem_in(solved.folder) == ""


def test_utf_16_gets_a_note(solved):
    (solved.folder / KAPPA.file).write_bytes(solved.read(KAPPA.file).encode("utf-16"))
    (note,) = read_submission(solved.folder).notes
    assert note == "textbook/metrics.py cannot be read: save it as UTF-8, and not as UTF-16"


def test_an_installed_minirisk_is_not_the_students_work(new_student, repository, tmp_path):
    packages = tmp_path / "in" / "env" / "lib" / "site-packages"
    shutil.copytree(repository / "minirisk" / "textbook", packages / "minirisk" / "textbook")
    new_student("metrics", folder="in/a/b/c/d/e/f")
    assert problem_in(tmp_path / "in") == "not written yet"


def test_several_copies(new_student, tmp_path):
    new_student("metrics", folder="in/first").solve("kappa")
    new_student("trees", folder="in/second")
    with pytest.raises(ValueError, match="several copies, such as first/textbook and second/"):
        read_submission(tmp_path / "in")
    assert problem_in(tmp_path / "in", ["metrics"]) == ""
    new_student("metrics", folder="in/first/backup")
    (note,) = read_submission(tmp_path / "in" / "first").notes
    assert note == "textbook was graded, and not backup/textbook"


def test_a_copy_made_by_another_version_names_it(solved, tmp_path):
    old = {f"mine/minirisk/{name}.py": "" for name in ("version", "pca", "metrics/confusion")}
    (tmp_path / "old.zip").write_bytes(zipped(old))
    with pytest.raises(ValueError, match="grade it with minirisk 0.1.0"):
        read_submission(tmp_path / "old.zip")
    (solved.folder / "course.json").write_text('{"minirisk": "9.9", "topics": ["metrics"]}')
    assert read_submission(solved.folder).notes[0].startswith("made by minirisk 9.9, but graded")
    (solved.folder / "course.json").write_text("[")
    assert read_submission(solved.folder).topics == TOPICS
