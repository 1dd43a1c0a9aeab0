import numpy as np
from pytest import approx

import minirisk as mr
from minirisk.textbook import borderline, random_balance, smote

LINE = np.array([[0.0], [1], [2], [3], [10]])

# The risky rows are at 0, 1, 2, 10, 11 and 30. The two nearest rows of 0, 1 and 2 are risky. Those
# of 10 are 11 and 12, and those of 11 are 10 and 12: half are safe. Those of 30 are both safe.
BORDER = np.array([0.0, 1, 2, 10, 11, 30, 12, 29, 31, *range(50, 57)]).reshape(16, 1)
BORDER_Y = np.array([1] * 6 + [0] * 10)


def test_squared_distances():  # eq. 1
    a, b = np.array([[0.0, 0], [1, 2], [7, 7]]), np.array([[3.0, 4], [2, 0], [7, 7]])
    assert smote.squared_distances(a, b) == approx([25, 5, 0])  # 9 + 16, 1 + 4
    assert smote.squared_distances(a, np.array([1.0, 1])) == approx([2, 1, 72])  # 1 + 1, 1, 36 + 36


def test_nearest_others():
    # From 1, both 0 and 2 are 1 away: the earlier row comes first.
    assert smote.nearest_others(LINE, np.array([1, 4]), 2).tolist() == [[0, 2], [3, 2]]
    # Four copies of one point: no row is its own neighbour.
    neighbours = smote.nearest_others(np.ones((4, 2)), np.arange(4), 2)
    assert neighbours.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]
    # From 0.2, both others are 0.1 away, although floats make 0.3 - 0.2 a little smaller.
    assert smote.nearest_others(np.array([[0.1], [0.2], [0.3]]), np.array([1]), 1).tolist() == [[0]]


def test_apportion():
    # 10·W = 0.49 1.40 1.71 1.40 5.00. Whole parts make 8; the remainders .71 and .49 get the rest.
    assert smote.apportion(np.array([8, 23, 28, 23, 82]) / 164, 10).tolist() == [1, 1, 2, 1, 5]
    assert smote.apportion(np.array([0.25] * 4), 6).tolist() == [2, 2, 1, 1]
    # 4·W = 0.5 0.5 1.5 1.5. All four remainders tie, so the first two seeds get the two left over.
    counts = smote.apportion(np.array([1, 1, 3, 3]) / 8, 4)
    assert counts.tolist() == [1, 1, 1, 1] and counts.dtype.kind == "i"


def test_draw_seeds():
    # 8·W = 1, 5, 2, with nothing left over.
    rng = np.random.default_rng(0)
    assert sorted(smote.draw_seeds(np.array([1, 5, 2]) / 8, 8, rng)) == [0, 1, 1, 1, 1, 1, 2, 2]
    # Three equal seeds and one new row. In 60 tries, each of them gets it at some time.
    assert {smote.draw_seeds(np.ones(3) / 3, 1, rng)[0] for _ in range(60)} == {0, 1, 2}
    # Only an array of integers can pick rows, even when it is empty.
    assert smote.draw_seeds(np.ones(3) / 3, 0, rng).dtype.kind in "iu"


def test_interpolate():  # eq. 6; the first row is Chawla et al.'s Table 1
    # (6, 4) + 0.25·(-2, -1) and (0, 10) + 0.5·(4, -10)
    seeds, partners = np.array([[6.0, 4], [0, 10]]), np.array([[4.0, 3], [4, 0]])
    assert smote.interpolate(seeds, partners, np.array([0.25, 0.5])).tolist() == [
        [5.5, 3.75],
        [2, 5],
    ]
    # A table of no rows still has its columns.
    assert smote.interpolate(seeds[:0], partners[:0], np.array([])).shape == (0, 2)


