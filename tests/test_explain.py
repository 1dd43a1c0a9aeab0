"""The printed working and the plots show the numbers of the hand-computed cases in by_hand/."""

import io
import re
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import explain, textbook
from minirisk.estimators.importance import OobErrors
from minirisk.estimators.losses import LogisticLoss
from minirisk.evaluation import Estimate, Summary
from minirisk.explain.style import font_families

matplotlib.use("agg")

X, Y = [[1, 1], [2, 2], [1, 3], [2, 4], [1, 5], [2, 6]], [0, 0, 0, 1, 0, 1]
ARRAYS = np.array(X, dtype=float), np.array(Y)
DOSE, EFFECT = [[10], [20], [25], [35]], [-10, 7, 8, -7]
LINE = [[0], [1], [2], [3], [10]] + [[50]] * 15, [1] * 5 + [0] * 15


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def tree():
    return mr.DecisionTreeClassifier().fit(X, Y)


def tables(text):
    """Each table in the text as {title: cells}, cut where its rule has gaps, so it must align."""
    found = []
    for title, rule, body in re.findall(r"^(.*)\n(-[- ]*)\n((?:.+\n?)*)", text, re.M):
        spans = [slice(*dashes.span()) for dashes in re.finditer("-+", rule)]
        lines = body.splitlines()
        found.append({title[s].strip(): [cell(line[s].strip()) for line in lines] for s in spans})
    return found


def cell(text):
    try:
        return float(text)
    except ValueError:
        return text


def printed(values):
    return approx(list(values), abs=6e-5)


def test_columns_align_with_chinese_names():
    # 资产负债率 takes 10 cells.
    rows = [["资产负债率", 0.5, "12%"], ["roe", -1 / 3, "-"], ["a\nb", 2e-7, None]]
    assert explain.format_table(["指标", "x", "share"], rows).splitlines() == [
        "指标              x  share",
        "----------  -------  -----",
        "资产负债率   0.5000    12%",
        "roe         -0.3333      -",
        "a b           2e-07",
    ]
    assert explain.format_table(["a"], []) == "a\n-"


def test_candidate_splits(tree):
    # The parent scores 20/6; the children's scores are in test_best_split.
    text = explain.splits_text(tree, X, Y)
    (table,) = tables(text)
    assert text.startswith("node 0: (n(0), n(1)) = (4, 2), score 3.3333\n")
    assert table["left if"] == ["x0 <= 1.5"] + [f"x1 <= {t}" for t in (3.5, 5.5, 2.5, 1.5, 4.5)]
    scores = np.array([3 + 5 / 3, 3 + 5 / 3, 17 / 5 + 1, 2 + 2, 1 + 13 / 5, 10 / 4 + 1])
    assert table["gain"] == printed(scores - 20 / 6)
    assert table[""] == ["chosen"] + [""] * 5
    # The right child holds (2, good), (4, bad), (6, bad): 1 + 2 - 5/3 and 1 + 1 - 5/3.
    assert tables(explain.splits_text(tree, X, Y, node=2))[0]["gain"] == printed([4 / 3, 1 / 3])
    assert explain.splits_text(tree, X, Y, max_rows=2).endswith("... and 4 more")


def test_candidates_with_weights_and_missing_values():
    # The bad rows weigh 2·1 and 2·3, and go together only if the gap joins the left: 8 + 1 - 65/9.
    x, y, weights = [[1], [2], [np.nan], [5]], [1, 0, 1, 0], [1, 1, 3, 0]
    model = mr.DecisionTreeClassifier(class_weight={1: 2}).fit(x, y, weights)
    (table,) = tables(explain.splits_text(model, x, y, sample_weight=weights))
    assert table["left if"] == ["x0 <= 1.5 or missing", "x0 is known", "x0 <= 1.5"]
    assert (table["left"][0], table["right"][0], table[""][0]) == ("(0, 8)", "(1, 0)", "chosen")
    assert table["gain"][:1] == printed([16 / 9])
    assert tables(explain.path_text(model, [np.nan]))[0]["branch"] == ["all rows", "x0 <= 1.5 *"]


