"""The settings and generator of the kind `silhouette`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.fields import Integer
from exercises.kinds.silhouette.problem import Silhouette
from exercises.limits import MAX_POINTS
from exercises.parts import silhouette_steps as steps
from exercises.parts.cluster_sampling import ClusteredSettings, group_names, move_one_point, sample_labels
from exercises.parts.data import MatrixProblem
from exercises.parts.index_steps import IndexDecimals
from exercises.parts.sampling import MatrixSettings, build_problem
from exercises.search import Constraint, Priority, search_candidates
from reference.distances import Metric
from reference.silhouette import compute_silhouettes

MISLABEL_RATE = 0.4
MIN_POSITIVE_SHARE = 2 / 3


class SilhouetteSettings(IndexDecimals, ClusteredSettings, MatrixSettings):
    n: Integer = Field(7, ge=3, le=MAX_POINTS, description="Number of points.")
    metric: Metric = Field("manhattan", description="The distance measure.")


def generate_problem(settings: SilhouetteSettings, rng: Generator) -> Silhouette:
    """Sample a problem that satisfies `settings`."""
    has_mislabel = rng.random() < MISLABEL_RATE

    def sample_problem() -> Silhouette:
        data = settings.sample_data(rng)
        unclustered = build_problem(MatrixProblem, settings, kind="silhouette", **data)
        labels = sample_labels(unclustered.matrix, settings.k, rng)
        if has_mislabel:
            labels = move_one_point(unclustered.matrix, labels, rng)
        return build_problem(Silhouette, settings, clusters=group_names(unclustered.names, labels), **data)

    def list_constraints(problem: Silhouette) -> Iterator[Constraint]:
        values = compute_silhouettes(problem.matrix, problem.labels)
        yield Constraint(Priority.STRUCTURE, np.mean(values >= 0) > MIN_POSITIVE_SHARE)
        yield Constraint(Priority.MARGIN, steps.keeps_precision(problem, problem.labels))
        if settings.can_show_mistakes:
            yield Constraint(Priority.DIAGNOSIS, steps.shows_silhouette_mistakes(problem, problem.labels))

    return search_candidates(settings, sample_problem, list_constraints, settings.max_samples)
