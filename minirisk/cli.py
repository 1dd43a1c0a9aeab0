"""The command line. Each command is a few calls of `minirisk.risk`."""

import argparse
import io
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
from minirisk.output.files import write_whole
from minirisk.risk.early_warning import EarlyWarningModel
from minirisk.risk.training import DEFAULT_RECIPES
from minirisk.version import __version__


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
    print("German credit data (H. Hofmann; UCI Machine Learning Repository, CC BY 4.0)\n")
    study = risk.prepare(risk.read_table(FOLDER / "german_credit.csv"), "bad")
    _run_study(study, args.out, args.jobs, compare=list(risk.RECIPES))


def _train(args: argparse.Namespace) -> None:
    table = risk.read_table(args.table, [args.target], encoding=args.encoding, decimal=args.decimal)
    roles = ("positive", "group", "time", "horizon", "id", "drop", "categorical")
    study = risk.prepare(table, args.target, **{name: getattr(args, name) for name in roles})
    settings = ("compare", "keep", "folds", "repeats", "seed")
    _run_study(study, args.out, args.jobs, **{name: getattr(args, name) for name in settings})


def _run_study(study: risk.Study, out: Path, jobs: int | None, **settings: Any) -> None:
    print(risk.describe_study(study), end="\n\n", flush=True)
    out.mkdir(parents=True, exist_ok=True)
    with process_pool(jobs) as executor:
        progress = _show_progress if sys.stderr.isatty() else None
        results = risk.train(study, executor=executor, progress=progress, **settings)
    risk.write_outputs(results, out)
    print(risk.describe_results(results))
    print(f"\nWrote report.html, model.json and results.json in {out}")


def _show_progress(done: int, total: int) -> None:
    line = f"Fitted {done} of {total} models" if done < total else ""
    print(f"\r{line:40}\r", end="", file=sys.stderr, flush=True)


def _score(args: argparse.Namespace) -> None:
    if args.out and args.out.exists() and any(map(args.out.samefile, (args.table, args.model))):
        raise ValueError(f"--out {args.out} would overwrite an input; choose another name")
    if args.out and args.out.suffix.lower().startswith(".xls"):
        raise ValueError(f"the scores are CSV, which Excel opens; use --out {args.out.stem}.csv")
    model = load(args.model)
    if not isinstance(model, EarlyWarningModel) or model.layout_ is None:
        raise ValueError(f"{args.model} was not made by `minirisk train`, so it knows no columns")
    table = risk.read_table(
        args.table, model.layout_.names, encoding=args.encoding, decimal=args.decimal
    )
    scores = risk.score(model, table)
    if n_odd := sum(map(bool, scores["unfamiliar"])):
        print(f"Rows with unfamiliar values: {n_odd:,} of {len(table.lines):,}", file=sys.stderr)
    text = risk.as_csv(scores)
    if args.out:  # Excel needs the byte-order mark to read other scripts than Latin
        write_whole({args.out: text if text.isascii() else "\ufeff" + text})
    else:
        print(text, end="", flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("minirisk", description="Financial-risk early warning.")
    parser.add_argument("--version", action="version", version=f"minirisk {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    demo = commands.add_parser("demo", help="compare every recipe on the German credit data")
    train = commands.add_parser("train", help="compare recipes on your table, and keep a model")
    score = commands.add_parser("score", help="score a table with a kept model")
    add_commands(commands.add_parser("course", help="rebuild minirisk, function by function"))

    score.add_argument("model", type=Path, help="the model.json that train wrote")
    for command in (train, score):
        command.add_argument("table", type=Path, help="a CSV, TSV or xlsx file")
        command.add_argument("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
        command.add_argument(
            "--decimal", choices=[".", ","], metavar="MARK", help="if the file leaves it unclear"
        )
    score.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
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
    add, recipes = train.add_argument, list(risk.RECIPES)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("--target", required=True, metavar="COL", help="the label")
    risky = "the risky label, and again for each other one; default: 1, yes, or the rarer label"
    add("--positive", action="append", metavar="VALUE", help=risky)
    add("--group", metavar="COL", help="the firm; its rows stay on one side of every fold")
    add("--time", metavar="COL", help="the period; train on the past and test on the future")
    add("--horizon", type=int, default=0, metavar="N", help="predict the label N periods ahead")
    add("--id", metavar="COL", help="names each row in the scores")
    add("--drop", metavar="COL", help="columns to leave out", **several)
    add("--categorical", metavar="COL", help="columns whose values are categories", **several)
    offered = f"of {', '.join(recipes)}; default: {' '.join(DEFAULT_RECIPES)}"
    add("--compare", choices=recipes, metavar="RECIPE", help=offered, **several)
    add("--keep", choices=recipes, default="blend", metavar="RECIPE", help="default: blend")
    add("--folds", type=int, default=5, metavar="N", help="default: 5")
    add("--repeats", type=int, metavar="N", help="default: up to 5 on small tables")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
