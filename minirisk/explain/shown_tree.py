"""One tree of any model, with the words and the shapes that its tables and plots need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minirisk.engine.arrays import Bools, Floats
from minirisk.engine.criteria import ClassCriterion, SecondOrder
from minirisk.engine.trees import LEAF, Trees
from minirisk.estimators.base import Estimator
from minirisk.estimators.boosting import Booster
from minirisk.estimators.forest import RandomForestClassifier
from minirisk.estimators.tree import DecisionTree
from minirisk.explain.style import Box, Names
from minirisk.explain.textbook_trees import TextbookModel, TextbookTrees, as_estimator
from minirisk.output.text import names_for

TreeModel = DecisionTree | RandomForestClassifier | Booster | TextbookTrees

LARGEST_THRESHOLD = 1e300  # a split above this one sends every known value left


class Split(NamedTuple):
    feature: int
    threshold: float
    missing_left: bool = False

    def sides(
        self, names: list[str], write: Callable[[float], str] = "{:.8g}".format
    ) -> tuple[str, str]:
        """What holds for the known values of the left child, and of the right one."""
        name = names[self.feature]
        if self.threshold > LARGEST_THRESHOLD:
            return f"{name} is known", f"{name} is missing"
        threshold = write(self.threshold)
        return f"{name} <= {threshold}", f"{name} > {threshold}"

    def halves(self, box: Box) -> tuple[Box, Box]:
        """The parts of a rectangle that go left and right."""
        cut = np.clip(self.threshold, box.low[self.feature], box.high[self.feature])
        is_cut = np.arange(2) == self.feature
        left = Box(box.low, np.where(is_cut, cut, box.high))
        right = Box(np.where(is_cut, cut, box.low), box.high)
        return left, right


@dataclass
class ShownTree:
    nodes: Trees  # numbered from 0, level by level
    names: list[str]  # of the columns
    classes: list[str]  # none in regression
    takes_missing: bool

    @property
    def counts_classes(self) -> bool:
        return isinstance(self.nodes.criterion, ClassCriterion)

    @property
    def is_boosted(self) -> bool:
        return isinstance(self.nodes.criterion, SecondOrder)

    def is_leaf(self, node: int) -> bool:
        return bool(self.nodes.feature[node] == LEAF)

    def children(self, node: int) -> tuple[int, int]:
        left = int(self.nodes.left[node])
        return left, left + 1

    def split_at(self, node: int) -> Split:
        feature = int(self.nodes.feature[node])
        return Split(feature, self.nodes.threshold[node], bool(self.nodes.missing_left[node]))

    def check_node(self, node: int) -> None:
        if not 0 <= node < len(self.nodes.left):
            raise ValueError(f"node must be from 0 to {len(self.nodes.left) - 1}, not {node}")

    def walk(self, max_depth: int | None = None) -> Iterator[tuple[int, int]]:
        """Each node and its depth, in reading order: a node, all its left side, then its right."""
        waiting = [(0, 0)]
        while waiting:
            node, depth = waiting.pop()
            yield node, depth
            if not self.is_leaf(node) and depth != max_depth:
                left, right = self.children(node)
                waiting += [(right, depth + 1), (left, depth + 1)]

    def split_nodes(self, until: int | None = None) -> list[int]:
        """The nodes that are split, in the textbook's order of growth, up to and with `until`."""
        order = [node for node, _ in self.walk()]
        if until is not None:
            self.check_node(until)
            order = order[: order.index(until) + 1]
        return [node for node in order if not self.is_leaf(node)]

    def below(self, top: int) -> Bools:
        """Which nodes are `top` or lie under it."""
        below = np.arange(len(self.nodes.left)) == top
        for node in self.nodes.splits:  # children come after their parent
            below[list(self.children(node))] |= below[node]
        return below

    def boxes(self, view: Box) -> dict[int, Box]:
        """Each node's rectangle within the view, for a tree on two columns."""
        boxes = {0: view}
        for node in self.nodes.splits:
            left, right = self.children(node)
            boxes[left], boxes[right] = self.split_at(node).halves(boxes[node])
        return boxes

    def branch_texts(self) -> list[str]:
        """The condition that leads to each node. A * marks the side that takes missing values."""
        branches = ["all rows"] * len(self.nodes.left)
        for node in self.nodes.splits:
            split = self.split_at(node)
            left, right = self.children(node)
            branches[left], branches[right] = split.sides(self.names)
            if self.takes_missing:
                branches[left if split.missing_left else right] += " *"
        return branches

    def sum_titles(self) -> list[str]:
        if self.counts_classes:
            return [f"n({label})" for label in self.classes]
        return ["G", "H"] if self.is_boosted else ["W"]

    def sums_of(self, node: int) -> Floats:
        """A regression tree's S is measured from a centre of its own, so only its W is shown."""
        sums = self.nodes.sums[:, node]
        return sums if self.counts_classes or self.is_boosted else sums[-1:]

    def output_title(self) -> str:
        return "weight" if self.is_boosted else "predicts"

    def class_number(self, node: int) -> int:
        return int(self.nodes.value[:, node].argmax())

    def output(self, node: int) -> str | float:
        if self.counts_classes:
            return self.classes[self.class_number(node)]
        return float(self.nodes.value[node])


def show_tree(
    model: Estimator | TextbookTrees, tree: int = 0, names: Names = None, classes: Names = None
) -> ShownTree:
    """One of the model's trees, with the names given, or else with those that the model knows."""
    fitted = as_estimator(model, 1 if names is None else len(names))
    trees = trees_of(fitted)
    if not 0 <= tree < len(trees):
        raise ValueError(f"tree must be from 0 to {len(trees) - 1}, not {tree}")
    labels = getattr(fitted, "classes_", [])
    return ShownTree(
        trees[tree],
        names_for(fitted.n_features_in_, names, fitted),
        names_for(len(labels), labels if classes is None else classes),
        takes_missing=not isinstance(fitted, TextbookModel),
    )


def trees_of(model: Estimator) -> Trees | list[Trees]:
    """All the trees of a fitted model."""
    model._check_fitted()
    trees = getattr(model, "tree_", None) or getattr(model, "trees_", None)
    if trees is None:
        raise ValueError(f"a {type(model).__name__} has no trees; of a Pipeline, pass pipeline[-1]")
    return trees


def with_table(model: Estimator | TextbookTrees, X: ArrayLike) -> tuple[Estimator, Floats]:
    """The model as an estimator, and X checked against what it was fitted on."""
    fitted = as_estimator(model, np.shape(X)[-1])
    return fitted, fitted._check_table(X)


def with_row(model: Estimator | TextbookTrees, row: ArrayLike) -> tuple[Estimator, Floats]:
    """The same for a row of values, or a table of one row."""
    if hasattr(row, "to_frame"):  # a data frame's row is matched by its columns' names
        row = row.to_frame().T
    elif np.ndim(row) == 1:
        row = np.asarray(row, dtype=object)[None]
    fitted, table = with_table(model, row)
    if len(table) != 1:
        raise ValueError(f"expected one row, but got {len(table)}")
    return fitted, np.ascontiguousarray(table[0])
