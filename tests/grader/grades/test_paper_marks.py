"""Importing marks that were given on paper."""

import io

import pytest

from exercises.errors import InputError
from grader.courses.lifecycle import set_archived
from grader.spreadsheets.marks_parser import parse_marks, read_marks_table
from grader.spreadsheets.roster_parser import Entry
from grader.spreadsheets.table import ColumnRole, Selection
from grader.spreadsheets.table_io import as_xlsx
from tests.support.confirmations import accept_consequences
from tests.support.pages import Page, get_page

PAGE = "/courses/dm/staff/exports"


def parse_marks_text(text, out_of=50, column=""):
    table = read_marks_table(text.encode(), selection=Selection({ColumnRole.MARK: [column]}))
    return parse_marks(table, [Entry(code, code) for code in ("s1", "s2", "007")], out_of, ["mid"]).marks


@pytest.mark.parametrize(
    "text",
    [
        "student_id,mark\ns1,7.5\ns2,\n",
        "student_id,mark\nｓ１,7.5E+00\ns2,\n",
        "student_id,mark\ns1,7.500\ns2\n",
        "Midterm results\n\nNo.;Student ID;Section;Score (50)\n1;s1;2;7,5\n2;s2;2;\n3;;;\n",
        "รหัสนักศึกษา\tชื่อ\tคะแนน\ns1\tสมชาย\t๗.๕\ns2\tสมหญิง\t\n",
        "學號,成績,備註\ns1,７．５,\ns2,,缺考\n",
        "student_id,name,hw,mid,score\ns1,Al,3,7.5,9\ns2,Bo,4,,9\n",
        "No.,student_id,name,Paper 1\n1,s1,Al,7.5\n2,s2,Bo,\n",
    ],
)
def test_marks_as_people_save_them(text):
    assert parse_marks_text(text) == {"s1": 7.5, "s2": None}


@pytest.mark.parametrize(
    ("text", "error_message"),
    [
        ("student_id,mark\ns1,1\n\ns9,\n", "line 4: there is no student 's9'"),
        ("student_id,mark\n7,1\n", "line 2: '7' may be '007' without its leading zeros"),
        ("student_id,mark\ns1,\ns1,2\n", "line 3: student 's1' is on line 2 too"),
        ("student_id,mark\ns1,1\n,1\n", "line 3: there is a mark with no student id"),
        ("student_id,mark\ns1,50.5\n", "line 2: a mark must be between 0 and 50, got '50.5'"),
        ("student_id,mark\ns1,-1\n", "line 2: a mark must be between 0 and 50, got '-1'"),
        ("student_id,mark\ns1,nan\n", "line 2: 'nan' is not a mark"),
        ("student_id,mark\ns1,40%\n", "line 2: '40%' is not a mark"),
        ("student_id,mark\ns1,4²\n", "line 2: '4²' is not a mark"),
        ("student_id;mark\ns1;1,234\ns2;2\n", "line 2: '1,234' could be read in two ways; write 1234 or 1.2340"),
        ("student_id,mark\ns1,7,5\n", "line 2: a cell in column 3 has no heading"),
        ("student_id,mark\ns1,\n", "there are no marks under 'mark'"),
        (
            "student_id,Q1,Q2\ns1,1,2\n",
            "line 1: it is not clear which column has the marks: 'Q1', 'Q2'; choose with --column",
        ),
        ("student_id,mark,score\ns1,1,2\n", "line 1: it is not clear which column"),
        ("student_id,Section,Paper\ns1,1,B\n", "line 1: it is not clear which column"),
        ("student_id\ns1\n", "line 1: there is no column of marks"),
        ("s1,1\ns2,2\n", "no column is headed student_id"),
    ],
)
def test_what_is_wrong_or_unclear_is_rejected_with_its_line(text, error_message):
    with pytest.raises(InputError) as caught:
        parse_marks_text(text)
    assert str(caught.value).startswith(error_message)


def test_a_point_is_ambiguous_only_where_thousands_are_possible():
    assert parse_marks_text("student_id,mark\ns1,1.125\n") == {"s1": 1.125}
    with pytest.raises(InputError, match="two ways"):
        parse_marks_text("student_id,mark\ns1,1.125\n", out_of=2000)


