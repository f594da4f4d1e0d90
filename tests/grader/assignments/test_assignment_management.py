"""Set files, and the commands and pages that look after assignments."""

import json
import re
import tomllib

import pytest

from exercises.errors import InputError
from grader.assignments import deletion, extensions
from grader.assignments.variant_estimate import list_variant_shortages
from grader.common.errors import ConflictError
from grader.courses import queries
from grader.courses.lifecycle import build_course
from grader.grades.overrides import set_override
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.problem_sets.conventions import CONVENTIONS
from grader.problem_sets.set_file import ExerciseEntry, SetFile, build_upload_reader, read_set
from grader.storage.models.core import Assignment, Exercise
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE, TIMEZONE
from tests.support.helpers import CLASSROOM, ROOT
from tests.support.pages import Page, get_page

COURSE = build_course("dm", "", TIMEZONE)
LISTING = "/courses/dm/staff/assignments"
EXAM = 'mode = "exam"\ncloses = 2027-03-01T13:00:00\nroom_code = "owl"'
MANUAL = (ROOT / "docs/assignments.md").read_text()
CUSTOM_POINTS = {"points": CLASSROOM["points"]}


def write_set(directory, text):
    (directory / "classroom.json").write_text(json.dumps(CLASSROOM))
    (directory / "set.toml").write_text(f'id = "hw"\n{text}')
    return directory / "set.toml"


def post_action(client, path, **fields):
    token = get_page(client, LISTING).fields["csrf_token"]
    return Page(client.post(f"{LISTING}/{path}", data={"csrf_token": token, **fields}, follow_redirects=True))


def test_the_manual_has_every_field_and_its_example_is_a_set():
    assert set(re.findall(r"^\| `(\w+)` \|", MANUAL.partition("## What each mode does")[0], re.M)) == {
        *SetFile.model_fields,
        *ExerciseEntry.model_fields,
        "closes",
    }
    assert all(f"`{name}`" in MANUAL for name in CONVENTIONS)
    example = tomllib.loads(MANUAL.split("```")[1].removeprefix("toml"))
    assert (
        len(
            read_set(
                example, COURSE.timezone, {}, build_upload_reader({"classroom.json": json.dumps(CLASSROOM).encode()})
            ).exercises
        )
        == 2
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("atempts = 2\n" + KMEANS, "unknown field 'atempts'; did you mean 'attempts'?"),
        ('mode = "Exam"\n' + KMEANS, "mode: unknown mode 'Exam'; did you mean 'exam'?"),
        ("closes = 2570-03-01\n" + KMEANS, "closes: is 2570 a Buddhist-era year?"),
        ("closes = 2027-03-01\ndue = 2027-03-02\n" + KMEANS, "closes: give exactly one"),
        ('[exercise]\nkind = "kmeans"', "exercise: begin each exercise with [[exercise]]"),
        (KMEANS + '[[exercise]]\nkind = "k-means"', "exercise[2].kind: unknown kind 'k-means'; did you mean 'kmeans'?"),
        (KMEANS.replace("easy", "eazy"), "exercise[1].preset: unknown preset 'eazy'; did you mean 'easy'?"),
        (KMEANS + "settings = { round = 2 }", "exercise[1].settings: unknown field 'round'; did you mean 'rounds'?"),
        (KMEANS + "rounds = 2", "exercise[1].rounds: this is a setting: write settings = { rounds = … }"),
        (KMEANS + "due = 2027-03-02", "exercise[1].due: this is a field of the whole set"),
        (
            '[[exercise]]\nproblem = "clasroom.json"',
            "exercise[1].problem: clasroom.json: there is no such file; did you mean 'classroom.json'?",
        ),
        ('[[exercise]]\nproblem = "-"', "exercise[1].problem: -: there is no such file"),
        ('[[exercise]]\nproblem = "a\\u0000/b"', "exercise[1].problem: must be 1 to 200 characters of plain text"),
    ],
)
def test_a_mistake_names_the_file_the_exercise_and_the_field(grader, tmp_path, text, message):
    path = write_set(tmp_path, text)
    run = grader("check", path)
    assert run.exit_code == 1
    assert run.stderr.startswith(f"Error: {path}: {message}") and run.stderr.count("\n") == 1


def test_a_set_for_paper_cannot_be_assigned():
    with pytest.raises(InputError, match="mode: a set for paper is printed"):
        read_set(tomllib.loads('id = "a"\nmode = "paper"\n' + KMEANS), COURSE.timezone, {}, build_upload_reader({}))


