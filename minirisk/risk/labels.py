"""Read the label column, and decide which label is the risky one."""

import numpy as np

from minirisk.arrays import Ints
from minirisk.risk.cells import category
from minirisk.risk.columns import read_categories
from minirisk.risk.table import Table

YES, NO = {"1", "true", "yes", "y", "是"}, {"0", "false", "no", "n", "否"}
UNKNOWN = -1


def read_labels(table: Table, name: str, positive: str | None) -> tuple[Ints, str, str]:
    """Each row's 1 (risky), 0 or UNKNOWN; the risky label as it is spelt; and the other ones."""
    keys, spellings, codes = read_categories(table, name)
    counts = {key: int(n) for key, n in zip(keys, np.bincount(codes)) if key}
    spelt = dict(zip(keys, spellings))
    commonest = sorted(counts, key=lambda key: -counts[key])
    listed = ", ".join(f"{spelt[key]!r} ({counts[key]:,})" for key in commonest[:10])
    listed += ", ..." * (len(counts) > 10)
    found = f"column {name!r} has {len(counts)} label{'s' * (len(counts) != 1)}: {listed or 'none'}"
    if len(counts) < 2:
        raise ValueError(f"{found}. Two are needed")
    # One class may stand against several, but a rare extra label is likelier to be a typing error.
    if len(counts) > 2 and min(counts.values()) < max(5, len(codes) / 50):
        raise ValueError(f"{found}. Two are needed; correct the others, or leave them empty")
    if positive is not None:
        if (risky := category(str(positive))) not in counts:
            raise ValueError(f"--positive {positive} is not a label; {found}")
    elif len(counts) == 2 and YES & set(counts) and NO & set(counts):
        risky = min(YES & set(counts))
    elif len(counts) == 2 and len(set(counts.values())) == 2:
        risky = commonest[-1]
    else:
        raise ValueError(f"{found}. Name the risky one with --positive")
    y = np.array([int(key == risky) if key else UNKNOWN for key in keys])[codes]
    return y, spelt[risky], ", ".join(spelt[key] for key in commonest if key != risky)
