from itertools import combinations

from tests.independent.formulas import Problem, compute_distance
from tests.independent.worksheet import Worksheet


def solve_distances(work: Worksheet, problem: Problem) -> None:
    points = problem["points"]
    for column, row in combinations(points, 2):
        distance = compute_distance(work, problem["metric"], points[row], points[column])
        work.write_number(f"distances.{row}.{column}", distance)
