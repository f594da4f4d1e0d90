"""The released site opens whole, on both databases."""

import hashlib
import json
import shlex
from contextlib import closing

import pytest
import sqlalchemy as sa

from grader.site import Site
from grader.web.app import create_app
from tests.released.comparison import FIXTURE_DIRECTORY, list_differences, load_fixture
from tests.released.reports import collect_reports
from tests.support.api_calls import ApiClient
from tests.support.helpers import ROOT
from tests.support.pages import Page, get_page, submit_form

MIGRATION_0001_SHA256 = "ab26de70ded8af107a26212d267754069dafcf00bebbc2ca10a257b6b0ccf557"
# These identified the browser tab that last saved a draft, and held no user data.
DROPPED_COLUMNS = {"drafts.page", "drafts.page_save"}
# Intended changes to `student_may_see`, which CHANGELOG.md lists.
CHANGED_FEEDBACK = {
    "week1/students/001/exercises/1": "verdicts",  # practice that counts shows its key only on request
    "hw1/students/001/exercises/1": "verdicts",  # full marks at homework open its verdicts and solution
    "hw1/students/001/exercises/3": "verdicts",
    "exam1/students/002/exercises/1": "summary",  # this student is sitting exam2
}


@pytest.fixture
def api(app, inputs):
    return ApiClient(app, token=inputs["token"])


@pytest.fixture
def sign_in(app, inputs):
    def open_link(student_id):
        client = app.test_client()
        assert get_page(client, inputs["links"][student_id]).url == "/courses/dm/"
        return client

    return open_link


def read_tables(engine):
    """Return each table's rows in primary-key order."""
    metadata = sa.MetaData()
    metadata.reflect(engine)
    with engine.connect() as connection:
        return {
            name: [
                {column: value for column, value in row.items() if f"{name}.{column}" not in DROPPED_COLUMNS}
                for row in connection.execute(table.select().order_by(*table.primary_key)).mappings()
            ]
            for name, table in metadata.tables.items()
            if name != "alembic_version"
        }


def list_changed_reports(app, inputs, run_command):
    api = ApiClient(app, token=inputs["token"])
    expected = load_fixture("reports.json")
    for path, feedback_level in CHANGED_FEEDBACK.items():
        for submission in expected[f"/courses/dm/assignments/{path}/submissions"]["items"]:
            submission["student_may_see"] = feedback_level

    def run_upgraded_command(line):
        """Apply the upgrade steps for LMS files, which now omit empty cells and linked assignments by default."""
        if line.endswith(("--format canvas", "--format moodle")):
            line += " --missing-as-empty" if line.startswith("grades dm ") else " --assignment hw"
        return run_command(line)

    return list_differences(expected, collect_reports(run_upgraded_command, lambda path: api("GET", path)))


def test_migration_0001_is_unchanged():
    source = (ROOT / "migrations/versions/0001_initial_tables.py").read_text(encoding="utf-8")
    assert hashlib.sha256(source.encode()).hexdigest() == MIGRATION_0001_SHA256, "add a new migration instead"


def test_migrations_keep_every_row_and_value(released_database):
    released_tables = read_tables(released_database)
    assert all(released_tables[name] for name in ("drafts", "sittings", "overrides", "allowances", "lti_deliveries"))
    Site().database.close()
    migrated_tables = read_tables(released_database)
    # Paper marks now wait for a release, so a migration releases those that students could already see.
    assert [row["code"] for row in migrated_tables["assignments"] if row["released_at"]] == ["exam1", "midterm"]
    del next(row for row in released_tables["assignments"] if row["code"] == "midterm")["released_at"]
    assert list_differences(released_tables, migrated_tables) == []


def test_gradebooks_exports_links_and_feeds_are_unchanged(app, inputs, run_command):
    assert list_changed_reports(app, inputs, run_command) == []


