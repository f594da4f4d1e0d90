"""The DBSCAN sheet: each point's neighbours, their count, its type and its cluster."""

from collections.abc import Sequence
from typing import Any

from exercises.formats import COUNT, Choice, FreeCluster, Option, PointSet
from exercises.kinds.dbscan import explanations
from exercises.kinds.dbscan.problem import Dbscan
from exercises.parts.messages import CLUSTER, POINT, build_positions_column
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake
from exercises.tables import Column, build_named_rows
from exercises.text import Text
from reference import dbscan
from reference.arrays import Floats, Group
from reference.dbscan import CoreRule, EpsRule, PointType

type Neighbours = Sequence[Group]  # each point's neighbours
type TypeOptions = list[list[PointType]]  # each point's correct types

EPS_BOUNDARY = Mistake(
    "eps-boundary",
    Text("Points exactly Eps apart"),
    Text("Two points here are exactly Eps apart: follow the problem's rule on whether they are neighbours."),
)
SELF_COUNT = Mistake(
    "self-count",
    Text("Counting the point itself"),
    Text("The count is out by one: follow the problem's rule on whether a point counts itself."),
)
CORE_THRESHOLD = Mistake(
    "core-threshold",
    Text("A count of exactly MinPts"),
    Text("A count here equals MinPts: follow the problem's rule on whether that is enough for a core point."),
)
BORDER_OF_BORDER = Mistake(
    "border-of-border",
    Text("Reached through a border point"),
    Text("This point is near a border point only: a cluster reaches on from its core points alone."),
)
OTHER_EPS_RULE: dict[EpsRule, EpsRule] = {"<": "<=", "<=": "<"}
OTHER_CORE_RULE: dict[CoreRule, CoreRule] = {">": ">=", ">=": ">"}
POINT_TYPE = Choice(
    (
        Option("core", Text("core"), ("c", "core point", "จุดแกน", "แกน", "核心點", "核心")),
        Option("border", Text("border"), ("b", "border point", "boundary", "จุดขอบ", "ขอบ", "邊界點", "邊界")),
        Option("noise", Text("noise"), ("n", "noise point", "outlier", "จุดรบกวน", "รบกวน", "雜訊點", "雜訊")),
    )
)


