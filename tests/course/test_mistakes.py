"""A typical mistake, planted in the real source, must fail the test that the student can see."""

import pytest

from minirisk.course.checking import check
from minirisk.course.syllabus import BY_NAME

# (exercise, mistake): (a piece of the real body, what a student might write instead)
MISTAKES = {
    ("accuracy", "sums over the whole stack"): (", axis=(-2, -1)", ""),
    ("chance_agreement", "eq. 11 as printed"): (
        "(actual * predicted).sum(",
        "(actual * predicted).prod(",
    ),
    ("chance_agreement", "n not squared"): (" ** 2", ""),
    ("kappa", "flipped sign"): ("1 - chance", "1 + chance"),
    ("g_mean", "always a square root"): ("recalls.shape[-1]", "2"),
    ("auc", "forgotten ½"): (" / 2", ""),
    ("auc", "rectangles"): ("y[:-1] + y[1:]", "2 * y[1:]"),
    ("gini_score", "n squared"): ("counts.sum(axis=0)", "counts.sum(axis=0) ** 2"),
    ("entropy_score", "natural logarithm"): ("np.log2", "np.log"),
    ("entropy_score", "log of 0"): ("1e-300", "0"),
    ("gain", "forgotten parent"): (" - score(left + right)", ""),
    ("best_split", "the last of equals"): ("max(", "(lambda s, **k: max([*s][::-1], **k))("),
    ("best_split", "the lowest gain"): ("max(", "min("),
    ("best_split", "always Gini"): ("criterion.score", "lambda c: (c * c).sum() / c.sum()"),
    ("grow", "depth never spent"): ("max_depth - 1", "max_depth"),
    ("grow", "min_leaf not handed on"): ("- 1, min_leaf)", "- 1)"),
    ("link_strength", "counts every leaf"): (" - 1", ""),
    ("bag_counts", "last firm never drawn"): (", minlength=len(draws)", ""),
    ("bag_counts", "ignores firms"): ("[groups]", ""),
    ("vote_shares", "wrong axis"): ("axis=0", "axis=1, keepdims=True"),
    ("kappa_weights", "eq. 13 as printed"): ("logit(", "(lambda p: np.log(p / p))("),
    ("kappa_weights", "negative weights"): ("0.0", "-MAX_KAPPA"),
    ("weighted_vote", "ignores the weights"): ("weights)", "weights**0)"),
    ("squared_gradients", "flipped sign"): ("margin - y", "y - margin"),
    ("logistic_gradients", "flipped sign"): ("p - y", "y - p"),
    ("logistic_gradients", "no sigmoid"): ("sigmoid(margin)", "margin"),
    ("softmax_gradients", "forgotten 2"): ("2 * ", ""),
    ("leaf_weight", "flipped sign"): ("-G", "G"),
    ("leaf_weight", "forgotten λ"): (" + reg_lambda", ""),
    ("structure_score", "forgotten ½"): ("0.5 * ", ""),
    ("structure_score", "forgotten λ"): (" + reg_lambda", ""),
    ("soft_threshold", "passes 0"): (", 0.0)", ", -np.inf)"),
    ("boosting_step", "forgotten rate"): ("learning_rate * ", ""),
    ("boosting_step", "in place"): ("margin + ", "margin.__iadd__"),
    ("covariance", "no centring"): (" - mean", ""),
    ("covariance", "divides by n"): ("len(X) - 1", "len(X)"),
    ("principal_axes", "axes in columns"): ("axes.T[::-1]", "axes[:, ::-1]"),
    ("principal_axes", "smallest first"): ("variances[::-1]", "variances"),
    ("squared_distances", "takes the root"): ("difference)", "difference) ** 0.5"),
    ("nearest_others", "its own neighbour"): ("found[~dropped]", "found[:, :k]"),
    ("nearest_others", "drops the first"): ("found[~dropped]", "found[:, 1:]"),
    ("interpolate", "eq. 6 as printed"): ("(partners - seeds)", "abs(seeds - partners)"),
    ("interpolate", "a u for each column"): ("[:, None]", ""),
    ("seed_table", "eq. 3 as printed, with no guard"): ("spread <= 1e-6 * D.max()", "False"),
    ("seed_table", "eq. 5 as printed"): ("RND.sum()", "ND.sum()"),
    ("apportion", "step 2 as printed, rounding down"): ("+= 1", "+= 0"),
    ("apportion", "smallest remainders"): ("counts - weights * total", "weights * total - counts"),
    ("allowed_sizes", "not strictly under"): ("< tolerance", "<= tolerance"),
    ("min_max", "costs as benefits"): ("high - X", "X - low"),
    ("grey_coefficients", "extremes by column"): ("differences.max()", "differences.max(axis=0)"),
    ("grey_coefficients", "forgotten ρ"): ("rho * ", ""),
    ("grey_grades", "weights not scaled"): (" / row_weights.sum()", ""),
}  # fmt: skip

