"""Answers of students who do none of the work, or only its first round."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import dropwhile
from typing import Any

from tests.independent.formulas import Problem
from tests.independent.students import STUDENTS
from tests.independent.worksheet import ImpossibleWorkError, Profile, Worksheet

type Cells = Mapping[str, Mapping[str, Any]]
type Answers = dict[str, str]


def fill_constant(cells: Cells, constant: int, alternates_choices: bool = False) -> Answers:
    """Write `constant` in every numeric cell. Other cells get their first option, or cycle through the options."""
    answers, step_counts = {}, Counter[str]()
    for cell, definition in cells.items():
        index = step_counts[definition["step"]] if alternates_choices else 0
        step_counts[definition["step"]] += 1
        options = _list_options(definition)
        if definition["format"] in ("number", "count"):
            answers[cell] = str(constant)
        elif definition["format"] == "set":
            answers[cell] = " ".join(options[: index + 2])
        else:
            answers[cell] = options[index % len(options)]
    return answers


def fill_random(cells: Cells, seed: str) -> Answers:
    generator = random.Random(seed)
    answers = {}
    for cell, definition in cells.items():
        options = _list_options(definition)
        if definition["format"] == "number":
            answers[cell] = f"{generator.uniform(0, 10):.2f}"
        elif definition["format"] == "count":
            answers[cell] = str(generator.randint(1, 6))
        elif definition["format"] == "set":
            answers[cell] = " ".join(generator.sample(options, min(len(options), generator.choice((2, 2, 3)))))
        else:
            answers[cell] = generator.choice(options)
    return answers


def _list_options(definition: Mapping[str, Any]) -> list[str]:
    return [str(option) for option in definition.get("choices", (1, 2))]


class AnswerFrequencies:
    """The answers that a student has seen on solved practice sheets."""

    def __init__(self, worksheets: Iterable[Worksheet]) -> None:
        self.by_cell: dict[str, Counter[str]] = defaultdict(Counter)
        self.by_step: dict[str, Counter[str]] = defaultdict(Counter)
        for work in worksheets:
            for cell, text in work.answers.items():
                self.by_cell[cell][text] += 1
                self.by_step[work.sheet["cells"][cell]["step"]][text] += 1

    def fill_commonest(self, cells: Cells) -> Answers:
        """Write each cell's commonest answer, or its step's if no practice sheet had the cell."""
        counters = {cell: self.by_cell[cell] or self.by_step[definition["step"]] for cell, definition in cells.items()}
        return {cell: counter.most_common(1)[0][0] for cell, counter in counters.items() if counter}


def copy_answers(cells: Cells, classmate_work: Worksheet) -> Answers:
    return {cell: text for cell, text in classmate_work.answers.items() if cell in cells}


def list_steps(cells: Cells) -> list[str]:
    return list(dict.fromkeys(definition["step"] for definition in cells.values()))


def fill_invented_step(
    cells: Cells,
    practice_problem: Problem,
    practice_sheet: Mapping[str, Any],
    step: str,
    constant: int,
    limit: int | None,
) -> Answers:
    """Write `constant` in the first `limit` cells of `step`, and memorized answers in the later steps.

    The memorized answers are those that follow from the constant on `practice_problem`. They follow on the student's
    own problem only where the constant makes the work trivial. All other cells stay blank.
    """
    invented_cells = [cell for cell, definition in cells.items() if definition["step"] == step][:limit]
    profile = Profile(invented_values=dict.fromkeys(invented_cells, constant))
    work = Worksheet(practice_sheet, practice_problem["decimals"], profile)
    with suppress(ImpossibleWorkError, ZeroDivisionError):
        STUDENTS[practice_problem["kind"]](work, practice_problem)
    later_steps = list(dropwhile(step.__ne__, list_steps(cells)))[1:]
    answers = {cell: text for cell, text in copy_answers(cells, work).items() if cells[cell]["step"] in later_steps}
    return answers | dict.fromkeys(invented_cells, str(constant))


def copy_first_round(work: Worksheet) -> Answers:
    """Return the answers of the k-means worksheet `work`, with round 1 repeated in every later round."""
    entries = work.entries | {"result.converged": "yes"}
    return {cell: entries[re.sub(r"^(round|centroids)[1-9]\d*", r"\g<1>1", cell)] for cell in work.sheet["cells"]}
