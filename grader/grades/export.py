"""The gradebook as a file: for a spreadsheet, for a program, or in the layout that an LMS imports."""

import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from exercises.errors import build_unknown_name_error
from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError
from grader.courses.queries import get_staff_assignment
from grader.grades.gradebook import Gradebook, load_gradebook
from grader.progress.exercise_progress import compute_max_marks
from grader.progress.lms_links import list_graded_assignment_ids
from grader.site import Site
from grader.spreadsheets.table_io import Cell, as_csv, as_xlsx
from grader.storage.models.core import Assignment, Person

FORMATS = ("csv", "xlsx", "json", "canvas", "moodle")
LMS_FORMATS = ("canvas", "moodle")

# Canvas takes a column with such a heading for one of its own totals, and skips it.
_CANVAS_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")


class Export(NamedTuple):
    """The files of one export, with notes for the person who requested it."""

    files: dict[str, bytes]  # by file name
    archive_name: str
    notes: Sequence[Text] = ()

    def build_archive(self) -> bytes:
        """Return the files as a zip archive."""
        buffer = io.BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(name, content)
        return buffer.getvalue()


def load_export_gradebook(
    site: Site, staff: Staff, assignment_code: str | None = None, *, missing_as_zero: bool = False
) -> Gradebook:
    """Load the gradebook of the assignment `assignment_code`, or of every assignment that `staff` may see."""
    assignment = get_staff_assignment(site, staff, assignment_code) if assignment_code else None
    if assignment and assignment.is_draft:
        raise ConflictError(Text("{id} is a draft, so students have no marks for it", id=assignment.code))
    gradebook = load_gradebook(site, staff, assignment=assignment)
    return replace(gradebook, missing_marks=0.0) if missing_as_zero else gradebook


