"""What incremental and bisecting k-means gain, and what they cost."""

from random import Random

import numpy as np

from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    as_set,
    build_multiple,
    build_numeric,
    build_ordering,
    build_single,
    make_correct,
    make_wrong,
)
from exercises.notation import format_decimal
from exercises.text import Text


def _sample_point_removal(random: Random) -> Question:
    size, mean, step = random.randint(3, 6), random.randint(5, 30), random.randint(2, 9)
    values = {"size": size, "mean": mean, "point": mean + step}
    return build_numeric(
        Text(
            "In incremental k-means on a number line, a cluster of {size} points has its centroid at {mean}. Its "
            "point at {point} moves to another cluster. Where is this centroid now?",
            **values,
        ),
        mean - step / (size - 1),
        Text("Take the point out of the total: ({size} × {mean} − {point}) / {left}.", **values, left=size - 1),
    )


def _sample_bisection_count(random: Random) -> Question:
    k, trials = random.randint(4, 30), random.randint(3, 20)
    return build_numeric(
        Text(
            "Bisecting k-means starts from one cluster and ends with {k}. It makes {trials} trial bisections for "
            "each split. How many times does it run 2-means?",
            k=k,
            trials=trials,
        ),
        (k - 1) * trials,
        Text(
            "Each split adds one cluster, so there are {splits} splits of {trials} trials.", splits=k - 1, trials=trials
        ),
    )


def _sample_sse_order(random: Random) -> Question:
    while True:
        clusters = [
            sorted(random.sample(range(start, start + 9), size))
            for start, size in zip((1, 11, 21, 31), random.sample([2, 2, 3, 4], 4), strict=True)
        ]
        errors = [float(np.var(cluster)) * len(cluster) for cluster in clusters]
        if np.diff(sorted(errors)).min() >= 1:
            break
    text = Text(
        "Bisecting k-means is to split the cluster with the largest SSE. Order these clusters of numbers by SSE, the "
        "largest first."
    )
    items = []
    for error, cluster in sorted(zip(errors, clusters, strict=True), reverse=True):
        mean, sse = format_decimal(sum(cluster) / len(cluster), 2), format_decimal(error, 2)
        items.append((as_set(cluster), Text("Its mean is {mean}, and its SSE is {sse}.", mean=mean, sse=sse)))
    return build_ordering(text, *items)


INCREMENTAL_PROPERTIES = build_multiple(
    Text(
        "Incremental k-means starts from clusters that all have points, and updates the centroids after each point's "
        "visit. Which statements are true?"
    ),
    make_correct(
        Text("The result can depend on the order of the visits."),
        Text("Each move shifts the centroids that the next point sees."),
    ),
    make_correct(
        Text("No cluster ever becomes empty."),
        Text("A cluster's last point is its centroid, and so has no reason to leave."),
    ),
    make_correct(
        Text("A pass can take more centroid updates than a batch round."),
        Text("It updates two centroids for each move, not each centroid once."),
    ),
    make_wrong(Text("It reaches the lowest SSE possible for that k."), Text("It too can stop in a local minimum.")),
    make_wrong(
        Text("The result is the same from any starting clusters."),
        Text("The start still decides which local minimum is reached."),
    ),
    make_wrong(
        Text("It adds a cluster when a point is far from the centroids."), Text("The number of clusters stays k.")
    ),
)

POINT_TRANSFER = build_multiple(
    Text(
        "In incremental k-means, a point leaves cluster A for cluster B. It lies at neither centroid. Which statements "
        "are true?"
    ),
    make_correct(Text("B's centroid moves towards the point."), Text("The point now counts in B's mean.")),
    make_correct(
        Text("A's centroid moves away from the point."), Text("The point no longer pulls A's mean towards itself.")
    ),
    make_correct(
        Text("The update needs only the point, and the two clusters' sizes and centroids."),
        Text("Size times centroid gives the sum, to which the point is added or from which it is taken."),
    ),
    make_wrong(
        Text("The two centroids always move equally far."),
        Text("Each step depends on the cluster's size and its distance from the point."),
    ),
    make_wrong(
        Text("The mean of all the data moves towards B."), Text("The point changes its cluster, not its coordinates.")
    ),
    make_wrong(Text("B gives one of its points to A in exchange."), Text("Cluster sizes are free to change.")),
)

