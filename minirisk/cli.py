"""The command line. Each command is a few calls of `minirisk.risk`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from minirisk import risk
from minirisk.course.commands import add_commands
from minirisk.datasets.bundled import FOLDER
from minirisk.estimators.parallel import process_pool
from minirisk.estimators.storage import load
from minirisk.explore import command as explore_command
from minirisk.output.files import check_writable, for_excel, write_whole
from minirisk.risk.describe import wrap
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.outputs import FILES
from minirisk.risk.training import DEFAULT_RECIPES
from minirisk.tables.workbooks import SUFFIXES
from minirisk.version import __version__

SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = _parser().parse_args(argv)
    try:
        return args.run(args) or 0
    except KeyboardInterrupt:
        print("\nminirisk: interrupted; earlier outputs are as they were", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
        return 0
    except (MemoryError, BrokenExecutor):
        message = "out of memory, or a worker was stopped; try --jobs 1"
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ValueError as error:
        message = str(error)
    print(f"minirisk: error: {message}", file=sys.stderr)
    return 1


def _demo(args: argparse.Namespace) -> None:
    _say("German credit data (H. Hofmann; UCI Machine Learning Repository, CC BY 4.0)\n")
    _check_outputs(args.out)
    study = risk.prepare(risk.read_table(FOLDER / "german_credit.csv"), "bad")
    _run_study(study, args.out, args.jobs, compare=list(risk.RECIPES))


def _train(args: argparse.Namespace) -> None:
    roles = ("positive", "group", "time", "horizon", "id")
    lists = ("drop", "categorical", "numeric", "benchmark")
    options = {name: getattr(args, name) for name in roles + lists}
    study = risk.prepare(_read(args, [args.target]), args.target, **options)
    _check_outputs(args.out, args.table)
    settings = ("compare", "keep", "folds", "repeats", "seed", "cost_ratio")
    _run_study(study, args.out, args.jobs, **{name: getattr(args, name) for name in settings})


def _read(args: argparse.Namespace, expect: Sequence[str]) -> risk.Table:
    options = {name: getattr(args, name) for name in ("encoding", "decimal", "sheet")}
    return risk.read_table(args.table, expect, **options)


def _check_outputs(folder: Path, *inputs: Path) -> None:
    """Find out now, and not after the training, if a file cannot be written."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        _check_output(folder / name, *inputs)


def _check_output(path: Path, *inputs: Path) -> None:
    if path.exists() and any(map(path.samefile, inputs)):
        raise ValueError(f"{path} would overwrite an input; choose another --out")
    check_writable([path])


def _run_study(study: risk.Study, out: Path, jobs: int | None, **settings: Any) -> None:
    _say(risk.describe_study(study) + "\n")
    with process_pool(jobs) as executor:
        progress = _show_progress if sys.stderr.isatty() else None
        results = risk.train(study, executor=executor, progress=progress, **settings)
    risk.write_outputs(results, out)
    _say(risk.describe_results(results))
    _say(f"\nWrote {', '.join(FILES[:-1])} and {FILES[-1]} in {out}")


def _say(text: str) -> None:
    """Print. If the reader, such as `head`, has gone, the work still goes on."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show_progress(done: int, total: int) -> None:
    line = f"Fitted {done} of {total} models" if done < total else ""
    print(f"\r{line:40}\r", end="", file=sys.stderr, flush=True)


def _score(args: argparse.Namespace) -> None:
    if args.out and args.out.suffix.lower() in SUFFIXES:
        raise ValueError(f"the scores are CSV, which Excel opens; use --out {args.out.stem}.csv")
    if args.out:
        _check_output(args.out, args.table, args.model)
    model = load(args.model)
    if not isinstance(model, EarlyWarningModel) or model.layout_ is None:
        raise ValueError(f"{args.model} was not made by `minirisk train`, so it knows no columns")
    scores = risk.score(model, _read(args, model.layout_.names), accept=args.accept)
    if args.out:
        write_whole({args.out: for_excel(risk.as_csv(scores))})
    for note in scores.notes:
        print(wrap(note), file=sys.stderr)
    if not args.out:
        print(risk.as_csv(scores), end="", flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("minirisk", description="Financial-risk early warning.")
    parser.add_argument("--version", action="version", version=f"minirisk {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    demo = commands.add_parser("demo", help="compare every recipe on the German credit data")
    train = commands.add_parser("train", help="compare recipes on your table, and keep a model")
    score = commands.add_parser("score", help="score a table with a kept model")
    explore_command.add_options(commands.add_parser("explore", help="watch each algorithm run"))
    add_commands(commands.add_parser("course", help="build the algorithms yourself"))

    score.add_argument("model", type=Path, help="the model.json that train wrote")
    for command in (train, score):
        command.add_argument("table", type=Path, help="a CSV or TSV file, or a workbook")
        command.add_argument("--sheet", metavar="NAME", help="if the workbook has several")
        command.add_argument("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
        command.add_argument(
            "--decimal", choices=[".", ","], metavar="MARK", help="if the file leaves it unclear"
        )
    score.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    changed = "columns to take as they are, although they seem to have changed their unit"
    score.add_argument("--accept", metavar="COL", help=changed, **SEVERAL)
    _add_train_options(train)
    for command in (demo, train):
        command.add_argument("--jobs", type=int, metavar="N", help="default: one a core, up to 4")
        command.add_argument(
            "--out", type=Path, default="minirisk-out", metavar="DIR", help="default: minirisk-out"
        )
    for command, run in [(demo, _demo), (train, _train), (score, _score)]:
        command.set_defaults(run=run)
    return parser


def _add_train_options(train: argparse.ArgumentParser) -> None:
    add = train.add_argument
    recipes = list(risk.RECIPES)
    add("--target", required=True, metavar="COL", help="the label")
    risky = "the risky label, and again for each other one; default: 1, yes, or the rarer label"
    add("--positive", action="append", metavar="VALUE", help=risky)
    add("--group", metavar="COL", help="the firm; its rows stay on one side of every fold")
    add("--time", metavar="COL", help="the period; train on the past and test on the future")
    add("--horizon", type=int, default=0, metavar="N", help="predict the label N periods ahead")
    add("--id", metavar="COL", help="names each row in the scores")
    add("--drop", metavar="COL", help="columns to leave out", **SEVERAL)
    add("--categorical", metavar="COL", help="columns whose values are categories", **SEVERAL)
    add("--numeric", metavar="COL", help="columns to keep as numbers, not ids", **SEVERAL)
    add("--benchmark", metavar="COL", help="existing scores to compare with", **SEVERAL)
    add("--cost-ratio", type=float, metavar="N", help="a missed firm costs N false alarms")
    offered = f"of {', '.join(recipes)}; default: {' '.join(DEFAULT_RECIPES)}"
    add("--compare", choices=recipes, metavar="RECIPE", help=offered, **SEVERAL)
    add("--keep", choices=recipes, default="blend", metavar="RECIPE", help="default: blend")
    add("--folds", type=int, default=5, metavar="N", help="default: 5")
    add("--repeats", type=int, metavar="N", help="default: up to 5 on small tables")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
