"""Grey relational analysis: a few rows, cell by cell; and then all the rows against the label."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Floats
from minirisk.explain.style import in_units
from minirisk.explore.data import Data
from minirisk.explore.steps import Code, Picture, Step
from minirisk.explore.words import CLASSES
from minirisk.textbook import grey, scaling

TITLE = "Grey relational analysis"
SHORT_TITLE = "Grey analysis"
IDEA = (
    "How close is each firm to an ideal one? Every cell gets a coefficient for its closeness. The "
    "mean of a row grades a firm, and the mean of a column grades an indicator."
)

LETTERS = "PQRSTU"  # A and B may stand for the columns
RHO = 0.5
SMALL_RHO = 0.1


class Run:
    def __init__(self, data: Data) -> None:
        self.data = data
        ranks = scaling.ranks(data.X, data.X)
        self.is_cost = ranks[data.y == 1].mean(axis=0) > ranks[data.y == 0].mean(axis=0)
        # Of each class, take a low, a middle and a high row by the first column.
        rows = []
        for label in (0, 1):
            members = np.flatnonzero(data.y == label)
            in_order = members[np.argsort(data.X[members, 0], kind="stable")]
            places = (np.array([0.1, 0.5, 0.9]) * len(members)).astype(int)
            rows += in_order[np.unique(places)].tolist()
        self.X = data.X[rows]
        self.y = data.y[rows]
        self.firms = list(LETTERS[: len(rows)])
        self.analysis = grey.against_ideal(self.X, self.is_cost, RHO)
        # The sentences follow the cell whose difference is nearest to a half.
        nearest = np.abs(self.analysis.differences - 0.5).argmin()
        self.cell = divmod(int(nearest), 2)
        self.cell_name = f"{self.firms[self.cell[0]]}'s {data.names[self.cell[1]]}"

    def table(self, title: str, cells: Floats, form: str | None = ".3f") -> Picture:
        plot = partial(explain.plot_table, cells, rows=self.firms, names=self.data.names, form=form)
        return Picture(title, plot)

    def points(self, title: str, X: Floats, names: list[str]) -> Picture:
        plot = partial(explain.plot_rows, X, self.y, names=names, classes=CLASSES, firms=self.firms)
        return Picture(title, plot)


def steps(data: Data) -> Iterator[Step]:
    run = Run(data)
    yield _firms(run)
    yield _scale(run)
    yield _differences(run)
    yield _coefficients(run, RHO)
    yield _coefficients(run, SMALL_RHO)
    yield _firm_grades(run)
    yield _indicator_grades(run)
    yield _against_label(run)


def _firms(run: Run) -> Step:
    data = run.data
    first, second = (
        f"{'lower' if is_cost else 'higher'} {name}"
        for name, is_cost in zip(data.names, run.is_cost)
    )
    return Step(
        "Decide which way is better",
        f"We take only {len(run.firms)} rows as our firms, {run.firms[0]} to {run.firms[-1]}, so "
        "that you can follow every number. The analyst must say which way each column is better. "
        f"In the whole sample, the safe rows tend to have a {first} and a {second}, so we call "
        "that better. A column in which less is better is called a cost.",
        [
            run.points("The firms", run.X, data.axis_labels),
            run.table("Their values", run.X, form=None),
        ],
        [Code(grey.against_ideal, {"return analyse": f"is_cost = {run.is_cost.tolist()}"})],
    )


def _scale(run: Run) -> Step:
    row, column = run.cell
    x = run.X[:, column]
    z = run.analysis.normalised
    worst = x.max() if run.is_cost[column] else x.min()
    working = f"{in_units(abs(x[row] - worst))} / {in_units(np.ptp(x))} = {z[row, column]:.3f}"
    example = (
        f"{run.cell_name} is {in_units(x[row])}, the worst is {in_units(worst)}, and the column "
        f"spans {in_units(np.ptp(x))}. So z = {working}."
    )
    if not np.ptp(x):
        working = "0"
        example = f"These firms all have the same {run.data.names[column]}, so its z is 0."
    scaled = run.points("On a scale from 0 to 1", z, [f"z of {name}" for name in run.data.names])
    return Step(
        "Scale each column from worst to best",
        f"In each column the best value becomes 1, and the worst becomes 0. {example} The ideal "
        "firm has 1 in every column, so it lies in the top right corner.",
        [
            Picture(scaled.title, scaled.draw, ringed=np.ones(2), ring_label="the ideal firm"),
            run.table("The scaled values z", z),
        ],
        [Code(grey.min_max, {"return": f"{run.cell_name}: {working}"})],
    )


def _differences(run: Run) -> Step:
    differences = run.analysis.differences
    working = f"|1 - {run.analysis.normalised[run.cell]:.3f}| = {differences[run.cell]:.3f}"
    plot = partial(
        explain.plot_grey_differences, run.analysis, names=run.data.names, firms=run.firms
    )
    return Step(
        "Measure each cell's difference from the ideal",
        "The ideal firm is the reference. Each coloured line is one cell's difference Δ from it. "
        f"For {run.cell_name}, Δ = {working}. In the whole table, the least Δ is "
        f"{differences.min():.3g} and the greatest is {differences.max():.3g}.",
        [Picture("How far from the reference?", plot), run.table("The differences Δ", differences)],
        [Code(grey.analyse, {"differences = ": f"{run.cell_name}: {working}"})],
    )


def _coefficients(run: Run, rho: float) -> Step:
    analysis = grey.against_ideal(run.X, run.is_cost, rho)
    differences = analysis.differences
    cushion = rho * differences.max()
    coefficient = analysis.coefficients[run.cell]
    working = (
        f"({differences.min():.3g} + {cushion:.3g}) / ({differences[run.cell]:.3f} + "
        f"{cushion:.3g}) = {coefficient:.3f}"
    )
    lowest = analysis.coefficients.min()
    if rho == RHO:
        title = "Turn each difference into a closeness"
        text = (
            "The nearest cell gets the coefficient ξ = 1, and the others get less. With the usual "
            f"resolution ρ = {rho}, the furthest gets {lowest:.3f}. For {run.cell_name}, ξ = "
            f"{working}."
        )
    else:
        title = "What does ρ do?"
        text = (
            f"With ρ = {rho} the curve falls faster, and the furthest cell gets only {lowest:.3f}. "
            f"For {run.cell_name}, ξ = {working}. The cells keep their order, but being the very "
            f"best in one column counts for more. We go on with ρ = {RHO}."
        )
    plot = partial(explain.plot_grey_coefficients, analysis, names=run.data.names)
    point = np.array([differences[run.cell], coefficient])
    notes = {
        "cushion = ": f"cushion = {cushion:.3g}",
        "+ cushion) /": f"{run.cell_name}: {working}",
    }
    pictures = [
        Picture(f"From Δ to ξ, with ρ = {rho}", plot, point, ring_label=run.cell_name),
        run.table("The coefficients ξ", analysis.coefficients),
    ]
    return Step(title, text, pictures, [Code(grey.grey_coefficients, notes)])


def _firm_grades(run: Run) -> Step:
    grades = run.analysis.firm_grades
    best = run.firms[grades.argmax()]
    worst = run.firms[grades.argmin()]
    row, _ = run.cell
    first, second = run.analysis.coefficients[row]
    working = f"({first:.3f} + {second:.3f}) / 2 = {grades[row]:.3f}"
    titles = [f"{firm} ({CLASSES[label]})" for firm, label in zip(run.firms, run.y)]
    ranking = partial(explain.plot_ranking, grades, "grade", names=titles)
    return Step(
        "Grade the firms",
        f"A firm's grade is the mean of its row. For {run.firms[row]}, that is {working}. The "
        f"highest grade is {best}'s, {grades.max():.3f}, and the lowest is {worst}'s, "
        f"{grades.min():.3f}. This ranking needed no model, only a direction for each column.",
        [
            Picture("The firms' grades", ranking),
            run.table("The coefficients ξ", run.analysis.coefficients),
        ],
        [Code(grey.grey_grades, {"firm_grades = ": f"{run.firms[row]}: {working}"})],
    )


def _indicator_grades(run: Run) -> Step:
    names = run.data.names
    grades = run.analysis.indicator_grades
    both = f"{grades[0]:.3f} for {names[0]}, and {grades[1]:.3f} for {names[1]}"
    ranking = partial(explain.plot_ranking, grades, "grade", names=names)
    return Step(
        "Grade the indicators",
        f"An indicator's grade is the mean of its column: {both}. Yang & Gao keep the indicators "
        "with the highest grades. But a high grade says only that most firms lie near the "
        "column's best value. It does not say that the column warns of risk.",
        [
            Picture("The indicators' grades", ranking),
            run.table("The coefficients ξ", run.analysis.coefficients),
        ],
        [Code(grey.grey_grades, {"indicator_grades = ": both})],
    )


def _against_label(run: Run) -> Step:
    data = run.data
    rng = np.random.default_rng([data.seed, 1])  # not the stream that a simulated X may come from
    noise = -rng.lognormal(size=len(data.y))
    X = np.column_stack([data.X, noise])
    names = [*data.names, "pure noise"]
    by_ideal = grey.against_ideal(X, np.append(run.is_cost, False), RHO).indicator_grades
    by_label = grey.against_label(X, data.y, RHO).indicator_grades

    def place_of_noise(grades: Floats) -> str:
        return ["first", "second", "last"][int((grades > grades[-1]).sum())]

    def ranking(title: str, grades: Floats) -> Picture:
        return Picture(title, partial(explain.plot_ranking, grades, "grade", names=names))

    grades = ", ".join(f"{name} {grade:.3f}" for name, grade in zip(names, by_label))
    return Step(
        "To choose indicators, use the label",
        f"Take all {len(X)} rows, and add a column of pure noise in which most values lie near the "
        f"highest. Against the ideal, the noise comes {place_of_noise(by_ideal)}, with "
        f"{by_ideal[-1]:.3f}. Now make the label the reference, and compare each column's ranks "
        f"with it. The noise then comes {place_of_noise(by_label)}, with {by_label[-1]:.3f}.",
        [ranking("Against the ideal", by_ideal), ranking("Against the label", by_label)],
        [Code(grey.follow_label, {"return analyse": grades})],
    )
