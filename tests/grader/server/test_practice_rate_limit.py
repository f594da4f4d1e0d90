"""Open practice is rate limited. Unless stated, all clients share one address, as they do behind a reverse proxy."""

import pytest

from grader.web.middleware import rate_limits

URL = "/practice/kmeans/easy"


@pytest.fixture(autouse=True)
def freeze_limiter_clock(monkeypatch):
    monkeypatch.setattr(rate_limits, "monotonic", lambda: 0)


def count_accepted(client, request_count, **options):
    statuses = [client.get(URL, **options).status_code for _ in range(request_count)]
    assert set(statuses) <= {302, 429}
    return statuses.count(302)


def test_one_browser_is_limited_and_its_neighbour_is_not(app, monkeypatch):
    browser = app.test_client()
    assert count_accepted(browser, 350) == 301  # the first request has no cookie yet
    assert count_accepted(app.test_client(), 5) == 5
    monkeypatch.setattr(rate_limits, "monotonic", lambda: 1)
    assert count_accepted(browser, 20) == 10


def test_a_class_of_500_can_start_at_once(app):
    assert sum(count_accepted(app.test_client(), 2) for _ in range(500)) == 1000


def test_a_client_without_cookies_is_limited_and_locks_nobody_out(app, student_client):
    script = app.test_client(use_cookies=False)
    assert count_accepted(script, 650) == 600
    assert count_accepted(script, 5, environ_base={"REMOTE_ADDR": "192.0.2.1"}) == 5
    assert count_accepted(student_client, 5) == 5
    newcomer = app.test_client()
    assert [newcomer.get(URL).status_code for _ in range(2)] == [429, 302]


def test_collecting_cookies_does_not_evade_the_limit_or_affect_course_pages(app, student_client, monkeypatch):
    monkeypatch.setattr(rate_limits, "ADDRESS_RATE", rate_limits.Rate(1, 50))
    assert sum(count_accepted(app.test_client(), 10) for _ in range(10)) == 50
    assert student_client.get("/courses/demo/").status_code == 200
