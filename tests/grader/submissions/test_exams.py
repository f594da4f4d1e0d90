import pytest

from grader.assignments.extensions import set_extension
from grader.assignments.publication import release_assignment
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ConflictError
from grader.grades.gradebook import load_gradebook
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE, TIMEZONE
from tests.support.pages import Page, get_page, submit_form

EXAM = 'mode = "exam"\nopens = 2027-03-01T09:00:00\ncloses = 2027-03-01T15:00:00\nminutes = 60\n'


def start_exam(course_fixture, person, client=None, **fields):
    client = client or course_fixture.create_client(person)
    form = get_page(client, "/courses/dm/").fields | fields
    return Page(client.post("/courses/dm/assignments/hw/start", data=form, follow_redirects=True))


def test_the_clock_runs_from_the_start_and_the_saved_draft_is_what_is_marked(course_fixture):
    course_fixture.publish_assignment(EXAM)
    assert course_fixture.get_sheet_page(course_fixture.s1).status == 403
    page, key = start_exam(course_fixture, course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    assert 'data-seconds="3600.0"' in page.html
    course_fixture.set_clock("2027-03-01 12:30")
    assert 'data-seconds="1800.0"' in start_exam(course_fixture, course_fixture.s1).html
    saved = course_fixture.post_form(course_fixture.s1, page, key | {"result.converged": "", "action": "save"})
    assert course_fixture.get_score(course_fixture.s1) is None

    course_fixture.set_clock("2027-03-01 13:00:11")
    assert (
        course_fixture.post_form(course_fixture.s1, saved, key).status
        == course_fixture.post_form(course_fixture.s1, saved, key | {"action": "autosave"}).status
        == 403
    )
    assert course_fixture.get_score(course_fixture.s1) == 0.95


def test_a_late_starter_has_until_it_closes_and_extra_time_goes_past_that(course_fixture):
    set_extension(
        course_fixture.site,
        course_fixture.staff,
        course_fixture.s2,
        course_fixture.publish_assignment(EXAM),
        extra_minutes=20,
    )
    course_fixture.set_clock("2027-03-01 14:30")
    assert 'data-seconds="1800.0"' in start_exam(course_fixture, course_fixture.s1).html
    assert 'data-seconds="3000.0"' in start_exam(course_fixture, course_fixture.s2).html
    course_fixture.set_clock("2027-03-01 15:01")
    assert start_exam(course_fixture, course_fixture.s3).status == 403


def test_nothing_is_shown_until_it_is_released(course_fixture):
    exam = course_fixture.publish_assignment(EXAM)
    page = course_fixture.post_form(
        course_fixture.s1,
        start_exam(course_fixture, course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1) | {"round1.A1.d1": "77"},
    )
    urls = ["/courses/dm/", page.action, page.action + "/attempts/1", page.action + "/solution"]
    with pytest.raises(ConflictError, match="open until 2027-03-01 15:00 EST"):
        release_assignment(course_fixture.site, course_fixture.staff, exam)
    for timestamp in ("2027-03-01 12:01", "2027-03-01 16:00"):
        course_fixture.set_clock(timestamp)
        for url in urls:
            html = get_page(course_fixture.create_client(course_fixture.s1), url).html
            assert not any(
                marker in html for marker in ("97.29", "9.73", "data-score", 'class="verdict"', "Worked solution")
            )
    assert load_gradebook(course_fixture.site, Staff.from_person(course_fixture.assistant)).assignments == []
    assert get_page(course_fixture.create_client(course_fixture.assistant), page.action).status == 404
    assert course_fixture.get_sheet_page(course_fixture.assistant).status == 403

    release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert "9.73 of 10 marks" in get_page(course_fixture.create_client(course_fixture.s1), urls[0]).text
    assert [
        get_page(course_fixture.create_client(person), page.action).score
        for person in (course_fixture.s1, course_fixture.assistant)
    ] == [0.9729] * 2
    assert get_page(course_fixture.create_client(course_fixture.s1), urls[-1]).status == 200


def test_release_shows_nothing_to_someone_still_in_the_exam_nor_their_shared_solution_to_others(course_fixture):
    exam = course_fixture.publish_assignment(EXAM, SHARED_CLASSROOM_EXERCISE + KMEANS)
    set_extension(
        course_fixture.site,
        course_fixture.staff,
        course_fixture.s2,
        exam,
        due=clock.parse_local_time("2027-03-03", TIMEZONE),
    )
    sheets = [
        course_fixture.post_form(
            course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1, number=n), {"action": "as-it-is"}
        )
        for n in (1, 2)
        if start_exam(course_fixture, course_fixture.s1)
    ]
    course_fixture.set_clock("2027-03-02 12:00")
    release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert [
        get_page(course_fixture.create_client(course_fixture.s1), sheet.action + "/solution").status for sheet in sheets
    ] == [403, 200]
    page = course_fixture.post_form(
        course_fixture.s2, start_exam(course_fixture, course_fixture.s2), {"action": "as-it-is"}
    )
    assert (page.score, "Handed in at" in page.text) == (None, True)


