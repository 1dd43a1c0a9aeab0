"""Find the rows that belong together: those of one firm, and copies of one row.

If such rows fall on both sides of a fold, a model scores well just by recognising them. Keeping
rows together costs little when the guess is wrong, so these rules lean towards it.
"""

import numpy as np

from minirisk.engine.arrays import Floats, Ints, distinct, fingerprints, starts_of
from minirisk.tables.cells import category
from minirisk.tables.roles import Column, is_named_as_firm
from minirisk.tables.table import Table
from minirisk.textbook.scaling import ranks

MIN_FIRMS = 20  # with fewer values, a column cannot be told from a category
MAX_SHARE = 0.1  # no firm, and no set of copies, holds more of the rows than this
MAX_CLOSENESS = 0.75  # firms have 0.1 to 0.65 (see `closeness`), and other columns 0.9 or more
MIN_LABEL_CHANGES = 5  # a label that changes more seldom along a column may just follow its values
N_PAIRS = 3000  # `closeness` compares this many pairs of rows
COLUMNS_COMPARED = 30  # in at most this many of the other columns
SEED = 20250104  # not a small number, with which the table itself may have been simulated
MAX_CHANCE = 0.01  # a row is a copy if chance would repeat it more seldom than this


def find_firm(candidates: list[Column], features: list[Column], y: Ints) -> Column | None:
    """The column whose rows are closest by `closeness`, or one that is named as a firm."""
    coded = [(c, c.codes()) for c in candidates if c.kind != "dates" and c.is_whole]
    found, n_found = _closest([pair for pair in coded if _could_be_firms(pair[1])], features, y)
    named, n_named = _named([pair for pair in coded if is_named_as_firm(pair[0])])
    # A found column with far more values is the firm within a named sector. With about as many, it
    # is the named firm again, under names that may change.
    return named if 2 * n_named > n_found else found


def _share_repeated(codes: Ints) -> float:
    sizes = np.bincount(codes)
    return sizes[sizes > 1].sum() / len(codes)


def _could_be_firms(codes: Ints) -> bool:
    sizes = np.bincount(codes)
    is_spread = np.count_nonzero(sizes) >= MIN_FIRMS and sizes.max() <= MAX_SHARE * len(codes)
    return bool(is_spread) and _share_repeated(codes) >= 0.5


def _named(coded: list[tuple[Column, Ints]]) -> tuple[Column | None, int]:
    """Of the columns that are named as firms and repeat, the one with most values; and how many."""
    needed = MAX_SHARE
    for column, codes in sorted(coded, key=lambda pair: -pair[1].max()):
        if _share_repeated(codes) >= needed:
            return column, int(codes.max()) + 1
        needed = 0.5  # an id tells the rows apart, so a few firms may merely share a name
    return None, 0


