import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.assignments.extensions import set_extension
from grader.common import clock
from grader.common.errors import ConflictError, ForbiddenError
from grader.submissions.auto_submit import submit_overdue_drafts
from tests.support.course_fixture import SHARED_CLASSROOM_EXERCISE, TIMEZONE, submit_answers
from tests.support.pages import get_page

DUE = "due = 2027-03-02T23:59:00"


def inject_error(key):
    return key | {"round2.A1.d1": "77"}


def has_verdicts(page):
    return 'class="verdict"' in page.html


def get_solution_page(course_fixture, person, page):
    return get_page(course_fixture.create_client(person), page.action + "/solution")


def extend_deadline(course_fixture, person, assignment, until):
    return set_extension(
        course_fixture.site,
        course_fixture.staff,
        person,
        assignment,
        due=clock.parse_local_time(until, TIMEZONE),
        confirmation=True,
    )


def test_feedback_grows_from_a_summary_to_verdicts_to_the_solution(course_fixture):
    course_fixture.publish_assignment(f"{DUE}\nattempts = 2")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    first = course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), inject_error(key)
    )
    assert first.score == 0.9729
    assert "Round 2 · Distances" in first.text and "1 attempt left" in first.text
    assert not has_verdicts(first) and not re.search("It should be|wrong cell", first.text)
    assert get_solution_page(course_fixture, course_fixture.s1, first).status == 403

    last = course_fixture.post_form(
        course_fixture.s1, first, dict.fromkeys(key, "1") | {"result.converged": "", "action": "as-it-is"}
    )
    assert has_verdicts(last) and "It should be" not in last.text
    assert course_fixture.get_score(course_fixture.s1) == 0.9729
    assert course_fixture.post_form(course_fixture.s1, last, key).status == 409

    assert "It should be" not in course_fixture.get_sheet_page(course_fixture.s1).text
    assert get_solution_page(course_fixture, course_fixture.s1, last).status == 200
    assert "It should be" in course_fixture.get_sheet_page(course_fixture.s1).text


def test_the_summary_names_the_mistake(course_fixture):
    course_fixture.publish_assignment(DUE)
    key = course_fixture.get_correct_answers(course_fixture.s1)
    swapped = {cell: key[cell.translate(str.maketrans("xy", "yx"))] for cell in key if cell.startswith("centroids")}
    assert (
        "Coordinates swapped"
        in course_fixture.post_form(
            course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), key | swapped
        ).text
    )


def test_practice_aids_give_nothing_away_in_homework(course_fixture):
    course_fixture.publish_assignment(DUE)
    for action in ("check-1", "hint-1"):
        page = course_fixture.post_form(
            course_fixture.s1,
            course_fixture.get_sheet_page(course_fixture.s1),
            {"round1.A1.d1": "77", "action": action},
        )
        assert not has_verdicts(page) and "Hint" not in page.text
    assert (
        course_fixture.create_client(course_fixture.s1).post(page.action + "/another", data=page.fields).status_code
        == 403
    )
    assert course_fixture.read_rows("submissions") == []


def test_a_new_problem_for_each_attempt_comes_with_verdicts(course_fixture):
    course_fixture.publish_assignment(f"{DUE}\nattempts = 2\nnew_problem_per_attempt = true")
    page, key = course_fixture.get_sheet_page(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    marked = course_fixture.post_form(course_fixture.s1, page, inject_error(key))
    assert has_verdicts(marked) and "It should be" not in marked.text
    assert course_fixture.post_form(course_fixture.s1, page, key).status == 409
    assert course_fixture.get_correct_answers(course_fixture.s1) != key
    assert (
        course_fixture.post_form(
            course_fixture.s1,
            course_fixture.get_sheet_page(course_fixture.s1),
            course_fixture.get_correct_answers(course_fixture.s1),
        ).score
        == course_fixture.get_score(course_fixture.s1)
        == 1
    )
    course_fixture.get_sheet_page(course_fixture.s1)
    assert len(course_fixture.read_rows("issued_problems")) == 2


def test_twenty_submissions_at_once_store_exactly_three(course_fixture):
    course_fixture.publish_assignment("attempts = 3")
    issued = course_fixture.issue_problem(course_fixture.s1)

    def send_submission(number):
        try:
            return submit_answers(course_fixture.site, issued, {"round1.A1.d1": str(number)}, str(number)).number
        except ConflictError:
            return 0

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(send_submission, range(20))) == [0] * 17 + [1, 2, 3]
    assert len(course_fixture.read_rows("submissions")) == len(course_fixture.read_rows("marks")) == 3


