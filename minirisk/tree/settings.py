"""The parameters that single trees and forests share, and what they mean to the grower."""

from dataclasses import dataclass
from functools import partial
from math import ceil, log2, sqrt
from typing import Any, ClassVar

import numpy as np

from minirisk.arrays import Array, Floats, Ints, one_hot
from minirisk.base import Estimator
from minirisk.checks import Seed, check_choice, check_count, check_number, is_share
from minirisk.tree.columns import Columns
from minirisk.tree.criteria import Criterion, Entropy, Gini
from minirisk.tree.grower import Rules, grow, shuffled_features
from minirisk.tree.nodes import Trees
from minirisk.tree.partition import Sample
from minirisk.tree.pruning import prune
from minirisk.tree.sorted_scan import SortedScan


@dataclass(eq=False, repr=False, kw_only=True)
class CartSettings(Estimator):
    """Each has scikit-learn's meaning. Where a count is expected, a float is a share."""

    max_depth: int | None = None
    min_samples_split: int | float = 2
    min_samples_leaf: int | float = 1
    min_impurity_decrease: float = 0.0
    max_features: int | float | str | None = None
    ccp_alpha: float = 0.0
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True

    def _grow(
        self, columns: Columns, sample: Sample, criterion: Criterion, rng: np.random.Generator
    ) -> Trees:
        n_rows, features = columns.n_rows, np.arange(columns.n_features)
        n_tried = features_per_split(self.max_features, len(features))
        rules = Rules(
            max_depth=None if self.max_depth is None else check_count("max_depth", self.max_depth),
            min_samples_split=_rows("min_samples_split", self.min_samples_split, n_rows, least=2),
            min_impurity_decrease=check_number("min_impurity_decrease", self.min_impurity_decrease),
            offer=partial(shuffled_features, rng, features) if n_tried < len(features) else None,
            n_tried=n_tried,
        )
        min_leaf = _rows("min_samples_leaf", self.min_samples_leaf, n_rows, least=1)
        alpha = check_number("ccp_alpha", self.ccp_alpha)
        trees = grow(SortedScan(columns, sample, min_leaf), criterion, rules)
        return prune(trees, alpha) if alpha else trees


def features_per_split(max_features: Any, n_features: int) -> int:
    if max_features is None:
        return n_features
    if isinstance(max_features, str):
        rules = {"sqrt": sqrt, "log2": log2}
        return max(1, int(rules[check_choice("max_features", max_features, rules)](n_features)))
    if is_share(max_features):
        share = check_number("max_features", max_features, 1, positive=True)
        return max(1, int(share * n_features))
    return min(check_count("max_features", max_features), n_features)


def _rows(name: str, value: Any, n_rows: int, least: int) -> int:
    if is_share(value):
        return max(least, ceil(check_number(name, value, 1, positive=True) * n_rows))
    return check_count(name, value, least)


def class_criterion(name: str) -> Criterion:
    criteria = {"gini": Gini, "entropy": Entropy, "log_loss": Entropy}
    return criteria[check_choice("criterion", name, criteria)]()


def class_weights(class_weight: Any, classes: Array, y: Ints) -> Floats:
    """The weight of each class. "balanced" is n / (classes · class size)."""
    if class_weight is None:
        return np.ones(len(classes))
    if not isinstance(class_weight, dict):
        check_choice("class_weight", class_weight, ("balanced",))
        return len(y) / (len(classes) * np.maximum(np.bincount(y, minlength=len(classes)), 1))
    labels = classes.tolist()
    if unknown := [label for label in class_weight if label not in labels]:
        raise ValueError(f"class_weight names {unknown}, but the classes are {labels}")
    return np.array([check_number("class_weight", class_weight.get(c, 1)) for c in labels])


def class_sample(
    y: Ints, n_classes: int, weights: Floats, trees: Ints, rows: Ints, times: Ints
) -> Sample:
    """Entries for classification trees: `rows[i]` is drawn `times[i]` times for `trees[i]`.

    It carries its weight times that count, in its class's slot.
    """
    if not weights.all():
        n_trees, counts = trees[-1] + 1, weights.take(rows) > 0
        trees, rows, times = trees[counts], rows[counts], times[counts]
        if not np.bincount(trees, minlength=n_trees).all():
            raise ValueError("sample_weight and class_weight leave a tree with only zero weights")
    per_class = np.zeros(n_classes)
    per_class[y] = weights
    if np.array_equal(per_class.take(y), weights):  # then class and count fix what a row carries
        most = int(times.max())
        kinds = y.take(rows) * most + times - 1
        labels = np.arange(n_classes).repeat(most)
        amounts = np.outer(per_class, np.arange(1, most + 1)).ravel()
    else:
        kinds, labels, amounts = np.arange(len(rows)), y.take(rows), weights.take(rows) * times
    carried = np.ascontiguousarray(one_hot(labels, n_classes).T * amounts)
    return Sample(rows, trees, kinds, carried, labels.astype(np.min_scalar_type(n_classes)))
