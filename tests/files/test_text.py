import numpy as np
import pandas as pd
import pytest

import lessons_lib as ll
from lessons_lib import DataWarning
from lessons_lib.files import reading

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "âge,dose,site\n9,0.52,Córdoba\n12,,Paraná\n7,-1.25,Rosario\n15,1200.5,\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "âge": [9, 12, 7, 15],
        "dose": [0.52, np.nan, -1.25, 1200.5],
        "site": ["Córdoba", "Paraná", "Rosario", np.nan],
    }
)


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title": "Clinic visits, 2003\n\n" + CLEAN,
    "padded titles": "Clinic visits;;\nYear;2003;\n;;\n" + EUROPEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "aligned with spaces": (
        " âge    dose  site  \n   9    0.52  Córdoba\n\n  12      NA  Paraná \n"
        '   7   -1.25  "Rosario"\n  15  1200.5  NA\n'
    ),
    "spaces and decimal commas": EUROPEAN.replace(";;", ";NA;")
    .replace(";\n", ";NA\n")
    .replace(";", " "),
    "percentages": EUROPEAN.replace("2;C", "2\xa0%;C")
    .replace(",25;", ",25 %;")
    .replace(",5;", ",5%;"),
    "dollars": CLEAN.replace("0.52", "$0.52").replace("-", "-$").replace("1200.5", '"$1,200.50"'),
    "an empty line before the last case": CLEAN.replace("\n15", "\n\n15"),
    "minus sign": CLEAN.replace("-", "−"),
    **{f"gap {gap}": CLEAN.replace(",,", f",{gap},") for gap in ["NA", "NaN", ".", "#N/A", " "]},
    **{f"gap {gap}": CLEAN.replace(",,", f",{gap},") for gap in ["null", "Na", ".z", ".A", "._"]},
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_equals_the_clean_one(read, text):
    pd.testing.assert_frame_equal(read(text), EXPECTED, check_dtype=False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_encodings(read, encoding):
    pd.testing.assert_frame_equal(read(EUROPEAN, encoding), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["µg/m³", "体重", "الوزن", "Größe (±)", "é", "≥°²§¶±×÷"])
def test_names_in_any_script_survive(read, name, encoding):
    assert list(read(f"{name},b\n1,2\n3,4\n", encoding)) == [name, "b"]


REFUSED = {
    "empty": ("\n,,\n", "empty"),
    "no bytes": ("", "empty"),
    "header only": ("a,b\n", "no rows"),
    "no header": ("1.5,2\n3,4\n5,6\n", "Line 1 should name"),
    "no header, with text": ("north,1.5,\nsouth,3,4\nwest,5,6\n", "Line 2|line 1"),
    "duplicate names": ("score,age,score\n1,2,3\n", "named 'score'"),
    "unnamed column": ("a,,c\n1,2,3\n", "Column 2"),
    "long row": ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3"),
    "short row": ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2"),
    "open quote": ('a,b\n1,2\n3,"4\n5,6\n', "quotation mark after line 2"),
    "units": ("a,b\nkg,m\n1,2\n3,4\n", "Line 2 holds 'kg'"),
    "two tables": ("a,b\n1,2\n3,4\na,b\n5,6\n", "Line 4"),
    "total": ("site,b\nx,2\ny,4\nTotal,6\n", "Line 4 holds 'Total'"),
    "footnote": ("site,b\nx,2\ny,4\n,\nSource: our survey,\n", "Line 5 holds 'Source"),
    "title as wide as the table": ("Study, wave two\na,b\n1,2\n3,4\n", "lines above"),
    "mixed marks": ("a;b\n1,5;2\n2.5;3\n", "'2.5' on line 3"),
    "point or thousands": ("a;b\n1.234;2,5\n987;3\n", "'1.234' on line 2.*decimal="),
    "comma or thousands": ("a\tb\n1,234\t2\n987\t3\n", "'1,234' on line 2.*decimal="),
    "short row among quotes": ('a,b,c\n"x,y",2,3\n"x,y",5\nz,7,8\n', "Line 3 has 2"),
    "a mark for each column": ("a;b\n1,5;2.5\n2,5;3.5\n", "'2.5' on line 2.*decimal="),
    "late comma": ("a\tb\n" + "1\t2\n" * 600 + "1.234\t2,5\n", "'2,5' on line 602"),
    "late short row": ("a,b\n" + "1,2\n" * 600 + "1\n", "Line 602 has 1"),
    "no header, in steps": ("1,2,3\n4,5,6\n7,8,8\n", "Line 1 should name"),
    "no header, with labels": ("P1,1,2,3\nP2,2,2,4\n", "Line 1 should name"),
    "no header, with a flag": ("Ann,0\nBob,1\nCy,1\n", "Line 1 should name"),
    "no header, with a year": ("Chile,1950\nChile,1951\nPeru,1950\n", "Line 1 should name"),
    "no header, with a gap": ("Ann,NA\nBob,4\nCy,5\n", "Line 1 should name"),
    "unquoted decimal commas": ("id,dose\n1,1,5\n2,2,5\n3,4,0\n", "on line 2.*above the data"),
    "only three decimals": ("a;b\n1;3,250\n2;1,020\n", "'3,250' on line 2.*decimal="),
    "late thousands": ("a\tb\n" + "1\t2\n" * 1200 + "1.000\t\n", "'1.000' on line 1202"),
    "quoted thousands alone": ('a,b\n1,"3,250"\n2,980\n', "'3,250' on line 2"),
    "some percentages": ("a,b\n1,12%\n2,0.15\n3,9%\n", "'12%' on line 2.*same unit"),
    "two currencies": ("a,b\n1,$12\n2,€15\n", "same unit"),
    "binary": (bytes(range(256)), "not text"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ll.DataError, match=message):
        read(content)


def test_the_decimal_mark_can_be_given(read):
    assert read("a;b\n1.234;2\n987;3\n", decimal=",")["a"].tolist() == [1234, 987]
    assert read("a;b\n1.234;2\n987;3\n", decimal=".")["a"].tolist() == [1.234, 987]


def test_commas_in_names_and_semicolons_in_text_do_not_decide_the_separator(read):
    assert read("mass, kg;height, m\n1,5;2,5\n").to_dict("list") == {
        "mass, kg": [1.5],
        "height, m": [2.5],
    }
    assert read("n,tags\n1,a;b\n2,c;d\n")["tags"].tolist() == ["a;b", "c;d"]


def test_one_column_row_names_and_long_identifiers(read):
    assert read("a\n1.5\n2\n")["a"].tolist() == [1.5, 2]
    assert read('"","a"\n"x",1\n"y",2\n')["a"].to_dict() == {"x": 1, "y": 2}
    assert read("id,a\n9007199254740993,1\n")["id"][0] == 9007199254740993


CODED = "age;sleep\n32;-99,0\n40;7,5\n-99;8\n51;6,5\n45;7\n"


@pytest.mark.parametrize("codes", [-99, [-99], "-99", [-99.0, "refused"]])
def test_declared_codes_become_gaps(read, codes):
    assert read(CODED, na_values=codes).count().tolist() == [4, 4]


def test_an_undeclared_code_is_reported_and_kept(read):
    with pytest.warns(DataWarning, match="-99 in 'age'"):
        table = read(CODED, na_values={"sleep": -99})
    assert table["age"][2] == -99
    assert np.isnan(table["sleep"][0])


def test_text_among_numbers_is_reported_and_kept(read):
    with pytest.warns(DataWarning, match="'<0,5' in 'a' on line 3"):
        table = read("a;b\n1,5;1\n<0,5;2\n2,5;3\n")
    assert table["a"].tolist() == [1.5, "<0,5", 2.5]


def test_a_case_whose_only_number_is_censored_is_not_taken_for_units(read):
    with pytest.warns(DataWarning, match="'<0.5' in 'crp' on line 3"):
        assert len(read("id,crp\nP1,1.5\nP2,<0.5\nP3,2\n")) == 3


def test_text_far_down_a_long_file_leaves_the_numbers_exact(read):
    values = np.random.default_rng(0).normal(size=3000).tolist()
    with pytest.warns(DataWarning, match="'<0.5' in 'a' on line 3002"):
        table = read("a,b\n" + "".join(f"{x},{x}\n" for x in values) + "<0.5,1\n")
    assert table.to_dict("list") == {"a": [*values, "<0.5"], "b": [*values, 1]}


def test_a_false_workbook_and_an_oversized_file_are_refused(read, monkeypatch):
    with pytest.raises(ll.DataError, match="not an xlsx"):
        read(CLEAN, name="data.xlsx")
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    with pytest.raises(ll.DataError, match="limit"):
        read(CLEAN)


CASES = "code,age,y\nP1,30,1\nP2,40,\nP3,50,3\nP4,21,8\n"
NAMED = "name,age,y\nAnn,30,1\nBob,40,\nCy,50,3\nDi,21,8\n"
BARE = "age,y\n30,1\n40,\n50,3\n21,8\n"
SUMMARIES = [
    CASES + "Moyenne,35.2,4\nÉcart type,12.5,3.6\n",
    CASES + "Median,35,3\n",
    CASES + "Min,21,1\nMax,50,8\n",
    CASES + "n,4,3\n",
    CASES + ",35.25,4\n",
    CASES + "Gesamt,,12\n",
    CASES + "Total (all sites),999,1\n",
    NAMED + "Overall,141,3.7\n",
    CASES + "Note: y is in mg,,\n",
    NAMED + "Summe,141,12\n",
    NAMED + "\nSD,12.5,3.6\n",
    NAMED + "Mittel,35.25,4\n",
    CASES + "Écart type,12.5,3.6\n",
    BARE + "35.2,4\n",
    BARE + "141,12\n",
    BARE + "\n35.25,4\n",
]


@pytest.mark.parametrize("text", SUMMARIES)
def test_a_summary_is_refused_by_its_line(read, text):
    with pytest.raises(ll.DataError, match=f"Line {6 + (chr(10) * 2 in text)} holds"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        NAMED + "Max,33,2\n",
        NAMED + ",33,2\n",
        NAMED + "Van Dyke,,\n",
        CASES + "P5,35,4\n",
        "y,site,day\n1.5,Ayr,Mon\n2,Rye,Tue\n4,Ayr,Mon\n3,Rye,Fri\n,Ayr,Tue\n",
        CASES + "\nP5,33,2\n",
        "a,b\n1,1\n2,2\n3,3\n2,2\n,2\n",
        "rating,y\ngood,1\naverage,2\npoor,3\ngood,1\naverage,5\n",
    ],
)
def test_a_case_with_one_sign_of_a_summary_is_kept(read, text):
    assert len(read(text)) == 5


def test_small_clean_tables_are_not_taken_to_end_in_a_summary(read):
    rng = np.random.default_rng(0)
    for columns in [1, 2, 3, 5] * 25:
        frame = pd.DataFrame(rng.integers(1, 6, (10, columns))).add_prefix("q")
        frame = frame.mask(rng.random(frame.shape) < 0.2)
        assert len(read(frame.to_csv(index=False))) == len(frame.dropna(how="all"))


def test_means_with_more_decimals_than_the_data_are_a_summary_under_any_label(read):
    with pytest.raises(ll.DataError, match="Line 5 holds 'Schnitt'"):
        read("name,a,b,c\nAnn,30,1,7\nBob,41,2,9\nCy,50,8,3\nSchnitt,40.3,3.7,6.3\n")


@pytest.mark.parametrize("statistic", ["sum", "mean", "std", "count"])
@pytest.mark.parametrize("name", ["airquality", "pbc", "beat_the_blues"])
def test_an_unlabelled_summary_of_a_real_table_is_refused(read, name, statistic):
    table = getattr(ll.datasets, name)().select_dtypes("number")
    text = table.to_csv(index=False)
    assert len(read(text)) == len(table)
    with pytest.raises(ll.DataError, match=f"Line {len(table) + 2} holds"):
        read(text + ",".join(map(str, table.agg(statistic).round(2))))


def test_totals_are_known_beside_a_rate_that_is_no_total(read):
    with pytest.raises(ll.DataError, match="Line 6 holds 'Land'"):
        read("area,ill,all,rate\nA,3,40,7.5\nB,9,90,10\nC,4,80,5\nD,8,40,20\nLand,24,250,9.6\n")


def test_a_first_gap_beside_a_common_value_is_a_case(read):
    assert len(read("speed,height\n" + "85,65\n90,66\n70,67\n" * 20 + ",66\n")) == 61


def test_row_numbers_are_not_taken_for_a_count_of_the_rows(read):
    table = pd.DataFrame({"y": [*np.arange(5000) % 7, np.nan]})
    assert len(read(table.to_csv())) == len(table)


def test_a_case_taken_for_a_summary_can_be_moved_up_as_the_message_says(read):
    with pytest.raises(ll.DataError, match="first row"):
        read(NAMED + "Sum,141,12\n")
    assert len(read(NAMED.replace("Ann", "Sum,141,12\nAnn"))) == 5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("summary_rows.csv", "Line 6 holds 'Mean'"),
        ("unlabelled_total.csv", "Line 7 holds 140"),
        ("thousands_comma.csv", "'3,250' on line 2.*decimal="),
        ("thousands_point.txt", "'3.250' on line 2.*decimal="),
    ],
)
def test_saved_files_that_are_refused(faults, name, message):
    with pytest.raises(ll.DataError, match=message):
        ll.read_table(faults / name)


