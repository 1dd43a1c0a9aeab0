"""Dress a textbook tree, forest or booster as a fitted estimator, so that it can be shown.

They are recognised by their fields, so a student's own copy of the textbook works too. A stand-in
holds its trees as flat arrays, which predict the many points of a picture quickly.
"""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from minirisk.engine.arrays import Floats, Ints
from minirisk.engine.criteria import Criterion, Gini, SecondOrder
from minirisk.engine.trees import Trees
from minirisk.estimators.base import Classifier, Estimator
from minirisk.estimators.losses import class_probabilities
from minirisk.textbook import boosting, cart, forest

TextbookTrees = cart.Node | forest.Forest | boosting.Booster


class TextbookModel(Classifier):
    """Holds a textbook model's trees, which take no missing values."""

    classes_ = np.array([0, 1])

    def __init__(self, roots: list[cart.Node], criterion: Criterion, n_columns: int) -> None:
        self.trees_ = [_as_arrays(root, criterion) for root in roots]
        n_used = max(int(tree.feature.max()) + 1 for tree in self.trees_)
        self.n_features_in_ = max(n_used, n_columns)


class TextbookTree(TextbookModel):
    def predict_proba(self, X: ArrayLike) -> Floats:
        (tree,) = self.trees_
        return tree.value.T[leaves_of(tree, self._check_table(X))]


class TextbookForest(TextbookModel):
    def __init__(self, model: forest.Forest, n_columns: int) -> None:
        super().__init__(model.trees, Gini(), n_columns)
        self.bags = model.bags
        self.tree_weights_ = model.weights

    def bag(self, tree: int) -> Ints:
        """How many times each training row was drawn for one tree."""
        return np.bincount(self.bags[tree], minlength=len(self.bags[tree]))

    def votes(self, X: Floats) -> Floats:
        """(classes, trees, rows): 1 for each tree's choice, and 0 for the other class."""
        return np.stack([tree.hard_votes[:, leaves_of(tree, X)] for tree in self.trees_], axis=1)

    def predict_proba(self, X: ArrayLike) -> Floats:
        votes = self.votes(self._check_table(X))
        return forest.vote_shares(forest.weighted_vote(votes, self.tree_weights_))


class TextbookBooster(TextbookModel):
    def __init__(self, model: boosting.Booster, n_columns: int) -> None:
        super().__init__(model.trees, SecondOrder(model.reg_lambda), n_columns)
        self.learning_rate = model.learning_rate

    def margin(self, X: Floats, n_trees: int | None = None) -> Floats:
        """Each row's margin after the first `n_trees` rounds, or after all of them."""
        margin = np.zeros(len(X))
        for tree in self.trees_[:n_trees]:
            output = tree.value[leaves_of(tree, X)]
            margin = boosting.boosting_step(margin, output, self.learning_rate)
        return margin

    def predict_proba(self, X: ArrayLike) -> Floats:
        return class_probabilities(self.margin(self._check_table(X))[None])


def as_estimator(model: Estimator | TextbookTrees, n_columns: int = 1) -> Estimator:
    """An estimator as it is, or a stand-in for a textbook model of at least `n_columns` columns."""
    if hasattr(model, "split"):
        return TextbookTree([cast(cart.Node, model)], Gini(), n_columns)
    if hasattr(model, "trees") and hasattr(model, "reg_lambda"):
        return TextbookBooster(cast(boosting.Booster, model), n_columns)
    if hasattr(model, "trees"):
        return TextbookForest(cast(forest.Forest, model), n_columns)
    if not isinstance(model, Estimator):
        raise ValueError(f"a {type(model).__name__} is not a model of minirisk or of its textbook")
    return model


def leaves_of(tree: Trees, X: Floats) -> Ints:
    """The leaf that each row reaches in a single tree."""
    return tree.router.leaves(X)[0]


def _as_arrays(root: cart.Node, criterion: Criterion) -> Trees:
    """The linked nodes as flat arrays, numbered level by level as the engine numbers them."""
    nodes = [root]
    for node in nodes:  # the list grows as we walk it
        if node.left is not None and node.right is not None:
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
            tree.feature[number] = node.split.feature
            tree.threshold[number] = node.split.threshold
            tree.gain[number] = node.split.gain
            tree.left[number] = next_child
            next_child += 2
    return tree