def test_regression_candidates_and_pruning():
    # The middle cut gains 4²/2 + 24²/2 - 28²/4 = 100. The rest is test_pruning_path.
    x, y = [[1], [2], [3], [4]], [1, 3, 9, 15]
    model = mr.DecisionTreeRegressor(max_depth=1).fit(x, y)
    (table,) = tables(explain.splits_text(model, x, y))
    assert (table["left"][0], table["right"][0], table["gain"][0]) == ("(4, 2)", "(24, 2)", 100)
    assert tables(explain.tree_text(model))[0]["predicts"] == [7, 2, 12]
    path = mr.DecisionTreeRegressor().cost_complexity_pruning_path(x, y)
    assert tables(explain.pruning_text(path)) == [
        {"from alpha": [0, 0.5, 4.5, 25], "leaves": [4, 3, 2, 1], "cost R": [0, 0.5, 5, 30]}
    ]
    points = explain.plot_pruning_path(path).lines[0].get_xydata()
    assert points == approx(np.array([[0, 4], [0.5, 3], [4.5, 2], [25, 1]]))


def test_tree_and_path(tree):  # the tree of test_textbook_recursion
    (table,) = tables(explain.tree_text(tree, names=["a", "b"]))
    assert table["branch"] == ["all rows", "a <= 1.5", "a > 1.5 *", "| b <= 3", "| b > 3 *"]
    assert (table["n(0)"], table["n(1)"]) == ([4, 3, 1, 1, 0], [2, 0, 2, 0, 2])
    assert (table["gain"], table["predicts"]) == ([1.3333, "", 1.3333, "", ""], [0, 0, 1, 0, 1])
    assert tables(explain.tree_text(tree, max_depth=1))[0]["branch"][2:] == ["x0 > 1.5 * ..."]
    (path,) = tables(explain.path_text(tree, [2, 2.5]))
    assert (path["node"], path["row has"], path["predicts"][-1]) == ([0, 2, 3], ["", 2, 2.5], 0)


def test_a_very_deep_tree():
    # Alternating labels: each split peels off one row, so there are 1,500 leaves and 1,499 splits.
    x, y = np.arange(1500.0)[:, None], np.arange(1500) % 2
    model = mr.DecisionTreeClassifier().fit(x, y)
    assert len(explain.tree_text(model).splitlines()) == 2 + 2999
    assert len(explain.path_text(model, [1499]).splitlines()) == 2 + 1500
    assert "chosen" in explain.splits_text(model, x, y, node=2996)
    assert sum("⋮" in text.get_text() for text in explain.plot_tree(model).texts) == 1


def test_a_data_frames_row_is_read_by_name():
    pd = pytest.importorskip("pandas")
    model = mr.DecisionTreeClassifier().fit(pd.DataFrame(X, columns=["a", "b"]), Y)
    (path,) = tables(explain.path_text(model, pd.Series({"b": 5, "a": 1})))
    assert path["branch"] == ["all rows", "a <= 1.5"]


@pytest.mark.parametrize("load", [mr.datasets.load_glass, mr.datasets.load_german_credit])
def test_a_drawn_trees_boxes_do_not_overlap(load):  # many classes; long names
    data = load()
    ax = explain.plot_tree(mr.DecisionTreeClassifier().fit(*data), names=data.feature_names)
    ax.figure.draw_without_rendering()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert len(boxes) > 20 and {box.count_overlaps(boxes) for box in boxes} == {1}


def test_kappa_working():  # the matrix of by_hand/test_metrics.py
    assert explain.kappa_text([[20, 5], [10, 15]]).splitlines()[-3:] == [
        "ACC   = (20 + 15) / 50 = 0.7",
        "p_e   = (25*30 + 25*20) / 50^2 = 0.5",
        "kappa = (0.7 - 0.5) / (1 - 0.5) = 0.4",
    ]


def test_forest_of_perfect_trees():
    # The column is the label, so every tree has κ = 1, which is clipped: w = ln(1.999 / 0.001).
    y = np.arange(60) % 2
    forest = mr.WeightedRandomForestClassifier(3, random_state=0).fit(y[:, None], y)
    (table,) = tables(explain.forest_text(forest))
    assert table["kappa"] == [1] * 3 and table["weight"] == printed([np.log(1999)] * 3)
    assert np.add(table["distinct rows"], table["out of bag"]).tolist() == [60] * 3
    lists = re.match(
        r"bag of tree 1:([\d\s]*).*out of bag:([\d\s]*)",
        explain.bag_text(forest, 1, max_rows=None),
        re.S,
    )
    drawn, missed = (list(map(int, part.split())) for part in lists.groups())
    assert len(drawn) == 60 and missed == sorted(set(range(60)) - set(drawn))
    odd = sum(row % 2 for row in missed)
    assert table["confusion matrix"][1] == f"[[{len(missed) - odd}, 0], [0, {odd}]]"
    votes, count = tables(explain.vote_text(forest, [1]))
    assert votes["vote(1)"] == [1] * 3
    assert count["sum of weight*vote"] == printed([0, 3 * np.log(1999)])


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_the_printed_vote_adds_up_to_the_prediction(voting):
    data, y = mr.datasets.load_glass()
    forest = mr.WeightedRandomForestClassifier(9, max_depth=2, voting=voting, random_state=0)
    votes, count = tables(explain.vote_text(forest.fit(data, y), data[100]))
    by_pencil = [np.dot(votes["weight"], votes[f"vote({c})"]) for c in forest.classes_]
    assert count["sum of weight*vote"] == approx(by_pencil, abs=2e-3)
    assert count["share"] == printed(forest.predict_proba(data[[100]])[0])


