"""Publishing, changing and releasing an assignment, and voiding an exercise.

Each change takes a `confirmation`, and raises ConfirmationRequiredError if that does not accept its consequences.
"""

from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import InputError, quote_value
from exercises.text import Text
from grader.assignments import class_comparison, rule_consequences
from grader.assignments.class_comparison import ClassComparison, ExerciseWeight, MarkingScheme, compare_class
from grader.assignments.exercise_matching import Matching
from grader.assignments.exercise_updates import list_started_exercise_ids, match_entries, update_exercises
from grader.assignments.lms_due_times import supersede_lms_due_times
from grader.assignments.revisions import EditBase, check_overwrite, compute_revision
from grader.assignments.timezone_check import check_timezone
from grader.assignments.transactions import open_change, open_preview, schedule_draft_checks, select_sheet_ids
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ConflictError
from grader.courses.queries import find_assignment, get_assignment_by_id, reload_assignment
from grader.problem_sets.set_file import CONTENT_FIELDS, ExerciseEntry, FileReader, ProblemSet, read_set
from grader.progress.consequences import Confirmation, Consequence
from grader.progress.effective_policy import compute_effective_policy
from grader.progress.grade_sync import enqueue_grade_update
from grader.progress.key_exposure import check_key_exposures
from grader.site import Site
from grader.storage.models.core import Assignment, Course, ExamSession, Exercise, IssuedProblem, Person


class PublicationResult(NamedTuple):
    """The stored assignment, and how publishing changed it."""

    assignment: Assignment
    is_new: bool
    started_count: int  # students who keep a problem that they were issued before the change
    was_draft: bool


def get_conventions(course: Course, assignment: Assignment | None) -> dict[str, Any]:
    """Return the conventions that apply to a set: the course's, as they were when `assignment` was published."""
    return assignment.conventions if assignment and not assignment.is_draft else course.conventions


def read_course_set(site: Site, course: Course, data: Any, read_file: FileReader) -> ProblemSet:
    """Validate a set for `publish_set`, with the conventions of the assignment that has its id, if there is one."""
    code = data.get("id") if isinstance(data, dict) else None
    assignment = find_assignment(site, course, code) if isinstance(code, str) else None
    return read_set(data, course.timezone, get_conventions(course, assignment), read_file)


def build_problem_set(assignment: Assignment) -> ProblemSet:
    """Rebuild the problem set from the stored `assignment`, or raise InputError if it holds imported marks."""
    if assignment.rules.mode.is_imported:
        raise InputError(Text("{id} holds imported marks, so it has no set", id=assignment.code))
    entries = [
        ExerciseEntry(id=exercise.code, **{field: getattr(exercise, field) for field in CONTENT_FIELDS})
        for exercise in assignment.exercises
    ]
    return ProblemSet(assignment.code, assignment.title, assignment.rules, entries, assignment.conventions)


def publish_set(
    site: Site,
    staff: Staff,
    problem_set: ProblemSet,
    *,
    is_draft: bool = False,
    edit_base: EditBase | None = None,
    confirmation: Confirmation = False,
) -> PublicationResult:
    """Create the assignment, or change the one that has the id of `problem_set`."""
    course, rules = staff.course, problem_set.rules
    exposures = [] if is_draft else check_key_exposures(site, course, problem_set)
    query = sa.select(Assignment).filter_by(course_id=course.id, code=problem_set.id)
    with open_preview(site, staff) as session:
        stored = session.scalar(query)
        preview = _plan_update(session, stored, problem_set, edit_base)[1] if stored else None
    with open_change(site, staff, confirmation) as (session, consequences):
        consequences += exposures
        assignment = session.scalar(query)
        is_new, was_draft, started_count = assignment is None, bool(assignment and assignment.is_draft), 0
        if not is_draft:
            old_rules = assignment.rules if assignment and not was_draft else None
            consequences += rule_consequences.check_due_time(old_rules, rules, course.timezone, clock.now())
        consequences += check_timezone(session, course, rules)
        if assignment is None:
            assignment = Assignment(course_id=course.id, code=problem_set.id, title=problem_set.title, rules=rules)
            session.add(assignment)
            session.flush()
            update_exercises(session, assignment, problem_set.exercises, Matching({}, []))
        else:
            consequences += _check_status_change(session, assignment, problem_set, is_draft, edit_base)
            if edit_base and edit_base.revision != compute_revision(build_problem_set(assignment)):
                consequences += check_overwrite(build_problem_set(assignment), problem_set, course.timezone)
            matching, comparison = _plan_update(session, assignment, problem_set, edit_base, preview)
            consequences += _update_assignment(session, course, assignment, problem_set, matching)
            consequences += comparison.mark_changes + comparison.lost_opportunities
            started_count = comparison.started_count
        assignment.is_draft, assignment.conventions = is_draft, problem_set.course_conventions or {}
    assignment = get_assignment_by_id(site, course, problem_set.id, include_drafts=True)
    return PublicationResult(assignment, is_new, started_count, was_draft)


