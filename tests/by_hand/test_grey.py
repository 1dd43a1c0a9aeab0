import numpy as np
from pytest import approx

from minirisk import GreyRelationalSelector, grey_relational_analysis
from minirisk.textbook.grey import grey_coefficients, grey_grades, min_max


def test_min_max():
    # A benefit, (x - 2)/8; a cost, (50 - x)/40; and a constant.
    X = np.array([[2.0, 10, 7], [4, 50, 7], [10, 20, 7]])
    expected = np.array([[0, 1, 0], [0.25, 0, 0], [1, 0.75, 0]])
    assert min_max(X, np.array([False, True, False])) == approx(expected)


def test_grey_coefficients():
    # Δmin = 0.1 and ρ·Δmax = 0.4, so ξ = 0.5 / (Δ + 0.4)
    differences = np.array([[0.1, 0.6], [0.4, 0.8]])
    assert grey_coefficients(differences, 0.5) == approx(np.array([[1, 0.5], [0.625, 5 / 12]]))
    assert grey_coefficients(np.zeros((1, 2)), 0.5).tolist() == [[1, 1]]


def test_grey_grades():
    # Columns: (3·1 + 0.6)/4, (3·0.5 + 0.9)/4, (3·0.4 + 0.8)/4.
    # Rows: (1 + 0.5 + 2·0.4)/4, (0.6 + 0.9 + 2·0.8)/4.
    coefficients = np.array([[1, 0.5, 0.4], [0.6, 0.9, 0.8]])
    indicators, firms = grey_grades(coefficients, np.array([3.0, 1]), np.array([1.0, 1, 2]))
    assert indicators == approx([0.9, 0.6, 0.5]) and firms == approx([0.575, 0.775])


def test_six_suppliers():  # example 14.5 of 数学建模算法与应用
    indicators = [
        [0.83, 0.90, 0.99, 0.92, 0.87, 0.95],
        [326, 295, 340, 287, 310, 303],
        [21, 38, 25, 19, 27, 10],
        [3.2, 2.4, 2.2, 2.0, 0.9, 1.7],
        [0.20, 0.25, 0.12, 0.33, 0.20, 0.09],
        [0.15, 0.20, 0.14, 0.09, 0.15, 0.17],
        [250, 180, 300, 200, 150, 175],
        [0.23, 0.15, 0.27, 0.30, 0.18, 0.26],
        [0.87, 0.95, 0.99, 0.89, 0.82, 0.94],
    ]
    grades = grey_relational_analysis(np.transpose(indicators), cost=[1, 2, 3]).firm_grades
    assert grades == approx([0.462992, 0.555994, 0.649074, 0.652723, 0.493562, 0.613015], abs=1e-6)


def test_series_scaled_by_their_means():  # a published example
    series = [
        [386, 408, 422, 482, 511, 561],
        [839, 846, 960, 1258, 1577, 1893],
        [763, 808, 953, 1010, 1268, 1352],
    ]
    reference = [1988, 2061, 2335, 2750, 3356, 3806]
    analysis = grey_relational_analysis(np.transpose(series), reference, scaling="mean")
    assert analysis.indicator_grades == approx([0.5084, 0.6243, 0.7573], abs=5e-5)


def test_series_scaled_by_their_first_values():
    # Reference 1, 2; series 1, 2 and 1, 4. Δ = 0, 0 and 0, 2; ξ = 1/(Δ + 1).
    analysis = grey_relational_analysis([[5, 2], [10, 8]], [3, 6], scaling="first")
    assert analysis.indicator_grades == approx([1, 2 / 3])


def test_selector():
    # Ranks are 1 3 5 7 over 8. Column 0 falls with the label, so it is turned round.
    # Δ·8 = 1 3 5 1 for column 0 and 1 3 7 3 for column 1; ξ = 4.5 / (Δ·8 + 3.5).
    # The one positive row weighs as much as the three others.
    X, y = [[40, 1], [30, 2], [20, 9], [10, 3]], [0, 0, 0, 1]
    selector = GreyRelationalSelector(1).fit(X, y)
    first, second = ((1 + 9 / 13 + 9 / 17) / 3 + 1) / 2, ((1 + 9 / 13 + 3 / 7) / 3 + 9 / 13) / 2
    assert selector.grades_ == approx([first, second])
    assert selector.transform(X)[:, 0].tolist() == [40, 30, 20, 10]
    # The paper's form: z = 1 ⅔ ⅓ 0 and 0 ⅛ 1 ¼, and ξ = 1 / (3 - 2z).
    literal = GreyRelationalSelector(reference="ideal", threshold=0.55).fit(X)
    assert literal.grades_ == approx(
        [(1 + 3 / 5 + 3 / 7 + 1 / 3) / 4, (1 / 3 + 4 / 11 + 1 + 2 / 5) / 4]
    )
    assert literal.support_.tolist() == [True, False]