def test_boosting_rounds():  # test_dosage_example, with λ = 1
    model = mr.BoostedTreesRegressor(max_depth=2, base_score=0.5, gamma=2)
    rows, nodes, objective, second, *_ = tables(explain.rounds_text(model, DOSE, EFFECT, 2))
    assert (rows["g"], rows["h"], rows["leaf"]) == ([10.5, -6.5, -7.5, 7.5], [1] * 4, [1, 3, 3, 4])
    assert rows["new margin"] == second["margin"] == [-1.075, 1.9, 1.9, -0.625]
    assert (nodes["G"], nodes["H"]) == ([4, 10.5, -6.5, -14, 7.5], [4, 1, 3, 2, 1])
    assert nodes["gain"][0:3:2] == printed([62.4875 / 2, 82.8958 / 2])
    assert nodes["weight"] == printed([-4 / 5, -5.25, 6.5 / 4, 14 / 3, -3.75])
    # The loss is half the squared errors. The penalty is 2·3 leaves + ½Σw².
    errors = [[10.5, 6.5, 7.5, 7.5], [5.25, 11 / 6, 17 / 6, 3.75], [8.925, 5.1, 6.1, 6.375]]
    assert objective["loss"] == printed(np.square(errors).sum(axis=1) / 2)
    assert objective["penalty"][1:2] == printed([6 + (5.25**2 + (14 / 3) ** 2 + 3.75**2) / 2])
    # The objective is the first loss, less the three leaves' scores, plus the 6.
    assert objective["objective"][1:2] == printed(
        [138.5 - (10.5**2 / 2 + 196 / 3 + 7.5**2 / 2) / 2]
    )
    assert not hasattr(model, "n_features_in_")


def test_boosting_rounds_of_classifiers():
    # p = ½ and the positives weigh 3, so the loss is (1 + 1 + 3 + 3)·ln 2.
    model = mr.BoostedTreesClassifier(min_child_weight=0, base_score=0.5, scale_pos_weight=3)
    rows, _, objective = tables(explain.rounds_text(model, DOSE, ["a", "a", "b", "b"]))
    assert (rows["g"], rows["h"]) == ([0.5, 0.5, -1.5, -1.5], [0.25, 0.25, 0.75, 0.75])
    assert objective["loss"][:1] == printed([8 * np.log(2)])
    # Three classes of one row each: p = ⅓, so the second class has g = ⅓, -⅔, ⅓.
    text = explain.rounds_text(mr.BoostedTreesClassifier(), DOSE[:3], ["a", "b", "c"])
    assert "round 1, class b" in text and tables(text)[2]["g"] == printed([1 / 3, -2 / 3, 1 / 3])
    assert tables(text)[-1]["loss"][:1] == printed([3 * np.log(3)])


def test_taylor_plot_and_learning_curves():
    # y = 1 at margin 0: the loss is ln 2, g = -½, h = ¼. The parabola is lowest at 2, by ½.
    true, _, _, lowest = explain.plot_taylor(LogisticLoss(), 1, 0).lines
    assert lowest.get_xydata()[0] == approx([2, np.log(2) - 0.5])
    assert true.get_xydata()[50] == approx([2, np.log(1 + np.exp(-2))])
    model = mr.BoostedTreesRegressor(n_estimators=1, max_depth=2, base_score=0.5)
    curve = explain.plot_learning_curves(model.fit(DOSE, EFFECT, eval_set=[(DOSE, EFFECT)])).lines[
        0
    ]
    assert curve.get_xydata()[0] == approx([1, (8.925**2 + 5.1**2 + 6.1**2 + 6.375**2) / 8])


def test_weighted_smote_table():  # test_seed_table and test_apportion
    (table,) = tables(explain.seed_weights_text(mr.WeightedSMOTE(standardize=False), *LINE))
    assert table["D"] == [16, 13, 12, 13, 34] and table["rows made"] == [1, 1, 2, 1, 5]
    assert table["ND"] == printed(np.array([4, 1, 0, 1, 22]) / 22)
    assert table["RND"] == printed(np.array([1.6, 4.6, 5.6, 4.6, 16.4]) / 22)
    assert table["W"] == printed(np.array([8, 23, 28, 23, 82]) / 164)


