"""The rounds of boosting, for many boosters at once. A single booster is a lockstep of one.

The boosters' tables are stacked one under another, and each round grows all their trees with the
same NumPy calls. Each booster keeps its own bins, units and random draws, so that it comes out the
same in any company. Arrays are (outputs, rows), and a booster has a tree for each output.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints, starts_of
from minirisk.engine.bins import Bins
from minirisk.engine.candidates import shuffled_features
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import SecondOrder
from minirisk.engine.grower import Grower, Rules
from minirisk.engine.growth import Growth, link
from minirisk.engine.sample import Entries, Sample, in_whole_units, unit_for
from minirisk.engine.trees import Trees
from minirisk.estimators.losses import LogisticLoss, Loss, SoftmaxLoss, SquaredLoss
from minirisk.textbook.boosting import boosting_step

MIN_HESSIAN = 1e-16  # keeps -G / H finite when λ = 0 and the model is certain
SIZE_PER_LOCKSTEP = 120_000  # rows and bins. A larger one leaves the cache, and gains nothing


class Settings(NamedTuple):
    n_rounds: int
    learning_rate: float
    reg_lambda: float
    reg_alpha: float
    rules: Rules
    subsample: float
    colsample_bytree: float
    colsample_bynode: float


@dataclass(eq=False)
class Boosting:
    """The task of growing one booster's trees."""

    settings: Settings
    columns: Columns
    y: Floats
    weights: Floats  # (rows,)
    first_margin: Floats  # (outputs, 1)
    loss: Loss
    rng: np.random.Generator
    trees: Trees = field(init=False)  # the result

    @staticmethod
    def run_together(tasks: Sequence["Boosting"]) -> None:
        for team in _teams(tasks):
            lockstep = Lockstep(team)
            trees = lockstep.link([step.growth for step in lockstep.rounds()])
            for task, own_trees in zip(team, trees):
                task.trees = own_trees


