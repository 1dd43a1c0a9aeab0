"""PCA: turn a line until the rows spread most along it, and find that eigenvectors do the same."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Floats
from minirisk.estimators.pca import PCA
from minirisk.explain.style import in_units
from minirisk.explore.data import Data
from minirisk.explore.steps import Code, Picture, Step, on_rows
from minirisk.explore.words import CLASSES, count, listed
from minirisk.textbook import metrics, pca, scaling

TITLE = "Principal component analysis"
SHORT_TITLE = "PCA"
IDEA = (
    "Columns often overlap in what they say. PCA turns the axes, so that the first one points "
    "where the rows spread most. Then a few axes can stand in for many columns."
)

TRIED_ANGLES = (0, 30, 60, 90, 120, 150)  # in degrees
SHARE_TO_KEEP = 0.95


class Run:
    def __init__(self, data: Data) -> None:
        self.data = data
        self.Z = scaling.standardise(data.X, data.X)
        self.model = pca.fit(self.Z, n_components=2)
        self.variances = self.model.variances.clip(0)  # rounding can make a 0 negative
        self.shares = self.variances / self.variances.sum()
        self.estimator = PCA().fit(self.Z)  # the plots take this one, and it has the same axes
        self.labels = [f"{name}, standardised" for name in data.names]

    def variance_along(self, degrees: float) -> float:
        line = self.model._replace(axes=_direction(degrees)[None])
        return float(pca.transform(line, self.Z).var(ddof=1))

    def rows(self, title: str) -> Picture:
        plot = partial(explain.plot_rows, self.Z, self.data.y, names=self.labels, classes=CLASSES)
        return Picture(title, plot, to_scale=True)

    def projected(self, title: str, direction: Floats) -> Picture:
        return Picture(title, partial(explain.plot_direction, self.Z, direction, names=self.labels))

    def axes(self) -> Picture:
        plot = partial(explain.plot_principal_axes, self.estimator, self.Z, names=self.labels)
        return Picture("The principal axes", plot)

    def variance_curve(self, degrees: float) -> Picture:
        angles = np.arange(0, 181, 5)
        curve = {"variance": [self.variance_along(angle) for angle in angles.tolist()]}
        plot = partial(
            explain.plot_curves, angles, curve, "the line's angle in degrees", "variance"
        )
        point = np.array([degrees, self.variance_along(degrees)])
        return Picture("The variance along each line", plot, point, ring_label="this line")


def steps(data: Data) -> Iterator[Step]:
    run = Run(data)
    yield _standardise(run)
    yield _covariance(run)
    for degrees in TRIED_ANGLES:
        yield _try_angle(run, degrees)
    yield _eigenvectors(run)
    yield _scores(run)
    yield _keep_one(run)


def _direction(degrees: float) -> Floats:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _standardise(run: Run) -> Step:
    data = run.data
    first, second = (
        f"{name} has the mean {in_units(mean, 4)} and the deviation {in_units(deviation, 4)}"
        for name, mean, deviation in zip(data.names, data.X.mean(axis=0), data.X.std(axis=0))
    )
    deviations = ", ".join(map(in_units, data.X.std(axis=0)))
    return Step(
        "Put the columns on one scale",
        f"Variance depends on units, so the column with larger numbers would win. Here {first}, "
        f"and {second}. We subtract the mean and divide by the standard deviation. The cloud keeps "
        "its shape, and each column gets the mean 0 and the deviation 1.",
        [
            Picture("In their own units", on_rows(explain.plot_rows, data)),
            run.rows("In standard deviations"),
        ],
        [Code(scaling.standardise, {"deviation = ": deviations})],
    )


def _covariance(run: Run) -> Step:
    names = run.data.names
    n = len(run.Z)
    matrix = pca.covariance(run.Z, run.model.mean)
    together = matrix[0, 1]
    way = "higher" if together > 0 else "lower"
    meaning = f"rows with a higher {names[0]} tend to have a {way} {names[1]}"
    if abs(together) < 0.1:
        meaning = "the columns hardly vary together, and PCA will have little to save"
    table = partial(explain.plot_table, matrix, rows=names, names=names, form="z.3f")
    notes = {"return": f"{listed(matrix[0], 'z.3f')}\n{listed(matrix[1], 'z.3f')}"}
    return Step(
        "Measure how the columns vary together",
        "The covariance matrix has each column's variance on its diagonal. That is "
        f"{matrix[0, 0]:.3f} and not 1, because it divides by {n - 1} and not by {n}. The other "
        f"two cells are the covariance, {together:z.3f}: {meaning}.",
        [run.rows("In standard deviations"), Picture("The covariance matrix C", table)],
        [Code(pca.covariance, notes), Code(pca.scatter_matrix)],
    )


def _try_angle(run: Run, degrees: int) -> Step:
    direction = _direction(degrees)
    variance = run.variance_along(degrees)
    total = run.variances.sum()
    across, up = run.data.names
    opening = f"Turn the line to {degrees}°, which is the direction {listed(direction)}."
    if degrees == 0:
        opening = f"Drop each row onto a line. Its place there is its score: at 0°, just {across}."
    if degrees == 90:
        opening = f"At 90°, the score is just {up}."
    remark = ""
    if degrees == TRIED_ANGLES[1]:
        remark = " The wider the green points spread, the shorter those lines are."
    return Step(
        f"Try a line at {degrees}°",
        f"{opening} The scores have the variance {variance:.3f}, which is {variance / total:.0%} "
        f"of the total, {total:.3f}. The other {total - variance:z.3f} is lost, in the thin grey "
        f"lines.{remark}",
        [
            run.projected(f"The rows, projected at {degrees}°", direction),
            run.variance_curve(degrees),
        ],
        [Code(pca.transform, {"return": f"axes = {listed(direction)}; variance {variance:.3f}"})],
    )


def _eigenvectors(run: Run) -> Step:
    first = run.model.axes[0]
    degrees = round(np.degrees(np.arctan2(first[1], first[0]))) % 180
    pairs = zip(run.variances, run.model.axes)
    notes = {
        "return": "\n".join(f"{value:.3f} for {listed(axis, 'z.3f')}" for value, axis in pairs)
    }
    return Step(
        "The eigenvectors give the best line at once",
        f"PCA need not try any angles. The first eigenvector of C, {listed(first, 'z.3f')}, points "
        f"at {degrees}°, where the curve is highest. Its eigenvalue, {run.variances[0]:.3f}, is "
        "the variance there. The second is at a right angle, and has the remaining "
        f"{run.variances[1]:.3f}. For two standardised columns, the diagonals are always such "
        "axes.",
        [run.axes(), run.variance_curve(degrees)],
        [Code(pca.principal_axes, notes), Code(pca.stable_signs)],
    )


def _scores(run: Run) -> Step:
    scores = pca.transform(run.model, run.Z)
    row = int(np.abs(scores[:, 0]).argmax())
    before = listed(run.Z[row])
    after = listed(scores[row])
    axes = run.axes()
    turned = partial(explain.plot_projection, run.estimator, run.Z, run.data.y, classes=CLASSES)
    return Step(
        "Turn the picture",
        f"A row's scores are its places along the two new axes. The ringed row was at {before}, "
        f"and its scores are {after}. No distance has changed, so nothing is lost yet. But the "
        "cloud now lies flat: the two scores have no covariance.",
        [
            Picture(axes.title, axes.draw, ringed=run.Z[row]),
            Picture("The scores", turned, ringed=scores[row], to_scale=True),
        ],
        [Code(pca.transform, {"return": f"the ringed row: {before} becomes {after}"})],
    )


def _keep_one(run: Run) -> Step:
    n_needed = pca.components_for(SHARE_TO_KEEP, run.shares)
    scores = pca.transform(run.model, run.Z).round(9)
    aucs = [0.5 + abs(metrics.roc_auc(run.data.y, score) - 0.5) for score in scores.T]
    notes = {
        "so_far = ": listed(run.shares.cumsum(), ".3f"),
        "return": count(n_needed, "component"),
    }
    return Step(
        "Keep only the first component",
        f"One number for each row now keeps {run.shares[0]:.1%} of the variance. To keep "
        f"{SHARE_TO_KEEP:.0%}, we need {count(n_needed, 'component')}. PCA never saw the label, so "
        "what it drops may be what we need. On its own, the first score separates the classes "
        f"with an AUC of {aucs[0]:.2f}, and the second with {aucs[1]:.2f}. Blind guesses get 0.5.",
        [
            run.projected("The rows, rebuilt from one score", run.model.axes[0]),
            Picture("Each component's share", partial(explain.plot_scree, run.estimator)),
        ],
        [Code(pca.components_for, notes), Code(pca.inverse_transform)],
    )
