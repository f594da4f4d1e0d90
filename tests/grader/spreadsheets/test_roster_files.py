"""Reading spreadsheets and rosters, with no database."""

import io
import zipfile

import openpyxl
import pytest

from exercises.errors import InputError
from grader.courses.members import check_loopback_url
from grader.spreadsheets.roster_parser import Entry, parse_roster, read_roster_table
from grader.spreadsheets.table import ColumnRole, RowRole, Selection
from grader.spreadsheets.table_io import as_csv, as_xlsx, read_sheet


def parse_names_by_id(content, **options):
    table = read_roster_table(content if isinstance(content, bytes) else content.encode(), **options)
    return {student.code: student.name for student in parse_roster(table)}


def build_workbook(*sheets, id_format="General"):
    document = openpyxl.Workbook()
    for rows in sheets:
        sheet = document.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = id_format
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", ["", "Data mining, section 1\r\n\r\n"])
def test_every_way_of_saving_gives_the_same_students(encoding, separator, title):
    text = title + 'STUDENT_ID|Name\r\n007|José Peña\r\n|\r\n7|"Al O\'Hara, Jr."\r\n64-1|Li Na\r\n'.replace(
        "|", separator
    )
    assert parse_names_by_id(text.encode(encoding)) == {"007": "José Peña", "7": "Al O'Hara, Jr.", "64-1": "Li Na"}


@pytest.mark.parametrize(
    ("encoding", "text", "expected"),
    [
        ("cp874", "ที่,รหัสประจำตัว,ชื่อ,นามสกุล\n1,01,วิชัย,ทองดี\n2,02,มาลี,สุขใจ\n", ["วิชัย ทองดี", "มาลี สุขใจ"]),
        ("cp950", "學號,姓名\n01,張志恒\n02,尤瑪‧達陸\n", ["張志恒", "尤瑪‧達陸"]),
        ("cp950", "學號 Student ID,姓氏,名字\n01,張,家豪\n02,黃,雅婷\n", ["張家豪", "黃雅婷"]),
    ],
)
def test_thai_and_chinese_as_excel_saves_them(encoding, text, expected):
    table = read_roster_table(text.encode(encoding))
    assert (table.encoding, [student.name for student in parse_roster(table)]) == (encoding, expected)


@pytest.mark.parametrize(
    ("id_format", "expected"),
    [("General", "64123"), ("0000000", "0064123"), ("00000\\-0", "06412-3"), ('"B"000', "B64123")],
)
def test_an_id_stored_as_a_number_is_read_as_excel_shows_it(id_format, expected):
    content = build_workbook(
        [["Notes"]], [["Class list"], [], ["ID", "Name"], [64123, "Li Na", "new"]], id_format=id_format
    )
    assert parse_names_by_id(content) == {expected: "Li Na"}


@pytest.mark.parametrize(
    ("text", "expected", "left_out"),
    [
        pytest.param(
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (47)\n,,,,,Manual Posting\n"
            "    Points Possible,,,,,10.00\n"
            '"Doe, Jane",101,S001,jdoe,A,8.50\n"Student, Test",999,,4f2a,A,\n',
            Entry("S001", "Doe, Jane", "", "101", "A"),
            [2, 3, 5],
            id="canvas",
        ),
        pytest.param(
            "LastName,FirstName,ID,SIS Login ID,Section\nDoe,Jane,101,jdoe,A\n",
            Entry("jdoe", "Jane Doe", "", "101", "A"),
            [],
            id="canvas with no student ids",
        ),
        pytest.param(
            "First name,Last name,ID number,Institution,Email address,Course total (Real)\n"
            "Jane,Doe,S001,,j@example.org,-\n",
            Entry("S001", "Jane Doe", "j@example.org"),
            [],
            id="moodle",
        ),
        pytest.param(
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Quiz [Total Pts: 10] |66"\n'
            '"Doe"\t"Jane"\t"jdoe"\t""\t"8"\n',
            Entry("jdoe", "Jane Doe"),
            [],
            id="blackboard with no student ids",
        ),
        pytest.param(
            "Last Name,First Name,Email Address,Quiz\nDate,,,1 Mar\n,,Points,10\nDoe,Jane,j@example.org,8\n",
            Entry("j@example.org", "Jane Doe", "j@example.org"),
            [2, 3],
            id="classroom",
        ),
        pytest.param(
            'ID,DM101\nid,name\n="007",Jane\u00a0Doe\u200b\nid,name\nTotal,1\nPrinted on Monday\n---\n',
            Entry("007", "Jane Doe"),
            [4, 5, 6, 7],
            id="registrar",
        ),
    ],
)
def test_exports_give_their_students_and_account_for_the_other_rows(text, expected, left_out):
    table = read_roster_table(text.encode())
    assert parse_roster(table) == [expected]
    assert [row.line for row in table.rows if row.line > table.header.line and row.role is not RowRole.DATA] == left_out