CHANGED_CENTROID_COUNT = build_single(
    Text("In incremental k-means, how many centroids change when one point is visited?"),
    make_correct(
        Text("Either none or two"), Text("None if the point stays. If it moves, those of its old and new clusters.")
    ),
    make_wrong(Text("Either none or one"), Text("A point that joins one cluster also leaves another.")),
    make_wrong(Text("Either one or two"), Text("A point that stays where it is changes nothing.")),
    make_wrong(Text("Either none or all k"), Text("The other clusters keep their points, and so their means.")),
)

CENTROID_STEP_SIZE = build_single(
    Text(
        "In incremental k-means, a point joins a cluster that had n points. What fraction of the way to the point does "
        "the centroid move?"
    ),
    make_correct("1 / (n + 1)", Text("The new point is one of n + 1 that count equally.")),
    make_wrong("1 / n", Text("This leaves the new point out of the count.")),
    make_wrong("n / (n + 1)", Text("This is the weight of the old centroid.")),
    make_wrong("1 / (n − 1)", Text("The cluster gains a point. It does not lose one.")),
)

BISECTING_STEP_ORDER = build_ordering(
    Text("Put the steps of bisecting k-means in the order in which they first happen."),
    (Text("Put all the points in one cluster."), Text("The method works from the top down.")),
    (Text("Pick a cluster from the list to split."), Text("It is often the largest, or the one with the largest SSE.")),
    (Text("Run 2-means on it several times."), Text("Each trial has its own start.")),
    (Text("Keep the trial with the lowest SSE."), Text("Its two halves take the cluster's place in the list.")),
)

INCREMENTAL_STEP_ORDER = build_ordering(
    Text("Put the steps of incremental k-means in the order in which they happen for a point that changes cluster."),
    (Text("Take the next point of the pass."), Text("Points are handled one at a time.")),
    (
        Text("Measure its distance to each current centroid."),
        Text("The centroids already reflect the earlier points' moves."),
    ),
    (Text("Find that another cluster's centroid is the nearest."), Text("This decides where the point goes.")),
    (Text("Update the centroids that the move affects."), Text("This happens before the next point is visited.")),
)

BISECTING_INITIALIZATION = build_single(
    Text("Why is bisecting k-means troubled less by bad starts than plain k-means?"),
    make_correct(
        Text("It places two centroids at a time, and keeps the best of a few trials."),
        Text("A good start for two is far more likely than a good start for all k at once."),
    ),
    make_wrong(
        Text("It tries every possible way to split a cluster in two, and keeps the best."),
        Text("There are far too many. It tries only a few runs of 2-means."),
    ),
    make_wrong(
        Text("It merges clusters again whenever a later split shows an earlier one was poor."),
        Text("It only ever splits."),
    ),
    make_wrong(
        Text("It needs no starting centroids, since it cuts each cluster at its median."),
        Text("Each bisection is a run of 2-means, which needs a start."),
    ),
)

LARGEST_CLUSTER_RULE = build_single(
    Text("Bisecting k-means always splits the cluster with the most points. What does this rule tend to give?"),
    make_correct(
        Text("Clusters with similar numbers of points"),
        Text("No cluster stays much more populous than the others for long."),
    ),
    make_wrong(Text("Clusters with similar diameters"), Text("A wide cluster with few points is left whole.")),
    make_wrong(
        Text("The largest fall in SSE at every split"), Text("A crowded cluster can be tight, with little SSE to lose.")
    ),
    make_wrong(Text("One huge cluster and many single points"), Text("A huge cluster would be the next to be split.")),
)

