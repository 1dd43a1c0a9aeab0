"""`minirisk explore`: write the page, for simulated firms or for the user's table."""

import argparse
from pathlib import Path

from minirisk import risk
from minirisk.explore.data import Data, from_study, simulated
from minirisk.explore.page import whole_page
from minirisk.output.files import check_writable, write_whole
from minirisk.tables.columns import is_numeric

TABLE_OPTIONS = ("target", "columns", "positive", "encoding", "decimal", "sheet")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, nargs="?", help="a CSV, TSV or Excel file; default: simulated firms")
    add("--target", metavar="COL", help="the table's label")
    add("--columns", nargs=2, metavar=("A", "B"), help="default: two useful columns of numbers")
    risky = "the risky label, and again for each other one; default: as for train"
    add("--positive", action="append", metavar="VALUE", help=risky)
    add("--encoding", metavar="NAME", help="default: utf-8")
    add("--decimal", choices=[".", ","], metavar="MARK", help="if the file leaves it unclear")
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add("--seed", type=int, default=0, metavar="N", help="for every random draw; default: 0")
    add("--out", type=Path, default="explore.html", metavar="FILE", help="default: explore.html")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if args.table and args.out.exists() and args.out.samefile(args.table):
        raise ValueError(f"--out {args.out} would overwrite the table; choose another name")
    if args.out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the page is HTML, so its name must end in .html; not {args.out}")
    check_writable([args.out])
    data = _read(args)
    print(*data.notes, sep="\n", flush=True)
    write_whole({args.out: whole_page(data)})
    print(f"\nWrote {args.out}. Open it in a browser; it needs no network.")


def _read(args: argparse.Namespace) -> Data:
    if args.table is None:
        for option in TABLE_OPTIONS:
            if getattr(args, option) is not None:
                raise ValueError(f"--{option} needs a table: minirisk explore TABLE --target COL")
        return simulated(args.seed)
    if args.target is None:
        raise ValueError(f"name the label column of {args.table.name} with --target COL")
    encoding = args.encoding or "utf-8"
    table = risk.read_table(
        args.table, [args.target], encoding=encoding, decimal=args.decimal, sheet=args.sheet
    )
    columns = [table.require(name) for name in args.columns or ()]
    if table.find(args.target) in columns:
        raise ValueError(f"{args.target!r} is the target, so it cannot be one of --columns")
    for name in columns:
        if not is_numeric(table, name):
            raise ValueError(f"{name!r} holds text or codes; --columns needs columns of numbers")
    study = risk.prepare(table, args.target, positive=args.positive, numeric=columns)
    notes = list(table.notes)
    n_unlabelled = len(table.lines) - len(study.y)
    if n_unlabelled:
        notes.append(f"Rows left out because they have no label: {n_unlabelled:,}.")
    return from_study(study, columns, notes, args.seed)
