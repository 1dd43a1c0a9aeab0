"""Read the label column, and decide which label is the risky one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minirisk.engine.arrays import Array, Ints
from minirisk.tables.cells import NO, YES, as_written, category, match_categories
from minirisk.tables.columns import read_categories
from minirisk.tables.table import Table

UNKNOWN = -1
MAX_LABELS = 50  # a column with more is a measurement
MAX_YES_SHARE = 0.6  # if more rows than this say yes or 1, it may well mean "healthy"
MAX_RARE_SHARE = 0.4  # a label that is no rarer than this is not plainly the risky one

Positive = str | int | float | bool | Sequence[str | int | float | bool] | None


@dataclass
class Labels:
    """The label column, and its labels as they are spelt, commonest first."""

    name: str
    risky: list[str]
    safe: list[str]

    def read(self, table: Table) -> Ints:
        """Each row's 1 (risky), 0 or UNKNOWN."""
        keys, _, codes = read_categories(table, table.require(self.name))
        known = [category(label) for label in self.safe + self.risky]
        places = np.array(match_categories(keys, known))
        return np.where(places < 0, UNKNOWN, places >= len(self.safe))[codes]

    def classes(self) -> Array:
        """The safe label and the risky one: as numbers or bool if they are, and else as text."""
        spelt = [" or ".join(self.safe), " or ".join(self.risky)]
        keys = [category(label) for label in spelt]
        if all(key.removeprefix("-").isdecimal() and len(key) < 16 for key in keys):
            return np.array([int(key) for key in keys])
        if set(keys) == {"false", "true"}:
            return np.array(keys) == "true"
        return np.array(spelt)


def learn_labels(table: Table, name: str, positive: Positive) -> Labels:
    keys, spellings, codes = read_categories(table, name)
    counts = {key: int(n) for key, n in zip(keys, np.bincount(codes)) if key}
    spelt = dict(zip(keys, spellings))
    commonest = sorted(counts, key=counts.__getitem__, reverse=True)
    listed = [f"{spelt[key]!r} ({counts[key]:,})" for key in commonest[:10]]
    listing = ", ".join(listed + ["..."] * (len(counts) > 10)) or "none"
    found = f"column {name!r} has {len(counts)} label{'' if len(counts) == 1 else 's'}: {listing}"
    if len(counts) < 2:
        raise ValueError(f"{found}. Two are needed")
    if len(counts) > MAX_LABELS:
        raise ValueError(f"{found}. It looks like a measurement, but two labels are needed")
    named = [] if positive is None else np.ravel(np.array(positive, dtype=object)).tolist()
    places = match_categories([category(as_written(value)) for value in named], commonest)
    if -1 in places:
        raise ValueError(f"--positive {named[places.index(-1)]} is not a label; {found}")
    risky = {commonest[place] for place in places}
    # One class may stand against several, but a rare extra label is likelier to be a typo.
    typos = [key for key in commonest[2:] if counts[key] < max(5, len(codes) / 50)]
    typos = [key for key in typos if key not in risky]
    if typos:
        raise ValueError(
            f"{found}. Is {spelt[typos[-1]]!r} a typo? Correct it, leave it empty, "
            "or if it is risky too, name each risky label with a --positive of its own"
        )
    risky = risky or _plainly_risky(counts)
    if not risky:
        raise ValueError(f"{found}. It is not plain which is risky; name it with --positive")
    if len(risky) == len(counts):
        raise ValueError(f"{found}. --positive names them all, so no row is safe")
    risky_labels = [spelt[key] for key in commonest if key in risky]
    return Labels(name, risky_labels, [spelt[key] for key in commonest if key not in risky])


def yes_label(keys: Sequence[str]) -> str | None:
    """Of two labels that mean yes and no, the one that means yes."""
    if len(keys) == 2 and YES.intersection(keys) and NO.intersection(keys):
        return min(YES.intersection(keys))
    return None


def _plainly_risky(counts: dict[str, int]) -> set[str]:
    if len(counts) != 2:
        return set()
    shares = {key: count / sum(counts.values()) for key, count in counts.items()}
    yes = yes_label(list(counts))
    if yes is not None:
        return {yes} if shares[yes] <= MAX_YES_SHARE else set()
    return {key for key, share in shares.items() if share < MAX_RARE_SHARE}
