"""Behaviour that needs a real server process."""

import gzip
import json
import socket
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.service import has_ended
from exercises.limits import MAX_INPUT_BYTES
from grader.auth.api_tokens import create_token
from tests.grader.server.service import FORM, PREFIX, PUBLIC, Service, read_response, wait_until


def encode_chunk(content):
    return b"%x\r\n%s\r\n" % (len(content), content)


def test_stalled_uploads_hold_up_nobody_and_may_still_finish(service):
    form = service.build_form("4.321")
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(service.send_partial_post(f"Content-Length: {len(form)}", form[:20]))
            for _ in range(200)
        ]
        assert "4.321" not in service.get_draft_page()
        stalled[0].sendall(form[20:])
        assert read_response(stalled[0]).status == 200
    assert "4.321" in service.get_draft_page()


def test_a_body_may_come_in_chunks(service):
    form = service.build_form("7.654")
    assert service.send_request("POST", service.sheet, iter([form[:50], form[50:]]), FORM).status == 200
    assert "7.654" in service.get_draft_page()


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_upload_that_breaks_off_saves_nothing(service, is_chunked):
    form = service.build_form("8.76543")
    framing = "Transfer-Encoding: chunked" if is_chunked else f"Content-Length: {len(form)}"
    with service.send_partial_post(framing, encode_chunk(form[:-2]) if is_chunked else form[:-2]) as connection:
        service.get_draft_page()  # so that the start has been read
        connection.shutdown(socket.SHUT_WR)
        assert b" 200 " not in connection.recv(20)
    service.get_draft_page()
    assert "8.765" not in service.get_draft_page()


@pytest.mark.parametrize("is_chunked", [False, True])
def test_too_large_a_body_is_rejected_before_its_end(service, is_chunked):
    framing = "Transfer-Encoding: chunked" if is_chunked else f"Content-Length: {10**12}"
    with service.send_partial_post(
        framing, encode_chunk(b"x" * (MAX_INPUT_BYTES + 1)) if is_chunked else b""
    ) as connection:
        response = read_response(connection)
    assert response.status == 413 and b"too large" in response.body


def test_paths_are_decoded_once(service):
    token = {"Authorization": f"Bearer {create_token(service.site, 'paths')}"}
    for encoded, decoded in (("%E0%B8%81%E4%B8%AD", "ก中"), ("a%2541", "a%41"), ("a%20b", "a b")):
        response = service.send_request("GET", f"{PREFIX}/api/v1/courses/demo/students/{encoded}", headers=token)
        assert response.status == 404 and decoded in json.loads(response.body)["detail"]
    assert service.send_request("GET", f"{PREFIX}/%68ealthz").status == 200
    assert [
        service.send_request("GET", f"{PREFIX}/courses/demo/{segment}").status for segment in ("%FF", "%00", "%")
    ] == [404] * 3


@pytest.mark.parametrize("path", ["/courses/demo/", "/static/site.css"])
def test_head_and_compression_agree_with_a_plain_get(service, path):
    plain, head = (service.send_request(method, PREFIX + path) for method in ("GET", "HEAD"))
    assert (head.status, head.body, head.headers["Content-Length"]) == (200, b"", str(len(plain.body)))
    compressed = service.send_request("GET", PREFIX + path, headers={"Accept-Encoding": "gzip"})
    assert compressed.headers["Content-Encoding"] == "gzip" and "Accept-Encoding" in compressed.headers["Vary"]
    assert gzip.decompress(compressed.body) == plain.body and len(compressed.body) < len(plain.body)


@pytest.mark.parametrize("forwarded_prefix", [PREFIX, ""])
def test_addresses_are_the_public_ones_whether_or_not_the_proxy_strips_the_prefix(service, forwarded_prefix):
    assert (
        service.send_request("GET", f"{forwarded_prefix}/courses/demo").headers["Location"] == f"{PUBLIC}/courses/demo/"
    )
    entered = service.send_request("GET", forwarded_prefix + service.link.removeprefix(PREFIX) + "?lang=en")
    assert entered.headers["Location"] == f"{PREFIX}/courses/demo/"
    cookies = [set(cookie.split("; ")) for cookie in entered.headers.get_all("Set-Cookie")]
    assert len(cookies) == 2 and all({"Secure", "HttpOnly", f"Path={PREFIX}"} <= cookie for cookie in cookies)
    page = service.send_request("GET", f"{forwarded_prefix}/courses/demo/").body.decode()
    assert page.count('href="/') == page.count(f'href="{PREFIX}/') > 0


def test_the_prefix_is_a_whole_part_of_the_path(service):
    assert [service.send_request("GET", PREFIX + rest).status for rest in ("", "/", "healthz")] == [200, 200, 404]


def test_the_log_is_json_lines_with_ids_and_no_secrets(service):
    token = create_token(service.site, "logs")
    service.send_request("GET", service.link)
    service.send_request("GET", f"{service.link}/mistyped")
    service.send_request("GET", f"{PREFIX}/api/v1/kinds", headers={"Authorization": f"Bearer {token}"})
    service.send_request("GET", f"{PREFIX}/lms/student/courses/demo/", headers={"Grader-Pass": "a-pass-of-theirs"})
    response = service.send_request(
        "POST", service.sheet, service.build_form("9.87654"), FORM | {"X-Request-Id": "from-the-proxy"}
    )
    assert response.headers["X-Request-Id"] == "from-the-proxy"
    (line,) = (line for line in service.read_log() if line["request_id"] == "from-the-proxy")
    assert (line["method"], line["status"]) == ("POST", 200) and "/sheets/<" in line["route"]
    hidden = (service.link[-30:], token, "a-pass-of-theirs", "9.87654", service.cookie[-20:], service.site.secret)
    assert [secret for secret in hidden if secret in service.log.read_text()] == []


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_stopping_finishes_pending_requests_and_leaves_no_worker(tmp_path, stop):
    with Service(tmp_path) as service, ExitStack() as stack:
        workers = psutil.Process(service.process.pid).children()
        stack.callback(lambda: [worker.kill() for worker in workers if worker.is_running()])
        form = service.build_form("1.5", "as-it-is")
        framing = f"Content-Length: {len(form)}"
        stack.enter_context(socket.create_connection(("127.0.0.1", service.port)))  # it never says anything
        in_progress = stack.enter_context(service.send_partial_post(framing, form[:20]))
        kept_alive = stack.enter_context(service.send_partial_post("Content-Length: 0", b""))
        read_response(kept_alive)

        getattr(service.process, stop)()
        wait_until(lambda: not service.is_listening(), 9)
        in_progress.sendall(form[20:])
        assert b"data-score" in read_response(in_progress).body
        # Sooner than the time after which workers are ended by force.
        wait_until(lambda: all(map(has_ended, workers)), 9)
        assert stop == "kill" or service.process.wait(9) == 0
        assert {line["level"] for line in service.read_log()} <= {"info", "warning"}
