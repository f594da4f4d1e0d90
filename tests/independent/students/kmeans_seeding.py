from tests.independent.formulas import Problem, compute_distance
from tests.independent.worksheet import UNIT_INTERVAL, Worksheet


def solve_kmeans_seeding(work: Worksheet, problem: Problem) -> None:
    points, seeds = problem["points"], [problem["first"]]
    nearest: dict[str, float] = {}
    for number in range(2, problem["k"] + 1):
        for name, point in points.items():
            row = f"candidates{number}.{name}"
            distance = compute_distance(work, problem["metric"], point, points[seeds[-1]])
            distance = work.write_number(f"{row}.distance", distance)
            nearest[name] = (
                work.write_number(f"{row}.nearest", min(distance, nearest[name])) if number > 2 else distance
            )
        if problem["method"] == "farthest-first":
            candidates = {name: distance for name, distance in nearest.items() if name not in seeds}
            seeds.append(work.write_maximum(f"pick{number}.point", candidates))
        else:
            _write_probabilities(work, problem, seeds, nearest)
            seeds.append(problem["drawn"][number - 2])


def _write_probabilities(work: Worksheet, problem: Problem, seeds: list[str], nearest: dict[str, float]) -> None:
    points, number = problem["points"], len(seeds) + 1
    squares = dict(nearest)
    if problem["metric"] != "squared":
        for name, distance in nearest.items():
            square = distance**2
            if problem["metric"] == "euclidean" and work.choose_route("square", "distance", "points") == "points":
                square = min(compute_distance(work, "squared", points[name], points[seed]) for seed in seeds)
            squares[name] = work.write_number(f"candidates{number}.{name}.squared", square)
    total = work.write_number(f"pick{number}.total", sum(squares.values()))
    for name, square in squares.items():
        work.write_number(f"candidates{number}.{name}.probability", square / total, UNIT_INTERVAL)
