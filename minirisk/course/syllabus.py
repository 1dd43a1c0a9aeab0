"""The weeks and their exercises, in teaching order. An exercise needs only the ones before it."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple


class Exercise(NamedTuple):
    module: str  # in the textbook
    function: str
    points: int
    hint: str
    is_step: bool  # a whole step or loop of an algorithm, and not one formula

    @property
    def name(self) -> str:
        """The function's name, with its module in front if several modules have that name."""
        is_shared = self.function in ("fit", "predict_proba", "resample")
        return f"{self.module}.{self.function}" if is_shared else self.function

    @property
    def cell_name(self) -> str:
        """The function's name in a notebook, where a week's modules share one namespace."""
        n_namesakes = sum(other.function == self.function for other in self.week.exercises)
        return f"{self.module}_{self.function}" if n_namesakes > 1 else self.function

    @property
    def file(self) -> str:
        return f"textbook/{self.module}.py"

    @property
    def test(self) -> str:
        return "test_" + self.name.replace(".", "_")

    @property
    def week(self) -> "Week":
        return next(week for week in WEEKS if self in week.exercises)


class Week(NamedTuple):
    number: int
    topic: str
    exercises: tuple[Exercise, ...]

    @property
    def stem(self) -> str:
        return f"week{self.number}_{self.topic}"

    @property
    def lesson_file(self) -> str:
        return f"lessons/{self.stem}.md"

    @property
    def test_file(self) -> str:
        return f"tests/test_{self.topic}.py"

    @property
    def script_file(self) -> str:
        return f"{self.stem}.py"

    @property
    def notebook_file(self) -> str:
        return f"notebooks/{self.stem}.ipynb"


def formula(place: str, points: int, hint: str) -> Exercise:
    module, function = place.split(".")
    return Exercise(module, function, points, hint, is_step=False)


def step(place: str, points: int, hint: str) -> Exercise:
    return formula(place, points, hint)._replace(is_step=True)


