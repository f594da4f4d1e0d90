"""Every route, as every role."""

import io

import pytest
import sqlalchemy as sa

from grader.auth.api_tokens import create_token
from grader.auth.sign_in_links import build_link_url
from grader.courses.lifecycle import build_course, create_course
from grader.courses.queries import get_course_by_id
from grader.operations.demo_course import ensure_demo_course
from grader.storage.models import METADATA
from grader.storage.models.core import Person
from tests.support.pages import get_page, submit_form

ROLES = {"guest", "token", "other token", "outsider", "classmate", "owner", "assistant", "instructor"}
TOKENS = {"token", "other token"}
INSTRUCTORS = {"instructor"}
STAFF = {"assistant", "instructor"}
MEMBERS = STAFF | {"classmate", "owner"}

# The roles allowed at each endpoint. The longest prefix applies, so a new staff page is for instructors.
ALLOWED = {
    "static": ROLES,
    "healthz": ROLES,
    "signin.show_home": ROLES,
    "signin.sign_in_by_link": set(),
    "practice.": ROLES,
    "signin.by_temporary_link": set(),
    "api.": set(),  # to a browser; test_api_tokens tries each sort of token
    "api.reference.": ROLES,
    "courses.open_new_window": MEMBERS,
    "courses.show_course": MEMBERS,
    "courses.open_exercise": MEMBERS,
    "courses.start_exam": MEMBERS,
    "courses.sign_out": MEMBERS,
    "courses.restart_trial": STAFF,
    "courses.sheets.": {"owner"},
    "courses.sheets.show_sheet": STAFF | {"owner"},
    "courses.sheets.show_attempt": STAFF | {"owner"},
    "courses.sheets.show_solution": STAFF,
    "courses.staff.": INSTRUCTORS,
    "courses.staff.assignments.list_assignments": STAFF,
    "courses.staff.assignments.show_assignment": STAFF,
    "courses.staff.exports.show_exports": STAFF,
    "courses.staff.exports.download_grades": STAFF,
    "courses.staff.grades.show_gradebook": STAFF,
    "courses.staff.grades.show_marks": STAFF,
    "courses.staff.grades.show_student": STAFF,
    "courses.staff.grades.save_override": STAFF,
    "courses.staff.lms.show_sync_status": STAFF,
    "courses.staff.lms.resend_grades": STAFF,
    "courses.staff.lms.compare_grades": STAFF,
    "courses.staff.people.list_people": STAFF,
    "courses.staff.people.show_person": STAFF,
    "courses.staff.reports.": STAFF,
}


def list_requests(app, course_fixture, code):
    """Yield each route's endpoint, method and path, for student s1 and the assignment `code`."""
    values = {
        "course_id": "dm",
        "assignment": code,
        "assignment_id": code,
        "token_id": 1,
        "link_id": 1,
        "number": 1,
        "issued_id": course_fixture.issue_problem(course_fixture.s1, code).id,
        "person_id": course_fixture.s1.id,
        "student_id": "s1",
        "filename": "site.css",
        "code": f"{course_fixture.s1.id}-aaaaaaaa",
        "kind": "kmeans",
        "preset": "easy",
        "seed": "1",
        "part": "scores",
        "group_id": "0",
    }
    for rule in app.url_map.iter_rules():
        # What an LMS calls is open to all, and checks a signature or an invitation: see tests/grader/lti.
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}) if not rule.endpoint.startswith("lti.") else ():
            yield rule.endpoint, method, rule.build(values | (rule.defaults or {}), append_unknown=False)[1]


@pytest.fixture
def send_request(app, course_fixture):
    """Return a function that sends a request as a role, with a form that is valid for allowed roles."""
    course_fixture.connect_lms()
    outsider = create_course(course_fixture.site, build_course("other", "", "UTC"))
    people = {"outsider": outsider, "classmate": course_fixture.s2, "owner": course_fixture.s1}
    people |= {"assistant": course_fixture.assistant, "instructor": course_fixture.instructor}
    clients = {
        role: course_fixture.create_client(people[role]) if role in people else app.test_client() for role in ROLES
    }
    for role, course in (("token", "dm"), ("other token", "other")):
        clients[role].environ_base["HTTP_AUTHORIZATION"] = "Bearer " + create_token(
            course_fixture.site, role, course and get_course_by_id(course_fixture.site, course)
        )
    tokens = {
        role: get_page(clients[role], f"/courses/{person.course_id}/").fields["csrf_token"]
        for role, person in people.items()
    }
    form = {
        "marks": "1",
        "reason": "x",
        "name": "x",
        "student_id": "x",
        "title": "x",
        "confirm": "s1",
        "role": "assistant",
    }

    def send_as_role(role, method, path):
        data = form | {"csrf_token": tokens.get(role, ""), "file": (io.BytesIO(b"id,name\ns9,x\n"), "x.csv")}
        return clients[role].open(path, method=method, data=data if method == "POST" else None)

    return send_as_role


