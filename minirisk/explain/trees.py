"""A fitted tree as text. It may stand alone, or be one of a forest's or a booster's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from minirisk.engine.arrays import Bools, Floats
from minirisk.engine.criteria import ClassCriterion, SecondOrder
from minirisk.engine.pruning import PruningPath
from minirisk.engine.trees import LEAF, Trees
from minirisk.explain.textbook_trees import TextbookModel, as_estimator
from minirisk.output.text import format_table, names_for

LARGEST_THRESHOLD = 1e300  # a split above this one sends every known value left


class Split(NamedTuple):
    feature: int
    threshold: float
    missing_left: bool

    def goes_left(self, X: Floats) -> Bools:
        x = X[:, self.feature]
        return np.where(np.isnan(x), self.missing_left, x <= self.threshold)


def tree_text(model: Any, tree: int = 0, *, names: Any = None, max_depth: int | None = None) -> str:
    """Every node: the branch that leads to it, its sums, its split's gain and its prediction."""
    model = as_estimator(model, 1 if names is None else len(names))
    nodes = one_tree(model, tree)
    return nodes_text(model, nodes, names_for(model.n_features_in_, names, model), max_depth)


def nodes_text(model: Any, tree: Trees, names: list[str], max_depth: int | None = None) -> str:
    branches, rows = branch_texts(model, tree, names), []
    for node, depth in walk(tree, max_depth):
        gain = None if tree.feature[node] == LEAF else tree.gain[node]
        branch = "| " * max(depth - 1, 0) + branches[node]
        branch += " ..." if gain is not None and depth == max_depth else ""
        rows.append([node, branch, *sums_of(tree, node), gain, output(model, tree, node)])
    header = ["node", "branch", *sum_titles(model, tree), "gain", output_title(tree)]
    return format_table(header, rows)


def path_text(model: Any, row: Any, tree: int = 0, *, names: Any = None) -> str:
    """The questions that one row is asked on its way from the root to a leaf."""
    model = as_estimator(model, np.size(row))
    nodes, x = one_tree(model, tree), one_row(model, row)
    names = names_for(len(x), names, model)
    branches, path = branch_texts(model, nodes, names), nodes.router.path(x)
    asked = [None, *(x[nodes.feature[node]] for node in path[:-1])]
    rows = [
        [node, branches[node], value, *sums_of(nodes, node), output(model, nodes, node)]
        for node, value in zip(path, asked)
    ]
    header = ["node", "branch", "row has", *sum_titles(model, nodes), output_title(nodes)]
    return format_table(header, rows)


def pruning_text(path: PruningPath) -> str:
    """What `cost_complexity_pruning_path` returned: the subtree that is best from each α on."""
    rows = zip(path.ccp_alphas, path.n_leaves, path.impurities)
    return format_table(["from alpha", "leaves", "cost R"], rows)


def one_tree(model: Any, tree: int) -> Trees:
    """One of the model's trees, with its nodes numbered from 0."""
    return check_tree(model, tree)[tree]


def check_tree(model: Any, tree: int) -> Trees:
    """All the model's trees, once it is sure that `tree` is the number of one."""
    model._check_fitted()
    trees = getattr(model, "tree_", None) or getattr(model, "trees_", None)
    if trees is None:
        raise ValueError(f"a {type(model).__name__} has no trees; of a Pipeline, pass pipeline[-1]")
    if not 0 <= tree < len(trees):
        raise ValueError(f"tree must be from 0 to {len(trees) - 1}, not {tree}")
    return trees


def one_row(model: Any, row: Any) -> Floats:
    """A row of values, or a table of one row, checked against what the model was fitted on."""
    if hasattr(row, "to_frame"):  # a data frame's row is matched by its columns' names
        row = row.to_frame().T
    table = model._check_table([list(row)] if np.ndim(row) == 1 else row)
    if len(table) != 1:
        raise ValueError(f"expected one row, but got {len(table)}")
    return np.ascontiguousarray(table[0])


def walk(tree: Trees, max_depth: int | None = None) -> Iterator[tuple[int, int]]:
    """Each node and its depth, in reading order: a node, all its left side, then its right."""
    waiting = [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        yield node, depth
        if tree.feature[node] != LEAF and depth != max_depth:
            left = int(tree.left[node])
            waiting += [(left + 1, depth + 1), (left, depth + 1)]


def split_at(tree: Trees, node: int) -> Split:
    return Split(int(tree.feature[node]), tree.threshold[node], bool(tree.missing_left[node]))


def sides(split: Split, names: list[str], digits: int = 8) -> tuple[str, str]:
    """What holds for the known values of the left child, and of the right one."""
    name = names[split.feature]
    if split.threshold > LARGEST_THRESHOLD:
        return f"{name} is known", f"{name} is missing"
    return f"{name} <= {split.threshold:.{digits}g}", f"{name} > {split.threshold:.{digits}g}"


def branch_texts(model: Any, tree: Trees, names: list[str]) -> list[str]:
    """The condition that leads to each node. A * marks the side that takes missing values."""
    branches = ["all rows"] * len(tree.left)
    for node in tree.splits:
        split, left = split_at(tree, node), tree.left[node]
        branches[left : left + 2] = sides(split, names)
        if not isinstance(model, TextbookModel):
            branches[left if split.missing_left else left + 1] += " *"
    return branches


def sum_titles(model: Any, tree: Trees) -> list[str]:
    if isinstance(tree.criterion, ClassCriterion):
        return [f"n({label})" for label in model.classes_]
    return ["G", "H"] if isinstance(tree.criterion, SecondOrder) else ["W"]


def sums_of(tree: Trees, node: int) -> Floats:
    """A regression tree's S is measured from a centre of its own, so only its W is shown."""
    whole = isinstance(tree.criterion, ClassCriterion | SecondOrder)
    return tree.sums[:, node] if whole else tree.sums[-1:, node]


def output_title(tree: Trees) -> str:
    return "weight" if isinstance(tree.criterion, SecondOrder) else "predicts"


def output(model: Any, tree: Trees, node: int) -> str | float:
    if isinstance(tree.criterion, ClassCriterion):
        return str(model.classes_[tree.value[:, node].argmax()])
    return float(tree.value[node])
