"""Merging two people who are one student, with all their work."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased

from exercises.errors import quote_value
from exercises.text import Text
from grader.assignments.transactions import schedule_draft_checks
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError, NotFoundError
from grader.lti.members import HAS_WORK, lock_context
from grader.progress.class_snapshot import format_marks, format_student
from grader.progress.consequences import Confirmation, Consequence, require_confirmation
from grader.progress.grade_sync import enqueue_grade_update, republish_grades
from grader.progress.queries import ProgressIndex
from grader.site import Site
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import (
    Assignment,
    Course,
    ExamSession,
    Exercise,
    Extension,
    Grade,
    IssuedProblem,
    Override,
    Person,
    Submission,
)
from grader.storage.models.drafts import Draft
from grader.storage.models.lti import Context, Member
from grader.storage.models.lti_outbox import Delivery
from grader.submissions.auto_submit import submit_overdue_drafts


def list_duplicates(site: Site, staff: Staff) -> list[tuple[Person, Person]]:
    """Return each student for whom the LMS asserts another student's id, with that other student."""
    holder = aliased(Person)
    has_id = (holder.course_id == Person.course_id) & (sa.func.lower(holder.code) == sa.func.lower(Member.asserted_id))
    query = sa.select(Person, holder).join_from(Person, Member).join(holder, has_id & (holder.role == "student"))
    query = query.where(Person.course_id == staff.course.id, Person.id != holder.id, ~Person.is_test)
    with site.database.open_read_session() as session:
        return [(source, target) for source, target in session.execute(query.order_by(holder.code, Person.id))]


def merge_students(site: Site, staff: Staff, source: Person, target: Person, confirmation: Confirmation) -> Text:
    """Move the work and LMS account of `source` to `target`, and delete `source`. It always needs confirmation."""
    staff.require_write_access()
    if source.id == target.id:
        raise ConflictError(Text("a merge needs two different students, got {id} twice", id=quote_value(source.code)))
    submit_overdue_drafts(site, course_id=staff.course.id)
    with site.database.open_write_session() as session:
        lock_courses(session, [staff.course.id])
        source, target = (_reload_student(session, staff, student) for student in (source, target))
        labels = {"source": format_student(source), "target": format_student(target)}
        summary = Text(
            "{target} gets all the work, marks and extensions of {source}, who is deleted with their link. "
            "This cannot be undone.",
            **labels,
        )
        consequences = [Consequence("merged", summary), *_describe_accounts(session, source, target)]
        query = sa.select(Exercise).join(Assignment).filter_by(course_id=staff.course.id).order_by(Exercise.id)
        exercises = session.scalars(query).all()
        old_scores = [_list_scores(session, exercises, student) for student in (source, target)]
        merge_people(session, source, target)
        consequences += _describe_scores(exercises, *old_scores, _list_scores(session, exercises, target))
        require_confirmation(consequences, confirmation)
    return Text("{source} was merged into {target}.", **labels)


def lock_courses(session: Session, course_ids: Sequence[str]) -> None:
    """Exclude launches, syncs, staff changes and grade updates in these courses until the transaction ends."""
    context_ids = sa.select(Context.id).where(Context.course_id.in_(course_ids)).order_by(Context.id)
    for context_id in session.scalars(context_ids).all():
        lock_context(session, context_id)
    courses = sa.select(Course.id).where(Course.id.in_(course_ids)).order_by(Course.id)
    session.execute(courses.with_for_update(key_share=True))
    acquire_advisory_lock(session, "grades")
    acquire_advisory_lock(session, "outbox")


def merge_people(session: Session, source: Person, target: Person) -> None:
    """Move every row of `source` to `target`, and delete `source`. Call `lock_courses` first."""
    session.execute(sa.select(Person.id).where(Person.id.in_([source.id, target.id])).with_for_update())
    has_new_account = _move_account(session, source, target)
    if has_work := session.scalar(sa.select(HAS_WORK).select_from(Person).where(Person.id == source.id)):
        _move_work(session, source, target)
    if has_work or has_new_account:
        republish_grades(session, target)
    for field in ("email", "section", "lms_id", "language", "lms_language"):
        setattr(target, field, getattr(target, field) or getattr(source, field))
    if target.name == target.code and source.name != source.code:
        target.name = source.name
    session.execute(sa.delete(Person).filter_by(id=source.id))


