"""Write files safely: a failure leaves the earlier ones whole, and text stays text."""

import os
import re
from collections.abc import Mapping
from pathlib import Path


def write_whole(texts: Mapping[Path, str]) -> None:
    """Write each text beside its destination; move them into place only once all are written."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in texts}
    try:
        for path, text in texts.items():
            if path.is_dir() or not path.parent.is_dir():
                raise OSError(f"cannot write {path}: it is a folder, or its folder does not exist")
            with open(drafts[path], "w", encoding="utf-8", newline="") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text_cell("=1+1"), as_text_cell("-12"), as_text_cell("Acme")
    ("'=1+1", '-12', 'Acme')
    """
    is_formula = re.match(r"[\t\r]|\s*[=+@-]", text) and not re.fullmatch(r"-[0-9.]+", text)
    return "'" + text if is_formula else text