def _teams(tasks: Sequence[Boosting]) -> Iterator[list[Boosting]]:
    """Divide tasks among locksteps. Only boosters of one shape, with equal settings, can share."""
    alike = defaultdict(list)
    for task in tasks:
        is_usual = type(task.loss) in (LogisticLoss, SoftmaxLoss, SquaredLoss)
        shape = task.columns.n_features, len(task.y)
        key = task.settings, type(task.loss), shape
        alike[key if is_usual and task.columns.is_binned else task].append(task)
    for similar in alike.values():
        similar.sort(key=lambda task: task.columns.n_codes.sum())
        size = max(len(t.y) * (t.columns.n_rows + t.columns.n_codes.sum()) for t in similar)
        n_teams = min(-(-len(similar) * size // SIZE_PER_LOCKSTEP), len(similar))
        for members in np.array_split(np.arange(len(similar)), n_teams):
            yield [similar[member] for member in members]


class Step(NamedTuple):
    """One round's working."""

    margin: Floats
    statistics: Floats  # g and h, multiplied by the rows' weights
    growth: Growth
    new_margin: Floats


class Lockstep:
    def __init__(self, team: Sequence[Boosting]) -> None:
        self.team = team
        self.settings = team[0].settings
        self.criterion = SecondOrder(self.settings.reg_lambda, self.settings.reg_alpha)
        self.n_outputs = len(team[0].y)
        self.n_rows = np.array([task.columns.n_rows for task in team])
        self.starts = starts_of(self.n_rows)
        tables = [task.columns for task in team]
        self.table = Bins(tables) if tables[0].is_binned else tables[0].codes
        # Each (output, row) is an entry with a kind of its own. Trees go booster by booster.
        booster = np.arange(len(team)).repeat(self.n_rows)
        trees = booster * self.n_outputs + np.arange(self.n_outputs)[:, None]
        rows = np.tile(np.arange(len(booster)), self.n_outputs)
        self.entries = Entries(rows, trees.ravel(), np.arange(len(rows)))

    def rounds(self) -> Iterator[Step]:
        """`textbook.boosting.fit`, one round at a time."""
        team = self.team
        y = np.concatenate([task.y for task in team], axis=1)
        weights = np.concatenate([task.weights for task in team])
        margin = np.hstack([task.first_margin for task in team]).repeat(self.n_rows, axis=1)
        for _ in range(self.settings.n_rounds):
            # 1. Replace each row's loss by a parabola.
            statistics = np.empty((2, *margin.shape))
            statistics[0], statistics[1] = team[0].loss.gradients(y, margin)
            np.maximum(statistics[1], MIN_HESSIAN, out=statistics[1])
            statistics *= weights
            # 2. Group the rows into leaves.
            grower = Grower(self.table, self._sample(statistics), self.criterion, self._rules())
            growth = grower.grow()
            if isinstance(self.table, Bins):
                leaves = grower.partition.entries.nodes.reshape(margin.shape)
            else:
                trees = link([growth], self.criterion, self._thresholds)
                leaves = trees.router.leaves(team[0].columns.X)
            # 3. Move each row a part of the way to the bottom of its leaf's parabola.
            output = self.criterion.leaf(growth.sums).take(leaves)
            new_margin = boosting_step(margin, output, self.settings.learning_rate)
            yield Step(margin, statistics, growth, new_margin)
            margin = new_margin

    def link(self, growths: Sequence[Growth]) -> list[Trees]:
        """Each booster's trees from these rounds, with each tree's nodes side by side."""
        trees = link(growths, self.criterion, self._thresholds)
        round_number, in_round = np.divmod(trees.tree, len(self.team) * self.n_outputs)
        booster, output = np.divmod(in_round, self.n_outputs)
        trees.tree = round_number * self.n_outputs + output
        order = np.lexsort((trees.tree, booster))
        ends = np.bincount(booster).cumsum()
        return [trees.subset(nodes) for nodes in np.split(order, ends[:-1])]

    def _thresholds(self, trees: Ints, questions: Ints) -> Floats:
        thresholds = np.empty(len(trees))
        boosters = trees // self.n_outputs
        for booster, task in enumerate(self.team):
            own = (boosters == booster).nonzero()[0]
            thresholds[own] = task.columns.thresholds(questions.take(own, axis=1))
        return thresholds

    def _sample(self, statistics: Floats) -> Sample:
        largest_sums = np.add.reduceat(np.abs(statistics), self.starts, axis=2)
        if not np.isfinite(largest_sums.sum()):
            raise ValueError("the loss gave a gradient or hessian that is NaN or inf")
        unit = unit_for(largest_sums)  # (2, outputs, boosters)
        amounts = in_whole_units(statistics, unit.repeat(self.n_rows, axis=2))
        is_drawn = None
        if self.settings.subsample < 1:
            is_drawn = np.concatenate([self._draw_rows(task) for task in self.team])
            amounts *= is_drawn
            is_drawn = is_drawn.take(self.entries.rows)
        totals = np.add.reduceat(amounts, self.starts, axis=2).astype(np.int64)
        unit = unit.swapaxes(1, 2).reshape(2, -1)  # now (2, trees)
        totals = totals.swapaxes(1, 2).reshape(2, -1)
        return Sample(self.entries, amounts.reshape(2, -1), unit, totals, is_drawn=is_drawn)

    def _draw_rows(self, task: Boosting) -> Bools:
        is_drawn: Bools = task.rng.random(len(task.weights)) < self.settings.subsample
        if not np.count_nonzero(is_drawn):
            is_drawn[task.rng.integers(len(is_drawn))] = True
        return is_drawn

    def _rules(self) -> Rules:
        """Each booster draws this round's features. Its nodes then draw from among those."""
        settings = self.settings
        if settings.colsample_bytree == settings.colsample_bynode == 1:
            return settings.rules
        n_features = self.team[0].columns.n_features
        per_round = max(1, int(settings.colsample_bytree * n_features))
        per_node = max(1, int(settings.colsample_bynode * per_round))
        features = [task.rng.permutation(n_features)[:per_round] for task in self.team]
        draw = partial(self._draw_features, features, per_node)
        return settings.rules._replace(draw_features=draw, n_candidates=per_node)

    def _draw_features(self, features: list[Ints], per_node: int, trees: Ints) -> Ints:
        n_nodes = np.bincount(trees // self.n_outputs).tolist()
        drawn = [
            shuffled_features(task.rng, own, n)[:per_node]
            for task, own, n in zip(self.team, features, n_nodes)
            if n
        ]
        return np.concatenate(drawn, axis=1)