def export_grades(
    site: Site,
    staff: Staff,
    export_format: str,
    assignment_code: str | None = None,
    *,
    missing_as_zero: bool = False,
    missing_as_empty: bool = False,
    include_sections: bool = False,
) -> Export:
    """Return the gradebook in `export_format`.

    An LMS erases a grade whose cell is empty. So unless `missing_as_empty` is set, its formats omit the students who
    have no marks, and have one file for each assignment if a single table would still have an empty cell.
    """
    if export_format not in FORMATS:
        raise build_unknown_name_error(Text("format"), export_format, FORMATS)
    gradebook = load_export_gradebook(site, staff, assignment_code, missing_as_zero=missing_as_zero)
    stem = "-".join(filter(None, (staff.course.id, assignment_code, "grades")))
    if export_format in LMS_FORMATS:
        graded_ids = load_graded_assignment_ids(site, staff)
        assignments, notes = _select_lms_assignments(gradebook, graded_ids, is_named=bool(assignment_code))
        tables = [(assignments, gradebook.people)] if missing_as_empty else _partition_marks(gradebook, assignments)
        if not assignments or not tables:
            reason = Text("There is nothing to export: no student has marks that may go into a file for the LMS.")
            raise ConflictError(" ".join(map(str, [reason, *notes])))
        titles, files = dict(zip(assignments, _build_unique_titles(assignments), strict=True)), {}
        build_rows = _build_canvas_rows if export_format == "canvas" else _build_moodle_rows
        for columns, students in tables:
            table = replace(gradebook, assignments=columns, people=students)
            rows = build_rows(table, [titles[assignment] for assignment in columns])
            if include_sections and export_format == "moodle":
                _insert_sections(rows, students, 3, "Section")
            file_stem = stem if len(tables) == 1 else f"{staff.course.id}-{columns[0].code}-grades"
            files[f"{file_stem}-{export_format}.csv"] = as_csv(rows)
        return Export(files, f"{stem}-{export_format}.zip", notes)
    if export_format == "json":
        data = gradebook.as_json()
        for student, person in zip(data["students"], gradebook.people, strict=True) if include_sections else ():
            student["section"] = person.section
        content = (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode()
    else:
        rows = build_plain_rows(gradebook, include_sections=include_sections)
        content = as_csv(rows) if export_format == "csv" else as_xlsx(rows, staff.course.id)
    return Export({f"{stem}.{export_format}": content}, f"{stem}.zip")


def load_graded_assignment_ids(site: Site, staff: Staff) -> set[int]:
    """Return the ids of the assignments whose marks are sent to the course's LMS."""
    with site.database.open_read_session() as session:
        return list_graded_assignment_ids(session, staff.course.id)


def _select_lms_assignments(
    gradebook: Gradebook, graded_ids: set[int], *, is_named: bool
) -> tuple[list[Assignment], list[Text]]:
    """Return the assignments that may go into an LMS's file, and notes on those that are omitted or linked."""
    assignments, notes = [], []
    for assignment in gradebook.assignments:
        code = assignment.code
        if is_named or not (assignment.has_unreleased_results or assignment.id in graded_ids):
            assignments.append(assignment)
        if assignment.id in graded_ids and is_named:
            note = Text(
                "{id} is sent to the LMS automatically. "
                "Moodle ignores those grades once a file is imported into their column.",
                id=code,
            )
            notes.append(note)
        elif assignment.id in graded_ids:
            notes.append(Text("{id} is sent to the LMS automatically, so it is left out.", id=code))
        elif assignment.has_unreleased_results and not is_named:  # an LMS may show students a mark as soon as it has it
            notes.append(Text("{id} is not released, so it is left out. --assignment {id} exports it.", id=code))
    return assignments, notes


def _partition_marks(
    gradebook: Gradebook, assignments: list[Assignment]
) -> list[tuple[list[Assignment], list[Person]]]:
    """Split the marks into (assignments, students) tables with no empty cell: one, or else one for each assignment."""
    tables = []
    for assignment in assignments:
        if students := [person for person in gradebook.people if gradebook.get_marks(person, assignment) is not None]:
            tables.append(([assignment], students))
    if tables and all(students == tables[0][1] for _, students in tables):
        return [([columns[0] for columns, _ in tables], tables[0][1])]
    return tables


def build_plain_rows(gradebook: Gradebook, *, include_sections: bool = False) -> list[list[Cell]]:
    """Return a heading row, and a row of marks for each student."""
    rows: list[list[Cell]] = [["student_id", "name", *(assignment.code for assignment in gradebook.assignments)]]
    rows += ([person.code, person.name, *_list_marks(gradebook, person)] for person in gradebook.people)
    if include_sections:
        _insert_sections(rows, gradebook.people, 2, "section")
    return rows


def _insert_sections(rows: list[list[Cell]], people: Sequence[Person], index: int, heading: str) -> None:
    """Insert a column with `heading` and the class sections of `people` into `rows` at `index`, in place."""
    for row, cell in zip(rows, [heading, *(person.section for person in people)], strict=True):
        row.insert(index, cell)


def _build_canvas_rows(gradebook: Gradebook, titles: Sequence[str]) -> list[list[Cell]]:
    """Return the rows of Canvas's import format.

    Canvas tries the three ids in order. Without the row of points, a new assignment would have none.
    """
    assignments = gradebook.assignments
    headings = [
        assignment.code if _CANVAS_TOTAL.search(heading) else heading
        for assignment, heading in zip(assignments, titles, strict=True)
    ]
    rows: list[list[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *headings],
        ["    Points Possible", None, None, None, None, *map(compute_max_marks, assignments)],
    ]
    for person in gradebook.people:
        login = person.email or person.code
        rows.append([person.name, person.lms_id, person.code, login, person.section, *_list_marks(gradebook, person)])
    return rows


def _build_moodle_rows(gradebook: Gradebook, titles: Sequence[str]) -> list[list[Cell]]:
    """Return the rows of Moodle's import format. It has no row of points, since a non-student row aborts the import."""
    return [
        ["ID number", "Email address", "Full name", *titles],
        *([person.code, person.email, person.name, *_list_marks(gradebook, person)] for person in gradebook.people),
    ]


def _build_unique_titles(assignments: Sequence[Assignment]) -> list[str]:
    """Return the titles, with the id appended to duplicates: Canvas reads only the first column with a heading."""
    title_counts = Counter(assignment.title for assignment in assignments)
    return [
        assignment.title if title_counts[assignment.title] == 1 else f"{assignment.title} [{assignment.code}]"
        for assignment in assignments
    ]


def _list_marks(gradebook: Gradebook, person: Person) -> list[Cell]:
    return [gradebook.get_marks(person, assignment) for assignment in gradebook.assignments]
