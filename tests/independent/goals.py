"""The marking goals, and how each is measured on a case."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import Any

from tests.independent import guessers
from tests.independent.attempts import fill_worksheet, inject_slips, sample_profile
from tests.independent.guessers import AnswerFrequencies, Answers
from tests.independent.harness import PRESETS, Case, Exercise, Grade, UnsupportedSettingsError
from tests.independent.worksheet import Rounding, Worksheet

LARGE_SLIP_SIZES = (0.3, 0.3, 0.5, 1, 2)
MIN_PRACTICE_COUNT = 30
SCREENING_COUNT = 3
FINALIST_COUNT = 3

type Strategy = Callable[[Case, str, Exercise], Answers]  # the string is the problem's seed


@dataclass(frozen=True)
class Sampling:
    """`problem_count` problems, each worked by `student_count` honest students."""

    seed: str
    problem_count: int
    student_count: int = 1

    def list_seeds(self) -> list[str]:
        return [f"{self.seed}-{index}" for index in range(self.problem_count)]


@dataclass(frozen=True)
class Observation:
    """One graded sheet. `value` is its contribution to the goal's mean, from 0 to 1."""

    value: float
    exercise: Exercise
    answers: Answers
    grade: Grade
    note: str
    slips: Sequence[str] = ()

    def build_record(self) -> dict[str, Any]:
        """Return the sheet as JSON. `lost` lists the only cells that an honest student should lose."""
        return {
            "note": self.note,
            "lost": list(self.slips),
            "actually_lost": self.grade.lost_cells,
            "score": self.grade.score,
            "mistakes": self.grade.mistakes,
            "problem": self.exercise.problem,
            "answers": self.answers,
        }


def compute_mean_value(observations: Sequence[Observation]) -> float:
    return fmean(observation.value for observation in observations)


def _iterate_careful_work(case: Case, sampling: Sampling) -> Iterator[tuple[Exercise, Worksheet]]:
    for seed in sampling.list_seeds():
        exercise = case.generate_exercise(seed)
        for student in range(sampling.student_count):
            profile = sample_profile(f"{case} {seed} {student}")
            yield exercise, fill_worksheet(exercise.problem, exercise.sheet, profile)


def _grade_work(exercise: Exercise, work: Worksheet, is_failure: Callable[[list[str]], bool]) -> Observation:
    grade = exercise.grade_answers(work.answers)
    note = f"rounding: {work.profile.rounding}; routes: {work.routes}; values without the slips: {work.slips}"
    return Observation(is_failure(grade.lost_cells), exercise, work.answers, grade, note, list(work.slips))


def measure_excess_loss(case: Case, sampling: Sampling, slip_count: int) -> list[Observation]:
    """Observe whether a sheet with `slip_count` slips loses more than `slip_count` cells."""
    observations = []
    for exercise, careful_work in _iterate_careful_work(case, sampling):
        work = inject_slips(exercise.problem, careful_work, slip_count) if slip_count else careful_work
        if work:
            observations.append(_grade_work(exercise, work, lambda lost_cells: len(lost_cells) > slip_count))
    return observations


def _list_slip_locations(work: Worksheet, cell: str) -> set[str]:
    """Return `cell`, and any other cell in which a slip gives the same sheet on another route.

    A slip in TSS followed by BSS = TSS − WSS moves both cells equally, as does a slip in BSS with TSS = WSS + BSS.
    """
    if cell == "result.tss" and work.routes["totals"] == "bss = tss - wss":
        return {cell, "result.bss"}
    return {cell}


def measure_accepted_slips(case: Case, sampling: Sampling, sizes: Sequence[float]) -> list[Observation]:
    """Observe whether a cell with a slip of a size in `sizes` earns credit.

    A slip that only cancels the student's accumulated rounding error is not an error, and is not counted.
    """
    observations = []
    for exercise, careful_work in _iterate_careful_work(case, sampling):
        cells = [cell for cell in careful_work.slip_candidates if exercise.cells[cell]["format"] == "number"]
        if not (work := inject_slips(exercise.problem, careful_work, 1, sizes, cells)):
            continue
        [cell] = work.slips
        exact_profile = replace(careful_work.profile, rounding=Rounding.EXACT)
        exact_text = fill_worksheet(exercise.problem, exercise.sheet, exact_profile).entries.get(cell, work.slips[cell])
        if abs(float(work.entries[cell]) - float(exact_text)) >= min(sizes) - 1e-9:
            observations.append(_grade_work(exercise, work, _list_slip_locations(work, cell).isdisjoint))
    return observations


