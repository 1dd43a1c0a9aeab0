"""Where the running package keeps its course, and whether it is the reference or a student's."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parent

# tests/by_hand and docs/algorithms lie inside the package in a wheel, and otherwise beside it.
PACKED = PACKAGE / "course" / "materials"
MATERIALS = PACKED if PACKED.is_dir() else ROOT

# A student's copy is made without this file, so no deletion turns a copy into a reference.
RANDOM_CASES = PACKAGE / "course" / "random_cases.py"
IS_REFERENCE = RANDOM_CASES.is_file()


def require_reference(task: str) -> None:
    if not IS_REFERENCE:
        raise ValueError(
            f"{task} needs the finished library, but this is running from a student's copy, "
            f"{ROOT}. Use the installed `minirisk` command, or `python -m minirisk` from another "
            "folder"
        )