def test_new_rows_lie_where_the_table_says():
    (table,) = tables(explain.new_rows_text(mr.RandomBalance(random_state=1), *LINE))
    seed, partner = (np.take(LINE[0], np.int64(table[key])) for key in ("seed", "partner"))
    assert table["x0"] and table["x0"] == approx(seed + table["u"] * (partner - seed), abs=1e-3)


def test_resampling_plot():
    # The risky rows are (2, 4) and (2, 6). Two new ones lie between them; or two safe ones go.
    def points(sampler):
        drawn = marks(explain.plot_resampling(sampler, X, Y))
        return {label: spots for label, (spots, _) in drawn.items()}

    grown, shrunk = points(mr.SMOTE()), points(mr.RandomUnderSampler())
    assert grown["seed weight"] == grown["class 1"] == [[2, 4], [2, 6]]
    assert [x == 2 and 4 <= y <= 6 for x, y in grown["new"]] == [True, True]
    assert len(shrunk["dropped"]) == len(shrunk["class 0"]) == 2


def test_pca_working():
    # Centred, the rows are ±2·(3, 4) and ±(4, -3). Σx² = 104, Σxy = 72, Σy² = 146, each over 3.
    rows = np.array([[6, 8], [-6, -8], [4, -3], [-4, 3]]) + [1, 2]
    pca = mr.PCA().fit(rows)
    matrix, kept = tables(explain.pca_text(pca, rows))
    assert matrix["mean"] == [1, 2]
    assert matrix["x0"] + matrix["x1"] == printed(np.array([104, 72, 72, 146]) / 3)
    assert kept["eigenvalue"] == printed([200 / 3, 50 / 3])
    assert (kept["so far"], kept["x0"], kept["x1"]) == ([0.8, 1], [0.6, 0.8], [0.8, -0.6])
    assert [bar.get_height() for bar in explain.plot_scree(pca).patches] == approx([0.8, 0.2])
    scores = explain.plot_projection(pca, rows).collections[0].get_offsets().data
    assert scores == approx(np.array([[10, 0], [-10, 0], [0, 5], [0, -5]]))
    end = explain.plot_principal_axes(pca, rows).lines[0].get_xydata()[1]
    assert end == approx([1, 2] + 2 * np.sqrt(200 / 3) * np.array([0.6, 0.8]))


def test_grey_tables():
    # z is test_min_max's. Δ runs from 0 to 1, so ξ = 0.5 / (Δ + 0.5).
    analysis = mr.grey_relational_analysis([[2, 10], [4, 50], [10, 20]], cost=[1])
    z, differences, coefficients, grades = tables(explain.grey_text(analysis))
    assert (z["x0"], z["x1"], differences["x1"]) == ([0, 0.25, 1], [1, 0, 0.75], [0, 1, 0.25])
    assert coefficients["x0"] == printed([1 / 3, 0.4, 1])
    assert coefficients["firm's grade"] == printed([2 / 3, 11 / 30, 5 / 6])
    assert grades["grade"] == printed([26 / 45, 2 / 3])


def test_summaries_curves_and_rankings():
    summary = Summary({"auc": Estimate(0.8, 0.7, 0.9)}, {"auc": Estimate(0.1, -1e-5, 0.2)}, None)
    assert explain.summary_text({"m": summary}, ["auc"]).endswith("0.800 [0.700, 0.900]")
    text = explain.summary_text({"m": summary}, ["auc"], differences=True)
    assert text.endswith("+0.100 [+0.000, +0.200]")
    roc = explain.plot_roc([1, 0, 1], {"m": [0.9, 0.6, 0.3]}).lines[1]
    assert roc.get_xydata().tolist() == [[0, 0], [0, 0.5], [1, 0.5], [1, 1]]
    bars = explain.plot_ranking([1, 3, 2], "gain", names="abc", top=2)
    assert [label.get_text() for label in bars.get_yticklabels()] == ["b", "c"]
    assert [bar.get_width() for bar in bars.patches] == [3, 2]
    errors = explain.plot_oob_errors(OobErrors(np.array([0.3]), np.array([[0.1, 0.5]]))).lines
    assert [line.get_xydata().tolist() for line in errors] == [[[1, 0.3]], [[1, 0.1]], [[1, 0.5]]]


