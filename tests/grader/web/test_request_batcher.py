"""Work that waits in the server's queue while its deadline passes, and what a request costs in a large class."""

from contextlib import contextmanager
from datetime import timedelta
from random import Random
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from exercises.catalogue import load_stored_problem
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.courses import queries
from grader.grades import regrade
from grader.operations import background_jobs
from grader.storage.models.core import Submission
from grader.submissions import request_time, service
from grader.submissions.auto_submit import submit_overdue_drafts
from grader.web.middleware.rate_limits import Rate, RateLimiter
from tests.support.draft_edits import save_answers, submit_from_page

CLOSING = "due = 2027-03-01T13:00:00\ngrace_seconds = 0\n"


@contextmanager
def set_arrival_time(timestamp):
    token = request_time.ARRIVAL_TIME.set(timestamp)
    yield
    request_time.ARRIVAL_TIME.reset(token)


def submit_overdue_draft(course_fixture, rules):
    """Auto-submit a correct draft three seconds after the deadline. Return the deadline and the problem."""
    deadline = course_fixture.publish_assignment(CLOSING + rules).rules.due
    issued = course_fixture.issue_problem(course_fixture.s1)
    save_answers(course_fixture.site, issued, course_fixture.get_correct_answers(course_fixture.s1))
    course_fixture.now = deadline + timedelta(seconds=3)
    submit_overdue_drafts(course_fixture.site)
    assert course_fixture.get_score(course_fixture.s1) == 1
    return deadline, issued


@pytest.mark.parametrize("rules", ['mode = "exam"', 'counts = "best"'])
def test_a_submission_that_came_in_time_replaces_the_draft(course_fixture, rules):
    deadline, issued = submit_overdue_draft(course_fixture, rules)
    with set_arrival_time(deadline - timedelta(seconds=0.5)):
        attempt = submit_from_page(course_fixture.site, issued, {})
    assert attempt.submitted_at < deadline and course_fixture.get_score(course_fixture.s1) == 0
    assert [(row.attempt, bool(row.automatic)) for row in course_fixture.read_rows("submissions")] == [(1, False)]


@pytest.mark.parametrize(("is_changed", "score"), [(True, 0), (False, 1)])
def test_an_autosave_that_came_in_time_is_the_draft_that_counts(course_fixture, is_changed, score):
    deadline, issued = submit_overdue_draft(course_fixture, 'mode = "exam"')
    answers = course_fixture.get_correct_answers(course_fixture.s1)
    with set_arrival_time(deadline - timedelta(seconds=0.5)):
        save_answers(course_fixture.site, issued, {next(iter(answers)): "999"} if is_changed else answers)
    assert course_fixture.get_score(course_fixture.s1) == score and len(course_fixture.read_rows("submissions")) == 1


def test_a_regrade_under_way_leaves_alone_what_follows_a_draft_that_is_taken_back(course_fixture, monkeypatch):
    deadline, issued = submit_overdue_draft(course_fixture, "follow_through = 0")
    course_fixture.publish_assignment(code="other")
    worked = simulate_answers(
        load_stored_problem(course_fixture.issue_problem(course_fixture.s2, "other").problem),
        StudentProfile(slip="centroids1.c1.x"),
        Random(0),
    )
    map_chunks, scores = regrade.map_chunks, []

    def intercept_chunks(*args, **options):
        with set_arrival_time(deadline - timedelta(seconds=0.5)):
            save_answers(course_fixture.site, issued, {})
        scores.append(course_fixture.submit_answers(course_fixture.s2, worked, "other").score)
        return map_chunks(*args, **options)

    monkeypatch.setattr(regrade, "map_chunks", intercept_chunks)
    homework = queries.get_assignment_by_id(course_fixture.site, course_fixture.course, "hw")
    assert regrade.regrade_assignment(course_fixture.site, course_fixture.staff, homework, dry_run=False) == []
    assert [course_fixture.get_score(course_fixture.s2, "other")] == scores


def test_grades_are_settled_in_the_end_though_staff_are_never_done(course_fixture, monkeypatch):
    course_fixture.publish_assignment()
    for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3):
        course_fixture.submit_answers(student, {})
    waits, now = [], [0.0]

    def wait(seconds):
        waits.append(max(seconds, 0))
        now[0] += waits[-1]

    monkeypatch.setattr("grader.progress.grade_sync.BATCH_SIZE", 1)
    monkeypatch.setattr(background_jobs, "wait_for_long_jobs", wait)
    monkeypatch.setattr(background_jobs, "time", SimpleNamespace(monotonic=lambda: now[0]))
    background_jobs.recompute_grades_when_idle(course_fixture.site)
    assert len(course_fixture.read_rows("grades")) == 3 and sum(waits) == background_jobs.MAX_DEFERRAL_SECONDS


def test_a_submission_that_came_late_leaves_the_draft(course_fixture):
    deadline, issued = submit_overdue_draft(course_fixture, 'mode = "exam"')
    with set_arrival_time(deadline + timedelta(seconds=0.5)), pytest.raises(service.SheetClosedError):
        submit_from_page(course_fixture.site, issued, {})
    assert course_fixture.get_score(course_fixture.s1) == 1


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_students_requests_read_nothing_of_the_rest_of_the_class(course_fixture):
    course_fixture.publish_assignment("attempts = 100")
    steps = []
    for engine in (course_fixture.site.database.engine, course_fixture.site.database.writer):
        sa.event.listen(engine, "checkout", lambda sqlite, *_: sqlite.set_progress_handler(lambda: steps.append(1), 10))

    def count_query_steps(student):
        steps.clear()
        course_fixture.post_form(
            student,
            course_fixture.get_sheet_page(student),
            course_fixture.get_correct_answers(student),
        )
        return len(steps)

    alone = count_query_steps(course_fixture.s1)
    first = course_fixture.read_rows("submissions")[0]._asdict() | {
        "id": None,
        "typed": {},
        "submitted_at": course_fixture.now,
    }
    with course_fixture.site.database.open_write_session() as session:
        session.execute(sa.insert(Submission), [first | {"attempt": n, "key": str(n)} for n in range(2, 2000)])
    assert count_query_steps(course_fixture.s2) < 1.2 * alone


def test_a_sender_may_rush_for_a_while_and_then_keeps_to_the_rate():
    limiter, rate = RateLimiter(), Rate(requests_per_second=10, burst_size=30)
    assert sum(limiter.admit_request("eager", rate, now=0) for _ in range(100)) == 30
    assert limiter.admit_request("another", rate, now=0)
    assert sum(limiter.admit_request("eager", rate, now=1) for _ in range(100)) == 10
    assert sum(limiter.admit_request("eager", rate, now=1000) for _ in range(100)) == 30
