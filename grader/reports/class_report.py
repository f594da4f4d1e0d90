"""The scores, first incorrect steps and diagnosed mistakes of a class, read from the stored marks."""

import json
import statistics
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.catalogue import build_layout, get_kind_by_name, load_stored_problem
from exercises.marking.result import SCORE_DECIMALS, WRONG, Result, Verdict
from exercises.presentation.feedback import find_first_wrong_step
from exercises.text import Label, Text
from grader.auth.permissions import Staff
from grader.grades.gradebook import Gradebook, load_gradebook
from grader.progress.exercise_progress import Attempt, ExerciseProgress
from grader.site import Site
from grader.storage.models.core import Assignment, Exercise, IssuedProblem, Mark, Person

AttemptChoice = Literal["first", "counted"]
_INCORRECT_VERDICTS = frozenset((Verdict.WRONG, Verdict.UNREADABLE))


class ReportEntry(NamedTuple):
    """One student's score, and the attempt that it came from."""

    person: Person
    attempt: Attempt | None  # a score set by staff needs none
    score: float


class SheetErrors(NamedTuple):
    """The parts of one sheet's mark that the report uses."""

    first_wrong: str | None
    has_blanks: bool
    mistakes: frozenset[str]

    @staticmethod
    def from_json(record_json: str) -> SheetErrors:
        record = json.loads(record_json)  # see Result.as_record
        return SheetErrors(
            next((cell_id for cell_id, cell_record in record.items() if cell_record[0] in _INCORRECT_VERDICTS), None),
            Verdict.BLANK in [cell_record[0] for cell_record in record.values()],
            frozenset(cell_record[1][0] for cell_record in record.values() if cell_record[1]),
        )


@dataclass
class StudentGroup:
    """The students who share a score band, a first incorrect step or a mistake."""

    id: str
    title: Label
    entries: list[ReportEntry] = field(default_factory=list)
    advice: Label = ""

    def as_json(self) -> dict[str, Any]:
        students = [entry.person.code for entry in self.entries]
        return {"id": self.id, "title": str(self.title), "count": len(students), "students": students}


@dataclass(frozen=True)
class ExerciseReport:
    """The class's results on one exercise."""

    exercise: Exercise
    scores: list[float]
    bands: list[StudentGroup]  # ten per cent wide, followed by full marks
    steps: list[StudentGroup]  # each sheet is in one of these
    mistakes: list[StudentGroup]

    @property
    def sheets(self) -> int:
        """The number of marked sheets in the report."""
        return sum(len(group.entries) for group in self.steps)

    @property
    def mean(self) -> float | None:
        return round(statistics.fmean(self.scores), SCORE_DECIMALS) if self.scores else None

    @property
    def median(self) -> float | None:
        return round(statistics.median(self.scores), SCORE_DECIMALS) if self.scores else None

    @property
    def parts(self) -> dict[str, list[StudentGroup]]:
        """The student groups of each part of the report, by the part's name in JSON and URLs."""
        return {"scores": self.bands, "first_wrong": self.steps, "mistakes": self.mistakes}

    def as_json(self) -> dict[str, Any]:
        identity = {"number": self.exercise.number, "kind": self.exercise.kind, "voided": self.exercise.voided}
        summary = {"scored": len(self.scores), "sheets": self.sheets, "mean": self.mean, "median": self.median}
        return identity | summary | {name: [group.as_json() for group in groups] for name, groups in self.parts.items()}


class ClassReport(NamedTuple):
    """The class's results on the exercises of one assignment."""

    assignment: Assignment
    attempt_choice: AttemptChoice
    students: int
    exercises: list[ExerciseReport]

    def as_json(self) -> dict[str, Any]:
        return {
            "course": self.assignment.course_id,
            "assignment": self.assignment.code,
            "attempt": self.attempt_choice,
            "students": self.students,
            "exercises": [exercise.as_json() for exercise in self.exercises],
        }


def build_class_report(
    site: Site,
    staff: Staff,
    assignment: Assignment,
    attempt_choice: AttemptChoice = "first",
    selected_exercise: Exercise | None = None,
) -> ClassReport:
    """Report on each student's first or counted attempt, for `selected_exercise` or for every exercise.

    First attempts show what students believed before any feedback.
    """
    if not staff.can_view_assignment(assignment):
        staff.require_instructor()
    attempt_choice = "counted" if assignment.rules.mode.is_imported else attempt_choice
    gradebook = load_gradebook(site, staff, assignment=assignment)
    with site.database.open_read_session() as session:
        exercises = [selected_exercise] if selected_exercise else assignment.exercises
        reports = [_build_exercise_report(session, gradebook, exercise, attempt_choice) for exercise in exercises]
    return ClassReport(assignment, attempt_choice, len(gradebook.people), reports)


