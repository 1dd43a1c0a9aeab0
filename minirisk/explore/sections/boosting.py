"""Boosting: the gradients, the new tree and the new margin, for one ringed row above all."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Floats, Ints
from minirisk.estimators.losses import LogisticLoss
from minirisk.explain.splits import search_node
from minirisk.explore.data import Data
from minirisk.explore.sections.cart import chosen_in, question, rows_of
from minirisk.explore.steps import Code, Picture, Step, held_out_stages, on_rows
from minirisk.explore.words import count
from minirisk.textbook import boosting, cart, logistic

TITLE = "Gradient boosting, as in XGBoost"
SHORT_TITLE = "Boosting"
IDEA = (
    "A booster's small trees grow in turn, and each one corrects what the earlier ones left wrong. "
    "A row's running total is its margin: the log-odds that it is risky."
)

N_ROUNDS = 40
LEARNING_RATE = 0.5
MAX_DEPTH = 2
REG_LAMBDA = 1.0
SHOWN_ROUNDS = (3, 4, 5, 10, 20, N_ROUNDS)  # after the first two, counted from 1


@dataclass
class Round:
    """One round of the run, and one row that the sentences follow."""

    data: Data
    model: boosting.Booster
    number: int  # from 1
    row: int
    margin: Floats  # before the round
    new_margin: Floats

    def __post_init__(self) -> None:
        self.tree = self.model.trees[self.number - 1]
        self.g, self.h = logistic.logistic_gradients(self.data.y, self.margin)
        self.leaf = cart.find_leaf(self.tree, self.data.X[self.row])
        G, H = self.leaf.sums
        self.weight = boosting.leaf_weight(G, H, REG_LAMBDA)

    def picture(self, title: str, *, leaves: bool) -> Picture:
        tree = self.number - 1
        plot = on_rows(explain.plot_round, self.data, self.model, tree=tree, leaves=leaves)
        return Picture(title, plot, ringed=self.data.X[self.row])

    def risk_after(self, n_rounds: int) -> Picture:
        so_far = self.model._replace(trees=self.model.trees[:n_rounds])
        plot = on_rows(explain.plot_risk, self.data, so_far)
        title = f"The risk after {count(n_rounds, 'round')}"
        return Picture(title, plot, ringed=self.data.X[self.row])

    def step_working(self) -> str:
        before = self.margin[self.row]
        after = self.new_margin[self.row]
        sign = "-" if self.weight < 0 else "+"
        return f"{before:z.3f} {sign} {LEARNING_RATE} · {abs(self.weight):.3f} = {after:z.3f}"

    def result(self) -> str:
        risk = logistic.sigmoid(self.new_margin[self.row])
        before = _mean_loss(self.data.y, self.margin)
        after = _mean_loss(self.data.y, self.new_margin)
        return (
            f"The ringed row's margin becomes {self.step_working()}, which is a risk of "
            f"{risk:.3f}. The mean loss of all the rows goes from {before:.3f} to {after:.3f}."
        )


def steps(data: Data) -> Iterator[Step]:
    model = _fit(data.X, data.y)
    margins = _margins(model, data.X)
    # Follow a risky row of middling difficulty: after two rounds, half of them are fitted better.
    risky = np.flatnonzero(data.y)
    row = int(risky[np.argsort(margins[2, risky], kind="stable")[len(risky) // 2]])
    rounds = {
        number: Round(data, model, number, row, margins[number - 1], margins[number])
        for number in (1, 2, *SHOWN_ROUNDS)
    }
    yield _first_gradients(rounds[1])
    yield _root_split(rounds[1])
    yield _leaf_weight(rounds[1])
    yield _first_step(rounds[1])
    yield _new_gradients(rounds[2])
    yield _root_split(rounds[2])
    for number in (2, *SHOWN_ROUNDS):
        yield _whole_round(rounds[number])
    yield _held_out(rounds[N_ROUNDS], margins)


def _fit(X: Floats, y: Ints) -> boosting.Booster:
    return boosting.fit(X, y, N_ROUNDS, LEARNING_RATE, MAX_DEPTH, REG_LAMBDA)


def _margins(model: boosting.Booster, X: Floats) -> Floats:
    """(rounds + 1, rows): the margins at the start, and after each round."""
    margins = [np.zeros(len(X))]
    for tree in model.trees:
        output = boosting.tree_output(tree, X, REG_LAMBDA)
        margins.append(boosting.boosting_step(margins[-1], output, LEARNING_RATE))
    return np.array(margins)


def _mean_loss(y: Ints, margin: Floats) -> Floats:
    return logistic.log_loss(y, margin).mean(axis=-1)


def _gradient_code(now: Round) -> list[Code]:
    p = logistic.sigmoid(now.margin[now.row])
    notes = {
        "p = sigmoid": f"the ringed row: p = {p:.3f}",
        "return": f"g = {now.g[now.row]:.3f}, h = {now.h[now.row]:.3f}",
    }
    return [Code(logistic.logistic_gradients, notes), Code(logistic.log_loss)]


def _first_gradients(now: Round) -> Step:
    margins = np.linspace(-4, 4, 49)
    losses = {"a safe row": logistic.log_loss(np.zeros(1), margins)}
    losses["a risky row"] = logistic.log_loss(np.ones(1), margins)
    curves = partial(explain.plot_curves, margins, losses, "margin", "log-loss")
    return Step(
        "Round 1: how wrong is each row?",
        f"Every margin starts at 0, which is a risk of p = 0.5 and a loss of "
        f"{_mean_loss(now.data.y, now.margin):.3f}. The gradient g = p - y is the slope of a row's "
        f"loss, and h is its curvature. We will follow the ringed row. It is risky, so it has "
        f"g = {now.g[now.row]:.1f}: a higher margin would lower its loss. A safe row has g = 0.5.",
        [
            now.picture("A mark's area shows the size of g", leaves=False),
            Picture("The loss of one row", curves),
        ],
        _gradient_code(now),
    )


def _new_gradients(now: Round) -> Step:
    sizes = np.abs(now.g)
    p = logistic.sigmoid(now.margin[now.row])
    return Step(
        "Round 2: what is still wrong?",
        f"The gradients are worked out again, from the new margins. The ringed row now has "
        f"g = {p:.3f} - 1 = {now.g[now.row]:.3f}. The sizes of g run from {sizes.min():.3f}, for "
        f"the best-fitted rows, to {sizes.max():.3f}. The larger a mark, the harder that row pulls "
        "on the next tree.",
        [now.picture("A mark's area shows the size of g", leaves=False), now.risk_after(1)],
        _gradient_code(now),
    )


def _root_split(now: Round) -> Step:
    data = now.data
    tree = now.number - 1
    search = search_node(now.model, data.X, data.y, tree=tree)
    G, H = now.tree.sums
    score = partial(boosting.structure_score, reg_lambda=REG_LAMBDA)
    text = (
        f"The tree grows as in CART, but a node adds up g and h. The root has G = {G:z.2f} and "
        f"H = {H:.2f}, so it scores ½·G² / (H + {REG_LAMBDA:g}) = {score(G, H):.2f}. "
    )
    notes = {"return structure_score": f"the root scores {score(G, H):.2f}"}
    if now.tree.split is None:
        text += "No candidate gains more than 0, so the tree stays one leaf."
        notes["return None"] = "no split"
    else:
        chosen = chosen_in(search)
        n_rejected = len(search.candidates) - 1
        working = f"{score(*chosen.left):.2f} + {score(*chosen.right):.2f} - {score(G, H):.2f}"
        text += (
            f"{question(data, chosen)} gains most: {working} = {chosen.gain:.2f}. The green curves "
            f"also show the {count(n_rejected, 'candidate')} that it beat. Each half may then be "
            "split once more."
        )
        notes["split = cart.best_split"] = f"{question(data, chosen)} with gain {chosen.gain:.2f}"
    plot = on_rows(explain.plot_split, data, now.model, tree=tree)
    return Step(
        f"Round {now.number}: group rows that want a similar step",
        text,
        [
            Picture("Gain against threshold, at the root", plot),
            now.picture(f"Tree {now.number}: its leaves and their weights", leaves=True),
        ],
        [Code(boosting.grow_tree, notes)],
    )


def _leaf_weight(now: Round) -> Step:
    data = now.data
    in_leaf = np.array([cart.find_leaf(now.tree, x) is now.leaf for x in data.X])
    rows = rows_of(np.bincount(data.y[in_leaf], minlength=2))
    G, H = now.leaf.sums
    working = f"{-G:z.2f} / ({H:.2f} + {REG_LAMBDA:g}) = {now.weight:z.3f}"
    parabola = partial(
        explain.plot_taylor, LogisticLoss(), data.y[in_leaf], 0.0, reg_lambda=REG_LAMBDA
    )
    fall = boosting.structure_score(G, H, REG_LAMBDA)
    return Step(
        "Round 1: find each leaf's best step",
        f"The ringed row's leaf holds {rows}, with G = {G:z.2f} and "
        f"H = {H:.2f}. All of them will move by one step, the leaf's weight w. G and H give a "
        f"parabola that is close to their loss. Its bottom is at w = -G / (H + λ) = {working}. "
        "The λ keeps a small leaf from taking a large step.",
        [
            now.picture("Tree 1: its leaves and their weights", leaves=True),
            Picture("The ringed row's leaf", parabola),
        ],
        [
            Code(boosting.leaf_weight, {"return": working}),
            Code(boosting.structure_score, {"return": f"the parabola falls by {fall:.2f}"}),
        ],
    )


def _first_step(now: Round) -> Step:
    risk = logistic.sigmoid(now.new_margin[now.row])
    return Step(
        "Round 1: take a part of the step",
        f"Each row moves by only {LEARNING_RATE} of its leaf's weight. That share is the learning "
        f"rate, and it leaves room for later trees. {now.result()}",
        [now.picture("Tree 1: its leaves and their weights", leaves=True), now.risk_after(1)],
        [
            Code(boosting.boosting_step, {"return": f"the ringed row: {now.step_working()}"}),
            Code(logistic.sigmoid, {"return": f"p = {risk:.3f}"}),
        ],
    )


def _whole_round(now: Round) -> Step:
    n_leaves = count(len(cart.splits_in(now.tree)) + 1, "leaf")
    n_wrong = int(((now.margin > 0) != now.data.y).sum())
    notes = {
        "g, h = ": f"the ringed row: g = {now.g[now.row]:z.3f}, h = {now.h[now.row]:.3f}",
        "tree = grow_tree": f"{n_leaves}; this row's has w = {now.weight:z.3f}",
        "margin = boosting_step": now.step_working(),
    }
    return Step(
        f"Round {now.number}: add the new tree",
        f"Before this round, a threshold of 0.5 gets {count(n_wrong, 'row')} wrong. The new tree "
        f"has {n_leaves}, and the ringed row's leaf has the weight {now.weight:z.3f}. "
        f"{now.result()}",
        [
            now.picture(f"Tree {now.number}, on rows sized by g", leaves=True),
            now.risk_after(now.number),
        ],
        [Code(boosting.fit, notes)],
    )


def _held_out(last: Round, margins: Floats) -> Step:
    data = last.data
    own = _mean_loss(data.y, margins)
    unseen = _mean_loss(
        data.y, held_out_stages(data, lambda X, y, test: _margins(_fit(X, y), test))
    )
    best = int(unseen.argmin())
    verdict = "So it has not begun to overfit yet."
    if unseen[-1] > unseen[best] + 0.005:
        verdict = "The later trees fit noise, and early stopping would drop them."
    curves = {"on its own rows": own, "on held-out rows": unseen}
    plot = partial(explain.plot_curves, np.arange(N_ROUNDS + 1), curves, "rounds", "mean log-loss")
    kept = f"best with the first {count(best, 'tree')}"
    return Step(
        "When should it stop?",
        f"On its own rows the loss falls to {own[-1]:.3f}. For a fair test, we hold out each fifth "
        "of the rows in turn, and boost on the rest. There the loss is lowest, "
        f"{unseen[best]:.3f}, after {count(best, 'round')}, and it ends at {unseen[-1]:.3f}. "
        f"{verdict}",
        [Picture("The loss, round by round", plot), last.risk_after(max(best, 1))],
        [Code(boosting.predict_margin, {"for tree in": kept}), Code(logistic.log_loss)],
    )
