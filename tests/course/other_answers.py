"""A second right answer to every exercise, written from the docstrings and not from the solutions.

They use plain loops, and draw their random numbers in other ways and in another order. A function
that shares its name with another has its module in front: `cart_fit` answers `cart.fit`.
"""

import math

import numpy as np

from minirisk.textbook import boosting, cart, forest, grey, logistic, metrics, pca, scaling, smote


def confusion_matrix(y, predicted):
    return np.array([[np.sum((y == a) & (predicted == p)) for p in (0, 1)] for a in (0, 1)]) * 1.0


def accuracy(matrix):
    return np.trace(matrix) / matrix.sum()


def chance_agreement(matrix):
    (tn, fp), (fn, tp) = matrix.tolist()
    return ((tn + fp) * (tn + fn) + (fn + tp) * (fp + tp)) / (tn + fp + fn + tp) ** 2


def kappa(matrix):
    (tn, fp), (fn, tp) = matrix
    return 2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


def class_recalls(matrix):
    return np.diag(matrix) / [sum(row) for row in matrix]


def g_mean(matrix):
    return math.sqrt(math.prod(metrics.class_recalls(matrix)))


def roc_curve(y, scores):
    points, warned = {math.inf: (0, 0)}, [0, 0]
    for score, label in sorted(zip(scores, y), reverse=True):
        warned[label] += 1
        points[score] = (warned[0] / sum(y == 0), warned[1] / sum(y == 1))
    return [np.array(rates) for rates in zip(*points.values())]


