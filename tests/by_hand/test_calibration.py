import numpy as np
from pytest import approx

from minirisk import EarlyWarningModel, datasets
from minirisk.evaluation.calibration import apply_platt, best_threshold, fit_platt, grade_edges
from minirisk.risk.blend import blend_weights

SCORES = np.array([0.9, 0.7, 0.6, 0.4, 0.3, 0.1])
POSITIVE = np.array([True, False, False, True, False, False])


def test_platt_scaling_meets_its_targets():
    # Two score levels and two parameters: the fit reaches Platt's targets, (200 + 1)/(200 + 2) for
    # positives and 1/(600 + 2) for negatives, averaged at each level.
    scores = np.repeat([0.4, 0.8], 400)
    positive = np.repeat([True, False, True, False], [40, 360, 160, 240])
    expected = np.array([40 * 201 / 202 + 360 / 602, 160 * 201 / 202 + 240 / 602]) / 400
    assert apply_platt(np.array([0.4, 0.8]), fit_platt(scores, positive)) == approx(
        expected, abs=1e-4
    )


def test_best_threshold():
    # Warning the top row: κ = (5/6 - 22/36) / (14/36) = 4/7, G² = ½·1, and one miss.
    # Warning the top four: κ = (4/6 - 16/36) / (20/36) = 2/5, and two false alarms.
    assert best_threshold(SCORES, POSITIVE, "kappa") == approx(0.8)
    assert best_threshold(SCORES, POSITIVE, "cost", cost_ratio=1.5) == approx(0.8)
    assert best_threshold(SCORES, POSITIVE, "cost", cost_ratio=3) == approx(0.35)
    # With the third row positive too: G² = ⅓·1 for the top row, and 1·⅔ for the top four.
    assert best_threshold(SCORES, POSITIVE | (SCORES == 0.6), "g_mean") == approx(0.35)


def test_grade_edges():
    # Below 0.5 are 0.1, 0.3, 0.4: median 0.3, and 80% is 0.6 of the way on to 0.4. Above, 0.7.
    assert grade_edges(SCORES, 0.5) == approx([0.3, 0.36, 0.5, 0.7])


def test_blend_weights():
    # The odds are 1:1 where the first member says 0, and 4:1 where it says ln 2; the second member
    # is unrelated to y, and the third moves the odds by 2 for its ln 2. Slopes 2 : 0 : 1.
    cells = [(a, b, c, 4**a * 2**c) for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    rows = np.array([(a, b, c, y) for a, b, c, odds in cells for y in [0] + [1] * odds])
    margins, y = rows[:, :3] * np.log(2), rows[:, 3]
    assert blend_weights(margins, y, freedom=1e9) == approx([2 / 3, 0, 1 / 3], abs=1e-4)
    assert blend_weights(margins, y, freedom=1e-4) == approx([1 / 3] * 3, abs=1e-3)


def test_the_warned_rows_are_those_graded_d_or_e():
    X, y = datasets.load_german_credit()
    model = EarlyWarningModel("logistic", random_state=0).fit(X, y)
    grades = model.predict_grade(X)
    assert set(grades) == set("ABCDE")
    assert np.array_equal(np.isin(grades, ["D", "E"]), model.predict(X) == 1)
