"""Importing the marks of work that was done on paper, and undoing an import."""

from math import isclose
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import InputError, quote_value
from exercises.text import Label, Plural, Text
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError
from grader.common.validators import validate_id, validate_line
from grader.courses.members import open_course_transaction
from grader.courses.queries import list_members, reload_assignment
from grader.grades.audit_messages import IMPORT_UNDONE, MARKED_ON_PAPER, translate_author, translate_reason
from grader.grades.overrides import build_override, list_overrides, rescale_overrides
from grader.problem_sets.assignment_policy import AssignmentPolicy, Mode
from grader.problem_sets.set_file import MIN_MARKS
from grader.progress import class_snapshot
from grader.progress.class_snapshot import format_mark_change, format_marks, format_student, take_snapshot
from grader.progress.consequences import (
    Confirmation,
    Consequence,
    compute_confirmation,
    compute_digest,
    require_confirmation,
)
from grader.progress.grade_sync import enqueue_grade_update
from grader.site import Site
from grader.spreadsheets.marks_parser import parse_marks
from grader.spreadsheets.roster_parser import Entry
from grader.spreadsheets.table import Table
from grader.storage.models.core import Assignment, Course, Exercise, MarkImport, Override, Person

MAX_OUT_OF = 10_000


class PaperAssignment(NamedTuple):
    """The assignment that imported marks belong to."""

    code: str
    out_of: float
    title: str  # "" keeps the stored title


class ImportResult(NamedTuple):
    """What an import did, or would do in a dry run."""

    paper: PaperAssignment
    column: str
    is_new: bool
    is_released: bool
    new_marks: list[str]
    changed_count: int
    unchanged_count: int
    retained_count: int  # earlier marks of students who have none in this file
    missing_count: int
    consequences: list[Consequence]

    @property
    def digest(self) -> str:
        """The confirmation that accepts exactly this result."""
        return compute_digest([*self[:-1], compute_confirmation(self.consequences)])

    def list_changes(self) -> list[Consequence]:
        """Return the consequences, followed by the new marks, which need no confirmation."""
        message = Plural("{n} student gets a mark.", "{n} students get a mark.", len(self.new_marks))
        return [*self.consequences, *([Consequence("marks_added", message, self.new_marks)] if self.new_marks else [])]

    def format_summary(self) -> list[Text]:
        """Return the lines that report this result to the instructor."""
        counts = Text(
            "Marks read from the column {column}: {new} new, {changed} changed, {unchanged} unchanged.",
            column=quote_value(self.column),
            new=len(self.new_marks),
            changed=self.changed_count,
            unchanged=self.unchanged_count,
        )
        retained = Plural(
            "{n} student keeps an earlier mark.", "{n} students keep an earlier mark.", self.retained_count
        )
        missing = Plural("{n} student has no mark.", "{n} students have no mark.", self.missing_count)
        lines = [counts, *(note for note in (retained, missing) if note.n)]
        if self.is_new:
            lines.append(Text("{id} is a new assignment.", id=self.paper.code))
        if self.is_released:
            return [*lines, Text("{id} has been released, so students see changes at once.", id=self.paper.code)]
        return [*lines, Text("Students see no marks until you release {id}.", id=self.paper.code)]


def parse_paper_assignment(code: str, out_of: str, title: str = "") -> PaperAssignment:
    """Validate the id, maximum marks and title of a paper assignment, or raise InputError."""
    try:
        max_marks = float(out_of)
    except ValueError:
        max_marks = 0
    if not MIN_MARKS <= max_marks <= MAX_OUT_OF:
        values = {"minimum": MIN_MARKS, "maximum": MAX_OUT_OF, "value": quote_value(out_of)}
        message = Text("the most marks possible must be a number from {minimum} to {maximum}, not {value}", **values)
        raise InputError(message)
    return PaperAssignment(validate_id(code), max_marks, validate_line(title, "title") if title.strip() else "")


def import_marks(
    site: Site,
    staff: Staff,
    paper: PaperAssignment,
    table: Table,
    *,
    dry_run: bool = False,
    confirmation: Confirmation = False,
) -> tuple[ImportResult, bool]:
    """Import the marks in `table` into the assignment `paper`, and return the result and whether it was stored.

    A `confirmation` that is a string other than the result's digest makes this a dry run.
    An InputError is about the file.
    """
    staff.require_write_access()
    students = list_members(site, staff.course, "student", include_inactive=True)
    roster = [Entry(student.code, student.name, student.email) for student in students]
    marks_file = parse_marks(table, roster, paper.out_of, list(filter(None, (paper.code, paper.title))))
    student_marks = {student: marks_file.marks.get(student.code) for student in students}
    with open_course_transaction(site, staff) as session:
        result = _store_marks(session, staff, paper, student_marks, marks_file.column)
        if dry_run or (isinstance(confirmation, str) and confirmation != result.digest):
            session.rollback()
            return result, False
        require_confirmation(result.consequences, bool(confirmation))
    return result, True


