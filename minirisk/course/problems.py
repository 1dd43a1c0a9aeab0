"""Pencil problems. Numbers are drawn until they are friendly, and the textbook works them out."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import isqrt
from typing import NamedTuple, SupportsFloat

import numpy as np
from numpy.random import Generator

from minirisk.output.html import Html, table, tag
from minirisk.textbook import boosting, cart, forest, grey, logistic, metrics, pca, smote

FIRMS = "ABCDEFGH"
CLASSES = ("safe", "risky")
RATIOS = ("debt", "cash")


class Part(NamedTuple):
    question: str
    working: Html | str
    answer: str


class Problem(NamedTuple):
    title: str
    given: list[Html]
    parts: list[Part]


def exact(value: SupportsFloat) -> Fraction:
    return Fraction(float(value)).limit_denominator(10_000)


def number(value: SupportsFloat) -> str:
    """As a fraction in its lowest terms, with a true minus sign."""
    return str(exact(value)).replace("-", "−")


def factor(value: SupportsFloat) -> str:
    """In brackets, unless it is a whole number with no sign."""
    text = number(value)
    return text if text.isdigit() else f"({text})"


def numbers(values: Iterable[SupportsFloat]) -> str:
    return f"({', '.join(map(number, values))})"


def firm_table(columns: dict[str, Iterable[object]]) -> Html:
    """A row for each column of X, and a column for each firm, which saves space on the page."""
    rows = [[name, *cells] for name, cells in columns.items()]
    return table(["firm", *FIRMS[: len(rows[0]) - 1]], rows)


def best_split(rng: Generator) -> Problem | None:
    X = np.column_stack([rng.permutation(_three_values(rng).repeat(2)) for _ in range(2)])
    y = rng.permutation([0, 0, 0, 1, 1, int(rng.integers(2))])
    statistics = cart.class_statistics(y)
    total = statistics.sum(axis=1)
    rows, gains = _every_split(X, statistics)
    if gains.count(max(gains)) > 1:
        return None
    best = cart.best_split(X, statistics, cart.gini_score, [0, 1])
    assert best
    return Problem(
        "The best split",
        [
            tag(
                "p",
                "A node of n firms with class counts c has the Gini score Σc² / n. A split "
                "gains score(left) + score(right) − score(parent). A threshold lies halfway "
                "between two neighbouring values.",
            ),
            firm_table({"debt": X[:, 0], "cash": X[:, 1], "class": [CLASSES[c] for c in y]}),
        ],
        [
            Part(
                "What is the score of the six firms together?",
                f"({number(total[0])}² + {number(total[1])}²) / 6",
                number(cart.gini_score(total)),
            ),
            Part(
                "Work out the gain of all four splits. Which is best, and what does it gain?",
                table(["split", "left (safe, risky)", "right", "scores", "gain"], rows),
                f"{RATIOS[best.feature]} ≤ {best.threshold:g}, gain {number(best.gain)}",
            ),
        ],
    )


def _every_split(X: np.ndarray, statistics: np.ndarray) -> tuple[list[list[str]], list[Fraction]]:
    """A row of working for each split, and each split's gain."""
    rows, gains = [], []
    for name, column in zip(RATIOS, X.T):
        values = np.unique(column)
        for threshold in cart.midpoint(values[:-1], values[1:]):
            left = statistics[:, column <= threshold].sum(axis=1)
            right = statistics[:, column > threshold].sum(axis=1)
            scores = f"{number(cart.gini_score(left))} + {number(cart.gini_score(right))}"
            gain = exact(cart.gain(cart.gini_score, left, right))
            question = f"{name} ≤ {threshold:g}"
            rows.append([question, numbers(left), numbers(right), scores, str(gain)])
            gains.append(gain)
    return rows, gains


def _three_values(rng: Generator) -> np.ndarray:
    return rng.choice(np.arange(1, 10), 3, replace=False)


# Each of these kappas has a weight that is the logarithm of a small number.
KAPPAS = [Fraction(text) for text in ("1/5", "1/3", "1/2", "3/5", "2/3", "3/4", "4/5")]


