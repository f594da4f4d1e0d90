"""The k-medoids sheet: the distances, the cost now and after each swap, and the swap to make."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.formats import NUMBER, Choice, Option
from exercises.kinds.kmedoids import explanations, mistakes
from exercises.kinds.kmedoids.problem import KMedoids
from exercises.notation import format_set
from exercises.parts.distance_mistakes import list_incorrect_measures
from exercises.parts.index_steps import format_intermediate
from exercises.parts.messages import POINT, build_positions_column, explain_sum, format_distance
from exercises.sheet import Sheet
from exercises.steps import Method, Monotone, StepOutput
from exercises.tables import Cells, Column, Row, build_named_rows
from exercises.text import Text
from reference.arrays import Floats, Group
from reference.kmedoids import compute_medoid_distances, find_best_swaps

NO_SWAP = Option("none", Text("none"), ("no", "no swap", "n", "0", "-", "ไม่มี", "ไม่สลับ", "無", "不交換"))


def walk_problem(problem: KMedoids, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    distances = _add_distances(problem, sheet)
    text = Text("The medoids are {medoids}.", medoids=format_set(problem.current, problem.names))
    sheet.add_section(Text("Current medoids"), text)
    current = _add_cost(problem, sheet, 0, distances, problem.current)

    changes = []
    for s, ((out, into), medoids) in enumerate(zip(problem.offered, problem.after_swaps, strict=True), 1):
        text = Text(
            "Replace {out} by {into}, so that the medoids are {medoids}.",
            out=problem.names[out],
            into=problem.names[into],
            medoids=format_set(medoids, problem.names),
        )
        sheet.add_section(Text("Swap {swap}", swap=s), text)
        changes.append(_add_cost(problem, sheet, s, distances, medoids, current))
    _add_swap(problem, sheet, sheet.derive_value(lambda *changes: np.array(changes), *changes))


def _add_distances(problem: KMedoids, sheet: Sheet) -> StepOutput:
    """Add the step for distances to the candidate medoids unless the matrix is given, and return the (n, n) matrix."""
    points = problem.coordinates
    if points is None:
        return problem.matrix
    sheet.add_section(Text("Distances"))
    names = problem.names
    columns = {
        point: Column(names[point], Text("To {point}", point=names[point]), NUMBER) for point in problem.candidates
    }
    rows = build_named_rows(names)
    title = Text("Distances to the medoids and candidates")
    table = sheet.add_table("distances", title, POINT, rows, [build_positions_column(points), *columns.values()])
    pairs = [(row, column) for row in range(len(rows)) for column in columns if row != column]
    indices = tuple(np.transpose(pairs))
    values = sheet.add_numbers(
        "distances",
        Cells(table, [table.build_cell(rows[row], columns[column]) for row, column in pairs]),
        Method(lambda: problem.matrix[indices]),
        has_hidden_rounding=problem.has_cosine_distances,
        min_value=0,
        mistakes=[
            mistake.bind_method(lambda measure: measure(points, points)[indices], measure)
            for mistake, measure in list_incorrect_measures(problem.metric, points.shape[1])
        ],
        working=Method(lambda index: format_distance(points[pairs[index][0]], points[pairs[index][1]], problem.metric)),
    )
    return sheet.derive_value(_fill_matrix, problem.matrix, indices, values)


def _fill_matrix(matrix: Floats, indices: tuple[Any, ...], values: Floats) -> Floats:
    """Return a copy of `matrix` with `values` at `indices`."""
    filled = matrix.copy()
    filled[indices] = values
    return filled


def _add_cost(
    problem: KMedoids, sheet: Sheet, s: int, distances: StepOutput, medoids: Group, current: StepOutput = None
) -> StepOutput:
    """Add the cost after swap `s` and return its change, or with `s` 0 return the current cost."""
    others = [point for point in range(len(problem.names)) if point not in medoids]
    nearest = _add_nearest(problem, sheet, s, distances, medoids, others)
    columns = [Column("cost", Text("Cost"), NUMBER)]
    if s:
        columns.append(Column("change", Text("Change in cost"), NUMBER))
    title = Text("Cost after swap {swap}", swap=s) if s else Text("Current cost")
    row = Row(f"s{s}" if s else "current", format_set(medoids, problem.names))
    table = sheet.add_table("costs", title, Text("Medoids"), [row], columns)
    cost = sheet.add_numbers(
        "costs",
        table.select_cells("cost"),
        Monotone(np.sum, nearest),
        number=s,
        min_value=0,
        mistakes=[
            mistakes.SQUARED_COST.bind_method(lambda nearest: (nearest**2).sum(), nearest),
            mistakes.MEAN_COST.bind_method(lambda nearest: nearest.sum() / len(problem.names), nearest),
            mistakes.MEAN_COST.bind_method(np.mean, nearest),
        ],
        working=Method(explain_sum, nearest),
    )
    sheet.add_figure(explanations.plot_clusters, problem, distances, medoids)
    if not s:
        return cost
    return sheet.add_numbers(
        "changes",
        table.select_cells("change"),
        Method(np.subtract, cost, current),
        number=s,
        mistakes=[mistakes.CHANGE_REVERSED.bind_method(np.subtract, current, cost)],
        working=Method(
            lambda _, *costs: " − ".join(format_intermediate(value, problem.decimals) for value in costs), cost, current
        ),
    )


def _add_nearest(
    problem: KMedoids, sheet: Sheet, s: int, distances: StepOutput, medoids: Group, others: list[int]
) -> StepOutput:
    """Add the step for the distance from each of `others` to the nearest of `medoids`, after swap `s` (0 for none)."""

    def measure_others(distances: Floats, method: Callable[..., Floats], *inputs: Group) -> Floats:
        """Return the result of `method` for the points in `others` only."""
        return method(distances, *inputs)[others]

    variants: list[tuple[Any, ...]] = [(mistakes.FARTHEST_MEDOID, mistakes.measure_to_farthest, medoids)]
    if s:
        variants.append((mistakes.NOT_REASSIGNED, mistakes.measure_unreassigned, medoids, problem.current))
        variants.append((mistakes.OLD_MEDOID_KEPT, compute_medoid_distances, medoids + problem.current))
    title = Text("Nearest medoids after swap {swap}", swap=s) if s else Text("Nearest medoids now")
    rows = build_named_rows(problem.names[point] for point in others)
    column = Column("distance", Text("Distance to the nearest medoid"), NUMBER)
    return sheet.add_numbers(
        "nearest",
        sheet.add_table(f"swap{s}" if s else "current", title, POINT, rows, [column]).select_cells(),
        Monotone(measure_others, distances, compute_medoid_distances, medoids),
        number=s,
        min_value=0,
        mistakes=[mistake.bind_method(measure_others, distances, *inputs) for mistake, *inputs in variants],
        working=Method(explanations.explain_nearest, problem, distances, medoids, others),
    )


def _add_swap(problem: KMedoids, sheet: Sheet, changes: StepOutput) -> None:
    """Add the step that selects the best swap, or none, from the `changes` in cost."""
    sheet.add_section(Text("Result"))
    swaps = (Option(str(s), str(s), (f"s{s}", f"swap {s}", f"swap{s}")) for s in range(1, len(problem.offered) + 1))
    column = Column("", Text("Its number, or none"), Choice((*swaps, NO_SWAP)))
    table = sheet.add_table("result", Text("Decision"), "", [Row("swap", Text("Which swap is made?"))], [column])
    working = Method(explanations.explain_swap, changes, problem.decimals)
    sheet.add_choice("swap", table.select_cells(), Method(_list_best_swaps, changes), working=working)


def _list_best_swaps(changes: Floats) -> list[str]:
    """Return the numbers, from "1", of the swaps that lower the cost most, or ["none"] if none lowers it."""
    return [str(index + 1) for index in find_best_swaps(changes)] or [NO_SWAP.value]
