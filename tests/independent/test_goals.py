"""The marker meets the goals of `goals.py` for the independent students.

By default a case has too few sheets to resolve a rate of 1%, so each rate is asserted over all cases together, or
over those that are closest to its limit. TEST_SLOW asserts every goal on each case, with larger samples.
"""

import os

import pytest

from tests.independent.goals import GOALS, Sampling, compute_mean_value
from tests.independent.harness import list_cases

IS_SLOW = bool(os.environ.get("TEST_SLOW"))
RATE_GOALS = ("careful", "1-slip", "2-slips", "3-slips", "error-0.1", "error-0.3", "classmate")
SCORE_GOALS = ("commonest", "no-work", "ask-2-lost", "copy-round", "same-round")
AMPLIFYING_CASES = ("merge-clusters:ward", "agglomerative:ward", "sse:easy", "sse:standard", "sse:hard")
GUESSABLE_CASES = ("kmeans-seeding:easy", "kmedoids:standard", "agglomerative:easy")  # not pooled
NO_WORK_CASES = {
    "no-work": ("distances:standard", "pair-counting:standard", "kmeans-restarts:easy", "sse:standard"),
    "no-work-ask": ("mst:easy", "dbscan:standard", "kmedoids:easy", "sse:easy"),
    "ask-2-lost": ("agglomerative:easy", "merge-clusters:easy", "mst:easy", "dbscan:standard"),
}


def select_cases(goal_name, names=None):
    return [case for case in list_cases() if GOALS[goal_name].applies_to(case) and (not names or str(case) in names)]


def list_parameters():
    """Return the goal name, the cases to pool and the sampling of each test."""
    if IS_SLOW:
        samplings = dict.fromkeys(RATE_GOALS, Sampling("test", 75, 4)) | dict.fromkeys(
            SCORE_GOALS, Sampling("test", 100)
        )
        return [
            pytest.param(name, [case], sampling, id=f"{name}-{case}")
            for name, sampling in samplings.items()
            for case in select_cases(name)
        ]
    return [
        *(pytest.param(name, select_cases(name), Sampling("test", 3, 2), id=name) for name in RATE_GOALS),
        *(
            pytest.param(name, select_cases(name, AMPLIFYING_CASES), Sampling("test", 15, 4), id=f"{name}-amplified")
            for name in ("careful", "error-0.1", "error-0.3")
        ),
        *(
            pytest.param(name, select_cases(name, names), Sampling("test", 20), id=name)
            for name, names in NO_WORK_CASES.items()
        ),
        *(
            pytest.param("no-work-ask", [case], Sampling("test", 60), id=f"no-work-ask-{case}")
            for case in select_cases("no-work-ask", GUESSABLE_CASES)
        ),
        *(
            pytest.param(name, [case], Sampling("test", 20), id=f"{name}-{case}")
            for name in SCORE_GOALS
            if name not in NO_WORK_CASES
            for case in select_cases(name)
        ),
    ]


@pytest.mark.parametrize(("goal_name", "cases", "sampling"), list_parameters())
def test_mean_is_within_limit(goal_name, cases, sampling):
    goal = GOALS[goal_name]
    observations = [observation for case in cases for observation in goal.measure(case, sampling)]
    mean = compute_mean_value(observations)
    worst = max(observations, key=lambda observation: observation.value)
    assert mean <= goal.limit, f"{goal.description}: {mean:.2%} exceeds {goal.limit:.1%}, e.g. {worst.build_record()}"
