"""Each linkage: its definition, its strengths and its weaknesses."""

from itertools import batched, pairwise
from random import Random

import numpy as np

from exercises.kinds.concepts import datasets
from exercises.kinds.concepts.datasets import COMPLETE, DBSCAN, K_MEANS, SINGLE, SPANNING_TREE, WARD
from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    as_set,
    build_extreme_choice,
    build_matching,
    build_multiple,
    build_numeric,
    build_single,
    compute_line_distances,
    make_correct,
    make_match,
    make_wrong,
    sample_line_clusters,
)
from exercises.notation import format_exact
from exercises.text import Text, join_with_commas
from reference.linkage import Linkage, LinkageName, compute_linkage

MIN = Text("Single link (MIN)")
MAX = Text("Complete link (MAX)")
AVERAGE = Text("Group average")
CENTROID = Text("Centroid linkage")
WARDS = Text("Ward's method")


def _sample_linkage_values(random: Random) -> Question:
    first, second = sample_line_clusters(random, 2, 2)
    distances = compute_line_distances(first + second)
    distances_text = join_with_commas(b - a for a in first for b in second)
    reasons: dict[LinkageName, tuple[Text, Text]] = {
        "single": (MIN, Text("It takes the least of the distances {distances}.", distances=distances_text)),
        "complete": (MAX, Text("It takes the greatest of the distances {distances}.", distances=distances_text)),
        "average": (AVERAGE, Text("It takes the mean of the distances {distances}.", distances=distances_text)),
        "ward": (WARDS, Text("The SSE rises by 2 × 2 / (2 + 2) times the squared distance between the means.")),
    }
    return build_matching(
        Text(
            "Two clusters on a number line are {one} and {other}. What value does each linkage give them? For "
            "Ward's method, take the rise in SSE.",
            one=as_set(first),
            other=as_set(second),
        ),
        *(
            make_match(title, format_exact(compute_linkage((0, 1), (2, 3), distances, Linkage(name))), reason)
            for name, (title, reason) in reasons.items()
        ),
    )


def _sample_similarity_linkage(random: Random) -> Question:
    values = [value / 100 for value in random.sample(range(10, 91, 5), 4)]
    similarities_text = join_with_commas(
        f"s({names}) = {format_exact(value)}"
        for names, value in zip(("A, C", "A, D", "B, C", "B, D"), values, strict=True)
    )
    if random.random() < 0.5:
        return build_numeric(
            Text(
                "Some similarities are {given}. Under single link, how similar is the cluster of A and B to that of "
                "C and D?",
                given=similarities_text,
            ),
            max(values),
            Text("Single link takes the closest pair, which has the largest similarity."),
        )
    return build_numeric(
        Text(
            "Some similarities are {given}. Under complete link, how similar is the cluster of A and B to that of C "
            "and D?",
            given=similarities_text,
        ),
        min(values),
        Text("Complete link takes the farthest pair, which has the smallest similarity."),
    )


def _sample_intact_rings(random: Random) -> Question:
    return datasets.build_method_question(
        random,
        datasets.sample_rings,
        (SINGLE, Text("It follows chains of near neighbours, so it can trace any shape.")),
        (COMPLETE, Text("It keeps clusters narrow, and so breaks up the outer ring.")),
        (WARD, Text("It favours compact clusters with distinct means, and the rings share theirs.")),
        (K_MEANS, Text("Its two clusters always lie on either side of a straight line.")),
    )


def _sample_chained_blobs(random: Random) -> Question:
    return datasets.build_method_question(
        random,
        datasets.sample_bridged_blobs,
        (
            SINGLE,
            Text("The chain joins the two groups by short steps, so the widest gap is the one to the lone point."),
        ),
        (COMPLETE, Text("Joining the two groups makes the widest cluster of all, so it leaves that to the end.")),
        (WARD, Text("Joining the two groups raises the SSE far more than taking in one point.")),
        (K_MEANS, Text("Points near the lone one are closer to it than to the large cluster's mean, and would move.")),
    )


def _sample_unchained_blobs(random: Random) -> Question:
    return datasets.build_method_question(
        random,
        datasets.sample_bridged_blobs,
        (COMPLETE, Text("It looks at the farthest pair, so a thin chain does not pull the groups together.")),
        (SINGLE, Text("It would run along the chain, and leave only the lone point apart.")),
        (SPANNING_TREE, Text("The longest edge leads to the lone point, so the groups would stay joined.")),
        (DBSCAN, Text("The chain's points are core points at this Eps, so the groups would be one cluster.")),
    )