def _check_status_change(
    session: Session, assignment: Assignment, problem_set: ProblemSet, is_draft: bool, edit_base: EditBase | None
) -> list[Consequence]:
    """Raise if `problem_set` cannot replace `assignment`, and return a consequence if `is_draft` unpublishes it."""
    code = assignment.code
    if edit_base and not edit_base.revision and not _is_stored(assignment, problem_set, is_draft):
        raise InputError(Text("there is an assignment {id} already", id=quote_value(code)), "id")
    if assignment.rules.mode.is_imported:
        raise ConflictError(Text("{id} holds marks from paper, so choose another id for this set", id=code))
    has_work = bool(list_started_exercise_ids(session, assignment))
    if has_work and problem_set.rules.mode != assignment.rules.mode:
        modes = {"old": assignment.rules.mode, "new": problem_set.rules.mode}
        message = Text("students have begun {id}, so its mode cannot change from {old} to {new}", id=code, **modes)
        raise ConflictError(message)
    if not is_draft or assignment.is_draft:
        return []
    if has_work:
        message = Text("students have begun {id}, so it cannot become a draft; give the draft another id", id=code)
        raise ConflictError(message)
    return [Consequence("unpublished", Text("{id} is published. As a draft, it is hidden from students.", id=code))]


def _is_stored(assignment: Assignment, problem_set: ProblemSet, is_draft: bool) -> bool:
    """Return whether `assignment` already equals `problem_set`, as when a double click posts a form twice."""
    if assignment.rules.mode.is_imported or assignment.is_draft != is_draft:
        return False
    return compute_revision(build_problem_set(assignment)) == compute_revision(problem_set)


def _plan_update(
    session: Session,
    assignment: Assignment,
    problem_set: ProblemSet,
    edit_base: EditBase | None,
    preview: ClassComparison | None = None,
) -> tuple[Matching, ClassComparison]:
    """Match the entries of `problem_set` to the stored exercises, and compare the class under both. Write nothing."""
    is_current = edit_base and edit_base.revision == compute_revision(build_problem_set(assignment))
    source_numbers = edit_base.source_numbers if edit_base and is_current else None
    matching = match_entries(session, assignment, problem_set.exercises, source_numbers)
    weights = [
        ExerciseWeight(exercise.id, entry.marks, exercise.voided)
        if (exercise := matching.exercises.get(number))
        else ExerciseWeight(-number, entry.marks, voided=False)
        for number, entry in enumerate(problem_set.exercises, 1)
    ]
    return matching, compare_class(session, assignment, MarkingScheme(problem_set.rules, weights), preview)


def _update_assignment(
    session: Session, course: Course, assignment: Assignment, problem_set: ProblemSet, matching: Matching
) -> list[Consequence]:
    """Store `problem_set`, and return the consequences that a comparison of the class does not show."""
    old_rules, rules, zone, now = assignment.rules, problem_set.rules, course.timezone, clock.now()
    consequences = []
    if not assignment.is_draft:
        consequences += rule_consequences.check_exam_secrecy(assignment, rules, zone, now)
    consequences += rule_consequences.check_submissions(session, assignment, rules)
    if assignment.released_at and rules.due and rules.due > now:
        assignment.released_at = None
        message = Text(
            "Its results have been released. The exam opens again, and they are hidden until the next release."
        )
        consequences.append(Consequence("release_withdrawn", message))
    _delete_trials(session, assignment, sa.select(Person.id).where(Person.role != "student"))
    consequences += supersede_lms_due_times(session, assignment, rules, zone)
    assignment.title, assignment.rules = problem_set.title, rules
    assignment.needs_regrade |= any(consequence.code == "regrade_needed" for consequence in consequences)
    consequences += update_exercises(session, assignment, problem_set.exercises, matching)
    old_policy, policy = (compute_effective_policy(version, zone, None, None) for version in (old_rules, rules))
    consequences += rule_consequences.check_seen_solutions(session, assignment, old_policy, policy, now)
    schedule_draft_checks(session, assignment)
    enqueue_grade_update(session.connection(), assignment.id)
    return consequences


