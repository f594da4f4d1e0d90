"""The k-distance sheet: each point's k-distance, the sorted list, and Eps at the knee."""

import numpy as np

from exercises.figures.canvas import Figure
from exercises.figures.curve import Curve
from exercises.formats import NUMBER
from exercises.kinds.k_distance.mistakes import AFTER_THE_JUMP, SORTED_DESCENDING, list_wrong_methods
from exercises.kinds.k_distance.problem import KDistance
from exercises.notation import format_decimal
from exercises.parts.distance_mistakes import Measure
from exercises.parts.messages import POINT
from exercises.parts.pair_steps import format_pair_distance, list_problem_measures
from exercises.sheet import Sheet
from exercises.steps import Method
from exercises.tables import Column, Row, build_named_rows, build_numbered_rows
from exercises.text import Text, format_list
from reference.arrays import Floats
from reference.k_distance import compute_k_distances, find_knees, get_eps_range


def walk_problem(problem: KDistance, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    k, points, measures = problem.k, problem.coordinates, list_problem_measures(problem)
    columns = [Column("kdist", Text("Distance"), NUMBER)]
    sheet.add_section(Text("The k-distances"))
    table = sheet.add_table("points", Text("By point"), POINT, build_named_rows(problem.names), columns)
    distances = sheet.add_numbers(
        "k-distances",
        table.select_cells(),
        Method(compute_k_distances, problem.matrix, k),
        has_hidden_rounding=problem.has_cosine_distances,
        mistakes=[
            *(mistake.bind_method(method, problem.matrix) for mistake, method in list_wrong_methods(k)),
            *(mistake.bind_method(_compute_by_measure, measure, points, k) for mistake, measure in measures),
        ],
        working=Method(_explain_k_distance, problem),
        min_value=0,
    )
    rows = build_numbered_rows(len(problem.names))
    table = sheet.add_table("sorted", Text("Smallest first"), Text("Place"), rows, columns)
    curve = sheet.add_numbers(
        "sorted",
        table.select_cells(),
        Method(np.sort, distances),
        mistakes=[SORTED_DESCENDING.bind_method(lambda distances: np.sort(distances)[::-1], distances)],
        working=Method(_explain_sorted, problem, distances),
        min_value=0,
    )

    sheet.add_section(Text("The knee"))
    row = Row("eps", Text("Eps"))
    table = sheet.add_table("result", Text("Result"), "", [row], [Column("", Text("Answer"), NUMBER)])
    # Which of two equal jumps the student took shows only in their Eps.
    knee = sheet.add_choice("", None, Method(find_knees, curve))
    sheet.add_range(
        "eps",
        table.select_cells(),
        Method(get_eps_range, curve, knee),
        mistakes=[AFTER_THE_JUMP.bind_method(_select_after_jump, curve, knee)],
        working=Method(_explain_eps, curve, knee, problem.decimals),
        unrounded=True,  # or rounding the next value up would bring it into the range
    )
    sheet.add_figure(_plot_curve, problem, curve, knee, compare=True)


def _compute_by_measure(measure: Measure, points: Floats, k: int) -> Floats:
    """Return the k-distances of `points` under the distance function `measure`."""
    return compute_k_distances(measure(points, points), k)


def _select_after_jump(curve: Floats, knee: int) -> tuple[float, float]:
    """Return the mistaken Eps range that holds only the value of `curve` after the jump at `knee`."""
    _, high = get_eps_range(curve, knee)
    return high, high


def _explain_k_distance(point: int, problem: KDistance) -> Text:
    row = problem.matrix[point]
    nearest = [other for other in row.argsort(kind="stable").tolist() if other != point][: problem.k]
    entries = (f"{problem.names[other]} ({format_decimal(row[other], problem.decimals)})" for other in nearest)
    formula = format_pair_distance(problem, point, nearest[-1])
    return Text("Nearest first: {points}. So it is {formula}", points=format_list(entries), formula=formula)


def _explain_sorted(index: int, problem: KDistance, distances: Floats) -> Text:
    """Return the working that names the point at `index` of the sorted `distances`."""
    return Text("The k-distance of {point}", point=problem.names[distances.argsort()[index]])


def _explain_eps(_: int, curve: Floats, knee: int, decimals: int) -> Text:
    low, high = (format_decimal(end, decimals) for end in get_eps_range(curve, knee))
    reason = Text(
        "The largest jump is from {low} to {high}. Any Eps from {low} up to, but not including, {high} is right.",
        low=low,
        high=high,
    )
    if len(find_knees(curve)) > 1:
        return Text("{reason} Another jump is as large, and may be taken instead.", reason=reason)
    return reason


def _plot_curve(problem: KDistance, curve: Floats, knee: int) -> Figure:
    low, high = get_eps_range(curve, knee)
    plot = Curve(curve.tolist(), 1, Text("Place in the sorted list"), Text("k-distance"))
    plot.add_band(low, high)
    plot.highlight_point(knee + int(curve[knee] > low), Text("Eps = {eps}", eps=format_decimal(low, problem.decimals)))
    caption = Text("The k-distance curve, with a ring on its knee. Any Eps in the shaded band will do.")
    return plot.render_figure(caption)
