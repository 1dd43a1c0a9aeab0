import numpy as np
from pytest import approx

import minirisk as mr
from minirisk.textbook import grey, scaling


def test_min_max():
    # A benefit, (x - 2)/8; a cost, (50 - x)/40; and a constant.
    X = np.array([[2.0, 10, 7], [4, 50, 7], [10, 20, 7]])
    expected = np.array([[0, 1, 0], [0.25, 0, 0], [1, 0.75, 0]])
    assert grey.min_max(X, np.array([False, True, False])) == approx(expected)


def test_grey_coefficients():
    # Δmin = 0.1 and ρ·Δmax = 0.4, so ξ = 0.5 / (Δ + 0.4)
    differences = np.array([[0.1, 0.6], [0.4, 0.8]])
    assert grey.grey_coefficients(differences, 0.5) == approx(np.array([[1, 0.5], [0.625, 5 / 12]]))
    # With ρ = 0.25, ξ = 0.3 / (Δ + 0.2)
    assert grey.grey_coefficients(differences, 0.25)[0] == approx([1, 0.375])
    assert grey.grey_coefficients(np.zeros((1, 2)), 0.5).tolist() == [[1, 1]]


def test_grey_grades():
    # Columns: (3·1 + 0.6)/4, (3·0.5 + 0.9)/4, (3·0.4 + 0.8)/4.
    # Rows: (1 + 0.5 + 2·0.4)/4, (0.6 + 0.9 + 2·0.8)/4.
    coefficients = np.array([[1, 0.5, 0.4], [0.6, 0.9, 0.8]])
    indicators, firms = grey.grey_grades(coefficients, np.array([3.0, 1]), np.array([1.0, 1, 2]))
    assert indicators == approx([0.9, 0.6, 0.5]) and firms == approx([0.575, 0.775])


def test_analyse():
    # Row 0 aims at 1 and row 1 at 0, so Δ = 0 ½ / ½ 1. With ρ = ½, ξ = ½ / (Δ + ½).
    z, reference = np.array([[1, 0.5], [0.5, 1]]), np.array([1.0, 0])
    analysis = grey.analyse(z, reference, 0.5, np.array([3.0, 1]), np.ones(2))
    assert analysis.normalised.tolist() == z.tolist() and analysis.reference.tolist() == [1, 0]
    assert analysis.differences == approx(np.array([[0, 0.5], [0.5, 1]]))
    assert analysis.coefficients == approx(np.array([[1, 0.5], [0.5, 1 / 3]]))
    assert analysis.indicator_grades == approx([3.5 / 4, 11 / 24])  # (3·1 + ½)/4, (3·½ + ⅓)/4
    assert analysis.firm_grades == approx([0.75, 5 / 12])  # (1 + ½)/2, (½ + ⅓)/2
    # Each row has one target for all its cells: 1 for row 0, and ½ for row 1.
    analysis = grey.analyse(z, np.array([1, 0.5]), 0.5, np.ones(2), np.ones(2))
    assert analysis.differences == approx(np.array([[0, 0.5], [0, 0.5]]))


def test_against_ideal():
    # z = 0 1 / ¼ 0 / 1 ¾, and ξ = ½ / (1 - z + ½) = ⅓ 1 / ⅖ ⅓ / 1 ⅔.
    analysis = grey.against_ideal(np.array([[2.0, 10], [4, 50], [10, 20]]), np.array([False, True]))
    assert analysis.firm_grades == approx([2 / 3, 11 / 30, 5 / 6])
    assert analysis.indicator_grades == approx([26 / 45, 2 / 3])


def test_mid_rank():
    assert scaling.mid_rank(1, 2, 4) == 0.5  # (1 + 2/2) / 4


def test_ranks():
    # 900 has 3 values below it and equals 1: 3.5/4. Each 5 has 1 below it and equals 2: 2/4.
    train = np.array([[900.0, 1], [1, 2], [5, 3], [5, 4]])
    assert scaling.ranks(train, train) == approx(np.array([[7, 1], [1, 3], [4, 5], [4, 7]]) / 8)
    # A new row. 3 is above one of the four values in its column, and 9 is above all of them.
    assert scaling.ranks(np.array([[3.0, 9]]), train) == approx(np.array([[0.25, 1]]))