# Qu & Ji's other misprints fall outside the exercises: (file, real, misprinted, topic, test).
OTHER_MISPRINTS = {
    "eq. 2: one D_i for every j": (
        "neighbors.py",
        "    return sums\n",
        "    return len(points) * np.linalg.norm(points, axis=1)\n",
        "sampling",
        "test_distance_sums",
    ),
    "step 2: partners without replacement": (
        "sampling/smote.py",
        "rng.integers(k, size=len(seed_of))",
        "np.concatenate([rng.choice(k, n, replace=False) for n in counts])",
        "sampling",
        "test_partners_are_drawn_with_replacement",
    ),
    "eq. 14: the other class's recall": (
        "metrics/confusion.py",
        "class_recalls(matrix)[..., 1]",
        "class_recalls(matrix)[..., 0]",
        "metrics",
        "test_recall_specificity_and_precision",
    ),
}


def test_every_exercise_has_a_planted_mistake():
    assert {name for name, _ in MISTAKES} == set(BY_NAME)


@pytest.mark.parametrize("name, mistake", MISTAKES)
def test_a_planted_mistake_is_caught(name, mistake, submission, tmp_path):
    real, wrong = MISTAKES[name, mistake]
    assert submission.solution(name).count(real) == 1, "the source has changed: plant it afresh"
    body = submission.solution(name).replace(real, wrong)
    submission(tmp_path).only_file_of(name).write(name, body)
    problem = check(tmp_path, BY_NAME[name])
    verdicts = "wrong answer in test_", "RuntimeWarning", "IndexError"
    assert problem.startswith("changes its arguments" if mistake == "in place" else verdicts)


@pytest.mark.parametrize("misprint", OTHER_MISPRINTS)
def test_a_misprint_outside_the_exercises_is_caught(misprint, student):
    file, real, wrong, topic, test = OTHER_MISPRINTS[misprint]
    student.solve(*BY_NAME).edit(f"minirisk/{file}", real, wrong)
    with student.imported() as load:
        run = load(f"tests/by_hand/test_{topic}.py")[test]
        with pytest.raises((AssertionError, ValueError), match="^$|larger sample"):
            run()


# Right in the visible test, and afterwards stuck on the last answer given there.
MEMORISED = """
import traceback
_solve, _seen = {name}, []
def {name}(*args, **kwargs):
    if any(frame.f_code.co_name == "{test}" for frame, _ in traceback.walk_stack(None)):
        _seen.append(_solve(*args, **kwargs))
    return _seen[-1]
"""


@pytest.mark.parametrize("name", BY_NAME)
def test_knowing_only_the_visible_answers_is_caught(name, submission, tmp_path):
    exercise = BY_NAME[name]
    cheat = MEMORISED.format(name=name, test=exercise.test)
    submission(tmp_path).only_file_of(name).append(exercise.file, cheat)
    assert check(tmp_path, exercise).startswith("wrong answer in a random case")


def test_writing_into_an_argument_is_caught(submission, tmp_path):
    student = submission(tmp_path).only_file_of("link_strength")
    student.write("link_strength", "    n_leaves -= 1\n    return cost_saved / n_leaves")
    assert check(tmp_path, BY_NAME["link_strength"]).startswith("changes its arguments")


def test_a_changed_argument_is_named_before_it_spoils_the_tests_next_case(submission, tmp_path):
    student = submission(tmp_path).only_file_of("covariance")
    student.write("covariance", "    X -= mean\n    return X.T @ X / (len(X) - 1)")
    assert check(tmp_path, BY_NAME["covariance"]).startswith("changes its arguments")


def test_an_argument_changed_only_in_a_random_case_is_caught(submission, tmp_path):
    body = "    alpha = cost_saved / (n_leaves - 1)\n    if len(n_leaves) > 9: n_leaves += 1"
    student = submission(tmp_path).only_file_of("link_strength")
    student.write("link_strength", body + "\n    return alpha")
    assert check(tmp_path, BY_NAME["link_strength"]).startswith("in a random case, changes its")
