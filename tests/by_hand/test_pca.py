import numpy as np
from pytest import approx

import minirisk as mr
from minirisk.textbook import pca, scaling

# Four rows around (4, 5). Two are 10 away along (0.6, 0.8), and two are 5 away along (0.8, -0.6).
X = np.array([[10.0, 13], [-2, -3], [8, 2], [0, 8]])
MODEL = pca.Components(
    mean=np.array([4.0, 5]), axes=np.array([[0.6, 0.8]]), variances=np.array([200 / 3])
)


def test_standardise():
    # Column 0 has mean 3 and deviation √((4 + 4) / 2) = 2. Column 1 is constant: divide it by 1.
    train = np.array([[1.0, 6], [5, 6]])
    assert scaling.standardise(train, train) == approx(np.array([[-1, 0], [1, 0]]))
    assert scaling.standardise(np.array([[7.0, 9]]), train) == approx(np.array([[2, 3]]))
    # Three values of 0.1 are constant too, although rounding gives them a tiny deviation.
    assert scaling.standardise(np.array([[1.1]]), np.full((3, 1), 0.1)) == approx(np.array([[1]]))


def test_scatter_matrix():
    # Centred: (-1, -2), (0, -1), (1, 3). Σx² = 2, Σxy = 5, Σy² = 14.
    rows = np.array([[1.0, 1], [2, 2], [3, 6]])
    assert pca.scatter_matrix(rows, np.array([2.0, 3])) == approx(np.array([[2, 5], [5, 14]]))


def test_covariance():
    # Centred: (-1, -2), (0, -1), (1, 3). Σx² = 2, Σxy = 5, Σy² = 14, each over n - 1 = 2.
    rows = np.array([[1.0, 1], [2, 2], [3, 6]])
    assert pca.covariance(rows, np.array([2.0, 3])) == approx(np.array([[1, 2.5], [2.5, 7]]))
    assert pca.covariance(rows + 1e9, np.array([2.0, 3]) + 1e9)[0] == approx([1, 2.5])  # far from 0
    assert pca.covariance(rows[:, 1:], np.array([3.0])) == approx(np.array([[7]]))  # still a matrix


def test_principal_axes():
    # The top block sends (2, 1) to (12, 6) = 6·(2, 1), and (1, -2) to itself.
    variances, axes = pca.principal_axes(np.array([[5.0, 2, 0], [2, 2, 0], [0, 0, 3]]))
    assert variances == approx([6, 3, 1])
    expected = np.array([[2, 1, 0], [0, 0, 5**0.5], [1, -2, 0]]) / 5**0.5
    assert np.abs(axes @ expected.T) == approx(np.eye(3))  # the same axes, whatever their signs


def test_components_for():
    shares = np.array([0.6, 0.3, 0.1])  # adding up to 0.6, 0.9, 1
    assert [pca.components_for(share, shares) for share in (0.5, 0.8, 0.95, 1.0)] == [1, 2, 3, 3]
    assert pca.components_for(0.5, np.array([0.5, 0.25, 0.25])) == 2  # 0.5 is not more than 0.5


def test_stable_signs():
    # The largest entries are -0.8, then 0.8, then the first of two equal ones.
    axes = pca.stable_signs(np.array([[0.6, -0.8], [0.8, -0.6], [-0.5, 0.5]]))
    assert axes.tolist() == [[-0.6, 0.8], [0.8, -0.6], [0.5, -0.5]]


def test_pca_fit():
    # The variances are (10² + 10²) / 3 and (5² + 5²) / 3, so their shares are 0.8 and 0.2.
    model = pca.fit(X, n_components=2)
    assert model.mean == approx([4, 5]) and model.variances == approx([200 / 3, 50 / 3])
    assert model.axes == approx(np.array([[0.6, 0.8], [0.8, -0.6]]))
    assert pca.fit(X, n_components=0.75).axes == approx(np.array([[0.6, 0.8]]))
    assert pca.fit(X, n_components=0.75).variances == approx([200 / 3])
    assert len(pca.fit(X, n_components=0.95).axes) == 2


def test_transform():
    # Minus the mean, the rows are (6, 8), (-6, -8), (4, -3), (-4, 3). 6·0.6 + 8·0.8 = 10.
    assert pca.transform(MODEL, X) == approx(np.array([[10], [-10], [0], [0]]))
    assert pca.transform(MODEL, X[:1]) == approx(np.array([[10]]))  # the mean is still the model's


def test_inverse_transform():
    # (4, 5) + 10·(0.6, 0.8), and (4, 5) itself
    rows = pca.inverse_transform(MODEL, np.array([[10.0], [0]]))
    assert rows == approx(np.array([[10, 13], [4, 5]]))


# The library's own classes and functions. The course leaves out the tests from here on.


def test_smiths_tutorial():
    x = [2.5, 0.5, 2.2, 1.9, 3.1, 2.3, 2.0, 1.0, 1.5, 1.1]
    y = [2.4, 0.7, 2.9, 2.2, 3.0, 2.7, 1.6, 1.1, 1.6, 0.9]
    model = mr.PCA().fit(np.column_stack([x, y]))
    assert model.explained_variance_ == approx([1.28402771, 0.0490833989])
    assert model.components_[0] == approx([0.677873399, 0.735178656])


def test_scores_whitening_and_the_way_back():
    # The rows lie on one line, -5, 0 and 5 along (0.6, 0.8) from (4, 5): the variance is 25.
    rows = [[1, 1], [4, 5], [7, 9]]
    assert mr.PCA(1).fit_transform(rows)[:, 0] == approx([-5, 0, 5])
    model = mr.PCA(1, whiten=True).fit(rows)
    assert model.transform(rows)[:, 0] == approx([-1, 0, 1])
    assert model.inverse_transform([[2]])[0] == approx([10, 13])  # (4, 5) + 10·(0.6, 0.8)
