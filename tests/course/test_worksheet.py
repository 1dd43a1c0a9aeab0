"""The key agrees with a calculation in exact fractions, made from the printed worksheet alone."""

import re
from fractions import Fraction as F
from html import unescape
from math import isqrt, prod

import pytest

from minirisk.course.worksheet import write_worksheet


def plain(markup):
    return unescape(re.sub("<[^>]+>", " ", markup)).replace("\xa0", " ").replace("−", "-").strip()


def sections(path):
    return re.findall("<section.*?</section>", path.read_text("utf-8"), re.S)


def rows_in(section):
    """Each row of the section's tables, by its name."""
    rows = [re.findall("<t[hd]>(.*?)</t[hd]>", row) for row in re.findall("<tr>.*?</tr>", section)]
    return {name: cells for name, *cells in rows}


def listed(values):
    return f"({', '.join(map(str, values))})"


def best_split(text, rows):
    def score(classes):
        return F(classes.count("safe") ** 2 + classes.count("risky") ** 2, len(classes))

    splits = []
    for name in ("debt", "cash"):
        x = list(map(int, rows[name]))
        values = sorted(set(x))
        for low, high in zip(values, values[1:]):
            left = [c for value, c in zip(x, rows["class"]) if value <= low]
            right = [c for value, c in zip(x, rows["class"]) if value >= high]
            gain = score(left) + score(right) - score(rows["class"])
            splits.append((gain, f"{name} ≤ {(low + high) / 2:g}"))
    *_, (second_gain, _), (gain, split) = sorted(splits)
    assert len(splits) == 4 and gain > second_gain
    return [str(score(rows["class"])), f"{split}, gain {gain}"]


def kappa_and_vote(text, rows):
    tn, fp, fn, tp = map(int, rows["actually safe"] + rows["actually risky"])
    kappa = F(2 * (tp * tn - fn * fp), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))
    odds = [(1 + k) / (1 - k) for k in [kappa, *map(F, rows["kappa"][1:])]]
    safe, risky = (prod(o for o, v in zip(odds, rows["vote"]) if v == c) for c in ("safe", "risky"))
    assert safe != risky
    logs = [f"ln {o}" if o.denominator == 1 else f"ln ({o})" for o in odds]
    return [str(kappa), ", ".join(logs), "safe" if safe > risky else "risky"]


def boosting_round(text, rows):
    found = re.search(r"debt ≤ (\S+)\. Use λ = (\S+) and a learning rate of (\S+)\.", text)
    threshold, penalty, rate = map(F, found.groups())
    firms = [(F(debt), int(y)) for debt, y in zip(rows["debt"], rows["y"])]
    left, right = [y for d, y in firms if d <= threshold], [y for d, y in firms if d > threshold]

    def weight(ys):
        return (sum(ys) - F(len(ys), 2)) / (F(len(ys), 4) + penalty)

    def score(ys):
        return weight(ys) ** 2 * (F(len(ys), 4) + penalty) / 2

    margins = [rate * weight(left if d <= threshold else right) for d, _ in (firms[0], firms[7])]
    gain = score(left) + score(right) - score(left + right)
    return [listed([weight(left), weight(right)]), str(gain), listed(margins)]


def principal_components(text, rows):
    x, y = ([F(v) - sum(map(F, rows[name])) / 5 for v in rows[name]] for name in ("debt", "cash"))
    a, b, c = (sum(p * q for p, q in zip(u, v)) / 4 for u, v in [(x, x), (x, y), (y, y)])
    root = isqrt(int((a - c) ** 2 + 4 * b * b))
    first, second = (a + c + root) / 2, (a + c - root) / 2
    assert first * second == a * c - b * b
    slope = (first - a) / b
    u, v = slope.denominator, slope.numerator
    if -v > u:  # the larger entry is to be positive
        u, v = -u, -v
    length = f"√{u * u + v * v}"
    return [
        listed([a, b, c]),
        f"{listed([first, second])}, share {first / (a + c)}",
        f"{listed([u, v])} / {length}, score {x[0] * u + y[0] * v} / {length}",
    ]


def smote_rows(text, rows):
    firms = {f: (int(x), int(y)) for f, x, y in zip(rows["firm"], rows["debt"], rows["cash"])}
    answers = []
    for seed, second, u in re.findall(r"seed is (\w), .*? (second )?nearest .*? u = (\S+)\.", text):
        x, y = firms[seed]
        by_distance = {(p - x) ** 2 + (q - y) ** 2: firm for firm, (p, q) in firms.items()}
        assert len(by_distance) == 4
        partner = by_distance[sorted(by_distance)[2 if second else 1]]
        new = [(1 - F(u)) * s + F(u) * p for s, p in zip(firms[seed], firms[partner])]
        answers.append(f"{partner}, {listed(new)}")
    return answers


def grey_grades(text, rows):
    columns = [[int(v) for v in rows["profit"]], [-int(v) for v in rows["debt"]]]
    z = [[F(v - min(column), max(column) - min(column)) for v in column] for column in columns]
    xi = [[1 / (3 - 2 * v) for v in column] for column in z]
    grades = [(p + q) / 2 for p, q in zip(*xi)]
    assert len(set(grades)) == 3
    return [
        *(f"profit {listed(profit)}, debt {listed(debt)}" for profit, debt in (z, xi)),
        f"{listed(grades)}, best {'ABC'[grades.index(max(grades))]}",
    ]


SOLVERS = [
    best_split,
    kappa_and_vote,
    boosting_round,
    principal_components,
    smote_rows,
    grey_grades,
]


@pytest.mark.parametrize("seed", range(50))
def test_the_key_is_right_and_the_numbers_are_friendly(seed, tmp_path):
    sheet, key = write_worksheet(seed, tmp_path)
    for solve, problem, solution in zip(SOLVERS, sections(sheet), sections(key), strict=True):
        answers = [plain(text) for text in re.findall('class="answer">(.*?)</div>', solution)]
        assert answers == solve(plain(problem), rows_in(problem))
        assert max(map(int, re.findall(r"\d+", " ".join(answers)))) < 100
        assert 'class="answer"' not in problem and 'class="working"' not in problem


def test_each_seed_has_its_own_numbers_and_keeps_them(tmp_path, course):
    course("worksheet", "--seed", 1, 20260001, "--out", tmp_path / "a")
    assert "key-1.html" in course("worksheet", "--seed", 1, "--out", tmp_path / "b")
    first, other = (sections(tmp_path / "a" / f"worksheet-{n}.html") for n in (1, 20260001))
    assert first == sections(tmp_path / "b" / "worksheet-1.html") and not set(first) & set(other)
    assert "0 or more" in course("worksheet", "--seed", -1, "--out", tmp_path, exit_code=1)