# Column 0 is lowest for the risky firm, so it is turned round. Then, in eighths, Δ = 1 3 5 1 for
# column 0 and 1 3 7 3 for column 1, and ξ = 4.5 / (Δ + 3.5). The one risky row weighs as much as
# the three others.
RANKED = np.array([[7, 1], [5, 3], [3, 7], [1, 5]]) / 8
LAST_IS_RISKY = np.array([0, 0, 0, 1])
GRADES = [((1 + 9 / 13 + 9 / 17) / 3 + 1) / 2, ((1 + 9 / 13 + 3 / 7) / 3 + 9 / 13) / 2]


def test_follow_label():
    analysis = grey.follow_label(RANKED, LAST_IS_RISKY, 0.5)
    assert analysis.normalised == approx(np.array([[1, 1], [3, 3], [5, 7], [7, 5]]) / 8)
    assert analysis.indicator_grades == approx(GRADES)


def test_against_label():
    X = np.array([[40.0, 1], [30, 2], [20, 9], [10, 3]])  # its ranks are RANKED
    assert grey.against_label(X, LAST_IS_RISKY).indicator_grades == approx(GRADES)


def test_select():
    # Half of 5 is 2.5, which rounds to 2. The best is column 3; of the two at 0.7, column 1 wins.
    grades = np.array([0.5, 0.7, 0.6, 0.9, 0.7])
    assert grey.select(grades).tolist() == [1, 3]
    assert grey.select(grades, share=0.75).tolist() == [1, 2, 3, 4]  # 3.75 rounds to 4
    assert grey.select(grades, share=0.05).tolist() == [3]  # 0.25 rounds to 0, but one is kept


# The library's own classes and functions. The course leaves out the tests from here on.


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
    grades = mr.grey_relational_analysis(np.transpose(indicators), cost=[1, 2, 3]).firm_grades
    assert grades == approx([0.462992, 0.555994, 0.649074, 0.652723, 0.493562, 0.613015], abs=1e-6)


def test_series_scaled_by_their_means():  # a published example
    series = [
        [386, 408, 422, 482, 511, 561],
        [839, 846, 960, 1258, 1577, 1893],
        [763, 808, 953, 1010, 1268, 1352],
    ]
    reference = [1988, 2061, 2335, 2750, 3356, 3806]
    analysis = mr.grey_relational_analysis(np.transpose(series), reference, scaling="mean")
    assert analysis.indicator_grades == approx([0.5084, 0.6243, 0.7573], abs=5e-5)


def test_series_scaled_by_their_first_values():
    # Reference 1, 2; series 1, 2 and 1, 4. Δ = 0, 0 and 0, 2; ξ = 1/(Δ + 1).
    analysis = mr.grey_relational_analysis([[5, 2], [10, 8]], [3, 6], scaling="first")
    assert analysis.indicator_grades == approx([1, 2 / 3])


def test_selector():
    # The table of test_against_label.
    X, y = [[40, 1], [30, 2], [20, 9], [10, 3]], [0, 0, 0, 1]
    selector = mr.GreyRelationalSelector(1).fit(X, y)
    assert selector.grades_ == approx(GRADES)
    assert selector.transform(X)[:, 0].tolist() == [40, 30, 20, 10]
    # The paper's form: z = 1 ⅔ ⅓ 0 and 0 ⅛ 1 ¼, and ξ = 1 / (3 - 2z).
    literal = mr.GreyRelationalSelector(reference="ideal", threshold=0.55).fit(X)
    assert literal.grades_ == approx(
        [(1 + 3 / 5 + 3 / 7 + 1 / 3) / 4, (1 / 3 + 4 / 11 + 1 + 2 / 5) / 4]
    )
    assert literal.support_.tolist() == [True, False]