def area_under(x, y):
    return sum((x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2 for i in range(1, len(x)))


def roc_auc(y, scores):
    return np.mean([(a > b) + (a == b) / 2 for a in scores[y == 1] for b in scores[y == 0]])


def gini_score(counts):
    safe, risky = counts
    return (safe**2 + risky**2) / (safe + risky)


def entropy_score(counts):
    if counts.ndim == 2:
        return np.array([entropy_score(node) for node in counts.T])
    return sum(c * math.log2(c / sum(counts)) for c in counts if c > 0)


def gain(score, left, right):
    return sum(map(score, [left, right])) - score(np.add(left, right))


def best_split(X, statistics, score, features):
    best = None
    for feature in features:
        values = sorted(set(X[:, feature]))
        for low, high in zip(values, values[1:]):
            left = X[:, feature] <= low
            sums = statistics[:, left].sum(axis=1), statistics[:, ~left].sum(axis=1)
            gained = cart.gain(score, *sums)
            if best is None or gained > best.gain + 1e-9:
                best = cart.Split(feature, cart.midpoint(low, high), gained)
    return best


def grow(X, statistics, choose_split, max_depth):
    node = cart.Node(np.array([sum(row) for row in statistics]))
    if max_depth == 0 or (split := choose_split(X, statistics)) is None:
        return node
    sides = [[], []]
    for i, x in enumerate(X):
        sides[int(x[split.feature] > split.threshold)].append(i)
    children = [cart.grow(X[s], statistics[:, s], choose_split, max_depth - 1) for s in sides]
    return cart.Node(node.sums, split, *children)


def cart_fit(X, y, max_depth=None, score=cart.gini_score):
    statistics = cart.class_statistics(y)
    split = None
    if max_depth != 0 and len(set(y)) == 2:
        split = cart.best_split(X, statistics, score, list(range(len(X[0]))))
    if split is None:
        return cart.Node(np.bincount(y, minlength=2))
    left, depth = X[:, split.feature] <= split.threshold, max_depth and max_depth - 1
    children = [cart_fit(X[side], y[side], depth, score) for side in (left, ~left)]
    return cart.Node(np.bincount(y), split, *children)


def find_leaf(node, x):
    if node.left is None:
        return node
    return find_leaf(node.right if x[node.split.feature] > node.split.threshold else node.left, x)


def cart_predict_proba(tree, X):
    sums = np.array([cart.find_leaf(tree, x).sums for x in X])
    return sums[:, 1] / sums.sum(axis=1)


def link_strength(cost_saved, n_leaves):
    return (n_leaves - 1) ** -1 * cost_saved


def prune(node, alpha, n_rows):
    def visit(node):  # the pruned branch, its summed gain, and its number of splits
        if not node.split:
            return node, 0, 0
        (left, a, m), (right, b, n) = visit(node.left), visit(node.right)
        gained, n_splits = node.split.gain + a + b, m + n + 1
        if gained <= alpha * n_rows * n_splits:
            return cart.Node(node.sums), 0, 0
        return node._replace(left=left, right=right), gained, n_splits

    return visit(node)[0]


def draw_bag(n_rows, rng):
    return np.repeat(np.arange(n_rows), rng.multinomial(n_rows, [1 / n_rows] * n_rows))


def out_of_bag(bag, n_rows):
    return np.array(sorted(set(range(n_rows)) - set(bag)), dtype=int)


def grow_random_tree(X, y, n_candidates, rng):
    def choose(X, statistics):
        features = np.argsort(rng.random(X.shape[1]))
        varied = [f for f in features if np.ptp(X[:, f]) > 0]
        candidates = sorted(set(varied) & set(features[:n_candidates])) or varied[:1]
        if statistics.sum(axis=1).all():
            return cart.best_split(X, statistics, cart.gini_score, candidates)
        return None

    return cart.grow(X, cart.class_statistics(y), choose, len(y))


def out_of_bag_kappa(tree, X, y, bag):
    matrix = np.zeros((2, 2))
    for row in set(range(len(y))) - set(bag):
        safe, risky = cart.find_leaf(tree, X[row]).sums
        matrix[y[row], int(risky > safe)] += 1
    return metrics.kappa(matrix) if matrix.sum(axis=1).all() else 0


def kappa_weights(kappas):
    return np.array([2 * math.atanh(min(max(k, 0), forest.MAX_KAPPA)) for k in kappas])


def forest_fit(X, y, n_trees=100, rng=None, weighted=True, resample=None):
    generators = np.random.default_rng(rng).spawn(n_trees)
    bags = [np.array([g.choice(len(y)) for _ in y]) for g in generators]
    trees = []
    for bag, generator in zip(bags, generators):
        rows = list(dict.fromkeys(bag))
        sample = resample(X[rows], y[rows], generator) if resample else (X[bag], y[bag])
        trees.append(forest.grow_random_tree(*sample, math.isqrt(X.shape[1]), generator))
    kappas = np.array([forest.out_of_bag_kappa(t, X, y, bag) for t, bag in zip(trees, bags)])
    weights = forest.kappa_weights(kappas) if weighted and max(kappas) > 0 else np.ones(n_trees)
    return forest.Forest(trees, bags, kappas, weights)


def weighted_vote(votes, weights):
    return sum(weight * votes[:, tree] for tree, weight in enumerate(weights))


def vote_shares(support):
    return np.array([row / sum(row) for row in support.T])


def forest_predict_proba(model, X):
    votes = [forest.tree_votes(tree, X) for tree in model.trees]
    return np.average(votes, axis=0, weights=model.weights)


def sigmoid(margin):
    return np.array([0.5 + 0.5 * math.tanh(m / 2) for m in margin])


def logistic_gradients(y, margin):
    p = logistic.sigmoid(margin)
    return np.where(y == 1, p - 1, p), p - p**2


def leaf_weight(G, H, reg_lambda):
    return np.divide(G, -H - reg_lambda)


def structure_score(G, H, reg_lambda):
    return -G * boosting.leaf_weight(G, H, reg_lambda) / 2


def grow_tree(X, g, h, max_depth, reg_lambda, gamma):
    def score(sums):
        return boosting.structure_score(*sums, reg_lambda)

    split = max_depth and cart.best_split(X, np.vstack([g, h]), score, range(X.shape[1]))
    if not split or not split.gain > gamma:
        return cart.Node(np.array([g.sum(), h.sum()]))
    left, settings = X[:, split.feature] <= split.threshold, (max_depth - 1, reg_lambda, gamma)
    children = [grow_tree(X[side], g[side], h[side], *settings) for side in (left, ~left)]
    return cart.Node(np.array([g.sum(), h.sum()]), split, *children)


def tree_output(tree, X, reg_lambda):
    return boosting.leaf_weight(
        *np.transpose([cart.find_leaf(tree, x).sums for x in X]), reg_lambda
    )


def boosting_step(margin, output, learning_rate):
    return np.array([m + o * learning_rate for m, o in zip(margin, output)])


def boosting_fit(
    X,
    y,
    n_rounds=30,
    learning_rate=0.3,
    max_depth=3,
    reg_lambda=1.0,
    gamma=0.0,
    gradients=logistic.logistic_gradients,
):
    model = boosting.Booster([], learning_rate, reg_lambda)
    while len(model.trees) < n_rounds:
        g, h = gradients(y, boosting.predict_margin(model, X))
        model.trees.append(boosting.grow_tree(X, g, h, max_depth, reg_lambda, gamma))
    return model


def predict_margin(model, X):
    outputs = [boosting.tree_output(tree, X, model.reg_lambda) for tree in model.trees]
    return model.learning_rate * sum(outputs, np.zeros(len(X)))


def squared_gradients(y, margin):
    return -(y - margin), np.array([1] * len(y))


def soft_threshold(G, reg_alpha):
    return G - np.clip(G, -reg_alpha, reg_alpha)


def softmax(margins):
    return np.array([[math.exp(m - np.logaddexp.reduce(f)) for m in f] for f in margins.T]).T


def softmax_gradients(y, margins):
    p = np.exp(margins - np.logaddexp.reduce(margins))
    return p - y, 2 * (p - p * p)


def standardise(X, train):
    return np.array(
        [(x - t.mean()) / (t.std() if np.ptp(t) else 1) for x, t in zip(X.T, train.T)]
    ).T


def scatter_matrix(X, mean):
    return sum(np.outer(x - mean, x - mean) for x in X)


def covariance(X, mean):
    return np.atleast_2d(np.cov(X, rowvar=False))


def principal_axes(matrix):
    _, values, axes = np.linalg.svd(matrix)
    return values, -axes


def components_for(share, shares):
    return next((n for n in range(1, len(shares)) if sum(shares[:n]) > share), len(shares))


def pca_fit(X, n_components=0.95):
    _, roots, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    variances, n = roots**2 / (len(X) - 1), n_components
    if not isinstance(n, int):
        n = pca.components_for(n, variances / sum(variances))
    return pca.Components(X.mean(axis=0), pca.stable_signs(axes)[:n], variances[:n])


def transform(model, X):
    return np.array([[np.dot(x - model.mean, axis) for axis in model.axes] for x in X])


def inverse_transform(model, scores):
    return np.array([sum(map(np.multiply, row, model.axes), model.mean) for row in scores])


def squared_distances(a, b):
    return np.linalg.norm(a - b, axis=1) ** 2


def nearest_others(points, rows, k):
    def neighbours(i):
        others = [j for j in range(len(points)) if j != i]
        return sorted(others, key=lambda j: round(sum((points[i] - points[j]) ** 2), 9))[:k]

    return np.array([neighbours(i) for i in rows])


def apportion(weights, total):
    counts = [int(weight * total) for weight in weights]
    while sum(counts) < total:
        counts[max(range(len(counts)), key=lambda i: weights[i] * total - counts[i])] += 1
    return np.array(counts)


def draw_seeds(weights, n_new, rng):
    order = sorted(range(len(weights)), key=lambda _: rng.random())
    counts = smote.apportion(weights[order], n_new)
    return np.array(sorted(seed for seed, count in zip(order, counts) for _ in range(count)), int)


def interpolate(seeds, partners, steps):
    return np.array(
        [(1 - u) * seed + u * partner for seed, partner, u in zip(seeds, partners, steps)]
    ).reshape(seeds.shape)


def make_rows(X, points, weights, n_new, k, rng):
    rows = []
    for seed in smote.draw_seeds(weights, n_new, rng)[::-1]:
        u = 1 - rng.uniform()
        partner = rng.choice(smote.nearest_others(points, [seed], min(k, len(X) - 1))[0])
        rows.append(X[seed] * (1 - u) + X[partner] * u)
    return np.array(rows).reshape(n_new, X.shape[1])


def smote_resample(X, y, rng=None, k=5, seed_weights=smote.equal_weights, points=None):
    n_rare, rare = min((sum(y == label), label) for label in (0, 1))
    if n_rare < 2 or 2 * n_rare == len(y):
        return X.copy(), y.copy()
    points = scaling.standardise(X, X) if points is None else points
    rows, generator = np.flatnonzero(y == rare)[::-1], np.random.default_rng(rng)
    weights = seed_weights(points, y == rare)[::-1]
    new = smote.make_rows(X[rows], points[rows], weights, len(y) - 2 * n_rare, k, generator)
    return np.concatenate([X, generator.permutation(new)]), np.array([*y, *[rare] * len(new)])


def distance_sums(points):
    return np.array([sum(math.dist(a, b) for b in points) for a in points])


def seed_table(D):
    if np.ptp(D) * 1e6 <= max(D):
        return smote.SeedTable(D, 0 * D, 0 * D, np.ones_like(D) / len(D))
    ND = np.array([(d - min(D)) / np.ptp(D) for d in D])
    RND = abs(ND - np.mean(ND))
    return smote.SeedTable(D=D, ND=ND, RND=RND, W=RND / sum(RND))


def allowed_sizes(n_rows, tolerance):
    pairs = [(a, n_rows - a) for a in range(n_rows) if min(a, n_rows - a) >= 2]
    return np.array([a for a, b in pairs if abs(a - b) / max(a, b) < tolerance], dtype=int)


def random_balance_resample(X, y, rng=None, tolerance=1.0, k=5):
    from minirisk.textbook.random_balance import draw_sizes

    rng = np.random.default_rng(rng)
    kept, new, new_labels = [], [], []
    for label, size in enumerate(draw_sizes(len(y), tolerance, rng)[::-1]):
        rows = np.flatnonzero(y == label)
        kept += list(rng.permutation(rows)[:size])
        if size > len(rows):
            points, weights = scaling.standardise(X, X)[rows], np.ones(len(rows)) / len(rows)
            new = list(smote.make_rows(X[rows], points, weights, size - len(rows), k, rng))
            new_labels = [label] * len(new)
    return np.array([*X[sorted(kept)], *new]), np.array([*y[sorted(kept)], *new_labels])


def min_max(X, is_cost):
    columns = [-x if cost else x for x, cost in zip(X.T, is_cost)]
    return np.column_stack([(x - min(x)) / (np.ptp(x) or 1) for x in columns])


def grey_coefficients(differences, rho):  # for a table of zeros, it warns of 0 / 0
    low, high = differences.min(), differences.max()
    return np.where(differences == low, 1, (low + rho * high) / (differences + rho * high))


def grey_grades(coefficients, row_weights, column_weights):
    return np.average(coefficients, 0, row_weights), np.average(coefficients, 1, column_weights)


def analyse(z, reference, rho, row_weights, column_weights):
    differences = np.array([abs(row - target) for row, target in zip(z, reference)])
    xi = grey.grey_coefficients(differences, rho)
    grades = grey.grey_grades(xi, row_weights, column_weights)
    return grey.GreyAnalysis(z, reference, differences, xi, *grades)


def ranks(X, train):
    return np.array([((train < x).sum(0) + (train <= x).sum(0)) / 2 / len(train) for x in X])


def follow_label(ranked, y, rho):
    z = [1 - r if r[y == 1].mean() < r[y == 0].mean() else r for r in ranked.T]
    weights = np.array([1 / sum(y == label) for label in y])
    return grey.analyse(np.transpose(z), y.astype(float), rho, weights, np.ones(len(z)))


def select(grades, share=0.5):
    order = sorted(range(len(grades)), key=lambda i: (-grades[i], i))
    return np.array(sorted(order[: round(share * len(grades)) or 1]))


def stratified_folds(y, n_folds=5, rng=None):
    rng, folds = np.random.default_rng(rng), np.zeros_like(y)
    for label in (1, 0):
        rows = np.flatnonzero(y == label)
        rng.shuffle(rows)
        for fold, part in enumerate(np.array_split(rows, n_folds)):
            folds[part] = fold
    return folds


def folds_by_firm(y, firms, n_folds=5, rng=None):
    rng, fold_of = np.random.default_rng(rng), {}
    for group in (set(firms[y == 1]), set(firms) - set(firms[y == 1])):
        for firm in rng.permutation(sorted(group)):
            fold_of[firm] = len(fold_of) % n_folds
    return np.array([fold_of[firm] for firm in firms])


def cross_validate(method, X, y, folds):
    risks = {}
    for fold in range(max(folds), -1, -1):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        risks |= zip(test, method(X[train], y[train], X[test]))
    return np.array([risks[row] for row in range(len(y))])


def mean_auc(y, risks, folds):
    return sum(metrics.roc_auc(y[folds == f], risks[folds == f]) for f in set(folds)) / len(
        set(folds)
    )


# These three do not call the textbook's random steps, so they can be judged only by behaviour.


def weighted_smote_forest(X_train, y_train, X_test, n_trees=100, rng=None):
    rng, votes, kappas = np.random.default_rng(rng), [], []
    for _ in range(n_trees):
        rows = np.unique(rng.choice(len(y_train), len(y_train)))
        X, y = smote.weighted_resample(X_train[rows], y_train[rows], rng)
        tree = forest.grow_random_tree(X, y, math.isqrt(X.shape[1]), rng)
        votes.append(forest.tree_votes(tree, X_test))
        kappas.append(forest.out_of_bag_kappa(tree, X_train, y_train, rows))
    return np.average(votes, 0, forest.kappa_weights(kappas) if max(kappas) > 0 else None)


def pca_smote_forest(X_train, y_train, X_test, n_trees=100, rng=None):
    rng, votes = np.random.default_rng(rng), []
    both = scaling.standardise(np.vstack([X_train, X_test]), X_train)
    scores = -pca.transform(pca.fit(both[: len(y_train)]), both)
    train, test = np.split(scores, [len(y_train)])
    X, y = smote.resample(train, y_train, rng, points=train)
    for bag in rng.integers(len(y), size=(n_trees, len(y))):
        tree = forest.grow_random_tree(X[bag], y[bag], math.isqrt(X.shape[1]), rng)
        votes.append(forest.tree_votes(tree, test))
    return np.mean(votes, axis=0)


def balanced_grey_boosting(X_train, y_train, X_test, n_rounds=30, rng=None):
    X, y = random_balance_resample(X_train, y_train, rng, 0.05)
    kept = grey.select(grey.follow_label(scaling.ranks(X, X), y, 0.5).indicator_grades)
    return boosting.predict_proba(boosting.fit(X[:, kept], y, n_rounds), X_test[:, kept])