def _count_frequencies(case: Case, sampling: Sampling) -> AnswerFrequencies:
    practice = Sampling(f"{sampling.seed}-practice", max(MIN_PRACTICE_COUNT, sampling.problem_count))
    return AnswerFrequencies(case.generate_exercise(seed).exact_work for seed in practice.list_seeds())


def _measure_score(exercise: Exercise, answers: Answers, note: str) -> Observation:
    grade = exercise.grade_answers(answers)
    return Observation(grade.score, exercise, answers, grade, note)


def measure_commonest_score(case: Case, sampling: Sampling) -> list[Observation]:
    """Observe the score of the commonest answers, which are learned from other problems than those graded."""
    frequencies = _count_frequencies(case, sampling)
    return [
        _measure_score(exercise, frequencies.fill_commonest(exercise.cells), "commonest answers")
        for exercise in map(case.generate_exercise, sampling.list_seeds())
    ]


def _copy_classmate(case: Case, seed: str, exercise: Exercise) -> Answers:
    return guessers.copy_answers(exercise.cells, case.generate_exercise(f"{seed}-classmate").exact_work)


def _fill_invented_step(
    case: Case, seed: str, exercise: Exercise, step: str, constant: int, limit: int | None
) -> Answers:
    practice = case.generate_exercise(f"{seed}-classmate")
    return guessers.fill_invented_step(exercise.cells, practice.problem, practice.sheet, step, constant, limit)


def _list_strategies(cells: guessers.Cells) -> dict[str, Strategy]:
    """Return the ways to fill `cells` without working the problem, by name."""
    strategies: dict[str, Strategy] = {
        "zeros": lambda case, seed, exercise: guessers.fill_constant(exercise.cells, 0),
        "ones": lambda case, seed, exercise: guessers.fill_constant(exercise.cells, 1),
        "fives, alternating choices": lambda case, seed, exercise: guessers.fill_constant(exercise.cells, 5, True),
        "random": lambda case, seed, exercise: guessers.fill_random(exercise.cells, seed),
        "classmate": _copy_classmate,
    }
    numeric_cells = {cell: definition for cell, definition in cells.items() if definition["format"] == "number"}
    for step in guessers.list_steps(numeric_cells):
        for constant, limit in ((0, 1), (99, 1), (1, None)):
            name = f"{constant} in {'the first cell' if limit else 'every cell'} of {step}, and what follows trivially"
            strategies[name] = partial(_fill_invented_step, step=step, constant=constant, limit=limit)
    return strategies


def _measure_strategy(
    case: Case, name: str, strategy: Strategy, min_lost_count: int, sampling: Sampling
) -> list[Observation]:
    """Observe the score that `strategy` earns through follow-through, or 0 if it loses under `min_lost_count` cells."""
    observations = []
    for seed in sampling.list_seeds():
        exercise = case.generate_exercise(seed)
        answers = strategy(case, seed, exercise)
        observation = _measure_score(exercise, answers, f"{name}; ask={case.settings.get('ask')}")
        grade = observation.grade
        is_counted = grade.has_follow_through and len(grade.lost_cells) >= min_lost_count
        baseline = exercise.grade_answers(answers, follow_through=0).score if is_counted else grade.score
        observations.append(replace(observation, value=grade.score - baseline))
    return observations


def _measure_worst_strategy(cases: Sequence[Case], sampling: Sampling, min_lost_count: int = 0) -> list[Observation]:
    """Return the observations of the case and no-work strategy that earn the most follow-through on average.

    The combinations are screened on a few problems and the worst are measured again on other problems, because the
    maximum of many small samples overestimates. Cases whose settings the generator rejects are skipped.
    """
    screening = Sampling(f"{sampling.seed}-screening", SCREENING_COUNT)
    candidates = []
    for case in cases:
        with suppress(UnsupportedSettingsError):
            for name, strategy in _list_strategies(case.generate_exercise(screening.list_seeds()[0]).cells).items():
                measure = partial(_measure_strategy, case, name, strategy, min_lost_count)
                candidates.append((compute_mean_value(measure(screening)), measure))
    finalists = sorted(candidates, key=lambda candidate: -candidate[0])[:FINALIST_COUNT]
    return max((measure(sampling) for _, measure in finalists), key=compute_mean_value, default=[])


def measure_unearned_credit(case: Case, sampling: Sampling) -> list[Observation]:
    return _measure_worst_strategy([case], sampling)


