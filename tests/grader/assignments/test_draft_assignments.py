"""Staff can try a draft, and no route shows it to a student."""

from tests.grader.web.test_builder import Builder
from tests.support.api_calls import COURSE, EXERCISE, HOMEWORK, ApiClient
from tests.support.confirmations import (
    STAFF_URL,
    accept_consequences,
    post_staff_form,
    run_unconfirmed_command,
    write_set_file,
)
from tests.support.course_fixture import KMEANS
from tests.support.pages import get_page

TITLE = 'title = "Unfinished"\n'
SHEET_URL = "/courses/dm/assignments/hw/exercises/1"


def test_a_draft_is_for_staff_until_it_is_assigned_again(course_fixture, grader, app, tmp_path):
    path = write_set_file(tmp_path, TITLE + KMEANS)
    assert "only staff can see" in grader("assign", "dm", path, "--draft").stdout
    assert "Draft" in grader("assignments", "dm").stdout
    for person in (course_fixture.instructor, course_fixture.assistant):
        assert "Unfinished" in get_page(course_fixture.create_client(person), "/courses/dm/").text
        assert course_fixture.get_sheet_page(person).status == 200
        for page in ("marks", "report"):
            assert get_page(course_fixture.create_client(person), f"{STAFF_URL}/assignments/hw/{page}").status == 200

    student_client, api = course_fixture.create_client(course_fixture.s1), ApiClient(app)
    assert "Unfinished" not in get_page(student_client, "/courses/dm/").html
    assert (
        get_page(student_client, SHEET_URL).status
        == get_page(student_client, course_fixture.get_sheet_page(course_fixture.instructor).url).status
        == 404
    )
    form = get_page(student_client, "/courses/dm/").fields
    assert student_client.post("/courses/dm/assignments/hw/start", data=form).status_code == 404
    for client in (api, ApiClient(app, grading_only=True)):
        assert client.send_request("GET", EXERCISE).status_code == 404
        assert client.send_request("POST", f"{EXERCISE}/submissions", {"answers": {}}).status_code == 404
    assert api("GET", f"{COURSE}/grades")["assignments"] == api("GET", f"{COURSE}/grade-changes")["items"] == []
    assert grader("grades", "dm", "--format", "csv").stdout.splitlines()[0] == "student_id,name"
    assert "is a draft" in grader("grades", "dm", "--format", "canvas", "--assignment", "hw").stderr
    assert "is a draft" in grader("override", "dm", "hw", "s1", 1, "--marks", 1, "--reason", "Early").stderr

    assert "Published hw." in grader("assign", "dm", path).stdout
    assert get_page(student_client, SHEET_URL).status == 200
    assert "cannot become a draft" in grader("assign", "dm", path, "--draft", "--yes").stderr


def test_hiding_a_published_assignment_needs_confirmation(course_fixture, grader, tmp_path):
    course_fixture.publish_assignment()
    command = ("assign", "dm", write_set_file(tmp_path, KMEANS), "--draft")
    assert "hidden from students" in run_unconfirmed_command(course_fixture, grader, *command)
    assert grader(*command, "--yes").exit_code == 0 and course_fixture.get_sheet_page(course_fixture.s1).status == 404


def test_a_drafts_consequences_are_confirmed_when_it_is_published(course_fixture):
    builder = Builder(course_fixture)
    builder.send(action="add", kind="kmeans")
    assert "only staff can see" in builder.send(action="save_draft", id="hw", due="2026-03-02T10:00").text
    assert "only staff can see" in Builder(course_fixture, "assignments/hw/edit").send(action="save_draft").text
    assert (
        post_staff_form(course_fixture.create_client(course_fixture.assistant), "assignments/hw/publish").status == 403
    )
    page = post_staff_form(builder.client, "assignments/hw/publish")
    assert page.status == 409 and "which has passed" in page.text
    assert "Published hw." in accept_consequences(builder.client, page).text
    assert "Draft" not in get_page(builder.client, f"{STAFF_URL}/assignments").text


def test_a_draft_through_the_api(course_fixture, app):
    api, body = ApiClient(app), {"id": "hw", "exercise": [{"kind": "kmeans"}]}
    assert api.send_request("PUT", HOMEWORK, body, darft="true").status_code == 422
    assert api("PUT", HOMEWORK, body, draft="true")["draft"]
    assert [item["draft"] for item in api("GET", f"{COURSE}/assignments")["items"]] == [True]
    assert not api("PUT", HOMEWORK, api("GET", HOMEWORK)["set"])["draft"] and api("GET", EXERCISE)["sheet"]


def test_a_draft_is_published_with_the_conventions_that_staff_tried(course_fixture, grader, app):
    course_fixture.publish_assignment(is_draft=True)
    grader("course", "change", "dm", "--convention", "decimals=3")
    post_staff_form(course_fixture.create_client(course_fixture.instructor), "assignments/hw/publish")
    course_fixture.publish_assignment("attempts = 2")
    assert ApiClient(app)("GET", HOMEWORK)["set"]["exercise"][0]["settings"] == {}