def test_a_double_click_uses_one_attempt_even_the_last(course_fixture):
    course_fixture.publish_assignment("attempts = 1")
    page, key = course_fixture.get_sheet_page(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda _: course_fixture.post_form(course_fixture.s1, page, key).score, range(4))) == [1] * 4
        )
    assert len(course_fixture.read_rows("submissions")) == 1


@pytest.mark.parametrize(("timestamp", "taken"), [("2027-03-02 23:59:10", True), ("2027-03-02 23:59:11", False)])
def test_the_deadline_is_in_the_courses_zone_with_its_grace(course_fixture, timestamp, taken):
    course_fixture.publish_assignment(DUE)
    page, key = course_fixture.get_sheet_page(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    assert "Due 2027-03-02 23:59 EST" in page.text
    course_fixture.set_clock(timestamp)
    answer = course_fixture.post_form(course_fixture.s1, page, key)
    assert (answer.status, course_fixture.get_score(course_fixture.s1), answer.cells) == (
        (200, 1, key) if taken else (403, None, key)
    )


def test_nothing_is_issued_before_it_opens(course_fixture):
    course_fixture.publish_assignment("opens = 2027-03-02")
    assert course_fixture.get_sheet_page(course_fixture.s1).status == 403
    assert "k-means" not in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text
    course_fixture.set_clock("2027-03-02 00:00")
    assert course_fixture.get_sheet_page(course_fixture.s1).status == 200


# New York's clocks go forward on 14 March 2027, so the first day late has 23 hours.
@pytest.mark.parametrize(
    ("timestamp", "score"),
    [("2027-03-13 23:59:05", 1), ("2027-03-14 00:00", 0.9), ("2027-03-14 23:59", 0.9), ("2027-03-15 00:00", 0.8)],
)
def test_a_penalty_goes_by_the_wall_clock_across_a_change_of_clocks(course_fixture, timestamp, score):
    course_fixture.publish_assignment("due = 2027-03-13T23:59:00\nlate_penalty = 10\nlate_days = 2")
    course_fixture.set_clock(timestamp)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    assert course_fixture.get_score(course_fixture.s1) == score


def test_no_solution_while_late_work_is_taken_and_an_extension_forgives(course_fixture):
    homework = course_fixture.publish_assignment(f"{DUE}\nlate_penalty = 50")
    course_fixture.set_clock("2027-03-03 10:00")
    page = course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        inject_error(course_fixture.get_correct_answers(course_fixture.s1)),
    )
    assert get_solution_page(course_fixture, course_fixture.s1, page).status == 403
    page = course_fixture.post_form(course_fixture.s1, page, course_fixture.get_correct_answers(course_fixture.s1))
    assert course_fixture.get_score(course_fixture.s1) == 0.5
    assert "100% before the penalty for 1 day late" in page.text
    extend_deadline(course_fixture, course_fixture.s1, homework, "2027-03-03")
    assert course_fixture.get_score(course_fixture.s1) == 1
    course_fixture.set_clock("2027-03-04 00:00")
    with pytest.raises(ForbiddenError, match="ended at 2027-03-03 23:59 EST"):
        course_fixture.issue_problem(course_fixture.s2)


@pytest.mark.parametrize("counts", ["best", "last"])
def test_at_the_deadline_a_changed_draft_is_submitted_and_never_lowers_the_score(course_fixture, counts):
    course_fixture.publish_assignment(f'{DUE}\ncounts = "{counts}"')
    for person, change in (
        (course_fixture.s1, {}),
        (course_fixture.s2, {"round1.A1.d1": "77", "round1.A2.d1": "77"}),
        (course_fixture.s3, None),
    ):
        key = course_fixture.get_correct_answers(person)
        page = course_fixture.post_form(person, course_fixture.get_sheet_page(person), inject_error(key))
        if change is not None:
            course_fixture.post_form(person, page, key | change | {"action": "save"})
    course_fixture.set_clock("2027-03-03 00:00")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(submit_overdue_drafts, [course_fixture.site] * 3))
    assert [
        course_fixture.get_score(person) for person in (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    ] == [1, 0.9729, 0.9729]
    assert len(course_fixture.read_rows("submissions")) == 5


def test_an_empty_draft_is_not_a_zero(course_fixture):
    course_fixture.publish_assignment(DUE)
    page = course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {"round1.A1.d1": "1", "action": "save"}
    )
    course_fixture.post_form(course_fixture.s1, page, {"round1.A1.d1": "", "action": "save"})
    course_fixture.set_clock("2027-03-03 00:00")
    assert course_fixture.get_score(course_fixture.s1) is None