def kappa_and_vote(rng: Generator) -> Problem | None:
    n = int(rng.choice([10, 12, 20]))
    matrix = rng.multinomial(n - 4, [0.6, 0.1, 0.1, 0.2]).reshape(2, 2) + [[2, 1], [0, 1]]
    n_safe, n_risky = matrix.sum(axis=1)
    if exact(metrics.kappa(matrix)) not in KAPPAS or n_risky >= n_safe:
        return None
    other_kappas = rng.permutation(np.array(KAPPAS))[:2].astype(float)
    kappas = np.append(metrics.kappa(matrix), other_kappas)
    if len(set(map(exact, kappas))) < 3:
        return None
    weights = forest.kappa_weights(kappas)
    # The best tree stands alone against the other two, so that the weights matter.
    is_best = np.arange(3) == kappas.argmax()
    for_risky = is_best if rng.integers(2) else ~is_best
    on_one_row = np.array([~for_risky, for_risky])[:, :, None]  # (classes, trees, rows)
    support = forest.weighted_vote(on_one_row, weights)[:, 0]
    if np.isclose(*support):
        return None
    votes = [CLASSES[int(vote)] for vote in for_risky]
    return Problem(
        "Kappa and the weighted vote",
        [
            tag(
                "p",
                "Kappa is κ = (ACC − pₑ) / (1 − pₑ), where pₑ = Σ (row total · column total) "
                "/ n². A tree's vote weighs w = ln((1 + κ) / (1 − κ)). Here are tree 1's results "
                "out of bag, and three trees' votes on a new firm.",
            ),
            table(
                ["", "predicted safe", "predicted risky"],
                [[f"actually {name}", *row] for name, row in zip(CLASSES, matrix)],
            ),
            table(["tree", 1, 2, 3], [["kappa", "?", *map(number, kappas[1:])], ["vote", *votes]]),
        ],
        [
            Part("What is tree 1's kappa?", _kappa_working(matrix), number(kappas[0])),
            Part(
                "Write each tree's weight as the logarithm of a number.",
                "; ".join(f"{factor(1 + k)} / {factor(1 - k)}" for k in kappas),
                ", ".join(map(_as_logarithm, weights)),
            ),
            Part(
                "Which class wins the weighted vote? Use ln a + ln b = ln(a·b).",
                f"safe: {_summed(weights[~for_risky])}; risky: {_summed(weights[for_risky])}",
                CLASSES[support.argmax()],
            ),
        ],
    )


def _kappa_working(matrix: np.ndarray) -> str:
    n = matrix.sum()
    accuracy = number(metrics.accuracy(matrix))
    chance = number(metrics.chance_agreement(matrix))
    totals = zip(matrix.sum(axis=1), matrix.sum(axis=0))
    products = " + ".join(f"{actual}·{predicted}" for actual, predicted in totals)
    return (
        f"ACC = ({matrix[0, 0]} + {matrix[1, 1]}) / {n} = {accuracy}, and pₑ = "
        f"({products}) / {n}² = {chance}. So κ = ({accuracy} − {chance}) / (1 − {chance})."
    )


def _as_logarithm(weight: float) -> str:
    return f"ln {factor(np.exp(weight))}"


def _summed(weights: np.ndarray) -> str:
    """Such as "ln 2 + ln 3 = ln 6". A single weight stands alone."""
    terms = " + ".join(map(_as_logarithm, weights))
    return terms if len(weights) == 1 else f"{terms} = {_as_logarithm(weights.sum())}"


