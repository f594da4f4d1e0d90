"""What clustering is: against classification, measures of likeness, and kinds of clustering."""

from random import Random

from exercises.kinds.concepts.datasets import build_unlabelled_picture, sample_blob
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
    make_correct,
    make_match,
    make_wrong,
    sample_grid_points,
    sample_line_clusters,
)
from exercises.notation import format_position, format_sum
from exercises.text import Text, join_with_commas
from reference.distances import compute_distances


def _sample_closest_pair(random: Random) -> Question:
    values = sorted(random.sample(range(5, 96, 5), 4))
    pairs = dict(zip(random.sample(["P–Q", "P–R", "Q–S", "R–S"], 4), values, strict=True))
    table = join_with_commas(f"{name}: {value / 100:.2f}" for name, value in sorted(pairs.items()))
    if random.random() < 0.5:
        text = Text(
            "Four pairs of documents have these cosine similarities. {table}. Which pair is most alike?", table=table
        )
        best, correct_reason = values[-1], Text("A similarity grows with likeness, and this is the largest.")
        wrong_reason = Text("A similarity grows with likeness, and another pair has a larger one.")
    else:
        text = Text(
            "Four pairs of documents have these cosine distances. {table}. Which pair is most alike?", table=table
        )
        best, correct_reason = values[0], Text("A distance shrinks with likeness, and this is the smallest.")
        wrong_reason = Text("A distance shrinks with likeness, and another pair has a smaller one.")
    options = [
        make_correct(name, correct_reason) if value == best else make_wrong(name, wrong_reason)
        for name, value in pairs.items()
    ]
    return build_single(text, *options)


def _sample_nested_scales(random: Random) -> Question:
    corners = random.choice([[(-8, -6), (8, 6)], [(-9, -6), (9, -6), (0, 9)]])
    coordinates = [point for side in (-32, 32) for x, y in corners for point in sample_blob(random, side + x, y, 4, 6)]
    return build_single(
        Text(
            "One analyst reports 2 clusters in these points, and another reports {many}. What should you conclude?",
            many=2 * len(corners),
        ),
        make_correct(
            Text("Both can be defended, since the points form groups at two scales."),
            Text("Small groups lie inside two larger ones. Which level matters depends on the purpose."),
        ),
        make_wrong(
            Text("The larger number is right, since it gives the lower SSE."),
            Text("More clusters lower the best SSE on any data, so that settles nothing."),
        ),
        make_wrong(
            Text("The smaller number is right, since a cluster cannot hold smaller clusters."),
            Text("Clusters can be nested: that is what a hierarchy describes."),
        ),
        make_wrong(
            Text("Neither can be defended, since real clusters would leave no doubt."),
            Text("The groups are plain to see. Having two levels does not make them less real."),
        ),
        picture=build_unlabelled_picture(random, coordinates),
    )


def _sample_inter_cluster_distance(random: Random) -> Question:
    first, second = sample_line_clusters(random, 2, 2)
    cross_distances = [b - a for a in first for b in second]
    return build_numeric(
        Text(
            "Two clusters on a number line are {one} and {other}. What is the mean of all the inter-cluster "
            "distances between points?",
            one=as_set(first),
            other=as_set(second),
        ),
        sum(cross_distances) / len(cross_distances),
        Text(
            "An inter-cluster distance joins points of different clusters: ({distances}) / 4.",
            distances=format_sum(cross_distances),
        ),
    )


def _sample_manhattan_neighbour(random: Random) -> Question:
    while True:
        points = sample_grid_points(random, 5)
        point, others = format_position(points[0]), map(format_position, points[1:])
        distances = compute_distances(points[:1], points[1:], "manhattan")[0]
        text = Text("Which of these points is nearest to {point} by Manhattan distance?", point=point)
        reason = Text("Its distance is {value}.")
        if question := build_extreme_choice(text, others, distances, distances.min(), reason):
            return question


CLUSTERING_VS_CLASSIFICATION = build_single(
    Text("What sets clustering apart from classification?"),
    make_correct(
        Text("It forms groups without labelled examples to learn from."),
        Text("Clustering is unsupervised. A classifier learns from examples whose classes are known."),
    ),
    make_wrong(
        Text("It works on numeric attributes, while classification works on categories."),
        Text("Either can use numeric or categorical attributes, given a suitable measure."),
    ),
    make_wrong(
        Text("It can form many groups, while classification tells two apart."),
        Text("A classifier can have any number of classes."),
    ),
    make_wrong(
        Text("It learns from labelled examples, with no separate test set."),
        Text("Learning from labelled examples is classification, however it is tested."),
    ),
)

