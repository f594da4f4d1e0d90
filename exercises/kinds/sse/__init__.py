"""Cohesion and separation of a given clustering, as sums of squares.

**Problem:** `points` and `clusters`. The sums are Euclidean whatever `metric` made the clusters.

**Cells:** `centroids.c<j>.x`, `centroids.all.x`, `clusters.c<j>.wss`, `result.wss`, `result.bss`, `result.tss`.

BSS weights each cluster by its size, so that WSS + BSS = TSS. TSS may be worked from the points or as
WSS + BSS, and BSS from the centroids or as TSS − WSS. A student may round each distance and square it
again, if they round them all in one way. A generated problem with more than two
points to a cluster has clusters of unequal size, and each named mistake changes its answer.
"""

import numpy as np

from exercises.figures.scatter import render_points
from exercises.figures.sums_of_squares import render_separation
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.sse.generator import SseSettings, generate_problem
from exercises.kinds.sse.mistakes import BSS_TIMES_K, BSS_UNWEIGHTED, MEAN_OF_CENTROIDS, list_wrong_weights
from exercises.kinds.sse.problem import Sse
from exercises.notation import format_sum
from exercises.parts import sse_steps as steps
from exercises.parts.given_clusters import build_labelled_table
from exercises.parts.index_steps import KEEP_DECIMALS_RULE, add_result_table, compute_weighted_mean, format_intermediate
from exercises.parts.messages import CONSISTENT_ROUNDING, EVALUATION_SETUP, format_distance, get_decimals_rule
from exercises.sheet import Sheet
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS, Method, RoundedMethod, Roundings, StepOutput
from exercises.tables import Cells, Row
from exercises.text import Text
from reference.arrays import Floats, Ints
from reference.sse import compute_bss, compute_tss

OVERALL_MEAN, BSS, TSS = Text("Overall mean"), Text("BSS (separation)"), Text("TSS (total)")
_MEAN_RULE = Text("A cluster's centroid is the mean of its points, and the overall mean is that of all the points.")
_BSS_RULE = Text(
    "BSS is the sum, over the clusters, of the cluster's number of points times the squared distance "
    "from its centroid to the overall mean."
)


def build_statement(problem: Sse) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rules = [
        *define_steps("centroids overall_mean", _MEAN_RULE),
        *define_steps("cohesion", steps.SSE_RULE),
        *define_steps("wss", steps.WSS_RULE),
        *define_steps("bss", _BSS_RULE),
        *define_steps("tss", Text("TSS is the sum of the squared distances from all the points to the overall mean.")),
        CONSISTENT_ROUNDING,
        get_decimals_rule(problem.decimals),
        KEEP_DECIMALS_RULE,
    ]
    task = Text("Find the cohesion (WSS), the separation (BSS) and the total sum of squares (TSS) of this clustering.")
    table = build_labelled_table(problem.names, problem.coordinates, problem.labels)
    figure = render_points(problem.coordinates, problem.names, problem.labels)
    return Statement(task, rules, [table], figure, setup=EVALUATION_SETUP)