def boosting_round(rng: Generator) -> Problem | None:
    debt = np.sort(rng.choice(np.arange(1, 13), 8, replace=False))
    y = rng.integers(2, size=8)
    reg_lambda = rng.choice([0.5, 1, 1.5, 2])
    rate = rng.choice([0.25, 0.5])
    n_left = rng.choice([2, 4, 6])
    threshold = float(cart.midpoint(debt[n_left - 1], debt[n_left]))
    # With just the question's two answers for a column, the textbook has to take that split.
    X = (debt > threshold).astype(float).reshape(8, 1)
    model = boosting.fit(X, y, n_rounds=1, learning_rate=rate, max_depth=1, reg_lambda=reg_lambda)
    root = model.trees[0]
    if not (root.split and root.left and root.right) or exact(root.split.gain).denominator > 60:
        return None
    leaves = {"left": root.left.sums, "right": root.right.sums}
    if root.left.sums[0] * root.right.sums[0] >= 0:  # the two leaves should pull opposite ways
        return None
    g, h = logistic.logistic_gradients(np.array([0, 1]), np.zeros(2))
    weights = [boosting.leaf_weight(G, H, reg_lambda) for G, H in leaves.values()]
    scores = [boosting.structure_score(G, H, reg_lambda) for G, H in [*leaves.values(), root.sums]]
    margins = boosting.predict_margin(model, X[[0, -1]])
    sums = [
        f"{side}: G = {number(G)}, H = {number(H)}, w = {number(-G)} / {factor(H + reg_lambda)}"
        for side, (G, H) in leaves.items()
    ]
    return Problem(
        "A boosting round",
        [
            tag(
                "p",
                "Every margin starts at 0, so p = 1/2. A firm has g = p − y and h = p·(1 − p). "
                "A node with the sums G and H has the weight w = −G / (H + λ), and the score "
                f"½·G² / (H + λ). The tree's one split is debt ≤ {threshold:g}. Use λ = "
                f"{number(reg_lambda)} and a learning rate of {number(rate)}.",
            ),
            firm_table({"debt": debt, "y": y}),
        ],
        [
            Part(
                "What are the weights of the left and the right leaf?",
                f"A safe firm has g = {number(g[0])}, a risky one g = {number(g[1])}, and every "
                f"firm h = {number(h[0])}. On the {sums[0]}. On the {sums[1]}.",
                numbers(weights),
            ),
            Part(
                "What does the split gain?",
                f"The parent has G = {number(root.sums[0])} and H = {number(root.sums[1])}. The "
                "scores give {} + {} − {}.".format(*map(number, scores)),
                number(root.split.gain),
            ),
            Part(
                "What are the new margins of firms A and H?",
                " and ".join(f"0 + {factor(rate)}·{factor(w)}" for w in weights),
                numbers(margins),
            ),
        ],
    )


def smote_rows(rng: Generator) -> Problem | None:
    X = rng.integers(1, 10, (4, 2))
    seeds = np.sort(rng.choice(4, 2, replace=False))
    distances = [smote.squared_distances(X, X[seed]) for seed in seeds]
    if any(len(set(row)) < 4 for row in distances):
        return None
    neighbours = smote.nearest_others(X.astype(float), seeds, 2)
    steps = rng.permutation([0.25, 0.5, 0.75])[:2]
    new_rows = smote.interpolate(X[seeds], X[neighbours[[0, 1], [0, 1]]], steps)
    parts = []
    for i, (seed, which) in enumerate(zip(seeds, ["nearest", "second nearest"])):
        partner = neighbours[i, i]
        others = ", ".join(f"{FIRMS[j]} {d}" for j, d in enumerate(distances[i]) if j != seed)
        parts.append(
            Part(
                f"The seed is {FIRMS[seed]}, the partner is its {which} neighbour, and u = "
                f"{number(steps[i])}. Which firm is the partner, and what is the new row?",
                f"The squared distances from {FIRMS[seed]} are {others}. The new row is "
                f"{numbers(X[seed])} + {factor(steps[i])}·{numbers(X[partner] - X[seed])}.",
                f"{FIRMS[partner]}, {numbers(new_rows[i])}",
            )
        )
    given = (
        "These four firms are the rare class. SMOTE makes the new row seed + u·(partner − seed). "
        "Measure distances in the numbers as they are, without standardising."
    )
    return Problem(
        "SMOTE", [tag("p", given), firm_table({"debt": X[:, 0], "cash": X[:, 1]})], parts
    )