def test_a_draft_waits_for_an_extension_and_a_later_one_gives_its_attempt_back(course_fixture):
    homework = course_fixture.publish_assignment(f"{DUE}\nattempts = 1")
    keys = {person: course_fixture.get_correct_answers(person) for person in (course_fixture.s1, course_fixture.s2)}
    for person, key in keys.items():
        course_fixture.post_form(person, course_fixture.get_sheet_page(person), inject_error(key) | {"action": "save"})
    extend_deadline(course_fixture, course_fixture.s1, homework, "2027-03-05")
    course_fixture.set_clock("2027-03-03 00:00")
    assert [course_fixture.get_score(person) for person in keys] == [None, 0.9729]
    extend_deadline(course_fixture, course_fixture.s2, homework, "2027-03-05")
    assert course_fixture.submit_answers(course_fixture.s2, keys[course_fixture.s2]).score == 1
    course_fixture.set_clock("2027-03-06 00:00")
    assert [course_fixture.get_score(person) for person in keys] == [0.9729, 1]


def test_an_extension_after_the_solution_was_seen_gives_a_new_problem(course_fixture):
    homework = course_fixture.publish_assignment(DUE)
    other_tab, key = (
        course_fixture.get_sheet_page(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1),
    )
    course_fixture.set_clock("2027-03-03 00:00")
    assert get_solution_page(course_fixture, course_fixture.s1, other_tab).status == 200
    [note] = extend_deadline(course_fixture, course_fixture.s1, homework, "2027-03-05")
    assert "get a new problem" in str(note)
    assert (
        course_fixture.post_form(course_fixture.s1, other_tab, key).status,
        course_fixture.get_score(course_fixture.s1),
    ) == (403, None)
    assert course_fixture.get_correct_answers(course_fixture.s1) != key
    assert (
        get_solution_page(course_fixture, course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1)).status
        == 403
    )


def test_nobody_sees_the_solution_to_a_shared_problem_that_is_open_under_an_extension(course_fixture):
    homework = course_fixture.publish_assignment(f"{DUE}\nattempts = 1", SHARED_CLASSROOM_EXERCISE)
    extend_deadline(course_fixture, course_fixture.s2, homework, "2027-03-05")
    page = course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        inject_error(course_fixture.get_correct_answers(course_fixture.s1)),
    )
    for timestamp, is_visible in (("2027-03-01 13:00", False), ("2027-03-04 00:00", False), ("2027-03-06 00:00", True)):
        course_fixture.set_clock(timestamp)
        assert (
            has_verdicts(course_fixture.get_sheet_page(course_fixture.s1))
            == (get_solution_page(course_fixture, course_fixture.s1, page).status == 200)
            == is_visible
        )


def test_extra_attempts_can_be_given_before_a_first_sign_in(course_fixture):
    set_extension(
        course_fixture.site,
        course_fixture.staff,
        course_fixture.s1,
        course_fixture.publish_assignment("attempts = 1"),
        extra_attempts=2,
    )
    assert "3 attempts left" in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text


def test_staff_can_try_it_before_it_opens_and_stay_out_of_the_gradebook(course_fixture):
    course_fixture.publish_assignment("opens = 2027-04-01\nattempts = 1")
    page = course_fixture.post_form(
        course_fixture.instructor,
        course_fixture.get_sheet_page(course_fixture.instructor),
        inject_error(course_fixture.get_correct_answers(course_fixture.instructor)),
    )
    assert page.score == 0.9729
    assert [
        course_fixture.get_score(student) for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    ] == [None] * 3
    course_fixture.create_client(course_fixture.instructor).post(
        "/courses/dm/assignments/hw/forget-trial", data=page.fields
    )
    assert course_fixture.read_rows("submissions") == []


def test_students_get_different_problems_until_there_are_no_more_and_then_share_safely(course_fixture, monkeypatch):
    monkeypatch.setattr(course_fixture.site, "secret", "fixed, so that the draws are the same each time")
    # There are three ways to take two of three points.
    exercise = '[[exercise]]\nkind = "distances"\nsettings = {n = 2, points = {A = 0, B = 3, C = 8}}'
    homework = course_fixture.publish_assignment(DUE, exercise)
    students = [course_fixture.s1, course_fixture.s2, course_fixture.s3, course_fixture.add_person("s4")]
    problems = [str(course_fixture.issue_problem(student).problem) for student in students]
    assert len(set(problems[:3])) == len(set(problems)) == 3

    extend_deadline(course_fixture, students[3], homework, "2027-03-05")
    course_fixture.set_clock("2027-03-03 00:00")
    displayed = [
        get_solution_page(course_fixture, student, course_fixture.get_sheet_page(student)).status == 200
        for student in students
    ]
    assert displayed == [False] * 4  # every problem of a small pool counts as shared


