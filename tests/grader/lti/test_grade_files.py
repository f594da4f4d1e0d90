"""`grader grades --format canvas|moodle`, read as each gradebook would read it."""

import io
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader.lti.picks import record_pick
from tests.grader.lti.connected_lms import TEN_MARKS, only_moodle
from tests.support.course_fixture import SHARED_CLASSROOM_EXERCISE
from tests.support.fake_lms.csv_import import RejectedFileError, import_into_canvas, import_into_moodle
from tests.support.pages import get_page

PAGE = "/courses/dm/staff/exports"
STUDENT_IDS = ("s1", "s2", "s3", "007")


@pytest.fixture
def marked_course(course_fixture):
    """s1 and 007 have full marks on everything. Two titles are the same, and one looks like a total of Canvas's."""
    student = course_fixture.add_person("007", 'Bond, "James" สมชาย')
    for code, title in (("a", "Week 1"), ("b", "Week 1"), ("c", "Final Score")):
        course_fixture.publish_assignment(f'title = "{title}"', SHARED_CLASSROOM_EXERCISE + "marks = 7.5", code)
        for person in (course_fixture.s1, student):
            course_fixture.submit_answers(person, course_fixture.get_correct_answers(person, code), code)


def import_file(lms_name, content):
    """Return the grades that the LMS would store, by student id and heading. None erases a grade."""
    if lms_name == "canvas":
        imported = import_into_canvas(content, {code: {"SIS User ID": code} for code in STUDENT_IDS})
        assert imported.unknown == []
        assert set(imported.points.values()) == {7.5}
        return imported.grades
    maxima = dict.fromkeys(content.decode("utf-8-sig").splitlines()[0].split(",")[3:], 7.5)
    return import_into_moodle(content, {code: code for code in STUDENT_IDS}, "ID number", maxima).grades


def read_archive(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(("lms_name", "last_heading"), [("canvas", "c"), ("moodle", "Final Score")])
def test_default_files_have_every_mark_and_erase_none(
    course_fixture, marked_course, grader, tmp_path, lms_name, last_heading
):
    command = ("grades", "dm", "--format", lms_name)
    headings = ("Week 1 [a]", "Week 1 [b]", last_heading)
    expected = {(code, heading): 7.5 for code in ("s1", "007") for heading in headings}
    course_fixture.publish_assignment('title = "No marks yet"', SHARED_CLASSROOM_EXERCISE + "marks = 7.5", "d")
    assert import_file(lms_name, grader(*command).stdout_bytes) == expected

    course_fixture.submit_answers(course_fixture.s2, course_fixture.get_correct_answers(course_fixture.s2, "b"), "b")
    expected["s2", "Week 1 [b]"] = 7.5
    for arguments in ((), ("--out", tmp_path / "one.csv")):
        run = grader(*command, *arguments)
        assert (run.exit_code, run.stdout, "this export has 3 files" in run.stderr) == (1, "", True)
    assert not (tmp_path / "one.csv").exists()

    grader(*command, "--out", tmp_path / "grades.zip")
    grader(*command, "--out", f"{tmp_path}/files/")
    files = {path.name: path.read_bytes() for path in Path(tmp_path, "files").iterdir()}
    assert sorted(files) == [f"dm-{code}-grades-{lms_name}.csv" for code in "abc"]
    response = course_fixture.create_client(course_fixture.instructor).get(f"{PAGE}/grades?format={lms_name}")
    assert read_archive(response.data) == read_archive((tmp_path / "grades.zip").read_bytes()) == files
    assert dict(item for content in files.values() for item in import_file(lms_name, content).items()) == expected

    for option, web_value, missing_marks in (("--missing-as-empty", "erase", None), ("--missing-as-zero", "zero", 0)):
        grades = import_file(lms_name, grader(*command, option).stdout_bytes)
        assert (len(grades), grades["s3", last_heading]) == (16, missing_marks)
        response = course_fixture.create_client(course_fixture.instructor).get(
            f"{PAGE}/grades?format={lms_name}&missing={web_value}"
        )
        assert import_file(lms_name, response.data) == grades
    assert "cannot be combined" in grader(*command, "--missing-as-empty", "--missing-as-zero").stderr


def test_each_lms_rejects_the_other_layouts(marked_course, grader):
    with pytest.raises(RejectedFileError, match="Invalid header row"):
        import_into_canvas(grader("grades", "dm", "--format", "csv").stdout_bytes, {})
    canvas_file = grader("grades", "dm", "--format", "canvas").stdout_bytes
    with pytest.raises(RejectedFileError, match="no single user"):
        import_into_moodle(canvas_file, {code: code for code in STUDENT_IDS}, "SIS User ID", {})  # its row of points


@only_moodle
def test_a_linked_assignment_is_exported_only_by_name(course_fixture, connected_lms, grader):
    record_pick(course_fixture.site, course_fixture.publish_assignment('title = "Picked"', TEN_MARKS, "picked"), "", [])
    for code in ("hw", "picked"):
        connected_lms.set_marks(course_fixture.s1, 4, code)
    run = grader("grades", "dm", "--format", "moodle")
    assert (run.exit_code, "hw is sent to the LMS automatically" in run.stderr) == (1, True)

    course_fixture.publish_assignment('title = "Unlinked"', TEN_MARKS, "unlinked")
    connected_lms.set_marks(course_fixture.s1, 5, "unlinked")
    client = course_fixture.create_client(course_fixture.instructor)
    for lms_name in ("canvas", "moodle"):
        run = grader("grades", "dm", "--format", lms_name)
        assert run.stdout.splitlines()[0].partition("Section," if lms_name == "canvas" else "name,")[2] == "Unlinked"
        assert "picked is sent to the LMS automatically, so it is left out" in run.stderr
        assert client.get(f"{PAGE}/grades?format={lms_name}").text.splitlines() == run.stdout.splitlines()
    assert "Picked (sent to the LMS)" in get_page(client, PAGE).text
    assert "s1,Name of s1,4,4,5" in grader("grades", "dm", "--format", "csv").stdout

    run = grader("grades", "dm", "--format", "moodle", "--assignment", "hw")
    assert (run.stdout.splitlines()[1:], "Moodle ignores" in run.stderr) == (["s1,,Name of s1,4"], True)