@pytest.mark.parametrize("name", [r"$\nonsense$ in $", "资产负债率"])
def test_users_names_are_drawn_as_they_are(name):
    if not name.isascii() and len(font_families()) == 1:
        pytest.skip("no Chinese font is installed")
    names, y = [name, name + "2"], np.take(["ok", name], Y)
    model, (figure, axes) = mr.DecisionTreeClassifier().fit(X, y), plt.subplots(1, 5)
    drawn = [
        explain.plot_tree(model, names=names, ax=axes[0]),
        explain.plot_regions(model, X, y, names=names, ax=axes[1]),
        explain.plot_resampling(mr.SMOTE(), X, y, names=names, ax=axes[2]),
        explain.plot_ranking([1, 2], name, names=names, ax=axes[3]),
        explain.plot_roc(Y, {name: Y}, ax=axes[4]),
    ]
    assert drawn == list(axes) and axes[1].get_xlabel() == name
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing glyph only warns
        figure.savefig(io.BytesIO())


def marks(ax):
    """Each labelled set of marks, as {label: (points, areas)}."""
    return {c.get_label(): (c.get_offsets().tolist(), c.get_sizes()) for c in ax.collections}


def line(ax, label):
    return next(each for each in ax.lines if each.get_label() == label).get_xydata()


def noisy_rows(seed, n_rows=120):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_rows, 2))
    return rows, (rows[:, 0] + rng.normal(size=n_rows) > 1).astype(int)


@pytest.mark.parametrize("sampler", [mr.SMOTE(), mr.RandomUnderSampler()])
def test_a_bag_with_a_sampler_shows_what_the_tree_got(sampler):
    # The sampler gets each drawn row once. It brings both classes to the larger or smaller size.
    rows, y = noisy_rows(0, 40)
    forest = mr.RandomForestClassifier(2, sampler=sampler, random_state=0).fit(rows, y)
    text = explain.bag_text(forest, 1, max_rows=None)
    given = list(map(int, re.search(r"gave to \w+:([\d\s]*)", text)[1].split()))
    assert given == np.flatnonzero(forest.bag(1)).tolist()
    sizes = np.bincount(y[given])
    level = sizes.max() if isinstance(sampler, mr.SMOTE) else sizes.min()
    assert sizes[0] != sizes[1]
    assert f"after resampling, the tree was grown on n(0) = {level}, n(1) = {level}" in text


@pytest.mark.parametrize("fit", [mr.DecisionTreeClassifier().fit, textbook.cart.fit])
def test_even_the_thinnest_leaf_is_drawn(fit):
    # The risky row's leaf runs from 4.9995 to 5.0005, which is a 10,000th of the plot.
    rows = np.column_stack([[0, 4.999, 5, 5.001, 10], np.zeros(5)])
    y = np.array([0, 0, 1, 0, 0])
    leaves = explain.plot_regions(fit(rows, y), rows, y).patches
    spans = np.array([leaf.get_bbox().intervalx for leaf in leaves])
    assert spans == approx(np.array([[-0.6, 4.9995], [5.0005, 10.6], [4.9995, 5.0005]]))
    assert leaves[0].get_facecolor() == leaves[1].get_facecolor() != leaves[2].get_facecolor()


@pytest.mark.parametrize("kind", ["forest", "booster", "textbook forest", "textbook booster"])
def test_each_row_lies_on_its_own_risk(kind):
    rows, y = noisy_rows(1)
    if kind.startswith("textbook"):
        module = textbook.forest if "forest" in kind else textbook.boosting
        model = module.fit(rows, y, 5, **({"rng": 0} if "forest" in kind else {}))
        risks = module.predict_proba(model, rows)
    else:
        make = mr.WeightedRandomForestClassifier if kind == "forest" else mr.BoostedTreesClassifier
        model = make(n_estimators=5, random_state=0).fit(rows, y)
        risks = model.predict_proba(rows)[:, 1]
    (image,) = explain.plot_risk(model, rows, y).images
    nudged = rows - 1e-9  # a row may lie exactly on a threshold, and then goes left
    shown = [image.get_cursor_data(SimpleNamespace(xdata=a, ydata=b)) for a, b in nudged]
    assert shown == approx(risks.tolist())


def test_a_seeds_ring_follows_its_weight():  # the weights of test_weighted_smote_table
    rows = np.column_stack([np.ravel(LINE[0]), np.zeros(20)])
    ax = explain.plot_resampling(mr.WeightedSMOTE(standardize=False), rows, LINE[1], n_new=3)
    _, areas = marks(ax)["seed weight"]
    assert areas / areas.sum() == approx(np.array([8, 23, 28, 23, 82]) / 164)
    assert len(marks(ax)["new"][0]) == 3


