"""Judging a clustering: kinds of index, SSE, cohesion and separation, silhouettes and purity."""

from random import Random

import numpy as np

from exercises.kinds.concepts.figures import Bars, Curve, Picture
from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    build_matching,
    build_multiple,
    build_numeric,
    build_ordering,
    build_single,
    make_correct,
    make_match,
    make_wrong,
)
from exercises.text import Text, join_with_commas


def _sample_separation_change(random: Random) -> Question:
    after, within = sorted(random.sample(range(10, 60), 2))
    between = random.randint(60, 140)
    values = {"within": within, "between": between, "after": after}
    return build_numeric(
        Text(
            "A clustering has a within-cluster sum of squares (WSS) of {within} and a between-cluster sum (BSS) of "
            "{between}. Another clustering of the same points has a WSS of {after}. What is its BSS?",
            **values,
        ),
        within + between - after,
        Text(
            "WSS + BSS is the total sum of squares, which depends on the points alone: {within} + {between} − {after}.",
            **values,
        ),
    )


def _sample_elbow(random: Random) -> Question:
    knee, last = random.randint(2, 6), random.randint(8, 30)
    total_drop = random.randrange(140, 210, 10)
    values = [last + 2 * (8 - k) + max(knee - k, 0) * (total_drop // (knee - 1)) for k in range(1, 9)]
    distractors = random.sample([k for k in range(1, 9) if k != knee], 3)
    early = Text("The next cluster still lowers the SSE steeply.")
    late = Text("The SSE is lower here, but it falls with k on any data. The steep gains ended earlier.")
    return build_single(
        Text("The plot shows the lowest SSE found for each number of clusters k. Which k does the elbow suggest?"),
        make_correct(str(knee), Text("The SSE falls steeply up to here, and only slowly afterwards.")),
        *(make_wrong(str(k), early if k < knee else late) for k in distractors),
        picture=Picture(curve=Curve(values=values, x="k", y=Text("SSE"))),
    )


def _sample_point_silhouette(random: Random) -> Question:
    a, *others = random.sample(range(2, 16), 3)
    b = min(others)
    return build_numeric(
        Text(
            "A point's mean distance to the rest of its own cluster is {a}. Its mean distances to the two other "
            "clusters are {one} and {other}. What is its silhouette, (b − a) / max(a, b)?",
            a=a,
            one=others[0],
            other=others[1],
        ),
        (b - a) / max(a, b),
        Text("b is the lesser of the means to other clusters: ({b} − {a}) / {larger}.", a=a, b=b, larger=max(a, b)),
    )


def _sample_silhouette_plot(random: Random) -> Question:
    ranges = random.sample([(60, 90), (45, 75), (5, 30), (35, 70)], 4)
    clusters = [[random.randint(*limits) / 100 for _ in range(random.randint(5, 7))] for limits in ranges]
    doubtful = ranges.index(random.choice([(45, 75), (35, 70), (5, 30)]))
    clusters[doubtful][:2] = [-random.randint(15, 45) / 100 for _ in range(2)]
    return build_single(
        Text(
            "Which cluster holds points that are, on average, nearer to another cluster's points than to their own "
            "cluster's?"
        ),
        *(
            make_correct(f"c{index + 1}", Text("It has negative bars, for which b is less than a."))
            if index == doubtful
            else make_wrong(f"c{index + 1}", Text("All its bars are positive. Even a short one has b greater than a."))
            for index in range(len(clusters))
        ),
        picture=Picture(silhouettes=Bars(clusters=[sorted(values, reverse=True) for values in clusters])),
    )


def _sample_purity_order(random: Random) -> Question:
    while True:
        rows = [[random.randint(0, 9) for _ in range(2)] + [random.randint(1, 9)] for _ in range(4)]
        if np.diff(sorted(max(row) / sum(row) for row in rows)).min() >= 0.04:
            break
    rows.sort(key=lambda row: -max(row) / sum(row))
    text = Text("Each row gives one cluster's counts of three classes. Order the clusters by purity, the purest first.")
    reasons = [Text("Its largest class has {most} of its {size} points.", most=max(row), size=sum(row)) for row in rows]
    return build_ordering(text, *zip(map(join_with_commas, rows), reasons, strict=True))


VALIDATION_KINDS = build_matching(
    Text("Which kind of validation does each of these best illustrate?"),
    make_match(
        Text("Scoring one clustering by its entropy against known classes"),
        Text("External"),
        Text("It uses labels that are not part of the data clustered."),
    ),
    make_match(
        Text("Scoring one clustering by its mean silhouette"),
        Text("Internal"),
        Text("It uses only the data and the clusters."),
    ),
    make_match(
        Text("Setting two runs of k-means against each other to pick one"),
        Text("Relative"),
        Text("An index is used to compare clusterings."),
    ),
    make_match(
        Text("Scoring one clustering by its purity against given categories"),
        Text("External"),
        Text("The categories come from outside."),
    ),
)

HIGHER_OR_LOWER = build_matching(
    Text("For a fixed number of clusters, is a higher or a lower value of each measure better?"),
    make_match(
        Text("The mean distance between points of the same cluster"),
        Text("Lower is better"),
        Text("It measures how loose the clusters are."),
    ),
    make_match(
        Text("The mean similarity between points of different clusters"),
        Text("Lower is better"),
        Text("Distinct clusters have little in common."),
    ),
    make_match(
        Text("The F-measure against known classes"),
        Text("Higher is better"),
        Text("It is 1 when precision and recall are both perfect."),
    ),
    make_match(
        Text("The correlation between similarity and being in the same cluster"),
        Text("Higher is better"),
        Text("Similar points should be the ones that share a cluster."),
    ),
)

SSE_AND_K = build_single(
    Text("Why is it a poor idea to choose k by taking whichever gives the lowest SSE?"),
    make_correct(
        Text("The best SSE keeps falling as k grows, down to 0 with a cluster for each point."),
        Text("So the largest k tried would win. Look for a bend, or use the silhouette."),
    ),
    make_wrong(
        Text("The best SSE keeps rising as k grows, since each cluster adds its own error."),
        Text("Each point is counted once, and more centroids can only bring one nearer."),
    ),
    make_wrong(
        Text("The best SSE is the same for every k, since the total sum of squares is fixed."),
        Text("WSS + BSS is fixed. The SSE is the WSS alone."),
    ),
    make_wrong(
        Text("The best SSE cannot be worked out for any k unless the true classes are known."),
        Text("SSE is an internal index, and needs no labels."),
    ),
)

SORTED_SIMILARITY_MATRIX = build_single(
    Text(
        "The rows and columns of a similarity matrix are sorted by cluster. What do compact, well-separated clusters "
        "look like?"
    ),
    make_correct(
        Text("Square blocks of high values along the diagonal"), Text("Each block holds the pairs within one cluster.")
    ),
    make_wrong(
        Text("Square blocks of high values away from the diagonal"),
        Text("Those entries compare points of different clusters."),
    ),
    make_wrong(
        Text("High values on the diagonal, and nowhere else"), Text("Then each point would be similar only to itself.")
    ),
    make_wrong(
        Text("About the same value throughout the matrix"),
        Text("Then sharing a cluster would say nothing about similarity."),
    ),
)

ZERO_SILHOUETTE = build_single(
    Text("A point has a silhouette close to 0. What does that say?"),
    make_correct(
        Text("It is about as near another cluster as its own."),
        Text("a and b are about equal, so it lies between two clusters."),
    ),
    make_wrong(
        Text("It lies almost exactly at the centre of its cluster."),
        Text("Being central makes a small, which raises the silhouette."),
    ),
    make_wrong(Text("It is much nearer to another cluster than to its own."), Text("That gives a silhouette near −1.")),
    make_wrong(
        Text("It is much nearer to its own cluster than to any other."), Text("That gives a silhouette near 1.")
    ),
)

RANDOM_BASELINE = build_single(
    Text("k-means with k = 3 gives an SSE of 40. Which finding is the best evidence that the data has real structure?"),
    make_correct(
        Text("Random data of the same size and range always gave a far higher SSE."),
        Text("This shows that so low a value is unlikely by chance."),
    ),
    make_wrong(
        Text("A second run from the same start gave the same SSE."),
        Text("The same start repeats the same steps on any data."),
    ),
    make_wrong(
        Text("The SSE is smaller than the number of points."),
        Text("The SSE depends on the units, so that comparison means nothing."),
    ),
    make_wrong(
        Text("The SSE after the last round is lower than it was after the first round."),
        Text("That happens on data with no structure too."),
    ),
)

INDEX_PROPERTIES = build_multiple(
    Text("Which statements about indices of cluster validity are true?"),
    make_correct(
        Text("A cluster for each point gives a perfect purity."),
        Text("Each cluster then holds one class, which is why purity cannot choose k."),
    ),
    make_correct(
        Text("For given points, lowering the WSS raises the BSS."),
        Text("Their sum is the total sum of squares, which is constant."),
    ),
    make_wrong(
        Text("A higher entropy means a closer match to the classes."),
        Text("Entropy is 0 when each cluster holds one class."),
    ),
    make_wrong(
        Text("The mean silhouette keeps rising as k grows."),
        Text("It falls when natural clusters are split, so its peak can suggest k."),
    ),
    make_wrong(Text("A silhouette always lies between 0 and 1."), Text("It runs from −1 to 1.")),
    make_wrong(
        Text("If k-means settles, the data has real clusters."), Text("It settles on uniformly random points too.")
    ),
)

PAIR_COUNTING = build_multiple(
    Text("Two clusterings are compared by counting pairs of points. Which statements are true?"),
    make_correct(Text("Identical clusterings have a Rand index of 1."), Text("They agree on every pair.")),
    make_correct(
        Text("The Jaccard coefficient ignores pairs that both keep apart."),
        Text("It counts only pairs that are together in at least one."),
    ),
    make_correct(
        Text("Swapping the two clusterings leaves the Rand index unchanged."), Text("Agreement on a pair is symmetric.")
    ),
    make_correct(
        Text("The Jaccard coefficient never exceeds the Rand index."),
        Text("The Rand index adds the same count to the numerator and the denominator."),
    ),
    make_wrong(
        Text("Both clusterings must have the same number of clusters."),
        Text("A pair is together or apart, however many clusters there are."),
    ),
    make_wrong(Text("The coordinates of the points are needed."), Text("Only the cluster memberships are used.")),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("validation-kinds", "homework", VALIDATION_KINDS, HIGHER_OR_LOWER),
    Pair("sse-and-k", "exam", SSE_AND_K, SORTED_SIMILARITY_MATRIX),
    Pair("silhouette-meaning", "homework", ZERO_SILHOUETTE, RANDOM_BASELINE),
    Pair("index-properties", "exam", INDEX_PROPERTIES, PAIR_COUNTING),
    RandomTemplate("numeric", _sample_separation_change),
    RandomTemplate("single", _sample_elbow),
    RandomTemplate("numeric", _sample_point_silhouette),
    RandomTemplate("single", _sample_silhouette_plot),
    RandomTemplate("ordering", _sample_purity_order),
)
