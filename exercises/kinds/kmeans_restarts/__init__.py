"""k-means from several starts, keeping the one with the least SSE.

**Problem:** `points`, `metric`, `starts` (for each start, a list of k centroids), and `rounds`, the number to
work from each. Without `rounds`, each start runs to the round that shows that nothing moves.

**Cells:** for each start, `start<s>_round<r>.<point>.d<j>`, `start<s>_round<r>.<point>.cluster`,
`start<s>_centroids<r>.c<j>.x`, `start<s>_result.c<j>.sse` and `start<s>_result.total.sse`. Then `result.best`.

Rounds follow the conventions of `kmeans`. SSE is squared Euclidean under every metric, and is that of the
clusters and centroids after a start's last round. In a generated problem the centroids move in every round,
a further round would move none, and the starts end with clearly different SSEs.
"""

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.kmeans_restarts.generator import RestartsSettings, generate_problem
from exercises.kinds.kmeans_restarts.problem import KMeansRestarts
from exercises.kinds.kmeans_restarts.walk import LARGEST_SSE, walk_problem
from exercises.parts.centroid_data import format_centroids
from exercises.parts.kmeans_rounds import ROUND_MISTAKES, build_points_tables, list_round_rules
from exercises.parts.messages import CONSISTENT_ROUNDING, get_decimals_rule
from exercises.parts.sse_steps import SSE_MISTAKES, SSE_RULE
from exercises.permissive_rules import PermissiveRule
from exercises.step_rules import define_steps, tag_instructions
from exercises.tables import Column, Table, build_numbered_rows
from exercises.text import Text

_EARLY_STOP = PermissiveRule(
    Text("Once a round gives the same clusters as the one before, you may skip to that start's SSE.")
)
_BEST_RULE = Text("A start's SSE is the total over its clusters after its last round. The best start has the least.")


def build_statement(problem: KMeansRestarts) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    values = {"k": problem.k, "starts": len(problem.starts)}
    task = Text(
        "Run k-means with k = {k} from each of {starts} starts, find the SSE of each result, and keep the best.",
        **values,
    )
    rules = [
        *list_round_rules(problem),
        *tag_instructions("distances clusters centroids", _EARLY_STOP),
        *define_steps("sse", SSE_RULE),
        *define_steps("total best", _BEST_RULE),
        CONSISTENT_ROUNDING,
        get_decimals_rule(problem.decimals),
    ]
    columns = [
        Column("centroids", Text("Centroids"), given=[format_centroids(start) for start in problem.starts]),
        Column("rounds", Text("Rounds"), given=[str(count) for count in problem.round_counts]),
    ]
    # Translators: a start is one run of k-means, from its own first centroids.
    starts = Table("starts", Text("Starts"), Text("Start"), build_numbered_rows(len(problem.starts)), columns)
    setup = Text("k-means is run with k = {k} from each of {starts} starts.", **values)
    return Statement(task, rules, [starts, *build_points_tables(problem)], setup=setup)


KIND = Kind(
    name="kmeans-restarts",
    title=Text("k-means: several starts"),
    summary=Text("Run k-means from several starts on the same points, and keep the result with the least SSE."),
    position=50,
    problem=KMeansRestarts,
    settings=RestartsSettings,
    presets={
        "easy": {"rounds": 1, "metric": "squared"},
        "standard": {},
        "hard": {"n": 7, "k": 3, "starts": 3},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "distances": StepKind(Text("Distances"), 25),
        "clusters": StepKind(Text("Clusters"), 20),
        "centroids": StepKind(Text("Centroids"), 15),
        "sse": StepKind(Text("SSE of each cluster"), 25),
        "total": StepKind(Text("Total SSE"), 5),
        "best": StepKind(Text("The best start"), 10),
    },
    mistakes=(*ROUND_MISTAKES, *SSE_MISTAKES, LARGEST_SSE),
)
