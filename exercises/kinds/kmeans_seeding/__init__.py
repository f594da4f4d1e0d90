"""Choosing the starting centroids for k-means, by farthest-first or by k-means++.

**Problem:** `points` (the candidates), `metric`, `k`, `method` (`farthest-first` or `kmeans++`), and `first`,
the name of the point that is c1. For `kmeans++`, `drawn` names the points that chance gave for c2 to ck.

**Cells:** for each centroid i from 2, `candidates<i>.<point>.distance` (to the centroid before it) and, from 3,
`candidates<i>.<point>.nearest` (D). Then `pick<i>.point`; or for `kmeans++`, `candidates<i>.<point>.squared`,
`pick<i>.total` and `candidates<i>.<point>.probability`.

D is a point's distance to the nearest centroid chosen so far. Every point has a row in every table, so that
the sheet gives no pick away. k-means++ draws in proportion to D². Under the `squared` metric, D is a square
already: it is used as it is, and there are no `squared` cells.

If `ask` has `picks` but not `distances`, there are 12 points and 5 centroids, so that guesses rarely fit.
Setting `n`, `k`, `grid` or `points` turns this off.
"""

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.kmeans_seeding.generator import SeedingSettings, generate_problem
from exercises.kinds.kmeans_seeding.problem import KMeansSeeding
from exercises.kinds.kmeans_seeding.walk import SEEDING_MISTAKES, walk_problem
from exercises.notation import make_non_breaking
from exercises.parts.centroid_data import build_start_figure
from exercises.parts.distance_mistakes import DISTANCE_MISTAKES
from exercises.parts.messages import METRIC_RULES, build_points_table, get_decimals_rule
from exercises.step_rules import define_steps, tag_instructions
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Text, format_list

_NEAREST_RULE = Text("A point's D is its distance to the nearest of the centroids chosen so far.")
_EVERY_ROW = Text("Fill in every row, also for a point that is a centroid already: its D is 0.")


def build_statement(problem: KMeansSeeding) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    picks = list(problem.known_picks)
    centroids = format_list(make_non_breaking(f"c{j} = {problem.names[pick]}") for j, pick in enumerate(picks, 1))
    if problem.method == "farthest-first":
        values = {"k": problem.k, "first": centroids}
        task = Text("Choose {k} starting centroids among the points by farthest-first, from {first}.", **values)
        setup = Text("{k} starting centroids are chosen among the points by farthest-first, from {first}.", **values)
        rule = Text("The point with the largest D becomes the next centroid. In a tie, take either.")
    else:
        task = Text(
            "k-means++ drew the starting centroids {centroids}, in that order. "
            "For each draw after the first, find the probability that each point had of being drawn.",
            centroids=centroids,
        )
        setup = Text("k-means++ drew the starting centroids {centroids}, in that order.", centroids=centroids)
        rule = (
            Text("D is a square already, so a point's probability is its D divided by the sum of D over all points.")
            if problem.metric == "squared"
            else Text("A point's probability is its D² divided by the sum of D² over all points.")
        )
    rules = [
        *define_steps("distances", METRIC_RULES[problem.metric]),
        *define_steps("distances nearest", _NEAREST_RULE),
        *define_steps("picks squares total probabilities", rule),
        *tag_instructions("distances nearest squares probabilities", _EVERY_ROW),
        get_decimals_rule(problem.decimals),
    ]
    tables = [] if problem.requires_step("distances", 2) else [build_points_table(problem.names, problem.coordinates)]
    return Statement(task, rules, tables, build_start_figure(problem, problem.coordinates[picks]), setup)


KIND = Kind(
    name="kmeans-seeding",
    title=Text("k-means: choosing the starts"),
    summary=Text("Pick starting centroids that lie far apart, by farthest-first or by the probabilities of k-means++."),
    position=60,
    problem=KMeansSeeding,
    settings=SeedingSettings,
    presets={
        "easy": {"n": 6, "metric": "manhattan"},
        "standard": {},
        "hard": {"method": "kmeans++", "decimals": 3},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "distances": StepKind(Text("Distances"), 40),
        "nearest": StepKind(Text("Distance to the nearest centroid"), 20),
        "picks": StepKind(Text("The next centroid"), 40),
        "squares": StepKind(Text("Squares"), 15),
        "total": StepKind(Text("Sum"), 5),
        "probabilities": StepKind(Text("Probabilities"), 40),
    },
    mistakes=(TOO_FEW_DECIMALS, *DISTANCE_MISTAKES, *SEEDING_MISTAKES),
)