def _sample_next_merge(random: Random, linkage: Linkage, template: Text) -> Question:
    """Sample four named clusters for the placeholder `clusters` of `template`, and ask which two `linkage` merges."""
    while True:
        positions = sorted(random.sample(range(1, 41), 8))
        distances = compute_line_distances(positions)
        clusters = dict(zip(random.sample("PQRS", 4), batched(range(8), 2, strict=True), strict=True))
        # The three adjacent pairs, one of which is always the closest, and one other pair.
        name_pairs = [*pairwise(clusters), tuple(clusters)[::2]]
        options = [join_with_commas(sorted(names)) for names in name_pairs]
        values = np.array([compute_linkage(clusters[a], clusters[b], distances, linkage) for a, b in name_pairs])
        definitions = (f"{name} = {as_set(positions[index] for index in clusters[name])}" for name in sorted(clusters))
        text = Text(template.template, clusters=join_with_commas(definitions))
        reason = Text("Under this linkage, their distance is {value}.")
        if question := build_extreme_choice(text, options, values, values.min(), reason):
            return question


def _sample_single_merge(random: Random) -> Question:
    template = Text("Four clusters on a number line are {clusters}. Which two does single link (MIN) merge next?")
    return _sample_next_merge(random, Linkage("single"), template)


def _sample_complete_merge(random: Random) -> Question:
    template = Text("Four clusters on a number line are {clusters}. Which two does complete link (MAX) merge next?")
    return _sample_next_merge(random, Linkage("complete"), template)


def _sample_average_merge(random: Random) -> Question:
    template = Text("Four clusters on a number line are {clusters}. Which two does group average merge next?")
    return _sample_next_merge(random, Linkage("average"), template)


LINKAGE_DEFINITIONS = build_matching(
    Text("Match each measure of how far apart two clusters are to its linkage."),
    make_match(
        Text("The distance of the closest pair, one point from each"), MIN, Text("It is the minimum over all pairs.")
    ),
    make_match(
        Text("The distance of the farthest pair, one point from each"), MAX, Text("It is the maximum over all pairs.")
    ),
    make_match(
        Text("The mean distance of all pairs, one point from each"), AVERAGE, Text("Every pair counts equally.")
    ),
    make_match(
        Text("The distance between the two clusters' means"),
        CENTROID,
        Text("It averages the points first, and then measures."),
    ),
    make_match(Text("The rise in SSE if the two were merged"), WARDS, Text("It has the same objective as k-means.")),
)

UPDATE_FORMULAS = build_matching(
    Text(
        "Clusters A and B merge. Match each way to get the new cluster's distance to C, from d(A, C) and d(B, C), to "
        "its linkage."
    ),
    make_match(Text("Keep the smaller of the two."), MIN, Text("The best pair comes from either A or B.")),
    make_match(Text("Keep the larger of the two."), MAX, Text("The worst pair comes from either A or B.")),
    make_match(
        Text("Average them, in proportion to the sizes of A and B."),
        AVERAGE,
        Text("A larger cluster contributes more pairs."),
    ),
    make_match(
        Text("Average them equally, whatever the sizes."),
        Text("Weighted linkage (WPGMA)"),
        Text("The two branches count equally, so a point in the smaller one counts more."),
    ),
)

LINKAGE_TRAITS = build_matching(
    Text("Match each trait to the linkage that is best known for it."),
    make_match(
        Text("It traces long, winding clusters, but a chain of noise can join them."),
        MIN,
        Text("One close pair is enough for a merge."),
    ),
    make_match(
        Text("It keeps each cluster's diameter small, and tends to break large clusters."),
        MAX,
        Text("The height of a merge is the new cluster's diameter."),
    ),
    make_match(
        Text("It can make a merge at a lower height than the one before."),
        CENTROID,
        Text("A new mean can be nearer to a third cluster than either part was."),
    ),
    make_match(
        Text("Each merge is the greedy step for the objective of k-means."),
        WARDS,
        Text("It makes the merge that raises the SSE least."),
    ),
)

ADDED_POINT = build_matching(
    Text("A new point is added to cluster A. What can happen to the distance from A to cluster B under each linkage?"),
    make_match(MIN, Text("It can fall, but not rise"), Text("The old closest pair is still there.")),
    make_match(MAX, Text("It can rise, but not fall"), Text("The old farthest pair is still there.")),
    make_match(AVERAGE, Text("It can rise or fall"), Text("The new distances can be above or below the old mean.")),
    make_match(CENTROID, Text("It can rise or fall"), Text("A's mean can move towards B or away from it.")),
)

