"""Every demo runs, in its quick form, with no display."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DEMOS = sorted((ROOT / "demos").glob("[0-9][0-9]_*.py"))


def test_the_demos_are_numbered_from_one():
    assert [int(demo.name[:2]) for demo in DEMOS] == list(range(1, max(len(DEMOS), 1) + 1))


@pytest.mark.parametrize("demo", DEMOS, ids=lambda demo: demo.stem)
def test_demo(demo, tmp_path):
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    env |= {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "ascii"}  # so any console can show it
    command = [sys.executable, "-W", "error::RuntimeWarning", "-W", "error::UserWarning"]
    done = subprocess.run(
        [*command, demo, "--quick"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    announced = {tmp_path / name for name in re.findall(r"^Saved (.+)$", done.stdout, re.M)}
    assert announced and announced == set(tmp_path.glob("figures/*.png"))
    assert not re.search(r"\bnan\b", done.stdout)
    for figure in (ROOT / "docs" / "figures").glob(f"{demo.name[:2]}_*"):
        assert tmp_path / "figures" / figure.name in announced


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/algorithms/*.md")), ids=lambda p: p.stem)
def test_each_algorithm_has_a_small_figure_from_its_demo(page):
    text = page.read_text(encoding="utf-8")
    (name,) = re.findall(r"!\[.+\]\(\.\./figures/(.+)\)", text)
    assert f"demos/{name[:2]}_" in text
    assert (ROOT / "docs" / "figures" / name).stat().st_size < 110_000
