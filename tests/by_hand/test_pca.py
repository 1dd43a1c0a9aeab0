import numpy as np
from pytest import approx

from minirisk import PCA
from minirisk.textbook.pca import components_for, covariance, principal_axes


def test_covariance():
    # Centred: (-1, -2), (0, -1), (1, 3). Σx² = 2, Σxy = 5, Σy² = 14, each over n - 1 = 2.
    X = np.array([[1.0, 1], [2, 2], [3, 6]])
    assert covariance(X, np.array([2.0, 3])) == approx(np.array([[1, 2.5], [2.5, 7]]))
    assert covariance(X + 1e9, np.array([2.0, 3]) + 1e9)[0] == approx([1, 2.5])  # far from 0
    assert covariance(X[:, 1:], np.array([3.0])) == approx(np.array([[7]]))  # still a matrix


def test_principal_axes():
    # The top block sends (2, 1) to (12, 6) = 6·(2, 1), and (1, -2) to itself.
    variances, axes = principal_axes(np.array([[5.0, 2, 0], [2, 2, 0], [0, 0, 3]]))
    assert variances == approx([6, 3, 1])
    expected = np.array([[2, 1, 0], [0, 0, 5**0.5], [1, -2, 0]]) / 5**0.5
    assert np.abs(axes @ expected.T) == approx(np.eye(3))  # the same axes, whatever their signs


def test_components_for_a_share():
    ratios = np.array([0.6, 0.3, 0.1])  # adding up to 0.6, 0.9, 1
    assert [components_for(share, ratios) for share in (0.5, 0.8, 0.95, 1.0)] == [1, 2, 3, 3]


def test_smiths_tutorial():
    x = [2.5, 0.5, 2.2, 1.9, 3.1, 2.3, 2.0, 1.0, 1.5, 1.1]
    y = [2.4, 0.7, 2.9, 2.2, 3.0, 2.7, 1.6, 1.1, 1.6, 0.9]
    pca = PCA().fit(np.column_stack([x, y]))
    assert pca.explained_variance_ == approx([1.28402771, 0.0490833989])
    assert pca.components_[0] == approx([0.677873399, 0.735178656])


def test_scores_whitening_and_the_way_back():
    # The rows lie on one line, -5, 0 and 5 along (0.6, 0.8) from (4, 5): the variance is 25.
    X = [[1, 1], [4, 5], [7, 9]]
    assert PCA(1).fit_transform(X)[:, 0] == approx([-5, 0, 5])
    pca = PCA(1, whiten=True).fit(X)
    assert pca.transform(X)[:, 0] == approx([-1, 0, 1])
    assert pca.inverse_transform([[2]])[0] == approx([10, 13])  # (4, 5) + 10·(0.6, 0.8)
