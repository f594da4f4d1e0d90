"""k-means, worked round by round.

**Problem:** `points`, `metric`, `rounds`, and either `centroids` or `clusters` to start from.
Without `rounds`, the sheet runs to the round that shows that nothing moves.

**Cells:** `round<r>.<point>.d<j>`, `round<r>.<point>.cluster`, `centroids<r>.c<j>.x`, `result.converged`.
A start from clusters first asks for `centroids0`.

Centroids are means under every metric, cluster j belongs to centroid j, and an empty cluster keeps its
centroid. `converged` is yes when the last round left the centroids where they were. Once a student's
clusters repeat, as their own sound work says they should, later rounds left blank earn their credit.
In a generated problem no cluster empties, and the usual wrong metric moves some point.
"""

from exercises.figures.canvas import Figure
from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.kmeans.generator import TWO_ROUND_WEIGHTS, KMeansSettings, generate_problem
from exercises.kinds.kmeans.problem import KMeans
from exercises.kinds.kmeans.walk import walk_problem
from exercises.parts.centroid_data import build_start_figure, format_centroids, format_clusters
from exercises.parts.kmeans_rounds import ROUND_MISTAKES, build_points_tables, list_round_rules
from exercises.parts.messages import get_decimals_rule
from exercises.permissive_rules import PermissiveRule
from exercises.step_rules import tag_instructions
from exercises.text import Plural, Text

_EARLY_STOP = PermissiveRule(
    Text("Once a round gives the same clusters as the one before, you may leave the later rounds blank.")
)


def build_statement(problem: KMeans) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    values = {"k": problem.k, "start": _describe_start(problem)}
    task = Plural(
        "Work {n} round of k-means with k = {k}. Start from {start}.",
        "Work {n} rounds of k-means with k = {k}. Start from {start}.",
        n=problem.round_count,
        **values,
    )
    early_stop = tag_instructions("distances clusters centroids", _EARLY_STOP)
    rules = [*list_round_rules(problem), *early_stop, get_decimals_rule(problem.decimals)]
    setup = Plural(
        "k-means is run for {n} round with k = {k}, from {start}.",
        "k-means is run for {n} rounds with k = {k}, from {start}.",
        n=problem.round_count,
        **values,
    )
    return Statement(task, rules, build_points_tables(problem), _plot_start(problem), setup=setup)


def _describe_start(problem: KMeans) -> Text:
    if problem.clusters:
        # Translators: this is {start} in "Start from {start}."
        return Text("the means of the clusters {clusters}", clusters=format_clusters(problem.clusters))
    # Translators: this is {start} in "Start from {start}."
    return Text("the centroids {centroids}", centroids=format_centroids(problem.first_centroids))


def _plot_start(problem: KMeans) -> Figure | None:
    if problem.clusters:
        return render_points(problem.coordinates, problem.names, problem.first_labels)
    return build_start_figure(problem, problem.first_centroids)


KIND = Kind(
    name="kmeans",
    title=Text("k-means"),
    summary=Text("Assign points to their nearest centroids and move the centroids, round by round."),
    position=20,
    problem=KMeans,
    settings=KMeansSettings,
    presets={
        "easy": {"n": 6, "k": 2, "rounds": 2, "step_weights": TWO_ROUND_WEIGHTS},
        "standard": {},
        "hard": {"n": 10, "metric": "euclidean", "rounds": 4},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "distances": StepKind(Text("Distances"), 40),
        "clusters": StepKind(Text("Clusters"), 30),
        "centroids": StepKind(Text("Centroids"), 25),
        "converged": StepKind(Text("Convergence"), 5),
    },
    mistakes=ROUND_MISTAKES,
)
