"""The exercises, in teaching order. An exercise's test needs only the exercises before it."""

from collections.abc import Collection
from typing import NamedTuple


class Exercise(NamedTuple):
    topic: str
    module: str  # within minirisk
    name: str
    points: int
    page: str  # in docs/algorithms
    hint: str
    test_name: str = ""  # unless it is test_<name>

    @property
    def file(self) -> str:
        return f"minirisk/{self.module.replace('.', '/')}.py"

    @property
    def test_file(self) -> str:
        return f"tests/by_hand/test_{self.topic}.py"

    @property
    def test(self) -> str:
        return self.test_name or f"test_{self.name}"

    @property
    def page_file(self) -> str:
        return f"docs/algorithms/{self.page}.md"


# fmt: off
EXERCISES = [
    Exercise("metrics", "metrics.confusion", "accuracy", 2, "metrics",
             "Start with np.asarray: the matrix may be nested lists. np.trace takes axis1, axis2."),
    Exercise("metrics", "metrics.confusion", "chance_agreement", 3, "metrics",
             "Row totals are sums over axis -1, and column totals over axis -2."),
    Exercise("metrics", "metrics.confusion", "kappa", 3, "metrics",
             "Call the two functions that you have just written."),
    Exercise("metrics", "metrics.confusion", "g_mean", 2, "metrics",
             "With three classes it is a cube root. k is the length of the recalls' last axis."),
    Exercise("metrics", "metrics.scores", "auc", 3, "metrics",
             "y[:-1] and y[1:] are the two sides of every trapezoid. The widths differ.",
             "test_area_under_a_curve"),

    Exercise("trees", "tree.criteria", "gini_score", 2, "cart",
             "Both sums run over axis 0, so that every node keeps a score of its own."),
    Exercise("trees", "tree.criteria", "entropy_score", 3, "cart",
             "np.where works out both branches. Replace a share of 0 before taking its logarithm."),
    Exercise("trees", "tree.criteria", "gain", 2, "cart",
             "`score` is a function. Call it three times."),
    Exercise("trees", "tree.textbook", "best_split", 6, "cart",
             "Rows run along axis 1 of `carried`. Keep the best so far, starting below any gain."),
    Exercise("trees", "tree.textbook", "grow", 6, "cart",
             "Deal with the three kinds of leaf first. Hand min_leaf on in every call.",
             "test_textbook_recursion"),
    Exercise("trees", "tree.pruning", "link_strength", 2, "cart",
             "A pruned branch still leaves one leaf behind."),

    Exercise("forest", "forest.votes", "bag_counts", 3, "forest",
             "Count each firm's draws with np.bincount. The last firm may never be drawn."),
    Exercise("forest", "forest.votes", "vote_shares", 3, "forest",
             "Mind the axes: classes come first in the support, and last in the shares."),
    Exercise("forest", "forest.kappa_weights", "kappa_weights", 4, "forest",
             "Clip first, with np.clip. The logarithm is the natural one."),
    Exercise("forest", "forest.votes", "weighted_vote", 4, "forest",
             "Trees lie along axis 1. weights[:, None] lines up with the last two axes."),

    Exercise("boosting", "boosting.losses", "squared_gradients", 2, "boosting",
             "g is the derivative, so it is minus the residual. h is an array too."),
    Exercise("boosting", "boosting.losses", "logistic_gradients", 3, "boosting",
             "Turn the margin into a probability first."),
    Exercise("boosting", "boosting.losses", "softmax_gradients", 2, "boosting",
             "y holds a 0 or 1 for every class and row, so it has the shape of p."),
    Exercise("boosting", "tree.criteria", "leaf_weight", 3, "boosting",
             "Set the objective's derivative with respect to w to 0. The step opposes G."),
    Exercise("boosting", "tree.criteria", "structure_score", 3, "boosting",
             "Put the best weight back into the leaf's objective, and change the sign."),
    Exercise("boosting", "tree.criteria", "soft_threshold", 2, "boosting",
             "G is an array: np.maximum compares element by element, and np.max does not."),
    Exercise("boosting", "boosting.booster", "boosting_step", 3, "boosting",
             "Index the weights with all of `leaves` at once: it may be (outputs, rows)."),

    Exercise("pca", "pca", "covariance", 4, "pca",
             "Centre into a new array, then take one matrix product. One column gives (1, 1)."),
    Exercise("pca", "pca", "principal_axes", 4, "pca",
             "Turn the eigenvector columns into rows. Then reverse the rows, and the eigenvalues."),

    Exercise("sampling", "neighbors", "squared_distances", 2, "sampling",
             "One figure for each row, and no square root."),
    Exercise("sampling", "neighbors", "nearest_others", 4, "sampling",
             "A loop will do. Filter each list by row number, then keep its first k."),
    Exercise("sampling", "sampling.smote", "interpolate", 3, "sampling",
             "steps[:, None] gives all the columns of a row the same u."),
    Exercise("sampling", "sampling.weighted_smote", "seed_table", 4, "sampling",
             "Return a SeedTable of all four columns. Deal with equal D before you divide."),
    Exercise("sampling", "sampling.smote", "apportion", 3, "sampling",
             'np.argsort(..., kind="stable") keeps equals in order. Return whole numbers.'),
    Exercise("sampling", "sampling.random_balance", "allowed_sizes", 2, "sampling",
             "List every size from 2 to n_rows - 2, both included, then filter them."),

    Exercise("grey", "grey", "min_max", 2, "grey",
             "The extremes are each column's own. np.where chooses between the two numerators."),
    Exercise("grey", "grey", "grey_coefficients", 4, "grey",
             "No axis this time. ratio(..., otherwise=1.0) covers the table of zeros."),
    Exercise("grey", "grey", "grey_grades", 2, "grey",
             "np.average takes an axis and weights. The indicators' grades come first."),
]
# fmt: on

BY_NAME = {exercise.name: exercise for exercise in EXERCISES}
TOPICS = list(dict.fromkeys(exercise.topic for exercise in EXERCISES))


def exercises_of(topics: Collection[str]) -> list[Exercise]:
    return [exercise for exercise in EXERCISES if exercise.topic in topics]
