"""Where k-means fails, and the remedies: shapes, sizes, outliers, bad starts and empty clusters."""

import math
from random import Random

from exercises.kinds.concepts import datasets
from exercises.kinds.concepts.datasets import DBSCAN, K_MEANS, SINGLE, SPANNING_TREE, build_method_question
from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    build_extreme_choice,
    build_matching,
    build_multiple,
    build_numeric,
    build_single,
    make_correct,
    make_match,
    make_wrong,
    sample_grid_points,
    to_points,
)
from exercises.notation import format_position, format_sum
from exercises.text import Text, join_with_commas
from reference.distances import compute_distances


def _sample_halved_rings(random: Random) -> Question:
    return build_method_question(
        random,
        datasets.sample_rings,
        (K_MEANS, Text("Two centroids divide the plane along a straight line, whatever shape the data has.")),
        (SINGLE, Text("It follows chains of near neighbours, and so keeps each ring whole.")),
        (SPANNING_TREE, Text("The longest edge is the one between the rings, so each ring stays whole.")),
        (DBSCAN, Text("Eps reaches along a ring but not across the gap, so each ring is a cluster.")),
    )


def _sample_split_large_group(random: Random) -> Question:
    return build_single(
        Text(
            "k-means with k = 2 has settled on these clusters. Why has it given part of the wide group to the small "
            "one?"
        ),
        make_correct(
            Text("It puts the boundary halfway between the centroids, however wide the groups are."),
            Text("A point joins the nearer centroid, so the edge of a wide group can fall to a neighbour."),
        ),
        make_wrong(
            Text("It makes the clusters hold equal numbers of points, however they lie."),
            Text("k-means sets no rule on sizes. It looks only at distances to centroids."),
        ),
        make_wrong(
            Text("It follows chains of near neighbours, which lead from one group into the other."),
            Text("That is single link. k-means never measures between points."),
        ),
        make_wrong(
            Text("It takes the wide group's edge for noise, which goes to the smaller cluster."),
            Text("k-means has no notion of noise."),
        ),
        picture=datasets.build_clustered_picture(random, datasets.sample_unequal_blobs, K_MEANS, SINGLE),
    )


def _sample_outlier_shift(random: Random) -> Question:
    size, mean, shift = random.choice((4, 9, 19)), random.randint(3, 30), random.randint(3, 12)
    values = {"size": size, "mean": mean, "outlier": mean + shift * (size + 1)}
    return build_numeric(
        Text(
            "A cluster of {size} numbers has its centroid at {mean}. An outlier at {outlier} joins it. Where is the "
            "new centroid?",
            **values,
        ),
        mean + shift,
        Text(
            "One far point drags the mean a long way: ({size} × {mean} + {outlier}) / {after}.",
            **values,
            after=size + 1,
        ),
    )


def _sample_start_probability(random: Random) -> Question:
    k = random.randint(2, 4)
    return build_numeric(
        Text(
            "The data has {k} natural clusters of equal size. Each of {k} starting centroids is a point picked at "
            "random, independently of the others. What is the probability, from 0 to 1, that every cluster gets "
            "one?",
            k=k,
        ),
        math.factorial(k) / k**k,
        Text(
            "There are {ways} equally likely ways for the starts to fall in clusters, and {good} of them use each "
            "cluster once.",
            good=math.factorial(k),
            ways=k**k,
        ),
    )


def _sample_local_minimum(random: Random) -> Question:
    height, width = random.randint(2, 6), random.randrange(8, 26, 2)
    left, bottom = random.randint(0, 5), random.randint(0, 5)
    corners = [(x, y) for x in (left, left + width) for y in (bottom, bottom + height)]
    return build_numeric(
        Text(
            "k-means runs with Euclidean distance on the points {points}, from the centroids {one} and {other}. "
            "What is the SSE when it settles?",
            points=join_with_commas(map(format_position, corners)),
            one=format_position((left + width / 2, bottom)),
            other=format_position((left + width / 2, bottom + height)),
        ),
        width**2,
        Text(
            "The top and bottom pairs form the clusters, and the centroids never move: 4 × {half}². This is a local "
            "minimum, since the left and right pairs would give {best}.",
            half=width // 2,
            best=height**2,
        ),
    )