LINKAGE_COMPARISON = build_multiple(
    Text(
        "Which statements about single link (MIN), complete link (MAX) and group average are true? Assume that no "
        "distances tie."
    ),
    make_correct(
        Text("All three make the same first merge."), Text("Between single points, each is just the points' distance.")
    ),
    make_correct(
        Text("For two given clusters, group average lies between the other two."),
        Text("A mean lies between the least and the greatest value."),
    ),
    make_correct(
        Text("Squaring every distance leaves the order of single link's merges unchanged."),
        Text("It uses only the ranking of the distances."),
    ),
    make_correct(
        Text("A thin chain of noise misleads single link more than complete link."),
        Text("Single link needs only one close pair at each step."),
    ),
    make_wrong(
        Text("Complete link merges the two clusters that are farthest apart."),
        Text("It measures by the farthest pair, but still merges the closest clusters."),
    ),
    make_wrong(
        Text("Group average equals the distance between the two clusters' means."),
        Text("Two rings can share a mean, though their points are far apart."),
    ),
)

WARD_MERGE_COST = build_multiple(
    Text("The cost of a merge is the rise in SSE that it causes. Which statements about this cost are true?"),
    make_correct(
        Text("For two single points, it is half their squared distance."),
        Text("Each point is half the distance from their mean: 2 × (d / 2)²."),
    ),
    make_correct(
        Text("With the means a fixed distance apart, larger clusters cost more."),
        Text("More points are moved away from their centroid."),
    ),
    make_correct(
        Text("The costs of all the merges add up to the total sum of squares."),
        Text("The SSE starts at 0, and ends as that of one cluster."),
    ),
    make_correct(Text("It is 0 for two clusters with the same mean."), Text("No point's centroid moves.")),
    make_wrong(Text("It is negative for two clusters that overlap."), Text("A merge never lowers the SSE.")),
    make_wrong(
        Text("It doubles when every coordinate is doubled."),
        Text("It is a sum of squares, so it becomes four times as large."),
    ),
)

COMPLETE_LINK_ERROR = build_single(
    Text(
        "One large round cluster lies near a small one, with a clear gap between them and no noise. Which error is "
        "typical of complete link (MAX) when it is cut into two?"
    ),
    make_correct(
        Text("It splits the large cluster, and joins a part to the small one."),
        Text("It avoids wide clusters, so it tends to even out their diameters."),
    ),
    make_wrong(
        Text("It joins both clusters, and leaves one point on its own."),
        Text("That is typical of single link, where there is noise."),
    ),
    make_wrong(
        Text("It splits the small cluster, and leaves the large one whole."),
        Text("The small cluster's points are all close, and merge early."),
    ),
    make_wrong(
        Text("It drops the small cluster's points, and treats them as noise."),
        Text("Agglomerative clustering places every point."),
    ),
)

DUPLICATE_POINTS = build_single(
    Text(
        "One point of cluster A is recorded ten more times by mistake. Under which linkages can this change the "
        "distance from A to cluster B?"
    ),
    make_correct(
        Text("Group average, but not single or complete link"),
        Text("Repeating a value shifts a mean, but not a minimum or a maximum."),
    ),
    make_wrong(
        Text("Single link, but not complete link or group average"), Text("A copy is no closer to B than the original.")
    ),
    make_wrong(
        Text("Complete link, but not single link or group average"),
        Text("A copy is no farther from B than the original."),
    ),
    make_wrong(
        Text("Single link, complete link and group average"),
        Text("The copies add no new value to the distances, so the extremes stay."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("linkage-definitions", "exam", LINKAGE_DEFINITIONS, UPDATE_FORMULAS),
    Pair("linkage-traits", "homework", LINKAGE_TRAITS, ADDED_POINT),
    Pair("linkage-comparison", "homework", LINKAGE_COMPARISON, WARD_MERGE_COST),
    Pair("linkage-traits", "homework", COMPLETE_LINK_ERROR, DUPLICATE_POINTS),
    RandomTemplate("matching", _sample_linkage_values),
    RandomTemplate("numeric", _sample_similarity_linkage),
    Pair(
        "rings", "exam", RandomTemplate("single", _sample_intact_rings), RandomTemplate("single", _sample_average_merge)
    ),
    Pair(
        "chaining",
        "homework",
        RandomTemplate("single", _sample_chained_blobs),
        RandomTemplate("single", _sample_single_merge),
    ),
    Pair(
        "chaining",
        "homework",
        RandomTemplate("single", _sample_unchained_blobs),
        RandomTemplate("single", _sample_complete_merge),
    ),
)