def _friendly_spread(rng: Generator) -> np.ndarray | None:
    """Five centred rows whose covariances and eigenvalues are whole numbers. Few rows are so."""
    tries = rng.integers(-4, 5, (2000, 5, 2))
    tries[:, 4] = -tries[:, :4].sum(axis=1)
    scatters = np.einsum("tri,trj->tij", tries, tries)
    is_whole = (scatters % 4 == 0).all(axis=(1, 2)) & (np.abs(tries[:, 4]).max(axis=1) <= 4)
    for rows, ((a, b), (_, c)) in zip(tries[is_whole], scatters[is_whole] // 4):
        square = (a - c) ** 2 + 4 * b**2
        if b != 0 and a * c > b**2 and isqrt(square) ** 2 == square:
            return rows
    return None


def two_by_two_pca(rng: Generator) -> Problem | None:
    centred = _friendly_spread(rng)
    if centred is None:
        return None
    X = centred + rng.integers(5, 10, 2)
    model = pca.fit(X, 2)
    (a, b), (_, c) = pca.covariance(X, model.mean)
    scatter = pca.scatter_matrix(X, model.mean)
    # The first axis, stretched until both entries are whole numbers.
    slope = exact(model.axes[0, 1] / model.axes[0, 0])
    direction = np.abs([slope.denominator, slope.numerator]) * np.sign(model.axes[0]).astype(int)
    length_squared = int(direction @ direction)
    score = pca.transform(model, X)[0, 0]
    if abs(score) < 1e-9:
        return None
    first, second = model.variances
    terms = " + ".join(f"{factor(x)}·{factor(v)}" for x, v in zip(centred[0], direction))
    return Problem(
        "Principal components",
        [
            tag(
                "p",
                "The covariance matrix C has the rows (a, b) and (b, c), and divides by n − 1. "
                "Its eigenvalues solve (a − λ)·(c − λ) = b². Do not standardise.",
            ),
            firm_table({"debt": X[:, 0], "cash": X[:, 1]}),
        ],
        [
            Part(
                "Work out C. What are its entries (a, b, c)?",
                f"The mean is {numbers(model.mean)}. The centred rows are "
                f"{', '.join(map(numbers, centred))}. Their sums of squares and products are "
                f"{numbers(scatter.flat[[0, 1, 3]])}. Divide by 4.",
                numbers([a, b, c]),
            ),
            Part(
                "What are the eigenvalues? What share of the variance does the first one have?",
                f"λ² − {number(a + c)}λ + {number(a * c - b * b)} = (λ − {number(first)})·(λ − "
                f"{number(second)}) = 0. The share is {number(first)} / {number(first + second)}.",
                f"{numbers(model.variances)}, share {number(first / (first + second))}",
            ),
            Part(
                "Find the first axis, of length 1, and firm A's score on it. Keep the root.",
                f"An axis (x, y) has (a − λ)·x + b·y = 0, so {factor(a - first)}·x + {factor(b)}·y "
                f"= 0. The score is ({terms}) / √{length_squared}. Changing the sign of both the "
                "axis and the score is right too.",
                f"{numbers(direction)} / √{length_squared}, "
                f"score {number(score * length_squared**0.5)} / √{length_squared}",
            ),
        ],
    )


def grey_grades(rng: Generator) -> Problem | None:
    # Each column's middle value is a quarter, a half or three quarters of the way up.
    quarters = np.column_stack([rng.permutation([0, int(rng.integers(1, 4)), 4]) for _ in range(2)])
    X = rng.integers(1, 10, 2) + quarters * rng.integers(1, 4, 2)
    analysis = grey.against_ideal(X, is_cost=np.array([False, True]))
    grades = [exact(grade) for grade in analysis.firm_grades]
    if len(set(grades)) < 3 or np.array_equal(*analysis.normalised.T):
        return None

    def by_column(values: np.ndarray) -> str:
        return f"profit {numbers(values[:, 0])}, debt {numbers(values[:, 1])}"

    (low, least_debt), (high, most_debt) = X.min(axis=0), X.max(axis=0)
    means = [f"({number(first)} + {number(second)}) / 2" for first, second in analysis.coefficients]
    return Problem(
        "Grey grades",
        [
            tag(
                "p",
                "More profit is better, and less debt is better. Scale each indicator to z, "
                "with 1 for its best value and 0 for its worst. Then Δ = 1 − z, and ξ = (Δmin + "
                "ρ·Δmax) / (Δ + ρ·Δmax), with ρ = 1/2. A firm's grade is its mean ξ.",
            ),
            firm_table({"profit": X[:, 0], "debt": X[:, 1]}),
        ],
        [
            Part(
                "What are the values of z?",
                f"(profit − {low}) / {high - low}, and ({most_debt} − debt) / "
                f"{most_debt - least_debt}",
                by_column(analysis.normalised),
            ),
            Part(
                "What are the coefficients ξ?",
                f"Δ is: {by_column(analysis.differences)}. Δmin = 0 and Δmax = 1, so ξ = 1 / "
                "(2Δ + 1).",
                by_column(analysis.coefficients),
            ),
            Part(
                "What are the firms' grades, and which firm is best?",
                "; ".join(means),
                f"{numbers(analysis.firm_grades)}, best {FIRMS[analysis.firm_grades.argmax()]}",
            ),
        ],
    )


MAKERS: list[Callable[[Generator], Problem | None]] = [
    best_split,
    kappa_and_vote,
    boosting_round,
    two_by_two_pca,
    smote_rows,
    grey_grades,
]


def problems_for(seed: int) -> list[Problem]:
    """One problem of each kind. A maker gives None for numbers that are awkward or that tie."""
    problems = []
    for position, make in enumerate(MAKERS):
        rng = np.random.default_rng([seed, position])
        problem = None
        while problem is None:
            problem = make(rng)
        problems.append(problem)
    return problems
