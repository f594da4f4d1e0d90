"""Each interface through which input reaches a site. Every call gives (is_rejected, message)."""

import html
import io
import json
import re
from pathlib import Path

from click.testing import CliRunner

from grader.auth.api_tokens import create_token
from grader.auth.sign_in_links import build_link_url
from grader.cli import main
from grader.common.config import Config
from grader.courses.lifecycle import build_course, create_course
from grader.site import Site
from grader.web.app import create_app
from tests.support.helpers import CLASSROOM

STAFF = "/courses/dm/staff"


class Interfaces:
    """It writes files in the current folder."""

    def __init__(self):
        site = Site(Config.from_environment())
        instructor = create_course(site, build_course("dm", "Data mining", "UTC"), "The instructor")
        self.token = create_token(site, "test", None)
        self.client = create_app(site).test_client()
        self.client.get(build_link_url(site, instructor, ""))
        self.csrf = re.search(r'name="csrf_token" value="(.*?)"', self.client.get(STAFF + "/people").text)[1]
        Path("classroom.json").write_text(json.dumps(CLASSROOM))

    def run_command(self, line, content=b""):
        """Run the command `line`, after writing `content` to each argument that starts with `given`."""
        for name in re.findall(r"given\S*", line):
            Path(name).write_bytes(_encode_content(content))
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        return result.exit_code != 0, result.stderr or result.stdout

    def call_api(self, path, body, method="POST"):
        headers = {"Authorization": f"Bearer {self.token}"}
        return _parse_outcome(
            self.client.open("/api/v1" + path, method=method, data=_encode_content(body), headers=headers)
        )

    def post_form(self, path, fields, **options):
        return _parse_outcome(self.client.post(path, data={"csrf_token": self.csrf, **fields}, **options))

    def post_parts(self, path, count):
        body = b"--b\nContent-Disposition:a;name=a\n\n\n" * count + b"--b--\n"
        return _parse_outcome(self.client.post(path, data=body, content_type="multipart/form-data; boundary=b"))

    def upload_file(self, path, field, content, name="given", **fields):
        return self.post_form(STAFF + path, {field: (io.BytesIO(_encode_content(content)), name), **fields})

    def send_roster(self, content):
        yield self.run_command("roster import dm given --dry-run", content)
        yield self.upload_file("/people/import", "roster", content)

    def send_marks(self, content):
        yield self.run_command("import-marks dm paper given --out-of 10", content)
        yield self.upload_file("/exports/paper-marks", "file", content, assignment="paper", out_of="10")

    def send_answers(self, content):
        yield self.run_command("grade classroom.json given", content)

    def send_dataset(self, content):
        yield self.run_command("generate kmeans --data given", content)

    def send_spreadsheet(self, content):
        for send in (self.send_roster, self.send_marks, self.send_answers, self.send_dataset):
            yield from send(content)

    def send_problem(self, content):
        yield self.run_command("solve given.json --format json", content)
        yield self.run_command("grade given.json classroom.json", content)
        yield self.call_api("/solve", b'{"problem": %s}' % _encode_content(content))
        yield self.call_api("/grade", b'{"answers": {}, "problem": %s}' % _encode_content(content))

    def send_set_file(self, content):
        yield self.run_command("assign dm given.toml", content)
        yield self.run_command("generate given.toml", content)
        yield self.upload_file("/builder/upload", "set_file", content, "given.toml")

    def send_manifest(self, content):
        yield self.run_command("template given.json", content)


def _encode_content(content):
    return (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )


def _parse_outcome(response):
    text = response.text if response.is_json else html.unescape(re.sub(r"<[^>]*>", " ", response.text))
    assert response.status_code < 500, text
    return response.status_code >= 400, " ".join(text.split())
