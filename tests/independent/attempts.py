"""Build the worksheets of honest students, with and without slips."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tests.independent.formulas import Problem
from tests.independent.students import STUDENTS
from tests.independent.worksheet import DEFAULT_SLIP_SIZES, ImpossibleWorkError, Profile, Rounding, Worksheet

MAX_SLIP_RETRIES = 50


def fill_worksheet(problem: Problem, sheet: Mapping[str, Any], profile: Profile) -> Worksheet:
    work = Worksheet(sheet, problem["decimals"], profile)
    STUDENTS[problem["kind"]](work, problem)
    return work


def sample_profile(seed: str) -> Profile:
    return Profile(seed, random.Random(seed).choice(list(Rounding)))


def inject_slips(
    problem: Problem,
    careful_work: Worksheet,
    slip_count: int,
    sizes: Sequence[float] = DEFAULT_SLIP_SIZES,
    cells: Sequence[str] | None = None,
) -> Worksheet | None:
    """Repeat `careful_work` with slips in `slip_count` of `cells`, or return None if no sampled set of cells allows it.

    Half of the sampling weight is uniform over cells and half over steps, so that steps with one cell are covered.
    """
    sheet, profile = careful_work.sheet, careful_work.profile
    cells = careful_work.slip_candidates if cells is None else cells
    if len(cells) < slip_count:
        return None
    steps = [sheet["cells"][cell]["step"] for cell in cells]
    step_sizes = Counter(steps)
    weights = [1 / len(cells) + 1 / (len(step_sizes) * step_sizes[step]) for step in steps]
    generator = random.Random(f"{profile.seed} slip cells")
    for _ in range(MAX_SLIP_RETRIES):
        slip_cells = frozenset(generator.choices(cells, weights, k=slip_count))
        try:
            work = fill_worksheet(problem, sheet, replace(profile, slip_cells=slip_cells, slip_sizes=sizes))
        except ImpossibleWorkError:
            continue
        if len(work.slips) == slip_count:
            return work
    return None
