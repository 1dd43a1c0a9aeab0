"""CART: one question, all the questions, each split in turn, and then overfitting and pruning."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Floats, Ints
from minirisk.explain.shown_tree import show_tree
from minirisk.explain.splits import Candidate, Search, search_node
from minirisk.explain.style import in_units
from minirisk.explore.data import Data
from minirisk.explore.steps import Code, Picture, Step, held_out_stages, on_rows
from minirisk.explore.words import count, listed
from minirisk.textbook import cart

TITLE = "CART: one decision tree"
SHORT_TITLE = "CART"
IDEA = (
    "A tree sorts rows with yes-or-no questions. It tries every question, keeps the one that "
    "separates the classes best, and then does the same to each half."
)

MAX_DEPTH = 3
DEPTHS = np.arange(1, 9)  # that are compared on held-out rows
LEAF_PRICE = 2.0  # α times the number of rows: the gain that a leaf must bring


def steps(data: Data) -> Iterator[Step]:
    tree = cart.fit(data.X, data.y, MAX_DEPTH)
    yield _root(data, tree)
    yield _one_question(data, tree)
    for node in show_tree(tree).split_nodes():
        yield _split(data, tree, node)
    yield _prediction(data, tree)
    full = cart.fit(data.X, data.y)
    yield _overfitting(data, full)
    yield _pruning(data, full)


def question(data: Data, candidate: Candidate) -> str:
    feature, threshold, _ = candidate.split
    return f"“{data.names[feature]} ≤ {in_units(threshold)}?”"


def chosen_in(search: Search) -> Candidate:
    return next(candidate for candidate in search.candidates if candidate.is_chosen)


def rows_of(counts: Floats | Ints) -> str:
    n_safe, n_risky = map(int, counts)
    return f"{count(n_safe + n_risky, 'row')} ({n_safe} safe, {n_risky} risky)"


def _drawing(
    data: Data,
    tree: cart.Node,
    title: str,
    until: int | None = None,
    highlight: Collection[int] = (),
) -> Picture:
    plot = partial(explain.plot_tree, tree, names=data.names, brief=True)
    return Picture(title, partial(plot, until=until, highlight=highlight))


def _root(data: Data, tree: cart.Node) -> Step:
    n_safe, n_risky = tree.sums
    n = len(data.y)
    score = cart.gini_score(tree.sums)
    return Step(
        "Score the root",
        f"All {rows_of(tree.sums)} start in one node, the root. Its Gini score is "
        f"({n_safe:g}² + {n_risky:g}²) / {n} = {score:.2f}. A node with only one class is pure, "
        f"and scores its number of rows. So questions can gain at most {n - score:.2f} in all.",
        [
            Picture("The rows", on_rows(explain.plot_rows, data)),
            _drawing(data, cart.Node(tree.sums), "The tree so far: one node"),
        ],
        [
            Code(cart.class_statistics),
            Code(cart.gini_score, {"n = ": f"n = {n}", "return": f"{score:.2f}"}),
        ],
    )


def _one_question(data: Data, tree: cart.Node) -> Step:
    """The middle threshold of the first column."""
    candidates = search_node(tree, data.X, data.y).candidates
    of_first = [each for each in candidates if each.split.feature == 0]
    of_first.sort(key=lambda each: each.split.threshold)
    tried = of_first[len(of_first) // 2]
    feature, threshold, _ = tried.split
    split = cart.Split(feature, threshold, tried.gain)
    stump = cart.Node(tree.sums, split, cart.Node(tried.left), cart.Node(tried.right))
    left, right, parent = map(cart.gini_score, (tried.left, tried.right, tree.sums))
    working = f"{left:.2f} + {right:.2f} - {parent:.2f} = {tried.gain:.2f}"
    plot = on_rows(explain.plot_split, data, tree, instead=(feature, threshold))
    return Step(
        "Try one question",
        f"Ask {question(data, tried)} The answer is yes for {rows_of(tried.left)}, with the "
        f"score {left:.2f}. It is no for {rows_of(tried.right)}, with {right:.2f}. "
        f"The gain is {working}. That is one point, the black one, on the green curve of all the "
        f"thresholds of {data.names[0]}.",
        [Picture("One question, and its gain", plot), _drawing(data, stump, "If we asked it")],
        [Code(cart.gain, {"return": working}), Code(cart.gini_score)],
    )


def _split(data: Data, tree: cart.Node, node: int) -> Step:
    search = search_node(tree, data.X, data.y, node)
    chosen = chosen_in(search)
    sums = chosen.left + chosen.right
    number = search.tree.split_nodes().index(node) + 1
    n_candidates = count(len(search.candidates), "candidate")
    answer = f"{question(data, chosen)} gains most: {chosen.gain:z.2f}."
    halves = f"It sends {rows_of(chosen.left)} left, and {rows_of(chosen.right)} right."
    if node == 0:
        title = "Try them all, and keep the best"
        text = (
            f"The root has {n_candidates}, one between each two neighbouring values. The green "
            f"curves show their gains, along the axis of each column. {answer} {halves}"
        )
        notes = {
            "gains = gain(": _best_gains(data, search),
            "best = Split(": f"{question(data, chosen)} with gain {chosen.gain:z.2f}",
        }
        code = Code(cart.best_split, notes)
    else:
        title = f"Split {number}: the same again, on fewer rows"
        text = (
            f"Only the white box counts now: {rows_of(sums)}, with {n_candidates}. "
            f"{answer} {halves} {_what_stops(search, node, chosen)}"
        )
        notes = {
            "sums = ": f"sums = {listed(sums, 'g')}",
            "split = choose": f"{question(data, chosen)} with gain {chosen.gain:z.2f}",
            "left = grow": f"left.sums = {listed(chosen.left, 'g')}",
            "right = grow": f"right.sums = {listed(chosen.right, 'g')}",
        }
        code = Code(cart.grow, notes)
    pictures = [
        Picture("Gain against threshold", on_rows(explain.plot_split, data, tree, node=node)),
        _drawing(data, tree, "The tree so far", until=node, highlight=[node]),
    ]
    return Step(title, text, pictures, [code])


def _best_gains(data: Data, search: Search) -> str:
    lines = []
    for feature, name in enumerate(data.names):
        gains = [each.gain for each in search.candidates if each.split.feature == feature]
        lines.append(f"{name}: {count(len(gains), 'cut')}, the best gains {max(gains):z.2f}")
    return "\n".join(lines)


def _what_stops(search: Search, node: int, chosen: Candidate) -> str:
    is_pure = chosen.left.min() == 0, chosen.right.min() == 0
    if all(is_pure):
        return "Both halves are pure, so they are leaves."
    if dict(search.tree.walk())[node] + 1 == MAX_DEPTH:
        return f"We allow a depth of {MAX_DEPTH}, so both halves are leaves."
    if any(is_pure):
        return f"The {'left' if is_pure[0] else 'right'} half is pure, so it is a leaf."
    return ""


def _prediction(data: Data, tree: cart.Node) -> Step:
    """Follow the risky row that is asked the most questions."""
    shown = show_tree(tree, names=data.names)
    paths = {int(row): shown.nodes.router.path(data.X[row]) for row in np.flatnonzero(data.y)}
    row = max(paths, key=lambda row: len(paths[row]))
    path = paths[row]
    went_left = shown.nodes.left[path[:-1]] == path[1:]
    answers = ", ".join(np.where(went_left, "yes", "no"))
    leaf = cart.find_leaf(tree, data.X[row])
    (risk,) = cart.predict_proba(tree, data.X[[row]])
    working = f"{leaf.sums[1]:g} / {leaf.sums.sum():g} = {risk:.2f}"
    regions = on_rows(explain.plot_regions, data, tree)
    return Step(
        "Predict",
        f"The tree has cut the plane into {count(len(cart.splits_in(tree)) + 1, 'leaf')}. Each is "
        f"coloured by its larger class. The ringed row has {data.describe(row)}, so it answers "
        f"{answers}. Its leaf holds {rows_of(leaf.sums)}, so its risk is {working}.",
        [
            Picture("Each leaf is a rectangle", regions, ringed=data.X[row]),
            _drawing(data, tree, "The ringed row's path", highlight=path),
        ],
        [
            Code(cart.find_leaf, {"goes_left = ": answers}),
            Code(cart.predict_proba, {"risks.append": working}),
        ],
    )


def _n_mistakes(risks: Floats, y: Ints) -> Ints:
    return ((risks > 0.5) != y).sum(axis=-1)


def _overfitting(data: Data, full: cart.Node) -> Step:
    def by_depth(X: Floats, y: Ints, X_test: Floats) -> list[Floats]:
        return [cart.predict_proba(cart.fit(X, y, depth), X_test) for depth in [*DEPTHS, None]]

    *own, own_at_end = _n_mistakes(np.array(by_depth(data.X, data.y, data.X)), data.y)
    *unseen, unseen_at_end = _n_mistakes(held_out_stages(data, by_depth), data.y)
    curves = {"on its own rows": own, "on held-out rows": unseen}
    n_leaves = count(len(cart.splits_in(full)) + 1, "leaf")
    cause = ", where both classes share one spot" if own_at_end else ""
    return Step(
        "With no limit, the tree memorises",
        f"With no limit on depth, the tree grows {n_leaves} and makes "
        f"{count(own_at_end, 'mistake')} on its own rows{cause}. For a fair test, we hold out each "
        "fifth of the rows in turn, and grow a tree on the rest. Then it makes "
        f"{count(unseen_at_end, 'mistake')}. The fewest on held-out rows is {min(unseen)}, at "
        f"depth {DEPTHS[np.argmin(unseen)]}.",
        [
            Picture(f"No limit: {n_leaves}", on_rows(explain.plot_regions, data, full)),
            Picture(
                "Is deeper better?",
                partial(explain.plot_curves, DEPTHS, curves, "greatest depth", "mistakes"),
            ),
        ],
        [
            Code(
                cart.fit,
                {"if is_pure": "", "depth = np.inf": "depth = inf", "return grow": n_leaves},
            )
        ],
    )


def _pruning(data: Data, full: cart.Node) -> Step:
    n = len(data.y)
    alpha = LEAF_PRICE / n
    pruned = cart.prune(full, alpha, n)
    n_before = len(cart.splits_in(full)) + 1
    n_after = len(cart.splits_in(pruned)) + 1
    n_wrong = int(_n_mistakes(cart.predict_proba(pruned, data.X), data.y))
    regions = on_rows(explain.plot_regions, data, pruned)
    return Step(
        "Prune",
        f"Pruning charges a price α for each leaf. With α = {LEAF_PRICE:g} / {n} = {alpha:.4f}, a "
        f"branch stays only if its splits gain more than {LEAF_PRICE:g} on average. That keeps "
        f"{n_after} of the {n_before} leaves, and the tree makes {count(n_wrong, 'mistake')} on "
        "its own rows. A leaf that was made for a single odd row rarely pays.",
        [
            Picture(f"Pruned: {count(n_after, 'leaf')}", regions),
            _drawing(data, pruned, "What is left"),
        ],
        [
            Code(cart.prune, {"if link_strength": f"alpha = {alpha:.4f}", "return Node(": ""}),
            Code(cart.link_strength),
        ],
    )
