"""The random forest (Breiman, 2001): each tree sees a bootstrap bag and random features."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from minirisk.arrays import Floats, Ints, blocks, distinct, one_hot, ratio
from minirisk.base import Classifier
from minirisk.checks import (
    check_choice,
    check_classes,
    check_count,
    check_groups,
    check_part,
    check_seed,
    check_table,
    check_weights,
)
from minirisk.forest.out_of_bag import N_FOLDS, OutOfBag, confusion_by_fold, route_out_of_bag
from minirisk.forest.resampling import resample_bags
from minirisk.forest.votes import bag_counts, vote_shares, weighted_vote
from minirisk.parallel import map_threads
from minirisk.tree.columns import Columns
from minirisk.tree.nodes import Trees, as_shares
from minirisk.tree.settings import CartSettings, class_criterion, class_sample, class_weights

ROWS_PER_BATCH = 300_000  # rows x trees that grow together
CELLS_PER_BATCH = 3_000_000  # with a sampler, a batch has a table of its own


@dataclass(eq=False, repr=False)
class RandomForestClassifier(CartSettings, Classifier):
    """A forest that always estimates its own error out of bag.

    `voting` is "soft" (average the leaves' class shares) or "hard" (one vote a tree). A `sampler`
    runs inside each bag, on its distinct rows, so no out-of-bag row leaves a trace in its tree.
    """

    n_estimators: int = 100
    _: KW_ONLY
    criterion: str = "gini"
    max_features: int | float | str | None = "sqrt"
    class_weight: dict[Any, float] | str | None = None
    voting: str = "soft"
    sampler: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """With `groups`, bags are drawn firm by firm, so out-of-bag rows are of unseen firms."""
        check_choice("voting", self.voting, ("soft", "hard"))
        if self.sampler is not None and sample_weight is not None:
            raise ValueError("sample_weight cannot be used with a sampler: new rows have no weight")
        X = np.ascontiguousarray(self._check_fit_table(X))
        self.classes_, y = check_classes(y, len(X))
        weights = check_weights(sample_weight, len(X))
        self.groups_ = np.full(len(X), -1)  # a row of weight 0 is neither in a bag nor out of it
        self.groups_[weights > 0] = distinct(check_groups(groups, len(X))[weights > 0])[1]
        n_trees = check_count("n_estimators", self.n_estimators)
        self.bag_seeds_ = check_seed(self.random_state).integers(2**53, size=n_trees)
        parts, bags = self._grow_batches(X, y, weights)
        self.trees_ = Trees.join(parts)
        del parts  # as large as the forest itself
        vars(self).pop("_ballots", None)
        self._estimate_out_of_bag(bags, y)
        return self

    def bag(self, tree: int) -> Ints:
        """How many times each training row is in one tree's bag."""
        n_groups = int(self.groups_.max()) + 1
        draws = np.random.default_rng(self.bag_seeds_[tree]).integers(n_groups, size=n_groups)
        return bag_counts(draws, self.groups_) * (self.groups_ >= 0)

    def _grow_batches(
        self, X: Floats, y: Ints, weights: Floats
    ) -> tuple[list[Trees], list[OutOfBag]]:
        """Each batch has a fixed size and its own seed, so `n_jobs` changes no result."""
        columns, per_batch = None, ROWS_PER_BATCH // len(X)
        if self.sampler is None:
            columns = Columns(X)
        else:
            check_part("sampler", self.sampler, "fit_resample")
            check_table(X, allow_nan=getattr(self.sampler, "allows_nan", True))
            per_batch = min(per_batch, CELLS_PER_BATCH // X.size)
        grow = partial(self._grow_batch, X, y, weights, columns)
        batches = map_threads(grow, blocks(len(self.bag_seeds_), per_batch), self.n_jobs)
        return [trees for trees, _ in batches], [bag for _, bags in batches for bag in bags]

    def _grow_batch(
        self, X: Floats, y: Ints, weights: Floats, columns: Columns | None, batch: slice
    ) -> tuple[Trees, list[OutOfBag]]:
        rng = np.random.default_rng([self.bag_seeds_[batch.start], 1])
        counts = np.stack([self.bag(tree) for tree in range(batch.start, batch.stop)])
        if columns is None:  # there is a sampler, so the batch has a table of its own
            table, y, entries = resample_bags(self.sampler, X, y, self.classes_, counts, rng)
            columns, weights = Columns(table), np.ones(len(y))
        else:
            drawn = (counts.ravel() > 0).nonzero()[0]
            entries = *np.divmod(drawn, len(X)), counts.take(drawn)
        weights = weights * class_weights(self.class_weight, self.classes_, y)[y]
        sample = class_sample(y, len(self.classes_), weights, *entries)
        trees = Trees.join([self._grow(columns, sample, class_criterion(self.criterion), rng)])
        return trees, route_out_of_bag(trees, X, (counts == 0) & (self.groups_ >= 0))

    def _estimate_out_of_bag(self, bags: list[OutOfBag], y: Ints) -> None:
        """Weigh the trees, and let each vote on the rows that it never saw.

        A tree's weight comes from those same rows, which would flatter the estimate. So the firms
        are dealt into folds, and on each fold a tree votes with the weight that the others earn it.
        """
        matrices = confusion_by_fold(self.trees_, bags, y, self.groups_ % N_FOLDS)
        self.oob_matrices_ = matrices.sum(axis=0)
        self.tree_weights_ = self._weigh_trees(self.oob_matrices_)
        self.oob_weights_ = np.array([self._weigh_trees(self.oob_matrices_ - m) for m in matrices])
        *_, support = self._staged_support(bags)
        self.oob_decision_function_ = vote_shares(support)
        voted = support.any(axis=0)
        self.oob_score_ = float(ratio(((support.argmax(axis=0) == y) & voted).sum(), voted.sum()))

    def _weigh_trees(self, matrices: Ints) -> Floats:
        """Each tree's vote weight, given its out-of-bag confusion matrix."""
        return np.ones(len(matrices))

    def _staged_support(self, bags: Iterable[OutOfBag]) -> Iterator[Floats]:
        """The out-of-bag support[class, row] after each tree. The array is reused."""
        support, fold = np.zeros((len(self.classes_), len(self.groups_))), self.groups_ % N_FOLDS
        # The tiny addition lets trees of weight 0 vote, equally, on a row that no other tree can.
        for bag, root, weights in zip(bags, self.trees_.roots, self.oob_weights_.T + 1e-30):
            votes = self._ballots.take(root + bag.leaves, axis=1)
            votes *= weights.take(fold.take(bag.rows))
            for total, vote in zip(support, votes):
                np.add.at(total, bag.rows, vote)
            yield support

    @cached_property
    def _ballots(self) -> Floats:
        """(classes, nodes): how a tree votes on a row that ends at each node."""
        shares = self.trees_.value
        if self.voting == "soft":
            return shares
        return np.ascontiguousarray(one_hot(shares.argmax(axis=0), len(shares)).T)

    def predict_proba(self, X: Any) -> Floats:
        X = self._check_table(X)
        support = np.zeros((len(self.classes_), len(X)))
        for rows, trees, leaves in self.trees_.router.blocks(X):
            ballots = self._ballots.take(leaves, axis=1)
            support[:, rows] += weighted_vote(ballots, self.tree_weights_[trees])
        return vote_shares(support)

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of a tree's gain, averaged over the trees."""
        return as_shares(as_shares(self.trees_.gain_by_feature(self.n_features_in_)).sum(axis=0))
