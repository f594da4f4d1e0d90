import json
import re
from random import Random

import pytest
import sqlalchemy as sa

from exercises.catalogue import get_kind_by_name, load_stored_problem
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.storage.models.core import Assignment, Exercise, Override, Person
from tests.support.course_fixture import SHARED_CLASSROOM_EXERCISE
from tests.support.pages import get_page

STAFF = "/courses/dm/staff/assignments/hw"
MANHATTAN = next(m for m in get_kind_by_name("kmeans").mistakes if (m.id, m.variant) == ("wrong-metric", "manhattan"))
EUCLIDEAN = '[[exercise]]\nkind = "kmeans"\npreset = "easy"\nsettings = { metric = "euclidean" }\n'


def build_wrong_metric_answers(course_fixture, person):
    return simulate_answers(
        load_stored_problem(course_fixture.issue_problem(person).problem), StudentProfile(mistake=MANHATTAN), Random(0)
    )


def withdraw_student(course_fixture, person):
    with course_fixture.site.database.open_write_session() as session:
        session.execute(sa.update(Person).filter_by(id=person.id).values(withdrawn_at=course_fixture.now))


def load_first_exercise_report(grader, command, *options):
    return json.loads(grader(command, "dm", "hw", "--format", "json", *options).stdout)["exercises"][0]


def get_group_members(groups):
    return {group["title"]: group["students"] for group in groups if group["count"]}


@pytest.fixture
def submitted_course(course_fixture):
    """s1 corrects a wrong metric, s2 makes an error in round 2, and s3 stops early. Two other sheets do not count."""
    course_fixture.publish_assignment(exercises=EUCLIDEAN)
    withdrawn_student = course_fixture.add_person("gone")
    for person in (course_fixture.s1, withdrawn_student, course_fixture.instructor):
        course_fixture.submit_answers(person, build_wrong_metric_answers(course_fixture, person))
    withdraw_student(course_fixture, withdrawn_student)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    course_fixture.submit_answers(
        course_fixture.s2,
        course_fixture.get_correct_answers(course_fixture.s2) | {"round2.A1.d1": "77", "round1.A1.d1": ""},
    )
    course_fixture.submit_answers(
        course_fixture.s3, dict(list(course_fixture.get_correct_answers(course_fixture.s3).items())[:2])
    )
    return course_fixture


def test_the_report_is_of_first_attempts_or_of_those_that_count(submitted_course, grader):
    first = load_first_exercise_report(grader, "report")
    assert list(get_group_members(first["first_wrong"]).items()) == [
        ("Round 1 · Distances", ["s1"]),
        ("Round 2 · Distances", ["s2"]),
        ("Nothing wrong, but cells left blank", ["s3"]),
    ]
    assert get_group_members(first["mistakes"]) == {"Another distance measure": ["s1"]}
    assert (first["scored"], first["scores"][0]["students"], first["scores"][10]["students"]) == (3, ["s3"], [])
    assert re.search(r"Another distance measure +1 +33%", grader("report", "dm", "hw").stdout)

    with submitted_course.site.database.open_write_session() as session:
        exercise_id = submitted_course.issue_problem(submitted_course.s3).exercise_id
        session.add(
            Override(person_id=submitted_course.s3.id, exercise_id=exercise_id, score=0.7, reason="Ill", made_by="Me")
        )
    counted = load_first_exercise_report(grader, "report", "--attempt", "counted")
    assert get_group_members(counted["scores"]) == {
        "70% to under 80%": ["s3"],
        "90% to under 100%": ["s2"],
        "Full marks": ["s1"],
    }
    assert (counted["median"], counted["mistakes"]) == (submitted_course.get_score(submitted_course.s2), [])


def test_a_mistake_leads_to_its_students_sheets(submitted_course):
    client = submitted_course.create_client(submitted_course.assistant)
    report = get_page(client, f"{STAFF}/report")
    assert "<svg" in report.html and "3 of 3" in report.text
    students = get_page(client, re.search(r'href="([^"]+)">Another distance measure', report.html)[1])
    assert "Name of s1" in students.text and "Name of s2" not in students.text
    sheet = get_page(client, re.search(r'href="([^"]+)">Attempt 1', students.html)[1])
    assert "Another distance measure" in sheet.text
    assert "Another distance measure" not in get_page(client, f"{STAFF}/report?attempt=counted").text
    assert get_page(client, f"{STAFF}/report/1/mistakes/wrong-metric?attempt=counted").status == 404


