"""A problem of choosing k starting centroids among candidate points."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from exercises.errors import InputError, quote_value
from exercises.fields import Integer
from exercises.limits import MAX_POINTS
from exercises.parts.data import PointsProblem, validate_cluster_count, validate_known_names
from exercises.text import Text
from reference.arrays import compute_tolerance
from reference.seeding import compute_seed_distances, select_farthest_first

Seeding: TypeAlias = Literal["farthest-first", "kmeans++"]


class KMeansSeeding(PointsProblem):
    kind: Literal["kmeans-seeding"] = "kmeans-seeding"
    method: Seeding = "farthest-first"
    k: Integer = Field(ge=2, le=MAX_POINTS)
    first: str
    drawn: list[str] | None = Field(None, max_length=MAX_POINTS)

    @cached_property
    def known_picks(self) -> tuple[int, ...]:
        """The point indices of the given centroids: `first`, and for k-means++ those in `drawn`."""
        return tuple(self.names.index(name) for name in (self.first, *(self.drawn or ())))

    @model_validator(mode="after")
    def _validate_picks(self) -> Self:
        validate_cluster_count(self.k, len(self.points))
        validate_known_names([self.first], self.names, "first")
        validate_known_names(self.drawn or (), self.names, "drawn")
        if self.method == "kmeans++":
            self._validate_sampled_picks()
        elif self.drawn is not None:
            raise InputError(Text("only kmeans++ draws its centroids"), "drawn")
        elif self._is_repeated_pick(select_farthest_first(self.coordinates, self.known_picks[0], self.k, self.metric)):
            raise InputError(Text("there are too few different points to fill {k} clusters", k=self.k), "points")
        return self

    def _validate_sampled_picks(self) -> None:
        if len(self.known_picks) != self.k:
            message = Text(
                "must name the point drawn for each centroid after the first, {count} in all; got {value}",
                value=len(self.known_picks) - 1,
                count=self.k - 1,
            )
            raise InputError(message, "drawn")
        for count in range(2, self.k + 1):
            if self._is_repeated_pick(self.known_picks[:count]):
                name = quote_value(self.names[self.known_picks[count - 1]])
                raise InputError(Text("{name} is on an earlier centroid, so it cannot be drawn", name=name), "drawn")

    def _is_repeated_pick(self, picks: Sequence[int]) -> bool:
        """Return whether the last of `picks` coincides with a previous one."""
        nearest = compute_seed_distances(self.coordinates, picks[:-1], self.metric)
        return bool(nearest[picks[-1]] <= compute_tolerance(0))
