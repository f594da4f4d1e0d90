"""The steps of k-means, and their cost."""

from random import Random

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
    make_option,
    make_wrong,
    sample_grid_points,
    to_points,
)
from exercises.notation import format_exact, format_position
from exercises.text import Text, join_with_commas
from reference import kmeans
from reference.distances import compute_distances


def _sample_nearest_centroid(random: Random) -> Question:
    while True:
        points = sample_grid_points(random, 5)
        squares = compute_distances(points[:1], points[1:], "squared")[0].tolist()
        if len(set(squares)) == len(squares):
            break
    point, minimum = format_position(points[0]), format_exact(min(squares))
    text = Text("k-means uses Euclidean distance. Which of these centroids does the point {point} join?", point=point)
    options = []
    for centroid, square in zip(points[1:], map(format_exact, squares), strict=True):
        reason = Text("Its squared distance is {square}, and the least is {least}.", square=square, least=minimum)
        options.append(make_option(square == minimum, format_position(centroid), reason))
    return build_single(text, *options)


def _sample_one_round(random: Random) -> Question:
    while True:
        positions = sorted(random.sample(range(1, 21), 6))
        low, high = sorted(random.sample(positions, 2))
        if (low + high) / 2 not in positions and high != positions[-1]:
            break
    first = next(kmeans.iter_rounds(to_points(positions), to_points([low, high]), "euclidean"))
    members = [value for value, label in zip(positions, first.labels, strict=True) if label == 1]
    return build_numeric(
        Text(
            "k-means runs on the numbers {points}, from the centroids c1 = {low} and c2 = {high}. Where is c2 after "
            "one round of assigning the points and moving the centroids?",
            points=join_with_commas(positions),
            low=low,
            high=high,
        ),
        float(first.centroids[1, 0]),
        Text("The points nearer to c2 are {members}, and it moves to their mean.", members=as_set(members)),
    )


def _sample_distance_count(random: Random) -> Question:
    n, k, rounds = random.randrange(100, 1000, 50), random.randint(3, 8), random.randint(4, 12)
    return build_numeric(
        Text(
            "Plain k-means runs {rounds} rounds on {n} points with k = {k}. How many distances from a point to a "
            "centroid does it compute in all?",
            rounds=rounds,
            n=n,
            k=k,
        ),
        n * k * rounds,
        Text("Every round measures every point against every centroid: {n} × {k} × {rounds}.", n=n, k=k, rounds=rounds),
    )


def _sample_time_growth(random: Random) -> Question:
    n, k, d = (random.randint(2, 10) for _ in range(3))
    return build_numeric(
        Text(
            "A k-means job gets {n} times the points, {k} times the clusters and {d} times the attributes, and "
            "takes as many rounds as before. Going by its time complexity, how many times longer does it run?",
            n=n,
            k=k,
            d=d,
        ),
        n * k * d,
        Text("The time is O(nKId), which is linear in each: {n} × {k} × {d}.", n=n, k=k, d=d),
    )


STEP_ORDER = build_ordering(
    Text("Put the steps of k-means in the order in which they first happen."),
    (Text("Choose the starting centroids."), Text("Nothing can be measured until there are centroids.")),
    (Text("Measure from each point to each centroid."), Text("The assignment needs these distances.")),
    (Text("Put each point in its nearest centroid's cluster."), Text("This forms the clusters.")),
    (Text("Move each centroid to its cluster's mean."), Text("A mean needs the cluster's members.")),
    (Text("Stop if no centroid has moved."), Text("Only after the update can it be seen whether anything moved.")),
)

ARRAY_SIZES = build_ordering(
    Text(
        "k-means runs on 1,000 points with 10 attributes, and k = 5. Order these by how many numbers they hold, the "
        "fewest first."
    ),
    (Text("The coordinates of the centroids"), "5 × 10 = 50"),
    (Text("The cluster numbers of the points"), "1000 × 1 = 1000"),
    (Text("One round's distances from points to centroids"), "1000 × 5 = 5000"),
    (Text("The coordinates of the points"), "1000 × 10 = 10000"),
)

TIME_COMPLEXITY = build_single(
    Text("What is the time complexity of k-means, for n points, K clusters, I rounds and d attributes?"),
    make_correct("O(n · K · I · d)", Text("Each round finds n × K distances, and each takes d operations.")),
    make_wrong("O(n² · K · I · d)", Text("k-means never measures between pairs of points.")),
    make_wrong(
        "O(n · K² · I · d)", Text("Each point meets each centroid once in a round, not each pair of centroids.")
    ),
    make_wrong("O((n + K) · I · d)", Text("(n + K) · d is the space needed. The distances number n × K.")),
)

NEW_POINT_ASSIGNMENT = build_single(
    Text("k-means has finished. What is enough to keep, so that new points can be assigned by the same rule?"),
    make_correct(Text("The final centroids"), Text("A new point is measured against them, and against nothing else.")),
    make_wrong(Text("The starting centroids"), Text("The boundaries have moved since the start.")),
    make_wrong(Text("The size of each cluster"), Text("A size does not say where a cluster is.")),
    make_wrong(Text("The SSE of each cluster"), Text("It measures a cluster's spread, not its position.")),
)

