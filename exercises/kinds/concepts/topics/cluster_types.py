"""The five types of cluster."""

from random import Random

from exercises.kinds.concepts.datasets import K_MEANS, SINGLE, build_clustered_picture, sample_rings
from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    as_set,
    build_extreme_choice,
    build_matching,
    build_multiple,
    build_single,
    make_correct,
    make_match,
    make_option,
    make_wrong,
    sample_grid_points,
    sample_line_clusters,
)
from exercises.notation import format_decimal, format_position
from exercises.text import Text, join_with_commas
from reference.distances import compute_distances

WELL_SEPARATED = Text("Well-separated")
CENTRE_BASED = Text("Centre-based")
CONTIGUOUS = Text("Contiguous")
DENSITY_BASED = Text("Density-based")
CONCEPTUAL = Text("Conceptual")


def _sample_cluster_type(random: Random) -> Question:
    target_case = random.choice([(True, True), (False, True), (False, False)])
    while True:
        first, second = sample_line_clusters(random, 3, 3)
        gap, width = second[0] - first[-1], max(first[-1] - first[0], second[-1] - second[0])
        middle = (sum(first) + sum(second)) / 6
        is_clear = gap != width and middle not in (first[-1], second[0])
        if is_clear and (gap > width, first[-1] < middle < second[0]) == target_case:
            break
    facts = Text(
        "The gap is {gap} and the greater width is {width}; to be well-separated, the gap must be larger. To be "
        "centre-based, they must lie on either side of {middle}, which is halfway between their means.",
        gap=gap,
        width=width,
        middle=format_decimal(middle, 2),
    )
    reasons = {
        (True, True): Text("For this the gap must exceed both widths, and each point be nearer its own mean."),
        (False, True): Text("For this a width must exceed the gap, with each point still nearer its own mean."),
        (False, False): Text("For this some point must be nearer the other cluster's mean."),
        (True, False): Text("On a line this cannot happen: a mean lies within its cluster's span."),
    }
    options = {
        (True, True): Text("Both well-separated and centre-based"),
        (False, True): Text("Centre-based, but not well-separated"),
        (False, False): Text("Neither well-separated nor centre-based"),
        (True, False): Text("Well-separated, but not centre-based"),
    }
    text = Text(
        "Two clusters on a number line are {one} and {other}. With means as their centres, what type are they?",
        one=as_set(first),
        other=as_set(second),
    )
    reasons[target_case] = facts
    return build_single(text, *(make_option(case == target_case, options[case], reasons[case]) for case in options))


def _sample_ring_type(random: Random) -> Question:
    return build_single(
        Text("Which statement holds for the two clusters in the picture?"),
        make_correct(
            Text("They are contiguous: each point's nearest neighbour is in its cluster."),
            Text("Neighbours along a ring are much closer than the rings are to each other."),
        ),
        make_wrong(
            Text("They are centre-based: each point is nearest to its own cluster's mean."),
            Text("The two means almost coincide, so they cannot tell the rings apart."),
        ),
        make_wrong(
            Text("They are well-separated: each point is nearer all of its cluster than any other point."),
            Text("An outer point is nearer the inner ring than the far side of its own."),
        ),
        make_wrong(
            Text("They are convex: the line between two points of a cluster stays inside it."),
            Text("A line across the outer ring passes through the inner one."),
        ),
        picture=build_clustered_picture(random, sample_rings, SINGLE, K_MEANS),
    )


def _sample_medoid(random: Random) -> Question:
    while True:
        points = sample_grid_points(random, 4)
        options = list(map(format_position, points))
        totals = compute_distances(points, points, "manhattan").sum(axis=1)
        text = Text(
            "A centre-based cluster consists of the points {points}. With Manhattan distance, which is its medoid?",
            points=join_with_commas(options),
        )
        reason = Text("Its distances to the others add up to {value}.")
        if question := build_extreme_choice(text, options, totals, totals.min(), reason):
            return question


