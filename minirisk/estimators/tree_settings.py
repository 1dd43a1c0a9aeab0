"""The parameters that single trees and forests share, and what they mean to the engine."""

from dataclasses import dataclass
from math import log2, sqrt
from typing import ClassVar, Literal

import numpy as np

from minirisk.checks import Seed, check_choice, check_count, check_number, check_part, is_share
from minirisk.engine.arrays import Array, Floats, Ints
from minirisk.engine.candidates import shuffled_features
from minirisk.engine.columns import Columns
from minirisk.engine.criteria import Criterion, Entropy, Gini, OwnCriterion, SplitCriterion
from minirisk.engine.grower import Rules, grow
from minirisk.engine.pruning import prune
from minirisk.engine.sample import Sample
from minirisk.engine.trees import Trees
from minirisk.estimators.base import Estimator

MaxFeatures = int | float | Literal["sqrt", "log2"] | None
ClassWeight = dict[object, float] | Literal["balanced"] | None
CriterionChoice = Literal["gini", "entropy", "log_loss"] | SplitCriterion

TREE_PARAMETERS = """max_depth: the most questions that a row is asked. None is no limit.
    min_samples_split: the fewest rows in a node that is split. A float is a share of the rows.
    min_samples_leaf: the fewest rows in each child. A float is a share of the rows.
    min_impurity_decrease: the least gain of a split, divided by the weight of all the rows.
    max_features: how many candidate features a node draws: a count, a share, "sqrt" or "log2".
        None is all of them.
    ccp_alpha: the price α of a leaf in pruning. 0 is no pruning.
    random_state: a seed or a generator for the random draws."""

CRITERION_PARAMETER = """criterion: "gini", "entropy", or your own object with `score(counts)`."""


@dataclass(eq=False, repr=False, kw_only=True)
class TreeSettings(Estimator):
    max_depth: int | None = None
    min_samples_split: int | float = 2
    min_samples_leaf: int | float = 1
    min_impurity_decrease: float = 0.0
    max_features: MaxFeatures = None
    ccp_alpha: float = 0.0
    random_state: Seed = None

    allows_nan: ClassVar[bool] = True

    def _grow_trees(
        self,
        columns: Columns,
        sample: Sample,
        criterion: Criterion,
        n_rows: Ints,
        rng: np.random.Generator,
    ) -> Trees:
        """Grow and prune the sample's trees. A share of the rows is of that tree's `n_rows`."""
        features = np.arange(columns.n_features)
        n_candidates = count_candidates(self.max_features, len(features))
        min_leaf = count_rows("min_samples_leaf", self.min_samples_leaf, n_rows, least=1)
        min_split = count_rows("min_samples_split", self.min_samples_split, n_rows, least=2)
        min_split = np.maximum(min_split, 2 * min_leaf)

        def draw(trees: Ints) -> Ints:
            return shuffled_features(rng, features, len(trees))

        rules = Rules(
            max_depth=None if self.max_depth is None else check_count("max_depth", self.max_depth),
            min_split=min_split if min_split.max() > 2 else None,
            min_leaf=min_leaf if min_leaf.max() > 1 else None,
            min_impurity_decrease=check_number("min_impurity_decrease", self.min_impurity_decrease),
            draw_features=draw if n_candidates < len(features) else None,
            n_candidates=n_candidates,
        )
        alpha = check_number("ccp_alpha", self.ccp_alpha)
        trees = grow(columns, sample, criterion, rules)
        return prune(trees, alpha) if alpha else trees


def count_candidates(max_features: MaxFeatures, n_features: int) -> int:
    if max_features is None:
        return n_features
    if isinstance(max_features, str):
        rule = check_choice("max_features", max_features, ("sqrt", "log2"))
        return max(1, int(sqrt(n_features) if rule == "sqrt" else log2(n_features)))
    if is_share(max_features):
        share = check_number("max_features", max_features, 1, positive=True)
        return max(1, int(share * n_features))
    return min(check_count("max_features", max_features), n_features)


def count_rows(name: str, value: int | float, n_rows: Ints, least: int) -> Ints:
    """A count or a share, as a number of rows for each tree."""
    if is_share(value):
        share = check_number(name, value, 1, positive=True)
        return np.maximum(np.ceil(share * n_rows), least).astype(np.int64)
    return np.full(len(n_rows), check_count(name, value, least))


def class_criterion(choice: CriterionChoice) -> Criterion:
    if isinstance(choice, str):
        name = check_choice("criterion", choice, ("gini", "entropy", "log_loss"))
        return Gini() if name == "gini" else Entropy()
    if type(choice) is Gini or type(choice) is Entropy:
        return choice
    return OwnCriterion(check_part("criterion", choice, "score"))


def class_weights(class_weight: ClassWeight, classes: Array, sizes: Array) -> Floats:
    """The weight of each class, given the classes' sizes. "balanced" is n / (classes · size)."""
    if class_weight is None:
        return np.ones(len(classes))
    if not isinstance(class_weight, dict):
        check_choice("class_weight", class_weight, ("balanced",))
        return sizes.sum() / (len(classes) * np.where(sizes > 0, sizes, 1))
    labels = classes.tolist()
    unknown = [label for label in class_weight if label not in labels]
    if unknown:
        raise ValueError(f"class_weight names {unknown}, but the classes are {labels}")
    return np.array([check_number("class_weight", class_weight.get(c, 1)) for c in labels])