def _reload_student(session: Session, staff: Staff, student: Person) -> Person:
    query = sa.select(Person).filter_by(id=student.id, course_id=staff.course.id, role="student")
    if not (current := session.scalar(query.with_for_update(of=Person))):
        raise NotFoundError(Text("there is no student {id} in this course", id=quote_value(student.code)))
    if current.is_test:
        raise ConflictError(Text("{id} is a test student, and cannot be merged", id=quote_value(student.code)))
    return current


def _select_account(source: Member | None, target: Member | None) -> Member | None:
    """Return the LMS account to keep: that of `source`, unless only `target`'s is still in the LMS's course."""
    return target if not source or (target and source.dropped and not target.dropped) else source


def _describe_accounts(session: Session, source: Person, target: Person) -> list[Consequence]:
    """Return the consequence that names the LMS account that `target` keeps, if either person has one."""
    accounts = [session.get(Member, person.id) for person in (source, target)]
    if not (account := _select_account(*accounts)):
        return []
    labels = {"owner": format_student(account.person), "target": format_student(target)}
    if all(accounts):
        message = Text("Both have an LMS account. Only that of {owner} opens {target} and gets the grades.", **labels)
    else:
        message = Text("The LMS account of {owner} opens {target} and gets the grades.", **labels)
    return [Consequence("lms_account", message, [account.person.email] if account.person.email else [])]


def _move_account(session: Session, source: Person, target: Person) -> bool:
    """Give `target` the selected LMS account, and return whether that replaces another user's."""
    account, old_account = (session.get(Member, person.id) for person in (source, target))
    if not account or _select_account(account, old_account) is old_account:
        return False
    is_replacement = bool(old_account and old_account.subject != account.subject)
    if is_replacement:
        target.link_number += 1  # ends the sessions of the replaced account
    if old_account and old_account.dropped:
        target.withdrawn_at = source.withdrawn_at
    elif target.withdrawn_at or source.withdrawn_at:
        # The next sync keeps a manual withdrawal of `target`, and withdraws it if the account has left the LMS.
        account.dropped = False
    account.is_approved |= bool(old_account and old_account.is_approved)
    session.execute(sa.delete(Member).filter_by(person_id=target.id))
    _reassign_rows(session, Member, source, target)
    return is_replacement


def _move_work(session: Session, source: Person, target: Person) -> None:
    """Move the sheets, overrides, extensions, exam sessions, grades and deliveries of `source` to `target`."""
    _merge_sheets(session, source, target)
    _merge_overrides(session, source, target)
    for extension, other in _list_conflicts(session, Extension, "assignment_id", source, target):
        for column in Extension.__table__.columns:
            values = [value for row in (extension, other) if (value := getattr(row, column.key)) is not None]
            if values and not column.primary_key:
                setattr(other, column.key, max(values))
        session.delete(extension)
    for exam_sessions in _list_conflicts(session, ExamSession, "assignment_id", source, target):
        first, second = sorted(exam_sessions, key=lambda exam_session: exam_session.started_at)
        first.second_device_at = first.second_device_at or second.second_device_at
        session.delete(second)
    for grade, _ in _list_conflicts(session, Grade, "assignment_id", source, target):
        session.delete(grade)
    for deliveries in _list_conflicts(session, Delivery, "link_id", source, target):
        session.delete(min(deliveries, key=lambda delivery: delivery.tried_at is not None))
    for model in (Extension, ExamSession, Grade, Delivery):
        _reassign_rows(session, model, source, target)
    for assignment in session.scalars(sa.select(Assignment).filter_by(course_id=target.course_id)).all():
        enqueue_grade_update(session.connection(), assignment.id, target.id)
        schedule_draft_checks(session, assignment, target)


