import numpy as np
from pytest import approx

from minirisk import MedianImputer, RankScaler, StandardScaler

NAN = np.nan


def test_standard_scaler():
    # The mean is 3, and the deviation √((4 + 4) / 2) = 2. A constant column becomes 0.
    scaler = StandardScaler().fit([[1, 0.1], [5, 0.1], [NAN, 0.1]])
    assert scaler.transform([[7, 0.1]]).tolist() == [[2, 0]]


def test_rank_scaler():
    # Mid-ranks: 1 -> 0.5/4, 5 -> 2/4, 900 -> 3.5/4. And 3 lies halfway from 1 to 5.
    column = [[900], [1], [5], [5]]
    ranks = RankScaler().fit(column).transform([[-7], [3], [5], [1e9], [NAN]])[:, 0]
    assert ranks == approx([0.125, 0.3125, 0.5, 0.875, NAN], nan_ok=True)
    normal = RankScaler(output_distribution="normal").fit_transform(column)[:, 0]
    assert normal == approx([1.1503, -1.1503, 0, 0], abs=1e-4)  # Φ(1.1503) = 0.875


def test_median_imputer():
    imputer = MedianImputer(add_indicator=True).fit([[1, 4], [2, 6], [90, 8], [NAN, 10]])
    assert imputer.transform([[NAN, NAN], [5, 5]]).tolist() == [[2, 7, 1], [5, 5, 0]]
