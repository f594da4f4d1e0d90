"""Making staff changes through commands and pages, and accepting their consequences."""

import json
import re

from tests.support.helpers import CLASSROOM
from tests.support.pages import Page, get_page

STAFF_URL = "/courses/dm/staff"
ASSIGNMENT_TABLES = ("assignments", "exercises", "overrides", "allowances", "issued_problems", "marks")


def write_set_file(directory, text, code="hw"):
    (directory / "classroom.json").write_text(json.dumps(CLASSROOM))
    (directory / f"{code}.toml").write_text(f'id = "{code}"\n{text}')
    return directory / f"{code}.toml"


def post_staff_form(client, path, **fields):
    token = get_page(client, "/courses/dm/").fields["csrf_token"]
    return Page(client.post(f"{STAFF_URL}/{path}", data={"csrf_token": token, **fields}, follow_redirects=True))


def get_digest(page):
    return re.search(r'name="confirm" value="(\w+)"', page.html)[1]


def accept_consequences(client, page):
    data = page.fields | {"confirm": get_digest(page)}
    return Page(client.post(page.action, data=data, follow_redirects=True))


def read_tables(course_fixture):
    return {table: sorted(map(str, course_fixture.read_rows(table))) for table in ASSIGNMENT_TABLES}


def run_unconfirmed_command(course_fixture, grader, *arguments, **options):
    """Assert that the command exits with 1, offers --yes and changes nothing. Return its standard error."""
    tables = read_tables(course_fixture)
    result = grader(*arguments, **options)
    assert result.exit_code == 1 and "--yes" in result.stderr, result.output
    assert read_tables(course_fixture) == tables
    return result.stderr


def read_marks(grader, code="hw"):
    students = json.loads(grader("grades", "dm", "--format", "json").stdout)["students"]
    return [student["marks"][code] for student in students]
