"""The gradebook's exports, from the command line and from the page."""

import codecs
import csv
import io
import json

import openpyxl
import sqlalchemy as sa

from grader.assignments.publication import release_assignment
from grader.grades.gradebook import load_gradebook
from grader.grades.overrides import set_override
from grader.storage.models.core import Person
from tests.support.pages import get_page

PAGE = "/courses/dm/staff/exports"
EXAM = 'title = "Midterm"\nmode = "exam"\ndue = 2027-03-02T12:00:00'


def download_grades(course_fixture, person, **choices):
    return course_fixture.create_client(person).get(f"{PAGE}/grades", query_string=choices)


def parse_csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def create_marks(course_fixture):
    """Give s1 full marks for the homework, and s2 0 for it and 7.25 for the exam. s3 starts nothing."""
    homework, exam = (
        course_fixture.publish_assignment('title = "Homework 1"'),
        course_fixture.publish_assignment(EXAM, code="mid"),
    )
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    set_override(course_fixture.site, course_fixture.staff, course_fixture.s2, homework.exercises[0], 0, "Blank")
    set_override(course_fixture.site, course_fixture.staff, course_fixture.s2, exam.exercises[0], 7.25, "Oral")
    return exam


def test_every_format_agrees_and_not_started_is_empty(course_fixture, grader):
    create_marks(course_fixture)
    assert grader("grades", "dm", "--format", "csv").stdout.splitlines() == [
        "student_id,name,hw,mid",
        "s1,Name of s1,10,",
        "s2,Name of s2,0,7.25",
        "s3,Name of s3,,",
    ]
    assert (
        json.loads(grader("grades", "dm", "--format", "json").stdout)
        == load_gradebook(course_fixture.site, course_fixture.staff).as_json()
    )
    assert "s2 Name of s2 0 7.25" in " ".join(grader("grades", "dm").stdout.split())
    sheet = openpyxl.load_workbook(
        io.BytesIO(download_grades(course_fixture, course_fixture.instructor, format="xlsx").data)
    ).active
    assert [row[2:] for row in sheet.values] == [("hw", "mid"), (10, None), (0, 7.25), (None, None)]
    for export_format in ("csv", "json", "canvas", "moodle"):
        assert (
            download_grades(course_fixture, course_fixture.instructor, format=export_format).data
            == grader("grades", "dm", "--format", export_format).stdout_bytes
        )

    zeros = grader("grades", "dm", "--format", "csv", "--missing-as-zero", "--assignment", "mid")
    assert [row[2:] for row in parse_csv_rows(zeros.stdout_bytes)] == [["mid"], ["0"], ["7.25"], ["0"]]
    assert (
        download_grades(course_fixture, course_fixture.instructor, format="json", missing="zero").json["students"][2][
            "marks"
        ]["hw"]
        == 0
    )


def test_the_lms_layouts(course_fixture, grader):
    create_marks(course_fixture)
    with course_fixture.site.database.open_write_session() as session:
        session.execute(sa.update(Person).filter_by(code="s1").values(email="s1@example.edu", lms_id="101"))
    assert grader("grades", "dm", "--format", "canvas").stdout.splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1",
        "    Points Possible,,,,,10",
        "Name of s1,101,s1,s1@example.edu,,10",
        "Name of s2,,s2,s2,,0",
    ]
    assert grader("grades", "dm", "--format", "moodle").stdout.splitlines() == [
        "ID number,Email address,Full name,Homework 1",
        "s1,s1@example.edu,Name of s1,10",
        "s2,,Name of s2,0",
    ]

    course_fixture.publish_assignment('title = "Homework 1"', code="again")
    course_fixture.publish_assignment('title = "Final Score"', code="last")
    headings = parse_csv_rows(
        download_grades(course_fixture, course_fixture.instructor, format="canvas", missing="zero").data
    )[0]
    assert headings[5:] == ["Homework 1 [hw]", "Homework 1 [again]", "last"]


def test_an_unreleased_exam_reaches_an_lms_only_by_name_and_never_an_assistant(course_fixture, grader):
    exam = create_marks(course_fixture)
    for export_format in ("canvas", "moodle"):
        run = grader("grades", "dm", "--format", export_format)
        assert "7.25" not in run.stdout and "mid is not released" in run.stderr
        assert (
            "7.25"
            in download_grades(course_fixture, course_fixture.instructor, format=export_format, assignment="mid").text
        )
    for export_format in ("csv", "json", "canvas", "moodle"):
        text = download_grades(course_fixture, course_fixture.assistant, format=export_format).text
        assert "Name of s2" in text and "7.25" not in text and "mid" not in text.lower()
        assert (
            download_grades(
                course_fixture, course_fixture.assistant, format=export_format, assignment="mid"
            ).status_code
            == 403
        )
    assert "Midterm" not in get_page(course_fixture.create_client(course_fixture.assistant), PAGE).html
    assert "Midterm (not released)" in get_page(course_fixture.create_client(course_fixture.instructor), PAGE).text
    assert download_grades(course_fixture, course_fixture.s2).status_code == 403

    course_fixture.set_clock("2027-03-03 12:00")
    release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert "7.25" in download_grades(course_fixture, course_fixture.assistant, format="canvas", missing="zero").text


def test_names_and_ids_stay_text(course_fixture, grader, tmp_path):
    names = {"001": "=1+1", "002": "O'Neil, Jr.", "003": "<b>[red]สมชาย</b>", "004": "陳怡君"}
    for code, name in names.items():
        course_fixture.add_person(code, name)
    lines = ["student_id,name", "001,'=1+1", '002,"O\'Neil, Jr."', "003,<b>[red]สมชาย</b>", "004,陳怡君"]
    assert grader("grades", "dm", "--format", "csv").stdout.splitlines()[:5] == lines
    assert "<b>[red]สมชาย</b>" in grader("grades", "dm").stdout

    grader("grades", "dm", "--format", "csv", "--out", tmp_path / "grades.csv")
    assert (tmp_path / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"student_id,name")
    grader("grades", "dm", "--format", "xlsx", "--out", tmp_path / "grades.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "grades.xlsx").active
    assert dict(list(sheet.values)[1:5]) == names
    assert sheet["B2"].data_type == "s"


def test_rejections_are_one_line_and_replace_no_file(course_fixture, grader, tmp_path):
    old = tmp_path / "grades.csv"
    old.write_text("kept")
    for arguments, message in [
        (("grades", "nope"), "there is no course 'nope'"),
        (("token", "create", "lms", "--course", "nope"), "there is no course 'nope'"),
        (("grades", "dm", "--assignment", "nope"), "there is no assignment 'nope'"),
        (("grades", "dm", "--format", "canvas"), "nothing to export"),
        (("grades", "dm", "--out", old, "--force"), "--format csv"),
        (("grades", "dm", "--format", "csv", "--out", old), "grades.csv: it exists already"),
    ]:
        run = grader(*arguments)
        assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (1, "", 1)
        assert message in run.stderr
    assert old.read_text() == "kept"
    grader("grades", "dm", "--format", "csv", "--out", old, "--force")
    assert old.read_text().startswith("student_id,name")
    assert download_grades(course_fixture, course_fixture.instructor, format="pdf").status_code == 422
    assert "nothing to export" in download_grades(course_fixture, course_fixture.instructor, format="moodle").text
