"""k-means with empty clusters to repair.

**Problem:** `points`, `centroids`, `metric`, and `repair`: `farthest-point` moves the point with the largest
squared error, and `largest-cluster` moves the point with the largest squared error in the cluster with the
largest SSE. The sheet runs to the first round that leaves a cluster empty. A problem is refused if no round
does, or if a tie may decide it.

**Cells:** those of `kmeans` for each round. Then for each repair `errors<i>.<point>.error`, `repair<i>.point`,
`repair<i>.empty` and `repaired<i>.c<j>.x`; with `largest-cluster`, also `sse<i>.c<j>.sse` and `repair<i>.largest`.

Errors are squared Euclidean distances under every metric. They are measured to the means that the round ends
with, and again after each repair. (scikit-learn measures to the centroids that the round began with.) Empty
clusters may be filled in any order. A generated problem has one round, and the two rules pick different
points for its first repair.
"""

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.kmeans_empty import walk
from exercises.kinds.kmeans_empty.generator import EmptySettings, generate_problem
from exercises.kinds.kmeans_empty.problem import KMeansEmpty
from exercises.parts.centroid_data import build_start_figure, format_centroids
from exercises.parts.centroid_steps import POINT_NOT_REMOVED
from exercises.parts.kmeans_rounds import ROUND_MISTAKES, build_points_tables, list_round_rules
from exercises.parts.messages import CONSISTENT_ROUNDING, get_decimals_rule
from exercises.step_rules import define_steps
from exercises.text import Plural, Text

_REPAIR_RULES = {
    "farthest-point": Text("To repair an empty cluster, move to it the point with the largest squared error."),
    "largest-cluster": Text(
        "A cluster's SSE is the sum of its points' squared errors, and 0 if it is empty. To repair an empty cluster, "
        "take the cluster with the largest SSE, and move its point with the largest squared error."
    ),
}
_ERROR_RULE = Text(
    "A point's squared error is its squared Euclidean distance to the latest centroid of its own cluster."
)
_UPDATE_RULE = Text(
    "The point leaves its old cluster, and no other point moves. Then every centroid is worked out again."
)


def build_statement(problem: KMeansEmpty) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    values = {"round": problem.empty_round.round, "centroids": format_centroids(problem.centroids)}
    task = Plural(
        "Run k-means from the centroids {centroids}. Round {round} leaves {n} cluster empty: repair it.",
        "Run k-means from the centroids {centroids}. Round {round} leaves {n} clusters empty: repair one at a time.",
        n=problem.empty_round.empty_count,
        **values,
    )
    rules = [
        *list_round_rules(problem),
        *define_steps("errors", _ERROR_RULE),
        *define_steps("sse largest point empty", _REPAIR_RULES[problem.repair]),
        *define_steps("repaired", _UPDATE_RULE),
        CONSISTENT_ROUNDING,
        get_decimals_rule(problem.decimals),
    ]
    setup = Plural(
        "k-means is run from the centroids {centroids}. Round {round} leaves {n} cluster empty, "
        "which is then repaired.",
        "k-means is run from the centroids {centroids}. Round {round} leaves {n} clusters empty, "
        "which are repaired one at a time.",
        n=problem.empty_round.empty_count,
        **values,
    )
    figure = build_start_figure(problem, problem.first_centroids)
    return Statement(task, rules, build_points_tables(problem), figure, setup)


KIND = Kind(
    name="kmeans-empty",
    title=Text("k-means: empty clusters"),
    summary=Text("A round of k-means leaves a cluster empty. Find the point that should move to it."),
    position=30,
    problem=KMeansEmpty,
    settings=EmptySettings,
    presets={
        "easy": {"n": 6},
        "standard": {},
        "hard": {"n": 10, "k": 4, "empty": 2, "metric": "euclidean", "repair": "largest-cluster"},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk.walk_problem,
    steps={
        "distances": StepKind(Text("Distances"), 20),
        "clusters": StepKind(Text("Clusters"), 15),
        "centroids": StepKind(Text("Centroids"), 10),
        "errors": StepKind(Text("Squared errors"), 20),
        "sse": StepKind(Text("SSE of each cluster"), 5),
        "largest": StepKind(Text("The largest SSE"), 5),
        "point": StepKind(Text("The point to move"), 15),
        "empty": StepKind(Text("The empty cluster"), 5),
        "repaired": StepKind(Text("Centroids after the repair"), 15),
    },
    mistakes=(*ROUND_MISTAKES, walk.ERROR_NOT_SQUARED, walk.WRONG_REPAIR, POINT_NOT_REMOVED),
)