def test_one_new_row():
    # With k = 2, the row at 10 has the neighbours 3 and 2, and so on.
    nearest = {0: [1, 2], 1: [0, 2], 2: [1, 3], 3: [2, 1], 10: [3, 2]}
    rows = np.column_stack([np.ravel(LINE[0]), np.zeros(20)])
    sampler = mr.SMOTE(k_neighbors=2, standardize=False, random_state=0)
    made = sampler.fit_resample(rows, LINE[1])[0][20:]
    for number in range(0, 10, 2):
        drawn = marks(explain.plot_new_row(sampler, rows, LINE[1], number, close_up=True))
        ((seed, _),) = drawn["seed"][0]
        assert [x for x, _ in drawn["neighbours"][0]] == nearest[seed]
        assert drawn["new row"][0] == [made[number].tolist()]


def test_gain_against_threshold(tree):  # the gains of test_candidate_splits
    gains = np.array([1 + 13 / 5, 2 + 2, 3 + 5 / 3, 10 / 4 + 1, 17 / 5 + 1]) - 20 / 6
    curve = np.column_stack([[1.5, 2.5, 3.5, 4.5, 5.5], gains])
    assert line(explain.plot_gains(tree, X, Y, feature=1), "candidates") == approx(curve)
    assert line(explain.plot_gains(tree, X, Y), "chosen")[0] == approx([1.5, 4 / 3])
    ax = explain.plot_split(tree, X, Y, instead=(1, 2.4))
    assert ax.child_axes[1].lines[0].get_xydata() == approx(curve[:, ::-1])
    assert line(ax, "tried")[:, 1].tolist() == [2.5, 2.5]
    # Node 2 holds the rows with x0 > 1.5, and its cut spans only their side.
    ax = explain.plot_split(tree, X, Y, node=2)
    assert line(ax, "chosen") == approx(np.array([[1.5, 3], [2.06, 3]]))
    assert marks(ax)["class 0"][0] == [[2, 2]]


def test_a_boosting_rounds_rejected_splits():
    # After test_boosting_rounds' first round, g = 8.925, -5.1, -6.1, 6.375, so G = 4.1.
    model = mr.BoostedTreesRegressor(n_estimators=2, max_depth=2, base_score=0.5).fit(DOSE, EFFECT)
    text = explain.splits_text(model, DOSE, EFFECT, tree=1)
    (table,) = tables(text)
    assert text.startswith("node 0: (G, H) = (4.1, 4), score 1.681\n")  # ½·4.1² / 5
    assert table["left if"] == ["x0 <= 15", "x0 <= 30", "x0 <= 22.5"]
    scores = [8.925**2 / 2 + 4.825**2 / 4, 2.275**2 / 4 + 6.375**2 / 2, (3.825**2 + 0.275**2) / 3]
    assert table["gain"] == printed(np.array(scores) / 2 - 1.681)
    assert table[""] == ["chosen", "", ""]


def test_the_candidates_of_a_later_class_tree():
    # Round 1 has p = ⅓ everywhere. Tree 1 is class b's: g = ⅓, -⅔, ⅓, and each h = 2·⅓·⅔ = 4/9.
    model = mr.BoostedTreesClassifier(n_estimators=1, min_child_weight=0).fit(DOSE[:3], list("abc"))
    (table,) = tables(explain.splits_text(model, DOSE[:3], list("abc"), tree=1))
    assert table["left"] == ["(0.3333, 0.4444)", "(-0.3333, 0.8889)"]


def test_a_rounds_leaves_and_gradients():
    # g = ±½ and h = ¼. The cut x0 <= 1.5 leaves (G, H) = (1.5, 0.75) and (-0.5, 0.75), with λ = 1.
    model = textbook.boosting.fit(*ARRAYS, n_rounds=2, learning_rate=1.0, max_depth=1)
    assert [text.get_text() for text in explain.plot_round(model, X, Y).texts] == ["-0.86", "+0.29"]
    # Then the safe row on the right is the worst fitted: g = sigmoid(2/7), against sigmoid(-6/7).
    points, areas = marks(explain.plot_round(model, X, Y, tree=1, leaves=False))["class 0"]
    assert points[areas.argmax()] == [2, 2] and len(set(areas)) == 2


def test_the_parabola_with_a_penalty():
    # y = 1 at margin 0 with λ = ¼: w = ½ / (¼ + ¼) = 1, and the fall is ½·¼ / ½ = ¼.
    lowest = explain.plot_taylor(LogisticLoss(), 1, 0, reg_lambda=0.25).lines[-1]
    assert lowest.get_xydata()[0] == approx([1, np.log(2) - 0.25])


