"""The silhouette of each point, of each cluster, and of the whole clustering.

**Problem:** `points` or `distances`, `metric`, and two or more `clusters`.

**Cells:** `points.<p>.a`, `points.<p>.b`, `points.<p>.s`, `clusters.c<j>.mean`, `result.mean`.

`a` leaves the point itself out. A point alone in its cluster has s = 0 and no `a` cell, and s is also 0
where a and b both are. `result.mean` is the mean over points, not over clusters. The distances have no
cells, and a student may round them to the decimals asked for. Some generated problems have a misplaced
point, whose s is usually negative.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement
from exercises.kinds.silhouette.generator import SilhouetteSettings, generate_problem
from exercises.kinds.silhouette.problem import Silhouette
from exercises.parts import silhouette_steps as steps
from exercises.parts.given_clusters import build_labelled_table, build_members_table
from exercises.parts.index_steps import KEEP_DECIMALS_RULE
from exercises.parts.messages import EVALUATION_SETUP, build_data_table, get_decimals_rule, list_metric_rules
from exercises.sheet import Sheet
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Text


def build_statement(problem: Silhouette) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    if problem.coordinates is None:
        tables = [build_data_table(problem), build_members_table(problem.clusters)]
    else:
        tables = [build_labelled_table(problem.names, problem.coordinates, problem.labels)]
    task = Text("Find the silhouette of each point, of each cluster, and of the whole clustering.")
    metric_rules = define_steps("a b", *list_metric_rules(problem))
    rules = [*metric_rules, *steps.SILHOUETTE_RULES, get_decimals_rule(problem.decimals), KEEP_DECIMALS_RULE]
    figure = render_points(problem.coordinates, problem.names, problem.labels)
    return Statement(task, rules, tables, figure, setup=EVALUATION_SETUP)


def walk_problem(problem: Silhouette, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    sheet.add_section(Text("Silhouettes"))
    steps.add_silhouette(problem, sheet, problem.labels)


KIND = Kind(
    name="silhouette",
    title=Text("Silhouette"),
    summary=Text("Measure how much nearer each point is to its own cluster than to the next."),
    position=160,
    problem=Silhouette,
    settings=SilhouetteSettings,
    presets={"easy": {"n": 5, "k": 2, "dimensions": 1}, "standard": {}, "hard": {"n": 8, "metric": "euclidean"}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps=steps.SILHOUETTE_STEPS,
    mistakes=(TOO_FEW_DECIMALS, *steps.SILHOUETTE_MISTAKES),
)
