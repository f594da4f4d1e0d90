"""Making and editing an assignment on the web, as a browser with no script does."""

import json
from io import BytesIO

import pytest

from exercises import generate
from exercises.catalogue import list_kind_names
from grader.assignments.publication import build_problem_set
from grader.courses import queries
from grader.courses.lifecycle import build_course
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.problem_sets.set_file import build_upload_reader, read_set
from grader.web.staff.builder_fields import RULE_FIELDS, format_field_value, parse_field_value
from grader.web.staff.builder_form import SetForm
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE, TIMEZONE
from tests.support.helpers import CLASSROOM, ROOT
from tests.support.pages import Page

STAFF = "/courses/dm/staff"
CUSTOM_DATA = """
[[exercise]]
kind = "kmeans"
marks = 2.125
settings.points = { "ก" = [9, 1], "<b>" = [1, 2], Z = [2, 1], "甲" = [8, 3], A = [5, 7] }
settings.k = 2
settings.rounds = 2
settings.ask = ["clusters"]
settings.ties = "no"
"""


class FormPage(Page):
    """Reads lists and text areas too."""

    def handle_starttag(self, tag, attributes):
        super().handle_starttag(tag, attributes)
        values = dict(attributes)
        if tag in ("select", "textarea"):
            self.control = values["name"]
        self.takes_text = tag == "textarea" or (tag == "option" and "value" not in values)
        if tag == "option" and ("selected" in values or self.control not in self.fields):
            self.fields[self.control] = values.get("value")

    def handle_endtag(self, tag):
        self.takes_text = False

    def handle_data(self, data):
        super().handle_data(data)
        if self._tag and self.takes_text:
            self.fields[self.control] = data


class Builder:
    def __init__(self, course_fixture, path="builder"):
        self.client = course_fixture.create_client(course_fixture.instructor)
        self.page = FormPage(self.client.get(f"{STAFF}/{path}"))

    def send(self, **fields):
        self.page = FormPage(self.client.post(self.page.action, data=self.page.fields | fields, follow_redirects=True))
        return self.page


def load_problem_set(course_fixture, code="hw"):
    return build_problem_set(queries.get_assignment_by_id(course_fixture.site, course_fixture.course, code))


def upload_set(course_fixture, text, **problems):
    files = [(BytesIO(content), f"{name}.json") for name, content in problems.items()]
    builder = Builder(course_fixture, "builder/upload")
    builder.send(set_file=(BytesIO(f'id = "hw"\n{text}'.encode()), "week.toml"), problem_files=files)
    return builder


def test_the_form_has_every_rule():
    assert RULE_FIELDS.keys() == {"id", "title", *AssignmentPolicy.model_fields}


@pytest.mark.parametrize("value", ["e", "1/3", "2", 2, "true", True, None, "", " a", "a\nb", "[x", ["a"], {"A": [1.5]}])
def test_a_setting_reads_back_as_it_was(value):
    assert json.dumps(parse_field_value(format_field_value(value).strip())) == json.dumps(value)


def test_a_problem_of_every_kind_comes_through_the_form_unchanged():
    course = build_course("dm", "", TIMEZONE)
    entries = [{"problem": generate(kind, 1).as_json()} for kind in list_kind_names()]
    entries.append({"kind": "agglomerative", "settings": {"cut": None}})
    problem_set = read_set({"id": "all", "exercise": entries}, course.timezone, {}, build_upload_reader({}))
    assert (
        read_set(
            SetForm.from_problem_set(problem_set, TIMEZONE, "").to_set_data(),
            course.timezone,
            {},
            build_upload_reader({}),
        )
        == problem_set
    )


def test_an_exam_is_built_from_kinds_and_presets(course_fixture):
    builder = Builder(course_fixture)
    for kind in ("sse", "dbscan", "kmeans"):
        builder.send(action="add", kind=kind)
    builder.send(**{"exercise[3].preset": "easy", "exercise[3].settings.metric": "chebyshev", "move_up": 3})
    page = builder.send(remove=1, **{"exercise[3].marks": "2.5", "exercise[3].settings.ties": "false"})
    assert "Chebyshev" in page.text and not course_fixture.read_rows("assignments")
    rules = {"mode": "exam", "due": "2027-03-20T10:00", "minutes": "45", "room_code": "007", "late_penalty": "10"}
    page = builder.send(action="save", id="hw", title="<b>Bo</b> สอบ", **rules)
    assert "Made hw." in page.text and "2027-03-20 10:00 EDT" in page.text and "<b>Bo" not in page.html
    created = load_problem_set(course_fixture)
    assert created.rules == AssignmentPolicy(mode="exam", due="2027-03-20T14:00Z", minutes=45, room_code="007")
    assert [(e.kind, e.preset, e.settings, e.marks) for e in created.exercises] == [
        ("kmeans", "easy", {"metric": "chebyshev"}, 10),
        ("dbscan", "standard", {"ties": False}, 2.5),
    ]


