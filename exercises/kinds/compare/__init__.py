"""Relative validity: score two clusterings of the same points by one index, and pick the better.

**Problem:** `index` (`sse`, `silhouette` or `entropy`) and `clusterings`, a list of two, each written as
`clusters` is. SSE needs `points`. The silhouette needs `points` and `metric`, or `distances`. Entropy needs
`classes`, takes `base`, and uses any points only to draw them.

**Cells:** those of the index's own kind with the clustering's number `<i>` after the table's name, and
`result.better` (1 or 2).

- SSE: `centroids<i>.c<j>.x`, `clusters<i>.c<j>.wss`, `result<i>.wss`.
- Silhouette: `points<i>.<p>.a`, `points<i>.<p>.b`, `points<i>.<p>.s`, `clusters<i>.c<j>.mean`, `result<i>.mean`.
- Entropy: `clusters<i>.c<j>.entropy`, `result<i>.entropy`.

The lower SSE or entropy wins, and the higher silhouette. On a tie either is correct, and the choice follows
through from the student's own scores. SSE and entropy tend to fall as clusters are added, so a generated
problem gives both clusterings the same number. One of them wins clearly, the first as often as the second.
"""

from collections.abc import Sequence

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.compare.generator import CompareSettings, generate_problem
from exercises.kinds.compare.problem import Compare
from exercises.kinds.compare.walk import format_clustering_title, walk_problem
from exercises.parts.class_counts import build_classes_table
from exercises.parts.entropy_steps import ENTROPY_MISTAKES, ENTROPY_STEPS, list_entropy_rules
from exercises.parts.given_clusters import build_members_table
from exercises.parts.index_steps import KEEP_DECIMALS_RULE
from exercises.parts.messages import CONSISTENT_ROUNDING, build_data_table, get_decimals_rule, list_metric_rules
from exercises.parts.silhouette_steps import SILHOUETTE_MISTAKES, SILHOUETTE_RULES, SILHOUETTE_STEPS
from exercises.parts.sse_steps import SSE_RULE, WSS_MISTAKES, WSS_RULE, WSS_STEPS
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Text

_TASKS = {
    "sse": Text("Find the total SSE (WSS) of each clustering, and pick the better: the one with the lower."),
    "silhouette": Text("Find the mean silhouette of each clustering, and pick the better: the one with the higher."),
    "entropy": Text("Find the total entropy of each clustering, and pick the better: the one with the lower."),
}
_CHOICE_RULES = {
    "sse": Text("The better clustering has the lower total SSE (WSS)."),
    "silhouette": Text("The better clustering has the higher mean silhouette."),
    "entropy": Text("The better clustering has the lower total entropy."),
}


def build_statement(problem: Compare) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    index_rules: dict[str, Sequence[Text]] = {
        "sse": [
            *define_steps("centroids", Text("A cluster's centroid is the mean of its points.")),
            *define_steps("cohesion", SSE_RULE),
            CONSISTENT_ROUNDING,
            *define_steps("wss", WSS_RULE),
        ],
        "silhouette": [*define_steps("a b", *list_metric_rules(problem)), *SILHOUETTE_RULES],
        "entropy": list_entropy_rules(problem.base),
    }
    tables = [build_classes_table(problem.classes) if problem.classes else build_data_table(problem)]
    for number, clusters in enumerate(problem.clusterings, 1):
        tables.append(build_members_table(clusters, format_clustering_title(number)))
    choice_rules = define_steps("better", _CHOICE_RULES[problem.index], Text("If the scores are equal, pick either."))
    rules = [*index_rules[problem.index], *choice_rules, get_decimals_rule(problem.decimals), KEEP_DECIMALS_RULE]
    return Statement(_TASKS[problem.index], rules, tables, setup=Text("Compare the given clusterings."))


KIND = Kind(
    name="compare",
    title=Text("Comparing two clusterings"),
    summary=Text("Score two clusterings of the same points by SSE, silhouette or entropy, and pick the better."),
    position=190,
    problem=Compare,
    settings=CompareSettings,
    presets={
        "easy": {"index": "entropy"},
        "standard": {},
        "hard": {"index": "silhouette", "k": 3, "metric": "manhattan"},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps=WSS_STEPS | SILHOUETTE_STEPS | ENTROPY_STEPS | {"better": StepKind(Text("The choice"), 15)},
    mistakes=(TOO_FEW_DECIMALS, *WSS_MISTAKES, *SILHOUETTE_MISTAKES, *ENTROPY_MISTAKES),
)
