"""Starting an exam, recording a second device, and closing practice while it runs."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from exercises.number_parser import normalize_text
from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError
from grader.progress.exercise_progress import CLOSED_DURING_EXAM, ExerciseProgress
from grader.progress.lms_links import list_linked_assignment_ids
from grader.progress.queries import is_taking_exam, load_progress
from grader.site import Site
from grader.storage.locks import lock_person
from grader.storage.models.core import Assignment, ExamSession, Person
from grader.storage.models.lti import Member

LAUNCH_REQUIRED = Text("To start this exam, open its own activity in your LMS.")


def start_exam(site: Site, person: Person, exam: Assignment, room_code: str, device: str) -> None:
    """Start the clock of `person` in `exam`. Do nothing if it has already started, or the mode is not timed."""
    if not exam.rules.mode.is_timed:
        return
    now = clock.now()
    exam_session = ExamSession(person_id=person.id, assignment_id=exam.id, started_at=now, device=device)
    with site.database.open_write_session() as session:
        lock_person(session.connection(), person)
        exercise = next((exercise for exercise in exam.exercises if not exercise.voided), exam.exercises[0])
        progress = load_progress(session.connection(), person, exercise)
        if progress.exam_session:
            return
        if error := replace(progress, exam_session=exam_session).find_access_error(now):
            raise error
        if exam.rules.room_code and normalize_text(room_code) != normalize_text(exam.rules.room_code):
            raise ForbiddenError(Text("That is not the code that was announced in the room."))
        session.add(exam_session)


def list_exams_requiring_launch(
    site: Site, person: Person, assignments: Sequence[Assignment], launched_assignment_id: int | None
) -> set[int]:
    """Return the ids of the exams in `assignments` that `person` must first open from their activities in the LMS.

    The LMS may hide an activity, and does not report that. `launched_assignment_id` is that of the LMS session's
    launch, or None for a personal link. That still starts an exam that has a room code, in case the LMS is down.
    """
    exam_ids = {
        exam.id
        for exam in assignments
        if exam.rules.mode.is_timed
        and exam.id != launched_assignment_id
        and not (launched_assignment_id is None and exam.rules.room_code)
    }
    if not exam_ids or person.role != "student":
        return set()
    with site.database.open_read_session() as session:
        is_lms_user = session.scalar(sa.select(Member.person_id).filter_by(person_id=person.id))
        return exam_ids & list_linked_assignment_ids(session, person.course_id) if is_lms_user else set()


def validate_launch(site: Site, person: Person, exam: Assignment, launched_assignment_id: int | None) -> None:
    """Raise ForbiddenError if `person` must open `exam` from its own activity before starting it."""
    if list_exams_requiring_launch(site, person, [exam], launched_assignment_id):
        raise ForbiddenError(LAUNCH_REQUIRED)


def find_exam_closure(site: Site, person: Person) -> ForbiddenError | None:
    """Return the error that closes practice, hints and solutions to `person`, if they are sitting an exam."""
    with site.database.engine.connect() as connection:
        return ForbiddenError(CLOSED_DURING_EXAM) if is_taking_exam(connection, person) else None


def record_device(site: Site, progress: ExerciseProgress, device: str) -> None:
    """Record the first use of a second device in an exam.

    It is reported to the instructor and not rejected, since the first device may have failed.
    """
    exam_session, now = progress.exam_session, clock.now()
    if not exam_session or exam_session.device == device or exam_session.second_device_at:
        return
    if not progress.policy.has_closed(now):
        primary_key = {"person_id": exam_session.person_id, "assignment_id": exam_session.assignment_id}
        with site.database.open_write_connection() as connection:
            connection.execute(sa.update(ExamSession).filter_by(**primary_key).values(second_device_at=now))
