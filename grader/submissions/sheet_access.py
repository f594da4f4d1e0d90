"""Who may open a sheet, and what they may see of it. Pages and the API apply the same checks."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError, NotFoundError, RequestError
from grader.progress import feedback_policy
from grader.progress.exercise_progress import Attempt, ExerciseProgress
from grader.progress.feedback_policy import FeedbackLevel
from grader.site import Site
from grader.storage.models.core import Assignment, Exercise, IssuedProblem, Person
from grader.submissions import drafts, exam_sessions, problem_instances
from grader.submissions.cell_merge import Cells

NOT_THE_OWNER = Text("Only the student whose sheet this is can work on it.")


@dataclass
class SheetViewContext:
    """A sheet's state at the time `now`, and what one viewer may see of it and do with it."""

    issued: IssuedProblem
    progress: ExerciseProgress
    draft: drafts.DraftRecord | None
    now: datetime
    feedback_level: FeedbackLevel
    edit_error: RequestError | None  # why the viewer cannot work on it
    is_owner: bool = True

    @property
    def is_practice(self) -> bool:
        return self.progress.rules.is_practice

    @property
    def has_aids(self) -> bool:
        """Whether checks and hints are available."""
        return self.is_practice and self.is_owner and self.feedback_level is FeedbackLevel.SOLUTION

    def may_offer_forfeit(self, site: Site) -> bool:
        """Return whether a forfeit would be accepted and would reveal the solution. Only the last check queries."""
        is_open_homework = self.progress.rules.mode.reveals_solutions and not self.progress.find_access_error(self.now)
        return (
            is_open_homework
            and self.feedback_level < FeedbackLevel.SOLUTION
            and not (self.issued.shared or self.progress.has_full_marks)
            and not feedback_policy.is_key_withheld(site, self.progress, self.issued, self.now)
        )

    @property
    def attempts(self) -> list[Attempt]:
        """The attempts at this problem."""
        return self.progress.list_problem_attempts(self.issued)

    @cached_property
    def cells(self) -> Cells:
        """The draft's cells. On an open sheet they include its late cells, which the next save stores."""
        if self.draft is None:
            return {}
        return self.draft.cells if self.edit_error else drafts.merge_edits(self.draft)


def build_view_context(
    site: Site, viewer: Person, state: drafts.SheetState, now: datetime, device: str
) -> SheetViewContext:
    """Return what `viewer` may see of a sheet, and record the `device` on which its owner sits an exam."""
    issued, progress, _ = state
    if issued.person_id != viewer.id:
        return SheetViewContext(*state, now, FeedbackLevel.SOLUTION, ForbiddenError(NOT_THE_OWNER), is_owner=False)
    _require_visible(progress, now)
    exam_sessions.record_device(site, progress, device)
    feedback_level = feedback_policy.compute_feedback_level(site, progress, issued, now)
    return SheetViewContext(*state, now, feedback_level, progress.find_access_error(now, issued))


def _require_visible(progress: ExerciseProgress, now: datetime) -> None:
    if error := feedback_policy.find_visibility_error(progress, now):
        raise error


def require_solution_access(site: Site, viewer: Person, view: SheetViewContext) -> None:
    """Raise ForbiddenError unless `viewer` may see the solution of the sheet."""
    if view.feedback_level is not FeedbackLevel.SOLUTION:
        raise exam_sessions.find_exam_closure(site, viewer) or ForbiddenError(Text("The solution is not shown yet."))


def open_exercise(site: Site, student: Person, exercise: Exercise) -> IssuedProblem:
    """Return the student's problem, issued on first use, or raise ForbiddenError if they may not see it now."""
    issued = problem_instances.issue_problem(site, student, exercise)
    _require_visible(problem_instances.load_current_progress(site, student, exercise), clock.now())
    return issued


def get_own_sheet(site: Site, person: Person, issued_id: int, assignment: Assignment | None = None) -> IssuedProblem:
    """Return sheet `issued_id`, which must belong to `person`, and to `assignment` if one is given."""
    issued = problem_instances.get_visible_problem(site, person, issued_id)
    if issued.person_id != person.id:
        raise ForbiddenError(NOT_THE_OWNER)
    if assignment and issued.exercise.assignment_id != assignment.id:
        raise NotFoundError(drafts.NO_SUCH_SHEET)
    return issued
