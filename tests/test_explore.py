"""The explorer's sentences hold the estimators' numbers, and its page is whole, small and safe."""

import argparse
import re
from collections import Counter
from functools import cache
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import minirisk as mr
from minirisk import explore
from minirisk.explore import command, pictures
from minirisk.explore.data import from_arrays, simulated
from minirisk.explore.listing import listing, source_lines
from minirisk.explore.page import SECTIONS, make_section
from minirisk.explore.steps import Code
from minirisk.textbook import forest

X, Y = [[1, 1], [2, 2], [1, 3], [2, 4], [1, 5], [2, 6]], [0, 0, 0, 1, 0, 1]


def table(X, y, names=None, columns=None, pos_label=None, seed=0):
    return from_arrays(X, y, names, columns, pos_label, seed)


@cache
def run(source, topic):
    data = simulated() if source == "simulated" else table(*mr.datasets.load_vehicle0())
    return make_section(topic, data)


sources = pytest.mark.parametrize("source", ["simulated", "vehicle0"])


def titled(section, start):
    return [step for step in section.steps if step.title.startswith(start)]


def text(section, start):
    return titled(section, start)[0].text


class Page(HTMLParser):
    """The elements of some HTML, its words, and the words in its pictures."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.words = [], ""
        self.feed(html)
        self.tags = Counter(name for name, _ in self.elements)

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, data):
        self.words += data

    def values(self, attribute):
        return [own[attribute] for _, own in self.elements if attribute in own]

    def images(self):
        return [
            ElementTree.fromstring(unquote(src.partition(",")[2])) for src in self.values("src")
        ]


def run_command(*words):
    parser = argparse.ArgumentParser()
    command.add_options(parser)
    args = parser.parse_args(map(str, words))
    args.run(args)


# A step's numbers


def test_six_firms_by_hand():
    # The root (4, 2) scores 20/6. Its best question gives (3, 0) and (1, 2): 3 + 5/3 - 20/6 = 4/3.
    tree = explore.section("cart", X, Y, names=["loans", "debt"])
    assert "(4² + 2²) / 6 = 3.33" in tree.steps[0].text
    assert "3.00 + 1.67 - 3.33 = 1.33" in tree.steps[1].text
    assert "6 candidates" in tree.steps[2].text
    assert "“loans ≤ 1.5?” gains most: 1.33" in tree.steps[2].text
    # Each g is ±½ and each h is ¼. So G = 1 and H = 1.5, and the root scores ½ / 2.5.
    booster = explore.section("boosting", X, Y)
    assert "G = 1.00 and H = 1.50, so it scores ½·G² / (H + 1) = 0.20" in booster.steps[1].text


@sources
def test_cart_equals_the_estimator(source):
    section = run(source, "cart")
    data = section.data
    nodes = mr.DecisionTreeClassifier(max_depth=3).fit(data.X, data.y).tree_
    found = re.findall(r"“(.+?) ≤ (.+?)\?” gains most: (\d+\.\d+)", repr(section))
    shown = sorted((data.names.index(name), float(t), float(gain)) for name, t, gain in found)
    splits = sorted(zip(*(a[nodes.splits] for a in (nodes.feature, nodes.threshold, nodes.gain))))
    assert np.array(shown) == approx(np.array(splits), abs=0.0051)
    full = mr.DecisionTreeClassifier().fit(data.X, data.y)
    assert f"grows {full.get_n_leaves()} leaves" in text(section, "With no limit")
    pruned = mr.DecisionTreeClassifier(ccp_alpha=2 / len(data.y)).fit(data.X, data.y)
    assert f"keeps {pruned.get_n_leaves()} of the" in text(section, "Prune")
    n_wrong = 0
    for fold in range(5):
        test = data.folds == fold
        tree = mr.DecisionTreeClassifier().fit(data.X[~test], data.y[~test])
        n_wrong += (tree.predict(data.X[test]) != data.y[test]).sum()
    assert f"Then it makes {n_wrong} mistakes" in text(section, "With no limit")


@sources
def test_forest_equals_the_estimators_kappas_and_weights(source):
    section = run(source, "forest")
    data = section.data
    model = forest.fit(data.X, data.y, 40, rng=0)
    matrices = []
    for tree, bag in zip(model.trees, model.bags):
        unseen = np.bincount(bag, minlength=len(bag)) == 0
        votes = forest.tree_votes(tree, data.X[unseen])
        matrices.append(mr.metrics.confusion_matrix(data.y[unseen], votes))
    kappas = mr.metrics.kappa(matrices)
    weights = mr.WeightedRandomForestClassifier().vote_weights(np.array(matrices))
    assert text(section, "Test it").endswith(f"= {kappas[0]:.3f}.")
    assert len(titled(section, "Tree")) == 7
    for step in titled(section, "Tree"):
        n = int(step.title.split()[1])
        assert f"gets {matrices[n - 1].trace()} of its {matrices[n - 1].sum()} " in step.text
        assert f"kappa is {kappas[n - 1]:.3f}, so its weight is {weights[n - 1]:.2f}" in step.text
        assert f"{weights[n - 1] / weights[:n].sum():.0%} of the vote" in step.text


@sources
def test_boosting_equals_the_estimator(source):
    section = run(source, "boosting")
    data = section.data
    settings = {"base_score": 0.5, "min_child_weight": 0, "tree_method": "exact"}
    model = mr.BoostedTreesClassifier(n_estimators=40, learning_rate=0.5, max_depth=2, **settings)
    model.fit(data.X, data.y, eval_set=[(data.X, data.y)])
    risks = list(model.staged_predict_proba(data.X))
    row = (data.X == section.steps[0].pictures[0].ringed).all(axis=1).argmax()
    results = [step for step in section.steps if "margin becomes" in step.text]
    assert len(results) == 8
    for step in results:
        n = int(re.match(r"Round (\d+)", step.title)[1])
        assert f"a risk of {risks[n - 1][row, 1]:.3f}" in step.text
        assert step.text.endswith(f"to {model.eval_losses_[0, n - 1]:.3f}.")
    for n in (1, 2):
        assert f"= {model.trees_[n - 1].gain[0]:.2f}. The green" in text(
            section, f"Round {n}: group"
        )


@sources
def test_smote_equals_the_textbook_and_the_estimator(source):
    section = run(source, "smote")
    data = section.data
    new_rows = mr.textbook.smote.resample(data.X, data.y, rng=0)[0][len(data.y) :]
    assert len(titled(section, "New row")) >= 4
    for step in titled(section, "New row"):
        n = int(re.match(r"New row (\d+)", step.title)[1])
        (working,) = step.code[0].notes.values()
        shown = [float(line.rpartition("= ")[2]) for line in working.splitlines()]
        assert shown == approx(new_rows[n - 1], rel=1e-3)
    weights = mr.WeightedSMOTE().fit(data.X, data.y).seed_weights_
    assert f"It weighs {weights.max():.3f}" in text(section, "Weighted")


@sources
def test_pca_and_grey_equal_the_estimators(source):
    section = run(source, "pca")
    data = section.data
    pca = mr.PCA().fit(mr.StandardScaler().fit_transform(data.X))
    assert f"eigenvalue, {pca.explained_variance_[0]:.3f}," in text(section, "The eigenvectors")
    assert f"keeps {pca.explained_variance_ratio_[0]:.1%}" in text(section, "Keep only")
    section = run(source, "grey")
    firms = section.steps[0].pictures[1].draw.args[0]
    is_cost = [mr.metrics.roc_auc_score(data.y, x) > 0.5 for x in data.X.T]
    analysis = mr.grey_relational_analysis(firms, cost=is_cost)
    assert f"{analysis.firm_grades.min():.3f}. This" in text(section, "Grade the firms")
    assert f"column: {analysis.indicator_grades[0]:.3f} for" in text(section, "Grade the ind")
    noise = -np.random.default_rng([0, 1]).lognormal(size=len(data.y))
    grades = mr.GreyRelationalSelector().fit(np.column_stack([data.X, noise]), data.y).grades_
    (note,) = section.steps[-1].code[0].notes.values()
    assert note.startswith(f"{data.names[0]} {grades[0]:.3f}, {data.names[1]} {grades[1]:.3f}")


@sources
def test_thresholds_equal_the_estimator(source):
    section = run(source, "threshold")
    data = section.data
    Z = mr.StandardScaler().fit_transform(data.X)
    scores = mr.LogisticRegression().fit(Z, data.y).predict_proba(Z)[:, 1]
    assert f"AUC, is {mr.metrics.roc_auc_score(data.y, scores):.3f}" in text(section, "The area")
    assert len(titled(section, "Lower")) >= 8
    for step in titled(section, "Lower"):
        warned = (scores >= step.pictures[1].draw.keywords["threshold"] - 1e-8).astype(int)
        assert f"= {mr.metrics.recall_score(data.y, warned):.3f}. The false" in step.text
        assert f"Kappa is {mr.metrics.cohen_kappa_score(data.y, warned):z.3f}." in step.text


# The page


@pytest.mark.parametrize("topic", SECTIONS)
def test_every_value_finds_its_line_in_the_textbook(topic):
    for step in run("simulated", topic).steps:
        assert step.code and len(step.pictures) == 2
        for code in step.code:
            assert code.function.__module__.startswith("minirisk.textbook.")
            words = Page(listing(code)).words
            assert all(piece in words and note in words for piece, note in code.notes.items())


def test_a_listing_is_the_source_itself():
    def below(x):
        """Whether x < 1."""
        return x < 1  # "<b>"

    page = Page(listing(Code(below, {"x < 1": "<i>True"})))
    assert page.words.endswith('def below(x):"""Whether x < 1."""return x < 1  # "<b>"<i>True')
    long = "word " * 17
    lines = source_lines(f'def f():\n  """{long}\n  goes on.\n  w = 1\n  """\n  pass')
    assert [line.strip()[-8:] for line, _ in lines] == [
        "def f():",
        "goes on.",
        "w = 1",
        '"""',
        "pass",
    ]
    assert [is_docstring for _, is_docstring in lines] == [False, True, True, True, False]