def walk_problem(problem: Sse, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    points, labels = problem.coordinates, problem.labels
    sheet.add_section(Text("Sums of squares"))
    table = steps.add_centroids_table(sheet, points, labels, more_rows=[Row("all", OVERALL_MEAN)])
    centroids = steps.add_centroids(sheet, table.select_cells(rows=table.rows[:-1]), points, labels)
    mean = sheet.add_numbers(
        "overall_mean",
        table.select_cells(rows=table.rows[-1:]),
        Method(np.mean, points, 0),
        alternatives=[Method(compute_weighted_mean, centroids, problem.sizes)],
        mistakes=[MEAN_OF_CENTROIDS.bind_method(np.mean, centroids, 0)],
        working=Method(lambda axis: f"({format_sum(points[:, axis])}) / {len(points)}"),
    )
    cohesion = steps.add_cohesion(sheet, points, problem.names, labels, centroids)
    result = add_result_table(sheet, {"wss": steps.WSS, "bss": BSS, "tss": TSS})
    wss = steps.add_wss(sheet, result["wss"], cohesion)

    bss = _add_bss(problem, sheet, result["bss"], centroids, mean, wss)
    sheet.add_numbers(
        "tss",
        result["tss"],
        Method(compute_tss, points, mean),
        min_value=0,
        consistent_rounding=True,
        alternatives=[Method(np.add, wss, bss), RoundedMethod(_compute_rounded_tss, points, mean)],
        working=Method(_explain_tss, wss, bss, problem.decimals),
    )


def _add_bss(
    problem: Sse, sheet: Sheet, cells: Cells, centroids: StepOutput, mean: StepOutput, wss: StepOutput
) -> StepOutput:
    sizes = problem.sizes
    bss = sheet.add_numbers(
        "bss",
        cells,
        Method(compute_bss, sizes, centroids, mean),
        min_value=0,
        has_hidden_rounding=True,  # the squared distances and the products may be rounded separately
        consistent_rounding=True,
        alternatives=[
            RoundedMethod(_compute_rounded_bss, sizes, centroids, mean),
            RoundedMethod(_sum_rounded_products, sizes, centroids, mean),
            RoundedMethod(_subtract_from_tss, problem.coordinates, mean, wss),
        ],
        mistakes=[
            *(
                mistake.bind_rounded_method(_compute_rounded_bss, weights, centroids, mean)
                for mistake, weights in list_wrong_weights(len(sizes))
            ),
            steps.NOT_SQUARED.bind_rounded_method(_compute_unsquared_bss, sizes, centroids, mean),
        ],
        working=Method(_explain_bss, sizes, centroids, mean),
    )
    sheet.add_figure(render_separation, problem.coordinates, problem.names, problem.labels, centroids, mean)
    return bss


def _compute_rounded_bss(roundings: Roundings, weights: Floats, centroids: Floats, mean: Floats) -> Floats:
    result: Floats = steps.compute_squared_lengths(roundings, centroids - mean) @ weights
    return result


def _sum_rounded_products(roundings: Roundings, sizes: Ints, centroids: Floats, mean: Floats) -> Floats:
    """Return BSS with `roundings.third` applied to each cluster's product, instead of to its squared distance."""
    result: Floats = roundings.third(sizes * steps.compute_lengths(roundings, centroids - mean) ** 2).sum(axis=-1)
    return result


def _compute_unsquared_bss(roundings: Roundings, sizes: Ints, centroids: Floats, mean: Floats) -> Floats:
    """Return a mistaken BSS that weights each centroid's distance to `mean` without squaring it."""
    result: Floats = steps.compute_lengths(roundings, centroids - mean) @ sizes
    return result


def _compute_rounded_tss(roundings: Roundings, points: Floats, mean: Floats) -> Floats:
    result: Floats = steps.compute_squared_lengths(roundings, points - mean) @ np.ones(len(points))
    return result


def _subtract_from_tss(roundings: Roundings, points: Floats, mean: Floats, wss: Floats) -> Floats:
    """Return BSS as TSS minus `wss`, with `roundings` applied to TSS."""
    return _compute_rounded_tss(roundings, points, mean) - wss


def _explain_bss(_: int, sizes: Ints, centroids: Floats, mean: Floats) -> str:
    gaps = (format_distance(centroid, mean, "squared") for centroid in centroids)
    return " + ".join(f"{size} × [{gap}]" for size, gap in zip(sizes, gaps, strict=True))


def _explain_tss(_: int, wss: Floats, bss: Floats, decimals: int) -> str:
    return f"WSS + BSS = {format_intermediate(float(wss), decimals)} + {format_intermediate(float(bss), decimals)}"


KIND = Kind(
    name="sse",
    title=Text("Cohesion and separation"),
    summary=Text("Find the sums of squares within and between clusters, and see that they add up to the total."),
    position=140,
    problem=Sse,
    settings=SseSettings,
    presets={"easy": {"n": 7, "k": 2}, "standard": {}, "hard": {"n": 11, "k": 4, "dimensions": 3}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps=steps.WSS_STEPS
    | {"overall_mean": StepKind(OVERALL_MEAN, 8), "bss": StepKind(BSS, 20), "tss": StepKind(TSS, 12)},
    mistakes=(TOO_FEW_DECIMALS, *steps.WSS_MISTAKES, MEAN_OF_CENTROIDS, BSS_UNWEIGHTED, BSS_TIMES_K),
)
