"""Making, changing, archiving and copying courses."""

import json
import re

import sqlalchemy as sa

from grader.assignments.extensions import set_extension
from grader.assignments.publication import release_assignment
from grader.auth.sign_in_links import authenticate_link_token, compute_link_token
from grader.common import clock
from grader.courses import queries
from grader.storage.models.core import Person
from grader.submissions import problem_instances
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE, TIMEZONE
from tests.support.pages import Page, get_page

PAGE = "/courses/dm/staff/course"


def post_form(client, action="", **fields):
    token = get_page(client, "/courses/dm/").fields["csrf_token"]
    return Page(client.post(PAGE + action, data=fields | {"csrf_token": token}, follow_redirects=True))


def list_link_owners(course_fixture, text):
    return [
        authenticate_link_token(course_fixture.site, code) for code in dict.fromkeys(re.findall(r"/go/([\w-]+)", text))
    ]


def list_courses(grader):
    return {course["id"]: course for course in json.loads(grader("course", "list", "--format", "json").stdout)}


def test_a_course_is_made_listed_and_changed_by_command(course_fixture, grader):
    result = grader("course", "create", "ml", "--convention", "count_self=false", "--convention", "base=10")
    assert [(p.course_id, p.role) for p in list_link_owners(course_fixture, result.stdout)] == [("ml", "instructor")]
    assert "Deadlines are in UTC" in result.stderr and "GRADER_BASE_URL" in result.stderr
    assert "UTC" not in grader("course", "create", "th", "--timezone", "Asia/Bangkok", "--lang", "th").stderr

    grader("course", "change", "ml", "--title", "การทำเหมือง", "--convention", "base=", "--convention", "eps_rule=<")
    for arguments, message in [
        (("create", "ml"), "there is a course 'ml' already"),
        (("create", "a/b"), "start with a letter or digit; got 'a/b'"),
        (("create", "x", "--timezone", "Asia/Bankok"), "did you mean 'Asia/Bangkok'"),
        (("create", "x", "--convention", "decimal=2"), "did you mean 'decimals'"),
        (("create", "x", "--convention", "decimals"), "NAME=VALUE"),
        (("change", "ml", "--title", "New", "--convention", "decimals=9"), "decimals: must be one of 0, 1"),
        (("change", "ml"), "give at least one of --title"),
        (("copy", "dm", "ml", "--days", 7), "there is a course 'ml' already"),
        (("copy", "dm", "x", "--days", 10**9), "days: must be between -3660 and 3660, got 1000000000"),
    ]:
        result = grader("course", *arguments)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert message in result.stderr
    courses = list_courses(grader)
    assert {name: course["students"] for name, course in courses.items()} == {"dm": 3, "ml": 0, "th": 0}
    assert (courses["ml"]["title"], courses["ml"]["conventions"]) == (
        "การทำเหมือง",
        {"count_self": False, "eps_rule": "<"},
    )
    assert f"dm Data mining {TIMEZONE} 3 Open" in " ".join(grader("course", "list").stdout.split())


def test_settings_are_changed_on_the_page_and_deadlines_stay_put(course_fixture, grader):
    due, client = (
        course_fixture.publish_assignment("due = 2027-03-05").rules.due,
        course_fixture.create_client(course_fixture.instructor),
    )
    rejected = post_form(client, title="<b>Mining</b>", timezone="Mars", decimals="3")
    assert (rejected.status, rejected.fields["title"], rejected.fields["timezone"]) == (422, "<b>Mining</b>", "Mars")
    assert 'value="3" selected' in rejected.html

    saved = post_form(client, title="<b>Mining</b>", timezone="Asia/Taipei", count_self="false")
    assert "Deadlines stay at the same moments" in saved.text and "keep the conventions" in saved.text
    assert "<b>Mining</b>" in saved.text and 'value="false" selected' in saved.html
    assert list_courses(grader)["dm"]["conventions"] == {"count_self": False}
    assert queries.get_assignment_by_id(course_fixture.site, course_fixture.course, "hw").rules.due == due


def test_an_archived_course_takes_no_work_until_it_is_reopened(course_fixture, grader):
    course_fixture.publish_assignment()
    client = course_fixture.create_client(course_fixture.instructor)
    assert "Save settings" not in post_form(client, "/archive").text
    assert (
        course_fixture.get_sheet_page(course_fixture.s1).status
        == post_form(client, title="New", timezone="UTC").status
        == 403
    )
    assert grader("grades", "dm").exit_code == grader("course", "copy", "dm", "next", "--days", 7).exit_code == 0
    assert {name: course["archived"] for name, course in list_courses(grader).items()} == {"dm": True, "next": False}
    post_form(client, "/reopen")
    assert course_fixture.get_sheet_page(course_fixture.s1).status == 200

    grader("course", "archive", "dm")
    assert course_fixture.get_sheet_page(course_fixture.s2).status == 403
    grader("course", "archive", "dm", "--undo")
    assert course_fixture.get_sheet_page(course_fixture.s2).status == 200