def test_copies_of_a_key_and_of_a_wrong_sheet_are_listed_and_no_mark_changes(course_fixture, grader):
    course_fixture.publish_assignment(exercises=EUCLIDEAN)
    bo, withdrawn_student = course_fixture.add_person("s4", "<b>Bo</b>"), course_fixture.add_person("gone")
    wrong = build_wrong_metric_answers(course_fixture, course_fixture.s1)
    for person, answers in (
        (course_fixture.s1, wrong),
        (course_fixture.s2, wrong),
        (bo, course_fixture.get_correct_answers(course_fixture.s3)),
        (bo, course_fixture.get_correct_answers(bo)),
    ):
        course_fixture.submit_answers(person, answers)
    for person in (withdrawn_student, course_fixture.instructor):
        course_fixture.submit_answers(person, course_fixture.get_correct_answers(course_fixture.s3))
    withdraw_student(course_fixture, withdrawn_student)
    marks = course_fixture.read_rows("marks")

    matches = load_first_exercise_report(grader, "similar")["matches"]
    result = [(m["student_id"], m["attempt"], m["classmate_id"], m["classmate_attempt"]) for m in matches]
    assert result == [("s2", 1, "s1", 1), ("s4", 1, "s3", None)]
    cell = matches[1]["cells"][0]
    assert float(cell["other_key"]) == pytest.approx(
        float(course_fixture.get_correct_answers(course_fixture.s3)[cell["id"]]), abs=0.005
    )
    assert float(cell["own_key"]) == pytest.approx(float(course_fixture.get_correct_answers(bo)[cell["id"]]), abs=0.005)

    page = get_page(course_fixture.create_client(course_fixture.assistant), f"{STAFF}/similar/1")
    assert "Listed: 2 of 4 sheets." in page.text and "not a verdict" in page.text
    assert "<b>Bo</b>" in page.text and "<b>Bo</b>" not in page.html
    assert "s4 <b>Bo</b>" in grader("similar", "dm", "hw").stdout
    assert course_fixture.read_rows("marks") == marks


def test_a_students_own_earlier_problem_is_not_someone_elses(course_fixture, grader):
    course_fixture.publish_assignment("new_problem_per_attempt = true")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    course_fixture.submit_answers(course_fixture.s1, key)
    course_fixture.submit_answers(course_fixture.s1, key)
    searched = load_first_exercise_report(grader, "similar")
    assert (searched["sheets"], searched["matches"]) == (2, [])


def test_it_reports_when_it_cannot_tell(course_fixture, grader):
    few_answers = '[[exercise]]\nkind = "dbscan"\nsettings = { ask = ["types"] }\n'
    course_fixture.publish_assignment(exercises=few_answers + SHARED_CLASSROOM_EXERCISE)
    assert (
        "Nothing has been handed in"
        in get_page(course_fixture.create_client(course_fixture.instructor), f"{STAFF}/report").text
    )
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    message = grader("similar", "dm", "hw").stdout
    assert "hard to tell from chance" in message and "nothing to compare" in message


def test_students_are_rejected_and_so_are_assistants_until_an_exam_is_released(course_fixture, grader):
    course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02T12:00:00')
    for path in ("report", "report/1/scores/100", "similar/1"):
        people = (course_fixture.s1, course_fixture.assistant, course_fixture.instructor)
        assert [get_page(course_fixture.create_client(person), f"{STAFF}/{path}").status for person in people] == [
            403,
            403,
            200,
        ]
    for command in ("report", "similar"):
        rejected = grader(command, "dm", "nope")
        assert rejected.exit_code == 1 and "no assignment" in rejected.stderr


def test_work_on_paper_has_scores_and_no_sheets(course_fixture, grader):
    exercise, rules = Exercise(number=1, marks=20), AssignmentPolicy(mode="paper")
    with course_fixture.site.database.open_write_session() as session:
        session.add(Assignment(course_id="dm", code="hw", title="Midterm", rules=rules, exercises=[exercise]))
        session.flush()
        session.add(
            Override(person_id=course_fixture.s1.id, exercise_id=exercise.id, score=0.3, reason="Paper", made_by="Me")
        )
    assert get_group_members(load_first_exercise_report(grader, "report")["scores"]) == {"30% to under 40%": ["s1"]}
    for path in ("report", "report/1/scores/30"):
        assert (
            "30% to under 40%"
            in get_page(course_fixture.create_client(course_fixture.instructor), f"{STAFF}/{path}").text
        )
