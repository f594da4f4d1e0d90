"""Submissions that match a classmate's problem far better than their own, with the evidence. It changes no mark."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import batched, chain, islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from exercises.catalogue import load_stored_problem, solve
from exercises.generation import compute_fingerprint, generate
from exercises.similarity import detector
from exercises.similarity.answer_index import Answer, AnswerSet, list_key_answers, parse_submitted_answers
from exercises.similarity.detector import ProblemInstance, SimilarityDetector, SimilarityMatch
from exercises.solution import Solution
from exercises.text import Label, Plural, Text
from grader.auth.permissions import Staff
from grader.courses.queries import list_members
from grader.site import Site
from grader.storage.models.core import Exercise, IssuedProblem, Mark, Person, Submission
from grader.submissions.auto_submit import submit_overdue_drafts

CAUTION = Text(
    "This is evidence to look into, not a verdict. It does not show who took what from whom, or why: "
    "two students may have worked together or mixed up their sheets. No mark has been changed."
)
MIN_DETECTION_RATE = 0.9
STUDENT_BATCH_SIZE = 200


class CellComparison(NamedTuple):
    """One cell's answer, with the student's key and the classmate's key and answer."""

    id: str
    name: str
    written: str
    own_key: Label
    other_key: Label
    other_written: str
    fits_own_key: bool
    fits_own: bool  # the key, or what follows from the student's previous error or a diagnosed mistake
    fits_other: bool


class Match(NamedTuple):
    """A submission, and the classmate whose problem it matches."""

    student: Person
    submission: Submission
    classmate: Person
    classmate_issued_id: int
    classmate_submission: Submission | None  # if the classmate's sheet matches, and not only the key
    cells: list[CellComparison]

    @property
    def fit_own(self) -> int:
        """The number of answers that the student's own problem explains."""
        return sum(cell.fits_own for cell in self.cells)

    @property
    def fit_other(self) -> int:
        """The number of answers that match the classmate's key or sheet."""
        return sum(cell.fits_other for cell in self.cells)

    def as_json(self) -> dict[str, Any]:
        return {
            "student_id": self.student.code,
            "name": self.student.name,
            "attempt": self.submission.attempt,
            "classmate_id": self.classmate.code,
            "classmate_name": self.classmate.name,
            "classmate_attempt": self.classmate_submission and self.classmate_submission.attempt,
            "filled": len(self.cells),
            "fit_own": self.fit_own,
            "fit_other": self.fit_other,
            "cells": [
                cell._asdict() | {"own_key": str(cell.own_key), "other_key": str(cell.other_key)} for cell in self.cells
            ],
        }


class SimilarityReport(NamedTuple):
    """The matches found in one exercise."""

    exercise: Exercise
    sheets: int
    detection_rate: float | None  # of simulated copies; None if there was nothing to compare
    matches: list[Match]

    @property
    def summary(self) -> list[Text]:
        if not _has_individual_problems(self.exercise):
            return [Text("Students do not have problems of their own here, so there is nothing to compare.")]
        if self.detection_rate is None:
            return [Text("Nothing has been handed in yet.")]
        counts = {"n": self.sheets, "listed": len(self.matches)}
        lines: list[Text] = [Plural("Listed: {listed} of {n} sheet.", "Listed: {listed} of {n} sheets.", **counts)]
        if self.detection_rate < MIN_DETECTION_RATE:
            warning = Text(
                "In this exercise a copy can be hard to tell from chance: a trial found {share} of whole copies. "
                "A sheet that is not listed may still be one.",
                share=f"{self.detection_rate:.0%}",
            )
            lines.append(warning)
        return lines

    def as_json(self) -> dict[str, Any]:
        identity = {"number": self.exercise.number, "kind": self.exercise.kind}
        matches = [match.as_json() for match in self.matches]
        return {**identity, "sheets": self.sheets, "reach": self.detection_rate, "matches": matches}


def build_similarity_report(site: Site, staff: Staff, exercise: Exercise) -> SimilarityReport:
    """Compare every attempt at `exercise` with the classmates' problems.

    A withdrawn student is not listed, but their problem can be the one that matches.
    """
    if not staff.can_view_assignment(exercise.assignment):
        staff.require_instructor()
    if not _has_individual_problems(exercise):
        return SimilarityReport(exercise, 0, None, [])
    submit_overdue_drafts(site, course_id=staff.course.id)
    students = {person.id: person for person in list_members(site, staff.course, "student", include_inactive=True)}
    with site.database.open_read_session() as session:
        submitter_ids = session.scalars(sa.select(Submission.person_id).filter_by(exercise_id=exercise.id)).all()
    if students.keys().isdisjoint(submitter_ids):
        return SimilarityReport(exercise, 0, None, [])
    comparison = SimilarityDetector(_add_decoys(exercise, _load_student_problems(site, exercise, list(students))))
    active_ids = {person.id for person in students.values() if not (person.withdrawn_at or person.is_test)}
    resemblances = [match for match in comparison.find_matches() if match.submission.owner in active_ids]
    matches = _build_matches(site, students, resemblances)
    sheet_count = sum(owner in active_ids for owner in submitter_ids)
    return SimilarityReport(exercise, sheet_count, comparison.estimate_detection_rate(), matches)


