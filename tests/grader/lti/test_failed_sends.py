"""An LMS that is down, slow, or rejects a grade."""

import socket
from datetime import timedelta
from functools import partial

import httpx
import pytest

from grader.lti import http_client, outbox_report
from grader.lti.errors import ErrorCode, build_lms_error, get_error_message
from grader.storage.models.lti import Platform, ResourceLink
from tests.grader.lti.connected_lms import TEN_MARKS, only_canvas, only_moodle
from tests.support.fake_lms import faults, names


def build_expected_failures(state, error_code, codes=("s1",)):
    return [(state, str(get_error_message(error_code.name)), list(codes))]


def test_what_may_pass_is_tried_again_and_the_latest_grade_wins(course_fixture, connected_lms, lms, monkeypatch):
    cases = (
        (faults.drop_connection, "token", ErrorCode.DOWN),
        (faults.respond_with_maintenance_page, "token", ErrorCode.DOWN),
        (faults.respond_with_server_error, "scores", ErrorCode.SERVER_ERROR),
        (faults.respond_with_error_page, "scores", ErrorCode.DOWN),
        (faults.respond_with_maintenance_page, "scores", ErrorCode.DOWN),
        (faults.respond_with_proxy_403, "scores", ErrorCode.INTERCEPTED),
        (faults.respond_with_proxy_404, "scores", ErrorCode.INTERCEPTED),
        (faults.drop_response, "scores", ErrorCode.DOWN),
        (faults.respond_with_rate_limit_403, "scores", ErrorCode.THROTTLED),
        (hang := faults.BlockingFault(), "scores", ErrorCode.DOWN),
    )
    for marks, (fault, service, error_code) in enumerate(cases, 1):
        lms.inject_fault(fault, service)
        connected_lms.set_marks(course_fixture.s1, marks / 10)
        with monkeypatch.context() as patch:
            if fault is hang:
                patch.setattr(http_client, "send_request", partial(http_client.send_request, seconds=0.3))
            connected_lms.advance_and_send(hours=1 if service == "token" else 0, seconds=1)
        assert connected_lms.list_failures() == build_expected_failures("waiting", error_code)
        connected_lms.set_marks(course_fixture.s1, marks)
        connected_lms.advance_and_send(seconds=2)
        assert (connected_lms.get_lms_grade(course_fixture.s1).score, connected_lms.list_failures()) == (marks, [])
    hang.released.set()


@only_canvas
def test_retry_after_stops_all_calls_to_that_platform(course_fixture, connected_lms, lms):
    lms.inject_fault(faults.respond_with_rate_limit, "scores")
    connected_lms.set_marks(course_fixture.s1, 1)
    connected_lms.send_grades()
    connected_lms.set_marks(course_fixture.s2, 2)
    outbox_report.resend_grades(course_fixture.site, course_fixture.staff)
    connected_lms.advance_and_send(seconds=119)
    assert lms.calls["scores"] == 1
    connected_lms.advance_and_send(seconds=1)
    assert (
        connected_lms.get_lms_grade(course_fixture.s1).score,
        connected_lms.get_lms_grade(course_fixture.s2).score,
    ) == (1, 2)


@only_moodle
def test_a_weekend_without_the_lms(course_fixture, connected_lms, lms):
    students = [course_fixture.add_person(f"more{n}") for n in range(30)]
    for student in students:
        connected_lms.enrol_person(student)
        connected_lms.set_marks(student, 8)
    lms.inject_fault(faults.respond_with_error_page, failure_count=10**6)
    for _ in range(16):
        connected_lms.advance_and_send(hours=4)
    assert lms.calls.total() < 16 * 6  # and not 30 each time
    assert str(connected_lms.build_report().pause.reason) == str(get_error_message("DOWN"))
    lms.clear_faults()
    connected_lms.advance_and_send(hours=1)
    assert {connected_lms.get_lms_grade(student).score for student in students} == {8}


@only_moodle
def test_a_locked_grade_is_tried_less_and_less_often_for_a_week(course_fixture, connected_lms, lms):
    connected_lms.get_lms_grade(course_fixture.s1).locked, delays = True, []
    connected_lms.set_marks(course_fixture.s1, 1)
    for _ in range(26):
        connected_lms.send_grades()
        delays.append(connected_lms.build_report().activities[0].failures[0].next_retry_at - course_fixture.now)
        course_fixture.now += delays[-1]
    assert delays[0] == timedelta(seconds=1)
    assert timedelta(minutes=30) <= delays[-2] != delays[-1] <= timedelta(hours=1)
    connected_lms.advance_and_send(days=7)
    assert connected_lms.list_failures() == build_expected_failures("failed", ErrorCode.SERVER_ERROR)


