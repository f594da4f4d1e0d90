"""The settings and generator of the kind `distances`."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.fields import Integer
from exercises.kinds.distances.mistakes import list_wrong_measures
from exercises.kinds.distances.problem import Distances
from exercises.limits import MAX_POINTS
from exercises.notation import get_last_digit_unit
from exercises.parts.sampling import PointSettings, build_problem
from exercises.search import Constraint, Priority, search_candidates
from reference.arrays import Floats
from reference.distances import compute_distances

MAX_SAMPLED_CELLS = 20_000  # over all the candidates for one problem


class DistancesSettings(PointSettings):
    n: Integer = Field(5, ge=2, le=MAX_POINTS, description="Number of points.")


def generate_problem(settings: DistancesSettings, rng: Generator) -> Distances:
    """Sample a problem that satisfies `settings`."""
    points = search_candidates(
        settings,
        lambda: settings.sample_points(rng),
        lambda points: [Constraint(Priority.DIAGNOSIS, _shows_each_mistake(np.array(list(points.values())), settings))],
        MAX_SAMPLED_CELLS // settings.point_count**2 + 5,
    )
    return build_problem(Distances, settings, points=points)


def _shows_each_mistake(points: Floats, settings: DistancesSettings) -> bool:
    """Return whether each named mistake changes at least a third of the distances."""
    expected = compute_distances(points, points, settings.metric)
    measures = list_wrong_measures(settings.metric, points.shape[1])
    margin = min(3 * get_last_digit_unit(settings.decimals), 1)
    min_changed_count = len(points) * (len(points) - 1) / 6
    detectable = {
        mistake
        for mistake, measure in measures
        if np.tril(np.abs(measure(points, points) - expected) > margin, -1).sum() >= min_changed_count
    }
    return all(mistake in detectable for mistake, _ in measures)