def test_make_rows():
    # All the weight is on (0, 0). Its two nearest points are those of (4, 0) and (0, 4), although
    # (1, 1) is nearer in X. So half of the new rows lie on each axis, on average 2 from (0, 0).
    X, points = np.array([[0.0, 0], [4, 0], [0, 4], [1, 1]]), np.array([[0.0], [1], [2], [9]])
    weights, rng = np.array([1.0, 0, 0, 0]), np.random.default_rng(0)
    new = smote.make_rows(X, points, weights, 1000, 2, rng)
    assert new.shape == (1000, 2) and (new.min(axis=1) == 0).all() and new.max() <= 4
    assert new.mean(axis=0) == approx([1, 1], abs=0.25)
    assert (new.max(axis=1) < 1).mean() == approx(0.25, abs=0.09)  # a quarter of the steps are < ¼
    # Two rows have only each other, whatever k is.
    new = smote.make_rows(X[:2], points[:2], np.array([0.5, 0.5]), 50, 5, rng)
    assert (new[:, 0] > 0).all() and (new[:, 0] < 4).all() and (new[:, 1] == 0).all()
    # A table of no rows still has its columns.
    assert smote.make_rows(X, points, weights, 0, 2, rng).shape == (0, 2)


def test_equal_weights():
    assert smote.equal_weights(BORDER, BORDER_Y == 1) == approx([1 / 6] * 6)


def first_row_only(points, in_class):  # toy seed weights, for three rare rows
    return np.array([1.0, 0, 0])


def test_smote_resample():
    # 3 risky rows and 9 safe ones need 6 new rows, which come after the real ones.
    X = np.array([[0.0, 0], [1, 0], [0, 10]] + [[2, 1000]] * 9)
    y = np.array([1] * 3 + [0] * 9)
    X_new, y_new = smote.resample(X, y, rng=0)
    assert X_new[:12].tolist() == X.tolist() and y_new.tolist() == y.tolist() + [1] * 6
    # Class 0 can be the rare one too. And one rare row has no partner, so nothing is added.
    assert smote.resample(X, 1 - y, rng=0)[1][12:].tolist() == [0] * 6
    assert smote.resample(X[2:], y[2:], rng=0)[1].tolist() == y[2:].tolist()
    # Column 1 spreads far more than column 0. So, once they are standardised, (0, 10) is the
    # nearest to (0, 0), and the new rows have 0 in column 0. In X itself, (1, 0) is the nearest.
    X_new, _ = smote.resample(X, y, rng=0, k=1, seed_weights=first_row_only)
    assert X_new[12:, 0].tolist() == [0] * 6
    X_new, _ = smote.resample(X, y, rng=0, k=1, seed_weights=first_row_only, points=X)
    assert X_new[12:, 1].tolist() == [0] * 6


def test_distance_sums():  # eq. 2
    # 1+2+3+10, 1+1+2+9, 2+1+1+8, 3+2+1+7, 10+9+8+7
    assert smote.distance_sums(LINE) == approx([16, 13, 12, 13, 34])
    assert smote.distance_sums(np.array([[0.0, 0], [3, 0], [0, 4]])) == approx(
        [7, 8, 9]
    )  # sides 3, 4, 5


def test_seed_table():  # eqs. 3, 4 and 5
    # ND = (D - 12) / 22, whose mean is 5.6/22; the RND sum to 32.8/22
    table = smote.seed_table(np.array([16.0, 13, 12, 13, 34]))
    assert approx(np.array([4, 1, 0, 1, 22]) / 22) == table.ND
    assert approx(np.array([1.6, 4.6, 5.6, 4.6, 16.4]) / 22) == table.RND
    assert approx(np.array([8, 23, 28, 23, 82]) / 164) == table.W
    assert smote.seed_table(np.array([3.0, 3])).W.tolist() == [0.5, 0.5]  # two rows always tie
    assert smote.seed_table(np.zeros(4)).W.tolist() == [0.25] * 4  # four copies of one row
    tied = smote.seed_table(np.array([3.0, 3, 3, 3 + 1e-9]))  # equal, to within a millionth
    assert approx([0.25] * 4) == tied.W and tied.ND.tolist() == tied.RND.tolist() == [0] * 4