def _has_individual_problems(exercise: Exercise) -> bool:
    return bool(exercise.kind) and exercise.problem is None


def _load_student_problems(site: Site, exercise: Exercise, person_ids: list[int]) -> Iterator[ProblemInstance]:
    """Yield the problems and submissions of `person_ids`, loaded in batches to limit memory use."""
    problems = sa.select(IssuedProblem.id, IssuedProblem.person_id, IssuedProblem.problem)
    problems = problems.filter_by(exercise_id=exercise.id)
    submissions = sa.select(Submission.issued_id, Submission.id, Submission.typed, Mark.faults).join(Mark)
    for batch_ids in batched(person_ids, STUDENT_BATCH_SIZE, strict=False):
        sheets = defaultdict(list)
        with site.database.open_read_session() as session:
            issued = session.execute(problems.where(IssuedProblem.person_id.in_(batch_ids))).all()
            issued_ids = [row.id for row in issued]
            for row in session.execute(submissions.where(Submission.issued_id.in_(issued_ids))):
                sheets[row.issued_id].append(detector.SubmittedSheet(row.id, row.typed, row.faults))
        for issued_id, owner, problem in issued:
            yield ProblemInstance(issued_id, owner, load_stored_problem(problem), sheets[issued_id])


def _add_decoys(exercise: Exercise, student_problems: Iterator[ProblemInstance]) -> Iterator[ProblemInstance]:
    """Yield `student_problems`, followed by generated problems if there are too few for a comparison."""
    assert exercise.kind
    initial_problems = list(islice(student_problems, detector.MIN_PROBLEMS))
    yield from chain(initial_problems, student_problems)
    seen = {compute_fingerprint(student_problem.problem) for student_problem in initial_problems}
    for seed in range(len(initial_problems), detector.MIN_PROBLEMS):
        problem = generate(exercise.kind, seed, exercise.settings, exercise.preset)
        if compute_fingerprint(problem) not in seen:
            yield detector.build_decoy(seed, problem)


def _build_matches(site: Site, students: dict[int, Person], resemblances: list[SimilarityMatch]) -> list[Match]:
    sheet_ids = {sheet_id for work, source in resemblances for sheet_id in (work.sheet_id, source.sheet_id)} - {None}
    with site.database.open_read_session() as session:
        sheets = {row.id: row for row in session.scalars(sa.select(Submission).where(Submission.id.in_(sheet_ids)))}
        problem_ids = {row.issued_id for row in sheets.values()} | {source.problem_id for _, source in resemblances}
        query = sa.select(IssuedProblem.id, IssuedProblem.problem).where(IssuedProblem.id.in_(problem_ids))
        problems = dict(session.execute(query).all())
    matches = []
    for resemblance in resemblances:
        submission, source = sheets.get(resemblance.submission.sheet_id), resemblance.source
        if not (submission and submission.issued_id in problems and source.problem_id in problems):
            continue  # erased concurrently
        student, classmate = students[submission.person_id], students[source.owner]
        other_submission = sheets.get(source.sheet_id or 0)
        solution = solve(load_stored_problem(problems[submission.issued_id]))
        other_solution = solve(load_stored_problem(problems[source.problem_id]))
        other_answers = other_submission.typed if other_submission else {}
        cells = list(_compare_cells(resemblance, solution, other_solution, submission.typed, other_answers))
        matches.append(Match(student, submission, classmate, source.problem_id, other_submission, cells))
    return sorted(matches, key=lambda match: (match.student.code, match.submission.attempt))


def _compare_cells(
    resemblance: SimilarityMatch,
    student_solution: Solution,
    classmate_solution: Solution,
    answers: dict[str, str],
    classmate_answers: dict[str, str],
) -> Iterator[CellComparison]:
    """Yield a comparison of each of `answers` with both answer keys and with `classmate_answers`."""
    source_answers, explained_answers = AnswerSet(resemblance.source.answers), set(resemblance.submission.explained)
    student_key = AnswerSet(list_key_answers(student_solution))
    classmate_key = AnswerSet(list_key_answers(classmate_solution))
    for answer in parse_submitted_answers(student_solution.sheet, answers):
        step, cell = student_solution.sheet.required_cells[answer.cell_id]
        assert step.table
        counterpart = source_answers.find_counterpart(answer) or classmate_key.find_counterpart(answer)
        yield CellComparison(
            id=cell.id,
            name=step.table.format_cell_name(cell),
            written=answers.get(cell.id, ""),
            own_key=_format_key_value(student_solution, answer),
            other_key=_format_key_value(classmate_solution, counterpart) if counterpart else "",
            other_written=classmate_answers.get(counterpart.cell_id, "") if counterpart else "",
            fits_own_key=answer in explained_answers and student_key.contains_answer(answer),
            fits_own=answer in explained_answers,
            fits_other=source_answers.contains_answer(answer),
        )


def _format_key_value(solution: Solution, answer: Answer) -> Label:
    """Format the expected value in `solution` of the cell that `answer` belongs to."""
    step, cell = solution.sheet.required_cells[answer.cell_id]
    return cell.format.format_value(solution.get_values(step)[step.cells.index(cell)], solution.sheet.problem.decimals)
