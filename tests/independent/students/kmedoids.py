from tests.independent.formulas import Problem, build_matrix
from tests.independent.worksheet import TIE_TOLERANCE, UNBOUNDED, Worksheet


def solve_kmedoids(work: Worksheet, problem: Problem) -> None:
    matrix, medoids = build_matrix(work, problem), problem["medoids"]
    columns = dict.fromkeys([*medoids, *(candidate for _, candidate in problem["swaps"])])
    for name, row in matrix.items():
        for column in columns:
            if column != name and "points" in problem:
                row[column] = work.write_number(f"distances.{name}.{column}", row[column])

    def write_cost(table: str, cost_cell: str, medoid_names: list[str]) -> float:
        nearest = [
            work.write_number(f"{table}.{name}.distance", min(row[medoid] for medoid in medoid_names))
            for name, row in matrix.items()
            if name not in medoid_names
        ]
        return work.write_number(cost_cell, sum(nearest))

    current_cost = write_cost("current", "costs.current.cost", medoids)
    changes = {"none": -10 * TIE_TOLERANCE}  # a change of 0 does not lower the cost, so it must not tie with "none"
    for swap, (removed, added) in enumerate(problem["swaps"], 1):
        cost = write_cost(f"swap{swap}", f"costs.s{swap}.cost", [added if m == removed else m for m in medoids])
        changes[str(swap)] = work.write_number(f"costs.s{swap}.change", cost - current_cost, UNBOUNDED)
    work.write_minimum("result.swap", changes)