def read_all_tables(course_fixture):
    return {table: course_fixture.read_rows(table) for table in METADATA.tables}


def test_every_route_as_every_role(app, course_fixture, send_request):
    course_fixture.publish_assignment("due = 2027-03-05")
    course_fixture.submit_answers(course_fixture.s1, {"round1.A1.d1": "77"})
    before, allowed_to_read = read_all_tables(course_fixture), []
    for endpoint, method, path in list_requests(app, course_fixture, "hw"):
        allowed = ALLOWED[max((start for start in ALLOWED if endpoint.startswith(start)), key=len)]
        for role in sorted(ROLES - allowed - (TOKENS if endpoint.startswith("api.") else set())):
            assert send_request(role, method, path).status_code in (401, 403, 404), (role, method, path)
        allowed_to_read += [(role, path) for role in sorted(allowed) if method == "GET"]
    assert read_all_tables(course_fixture) == before
    for role, path in allowed_to_read:
        # 409 is the page for deleting an assignment, which says that this one has work.
        assert send_request(role, "GET", path).status_code in (200, 302, 409), (role, path)


def test_an_assistant_reaches_nothing_of_an_unreleased_exam(app, course_fixture, send_request):
    course_fixture.publish_assignment('mode = "exam"\ntitle = "Secret title"\ndue = 2027-03-05', code="final")
    course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, "final"), "final"
    )
    course_fixture.set_clock("2027-03-06 12:00")
    for endpoint, method, path in list_requests(app, course_fixture, "final"):
        if "/final" in path or "/sheets/" in path:
            assert send_request("assistant", method, path).status_code in (401, 403, 404), (method, path)
        elif method == "GET":
            text = send_request("assistant", method, path).text
            assert endpoint == "static" or not ("Secret title" in text or "final" in text), path


def test_another_courses_instructor_reaches_nothing_through_their_own_course(app, course_fixture, send_request):
    course_fixture.publish_assignment()
    course_fixture.submit_answers(course_fixture.s1, {})
    for _, method, path in list_requests(app, course_fixture, "hw"):
        if path.startswith("/courses/dm/") and any(character.isdigit() for character in path):
            assert send_request("outsider", method, path.replace("/dm/", "/other/")).status_code == 404, (method, path)


def test_a_form_from_another_site_changes_nothing(app, course_fixture):
    course_fixture.publish_assignment()
    posts = [
        path
        for _, method, path in list_requests(app, course_fixture, "hw")
        if method == "POST" and path.startswith("/courses")
    ]
    before = read_all_tables(course_fixture)
    for client in map(course_fixture.create_client, (course_fixture.s1, course_fixture.instructor)):
        assert {client.post(path, data={"round1.A1.d1": "0"}).status_code for path in posts} == {400}
    assert read_all_tables(course_fixture) == before


def test_a_student_sees_no_classmate(course_fixture):
    course_fixture.publish_assignment()
    assert "s1" not in get_page(course_fixture.create_client(course_fixture.s2), "/courses/dm/").text


def test_a_link_works_again_and_again_until_it_is_reissued(app, site, student_client):
    old = build_link_url(site, ensure_demo_course(site)[0], "")
    assert [app.test_client().get(old).status_code for _ in range(2)] == [302, 302]
    with site.database.open_write_session() as session:
        session.execute(sa.update(Person).values(link_number=2))
    assert app.test_client().get(old).status_code == student_client.get("/courses/demo/").status_code == 401


def test_signing_out_ends_the_session(student_client):
    submit_form(student_client, get_page(student_client, "/courses/demo/"), {})
    assert student_client.get("/courses/demo/").status_code == 401


@pytest.mark.parametrize(
    "url",
    [
        "/courses/demo/sheets/" + "9" * 30,
        "/courses/demo/assignments/a%00/exercises/1",
        "/practice/x",
        "/practice/kmeans/x",
    ],
)
def test_odd_addresses_are_not_found(student_client, url):
    assert student_client.get(url).status_code == 404


def test_pages_load_nothing_from_elsewhere(student_client):
    assert (
        student_client.get("/").headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    )


def test_a_failure_puts_no_link_in_the_log(app, site, monkeypatch, caplog):
    path = build_link_url(site, ensure_demo_course(site)[0], "")
    monkeypatch.setattr("grader.auth.sign_in_links.compute_link_token", None)
    assert app.test_client().get(path).status_code == 500
    assert "/go/<code>" in caplog.text and path[-20:] not in caplog.text
