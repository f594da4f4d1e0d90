"""Bisecting k-means, worked split by split.

**Problem:** `points`; `k`; `split`, which is `largest-sse` or `largest-size`; `trials`; and `rounds`, the rounds
of 2-means in each trial (1 by default). Distances are Euclidean.

Each of `trials` is a rule that picks two seeds from the cluster being split: the name of an axis (its points with
the least and the greatest value), `farthest` (the two farthest apart) or `first` (the first two, in the order
given). A rule suits any cluster, so the sheet does not show which is split next, and work on a wrong one is followed.

**Cells:** `splits.<s>.members` (from the second split on), `split<s>.t<t>.seeds`, `split<s>.t<t>.half`,
`split<s>.t<t>a.x` and `split<s>.t<t>a.sse` (`b` for the other half), `split<s>.t<t>.sse` (the total),
`splits.<s>.trial` (with more than one trial), `final.<point>.cluster`.

Half A is whichever half the student writes. A total is the SSE of the two halves alone. Seeds are never in one
place, and a cluster whose points all are is never split. Where the settings leave room, as the presets do, each
generated trial is a finished run of 2-means, and in half of the problems the other `split` rule would choose
another cluster for the second split.
`worst-trial` is named only where there are three splits or more. Every way to settle a trial's ties earns
its marks; past 12 tied points in one round, it may do so as follow-through.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.bisecting.explanations import describe_seed_rule
from exercises.kinds.bisecting.generator import BisectingSettings, generate_problem
from exercises.kinds.bisecting.mistakes import SEED_AS_CENTROID, WORST_TRIAL, WRONG_SPLIT_RULE
from exercises.kinds.bisecting.problem import Bisecting
from exercises.kinds.bisecting.walk import walk_problem
from exercises.parts import messages
from exercises.parts.centroid_steps import MEDIAN_FOR_MEAN, SWAPPED_COORDINATES, WRONG_DIVISOR
from exercises.parts.sse_steps import SSE_MISTAKES, SSE_RULE
from exercises.permissive_rules import PermissiveRule
from exercises.step_rules import define_steps, tag_instructions
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Text

_CENTROID_MISTAKES = (SEED_AS_CENTROID, SWAPPED_COORDINATES, MEDIAN_FOR_MEAN, WRONG_DIVISOR)
_SPLIT_RULES = {
    "largest-sse": Text("At each step, split the cluster with the largest SSE."),
    "largest-size": Text("At each step, split the cluster with the most points."),
}
_CENTROID_RULE = Text("A half's centroid is the mean of its points.")
_TOTAL_RULE = Text("A trial's total is the sum of its two halves' SSEs. Keep the trial with the lowest total.")
_HALF_A = Text("Half A grows from the seed that comes first in the table; the rest is half B.")
_EITHER_HALF = PermissiveRule(Text("Write either half as half A; the rest is half B."), replacement=_HALF_A)
_COINCIDENT_RULE = Text(
    "Two seeds must be in different places. Never split a cluster whose points are all in one place."
)


def build_statement(problem: Bisecting) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    k = problem.k
    has_repeats = len(set(map(tuple, problem.points.values()))) < len(problem.points)
    rules = [
        *define_steps("cluster", _SPLIT_RULES[problem.split]),
        *define_steps("seeds", *(describe_seed_rule(problem, t) for t in range(1, len(problem.trials) + 1))),
        *(define_steps("cluster seeds", _COINCIDENT_RULE) if has_repeats else ()),
        *define_steps("halves final", _describe_trial(problem.rounds)),
        *define_steps("seeds halves", messages.METRIC_RULES["euclidean"]),
        *define_steps("halves", _EITHER_HALF if problem.requires_step("halves") else _HALF_A),
        *define_steps("centroids halves" if problem.rounds > 1 else "centroids", _CENTROID_RULE),
        *define_steps("sse", SSE_RULE),
        *define_steps("totals trial final", _TOTAL_RULE),
        Text("In any tie, take either."),
        *tag_instructions("final", messages.FREE_NUMBERING),
        messages.CONSISTENT_ROUNDING,
        messages.get_decimals_rule(problem.decimals),
    ]
    task = Text("Start with all the points in one cluster, and split until there are {k} by bisecting k-means.", k=k)
    setup = Text("Bisecting k-means starts with all the points in one cluster, and splits until there are {k}.", k=k)
    table = messages.build_points_table(problem.names, problem.coordinates)
    return Statement(task, rules, [table], render_points(problem.coordinates, problem.names), setup=setup)


def _describe_trial(rounds: int) -> Text:
    if rounds == 1:
        return Text("In a trial, each point of the cluster joins the nearer seed, once. That gives two halves.")
    return Text(
        "A trial is {rounds} rounds of 2-means on the cluster's points. In the first, each joins the nearer seed; "
        "after that, the nearer of the two halves' centroids. The last round gives the halves.",
        rounds=rounds,
    )


KIND = Kind(
    name="bisecting",
    title=Text("Bisecting k-means"),
    summary=Text("Choose a cluster, try splitting it in two from different seeds, and keep the best split."),
    position=70,
    problem=Bisecting,
    settings=BisectingSettings,
    presets={"easy": {"n": 6, "split": "largest-size"}, "standard": {}, "hard": {"n": 11, "k": 4, "rounds": 2}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "cluster": StepKind(Text("The cluster to split"), 10),
        "seeds": StepKind(Text("Seeds"), 5),
        "halves": StepKind(Text("Halves"), 20),
        "centroids": StepKind(Text("Centroids"), 15),
        "sse": StepKind(Text("SSE of each half"), 25),
        "totals": StepKind(Text("Total SSE"), 5),
        "trial": StepKind(Text("The trial to keep"), 10),
        "final": StepKind(Text("The final clusters"), 10),
    },
    mistakes=(TOO_FEW_DECIMALS, *WRONG_SPLIT_RULE.values(), *_CENTROID_MISTAKES, *SSE_MISTAKES, WORST_TRIAL),
)
