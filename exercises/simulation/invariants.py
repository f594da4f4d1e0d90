"""Invariants of marking: the result that each simulated student must get on a sample of problems."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from random import Random
from statistics import mean
from typing import Any, NamedTuple

from exercises.catalogue import build_layout, get_kind, solve
from exercises.generation import Seed, generate
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.grading import grade, mark_sheet
from exercises.marking.result import Result, Verdict, compute_score
from exercises.notation import get_last_digit_unit
from exercises.problem import Problem
from exercises.simulation.students import CannotSlipError, StudentProfile, sample_random_value, simulate_answers
from exercises.steps import TOO_FEW_DECIMALS, Mistake, StepType
from exercises.text import Label, Text

MIN_DIAGNOSIS_RATE = 0.95
MAX_FALSE_DIAGNOSIS_RATE = 0.02
MAX_FOLLOW_THROUGH_GAIN = 0.02
MAX_NEIGHBOUR_DIAGNOSIS_RATE = 0.05
MAX_EXCESS_LOSS_RATES = {1: 0.0, 2: 0.01, 3: 0.02}  # by slip count: the share of sheets that lose a further cell
MAX_ACCEPTED_ERROR_RATES = {10: 0.01, 30: 0.0}  # by the size of the error, in units of the last decimal place
ROUND_TABLE = re.compile(r"^(round|centroids)[1-9][0-9]*")
MIN_SLIPS = 300  # enough to tell 1% from 2% most of the time
MALFORMED_NUMBERS = ("nan", "-1e30", "1/0", "9" * 30, "-1", "0", "๓", "=1+1", "1,234")
MALFORMED_ANSWERS = (*MALFORMED_NUMBERS, "", "{}", "{{", "\0", "A1 A1", "<b>", "core")


class Finding(NamedTuple):
    """The outcome of one invariant for one type of simulated student."""

    student: Label
    passed: bool
    measurement: Label
    mistake: Mistake | None = None  # the one that this student makes, if it changed any answer


def check_settings(kind: str, preset: str, settings: Mapping[str, Any], count: int, seed: Seed) -> list[Finding]:
    """Check the invariants on `count` problems generated from `preset` and `settings`."""
    # Not generate_many: an instructor's own data may give only one problem.
    return check_invariants([generate(kind, f"{seed}/{index}", settings, preset) for index in range(count)], seed)


def check_invariants(problems: Sequence[Problem], seed: Seed = 0) -> list[Finding]:
    """Return a finding for each invariant, measured on `problems`."""
    random = Random(seed)
    checks = (
        _check_correct_work,
        _check_one_slip,
        _check_several_slips,
        _check_error_size,
        _check_diagnosis,
        _check_blank_sheet,
        _check_unrelated_answers,
        _report_modal_score,
        _check_copied_round,
        _check_malformed_answers,
    )
    return [finding for run_check in checks for finding in run_check(problems, random)]


def _grade_simulated(problem: Problem, profile: StudentProfile, random: Random) -> Result:
    return grade(problem, simulate_answers(problem, profile, random))


def _require_all(student: Text, invariant: Text, outcomes: Sequence[bool]) -> Finding:
    """Return a finding for `invariant` that passes only if all `outcomes` are True."""
    text = Text("{promise} on {kept} of {sheets} sheets", promise=invariant, kept=sum(outcomes), sheets=len(outcomes))
    return Finding(student, all(outcomes), text)


def _count_uncredited(result: Result) -> int:
    return sum(not cell.credited for cell in result.cells.values())


def _check_correct_work(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    def is_perfect(result: Result) -> bool:
        return result.score == 1 and all(cell.verdict is Verdict.CORRECT for cell in result.cells.values())

    perfect = Text("every cell correct")
    yield _require_all(Text("copies the key"), perfect, [is_perfect(grade(p, solve(p).answers)) for p in problems])
    variants: Iterator[Any] = product(("rounded", "truncated"), ("calculator", "written", "either"))
    profiles = [StudentProfile(writes, propagates, varies_methods=True) for writes, propagates in variants]
    results = [_grade_simulated(problem, profile, random) for problem, profile in product(problems, profiles)]
    yield _require_all(Text("rounds or truncates, and takes any tie"), perfect, list(map(is_perfect, results)))


def _check_one_slip(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    results = []
    for problem in problems:
        key = solve(problem)
        cells = list(key.sheet.required_cells)
        for _ in range(-(-MIN_SLIPS // len(problems))):
            profile = StudentProfile(propagates=random.choice(("calculator", "written")), slip=random.choice(cells))
            with suppress(CannotSlipError):
                results.append(grade(problem, simulate_answers(problem, profile, random, key)))
    student = Text("makes one slip")
    yield _require_all(student, Text("one cell lost"), [_count_uncredited(result) == 1 for result in results])
    rate = sum(bool(result.mistakes) for result in results) / max(len(results), 1)
    yield Finding(student, rate < MAX_FALSE_DIAGNOSIS_RATE, Text("a mistake named on {share:.1%}", share=rate))


def _is_above_rate(outcomes: Sequence[bool], max_rate: float) -> bool:
    """Return whether `outcomes` holds more True values than `max_rate` explains, by over two standard deviations."""
    expected_count = max_rate * len(outcomes)
    return sum(outcomes) > expected_count + 2 * math.sqrt(expected_count)


def _check_several_slips(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    keys = list(map(solve, problems))
    for slip_count, max_rate in MAX_EXCESS_LOSS_RATES.items():
        has_excess_loss = []
        for problem, key in zip(problems, keys, strict=True):
            # With more slips than other cells, a sheet cannot be told from guesses.
            if len(key.sheet.required_cells) >= 2 * slip_count:
                slip, *extra_slips = random.sample(list(key.sheet.required_cells), slip_count)
                profile = StudentProfile(propagates="written", varies_methods=True, slip=slip, extra_slips=extra_slips)
                with suppress(CannotSlipError):
                    result = grade(problem, simulate_answers(problem, profile, random, key))
                    has_excess_loss.append(_count_uncredited(result) > slip_count)
        if has_excess_loss:
            student = Text("takes any route, and slips in {count} of the cells", count=slip_count)
            finding = _require_all(student, Text("no other cell lost"), [not excess for excess in has_excess_loss])
            yield finding._replace(passed=not _is_above_rate(has_excess_loss, max_rate))


def _check_error_size(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    """Check that a number loses its credit when it is off by the amounts in MAX_ACCEPTED_ERROR_RATES."""
    keys = list(map(solve, problems))
    for unit_count, max_rate in MAX_ACCEPTED_ERROR_RATES.items():
        is_accepted = []
        for problem, key in zip(problems, keys, strict=True):
            if max_rate and problem.decimals > 2:  # the rate applies to errors of 0.1 and more
                continue
            cells = key.sheet.required_cells.values()
            if cell_ids := [cell.id for step, cell in cells if step.type is StepType.NUMBERS]:
                answers, cell_id = key.answers, random.choice(cell_ids)
                error = random.choice((-1, 1)) * unit_count * get_last_digit_unit(problem.decimals)
                result = grade(problem, answers | {cell_id: answers[cell_id] + error})
                is_accepted.append(result.cells[cell_id].credited)
        if is_accepted:
            student = Text("is out by {count} in the last decimal place", count=unit_count)
            finding = _require_all(student, Text("that cell lost"), [not accepted for accepted in is_accepted])
            yield finding._replace(passed=not _is_above_rate(is_accepted, max_rate))


def _check_diagnosis(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    outcomes: dict[Mistake, list[Result]] = {}
    for problem in problems:
        steps = [step for step in build_layout(problem).steps if step.is_required]
        mistakes = dict.fromkeys(wrong_method.mistake for step in steps for wrong_method in step.mistakes)
        if problem.decimals and any(step.type is StepType.NUMBERS for step in steps):
            mistakes[TOO_FEW_DECIMALS] = None
        for mistake in mistakes:
            outcomes.setdefault(mistake, []).append(_grade_simulated(problem, StudentProfile(mistake=mistake), random))
    for mistake, results in outcomes.items():
        student = Text("always makes {mistake}", mistake=f"{mistake.id} {mistake.variant}".strip())
        if mistake.may_change_nothing:
            results = [result for result in results if result.score < 1]
        if all(result.score == 1 for result in results):
            yield Finding(student, True, Text("it changes no answer with these settings"))
            continue
        rate = mean(any(diagnosed.id == mistake.id for diagnosed in result.mistakes) for result in results)
        yield Finding(student, rate >= MIN_DIAGNOSIS_RATE, Text("named on {share:.1%}", share=rate), mistake)


def _check_blank_sheet(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    is_zero = [grade(problem, {}).score == 0 for problem in problems]
    yield _require_all(Text("leaves it blank"), Text("no marks"), is_zero)


def _check_unrelated_answers(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    """Check that constant, random and copied answers gain little follow-through, and copies are rarely diagnosed."""
    students = (Text("writes constants"), Text("writes random values"), Text("copies a neighbour"))
    gains, is_diagnosed = [], []
    for index, problem in enumerate(problems):
        solution, neighbour = solve(problem), solve(problems[index - 1]).answers
        cells = [
            (cell, value)
            for step in solution.sheet.steps
            if step.is_required
            for cell, value in zip(step.cells, solution.get_values(step), strict=True)
        ]
        sheets = (
            {cell.id: (cell.format.list_choices() or [1])[0] for cell, _ in cells},
            {cell.id: cell.format.to_answer(sample_random_value(cell, value, random)) for cell, value in cells},
            {cell.id: neighbour.get(cell.id) for cell, _ in cells},
        )
        gains.append([_compute_follow_through_gain(problem, sheet) for sheet in sheets])
        if problem != problems[index - 1]:
            is_diagnosed.append(bool(grade(problem, sheets[-1]).mistakes))
    for student, mean_gain in zip(students, map(mean, zip(*gains, strict=True)), strict=True):
        measurement = Text("follow-through adds {points:.1f} points", points=100 * mean_gain)
        yield Finding(student, mean_gain <= MAX_FOLLOW_THROUGH_GAIN, measurement)
    if is_diagnosed:
        measurement = Text("a mistake named on {share:.1%}", share=mean(is_diagnosed))
        yield Finding(students[-1], not _is_above_rate(is_diagnosed, MAX_NEIGHBOUR_DIAGNOSIS_RATE), measurement)


def _report_modal_score(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    """Report the score of each cell's commonest answer in the other problems. It measures variety, not marking."""
    keys = [as_raw_answers(solve(problem).answers) for problem in problems]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key in keys:
        for cell_id, text in key.items():
            counts[cell_id][text] += 1
    scores = []
    for problem, key in zip(problems, keys, strict=True) if len(problems) > 1 else ():
        other_counts = {cell_id: counts[cell_id] - Counter([text]) for cell_id, text in key.items()}
        answers = {cell_id: texts.most_common(1)[0][0] for cell_id, texts in other_counts.items() if texts}
        scores.append(grade(problem, answers).score)
    if scores:
        yield Finding(Text("writes the commonest answers"), True, Text("scores {score:.0%}", score=mean(scores)))


