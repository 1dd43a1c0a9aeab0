import numpy as np
from pytest import approx

from minirisk import ADASYN, SMOTE, BorderlineSMOTE, RandomUnderSampler, WeightedSMOTE
from minirisk.textbook.random_balance import allowed_sizes
from minirisk.textbook.smote import (
    apportion,
    distance_sums,
    interpolate,
    nearest_others,
    seed_table,
    squared_distances,
)

LINE = np.array([[0.0], [1], [2], [3], [10]])


def test_squared_distances():  # eq. 1
    a, b = np.array([[0.0, 0], [1, 2], [7, 7]]), np.array([[3.0, 4], [2, 0], [7, 7]])
    assert squared_distances(a, b) == approx([25, 5, 0])  # 9 + 16, 1 + 4


def test_nearest_others():
    # From 1, both 0 and 2 are 1 away: the earlier row comes first.
    assert nearest_others(LINE, np.array([1, 4]), 2).tolist() == [[0, 2], [3, 2]]
    # Four copies of one point: no row is its own neighbour.
    assert nearest_others(np.ones((4, 2)), np.arange(4), 2).tolist() == [
        [1, 2],
        [0, 2],
        [0, 1],
        [0, 1],
    ]


def test_interpolate():  # eq. 6; the first row is Chawla et al.'s Table 1
    # (6, 4) + 0.25·(-2, -1) and (0, 10) + 0.5·(4, -10)
    seeds, partners = np.array([[6.0, 4], [0, 10]]), np.array([[4.0, 3], [4, 0]])
    assert interpolate(seeds, partners, np.array([0.25, 0.5])).tolist() == [[5.5, 3.75], [2, 5]]


def test_distance_sums():  # eq. 2
    # 1+2+3+10, 1+1+2+9, 2+1+1+8, 3+2+1+7, 10+9+8+7
    assert distance_sums(LINE) == approx([16, 13, 12, 13, 34])
    assert distance_sums(np.array([[0.0, 0], [3, 0], [0, 4]])) == approx([7, 8, 9])  # sides 3, 4, 5


def test_seed_table():  # eqs. 3, 4 and 5
    # ND = (D - 12) / 22, whose mean is 5.6/22; the RND sum to 32.8/22
    table = seed_table(np.array([16.0, 13, 12, 13, 34]))
    assert approx(np.array([4, 1, 0, 1, 22]) / 22) == table.ND
    assert approx(np.array([1.6, 4.6, 5.6, 4.6, 16.4]) / 22) == table.RND
    assert approx(np.array([8, 23, 28, 23, 82]) / 164) == table.W
    assert seed_table(np.array([3.0, 3])).W.tolist() == [0.5, 0.5]  # two rows always tie
    assert seed_table(np.zeros(4)).W.tolist() == [0.25] * 4  # four copies of one row
    tied = seed_table(np.array([3.0, 3, 3, 3 + 1e-9]))  # equal, to within a millionth
    assert approx([0.25] * 4) == tied.W and tied.ND.tolist() == tied.RND.tolist() == [0] * 4


def test_apportion():
    # 10·W = 0.49 1.40 1.71 1.40 5.00. Whole parts make 8; the remainders .71 and .49 get the rest.
    assert apportion(np.array([8, 23, 28, 23, 82]) / 164, 10).tolist() == [1, 1, 2, 1, 5]
    assert apportion(np.array([0.25] * 4), 6).tolist() == [2, 2, 1, 1]
    # 4·W = 0.5 0.5 1.5 1.5. All four remainders tie, so the first two seeds get the two left over.
    counts = apportion(np.array([1, 1, 3, 3]) / 8, 4)
    assert counts.tolist() == [1, 1, 1, 1] and counts.dtype.kind == "i"


def test_allowed_sizes():
    assert allowed_sizes(7, 1.0).tolist() == [2, 3, 4, 5]  # 2 .. n - 2
    # Of 100 rows, 49 against 51 has rate 2/51 = 0.039, and 48 against 52 has 4/52 = 0.077.
    assert allowed_sizes(100, 0.05).tolist() == [49, 50, 51]
    assert allowed_sizes(9, 0.5).tolist() == [4, 5]  # 3 against 6 is exactly 0.5: not under it
    assert allowed_sizes(7, 0.05).tolist() == []  # even 3 against 4 has rate 1/4


def test_weighted_smote_seeds_by_its_weights():
    X, y = np.vstack([LINE, np.full((15, 1), 50)]), [1] * 5 + [0] * 15
    sampler = WeightedSMOTE(random_state=0).fit(X, y)
    assert np.bincount(sampler.seeds_).tolist() == [1, 1, 2, 1, 5]  # as in test_apportion


def test_partners_are_drawn_with_replacement():  # step 2
    # Each of two rows seeds three new ones, and has only the other for a neighbour.
    sampler = WeightedSMOTE(random_state=0).fit(np.arange(10.0)[:, None], [1] * 2 + [0] * 8)
    assert sorted(zip(sampler.seeds_, sampler.partners_)) == [(0, 1)] * 3 + [(1, 0)] * 3


# Minority at 0, 1, 2, 10, 11 and 30. The two nearest rows of 0, 1 and 2 are minority. Those of 10
# are 11 and 12, and those of 11 are 10 and 12: half foreign. Those of 30 are both foreign.
BORDER = np.array([0, 1, 2, 10, 11, 30, 12, 29, 31, *range(50, 57)])[:, None], [1] * 6 + [0] * 10


def test_borderline_seeds_are_the_rows_in_danger():
    sampler = BorderlineSMOTE(m_neighbors=2, random_state=0).fit(*BORDER)
    assert np.bincount(sampler.seeds_, minlength=6).tolist() == [0, 0, 0, 2, 2, 0]


def test_adasyn_seeds_by_foreign_share():
    sampler = ADASYN(k_neighbors=2, random_state=0).fit(*BORDER)  # ½ : ½ : 1 of 4 new rows
    assert np.bincount(sampler.seeds_).tolist() == [0, 0, 0, 1, 1, 2]


def test_categories_go_by_the_neighbours_vote():
    # With k = 3 the neighbours are all the other minority rows: at least two of them have a 7.
    X, y = [[0, 7], [1, 7], [2, 7], [3, 9]] + [[5, 8]] * 12, [1] * 4 + [0] * 12
    new = SMOTE(k_neighbors=3, categorical_features=[1], random_state=0).fit_resample(X, y)[0][16:]
    assert new[:, 1].tolist() == [7] * 8


def test_the_papers_20_and_500_become_200_and_270():
    # 20·9 = 180 new rows, and 1.5·180 = 270 normal rows kept
    X, y = np.arange(520.0)[:, None], [1] * 20 + [0] * 500
    X, y = SMOTE(sampling_strategy={1: 200}).fit_resample(X, y)
    X, y = RandomUnderSampler(sampling_strategy={0: 270}).fit_resample(X, y)
    assert np.bincount(y).tolist() == [270, 200]