# fmt: off
WEEKS = [
    Week(1, "metrics", (
        step("metrics.confusion_matrix", 1,
             "Each firm adds 1 to one cell. As an index, True does not mean 1: convert it first."),
        formula("metrics.accuracy", 1,
                "The right predictions are on the diagonal."),
        formula("metrics.chance_agreement", 1,
                "There are two products, one for each class. Add them up."),
        formula("metrics.kappa", 1,
                "Call the two functions that you have just written."),
        formula("metrics.class_recalls", 1,
                "A class's actual firms are in its row. Return an array of two numbers."),
        formula("metrics.g_mean", 1,
                "The function before this one gives you both recalls."),
        step("metrics.roc_curve", 2,
             "Try each different score as the threshold. Firms with equal scores go together."),
        formula("metrics.area_under", 1,
                "The trapezoids have different widths, and some have no width at all."),
        formula("metrics.roc_auc", 1,
                "You have written the curve, and the area under a curve."),
    )),
    Week(2, "trees", (
        formula("cart.gini_score", 1,
                "Sum over axis 0. Then the same code works for one node and for many."),
        formula("cart.entropy_score", 1,
                "0 · log2(0) is NaN in NumPy. Replace a share of 0 before you take the logarithm."),
        formula("cart.gain", 1,
                "`score` is a function. Call it three times."),
        step("cart.best_split", 4,
             "Two loops will do: features, then thresholds. Round each gain before you compare."),
        step("cart.grow", 3,
             "Deal with the leaf first. The rows of X are the columns of `statistics`."),
        step("cart.fit", 1,
             "Define the `choose_split` that `grow` needs, inside `fit`. np.inf is a fine depth."),
        step("cart.find_leaf", 1,
             "Walk down while the node has a split. A value equal to the threshold goes left."),
        step("cart.predict_proba", 1,
             "A leaf's sums are its counts of safe and of risky training rows."),
        formula("cart.link_strength", 1,
                "A pruned branch still leaves one leaf behind."),
        step("cart.prune", 2,
             "`splits_in` lists a branch's splits. It has one more leaf than it has splits."),
    )),
    Week(3, "forest", (
        formula("forest.draw_bag", 1,
                "Draw from `rng`, and not from np.random. Look at rng.integers."),
        formula("forest.out_of_bag", 1,
                "The last row may be out of bag too. Row numbers are integers."),
        step("forest.grow_random_tree", 2,
             "Start from your `cart.fit`. The shuffle belongs inside `choose_split`."),
        step("forest.out_of_bag_kappa", 2,
             "Find the rows, let the tree vote on them, and count a confusion matrix."),
        formula("forest.kappa_weights", 1,
                "Clip first, with np.clip. The logarithm is the natural one."),
        step("forest.fit", 3,
             "Call np.random.default_rng(rng) once, before the loop. It takes a generator too."),
        formula("forest.weighted_vote", 1,
                "The trees lie along axis 1. That axis is the one that must go."),
        formula("forest.vote_shares", 1,
                "Classes come first in the support, and last in the shares."),
        step("forest.predict_proba", 1,
             "A tree votes 0 or 1. Its vote for the safe class is 1 minus that."),
    )),
    Week(4, "boosting", (
        formula("logistic.sigmoid", 1,
                "Overflow to infinity gives the right answer here. np.errstate can silence it."),
        formula("logistic.logistic_gradients", 1,
                "Turn the margin into a probability first. Return g, then h."),
        formula("boosting.leaf_weight", 1,
                "The step goes against G."),
        formula("boosting.structure_score", 1,
                "Put the best step into the parabola, and change the sign."),
        step("boosting.grow_tree", 2,
             "Start from your `cart.fit`. Define a `score` of the sums, and a `choose_split`."),
        step("boosting.tree_output", 1,
             "A leaf does not hold its weight. It holds the sums G and H."),
        formula("boosting.boosting_step", 1,
                "Make a new array: += would change the caller's margins."),
        step("boosting.fit", 3,
             "g and h depend on the margins, so they change in every round."),
        step("boosting.predict_margin", 1,
             "Repeat what `fit` did to the margins, with the trees that it kept."),
        formula("boosting.squared_gradients", 1,
                "g is the derivative, so it is minus the residual. h is an array too."),
        formula("boosting.soft_threshold", 1,
                "G is an array: np.maximum compares element by element, and np.max does not."),
        formula("softmax.softmax", 1,
                "Classes lie along axis 0. Each firm has its own largest margin."),
        formula("softmax.softmax_gradients", 1,
                "y holds a 0 or 1 for every class and firm, so it has the shape of p."),
    )),
    Week(5, "pca", (
        formula("scaling.standardise", 1,
                "Nothing is learned from X. Every statistic comes from `train`."),
        formula("pca.scatter_matrix", 1,
                "The result has a row and a column for each column of X."),
        formula("pca.covariance", 1,
                "n is the number of rows. One column still gives a matrix, of shape (1, 1)."),
        formula("pca.principal_axes", 1,
                "Turn the eigenvector columns into rows. Then reverse the order of both results."),
        formula("pca.components_for", 1,
                "np.cumsum gives the share so far. The answer is a count, and not an index."),
        step("pca.fit", 2,
             "Eigenvalues are variances, and not yet shares. `stable_signs` is ready for you."),
        step("pca.transform", 2,
             "The mean is the model's. Check the shapes: (rows, columns) · (columns, components)."),
        formula("pca.inverse_transform", 1,
                "Undo the two steps of `transform`, the last one first."),
    )),
    Week(6, "sampling", (
        formula("smote.squared_distances", 1,
                "One number for each row, and no square root. NumPy repeats a single row for you."),
        step("smote.nearest_others", 2,
             'A copy of a row can be its neighbour. kind="stable" keeps a sort\'s ties in order.'),
        formula("smote.apportion", 1,
                "Round down, count what is left over, and sort the remainders. Return integers."),
        formula("smote.draw_seeds", 1,
                "After the shuffle, each count still belongs to its own seed. Look at np.repeat."),
        formula("smote.interpolate", 1,
                "`steps` has one number for each row. It must become a column."),
        step("smote.make_rows", 3,
             "Find neighbours in `points`, but make rows from X. Each new row draws for itself."),
        step("smote.resample", 3,
             "Either class may be the rare one. Standardise all the rows, then take the rare."),
        formula("smote.distance_sums", 1,
                "A point's distance to itself is 0, so it may stay in the sum."),
        formula("smote.seed_table", 1,
                "Return a SeedTable of all four columns. Deal with equal D before you divide."),
        formula("random_balance.allowed_sizes", 1,
                "List every size from 2 to n_rows - 2, both included. Then filter the list."),
        step("random_balance.resample", 2,
             "The class that grows need not be the rare one. `smote.make_rows` makes its rows."),
    )),
    Week(7, "grey", (
        formula("grey.min_max", 1,
                "Each column has its own extremes. np.where chooses between the two numerators."),
        formula("grey.grey_coefficients", 1,
                "No axis this time: the extremes are those of the whole table."),
        formula("grey.grey_grades", 1,
                "np.average takes an axis and weights. The indicators' grades come first."),
        step("grey.analyse", 1,
             "Δ = |reference - z|. The reference has a value for each row, so make it a column."),
        formula("scaling.ranks", 1,
                "For each cell, count the training values below it, and those equal to it."),
        step("grey.follow_label", 1,
             "Build z and the two sets of weights, and hand them to `analyse`."),
        formula("grey.select", 1,
                "Sort twice: by grade to choose the columns, then by column number."),
    )),
    Week(8, "papers", (
        step("validation.stratified_folds", 2,
             "Shuffle each class's rows, and deal them out like cards."),
        step("validation.folds_by_firm", 1,
             "Give each firm one label, deal out the firms, and look up each row's firm."),
        step("validation.cross_validate", 2,
             "Write each fold's risks back into that fold's own rows. Risks are floats."),
        formula("validation.mean_auc", 1,
                "One AUC for each fold, and then their plain mean."),
        step("papers.weighted_smote_forest", 1,
             "`forest.fit` already has a parameter for a resampler."),
        step("papers.pca_smote_forest", 2,
             "The test rows get the training rows' scale and axes. SMOTE takes `points`."),
        step("papers.balanced_grey_boosting", 2,
             "Three stages, in the docstring's order. The test rows lose the same columns."),
    )),
]
# fmt: on

TOPICS = [week.topic for week in WEEKS]
EXERCISES = [exercise for week in WEEKS for exercise in week.exercises]
BY_NAME = {exercise.name: exercise for exercise in EXERCISES}
TIME_LIMIT = 5.0  # seconds for each exercise


def weeks_of(topics: Collection[str]) -> list[Week]:
    return [week for week in WEEKS if week.topic in topics]


def exercises_of(topics: Collection[str]) -> list[Exercise]:
    return [exercise for week in weeks_of(topics) for exercise in week.exercises]


def find_exercise(name: str) -> Exercise:
    """The exercise called `name`, such as "kappa" or "metrics.kappa"."""
    for exercise in EXERCISES:
        if name in (exercise.name, f"{exercise.module}.{exercise.function}"):
            return exercise
    similar = [known for known in BY_NAME if name in known] or get_close_matches(name, BY_NAME)
    advice = f"did you mean {' or '.join(similar)}?" if similar else "the lessons list them"
    raise ValueError(f"there is no exercise {name}; {advice}")
