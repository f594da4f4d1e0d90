"""Export of a problem set as a question bank that an LMS imports and grades."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from exercises.catalogue import get_kind
from exercises.errors import InputError
from exercises.generation import compute_fingerprint
from exercises.problem import Problem
from exercises.text import Label, Plural, Text
from grader.common.process_pool import ProgressCallback, map_chunks
from grader.handouts.answer_key import FixedKey, build_fixed_key
from grader.handouts.question_banks import canvas_qti, moodle_xml
from grader.handouts.question_banks.question import Group, UnsupportedProblemError, Variant, format_exercise_name

BankFormat = Literal["moodle", "qti"]
VariantBuilder = Callable[[FixedKey, str], Variant]  # from a key and its problem's fingerprint
MAX_FAILED_SAMPLES = 100  # consecutive samples with no new variant, before an exercise counts as exhausted
CHUNK_SIZE = 25
TIE_REASON = Text("a tie, or a choice that rounding can turn, gives more than one right answer")


class BankExercise(NamedTuple):
    """An exercise's marks and its problem generator."""

    marks: float
    sample_problem: Callable[[str], Problem]  # from a seed; it must be picklable


class Bank(NamedTuple):
    """The exported files, and the warnings for the instructor."""

    files: list[bytes]  # each is imported by itself: Moodle XML, or a zip for QTI
    warnings: list[Label]  # what was left out, and why


def export_bank(
    bank_format: BankFormat,
    set_id: str,
    title: str,
    exercises: Sequence[BankExercise],
    seed: str,
    variant_count: int,
    *,
    figures: bool = True,
    solutions: bool = True,
    report_progress: ProgressCallback = lambda done: None,
) -> Bank:
    """Export up to `variant_count` distinct questions for each exercise, in files small enough to upload.

    `report_progress` receives increments that sum to `variant_count * len(exercises)`. Raise InputError if no exercise
    can be exported.
    """
    groups: list[Group] = []
    warnings: list[Label] = []
    exporter = moodle_xml if bank_format == "moodle" else canvas_qti
    for number, (marks, sample_problem) in enumerate(exercises, 1):
        build_variant = partial(exporter.build_variant, marks=marks, figures=figures, solutions=solutions)
        source = _VariantSampler(sample_problem, f"{seed}/{set_id}/{number}", build_variant)
        name = format_exercise_name(number, get_kind(source.generate_problem(0)).title, marks)
        variants, reasons = _collect_variants(source, variant_count, report_progress)
        report_progress(variant_count - len(variants))
        if variants:
            groups.append(Group(name, marks, variants))
        if warning := _describe_shortfall(name, len(variants), variant_count, reasons):
            warnings.append(warning)
    if not groups:
        raise InputError(Text("nothing can be exported: {reasons}", reasons=" ".join(map(str, warnings))))
    return Bank(exporter.build_files(set_id, title, groups), [*warnings, _FORMAT_WARNINGS[bank_format]])


_FORMAT_WARNINGS = {
    "moodle": Text(
        "Moodle gives no follow-through. In the quiz, set each question's maximum mark to that in its category's name."
    ),
    "qti": Text("Canvas gives no follow-through, and weighs all the boxes of a question alike."),
}


class _VariantSampler(NamedTuple):
    sample_problem: Callable[[str], Problem]
    seed: str
    build_variant: VariantBuilder

    def generate_problem(self, number: int) -> Problem:
        """Return the problem with sample number `number`."""
        return self.sample_problem(f"{self.seed}/{number}")

    def build_outcomes(self, numbers: Sequence[int]) -> list[Variant | str]:
        """Return, for each sample number, its variant or the reason why it has none."""
        gc.disable()  # repeated collections over the chunk's sheets take a fifth of the time
        try:
            problems = [(compute_fingerprint(problem), problem) for problem in map(self.generate_problem, numbers)]
            # A fixed problem is the same in every sample, and is solved once.
            keys = {problem_hash: build_fixed_key(problem) for problem_hash, problem in dict(problems).items()}
            outcomes = {problem_hash: self._build_outcome(key, problem_hash) for problem_hash, key in keys.items()}
        finally:
            gc.enable()
        return [outcomes[problem_hash] for problem_hash, _ in problems]

    def _build_outcome(self, key: FixedKey, problem_hash: str) -> Variant | str:
        """Return the variant for `key`, or the reason why it has none: a tie, or a limit of the format."""
        if key.has_tie:
            return str(TIE_REASON)
        try:
            return self.build_variant(key, problem_hash)
        except UnsupportedProblemError as error:
            return str(error.args[0])


def _collect_variants(
    source: _VariantSampler, requested_count: int, report_progress: ProgressCallback
) -> tuple[list[Variant], list[str]]:
    """Return the first `requested_count` distinct variants, and the reasons why other samples were rejected."""
    variants: dict[str, Variant] = {}
    reasons: dict[str, None] = {}
    sample_count = failure_count = 0
    while len(variants) < requested_count and failure_count < MAX_FAILED_SAMPLES:
        # The first batch is small, so that an exhausted exercise never starts the worker pool.
        if not sample_count:
            batch_size = min(requested_count, 4)
        else:
            batch_size = requested_count - len(variants) if len(variants) > 1 else min(CHUNK_SIZE, sample_count)
        sample_numbers = range(sample_count, sample_count + batch_size)
        for outcomes in map_chunks(source.build_outcomes, sample_numbers, CHUNK_SIZE, lambda _: None, use_spawn=False):
            previous_count = len(variants)
            for outcome in outcomes:
                # An unsupported sheet counts tenfold: it is slow, and the next is usually unsupported too.
                failure_count += 10 if isinstance(outcome, str) and outcome != str(TIE_REASON) else 1
                if isinstance(outcome, str):
                    reasons[outcome] = None
                elif outcome.fingerprint not in variants and len(variants) < requested_count:
                    variants[outcome.fingerprint], failure_count = outcome, 0
            report_progress(len(variants) - previous_count)
            if failure_count >= MAX_FAILED_SAMPLES:
                break
        sample_count += batch_size
    return list(variants.values()), list(reasons)


def _describe_shortfall(name: str, variant_count: int, requested_count: int, reasons: Sequence[str]) -> Label:
    """Return a warning that exercise `name` has fewer than `requested_count` variants, or "" if it has them all."""
    reason_text = "; ".join(reasons)
    if not variant_count:
        return Text("{exercise} is left out: {reasons}.", exercise=name, reasons=reason_text)
    if variant_count == requested_count:
        return ""
    message = Plural(
        "{exercise} has only {n} variant: no other problem was found.",
        "{exercise} has only {n} variants: no other problem was found.",
        n=variant_count,
        exercise=name,
    )
    return Text("{note} Some were left out: {reasons}.", note=message, reasons=reason_text) if reasons else message