def test_check_runs_each_exercise_of_a_set(grader, tmp_path):
    path = write_set(
        tmp_path, SHARED_CLASSROOM_EXERCISE + '[[exercise]]\nkind = "kmeans"\nsettings = { k = 2, rounds = 1 }'
    )
    run = grader("check", path, "--count", 2, "--format", "json")
    findings = json.loads(run.stdout)
    assert {finding["exercise"] for finding in findings} == {1, 2}
    assert run.exit_code == 1 and any(f["exercise"] == 2 and not f["kept"] for f in findings)
    assert "a set file holds its own" in grader("check", path, "--set", "k=3").stderr


def test_two_uploaded_problems_cannot_share_a_name():
    read = build_upload_reader({"p.json": b"{}"})
    assert read("a\\p.json") == read("a\\p.json") == b"{}"
    with pytest.raises(InputError, match="has the same file name"):
        read("b/p.json")


@pytest.mark.parametrize(
    ("rules", "kind", "settings", "students", "warning"),
    [
        ({}, "kmeans", {}, 300, None),
        ({}, "distances", CUSTOM_POINTS, 0, "gives only 1 problem"),
        ({"mode": "practice"}, "distances", CUSTOM_POINTS, 300, None),
        # Five of eight points can be chosen in 56 ways, of which the generator takes most.
        (
            {},
            "distances",
            CUSTOM_POINTS | {"n": 5},
            300,
            r"about [3-5]\d different problems, and the class may need 300",
        ),
        ({"new_problem_per_attempt": True}, "distances", CUSTOM_POINTS | {"n": 5}, 30, "the class may need 90"),
    ],
)
def test_too_few_different_problems_are_warned_of(rules, kind, settings, students, warning):
    exercise = Exercise(number=1, marks=10, kind=kind, preset="standard", settings=settings)
    warnings = list_variant_shortages(
        Assignment(code="hw", title="", rules=AssignmentPolicy(**rules), exercises=[exercise]), students
    )
    assert re.search(warning, str(warnings[0])) if warning else not warnings


def test_assign_reports_what_it_did_and_leaves_issued_problems_alone(course_fixture, grader, tmp_path):
    path = write_set(tmp_path, "due = 2027-03-13\nlate_days = 2\n" + KMEANS + SHARED_CLASSROOM_EXERCISE)
    assert grader("assign", "dm", path).output.splitlines() == [
        "Made hw.",
        "It is open from now.",
        "Due: 2027-03-13 23:59 EST",
        "Late work is taken until 2027-03-15 23:59 EDT.",
    ]
    before = course_fixture.issue_problem(course_fixture.s1).problem
    custom_data = '[[exercise]]\nkind = "distances"\nsettings.points = { A = [1, 2], B = [4, 6], C = [0, 9] }'
    run = grader("assign", "dm", write_set(tmp_path, KMEANS.replace("easy", "hard") + custom_data))
    assert run.stdout.startswith("Changed hw. 1 student keeps a problem already issued.")
    assert "Exercise 2 gives only 1 problem" in run.stderr
    assert (
        "Exercise 2 gives only 1 problem"
        in get_page(course_fixture.create_client(course_fixture.instructor), f"{LISTING}/hw").text
    )
    assert (
        course_fixture.issue_problem(course_fixture.s1).problem == before
        and len(course_fixture.issue_problem(course_fixture.s2).problem["points"]) == 10
    )
    assert "cannot be removed" in grader("assign", "dm", write_set(tmp_path, custom_data)).stderr


def test_the_list_gives_each_state_and_counts_students_once(course_fixture, grader):
    course_fixture.publish_assignment("due = 2027-03-02\nlate_days = 1", KMEANS * 2)
    course_fixture.publish_assignment(EXAM, code="final")
    course_fixture.publish_assignment("opens = 2027-03-03", code="next")
    for person, number in ((course_fixture.s1, 1), (course_fixture.s1, 2), (course_fixture.instructor, 1)):
        course_fixture.submit_answers(person, {}, number=number)
    course_fixture.post_form(
        course_fixture.s2,
        course_fixture.get_sheet_page(course_fixture.s2),
        course_fixture.get_correct_answers(course_fixture.s2) | {"action": "save"},
    )

    def list_states():
        return [
            (a["state"], a["handed_in"]) for a in json.loads(grader("assignments", "dm", "--format", "json").stdout)
        ]

    assert list_states() == [("open", 1), ("open", 0), ("scheduled", 0)]
    course_fixture.set_clock("2027-03-03 12:00")
    assert list_states() == [("late", 2), ("unreleased", 0), ("open", 0)]
    assert "2027-03-02 23:59 EST" in grader("assignments", "dm").stdout
    assert (
        "Taking late work Homework – 2027-03-02 23:59 EST 20 2 of 3"
        in get_page(course_fixture.create_client(course_fixture.instructor), LISTING).text
    )


