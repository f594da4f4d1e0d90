import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest

from grader.auth.api_tokens import AuthenticatedToken
from grader.common.errors import ConflictError
from grader.web.api import idempotency
from tests.support.api_calls import COURSE, EXERCISE, ApiClient, on_sqlite

TOKEN = AuthenticatedToken(1, "test", None, False)


def test_retries_that_arrive_at_once_are_done_once(app, course_fixture):
    course_fixture.publish_assignment()
    api, barrier = ApiClient(app), Barrier(4)

    def send_request(request):
        barrier.wait()
        response = api.send_request("POST", *request, idempotency_key=request[0])
        return response.status_code, response.json

    for path, body, other, table, count in [
        (EXERCISE + "/submissions", {"answers": {}}, {"answers": {"round1.A1.d1": 1}}, "submissions", 1),
        (EXERCISE + "/overrides", {"marks": 1, "reason": "x"}, {"marks": 2, "reason": "x"}, "overrides", 1),
        (COURSE + "/students", {"student_id": "s4"}, {"student_id": "s5"}, "people", 6),
        ("/courses", {"id": "new"}, {"id": "newer"}, "courses", 2),
        ("/problems", {"kind": "kmeans"}, {"kind": "dbscan"}, "courses", 2),
    ]:
        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(send_request, [(path, body)] * 4)
        assert first[0] < 300 and others == [first] * 3, path
        assert api.send_request("POST", path, other, idempotency_key=path).status_code == 409
        assert len(course_fixture.read_rows(table)) == count


@on_sqlite
def test_a_key_belongs_to_one_token_and_one_url_and_a_failure_does_not_use_it(app, course_fixture):
    course_fixture.publish_assignment()
    api, body = ApiClient(app), {"marks": 1, "reason": "Private words"}
    assert (
        api.send_request("POST", EXERCISE + "/overrides", body | {"marks": 99}, idempotency_key="k").status_code == 422
    )
    first = api("POST", EXERCISE + "/overrides", body, idempotency_key="k")
    api("POST", EXERCISE + "/overrides", body | {"marks": 3})
    assert api("POST", EXERCISE + "/overrides", dict(reversed(body.items())), idempotency_key="k") == first
    assert course_fixture.get_score(course_fixture.s1) == 0.3  # the late retry did not undo the later override
    assert (
        api.send_request("POST", EXERCISE.replace("s1", "s2") + "/overrides", body, idempotency_key="k").status_code
        == 409
    )
    assert ApiClient(app)("POST", EXERCISE + "/overrides", body | {"marks": 4}, idempotency_key="k")["marks"] == 4
    assert "Private" not in str(course_fixture.read_rows("keyed_requests"))
    course_fixture.now += idempotency.RESPONSE_TTL
    assert api("POST", EXERCISE + "/overrides", body | {"marks": 5}, idempotency_key="k")["marks"] == 5
    assert len(course_fixture.read_rows("keyed_requests")) == 1


@on_sqlite
def test_a_retry_takes_over_from_a_first_request_that_fails(site):
    started = Event()

    def fail_request():
        started.set()
        time.sleep(0.2)
        raise OSError

    with ThreadPoolExecutor() as pool:
        first = pool.submit(idempotency.run_idempotently, site, TOKEN, "k", "request", fail_request)
        started.wait()
        assert idempotency.run_idempotently(site, TOKEN, "k", "request", lambda: "second") == "second"
    assert isinstance(first.exception(), OSError)


@on_sqlite
def test_a_key_whose_process_died_is_rejected_and_later_freed(course_fixture, monkeypatch):
    def simulate_crash():
        raise SystemExit

    monkeypatch.setattr(idempotency, "WAIT_TIMEOUT_SECONDS", 0.1)
    with pytest.raises(SystemExit):
        idempotency.run_idempotently(course_fixture.site, TOKEN, "k", "request", simulate_crash)
    with pytest.raises(ConflictError, match="has not finished"):
        idempotency.run_idempotently(course_fixture.site, TOKEN, "k", "request", lambda: "second")
    course_fixture.now += idempotency.CLAIM_TIMEOUT
    assert idempotency.run_idempotently(course_fixture.site, TOKEN, "k", "request", lambda: "third") == "third"
