"""The CSV import of each gradebook."""

import csv
import re
from dataclasses import dataclass, field

CANVAS_HEADER = re.compile(r"Student,ID,(SIS Login ID,|SIS User ID,SIS Login ID,)?Section,.")
CANVAS_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)")
CANVAS_IDS = ("ID", "SIS User ID", "SIS Login ID", "Student")  # in the order that it tries them


class RejectedFileError(Exception):
    """Nothing at all is imported."""


@dataclass
class ImportResult:
    grades: dict = field(default_factory=dict)  # by student and heading; None clears a grade
    points: dict = field(default_factory=dict)  # by heading
    unknown: list = field(default_factory=list)  # rows that match no student


def import_into_canvas(content, students):
    """Import `content`. `students` maps each student to their values for CANVAS_IDS."""
    header, *rows = _parse_rows(content)
    if not CANVAS_HEADER.match(",".join(header)):
        raise RejectedFileError("Invalid header row")
    headings = [heading for heading in header[header.index("Section") + 1 :] if not CANVAS_TOTAL.search(heading)]
    imported = ImportResult()
    for row in rows:
        cells = dict(reversed(list(zip(header, row, strict=True))))  # the first of two equal headings counts
        values = {heading: float(cells[heading].replace(",", ".")) if cells[heading] else None for heading in headings}
        matches = (
            student
            for key in CANVAS_IDS
            for student, ids in students.items()
            if cells.get(key) == ids.get(key, NotImplemented)
        )
        if "Points Possible" in cells["Student"]:
            imported.points = values
        elif student := next(matches, None):
            imported.grades |= {(student, heading): value for heading, value in values.items()}
        else:
            imported.unknown.append(row)
    return imported


def import_into_moodle(content, students, id_heading, maxima):
    """Import the columns in `maxima`, matching the column `id_heading` against the values of `students`."""
    header, *rows = _parse_rows(content)
    if "Last downloaded from this course" in header:
        raise RejectedFileError("the grades may have changed since the file was downloaded")
    imported = ImportResult()
    for row in rows:
        cells = dict(zip(header, row, strict=True))
        matches = [student for student, value in students.items() if value and value == cells[id_heading]]
        if len(matches) != 1:
            raise RejectedFileError(f"no single user is {cells[id_heading]!r}")
        for heading, maximum in maxima.items():
            text = cells[heading]
            if text not in ("", "-") and not (re.fullmatch(r"\d+(\.\d+)?", text) and float(text) <= maximum):
                raise RejectedFileError(f"{text!r} is not a grade from 0 to {maximum}")
            imported.grades[matches[0], heading] = None if text in ("", "-") else float(text)
    return imported


def _parse_rows(content):
    return list(csv.reader(content.decode("utf-8-sig").splitlines(keepends=True)))
