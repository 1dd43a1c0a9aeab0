"""The layout of a histogram, for one table or for several that are stacked one under another.

A node's histogram has every feature's bins side by side, each feature with as many as it needs.
Each table has its own layout, but all have the same width: the last feature takes up the slack. If
any value is missing, every feature has one more bin for such values, which is its last.
"""

from collections.abc import Sequence

import numpy as np

from minirisk.engine.arrays import Array, Ints
from minirisk.engine.columns import Codes, Columns, stack_codes
from minirisk.engine.cuts import LEFT, RIGHT, UNSEEN

WORTH_LEAVING_OUT = 0.7  # the commonest bins are left out if that cuts the rows to this share


class Bins:
    def __init__(self, tables: Sequence[Columns]) -> None:
        self.codes: Codes = stack_codes([table.codes for table in tables])
        self.n_sides = 2 if self.codes.any_missing else 1  # on which missing values are tried
        # These three are (tables, features).
        self.sizes = np.array([table.n_codes for table in tables]) + self.codes.any_missing
        self.width = int(self.sizes.sum(axis=1).max())
        self.sizes[:, -1] += self.width - self.sizes.sum(axis=1)
        self.last = self.sizes.cumsum(axis=1) - 1
        self.first = self.last - self.sizes + 1

        self.questions = np.concatenate([self._questions(sizes) for sizes in self.sizes], axis=1)
        of_row = [self._of_row(table, number) for number, table in enumerate(tables)]
        self.of_row: Array = np.concatenate(of_row)  # (rows, features): the bin of each cell
        self.commonest: Ints | None = None  # (tables, features), if these bins are left out
        self._leave_out_commonest(of_row)

    def _questions(self, sizes: Ints) -> Ints:
        """What a cut after each bin asks; and again, if missing values can go to the left."""
        feature = np.arange(len(sizes)).repeat(sizes)
        code = np.arange(self.width) - (sizes.cumsum() - sizes).repeat(sizes)
        sides = (RIGHT, LEFT) if self.codes.any_missing else (UNSEEN,)
        each = [[feature, code, code + 1, np.full(self.width, side)] for side in sides]
        return np.concatenate(each, axis=1)

    def _of_row(self, table: Columns, number: int) -> Array:
        kind = np.min_scalar_type(self.width)
        codes = table.codes.values.T
        bins = np.add(codes, self.first[number].astype(kind), order="C")
        if table.codes.any_missing:
            np.copyto(bins, self.last[number].astype(kind), where=codes == table.codes.missing)
        return bins

    def _leave_out_commonest(self, of_row: list[Array]) -> None:
        """In a table of 0/1 columns, most cells are in their feature's commonest bin.

        That bin can be found from the node's total, so a row need only list its other cells. The
        rows must be equally long, so most of them keep a few common cells too.
        """
        commonest, is_common = [], []
        for bins, first, sizes in zip(of_row, self.first, self.sizes):
            counts = np.bincount(bins[:: max(1, len(bins) // 200)].ravel(), minlength=self.width)
            most = np.maximum.reduceat(counts, first)
            tops = (counts == most.repeat(sizes)).nonzero()[0]
            commonest.append(tops[tops.searchsorted(first)])
            is_common.append(bins == commonest[-1].astype(bins.dtype))
        common = np.concatenate(is_common)
        length = max(1, common.shape[1] - common.sum(axis=1).min())
        if length <= WORTH_LEAVING_OUT * common.shape[1]:
            others_first = common.argsort(axis=1, kind="stable")[:, :length]
            self.of_row = np.take_along_axis(self.of_row, others_first, axis=1)
            self.commonest = np.array(commonest)