def _check_copied_round(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    """Check a student who works round 1 and copies it into the later rounds, on sheets that ask for their distances."""
    scores, gains = [], []
    for problem in problems:
        key = solve(problem).answers
        has_distances = problem.requires_step("distances", 1) and problem.requires_step("distances", 2)
        if has_distances and any(cell_id.startswith("round2.") for cell_id in key):
            round_cell_ids = filter(ROUND_TABLE.match, key)
            answers = {cell_id: key.get(ROUND_TABLE.sub(r"\g<1>1", cell_id)) for cell_id in round_cell_ids}
            scores.append(grade(problem, answers).score)
            gains.append(_compute_follow_through_gain(problem, answers))
    if scores:
        measurement = Text(
            "scores {score:.0%}; follow-through adds {points:.1f} points", score=mean(scores), points=100 * mean(gains)
        )
        yield Finding(Text("copies round 1 into the later rounds"), mean(gains) <= MAX_FOLLOW_THROUGH_GAIN, measurement)


def _compute_follow_through_gain(problem: Problem, answers: Mapping[str, Any]) -> float:
    """Return the score of `answers` with follow-through, minus their score without it."""
    marked = mark_sheet(problem, as_raw_answers(answers))
    weights = get_kind(problem).get_step_weights(problem)
    baseline = compute_score(marked.solution.sheet.steps, marked.result.cells, weights, follow_through=0)
    return marked.result.score - baseline


def _check_malformed_answers(problems: Sequence[Problem], random: Random) -> Iterator[Finding]:
    is_valid_score = []
    for problem in problems:
        key = as_raw_answers(solve(problem).answers)
        malformed = {cell_id: random.choice(MALFORMED_ANSWERS) for cell_id in key if random.random() < 0.3}
        is_valid_score.append(0 <= grade(problem, key | malformed).score <= 1)
    yield _require_all(Text("types anything"), Text("a mark"), is_valid_score)