def test_the_default_page_is_whole_small_and_offline(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_command()
    assert "simulated" in capsys.readouterr().out
    assert (tmp_path / "explore.html").stat().st_size < 6_000_000
    html = (tmp_path / "explore.html").read_text(encoding="utf-8")
    page = Page(html)
    assert page.values("id") == list(SECTIONS) == [link[1:] for link in page.values("href")]
    n_steps = [len(run("simulated", topic).steps) for topic in SECTIONS]
    assert page.values("max") == list(map(str, n_steps)) and min(n_steps) >= 8
    assert len(page.images()) == page.tags["img"] == 2 * sum(n_steps)
    assert all(src.startswith("data:") for src in page.values("src")) and page.tags["script"] == 1
    assert not re.search(r"https?://(?!www\.w3\.org/)|@import|fetch\(", html)


def test_a_page_is_written_from_python(tmp_path):
    labels = ["late" if risky else "paid" for risky in Y]
    path = explore.write_page(
        tmp_path / "six.html", X, labels, names=["loans", "debt"], pos_label="late"
    )
    page = Page(path.read_text(encoding="utf-8"))
    assert page.values("id") == list(SECTIONS)
    assert "“loans ≤ 1.5?” gains most: 1.33" in page.words  # 3 + 5/3 - 20/6


@pytest.mark.parametrize(
    "names", [['</p><b x="', "$a_$ & '%41"], ["资产负债率", "<script>alert(1)</script> #1.23456"]]
)
def test_column_names_stay_text(names):
    frame = Page(explore.section("grey", X, Y, names=names)._repr_html_())
    assert frame.tags == {"iframe": 1}  # so nothing can clash with another section
    page = Page(frame.values("srcdoc")[0])
    assert page.tags["script"] == 1 and not page.values("x")
    first_picture = "|".join(page.images()[0].itertext())
    assert all(name in page.words and name in first_picture for name in names)


# Users' tables


NORMAL = np.random.default_rng(0).normal(size=(30, 2))
AWKWARD = {
    "two-by-two": ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]),
    "no-signal": ([[0, 0], [1, 1]] * 3, [0, 0, 0, 0, 1, 1]),
    "two-risky": (NORMAL, [1, 1] + [0] * 28),
    "mostly-risky": (NORMAL * [1e12, 1e-9], [0] * 5 + [1] * 25),
    "one-line": (NORMAL[:, [0, 0]], NORMAL[:, 0] > 0.5),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_give_whole_sentences(name):
    data = table(*AWKWARD[name])
    for topic in SECTIONS:
        section = make_section(topic, data)
        notes = [
            note for step in section.steps for code in step.code for note in code.notes.values()
        ]
        assert not re.search(r"\bnan\b|np\.|None", " ".join([repr(section), *notes]))
        if name == "no-signal":  # trees of one leaf, weights of 0, and rows that are all copies
            for step in section.steps[:5]:
                assert all(pictures.draw(picture).axes for picture in step.pictures)


