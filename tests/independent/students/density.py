"""Students for `dbscan` and `k-distance`."""

import operator
from itertools import pairwise

from tests.independent.formulas import Problem, build_matrix, label_components
from tests.independent.worksheet import Worksheet

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
POINT_TYPES = ("core", "border", "noise")


def solve_dbscan(work: Worksheet, problem: Problem) -> None:
    neighbours, core_names = {}, set()
    for name, row in build_matrix(work, problem).items():
        others = [other for other in row if other != name]
        in_range = [other for other in others if COMPARISONS[problem["eps_rule"]](row[other], problem["eps"])]
        neighbours[name] = work.write_set(f"points.{name}.neighbours", in_range, others)
        count = work.write_count(f"points.{name}.count", len(neighbours[name]) + problem["count_self"])
        if COMPARISONS[problem["core_rule"]](count, problem["min_pts"]):
            core_names.add(name)

    # Core points are identified before border points, so a slip in one type affects the types of all other rows.
    types = {}
    for name in sorted(neighbours, key=lambda name: f"points.{name}.type" not in work.profile.slip_cells):
        valid = "core" if name in core_names else "border" if neighbours[name] & core_names else "noise"
        types[name] = work.write_choice(f"points.{name}.type", [valid], [t for t in POINT_TYPES if t != valid])
        core_names = core_names | {name} if types[name] == "core" else core_names - {name}

    edges = [(name, other) for name in sorted(core_names) for other in sorted(neighbours[name] & core_names)]
    components = label_components(core_names, edges)
    groups = {}
    for name in neighbours:
        reachable = [components[other] for other in sorted(neighbours[name] & core_names)]
        is_attached = types[name] == "border" and reachable
        groups[name] = work.choose_option(f"border {name}", reachable) if is_attached else components.get(name)
    work.write_partition("points", groups, has_noise=True)


def solve_k_distance(work: Worksheet, problem: Problem) -> None:
    k_distances = []
    for name, row in build_matrix(work, problem).items():
        distances = sorted(distance for other, distance in row.items() if other != name)
        k_distances.append(work.write_number(f"points.{name}.kdist", distances[problem["k"] - 1]))
    curve = [work.write_number(f"sorted.{rank}.kdist", value) for rank, value in enumerate(sorted(k_distances), 1)]
    low, high = work.choose_minimum("knee", {(low, high): low - high for low, high in pairwise(curve)})
    eps = low if work.choose_route("eps", "lower end", "midpoint") == "lower end" else (low + high) / 2
    work.write_number("result.eps", eps, valid_range=(low, high))
