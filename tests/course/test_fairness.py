"""Any answer that fits the docstring passes, and a wrong one fails with the right diagnosis."""

import sys
import warnings
from pathlib import Path

import pytest

from minirisk.course import materials
from minirisk.course.answers import isolated
from minirisk.course.cases import MAKERS
from minirisk.course.chance import JUDGES
from minirisk.course.mistakes import MISTAKES, mistakes_of, version
from minirisk.course.statements import file_source
from minirisk.course.syllabus import BY_NAME, EXERCISES
from minirisk.course.worker import verdict

OTHER_ANSWERS = Path(__file__).with_name("other_answers.py").read_text("utf-8")
OTHER_ANSWERS = OTHER_ANSWERS.replace("minirisk.textbook", "textbook")


def problem_with(name, body):
    exercise = BY_NAME[name]
    return verdict(exercise, [file_source(exercise.file, materials.solution(exercise).head + body)])


def planted(name, right, wrong):
    body = materials.solution(BY_NAME[name]).body
    assert right in body, "the textbook has changed: plant this mistake afresh"
    return problem_with(name, body.replace(right, wrong))


def other_answer(name, right="", wrong=""):
    """The verdict on the second answer, perhaps with a mistake in it."""
    exercise = BY_NAME[name]
    text = OTHER_ANSWERS.replace(f"{name.replace('.', '_')}(", f"{exercise.function}(")
    assert right in text
    return verdict(exercise, [file_source(exercise.file, text.replace(right, wrong))])


def test_each_exercise_has_cases_or_a_judge_and_can_be_diagnosed():
    assert sorted([*MAKERS, *JUDGES]) == sorted(BY_NAME)
    assert {*MISTAKES, *(name for name, *_ in RANDOM_MISTAKES)} == set(BY_NAME)


@pytest.mark.parametrize("name", BY_NAME)
def test_a_differently_written_answer_passes(name):
    assert other_answer(name) == ""


@pytest.mark.parametrize("name", list(JUDGES)[:9])
def test_a_right_answer_passes_whichever_numbers_it_draws(name):
    body = materials.solution(BY_NAME[name]).body
    skip = "    rng = np.random.default_rng(rng)\n    rng.random(7)\n"
    assert problem_with(name, skip + body) == ""


@pytest.mark.parametrize("name", MISTAKES)
def test_each_known_mistake_gets_its_own_diagnosis(name):
    for right, wrong, diagnosis in mistakes_of(BY_NAME[name]):
        heading, case = planted(name, right, wrong).split("\nfor\n")
        assert heading.partition("\n")[0] == diagnosis
        assert max(map(len, case.split("\n"))) < 200


@pytest.mark.parametrize("name", MAKERS)
def test_an_error_in_every_case_is_no_known_mistake(name):
    assert problem_with(name, "    raise ValueError('no')").startswith("ValueError in ")


@pytest.mark.parametrize("name", MAKERS)
def test_each_known_mistake_also_fails_the_test_that_the_student_has(name):
    exercise = BY_NAME[name]
    code = compile(materials.tests_of(exercise.week), "tests", "exec")
    for mistake in mistakes_of(exercise):
        with (
            isolated(exercise, version(exercise, mistake)),
            warnings.catch_warnings(action="ignore"),
        ):
            exec(code, tests := {})
            with pytest.raises((AssertionError, AttributeError, ValueError, TypeError, Warning)):
                tests[exercise.test]()
                pytest.fail(f"not caught: {mistake.diagnosis}")