def _sample_farthest_seed(random: Random) -> Question:
    while True:
        positions = random.sample(range(1, 31), 6)
        seeds, points = sorted(positions[:2]), sorted(positions[2:])
        distances = compute_distances(to_points(points), to_points(seeds)).min(axis=1)
        text = Text(
            "Farthest-first seeding has picked {seeds} on a number line. The other points are {points}. Which does "
            "it pick next?",
            seeds=join_with_commas(seeds),
            points=join_with_commas(points),
        )
        reason = Text("Its distance to the nearest seed is {value}.")
        if question := build_extreme_choice(text, map(str, points), distances, distances.max(), reason):
            return question


def _sample_largest_error(random: Random) -> Question:
    while True:
        positions = sample_grid_points(random, 6)
        centroids, points = positions[:2], positions[2:]
        errors = compute_distances(points, centroids, "squared").min(axis=1)
        text = Text(
            "k-means has the centroids {centroids}, and uses Euclidean distance. Which of these points adds most to "
            "the SSE?",
            centroids=join_with_commas(map(format_position, centroids)),
        )
        reason = Text("Its squared distance to the nearest centroid is {value}.")
        if question := build_extreme_choice(text, map(format_position, points), errors, errors.max(), reason):
            return question


def _sample_seed_probability(random: Random) -> Question:
    distances = sorted(random.sample(range(1, 13), 3))
    squares = [distance**2 for distance in distances]
    return build_numeric(
        Text(
            "k-means++ has picked one centroid. The three other points are at distances {distances} from it. What is "
            "the probability, from 0 to 1, that the farthest is picked next?",
            distances=join_with_commas(distances),
        ),
        squares[-1] / sum(squares),
        Text(
            "The probability is proportional to the squared distance: {largest} / ({squares}).",
            largest=squares[-1],
            squares=format_sum(squares),
        ),
    )


FAILURE_CASES = build_multiple(
    Text("k-means is given the right k. Which of these are known to make it miss the natural clusters?"),
    make_correct(
        Text("The clusters differ greatly in size."),
        Text("Splitting a large cluster can lower the SSE more than keeping a small one apart."),
    ),
    make_correct(
        Text("The clusters differ greatly in density."),
        Text("It tends to split a sparse cluster, and to merge dense ones that lie close."),
    ),
    make_correct(
        Text("The clusters are long and curved."), Text("Each k-means cluster is the convex region around a centroid.")
    ),
    make_correct(
        Text("A few points lie very far from the rest."),
        Text("Squared distances let outliers drag a centroid, or take one for themselves."),
    ),
    make_wrong(
        Text("The clusters lie very far from the origin."), Text("Moving all the points together changes no distance.")
    ),
    make_wrong(
        Text("The points are listed cluster by cluster."),
        Text("A round assigns all points before any centroid moves, so their order does not matter."),
    ),
)

SSE_REDUCTIONS = build_multiple(
    Text(
        "After k-means, no cluster consists of identical points, and no centroid is a data point. Which changes lower "
        "the total SSE?"
    ),
    make_correct(
        Text("Splitting a cluster into two parts with different means"),
        Text("Each part is closer to its own mean than to the old one."),
    ),
    make_correct(
        Text("Giving one point a cluster of its own"),
        Text("Its error becomes 0, and the error of the rest does not rise."),
    ),
    make_correct(
        Text("Discarding the point that is farthest from its centroid"), Text("The largest term leaves the sum.")
    ),
    make_wrong(
        Text("Merging the two clusters with the closest centroids"),
        Text("One centroid cannot fit their points better than two did."),
    ),
    make_wrong(
        Text("Moving each centroid to its nearest member, with no reassignment"),
        Text("With the same members, leaving the mean raises the SSE."),
    ),
    make_wrong(Text("Renumbering the clusters by size"), Text("The numbers are only names.")),
)

