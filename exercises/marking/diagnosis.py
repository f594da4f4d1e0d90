"""Diagnose which known mistakes explain the incorrect cells of a sheet."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from exercises.formats import Cluster
from exercises.marking import propagation
from exercises.marking.matching import Matcher
from exercises.marking.metering import call_counter, estimate_step_cost
from exercises.marking.rounding import matches_value
from exercises.marking.step_outputs import StepEvaluation
from exercises.notation import get_last_digit_unit, terminates_within
from exercises.steps import TOO_FEW_DECIMALS, Mistake, RoundedMethod, StepType

MIN_GUESSABLE_MATCHES_PER_MISS = 6
MAX_COST = 1000  # see metering; the steps after that are not diagnosed. No preset costs as much.


@dataclass
class Evidence:
    """One evaluated step, with the incorrect cells that each mistake explains."""

    matcher: Matcher
    credited: Collection[int]
    explained: dict[Mistake, set[int]] = field(default_factory=dict)
    candidate_counts: dict[Mistake, int] = field(default_factory=dict)  # the incorrect cells tested against each
    underrounded: set[int] = field(default_factory=set)  # 3.7 for 3.666...: no other evidence is needed

    def examine_cells(self, incorrect: Collection[int]) -> None:
        """Record which of the `incorrect` cells each of the step's mistakes explains."""
        if not incorrect:
            return
        for mistake in dict.fromkeys(variant.mistake for variant in self.matcher.step.mistakes):
            self.candidate_counts[mistake] = len(incorrect)
            if cells := self._match_mistake(mistake, incorrect):
                self.explained[mistake] = cells
        if self.matcher.step.type is StepType.NUMBERS:
            self._examine_rounding(incorrect)

    def count_contradictions(self, mistake: Mistake) -> int:
        """Count the credited cells that would be incorrect for a student who makes `mistake`."""
        step, readings, decimals = self.matcher
        if mistake is TOO_FEW_DECIMALS and step.type is StepType.NUMBERS:
            return sum(not terminates_within(readings[cell][0], decimals - 1) for cell in self.credited)
        if not self.credited or all(variant.mistake is not mistake for variant in step.mistakes):
            return 0
        return len(self.credited) - len(self._match_mistake(mistake, self.credited))

    def _match_mistake(self, mistake: Mistake, cells: Collection[int]) -> set[int]:
        """Return the indices in `cells` that match a method of `mistake` on the student's inputs."""
        indices: set[int] = set()
        matcher = self.matcher
        for method in (variant.method for variant in matcher.step.mistakes if variant.mistake is mistake):
            if mistake.any_numbering:
                indices.update(matcher.match_relabelled(propagation.call_exact(method, True), cells))
            else:
                indices.update(matcher.match_method(method, True, cells, allow_mixed=matcher.step.has_hidden_rounding))
                if type(method) is RoundedMethod:
                    indices.update(matcher.match_rounded([method], True, set(cells) - indices))
        return indices

    def _examine_rounding(self, incorrect: Collection[int]) -> None:
        """Record which of the `incorrect` cells are the correct value with too few decimal places."""
        step, readings, decimals = self.matcher
        short_numbers = {}
        for cell in incorrect:
            written = readings[cell][0]
            digits = next((p for p in range(decimals) if terminates_within(written, p)), None)
            # A bare 0 or 1 is near to any small value, so it is no evidence.
            if digits is not None and (digits or abs(written) > 1 or decimals == 1):
                short_numbers[cell] = written, digits
        if not short_numbers:
            return
        # A student who rounds too far may carry on with what they wrote, or with the calculator's digits.
        variants = [(True, propagation.WRITTEN), (True, propagation.EXACT), (False, propagation.EXACT)]
        for is_student, version in variants if propagation.has_diverged(step.method) else variants[:2]:
            values = np.ravel(step.method.function(*propagation.get_inputs(step.method, is_student, version))).tolist()
            for cell, (written, digits) in short_numbers.items():
                if matches_value(written, values[cell], get_last_digit_unit(digits)):
                    self.explained.setdefault(TOO_FEW_DECIMALS, set()).add(cell)
                    if digits and abs(written - values[cell]) <= get_last_digit_unit(digits) / 2 + 1e-9:
                        self.underrounded.add(cell)


def diagnose_mistakes(evaluations: Sequence[StepEvaluation], point_count: int) -> dict[str, Mistake]:
    """Map the id of each incorrect cell to its mistake, if that explains more cells than it contradicts."""
    evidences = []
    cost = 0.0
    for evaluation in evaluations:
        if cost > MAX_COST:
            break
        call_total = call_counter.total
        evidence = Evidence(evaluation.matcher, evaluation.credited)
        if not evaluation.has_impossible_input:
            evidence.examine_cells(evaluation.incorrect)
        evidences.append(evidence)
        if evaluation.incorrect:
            # `get_inputs` counts the call on written values, but not the one on exact values before it.
            call_count = call_counter.total - call_total + len(evidence.candidate_counts)
            cost += estimate_step_cost(call_count, len(evaluation.incorrect), point_count)
    support: dict[Mistake, int] = defaultdict(int)
    for evidence in evidences:
        for mistake, cells in evidence.explained.items():
            support[mistake] += len(cells)
    for mistake, explained_count in support.items():
        candidates = [evidence for evidence in evidences if mistake in evidence.candidate_counts]
        unexplained_count = sum(evidence.candidate_counts[mistake] for evidence in candidates) - explained_count
        # Among many incorrect cells, a few match any mistake by chance.
        if unexplained_count > explained_count:
            support[mistake] = 0
        for evidence in evidences:
            if support[mistake] > 0:
                support[mistake] -= evidence.count_contradictions(mistake)
        # Guessed cluster numbers and small counts match a mistake about half of the time.
        miss_count = unexplained_count + explained_count - support[mistake]
        steps = (evidence.matcher.step for evidence in candidates)
        is_guessable = any(step.is_guessable or isinstance(step.cells[0].format, Cluster) for step in steps)
        if is_guessable and explained_count < MIN_GUESSABLE_MATCHES_PER_MISS * miss_count:
            support[mistake] = 0
    diagnosed = sorted((mistake for mistake in support if support[mistake] > 0), key=support.__getitem__, reverse=True)
    mistakes = {}
    for evidence in evidences:
        by_index = dict.fromkeys(evidence.underrounded, TOO_FEW_DECIMALS)
        for mistake in reversed(diagnosed):  # the best supported overwrites the others
            by_index |= dict.fromkeys(evidence.explained.get(mistake, ()), mistake)
        for cell, mistake in by_index.items():
            mistakes[evidence.matcher.step.cells[cell].id] = mistake
    return mistakes
