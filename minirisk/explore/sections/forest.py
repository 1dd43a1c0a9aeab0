"""The weighted forest: a bag, its tree, its kappa and its weight; and the vote so far."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Floats, Ints
from minirisk.explore.data import Data
from minirisk.explore.steps import Code, Picture, Step, held_out_stages, on_rows
from minirisk.explore.words import CLASSES, count
from minirisk.textbook import cart, forest, metrics, validation

TITLE = "The random forest, with a weighted vote"
SHORT_TITLE = "Forest"
IDEA = (
    "One deep tree changes a lot when its rows change a little. A forest grows many different "
    "trees and lets them vote. A tree that does better on unseen rows gets a heavier vote."
)

N_TREES = 40
SHOWN_TREES = (2, 3, 4, 5, 10, 20, N_TREES)  # after the first, counted from 1


def steps(data: Data) -> Iterator[Step]:
    model = forest.fit(data.X, data.y, N_TREES, data.seed)
    yield _bag(data, model)
    yield _tree(data, model)
    yield _kappa(data, model)
    yield _weight(data, model)
    for n_trees in SHOWN_TREES:
        yield _another_tree(data, model, n_trees)
    yield _vote(data, model)
    yield _held_out(data, model)


def first_trees(model: forest.Forest, n_trees: int) -> forest.Forest:
    """The forest as it stood after `n_trees`. As in `fit`, weights that are all 0 become 1."""
    kappas = model.kappas[:n_trees]
    weights = forest.kappa_weights(kappas)
    if not weights.any():
        weights = np.ones(n_trees)
    return forest.Forest(model.trees[:n_trees], model.bags[:n_trees], kappas, weights)


def _n_leaves(tree: cart.Node) -> str:
    return count(len(cart.splits_in(tree)) + 1, "leaf")


def _out_of_bag_matrix(data: Data, model: forest.Forest, tree: int) -> Ints:
    rows = forest.out_of_bag(model.bags[tree], len(data.y))
    votes = forest.tree_votes(model.trees[tree], data.X[rows])
    return metrics.confusion_matrix(data.y[rows], votes)


def _vote_so_far(data: Data, model: forest.Forest, n_trees: int) -> Picture:
    plot = on_rows(explain.plot_risk, data, first_trees(model, n_trees))
    return Picture(f"Share of the vote for risky: {count(n_trees, 'tree')}", plot)


def _bag(data: Data, model: forest.Forest) -> Step:
    n = len(data.y)
    bag = model.bags[0]
    n_out = len(forest.out_of_bag(bag, n))
    return Step(
        "Draw a bag",
        f"The first tree draws {n} rows from the {n}, and puts each one back before the next draw. "
        f"So a row can come more than once, here up to {np.bincount(bag).max()} times, and gets a "
        f"larger mark. The bag misses {count(n_out, 'row')}, or {n_out / n:.0%}. Those are out of "
        "bag, and are drawn hollow.",
        [
            Picture("All the rows", on_rows(explain.plot_rows, data)),
            Picture("The bag of tree 1", on_rows(explain.plot_bag, data, model, leaves=False)),
        ],
        [
            Code(forest.draw_bag, {"return": f"{', '.join(map(str, bag[:6]))}, …"}),
            Code(forest.out_of_bag, {"return": count(n_out, "row")}),
        ],
    )


def _tree(data: Data, model: forest.Forest) -> Step:
    tree = model.trees[0]
    n_safe, n_risky = tree.sums
    text = (
        f"The tree sees only its bag: {n_safe:g} safe and {n_risky:g} risky draws. Each node may "
        "use only one of the two columns, chosen at random, which makes the trees differ even "
        f"more. There is no limit on depth, and this tree ends with {_n_leaves(tree)}."
    )
    notes = {"return cart.grow": _n_leaves(tree), "features[:n_candidates]": "n_candidates = 1"}
    if tree.split is not None:
        notes["rng.permutation"] = f"the root uses {data.names[tree.split.feature]}"
    drawing = partial(explain.plot_tree, tree, names=data.names, brief=True)
    return Step(
        "Grow a tree on the bag",
        text,
        [
            Picture("The top of tree 1", drawing),
            Picture("Its leaves", on_rows(explain.plot_bag, data, model, mistakes=False)),
        ],
        [Code(forest.grow_random_tree, notes)],
    )


def _kappa(data: Data, model: forest.Forest) -> Step:
    matrix = _out_of_bag_matrix(data, model, 0)
    n_out = matrix.sum()
    text = "The tree never saw the hollow rows, so they test it fairly. "
    text += f"It gets {matrix.trace()} of {n_out} right"
    if matrix.sum(axis=1).all():
        accuracy = metrics.accuracy(matrix)
        chance = metrics.chance_agreement(matrix)
        working = f"({accuracy:.3f} - {chance:.3f}) / (1 - {chance:.3f}) = {model.kappas[0]:z.3f}"
        text += (
            f": an accuracy of {accuracy:.3f}. Blind guesses that say “risky” just as often would "
            f"reach {chance:.3f}. Kappa is how far the tree gets from there to 1: {working}."
        )
        code = [
            Code(forest.out_of_bag_kappa, {"matrix = ": f"matrix = {matrix.tolist()}"}),
            Code(metrics.kappa, {"chance = ": f"chance = {chance:.3f}", "return": working}),
        ]
    else:
        text += ". But they do not hold both classes, so it cannot show any skill. Its kappa is 0."
        code = [Code(forest.out_of_bag_kappa, {"return 0.0": "kappa = 0"})]
    votes = [f"votes {name}" for name in CLASSES]
    actual = [f"is {name}" for name in CLASSES]
    table = partial(explain.plot_table, matrix, rows=actual, names=votes)
    pictures = [
        Picture("The out-of-bag confusion matrix", table),
        Picture("Tree 1 on its out-of-bag rows", on_rows(explain.plot_bag, data, model)),
    ]
    return Step("Test it on the rows that it missed", text, pictures, code)


def _weight(data: Data, model: forest.Forest) -> Step:
    kappa = model.kappas[0]
    weight = forest.kappa_weights(model.kappas)[0]
    clipped = np.clip(kappa, 0, forest.MAX_KAPPA)
    working = f"ln({1 + clipped:.3f} / {1 - clipped:.3f}) = {weight:.2f}"
    return Step(
        "Turn the kappa into a weight",
        f"A kappa of {kappa:z.3f} gives the vote weight {working}. A tree that is no better than "
        "chance gets the weight 0, and the weight rises steeply as kappa nears 1. So far the "
        "forest is this one tree, so every point gets all of the vote or none of it.",
        [
            Picture("From kappa to weight", partial(explain.plot_vote_weights, [kappa])),
            _vote_so_far(data, model, 1),
        ],
        [Code(forest.kappa_weights, {"clipped = ": f"clipped = {clipped:.3f}", "return": working})],
    )


def _another_tree(data: Data, model: forest.Forest, n_trees: int) -> Step:
    tree = n_trees - 1
    matrix = _out_of_bag_matrix(data, model, tree)
    kappa = model.kappas[tree]
    weight = forest.kappa_weights(model.kappas)[tree]
    so_far = first_trees(model, n_trees)
    say = f"It has {so_far.weights[tree] / so_far.weights.sum():.0%} of the vote so far."
    if so_far.kappas.max() <= 0:
        say = "No tree has beaten chance so far, so they all vote equally."
    remark = {
        2: " Where the trees disagree, the shade is paler.",
        10: " The odd corners of single trees are outvoted, and fade.",
        N_TREES: " By now, one more tree changes little.",
    }
    notes = {
        "bag = draw_bag": f"{len(data.y) - matrix.sum()} different rows",
        "tree = grow_random": _n_leaves(model.trees[tree]),
        "kappas.append": f"kappa = {kappa:z.3f}",
        "weights = kappa_weights": f"this tree's weight = {weight:.2f}",
    }
    return Step(
        f"Tree {n_trees} joins the vote",
        f"A new bag gives a new tree, with {_n_leaves(model.trees[tree])}. It gets "
        f"{matrix.trace()} of its {matrix.sum()} out-of-bag rows right. Its kappa is {kappa:z.3f}, "
        f"so its weight is {weight:.2f}. {say}{remark.get(n_trees, '')}",
        [
            Picture(
                f"Tree {n_trees} and its bag", on_rows(explain.plot_bag, data, model, tree=tree)
            ),
            _vote_so_far(data, model, n_trees),
        ],
        [Code(forest.fit, notes)],
    )


def _vote(data: Data, model: forest.Forest) -> Step:
    """Count the vote on the row where it is closest."""
    risks = forest.predict_proba(model, data.X)
    row = int(np.abs(risks - 0.5).argmin())
    for_risky = np.array([forest.tree_votes(tree, data.X[[row]]) for tree in model.trees])
    support = forest.weighted_vote(np.array([1 - for_risky, for_risky]), model.weights)
    safe, risky = support[:, 0]
    working = f"{risky:.2f} / ({safe:.2f} + {risky:.2f}) = {risks[row]:.3f}"
    notes = {
        "for_risky = ": f"{for_risky.sum()} of {N_TREES} trees vote risky",
        "support = ": f"safe {safe:.2f}, risky {risky:.2f}",
        "return": working,
    }
    votes = partial(explain.plot_votes, model, data.X[row], classes=CLASSES)
    shares = _vote_so_far(data, model, N_TREES)
    return Step(
        "Count the vote on one row",
        f"The closest vote is on the ringed row, which has {data.describe(row)} and is in fact "
        f"{CLASSES[data.y[row]]}. Of the {N_TREES} trees, {for_risky.sum()} vote risky. Each block "
        f"in the piles is one tree, as high as its weight. The share for risky is {working}.",
        [
            Picture("The votes on the ringed row", votes),
            Picture(shares.title, shares.draw, ringed=data.X[row]),
        ],
        [Code(forest.predict_proba, notes), Code(forest.weighted_vote)],
    )


def _held_out(data: Data, model: forest.Forest) -> Step:
    sizes = np.array([1, *SHOWN_TREES])

    def by_size(X: Floats, y: Ints, X_test: Floats) -> list[Floats]:
        fitted = forest.fit(X, y, N_TREES, data.seed)
        return [forest.predict_proba(first_trees(fitted, size), X_test) for size in sizes]

    aucs = [metrics.roc_auc(data.y, risks.round(9)) for risks in held_out_stages(data, by_size)]
    curve = partial(explain.plot_curves, sizes, {"on held-out rows": aucs}, "trees", "AUC")
    return Step(
        "Do more trees help?",
        "We hold out each fifth of the rows in turn, and grow a forest on the rest. AUC is the "
        f"chance that a risky row gets a higher share than a safe one. It is {aucs[0]:.3f} with "
        f"one tree, and {aucs[-1]:.3f} with {N_TREES}. The trees' kappas run from "
        f"{model.kappas.min():z.2f} to {model.kappas.max():z.2f}. Each rests on few rows, so much "
        "of that range is luck.",
        [
            Picture("The forest on unseen rows", curve),
            Picture(
                f"The weights of all {N_TREES} trees",
                partial(explain.plot_vote_weights, model.kappas),
            ),
        ],
        [
            Code(
                validation.cross_validate,
                {"risks[is_test] = ": "method: fit a forest, and predict"},
            )
        ],
    )