def test_distance_weights():
    # The class is the five rows of test_distance_sums, so these are the W of test_seed_table.
    points, in_class = np.vstack([LINE, [[50]]]), np.arange(6) < 5
    assert smote.distance_weights(points, in_class) == approx(np.array([8, 23, 28, 23, 82]) / 164)


def test_weighted_resample():
    # As in test_apportion, the row at 10 seeds 5 of the 10 new rows. Its nearest partner is at 3.
    # The other seeds and their partners are all at 3 or below.
    X, y = np.vstack([LINE, np.full((15, 1), 50)]), np.array([1] * 5 + [0] * 15)
    assert (smote.weighted_resample(X, y, rng=0, k=1)[0][20:] > 3).sum() == 5


def test_other_class_shares():
    assert borderline.other_class_shares(BORDER, BORDER_Y == 1, 2).tolist() == [
        0,
        0,
        0,
        0.5,
        0.5,
        1,
    ]


def test_in_danger():
    assert borderline.in_danger(np.array([0.4, 0.5, 0.9, 1])).tolist() == [False, True, True, False]


def test_as_weights():
    assert borderline.as_weights(np.array([0, 0.5, 0.5, 1])).tolist() == [0, 0.25, 0.25, 0.5]
    assert borderline.as_weights(np.zeros(2)).tolist() == [0.5, 0.5]


def test_borderline_resample():
    # Only 10 and 11 are in danger, and each is the other's nearest risky row.
    new = borderline.borderline_resample(BORDER, BORDER_Y, rng=0, k=1, m=2)[0][16:]
    assert np.floor(new[:, 0]).tolist() == [10] * 4


def test_adasyn_resample():
    # With k = 1, the nearest row of 10 is 11, and that of 11 is 10 (a tie with 12, but earlier).
    # Only 30 has a safe one. So it seeds all four new rows, and its partner is 11.
    new = borderline.adasyn_resample(BORDER, BORDER_Y, rng=0, k=1)[0][16:]
    assert len(new) == 4 and ((new > 11) & (new <= 30)).all()


def test_rate_of_two_sizes():
    rates = random_balance.imbalance_rate(np.array([20, 5, 7]), np.array([5, 20, 7]))
    assert rates.tolist() == [0.75, 0.75, 0]  # (20 - 5) / 20, either way round


def test_allowed_sizes():
    assert random_balance.allowed_sizes(7, 1.0).tolist() == [2, 3, 4, 5]  # 2 .. n - 2
    # Of 100 rows, 49 against 51 has rate 2/51 = 0.039, and 48 against 52 has 4/52 = 0.077.
    assert random_balance.allowed_sizes(100, 0.05).tolist() == [49, 50, 51]
    assert random_balance.allowed_sizes(9, 0.5).tolist() == [
        4,
        5,
    ]  # 3 against 6 is exactly 0.5: not under it
    sizes = random_balance.allowed_sizes(7, 0.05)  # even 3 against 4 has rate 1/4
    assert sizes.tolist() == [] and sizes.dtype.kind in "iu"


def test_draw_sizes():
    # Of 7 rows, a class may get 2 to 5. With a tolerance of 0.05 no size is allowed: 3 against 4.
    rng = np.random.default_rng(0)
    plain = {tuple(random_balance.draw_sizes(7, 1.0, rng)) for _ in range(80)}
    assert plain == {(2, 5), (3, 4), (4, 3), (5, 2)}
    assert {tuple(random_balance.draw_sizes(7, 0.05, rng)) for _ in range(40)} == {(3, 4), (4, 3)}