MEAN_MINIMIZES_SSE = build_single(
    Text("Why does k-means move a centroid to the mean of its cluster?"),
    make_correct(
        Text("The mean minimises the sum of squared Euclidean distances to the points."),
        Text("Setting the derivative of the cluster's SSE to zero gives the mean."),
    ),
    make_wrong(
        Text("The mean minimises the sum of Manhattan distances to the points."),
        Text("The median of each coordinate does that."),
    ),
    make_wrong(
        Text("The mean minimises the distance to the farthest of the points."),
        Text("The centre of the smallest enclosing ball does that."),
    ),
    make_wrong(
        Text("The mean maximises the distance to the other centroids."),
        Text("The update does not look at the other centroids."),
    ),
)

SINGLE_CENTROID = build_single(
    Text("k-means runs with k = 1 from a random start. Where does its centroid end?"),
    make_correct(
        Text("At the mean of all the points"), Text("All the points join it in the first round, whatever the start.")
    ),
    make_wrong(
        Text("In the densest part of the data"), Text("Far points count too, and may pull it into an empty region.")
    ),
    make_wrong(
        Text("At the point nearest to the start"), Text("The update uses all the members, not just the nearest.")
    ),
    make_wrong(Text("Wherever it started"), Text("The update still runs when there is only one cluster.")),
)

CONVERGENCE_PROPERTIES = build_multiple(
    Text("Which statements about k-means with Euclidean distance are true?"),
    make_correct(
        Text("The SSE never rises from one round to the next."),
        Text("Both assigning to the nearest centroid and moving to the mean can only lower it or leave it."),
    ),
    make_correct(
        Text("It settles after a finite number of rounds."),
        Text("There are finitely many clusterings, and a falling SSE cannot return to one."),
    ),
    make_correct(
        Text("Different starts can end in different clusterings."),
        Text("It stops at a local minimum, which depends on the start."),
    ),
    make_wrong(
        Text("When it settles, it has the lowest SSE possible for that k."), Text("It may settle in a local minimum.")
    ),
    make_wrong(Text("It works out the number of clusters as it runs."), Text("k is given beforehand.")),
    make_wrong(Text("The final centroids are points of the data set."), Text("A mean need not be one of the points.")),
)

CONVERGED_STATE = build_multiple(
    Text("k-means with Euclidean distance has settled, with no empty cluster. Which of these must hold?"),
    make_correct(
        Text("No point is nearer to another centroid than to its own."),
        Text("Otherwise that point would move in the next round."),
    ),
    make_correct(
        Text("The mean of the centroids, weighted by cluster size, is the overall mean."),
        Text("A centroid times its cluster's size is the sum of that cluster's points."),
    ),
    make_wrong(
        Text("Each point's nearest neighbour is in the same cluster."),
        Text("A boundary can pass between two close points."),
    ),
    make_wrong(
        Text("All the clusters have the same SSE."), Text("Only the total is reduced. Nothing balances its parts.")
    ),
    make_wrong(
        Text("The centroids are equally far from each other."), Text("They lie wherever their clusters' points are.")
    ),
    make_wrong(
        Text("Each cluster contains the position at which its centroid started."),
        Text("A centroid can travel far, and leave its start to another cluster."),
    ),
)

UNSCALED_ATTRIBUTES = build_single(
    Text(
        "Customers have an age in years, from 18 to 80, and an income in dollars, from 20,000 to 200,000. What does "
        "k-means with Euclidean distance do on these raw values?"
    ),
    make_correct(
        Text("It groups them almost wholly by income."),
        Text("Differences in income are thousands of times larger, so they swamp the distance."),
    ),
    make_wrong(
        Text("It groups them almost wholly by age."), Text("Age has the smaller range, and so the smaller say.")
    ),
    make_wrong(
        Text("It gives age and income about equal weight."),
        Text("It would only if the attributes were first put on one scale."),
    ),
    make_wrong(Text("It fails to settle, since the units differ."), Text("It settles whatever the units are.")),
)

CATEGORY_CODES = build_single(
    Text(
        "Bus, train and bicycle are coded as 1, 2 and 3 in one attribute, and k-means runs on the data. What is the "
        "problem?"
    ),
    make_correct(
        Text("The codes make a train the mean of a bus and a bicycle."),
        Text("The codes add an order and distances that the categories do not have."),
    ),
    make_wrong(Text("The codes force k to be 3."), Text("k is chosen independently of any attribute's values.")),
    make_wrong(
        Text("The codes start at 1, and not at 0."), Text("Subtracting 1 from every code changes no difference.")
    ),
    make_wrong(
        Text("The codes are whole numbers, so no centroid can be computed."),
        Text("The mean can be computed. It just has no meaning."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("kmeans-steps", "homework", STEP_ORDER, ARRAY_SIZES),
    Pair("kmeans-complexity", "exam", TIME_COMPLEXITY, NEW_POINT_ASSIGNMENT),
    Pair("kmeans-mean", "homework", MEAN_MINIMIZES_SSE, SINGLE_CENTROID),
    Pair("kmeans-convergence", "exam", CONVERGENCE_PROPERTIES, CONVERGED_STATE),
    Pair("kmeans-scaling", "exam", UNSCALED_ATTRIBUTES, CATEGORY_CODES),
    RandomTemplate("single", _sample_nearest_centroid),
    RandomTemplate("numeric", _sample_one_round),
    RandomTemplate("numeric", _sample_distance_count),
    RandomTemplate("numeric", _sample_time_growth),
)
