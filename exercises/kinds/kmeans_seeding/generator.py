"""Random seeding problems."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.errors import InputError
from exercises.kinds.kmeans_seeding.problem import KMeansSeeding, Seeding
from exercises.notation import get_last_digit_unit
from exercises.parts.centroid_sampling import TIE_TOLERANCE, CentroidSettings
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, constrain_setting, search_candidates
from exercises.text import Text
from reference.distances import Metric
from reference.seeding import compute_probabilities, compute_seed_distances, find_farthest_points

MAX_PICK_COUNT = 8000  # over all the candidates for one problem


class SeedingSettings(CentroidSettings):
    computes_means: ClassVar[bool] = False

    metric: Metric = Field("euclidean", description="The distance measure.")
    method: Seeding = Field("farthest-first", description="How each centroid after the first is chosen.")
    ties: bool = Field(False, description="Whether two points tie for a pick of farthest-first.")

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.method == "farthest-first" and self.requires_step("picks") and not self.requires_step("distances"):
            suggestions |= self.suggest_min_sizes(n=12, k=5)  # about 1 in n guessed picks follows by chance
        return suggestions


class Candidate(NamedTuple):
    points: dict[str, list[float]]
    picks: list[int]  # fewer than k, if every point is then on a centroid
    leads: list[float]  # of each farthest point over the runner-up


def generate_problem(settings: SeedingSettings, rng: Generator) -> KMeansSeeding:
    """Sample a problem that satisfies `settings`."""
    max_samples = MAX_PICK_COUNT // (settings.k + settings.point_count // 10)
    sample = partial(_sample_candidate, settings, rng)
    candidate = search_candidates(settings, sample, partial(_list_constraints, settings), max_samples)
    if len(candidate.picks) < settings.k:
        raise InputError(Text("there are too few different points to fill {k} clusters", k=settings.k), "points")
    first, *later = (list(candidate.points)[pick] for pick in candidate.picks)
    sampled_names = later if settings.method == "kmeans++" else None
    return build_problem(KMeansSeeding, settings, points=candidate.points, first=first, drawn=sampled_names)


def _sample_candidate(settings: SeedingSettings, rng: Generator) -> Candidate:
    named_points = settings.sample_points(rng)
    points = np.array(list(named_points.values()))
    picks = [int(rng.integers(len(points)))]
    leads: list[float] = []
    while len(picks) < settings.k:
        nearest = compute_seed_distances(points, picks, settings.metric)
        *_, second, best = sorted(nearest.tolist())
        if best <= TIE_TOLERANCE:
            break
        if settings.method == "kmeans++":
            picks.append(int(rng.choice(len(points), p=compute_probabilities(nearest, settings.metric))))
        else:
            picks.append(find_farthest_points(nearest, picks)[0])
            leads.append(best - second)
    return Candidate(named_points, picks, leads)


def _list_constraints(settings: SeedingSettings, candidate: Candidate) -> Iterator[Constraint]:
    yield Constraint(Priority.REQUIRED, len(candidate.picks) == settings.k, "k")
    if candidate.leads:
        yield constrain_setting(settings, "ties", (min(candidate.leads) < TIE_TOLERANCE) == settings.ties)
        margin = 2 * get_last_digit_unit(settings.decimals)
        yield Constraint(Priority.MARGIN, all(lead < TIE_TOLERANCE or lead > margin for lead in candidate.leads))
