"""One trial bisection: its seeds, its halves, their centroids and SSEs, and the total."""

from typing import NamedTuple

import numpy as np

from exercises.formats import NUMBER, PointSet
from exercises.kinds.bisecting import explanations
from exercises.kinds.bisecting.mistakes import SEED_AS_CENTROID
from exercises.kinds.bisecting.problem import Bisecting
from exercises.notation import list_axis_names
from exercises.parts.centroid_steps import explain_mean, list_mean_mistakes
from exercises.parts.index_steps import format_intermediate
from exercises.parts.kmeans_rounds import has_empty_cluster
from exercises.parts.sse_steps import add_sse
from exercises.sheet import Sheet
from exercises.steps import Fallback, Method, StepOutput
from exercises.tables import Cells, Column, Row
from exercises.text import Text
from reference import bisecting
from reference.arrays import Floats, Group, TiedOptions
from reference.bisecting import OUTSIDE
from reference.distances import compute_distances
from reference.kmeans import compute_centroids, find_nearest_centroids


class Trial(NamedTuple):
    half: StepOutput
    sses: StepOutput
    total: StepOutput


def walk_trial(problem: Bisecting, sheet: Sheet, split: int, t: int, cluster: StepOutput) -> Trial:
    """Declare the steps of trial `t` of `split`, both counted from 1, and return their outputs."""
    points, rule = problem.coordinates, problem.seed_rules[t - 1]
    title = Text("Split {split}, trial {trial}", split=split, trial=t)
    sheet.add_section(title, explanations.describe_seed_rule(problem, t))
    point_set, total_row = PointSet(problem.names), Row(f"t{t}", Text("Total"))
    columns = [Column("seeds", Text("The two seeds"), point_set), Column("half", Text("Points of half A"), point_set)]
    table = sheet.add_table(f"split{split}", title, Text("Trial"), [Row(total_row.id, str(t))], columns)
    seeds = sheet.add_choice(
        "seeds",
        table.select_cells("seeds"),
        Method(bisecting.find_seed_pairs, points, cluster, rule),
        number=split,
        is_usable=Method(_are_seeds, points, cluster),
        working=Method(explanations.explain_seeds, problem, cluster, rule),
    )
    half = _add_half(problem, sheet, split, table.select_cells("half"), cluster, seeds)
    labels = sheet.derive_value(bisecting.label_bisection, len(points), cluster, half)

    axes = list_axis_names(points.shape[1])
    columns = [Column(axis, Text("Centroid {axis}", axis=axis), NUMBER) for axis in axes]
    columns.append(Column("sse", Text("SSE"), NUMBER))
    title = Text("Split {split}, halves of trial {trial}", split=split, trial=t)
    halves = [Row(f"t{t}a", "A"), Row(f"t{t}b", "B")]
    table = sheet.add_table(f"split{split}", title, Text("Half"), [*halves, total_row], columns)
    unused = np.zeros((2, len(axes)))  # `compute_centroids` keeps these for an empty cluster, and no half is empty
    centroids = sheet.add_numbers(
        "centroids",
        table.select_cells(*axes, rows=halves),
        Method(compute_centroids, points, labels, unused),
        number=split,
        mistakes=[
            *list_mean_mistakes(points, labels, unused, has_old=False),
            SEED_AS_CENTROID.bind_method(_order_seeds, points, seeds, half),
        ],
        working=Method(explain_mean, points, labels, unused),
    )
    members = sheet.derive_value(lambda labels: points[np.not_equal(labels, OUTSIDE)], labels)
    sides = sheet.derive_value(lambda labels: tuple(label for label in labels if label != OUTSIDE), labels)
    sses = add_sse(sheet, "sse", table.select_cells("sse", rows=halves), members, sides, centroids, split)
    total = sheet.add_numbers(
        "totals",
        table.select_cells("sse", rows=[total_row]),
        Method(np.sum, sses),
        number=split,
        min_value=0,
        working=Method(lambda _, sses: " + ".join(format_intermediate(sse, problem.decimals) for sse in sses), sses),
    )
    sheet.add_figure(explanations.plot_trial, problem, t, seeds, labels, centroids)
    return Trial(half, sses, total)


def _add_half(
    problem: Bisecting, sheet: Sheet, split: int, cells: Cells, cluster: StepOutput, seeds: StepOutput
) -> StepOutput:
    """Add the step for the points of half A, after hidden 2-means rounds whose values a student may round."""
    points = problem.coordinates
    centroids = sheet.derive_value(lambda seeds: points[list(seeds)], seeds)
    distances = sheet.add_numbers("", None, Method(compute_distances, points, centroids))
    for _ in range(problem.rounds - 1):
        sides = sheet.add_choices("", None, Method(_list_sides, cluster, distances))
        labels = sheet.derive_value(_label_points, len(points), cluster, sides)
        method = Fallback(compute_centroids, points, labels, centroids, is_needed=has_empty_cluster)
        centroids = sheet.add_numbers("", None, method)
        distances = sheet.add_numbers("", None, Method(compute_distances, points, centroids))
    return sheet.add_choice(
        "halves",
        cells,
        Method(_list_halves, cluster, distances),
        alternatives=[Method(_list_second_halves, cluster, distances)],
        number=split,
        is_usable=Method(bisecting.is_half, cluster),
        working=Method(explanations.explain_half, problem, cluster, centroids, distances),
    )


def _are_seeds(seeds: Group, points: Floats, cluster: Group) -> bool:
    """Return whether `seeds` are two points of `cluster` at distinct positions."""
    return len(seeds) == 2 and set(seeds) <= set(cluster) and bisecting.can_split_cluster(points, seeds)


def _list_sides(cluster: Group, distances: Floats) -> list[list[int]]:
    """Return the centroids that each of the n points may join. A point of another cluster is OUTSIDE."""
    members = set(cluster)
    return [sides if point in members else [OUTSIDE] for point, sides in enumerate(find_nearest_centroids(distances))]


def _label_points(point_count: int, cluster: Group, sides: Group) -> Group:
    """Return `sides`, or if a half is empty, labels that split off the first point of `cluster`.

    A half is empty when rounding makes the centroids coincide.
    """
    return sides if 0 in sides and 1 in sides else bisecting.label_bisection(point_count, cluster, cluster[:1])


def _list_second_halves(cluster: Group, distances: Floats) -> list[Group]:
    """Return the halves of the second centroid, which printed keys and question banks must list too."""
    return [bisecting.get_other_half(cluster, half) for half in _list_halves(cluster, distances)]


def _list_halves(cluster: Group, distances: Floats) -> TiedOptions:
    """Return the first centroid's half of `cluster`, or several with ties. `in` also accepts the second's."""

    def is_correct_half(half: Group) -> bool:
        sides, members = find_nearest_centroids(distances[list(cluster)]), set(half)
        return bisecting.is_half(half, cluster) and any(
            all((side ^ (point in members)) in tied for point, tied in zip(cluster, sides, strict=True))
            for side in (0, 1)
        )

    # Rounding can make close centroids coincide, and then some ways to break the ties split nothing.
    halves = (half for half in bisecting.iter_first_halves(cluster, distances) if 0 < len(half) < len(cluster))
    return TiedOptions(halves, is_correct_half) or TiedOptions([cluster[:1]], is_correct_half)


def _order_seeds(points: Floats, seeds: Group, half: Group) -> Floats:
    """Return the coordinates of `seeds`, with the one in `half` first."""
    return points[sorted(seeds, key=lambda seed: seed not in half)]