@pytest.mark.parametrize("name", ["gini", "entropy"])
def test_a_textbook_tree_shows_the_estimators_candidates(name):
    rows, y = noisy_rows(2)
    plain = textbook.cart.fit(rows, y, 2, score=getattr(textbook.cart, f"{name}_score"))
    fast = mr.DecisionTreeClassifier(criterion=name, max_depth=2).fit(rows, y)
    assert explain.splits_text(plain, rows, y, 1) == explain.splits_text(fast, rows, y, 1)


def test_a_textbook_forests_bag_and_votes():
    # One tree drew rows 0, 0, 1, 3, 3, 3 and asks x1 <= 3. Of the others, rows 2 and 5 are right.
    cart = textbook.cart
    safe, risky = cart.Node(np.array([3.0, 0])), cart.Node(np.array([0.0, 3]))
    stump = cart.Node(np.array([3.0, 3]), cart.Split(1, 3.0, 3.0), safe, risky)
    bags = [np.array([0, 0, 1, 3, 3, 3])] * 3
    forest = textbook.forest.Forest([stump, safe, stump], bags, np.zeros(3), np.array([1, 0.5, 2]))
    drawn = marks(explain.plot_bag(forest, X, Y))
    points, areas = drawn["class 0"]
    assert points == [[1, 1], [2, 2]] and areas[0] == 2 * areas[1]
    assert drawn["wrong out of bag"][0] == [[1, 5]]
    assert [bar.get_height() for bar in explain.plot_votes(forest, [2, 6]).patches] == [0.5, 1, 2]
    assert tables(explain.vote_text(forest, [2, 6]))[1]["share"] == printed([0.5 / 3.5, 3 / 3.5])
    assert marks(explain.plot_vote_weights([0.5]))["this tree"][0][0] == approx([0.5, np.log(3)])


def test_own_variants_can_be_drawn():
    class SquareRoot:
        def score(self, counts):
            return -2 * np.sqrt(counts[0] * counts[1])

    class Rightmost(mr.SMOTE):
        def seed_weights(self, points, in_class):
            return points[in_class, 1] == points[in_class, 1].max()

    class Seniority(mr.RandomForestClassifier):
        def vote_weights(self, matrices):
            return np.arange(1.0, len(matrices) + 1)

    # The root (4, 2) scores -2·√8, and its children (3, 0) and (1, 2) score 0 and -2·√2.
    tree = mr.DecisionTreeClassifier(criterion=SquareRoot()).fit(X, Y)
    assert line(explain.plot_gains(tree, X, Y), "chosen")[0] == approx([1.5, 2 * np.sqrt(2)])
    assert marks(explain.plot_resampling(Rightmost(), X, Y))["seed weight"][0] == [[2, 6]]
    assert marks(explain.plot_new_row(Rightmost(), X, Y))["seed"][0] == [[2, 6]]
    rows, y = noisy_rows(3)
    forest = Seniority(3, criterion=SquareRoot(), sampler=Rightmost(), random_state=0).fit(rows, y)
    assert sum(bar.get_height() for bar in explain.plot_votes(forest, rows[0]).patches) == approx(6)
    assert "gave to Rightmost" in explain.bag_text(forest, 2)
    assert explain.bag_text(forest, 2).endswith("vote weight = 3")
    n_wrong = forest.oob_matrices_[2].sum() - forest.oob_matrices_[2].trace()
    assert len(marks(explain.plot_bag(forest, rows, y, 2))["wrong out of bag"][0]) == n_wrong


def test_a_tree_as_it_stood(tree):
    def captions(**options):
        texts = explain.plot_tree(tree, brief=True, **options).texts
        return [text.get_text() for text in texts if text.get_text() not in ("yes", "no")]

    assert captions(until=0) == ["x0\n≤ 1.5 ?", "● 3\n▲ 0", "● 1\n▲ 2"]
    assert captions(until=2)[2:] == ["x1\n≤ 3 ?", "● 1\n▲ 0", "● 0\n▲ 2"]
    assert captions(max_depth=1)[2] == "● 1\n▲ 2\n⋮"


def test_a_threshold_cuts_the_scores_and_the_curve():  # the example of docs/algorithms/metrics.md
    y, scores = [1, 0, 1, 0, 0], [0.9, 0.6, 0.6, 0.3, 0.1]
    cells = [text.get_text() for text in explain.plot_scores(y, scores, 0.6).texts]
    assert cells == ["TN 2", "FP 1", "FN 0", "TP 2"]
    curve = line(explain.plot_roc(y, {"m": scores}, threshold=0.6), "m")
    assert curve == approx(np.array([[0, 0], [0, 0.5], [1 / 3, 1]]))