# A diagnosis goes by results, so it must also fit code that looks nothing like the solution.
@pytest.mark.parametrize(
    "name, right, wrong, diagnosis",
    [
        ("entropy_score", "math.log2", "math.log", "this uses ln, but should use log2"),
        (
            "gini_score",
            "(safe**2 + risky**2) / (safe + risky)",
            "2 * safe * risky / (safe + risky) ** 2",
            "this is the impurity",
        ),
        ("leaf_weight", "-H - reg_lambda", "H + reg_lambda", "the sign is flipped"),
        ("structure_score", "reg_lambda) / 2", "reg_lambda)", "the result is twice"),
        ("accuracy", "return np.trace", "np.trace", "returns None: is `return` missing?"),
        ("accuracy", "return np.trace", "return 100 * np.trace", "the result is a percentage"),
        (
            "accuracy",
            "np.trace(matrix) / matrix.sum()",
            "round(np.trace(matrix) / matrix.sum(), 3)",
            "the result is close",
        ),
        (
            "confusion_matrix",
            "(y == a) & (predicted == p)",
            "(y == p) & (predicted == a)",
            "rows and columns",
        ),
        ("roc_curve", "zip(*points.values())]", "zip(*points.values())][::-1]", "the two results"),
        ("best_split", "cart.midpoint(low, high)", "low", "the threshold is one of the values"),
        ("best_split", "cart.midpoint(low, high)", "(low + high) / 2", "(a + b) / 2 can round up"),
        (
            "best_split",
            "> best.gain + 1e-9",
            ">= best.gain - 1e-9",
            "of equal gains the last split",
        ),
        ("standardise", "if np.ptp(t) else", "or", "rounding can leave a constant column"),
        ("standardise", "x - t.mean()", "x - x.mean()", "this subtracts X's own mean"),
        ("out_of_bag", "set(bag)), dtype=int", "set(bag))", "an empty result must be of integers"),
        ("allowed_sizes", "tolerance], dtype=int", "tolerance]", "an empty result must be of"),
        (
            "draw_seeds",
            "range(count)), int",
            "range(count))",
            "the result should be of integers, e",
        ),
        ("interpolate", ".reshape(seeds.shape)", "", "with no rows, the result must still"),
        ("make_rows", ".reshape(n_new, X.shape[1])", "", "the result should have the shape (0, 3)"),
        (
            "components_for",
            "1, len(shares)) if sum(shares[:n])",
            "len(shares)) if sum(shares[: n + 1])",
            "this is one too few",
        ),
        (
            "analyse",
            "np.array([abs(row - target) for row, target in zip(z, reference)])",
            "abs(z - reference)",
            "the reference has a value for each row",
        ),
        (
            "random_balance.resample",
            "rng.permutation(rows)[:size]",
            "rng.choice(rows, size) if size < len(rows) else rows",
            "a real row is kept twice",
        ),
        ("best_split", "best.gain + 1e-9", "best.gain", "gains that are equal to 9 decimals"),
        ("best_split", "cart.Split(feature", "(feature", "the result should be a Split"),
        ("find_leaf", "] > node.split", "] >= node.split", "a value equal to the threshold"),
        (
            "boosting.fit",
            "boosting.predict_margin(model, X)",
            "np.zeros(len(y))",
            "every round has the same",
        ),
        (
            "distance_sums",
            "np.array([sum(math.dist",
            "([sum(math.dist",
            "the result should be a NumPy array",
        ),
        (
            "apportion",
            "np.array(counts)",
            "np.array(counts) * 1.0",
            "the result should be of integers",
        ),
        (
            "softmax",
            "math.exp(m - np.logaddexp.reduce(f))",
            "np.exp(m) / np.exp(f).sum()",
            "e^800 overflows",
        ),
        ("sigmoid", "0.5 + 0.5 * math.tanh(m / 2)", "1 / (1 + np.exp(-m))", "RuntimeWarning"),
        (
            "boosting_step",
            "np.array([m + o * learning_rate for m, o in zip(margin, output)])",
            "margin.__iadd__(output * learning_rate)",
            "changes its argument margin",
        ),
        # These do not use the textbook's random steps, so only their behaviour gives them away.
        (
            "weighted_smote_forest",
            "smote.weighted_resample(X_train[rows], y_train[rows], rng)",
            "X_train[rows], 1 - y_train[rows]",
            "the votes are equal",
        ),
        (
            "pca_smote_forest",
            "X_test]), X_train)",
            "X_test]), np.vstack([X_train, X_test]))",
            "a test row's risk depends",
        ),
        ("balanced_grey_boosting", "rng, 0.05)", "rng)", "over many seeds, the risks differ"),
    ],
)
def test_a_mistake_in_other_code_is_diagnosed(name, right, wrong, diagnosis):
    assert other_answer(name, right, wrong).startswith(diagnosis)


