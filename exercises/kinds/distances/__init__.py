"""The distance matrix of a few points.

**Problem:** `points`, at least two, and `metric`.

**Cells:** `distances.<point>.<earlier point>`, which is the triangle below the diagonal.

A cosine distance may be worked from rounded lengths of the two vectors. In a generated problem each
named mistake changes at least a third of the cells.
"""

import numpy as np

from exercises.figures.canvas import ALERT, MUTED, Figure
from exercises.figures.scatter import Scatter, can_plot_points, render_points
from exercises.formats import NUMBER
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.distances.generator import DistancesSettings, generate_problem
from exercises.kinds.distances.mistakes import COSINE_SIMILARITY, list_wrong_measures
from exercises.kinds.distances.problem import Distances
from exercises.notation import format_exact, format_position
from exercises.parts.distance_mistakes import DISTANCE_MISTAKES, Measure
from exercises.parts.messages import METRIC_RULES, POINT, build_positions_column, format_distance, get_decimals_rule
from exercises.sheet import Sheet
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS, Method
from exercises.tables import Cells, Column, build_named_rows
from exercises.text import Text
from reference.arrays import Floats
from reference.distances import compute_distances


def build_statement(problem: Distances) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    distance_rules = [METRIC_RULES[problem.metric]]
    if problem.metric == "cosine":
        distance_rules.append(Text("That cosine is the vectors' dot product, divided by the product of their lengths."))
    rules = [
        *define_steps("distances", *distance_rules),
        Text("The matrix is symmetric, with 0 on its diagonal, so fill in only the part below the diagonal."),
        get_decimals_rule(problem.decimals),
    ]
    task = Text("Find the distance between every two points.")
    return Statement(task, rules, figure=render_points(problem.coordinates, problem.names))


def walk_problem(problem: Distances, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    points, metric = problem.coordinates, problem.metric
    rows = build_named_rows(problem.names)
    columns = [Column(name, name, NUMBER, note=format_position(point)) for name, point in problem.points.items()]
    sheet.add_section(Text("The distance matrix"))
    table = sheet.add_table("distances", Text("Distances"), POINT, rows, [build_positions_column(points), *columns])
    sheet.add_numbers(
        "distances",
        Cells(table, [table.build_cell(rows[point], columns[previous]) for point, previous in problem.pairs]),
        Method(_compute_triangle, lambda points, others: compute_distances(points, others, metric), points),
        has_hidden_rounding=problem.has_cosine_distances,
        mistakes=[
            mistake.bind_method(_compute_triangle, measure, points)
            for mistake, measure in list_wrong_measures(metric, points.shape[1])
        ],
        working=Method(_explain_distance, problem),
    )
    sheet.add_figure(_plot_example_pair, problem)


def _compute_triangle(measure: Measure, points: Floats) -> Floats:
    """Return the distances by `measure` below the diagonal of the matrix of `points`, row by row."""
    return measure(points, points)[np.tril_indices(len(points), -1)]


def _explain_distance(index: int, problem: Distances) -> str:
    point, previous = problem.pairs[index]
    return format_distance(problem.coordinates[point], problem.coordinates[previous], problem.metric)


def _plot_example_pair(problem: Distances) -> Figure | None:
    """Plot one pair with the components of its distance: two differences, or an angle for cosine."""
    points = problem.coordinates
    if not can_plot_points(points):
        return None
    # The pair that makes the widest right triangle is the easiest to see.
    first, second = max(problem.pairs, key=lambda pair: np.abs(points[pair[0]] - points[pair[1]]).min())
    names = {"one": problem.names[second], "other": problem.names[first]}
    if problem.metric == "cosine":
        corner = np.zeros(points.shape[1])
        caption = Text("The angle between {one} and {other} is measured at the origin.", **names)
    else:
        corner = np.array([points[first, 0], *points[second, 1:]])
        caption = Text("From {one} to {other}: the difference in each coordinate.", **names)
    plot = Scatter(points, corner[None])
    segment = (plot.locate_point(points[first]), plot.locate_point(points[second]))
    plot.add_lines([segment] if problem.metric != "cosine" else [], MUTED, 1)
    plot.add_points(points, problem.names)
    for end in points[[first, second]]:
        leg = (plot.locate_point(corner), plot.locate_point(end))
        plot.add_lines([leg], ALERT, 1.5, "5 4")
        plot.reserve_line(leg)
        if problem.metric != "cosine" and (gap := np.abs(end - corner).max()):
            plot.add_label(plot.locate_point((corner + end) / 2), format_exact(gap), ALERT, gap=3)
    return plot.render_figure(caption)


KIND = Kind(
    name="distances",
    title=Text("Distance matrix"),
    summary=Text("Find the distance between every two points, by any of five measures."),
    position=10,
    problem=Distances,
    settings=DistancesSettings,
    presets={"easy": {"n": 4, "metric": "manhattan"}, "standard": {}, "hard": {"n": 6, "dimensions": 3}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={"distances": StepKind(Text("Distances"), 100)},
    mistakes=(TOO_FEW_DECIMALS, *DISTANCE_MISTAKES, COSINE_SIMILARITY),
)
