"""A simulated class in which a few students copy, for measuring the detector's accuracy."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

from exercises.catalogue import build_layout, get_kind, solve
from exercises.generation import generate_many
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.grading import mark_sheet
from exercises.notation import format_decimal
from exercises.problem import Problem
from exercises.similarity import detector
from exercises.similarity.detector import MIN_PROBLEMS, ProblemInstance, SubmittedSheet, build_decoy, copy_answers
from exercises.simulation.students import CannotSlipError, StudentProfile, sample_random_value, simulate_answers

RawAnswers = dict[str, str]
COPY_STRATEGIES = ("key", "rounded", "slip", "mistake", "half")
CONSTANT_ANSWERS = ("0", "1", "2", "3", "0.5", "A")


class TrialResult(NamedTuple):
    """The outcome of one simulated class. `copies` and `detected` are counts by strategy."""

    honest_count: int
    false_positive_count: int  # honest sheets reported, and copies matched to the wrong student
    copies: Counter[str]
    detected: Counter[str]
    detection_rate: float


def run_trial(kind: str, class_size: int, copier_count: int, preset: str = "standard", **settings: Any) -> TrialResult:
    """Simulate a class with one submission for each student. Each copier copies a different honest student."""
    random = Random(f"{kind} {class_size}")
    problems = list(generate_many(kind, class_size, max(class_size, MIN_PROBLEMS), settings, preset))
    sheets: dict[int, RawAnswers] = {}
    strategies = dict(zip(range(0, 2 * copier_count, 2), cycle(COPY_STRATEGIES), strict=False))
    for copier, strategy in strategies.items():
        sheets[copier + 1], copied_answers = _simulate_source(problems[copier + 1], strategy, random)
        sheets[copier] = copy_answers(copied_answers, problems[copier + 1], problems[copier])
    honest_students = cycle(_iter_honest_students(problems[0], random))
    for student in range(2 * copier_count, class_size):
        sheets[student] = next(honest_students)(problems[student])

    instances = (_build_instance(index, problem, sheets.get(index)) for index, problem in enumerate(problems))
    similarity = detector.SimilarityDetector(instances)
    reported = {match.submission.owner: match.source.owner for match in similarity.find_matches()}
    detected = Counter(strategy for copier, strategy in strategies.items() if reported.get(copier) == copier + 1)
    false_positive_count, detection_rate = len(reported) - detected.total(), similarity.estimate_detection_rate()
    copies = Counter(strategies.values())
    return TrialResult(class_size - copier_count, false_positive_count, copies, detected, detection_rate)


def _build_instance(index: int, problem: Problem, raw_answers: RawAnswers | None) -> ProblemInstance:
    """Return `problem` with the marked submission of student `index`, or as a decoy if `raw_answers` is None."""
    if raw_answers is None:
        return build_decoy(index, problem)
    sheet = SubmittedSheet(index, raw_answers, mark_sheet(problem, raw_answers).result.as_record())
    return ProblemInstance(index, index, problem, [sheet])


def _iter_honest_students(sample: Problem, random: Random) -> Iterator[Callable[[Problem], RawAnswers]]:
    """Yield a function from a problem to raw answers for each type of student who does not copy."""

    def build_student(profile: StudentProfile) -> Callable[[Problem], RawAnswers]:
        return lambda problem: simulate_answers(problem, profile, random)

    yield build_student(StudentProfile())
    yield build_student(StudentProfile(writes="truncated", propagates="either", varies_methods=True))
    yield lambda problem: _simulate_slip(problem, random)
    yield from (build_student(StudentProfile(mistake=mistake)) for mistake in get_kind(sample).mistakes)
    yield build_student(StudentProfile(random_cell_count=1))
    yield build_student(StudentProfile(random_cell_count=10**6))
    yield lambda problem: {}
    yield lambda problem: dict.fromkeys(build_layout(problem).required_cells, random.choice(CONSTANT_ANSWERS))
    yield lambda problem: _simulate_guesses(problem, random)
    yield lambda problem: _truncate_answers(_simulate_slip(problem, random), random.random())
    yield lambda problem: _truncate_answers(_simulate_guesses(problem, random), random.random())


def _simulate_slip(problem: Problem, random: Random) -> RawAnswers:
    """Return answers with a slip in one random cell, or correct answers if that cell cannot have one."""
    cell_id = random.choice(list(build_layout(problem).required_cells))
    with suppress(CannotSlipError):
        return simulate_answers(problem, StudentProfile(slip=cell_id), random)
    return simulate_answers(problem, StudentProfile(), random)


def _simulate_guesses(problem: Problem, random: Random) -> RawAnswers:
    solution = solve(problem)
    guesses = {}
    for step in solution.sheet.steps:
        for cell, correct_value in zip(step.cells, solution.get_values(step), strict=True) if step.is_required else ():
            if isinstance(correct_value, float):
                guess = cell.format.guess_value(correct_value, random)
            else:
                guess = sample_random_value(cell, correct_value, random)
            guesses[cell.id] = cell.format.to_answer(guess)
    return as_raw_answers(guesses)


def _truncate_answers(raw_answers: RawAnswers, fraction: float) -> RawAnswers:
    """Return the first `fraction` of the cells in `raw_answers`, as on an unfinished sheet."""
    return dict(list(raw_answers.items())[: round(fraction * len(raw_answers))])


def _simulate_source(problem: Problem, strategy: str, random: Random) -> tuple[RawAnswers, RawAnswers]:
    """Return the answers that the source student submits, and those that the copier takes."""
    mistakes = get_kind(problem).mistakes
    profile = StudentProfile(mistake=random.choice(mistakes) if strategy == "mistake" and mistakes else None)
    raw_answers = _simulate_slip(problem, random) if strategy == "slip" else simulate_answers(problem, profile, random)
    if strategy == "rounded":
        key, decimals = solve(problem).answers, max(problem.decimals - 1, 0)
        rounded = {cell: format_decimal(value, decimals) for cell, value in key.items() if isinstance(value, float)}
        return raw_answers, raw_answers | rounded
    return raw_answers, _truncate_answers(raw_answers, 0.5) if strategy == "half" else raw_answers
