"""Detection of submissions that fit another student's problem far better than their own.

docs/reports.md gives the rule.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from exercises.catalogue import build_layout, solve
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.grading import mark_sheet
from exercises.marking.result import Verdict
from exercises.problem import Problem
from exercises.similarity.answer_index import Answer, AnswerIndex, AnswerSet, list_key_answers, parse_submitted_answers
from exercises.solution import Solution
from reference.arrays import Floats

MIN_PROBLEMS = 100  # with fewer, rare and common answers cannot be distinguished
COPY_FIDELITY = 0.75  # the probability that a copied cell matches its source
FALSE_POSITIVE_RATE = 1e-3  # the probability of reporting any honest sheet, if cells were independent
MIN_MARGIN_BITS = 10  # cells are not independent, so the best fit must exceed the others by this
MIN_MARGIN_FRACTION = 0.25  # of the filled-in cells: how many more must fit the source than the student's problem
TRIAL_COPIES = 50

MISS_BITS = math.log2(1 - COPY_FIDELITY)


class SubmittedSheet(NamedTuple):
    """One submission, with its stored marking result."""

    id: int
    raw_answers: Mapping[str, str]
    incorrect_cells: Mapping[str, list[Any]]  # see Result.as_record


class ProblemInstance(NamedTuple):
    """A problem, the student to whom it was issued, and the submissions for it."""

    id: int
    owner: int
    problem: Problem
    sheets: Sequence[SubmittedSheet] = ()


def build_decoy(number: int, problem: Problem) -> ProblemInstance:
    """Return `problem` with a negative owner. Decoys give a small class a baseline for chance matches."""
    return ProblemInstance(0, -1 - number, problem)


class CopySource(NamedTuple):
    """Answers that could be copied: a problem's answer key, or the explained cells of a submission."""

    owner: int
    problem_id: int
    sheet_id: int | None
    answers: Sequence[Answer]


class SplitSubmission(NamedTuple):
    """A submission's answers, split by whether the owner's problem explains them."""

    owner: int
    sheet_id: int
    explained: Sequence[Answer]  # correct, followed through or a diagnosed mistake
    unexplained: Sequence[Answer]


class SimilarityMatch(NamedTuple):
    """A submission, and the source that it fits."""

    submission: SplitSubmission
    source: CopySource


