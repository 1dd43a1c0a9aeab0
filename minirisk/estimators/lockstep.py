"""The rounds of boosting, for many boosters at once. A single booster is a lockstep of one.

Each round grows all the boosters' trees with the same NumPy calls. Each booster keeps its own
random draws, so that it comes out the same alone or with others. Arrays are (outputs, rows), with
the rows of all the boosters end to end.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats, Ints
from minirisk.engine.candidates import shuffled_features
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import SecondOrder
from minirisk.engine.grower import Rules
from minirisk.engine.growth import Growth
from minirisk.engine.stack import Stack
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
            trees = lockstep.stack.trees([step.growth for step in lockstep.rounds()])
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
        n_teams = min(ceil(len(similar) * size / SIZE_PER_LOCKSTEP), len(similar))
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
        criterion = SecondOrder(self.settings.reg_lambda, self.settings.reg_alpha)
        self.stack = Stack([task.columns for task in team], len(team[0].y), criterion)

    def rounds(self) -> Iterator[Step]:
        """`textbook.boosting.fit`, one round at a time."""
        team, stack = self.team, self.stack
        y = np.concatenate([task.y for task in team], axis=1)
        weights = np.concatenate([task.weights for task in team])
        margin = np.hstack([task.first_margin for task in team]).repeat(stack.n_rows, axis=1)
        for _ in range(self.settings.n_rounds):
            # 1. Replace each row's loss by a parabola.
            statistics = np.empty((2, *margin.shape))
            statistics[0], statistics[1] = team[0].loss.gradients(y, margin)
            np.maximum(statistics[1], MIN_HESSIAN, out=statistics[1])
            statistics *= weights
            # 2. Group the rows into leaves.
            growth, leaves = stack.grow(statistics, self._drawn_rows(), self._rules())
            # 3. Move each row a part of the way to the bottom of its leaf's parabola.
            output = stack.criterion.leaf(growth.sums).take(leaves)
            new_margin = boosting_step(margin, output, self.settings.learning_rate)
            yield Step(margin, statistics, growth, new_margin)
            margin = new_margin

    def _drawn_rows(self) -> Bools | None:
        """Which rows this round's trees are grown on; None for all. Each booster draws some."""
        if self.settings.subsample == 1:
            return None
        parts = []
        for task in self.team:
            is_drawn: Bools = task.rng.random(len(task.weights)) < self.settings.subsample
            if not np.count_nonzero(is_drawn):
                is_drawn[task.rng.integers(len(is_drawn))] = True
            parts.append(is_drawn)
        return np.concatenate(parts)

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
        n_nodes = np.bincount(trees // self.stack.n_outputs).tolist()
        drawn = [
            shuffled_features(task.rng, own, n)[:per_node]
            for task, own, n in zip(self.team, features, n_nodes)
            if n
        ]
        return np.concatenate(drawn, axis=1)
