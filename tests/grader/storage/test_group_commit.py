"""Batched requests on SQLite: each write is atomic, and each response reflects what was committed."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from threading import Event

import pytest
import sqlalchemy as sa
from werkzeug.test import EnvironBuilder

from grader.auth.api_tokens import create_token
from grader.server.buffered_request import BufferedRequest
from grader.server.request_batcher import MAX_BATCH_SIZE, RequestBatcher
from grader.storage.models.core import Counter
from grader.submissions import attempts


@pytest.fixture
def database_url():
    return ""


@pytest.fixture
def commits(site):
    events = []
    sa.event.listen(site.database.writer, "commit", events.append)
    return events


def list_counter_names(site):
    with site.database.open_read_session() as session:
        return sorted(session.scalars(sa.select(Counter.name)))


def insert_counter(connection, name):
    connection.execute(sa.insert(Counter), {"name": name, "value": 0})


def run_write_batch(site, **blocks):
    """Run a batch in which each job inserts its name and runs its block. Return each job's error or visible names."""
    outcomes = {}

    def run_job(name, block):
        try:
            with site.database.open_write_connection() as connection:
                insert_counter(connection, name)
                block(connection)
            outcomes[name] = list_counter_names(site)
        except Exception as error:
            outcomes[name] = type(error)

    site.database.run_batch([partial(run_job, *item) for item in blocks.items()])
    return outcomes


def do_nothing(_):
    pass


def raise_error(_):
    raise ValueError


def test_one_commit_holds_all_but_the_jobs_that_failed(site, commits):
    outcomes = run_write_batch(site, a=do_nothing, b=raise_error, c=partial(insert_counter, name="a"), d=do_nothing)
    assert outcomes == {"a": ["a", "d"], "b": ValueError, "c": sa.exc.IntegrityError, "d": ["a", "d"]}
    assert len(commits) == 1


def fill_the_disk(connection):
    connection.exec_driver_sql("PRAGMA max_page_count=1")  # as few as it has now
    insert_counter(connection, "x" * 100_000)


def fail_at_the_commit(connection):
    connection.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
    connection.exec_driver_sql("INSERT INTO grade_checks VALUES (1, 99, 99, '')")


@pytest.mark.parametrize(
    ("failing_block", "error"), [(fill_the_disk, sa.exc.OperationalError), (fail_at_the_commit, sa.exc.IntegrityError)]
)
def test_if_the_transaction_is_lost_every_job_is_notified_and_the_next_group_goes_through(site, failing_block, error):
    assert run_write_batch(site, a=do_nothing, b=raise_error, c=failing_block, d=do_nothing) == dict.fromkeys(
        "abcd", error
    )
    assert run_write_batch(site, e=do_nothing) == {"e": ["e"]}


def test_if_the_lock_is_never_free_every_job_is_notified(site, monkeypatch):
    monkeypatch.setattr("grader.storage.database.BUSY_TIMEOUT_SECONDS", 0)
    with site.database.engine.connect() as other:
        other.exec_driver_sql("BEGIN IMMEDIATE")
        assert run_write_batch(site, a=do_nothing, b=do_nothing) == dict.fromkeys("ab", sa.exc.OperationalError)


def test_a_job_can_write_again_after_a_failed_flush(site, commits):
    def write_twice(name):
        with suppress(sa.exc.IntegrityError), site.database.open_write_session() as session:
            session.add(Counter(name="shared", value=0))
        with site.database.open_write_session() as session:
            session.add(Counter(name=name, value=0))

    site.database.run_batch([partial(write_twice, name) for name in "ab"])
    assert (list_counter_names(site), len(commits)) == (["a", "b", "shared"], 2)


def test_a_nested_write_raises_instead_of_deadlocking(site):
    with (
        pytest.raises(RuntimeError, match="nested write"),
        site.database.open_write_session(),
        site.database.open_write_session(),
    ):
        pass
    outcomes = run_write_batch(site, a=lambda _: site.database.open_write_session().__enter__(), b=do_nothing)
    assert outcomes == {"a": RuntimeError, "b": ["b"]}


def build_request(course_fixture, path, **options):
    environ = EnvironBuilder(path, method="POST", **options).get_environ()
    return BufferedRequest(environ, environ["wsgi.input"].read(), course_fixture.now)


