"""The public credit files that the benchmarks use. Only German credit ships with minirisk."""

from pathlib import Path

from minirisk import risk
from minirisk.datasets.bundled import FOLDER

# name: (file, label column, other roles). docs/accuracy.md gives the sources.
FILES = {
    "german": ("german_credit.csv", "bad", {}),
    "polish": ("polish_bankruptcy.csv", "class", {}),
    "spain": ("spain_bankruptcy_semicolon.csv", "BANKRUPTCY", {}),
    "hmeq": ("hmeq.csv", "BAD", {}),
    "lending": ("lending_club_9578.csv", "not.fully.paid", {}),
    "china": ("china_sme_cumcm2020.csv", "是否违约", {}),
    "distress": (
        "financial_distress_panel.csv",
        "Financial Distress",
        {"group": "Company", "drop": ["Time"], "categorical": ["x80"]},
    ),
    "taiwan": ("taiwan_credit_card.csv", "default_payment_next_month", {}),
    "gmsc": ("give_me_some_credit.csv", "SeriousDlqin2yrs", {}),
}


def path_of(name: str, folder: Path | None) -> Path | None:
    file = FILES[name][0]
    return next((f / file for f in (FOLDER, folder) if f and (f / file).exists()), None)


def study_of(name: str, folder: Path | None) -> risk.Study | None:
    """None if the file is not in the folder."""
    _, target, roles = FILES[name]
    path = path_of(name, folder)
    return path and risk.prepare(risk.read_table(path, [target]), target, **roles)