def test_two_mistakes_at_once_are_both_named():
    body = "    sd = train.std(axis=0)\n    sd[sd == 0] = 1\n    return (X - X.mean(axis=0)) / sd"
    first = problem_with("standardise", body).partition("\n")[0]
    assert "its max equals its min" in first and "X's own mean" in first


RANDOM_MISTAKES = [
    (
        "draw_bag",
        "rng.integers(n_rows, size=n_rows)",
        "rng.permutation(n_rows)",
        "no row is ever repeated",
    ),
    ("draw_bag", "integers(n_rows,", "integers(n_rows - 1,", "the last row is never drawn"),
    ("draw_bag", "integers(n_rows,", "integers(1, n_rows,", "the first row is never drawn"),
    ("draw_bag", "size=n_rows)", "size=(2, n_rows)).min(axis=0)", "is not drawn as often"),
    (
        "draw_bag",
        "rng.integers(n_rows,",
        "rng.integers(n_rows + 1,",
        "row numbers must be from 0 to 3",
    ),
    ("draw_bag", "rng.integers", "np.random.randint", "the same seed gives different results"),
    ("draw_bag", "rng.integers", "np.random.default_rng(0).integers", "every seed gives the same"),
    ("draw_bag", "return ", "", "returns None"),
    ("grow_random_tree", "features[:n_candidates]", "features", "the same one came"),
    ("grow_random_tree", "n_candidates", "1", "cannot be the best of"),
    (
        "grow_random_tree",
        "features[:n_candidates]",
        "features[: 2 * n_candidates - 1]",
        "the best one won",
    ),
    (
        "grow_random_tree",
        "rng.permutation(X.shape[1])",
        "rng.integers(X.shape[1], size=99)",
        "different candidates",
    ),
    ("grow_random_tree", "if split is None", "if False", "a node that could split is a leaf"),
    ("grow_random_tree", "cart.is_pure(statistics)", "False", "a pure node is split"),
    ("grow_random_tree", "np.inf", "3", "There is no depth limit"),
    ("grow_random_tree", "gini_score", "entropy_score", "not the best Gini split"),
    (
        "grow_random_tree",
        ") -> cart.Split | None:\n        if cart.is_pure(statistics):\n            return None\n"
        "        features = rng.permutation(X.shape[1])",
        ", features=rng.permutation(X.shape[1])):\n"
        "        if cart.is_pure(statistics):\n            return None",
        "drawn once for the tree",
    ),
    ("forest.fit", "X[bag], y[bag]", "X, y", "did not grow on its own bag"),
    (
        "forest.fit",
        "draw_bag(len(y), rng)",
        "draw_bag(len(y), np.random.default_rng(1))",
        "every bag is the same",
    ),
    ("forest.fit", "default_rng(rng)", "default_rng()", "the same seed gives different results"),
    ("forest.fit", "int(np.sqrt(X.shape[1]))", "X.shape[1]", "should draw 1 of 3 features"),
    (
        "forest.fit",
        "int(np.sqrt(X.shape[1]))",
        "round(np.sqrt(X.shape[1]))",
        "should draw 1 of 3 features",
    ),
    ("forest.fit", "int(np.sqrt(X.shape[1]))", "X.shape[1] // 2", "should draw 2 of 8 features"),
    ("forest.fit", "tree, X, y, bag", "tree, X_bag, y_bag, bag", "the kappas are not"),
    ("forest.fit", "kappa_weights(np", "(np", "`kappa_weights` of the kappas"),
    ("forest.fit", "not weighted or ", "", "with weighted=False"),
    ("forest.fit", " or weights.sum() == 0", "", "they should all be 1"),
    ("forest.fit", "np.unique(bag)", "bag", "each of the bag's rows once"),
    ("forest.fit", "resample is None", "True", "once for each bag"),
    ("draw_seeds", "rng.permutation(", "np.arange(", "chance should settle equal remainders"),
    ("draw_seeds", "weights[order]", "weights", "as `apportion` says"),
    (
        "draw_seeds",
        "np.repeat(order, counts)",
        "rng.choice(len(weights), n_new, p=weights)",
        "as `apportion` says",
    ),
    ("make_rows", "nearest_others(points", "nearest_others(X", "nearest rows in `points`"),
    ("make_rows", "rng.integers(k, size=n_new)", "0", "not drawn fairly"),
    (
        "make_rows",
        "rng.integers(k, size=n_new)",
        "rng.integers(k, size=len(X))[seeds]",
        "not drawn fairly",
    ),
    ("make_rows", "min(k, len(X) - 1)", "min(k, len(X))", "is a row its own partner?"),
    ("make_rows", "rng.random(n_new)", "np.full(n_new, rng.random())", "the same step u"),
    ("make_rows", "rng.random(n_new)", "rng.random(n_new) / 2", "u is not uniform"),
    ("make_rows", "rng.random(n_new)", "rng.normal(size=n_new)", "beyond its seed or partner"),
    (
        "make_rows",
        "interpolate(X[seeds], X[partners], steps)",
        "X[seeds] + rng.random((n_new, X.shape[1])) * (X[partners] - X[seeds])",
        "all its columns share one u",
    ),
    (
        "make_rows",
        "draw_seeds(weights, n_new, rng)",
        "rng.choice(len(X), n_new, p=weights)",
        "use `draw_seeds`",
    ),
    ("smote.resample", "counts.argmin()", "1", "the rare class's label, which here is 0"),
    (
        "smote.resample",
        "counts.max() - counts.min()",
        "counts.max()",
        "should have the shape (6, 3)",
    ),
    ("smote.resample", "[X, new_rows]", "[new_rows, X]", "the real rows should come first"),
    ("smote.resample", "standardise(X, X)", "X", "standardised over all its rows"),
    (
        "smote.resample",
        "standardise(X, X)",
        "standardise(X, X[in_class])",
        "standardised over all its rows",
    ),
    ("smote.resample", "points is None", "True", "nearest rows in `points`"),
    ("smote.resample", "n_new, k,", "n_new, 5,", "its seed's 1 nearest"),
    ("smote.resample", "seed_weights(", "equal_weights(", "`seed_weights` is not used"),
    (
        "smote.resample",
        "np.full(n_new, rare_class)",
        "np.ones(n_new) * rare_class",
        "the new y should be of integers",
    ),
    ("random_balance.resample", ", replace=False", "", "the dropped rows with replace=False"),
    ("random_balance.resample", "tolerance, rng", "1.0, rng", "not within the tolerance"),
    ("random_balance.resample", "tolerance, rng", "0.05, rng", "the sizes are not fair"),
    (
        "random_balance.resample",
        "rng.choice(np.flatnonzero(~grows), n_changed, replace=False)",
        "np.flatnonzero(~grows)[:n_changed]",
        "the dropped rows should be random",
    ),
    (
        "random_balance.resample",
        "np.setdiff1d(np.arange(len(y)), dropped)",
        "rng.permutation(np.setdiff1d(np.arange(len(y)), dropped))",
        "in their order",
    ),
    ("random_balance.resample", "standardise(X, X)", "X", "standardised over all its rows"),
    (
        "stratified_folds",
        'shuffled[np.argsort(y[shuffled], kind="stable")]',
        "shuffled",
        "may differ by at most 1",
    ),
    ("stratified_folds", "rng.permutation(", "np.arange(", "always share a fold"),
    ("stratified_folds", "% n_folds", "% n_folds + 1", "folds are numbered from 0"),
    (
        "folds_by_firm",
        "firm_folds[firms]",
        "stratified_folds(y, n_folds, rng)",
        "the rows of one firm",
    ),
    ("folds_by_firm", "[firms[y == 1]] = 1", "[firms] = y", "one risky row makes a firm risky"),
    ("folds_by_firm", "n_folds, rng", "n_folds", "the same seed gives different results"),
    ("weighted_smote_forest", "n_trees, rng", "n_trees", "the same seed gives different results"),
]


