"""Divisive clustering: grow the minimum spanning tree, and cut its longest edges.

**Problem:** `points` or `distances`, and `k`, the number of clusters to leave.

**Cells:** `tree.<s>.edge` (its two points, in either order), `tree.<s>.length`, `cut.<point>.cluster`.

The tree grows from the first point by Prim's algorithm. Any tied edge may be added, and of equally long
edges any may be cut. A problem with more than 30 correct cuts is rejected. After a wrong edge that closes no
loop, the rest is followed through on the student's own tree, which the marked sheet shows beside the correct one.
Cosine distances between random points lie close together, so generate them with `decimals` of 4.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.mst.generator import MstSettings, generate_problem
from exercises.kinds.mst.mistakes import TREE_MISTAKES
from exercises.kinds.mst.problem import Mst
from exercises.kinds.mst.walk import walk_problem
from exercises.parts.messages import FREE_NUMBERING, build_data_table, get_decimals_rule, list_metric_rules
from exercises.parts.pair_steps import METRIC_MISTAKES
from exercises.step_rules import define_steps, tag_instructions
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Plural, Text

_CUT_RULE = Text("Then cut the longest edges, one at a time, until there are enough clusters. Of equal ones, cut any.")


def build_statement(problem: Mst) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    task = Plural(
        "Build the minimum spanning tree, and cut it to leave {n} cluster.",
        "Build the minimum spanning tree, and cut it to leave {n} clusters.",
        n=problem.k,
    )
    growth_rule = Text(
        "Start the tree at {first}. At each step add the shortest edge from a point in the tree "
        "to a point outside it. In a tie, take any.",
        first=problem.names[0],
    )
    rules = [
        *define_steps("edges lengths", *list_metric_rules(problem), growth_rule),
        *tag_instructions("edges", Text("Write an edge as the names of its two points, in either order.")),
        *define_steps("cut", _CUT_RULE),
        *tag_instructions("cut", FREE_NUMBERING),
        get_decimals_rule(problem.decimals),
    ]
    setup = Plural(
        "The minimum spanning tree is built, and then cut to leave {n} cluster.",
        "The minimum spanning tree is built, and then cut to leave {n} clusters.",
        n=problem.k,
    )
    figure = render_points(problem.coordinates, problem.names)
    return Statement(task, rules, [build_data_table(problem)], figure, setup=setup)


KIND = Kind(
    name="mst",
    title=Text("Minimum spanning tree"),
    summary=Text("Grow the minimum spanning tree edge by edge, then cut its longest edges to leave k clusters."),
    position=110,
    problem=Mst,
    settings=MstSettings,
    presets={"easy": {"k": 2, "given": "distances"}, "standard": {}, "hard": {"n": 10, "k": 4}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "edges": StepKind(Text("The next edge"), 45),
        "lengths": StepKind(Text("Its length"), 25),
        "cut": StepKind(Text("The cut"), 30),
    },
    mistakes=(TOO_FEW_DECIMALS, *METRIC_MISTAKES, *TREE_MISTAKES),
)