def publish_draft(
    site: Site, staff: Staff, assignment: Assignment, confirmation: Confirmation = False
) -> PublicationResult:
    """Show a draft to students as it is stored."""
    problem_set = build_problem_set(assignment)
    edit_base = EditBase(compute_revision(problem_set), [exercise.number for exercise in assignment.exercises])
    return publish_set(site, staff, problem_set, edit_base=edit_base, confirmation=confirmation)


def reset_trial(site: Site, person: Person, assignment: Assignment) -> None:
    """Delete the work of the staff member `person` on `assignment`, so that they can try it again."""
    Staff.from_person(person)
    with site.database.open_write_session() as session:
        _delete_trials(session, assignment, [person.id])


def _delete_trials(session: Session, assignment: Assignment, person_ids: sa.Select[int] | list[int]) -> None:
    """Delete the issued problems and exam sessions that the staff in `person_ids` have for `assignment`."""
    sheet_ids = select_sheet_ids(assignment).where(IssuedProblem.person_id.in_(person_ids))
    session.execute(sa.delete(IssuedProblem).where(IssuedProblem.id.in_(sheet_ids)))
    exam_sessions = sa.delete(ExamSession).filter_by(assignment_id=assignment.id)
    session.execute(exam_sessions.where(ExamSession.person_id.in_(person_ids)))


def release_assignment(site: Site, staff: Staff, assignment: Assignment, confirmation: Confirmation = False) -> None:
    """Show the results of an exam or of imported marks. A student sees none until their time has ended."""
    with open_change(site, staff, confirmation) as (session, consequences):
        assignment = reload_assignment(session, assignment)
        if not assignment.rules.mode.requires_release:
            raise ConflictError(Text("release requires mode exam or paper, got {mode}", mode=assignment.rules.mode))
        if assignment.is_draft:
            raise ConflictError(Text("{id} is a draft, so it has no results to release", id=assignment.code))
        if assignment.rules.due and clock.now() < assignment.rules.due:
            time = clock.format_time(assignment.rules.due, staff.course.timezone)
            raise ConflictError(Text("the exam is open until {time}, and cannot be released before then", time=time))
        if assignment.needs_regrade and assignment.has_unreleased_results:
            consequences.append(Consequence("regrade_needed", rule_consequences.REGRADE_NEEDED))
        assignment.released_at = assignment.released_at or clock.now()
        enqueue_grade_update(session.connection(), assignment.id)


def set_voided(site: Site, staff: Staff, exercise: Exercise, voided: bool, confirmation: Confirmation = False) -> None:
    """Take an exercise out of everyone's marks and the total, or put it back. Its work is kept."""

    def compare_schemes(session: Session, preview: ClassComparison | None = None) -> ClassComparison:
        """Compare the class under the stored scheme and under one with `voided` applied to `exercise`."""
        assignment = reload_assignment(session, exercise.assignment)
        rules, weights = class_comparison.get_marking_scheme(assignment)
        weights = [weight._replace(voided=voided) if weight.id == exercise.id else weight for weight in weights]
        return compare_class(session, assignment, MarkingScheme(rules, weights), preview)

    with open_preview(site, staff) as session:
        preview = compare_schemes(session)
    with open_change(site, staff, confirmation) as (session, consequences):
        consequences += compare_schemes(session, preview).lost_opportunities
        session.execute(sa.update(Exercise).filter_by(id=exercise.id).values(voided=voided))
        enqueue_grade_update(session.connection(), exercise.assignment_id)