def _store_marks(
    session: Session, staff: Staff, paper: PaperAssignment, student_marks: dict[Person, float | None], column: str
) -> ImportResult:
    """Store changed `student_marks` as overrides, with a record for `undo_import`. `column` is their source heading."""
    assignment, is_new = _get_or_create_assignment(session, staff.course, paper)
    [exercise] = assignment.exercises
    last_number = session.scalar(sa.select(sa.func.max(MarkImport.number)).filter_by(assignment_id=assignment.id))
    record = MarkImport(assignment_id=assignment.id, number=(last_number or 0) + 1)
    record.previous_title, record.previous_out_of = assignment.title, exercise.marks
    current = {id_: last for id_, (*_, last) in list_overrides(session, exercise).items() if last.marks is not None}
    consequences = _set_max_marks(session, exercise, paper.out_of)
    assignment.title = paper.title or assignment.title
    new_marks, changes, unchanged_count, retained_count, missing_count = [], [], 0, 0, 0
    for student, marks in student_marks.items():
        previous = current.get(student.id)
        if marks is None:
            retained_count += previous is not None
            missing_count += previous is None and not student.withdrawn_at
        elif previous and isclose(previous.marks or 0, marks):
            unchanged_count += 1
        else:
            session.add(build_override(staff, student.id, exercise, marks, MARKED_ON_PAPER.template, record.number))
            if previous:
                changes.append(_describe_replacement(student, previous, marks))
            else:
                new_marks.append(f"{format_student(student)}: {format_marks(marks)}")
    if new_marks or changes or (record.previous_title, record.previous_out_of) != (assignment.title, exercise.marks):
        session.add(record)
    enqueue_grade_update(session.connection(), assignment.id)
    consequences += class_snapshot.describe_mark_changes(changes)
    counts = (len(changes), unchanged_count, retained_count, missing_count)
    return ImportResult(paper, column, is_new, not assignment.has_unreleased_results, new_marks, *counts, consequences)


def _describe_replacement(student: Person, previous: Override, marks: float) -> Label:
    change = format_mark_change(format_student(student), previous.marks, marks)
    if previous.reason == MARKED_ON_PAPER.template:
        return change
    name, reason = translate_author(previous.made_by), translate_reason(previous.reason)
    return Text("{change}, replacing the mark set by {name}: {reason}", change=change, name=name, reason=reason)


def _set_max_marks(session: Session, exercise: Exercise, max_marks: float) -> list[Consequence]:
    """Set `exercise.marks` to `max_marks`, recompute its overrides' scores, and return the consequences."""
    if max_marks == exercise.marks:
        return []
    message = Text(
        "{id} is out of {old}, and would be out of {new}. Marks are not scaled, and none can be above {new}.",
        id=exercise.assignment.code,
        old=format_marks(exercise.marks),
        new=format_marks(max_marks),
    )
    details = rescale_overrides(session, exercise, max_marks)
    exercise.marks = max_marks
    return [Consequence("total_changes", message, details)] if details else []


def _get_or_create_assignment(session: Session, course: Course, paper: PaperAssignment) -> tuple[Assignment, bool]:
    """Return the assignment for `paper` and whether it is new, or raise ConflictError if it has another mode."""
    if assignment := session.scalar(sa.select(Assignment).filter_by(course_id=course.id, code=paper.code)):
        if not assignment.rules.mode.is_imported:
            raise ConflictError(Text("{id} is not work on paper, so choose another id for these marks.", id=paper.code))
        return assignment, False
    title = paper.title or paper.code
    assignment = Assignment(course_id=course.id, code=paper.code, title=title, rules=AssignmentPolicy(mode=Mode.PAPER))
    assignment.exercises.append(Exercise(number=1, marks=paper.out_of))
    session.add(assignment)
    session.flush()
    return assignment, True


def has_undoable_import(site: Site, assignment: Assignment) -> bool:
    """Return whether `assignment` has an import that has not been undone."""
    with site.database.open_read_session() as session:
        return _find_last_import(session, assignment) is not None


def undo_import(site: Site, staff: Staff, assignment: Assignment, confirmation: Confirmation = False) -> Text:
    """Restore what the latest import that is not undone replaced. Marks set by hand since then stay."""
    staff.require_write_access()
    with open_course_transaction(site, staff) as session:
        assignment = reload_assignment(session, assignment)
        record = _find_last_import(session, assignment)
        if record is None:
            raise ConflictError(Text("{id} has no import to undo", id=assignment.code))
        [exercise] = assignment.exercises
        before = take_snapshot(session, assignment)
        consequences = _set_max_marks(session, exercise, record.previous_out_of)
        assignment.title, record.is_undone = record.previous_title, True
        for person_id, history in list_overrides(session, exercise).items():
            import_numbers = [override.import_number for override in history]
            if import_numbers[-1] != record.number:
                continue
            if index := import_numbers.index(record.number):
                previous = history[index - 1]
                restored = (previous.marks, previous.reason, previous.import_number)
            else:
                restored = (None, IMPORT_UNDONE.template, None)
            session.add(build_override(staff, person_id, exercise, *restored))
        session.flush()
        consequences += class_snapshot.list_mark_changes(before, take_snapshot(session, assignment))
        require_confirmation(consequences, confirmation)
        enqueue_grade_update(session.connection(), assignment.id)
    return Text("The last import into {id} is undone.", id=assignment.code)


def _find_last_import(session: Session, assignment: Assignment) -> MarkImport | None:
    """Return the latest import into `assignment` that has not been undone, or None."""
    query = sa.select(MarkImport).filter_by(assignment_id=assignment.id, is_undone=False)
    return session.scalar(query.order_by(MarkImport.number.desc()).limit(1))
