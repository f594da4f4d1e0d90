"""Random comparisons: a natural clustering and an alternative with the same k, in either order."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Clusters, Integer
from exercises.kinds.compare.problem import Compare, CompareConventions
from exercises.limits import MAX_POINTS
from exercises.notation import get_last_digit_unit
from exercises.parts.cluster_sampling import ClusteredSettings, group_names, move_one_point, sample_labels
from exercises.parts.data import MatrixProblem, parse_labels
from exercises.parts.entropy_steps import MAX_ROUNDING_UNITS, is_hard_to_guess, shows_entropy_mistakes
from exercises.parts.index_steps import compute_weighted_mean, differs_visibly
from exercises.parts.sampling import MatrixSettings, build_problem
from exercises.parts.silhouette_steps import keeps_precision, shows_silhouette_mistakes
from exercises.parts.sse_steps import differs_widely, shows_wss_mistakes
from exercises.search import Constraint, Priority, search_candidates
from exercises.text import Text
from reference.external import compute_entropies, compute_proportions
from reference.silhouette import compute_silhouettes
from reference.sse import compute_cluster_means, compute_wss

RANDOM_CLASS_RATE = 0.6  # the share of points whose class is random, and not their natural cluster
MIN_ENTROPY_POINTS = 16


class CompareSettings(CompareConventions, ClusteredSettings, MatrixSettings):
    n: Integer = Field(7, ge=3, le=MAX_POINTS, description="Number of points. For entropy the default is 16.")
    k: Integer = Field(2, ge=2, le=20, description="Number of clusters in each clustering.")
    classes: Clusters | None = Field(None, description="For entropy: the true classes of your own points.")

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.index == "entropy":  # the points are only counted, and tiny clusters have few possible entropies
            suggestions["n"] = max(MIN_ENTROPY_POINTS, 4 * self.k)
        return suggestions

    @model_validator(mode="after")
    def _validate_classes(self) -> Self:
        if self.classes:
            names = [name for rows in self.get_custom_data().values() for name in rows]
            if not names:
                raise InputError(Text("give your own points or distances as well"), "classes")
            parse_labels(self.classes, names, "classes")
        return self


def generate_problem(settings: CompareSettings, rng: Generator) -> Compare:
    """Sample a problem that satisfies `settings`."""
    return search_candidates(
        settings,
        lambda: _sample_problem(settings, rng),
        lambda problem: _CONSTRAINTS[problem.index](problem, settings.can_show_mistakes),
        settings.max_samples // 2,
    )


def _sample_problem(settings: CompareSettings, rng: Generator) -> Compare:
    data = settings.sample_data(rng)
    unclustered = build_problem(MatrixProblem, settings, kind="compare", **data)
    distances, names = unclustered.matrix, unclustered.names
    natural = sample_labels(distances, settings.k, rng, spread_out=True)
    alternative = sample_labels(distances, settings.k, rng, spread_out=False)
    if np.array_equal(natural, alternative):
        alternative = move_one_point(distances, natural, rng)
    clusterings = [group_names(names, labels) for labels in rng.permutation([natural, alternative])]
    if settings.classes:
        retained = ([name for name in members if name in names] for members in settings.classes)
        data["classes"] = [members for members in retained if members]
    elif settings.index == "entropy":
        is_random = rng.random(len(names)) < RANDOM_CLASS_RATE
        classes = np.where(is_random, rng.integers(settings.k + 1, size=len(names)), natural)
        data["classes"] = [members for members in group_names(names, classes) if members]
    return build_problem(Compare, settings, clusterings=clusterings, **data)


def _list_sse_constraints(problem: Compare, can_show_mistakes: bool) -> Iterator[Constraint]:
    points = problem.coordinates
    assert points is not None
    first, second = (
        compute_wss(points, labels, compute_cluster_means(points, labels, max(labels) + 1)).sum()
        for labels in problem.labels
    )
    yield Constraint(Priority.STRUCTURE, differs_widely(max(first, second), min(first, second)))
    if can_show_mistakes:
        shows_mistakes = any(shows_wss_mistakes(points, labels, problem.decimals) for labels in problem.labels)
        yield Constraint(Priority.DIAGNOSIS, shows_mistakes)


def _list_silhouette_constraints(problem: Compare, can_show_mistakes: bool) -> Iterator[Constraint]:
    first, second = (compute_silhouettes(problem.matrix, labels).mean() for labels in problem.labels)
    yield from _list_winner_constraints(first, second, problem.decimals, 4)
    yield Constraint(Priority.MARGIN, all(keeps_precision(problem, labels) for labels in problem.labels))
    if can_show_mistakes:
        shows_mistakes = any(shows_silhouette_mistakes(problem, labels) for labels in problem.labels)
        yield Constraint(Priority.DIAGNOSIS, shows_mistakes)


def _list_entropy_constraints(problem: Compare, can_show_mistakes: bool) -> Iterator[Constraint]:
    base = problem.base
    first, second = (
        compute_weighted_mean(compute_entropies(compute_proportions(counts), base), counts.sum(axis=1))
        for counts in problem.counts
    )
    yield from _list_winner_constraints(first, second, problem.decimals, MAX_ROUNDING_UNITS)
    yield Constraint(Priority.VARIETY, all(is_hard_to_guess(counts, base) for counts in problem.counts))
    if can_show_mistakes:
        shows_mistakes = any(shows_entropy_mistakes(counts, base, problem.decimals) for counts in problem.counts)
        yield Constraint(Priority.DIAGNOSIS, shows_mistakes)


def _list_winner_constraints(first: Any, second: Any, decimals: int, last_digits: int) -> Iterator[Constraint]:
    """Yield the constraints that scores `first` and `second` differ, before and after rounding to `decimals`."""
    yield Constraint(Priority.STRUCTURE, differs_visibly(first, second, decimals, last_digits))
    yield Constraint(Priority.MARGIN, bool(abs(first - second) > 2 * get_last_digit_unit(decimals)))


_CONSTRAINTS = {
    "sse": _list_sse_constraints,
    "silhouette": _list_silhouette_constraints,
    "entropy": _list_entropy_constraints,
}