@pytest.mark.parametrize("rules", ["", "new_problem_per_attempt = true"])
def test_the_draft_submitted_at_the_due_time_leaves_the_late_attempt(course_fixture, rules):
    course_fixture.publish_assignment(f"{DUE}\nattempts = 1\nlate_penalty = 10\n{rules}")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    page = course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {"round1.A1.d1": "77", "action": "save"}
    )
    course_fixture.set_clock("2027-03-03 01:00")
    assert course_fixture.get_score(course_fixture.s1) == 0
    assert not has_verdicts(course_fixture.get_sheet_page(course_fixture.s1))
    course_fixture.post_form(course_fixture.s1, page, key)
    assert course_fixture.get_score(course_fixture.s1) == 0.9


def test_typing_on_past_the_due_time_keeps_what_was_there_on_time(course_fixture):
    course_fixture.publish_assignment(f"{DUE}\nlate_penalty = 10")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    page = course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), key | {"action": "save"}
    )
    course_fixture.set_clock("2027-03-02 23:59:11")
    course_fixture.post_form(course_fixture.s1, page, inject_error(key) | {"action": "autosave", "saves": 1})
    assert course_fixture.get_score(course_fixture.s1) == 1


def test_a_due_date_moved_by_mistake_costs_nobody_their_work(course_fixture):
    course_fixture.publish_assignment(DUE)
    course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1) | {"action": "save"},
    )
    course_fixture.submit_answers(course_fixture.s2, course_fixture.get_correct_answers(course_fixture.s2))
    for due in ("due = 2027-02-02", DUE):
        course_fixture.publish_assignment(due)
        assert course_fixture.get_score(course_fixture.s1) == course_fixture.get_score(course_fixture.s2) == 1


def test_going_back_to_earlier_answers_is_a_new_attempt(course_fixture):
    course_fixture.publish_assignment('counts = "last"')
    page, key = course_fixture.get_sheet_page(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    for answers in (key, inject_error(key), key):
        course_fixture.post_form(course_fixture.s1, page, answers)
    assert (course_fixture.get_score(course_fixture.s1), len(course_fixture.read_rows("submissions"))) == (1, 3)


def test_an_extension_on_a_given_problem_always_leaves_something_to_submit(course_fixture):
    homework = course_fixture.publish_assignment(DUE, SHARED_CLASSROOM_EXERCISE)
    key = course_fixture.get_correct_answers(course_fixture.s1)
    pages = [
        course_fixture.post_form(student, course_fixture.get_sheet_page(student), inject_error(key))
        for student in (course_fixture.s1, course_fixture.s2)
    ]
    course_fixture.set_clock("2027-03-03 00:00")
    course_fixture.get_sheet_page(course_fixture.s1)
    assert "may have seen which cells" in str(
        *extend_deadline(course_fixture, course_fixture.s1, homework, "2027-03-03")
    )
    assert course_fixture.post_form(course_fixture.s1, pages[0], key).score == 1

    course_fixture.set_clock("2027-03-04 00:00")
    assert get_solution_page(course_fixture, course_fixture.s2, pages[1]).status == 200
    extend_deadline(course_fixture, course_fixture.s2, homework, "2027-03-05")
    assert course_fixture.get_correct_answers(course_fixture.s2) != key
    assert (
        course_fixture.submit_answers(course_fixture.s2, course_fixture.get_correct_answers(course_fixture.s2)).score
        == course_fixture.get_score(course_fixture.s2)
        == 1
    )


def test_a_quiz_is_not_solved_in_front_of_anyone_while_another_has_an_extension(course_fixture):
    extend_deadline(
        course_fixture,
        course_fixture.s2,
        course_fixture.publish_assignment(DUE, '[[exercise]]\nkind = "concepts"'),
        "2027-03-05",
    )
    page = course_fixture.get_sheet_page(course_fixture.s1)
    for timestamp, status in (("2027-03-03 00:00", 403), ("2027-03-06 00:00", 200)):
        course_fixture.set_clock(timestamp)
        assert get_solution_page(course_fixture, course_fixture.s1, page).status == status


def test_one_students_extension_leaves_the_other_drafts_alone(course_fixture):
    homework = course_fixture.publish_assignment(DUE)
    course_fixture.post_form(
        course_fixture.s2, course_fixture.get_sheet_page(course_fixture.s2), {"round1.A1.d1": "1", "action": "save"}
    )
    before = course_fixture.read_rows("drafts")
    extend_deadline(course_fixture, course_fixture.s1, homework, "2027-03-05")
    assert course_fixture.read_rows("drafts") == before