def test_the_instructor_can_name_the_column():
    assert parse_marks_text("student_id,mark,Q2\ns1,1,2\n", column="q2") == {"s1": 2}
    with pytest.raises(InputError, match="several columns"):
        parse_marks_text("student_id,Q2,Q2\ns1,1,2\n", column="Q2")
    with pytest.raises(InputError, match="no column 'total' among"):
        parse_marks_text("student_id,mark\ns1,1\n", column="total")


def test_importing_again_corrects_marks_and_a_rejection_stores_nothing(course_fixture, grader):
    def run_import(rows, out_of=30, *options, code="mid"):
        return grader("import-marks", "dm", code, "-", "--out-of", out_of, *options, stdin="student_id,mark\n" + rows)

    def read_marks_column():
        return [line.split(",")[2] for line in grader("grades", "dm", "--format", "csv").stdout.splitlines()]

    assert (
        run_import("s1,10\ns9,1\n").stderr == "Error: standard input: line 3: there is no student 's9' in this course\n"
    )
    assert course_fixture.read_rows("assignments") == course_fixture.read_rows("overrides") == []
    assert "2 new, 0 changed, 0 unchanged.\n1 student has no mark." in run_import("s1,10\ns2,0\ns3,\n").stdout
    assert read_marks_column() == ["mid", "10", "0", ""]
    grader("release", "dm", "mid")
    assert "10 of 30 marks" in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text

    assert (
        "1 new, 0 changed, 1 unchanged.\n1 student keeps an earlier mark." in run_import("s1,10\ns2,\ns3,29.5\n").stdout
    )
    assert len(course_fixture.read_rows("overrides")) == 3
    assert "mid is out of 30" in run_import("s1,11\n", out_of=60).stderr
    assert read_marks_column() == ["mid", "10", "0", "29.5"]
    run_import("s1,10\ns2,55\ns3,29.5\n", 60, "--yes")
    assert read_marks_column() == ["mid", "10", "55", "29.5"]

    course_fixture.publish_assignment()
    assert "hw is not work on paper" in run_import("s1,1\n", code="hw").stderr
    for out_of in ("0", "nan", "many", "1e9", "1e-320"):
        assert "from 0.01 to 10000" in run_import("s1,0\n", out_of).stderr


def test_an_instructor_uploads_a_workbook_and_nobody_else_can(course_fixture, grader):
    def upload_workbook(person, mark):
        client = course_fixture.create_client(person)
        content = as_xlsx([["Student ID", "Mark"], ["s1", mark]], "Marks")
        fields = {
            "assignment": "mid",
            "title": "<b>Midterm</b>",
            "out_of": "50",
            "file": (io.BytesIO(content), "m.xlsx"),
        }
        token = get_page(client, "/courses/dm/").fields["csrf_token"]
        return Page(client.post(f"{PAGE}/paper-marks", data=fields | {"csrf_token": token}, follow_redirects=True))

    rejected = upload_workbook(course_fixture.instructor, 51)
    assert (rejected.status, rejected.fields["title"], rejected.fields["out_of"]) == (422, "<b>Midterm</b>", "50")
    assert "m.xlsx: line 2: a mark must be between 0 and 50, got '51'" in rejected.text
    assert upload_workbook(course_fixture.assistant, 1).status == upload_workbook(course_fixture.s1, 50).status == 403
    assert "Import marks" not in get_page(course_fixture.create_client(course_fixture.assistant), PAGE).text

    result = accept_consequences(
        course_fixture.create_client(course_fixture.instructor), upload_workbook(course_fixture.instructor, 42.5)
    )
    assert "1 new" in result.text and "<b>Midterm</b>" in result.text
    set_archived(course_fixture.site, course_fixture.staff, True)
    assert upload_workbook(course_fixture.instructor, 1).status == 403
    assert "archived" in grader("import-marks", "dm", "mid", "-", "--out-of", 50, stdin="id,mark\ns1,1").stderr
    assert course_fixture.get_score(course_fixture.s1, "mid") == 0.85
