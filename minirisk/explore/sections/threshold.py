"""The threshold: lower it past the rows' scores, and watch the ROC curve being drawn."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minirisk import explain
from minirisk.engine.arrays import Ints
from minirisk.estimators.logistic import LogisticRegression
from minirisk.estimators.pipeline import Pipeline
from minirisk.estimators.preprocessing import StandardScaler
from minirisk.explore.data import Data
from minirisk.explore.steps import Code, Picture, Step, on_rows
from minirisk.explore.words import CLASSES, count
from minirisk.textbook import logistic, metrics, scaling

TITLE = "The threshold, and the ROC curve"
SHORT_TITLE = "Threshold and ROC"
IDEA = (
    "A model gives scores, and a threshold turns them into warnings. A lower threshold catches "
    "more risky rows, and raises more false alarms. The ROC curve shows every such trade."
)

N_FIRST = 2  # the highest scores, which get a step each
WARNED_SHARES = (0.1, 0.17, 0.25, 0.35, 0.5, 0.7, 1.0)  # of the rows, at the later steps


def logistic_model() -> Pipeline:
    """The estimator for the textbook's logistic regression on standardised columns."""
    return Pipeline([("scale", StandardScaler()), ("logistic", LogisticRegression())])


class Run:
    def __init__(self, data: Data) -> None:
        self.data = data
        Z = scaling.standardise(data.X, data.X)
        self.beta = logistic.fit(Z, data.y)
        self.scores = logistic.predict_proba(self.beta, Z).round(9)  # so that equal rows tie
        self.thresholds = np.unique(self.scores)[::-1]
        self.estimator = logistic_model().fit(data.X, data.y)

    def matrix(self, threshold: float) -> Ints:
        return metrics.confusion_matrix(self.data.y, self.scores >= threshold)

    def bands(self, title: str, threshold: float | None) -> Picture:
        plot = partial(explain.plot_scores, self.data.y, self.scores, threshold, classes=CLASSES)
        return Picture(title, plot)

    def roc(self, title: str, threshold: float | None = None, *, area: bool = False) -> Picture:
        scores = {"logistic regression": self.scores}
        plot = partial(explain.plot_roc, self.data.y, scores, threshold=threshold, area=area)
        return Picture(title, plot)

    def risk_map(self, title: str, threshold: float | None) -> Picture:
        plot = on_rows(explain.plot_risk, self.data, self.estimator, threshold=threshold)
        return Picture(title, plot)


def steps(data: Data) -> Iterator[Step]:
    run = Run(data)
    yield _scores(run)
    yield _no_warnings(run)
    falling = np.sort(run.scores)[::-1]
    thresholds = set(run.thresholds[:N_FIRST])
    thresholds |= {falling[int(share * (len(falling) - 1))] for share in WARNED_SHARES}
    # The first false alarm is where the curve first turns right.
    thresholds.add(run.scores[data.y == 0].max())
    earlier = np.inf
    for threshold in sorted(thresholds, reverse=True):
        yield _lowered(run, threshold, earlier)
        earlier = threshold
    yield _area(run)
    yield _choice(run)


def _scores(run: Run) -> Step:
    y = run.data.y
    *slopes, intercept = run.beta
    terms = " ".join(f"{slope:+z.2f}·{name}" for slope, name in zip(slopes, run.data.names))
    return Step(
        "Give every row a score",
        "A logistic regression gives each row a score from 0 to 1. The risky rows get "
        f"{run.scores[y == 1].mean():.3f} on average, and the safe rows "
        f"{run.scores[y == 0].mean():.3f}. The model was fitted on these same rows, so the figures "
        "in this section flatter it a little.",
        [run.risk_map("The score at each point", None), run.bands("The rows' scores", None)],
        [
            Code(
                logistic.predict_proba,
                {"return": f"margin = {intercept:z.2f} {terms}\n(on standardised columns)"},
            ),
            Code(logistic.sigmoid),
        ],
    )