def _closest(
    coded: list[tuple[Column, Ints]], features: list[Column], y: Ints
) -> tuple[Column | None, int]:
    """The column with the least `closeness`, if it is under the limit; and its count of values."""
    if not coded or not features:
        return None, 0
    copies = find_copies(features)  # copies are close in every column, so only one of them counts
    rows = np.arange(len(y)) if copies is None else np.unique(copies, return_index=True)[1]
    compared = features[:: 1 + len(features) // COLUMNS_COMPARED]
    table = np.nan_to_num(np.column_stack([each.values[rows] for each in compared]), nan=np.inf)
    ranked = ranks(table, table[:: 1 + len(table) // 1000])
    best, least, n_values = None, MAX_CLOSENESS, 0
    for column, all_codes in coded:
        codes = distinct(all_codes[rows])[1]
        if _could_be_firms(codes):
            others = [each.name != column.name for each in compared]
            ratio = closeness(codes, ranked[:, others], y[rows], column.kind == "numbers")
            if ratio < least:
                best, least, n_values = column, ratio, int(codes.max()) + 1
    return best, n_values


def closeness(codes: Ints, ranked: Floats, y: Ints, is_ordered: bool) -> float:
    """The distance between rows with one value, over that between rows with adjacent values.

    Rows of one firm are much closer than rows of adjacent firms, so a firm column is near 0. Rows
    of equal age are no closer than rows of adjacent ages, so such a column is near 1. Distance is
    measured in each column of `ranked`. The result is the ratio that a third are under.
    A label that hardly ever changes within a value is enough by itself.
    """
    rng = np.random.default_rng(SEED)
    order = codes.argsort(kind="stable")
    sizes = np.bincount(codes)
    starts = starts_of(sizes)
    value = codes[rng.choice((sizes[codes] > 1).nonzero()[0], N_PAIRS)]
    step = rng.choice([-1, 1], N_PAIRS) if is_ordered else rng.integers(1, len(sizes), N_PAIRS)
    adjacent = (value + step) % len(sizes)  # text has no order, so any other value is adjacent
    place = rng.integers(sizes[value])
    other_place = (place + rng.integers(1, sizes[value])) % sizes[value]
    first = order[starts[value] + place]
    same = order[starts[value] + other_place]
    next_door = order[starts[adjacent] + rng.integers(sizes[adjacent])]
    table = np.column_stack([y, ranked])
    rows = table[first]
    within = np.abs(rows - table[same]).mean(axis=0)
    between = np.abs(rows - table[next_door]).mean(axis=0)
    # A column that just follows this one, as the year of birth follows age, shows nothing.
    is_free = between[1:] > rows[:, 1:].std(axis=0) / 3
    ratios = within[1:][is_free] / between[1:][is_free]
    result = float(np.quantile(ratios, 1 / 3)) if len(ratios) else 1.0
    if between[0] * len(sizes) >= MIN_LABEL_CHANGES and within[0] < between[0] / 4:
        return MAX_CLOSENESS * result / (1 + result)  # under the limit, and in the same order
    return result


def filled_down(table: Table, name: str) -> list[str] | None:
    """If each firm is written only on its first row, the column with it on every row."""
    text = table.columns[name]
    if isinstance(text, str) and "\0\0" not in text + "\0" and " \0" not in text:
        return None
    if not isinstance(text, str) and not np.isnan(text).any():
        return None
    cells = table.cells(name)
    written = [cell for cell in cells if cell.strip()]
    if (
        not category(cells[0])
        or len(written) > 0.75 * len(cells)
        or len(set(written)) < len(written)
    ):
        return None
    for row, cell in enumerate(cells):
        if not cell.strip():
            cells[row] = cells[row - 1]
    return cells


def find_copies(columns: list[Column]) -> Ints | None:
    """A number for each row, which copies share; None if the rows repeat by nature.

    The chance of a row is the product of its values' shares. A row whose chance is high, as in a
    table of a few categories, is expected to come again, and that is no copy.
    """
    table = np.array([column.values for column in columns]).T
    _, first, codes, sizes = np.unique(fingerprints(table), True, True, True)
    sample = first[:: 1 + len(first) // 1000]
    judged = np.concatenate([sample, first[sizes > 1]])
    counted = np.sort(first)
    chances = np.full(len(judged), float(len(first)))
    for column in table.T:
        ordered = np.sort(column[counted])
        values = column[judged]
        n_equal = ordered.searchsorted(values, "right") - ordered.searchsorted(values)
        chances *= n_equal / len(counted)
    if np.median(chances[: len(sample)]) > MAX_CHANCE:
        return None
    is_copied = (sizes > 1) & (sizes <= max(MAX_SHARE * len(table), 2))
    is_copied[sizes > 1] &= chances[len(sample) :] < MAX_CHANCE
    return distinct(np.where(is_copied[codes], first[codes], np.arange(len(table))))[1]


def joined(firms: Ints, copies: Ints) -> Ints:
    """Groups that keep each firm whole, and join the firms that share a copied row."""
    groups = firms
    while True:
        lowest = groups
        for codes in (copies, firms):
            of_code = np.full(codes.max() + 1, len(firms))
            np.minimum.at(of_code, codes, lowest)
            lowest = of_code[codes]
        if np.array_equal(lowest, groups):
            break
        groups = lowest
    too_large = np.bincount(groups).max() > max(
        MAX_SHARE * len(firms), 2 * np.bincount(firms).max()
    )
    return firms if too_large else distinct(groups)[1]