def test_a_copy_has_the_assignments_and_staff_and_nothing_of_the_students(course_fixture, grader):
    homework = course_fixture.publish_assignment(
        "opens = 2027-03-01T09:00:00\ndue = 2027-03-05\nattempts = 2", KMEANS + SHARED_CLASSROOM_EXERCISE
    )
    exam = course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02T12:00:00\nroom_code = "owl"', code="mid")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    set_extension(course_fixture.site, course_fixture.staff, course_fixture.s2, homework, extra_attempts=1)
    grader("import-marks", "dm", "paper", "-", "--out-of", 5, stdin="id,mark\ns1,4")
    course_fixture.set_clock("2027-03-03 12:00")
    release_assignment(course_fixture.site, course_fixture.staff, exam)
    gone, revoked = (
        course_fixture.add_person("gone", role="assistant"),
        course_fixture.add_person("revoked", role="assistant"),
    )
    with course_fixture.site.database.open_write_session() as session:
        session.execute(sa.update(Person).filter_by(id=gone.id).values(withdrawn_at=course_fixture.now))
        session.execute(sa.update(Person).filter_by(id=revoked.id).values(link_revoked=True))
    work = {
        table: course_fixture.read_rows(table)
        for table in ("issued_problems", "submissions", "overrides", "allowances")
    }

    result = grader("course", "copy", "dm", "next", "--days", 14)  # the clocks go forward on 14 March
    instructor, assistant = list_link_owners(course_fixture, result.stdout)
    assert (instructor.course_id, instructor.name, assistant.role) == ("next", "The instructor", "assistant")
    assert "same as before, in hw" in result.stderr and "room code is new in mid" in result.stderr
    assert {table: course_fixture.read_rows(table) for table in work} == work
    assert list_courses(grader)["next"]["students"] == 0
    new_homework, new_exam, paper = queries.list_assignments(course_fixture.site, instructor.course)
    assert clock.format_time(new_homework.rules.opens, TIMEZONE) == "2027-03-15 09:00 EDT"
    assert clock.format_time(new_homework.rules.due, TIMEZONE) == "2027-03-19 23:59 EDT"
    assert (new_homework.rules.attempts, new_exam.has_unreleased_results, paper.exercises[0].marks) == (2, True, 5)
    assert new_homework.exercises[1].problem == homework.exercises[1].problem

    old_problem = course_fixture.issue_problem(course_fixture.s1).problem
    with course_fixture.site.database.open_write_session() as session:
        session.add(Person(course_id="next", role="student", code="s1", name="Retaking"))
    course_fixture.set_clock("2027-03-16 12:00")
    retaking = queries.get_student_by_id(course_fixture.site, instructor.course, "s1")
    assert (
        problem_instances.issue_problem(course_fixture.site, retaking, new_homework.exercises[0]).problem != old_problem
    )


def test_whoever_starts_a_course_on_the_page_is_signed_in_to_it_as_themselves(course_fixture):
    second = course_fixture.add_person("second", "O'Neil, Jr.", role="instructor")
    client = course_fixture.create_client(second)
    rejected = post_form(client, "/copy", copy_id="dm", copy_title="Again", days="7")
    assert (rejected.status, rejected.fields["copy_title"], rejected.fields["days"]) == (409, "Again", "7")
    assert post_form(client, "/copy", copy_id="next", days="soon").status == 422

    for page, course in [
        (post_form(client, "/copy", copy_id="next", copy_title="Again", days="7"), "next"),
        (post_form(client, "/new", new_id="empty", new_title="Empty", new_timezone="UTC"), "empty"),
    ]:
        assert (page.status, page.url) == (200, f"/courses/{course}/staff/course/link")
        assert "You are signed in to this course" in page.text
        assert [(p.course_id, p.role, p.name) for p in list_link_owners(course_fixture, page.html)] == [
            (course, "instructor", second.name)
        ]
    assert compute_link_token(course_fixture.site, second) in get_page(client, f"{PAGE}/link").html


def test_only_instructors_reach_the_course_page(course_fixture):
    fields = {"title": "T", "timezone": "UTC", "copy_id": "a", "days": "7", "new_id": "b", "new_timezone": "UTC"}
    before = course_fixture.read_rows("courses")
    for client in map(course_fixture.create_client, (course_fixture.assistant, course_fixture.s1)):
        assert get_page(client, PAGE).status == get_page(client, f"{PAGE}/link").status == 403
        assert {
            post_form(client, action, **fields).status for action in ("", "/archive", "/reopen", "/copy", "/new")
        } == {403}
    assert course_fixture.read_rows("courses") == before
