"""Rosters, marks and typed answers as registrars and learning management systems write them."""

import io
import json

import pytest

from exercises.errors import InputError
from grader.spreadsheets.marks_parser import parse_marks, read_marks_table
from grader.spreadsheets.roster_parser import Entry, parse_roster, read_roster_table
from tests.support.confirmations import accept_consequences, post_staff_form, read_marks
from tests.support.helpers import ROOT
from tests.support.pages import Page

STUDENTS = [Entry("001", "Ida Moss", "i@example.edu"), Entry("002", "Raj Vale", "r@example.edu")]


def encode_lines(text):
    return text.replace("|", "\n").encode()


@pytest.mark.parametrize(
    "text",
    [
        "id,name|001,Ida Moss|002,Raj Vale|Total students:,2|Printed on,08/01/2027|Page 1 of 1",
        "name,id|Ida Moss,001|Raj Vale,002|Number of students,2|Instructor: Dr Roe,",
        "id,name|001,Ida Moss|002,Raj Vale|Headcount,2|Course instructor,Dr Roe",
        "ที่,รหัสนักศึกษา,ชื่อ-สกุล|1,001,Ida Moss|2,002,Raj Vale|,รวมทั้งหมด,2 คน|พิมพ์เมื่อ,8 ม.ค. 2570,",
        "學號,姓名|001,Ida Moss|002,Raj Vale|共 2 人,|列印日期,2027/01/08",
        "id,name,Role|001,Ida Moss,Student|900,Tom Aide,Teaching Assistant|002,Raj Vale,Student|901,Al Roe,Teacher",
        "id,name,Type|001,Ida Moss,Student|002,Raj Vale,Student|900,Tom Aide,TA|Professor,Al Roe,|08/01/2027,,",
        "id,name,Status|001,Ida Moss,Enrolled|003,Al Roe,Withdrawn|002,Raj Vale,",
        "ID number,First name,Last name,Suspended|001,Ida,Moss,|002,Raj,Vale,|003,Al,Roe,Yes",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator|#001,Moss,Ida,#|#002,Vale,Raj,#",
        "Username,Last Name,First Name|#001,Moss,Ida|#002,Vale,Raj",
        "id,Name,,Year|001,Ida,Moss,2|002,Raj,Vale,3",
        "id,Name,|,Last,First|001,Moss,Ida|002,Vale,Raj",
    ],
)
def test_a_roster_gives_only_its_students(text):
    students = parse_roster(read_roster_table(encode_lines(text)))
    assert [student[:2] for student in students] == [student[:2] for student in STUDENTS]


@pytest.mark.parametrize("heading", ["University Email", "E-mail (campus)", "อีเมลนักศึกษา", "Contact"])
def test_email_addresses_are_found(heading):
    text = f"id,name,Advisor Email,{heading}|001,Ida Moss,p@example.edu,i@example.edu"
    assert parse_roster(read_roster_table(encode_lines(text))) == STUDENTS[:1]


def test_ids_that_differ_only_in_case_are_rejected(course_fixture, grader):
    result = grader("roster", "import", "dm", "-", stdin="id,name\nIMoss,Ida\nimoss,Ida")
    assert "line 3: the id 'imoss' differs only in case from 'IMoss' on line 2" in result.stderr
    result = grader("roster", "import", "dm", "-", stdin="id,name\nS1,Another spelling")
    assert result.exit_code == 1 and "'S1' here but 's1' in the course" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5),Midterm (7),Current Score|    Points Possible,,,,,10,50,"
        '|"Moss, Ida",51,001,im,A,3,42.5,80|"Vale, Raj",52,002,rv,A,4,EX,70|"Student, Test",99,,x,A,,,',
        "First name,Last name,ID number,Email address,Quiz: Paper (Real),Quiz: Paper (Percentage),Course total (Real),"
        "Last downloaded from this course"
        "|Ida,Moss,001,i@example.edu,42.50,85.00 %,42.50,1799|Raj,Vale,002,r@x,-,-,-,1799",
        "First name,Last name,ID number,Email address,Quiz: One (Real),Assignment: Midterm (Real)"
        "|Ida,Moss,,i@example.edu,3,42.5|Raj,Vale,,r@example.edu,4,-",
        "student_id,Q1,Q2,Total,Grade|001,20,22.5,42.5,A|002,,,,|Average,20,22.5,42.5,",
        "Paper,name,student_id|42.5,Ms Ida MOSS,001|,Vale R.,002",
    ],
)
def test_marks_are_read(text):
    assert parse_marks(read_marks_table(encode_lines(text)), STUDENTS, 50, ["midterm"]).marks == {
        "001": 42.5,
        "002": None,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name,mark|001,Raj Vale,1|002,Ida Moss,2", "line 2: the name 'Raj Vale' does not match the id '001'"),
        ("id,name,mark|001,Al Roe,1", "line 2: the name 'Al Roe' does not match"),
        ("id,Q1,Total,Grade|001,20,42.5,4", "'Total', 'Grade'; choose with --column"),
        ("Student,ID,SIS User ID,Exam (7)|Points Possible,,,20|Ida Moss,51,001,18", "line 2: .* is out of 20"),
    ],
)
def test_doubtful_marks_are_rejected(text, message):
    with pytest.raises(InputError, match=message):
        parse_marks(read_marks_table(encode_lines(text)), STUDENTS, 50)