def _build_exercise_report(
    session: Session, gradebook: Gradebook, exercise: Exercise, attempt_choice: AttemptChoice
) -> ExerciseReport:
    progress_rows = (gradebook.get_progress(person, exercise) for person in gradebook.people)
    entries = [entry for progress in progress_rows if (entry := _build_entry(progress, attempt_choice))]
    sheets = {entry.attempt.id: entry for entry in entries if entry.attempt}
    # Read as text: holding a whole class's records at once takes twice as long, and many are the same.
    query = sa.select(Mark.submission_id, sa.cast(Mark.faults, sa.Text)).where(Mark.submission_id.in_(sheets))
    parse_errors = cache(SheetErrors.from_json)
    errors = {submission_id: parse_errors(record_json) for submission_id, record_json in session.execute(query)}
    marked = [(entry, errors[submission_id]) for submission_id, entry in sheets.items() if submission_id in errors]
    steps, mistakes = _group_by_step(session, marked), _group_by_mistake(exercise, marked)
    return ExerciseReport(exercise, [entry.score for entry in entries], _group_by_score(entries), steps, mistakes)


def _build_entry(progress: ExerciseProgress, attempt_choice: AttemptChoice) -> ReportEntry | None:
    """Return the student's first attempt for credit or counted score, by `attempt_choice`, or None without one."""
    if attempt_choice == "counted":
        score = progress.score
        return None if score is None else ReportEntry(progress.person, progress.counted_attempt, score)
    first = next((attempt for attempt in progress.attempts if attempt.for_credit), None)
    return first and ReportEntry(progress.person, first, first.score)


def _group_by_score(entries: list[ReportEntry]) -> list[StudentGroup]:
    """Group `entries` into ten score bands of equal width, followed by one for full marks."""
    bounds = pairwise(range(0, 101, 10))
    bands = [StudentGroup(str(low), Text("{low}% to under {high}%", low=low, high=high)) for low, high in bounds]
    bands.append(StudentGroup("100", Text("Full marks")))
    for entry in entries:
        bands[min(int(round(entry.score * 10, SCORE_DECIMALS)), 10)].entries.append(entry)
    return bands


def _group_by_step(session: Session, marked_entries: list[tuple[ReportEntry, SheetErrors]]) -> list[StudentGroup]:
    """Group the sheets by their first incorrect step, in sheet order, followed by those with no incorrect cell."""
    unfinished = StudentGroup("unfinished", Text("Nothing wrong, but cells left blank"))
    correct = StudentGroup("none", Text("Nothing wrong"))
    steps: dict[tuple[int, int], StudentGroup] = {}  # by step index, then by insertion order
    group_by_cell: dict[str, StudentGroup] = {}
    for entry, (cell_id, has_blanks, _) in marked_entries:
        if cell_id is None:
            (unfinished if has_blanks else correct).entries.append(entry)
            continue
        if cell_id not in group_by_cell:  # sheets differ, but a few of them have every cell id between them
            assert entry.attempt
            problem = session.get_one(IssuedProblem, entry.attempt.issued_id).problem
            group_by_cell |= _map_cells_to_steps(problem, steps)
        group_by_cell[cell_id].entries.append(entry)
    return [group for group in (*(steps[position] for position in sorted(steps)), unfinished, correct) if group.entries]


def _map_cells_to_steps(problem: dict[str, Any], steps: dict[tuple[int, int], StudentGroup]) -> dict[str, StudentGroup]:
    """Add the steps of `problem` to `steps`, under their names in students' feedback, and return each cell's group."""
    sheet = build_layout(load_stored_problem(problem))
    group_by_title = {group.title: group for group in steps.values()}
    group_by_cell: dict[str, StudentGroup] = {}
    for index, step in enumerate(sheet.steps):
        if step.is_required:
            incorrect_step = find_first_wrong_step(sheet, Result(0, {cell.id: WRONG for cell in step.cells}))
            assert incorrect_step
            if incorrect_step.name not in group_by_title:
                section = next(n for n, section in enumerate(sheet.sections, 1) if step.table in section.tables)
                step_group = StudentGroup(f"{section}-{step.name}", incorrect_step.name)
                group_by_title[incorrect_step.name] = steps[index, len(steps)] = step_group
            group_by_cell |= {cell.id: group_by_title[incorrect_step.name] for cell in step.cells}
    return group_by_cell


def _group_by_mistake(exercise: Exercise, marked_entries: list[tuple[ReportEntry, SheetErrors]]) -> list[StudentGroup]:
    """Group the students by diagnosed mistake, most frequent first. A student counts once for each mistake."""
    kind_mistakes = get_kind_by_name(exercise.kind).mistakes if exercise.kind else ()
    # The variants of one mistake share a title, but not their advice.
    groups = {
        mistake.id: StudentGroup(mistake.id, mistake.title, advice="" if mistake.variant else mistake.advice)
        for mistake in kind_mistakes
    }
    for entry, errors in marked_entries:
        for mistake_id in groups.keys() & errors.mistakes:
            groups[mistake_id].entries.append(entry)
    return sorted((group for group in groups.values() if group.entries), key=lambda group: -len(group.entries))