@only_moodle
def test_a_clock_that_is_ahead(course_fixture, connected_lms, lms):
    lms.skew = 5
    for marks in (1, 2):
        connected_lms.set_marks(course_fixture.s1, marks)
        connected_lms.advance_and_send(seconds=1)
    assert connected_lms.list_failures() == build_expected_failures("waiting", ErrorCode.CLOCK)
    lms.skew = 200
    for seconds in (2, 4):
        connected_lms.advance_and_send(seconds=seconds)
    assert connected_lms.get_lms_grade(course_fixture.s1).score == 2

    connected_lms.set_marks(course_fixture.s1, 3)
    for seconds in (1, 2, 4, 8, 16, 32):
        connected_lms.advance_and_send(seconds=seconds)
    assert (connected_lms.list_failures(), connected_lms.get_lms_grade(course_fixture.s1).score) == (
        build_expected_failures("failed", ErrorCode.CLOCK),
        2,
    )


def test_tokens_that_are_rejected(course_fixture, connected_lms, lms):
    lms.skew = -20  # so that a token asked for "now" would be from the future
    connected_lms.set_marks(course_fixture.s1, 1)
    connected_lms.send_grades()
    lms.access_tokens.clear()
    connected_lms.set_marks(course_fixture.s1, 2)
    connected_lms.advance_and_send(seconds=1)
    assert (connected_lms.get_lms_grade(course_fixture.s1).score, lms.calls["token"]) == (2, 2)

    lms.inject_fault(lambda answer: ("", 401), "scores", failure_count=2)
    connected_lms.set_marks(course_fixture.s1, 3)
    connected_lms.advance_and_send(seconds=1)
    assert (connected_lms.list_failures(), lms.calls["token"]) == (
        build_expected_failures("failed", ErrorCode.NOT_ALLOWED),
        3,
    )

    lms.tool.scopes = [names.READ_MEMBERS]
    connected_lms.set_marks(course_fixture.s1, 4)
    connected_lms.advance_and_send(hours=1)
    assert connected_lms.list_failures() == build_expected_failures("failed", ErrorCode.NOT_ALLOWED)

    lms.tool.scopes, jwks_url, lms.tool.jwks_url = (
        [names.SCORE],
        lms.tool.jwks_url,
        f"{course_fixture.site.config.base_url}/healthz",
    )
    connected_lms.set_marks(course_fixture.s1, 5)
    connected_lms.advance_and_send(seconds=1)
    assert connected_lms.list_failures() == build_expected_failures("waiting", ErrorCode.NO_TOKEN)
    lms.tool.jwks_url = jwks_url
    connected_lms.advance_and_send(seconds=1)
    assert connected_lms.get_lms_grade(course_fixture.s1).score == 5


def test_a_rejection_waits_for_the_instructor(course_fixture, connected_lms, lms):
    column, user = connected_lms.link.column, connected_lms.users[course_fixture.s1.id]
    cases = [
        (connected_lms.course.roles, user, "teacher", ErrorCode.NOT_A_STUDENT),
        (vars(connected_lms.course), "columns", [], ErrorCode.GONE),
    ]
    if lms.family == "canvas":
        cases += [(vars(column), "published", False, ErrorCode.UNPUBLISHED)]
        cases += [(vars(connected_lms.course), "concluded", True, ErrorCode.CONCLUDED)]
    for marks, (settings, name, invalid_value, error_code) in enumerate(cases, 1):
        valid_value, settings[name], calls = settings[name], invalid_value, lms.calls["scores"]
        connected_lms.set_marks(course_fixture.s1, marks)
        connected_lms.advance_and_send(seconds=1)
        settings[name] = valid_value
        connected_lms.advance_and_send(days=1)
        assert (connected_lms.list_failures(), lms.calls["scores"]) == (
            build_expected_failures("failed", error_code),
            calls + 1,
        )
        outbox_report.resend_grades(course_fixture.site, course_fixture.staff)
        connected_lms.send_grades()
        assert connected_lms.get_lms_grade(course_fixture.s1).score == marks


@only_moodle
def test_a_column_that_was_deleted_is_made_again_for_everyone(course_fixture, connected_lms):
    connected_lms.set_marks(course_fixture.s1, 1)
    connected_lms.send_grades()
    connected_lms.course.columns.clear()
    connected_lms.set_marks(course_fixture.s2, 2)
    connected_lms.send_grades()
    outbox_report.resend_grades(course_fixture.site, course_fixture.staff)
    for _ in range(2):
        connected_lms.advance_and_send(seconds=1)
    assert (
        connected_lms.get_lms_grade(course_fixture.s1).score,
        connected_lms.get_lms_grade(course_fixture.s2).score,
    ) == (1, 2)