@pytest.mark.parametrize(
    ("name", "options", "column", "expected"),
    [
        ("thousands_comma.csv", {"decimal": "."}, "income", [3250, 980, None, 12875, 1020]),
        ("thousands_point.txt", {"decimal": ","}, "gewicht", [3250, 980, None, 2875, 1020]),
        ("group_named_na.csv", {}, "genotype", ["null", "wt", "het", "wt", "null", "wt"]),
        ("group_named_na.csv", {}, "region", [None, "EU", "APAC", None, "EU", "APAC"]),
        ("group_named_na.csv", {"na_values": {"region": []}}, "region", ["NA", "EU", "APAC"] * 2),
        ("group_named_na.csv", {"na_values": {"sales": []}}, "sales", [12, None, 9, 14, 11, 8]),
        ("group_named_na.csv", {"na_values": []}, "region", [None, "EU", "APAC"] * 2),
        ("lettered_gaps.csv", {}, "income", [42, None, 61, None, 35, 48]),
        ("percent.csv", {}, "rate", [12, 15.5, None, 9]),
        ("sodium_column.csv", {}, "Na", [140, 138, None, 141]),
        ("numbered_items.csv", {}, "2", [2, None, 3]),
        ("r_row_names.txt", {}, "dose", [1.5, None, 2.5, 2]),
        ("spaces.txt", {}, "dose", [1.5, None, 2.5, 2]),
        ("windows_1250.csv", {"encoding": "cp1250"}, "płeć", ["mężczyzna", "kobieta", "mężczyzna"]),
    ],
)
def test_saved_files_that_are_read(faults, name, options, column, expected):
    pd.testing.assert_series_equal(
        ll.read_table(faults / name, **options)[column].reset_index(drop=True),
        pd.Series([np.nan if x is None else x for x in expected], name=column),
    )


