"""Files as people save them must read like clean ones, or get a message that names the cause."""

import io

import numpy as np
import pytest
from pytest import approx

from minirisk.risk import prepare, read_table
from minirisk.tables import reading, table
from minirisk.tables.columns import read_numbers
from minirisk.tables.periods import read_periods

NAN = np.nan
CLEAN = "debt/equity [%],资产,sector,status\n0.5,1200,bank,ok\n1.25,,mine,bad\n-3,45,bank,ok\n"
CLEAN_X = [[0.5, 1200, 1, 0], [1.25, NAN, 0, 1], [-3, 45, 1, 0]]


@pytest.fixture
def read(tmp_path):
    def read(text, expect=("status",), saved_as="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "t.csv", expect, **options)

    return read


@pytest.fixture
def columns(read):
    def columns(delimiter=",", **cells):
        rows = [list(cells), *zip(*cells.values())]
        return read("\n".join(delimiter.join(f'"{c}"' for c in row) for row in rows), list(cells))

    return columns


SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title rows": "Listed firms, 2020\nTarget:,status\n,,,\n\n" + CLEAN,
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas below the header": CLEAN.replace("ok\n", "ok,,\n"),
    "empty first column and rows": "," + CLEAN.replace("\n", "\n,,,,\n,"),
    "note below": CLEAN + "\nSource: annual reports\n",
    "padded note below": CLEAN + ",,,\nSource: annual reports,,,\n",
    "units below the header": CLEAN.replace(
        "status\n", "status\n负债率,资产,行业,状态\n%,yuan,,\n"
    ),
    "dashes for units": CLEAN.replace("status\n", "status\n-,-,,\n"),
    "vendor's marks": CLEAN.replace(",,", ",n.s.,"),
    "total row": CLEAN + "Total,1245,,1\n",
    "header again": CLEAN.replace("\n-3", "\n" + CLEAN.split()[0] + " [%],资产,sector,status\n-3"),
    "typed labels": CLEAN.replace("45,bank,ok", "45, BANK ,Ok "),
    "typed numbers": CLEAN.replace("0.5,1200", '50%,"$1,200"')
    .replace(",,", ",#DIV/0!,")
    .replace("-3", "(3)"),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_alike(read, form):
    study = prepare(read(SAVED[form]), "status")
    assert study.layout.names == ["debt/equity [%]", "资产", "sector"]
    assert np.array_equal(study.X, CLEAN_X, equal_nan=True) and study.y.tolist() == [0, 1, 0]


def test_xlsx(tmp_path):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet()
    rows = [[0.5, 1200, "bank", "ok"], [1.25, "#DIV/0!", "mine", "bad"], [-3, 45, "bank", "ok"]]
    for row in [["Title"], [], CLEAN.splitlines()[0].split(","), *rows]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    study = prepare(read_table(tmp_path / "t.xlsx", ["status"]), "status")
    assert np.array_equal(study.X, CLEAN_X, equal_nan=True)
    (tmp_path / "t.xlsx").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(ValueError, match="damaged, too large or not a workbook"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(ValueError, match="--encoding"):
        read(CLEAN, saved_as=encoding)
    assert read(CLEAN, saved_as=encoding, encoding=encoding).names[1] == "资产"


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "is empty"),
        ("a,status\n", "no rows"),
        ("title\na,b,a,status\n1,2,3,ok\n", r"line 2: the header repeats \['a'\]"),
        (CLEAN + "1,2,ok\n", "line 5: 3 cells, but the header has 4"),
        (CLEAN + "1,2,3,bank,ok\n", "line 5: 5 cells"),
        (CLEAN.replace("-3", "stray\n-3"), "line 4: 1 cells"),
        (CLEAN.replace("0.5,1200,bank", '0.5,1200,"bank'), "line 2"),
        (
            CLEAN.replace("1.25", "about 1"),
            r"line 3, column 'debt/equity \[%\]': 'about 1' is not a number",
        ),
        (CLEAN + "1,2,bank,maybe\n", r"3 labels: 'ok' \(2\), 'bad' \(1\), 'maybe' \(1\)"),
        (CLEAN.replace("bad", "ok"), r"1 label: 'ok' \(3\)"),
        (CLEAN + "1,2,bank,bad\n", "--positive"),
        (CLEAN.replace("status", "state"), "no column 'status'. Its columns are: debt"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        prepare(read(text), "status")


def test_limits(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_COLUMNS", 3)
    with pytest.raises(ValueError, match="4 columns; the limit is 3"):
        read(CLEAN)
    monkeypatch.setattr(reading, "MAX_BYTES", 20)
    with pytest.raises(ValueError, match="bytes; the limit is 20"):
        read(CLEAN)


@pytest.mark.parametrize(
    "delimiter, cells, numbers",
    [
        (",", ["12%", "1,200", "(350)", "#DIV/0!", "?", " - "], [0.12, 1200, -350, NAN, NAN, NAN]),
        (",", ["−1.5", "１２", "1E+3", "5-", "-$4", "$ (2.50)"], [-1.5, 12, 1000, -5, -4, -2.5]),
        (
            ",",
            ["1,23,456", "1 200.5", "1'200", "(7.5%)", ".5"],
            [123456, 1200.5, 1200, -0.075, 0.5],
        ),
        (";", ["1.200", "3,5", "1.200,75 €", "12,5 %"], [1200, 3.5, 1200.75, 0.125]),
        (";", ["1,200", "0.5"], [1200, 0.5]),
        ("\t", ["1.200", "3.125"], [1.2, 3.125]),
        (",", ["05", "31397", "812"], [5, 31397, 812]),
    ],
)
def test_numbers_as_typed(columns, delimiter, cells, numbers):
    found = read_numbers(columns(delimiter, x=cells, y=["a"] * len(cells)), "x")
    assert found == approx(numbers, nan_ok=True)


@pytest.mark.parametrize("other", [["a", "b"], ["0,5", "1,5"]])
def test_an_unclear_decimal_mark_is_asked_for(columns, other):
    unclear = columns(";", x=["7", "1,200"], y=other)
    with pytest.raises(ValueError, match="line 3.*could be 1200 or 1.2.*--decimal"):
        read_numbers(unclear, "x")
    unclear.given_decimal = ","
    assert read_numbers(unclear, "x").tolist() == [7, 1.2]


def test_a_forgotten_percent_sign(columns):
    with pytest.raises(ValueError, match="'15' has no percent sign"):
        read_numbers(columns(x=["12%", "15", "9%"], y="abc"), "x")


@pytest.mark.parametrize(
    "cells",
    [
        ["2019", "2020", "2022"],
        ["FY2019", "FY2020", "FY2022"],
        ["2019Q4", "2020-Q1", "Q3 2020"],
        ["4Q19", "1Q20", "3Q20"],
        ["20194", "20201", "20203"],
        ["2019年第四季度", "2020年1季度", "2020年第3季度"],
        ["2019-12-31", "2020-03-31 00:00:00", "2020/9/30"],
        ["20191231", "20200331", "20200930"],
        ["31.12.2019", "31.03.2020", "30.09.2020"],
        ["12/31/19", "3/31/20", "9/30/20"],
        ["43830", "43921", "44104"],
        ["201912", "202001", "202003"],
        ["Dec-19", "Jan-20", "March 2020"],
        ["2019年12月31日", "2020年12月31日", "2022年12月31日"],
        ["2020-01-06", "2020-01-13", "2020-01-27"],
    ],
    ids=lambda cells: cells[0],
)
def test_periods_count_one_and_then_two(columns, cells):
    assert np.diff(read_periods(columns(t=cells, y="abc"), "t", None).values).tolist() == [1, 2]


def test_unclear_periods(columns):
    with pytest.raises(ValueError, match="day or month first"):
        read_periods(columns(t=["01/02/2020", "01/03/2020"], y="ab"), "t", None)
    with pytest.raises(ValueError, match="'soon' is not a period"):
        read_periods(columns(t=["2020Q1", "soon"], y="ab"), "t", None)


RATIO = np.random.default_rng(0).normal(size=120).round(3)
SORTED_LABELS = [0] * 96 + [1] * 24


@pytest.mark.parametrize(
    "cells",
    [
        range(120),
        range(9000, 9000 + 7 * 120, 7),
        np.delete(np.arange(140), np.arange(0, 140, 7)),
        np.random.default_rng(0).permutation(120),
        [f"{i * 37 % 997:06d}" for i in range(120)],
        [f"Firm {i}" for i in range(120)],
    ],
)
def test_ids_and_row_numbers_are_not_features(columns, cells):
    study = prepare(
        columns(n=cells, x=RATIO, staff=(RATIO * 1e4).astype(int), y=SORTED_LABELS), "y"
    )
    assert study.layout.names == ["x", "staff"] and "like an id" in study.left_out["n"]
    assert study.group is None


@pytest.mark.parametrize("form", ["{}", "{}.0", "{},00", "00{}"])
def test_codes_are_categories_however_they_are_written(columns, form):
    codes = [form.format(10 + i % 3) for i in range(120)]
    study = prepare(columns(";", region_code=codes, x=RATIO, y=SORTED_LABELS), "y")
    assert study.layout.indicators[0].categories == ["10", "11", "12"]


def test_a_category_is_not_taken_for_a_firm(columns):
    rng = np.random.default_rng(0)
    cells = {"region": rng.integers(12, size=120), "year": rng.integers(2015, 2021, size=120)}
    study = prepare(columns(**cells, y=SORTED_LABELS), "y", categorical=["region"])
    assert study.groups is None and study.X.shape == (120, 13)


def test_empty_labels_and_infinities_are_counted(columns):
    study = prepare(
        columns(x=["inf", "-Infinity", "2.5", "3", "4"], y=["1", "0", "0.0", "", "0"]), "y"
    )
    assert study.y.tolist() == [1, 0, 0, 0] and study.X[:, 0] == approx(
        [NAN, NAN, 2.5, 4], nan_ok=True
    )
    assert study.notes == [
        "Rows left out because they have no label: 1.",
        "Infinite values in 'x', read as missing: 2.",
    ]


def test_one_class_against_several(columns):
    cells = columns(x=RATIO, y=["A", "B", "C"] * 40)
    assert prepare(cells, "y", positive="c").y.tolist() == [0, 0, 1] * 40
    with pytest.raises(ValueError, match=r"'C' \(40\).*--positive"):
        prepare(cells, "y")


def test_horizon_takes_the_label_of_a_later_period(columns):
    cells = {"f": "aaabbb", "t": ["2020Q1", "2020Q2", "2020Q4", "2020Q3", "2020Q2", "2020Q4"]}
    roles = {"group": "f", "time": "t", "horizon": 1}
    study = prepare(
        columns(**cells, x=[1.5, 2, 3, 4, 5, 6], y=["", 1, 1, 0, 0, 1]), "y", positive=1, **roles
    )
    assert study.X[:, 0].tolist() == [1.5, 4, 5] and study.y.tolist() == [1, 1, 0]
    with pytest.raises(ValueError, match="lines 2 and 4 have the same firm and period"):
        prepare(columns(f="aba", t=[1, 1, 1], x=[1, 2, 3], y=[0, 1, 0]), "y", **roles)


YEARS = np.repeat([2020, 2021], 4).tolist() * 2
PANEL = {"firm": "a" * 8 + "b" * 8, "x": RATIO[:16], "y": [0, 0, 0, 1] * 4}


@pytest.mark.parametrize(
    "name, parts",
    [
        ("Quarter", [1, 2, 3, 4]),
        ("t", ["Q1", "Q2", "Q3", "Q4"]),
        ("月份", [3, 6, 9, 12]),
        ("Month", ["Mar", "Jun", "Sep", "Dec"]),
    ],
)
def test_bare_quarters_are_joined_to_their_years(columns, name, parts):
    study = prepare(columns(**PANEL, Year=YEARS, **{name: parts * 4}), "y", group="firm", time=name)
    assert (study.periods - study.periods[0]).tolist() == approx([*range(8)] * 2)
    assert study.layout.names == ["x"]


def test_quarters_that_count_on_or_lack_a_year(columns):
    roles = {"group": "firm", "time": "Quarter"}
    study = prepare(columns(**PANEL, Year=YEARS, Quarter=[*range(1, 9)] * 2), "y", **roles)
    assert study.periods.tolist() == [*range(1, 9)] * 2
    with pytest.raises(ValueError, match="lines 2 and 6 have the same firm and period.*2020Q1"):
        prepare(columns(**PANEL, Quarter=[1, 2, 3, 4] * 4), "y", **roles)


@pytest.mark.parametrize("form", ["2020-0{}-15", "20200{}15", "15.0{}.2020"])
def test_the_date_of_the_event_is_not_a_feature(columns, form):
    dates = [form.format(1 + i % 9) if label else "" for i, label in enumerate(SORTED_LABELS)]
    study = prepare(columns(defaulted_on=dates, x=RATIO, y=SORTED_LABELS), "y")
    assert study.layout.names == ["x"] and "dates" in study.left_out["defaulted_on"]


def test_a_size_that_the_sheet_is_sorted_by_is_a_feature(columns):
    staff = np.sort(np.exp(RATIO + 8).astype(int))
    assert prepare(columns(staff=staff, y=SORTED_LABELS), "y").layout.names == ["staff"]


def test_multiples_are_numbers(columns):
    study = prepare(columns(cover=["1.25x", "3 X", "(0.5x)", "2倍"], y=[0, 0, 0, 1]), "y")
    assert study.X[:, 0].tolist() == [1.25, 3, -0.5, 2]


def test_several_risky_labels(columns):
    cells = columns(x=RATIO, y=["ok"] * 100 + ["ST"] * 18 + ["*ST"] * 2)
    assert prepare(cells, "y", positive=["ST", "*ST"]).y.tolist() == [0] * 100 + [1] * 20
    with pytest.raises(ValueError, match=r"Is '\*ST' a typo"):
        prepare(cells, "y", positive="ST")
    with pytest.raises(ValueError, match="looks like a measurement"):
        prepare(cells, "x")


@pytest.mark.parametrize(
    "labels, risky",
    [
        ({"1": 72, "0": 48}, "1"),
        ({"yes": 60, "no": 60}, "yes"),
        ({"Bad": 47, "Good": 73}, "Bad"),
        ({"1": 80, "0": 40}, None),
        ({"TRUE": 73, "FALSE": 47}, None),
        ({"Bad": 66, "Good": 54}, None),
        ({"1": 50, "2": 70}, None),
    ],
    ids=str,
)
def test_the_risky_label_is_plain_or_is_asked_for(columns, labels, risky):
    cells = columns(x=RATIO, y=np.repeat(list(labels), list(labels.values())))
    if risky:
        assert prepare(cells, "y").risky == risky
    else:
        with pytest.raises(ValueError, match="not plain which is risky.*--positive"):
            prepare(cells, "y")


def test_an_evenly_spread_amount_that_the_sheet_is_sorted_by_is_a_feature(columns):
    income = np.sort(np.random.default_rng(1).choice(60_000, 120, replace=False)) + 20_000
    assert prepare(columns(income=income, y=SORTED_LABELS), "y").layout.names == ["income"]


def test_numeric_undoes_a_decision(columns):
    cells = columns(rank=range(120), client_no=np.arange(120) * 3 % 17, x=RATIO, y=SORTED_LABELS)
    assert prepare(cells, "y").layout.names == ["x"]
    study = prepare(cells, "y", numeric=["rank", "client_no"])
    assert study.X.shape == (120, 3) and study.X[:3, 1].tolist() == [0, 3, 6] and not study.group


@pytest.mark.parametrize("name, is_date", [("report_date", True), ("报告期", True), ("pay", False)])
def test_excels_day_numbers_are_dates_if_the_name_says_so(columns, name, is_date):
    study = prepare(
        columns(**{name: 43830 + np.arange(120) % 4 * 91}, x=RATIO, y=SORTED_LABELS), "y"
    )
    assert (name in study.left_out) == is_date


def test_an_address_on_two_lines(read):
    text = CLEAN.replace("mine", '"Unit 4, 12 High St,\nLeeds, West Yorkshire, UK"')
    assert read(text).lines.tolist() == [2, 3, 5]
    with pytest.raises(ValueError, match="line 2.*quote left open"):
        read(CLEAN.replace("bank,ok\n1", '"bank,ok\n1').replace("mine", 'mine"'))


@pytest.mark.parametrize(
    "name, text, kind",
    [
        ("t.txt", CLEAN.replace(" ", "").replace(",,", ",?,").replace(",", " "), "by spaces"),
        ("t.csv", "@RELATION firms\n@ATTRIBUTE x NUMERIC\n@DATA\n1,ok\n", "ARFF"),
        ("t.dta", "<stata_dta>", "Stata"),
    ],
)
@pytest.mark.parametrize("expect", [[], ["status"]])
def test_another_format_is_named(tmp_path, name, text, kind, expect):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=kind):
        read_table(tmp_path / name, expect)


def test_points_among_whole_numbers_are_unclear(columns):
    cells = columns("\t", x=["49.933", "812", "1.200"], y=[0, 0, 1])
    with pytest.raises(ValueError, match="could be 49.933 or 49933"):
        prepare(cells, "y")


def yearly(columns, labels, dates=None):
    """One firm for each string of labels, with one row a year."""
    rows = [(i, t, int(y)) for i, own in enumerate(labels) for t, y in enumerate(own)]
    firms, years, y = zip(*rows)
    dates = dates or [f"{2010 + year}-12-31" for year in years]
    return columns(f=firms, t=dates, x=[10 * i + t for i, t, _ in rows], y=y)


def test_only_sound_firms_are_forecast(columns):
    roles = {"group": "f", "time": "t", "horizon": 1, "numeric": "x"}
    study = prepare(yearly(columns, ["0011", "0000", "0101"]), "y", **roles)
    assert dict(zip(study.X[:, 0], study.y)) == {0: 0, 1: 1, 10: 0, 11: 0, 12: 0, 20: 1, 22: 1}
    with pytest.raises(ValueError, match="nothing to forecast"):
        prepare(yearly(columns, ["1111", "0000", "0000"]), "y", **roles)


@pytest.mark.parametrize(
    "horizon, paired", [(1, [0, 1, 2, 10, 11, 12, 20, 22]), (2, [0, 1, 10, 11])]
)
def test_a_period_is_the_usual_step(columns, horizon, paired):
    # The second firm has years of 52 or 53 weeks. The third moves its year's end to June.
    dates = [f"{year}-12-31" for year in range(2010, 2014)]
    dates += ["2010-12-26", "2012-01-01", "2012-12-30", "2013-12-29"]
    dates += ["2010-12-31", "2011-12-31", "2012-06-30", "2013-06-30"]
    cells = yearly(columns, ["0001", "0000", "0000"], dates)
    study = prepare(cells, "y", group="f", time="t", horizon=horizon, numeric="x")
    assert study.X[:, 0].tolist() == paired and study.period_length == "1 year"


@pytest.fixture
def workbook(tmp_path):
    pytest.importorskip("python_calamine")
    openpyxl = pytest.importorskip("openpyxl")

    def workbook(sheets, hidden=(), merged=(), **options):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "t.xlsx")
        return read_table(tmp_path / "t.xlsx", ["y"], **options)

    return workbook


def test_the_sheet_is_plain_or_is_asked_for(workbook):
    sheets = {"old": [["x", "y"], [1, 0]], "new": [["x", "y"], [2, 0]]}
    assert workbook(sheets, hidden=["old"]).cells("x") == ["2"]
    assert workbook(sheets, sheet="NEW").cells("x") == ["2"]
    assert (
        workbook({"key": [["y", "the label"], ["x", "debt"]], "new": sheets["new"]}).names[0] == "x"
    )
    with pytest.raises(ValueError, match="'old', 'new'.*--sheet"):
        workbook(sheets)
    with pytest.raises(ValueError, match="no sheet 'next'"):
        workbook(sheets, sheet="next")


def test_a_workbooks_merged_cells_typed_numbers_and_notes(workbook):
    rows = [
        [None, "f", "x", "y"],
        [None, "a", 1.234, 0],
        [None, None, "1,5", 1],
        [None, "Source: us"],
    ]
    found = workbook({"s": rows}, merged=["B2:B3"], decimal=",")
    assert found.cells("f") == ["a", "a"] and read_numbers(found, "x").tolist() == [1.234, 1.5]
    assert "line 4" in found.notes[-1]


def test_a_data_frame_reads_like_its_file(read):
    pd = pytest.importorskip("pandas")
    frame = pd.read_csv(io.StringIO(CLEAN))
    for form in (frame, frame.convert_dtypes(), frame.astype({"sector": "category"})):
        study = prepare(form, "status")
        assert np.array_equal(study.X, CLEAN_X, equal_nan=True) and study.y.tolist() == [0, 1, 0]
    dated = frame.assign(day=pd.to_datetime(["2020-01-31", None, "2020-03-31"]), firm=list("abc"))
    study = prepare(dated.set_index("firm"), "status")
    assert "dates" in study.left_out["day"] and study.row_names == {"firm": list("abc")}
    with pytest.raises(ValueError, match="the data frame, row 2, column '资产': 'lots'"):
        prepare(frame.assign(资产=[1, "lots", 3]), "status")
