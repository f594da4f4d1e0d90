"""A real `grader serve` configured for a TLS proxy and a path prefix, with a signed-in student."""

import json
import socket
import subprocess
import time
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlencode

from benchmarks.service import build_environment, find_free_port
from benchmarks.timing import parse_form_fields
from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.operations.demo_course import ensure_demo_course
from grader.site import Site
from tests.support.pages import CLASSROOM_EXERCISE
from tests.support.server import GRADER

PREFIX = "/cluster"
PUBLIC = f"https://grader.example{PREFIX}"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def wait_until(predicate, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def read_response(connection):
    response = HTTPResponse(connection)
    response.begin()
    response.body = response.read()
    return response


class Service:
    def __init__(self, directory):
        self.port, self.log, self.cookie = find_free_port(), directory / "log", ""
        self.site = Site(Config(directory / "data"))
        self.link = build_link_url(self.site, ensure_demo_course(self.site)[0], PREFIX)

    def __enter__(self):
        settings = build_environment({"GRADER_DATA": str(self.site.config.data), "GRADER_BASE_URL": PUBLIC})
        with self.log.open("w") as log:
            arguments = [GRADER, "serve", "--workers", "1", "--port", str(self.port)]
            self.process = subprocess.Popen(arguments, env=settings, stdout=log, stderr=log)
        try:
            wait_until(self.is_listening)
            self.cookie = self.send_request("GET", self.link).headers["Set-Cookie"].partition(";")[0]
            self.sheet = self.send_request("GET", PREFIX + CLASSROOM_EXERCISE).headers["Location"]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        self.site.database.close()

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def send_request(self, method, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, {"Cookie": self.cookie} | (headers or {}))
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def build_form(self, text, action="autosave"):
        """Return the current draft as an encoded form, with `text` in its last field."""
        fields = parse_form_fields(self.get_draft_page())
        del fields["round1.A1.d1"]
        return urlencode(fields | {"action": action, "round1.A1.d1": text}).encode()

    def get_draft_page(self):
        return self.send_request("GET", self.sheet + "?draft").body.decode()

    def send_partial_post(self, framing, start):
        """Return a connection that has sent only the `start` of a form."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        head = f"POST {self.sheet} HTTP/1.1\r\nHost: grader.example\r\nCookie: {self.cookie}\r\n{framing}\r\n"
        connection.sendall(f"{head}Content-Type: {FORM['Content-Type']}\r\n\r\n".encode() + start)
        return connection

    def read_log(self):
        """Return the log's JSON records, without the start-up line."""
        return [json.loads(line) for line in self.log.read_text().splitlines()[1:]]