def test_true_and_false_are_booleans(read, faults):
    expected = pd.Series([True, False, None, True, False], name="smoker", dtype="boolean")
    pd.testing.assert_series_equal(ll.read_table(faults / "true_false.csv")["smoker"], expected)
    assert read("a,b\ntrue,1\nFALSE ,2\n", na_values=0)["a"].dtype == bool


@pytest.mark.parametrize("names", ["id,0,6,12", "site,2019,2020,2024", "0,1,2,3", "Na,K,NA,Cl"])
def test_names_that_look_like_values(read, names):
    first = "7" if names.startswith("Na") else "P7"
    assert list(read(f"{names}\n{first},2,5,4\n{first},3,1,1\n")) == names.split(",")


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b c"\n"x 1" 1 2.5\n"y" 3 NA\n',
        '"a","b c"\n"x 1",1,2.5\n"y",3,NA\n',
        "a\tb c\nx 1\t1\t2.5\ny\t3\t\n",
    ],
)
def test_r_leaves_out_the_name_of_its_row_names(read, text):
    expected = pd.DataFrame({"a": [1, 3], "b c": [2.5, None]}, ["x 1", "y"])
    pd.testing.assert_frame_equal(read(text), expected)


def test_a_case_with_nothing_observed_is_still_a_case(read):
    air = ll.datasets.airquality()[["Ozone", "Solar.R"]]
    assert air.isna().all(axis=1).sum() == 2
    pd.testing.assert_frame_equal(read(air.to_csv(index=False, na_rep="NA")), air)
    pd.testing.assert_frame_equal(read(air.to_csv(index=False, na_rep="-99"), na_values=-99), air)


