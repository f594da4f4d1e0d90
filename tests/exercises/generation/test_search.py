"""The order in which the search relaxes constraints."""

from itertools import cycle

import numpy as np
import pytest

from exercises import InputError
from exercises.parts.sampling import PointSettings
from exercises.search import Constraint, Priority, search_batches, search_candidates

VARIETY, DIAGNOSIS, MARGIN, STRUCTURE, REQUIRED = Priority


def _search_violations(candidates, settings=None):
    """Search among `candidates`, each of which is the set of the priorities that it violates."""
    samples = cycle(candidates)
    return search_candidates(
        settings or PointSettings(),
        lambda: next(samples),
        lambda violated: [Constraint(priority, priority not in violated, "n") for priority in Priority],
        100,
    )


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        ([{VARIETY}] * 25 + [set()], set()),
        ([{MARGIN}, {VARIETY, DIAGNOSIS}, {STRUCTURE}], {VARIETY, DIAGNOSIS}),
        ([{MARGIN, DIAGNOSIS}, {MARGIN}, {MARGIN, VARIETY}], {MARGIN}),
        ([{REQUIRED}] * 90 + [{STRUCTURE, MARGIN}], {STRUCTURE, MARGIN}),
    ],
)
def test_the_least_important_violations_win(candidates, expected):
    assert _search_violations(candidates) == expected


def test_a_required_constraint_is_relaxed_only_for_custom_data():
    with pytest.raises(InputError, match="n = 8, grid = 5"):
        _search_violations([None, {REQUIRED}, {REQUIRED}], PointSettings(grid=5))
    assert _search_violations([{REQUIRED}], PointSettings(points={"A": 1, "B": 2})) == {REQUIRED}


def test_the_best_candidate_of_a_batch_is_selected():
    constraints = [
        Constraint(VARIETY, np.array([True, False, False])),
        Constraint(MARGIN, np.array([False, False, True])),
    ]
    assert search_batches(PointSettings(), lambda: "batch", lambda _: constraints, 10) == ("batch", 2)