def measure_unearned_credit_with_ask(case: Case, sampling: Sampling, min_lost_count: int = 0) -> list[Observation]:
    """Observe the worst `ask` that lists one step, two steps, or all steps but one."""
    steps = guessers.list_steps(case.generate_exercise(sampling.list_seeds()[0]).cells)
    sizes = sorted({1, 2, len(steps) - 1} & set(range(1, len(steps))))
    cases = [case.add_settings({"ask": list(ask)}) for size in sizes for ask in combinations(steps, size)]
    return _measure_worst_strategy(cases, sampling, min_lost_count)


def measure_copied_round_score(case: Case, sampling: Sampling) -> list[Observation]:
    return [
        _measure_score(exercise, guessers.copy_first_round(exercise.exact_work), "round 1 copied")
        for exercise in map(case.generate_exercise, sampling.list_seeds())
    ]


def measure_unchanged_second_round(case: Case, sampling: Sampling) -> list[Observation]:
    """Observe whether round 2 assigns every point to the same cluster as round 1."""
    observations = []
    for observation in measure_copied_round_score(case, sampling):
        entries, names = observation.exercise.exact_work.entries, observation.exercise.problem["points"]
        is_unchanged = all(entries[f"round1.{name}.cluster"] == entries[f"round2.{name}.cluster"] for name in names)
        observations.append(replace(observation, value=is_unchanged))
    return observations


def measure_classmate_diagnoses(case: Case, sampling: Sampling) -> list[Observation]:
    """Observe whether the marker names a mistake on the correct answers to another problem."""
    observations = []
    for seed in sampling.list_seeds():
        exercise = case.generate_exercise(seed)
        observation = _measure_score(exercise, _copy_classmate(case, seed, exercise), "classmate's sheet")
        observations.append(replace(observation, value=bool(observation.grade.mistakes)))
    return observations


@dataclass(frozen=True)
class Goal:
    """The mean value of the observations from `measure` must be at most `limit`, on each case that `applies_to`."""

    description: str
    limit: float
    measure: Callable[[Case, Sampling], list[Observation]]
    applies_to: Callable[[Case], bool] = lambda case: True


def _has_numbers(case: Case) -> bool:
    return case.kind != "dbscan"  # its cells are sets, counts and choices


def _has_several_steps(case: Case) -> bool:
    return case.kind != "distances"


GOALS = {
    "careful": Goal("sheets without a slip that lose a cell", 0.001, partial(measure_excess_loss, slip_count=0)),
    "1-slip": Goal("sheets with 1 slip that lose more than 1 cell", 0, partial(measure_excess_loss, slip_count=1)),
    "2-slips": Goal("sheets with 2 slips that lose more than 2", 0.01, partial(measure_excess_loss, slip_count=2)),
    "3-slips": Goal("sheets with 3 slips that lose more than 3", 0.02, partial(measure_excess_loss, slip_count=3)),
    "error-0.1": Goal(
        "errors of 0.1 that earn credit", 0.01, partial(measure_accepted_slips, sizes=(0.1,)), _has_numbers
    ),
    "error-0.3": Goal(
        "errors of 0.3 or more that earn credit",
        0,
        partial(measure_accepted_slips, sizes=LARGE_SLIP_SIZES),
        _has_numbers,
    ),
    "commonest": Goal(
        "score of the commonest answer in each cell",
        0.25,
        measure_commonest_score,
        lambda case: case.name in ("standard", "midterm"),
    ),
    "no-work": Goal("follow-through earned by the best no-work strategy", 0.02, measure_unearned_credit),
    "no-work-ask": Goal(
        "the same with the worst reduced `ask`",
        0.02,
        measure_unearned_credit_with_ask,
        lambda case: case.name in PRESETS and _has_several_steps(case),
    ),
    # A guess that is incorrect in one cell is the sheet of an honest student with one slip, who loses only that cell.
    "ask-2-lost": Goal(
        "the same, on the sheets that lose 2 cells or more",
        0.02,
        partial(measure_unearned_credit_with_ask, min_lost_count=2),
        lambda case: case.name in PRESETS and _has_several_steps(case),
    ),
    "copy-round": Goal(
        "score of k-means round 1 copied into the later rounds",
        0.6,
        measure_copied_round_score,
        lambda case: case.kind == "kmeans" and case.name in (*PRESETS, "midterm"),
    ),
    "same-round": Goal(
        "midterm k-means problems whose round 2 repeats the clusters of round 1",
        0,
        measure_unchanged_second_round,
        lambda case: case.kind == "kmeans" and case.name == "midterm",
    ),
    "classmate": Goal("classmates' sheets on which a mistake is named", 0.05, measure_classmate_diagnoses),
}
