"""The random forest, plain and weighted by kappa. `textbook/forest.py` has the algorithm."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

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
from minirisk.engine.arrays import Bools, Floats, Ints, blocks, distinct, ratio
from minirisk.engine.columns import Columns
from minirisk.engine.sample import class_sample
from minirisk.engine.trees import Trees, as_shares
from minirisk.estimators.bags import (
    chances_for,
    draw_counts,
    drawn_by_class_weight,
    plain_bags,
    resampled_bags,
)
from minirisk.estimators.base import Classifier, Resampler, all_or_nothing
from minirisk.estimators.frames import with_names
from minirisk.estimators.out_of_bag import N_FOLDS, OutOfBag, confusion_by_fold, route_out_of_bag
from minirisk.estimators.parallel import map_threads
from minirisk.estimators.tree_settings import (
    CRITERION_PARAMETER,
    TREE_PARAMETERS,
    ClassWeight,
    CriterionChoice,
    MaxFeatures,
    TreeSettings,
    class_criterion,
    class_weights,
)
from minirisk.metrics import kappa
from minirisk.textbook.forest import kappa_weights, vote_shares, weighted_vote

ROWS_PER_BATCH = 600_000  # rows x classes x trees that grow together
CELLS_PER_BATCH = 3_000_000  # with a sampler, a batch has a table of its own
LEAST_WEIGHT = 1e-30  # lets trees of weight 0 vote, equally, on a row that no other tree can

FOREST_PARAMETERS = f"""n_estimators: the number of trees.
    {CRITERION_PARAMETER}
    class_weight: a weight for each class, as a dict; or "balanced". Like `sample_weight`, it sets
        each row's chance of being drawn into a bag.
    voting: "soft" averages the leaves' class shares; "hard" gives each tree one vote.
    sampler: a sampler, such as SMOTE(), to run inside each bag on its distinct rows.
    n_jobs: the number of threads; -1 is one for each core. It changes no result.
    {TREE_PARAMETERS}"""


@dataclass(eq=False, repr=False)
class RandomForestClassifier(TreeSettings, Classifier):
    __doc__ = f"""A random forest that always estimates its own error out of bag. X may hold NaN.

    {FOREST_PARAMETERS}

    To weigh the votes in your own way, write a subclass with its own `vote_weights`.
    """

    n_estimators: int = 100
    _: KW_ONLY
    criterion: CriterionChoice = "gini"
    max_features: MaxFeatures = "sqrt"
    class_weight: ClassWeight = None
    voting: Literal["soft", "hard"] = "soft"
    sampler: Resampler | None = None
    n_jobs: int | None = None

    @all_or_nothing
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """With `groups`, bags are drawn firm by firm, so out-of-bag rows are of unseen firms."""
        table = np.ascontiguousarray(self._check_fit_table(X))
        self.classes_, codes = check_classes(y, len(table))
        n_trees = check_count("n_estimators", self.n_estimators)
        # 1. Settle how the bags are drawn.
        self.bag_seeds_: Ints = check_seed(self.random_state).integers(2**53, size=n_trees)
        weights = self._row_weights(codes, sample_weight)
        weights = self._set_chances(weights, check_groups(groups, len(table)))
        # 2. Grow the trees, and send each tree's out-of-bag rows down it.
        self.trees_, out_of_bag = self._grow_forest(table, codes, weights)
        # 3. Weigh the trees by their results on those rows.
        matrices = confusion_by_fold(self.trees_, out_of_bag, codes, self.groups_ % N_FOLDS)
        self.oob_matrices_: Ints = matrices.sum(axis=0)
        self.tree_weights_: Floats = self._checked_weights(self.oob_matrices_)
        # 4. Estimate the forest's own error. The weights come from the same rows, which would
        # flatter it. So on each of ten folds, the weights are computed on the other nine folds.
        others = self.oob_matrices_ - matrices
        self.oob_weights_: Floats = np.array([self._checked_weights(each) for each in others])
        support = np.zeros((len(self.classes_), len(table)))
        self._add_out_of_bag_votes(support, enumerate(out_of_bag))
        with np.errstate(invalid="ignore"):  # a row that is in every bag gets NaN
            self.oob_decision_function_: Floats = vote_shares(support)
        has_votes = support.any(axis=0)
        is_right = support.argmax(axis=0) == codes
        self.oob_score_ = float(ratio(is_right[has_votes].sum(), has_votes.sum()))
        return self

    def vote_weights(self, matrices: Ints) -> Floats:
        """Each tree's vote weight, from its out-of-bag confusion matrix `matrices[tree]`.

        A weight of NaN counts as 0. If all the weights are 0, the trees vote equally.
        """
        return np.ones(len(matrices))

    def predict_proba(self, X: ArrayLike) -> Floats:
        table = self._check_table(X)
        votes = self._node_votes()
        support = np.zeros((len(self.classes_), len(table)))
        for rows, trees, leaves in self.trees_.router.blocks(table):
            support[:, rows] += weighted_vote(votes.take(leaves, axis=1), self.tree_weights_[trees])
        return vote_shares(support)

    def bag(self, tree: int) -> Ints:
        """How many times each training row was drawn for one tree, before any sampler ran."""
        rng = np.random.default_rng(self.bag_seeds_[tree])
        return draw_counts(self.groups_, self.chances_, rng) * (self.groups_ >= 0)

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of a tree's gain, averaged over the trees."""
        shares = as_shares(self.trees_.gain_by_feature(self.n_features_in_))
        return as_shares(shares.sum(axis=0))

    def _row_weights(self, y: Ints, sample_weight: ArrayLike | None) -> Floats:
        weights = check_weights(sample_weight, len(y))
        per_class = class_weights(self.class_weight, self.classes_, np.bincount(y, weights))
        if self.sampler is None:
            return check_weights(weights * per_class[y], len(y), "class_weight · sample_weight")
        if sample_weight is not None:
            raise ValueError("sample_weight cannot be used with a sampler: new rows have no weight")
        return weights  # class weights are applied in each bag, once the sampler has run

    def _set_chances(self, weights: Floats, groups: Ints) -> Floats:
        """A firm's chance to be drawn follows its rows' mean weight. Returns weight / that mean."""
        counted = weights > 0
        firms = distinct(groups[counted])[1]
        self.groups_: Ints = np.full(len(weights), -1)  # weight 0: neither in a bag nor out of it
        self.groups_[counted] = firms
        firm_weights = np.bincount(firms, weights[counted]) / np.bincount(firms)
        self.chances_: Floats | None = chances_for(firm_weights)
        return np.where(counted, weights / firm_weights[self.groups_], 1.0)

    def _grow_forest(self, X: Floats, y: Ints, weights: Floats) -> tuple[Trees, list[OutOfBag]]:
        """Trees grow in batches of a fixed size, each with its own seed, whatever `n_jobs` is."""
        criterion = class_criterion(self.criterion)
        batch_size = ROWS_PER_BATCH // (len(X) * len(self.classes_))
        if self.sampler is None:
            columns = Columns(X)
        else:
            check_part("sampler", self.sampler, "fit_resample")
            check_table(with_names(X, self._names()), getattr(self.sampler, "allows_nan", True))
            batch_size = min(batch_size, CELLS_PER_BATCH // X.size)

        def grow_batch(batch: slice) -> tuple[Trees, list[OutOfBag]]:
            rng = np.random.default_rng([self.bag_seeds_[batch.start], 1])
            counts = self._bag_counts(batch)
            if self.sampler is None:
                bags, own_columns, own_weights = plain_bags(X, y, counts), columns, weights
            else:
                bags = resampled_bags(self.sampler, X, y, counts, self.classes_, self._names(), rng)
                if self.class_weight is not None:
                    bags = drawn_by_class_weight(bags, self.class_weight, self.classes_, rng)
                own_columns, own_weights = Columns(bags.X), np.ones(len(bags.y))
            entries = bags.trees, bags.rows, bags.times
            sample = class_sample(bags.y, len(self.classes_), own_weights, *entries)
            trees = Trees.join([self._grow_trees(own_columns, sample, criterion, bags.sizes, rng)])
            return trees, route_out_of_bag(trees, X, self._is_out_of_bag(counts))

        batches = map_threads(grow_batch, blocks(len(self.bag_seeds_), batch_size), self.n_jobs)
        out_of_bag = [tree for _, batch in batches for tree in batch]
        return Trees.join([trees for trees, _ in batches]), out_of_bag

    def _bag_counts(self, trees: slice) -> Ints:
        return np.stack([self.bag(tree) for tree in range(trees.start, trees.stop)])

    def _is_out_of_bag(self, counts: Ints) -> Bools:
        return (counts == 0) & (self.groups_ >= 0)

    def _checked_weights(self, matrices: Ints) -> Floats:
        weights = np.asarray(self.vote_weights(matrices.copy()), dtype=float)
        if weights.shape != (len(matrices),):
            raise ValueError(f"vote_weights must give one weight a tree, not shape {weights.shape}")
        weights = np.where(np.isnan(weights), 0.0, weights)
        if weights.min() < 0 or weights.max() == np.inf:
            raise ValueError("vote_weights gave a negative or infinite weight; clip the weights")
        return weights if weights.any() else np.ones(len(weights))

    def _node_votes(self) -> Floats:
        """(classes, nodes): how a tree votes on a row that ends at each node."""
        is_soft = check_choice("voting", self.voting, ("soft", "hard")) == "soft"
        return self.trees_.value if is_soft else self.trees_.hard_votes

    def _add_out_of_bag_votes(self, support: Floats, trees: Iterable[tuple[int, OutOfBag]]) -> None:
        """Add each of these trees' votes on its out-of-bag rows to support[class, row]."""
        fold = self.groups_ % N_FOLDS
        node_votes = self._node_votes()
        for tree, (rows, leaves) in trees:
            fold_weights = self.oob_weights_[:, tree] + LEAST_WEIGHT
            votes = node_votes.take(self.trees_.roots[tree] + leaves, axis=1)
            votes *= fold_weights.take(fold.take(rows))
            for class_support, class_votes in zip(support, votes):
                np.add.at(class_support, rows, class_votes)


@dataclass(eq=False, repr=False, kw_only=True)
class WeightedRandomForestClassifier(RandomForestClassifier):
    __doc__ = f"""Qu & Ji's forest: a tree's vote counts by its out-of-bag kappa. X may hold NaN.

    Votes are hard by default, as in the paper.

    {FOREST_PARAMETERS}
    """

    voting: Literal["soft", "hard"] = "hard"

    def vote_weights(self, matrices: Ints) -> Floats:
        return kappa_weights(kappa(matrices))

    @property
    def tree_kappas_(self) -> Floats:
        """Each tree's out-of-bag kappa, or 0 where that is undefined."""
        return np.nan_to_num(kappa(self.oob_matrices_))
