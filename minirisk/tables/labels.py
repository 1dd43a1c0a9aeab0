"""Read the label column, and decide which label is the risky one."""

from typing import Any

import numpy as np

from minirisk.engine.arrays import Ints
from minirisk.tables.cells import category
from minirisk.tables.columns import read_categories
from minirisk.tables.table import Table

YES, NO = {"1", "true", "yes", "y", "是"}, {"0", "false", "no", "n", "否"}
UNKNOWN, MAX_LABELS = -1, 50


def read_labels(table: Table, name: str, positive: Any) -> tuple[Ints, str, str]:
    """Each row's 1 (risky), 0 or UNKNOWN; the risky labels as they are spelt; and the others."""
    keys, spellings, codes = read_categories(table, name)
    counts = {key: int(n) for key, n in zip(keys, np.bincount(codes)) if key}
    spelt = dict(zip(keys, spellings))
    commonest = sorted(counts, key=lambda key: -counts[key])
    listed = ", ".join(f"{spelt[key]!r} ({counts[key]:,})" for key in commonest[:10])
    listed += ", ..." * (len(counts) > 10)
    found = f"column {name!r} has {len(counts)} label{'s' * (len(counts) != 1)}: {listed or 'none'}"
    risky = {category(str(value)) for value in ([] if positive is None else np.ravel(positive))}
    if len(counts) < 2:
        raise ValueError(f"{found}. Two are needed")
    if len(counts) > MAX_LABELS:
        raise ValueError(f"{found}. It looks like a measurement, but two labels are needed")
    if unknown := risky - set(counts):
        raise ValueError(f"--positive {min(unknown)} is not a label; {found}")
    # One class may stand against several, but a rare extra label is likelier to be a typing error.
    rare = [key for key in commonest[2:] if counts[key] < max(5, len(codes) / 50)]
    if strays := [key for key in rare if key not in risky]:
        raise ValueError(
            f"{found}. Is {spelt[strays[-1]]!r} a slip? Correct it, leave it empty, "
            "or if it is risky too, name each risky label with a --positive of its own"
        )
    if not (risky := risky or _usual_risky(counts)):
        raise ValueError(f"{found}. Name the risky one with --positive")
    y = np.array([int(key in risky) if key else UNKNOWN for key in keys])[codes]
    risky_labels = " or ".join(spelt[key] for key in commonest if key in risky)
    return y, risky_labels, ", ".join(spelt[key] for key in commonest if key not in risky)


def _usual_risky(counts: dict[str, int]) -> set[str]:
    """Of two labels, the yes against a no, or else the rarer."""
    if len(counts) == 2 and YES & set(counts) and NO & set(counts):
        return YES & set(counts)
    if len(counts) == 2 and len(set(counts.values())) == 2:
        return {min(counts, key=lambda key: counts[key])}
    return set()
