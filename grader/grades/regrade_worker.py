"""Marking stored submissions again. It also runs in worker processes, so it imports no database library."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json

from exercises.catalogue import load_stored_problem
from exercises.marking.grading import mark_sheet
from exercises.marking.result import list_hinted_cell_ids
from exercises.presentation.hints import apply_hint_cost


class StoredSubmission(NamedTuple):
    """A submission and its mark. The last three fields are JSON text, which the worker process parses."""

    submission_id: int
    score: float
    faults: str
    answers: str
    problem: str


class MarkDifference(NamedTuple):
    """The stored and the recomputed mark of one submission."""

    submission_id: int
    old_score: float
    old_faults: dict[str, Any]
    new_score: float
    new_faults: dict[str, Any]


def find_mark_differences(follow_through: float, submissions: Sequence[StoredSubmission]) -> list[MarkDifference]:
    """Mark `submissions` again, and return those whose score or verdicts differ from the stored ones."""
    differences = []
    for submission in submissions:
        old_faults = from_json(submission.faults)
        problem = load_stored_problem(from_json(submission.problem))
        marked = mark_sheet(problem, from_json(submission.answers), follow_through)
        result = apply_hint_cost(marked.solution.sheet, marked.result, list_hinted_cell_ids(old_faults), follow_through)
        old, new = (submission.score, old_faults), (result.score, result.as_record())
        if new != old:
            differences.append(MarkDifference(submission.submission_id, *old, *new))
    return differences
