"""A bisecting problem: points, the number of clusters to end with, and how each trial picks its seeds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError, build_unknown_name_error, quote_value
from exercises.fields import Integer
from exercises.notation import list_axis_names
from exercises.parts.data import PointsProblem
from exercises.text import Text
from reference.bisecting import MIN_SEED_DISTANCE, SeedRule, SplitRule
from reference.distances import compute_distances

MAX_CLUSTERS = 20
MAX_ROUNDS = 10
Trials = Annotated[list[str], Field(min_length=1, max_length=5)]


def parse_seed_rules(trials: Sequence[str], dimensions: int) -> list[SeedRule]:
    """Return the rule of each of `trials`, or raise InputError for an unknown or repeated name."""
    known: dict[str, SeedRule] = {axis: index for index, axis in enumerate(list_axis_names(dimensions))}
    known |= {"farthest": "farthest", "first": "first"}
    for index, trial in enumerate(trials):
        if trial not in known:
            raise build_unknown_name_error(Text("rule for seeds"), trial, known).prefix_path(f"trials[{index + 1}]")
        if trial in trials[:index]:
            raise InputError(Text("{name} is given twice", name=quote_value(trial)), "trials")
    return [known[trial] for trial in trials]


def validate_k(k: int, point_count: int) -> None:
    """Raise InputError if `k` exceeds `point_count`, the number of distinct points."""
    if k > point_count:
        message = Text("must be at most the number of different points, {n}; got {value}", value=k, n=point_count)
        raise InputError(message, "k")


class Bisecting(PointsProblem):
    kind: Literal["bisecting"] = "bisecting"
    metric: Literal["euclidean"] = "euclidean"
    k: Integer = Field(ge=2, le=MAX_CLUSTERS)
    split: SplitRule = "largest-sse"
    trials: Trials
    rounds: Integer = Field(1, ge=1, le=MAX_ROUNDS)

    @cached_property
    def seed_rules(self) -> list[SeedRule]:
        return parse_seed_rules(self.trials, self.coordinates.shape[1])

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        _ = self.seed_rules  # computing them validates them
        # With k distinct points, fewer than k clusters always include one that can be split.
        repeats = np.tril(compute_distances(self.coordinates, self.coordinates) <= MIN_SEED_DISTANCE, -1).any(axis=1)
        validate_k(self.k, int((~repeats).sum()))
        return self