def test_projections_and_grey_plots():
    # The mean is (0, 0). Along (0.6, 0.8), the row (5, 0) has the score 3.
    projected, _ = marks(explain.plot_direction([[5, 0], [-5, 0]], [3, 4]))["projection"]
    assert np.array(projected) == approx(np.array([[1.8, 2.4], [-1.8, -2.4]]))
    # The table of test_grey_tables. With ρ = ¼, the curve is ξ = ¼ / (Δ + ¼).
    analysis = mr.grey_relational_analysis([[2, 10], [4, 50], [10, 20]], cost=[1], rho=0.25)
    assert line(explain.plot_grey_differences(analysis), "x0")[:, 1].tolist() == [0, 0.25, 1]
    differences, curve = explain.plot_grey_coefficients(analysis).lines[0].get_data()
    assert curve == approx(0.25 / (differences + 0.25))
    cells = explain.plot_table([[0.5, 1234567]]).texts
    assert [text.get_text() for text in cells] == ["0.5", "1,234,567"]


def test_rows_on_one_spot_share_a_larger_mark():
    # 8 rows get 8^⅔ = 4 times the area.
    points, areas = marks(explain.plot_rows([[0, 0]] * 8 + [[1, 1]], ["a"] * 9))["class a"]
    assert points == [[0, 0], [1, 1]] and areas[0] == approx(4 * areas[1])


def test_every_text_shows_in_a_notebook_as_it_prints(tree):
    forest = mr.RandomForestClassifier(2, random_state=0).fit(X, Y)
    arguments = {
        "bag_text": [forest],
        "forest_text": [forest],
        "grey_text": [mr.grey_relational_analysis(X)],
        "kappa_text": [[[1, 0], [0, 1]]],
        "new_rows_text": [mr.SMOTE(), X, Y],
        "path_text": [tree, [1, 1]],
        "pca_text": [mr.PCA().fit(X), X],
        "pruning_text": [tree.cost_complexity_pruning_path(X, Y)],
        "rounds_text": [mr.BoostedTreesRegressor(), X, Y],
        "seed_weights_text": [mr.SMOTE(), X, Y],
        "splits_text": [tree, X, Y],
        "summary_text": [{}, ["auc"]],
        "tree_text": [tree],
        "vote_text": [forest, [1, 1]],
    }
    for name, given in arguments.items():
        text, shown = getattr(explain, name)(*given), []
        text._repr_pretty_(SimpleNamespace(text=shown.append), False)
        assert isinstance(text, str) and shown == [text], name


def test_mistakes_get_plain_errors(tree):
    logistic, wide = mr.LogisticRegression().fit(X, Y), np.hstack([X, X])
    regressor = mr.DecisionTreeRegressor().fit(X, Y)
    own_score = textbook.cart.fit(*ARRAYS, score=lambda counts: counts.max(axis=0))
    subsampled = mr.BoostedTreesClassifier(n_estimators=1, subsample=0.3, random_state=0).fit(*LINE)
    for message, call in {
        "not fitted": lambda: explain.tree_text(mr.DecisionTreeClassifier()),
        "has no trees": lambda: explain.tree_text(logistic),
        "needs a single tree or a booster": lambda: explain.splits_text(logistic, X, Y),
        "tree must be from 0 to 0": lambda: explain.tree_text(tree, 1),
        "node must be from 0 to 4": lambda: explain.splits_text(tree, X, Y, node=5),
        "expected 2 names": lambda: explain.tree_text(tree, names=["a"]),
        "expected one row": lambda: explain.path_text(tree, X),
        "exactly 2 columns": lambda: explain.plot_resampling(mr.SMOTE(), wide, Y),
        "makes no rows": lambda: explain.seed_weights_text(mr.RandomUnderSampler(), X, Y),
        "needs a forest": lambda: explain.plot_bag(tree, X, Y),
        "needs a booster": lambda: explain.plot_round(tree, X, Y),
        "needs a classifier": lambda: explain.plot_regions(regressor, X, Y),
        "no number 2": lambda: explain.plot_new_row(mr.SMOTE(), X, Y, 2),
        "out-of-bag matrices": lambda: explain.bag_text(textbook.forest.fit(*ARRAYS, 2, rng=0)),
        "score of your own": lambda: explain.splits_text(own_score, X, Y),
        "do not add up": lambda: explain.splits_text(subsampled, *LINE),
        "eval_set": lambda: explain.plot_learning_curves(mr.BoostedTreesRegressor().fit(X, Y)),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_text_needs_no_matplotlib():
    code = "import sys, minirisk.explain; sys.exit('matplotlib' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent.parent).returncode
        == 0
    )
