"""Dress a textbook tree, forest or booster as a fitted estimator, so that it can be shown.

They are recognised by their fields, so a student's own copy of the textbook works too.
"""

from typing import Any

import numpy as np

from minirisk.engine.criteria import Criterion, Gini, SecondOrder
from minirisk.engine.trees import Trees
from minirisk.estimators.base import Estimator


class TextbookModel(Estimator):
    """Holds a textbook model's trees, which take no missing values."""

    trees_: list[Trees]
    classes_ = np.array([0, 1])


def as_estimator(model: Any, n_columns: int = 1) -> Any:
    """An estimator as it is, or a stand-in for a textbook model of at least `n_columns` columns."""
    if not hasattr(model, "trees") and not hasattr(model, "split"):
        return model
    roots = getattr(model, "trees", [model])
    criterion = SecondOrder(model.reg_lambda) if hasattr(model, "reg_lambda") else Gini()
    stand_in = TextbookModel()
    stand_in.trees_ = [_as_arrays(root, criterion) for root in roots]
    n_used = max(int(tree.feature.max()) + 1 for tree in stand_in.trees_)
    stand_in.n_features_in_ = max(n_used, n_columns)
    return stand_in


def _as_arrays(root: Any, criterion: Criterion) -> Trees:
    """The linked nodes as flat arrays, numbered level by level as the engine numbers them."""
    nodes = [root]
    for node in nodes:  # the list grows as we walk it
        if node.split is not None:
            nodes += [node.left, node.right]
    sums = np.array([node.sums for node in nodes], dtype=float).T
    are_counts = (sums >= 0).all() and (sums == sums.round()).all()
    if isinstance(criterion, Gini) and not are_counts:
        raise ValueError("this tree's sums are not class counts; pass its booster, with tree=")
    tree = Trees.leaves(criterion, sums, np.zeros(len(nodes), dtype=np.int64))
    tree.gain = np.zeros(len(nodes))  # the tree's own gains, whichever score it was grown with
    next_child = 1
    for number, node in enumerate(nodes):
        if node.split is not None:
            tree.feature[number], tree.threshold[number], tree.gain[number] = node.split
            tree.left[number] = next_child
            next_child += 2
    return tree
