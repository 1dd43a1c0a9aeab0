"""The forest's options, two at a time, and what class weights mean beside a sampler."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk.metrics import roc_auc_score

rng = np.random.default_rng(0)
X = rng.normal(size=(700, 4))
Y = (2 * X[:, 0] + X[:, 1] + rng.normal(size=700) / 2 > 1.8).astype(int)  # about 22% risky
TRAIN, TEST = slice(0, 300), slice(300, None)


class Misclassification:
    def score(self, counts):
        return counts.max(axis=0) + 0.1 * (counts**2).sum(axis=0) / counts.sum(axis=0)


OPTIONS = [
    ("sampler", mr.SMOTE()),
    ("sampler", mr.RandomUnderSampler()),
    ("sampler", mr.RandomBalance()),
    ("class_weight", "balanced"),
    ("class_weight", {0: 1, 1: 4}),
    ("min_samples_leaf", 0.05),
    ("min_samples_leaf", 4),
    ("min_samples_split", 0.2),
    ("min_impurity_decrease", 0.01),
    ("max_depth", 3),
    ("max_features", 1),
    ("max_features", None),
    ("ccp_alpha", 0.01),
    ("criterion", "entropy"),
    ("criterion", Misclassification()),
    ("voting", "hard"),
    ("n_jobs", 2),
    ("kind", mr.WeightedRandomForestClassifier),
    ("groups", np.arange(300) // 3),
    ("sample_weight", 1.0 + np.arange(300) % 3),
]
PAIRS = [(a, b) for a, b in combinations(OPTIONS, 2) if a[0] != b[0]]


def fitted(options, n_trees=16):
    options = dict(options)
    kind = options.pop("kind", mr.RandomForestClassifier)
    to_fit = {name: options.pop(name) for name in ("groups", "sample_weight") if name in options}
    return kind(n_trees, random_state=0, **options).fit(X[TRAIN], Y[TRAIN], **to_fit)


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair[0][0]}+{pair[1][0]}")
def test_every_pair_learns_and_keeps_its_limits(pair, tmp_path):
    options = dict(pair)
    if options.keys() == {"sampler", "sample_weight"}:
        with pytest.raises(ValueError, match="sample_weight cannot be used with a sampler"):
            fitted(options)
        return
    forest = fitted(options)
    risk, trees = forest.predict_proba(X[TEST])[:, 1], forest.trees_
    assert roc_auc_score(Y[TEST], risk) > 0.88  # the true margin itself has about 0.98
    assert risk.mean() > Y.mean() / 2  # no pair of options makes it forget the rare class
    assert forest.oob_score_ == approx(forest.score(X[TEST], Y[TEST]), abs=0.1)
    assert len(list(trees.levels())) - 1 <= options.get("max_depth", np.inf)
    sizes = trees.sums.sum(axis=0)
    if "min_samples_leaf" in options and options.keys().isdisjoint(["sample_weight", "groups"]):
        share = options["min_samples_leaf"] * sizes[trees.roots][trees.tree]
        assert (sizes >= (4 if options["min_samples_leaf"] == 4 else share)).all()
    if not isinstance(options.get("criterion"), Misclassification):
        mr.save(forest, tmp_path / "forest.json")
        again = mr.load(tmp_path / "forest.json")
        assert np.array_equal(again.predict_proba(X[TEST])[:, 1], risk)
        assert np.array_equal(again.bag(3), forest.bag(3))


def test_a_share_is_of_one_resampled_bag():
    # A quarter of each bag is the least leaf, so no tree has more than 4 leaves, and all can split.
    trees = fitted({"sampler": mr.RandomBalance(), "min_samples_leaf": 0.25}, 50).trees_
    n_leaves = np.bincount(trees.tree[trees.feature < 0])
    assert n_leaves.max() <= 4 and n_leaves.min() >= 2


@pytest.mark.parametrize("sampler", [None, mr.SMOTE(sampling_strategy=0.5), mr.SMOTE()], ids=repr)
def test_class_weights_set_what_a_bag_holds(sampler):
    def risky_share(class_weight):
        trees = fitted({"sampler": sampler, "class_weight": class_weight}, 60).trees_
        roots = trees.sums[:, trees.roots]
        return roots[1].sum() / roots.sum()

    odds = risky_share(None) / (1 - risky_share(None))
    assert risky_share("balanced") == approx(0.5, abs=0.015)
    assert risky_share({1: 3}) == approx(3 * odds / (1 + 3 * odds), abs=0.02)


def test_row_weights_are_the_chances_of_a_draw():
    # Weights 0, 1 and 2 on 100 rows each. 200 rows count, so they get 0, ⅔ and 4/3 draws a tree.
    weights = np.arange(300) % 3
    forest = fitted({"sample_weight": weights}, 100)
    draws = np.mean([forest.bag(tree) for tree in range(100)], axis=0)
    assert np.bincount(weights, draws) / 100 == approx([0, 2 / 3, 4 / 3], abs=0.03)