@pytest.mark.parametrize("name, right, wrong, diagnosis", RANDOM_MISTAKES, ids=lambda s: s[:24])
def test_a_mistake_in_a_random_exercise_is_diagnosed(name, right, wrong, diagnosis):
    lines = planted(name, right, wrong).split("\n")
    assert diagnosis in lines[0]
    assert max(map(len, lines)) < 200 and len(lines) < 40


@pytest.mark.parametrize("name", BY_NAME)
def test_a_result_of_any_kind_gets_a_verdict(name):
    for result in ["'text'", "(np.ones(2), np.ones((0, 3)))", "np.array([[None]])", "{}, 1, [2]"]:
        assert "\nreturned " in problem_with(name, f"    return {result}")


def test_the_smallest_failing_case_is_shown():
    body = "    return np.trapezoid(y, x) if len(x) < 3 else -1.0"
    first, _, x, y, expected, returned = problem_with("area_under", body).split("\n")
    assert first == "the result is wrong" and returned == "returned -1.0"
    assert x.startswith("    x = np.array([") and x.count(",") == y.count(",") == 2
    assert expected.startswith("expected ")


def test_numbers_that_rounding_would_merge_are_shown_in_full():
    problem = other_answer("best_split", "cart.midpoint(low, high)", "(low + high) / 2")
    assert "X = np.array([[0.3], [0.30000000000000004]])" in problem
    assert "threshold=0.3," in problem and "threshold=0.30000000000000004," in problem


