"""The sheet: for each centroid after the first, every point's D, and then the pick or the probabilities."""

from collections.abc import Sequence

import numpy as np

from exercises.figures.canvas import Figure, get_colour
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.formats import NUMBER, Format
from exercises.kinds.kmeans_seeding.problem import KMeansSeeding
from exercises.notation import format_exact
from exercises.parts.distance_mistakes import Measure, list_incorrect_measures
from exercises.parts.messages import POINT, build_positions_column, explain_largest, explain_sum, format_distance
from exercises.parts.point_name import PointName
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, StepOutput
from exercises.tables import Cells, Column, Row, Table, build_named_rows
from exercises.text import Label, Text, join_with_commas
from reference.arrays import Floats
from reference.distances import compute_distances
from reference.seeding import compute_distances_to_point, find_farthest_points

LAST_CENTROID_ONLY = Mistake(
    "last-centroid-only",
    Text("Only the newest centroid"),
    Text("This is the distance to the newest centroid: keep the earlier D where that is smaller."),
)
LARGEST_FOR_NEAREST = Mistake(
    "largest-for-nearest",
    Text("Farthest centroid for nearest"),
    Text("This is the larger of the distances: D is the distance to the nearest centroid, so keep the smaller."),
)
SUM_FOR_NEAREST = Mistake(
    "sum-for-nearest",
    Text("Distances added"),
    Text("This adds up the distances to the centroids: D is the distance to the nearest one alone."),
)
NEAREST_PICKED = Mistake(
    "nearest-picked",
    Text("Nearest point picked"),
    Text("This point has the smallest D: the starts should be far apart, so pick the largest."),
)
CHANCE_NOT_SQUARED = Mistake(
    "not-squared",
    Text("Distances not squared"),
    Text("This is the point's share of the distances: k-means++ goes by its share of their squares."),
)
SEEDING_MISTAKES = (LAST_CENTROID_ONLY, LARGEST_FOR_NEAREST, SUM_FOR_NEAREST, NEAREST_PICKED, CHANCE_NOT_SQUARED)


