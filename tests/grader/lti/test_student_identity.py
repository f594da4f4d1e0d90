"""One student is one row: matching by student id, and merging duplicates."""

import pytest
import sqlalchemy as sa

from grader.assignments.extensions import set_extension
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError, ForbiddenError, NotFoundError
from grader.courses import members
from grader.grades.overrides import set_override
from grader.lti.student_merge import list_duplicates, merge_students
from grader.progress.consequences import ConfirmationRequiredError
from grader.storage.models import METADATA
from grader.storage.models.core import ExamSession, Extension, IssuedProblem, Submission
from tests.conftest import database_url  # noqa: F401 (both databases)
from tests.grader.lti.connected_lms import TEN_MARKS, only_canvas, only_moodle
from tests.grader.lti.launch_fixture import find_form, send_grades
from tests.grader.lti.people_helpers import (
    accept_consequences,
    get_staff,
    list_student_ids,
    only_sqlite,
    submit_correct_answers,
    sync_roster,
)


def list_rows(site, model):
    with site.database.open_read_session() as session:
        return session.scalars(sa.select(model).order_by(*model.__table__.primary_key)).all()


@pytest.mark.parametrize("trigger", ["launch", "sync"])
@only_sqlite
def test_an_imported_student_is_matched_by_the_asserted_id(site, lms_fixture, trigger):
    link = lms_fixture.create_activity()
    imported = members.add_student(site, get_staff(lms_fixture), "6601", "Lee, Ann")
    lms_fixture.launch_activity(lms_fixture.ann, link) if trigger == "launch" else sync_roster(lms_fixture)
    submit_correct_answers(lms_fixture, lms_fixture.ann, link)
    send_grades(site)
    assert [person.id for person in lms_fixture.list_people(lms_fixture.ann)] == [imported.id]
    assert (list_student_ids(site, get_staff(lms_fixture).course), link.get_score(lms_fixture.ann)) == (["6601"], 10)


@only_moodle
def test_editing_a_student_id_takes_over_nobody(site, lms_fixture, lms):
    link, staff = lms_fixture.create_activity(), get_staff(lms_fixture)
    for student_id in ("6601", "6602", "6603"):
        members.add_student(site, staff, student_id, "Imported")
    known_user = lms.enrol_user(lms_fixture.course)
    for user in (lms_fixture.ann, known_user):
        lms_fixture.launch_activity(user, link)
    known_user.student_id = "6602"
    others = [
        known_user,
        *(lms.enrol_user(lms_fixture.course, student_id=student_id) for student_id in ("6601", "6603", "6603")),
    ]
    sync_roster(lms_fixture)
    for user in others:
        lms_fixture.launch_activity(user, link)
    assert [person.code[:4] for user in others for person in lms_fixture.list_people(user)] == ["lms-"] * 4
    assert [existing_student.code for _, existing_student in list_duplicates(site, staff)] == [
        "6601",
        "6602",
        "6603",
        "6603",
    ]


@only_canvas
@only_sqlite
def test_an_unexpanded_variable_is_no_student_id(lms_fixture):
    link, lms_fixture.ann.student_id = lms_fixture.lms.add_link(lms_fixture.course), ""
    lms_fixture.launch_activity(lms_fixture.ann, link)
    assert lms_fixture.list_people(lms_fixture.ann)[0].code.startswith("lms-")
    lms_fixture.ann.student_id = "6601"
    lms_fixture.launch_activity(lms_fixture.ann, link)
    assert lms_fixture.list_people(lms_fixture.ann)[0].code == "6601"


@only_moodle
@only_sqlite
def test_a_duplicate_is_merged_on_the_people_page(site, lms_fixture, browser_client):
    link, staff, lms_fixture.ann.student_id = lms_fixture.create_activity(), get_staff(lms_fixture), ""
    student = members.add_student(site, staff, "6601", "Ann Lee")
    submit_correct_answers(lms_fixture, lms_fixture.ann, link)
    send_grades(site)
    lms_fixture.ann.student_id = "6601"
    sync_roster(lms_fixture)

    page = lms_fixture.launch_activity(lms_fixture.teacher, link, browser_client)
    people_page = browser_client.open(str(page.url).partition("/staff")[0] + "/staff/people")
    preview = browser_client.submit(find_form(people_page, "target_id"))
    assert len(list_student_ids(site, staff.course)) == 2
    assert "was merged into 6601" in accept_consequences(browser_client, preview, "target_id").text
    assert [person.id for person in lms_fixture.list_people(lms_fixture.ann)] == [student.id]
    assert 'data-score="1.0"' in lms_fixture.launch_activity(lms_fixture.ann, link).text
    assert list_student_ids(site, staff.course) == ["6601"]


