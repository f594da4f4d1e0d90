"""The base class of problems that merge clusters, and the constraints on generating them."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import islice

import numpy as np

from exercises.errors import InputError
from exercises.notation import get_last_digit_unit, terminates_within
from exercises.parts.data import MatrixProblem
from exercises.search import Constraint, Priority, constrain_setting
from exercises.settings import GeneratorSettings
from exercises.text import Text
from reference import linkage
from reference.arrays import Group
from reference.distances import Metric
from reference.linkage import Clusters, Linkage, LinkageName, Merge, WardHeight


class MergingProblem(MatrixProblem):
    linkage: LinkageName = "single"
    ward_height: WardHeight = "sse-increase"

    @cached_property
    def rule(self) -> Linkage:
        """The linkage criterion with its options."""
        return Linkage(self.linkage, ward_height=self.ward_height)

    @cached_property
    def leaf_names(self) -> list[str]:
        """The names of the initial clusters."""
        return self.names

    @cached_property
    def merge_count(self) -> int:
        return len(self.leaf_names) - 1

    @cached_property
    def hides_linkages(self) -> bool:
        """Whether `ask` omits the linkages between the given clusters, or an update."""
        shows_start = not self.rule.leaves or self.requires_step("start")
        return not (shows_start and all(self.requires_step("updates", merge) for merge in range(1, self.merge_count)))

    def apply_merges(self, tree: Sequence[Group]) -> Clusters:
        """Return the clusters that remain after the merges in `tree`."""
        return reduce(linkage.merge_clusters, tree, linkage.build_singletons(len(self.leaf_names)))


def validate_linkage(linkage: LinkageName, metric: Metric, similar: bool = False) -> None:
    """Raise InputError if `linkage` requires Euclidean distances and the problem has none."""
    if linkage in ("centroid", "ward") and (similar or metric != "euclidean"):
        actual = "similarities" if similar else metric
        message = Text("{linkage} linkage needs Euclidean distances, not {used}", linkage=linkage, used=actual)
        raise InputError(message, "linkage")


def list_merge_constraints(
    problem: MergingProblem, settings: GeneratorSettings, ties: bool, tree: list[Merge]
) -> Iterator[Constraint]:
    """Yield the constraints on the merges of `problem`, and append each merge to `tree` as it is computed."""
    has_tie = False
    for merge in islice(linkage.iter_merges(problem.matrix, problem.rule), problem.merge_count):
        tree.append(merge)
        values = merge.matrix[linkage.get_pair_indices(len(merge.clusters))]
        gaps = np.abs(values - merge.height)
        is_tied = gaps < 1e-9
        if is_tied.sum() > 1:
            has_tie = True
            yield constrain_setting(settings, "ties", ties)
        margin = _compute_margin(problem, merge.height) * get_last_digit_unit(problem.decimals)
        yield Constraint(Priority.MARGIN, (gaps[~is_tied] >= margin).all())
    yield constrain_setting(settings, "ties", has_tie or not ties)
    yield Constraint(Priority.DIAGNOSIS, shows_sizes(problem, tree))


def _compute_margin(problem: MergingProblem, height: float) -> float:
    """Return how far rounding can move two values toward each other, in units of the last decimal."""
    if problem.linkage in ("single", "complete"):
        return 0.99 if not problem.points and terminates_within(height, problem.decimals) else 2
    return 5 + 6 * height**0.5 if problem.linkage == "ward" else 5


def shows_sizes(problem: MergingProblem, tree: list[Merge]) -> bool:
    """Return whether group average and WPGMA differ on `tree`, which requires unequal cluster sizes.

    Return True if `problem` uses neither linkage, or if `tree` has too few merges for them to differ.
    """
    min_merges = 2 if problem.rule.leaves else 3  # the last merge has no update, and single points are of one size
    if problem.linkage not in ("average", "weighted") or len(tree) < min_merges:
        return True
    other = problem.rule._replace(name="weighted" if problem.linkage == "average" else "average")
    margin = 4 * get_last_digit_unit(problem.decimals)
    return any(
        np.abs(linkage.compute_updated_row(clusters, matrix, members, other) - row).max() > margin
        for members, _, clusters, matrix, row in tree[:-1]
    )