def test_columns_can_be_named_by_heading_or_number():
    text = "Liste\nNachname;Vorname;Matrikel\nRoth;Eva;007\n"
    by_heading = Selection({ColumnRole.ID: ["matrikel"], ColumnRole.NAME: ["Vorname", "1"]})
    by_number = Selection({ColumnRole.ID: ["1"], ColumnRole.NAME: ["2"]})
    assert parse_names_by_id(text, selection=by_heading) == {"007": "Eva Roth"}
    assert parse_names_by_id("01,Al\n02,Bo\n", selection=by_number) == {
        "01": "Al",
        "02": "Bo",
    }
    assert parse_names_by_id("Name,ID,SIS User ID\nAl,1,007\n") == {"007": "Al"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,A\n\n1,B\n", "line 4: the id '1' is also on line 2"),
        ("name,year\nA,2\n", "no column of student ids was found among 'name', 'year'"),
        ("id,nom\n1,A\n", "no column of names"),
        ("student id,student number,name\n1,2,A\n", "could be in any of"),
        ("id,name,name\n1,A,B\n", "several columns"),
        ("id,name\n1,A\n,B\n", "line 3: 'B' has nothing under 'id'"),
        ("id,name\n1,A\n2,B, Jr.\n", "line 3: a cell in column 3 has no heading"),
        ('id,name\n1,"A\n2,B\n', "line 2: a quotation mark"),
        ("id,name\n6.53E+08,A\n", "line 2: a spreadsheet has turned"),
        ('id,name\n"612,001",A\n', "line 2: a spreadsheet has turned"),
        ("id,name\n#N/A,A\n", "line 2: 'A' has nothing"),
        ("id,name\n12,A\n１２,B\n", "also on line 2"),
        ("id,name\n1," + "A" * 201, "line 2: name: must be 1 to 200"),
        ("id,name\n", "no students"),
        ("id\n" + "1\n" * 21_000, "at most 20000 students"),
        ("1\n" * 100_001, "100000 lines"),
        ("\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "neither CSV nor xlsx"),
        (b"PK\x03\x04 and no more", "damaged"),
        (build_workbook([["id", "name"], [1, "A"]], [["id", "name"], [2, "B"]]), "several sheets"),
    ],
    ids=lambda value: ascii(value[:10]),
)
def test_a_doubtful_file_is_rejected_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        parse_names_by_id(content)


@pytest.mark.parametrize("encoding", ["klingon", "hex", "ascii"])
def test_an_encoding_that_will_not_do_is_rejected(encoding):
    with pytest.raises(InputError, match=encoding):
        read_sheet("é".encode(), encoding)


def test_a_workbook_that_unpacks_to_too_much_is_rejected():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b" " * 31_000_000)
    with pytest.raises(InputError, match="30 MB"):
        read_sheet(file.getvalue())


def test_exported_text_is_inert_and_reads_back_unchanged():
    rows = [["id", "name", "mark"], ["007", "=1+1", -1.5], ["@x", "王, Jr.", 2]]
    expected = [(1, rows[0]), (2, ["007", "=1+1", "-1.5"]), (3, ["@x", "王, Jr.", "2"])]
    assert as_csv(rows).decode() == "\ufeffid,name,mark\r\n007,'=1+1,-1.5\r\n'@x,\"王, Jr.\",2\r\n"
    assert openpyxl.load_workbook(io.BytesIO(as_xlsx(rows, "a/b"))).active["B2"].data_type == "s"
    assert read_sheet(as_csv(rows)).rows == read_sheet(as_xlsx(rows, "")).rows == expected


def test_only_loopback_addresses_draw_a_warning():
    assert all(map(check_loopback_url, ["http://localhost", "http://127.0.0.1:8000", "http://[::1]/x"]))
    assert not any(map(check_loopback_url, ["https://localhost.example.org", "http://192.0.2.1"]))