def test_long_values_are_shown_in_short():
    problem = planted("pca_smote_forest", "weighted=False", "weighted=True")
    assert "\n    X_train = <an array of shape (40, 6): " in problem
    problem = planted("prune", "splits_in(branch)", "[node.split]")
    assert "\n    node = a tree, " in problem and ", a leaf\n" in problem and "..." not in problem
    problem = planted("boosting.fit", "reg_lambda, gamma)", "reg_lambda, 0.0)")
    assert "<a list of length" in problem and "\nwhere result.trees[" in problem


def test_knowing_only_the_visible_answers_is_not_enough():
    assert problem_with("accuracy", "    return 0.7").startswith("the result is wrong")


def test_an_error_names_its_line_and_a_wrong_call():
    problem = problem_with("roc_auc", "    return area_under([0, 1], [0, 1])")
    assert problem.startswith("TypeError in roc_auc, line 6, in its call of area_under")


@pytest.mark.parametrize(
    "body",
    [
        "from minirisk.textbook.metrics import kappa as theirs; return theirs(matrix)",
        "import minirisk; return minirisk.metrics.kappa(matrix)",
        "import importlib; return importlib.import_module('minirisk.metrics').kappa(matrix)",
        "import sklearn.metrics; return sklearn.metrics.cohen_kappa_score([0], [0])",
    ],
)
def test_calling_a_library_earns_nothing(body):
    assert problem_with("kappa", f"    {body}").startswith("calls the installed")


@pytest.mark.parametrize(
    "text",
    [
        "from minirisk.textbook.metrics import kappa",
        "from minirisk.textbook.metrics import *",
        "from .metrics import kappa",
        "from . import metrics\ndef kappa(matrix): return metrics.kappa(matrix)",
        "import sys\nkappa = sys.modules['minirisk.textbook.metrics'].kappa",
    ],
)
def test_importing_the_answer_earns_nothing(text):
    problem = verdict(BY_NAME["kappa"], [file_source("metrics.py", text)])
    assert problem.startswith(("calls the", "RecursionError", "KeyError", "metrics.py does not"))


def test_a_check_leaves_the_library_as_it_was():
    import minirisk.textbook as textbook

    before = [getattr(getattr(textbook, e.module), e.function) for e in EXERCISES]
    problem_with("sigmoid", "    import minirisk.nothing; raise SystemExit")
    assert before == [getattr(getattr(textbook, e.module), e.function) for e in EXERCISES]
    assert textbook.boosting.sigmoid is textbook.logistic.sigmoid
    assert sys.modules["minirisk.textbook"] is textbook and "minirisk.nothing" not in sys.modules
