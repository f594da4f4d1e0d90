"""Each student's marks for each assignment. Pages, the API and every export read this."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from exercises.notation import format_decimal
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses.queries import list_assignments, list_members
from grader.progress.exercise_progress import MARK_DECIMAL_PLACES, ExerciseProgress, compute_marks, compute_max_marks
from grader.progress.feedback_policy import is_score_visible
from grader.progress.queries import ProgressIndex
from grader.site import Site
from grader.storage.models.core import Assignment, Course, Exercise, Person
from grader.submissions.auto_submit import submit_overdue_drafts


@dataclass(frozen=True)
class Gradebook:
    """The progress and marks of `people` on `assignments`."""

    course: Course
    assignments: list[Assignment]
    people: list[Person]
    progress_index: ProgressIndex
    missing_marks: float | None = None  # for a student with no submission

    def get_progress(self, person: Person, exercise: Exercise) -> ExerciseProgress:
        """Return the progress of `person` on `exercise`."""
        return self.progress_index.get_progress(person, exercise)

    def get_marks(self, person: Person, assignment: Assignment) -> float | None:
        """Return the marks of `person` for `assignment`, or `missing_marks` if they have none."""
        return self._compute_marks(assignment, self._list_scores(person, assignment))

    def _list_scores(self, person: Person, assignment: Assignment) -> list[float | None]:
        """Return the score of `person` on each exercise of `assignment`, as a fraction or None."""
        return [self.progress_index.get_progress(person, exercise).score for exercise in assignment.exercises]

    def _compute_marks(self, assignment: Assignment, scores: list[float | None]) -> float | None:
        marks = compute_marks(assignment.exercises, scores)
        return self.missing_marks if marks is None else marks

    def as_json(self) -> dict[str, Any]:
        return {
            "course": self.course.id,
            "assignments": [
                {
                    "id": assignment.code,
                    "title": assignment.title,
                    "mode": assignment.rules.mode,
                    "marks": compute_max_marks(assignment),
                    "released": not assignment.has_unreleased_results,
                }
                for assignment in self.assignments
            ],
            "students": list(map(self._serialize_student, self.people)),
        }

    def _serialize_student(self, person: Person) -> dict[str, Any]:
        marks, scores = {}, {}
        for assignment in self.assignments:
            code = assignment.code
            scores[code] = self._list_scores(person, assignment)
            marks[code] = self._compute_marks(assignment, scores[code])
        return {"student_id": person.code, "name": person.name, "marks": marks, "scores": scores}


def load_gradebook(
    site: Site, staff: Staff, *, assignment: Assignment | None = None, student: Person | None = None
) -> Gradebook:
    """Load the gradebook of the active students, or only `student`, submitting overdue drafts first.

    It has the published assignments, or only `assignment`, without any that `staff` may not view.
    """
    assignments = [assignment] if assignment else list_assignments(site, staff.course)
    return _build_gradebook(site, staff.course, list(filter(staff.can_view_assignment, assignments)), student)


def load_personal_gradebook(site: Site, person: Person) -> Gradebook:
    """Load the gradebook of `person` alone. Callers must check `are_marks_visible` before they show any marks."""
    assignments = list_assignments(site, person.course, include_drafts=person.role != "student")
    if person.role != "student":
        assignments = list(filter(Staff.from_person(person).can_view_assignment, assignments))
    return _build_gradebook(site, person.course, assignments, person)


def are_marks_visible(gradebook: Gradebook, person: Person, assignment: Assignment) -> bool:
    """Return whether `person` may see their marks for `assignment` now."""
    return is_score_visible(gradebook.get_progress(person, assignment.exercises[0]), clock.now())


def _build_gradebook(site: Site, course: Course, assignments: list[Assignment], person: Person | None) -> Gradebook:
    """Submit overdue drafts, and load the gradebook of `person`, or of all active students if that is None."""
    submit_overdue_drafts(site, person, course_id=course.id)
    people = [person] if person else list_members(site, course, "student")
    exercises = [exercise for assignment in assignments for exercise in assignment.exercises]
    with site.database.open_read_session() as session:
        return Gradebook(course, assignments, people, ProgressIndex(session, exercises, *filter(None, [person])))


@lru_cache(maxsize=4096)
def format_marks_cell(marks: float | None) -> str:
    """Format `marks` for a table cell. None gives an empty string."""
    return "" if marks is None else format_decimal(marks, MARK_DECIMAL_PLACES)