def test_a_merge_keeps_every_attempt_override_and_extension(site, course_fixture):
    homework = course_fixture.publish_assignment("attempts = 5", exercises=TEN_MARKS + "\n" + TEN_MARKS)
    for student, is_correct in (
        (course_fixture.s1, False),
        (course_fixture.s2, True),
        (course_fixture.s1, False),
    ):
        course_fixture.submit_answers(student, course_fixture.get_correct_answers(student) if is_correct else {})
    exercise = homework.exercises[1]
    for student, marks in ((course_fixture.s2, 7), (course_fixture.s1, 3), (course_fixture.s1, None)):
        set_override(site, course_fixture.staff, student, exercise, marks, "A reason")
    set_extension(site, course_fixture.staff, course_fixture.s1, homework, extra_attempts=1)
    set_extension(site, course_fixture.staff, course_fixture.s2, homework, extra_attempts=2)
    with site.database.open_write_session() as session:
        for student, year in ((course_fixture.s1, 2021), (course_fixture.s2, 2020)):
            started_at = course_fixture.now.replace(year=year)
            session.add(ExamSession(person_id=student.id, assignment_id=homework.id, started_at=started_at, device=""))
        session.execute(
            sa.update(IssuedProblem).filter_by(person_id=course_fixture.s1.id).values(hinted_cells={"cell": 2})
        )
    tables = ("issued_problems", "submissions", "marks", "drafts", "overrides")
    row_counts = [len(course_fixture.read_rows(table)) for table in tables]

    with pytest.raises(ConfirmationRequiredError) as error:
        merge_students(site, course_fixture.staff, course_fixture.s2, course_fixture.s1, False)
    assert error.value.consequences[-1].details == ["hw #1: 10, 0 → 10"]
    assert list_student_ids(site, course_fixture.course) == ["s1", "s2", "s3"]
    merge_students(site, course_fixture.staff, course_fixture.s2, course_fixture.s1, error.value.digest)

    assert list_student_ids(site, course_fixture.course) == ["s1", "s3"]
    assert [len(course_fixture.read_rows(table)) for table in tables] == row_counts
    assert [course_fixture.get_score(course_fixture.s1, number=number) for number in (1, 2)] == [1, 0.7]
    assert [row.attempt for row in list_rows(site, Submission)] == [1, 2, 3]
    assert list_rows(site, IssuedProblem)[0].hinted_cells == {"cell": 3}
    assert [row.extra_attempts for row in list_rows(site, Extension)] == [2]
    assert [row.started_at.year for row in list_rows(site, ExamSession)] == [2020]
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    assert list_rows(site, Submission)[-1].attempt == 4


def test_a_merge_handles_every_table_that_refers_to_a_person():
    tables = {name for name, table in METADATA.tables.items() if "person_id" in table.columns}
    moved = {"issued_problems", "submissions", "overrides", "allowances", "sittings", "grades"}
    recomputed = {"grade_checks", "lti_results"}
    assert tables - recomputed == moved | {"lti_members", "lti_deliveries"}


@only_moodle
def test_merging_two_lms_accounts_keeps_one_and_sends_it_the_grade(site, course_fixture, connected_lms, grader):
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    connected_lms.send_grades()
    old_session = course_fixture.create_client(course_fixture.s1)
    result = grader("roster", "merge", course_fixture.course.id, "s2", "s1")
    assert (result.exit_code, "Only that of s2" in result.output) == (1, True)
    assert grader("roster", "merge", course_fixture.course.id, "s2", "s1", "--yes").exit_code == 0
    connected_lms.advance_and_send(seconds=2)
    assert connected_lms.link.get_score(connected_lms.users[course_fixture.s2.id]) == 10
    assert old_session.get(f"/courses/{course_fixture.course.id}/").status_code == 401


@only_sqlite
def test_only_an_instructor_merges_two_students_of_their_course(site, course_fixture):
    other_course = course_fixture.staff._replace(course=type(course_fixture.course)(id="other"))
    for staff, source, error in (
        (Staff.from_person(course_fixture.assistant), course_fixture.s2, ForbiddenError),
        (other_course, course_fixture.s2, NotFoundError),
        (course_fixture.staff, course_fixture.assistant, NotFoundError),
        (course_fixture.staff, course_fixture.s1, ConflictError),
    ):
        with pytest.raises(error):
            merge_students(site, staff, source, course_fixture.s1, True)