FAILURE_REMEDIES = build_matching(
    Text("Match each trouble with k-means to the remedy aimed at it."),
    make_match(
        Text("The SSE differs widely from run to run."),
        Text("Keep the best of many starts"),
        Text("Each start may end in another local minimum."),
    ),
    make_match(
        Text("A few extreme values drag the centroids."),
        Text("Use medoids as centres"),
        Text("A medoid is a central point of the data, and an outlier barely moves it."),
    ),
    make_match(
        Text("A long, curved cluster is cut across."),
        Text("Use a large k, then merge"),
        Text("Small pieces each lie in one natural cluster, and can be put together."),
    ),
    make_match(
        Text("One attribute's units swamp the others."),
        Text("Standardise the data"),
        Text("On one scale, each attribute has a like say in the distance."),
    ),
)

FAILURE_CAUSES = build_matching(
    Text("The data has equal, round groups that lie far apart. Match each result of k-means to its most likely cause."),
    make_match(
        Text("One group is split, while two others share a centroid."),
        Text("A poor start"),
        Text("There are enough centroids, but one cannot cross the gap to where it is needed."),
    ),
    make_match(
        Text("Even the best run splits a group, and joins none."),
        Text("k is too large"),
        Text("There are more centroids than groups."),
    ),
    make_match(
        Text("Even the best run joins two groups, and splits none."),
        Text("k is too small"),
        Text("There are fewer centroids than groups."),
    ),
    make_match(
        Text("One cluster is a single point, far from every group."),
        Text("An outlier"),
        Text("Its squared error would be so large that it is worth a centroid."),
    ),
)

INITIALIZATION_REMEDIES = build_multiple(
    Text("Which of these make a poor result from a bad start of k-means less likely?"),
    make_correct(
        Text("Running it several times, and keeping the lowest SSE"), Text("Only one of the starts has to be good.")
    ),
    make_correct(
        Text("Starting from a hierarchical clustering of a sample"),
        Text("Its clusters' means tend to lie in different natural clusters."),
    ),
    make_correct(
        Text("Favouring starts that lie far from those already picked"),
        Text("This is the idea of k-means++: two starts seldom share a cluster."),
    ),
    make_wrong(
        Text("Running more rounds after the centroids stop moving"),
        Text("Once nothing moves, every further round is the same."),
    ),
    make_wrong(
        Text("Shuffling the points, and keeping the same start"),
        Text("A round treats all points at once, so their order changes nothing."),
    ),
    make_wrong(
        Text("Multiplying every coordinate by the same large number"),
        Text("All distances grow alike, so every assignment stays the same."),
    ),
)

KMEDOIDS_ADVANTAGES = build_multiple(
    Text("Which of these can k-medoids do that standard k-means cannot?"),
    make_correct(Text("Work directly from a table of dissimilarities"), Text("It never needs to average coordinates.")),
    make_correct(
        Text("Cluster words by their edit distance"),
        Text("Words have no mean, but one of them can be the most central."),
    ),
    make_correct(
        Text("Guarantee a real example to represent each cluster"),
        Text("A medoid is chosen from the objects themselves."),
    ),
    make_wrong(Text("Choose the number of clusters by itself"), Text("It is given k too.")),
    make_wrong(Text("Label isolated points as noise"), Text("Every point joins a medoid.")),
    make_wrong(
        Text("Give a point partial membership of several clusters"), Text("Each point is in exactly one cluster.")
    ),
)

