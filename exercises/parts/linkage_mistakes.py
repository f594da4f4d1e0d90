"""Incorrect linkage methods, for each kind that merges clusters."""

from exercises.parts.linkage_messages import LINKAGE_NAMES
from exercises.steps import Mistake, StepOutput, WrongMethod
from exercises.text import Text
from reference import linkage
from reference.arrays import Floats, Group
from reference.linkage import Clusters, Linkage, LinkageName

WRONG_LINKAGE: dict[str, Mistake] = {
    name: Mistake(
        "wrong-linkage",
        Text("Another linkage"),
        Text("This value comes from {used}: use the linkage that the problem names.", used=title),
        variant=name,
    )
    for name, title in LINKAGE_NAMES.items()
    if name != "ward"
}
UNWEIGHTED_SIZES = Mistake(
    "unweighted-sizes",
    Text("Cluster sizes ignored"),
    Text("This is the plain mean of the two old values: weight each by the number of points in its cluster."),
)
WRONG_DIRECTION = Mistake(
    "wrong-direction",
    Text("Similarities read as distances"),
    Text("These are similarities, so larger means closer: merge the largest value first."),
)
WARD_SCALE = Mistake(
    "ward-scale",
    Text("Ward height on another scale"),
    Text("This is Ward's linkage on another textbook's scale: use the height that the problem defines."),
)
LINKAGE_MISTAKES = (*WRONG_LINKAGE.values(), UNWEIGHTED_SIZES, WRONG_DIRECTION, WARD_SCALE)


def list_confused_rules(rule: Linkage) -> list[tuple[Mistake, Linkage]]:
    """Return each mistake with the linkage that it uses instead of `rule`."""
    names: list[LinkageName] = ["single", "complete", "average", "centroid" if rule.name == "ward" else "weighted"]
    mistakes = WRONG_LINKAGE | ({"weighted": UNWEIGHTED_SIZES} if rule.name == "average" else {})
    rules = [(mistakes[name], rule._replace(name=name)) for name in names if name != rule.name]
    if rule.name == "ward":
        other_scale = rule._replace(ward_height="scipy" if rule.ward_height == "sse-increase" else "sse-increase")
        return [(WARD_SCALE, other_scale), *rules]
    return [*rules, (WRONG_DIRECTION, rule._replace(is_similarity=False))] if rule.is_similarity else rules


def list_merge_mistakes(rule: Linkage, clusters: StepOutput, matrix: StepOutput) -> list[WrongMethod]:
    """Return the incorrect methods of choosing the next merge."""
    return [WRONG_DIRECTION.bind_method(linkage.find_closest_pairs, clusters, matrix)] if rule.is_similarity else []


def list_height_mistakes(
    rule: Linkage, clusters: StepOutput, distances: StepOutput, members: StepOutput
) -> list[WrongMethod]:
    """Return the incorrect methods of computing a height. Only Ward's differs for two single points."""
    rules = list_confused_rules(rule) if rule.name == "ward" else []
    return [mistake.bind_method(compute_point_height, clusters, distances, members, other) for mistake, other in rules]


def list_update_mistakes(
    rule: Linkage, clusters: StepOutput, matrix: StepOutput, distances: StepOutput, members: StepOutput
) -> list[WrongMethod]:
    """Return the incorrect methods of computing the new row of the matrix."""
    # Ward's matrix is on its own scale, so no other rule would have been worked from it.
    function = linkage.compute_row_by_definition if rule.name == "ward" else linkage.compute_updated_row
    inputs = clusters, distances if rule.name == "ward" else matrix, members
    return [mistake.bind_method(function, *inputs, other) for mistake, other in list_confused_rules(rule)]


def compute_point_height(clusters: Clusters, distances: Floats, members: Group, rule: Linkage) -> float:
    """Return the height of the merge `members` under `rule`, from the `distances` between points."""
    first, second = linkage.find_merging_indices(clusters, members)
    return linkage.compute_linkage(clusters[first], clusters[second], distances, rule)