def test_a_large_table_is_sampled_and_says_so():
    rows = np.random.default_rng(0).uniform(size=(2000, 2))
    # In proportion, 120 rows would hold 120 · 40 / 2000 = 2 risky ones, so there are 25.
    data = table(rows, np.arange(2000) < 40)
    assert np.bincount(data.y).tolist() == [95, 25] and np.isin(data.X, rows).all()
    assert (
        "95 safe and 25 risky rows. So" in data.notes[1] and "20.8% of the sample" in data.notes[1]
    )
    assert "against 2% of the table" in data.notes[1]
    assert np.bincount(table(rows, np.arange(2000) < 3).y).tolist() == [117, 3]
    assert np.bincount(table(rows, np.arange(2000) < 1500).y).tolist() == [30, 90]
    assert not np.array_equal(table(rows, np.arange(2000) < 40, seed=1).X, data.X)


def test_gaps_outliers_and_long_tails_are_noted():
    # The quartiles of 0 to 7 and 500 are 2 and 6, so 500 lies beyond 6 + 2·4. The median is 4.
    first = [0, 1, 2, 3, 4, 5, 6, 7, 500, np.nan]
    data = table(np.column_stack([first, 10.0 ** np.arange(10)]), [0, 1] * 5, ["a", "b"])
    assert data.X.T == approx(np.array([[0, 1, 2, 3, 4, 5, 6, 7, 7, 4], np.arange(10)]))
    assert data.names == ["a", "log b"]
    assert "1 value lowered to 7" in data.notes[1] and "1 gap" in data.notes[2]
    assert "the median, 4" in data.notes[2] and "logarithm" in data.notes[3]
    flags = np.column_stack([[0] * 19 + [1], np.arange(20)])
    assert table(flags, [0, 1] * 10).X.tolist() == flags.tolist()


