import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exercises import grade
from exercises.formats import YES_OR_NO, Cluster, FreeCluster, PointSet
from exercises.number_parser import ParseError, parse_number
from tests.support.helpers import build_problem, get_correct_answers

READABLE = [
    ("3.67", [3.67]),
    ("3.670", [3.67]),
    ("  3.67 ", [3.67]),
    ("+3.67", [3.67]),
    (".75", [0.75]),
    ("5.", [5.0]),
    ("3,67", [3.67]),
    ("0,125", [0.125]),
    ("1,234.5", [1234.5]),
    ("1.234,5", [1234.5]),
    ("1 234.5", [1234.5]),
    ("1,234", [1.234, 1234.0]),
    ("−0.25", [-0.25]),
    ("–0.25", [-0.25]),
    ("- 0.25", [-0.25]),
    ("-0", [0.0]),
    ("３．５", [3.5]),
    ("3。5", [3.5]),
    ("－２", [-2.0]),
    ("๓.๕", [3.5]),
    ("3.5\u200b", [3.5]),
    ("\u00a03.5", [3.5]),
    ("11/3", [3.666667]),
    ("11 / 3", [3.666667]),
    ("4 1/3", [4.333333]),
    ("-4 1/3", [-4.333333]),
    ("4½", [4.5]),
    ("√13", [3.605551]),
    ("sqrt(13)", [3.605551]),
    ("2√2", [2.828427]),
    ("√(25/2)", [3.535534]),
    ("1.5e1", [15.0]),
    ("=3.67", [3.67]),
    ("≈3.67", [3.67]),
    ("3.666...", [3.666]),
    ("√13 = 3.61", [3.61]),
    ("√2/2", [0.707107]),
    ("1/√2", [0.707107]),
    ("½", [0.5]),
    ("3.666…", [3.666]),
    ("1,234,567", [1234567]),
    ("1.234", [1.234]),
    ("๑๑/๓", [3.666667]),
    ("d = -√4", [-2]),
]
UNREADABLE = [
    ("3²", "not-worked-out"),
    ("3+2", "not-worked-out"),
    ("3 4", "two-numbers"),
    ("1/0", "no-such-number"),
    ("nan", "no-such-number"),
    ("inf", "no-such-number"),
    ("1e999", "too-large"),
    ("9**9**9", "not-worked-out"),
    ("1_0", "not-a-number"),
    ("five", "not-a-number"),
    ("1/2/3", "not-worked-out"),
    ("√-4", "not-a-number"),
    ("--3", "not-a-number"),
    ("(3, 4)", "not-a-number"),
    ("3.5.1", "not-a-number"),
    ("=", "not-a-number"),
]


@pytest.mark.parametrize(("raw_answer", "expected"), READABLE)
def test_a_number_is_read_and_marked_correct(raw_answer, expected):
    assert list(parse_number(raw_answer)) == pytest.approx(expected, abs=1e-6)
    for value in expected:
        lone_point = build_problem("kmeans", points={"P": [value]}, centroids=[[0]], rounds=1)
        assert grade(lone_point, {"centroids1.c1.x": raw_answer}).cells["centroids1.c1.x"].verdict == "correct"


@pytest.mark.parametrize(("raw_answer", "reason"), UNREADABLE)
def test_anything_else_is_unreadable_with_a_reason(raw_answer, reason):
    lone_point = build_problem("kmeans", points={"P": [1]}, centroids=[[0]], rounds=1)
    mark = grade(lone_point, get_correct_answers(lone_point) | {"centroids1.c1.x": raw_answer}).cells["centroids1.c1.x"]
    assert (mark.verdict, mark.reason) == ("unreadable", reason)
    assert str(mark.message)


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.text("0123456789 .,/√()-+e=½²sqrt", max_size=12) | st.text(max_size=6))
def test_any_text_is_finite_numbers_or_unreadable(text):
    try:
        readings = parse_number(text)
    except ParseError as error:
        assert error.reason
    else:
        assert readings
        assert all(abs(reading) < 1e40 for reading in readings)


@pytest.mark.parametrize(
    "raw_answer", ["2", "2.0", "c2", "C2", "cluster 2", "Cluster #2", "２", "๒", "กลุ่ม 2", "第2群", " 2 "]
)
def test_cluster_two(raw_answer):
    assert Cluster(3).parse_text(raw_answer, "") == (1,)
    assert FreeCluster().parse_text(raw_answer, "") == (2,)


@pytest.mark.parametrize("raw_answer", ["0", "4", "1.5", "1 or 2", "x"])
def test_a_cluster_that_the_sheet_does_not_have_is_unreadable(raw_answer):
    with pytest.raises(ParseError):
        Cluster(3).parse_text(raw_answer, "")


@pytest.mark.parametrize(
    ("raw_answer", "expected"), [("Y", "yes"), ("YES.", "yes"), ("ใช่", "yes"), ("ไม่ใช่", "no"), ("否", "no")]
)
def test_yes_and_no(raw_answer, expected):
    assert YES_OR_NO.parse_text(raw_answer, "") == (expected,)


NAMES = PointSet(["A1", "A4", "A12", "New York", "กรุงเทพ"])


@pytest.mark.parametrize(
    "raw_answer", ["A1 A4", "{A1, A4}", "a4,a1", "A1A4", "A1 and A4", "A1-A4", "Ａ１、Ａ４", "['A1', 'A4']"]
)
def test_a_set(raw_answer):
    assert NAMES.parse_text(raw_answer, "") == ((0, 1),)


def test_names_may_be_long_or_in_any_script():
    assert NAMES.parse_text("new  york, กรุงเทพ a12", "") == ((2, 3, 4),)


@pytest.mark.parametrize("raw_answer", ["{}", "∅", "-", "none", "None", "[]", "{ }", "—", "ไม่มี"])
def test_the_empty_set(raw_answer):
    assert NAMES.parse_text(raw_answer, "") == ((),)


@pytest.mark.parametrize("raw_answer", ["A2", "A14", "A1 x", "1 4"])
def test_a_set_with_an_unknown_name_is_unreadable(raw_answer):
    with pytest.raises(ParseError):
        NAMES.parse_text(raw_answer, "")