def _no_warnings(run: Run) -> Step:
    matrix = run.matrix(np.inf)
    n_safe, n_risky = matrix.sum(axis=1)
    working = f"{n_safe} / {matrix.sum()} = {metrics.accuracy(matrix):.3f}"
    return Step(
        "Start by warning of nobody",
        f"Put the threshold above every score. The {n_safe} safe rows are true negatives (TN), and "
        f"the {n_risky} risky rows are false negatives (FN). The accuracy is {working}, although "
        f"no risky row is caught. Kappa is not fooled: it is {metrics.kappa(matrix):z.0f}. The ROC "
        "curve starts here, at (0, 0).",
        [run.bands("No warnings", np.inf), run.roc("The ROC curve so far", threshold=np.inf)],
        [
            Code(metrics.confusion_matrix, {"return": f"{matrix.tolist()}"}),
            Code(metrics.accuracy, {"return": working}),
        ],
    )


def _lowered(run: Run, threshold: float, earlier: float) -> Step:
    matrix = run.matrix(threshold)
    n_safe, n_risky = matrix.sum(axis=1)
    false_alarms, hits = matrix[:, 1]
    more_safe, more_risky = matrix[:, 1] - run.matrix(earlier)[:, 1]
    moves = []
    if more_risky:
        moves.append(f"{count(more_risky, 'more risky row')}, so the curve goes up")
    if more_safe:
        moves.append(f"{count(more_safe, 'more safe row')}, so the curve goes right")
    true_rate = f"{hits} / {n_risky} = {hits / n_risky:.3f}"
    false_rate = f"{false_alarms} / {n_safe} = {false_alarms / n_safe:.3f}"
    notes = {
        "warned = scores": f"threshold = {threshold:.3g}: {hits + false_alarms} warned",
        "false_rates.append": false_rate,
        "true_rates.append": true_rate,
    }
    return Step(
        f"Lower the threshold to {threshold:.3g}",
        f"We now warn of {'; and of '.join(moves)}. The true-positive rate, or recall, is "
        f"{true_rate}. The false-positive rate is {false_rate}. The share of the warnings that are "
        f"right, the precision, is {metrics.precision(matrix):.3f}. Kappa is "
        f"{metrics.kappa(matrix):z.3f}.",
        [
            run.bands("The confusion matrix, row by row", threshold),
            run.roc("The ROC curve so far", threshold=threshold),
        ],
        [Code(metrics.roc_curve, notes)],
    )


def _area(run: Run) -> Step:
    y = run.data.y
    auc = metrics.roc_auc(y, run.scores)
    n_safe, n_risky = np.bincount(y)
    n_pairs = n_safe * n_risky
    n_in_order = round(2 * auc * n_pairs) / 2
    return Step(
        "The area under the curve",
        f"The area under the curve, AUC, is {auc:.3f}. Blind guesses follow the dotted line, and "
        f"get 0.5. AUC also has a second meaning. There are {n_risky} · {n_safe} = {n_pairs:,} "
        f"pairs of a risky and a safe row. In {n_in_order:,g} of them the risky row scores higher, "
        "if a tie counts as half. That share is the AUC again, and it needs no threshold.",
        [run.bands("The rows' scores", None), run.roc(f"AUC = {auc:.3f}", area=True)],
        [Code(metrics.roc_auc), Code(metrics.area_under, {"return": f"{auc:.3f}"})],
    )


def _choice(run: Run) -> Step:
    threshold = max(run.thresholds, key=lambda each: metrics.g_mean(run.matrix(each)))
    matrix = run.matrix(threshold)
    specificity, recall = metrics.class_recalls(matrix)
    working = f"√({specificity:.3f} · {recall:.3f}) = {metrics.g_mean(matrix):.3f}"
    at_half = run.matrix(0.5)
    notes = {"recalls = ": f"{specificity:.3f}, {recall:.3f}", "return": working}
    return Step(
        "Choose one threshold",
        "The G-mean is high only if both classes are mostly right. It is highest at the threshold "
        f"{threshold:.3g}: {working}. That catches {matrix[1, 1]} of the {matrix[1].sum()} risky "
        f"rows, with {count(matrix[0, 1], 'false alarm')}. The usual 0.5 catches {at_half[1, 1]}, "
        f"with {at_half[0, 1]}. In practice, choose on held-out rows, and by what each mistake "
        "costs.",
        [
            run.risk_map("Where the model warns", threshold),
            run.bands("The confusion matrix, row by row", threshold),
        ],
        [Code(metrics.g_mean, notes), Code(metrics.class_recalls)],
    )
