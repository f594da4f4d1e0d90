"""Imported marks wait for release, replace nothing unasked, and can be previewed, undone and deleted."""

from io import BytesIO

import pytest

from tests.support.api_calls import COURSE, ApiClient
from tests.support.confirmations import (
    STAFF_URL,
    accept_consequences,
    post_staff_form,
    read_marks,
    read_tables,
    run_unconfirmed_command,
)
from tests.support.pages import get_page

HEADING = "student_id,mark\n"
COMMAND = ("import-marks", "dm", "mid", "-", "--out-of")


@pytest.fixture
def import_rows(course_fixture, grader):
    return lambda rows, *options, out_of=50: grader(*COMMAND, out_of, *options, stdin=HEADING + rows)


def override_marks(grader, student_id, marks):
    grader("override", "dm", "mid", student_id, 1, "--marks", marks, "--reason", "Appeal upheld")


def test_imported_marks_wait_for_release_everywhere(course_fixture, grader, app, import_rows):
    def list_appearances():
        return [
            "42.5" in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text,
            "85%" in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text,
            "42.5" in get_page(course_fixture.create_client(course_fixture.assistant), f"{STAFF_URL}/").text,
            "42.5" in grader("grades", "dm", "--format", "canvas").stdout,
            bool(ApiClient(app)("GET", f"{COURSE}/grade-changes")["items"]),
            ApiClient(app)("GET", f"{COURSE}/grades")["assignments"][0]["released"],
        ]

    assert "until you release mid" in import_rows("s1,42.5").stdout
    assert list_appearances() == [False] * 6 and read_marks(grader, "mid")[0] == 42.5
    assert (
        "Release the results"
        in get_page(course_fixture.create_client(course_fixture.instructor), f"{STAFF_URL}/assignments/mid").text
    )
    assert grader("release", "dm", "mid").exit_code == 0
    assert list_appearances() == [True] * 6


def test_importing_again_does_not_undo_an_appeal_unasked(course_fixture, grader, import_rows):
    import_rows("s1,30")
    override_marks(grader, "s1", 38)
    error = run_unconfirmed_command(course_fixture, grader, *COMMAND, 50, stdin=HEADING + "s1,30\ns2,20")
    assert "s1 (Name of s1): 38 → 30, replacing the mark set by the instructor: Appeal upheld" in error
    assert import_rows("s1,38\ns2,20").exit_code == 0
    assert import_rows("s1,30", "--yes").exit_code == 0 and read_marks(grader, "mid") == [30, 20, None]


def test_a_dry_run_lists_every_change_and_stores_nothing(course_fixture, import_rows):
    assert "mid is a new assignment" in import_rows("s1,30", "--dry-run").stdout and not course_fixture.read_rows(
        "assignments"
    )
    import_rows("s1,30")
    tables, result = read_tables(course_fixture), import_rows("s1,31\ns2,20", "--dry-run", "--yes")
    assert (
        result.exit_code == 0
        and read_tables(course_fixture) == tables
        and len(course_fixture.read_rows("mark_imports")) == 1
    )
    assert "s1 (Name of s1): 30 → 31" in result.stdout and "s2 (Name of s2): 20" in result.stdout


def test_imports_are_undone_latest_first_and_later_overrides_stay(course_fixture, grader, import_rows):
    import_rows("s1,30\ns2,20")
    override_marks(grader, "s1", 38)
    import_rows("s1,55\ns2,56\ns3,57", "--yes", "--title", "Wrong file", out_of=60)
    import_rows("s1,55", out_of=60)
    override_marks(grader, "s3", 44)
    assert "s1 (Name of s1): 55 → 38" in run_unconfirmed_command(course_fixture, grader, "undo-import", "dm", "mid")
    grader("undo-import", "dm", "mid", "--yes")
    assert read_marks(grader, "mid") == [38, 20, 44]
    assert (course_fixture.read_rows("assignments")[0].title, course_fixture.read_rows("exercises")[0].marks) == (
        "mid",
        50,
    )
    grader("undo-import", "dm", "mid", "--yes")
    assert read_marks(grader, "mid") == [38, None, 44]
    assert "no import to undo" in grader("undo-import", "dm", "mid", "--yes").stderr


def test_marks_under_a_mistyped_id_can_be_deleted_by_command_page_and_api(course_fixture, grader, app, import_rows):
    import_rows("s1,30")
    declined = grader("unassign", "dm", "mid", stdin="n\n")
    assert declined.exit_code == 1 and "s1 (Name of s1): 30 → –" in declined.stderr
    assert grader("unassign", "dm", "mid", stdin="y\n").exit_code == 0 and not course_fixture.read_rows("assignments")

    import_rows("s1,30")
    api, path = ApiClient(app), f"{COURSE}/assignments/mid"
    assert api.send_request("DELETE", path).json["consequences"][0]["code"] == "marks_deleted"
    assert api.send_request("DELETE", path, confirm="true").status_code == 204 and not course_fixture.read_rows(
        "assignments"
    )

    import_rows("s1,30")
    client = course_fixture.create_client(course_fixture.instructor)
    page = get_page(client, f"{STAFF_URL}/assignments/mid/delete")
    import_rows("s2,20")
    page = post_staff_form(client, "assignments/mid/delete", **page.fields)
    assert page.status == 409 and "2 students" in page.text
    assert "Deleted mid." in accept_consequences(client, page).text and not course_fixture.read_rows("overrides")


def test_the_page_imports_only_what_it_previewed_and_can_undo_it(course_fixture, grader, import_rows):
    import_rows("s1,30")
    client, upload = (
        course_fixture.create_client(course_fixture.instructor),
        (BytesIO(f"{HEADING}s1,30\ns2,20".encode()), "marks.csv"),
    )
    page = post_staff_form(client, "exports/paper-marks", assignment="mid", out_of="50", file=upload)
    assert "s2 (Name of s2): 20" in page.text and read_marks(grader, "mid") == [30, None, None]
    override_marks(grader, "s1", 38)
    page = accept_consequences(client, page)
    assert page.status == 409 and "38 → 30" in page.text and read_marks(grader, "mid") == [38, None, None]
    assert "Undo the last import" in accept_consequences(client, page).text
    assert read_marks(grader, "mid") == [30, 20, None]
    accept_consequences(client, post_staff_form(client, "assignments/mid/undo-import"))
    assert read_marks(grader, "mid") == [38, None, None]