def test_editing_and_downloading_keep_everything(course_fixture, grader, tmp_path):
    rules = "opens = 2027-03-01T08:00:30\ndue = 2027-11-07T01:30:00-05:00\nnew_problem_per_attempt = true\n"
    rules += 'counts = "last"\nlate_penalty = 12.5\ngrace_seconds = 0\nfollow_through = 0\nconventions.decimals = 3'
    course_fixture.publish_assignment(rules, SHARED_CLASSROOM_EXERCISE + CUSTOM_DATA)
    before, builder = load_problem_set(course_fixture), Builder(course_fixture, "assignments/hw/edit")
    assert "Changed hw." in builder.send(action="save", title="Renamed").text
    after = load_problem_set(course_fixture)
    assert after == before._replace(title="Renamed")
    assert list(after.exercises[1].settings["points"]) == ["ก", "<b>", "Z", "甲", "A"]
    (tmp_path / "hw.json").write_bytes(builder.client.get(f"{STAFF}/assignments/hw/set-file").data)
    grader("unassign", "dm", "hw", "--yes")
    grader("assign", "dm", tmp_path / "hw.json")
    assert load_problem_set(course_fixture) == after


def test_a_rejection_names_the_field_and_loses_nothing(course_fixture):
    json_problem = '[[exercise]]\nproblem = { kind = "distances", points = { A = [1, 2], B = [4, 6], C = [0, 9] } }\n'
    course_fixture.publish_assignment(exercises=KMEANS + json_problem)
    course_fixture.issue_problem(course_fixture.s1)
    before = load_problem_set(course_fixture)
    for change, message in (
        ({"attempts": "many"}, "Attempts: must be an integer, got"),
        ({"exercise[1].settings.k": "99"}, "Exercise 1: k: must be at most 20"),
        ({"exercise[1].settings.points": '{"A": [1,'}, "Exercise 1: points.line 1"),
        ({"exercise[2].problem": str(ROOT / "examples/classroom.json")}, "a problem is a JSON object"),
        ({"mode": "practice"}, "its mode cannot change"),
    ):
        builder = Builder(course_fixture, "assignments/hw/edit")
        entered = builder.page.fields | {"title": 'O\'Neil, "Jr."', "room_code": "owl"} | change
        page = builder.send(action="save", **entered)
        assert page.status in (409, 422) and message in page.text
        assert page.fields == entered
    builder = Builder(course_fixture)
    assert "Add at least one exercise." in builder.send(action="save", id="hw").text
    builder.send(action="add", kind="sse")
    assert "Short name: there is an assignment 'hw' already" in builder.send(action="save").text
    assert load_problem_set(course_fixture) == before


def test_an_uploaded_set_is_looked_over_and_then_saved(course_fixture):
    text = 'due = 2027-03-05\n[[exercise]]\nproblem = "data/classroom.json"'
    builder = upload_set(course_fixture, text, classroom=json.dumps(CLASSROOM).encode())
    assert "Look it over" in builder.page.text and not course_fixture.read_rows("assignments")
    builder.send(action="save")
    assert course_fixture.issue_problem(course_fixture.s1).problem["points"] == CLASSROOM["points"]
    builder = upload_set(course_fixture, KMEANS)
    assert "will replace the rules and exercises of hw" in builder.page.text
    assert "1 student keeps a problem already issued." in builder.send(action="save").text


def test_an_uploaded_set_reads_no_file_of_the_server(course_fixture, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    for path in ("classroom.json", "../examples/classroom.json", ROOT / "examples/classroom.json"):
        page = upload_set(course_fixture, f"[[exercise]]\nproblem = '{path}'").page
        assert page.status == 422
        assert f"week.toml: exercise[1].problem: {path}: upload this file with the set" in page.text
    assert (
        "did you mean 'clasroom.json'?"
        in upload_set(course_fixture, SHARED_CLASSROOM_EXERCISE, clasroom=b"{}").page.text
    )
