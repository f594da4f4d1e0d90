"""The builder's data table, without JavaScript."""

from io import BytesIO

import pytest

from grader.spreadsheets.table_io import as_xlsx
from tests.grader.web.test_builder import Builder, load_problem_set

PREFIX = "exercise[1].data."


def open_builder(course_fixture, kind):
    builder = Builder(course_fixture)
    builder.send(action="add", kind=kind, id="hw", mode="practice")
    return builder


@pytest.mark.parametrize(
    ("kind", "rows", "settings"),
    [
        (
            "distances",
            [["id", "<b>Age", "Pay"], [7, 1.5, 2], [9, 3, 4], [12, 5, 9]],
            {"points": {"7": [1.5, 2], "9": [3, 4], "12": [5, 9]}, "attribute_names": ["<b>Age", "Pay"]},
        ),
        (
            "agglomerative",
            [["Similarity", "A", "B", "C"], ["A"], ["B", 0.4], ["C", 0.7, 0.5]],
            {"similarities": {"A": [], "B": [0.4], "C": [0.7, 0.5]}},
        ),
        ("entropy", [["", "a", "b"], ["c1", 5, 1], ["c2", None, 7]], {"counts": [[5, 1], [0, 7]]}),
    ],
)
def test_an_upload_is_shown_before_it_is_saved_and_reopens_as_a_table(course_fixture, kind, rows, settings):
    builder = open_builder(course_fixture, kind)
    page = builder.send(action="save", **{PREFIX + "file": (BytesIO(as_xlsx(rows, "data")), "data.xlsx")})
    assert "Check how the uploaded data is read" in page.text and "<b>" not in page.html
    assert not course_fixture.read_rows("assignments")
    builder.send(action="save")
    assert load_problem_set(course_fixture).exercises[0].settings == settings
    builder = Builder(course_fixture, "assignments/hw/edit")
    assert "\t" in builder.page.fields[PREFIX + "text"]
    assert f"exercise[1].settings.{next(iter(settings))}" not in builder.page.fields
    builder.send(action="save", title="Renamed")
    assert (load_problem_set(course_fixture).title, load_problem_set(course_fixture).exercises[0].settings) == (
        "Renamed",
        settings,
    )


def test_roles_apply_only_to_the_table_that_they_were_selected_for(course_fixture):
    builder = open_builder(course_fixture, "distances")
    page = builder.send(action="save", **{PREFIX + "text": "shop\ta\tb\n1\t2\t9\n2\t4\t5\n3\t8\t1"})
    assert page.status == 422 and "'shop' could be names or coordinates" in page.text
    assert builder.send(action="save").status == 422
    assert "3 points; coordinates shop, a, b" in builder.send(**{PREFIX + "role-0": "value"}).text
    assert "coordinates a, b; names from shop" in builder.send(**{PREFIX + "role-0": "name"}).text
    assert "2 points; coordinates p, q" in builder.send(**{PREFIX + "text": "p\tq\n5\t2\n7\t4"}).text


def test_selected_centroids_need_all_the_points(course_fixture):
    builder = open_builder(course_fixture, "kmeans")
    builder.send(**{PREFIX + "text": "A\t2\t9\nB\t4\t5\nC\t8\t1\nD\t9\t2"})
    assert "at least two starting centroids" in builder.send(**{PREFIX + "centroid-1": "A"}).text
    fields = {PREFIX + "centroid-4": "D", "exercise[1].settings.n": "3"}
    assert "clear the setting n" in builder.send(action="save", **fields).text
    builder.send(action="save", **fields | {"exercise[1].settings.n": ""})
    assert load_problem_set(course_fixture).exercises[0].problem["centroids"] == [[2, 9], [9, 2]]
