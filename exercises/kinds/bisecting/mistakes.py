"""Named mistakes in choosing a cluster, working a trial and keeping one."""

from exercises.steps import Mistake
from exercises.text import Text
from reference.bisecting import SplitRule

# By the rule that the student should have used. If the rules always differed, the sizes would reveal the answer.
WRONG_SPLIT_RULE: dict[SplitRule, Mistake] = {
    "largest-sse": Mistake(
        "size-for-sse",
        Text("Split by size"),
        Text("This is the cluster with the most points: split the one with the largest SSE."),
        may_change_nothing=True,
    ),
    "largest-size": Mistake(
        "sse-for-size",
        Text("Split by SSE"),
        Text("This is the cluster with the largest SSE: split the one with the most points."),
        may_change_nothing=True,
    ),
}
OTHER_SPLIT_RULE: dict[SplitRule, SplitRule] = {"largest-sse": "largest-size", "largest-size": "largest-sse"}
SEED_AS_CENTROID = Mistake(
    "seed-as-centroid",
    Text("Seed kept as centroid"),
    Text("This is the seed's coordinate: a half's centroid is the mean of all its points."),
)
WORST_TRIAL = Mistake(
    "worst-trial", Text("Worst trial kept"), Text("This trial has the highest total SSE: keep the one with the lowest.")
)
