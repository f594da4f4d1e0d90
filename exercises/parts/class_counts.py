"""The data of an external index: how many items of each class are in each cluster."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.random import Generator
from pydantic import AfterValidator, Field, model_validator

from exercises.errors import InputError, prefix_errors
from exercises.fields import Clusters, Integer, validate_point_names
from exercises.figures.bars import format_class_name
from exercises.limits import MAX_POINTS
from exercises.parts.cluster_sampling import group_names
from exercises.parts.data import parse_labels
from exercises.parts.given_clusters import build_members_table
from exercises.parts.index_steps import IndexDecimals
from exercises.parts.messages import CLUSTER
from exercises.problem import Problem
from exercises.settings import GeneratorSettings
from exercises.tables import Column, Row, Table, build_numbered_rows
from exercises.text import Text, format_list
from reference.arrays import Ints
from reference.external import build_contingency_table

MAX_GROUPS = 50  # clusters, or classes
MAX_ITEMS = 1_000_000
MAIN_CLASS_SHARE = 0.4  # the share of a cluster's items that are drawn from its main class alone


def _validate_row(row: list[int]) -> list[int]:
    """Return `row`, or raise InputError if all its counts are 0."""
    if not any(row):
        raise InputError(Text("this cluster has no items: leave its row out"))
    return row


def _validate_table(rows: list[list[int]]) -> list[list[int]]:
    """Return `rows`, or raise InputError if their lengths differ or their total exceeds MAX_ITEMS."""
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            values = {"number": number, "count": len(row), "expected": len(rows[0])}
            raise InputError(Text("the length of row {number} is {count}, and should be {expected}", **values))
    if (total := sum(map(sum, rows))) > MAX_ITEMS:
        message = Text("there may be at most {limit} items in all, got {value}", limit=f"{MAX_ITEMS:,}", value=total)
        raise InputError(message)
    return rows


Count = Annotated[Integer, Field(ge=0)]
CountsRow = Annotated[list[Count], Field(max_length=MAX_GROUPS), AfterValidator(_validate_row)]
Counts = Annotated[list[CountsRow], Field(min_length=1, max_length=MAX_GROUPS), AfterValidator(_validate_table)]


def list_item_names(classes: Sequence[Sequence[str]]) -> list[str]:
    """Return the validated item names in `classes`, for a problem without points."""
    names = list(dict.fromkeys(name for members in classes for name in members))
    with prefix_errors("classes"):
        if len(names) > MAX_POINTS:
            raise InputError(Text("there are {count}, and the limit is {limit}", count=len(names), limit=MAX_POINTS))
        validate_point_names(names)
    return names


class CountsProblem(IndexDecimals, Problem):
    counts: Counts | None = None
    clusters: Clusters | None = None
    classes: Clusters | None = None

    @cached_property
    def table(self) -> Ints:
        """The (k, m) contingency table: `counts`, or else computed from `clusters` and `classes`."""
        if self.clusters and self.classes:
            names = list_item_names(self.classes)
            classes = parse_labels(self.classes, names, "classes")
            return build_contingency_table(parse_labels(self.clusters, names), classes)
        return np.array(self.counts)

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        if not bool(self.clusters) == bool(self.classes) != bool(self.counts):
            raise InputError(Text("give either counts, or both clusters and classes"))
        _ = self.table  # computing it validates it
        return self


def build_data_tables(problem: CountsProblem) -> list[Table]:
    """Return the statement's tables: the counts, or the members of each cluster and class."""
    if problem.clusters and problem.classes:
        return [build_members_table(problem.clusters), build_classes_table(problem.classes)]
    columns = [
        Column(f"class{index + 1}", format_class_name(index), given=list(map(str, column)))
        for index, column in enumerate(problem.table.T.tolist())
    ]
    title = Text("Items of each class in each cluster")
    return [Table("given", title, CLUSTER, build_numbered_rows(len(problem.table), "c"), columns)]


def build_classes_table(classes: Sequence[Sequence[str]]) -> Table:
    """Return the table of each class's members."""
    rows = [Row(f"class{index + 1}", format_class_name(index)) for index in range(len(classes))]
    members = Column("members", Text("Points"), given=[format_list(names) for names in classes])
    return Table("given", Text("True classes"), "", rows, [members])


class CountsSettings(IndexDecimals, GeneratorSettings):
    n: Integer = Field(24, ge=4, le=MAX_ITEMS // 2, description="Number of items.")
    k: Integer = Field(3, ge=2, le=MAX_GROUPS, description="Number of clusters.")
    class_count: Integer = Field(3, ge=2, le=MAX_GROUPS, description="Number of classes.")
    tally: bool = Field(False, description="List the items of each cluster and class, for the student to count.")
    counts: Counts | None = Field(
        None, description="Your own table, in place of a random one. With `n`, each problem takes that many items."
    )

    @property
    def item_count(self) -> int:
        """The number of items in a problem: `n`, or the total of `counts` if that is set and `n` is not."""
        return sum(map(sum, self.counts)) if self.counts and "n" not in self.model_fields_set else self.n

    def get_custom_data(self) -> dict[str, Any]:
        return {"counts": self.counts} if self.counts else {}

    def suggest_defaults(self) -> dict[str, Any]:
        group_count = max(self.k, self.class_count)
        if self.counts or self.n > 2 * group_count:
            return {}
        return {"n": 4 * group_count, "k": 2, "class_count": 2}

    @model_validator(mode="after")
    def _validate_sizes(self) -> Self:
        if self.counts and self.item_count > (available := sum(map(sum, self.counts))):
            message = Text("there are only {room} items to choose from, got {value}", room=available, value=self.n)
            raise InputError(message, "n")
        if not self.counts and self.n < (minimum := 2 * max(self.k, self.class_count)):
            values = {"least": minimum, "value": self.n}
            raise InputError(
                Text("must be at least {least}, two for each cluster or class, got {value}", **values), "n"
            )
        if self.tally and self.item_count > MAX_POINTS:
            message = Text("at most {limit} items can be listed, got {value}", limit=MAX_POINTS, value=self.item_count)
            raise InputError(message, "tally")
        return self

    def sample_counts(self, n: int, rng: Generator) -> Ints:
        """Sample `n` items from the custom table, or a table in which each cluster has a main class."""
        if self.counts:
            custom = np.array(self.counts)
            sample = rng.multivariate_hypergeometric(custom.ravel(), n).reshape(custom.shape)
            return sample[sample.any(axis=1)]
        k, m = self.k, self.class_count
        sizes = 2 + rng.multinomial(n - 2 * k, rng.dirichlet(np.full(k, 3)))
        probabilities = (1 - MAIN_CLASS_SHARE) * rng.dirichlet(np.full(m, 3), k)
        probabilities[np.arange(k), rng.permutation(max(k, m))[:k] % m] += MAIN_CLASS_SHARE
        return rng.multinomial(sizes, probabilities)

    def build_data(self, counts: Ints, rng: Generator) -> dict[str, Any]:
        """Return the problem's data fields for the table `counts`."""
        if not self.tally:
            return {"counts": counts.tolist()}
        indices = rng.permutation(np.repeat(np.arange(counts.size), counts.ravel()))
        names = [f"A{number}" for number in range(1, len(indices) + 1)]
        clusters, classes = (group_names(names, labels) for labels in np.unravel_index(indices, counts.shape))
        return {"counts": None, "clusters": clusters, "classes": [members for members in classes if members]}