def test_a_title_is_not_taken_for_names_that_r_wrote(read):
    table = read("Cases by year\ncountry\t2020\nChile\t5\nPeru\t7\n")
    assert table.to_dict("list") == {"country": ["Chile", "Peru"], "2020": [5, 7]}


def test_spaces_separate_wherever_the_numbers_stand(read):
    expected = {"weight": [4.17, 5.5], "group": ["ctrl", "trt"]}
    assert read("weight group\n4.17 ctrl\n5.5 trt\n").to_dict("list") == expected
    assert read("weight group\n4,17 ctrl\n5,5 trt\n").to_dict("list") == expected


def test_one_column_is_not_split_at_its_spaces(read):
    assert read("income\n1 200\n3 400\n")["income"].tolist() == [1200, 3400]
    assert list(read("body mass\n70\n81\n")) == ["body mass"]
    assert list(read("full name\nAnn Lee\nBo Ray\n")) == ["full name"]


def test_windows_1252_is_assumed_aloud_unless_it_is_named(read):
    with pytest.warns(DataWarning, match="read as Windows-1252.*encoding="):
        pd.testing.assert_frame_equal(read(EUROPEAN, "cp1252"), EXPECTED)


@pytest.mark.parametrize("encoding", ["windows-1252", "latin-1", "utf-16-le", "UTF-8", "mac_roman"])
def test_a_named_encoding_draws_no_warning(tmp_path, encoding):
    (tmp_path / "data.csv").write_bytes(CLEAN.encode(encoding))
    pd.testing.assert_frame_equal(ll.read_table(tmp_path / "data.csv", encoding=encoding), EXPECTED)


def test_a_named_encoding_is_used_or_refused(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes("体重、kg,b\n1,2\n".encode("shift_jis"))
    assert list(ll.read_table(path, encoding="shift_jis")) == ["体重、kg", "b"]
    for encoding in [None, "utf-8", "no such thing"]:
        with pytest.raises(ll.DataError, match="encoding="):
            ll.read_table(path, encoding=encoding)


def test_no_detector_is_asked_what_the_bytes_are(read, monkeypatch):
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda _: pytest.fail("A detector ran."))
    with pytest.raises(ll.DataError, match="not text"):
        read(b"\x81\x8d,b\n1,2\n")
