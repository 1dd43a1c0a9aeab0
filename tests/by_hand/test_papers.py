import numpy as np
from pytest import approx

from minirisk.textbook import papers, validation

# Thirty safe firms near 0 and ten risky ones near 100, in both columns. Any tree that has seen both
# classes cuts in the gap, and any new row from SMOTE stays on the risky side of it.
X = np.repeat(np.r_[0:30, 100:110].reshape(40, 1), 2, axis=1).astype(float)
Y = np.array([0] * 30 + [1] * 10)


def test_stratified_folds():
    # In 3 folds, 7 safe rows go 3, 2, 2 and 3 risky rows go 1, 1, 1.
    y = np.array([0, 1, 0, 0, 1, 0, 0, 0, 1, 0])
    for seed in range(10):
        folds = validation.stratified_folds(y, 3, rng=seed)
        assert sorted(np.bincount(folds[y == 0])) == [2, 2, 3]
        assert sorted(folds[y == 1]) == [0, 1, 2]
    # The same seed gives the same folds. Other seeds give other folds.
    assert validation.stratified_folds(y, 3, rng=9).tolist() == folds.tolist()
    assert len({tuple(validation.stratified_folds(y, 3, rng=seed)) for seed in range(10)}) > 3


def test_folds_by_firm():
    # Four firms with two rows each. Firms 0 and 2 have a risky row, so they go to different folds.
    firms, y = np.array([0, 1, 2, 3, 0, 1, 2, 3]), np.array([1, 0, 0, 0, 0, 0, 1, 0])
    for seed in range(20):
        folds = validation.folds_by_firm(y, firms, 2, rng=seed)
        assert folds[:4].tolist() == folds[4:].tolist()  # each firm stays whole
        assert {folds[0], folds[2]} == {folds[1], folds[3]} == {0, 1}


def base_rate_plus_x(X_train, y_train, X_test):  # a toy method
    return y_train.mean() + X_test[:, 0]


def test_cross_validate():
    # Fold 0 trains on rows 1 and 3, of which half are risky. Fold 1 trains on two safe rows.
    x, y = np.array([[10.0], [20], [30], [40]]), np.array([0, 1, 0, 0])
    risks = validation.cross_validate(base_rate_plus_x, x, y, folds=np.array([0, 1, 0, 1]))
    assert risks == approx([10.5, 20, 30.5, 40])


def test_mean_auc():
    # In fold 0 the risky row wins its one pair. In fold 1 it wins one of two. (1 + ½) / 2
    y, risks = np.array([0, 1, 0, 1, 0]), np.array([0.1, 0.2, 0.7, 0.8, 0.9])
    assert validation.mean_auc(y, risks, folds=np.array([0, 0, 1, 1, 1])) == approx(0.75)


def test_weighted_smote_forest():
    new = np.array([[5.0, 5], [105, 105]])
    assert papers.weighted_smote_forest(X, Y, new, n_trees=5, rng=0) == approx([0, 1])


def test_pca_smote_forest():
    new = np.array([[5.0, 5], [105, 105]])
    assert papers.pca_smote_forest(X, Y, new, n_trees=5, rng=0) == approx([0, 1])
    # Scaled by the training rows, these two are both safe. Scaled by each other, one would not be.
    new = np.array([[5.0, 5], [6, 6]])
    assert papers.pca_smote_forest(X, Y, new, n_trees=5, rng=0) == approx([0, 0])


def test_balanced_grey_boosting():
    # The 40 rows become 20 against 20. Column 1 follows the label and is kept; column 0 is not.
    # Each leaf has G = ±20·½ and H = 20·¼, so its margin is ∓0.3 · 10/6 = ∓0.5.
    table, new = np.column_stack([np.ones(40), X[:, 0]]), np.array([[1.0, 5], [1, 105]])
    risks = papers.balanced_grey_boosting(table, Y, new, n_rounds=1, rng=0)
    assert risks == approx(1 / (1 + np.exp([0.5, -0.5])))
