"""Incremental k-means, which updates the centroids after each point.

**Problem:** `points`, `metric`, the `clusters` to start from, and `order`, a list of the points to visit (by
default each once, as given; a point may come twice or not at all). Optional `weights` give a point's name a
weight from 0.001 to 100,000, and a point left out weighs 1. With `second_order`, the work is done again from
the same start.

**Cells:** `centroids0.c<j>.x`, then `visit<v>.<point>.d<j>`, `visit<v>.<point>.cluster` and `centroids<v>.c<j>.x`
for each visit, and `final.c<j>.members`. The second order's tables begin with `second_`.

A visited point counts in its own cluster's centroid while it is measured. A point alone in its cluster
stays, so no cluster empties. New centroids may be worked out from the clusters' points or from the old
centroids. A generated problem ends otherwise than one round of plain k-means would.

If `ask` has `clusters` but not `distances`, there are 9 points and 4 clusters (7 and 3 with `two_orders`), so that
guesses rarely fit. Setting `n`, `k`, `moves`, `grid` or `points` turns this off.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.kmeans_incremental.centroids import COUNT_FOR_WEIGHT, MIDPOINT, WEIGHTS_IGNORED
from exercises.kinds.kmeans_incremental.generator import IncrementalSettings, generate_problem
from exercises.kinds.kmeans_incremental.problem import KMeansIncremental
from exercises.kinds.kmeans_incremental.walk import walk_problem
from exercises.notation import format_exact
from exercises.parts import centroid_steps
from exercises.parts.centroid_data import format_clusters
from exercises.parts.distance_mistakes import DISTANCE_MISTAKES
from exercises.parts.kmeans_rounds import OLD_CENTROIDS
from exercises.parts.messages import METRIC_RULES, POINT, build_positions_column, get_decimals_rule
from exercises.step_rules import define_steps, tag_instructions
from exercises.steps import TOO_FEW_DECIMALS
from exercises.tables import Column, Table, build_named_rows
from exercises.text import Text, format_list

_PLAIN_MEAN = Text("A centroid is the mean of its cluster's points. Cluster 1 belongs to c1, and so on.")
_WEIGHTED_MEAN = Text(
    "A centroid is the weighted mean of its cluster's points: the sum of weight × value, divided by the sum of "
    "the weights. Weights do not change distances. Cluster 1 belongs to c1, and so on."
)
_VISIT_RULE = Text("At its visit, a point joins the nearest of the centroids as they stand. In a tie, take either.")
_UPDATE_RULE = Text("If it changes cluster, update at once the centroid that it leaves and the one that it joins.")


def build_statement(problem: KMeansIncremental) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rules = [
        *define_steps("distances", METRIC_RULES[problem.metric]),
        *define_steps("centroids", _WEIGHTED_MEAN if problem.weights else _PLAIN_MEAN),
        *define_steps("clusters members", _VISIT_RULE),
        *define_steps("centroids members", _UPDATE_RULE),
        *define_steps("clusters", Text("A point alone in its cluster stays.")),
        *tag_instructions("centroids", Text("Give every centroid after every visit, changed or not.")),
        get_decimals_rule(problem.decimals),
    ]
    columns = [build_positions_column(problem.coordinates)]
    if problem.weights:
        columns.append(Column("weight", Text("Weight"), given=list(map(format_exact, problem.point_weights))))
    points = Table("given", Text("Points"), POINT, build_named_rows(problem.names), columns)
    figure = render_points(problem.coordinates, problem.names, problem.first_labels)
    task, setup = _describe_task(problem)
    return Statement(task, rules, [points], figure, setup)


def _describe_task(problem: KMeansIncremental) -> tuple[Text, Text]:
    """Return the statement's `task` and `setup`."""
    order, *second = (format_list(problem.names[point] for point in order) for order in problem.orders)
    values = {"clusters": format_clusters(problem.clusters), "order": order}
    if second:
        values["second"] = second[0]
        task = Text(
            "Run incremental k-means from the clusters {clusters}, visiting the points in the order {order}. "
            "Then start again from the same clusters, with the order {second}.",
            **values,
        )
        return task, Text(
            "Incremental k-means is run from the clusters {clusters}, visiting the points in the order {order}. "
            "Then it starts again from the same clusters, with the order {second}.",
            **values,
        )
    task = Text(
        "Run incremental k-means from the clusters {clusters}, visiting the points in the order {order}.", **values
    )
    return task, Text(
        "Incremental k-means is run from the clusters {clusters}, visiting the points in the order {order}.", **values
    )


KIND = Kind(
    name="kmeans-incremental",
    title=Text("k-means: incremental updates"),
    summary=Text("Visit the points one at a time, and update the centroids as soon as a point changes cluster."),
    position=40,
    problem=KMeansIncremental,
    settings=IncrementalSettings,
    presets={
        "easy": {"n": 5},
        "standard": {},
        "hard": {"n": 6, "metric": "euclidean", "weighted": True, "two_orders": True},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "distances": StepKind(Text("Distances"), 30),
        "clusters": StepKind(Text("Clusters"), 25),
        "centroids": StepKind(Text("Centroids"), 40),
        "members": StepKind(Text("Final clusters"), 5),
    },
    mistakes=(
        TOO_FEW_DECIMALS,
        *DISTANCE_MISTAKES,
        OLD_CENTROIDS,
        centroid_steps.FARTHEST_CENTROID,
        centroid_steps.SWAPPED_COORDINATES,
        centroid_steps.MEDIAN_FOR_MEAN,
        centroid_steps.WRONG_DIVISOR,
        centroid_steps.POINT_NOT_REMOVED,
        MIDPOINT,
        WEIGHTS_IGNORED,
        COUNT_FOR_WEIGHT,
    ),
)