TYPE_DEFINITIONS = build_matching(
    Text("Match each definition to its type of cluster."),
    make_match(
        Text("Each point is nearer to every point of its cluster than to any point outside it."),
        WELL_SEPARATED,
        Text("It is the strictest definition: every pair counts."),
    ),
    make_match(
        Text("Each point is nearer to its cluster's prototype than to any other cluster's."),
        CENTRE_BASED,
        Text("The prototype is a centroid or a medoid."),
    ),
    make_match(
        Text("Each point is nearer to at least one point of its cluster than to any point outside it."),
        CONTIGUOUS,
        Text("One near neighbour is enough, so a cluster can be a chain."),
    ),
    make_match(
        Text("A crowded region is surrounded by a region with few points."),
        DENSITY_BASED,
        Text("Sparse regions separate the clusters."),
    ),
    make_match(
        Text("The points share a property that comes from the set as a whole."),
        CONCEPTUAL,
        Text("The shared property, not nearness alone, defines it."),
    ),
)

SEPARATION_AFTER_CHANGE = build_matching(
    Text("Two clusters of ten points are well-separated. Are they sure to remain so after each change?"),
    make_match(
        Text("One point is removed."),
        Text("Sure to remain so"),
        Text("Every remaining comparison of distances held before."),
    ),
    make_match(
        Text("Every coordinate is halved."),
        Text("Sure to remain so"),
        Text("All distances are halved, so their order stays the same."),
    ),
    make_match(
        Text("A new point is added to the cluster that is nearer to it."),
        Text("Not sure to remain so"),
        Text("It may lie in the gap, nearer to the other cluster than to the far side of its own."),
    ),
    make_match(
        Text("Only the x coordinates are multiplied by 100."),
        Text("Not sure to remain so"),
        Text("A cluster may become wider than the gap between the two."),
    ),
)

TYPE_BY_METHOD = build_matching(
    Text("Which type of cluster does each method look for?"),
    make_match(Text("k-means"), CENTRE_BASED, Text("Each point joins its nearest centroid.")),
    make_match(Text("Single link (MIN)"), CONTIGUOUS, Text("One close pair is enough to join two clusters.")),
    make_match(
        Text("DBSCAN with MinPts = 10"), DENSITY_BASED, Text("Clusters grow only through points with many neighbours.")
    ),
    make_match(Text("k-medoids"), CENTRE_BASED, Text("Each point joins its nearest medoid.")),
)

PROTOTYPE_DEFINITIONS = build_matching(
    Text("A centre-based cluster is represented by a prototype. Match each description to its prototype."),
    make_match(
        Text("Each attribute's total, divided by the number of members"),
        Text("Centroid"),
        Text("It is the mean, so it needs numeric attributes."),
    ),
    make_match(
        Text("The member with the least total distance to the others"),
        Text("Medoid"),
        Text("It is the most central of the members."),
    ),
    make_match(
        Text("Each attribute's most frequent value"),
        Text("Vector of modes"),
        Text("It needs only counts, so it suits categories."),
    ),
    make_match(
        Text("Each attribute's middle value, in sorted order"),
        Text("Vector of medians"),
        Text("As many values lie before it as after it."),
    ),
)

INTERLOCKED_BANDS = build_single(
    Text(
        "Two crowded, winding bands are interlocked, and an unbroken trickle of stray points runs from one to the "
        "other. Which type of cluster keeps the bands whole and apart?"
    ),
    make_correct(DENSITY_BASED, Text("The trickle is too sparse to count as part of a cluster, so it joins nothing.")),
    make_wrong(CONTIGUOUS, Text("The trickle is a chain of near neighbours, and so joins the bands.")),
    make_wrong(CENTRE_BASED, Text("Parts of an interlocked band are nearer to the other band's centre.")),
    make_wrong(WELL_SEPARATED, Text("The ends of a band are farther from each other than from the other band.")),
)

CONNECTED_COMPONENTS = build_single(
    Text(
        "A graph has an edge between every two points that are within a set distance. Which parts of the graph are the "
        "contiguous clusters?"
    ),
    make_correct(
        Text("The largest sets in which a path joins every two points"),
        Text("These are the connected components: a chain of edges is enough."),
    ),
    make_wrong(
        Text("The largest sets in which an edge joins every two points"),
        Text("These are cliques, which would break up a long chain."),
    ),
    make_wrong(
        Text("The sets of points that have the same number of edges"),
        Text("Points far apart can have the same number of edges."),
    ),
    make_wrong(
        Text("The largest sets in which no edge joins any two of the points"),
        Text("The points of such a set are all far from each other."),
    ),
)