def test_release_and_void_by_page_and_by_command(course_fixture, grader):
    course_fixture.publish_assignment(EXAM, KMEANS * 2)
    course_fixture.publish_assignment(EXAM, code="resit")
    client = course_fixture.create_client(course_fixture.instructor)
    assert "Release the results" not in get_page(client, f"{LISTING}/hw").text
    assert post_action(client, "hw/release").status == 409 and grader("release", "dm", "hw").exit_code == 1
    course_fixture.set_clock("2027-03-01 14:00")
    assert "Release the results" in get_page(client, f"{LISTING}/hw").text
    post_action(client, "hw/release")
    grader("release", "dm", "resit")
    assert all(row.released_at for row in course_fixture.read_rows("assignments"))

    def list_void_flags():
        return [
            exercise.voided
            for exercise in queries.get_assignment_by_id(course_fixture.site, course_fixture.course, "hw").exercises
        ]

    assert "Count exercise 2 again" in post_action(client, "hw/exercises/2/void").text
    grader("void", "dm", "hw", 1)
    assert list_void_flags() == [True, True]
    grader("void", "dm", "hw", 2, "--undo")
    assert list_void_flags() == [True, False]
    post_action(client, "hw/exercises/1/void", undo="")
    assert list_void_flags() == [False, False]
    assert "has no exercise 3" in grader("void", "dm", "hw", 3).stderr


def test_deleting_asks_first_and_takes_trials_and_extensions_with_it(course_fixture, grader):
    extensions.set_extension(
        course_fixture.site,
        course_fixture.staff,
        course_fixture.s1,
        course_fixture.publish_assignment(EXAM),
        extra_minutes=5,
    )
    course_fixture.submit_answers(course_fixture.instructor, {})
    course_fixture.publish_assignment(code="other")
    client = course_fixture.create_client(course_fixture.instructor)
    assert "for good" in get_page(client, f"{LISTING}/hw/delete").text
    assert grader("unassign", "dm", "other", stdin="n\n").exit_code == 1
    assert "Deleted hw." in post_action(client, "hw/delete").text
    assert [row.code for row in course_fixture.read_rows("assignments")] == ["other"]
    grader("unassign", "dm", "other", stdin="y\n")
    assert not course_fixture.read_rows("exercises")


def test_a_students_work_is_never_deleted(course_fixture, grader, monkeypatch):
    opened, scored = course_fixture.publish_assignment(), course_fixture.publish_assignment(code="scored")
    course_fixture.issue_problem(course_fixture.s1)
    set_override(course_fixture.site, course_fixture.staff, course_fixture.s2, scored.exercises[0], 1, "Done on paper")
    assert post_action(course_fixture.create_client(course_fixture.instructor), "hw/delete").status == 409
    assert "students have begun scored" in grader("unassign", "dm", "scored", "--yes").stderr
    monkeypatch.setattr(
        deletion, "list_started_exercise_ids", lambda *_: set()
    )  # as if they began just after the check
    with pytest.raises(ConflictError):
        deletion.delete_assignment(course_fixture.site, course_fixture.staff, opened)
    assert len(course_fixture.read_rows("exercises")) == 2 and course_fixture.read_rows("issued_problems")


def test_an_assistant_only_looks_and_sees_no_unreleased_exam(course_fixture):
    course_fixture.publish_assignment()
    course_fixture.publish_assignment(EXAM, code="final")
    course_fixture.set_clock("2027-03-01 14:00")
    assistant = course_fixture.create_client(course_fixture.assistant)
    listing, details = get_page(assistant, LISTING), get_page(assistant, f"{LISTING}/hw")
    assert "final" not in listing.html and "builder" not in listing.html
    assert details.status == 200 and not re.search("Edit|Void|Delete|Regrade|Download", details.text)
    for path in ("final", "hw/edit", "hw/set-file", "hw/delete"):
        assert get_page(assistant, f"{LISTING}/{path}").status == 403
    for path in ("final/release", "hw/exercises/1/void", "hw/delete"):
        assert post_action(assistant, path).status == 403
    for path in ("builder", "builder/upload"):
        url = f"/courses/dm/staff/{path}"
        assert assistant.get(url).status_code == assistant.post(url, data=listing.fields).status_code == 403
    assert get_page(course_fixture.create_client(course_fixture.s1), LISTING).status == 403
