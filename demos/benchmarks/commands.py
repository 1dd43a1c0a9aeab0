"""Time whole processes: the import, `minirisk train` and `minirisk score`."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from credit_files import FILES, path_of
from measure import Figures

TRAINED = ("german", "hmeq", "polish", "lending")  # the files that pandas reads as they are


# A process's peak memory starts at its parent's, so a small launcher stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run([sys.executable, *sys.argv[1:]], capture_output=True, text=True)
if done.returncode:
    sys.exit(done.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(*arguments) -> Figures:
    """The memory is the peak of the largest process."""
    output = subprocess.check_output([sys.executable, "-c", LAUNCHER, *map(str, arguments)])
    return Figures(*map(float, output.split()), None)


def time_commands(names, folder) -> Iterator[tuple[str, str, Figures, Figures | None]]:
    """Yields the job, the input, our figures and the peer's."""
    imports = [
        min(run("-c", f"import {module}") for _ in range(5))
        for module in ("minirisk", "sklearn.ensemble")
    ]
    yield "import", "-", *imports
    for name in (name for name in names if name in TRAINED and path_of(name, folder)):
        table, target = path_of(name, folder), FILES[name][1]
        with tempfile.TemporaryDirectory() as out:
            train = ["-m", "minirisk", "train", table, "--target", target, "--out", out]
            peer = run(Path(__file__).with_name("peer_train.py"), table, target, out)
            yield "train", name, run(*train, "--jobs", 1), peer
            yield "train-2-jobs", name, run(*train, "--jobs", 2), None
            yield "score", name, run("-m", "minirisk", "score", f"{out}/model.json", table), None