def test_the_room_code_is_asked_for_and_never_shown(course_fixture):
    course_fixture.publish_assignment(EXAM + 'room_code = "Tiger 7"')
    assert "Tiger" not in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").html
    assert (
        start_exam(course_fixture, course_fixture.s1, room_code="lion").status,
        course_fixture.read_rows("sittings"),
    ) == (403, [])
    assert start_exam(course_fixture, course_fixture.s1, room_code=" tiger ７").cells


def test_a_second_device_is_noted_and_loses_nothing(course_fixture):
    course_fixture.publish_assignment(EXAM)
    laptop = course_fixture.create_client(course_fixture.s1)
    page = submit_form(
        laptop, start_exam(course_fixture, course_fixture.s1, laptop), {"round1.A1.d1": "5", "action": "save"}
    )
    assert course_fixture.read_rows("sittings")[0].second_device_at is None
    assert get_page(course_fixture.create_client(course_fixture.s1), page.action).cells["round1.A1.d1"] == "5"
    assert course_fixture.read_rows("sittings")[0].second_device_at


def test_with_several_attempts_the_last_counts(course_fixture):
    course_fixture.publish_assignment(EXAM + "attempts = 2")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    course_fixture.submit_answers(course_fixture.s1, {})
    assert course_fixture.get_score(course_fixture.s1) == 0


def test_an_exam_that_is_opened_again_is_secret_again(course_fixture):
    exam = course_fixture.publish_assignment(EXAM)
    course_fixture.set_clock("2027-03-01 16:00")
    release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert not course_fixture.publish_assignment(EXAM).has_unreleased_results
    assert course_fixture.publish_assignment(EXAM.replace("03-01T15", "03-08T15")).has_unreleased_results


def test_extra_minutes_reopen_an_exam_or_say_that_they_are_too_few(course_fixture):
    exam = course_fixture.publish_assignment(EXAM)
    page = course_fixture.post_form(
        course_fixture.s1, start_exam(course_fixture, course_fixture.s1), {"round1.A1.d1": "77", "action": "save"}
    )
    course_fixture.set_clock("2027-03-01 13:25")
    assert course_fixture.get_score(course_fixture.s1) == 0
    assert "still ended at 2027-03-01 13:20 EST" in str(
        *set_extension(course_fixture.site, course_fixture.staff, course_fixture.s1, exam, extra_minutes=20)
    )
    assert set_extension(course_fixture.site, course_fixture.staff, course_fixture.s1, exam, extra_minutes=40) == []
    course_fixture.post_form(course_fixture.s1, page, course_fixture.get_correct_answers(course_fixture.s1))
    assert course_fixture.get_score(course_fixture.s1) == 1