def walk_problem(problem: KMeansSeeding, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    picks: list[StepOutput] = [problem.known_picks[0]]
    nearest: StepOutput = None
    for i in range(2, problem.k + 1):
        table = _add_pick_table(problem, sheet, i)
        newest = _add_distances(problem, sheet, table, i, picks[-1])
        nearest = newest if i == 2 else _add_nearest(sheet, table, i, nearest, newest)
        if problem.method == "kmeans++":
            _add_probabilities(problem, sheet, table, i, nearest)
            picks.append(problem.known_picks[i - 1])
        else:
            picks.append(_add_pick(problem, sheet, i, nearest, sheet.derive_value(lambda *picks: picks, *picks)))
        sheet.add_figure(_plot_picks, problem, *picks)


def _format_title(i: int) -> Text:
    return Text("Choosing c{number}", number=i)


def _add_pick_table(problem: KMeansSeeding, sheet: Sheet, i: int) -> Table:
    """Add the section and the table of candidate points for centroid `i`, and return the table."""
    known = [problem.names[pick] for pick in problem.known_picks[i - 2 : i - 1]]
    to_newest = Text("D, the distance to c1") if i == 2 else Text("Distance to c{j}", j=i - 1)
    aria_label = Text("D, the distance to centroid 1") if i == 2 else Text("distance to centroid {j}", j=i - 1)
    echoes = () if known else [f"pick{i - 1}.point"]
    columns = [
        build_positions_column(problem.coordinates),
        Column("distance", to_newest, NUMBER, note="".join(known), echoes=echoes, aria_label=aria_label),
        Column("nearest", Text("D, to the nearest"), NUMBER),
        Column("squared", "D²", NUMBER, aria_label=Text("D squared")),
        Column("probability", Text("Probability"), NUMBER),
    ]
    sheet.add_section(_format_title(i))
    return sheet.add_table(f"candidates{i}", _format_title(i), POINT, build_named_rows(problem.names), columns)


def _add_question_cell(sheet: Sheet, i: int, row: Row, heading: Label, answer: Format) -> Cells:
    """Add a one-cell table for `row` of centroid `i`, and return the cell. `answer` is its format."""
    return sheet.add_table(f"pick{i}", _format_title(i), "", [row], [Column("", heading, answer)]).select_cells()


def _add_distances(problem: KMeansSeeding, sheet: Sheet, table: Table, i: int, pick: StepOutput) -> StepOutput:
    """Add the step for each point's distance to `pick`, the point that is centroid `i` - 1."""
    points, metric = problem.coordinates, problem.metric

    def measure_distances(measure: Measure, pick: int) -> Floats:
        return measure(points, points[[pick]])[:, 0]

    measures = list_incorrect_measures(metric, points.shape[1])
    return sheet.add_numbers(
        "distances",
        table.select_cells("distance"),
        Method(compute_distances_to_point, points, pick, metric),
        number=i,
        has_hidden_rounding=problem.has_cosine_distances,
        min_value=0,
        mistakes=[mistake.bind_method(measure_distances, measure, pick) for mistake, measure in measures],
        working=Method(lambda point, pick: format_distance(points[point], points[pick], metric), pick),
    )


def _add_nearest(sheet: Sheet, table: Table, i: int, before: StepOutput, newest: StepOutput) -> StepOutput:
    """Add the step for each point's D, the minimum of its previous D in `before` and its distance in `newest`."""
    return sheet.add_numbers(
        "nearest",
        table.select_cells("nearest"),
        Method(np.minimum, before, newest),
        number=i,
        min_value=0,
        mistakes=[
            LAST_CENTROID_ONLY.bind_method(np.copy, newest),
            LARGEST_FOR_NEAREST.bind_method(np.maximum, before, newest),
            SUM_FOR_NEAREST.bind_method(np.add, before, newest),
        ],
        working=Method(
            lambda index, *rows: f"min({join_with_commas(format_exact(d[index]) for d in rows)})", before, newest
        ),
    )


def _add_pick(problem: KMeansSeeding, sheet: Sheet, i: int, nearest: StepOutput, picks: StepOutput) -> StepOutput:
    """Add the step that selects centroid `i` by farthest-first, and return its point index."""

    def explain_pick(_: int, nearest: Floats, picks: Sequence[int]) -> Text:
        return explain_largest(nearest, find_farthest_points(nearest, picks), problem.names, problem.decimals)

    question = Row("point", Text("Which point becomes c{number}?", number=i))
    nearest_picked = NEAREST_PICKED.bind_method(lambda d, picks: find_farthest_points(-d, picks), nearest, picks)
    return sheet.add_choice(
        "picks",
        _add_question_cell(sheet, i, question, POINT, PointName(problem.names)),
        Method(find_farthest_points, nearest, picks),
        number=i,
        is_usable=Method(lambda point, picks: point not in picks, picks),
        mistakes=[nearest_picked] if problem.k > 2 else [],  # a single wrong pick is no evidence of this mistake
        working=Method(explain_pick, nearest, picks),
    )


def _add_probabilities(problem: KMeansSeeding, sheet: Sheet, table: Table, i: int, nearest: StepOutput) -> None:
    """Add the k-means++ steps for centroid `i`: each D², their sum, and each point's probability."""
    is_squared = problem.metric == "squared"
    squares = nearest
    if not is_squared:
        squares = sheet.add_numbers(
            "squares",
            table.select_cells("squared"),
            Method(np.square, nearest),
            number=i,
            min_value=0,
            working=Method(lambda index, nearest: f"({format_exact(nearest[index])})²", nearest),
        )
    row = Row("total", Text("Sum of D") if is_squared else Text("Sum of D²"))
    cell, working = _add_question_cell(sheet, i, row, Text("Value"), NUMBER), Method(explain_sum, squares)
    total = sheet.add_numbers("total", cell, Method(np.sum, squares), number=i, min_value=0, working=working)
    sheet.add_numbers(
        "probabilities",
        table.select_cells("probability"),
        Method(np.divide, squares, total),
        number=i,
        mistakes=[] if is_squared else [CHANCE_NOT_SQUARED.bind_method(lambda d: d / d.sum(), nearest)],
        working=Method(lambda index, d, total: f"{format_exact(d[index])} ÷ {format_exact(total)}", squares, total),
    )


def _plot_picks(problem: KMeansSeeding, *picks: int) -> Figure | None:
    """Plot the centroids `picks`, joining each point to the nearest one before the last, if plotting is possible."""
    points = problem.coordinates
    if not can_plot_points(points):
        return None
    *previous, newest = picks
    plot = Scatter(points)
    labels = compute_distances(points, points[previous], problem.metric).argmin(axis=1).tolist()
    for point, centroid in enumerate(labels):
        line = [(plot.locate_point(points[point]), plot.locate_point(points[previous[centroid]]))]
        plot.add_lines(line, get_colour(centroid), *((2, "") if point == newest else (0.8, "2 3")))
    plot.add_points(points, problem.names)
    plot.add_centroids(points[list(picks)])
    values = {"point": problem.names[newest], "number": len(picks)}
    caption = Text("Each point is joined to its nearest earlier centroid. {point} becomes c{number}.", **values)
    return plot.render_figure(caption)
