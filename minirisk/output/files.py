"""Write files safely: a failure leaves the earlier ones whole, and text stays text."""

import csv
import io
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path


def write_whole(texts: Mapping[Path, str]) -> None:
    """Write each text beside its destination; move them into place only once all are written.

    A link still points to its file afterwards, and a file keeps its permissions.
    """
    check_writable(texts)
    drafts = {path: _draft_of(path) for path in texts}
    try:
        for path, text in texts.items():
            with _blamed_on(path), open(drafts[path], "w", encoding="utf-8", newline="") as file:
                if path.is_file():
                    shutil.copymode(path, drafts[path])
                file.write(text)
                file.flush()
                if drafts[path] != path:
                    os.fsync(file.fileno())
        for path, draft in drafts.items():
            if draft != path:
                with _blamed_on(path):
                    draft.replace(path.resolve())
    finally:
        for path, draft in drafts.items():
            if draft != path:
                draft.unlink(missing_ok=True)


def check_writable(paths: Iterable[Path]) -> None:
    """Raise now the error that writing would raise later. No file is changed."""
    for path in paths:
        with _blamed_on(path):
            if path.is_file() or path.is_dir():
                open(path, "r+b").close()  # fails if it is read-only, or open in Excel
            if _draft_of(path) != path:
                _draft_of(path).touch()
                _draft_of(path).unlink()


def _draft_of(path: Path) -> Path:
    """The temporary file for this path. A pipe or a device cannot be replaced, so it has none."""
    if path.exists() and not path.is_file():
        return path
    real = path.resolve()
    return real.with_name(f".{real.name}.{os.getpid()}.tmp")


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    """Name the user's file in an error, and not its draft."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or str(error)
        if isinstance(error, FileNotFoundError):
            cause = "its folder does not exist"
        elif isinstance(error, PermissionError):
            cause = "it or its folder is read-only, or it is open in another program"
        raise OSError(f"cannot write {path}: {cause}") from error


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text_cell("=1+1"), as_text_cell("-12"), as_text_cell("Acme")
    ("'=1+1", '-12', 'Acme')
    """
    is_formula = re.match(r"[\t\r]|\s*[=+@-]", text) and not re.fullmatch(r"-[0-9.]+", text)
    return "'" + text if is_formula else text


def as_csv(columns: Mapping[str, Sequence[object]]) -> str:
    """Named columns as CSV. NaN is an empty cell, and text stays text in a spreadsheet."""
    cells = [[_cell(name), *map(_cell, values)] for name, values in columns.items()]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*cells))
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return value and as_text_cell(value.replace("\r", "\n"))
    return "" if value != value else value


def for_excel(text: str) -> str:
    """Excel needs a byte-order mark to read a CSV file in other scripts than Latin."""
    return text if text.isascii() else "\ufeff" + text