def walk_problem(problem: Dbscan, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    matrix, eps, min_pts = problem.matrix, problem.eps, problem.min_pts
    neighbour_format = PointSet(problem.names, ignores_row_point=True)
    columns = [
        *([] if problem.coordinates is None else [build_positions_column(problem.coordinates)]),
        Column("neighbours", Text("Neighbours"), neighbour_format, empty_if_filled="count"),
        Column("count", Text("Count"), COUNT),
        Column("type", Text("Type"), POINT_TYPE, note=Text("core, border or noise")),
        Column("cluster", CLUSTER, FreeCluster(noise=True), note=Text("0 for noise")),
    ]
    sheet.add_section(Text("Neighbourhoods and clusters"))
    table = sheet.add_table("points", Text("Points"), POINT, build_named_rows(problem.names), columns)

    neighbours = sheet.add_choices(
        "neighbours",
        table.select_cells("neighbours"),
        Method(_list_neighbours, matrix, eps, problem.eps_rule),
        mistakes=[EPS_BOUNDARY.bind_method(_list_neighbours, matrix, eps, OTHER_EPS_RULE[problem.eps_rule])],
        working=Method(explanations.explain_neighbours, problem),
    )
    counts = sheet.add_choices(
        "counts",
        table.select_cells("count"),
        Method(_count_neighbours, neighbours, problem.count_self),
        is_guessable=True,
        is_usable=Method(lambda counts: min(counts) >= 0),
        mistakes=[SELF_COUNT.bind_method(_count_neighbours, neighbours, not problem.count_self)],
        working=Method(explanations.explain_count, problem, neighbours),
    )
    types = sheet.add_choices(
        "types",
        table.select_cells("type"),
        Method(_list_types, neighbours, counts, min_pts, problem.core_rule),
        conditional_method=Method(_follow_student_cores, neighbours, counts, min_pts, problem.core_rule),
        is_usable=Method(lambda types: "core" in types),
        mistakes=[
            CORE_THRESHOLD.bind_method(_list_types, neighbours, counts, min_pts, OTHER_CORE_RULE[problem.core_rule]),
            BORDER_OF_BORDER.bind_method(_extend_border_types, neighbours, counts, min_pts, problem.core_rule),
        ],
        working=Method(explanations.explain_type, problem, neighbours, counts),
    )
    sheet.add_figure(explanations.plot_point_types, problem, types, None, interim=True)
    clusters = sheet.add_partition(
        "clusters",
        table.select_cells("cluster"),
        Method(_list_clusters, neighbours, types, any),
        alternatives=[Method(_list_clusters, neighbours, types, all), Method(_extend_clusters, neighbours, types)],
        mistakes=[BORDER_OF_BORDER.bind_method(_extend_clusters, neighbours, types)],
        working=Method(explanations.explain_cluster, problem, neighbours, types),
    )
    sheet.add_figure(explanations.plot_point_types, problem, types, clusters)


def _list_neighbours(matrix: Floats, eps: float, rule: EpsRule) -> list[list[Group]]:
    """Return each point's neighbours within `eps`, as a list of one option."""
    return [[others] for others in dbscan.find_neighbours(matrix, eps, rule)]


def _count_neighbours(neighbours: Neighbours, count_self: bool) -> list[list[int]]:
    """Return each point's neighbour count, as a list of one option."""
    return [[count] for count in dbscan.count_neighbours(neighbours, count_self)]


def _make_symmetric(neighbours: Neighbours, combine: Any) -> list[Group]:
    """Return symmetric neighbour lists. `combine` is `any` or `all`, over the two directions of a pair."""
    pairs = {(point, other) for point, others in enumerate(neighbours) for other in others}
    symmetric: list[list[int]] = [[] for _ in neighbours]
    for point, other in sorted(pairs | {(other, point) for point, other in pairs}):
        if combine(((point, other) in pairs, (other, point) in pairs)):
            symmetric[point].append(other)
    return list(map(tuple, symmetric))


def _list_types_from_cores(neighbours: Neighbours, core: Sequence[bool]) -> TypeOptions:
    """Return each point's accepted types given the `core` flags, with one-way `neighbours` included or excluded."""
    variants = (dbscan.classify_points(_make_symmetric(neighbours, combine), core) for combine in (any, all))
    return [list(dict.fromkeys(types)) for types in zip(*variants, strict=True)]


def _list_types(neighbours: Neighbours, counts: Sequence[int], min_pts: int, rule: CoreRule) -> TypeOptions:
    return _list_types_from_cores(neighbours, dbscan.are_core(counts, min_pts, rule))


def _follow_student_cores(
    student_types: Sequence[PointType], neighbours: Neighbours, counts: Sequence[int], min_pts: int, rule: CoreRule
) -> TypeOptions:
    """Return the types if borders follow the cores in `student_types`, and cores follow `counts`."""
    options = _list_types_from_cores(neighbours, [point_type == "core" for point_type in student_types])
    by_count = dbscan.are_core(counts, min_pts, rule)
    non_core_options: TypeOptions = [[option for option in types if option != "core"] for types in options]
    return [["core"] if is_core else types for is_core, types in zip(by_count, non_core_options, strict=True)]


def _extend_border_types(neighbours: Neighbours, counts: Sequence[int], min_pts: int, rule: CoreRule) -> TypeOptions:
    """Return the types if border points extend a cluster, by one step or by any number."""
    core = dbscan.are_core(counts, min_pts, rule)
    steps = [dbscan.classify_points(neighbours, core)]
    while len(steps) < 2 or steps[-1] != steps[-2]:
        reached = dbscan.classify_points(neighbours, [point_type != "noise" for point_type in steps[-1]])
        pairs = zip(core, reached, strict=True)
        steps.append(["core" if is_core else "noise" if other == "noise" else "border" for is_core, other in pairs])
    return [[furthest, first] for first, furthest in zip(steps[1], steps[-1], strict=True)]


def _list_clusters(neighbours: Neighbours, types: Sequence[PointType], combine: Any) -> list[list[int]]:
    """Return each point's accepted cluster labels, after `combine` (`any` or `all`) makes `neighbours` symmetric."""
    return dbscan.assign_clusters(_make_symmetric(neighbours, combine), types)


def _extend_clusters(neighbours: Neighbours, types: Sequence[PointType]) -> list[list[int]]:
    """Return the clusters if a border point without a core neighbour joins a neighbour's cluster."""
    neighbours = _make_symmetric(neighbours, any)
    options = dbscan.assign_clusters(neighbours, types)
    borders = (point for point, point_type in enumerate(types) if point_type == "border")
    coreless = [point for point in borders if options[point] == [dbscan.NOISE]]
    for point in coreless * len(coreless):
        reached = {cluster for index in neighbours[point] for cluster in options[index]} - {dbscan.NOISE}
        options[point] = sorted(reached) or [dbscan.NOISE]
    return options