class SimilarityDetector:
    """Compares the submissions to one exercise. `problems` should include decoys, up to MIN_PROBLEMS."""

    def __init__(self, problems: Iterable[ProblemInstance]) -> None:
        self._sources: list[CopySource] = []
        self._submissions: list[SplitSubmission] = []
        self._samples: list[Problem] = []
        self._interned: dict[Answer, Answer] = {}
        for instance in problems:
            self._add_problem(instance)
        self._index = AnswerIndex([source.answers for source in self._sources])
        self._owners = np.array([source.owner for source in self._sources])
        pairs = len(self._submissions) * sum(source.owner >= 0 for source in self._sources)
        self._min_bits = math.log2(max(pairs, 1) / FALSE_POSITIVE_RATE)

    def find_matches(self) -> list[SimilarityMatch]:
        """Return the submissions that fit a source of another student."""
        matches = []
        for submission in self._submissions:
            source = self._find_source(submission.explained, submission.unexplained)
            if source and 0 <= source.owner != submission.owner:
                matches.append(SimilarityMatch(submission, source))
        return matches

    def estimate_detection_rate(self) -> float:
        """Return the fraction of simulated complete copies of an answer key that would be detected."""
        is_detected = []
        for target, source in pairwise(self._samples):
            raw_answers = copy_answers(as_raw_answers(solve(source).answers), source, target)
            solution, incorrect_cells = solve(target), mark_sheet(target, raw_answers).result.as_record()
            explained, unexplained = _split_answers(solution, list_key_answers(solution), raw_answers, incorrect_cells)
            is_detected.append(self._find_source(explained, unexplained) is not None)
        return is_detected.count(True) / max(len(is_detected), 1)

    def _add_problem(self, instance: ProblemInstance) -> None:
        """Record the submissions of `instance`, and add its answer key as a copy source.

        A mostly explained submission is also a source if its explained answers differ from the answer key.
        """
        solution = solve(instance.problem)
        key = self._intern_answers(list_key_answers(solution))
        self._sources.append(CopySource(instance.owner, instance.id, None, key))
        if len(self._samples) <= TRIAL_COPIES:
            self._samples.append(instance.problem)
        for sheet in instance.sheets:
            answers = _split_answers(solution, key, sheet.raw_answers, sheet.incorrect_cells)
            explained, unexplained = map(self._intern_answers, answers)
            self._submissions.append(SplitSubmission(instance.owner, sheet.id, explained, unexplained))
            if len(explained) > len(unexplained) and not all(map(AnswerSet(key).contains_answer, explained)):
                self._sources.append(CopySource(instance.owner, instance.id, sheet.id, explained))

    def _intern_answers(self, answers: Iterable[Answer]) -> list[Answer]:
        """Return `answers` with equal ones shared, which saves most of a large class's memory."""
        return [self._interned.setdefault(answer, answer) for answer in answers]

    def _find_source(self, explained: Sequence[Answer], unexplained: Sequence[Answer]) -> CopySource | None:
        """Return the source that fits the answers by the required margins, or None."""
        min_margin = MIN_MARGIN_FRACTION * (len(explained) + len(unexplained))
        if not unexplained or len(unexplained) < min_margin:
            return None
        bits = self._compute_log_ratios(explained, unexplained)
        source = self._sources[bits.argmax()]
        runner_up = bits[self._owners != source.owner].max(initial=0)
        if bits.max() < max(self._min_bits, runner_up + MIN_MARGIN_BITS):
            return None
        match_count = sum(map(AnswerSet(source.answers).contains_answer, [*explained, *unexplained]))
        return source if match_count - len(explained) >= min_margin else None

    def _compute_log_ratios(self, explained: Sequence[Answer], unexplained: Sequence[Answer]) -> Floats:
        """Return, for each source, the log2 likelihood ratio of a copy of it against chance.

        An `explained` cell can only count against a source.
        """
        bits = np.full(len(self._sources), (len(explained) + len(unexplained)) * MISS_BITS)
        for answer in explained:
            bits[self._index.find_rows(answer)] -= MISS_BITS
        repeats = Counter(answer.value for answer in unexplained)
        for answer in unexplained:
            rows = self._index.find_rows(answer)
            # A value that repeats on the sheet is weak evidence in each cell.
            probability = max((len(rows) + 1) / (len(bits) + 1), (repeats[answer.value] - 1) / len(unexplained))
            bits[rows] += math.log2(COPY_FIDELITY / probability + 1 - COPY_FIDELITY) - MISS_BITS
        return bits


def copy_answers(raw_answers: Mapping[str, str], source: Problem, target: Problem) -> dict[str, str]:
    """Copy the `raw_answers` for `source` to the cells of `target` at the same positions."""
    copied = {}
    for target_step, source_step in zip(build_layout(target).steps, build_layout(source).steps, strict=False):
        for target_cell, source_cell in zip(target_step.cells, source_step.cells, strict=False):
            if target_step.is_required and source_cell.id in raw_answers:
                copied[target_cell.id] = raw_answers[source_cell.id]
    return copied


def _split_answers(
    solution: Solution, key: Sequence[Answer], raw_answers: Mapping[str, str], incorrect_cells: Mapping[str, list[Any]]
) -> tuple[list[Answer], list[Answer]]:
    """Return the answers that the student's problem explains, and the others."""
    by_id = {answer.cell_id: answer for answer in key}
    explained: list[Answer] = []
    unexplained: list[Answer] = []
    for answer in parse_submitted_answers(solution.sheet, raw_answers):
        cell_record = incorrect_cells.get(answer.cell_id)
        is_explained = _is_explained(cell_record) or answer.matches_answer(by_id[answer.cell_id])
        (explained if is_explained else unexplained).append(answer)
    return explained, unexplained


def _is_explained(cell_record: list[Any] | None) -> bool:
    """Return whether `cell_record` is None (a correct cell), followed through, or has a diagnosed mistake."""
    return cell_record is None or cell_record[0] == Verdict.FOLLOW_THROUGH or cell_record[1] is not None