BISECTING_REFINEMENT = build_single(
    Text("Why is the result of bisecting k-means often used as the start of one run of plain k-means?"),
    make_correct(
        Text("Some points may have ended up nearer to a centroid on the far side of an earlier split."),
        Text("Each split looks within one cluster, so the whole need not be a local minimum of the SSE."),
    ),
    make_wrong(
        Text("Some points may have been left out of every cluster by the later splits."),
        Text("Every split shares out all of its cluster's points."),
    ),
    make_wrong(
        Text("Some points may have been put in two clusters by splits at different levels."),
        Text("The final clusters do not overlap."),
    ),
    make_wrong(
        Text("Some clusters may be surplus, and plain k-means will find out how many to keep."),
        Text("Plain k-means keeps the k that it is given."),
    ),
)

SPLIT_SSE_REDUCTION = build_single(
    Text("Bisecting k-means splits one of its clusters. By how much does the total SSE fall?"),
    make_correct(
        Text("By that cluster's SSE, less the SSEs of its two parts"),
        Text("The parts replace the cluster in the sum, and no other term changes."),
    ),
    make_wrong(Text("By exactly half of that cluster's SSE"), Text("The fall depends on how far apart the parts are.")),
    make_wrong(Text("By the sum of the SSEs of its two parts"), Text("That is the error that remains.")),
    make_wrong(
        Text("By the difference between the SSEs of its two parts"),
        Text("Two parts with equal SSEs can still be a great improvement."),
    ),
)

BISECTING_PROPERTIES = build_multiple(
    Text("Which statements about bisecting k-means, with no refinement afterwards, are true?"),
    make_correct(
        Text("Its sequence of splits forms a hierarchy."), Text("Each new cluster lies within the one that was split.")
    ),
    make_correct(
        Text("Two points that a split parts never share a cluster again."),
        Text("Later splits only divide clusters further."),
    ),
    make_wrong(
        Text("It starts with each point in a cluster of its own."),
        Text("That is agglomerative clustering. It starts with one cluster."),
    ),
    make_wrong(
        Text("Each split gives two halves of the same size."), Text("2-means divides by distance, not by count.")
    ),
    make_wrong(
        Text("It needs the matrix of distances between all points."),
        Text("Like k-means, it measures only from points to centroids."),
    ),
    make_wrong(
        Text("The final number of clusters is a power of two."),
        Text("It splits one cluster at a time, so any number can be reached."),
    ),
)

BISECTING_PARAMETERS = build_multiple(
    Text("Which of these must be decided in order to run bisecting k-means?"),
    make_correct(Text("When to stop splitting"), Text("Usually it stops at a given number of clusters.")),
    make_correct(Text("How to pick the next cluster to split"), Text("Different rules give different clusters.")),
    make_correct(
        Text("How many times to run 2-means for a split"), Text("More runs take longer, but can find a better split.")
    ),
    make_wrong(Text("The radius of a neighbourhood"), Text("That is a parameter of DBSCAN.")),
    make_wrong(Text("The linkage between two clusters"), Text("A linkage chooses merges, and this method makes none.")),
    make_wrong(
        Text("The positions of all k starting centroids"),
        Text("Each split finds its own centroids within one cluster."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("incremental-updates", "homework", INCREMENTAL_PROPERTIES, POINT_TRANSFER),
    Pair("incremental-updates", "homework", CHANGED_CENTROID_COUNT, CENTROID_STEP_SIZE),
    Pair("bisecting-trials", "exam", BISECTING_STEP_ORDER, INCREMENTAL_STEP_ORDER),
    Pair("bisecting-trials", "exam", BISECTING_INITIALIZATION, LARGEST_CLUSTER_RULE),
    Pair("bisecting-refinement", "exam", BISECTING_REFINEMENT, SPLIT_SSE_REDUCTION),
    Pair("bisecting-structure", "homework", BISECTING_PROPERTIES, BISECTING_PARAMETERS),
    RandomTemplate("numeric", _sample_point_removal),
    RandomTemplate("numeric", _sample_bisection_count),
    RandomTemplate("ordering", _sample_sse_order),
)