@only_moodle
def test_no_grade_goes_to_a_url_that_is_not_registered(course_fixture, connected_lms, canvas):
    connected_lms.update_rows(ResourceLink, line_item_url=canvas.url("line_item", course=2, column=2))
    connected_lms.set_marks(course_fixture.s1, 1)
    connected_lms.send_grades()
    assert (connected_lms.list_failures(), canvas.calls.total()) == (
        build_expected_failures("failed", ErrorCode.ADDRESS),
        0,
    )


@pytest.mark.parametrize(
    ("status", "body", "error_code", "detail"),
    [
        (400, '{"errors":{"type":"x","message":"before last updated timestamp"}}', ErrorCode.CLOCK, "400 before last"),
        (404, '{"errors":[{"message":"No \\"such\\" thing"}]}', ErrorCode.GONE, '404 No \\"such\\" thing'),
        (500, "[]", ErrorCode.SERVER_ERROR, "500 Internal Server Error"),
        (403, "403 Forbidden (Rate Limit Exceeded)", ErrorCode.THROTTLED, "403 Forbidden (Rate"),
        (412, "odd\x00\nwords" * 999, ErrorCode.REFUSED, "412 odd words"),
        (412, "", ErrorCode.NO_ASSIGNMENT, "412 Precondition Failed"),
        (302, "<html>Sign in</html>", ErrorCode.DOWN, "302 Found"),
    ],
    ids=range(7),
)
def test_replies_in_words(status, body, error_code, detail):
    error = build_lms_error(httpx.Response(status, text=body, headers={"Retry-After": "9" * 30}))
    assert (error.error_code, error.detail[: len(detail)]) == (error_code, detail)
    assert len(error.detail) <= 300


@only_canvas
@pytest.mark.parametrize(
    "fault", [None, faults.drop_connection, faults.drop_response], ids=["refused", "dropped", "response lost"]
)
def test_a_submission_is_one_attempt_after_a_connection_failure(course_fixture, connected_lms, lms, fault):
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    if fault:
        lms.inject_fault(fault, "scores")
        connected_lms.send_grades()
    else:
        with socket.socket() as closed_socket:  # bound but not listening, so it refuses connections
            closed_socket.bind(("127.0.0.1", 0))
            origin = f"http://127.0.0.1:{closed_socket.getsockname()[1]}"
            url = connected_lms.build_column_url(connected_lms.link.column)
            connected_lms.update_rows(Platform, addresses=[origin])
            # Without the results scope, the retry cannot ask whether the score arrived.
            connected_lms.update_rows(ResourceLink, line_item_url=url.replace(lms.origin, origin), scopes=[names.SCORE])
            connected_lms.send_grades()
        connected_lms.update_rows(ResourceLink, line_item_url=url)
    assert connected_lms.list_failures() == build_expected_failures("waiting", ErrorCode.DOWN)
    connected_lms.advance_and_send(seconds=2)
    grade = connected_lms.get_lms_grade(course_fixture.s1)
    assert (grade.score, grade.attempts, grade.submitted_at is None) == (10, 1, False)


@only_moodle
def test_sync_exits_with_1_until_a_retried_grade_arrives(course_fixture, connected_lms, lms, grader):
    connected_lms.set_marks(course_fixture.s1, 4)
    lms.inject_fault(faults.respond_with_error_page, "scores")
    assert grader("lms", "sync").exit_code == 1
    course_fixture.now += timedelta(seconds=2)
    connected_lms.set_marks(course_fixture.add_person("local"), 5)  # held back, which is not a fault
    assert (grader("lms", "sync").exit_code, connected_lms.get_lms_grade(course_fixture.s1).score) == (0, 4)


@only_canvas
def test_a_module_link_gets_advice_only_while_its_assignment_has_no_column(course_fixture, connected_lms, lms, grader):
    assignment = course_fixture.publish_assignment(exercises=TEN_MARKS, code="other")
    connected_lms.add_link(assignment, maximum=None)
    connected_lms.set_marks(course_fixture.s1, 4, "other")
    connected_lms.send_grades()
    assert connected_lms.list_failures() == build_expected_failures("failed", ErrorCode.NO_ASSIGNMENT)
    link = connected_lms.add_link(assignment)
    assert (
        grader("lms", "sync").exit_code,
        connected_lms.list_failures(),
        connected_lms.get_lms_grade(course_fixture.s1, link).score,
    ) == (0, [], 4)


@only_moodle
def test_an_ungraded_second_activity_gets_no_column(course_fixture, connected_lms):
    link = connected_lms.add_link(connected_lms.assignment, maximum=None)
    connected_lms.set_marks(course_fixture.s1, 4)
    connected_lms.send_grades()
    assert (link.columns, connected_lms.list_failures(), connected_lms.get_lms_grade(course_fixture.s1).score) == (
        [],
        [],
        4,
    )
