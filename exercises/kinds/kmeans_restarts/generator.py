"""Random problems whose starts end differently: many starts are run on each of a batch of point sets."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.fields import Integer
from exercises.kinds.kmeans_restarts.problem import MAX_STARTS, KMeansRestarts
from exercises.limits import MAX_POINTS
from exercises.parts import centroid_sampling as sampling
from exercises.parts.centroid_data import MAX_ROUNDS
from exercises.parts.centroid_sampling import TIE_TOLERANCE, CentroidSettings, compute_sse_margin
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, compute_penalty, constrain_setting, search_candidates
from reference.arrays import Floats, Ints
from reference.distances import Metric

DISTANCES_PER_BATCH = 2500
MAX_DISTANCE_COUNT = 2_000_000  # over all the rounds of all the candidates for one problem
RUNS_PER_START = 5
MIN_DIFFERENT_RESULTS = 3  # further starts may end like an earlier one


class RestartsSettings(CentroidSettings):
    n: Integer = Field(6, ge=2, le=MAX_POINTS, description="Number of points.")
    metric: Metric = Field("euclidean", description="The distance measure.")
    k: Integer = Field(2, ge=2, le=20, description="Number of clusters.")
    starts: Integer = Field(2, ge=2, le=MAX_STARTS, description="Number of starts.")
    rounds: Integer = Field(2, ge=1, le=MAX_ROUNDS, description="Rounds that each start takes to finish.")

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        # Few points converge in few rounds, and have few local optima.
        if self.n < (min_point_count := max(4 * (self.rounds - 1), self.starts + 3)):
            suggestions["n"] = min_point_count
        is_linear = not self.points and self.dimensions - (self.metric == "cosine") == 1  # cosine ignores the length
        if is_linear:
            suggestions["n"] = max(suggestions.get("n", self.n), 3 * self.k)
        if is_linear or self.starts > self.k + 1:
            suggestions["k"] = max(self.k, min(3, self.point_count // 2))
        if self.point_count <= self.k + 2 and not self.points:
            suggestions["rounds"] = 1
        return suggestions


class Candidate(NamedTuple):
    points: Floats  # (n, d)
    point_indices: Ints  # (n,), for the points' names
    starts: Floats  # (starts, k, d)
    constraints: list[Constraint]


def generate_problem(settings: RestartsSettings, rng: Generator) -> KMeansRestarts:
    """Sample a problem that satisfies `settings`."""
    per_set = RUNS_PER_START * settings.starts * settings.point_count * settings.k
    set_count = max(1, DISTANCES_PER_BATCH // per_set)
    max_samples = MAX_DISTANCE_COUNT // (set_count * per_set * (settings.rounds + 1))
    sample = partial(_sample_candidate, settings, rng, set_count)
    candidate = search_candidates(settings, sample, lambda candidate: candidate.constraints, max_samples)
    points = settings.assign_names(candidate.points, candidate.point_indices)
    return build_problem(KMeansRestarts, settings, points=points, starts=candidate.starts.tolist())


def _sample_candidate(settings: RestartsSettings, rng: Generator, set_count: int) -> Candidate:
    """Run many starts on each of `set_count` point sets, and return the best starts of the best set."""
    runs_per_set = RUNS_PER_START * settings.starts
    point_sets, point_indices = settings.sample_batch(rng, set_count)
    points = point_sets.repeat(runs_per_set, axis=0)
    starts = sampling.sample_centroids(rng, points, settings.k)
    run_constraints, sses = _evaluate_runs(settings, points, starts)
    penalties = np.reshape(sum(map(compute_penalty, run_constraints)), (set_count, runs_per_set))
    set_penalties = np.sort(penalties)[:, settings.starts - 1]

    different: list[int] = []  # the best set's usable runs that have different SSEs
    for set_index in np.flatnonzero(set_penalties == set_penalties.min()).tolist():
        set_ranked = set_index * runs_per_set + penalties[set_index].argsort(kind="stable")
        usable = set_ranked[: np.count_nonzero(penalties[set_index] <= set_penalties[set_index])]
        set_different = usable[_select_distinct_runs(settings, sses[usable].tolist(), points.shape[-1])].tolist()
        if len(set_different) > len(different):
            different, ranked = set_different, set_ranked
        if len(different) >= settings.starts:
            break
    # If there are too few different SSEs, add other starts, but not those that reach the best result again.
    min_sse = sses[different].min()
    others = sorted(ranked.tolist(), key=lambda run: (penalties.flat[run], bool(sses[run] < min_sse + TIE_TOLERANCE)))
    by_start: dict[frozenset[bytes], int] = {}
    for run in [*different, *others]:
        by_start.setdefault(frozenset(centroid.tobytes() for centroid in starts[run]), run)
        if len(by_start) == settings.starts:
            break
    selected = rng.permutation(np.resize(list(by_start.values()), settings.starts))
    best_sse, runner_up = np.sort(sses[selected])[:2]
    lead_margin = compute_sse_margin(runner_up, settings.point_count, points.shape[-1], settings.decimals)
    constraints = [
        *(constraint._replace(is_met=np.asarray(constraint.is_met)[selected].all()) for constraint in run_constraints),
        Constraint(Priority.REQUIRED, len(by_start) == settings.starts, "starts"),
        Constraint(Priority.STRUCTURE, runner_up - best_sse > TIE_TOLERANCE),
        Constraint(Priority.MARGIN, runner_up - best_sse > lead_margin),
        Constraint(Priority.VARIETY, len(different) >= min(settings.starts, MIN_DIFFERENT_RESULTS)),
    ]
    set_index = selected[0] // runs_per_set
    return Candidate(point_sets[set_index], point_indices[set_index], starts[selected], constraints)


def _evaluate_runs(settings: RestartsSettings, points: Floats, starts: Floats) -> tuple[list[Constraint], Floats]:
    """Return the constraints on each run, and its final SSE."""
    # One round more than is asked for shows that the run has finished.
    distances, labels, centroids, moved = sampling.run_batch(points, starts, settings.metric, settings.rounds + 1)
    # No cluster is empty, or one slip short of holding every point, from which nothing is followed through.
    sizes = sampling.count_members(labels, settings.k)
    constraints = [
        *sampling.list_assignment_constraints(settings, distances, points.shape[-1]),
        constrain_setting(settings, "rounds", ~moved[-1]),
        constrain_setting(settings, "rounds", moved[:-1].all(axis=0)),
        Constraint(Priority.STRUCTURE, ((sizes > 0) & (sizes <= max(settings.point_count - 2, 3))).all(axis=(0, 2))),
    ]
    assigned_centroids = np.take_along_axis(centroids[-1], labels[-1][..., None], axis=1)
    return constraints, ((points - assigned_centroids) ** 2).sum(axis=(1, 2))


def _select_distinct_runs(settings: RestartsSettings, sse: list[float], dimensions: int) -> list[int]:
    """Return the indices of a greedy subset of runs whose values in `sse` no rounding could reorder."""
    selected: list[int] = []
    for run, value in enumerate(sse):
        margin = compute_sse_margin(value, settings.point_count, dimensions, settings.decimals)
        if all(abs(value - sse[other]) > margin for other in selected):
            selected.append(run)
    return selected
