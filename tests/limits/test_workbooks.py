import io
from zipfile import ZipFile

import openpyxl
import pytest

from exercises import InputError
from grader.spreadsheets.table_io import read_sheet
from tests.limits.workbooks import build_workbook, format_text_cell, replace_part
from tests.support.helpers import ROOT


def build_uncalculated_workbook(formula_on_hidden_sheet=False):
    document, file = openpyxl.Workbook(), io.BytesIO()
    document.active.append(["student_id", "mark"])
    document.active.append(["s1", 4 if formula_on_hidden_sheet else "=2+2"])
    document.create_sheet("Workings").append(["=1+1"])
    document["Workings"].sheet_state = "hidden"
    document.save(file)
    return file.getvalue()


def clear_recalculation_flag(content):
    """Return `content` without the flag that requests recalculation on load, as Excel saves it."""
    xml = ZipFile(io.BytesIO(content)).read("xl/workbook.xml").decode()
    return replace_part(content, "xl/workbook.xml", [xml.replace('fullCalcOnLoad="1"', "")])


def build_workbook_with_cell(xml):
    return build_workbook(f"<row>{format_text_cell('a')}{xml}</row>")


@pytest.mark.parametrize(
    "command",
    [("grade", ROOT / "examples/classroom.json"), ("generate", "kmeans", "--data"), ("generate", "kmeans", "--roster")],
)
def test_a_formula_with_no_result_is_not_taken_for_a_blank(grader, tmp_path, command):
    (path := tmp_path / "given.xlsx").write_bytes(build_uncalculated_workbook())
    assert "cell 'B2' of the sheet 'Sheet' has a formula with no result" in grader(*command, path).stderr


@pytest.mark.parametrize(
    "xml", ['<c r="B1"><f>A1</f></c>', '<c r="B1" t="str"><f>A1</f></c>', '<c r="B1"><f>2+2</f><v>0</v></c>']
)
def test_other_ways_to_leave_out_a_result(xml):
    with pytest.raises(InputError, match=r"'B1' .* no result"):
        read_sheet(build_workbook_with_cell(xml))


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        ("<c><f>2+2</f><v>4</v></c>", "4"),
        ("<c><f>2-2</f><v>0</v></c>", "0"),
        ('<c t="str"><f>""</f><v></v></c>', ""),
        ('<c t="str"><f>""</f><v/></c>', ""),
        ("<c/>", ""),
    ],
)
def test_a_stored_result_is_read(xml, text):
    assert read_sheet(clear_recalculation_flag(build_workbook_with_cell(xml))).rows == [(1, ["a", text])]


def test_a_hidden_sheets_formulas_do_not_matter():
    assert read_sheet(build_uncalculated_workbook(formula_on_hidden_sheet=True)).rows[1] == (2, ["s1", "4"])


def test_a_long_ascii_file_is_not_taken_for_thai():
    assert read_sheet("".join(f"s{n},N\n" for n in range(2000)).encode()).encoding is None
