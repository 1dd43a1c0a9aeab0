"""Known mistakes. If an answer gives the same results as one of them in every case, we name it.

A mistake is a change to the solution's body: (right code, wrong code, what to tell the student).
Two mistakes are also tried together, in the order of their list.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minirisk import textbook
from minirisk.course.materials import solution
from minirisk.course.results import difference
from minirisk.course.syllabus import Exercise


class Mistake(NamedTuple):
    right: str
    wrong: str
    diagnosis: str


def mistakes_of(exercise: Exercise) -> list[Mistake]:
    return [Mistake(*mistake) for mistake in MISTAKES.get(exercise.name, [])]


def version(exercise: Exercise, *mistakes: Mistake) -> Callable:
    """A separate copy of the solution, with these mistakes in it."""
    _, head, body, _ = solution(exercise)
    for mistake in mistakes:
        body = body.replace(mistake.right, mistake.wrong)
    namespace = dict(vars(getattr(textbook, exercise.module)))
    exec(head + body, namespace)
    return namespace[exercise.function]


def general_diagnosis(results: list, expected: list) -> str:
    """A mistake that any exercise allows, if it explains the results of all the cases."""
    if all(result is None for result in results):
        return "returns None: is `return` missing?"
    for repair, diagnosis in REPAIRS:
        try:
            if not difference([repair(result) for result in results], expected):
                return diagnosis
        except Exception:  # these results do not allow that repair
            continue
    return ""


# fmt: off
REPAIRS: list[tuple[Callable, str]] = [
    (lambda result: -result, "the sign is flipped"),
    (lambda result: result.T, "rows and columns are swapped"),
    (lambda result: (result[1], result[0]), "the two results are in the wrong order"),
    (lambda result: result[::-1], "the order is reversed"),
    (lambda result: result / 2, "the result is twice what it should be: is a ½ missing?"),
    (lambda result: result / 100, "the result is a percentage, but should be a share of 1"),
    (lambda result: np.subtract(1, result), "this is 1 minus the right result"),
]

GOES_LEFT = "a value equal to the threshold must go left: use ≤, and not <"
EMPTY_FLOATS = "an empty result must be of integers too: give np.array the argument dtype=int"
NO_LAMBDA = "λ is missing from the denominator"
NO_RATE = "the learning rate is not applied"
ONE_TOO_FEW = "this is one too few: the component that takes the sum past `share` counts too"
WRONG_G = "the sign of g is flipped: g is the derivative, prediction minus y"

MISTAKES: dict[str, list[tuple[str, str, str]]] = {
    "confusion_matrix": [
        ("int(actual), int(guess)", "1 - int(actual), 1 - int(guess)",
         "the risky class comes first, but the safe class should: TN is at the top left"),
        ("+= 1", "= 1", "each cell is set to 1, but should count its firms"),
    ],
    "accuracy": [
        ("np.trace(matrix)", "matrix[1, 1]", "only TP is counted, but TN is right too"),
        (" / n", " / 1", "this is a count: divide it by the number of cases"),
    ],
    "chance_agreement": [
        ("n**2", "n", "this divides by n, but should divide by n²"),
        ("predicted_totals).sum(", "predicted_totals).prod(",
         "the two classes' products are multiplied, as the paper misprints it: add them"),
        ("matrix.sum(axis=0)", "matrix.sum(axis=1)",
         "the row totals are used twice: one factor should be the column total"),
    ],
    "kappa": [
        ("1 - chance", "1 + chance", "the sign in the denominator is flipped: it is 1 - p_e"),
        ("(accuracy(matrix) - chance)", "accuracy(matrix) - chance",
         "only p_e is divided: put brackets around ACC - p_e"),
        ("(1 - chance)", "(1 - accuracy(matrix))", "the denominator has ACC in place of p_e"),
    ],
    "class_recalls": [
        ("axis=1", "axis=0", "this divides by the column totals, which gives the precisions"),
    ],
    "g_mean": [
        (" ** (1 / len(recalls))", "", "the square root is missing"),
        ("prod(axis=0) ** (1 / len(recalls))", "mean()",
         "this is the ordinary mean of the recalls, and not the geometric one"),
        ("class_recalls(matrix)", "np.array([precision(matrix), class_recalls(matrix)[1]])",
         "this uses precision in place of specificity"),
    ],
    "roc_curve": [
        (">= threshold", "> threshold", "a score equal to the threshold is warned too: use ≥"),
        ("[0.0]", "[]", "the first point, (0, 0), is missing"),
        ("set(scores)", "scores", "equal scores must share one point"),
        (", reverse=True", "", "the threshold rises, but it should fall"),
        ("warned[y == 1].mean()", "(warned * y).mean()",
         "the true positives are divided by all the firms, but should be by the risky ones"),
    ],
    "area_under": [
        ("(y[:-1] + y[1:]) / 2", "y[1:]", "these are rectangles: use the mean of the two heights"),
        ("(y[:-1] + y[1:]) / 2", "y[:-1]", "these are rectangles: use the mean of the two heights"),
        ("x[1:] - x[:-1]", "1", "the widths are missing"),
    ],
    "roc_auc": [
        ("area_under(false_rates, true_rates)", "area_under(true_rates, false_rates)",
         "this is the area above the curve: the false-positive rate is x"),
    ],
    "gini_score": [
        ("(counts * counts).sum(axis=0) / n", "1 - (counts * counts).sum(axis=0) / n**2",
         "this is the impurity G, but the score is n·(1 - G)"),
        ("(counts * counts).sum(axis=0) / n", "n - (counts * counts).sum(axis=0) / n",
         "this is n times the impurity G, but the score is n·(1 - G)"),
        (" / n", " / n**2", "this divides by n², but should divide by n"),
        ("axis=0", "", "all the nodes are added together: sum over axis 0 only"),
        ("n = counts.sum(axis=0)", "n = counts.sum()", "each node has its own n: sum over axis 0"),
    ],
    "entropy_score": [
        ("np.log2", "np.log", "this uses ln, but should use log2"),
        ("np.log2", "np.log10", "this uses log10, but should use log2"),
        ("(counts * np", "-(shares * np", "this is the entropy, but the score is -n times it"),
        ("(counts * np", "(shares * np", "the logarithms are weighted by shares, and not counts"),
        ("+= 1e-300", "+= 0", "a count of 0 gives NaN, but should add 0"),
    ],
    "gain": [
        (" - score(left + right)", "", "the parent's score is not subtracted"),
    ],
    "best_split": [
        ("midpoint(values[cut], values[cut + 1])", "values[cut]",
         "the threshold is one of the values, but should be halfway to the next"),
        ("midpoint(values[cut], values[cut + 1])", "(values[cut] + values[cut + 1]) / 2",
         "(a + b) / 2 can round up to b, and then every row goes left: use `midpoint`"),
        ("> best.gain:\n            cut = cuts[gains.argmax()]",
         ">= best.gain:\n            cut = cuts[::-1][gains[::-1].argmax()]",
         "of equal gains the last split wins, but the first should: compare with >, and not >="),
        ("gains.max() > best.gain", "gains.max() >= best.gain",
         "of equal gains the last feature wins, but the first should: compare with >"),
        ("gains.argmax()", "len(gains) - 1 - gains[::-1].argmax()",
         "of equal gains the highest threshold wins, but the lowest should: compare with >"),
        (".round(9)", "", "gains that are equal to 9 decimals are a tie: round before comparing"),
        ("if best is None or gains.max() > best.gain",
         "if gains.max() > (best.gain if best else 0)",
         "a split that gains 0 is a split too: start from no best split, and not from 0"),
        ("in features", "in range(X.shape[1])", "every column is tried, and not just `features`"),
        ("in features", "in sorted(features)", "of equal gains, the feature listed first wins"),
        ("gain(score,", "gain(gini_score,", "this always uses Gini, but should use `score`"),
        ("values[:-1] < values[1:]", "values[:-1] <= values[1:]",
         "this cuts between equal values, which no threshold can do"),
    ],
    "grow": [
        ("max_depth - 1", "max_depth", "the children must get one level less of depth"),
        ("max_depth > 0", "max_depth >= 0", "the tree is a level too deep: depth 0 is a leaf"),
        ("max_depth > 0", "max_depth > 1", "the tree is a level too shallow: depth 1 may split"),
        ("split, left, right", "split, right, left", "the two children are swapped"),
    ],
    "cart.fit": [
        ("if is_pure(statistics)", "if False", "a pure node is split, but should be a leaf"),
        ("if max_depth is None", "if not max_depth", "a max_depth of 0 is not the same as None"),
        ("np.inf if max_depth is None else max_depth", "np.inf", "`max_depth` is not used"),
        ("statistics, score,", "statistics, gini_score,", "`score` is not used"),
        ("return best_split(X, statistics, score, range(X.shape[1]))",
         "split = best_split(X, statistics, score, range(X.shape[1]))\n"
         "        return split if split and split.gain > 0 else None",
         "a node that is not pure takes its best split, even if that gains 0"),
    ],
    "find_leaf": [
        ("<=", "<", GOES_LEFT),
        ("<=", ">", "left and right are swapped"),
        ("while", "if", "this takes one step down, but should go on until it reaches a leaf"),
    ],
    "cart.predict_proba": [
        ("n_risky / (n_safe + n_risky)", "n_risky / n_safe", "these are odds, and not shares"),
        ("n_risky / (n_safe + n_risky)", "n_risky", "these are counts, and not shares"),
    ],
    "link_strength": [
        ("(n_leaves - 1)", "n_leaves", "one leaf stays after pruning, so divide by n_leaves - 1"),
        ("(n_leaves - 1)", "n_leaves - 1", "put brackets around n_leaves - 1"),
    ],
    "prune": [
        ("<= alpha", "< alpha", "a link strength equal to α is pruned too: use ≤"),
        (" / n_rows", "", "the gains are not divided by `n_rows`"),
        ("splits_in(branch)", "splits_in(node)",
         "the branch is measured before its children are pruned, but should be after"),
        ("len(splits) + 1", "len(splits) + 2", "a branch has just one more leaf than splits"),
        ("return branch", "return node", "the pruned children are dropped: build a new Node"),
        ("splits_in(branch)", "[node.split]", "all the branch's splits count, not just its top"),
    ],
    "out_of_bag": [
        ("np.setdiff1d(np.arange(n_rows), bag)",
         "np.array([*np.setdiff1d(np.arange(n_rows), bag)])", EMPTY_FLOATS),
        ("np.setdiff1d", "np.intersect1d", "these are the rows that are in the bag"),
        ("np.arange(n_rows)", "np.arange(bag.max())", "rows after the bag's highest are missed"),
    ],
    "out_of_bag_kappa": [
        ("out_of_bag(bag, len(y))", "np.arange(len(y))", "this tests on all the rows"),
        ("out_of_bag(bag, len(y))", "bag", "this tests on the rows in the bag"),
        ("len(set(y[rows])) < 2", "len(rows) == 0", "with only one class out of bag, kappa is 0"),
        ("metrics.kappa", "metrics.accuracy", "this is the accuracy, and not kappa"),
    ],
    "kappa_weights": [
        ("1 - clipped", "1 + clipped", "this is the paper's misprint: the denominator is 1 - κ"),
        ("0.0", "-MAX_KAPPA", "a negative kappa gets a negative weight: clip it to 0"),
        ("MAX_KAPPA", "1.0", "a kappa of 1 gets an infinite weight: clip it to MAX_KAPPA"),
        ("np.log(", "np.log2(", "this uses log2, but should use ln"),
        ("np.log(", "np.log10(", "this uses log10, but should use ln"),
    ],
    "weighted_vote": [
        ("weights @ votes", "votes.sum(axis=1)", "the weights are not used"),
        ("weights @ votes", "weights @ votes / weights.sum()", "the support is a sum, not a mean"),
    ],
    "vote_shares": [
        ("axis=0", "axis=1, keepdims=True", "each class adds up to 1, but each row should"),
        ("axis=0", "", "the whole table adds up to 1, but each row should"),
    ],
    "forest.predict_proba": [
        ("model.weights", "np.ones(len(model.trees))", "the trees' weights are not used"),
        ("model.weights", "model.kappas", "the votes are weighted by `kappas`, and not `weights`"),
        ("tree_votes(", "cart.predict_proba(", "each tree must vote 0 or 1: use `tree_votes`"),
        ("vote_shares(support)[:, 1]", "support[1]", "this is the support, and not yet a share"),
    ],
    "sigmoid": [
        ("-margin", "margin", "the sign of the margin is flipped: it is e^-margin"),
        ("1 / (1 + np.exp(-margin))", "np.exp(margin) / (1 + np.exp(margin))",
         "a large margin gives infinity / infinity, which is NaN"),
    ],
    "logistic_gradients": [
        ("p - y", "y - p", WRONG_G),
        ("sigmoid(margin)", "margin", "the margin is used as p: apply `sigmoid` first"),
    ],
    "leaf_weight": [
        (" + reg_lambda", "", NO_LAMBDA),
        ("(H + reg_lambda)", "H + reg_lambda", "put brackets around H + λ"),
    ],
    "structure_score": [
        (" + reg_lambda", "", NO_LAMBDA),
        ("G * G", "G", "G is not squared"),
    ],
    "grow_tree": [
        ("split.gain <= gamma", "split.gain < gamma", "a gain equal to γ is not enough to split"),
        (" or split.gain <= gamma", "", "γ is not used: a split must gain more than γ"),
        ("G, H, reg_lambda", "G, H, 0.0", "λ is not used in the score"),
    ],
    "tree_output": [
        ("leaf_weight(", "structure_score(", "this is the leaf's score, and not its weight"),
        ("H, reg_lambda", "H, 0.0", NO_LAMBDA),
    ],
    "boosting_step": [
        ("learning_rate * ", "", NO_RATE),
        ("margin + ", "margin - ", "the output is subtracted, but it has its minus sign already"),
        ("margin + ", "", "this is only the step: add it to the margin"),
    ],
    "boosting.fit": [
        ("gradients(y, margin)", "gradients(y, 0 * margin)",
         "every round has the same g and h: update the margins, and compute them again"),
        ("reg_lambda), learning_rate)", "reg_lambda), 1.0)", NO_RATE),
        ("np.zeros(len(y))", "np.full(len(y), 0.5)", "margins start at 0: only p starts at ½"),
        ("= gradients(", "= logistic_gradients(", "`gradients` is not used"),
        ("boosting_step(margin,", "boosting_step(0,", "each step must add to the earlier ones"),
        ("reg_lambda, gamma)", "reg_lambda, 0.0)", "`gamma` is not passed on"),
    ],
    "predict_margin": [
        ("model.learning_rate", "1.0", NO_RATE),
        ("boosting_step(margin,", "boosting_step(0,", "only the last tree counts: add them all up"),
        ("return margin", "return sigmoid(margin)", "these are probabilities, and not margins"),
    ],
    "squared_gradients": [
        ("margin - y", "y - margin", WRONG_G),
        ("np.ones_like(margin)", "1.0", "h must be an array, with a 1 for each row"),
    ],
    "soft_threshold": [
        ("0.0", "-np.inf", "a small G passes through 0, but should stop there"),
        ("np.sign(G) * ", "", "the sign of G is lost"),
    ],
    "softmax": [
        (" - margins.max(axis=0)", "", "e^800 overflows: subtract each firm's largest margin"),
        ("margins.max(axis=0)", "margins.max()",
         "this subtracts the largest margin of all, but each firm needs its own"),
        ("axis=0", "axis=1, keepdims=True", "this sums over the firms: classes lie along axis 0"),
    ],
    "softmax_gradients": [
        ("2 * p", "p", "the 2 is missing from h"),
        ("p - y", "y - p", WRONG_G),
    ],
    "standardise": [
        ("train.max(axis=0) == train.min(axis=0)", "train.std(axis=0) == 0",
         "rounding can leave a constant column a tiny deviation: test if its max equals its min"),
        ("train.mean(", "X.mean(", "this subtracts X's own mean, but should subtract `train`'s"),
        ("train.std(axis=0)", "train.std(axis=0, ddof=1)", "this divides by n - 1, and not by n"),
        ("train.std(", "train.var(", "this divides by the variance, and not by its root"),
        ("train", "X", "the mean and deviation must come from `train`, and not from X"),
        ("1.0", "0.0", "a constant column is divided by 0, but should be by 1"),
    ],
    "scatter_matrix": [
        ("X - mean", "X", "the mean is not subtracted"),
        ("centred.T @ centred", "centred @ centred.T", "this compares rows, and not columns"),
    ],
    "covariance": [
        ("(len(X) - 1)", "len(X)", "this divides by n, but should divide by n - 1"),
        ("(len(X) - 1)", "len(X) - 1", "put brackets around n - 1"),
    ],
    "principal_axes": [
        ("axes[::-1]", "axes[::-1].T", "the eigenvectors are in columns, but should be in rows"),
        ("[::-1]", "", "the smallest eigenvalue comes first, but the largest should"),
        ("axes[::-1]", "axes", "the eigenvalues are reversed, but their eigenvectors are not"),
        ("eigenvectors.T", "eigenvectors", "`eigh` gives its eigenvectors in columns: transpose"),
    ],
    "components_for": [
        ("<= share", "< share", "the shares must add up to more than `share`, not just equal it"),
        ("min(too_few + 1, len(shares))", "too_few + 1", "this is more components than there are"),
        ("min(too_few + 1, len(shares))", "min(too_few, len(shares) - 1)",
         "this is the last component's index, which is one less than the count"),
        ("min(too_few + 1, len(shares))", "too_few", ONE_TOO_FEW),
        ("min(too_few + 1, len(shares))", "(so_far > share).argmax()", ONE_TOO_FEW),
    ],
    "pca.fit": [
        ("stable_signs(axes[:n_components])", "axes[:n_components]",
         "some axes point the other way: use `stable_signs`"),
        ("variances / variances.sum()", "variances", "divide the variances by their sum first"),
        ("variances[:n_components]", "variances", "keep only the variances of the kept axes"),
    ],
    "transform": [
        ("(X - model.mean)", "X", "the mean is not subtracted"),
        ("model.mean", "X.mean(axis=0)", "this subtracts X's own mean, and not the model's"),
    ],
    "inverse_transform": [
        (" + model.mean", "", "the mean is not added back"),
    ],
    "squared_distances": [
        ("difference, difference)", "difference, difference) ** 0.5", "take no square root"),
        ("np.vecdot(difference, difference)", "(difference**2).sum()",
         "all the rows are added together: sum over the columns only"),
        ("np.vecdot(difference, difference)", "difference.sum(axis=1) ** 2",
         "this squares the sum, but should sum the squares"),
    ],
    "nearest_others": [
        ("distances[row] = np.inf", "pass", "a row is listed as its own neighbour"),
        ("distances[row] = np.inf", "distances[distances.argmin()] = np.inf",
         "dropping the nearest point is not enough, since that may be a copy: drop the row itself"),
        (".round(9)", "", "distances that are equal to 9 decimals are a tie: round them first"),
        ('np.argsort(distances, kind="stable")', "np.lexsort([-np.arange(len(points)), distances])",
         "of equal distances the later row wins, but the earlier should"),
    ],
    "apportion": [
        ("+= 1", "+= 0", "the rows left over are not given out"),
        ("-remainders", "remainders", "the smallest remainders win, but the largest should"),
        ("-remainders", "-weights", "the largest weights win, but the largest remainders should"),
        ('(-remainders, kind="stable")', '(remainders, kind="stable")[::-1]',
         "of equal remainders the later wins: reversing a sort reverses its ties too"),
        ("return counts", "return np.round(fair_shares).astype(int)",
         "rounding each share does not keep the total"),
    ],
    "interpolate": [
        ("seeds + steps[:, None] * (partners - seeds)",
         "np.array([*seeds + steps[:, None] * (partners - seeds)])",
         "with no rows, the result must still have the shape of `seeds`: reshape it"),
        ("steps[:, None]", "steps", "`steps` has a u for each row, so make it a column first"),
        ("(partners - seeds)", "abs(partners - seeds)",
         "this is the paper's misprint: with |partner - seed| the row leaves the line"),
        ("partners - seeds", "seeds - partners", "the step goes away from the partner"),
        ("seeds + ", "", "this is only the step: add it to the seed"),
    ],
    "distance_sums": [
        ("np.sqrt(", "(", "the distances are still squared"),
        ("point)).sum()", "point).sum())", "take the root of each distance, and not of their sum"),
    ],
    "seed_table": [
        ("RND.sum()", "ND.sum()", "this is the paper's misprint: W is RND / ΣRND"),
        ("spread <= D.max() / 1_000_000", "False", "equal D divide by 0: treat that case first"),
        ("spread <= D.max() / 1_000_000", "spread == 0", "D within a millionth count as equal"),
        ("spread <= D", "spread < D", "if every D is 0, they are equal too: use ≤"),
        ("np.abs(ND - ND.mean())", "np.abs(ND - np.median(ND))", "use the mean, not the median"),
    ],
    "allowed_sizes": [
        ("sizes[rates < tolerance]", "np.array([*sizes[rates < tolerance]])", EMPTY_FLOATS),
        ("< tolerance", "<= tolerance", "a rate equal to the tolerance is not under it"),
        ("n_rows - 1)", "n_rows - 2)", "the size n_rows - 2 is missing"),
        ("2, n_rows - 1", "1, n_rows", "each class must keep at least 2 rows"),
    ],
    "min_max": [
        ("high - X, X - low", "X - low, X - low", "`is_cost` is not used"),
        ("high - X, X - low", "X - low, high - X", "costs and benefits are swapped"),
        ("axis=0", "", "this uses the whole table's extremes, and not each column's"),
        ("1.0", "0.0", "a constant column gives 0 / 0, but should be 0"),
    ],
    "grey_coefficients": [
        ("rho * ", "", "ρ is not used"),
        ("rho * ", "0.5 * ", "ρ is always 0.5, but should be `rho`"),
        ("differences.min() + ", "", "Δmin is missing"),
        ("rho * differences.max()\n    return (differences.min()",
         "rho * differences.max(axis=0)\n    return (differences.min(axis=0)",
         "this uses each column's extremes, and not the whole table's"),
        ("differences.max() == 0", "False", "a table of zeros gives 0 / 0, but should give 1"),
    ],
    "grey_grades": [
        ("return indicator_grades, firm_grades",
         "return row_weights @ coefficients, coefficients @ column_weights",
         "these are weighted sums: divide each by the sum of its weights"),
        ("return indicator_grades, firm_grades",
         "return coefficients.mean(axis=0), coefficients.mean(axis=1)", "the weights are not used"),
    ],
    "analyse": [
        ("np.abs(", "(", "a difference is a distance: take its absolute value"),
        ("reference[:, None]", "1", "the reference is not always 1"),
        ("reference[:, None]", "reference",
         "the reference has a value for each row, so make it a column: reference[:, None]"),
    ],
    "ranks": [
        ("n_not_above - n_below", "0", "the equal values are not counted: they count as half"),
        ("n_not_above - n_below", "2 * (n_not_above - n_below)", "equal values count only half"),
        ("train[:, column]", "X[:, column]", "X is ranked among itself, and not among `train`"),
    ],
    "follow_label": [
        ("1 - ranked, ranked", "ranked, ranked", "no column is turned round"),
        ("1 - ranked, ranked", "ranked, 1 - ranked", "the wrong columns are turned round"),
        ("1 / class_sizes[y]", "np.ones(len(y))", "the rows weigh equally, but the classes should"),
        ("1 / class_sizes[y]", "class_sizes[y]", "a row's weight is 1 over its class's size"),
    ],
    "select": [
        ("-grades", "grades", "these are the lowest grades"),
        ("np.sort(", "(", "the columns are in order of grade, but should be in rising order"),
        ("round(", "int(", "the number to keep is rounded down, but should be rounded"),
        ("max(1, ", "max(0, ", "at least one indicator must be kept"),
        ('(-grades, kind="stable")', '(grades, kind="stable")[::-1]',
         "of equal grades the later wins: reversing a sort reverses its ties too"),
    ],
    "cross_validate": [
        ("X[~is_test], y[~is_test]", "X, y", "the test rows are in the training rows: a leak"),
        ("X[~is_test], y[~is_test]", "X[is_test], y[is_test]", "this trains on the test fold"),
        ("np.empty(len(y))", "np.zeros_like(y)", "the risks are cut off, in an array of integers"),
        ("return risks", 'return risks[np.argsort(folds, kind="stable")]',
         "the risks are in the order of the folds, but should be in the order of the rows"),
    ],
    "mean_auc": [
        ("np.mean(aucs)", "metrics.roc_auc(y, risks)", "this is one AUC of all the folds mixed"),
        ("np.mean(", "np.sum(", "this is the sum, and not the mean"),
    ],
    "weighted_smote_forest": [
        ("smote.weighted_resample", "smote.resample", "this is plain SMOTE, and not weighted"),
        ("smote.weighted_resample", "None", "the bags are not resampled"),
        ("X_train, y_train, n_trees, rng, resample=smote.weighted_resample",
         "*smote.weighted_resample(X_train, y_train, rng), n_trees, rng",
         "this resamples once before the forest, but should resample inside each bag"),
        ("rng, resample", "rng, False, resample", "the votes are equal, but should be weighted"),
        ("n_trees, ", "100, ", "`n_trees` is not passed on"),
    ],
    "pca_smote_forest": [
        ("standardise(X_test, X_train)", "standardise(X_test, X_test)",
         "the test rows must be scaled by the training rows, and not by themselves"),
        ("standardise(X_train, X_train)\n    standard_test = standardise(X_test, X_train)",
         "X_train\n    standard_test = X_test", "the columns are not standardised before PCA"),
        (", points=scores_train", "", "SMOTE standardises the scores again: pass them as `points`"),
        ("weighted=False", "weighted=True", "the votes are weighted, but should be equal"),
        ("scores_balanced, y_balanced, n_trees", "scores_train, y_train, n_trees",
         "the forest does not get the balanced rows"),
        ("0.95", "X_train.shape[1]", "PCA keeps every component, and not 95% of the variance"),
        ("n_trees, ", "100, ", "`n_trees` is not passed on"),
    ],
    "balanced_grey_boosting": [
        (", tolerance=0.05", "", "this is plain random balance: the adaptive tolerance is 0.05"),
        ("against_label(X_balanced, y_balanced)", "against_label(X_train, y_train)",
         "the indicators must be graded on the balanced rows"),
        ("against_label(X_balanced, y_balanced)", "against_ideal(X_balanced, X_train[0] < -np.inf)",
         "the indicators are graded against the ideal, and not against the label"),
        ("share=0.5", "share=1.0", "all the indicators are kept"),
        ("X_balanced[:, columns], y_balanced", "X_train[:, columns], y_train",
         "the booster does not get the balanced rows"),
        (", n_rounds)", ")", "`n_rounds` is not passed on"),
        ("predict_proba", "predict_margin", "these are margins, and not probabilities"),
    ],
}
# fmt: on