def test_ignoring_a_column_disables_its_check(course_fixture, grader):
    marks = "id,name,mark\ns1,Al Roe,7"
    arguments = ("import-marks", "dm", "mid", "-", "--out-of", 10)
    assert "choose with --ignore-column" in grader(*arguments, stdin=marks).stderr
    assert "left out name" in grader(*arguments, "--ignore-column", "name", stdin=marks).stderr
    assert read_marks(grader, "mid") == [7, None, None]


def test_sections_are_stored_and_exported(course_fixture, grader):
    grader("roster", "import", "dm", "-", stdin="id,name,Section\ns1,Ida,01\ns2,Raj,B")
    grader("roster", "import", "dm", "-", stdin="id,name\ns1,Ida")
    course_fixture.publish_assignment()

    def export_lines(*options):
        return grader("grades", "dm", "--format", *options).stdout.splitlines()

    assert export_lines("csv")[0] == "student_id,name,hw"
    assert export_lines("csv", "--sections")[:3] == ["student_id,name,section,hw", "s1,Ida,01,", "s2,Raj,B,"]
    assert json.loads("".join(export_lines("json", "--sections")))["students"][1]["section"] == "B"
    client = course_fixture.create_client(course_fixture.instructor)
    assert "s2,Raj,B," in client.get("/courses/dm/staff/exports/grades?sections=yes").text
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    assert export_lines("canvas")[2].split(",")[4] == export_lines("moodle", "--sections")[1].split(",")[3] == "01"


def test_the_marks_page_asks_for_an_ambiguous_column(course_fixture, grader):
    client, file = (
        course_fixture.create_client(course_fixture.instructor),
        (io.BytesIO(b"id,Total,Grade\ns1,42.5,4\nMean,42.5,4"), "m.csv"),
    )
    page = post_staff_form(client, "exports/paper-marks", assignment="mid", out_of="50", file=file)
    assert page.status == 422 and "'Total', 'Grade'; choose in the table" in page.text
    assert "Left out: total or note" in page.text
    page = Page(client.post(page.action, data=page.fields | {"role-1": "mark"}))
    page.fields["role-1"] = "id"
    assert accept_consequences(client, page).status == 422 and not course_fixture.read_rows("overrides")
    page.fields["role-1"] = "mark"
    accept_consequences(client, page)
    assert read_marks(grader, "mid") == [42.5, None, None]


def test_typed_answers_report_other_columns_and_rows(grader):
    answers = "student_id,Seat,centroids1.c1.x\ns1,12,2\nAverage,,2\n"
    result = grader("grade", ROOT / "examples/classroom.json", "-", "--format", "csv", stdin=answers)
    assert [line.split(",")[0] for line in result.stdout.splitlines()] == ["student_id", "s1"]
    assert "are left out: 'Seat'" in result.stderr and "Line 3 is left out" in result.stderr


@pytest.mark.parametrize(("text", "original"), [("3667", "3.667"), ("46092", "11/3")])
def test_a_correct_answer_that_became_an_integer_stops_the_marking(grader, text, original):
    arguments = ("grade", ROOT / "examples/classroom.json", "-", "--format", "csv")
    result = grader(*arguments, stdin=f"student_id,centroids3.c1.x\ns1,{text}\n")
    assert result.exit_code == 1 and f"the correct answer {original} into {text}" in result.stderr
    assert grader(*arguments, stdin=f"student_id,centroids3.c1.x\ns1,{text}.0\n").exit_code == 0