def build_submission(course_fixture, student, answers, key=""):
    course_fixture.issue_problem(student)
    headers = {"Authorization": f"Bearer {create_token(course_fixture.site, 'lms')}", "Idempotency-Key": key}
    path = f"/api/v1/courses/dm/assignments/hw/students/{student.code}/exercises/1/submissions"
    return build_request(course_fixture, path, json={"answers": answers}, headers=headers)


def run_requests(app, requests):
    async def gather_responses():
        return await asyncio.gather(*map(RequestBatcher(app).enqueue_request, requests))

    return asyncio.run(gather_responses())


def test_a_rush_keeps_to_the_attempt_limit_and_a_repeat_uses_none(course_fixture, app, commits, monkeypatch):
    monkeypatch.setattr("grader.server.request_batcher.BATCH_TIMEOUT_SECONDS", 60)
    course_fixture.publish_assignment("attempts = 3")
    requests = [
        build_submission(course_fixture, course_fixture.s1, {}, str(number // 2))
        for number in range(2 * MAX_BATCH_SIZE)
    ]
    commits.clear()
    responses = run_requests(app, requests)
    assert [json.loads(body).get("attempt") for _, _, body in responses[:6]] == [1, 1, 2, 2, 3, 3]
    assert {status for status, _, _ in responses[6:]} == {409}
    assert (len(course_fixture.read_rows("submissions")), len(commits)) == (3, 2)


def test_each_page_of_a_group_is_its_own_students_in_their_language(course_fixture, app):
    course_fixture.publish_assignment()
    requests, languages = [], {course_fixture.s1: "th", course_fixture.s2: "en", course_fixture.s3: "zh-Hant"}
    for student, language in languages.items():
        page, cookie = (
            course_fixture.get_sheet_page(student),
            course_fixture.create_client(student).get_cookie("grader"),
        )
        headers = {"Cookie": f"grader={cookie.value}", "Accept-Language": language}
        fields = page.fields | {"round1.A1.d1": f"77{student.id}"}
        requests.append(build_request(course_fixture, page.action, data=fields, headers=headers))
    for (student, language), (status, _, body) in zip(languages.items(), run_requests(app, requests), strict=True):
        html = body.decode()
        assert status == 200 and f'<html lang="{language}">' in html and f'value="77{student.id}"' in html
        assert [other for other in languages if other.name in html] == [student]
        assert ("Skip to the content" in html) == (language == "en")


def test_students_who_change_device_together_share_a_commit(course_fixture, app, commits, monkeypatch):
    monkeypatch.setattr("grader.server.request_batcher.BATCH_TIMEOUT_SECONDS", 60)
    course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-01T13:00:00')
    requests = []
    for student in (course_fixture.s1, course_fixture.s2):
        headers = {"Cookie": f"grader={course_fixture.create_client(student).get_cookie('grader').value}"}
        path = f"/courses/dm/sheets/{course_fixture.issue_problem(student).id}"
        requests.append(BufferedRequest(EnvironBuilder(path, headers=headers).get_environ(), b"", course_fixture.now))
    commits.clear()
    assert [status for status, _, _ in run_requests(app, requests)] == [200, 200]
    assert ([bool(item.second_device_at) for item in course_fixture.read_rows("sittings")], len(commits)) == (
        [True, True],
        1,
    )


def test_a_sheet_that_takes_long_to_mark_holds_up_nobody_who_comes_later(course_fixture, app, monkeypatch):
    course_fixture.publish_assignment()
    slow, quick = (
        build_submission(course_fixture, course_fixture.s1, {}),
        build_submission(course_fixture, course_fixture.s2, course_fixture.get_correct_answers(course_fixture.s2)),
    )
    started, released, mark = Event(), Event(), attempts.mark_sheet

    def mark_slowly(problem, answers, follow_through):
        if not answers:
            started.set()
            assert released.wait(30)
        return mark(problem, answers, follow_through)

    async def send_requests():
        queue = RequestBatcher(app)
        first = queue.enqueue_request(slow)
        await asyncio.to_thread(started.wait, 30)
        second = await queue.enqueue_request(quick)
        released.set()
        return [status for status, _, _ in (await first, second)]

    monkeypatch.setattr(attempts, "mark_sheet", mark_slowly)
    assert asyncio.run(send_requests()) == [201, 201]