CROSSING_CIRCLES = build_single(
    Text(
        "Points lie evenly along two circles that cross each other. You want each circle to be a cluster. Which type "
        "of cluster is that?"
    ),
    make_correct(
        CONCEPTUAL, Text("Only the shared property of lying on one circle tells them apart where they cross.")
    ),
    make_wrong(CONTIGUOUS, Text("The circles touch, so chains of neighbours lead from one to the other.")),
    make_wrong(DENSITY_BASED, Text("No sparse region lies between the circles where they cross.")),
    make_wrong(WELL_SEPARATED, Text("Near a crossing, a point is very close to points of the other circle.")),
)

NEAREST_DEPOT = build_single(
    Text(
        "Homes are spread evenly over a city, with no gaps. Each home is served by the nearest of five depots. Which "
        "type of cluster do the homes of one depot form?"
    ),
    make_correct(CENTRE_BASED, Text("The depot is the prototype of its cluster.")),
    make_wrong(CONTIGUOUS, Text("Chains of near neighbours run through the whole city.")),
    make_wrong(DENSITY_BASED, Text("The density is the same everywhere, so it marks no boundary.")),
    make_wrong(WELL_SEPARATED, Text("Next-door neighbours can have different depots.")),
)

TYPE_RELATIONS = build_multiple(
    Text("Which statements about types of cluster are true?"),
    make_correct(
        Text("Well-separated clusters also meet the definition of contiguous ones."),
        Text("A point that is nearer to all of its cluster is nearer to at least one point of it."),
    ),
    make_correct(
        Text("Centre-based clusters can touch, with no gap between them."),
        Text("Points just either side of the boundary are still nearer their own centres."),
    ),
    make_wrong(
        Text("Contiguous clusters also meet the definition of centre-based ones."),
        Text("Two rings with one centre are contiguous, but their means coincide."),
    ),
    make_wrong(Text("Density-based clusters have to be roughly round."), Text("A dense region can have any shape.")),
    make_wrong(
        Text("Well-separated clusters hold similar numbers of points."),
        Text("The definition is about distances. It says nothing of sizes."),
    ),
    make_wrong(
        Text("The centre of a centre-based cluster is one of its points."),
        Text("A medoid is, but a centroid usually is not."),
    ),
)

RECTANGLE_SIDES = build_multiple(
    Text(
        "Two clusters are the long sides of a rectangle that is 100 long and 3 wide. Each side has a point at every "
        "unit of its length. Which statements are true?"
    ),
    make_correct(
        Text("The clusters are contiguous."),
        Text("Each point has a neighbour in its cluster at 1, and the other cluster is 3 away."),
    ),
    make_correct(
        Text("With means as centres, the clusters are centre-based."),
        Text("The means are the midpoints of the sides, and each point is nearer to that of its own side."),
    ),
    make_wrong(
        Text("The clusters are well-separated."),
        Text("A corner is 3 from the other cluster, but 100 from the far end of its own."),
    ),
    make_wrong(Text("The clusters are globular."), Text("Each extends in only one direction.")),
    make_wrong(Text("The two clusters have the same mean."), Text("Their means are 3 apart.")),
    make_wrong(
        Text("The farthest point from a corner is in the corner's own cluster."),
        Text("It is the opposite corner, which is in the other cluster."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("type-definitions", "exam", TYPE_DEFINITIONS, SEPARATION_AFTER_CHANGE),
    Pair("type-by-method", "homework", TYPE_BY_METHOD, PROTOTYPE_DEFINITIONS),
    Pair("interlocked-bands", "homework", INTERLOCKED_BANDS, CONNECTED_COMPONENTS),
    Pair("crossing-circles", "exam", CROSSING_CIRCLES, NEAREST_DEPOT),
    Pair("type-relations", "homework", TYPE_RELATIONS, RECTANGLE_SIDES),
    RandomTemplate("single", _sample_cluster_type),
    Pair("rings", "exam", RandomTemplate("single", _sample_ring_type), RandomTemplate("single", _sample_medoid)),
)