def test_the_backup_restores_with_its_secret(database_url, inputs, run_command, monkeypatch):
    monkeypatch.delenv("GRADER_SECRET_KEY")
    run_command(f"restore {shlex.quote(str(FIXTURE_DIRECTORY / 'site.backup'))}")
    site = Site()
    with closing(site.database):
        assert list_changed_reports(create_app(site), inputs, run_command) == []


def test_tokens_keep_their_scope(app, inputs):
    grading_api = ApiClient(app, token=inputs["grading_token"])
    assert grading_api("POST", "/grade", inputs["sealed_quiz"])["score"] == 1
    assert grading_api.send_request("GET", "/courses/dm/grades").status_code == 403
    assert ApiClient(app, token=inputs["revoked_token"]).send_request("GET", "/courses").status_code == 401


def test_a_retried_submission_uses_no_attempt(api, inputs):
    request = inputs["idempotent_request"]
    assert api("POST", request["path"], request["body"], request["key"])["id"] == request["id"]
    assert len(api("GET", request["path"])["items"]) == 1


@pytest.mark.parametrize("assignment_id", ["hw1", "exam2"])
def test_a_draft_is_shown_edited_and_submitted(api, inputs, sign_in, assignment_id):
    draft = inputs["drafts"][assignment_id]
    client = sign_in(draft["student_id"])
    page = get_page(client, draft["path"])
    assert {cell_id: value for cell_id, value in page.cells.items() if value} == draft["cells"]

    edit = {list(draft["cells"])[-1]: "7/2"}
    submit_form(client, page, edit | {"action": "save"})
    page = get_page(sign_in(draft["student_id"]), draft["path"])
    assert {cell_id: value for cell_id, value in page.cells.items() if value} == draft["cells"] | edit

    assert submit_form(client, get_page(client, draft["path"]), draft["correct_answers"]).status == 200
    gradebook = api("GET", "/courses/dm/grades")
    (student,) = (row for row in gradebook["students"] if row["student_id"] == draft["student_id"])
    assert student["scores"][assignment_id][0] == 1


def test_a_running_exam_submits_its_draft_at_the_extended_time_limit(api, inputs):
    path = "/courses/dm/assignments/exam2/students/002/exercises/1/submissions"
    inputs["now"] = "2027-03-10T06:04:00+00:00"  # 74 of 60 + 15 minutes
    assert api("GET", path)["items"] == []
    inputs["now"] = "2027-03-10T06:06:00+00:00"
    (submission,) = api("GET", path)["items"]
    assert {cell_id: value for cell_id, value in submission["answers"].items() if value} == (
        inputs["drafts"]["exam2"]["cells"]
    )


def test_the_room_code_starts_the_exam(sign_in):
    client = sign_in("001")

    def start_exam(room_code):
        fields = {"csrf_token": get_page(client, "/courses/dm/").fields["csrf_token"], "room_code": room_code}
        return Page(client.post("/courses/dm/assignments/exam2/start", data=fields, follow_redirects=True))

    assert not start_exam("badger").cells
    assert start_exam("otter").cells


def test_students_still_see_paper_marks_and_overrides(sign_in):
    assert "42.5" in get_page(sign_in("001"), "/courses/dm/").text
    assert "Handed in on paper" in get_page(sign_in("003"), "/courses/dm/").text


def test_the_instructor_sees_the_gradebook_and_every_sheet(app, inputs, released_database):
    client = app.test_client()
    assert "Ann Example" in get_page(client, inputs["instructor_link"]).text
    query = "SELECT issued_problems.id FROM issued_problems JOIN people ON people.id = person_id WHERE course_id = 'dm'"
    with released_database.connect() as connection:
        issued_ids = connection.scalars(sa.text(query)).all()
    assert {client.get(f"/courses/dm/sheets/{issued_id}").status_code for issued_id in issued_ids} == {200}


@pytest.mark.parametrize("assignment_id", ["week1", "hw1", "exam1"])
def test_a_regrade_changes_no_mark(site, run_command, assignment_id):
    assert json.loads(run_command(f"regrade dm {assignment_id} --dry-run --format json")) == []
