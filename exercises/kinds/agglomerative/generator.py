"""Random linkage problems with one tree, which no rounding can change."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer, MatrixRows
from exercises.kinds.agglomerative.problem import Agglomerative, Cut, validate_options
from exercises.limits import MAX_POINTS
from exercises.notation import get_last_digit_unit
from exercises.parts.linkage_problem import list_merge_constraints
from exercises.parts.sampling import MatrixSettings, build_problem
from exercises.search import Constraint, Priority, constrain_setting, search_candidates
from exercises.text import Text
from reference import linkage
from reference.arrays import Floats, Ints
from reference.distances import compute_distances
from reference.linkage import LinkageName, Merge, WardHeight

MAX_MERGE_COUNT = 6_000  # over all the candidates for one problem


class AgglomerativeSettings(MatrixSettings):
    computes_means: ClassVar[bool] = True

    n: Integer = Field(6, ge=2, le=MAX_POINTS, description="Number of points.")
    linkage: LinkageName = Field("single", description="How far apart two clusters are.")
    ward_height: WardHeight = Field("sse-increase", description="The scale of Ward's heights.")
    given: Literal["points", "distances", "similarities"] | None = Field(
        None, description="What the problem gives. By default distances, unless the linkage or metric needs points."
    )
    similarities: MatrixRows | None = Field(None, description="Your own matrix of similarities.")
    cut: Cut | None = Field(Cut(clusters=2), description='`{"clusters": 3}`, `{"height": 2.5}`, or null for no cut.')
    ties: bool = Field(False, description="Whether some merge has a tie.")

    def get_custom_data(self) -> dict[str, Any]:
        return super().get_custom_data() | ({"similarities": self.similarities} if self.similarities else {})

    @property
    def data_field(self) -> str:
        """The problem field that holds the data: "points", "distances" or "similarities"."""
        needs_points = self.linkage in ("centroid", "ward") or "metric" in self.model_fields_set
        return next(iter(self.get_custom_data()), None) or self.given or ("points" if needs_points else "distances")

    @property
    def unscaled_grid_size(self) -> int:
        """The default grid size. It grows with `n`, or two merge heights would almost always be close."""
        return super().unscaled_grid_size if self.n <= 8 else 10 * self.n

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.requires_step("members") and not (self.requires_step("heights") or self.requires_step("updates")):
            suggestions |= self.suggest_min_sizes(n=6)  # with 5 points, guessed merges often follow from each other
        if self.cut and self.cut.clusters and self.cut.clusters > self.point_count:
            suggestions |= {"n": min(self.cut.clusters + 3, MAX_POINTS), "cut": Cut(clusters=2)}
        if self.linkage == "ward" and not self.requires_step("updates"):
            suggestions["decimals"] = 3  # at 2, rounding in the hidden linkages can move a height by 0.1
        return suggestions

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_options(self.linkage, self.metric, self.data_field == "similarities", self.cut, self.point_count)
        if self.linkage in ("centroid", "ward") and self.given == "distances" and not self.distances:
            raise InputError(Text("{linkage} linkage is generated from points", linkage=self.linkage), "given")
        return self


def generate_problem(settings: AgglomerativeSettings, rng: Generator) -> Agglomerative:
    """Sample a problem that satisfies `settings`."""
    return search_candidates(
        settings,
        lambda: build_problem(Agglomerative, settings, **_sample_data(settings, rng)),
        lambda problem: _list_constraints(problem, settings),
        MAX_MERGE_COUNT // max(8, settings.point_count, settings.point_count**2 // 30),
    )


def _sample_data(settings: AgglomerativeSettings, rng: Generator) -> dict[str, Any]:
    """Return the data field of a candidate: points, distances or similarities."""
    if settings.get_custom_data() or settings.data_field == "points":
        return settings.sample_data(rng)
    # Integers ranked like the distances of random points, so that the matrix has clusters.
    n = settings.n
    points, pairs = rng.random((n, 2)), linkage.get_pair_indices(n)
    ranks = compute_distances(points, points)[pairs].argsort().argsort()
    values = rng.integers(0 if settings.ties else 1, 6, len(ranks)).cumsum()[ranks] + rng.integers(1, 20)
    if settings.linkage in ("average", "weighted"):
        values *= settings.coordinate_scale
    if settings.data_field == "distances" and settings.cut and (height := settings.cut.height or 0) > 0:
        values = _scale_distances(values, height, rng)
    matrix = np.zeros((n, n))
    matrix[pairs] = matrix[pairs[::-1]] = values
    if settings.data_field == "similarities":
        scale = 10 ** len(str(values.max()))
        matrix = (scale - matrix * (scale // (values.max() + 1))) / scale
    return {settings.data_field: {f"A{number}": row for number, row in enumerate(matrix.tolist(), 1)}}


def _scale_distances(distances: Ints, cut_height: float, rng: Generator) -> Any:
    """Shift and scale `distances` so that `cut_height` lies among the smaller ones."""
    pivot = np.quantile(distances, rng.uniform(0.05, 0.5))
    if distances.min() < cut_height < np.median(distances):
        return distances
    exponent = math.floor(math.log10(cut_height / (pivot - distances.min() + 1)))
    return np.round((distances - round(pivot)) * 10.0**exponent + round(cut_height, -exponent), max(0, -exponent))


def _list_constraints(problem: Agglomerative, settings: AgglomerativeSettings) -> Iterator[Constraint]:
    """Yield the merge constraints, and require a cut height to lie between two merges and not near either."""
    tree: list[Merge] = []
    yield from list_merge_constraints(problem, settings, settings.ties, tree)
    if problem.cut and problem.cut.height is not None:
        heights: Floats = np.array([merge.height for merge in tree])
        merge_count = linkage.count_merges_within(heights.tolist(), problem.cut.height, problem.rule.is_similarity)
        yield constrain_setting(settings, "cut", 0 < merge_count < len(tree))
        gaps = np.abs(heights - problem.cut.height)
        yield Constraint(Priority.MARGIN, ((gaps <= 1e-9) | (gaps >= 3 * get_last_digit_unit(problem.decimals))).all())
