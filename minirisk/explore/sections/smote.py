"""SMOTE: a seed, its neighbours and the new row; then all the rows, their effect, and weights.

The textbook returns only the new rows. `SMOTE` makes the same ones from the same seed, and also
keeps each one's seed, partner and step, so it is the one that runs here.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Floats, Ints
from minirisk.estimators.smote import SMOTE, WeightedSMOTE
from minirisk.explain.style import in_units
from minirisk.explore.data import Data
from minirisk.explore.sections.threshold import logistic_model
from minirisk.explore.steps import Code, Picture, Step, on_rows
from minirisk.explore.words import CLASSES, count
from minirisk.textbook import metrics, smote
from minirisk.textbook.scaling import standardise

TITLE = "SMOTE: new rows for the rare class"
SHORT_TITLE = "SMOTE"
IDEA = (
    "A model that sees few risky rows learns to say “safe”. SMOTE invents more rows of the rare "
    "class. Each one lies on the line from a real row, the seed, to one of its nearest neighbours."
)

N_SEEDS_SHOWN = 4


class Run:
    def __init__(self, data: Data) -> None:
        self.data = data
        self.sampler = SMOTE(random_state=data.seed)
        self.X, self.y = self.sampler.fit_resample(data.X, data.y)
        self.new_rows: Floats = self.X[len(data.y) :]
        self.sizes = np.bincount(data.y)
        self.rare = CLASSES[self.sizes.argmin()]
        self.members = np.flatnonzero(data.y == self.sizes.argmin())
        self.points = standardise(data.X, data.X)[self.members]
        self.k = min(self.sampler.k_neighbors, len(self.members) - 1)

    def close_look(self, number: int, *, made: bool) -> list[Picture]:
        plot = on_rows(explain.plot_new_row, self.data, self.sampler, number=number, made=made)
        title = f"New row {number + 1}" if made else "The first seed and its neighbours"
        return [Picture(title, plot), Picture("Close up", partial(plot, close_up=True))]

    def overview(self, title: str, n_new: int | None = None) -> Picture:
        plot = on_rows(explain.plot_resampling, self.data, self.sampler, n_new=n_new)
        return Picture(title, plot)

    def class_sizes(self, n_new: int) -> Picture:
        sizes = np.bincount(self.y[: len(self.data.y) + n_new])
        plot = partial(explain.plot_ranking, sizes, "rows", names=CLASSES)
        return Picture("The sizes of the classes", plot)


def steps(data: Data) -> Iterator[Step]:
    run = Run(data)
    yield _imbalance(run)
    if not len(run.new_rows):
        return
    yield _seeds(run)
    yield _neighbours(run)
    # The first two rows, and then the first row of each of the next few seeds.
    _, first_of_seed = np.unique(run.sampler.seeds_, return_index=True)
    numbers = {0, 1, *np.sort(first_of_seed)[:N_SEEDS_SHOWN].tolist()}
    for number in sorted(numbers & set(range(len(run.new_rows)))):
        yield _new_row(run, number)
    yield _all_rows(run)
    yield _effect(run)
    yield _weighted(run)


def _imbalance(run: Run) -> Step:
    n_safe, n_risky = run.sizes
    n_new = len(run.new_rows)
    text = f"There are {n_safe} safe rows and {n_risky} risky ones. "
    if n_new:
        text += (
            f"To make the classes equal, SMOTE must add {count(n_new, run.rare + ' row')}. Exact "
            "copies would only invite a tree to draw a small box around each real row. So SMOTE "
            "fills the space between them."
        )
    else:
        text += "The classes are equal already, so SMOTE has nothing to add to this table."
    return Step(
        "Count the classes",
        text,
        [Picture("The rows", on_rows(explain.plot_rows, run.data)), run.class_sizes(0)],
        [
            Code(
                smote.resample,
                {"counts = ": f"{n_safe}, {n_risky}", "n_new = ": f"n_new = {n_new}"},
            )
        ],
    )


def _seeds(run: Run) -> Step:
    n_new = len(run.new_rows)
    n_seeds = len(run.members)
    whole, left_over = divmod(n_new, n_seeds)
    notes = {
        "fair_shares = ": f"{n_new} / {n_seeds} = {n_new / n_seeds:.2f} for each seed",
        "counts = np.floor": f"{whole} for each seed",
        "n_left_over = ": f"n_left_over = {left_over}",
    }
    rest = "Nothing is left over."
    if left_over:
        rest = f"That leaves {left_over} over, and chance decides which seeds get one more."
    return Step(
        "Share out the new rows",
        f"Each of the {n_seeds} {run.rare} rows is a seed, and in plain SMOTE all seeds weigh the "
        f"same. A fair share is {n_new} / {n_seeds} = {n_new / n_seeds:.2f} new rows. Each seed "
        f"gets the whole part, {whole}. {rest}",
        [run.overview("The seeds", n_new=0), run.class_sizes(0)],
        [Code(smote.apportion, notes), Code(smote.draw_seeds)],
    )


def _neighbours(run: Run) -> Step:
    seed = run.sampler.seeds_[0]
    place = run.members.searchsorted([seed])
    (nearest,) = smote.nearest_others(run.points, place, run.k)
    squares = smote.squared_distances(run.points[nearest], run.points[place[0]])
    distances = ", ".join(f"{distance:.2f}" for distance in np.sqrt(squares))
    notes = {"neighbours.append": f"k = {run.k}; their distances: {distances}"}
    return Step(
        "Find a seed's neighbours",
        f"The first seed has {run.data.describe(seed)}. We look for its "
        f"{count(run.k, 'nearest neighbour')} among the {run.rare} rows, and ignore the other "
        "class. Distance is measured in standard deviations, so that no column wins by its units. "
        f"From this seed, it is {distances}.",
        run.close_look(0, made=False),
        [Code(smote.nearest_others, notes), Code(smote.squared_distances)],
    )


def _new_row(run: Run, number: int) -> Step:
    data = run.data
    seeds = run.sampler.seeds_
    seed = seeds[number]
    partner = run.sampler.partners_[number]
    u = run.sampler.steps_[number]
    workings = []
    for name, start, end, new in zip(
        data.names, data.X[seed], data.X[partner], run.new_rows[number]
    ):
        sign = "-" if end < start else "+"
        distance = in_units(abs(end - start))
        workings.append(
            f"{name} = {in_units(start)} {sign} {u:.4f} · {distance} = {in_units(new, 4)}"
        )
    is_next_seed = number and seed != seeds[number - 1]
    opening = f"The next seed has {data.describe(seed)}. " if is_next_seed else ""
    if number and not is_next_seed:
        opening = "The same seed makes another row. "
    result = f"It has {workings[0]}, and {workings[1]}."
    if (data.X[seed] == data.X[partner]).all():
        result = "But this partner lies on the seed's own spot, so the new row is only a copy."
    return Step(
        f"New row {number + 1}: go a part of the way",
        f"{opening}Chance picks one neighbour as the partner: the one with "
        f"{data.describe(partner)}. Chance also picks the step u = {u:.4f}, so the new row lies "
        f"{u:.0%} of the way there. {result}",
        run.close_look(number, made=True),
        [Code(smote.interpolate, {"return": "\n".join(workings)})],
    )


def _all_rows(run: Run) -> Step:
    data = run.data
    n_new = len(run.new_rows)
    points = standardise(data.X, data.X)
    new_points = standardise(run.new_rows, data.X)
    nearest = [smote.squared_distances(points, point).argmin() for point in new_points]
    n_astray = int((data.y[nearest] != data.y[run.members[0]]).sum())
    notes = {
        "neighbours = ": f"{run.k} for each of {len(run.members)} rows",
        "seeds = draw": count(n_new, "seed number"),
        "return interpolate": count(n_new, "new row"),
    }
    return Step(
        "Repeat until the classes are equal",
        f"With {count(n_new, 'new row')}, each class has {run.sizes.max()}. Every new row lies on "
        f"a line between two real ones, so SMOTE never goes beyond the {run.rare} rows that it "
        f"has. It does not look at the other class at all. For {n_astray} of the new rows, the "
        f"nearest real row is not {run.rare}.",
        [run.overview("All the new rows"), run.class_sizes(n_new)],
        [Code(smote.make_rows, notes)],
    )


def _effect(run: Run) -> Step:
    data = run.data

    def fit_and_test(X: Floats, y: Ints, title: str) -> tuple[Ints, Picture]:
        model = logistic_model().fit(X, y)
        plot = on_rows(explain.plot_risk, data, model, threshold=0.5)
        return metrics.confusion_matrix(data.y, model.predict(data.X)), Picture(title, plot)

    before, without = fit_and_test(data.X, data.y, "Fitted on the real rows")
    after, with_new = fit_and_test(run.X, run.y, "Fitted on the new rows too")
    return Step(
        "What does it change?",
        "A logistic regression warns where the risk is over 0.5. Fitted on the real rows, it "
        f"warns of {before[1, 1]} of the {run.sizes[1]} risky ones, with "
        f"{count(before[0, 1], 'false alarm')}. After SMOTE it warns of {after[1, 1]}, with "
        f"{after[0, 1]}. Moving the threshold would do much the same. The model now believes that "
        "half of all rows are risky, so its risks are no longer true probabilities.",
        [without, with_new],
        [Code(smote.resample, {"return np.vstack": f"{len(run.y)} rows to fit on"})],
    )


def _weighted(run: Run) -> Step:
    table = smote.seed_table(smote.distance_sums(run.points))
    sampler = WeightedSMOTE(random_state=run.data.seed).fit(run.data.X, run.data.y)
    heaviest = table.W.argmax()
    n_made = int((sampler.seeds_ == run.members[heaviest]).sum())
    text = (
        "Qu & Ji give more new rows to the centre and to the edge of the class. D is a seed's "
        "summed distance to the other seeds. The further it is from the mean D, the more the seed "
        "weighs. "
    )
    if table.RND.any():
        text += (
            f"The heaviest has D = {table.D[heaviest]:.1f}, against a mean of "
            f"{table.D.mean():.1f}. It weighs {table.W[heaviest]:.3f} in place of "
            f"{1 / len(table.W):.3f}, and makes {count(n_made, 'row')}."
        )
        notes = {
            "ND = (D": f"the heaviest seed: ND = {table.ND[heaviest]:.3f}",
            "RND = np.abs": f"RND = {table.RND[heaviest]:.3f}",
            "RND / RND.sum()": f"W = {table.W[heaviest]:.3f}",
        }
    else:
        text += "Here every D is the same, so the weights stay equal."
        notes = {"if spread <=": "all D are equal"}
    plot = on_rows(explain.plot_resampling, run.data, sampler)
    pictures = [run.overview("Plain SMOTE"), Picture("Weighted SMOTE", plot)]
    return Step("Weighted SMOTE", text, pictures, [Code(smote.seed_table, notes)])