COLOUR_QUANTIZATION = build_single(
    Text(
        "The colours in a photograph are clustered, and each pixel is replaced by its cluster's prototype. What does "
        "this achieve?"
    ),
    make_correct(
        Text("It compresses the image, and loses some detail."),
        Text("Each pixel needs only a cluster number, but differences within a cluster are lost."),
    ),
    make_wrong(
        Text("It compresses the image, and keeps every detail."),
        Text("Different colours in one cluster become the same colour."),
    ),
    make_wrong(
        Text("It increases the number of different colours."), Text("Only one colour remains for each cluster.")
    ),
    make_wrong(Text("It reduces the number of pixels."), Text("Every pixel remains. Only its colour changes.")),
)

CLUSTERING_TASKS = build_multiple(
    Text("Which of these tasks are cluster analysis?"),
    make_correct(
        Text("Finding groups of shoppers with similar baskets"),
        Text("The groups are not known beforehand, and come from likeness in the data."),
    ),
    make_correct(
        Text("Gathering news stories by the words that they share"),
        Text("The stories' own contents decide the groups."),
    ),
    make_correct(
        Text("Finding sets of genes whose activity rises and falls together"),
        Text("The genes are grouped by similarity, with no given classes."),
    ),
    make_wrong(
        Text("Sorting new mail with a model trained on known spam"),
        Text("The classes are given with the examples, so this is classification."),
    ),
    make_wrong(
        Text("Dividing students by the first letter of their surnames"),
        Text("A rule fixed in advance makes these groups. Nothing is discovered."),
    ),
    make_wrong(
        Text("Listing the customers who spent over a set amount"),
        Text("This is a query: its condition comes from outside the data."),
    ),
)

METRIC_AXIOMS = build_multiple(
    Text("Which of these hold for every distance that is a metric?"),
    make_correct(Text("The distance from P to Q equals that from Q to P."), Text("A metric is symmetric.")),
    make_correct(
        Text("The distance from a point to itself is 0."),
        Text("A metric is 0 exactly when the two points are the same."),
    ),
    make_correct(Text("Going by way of a third point is never shorter."), Text("This is the triangle inequality.")),
    make_wrong(Text("No distance is greater than 1."), Text("Euclidean distance is a metric, and has no upper limit.")),
    make_wrong(
        Text("If Q is nearest to P, then P is nearest to Q."),
        Text("Among 0, 3 and 4, the nearest to 0 is 3, but the nearest to 3 is 4."),
    ),
    make_wrong(
        Text("The square of the distance is also a metric."),
        Text("For 0, 1 and 2, the squares break the triangle inequality: 4 is more than 1 + 1."),
    ),
)

SIMILARITY_OR_DISSIMILARITY = build_matching(
    Text("Is each of these a similarity or a dissimilarity?"),
    make_match(
        Text("The cosine of the angle between two vectors"),
        Text("Similarity"),
        Text("It is largest, 1, when they point the same way."),
    ),
    make_match(
        Text("The sum of the absolute differences of two vectors"),
        Text("Dissimilarity"),
        Text("This is Manhattan distance: 0 for equal vectors, and larger as they differ."),
    ),
    make_match(
        Text("The size of two sets' intersection over that of their union"),
        Text("Similarity"),
        Text("This is the Jaccard coefficient: 1 for equal sets."),
    ),
    make_match(
        Text("1 minus the correlation of two series"),
        Text("Dissimilarity"),
        Text("It is 0 when they move together perfectly, and 2 when they move oppositely."),
    ),
)

DISTANCE_MEASURES = build_matching(
    Text("Match each need to the distance that measures it."),
    make_match(
        Text("The length of a straight flight between two places on a flat map"),
        Text("Euclidean distance"),
        Text("It is the length of the straight line."),
    ),
    make_match(
        Text("The length of a walk along a square grid of streets"),
        Text("Manhattan distance"),
        Text("It adds up the movement along each axis."),
    ),
    make_match(
        Text("The worst disagreement on any one attribute"),
        Text("Chebyshev distance"),
        Text("It is the largest absolute difference."),
    ),
    make_match(
        Text("How two documents differ in their mix of words, whatever their lengths"),
        Text("Cosine distance"),
        Text("It depends only on the directions of the vectors."),
    ),
)

CLUSTERING_GOAL = build_single(
    Text("What does a good clustering aim for, when clusters are meant to be compact and distinct?"),
    make_correct(
        Text("Small intra-cluster and large inter-cluster distances"),
        Text("Points are near those of their own cluster, and far from the rest."),
    ),
    make_wrong(
        Text("Large intra-cluster and small inter-cluster distances"),
        Text("Intra means within, so these clusters would be loose and close together."),
    ),
    make_wrong(
        Text("Small intra-cluster and small inter-cluster distances"),
        Text("The clusters would be tight, but hard to tell apart."),
    ),
    make_wrong(
        Text("Large intra-cluster and large inter-cluster distances"),
        Text("The clusters would be far apart, but their own members would be unlike."),
    ),
)