def test_two_useful_columns_are_chosen():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3 == 0
    strong = rng.normal(size=300) - 3 * y
    columns = {
        "noise": rng.normal(size=300),
        "constant": np.ones(300),
        "flag": y,
        "gappy": np.where(rng.random(300) < 0.5, np.nan, rng.normal(size=300) + 9 * y),
        "twin": strong + rng.normal(size=300),
        "strong": strong,
        "weak": rng.normal(size=300) + y,
    }
    data = table(np.column_stack(list(columns.values())), y, list(columns))
    assert data.names == ["strong", "weak"] and "were chosen: strong (AUC 0.9" in data.notes[1]


def test_a_frames_columns_are_picked_by_name():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(sector="retail")
    labels = pd.Series(Y).map({0: "ok", 1: "ST"})
    data = explore.section("pca", frame, labels, columns=["b", 0], pos_label="ST").data
    assert (data.names, data.X.tolist(), data.y.tolist()) == (["b", "a"], np.fliplr(X).tolist(), Y)


@pytest.fixture
def firms(tmp_path):
    lines = ["负债率;Cash;same;sector;状态"]
    lines += [
        f"0,{i + 10};{i * 7 % 11};3;{'ab'[i % 2]};{'ST' if i > 8 else 'ok'}" for i in range(12)
    ]
    path = tmp_path / "firms.csv"
    path.write_text("\n".join([*lines, "0,5;1;3;a;"]), encoding="gb18030")
    return path


def test_the_command_reads_a_table(firms, monkeypatch, capsys):
    monkeypatch.setattr("minirisk.explore.page.SECTIONS", {"grey": SECTIONS["grey"]})
    out = firms.with_name("mine.html")
    options = ["--target", "状态", "--columns", "cash", "负债率", "--encoding", "gb18030"]
    run_command(firms, *options, "--out", out)
    for words in (capsys.readouterr().out, Page(out.read_text(encoding="utf-8")).words):
        assert "12 rows with a label. 3 of them are risky, which means that 状态 is ST" in words
        assert "no label: 1." in words
    assert "for Cash, and" in words
    monkeypatch.setattr("minirisk.explore.page.SECTIONS", {})
    run_command(firms, "--target", "状态", "--encoding", "gb18030", "--out", out)
    assert "or constants: sector, same." in capsys.readouterr().out


def test_mistakes_get_plain_errors(firms):
    given = [firms, "--encoding", "gb18030", "--target", "状态", "--out", firms.with_name("x.html")]
    before = firms.read_bytes()
    for message, call in {
        "overwrite the table": lambda: run_command(*given, "--out", firms),
        "must end in .html": lambda: run_command(*given, "--out", firms.with_name("other.csv")),
        "--target needs a table": lambda: run_command(*given[3:]),
        "with --target COL": lambda: run_command(firms, *given[5:]),
        "no column 'debt'": lambda: run_command(*given, "--columns", "debt", "Cash"),
        "is the target": lambda: run_command(*given, "--columns", "状态", "Cash"),
        "must differ": lambda: run_command(*given, "--columns", "cash", "Cash"),
        "'same' cannot be drawn: .*constant": lambda: run_command(
            *given, "--columns", "same", "Cash"
        ),
        "'sector' holds text": lambda: run_command(*given, "--columns", "sector", "Cash"),
        "topic must be one of cart": lambda: explore.section("svm"),
        "both X and y": lambda: explore.section("cart", X),
        "seed must be": lambda: explore.section("cart", seed=-1),
        "only 1 row is risky": lambda: table(X, [0] * 5 + [1]),
        "pass pos_label": lambda: table(X, list("ababab")),
        "need 2 columns": lambda: table(np.array(X)[:, :1], Y),
        "'x0' does not vary": lambda: table(np.array(X) * [0, 1], Y),
        "'z', which is not one": lambda: table(X, Y, columns=["x0", "z"]),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    assert list(firms.parent.iterdir()) == [firms] and firms.read_bytes() == before
