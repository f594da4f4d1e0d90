"""Workbooks that contain custom XML."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from grader.spreadsheets.table_io import as_xlsx

SHEET = "xl/worksheets/sheet1.xml"
SPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def replace_part(content, path, pieces):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:
        for name in set(old.namelist()) - {path}:
            new.writestr(name, old.read(name))
        with new.open(path, "w") as part:
            for piece in pieces:
                part.write(piece.encode())
    return file.getvalue()


def build_workbook(rows, before="", size=""):
    xml = f"{before}<worksheet {SPACE}>{size}<sheetData>{rows}</sheetData></worksheet>"
    return replace_part(as_xlsx([["a"]], "Marks"), SHEET, [xml])


def format_text_cell(text):
    return f'<c t="inlineStr"><is><t>{text}</t></is></c>'