DISTANCE_TO_SIMILARITY = build_single(
    Text(
        "A method needs similarities above 0 and at most 1, and you have distances d with no upper limit. Which "
        "conversion is suitable?"
    ),
    make_correct("1 / (1 + d)", Text("It is 1 at distance 0, and falls towards 0 as the distance grows.")),
    make_wrong("d / (1 + d)", Text("It grows with the distance, so it is still a dissimilarity.")),
    make_wrong("1 − d", Text("It is negative for distances above 1.")),
    make_wrong("1 / d", Text("It exceeds 1 for distances below 1, and is undefined at 0.")),
)

PARTITIONAL_VS_HIERARCHICAL = build_multiple(
    Text("Which statements about partitional and hierarchical clustering are true?"),
    make_correct(
        Text("A partitional clustering puts no object in two clusters."),
        Text("It divides the objects into subsets that do not overlap."),
    ),
    make_correct(
        Text("Cutting a hierarchy at one level gives a partitional clustering."),
        Text("The branches below the cut hold every object exactly once."),
    ),
    make_correct(
        Text("In a hierarchy, two clusters are either disjoint or one holds the other."),
        Text("That is what it means for clusters to be nested in a tree."),
    ),
    make_correct(
        Text("A hierarchy can be built from the top down or from the bottom up."),
        Text("These are divisive and agglomerative clustering."),
    ),
    make_wrong(
        Text("Building a hierarchy needs the number of clusters in advance."),
        Text("The tree holds every number of clusters, and one can be chosen afterwards."),
    ),
    make_wrong(
        Text("The k-means results for k = 2, 3 and 4 are bound to form a hierarchy."),
        Text("Each run draws its own boundaries, which may cross those of another."),
    ),
)

STANDARDIZATION = build_multiple(
    Text(
        "Before clustering, each attribute has its mean subtracted and is divided by its standard deviation. Which "
        "statements are true afterwards?"
    ),
    make_correct(Text("Each attribute has a mean of 0."), Text("The deviations from a mean add up to 0.")),
    make_correct(
        Text("It no longer matters whether a length was in metres or inches."),
        Text("The unit cancels in the division."),
    ),
    make_correct(
        Text("A point may have a different nearest neighbour."), Text("Each axis is scaled by its own factor.")
    ),
    make_wrong(
        Text("Every value lies between −1 and 1."), Text("A value can be several standard deviations from the mean.")
    ),
    make_wrong(Text("The attributes are uncorrelated."), Text("Shifting and scaling leave correlations as they were.")),
    make_wrong(
        Text("Each attribute has a normal distribution."), Text("The shape of its distribution does not change.")
    ),
)

CLUSTERING_KINDS = build_matching(
    Text("Match each result to the kind of clustering that it shows."),
    make_match(
        Text("A paper is a full member of both the biology and the computing cluster."),
        Text("Overlapping"),
        Text("An object may be in several clusters at once."),
    ),
    make_match(
        Text("A pixel is in one cluster with weight 0.7, and in another with 0.3."),
        Text("Fuzzy"),
        Text("Membership is a weight from 0 to 1."),
    ),
    make_match(
        Text("Some readings are left out of every cluster."),
        Text("Partial"),
        Text("A partial clustering need not place every object."),
    ),
    make_match(
        Text("The cluster of mammals is divided into smaller clusters."),
        Text("Hierarchical"),
        Text("Clusters are nested within clusters."),
    ),
)

MATRIX_KINDS = build_matching(
    Text("Which table does each statement describe?"),
    make_match(
        Text("It has a column for each attribute."),
        Text("Data matrix"),
        Text("Its rows are objects, and its columns are their attributes."),
    ),
    make_match(
        Text("It compares each pair of objects, and has 0 all along its diagonal."),
        Text("Distance matrix"),
        Text("Each object is at distance 0 from itself."),
    ),
    make_match(
        Text("It compares each pair of objects, and is largest on its diagonal."),
        Text("Similarity matrix"),
        Text("Nothing is more like an object than the object itself."),
    ),
    make_match(
        Text("Adding an object adds a row, but no column."),
        Text("Data matrix"),
        Text("A table of pairs would gain both a row and a column."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("supervision", "homework", CLUSTERING_VS_CLASSIFICATION, COLOUR_QUANTIZATION),
    Pair("supervision", "homework", CLUSTERING_TASKS, METRIC_AXIOMS),
    Pair("measures", "exam", SIMILARITY_OR_DISSIMILARITY, DISTANCE_MEASURES),
    Pair("clustering-goal", "exam", CLUSTERING_GOAL, DISTANCE_TO_SIMILARITY),
    Pair("clustering-structure", "exam", PARTITIONAL_VS_HIERARCHICAL, STANDARDIZATION),
    Pair("clustering-kinds", "homework", CLUSTERING_KINDS, MATRIX_KINDS),
    RandomTemplate("single", _sample_closest_pair),
    Pair(
        "two-scales",
        "homework",
        RandomTemplate("single", _sample_nested_scales),
        RandomTemplate("single", _sample_manhattan_neighbour),
    ),
    RandomTemplate("numeric", _sample_inter_cluster_distance),
)