EMPTY_CLUSTER_REPAIR = build_single(
    Text("A round of k-means leaves one cluster empty. Which is a standard place for its new centroid?"),
    make_correct(
        Text("At the point that adds most to the SSE"),
        Text("That point's error drops to 0, and the cluster has a member again."),
    ),
    make_wrong(
        Text("At the point that adds least to the SSE"),
        Text("That point is already close to a centroid, so the SSE barely falls."),
    ),
    make_wrong(
        Text("Halfway between the two closest centroids"),
        Text("That region is already well served, so little is gained."),
    ),
    make_wrong(
        Text("At the origin of the coordinate system"),
        Text("The origin may be far from all the data, and the cluster would stay empty."),
    ),
)

DUPLICATE_COLUMNS = build_single(
    Text(
        "By mistake, a standardised data set has height in three identical columns, and weight in one. How does this "
        "affect k-means?"
    ),
    make_correct(
        Text("Height counts three times in each squared distance."),
        Text("Each column adds its own squared difference."),
    ),
    make_wrong(
        Text("The copies cancel, so only weight counts."), Text("Squares are never negative, so they cannot cancel.")
    ),
    make_wrong(
        Text("It has no effect, since the copies add no information."),
        Text("k-means does not detect that columns repeat."),
    ),
    make_wrong(
        Text("It finds three times as many clusters as were asked for."),
        Text("The number of columns does not change k."),
    ),
)

EMPTY_CLUSTER_CAUSE = build_single(
    Text("How does a cluster come to be empty in k-means?"),
    make_correct(
        Text("Each point is nearer to another centroid."),
        Text("The assignment step does not promise each centroid a point."),
    ),
    make_wrong(Text("Its points are all discarded as outliers."), Text("k-means discards no point.")),
    make_wrong(
        Text("Its mean falls where there is no data point."),
        Text("That is usual, and the nearest points still join it."),
    ),
    make_wrong(
        Text("Its SSE falls below that of every other cluster."),
        Text("A low SSE means a tight cluster. It keeps its points."),
    ),
)

CIRCULAR_ATTRIBUTE = build_single(
    Text(
        "k-means with k = 2 runs on wind directions in degrees. Half lie from 350 to 359, and half from 0 to 10. What "
        "goes wrong?"
    ),
    make_correct(
        Text("It takes nearly equal directions to be far apart."),
        Text("Subtraction puts 359 and 1 at 358 apart, though the angle between them is 2."),
    ),
    make_wrong(
        Text("It takes opposite directions to be close together."),
        Text("All of these winds blow from about the same direction."),
    ),
    make_wrong(
        Text("Its centroids circle round without ever settling."),
        Text("To k-means, these are ordinary numbers on a line."),
    ),
    make_wrong(Text("It drops the readings of exactly 0."), Text("0 is a value like any other.")),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("kmeans-failures", "exam", FAILURE_CASES, SSE_REDUCTIONS),
    Pair("kmeans-remedies", "homework", FAILURE_REMEDIES, FAILURE_CAUSES),
    Pair("kmeans-remedies", "homework", INITIALIZATION_REMEDIES, KMEDOIDS_ADVANTAGES),
    Pair("empty-cluster-repair", "exam", EMPTY_CLUSTER_REPAIR, DUPLICATE_COLUMNS),
    Pair("empty-cluster-cause", "homework", EMPTY_CLUSTER_CAUSE, CIRCULAR_ATTRIBUTE),
    Pair(
        "rings", "exam", RandomTemplate("single", _sample_halved_rings), RandomTemplate("single", _sample_farthest_seed)
    ),
    Pair(
        "unequal-sizes",
        "homework",
        RandomTemplate("single", _sample_split_large_group),
        RandomTemplate("single", _sample_largest_error),
    ),
    RandomTemplate("numeric", _sample_outlier_shift),
    Pair(
        "start-probability",
        "exam",
        RandomTemplate("numeric", _sample_start_probability, max_repeats=3),
        RandomTemplate("numeric", _sample_seed_probability, max_repeats=3),
    ),
    RandomTemplate("numeric", _sample_local_minimum),
)
