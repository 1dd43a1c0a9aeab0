"""Time minirisk beside scikit-learn, XGBoost and imbalanced-learn, on one thread each.

    python demos/benchmarks/speed.py [--data FOLDER] [--quick] [--jobs JOB ...] [--inputs INPUT ...]

It prints a line for each measurement, and then the table of ratios in docs/performance.md.
`--quick` runs the main jobs on fewer inputs, in under ten minutes.
"""

import argparse
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads
if not all(map(find_spec, ("sklearn", "xgboost", "imblearn", "pandas"))):
    print('Skipped: this needs the peers, pip install ".[peers]"')
    sys.exit()

from commands import time_commands  # noqa: E402
from inputs import NAMES, load  # noqa: E402
from jobs import OURS, PEER, WITH_PEER, WITHOUT_PEER  # noqa: E402
from measure import measure  # noqa: E402

from minirisk.output.text import format_table  # noqa: E402

JOBS = WITH_PEER | WITHOUT_PEER
# These compare every minority row with every row: on a million rows the peer would take hours.
NOT_ON_A_MILLION = ("borderline", "adasyn", "forest-smote")
QUICK_JOBS = [
    *("forest", "hist", "20-boosters", "forest-batch", "forest-row"),
    *("smote", "smote-frame", "read-csv", "commands"),
]
QUICK_INPUTS = ["panel", "vehicle0", "german", "hmeq", "china", "taiwan", "one-hot", "100k"]


def measurements(jobs, names, folder):
    """Yields the job, the input, our figures and the peer's."""
    if "commands" in jobs:
        yield from time_commands(names, folder)
    for name in names:
        data = load(name, folder)
        for job in (job for job in jobs if data and job in JOBS):
            if name == "1M" and job in NOT_ON_A_MILLION:
                continue
            try:
                peer = measure(JOBS[job], data, PEER) if job in WITH_PEER else None
            except (ValueError, RuntimeError) as error:  # ADASYN, where it finds no border
                print(f"{job:14} {name:9} the peer refuses: {error}")
                continue
            yield job, name, measure(JOBS[job], data, OURS), peer


def describe(figures):
    auc = "" if figures.auc is None else f"AUC {figures.auc:.4f}"
    return f"{figures.seconds * 1000:10.2f} ms {figures.megabytes:5.0f} MB  {auc:10}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    every_job = [*JOBS, "commands"]
    parser.add_argument("--data", type=Path, help="the folder of credit files")
    parser.add_argument("--jobs", nargs="+", choices=every_job)
    parser.add_argument("--inputs", nargs="+", choices=NAMES)
    parser.add_argument("--quick", action="store_true")
    args = parser.parse_args()
    args.jobs = args.jobs or (QUICK_JOBS if args.quick else every_job)
    args.inputs = args.inputs or (QUICK_INPUTS if args.quick else NAMES)
    ratios = {}
    for job, name, ours, peer in measurements(args.jobs, args.inputs, args.data):
        line = f"{job:14} {name:9} ours {describe(ours)}"
        if peer:
            ratios.setdefault(job, {})[name] = ratio = peer.seconds / ours.seconds
            line += f" peer {describe(peer)} ratio {ratio:.2f}"
        print(line, flush=True)
    rows = [
        [job, *(f"{x:.2f}" for x in (geometric_mean(by.values()), min(by.values())))]
        + [f"{by[name]:.2f}" if name in by else "" for name in args.inputs]
        for job, by in ratios.items()
    ]
    print("\n" + format_table(["peer's time / ours", "mean", "worst", *args.inputs], rows))


if __name__ == "__main__":
    main()