def _merge_sheets(session: Session, source: Person, target: Person) -> None:
    """Move the problems and attempts of `source` to `target`, renumbered as one sequence for each exercise."""
    person_ids = [source.id, target.id]
    has_draft = sa.exists().where(Draft.issued_id == IssuedProblem.id)
    is_used = has_draft | sa.exists().where(Submission.issued_id == IssuedProblem.id)
    # The last variant is the one that opens, so a problem that was only looked at goes first.
    sheets = sa.select(IssuedProblem).where(IssuedProblem.person_id.in_(person_ids)).order_by(is_used, IssuedProblem.id)
    attempts = sa.select(Submission).where(Submission.person_id.in_(person_ids)).order_by(Submission.id)
    shared = sa.intersect(*(sa.select(IssuedProblem.exercise_id).filter_by(person_id=id_) for id_ in person_ids))
    for exercise_id in session.scalars(shared).all():
        problems = session.scalars(sheets.filter_by(exercise_id=exercise_id)).all()
        submissions = session.scalars(attempts.filter_by(exercise_id=exercise_id)).all()
        for problem in problems:
            problem.hinted_cells = problem.hinted_cells and _renumber_hints(problem, submissions)
        target_keys = {submission.key for submission in submissions if submission.person_id == target.id}
        for submission in submissions:
            if submission.person_id == source.id and submission.key in target_keys:
                submission.key += f"/{source.id}"
        for sign in (-1, 1):  # negative first: unique constraints are checked row by row
            for number, problem in enumerate(problems, 1):
                problem.variant = sign * number
            for number, submission in enumerate(submissions, 1):
                submission.attempt = sign * number
            session.flush()
    for model in (IssuedProblem, Submission):
        _reassign_rows(session, model, source, target)


def _renumber_hints(problem: IssuedProblem, submissions: Sequence[Submission]) -> dict[str, int]:
    """Return `problem.hinted_cells` with the attempt numbers of the merged `submissions`."""
    numbers = {row.attempt: number for number, row in enumerate(submissions, 1) if row.person_id == problem.person_id}
    return {cell: numbers.get(attempt, len(submissions) + 1) for cell, attempt in (problem.hinted_cells or {}).items()}


def _merge_overrides(session: Session, source: Person, target: Person) -> None:
    """Move the overrides. One person's later undo must not cancel the override that holds for the other."""
    query = sa.select(Override).where(Override.person_id.in_([source.id, target.id])).order_by(Override.id)
    overrides = session.scalars(query).all()
    latest = {override.exercise_id: override for override in overrides}
    for override in {(row.exercise_id, row.person_id): row for row in overrides}.values():
        if override.score is not None and latest[override.exercise_id].score is None:
            session.delete(override)  # and insert it again, since the highest id holds
            fields = [column.key for column in Override.__table__.columns if not column.primary_key]
            session.add(Override(**{field: getattr(override, field) for field in fields}))
    _reassign_rows(session, Override, source, target)


def _list_conflicts(session: Session, model: Any, key: str, source: Person, target: Person) -> list[tuple[Any, Any]]:
    """Return the pairs of `source`'s and `target`'s rows of `model` that have the same value in the column `key`."""
    other = aliased(model)
    query = sa.select(model, other).join(other, getattr(model, key) == getattr(other, key))
    return list(map(tuple, session.execute(query.where(model.person_id == source.id, other.person_id == target.id))))


def _reassign_rows(session: Session, model: Any, source: Person, target: Person) -> None:
    session.flush()
    session.execute(model.__table__.update().filter_by(person_id=source.id).values(person_id=target.id))
    for row in [row for row in session if isinstance(row, model)]:
        session.expunge(row)  # its primary key may have changed


def _list_scores(session: Session, exercises: Sequence[Exercise], student: Person) -> list[float | None]:
    progress = ProgressIndex(session, exercises, student)
    return [progress.get_progress(student, exercise).score for exercise in exercises]


def _describe_scores(exercises: Sequence[Exercise], *scores: Sequence[float | None]) -> list[Consequence]:
    """List the exercises in which both had a score. `scores` are those of the source, the target and the result."""
    details = []
    for exercise, *exercise_scores in zip(exercises, *scores, strict=True):
        if None not in exercise_scores[:2]:
            source, target, merged = (format_marks(score and score * exercise.marks) for score in exercise_scores)
            details.append(f"{exercise.assignment.code} #{exercise.number}: {source}, {target} → {merged}")
    message = Text("Both have marks in these exercises. The assignment's rules choose among all their attempts:")
    return [Consequence("both_marked", message, details)] if details else []