def test_random_balance_resample():
    # Of 10 rows, only 5 against 5 is within 5%. So 3 of the 8 safe rows go, and 3 new risky rows
    # are made between 8 and 9. They come after the real rows, which keep their order.
    X, y = np.arange(10.0).reshape(10, 1), np.array([0] * 8 + [1] * 2)
    X_new, y_new = random_balance.resample(X, y, rng=0, tolerance=0.05)
    assert y_new.tolist() == [0] * 5 + [1] * 5
    assert X_new[:7, 0].tolist() == sorted(set(X_new[:5, 0])) + [8, 9]
    assert np.floor(X_new[7:, 0]).tolist() == [8, 8, 8]
    # Any of the safe rows may go, so the first row that is kept varies.
    assert len({random_balance.resample(X, y, seed, 0.05)[0][0, 0] for seed in range(50)}) > 1
    # Plain random balance gives the risky class any size from 2 to 8.
    sizes = {random_balance.resample(X, y, seed)[1].sum() for seed in range(120)}
    assert sizes == {2, 3, 4, 5, 6, 7, 8}


def test_pca_resample():
    # The safe rows stretch along (1, 1), so the one component measures x + y. By that measure,
    # (3, -3) and (-3, 3) are at one point, and so are (5, 1) and (1, 5). Each is the other's
    # partner, so a new row has x + y = 0 or 6. In both columns, (3, -3) is nearer to (5, 1).
    X = np.array([[3.0, -3], [-3, 3], [5, 1], [1, 5]] + [[20, 20], [-20, -20]] * 4)
    y = np.array([1] * 4 + [0] * 8)
    new = smote.pca_resample(X, y, rng=0, k=1, n_components=1)[0][12:]
    assert sorted(new.sum(axis=1)) == approx([0, 0, 6, 6])


# The library's own classes and functions. The course leaves out the tests from here on.


def test_weighted_smote_seeds_by_its_weights():
    X, y = np.vstack([LINE, np.full((15, 1), 50)]), [1] * 5 + [0] * 15
    sampler = mr.WeightedSMOTE(random_state=0).fit(X, y)
    assert np.bincount(sampler.seeds_).tolist() == [1, 1, 2, 1, 5]  # as in test_apportion


def test_partners_are_drawn_with_replacement():  # step 2
    # Each of two rows seeds three new ones, and has only the other for a neighbour.
    sampler = mr.WeightedSMOTE(random_state=0).fit(np.arange(10.0)[:, None], [1] * 2 + [0] * 8)
    assert sorted(zip(sampler.seeds_, sampler.partners_)) == [(0, 1)] * 3 + [(1, 0)] * 3


def test_borderline_seeds_are_the_rows_in_danger():
    sampler = mr.BorderlineSMOTE(m_neighbors=2, random_state=0).fit(BORDER, BORDER_Y)
    assert np.bincount(sampler.seeds_, minlength=6).tolist() == [0, 0, 0, 2, 2, 0]


def test_adasyn_seeds_by_foreign_share():
    sampler = mr.ADASYN(k_neighbors=2, random_state=0).fit(
        BORDER, BORDER_Y
    )  # ½ : ½ : 1 of 4 new rows
    assert np.bincount(sampler.seeds_).tolist() == [0, 0, 0, 1, 1, 2]


def test_categories_go_by_the_neighbours_vote():
    # With k = 3 the neighbours are all the other minority rows: at least two of them have a 7.
    X, y = [[0, 7], [1, 7], [2, 7], [3, 9]] + [[5, 8]] * 12, [1] * 4 + [0] * 12
    new = mr.SMOTE(k_neighbors=3, categorical_features=[1], random_state=0).fit_resample(X, y)[0][
        16:
    ]
    assert new[:, 1].tolist() == [7] * 8


def test_the_papers_20_and_500_become_200_and_270():
    # 20·9 = 180 new rows, and 1.5·180 = 270 normal rows kept
    X, y = np.arange(520.0)[:, None], [1] * 20 + [0] * 500
    X, y = mr.SMOTE(sampling_strategy={1: 200}).fit_resample(X, y)
    X, y = mr.RandomUnderSampler(sampling_strategy={0: 270}).fit_resample(X, y)
    assert np.bincount(y).tolist() == [270, 200]
