"""The methods of both papers, put together from the other files.

Each function learns from `X_train` and `y_train` alone, and returns the risk of each row of
`X_test`. So each can be passed to `validation.cross_validate`.

A balanced training set says that half of all firms fail. So these risks put the firms in order,
but they are too high to be read as probabilities.

>>> X = np.arange(80.0).reshape(40, 2)
>>> y = np.array([0] * 30 + [1] * 10)
>>> print(weighted_smote_forest(X, y, np.array([[4.0, 5], [76, 77]]), n_trees=5, rng=0))
[0. 1.]
"""

import numpy as np

from . import boosting, forest, grey, pca, random_balance, smote
from .scaling import standardise


def weighted_smote_forest(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    n_trees: int = 100,
    rng: np.random.Generator | int | None = None,
) -> np.ndarray:
    """Qu & Ji's first method: weighted SMOTE, and a forest whose votes are weighted by kappa.

    The paper resamples once, before the forest. We resample inside each bag, so that the
    out-of-bag kappas stay honest.
    """
    model = forest.fit(X_train, y_train, n_trees, rng, resample=smote.weighted_resample)
    return forest.predict_proba(model, X_test)


def pca_smote_forest(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    n_trees: int = 100,
    rng: np.random.Generator | int | None = None,
) -> np.ndarray:
    """Qu & Ji's second method: standardise, PCA, SMOTE, and a forest with equal votes.

    PCA keeps 95% of the variance. Unlike `smote.pca_resample`, this never goes back to the
    original columns. SMOTE runs once, before the forest, and both work on the PCA scores as they
    are: SMOTE does not standardise them again.
    """
    rng = np.random.default_rng(rng)
    # 1. Learn the scale and the axes from the training rows, and apply them to both sets of rows.
    standard_train = standardise(X_train, X_train)
    standard_test = standardise(X_test, X_train)
    components = pca.fit(standard_train, 0.95)
    scores_train = pca.transform(components, standard_train)
    scores_test = pca.transform(components, standard_test)
    # 2. Balance the training rows.
    scores_balanced, y_balanced = smote.resample(scores_train, y_train, rng, points=scores_train)
    # 3. Grow the forest. Balancing first spoils its out-of-bag kappas, but equal votes ignore them.
    model = forest.fit(scores_balanced, y_balanced, n_trees, rng, weighted=False)
    return forest.predict_proba(model, scores_test)


def balanced_grey_boosting(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    n_rounds: int = 30,
    rng: np.random.Generator | int | None = None,
) -> np.ndarray:
    """Yang & Gao's method: adaptive random balance, grey selection of indicators, and boosting.

    The tolerance is 0.05. The paper grades the indicators against the ideal reference, which
    ignores the label. We grade them against the label, on the balanced rows, and keep the better
    half. Apart from `n_rounds`, the booster has its default settings.
    """
    # 1. Bring the two classes to within 5% of each other.
    X_balanced, y_balanced = random_balance.resample(X_train, y_train, rng, tolerance=0.05)
    # 2. Choose the indicators.
    grades = grey.against_label(X_balanced, y_balanced).indicator_grades
    columns = grey.select(grades, share=0.5)
    # 3. Boost trees on those indicators.
    model = boosting.fit(X_balanced[:, columns], y_balanced, n_rounds)
    return boosting.predict_proba(model, X_test[:, columns])
