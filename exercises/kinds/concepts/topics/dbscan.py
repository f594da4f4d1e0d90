"""DBSCAN: its types of point, where it wins and fails, and what Eps and MinPts do."""

from itertools import accumulate
from random import Random

import numpy as np

from exercises.kinds.concepts import datasets
from exercises.kinds.concepts.datasets import DBSCAN, K_MEANS, SINGLE, SPANNING_TREE, build_method_question, run_dbscan
from exercises.kinds.concepts.figures import Curve, Picture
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
    compute_line_distances,
    make_correct,
    make_match,
    make_wrong,
)
from exercises.notation import format_decimal
from exercises.text import Text, join_with_commas

TYPES = {"core": Text("Core"), "border": Text("Border"), "noise": Text("Noise")}
TYPE_REASONS = {
    "core": Text("At least two other points are within Eps, so its count reaches MinPts."),
    "border": Text("Its count is below MinPts, but a core point is within Eps."),
    "noise": Text("Its count is below MinPts, and no core point is within Eps."),
}


def _sample_positions(random: Random, count: int) -> list[int]:
    return list(accumulate(random.choices((1, 2, 2, 3, 5), k=count)))


def _sample_point_types(random: Random) -> Question:
    while True:
        positions = _sample_positions(random, 7)
        types, _ = run_dbscan(compute_line_distances(positions), 2.5, 3)
        selected = random.sample(range(len(positions)), 4)
        if len({types[index] for index in selected}) == len(TYPES):
            break
    return build_matching(
        Text(
            "DBSCAN runs on the numbers {points} with Eps = 2.5. A core point has at least MinPts = 3 points within "
            "Eps, itself included. What type is each of these?",
            points=join_with_commas(positions),
        ),
        *(make_match(str(positions[index]), TYPES[types[index]], TYPE_REASONS[types[index]]) for index in selected),
    )


def _sample_noise_count(random: Random) -> Question:
    while True:
        positions = _sample_positions(random, 9)
        types, _ = run_dbscan(compute_line_distances(positions), 2.5, 3)
        if len(set(types)) == len(TYPES):
            break
    core, border, noise = (
        [value for value, point_type in zip(positions, types, strict=True) if point_type == name] for name in TYPES
    )
    return build_numeric(
        Text(
            "DBSCAN runs on the numbers {points} with Eps = 2.5. A core point has at least MinPts = 3 points within "
            "Eps, itself included. How many points are noise?",
            points=join_with_commas(positions),
        ),
        len(noise),
        Text(
            "Core: {core}. Border: {border}. Noise: {noise}.",
            core=join_with_commas(core),
            border=join_with_commas(border),
            noise=join_with_commas(noise),
        ),
    )


def _sample_rings_in_noise(random: Random) -> Question:
    return build_method_question(
        random,
        datasets.sample_noisy_rings,
        (DBSCAN, Text("It traces dense regions of any shape, and leaves isolated points out as noise.")),
        (SINGLE, Text("It can trace rings, but it puts every point in a cluster.")),
        (SPANNING_TREE, Text("Cutting one edge leaves two parts, which between them hold every point.")),
        (K_MEANS, Text("It places every point, and divides them along a straight line.")),
    )


def _sample_knee_eps(random: Random) -> Question:
    knee, flat = random.randint(2, 9), random.randint(19, 26)
    top = knee + random.randint(9, 17)
    values = [knee * (0.55 + 0.45 * index / flat) for index in range(1, flat + 1)]
    values += [knee + (top - knee) * index / (30 - flat) for index in range(1, 31 - flat)]
    curve = Curve(values=[round(value, 2) for value in values], x=Text("Rank"), y=Text("k-distance"))
    too_small = Text("This is below every point's k-distance, so there would be no core point.")
    too_large = Text("This is far up the steep part, so outlying points would become core points.")
    # As many wrong options may lie below the knee as above, so that its rank among them tells nothing.
    small_tenths = random.sample((1, 2, 3, 4, 5), random.randint(0, 3))
    large_values = random.sample(range(knee + 4, top + 1), 3 - len(small_tenths))
    return build_single(
        Text(
            "The plot shows each point's distance to its k-th nearest neighbour, in rising order. Which Eps does it "
            "suggest, for the matching MinPts?"
        ),
        make_correct(str(knee), Text("This is the knee: points in clusters lie below it, and outlying points above.")),
        *(make_wrong(format_decimal(knee * tenths / 10, 1), too_small) for tenths in small_tenths),
        *(make_wrong(str(eps), too_large) for eps in large_values),
        picture=Picture(curve=curve),
    )


def _sample_core_radius(random: Random) -> Question:
    while True:
        positions = sorted(random.sample(range(1, 31), 6))
        indices = random.sample(range(6), 4)
        radii = np.sort(compute_line_distances(positions))[indices, 2]
        text = Text(
            "DBSCAN runs on the numbers {points} with MinPts = 3, and a point counts itself. As Eps grows from 0, "
            "which of these becomes a core point first?",
            points=join_with_commas(positions),
        )
        reason = Text("Its second nearest neighbour is at distance {value}.")
        if question := build_extreme_choice(text, (str(positions[i]) for i in indices), radii, radii.min(), reason):
            return question


POINT_TYPES_BY_COUNT = build_matching(
    Text(
        "DBSCAN runs with MinPts = 5. Each count below is of the points within Eps, the point itself included. What "
        "type is each point?"
    ),
    make_match(
        Text("Its count is 8, and no other of them is a core point."),
        TYPES["core"],
        Text("Its own count decides that, whatever its neighbours are."),
    ),
    make_match(
        Text("Its count is 2, and the other is a core point."), TYPES["border"], Text("One core neighbour is enough.")
    ),
    make_match(
        Text("Its count is 4, and the others are all border points."),
        TYPES["noise"],
        Text("A cluster does not spread through border points."),
    ),
    make_match(
        Text("Its count is 3, and the others are core points of two clusters."),
        TYPES["border"],
        Text("It may join either cluster, but does not link them."),
    ),
)

EXTREME_PARAMETERS = build_matching(
    Text(
        "DBSCAN runs on 50 different points, and a point counts itself towards MinPts. Match each setting to its "
        "result."
    ),
    make_match(
        Text("Eps is above every distance, and MinPts = 5."),
        Text("One cluster of 50 points"),
        Text("All the points are core points, and neighbours of each other."),
    ),
    make_match(
        Text("Eps is above every distance, and MinPts = 60."), Text("Only noise"), Text("No count can exceed 50.")
    ),
    make_match(
        Text("Eps is below every distance between two points, and MinPts = 1."),
        Text("50 clusters of one point"),
        Text("Each point is a core point by itself, and reaches no other."),
    ),
    make_match(
        Text("Eps is below every distance between two points, and MinPts = 5."),
        Text("Only noise"),
        Text("Every count is 1, so there is no core point."),
    ),
)

ADVANTAGES_OVER_KMEANS = build_multiple(
    Text("What are real advantages of DBSCAN over k-means?"),
    make_correct(
        Text("It can find clusters that are long or curved."), Text("A cluster is any connected dense region.")
    ),
    make_correct(Text("It can leave outliers out of every cluster."), Text("They are labelled noise.")),
    make_correct(
        Text("It does not need the number of clusters in advance."),
        Text("The number follows from Eps, MinPts and the data."),
    ),
    make_wrong(Text("It adapts its radius to the density of each cluster."), Text("One Eps serves for all the data.")),
    make_wrong(
        Text("It is unaffected by the units of the attributes."), Text("It rests on distances, just as k-means does.")
    ),
    make_wrong(
        Text("It tells apart dense clusters that overlap."),
        Text("With no sparse region between them, they become one."),
    ),
)

RESULT_PROPERTIES = build_multiple(
    Text("Which statements hold for the results of DBSCAN in general?"),
    make_correct(Text("Every cluster has at least one core point."), Text("A cluster can only start at a core point.")),
    make_correct(
        Text("Two core points within Eps of each other are in one cluster."), Text("Each reaches the other directly.")
    ),
    make_correct(
        Text("Two points of one cluster can be many times Eps apart."),
        Text("A chain of core points can be any length."),
    ),
    make_wrong(
        Text("A noise point has no other point within Eps."),
        Text("It can have a few neighbours, if none is a core point."),
    ),
    make_wrong(
        Text("Two border points within Eps of each other are in one cluster."),
        Text("Their core points may be in different clusters."),
    ),
    make_wrong(
        Text("Every cluster has at least one border point."),
        Text("In a tight, isolated group, every point can be a core point."),
    ),
)

VARYING_DENSITIES = build_single(
    Text(
        "Two dense clusters lie close together. Far off is a sparse cluster, whose points are farther apart than the "
        "gap between the dense two. Why does DBSCAN struggle?"
    ),
    make_correct(
        Text("An Eps that holds the sparse cluster together also joins the dense two."),
        Text("One Eps sets one density for all the data. A smaller one makes the sparse cluster noise."),
    ),
    make_wrong(
        Text("An Eps that keeps the dense two apart also joins the sparse cluster to them."),
        Text("So small an Eps turns the sparse cluster into noise."),
    ),
    make_wrong(
        Text("The dense clusters pull the sparse cluster's centre towards them."), Text("DBSCAN has no centres.")
    ),
    make_wrong(
        Text("The result depends on which of the three clusters is visited first."),
        Text("The order affects only border points that two clusters can reach."),
    ),
)

SPATIAL_INDEX = build_single(
    Text("How does a spatial index, such as a k-d tree, speed up DBSCAN on points in a plane?"),
    make_correct(
        Text("It finds a point's neighbours without measuring to every other point."),
        Text("Whole regions beyond Eps are skipped, and the neighbourhoods stay the same."),
    ),
    make_wrong(
        Text("It reduces the number of rounds before the clusters stop changing."),
        Text("DBSCAN does not repeat rounds. It handles each point once."),
    ),
    make_wrong(
        Text("It chooses Eps, so that fewer settings need to be tried."),
        Text("The index answers queries for whichever Eps it is given."),
    ),
    make_wrong(
        Text("It replaces each dense region by one point, so that fewer points remain."),
        Text("The index organises the points, and keeps them all."),
    ),
)

HIGH_DIMENSIONS = build_single(
    Text("Why does DBSCAN often do poorly on data with hundreds of attributes?"),
    make_correct(
        Text("Distances become much alike, so it is hard for any Eps to tell dense from sparse."),
        Text("A small change in Eps then goes from almost no neighbours to almost all."),
    ),
    make_wrong(
        Text("Distances become negative, so points drop out of every neighbourhood."),
        Text("A distance is never negative."),
    ),
    make_wrong(
        Text("Each attribute needs its own MinPts, so there is too much to tune."),
        Text("There is one MinPts, however many attributes there are."),
    ),
    make_wrong(
        Text("Its time doubles with each attribute, so it fails to finish."),
        Text("Comparing all pairs takes time that is linear in the attributes."),
    ),
)

UNIT_CONVERSION = build_single(
    Text(
        "All coordinates are converted from kilometres to metres. How must DBSCAN's parameters change to give the same "
        "clusters?"
    ),
    make_correct(
        Text("Multiply Eps by 1,000, and keep MinPts."), Text("Eps is a distance, and MinPts is a count with no unit.")
    ),
    make_wrong(
        Text("Divide Eps by 1,000, and keep MinPts."), Text("The distances become larger numbers, so Eps must too.")
    ),
    make_wrong(
        Text("Multiply both Eps and MinPts by 1,000."),
        Text("The same neighbourhood still holds the same number of points."),
    ),
    make_wrong(
        Text("Keep Eps, and divide MinPts by 1,000 instead."),
        Text("The old Eps would no longer reach the old neighbours."),
    ),
)

LARGER_EPS = build_multiple(
    Text("Eps is raised, and MinPts stays the same. Which of these can happen?"),
    make_correct(Text("A noise point becomes a core point."), Text("Its neighbourhood may now hold enough points.")),
    make_correct(Text("Two clusters become one."), Text("Their core points may now be in reach of each other.")),
    make_correct(Text("The number of clusters rises."), Text("A group that was all noise may become a new cluster.")),
    make_wrong(Text("A core point becomes a border point."), Text("Its count cannot fall.")),
    make_wrong(Text("A border point becomes noise."), Text("Its core neighbour is still core, and still in reach.")),
    make_wrong(Text("The number of core points falls."), Text("Every core point keeps all its neighbours.")),
)

K_DISTANCE_PLOT = build_multiple(
    Text(
        "A k-distance plot shows each point's distance to its k-th nearest neighbour, in rising order. Which "
        "statements are true?"
    ),
    make_correct(Text("Points in dense regions come near the start."), Text("Their neighbours are close.")),
    make_correct(
        Text("A larger k never lowers the curve."),
        Text("A point's next neighbour is at least as far as the one before."),
    ),
    make_correct(
        Text("Clusters of very different densities can give several flat stretches."),
        Text("Each density has its own typical distance."),
    ),
    make_wrong(
        Text("Points that are adjacent in the plot are close in the data."),
        Text("They have similar surroundings, but may be far apart."),
    ),
    make_wrong(Text("Eps must be chosen before it can be drawn."), Text("It needs only k and the distances.")),
    make_wrong(
        Text("It has one bend for each cluster."), Text("Clusters of the same density share one stretch of the curve.")
    ),
)

LARGER_MIN_PTS = build_multiple(
    Text("MinPts is raised, and Eps stays the same. Which of these can happen?"),
    make_correct(
        Text("A core point becomes noise."), Text("It and all its neighbours may fall short of the new MinPts.")
    ),
    make_correct(Text("One cluster splits into two."), Text("The points of a thin neck may stop being core.")),
    make_correct(Text("A whole cluster disappears."), Text("It may be left with no core point.")),
    make_correct(Text("A border point becomes noise."), Text("Its only core neighbour may stop being core.")),
    make_wrong(
        Text("A noise point becomes a border point."), Text("That needs a new core point, and none can appear.")
    ),
    make_wrong(Text("A point gains neighbours."), Text("Neighbourhoods depend on Eps alone.")),
)

MIN_PTS_OF_TWO = build_multiple(
    Text("DBSCAN runs with MinPts = 2, and a point counts itself. Which statements are true?"),
    make_correct(Text("There are no border points."), Text("A point with any neighbour is already a core point.")),
    make_correct(
        Text("A point is noise exactly when no other point is within Eps."),
        Text("One other point is enough to reach MinPts."),
    ),
    make_wrong(Text("Every cluster has exactly two points."), Text("MinPts sets no upper limit on a cluster's size.")),
    make_wrong(
        Text("A cluster can consist of one point."), Text("A core point has a neighbour, which is in the same cluster.")
    ),
    make_wrong(
        Text("A chain that is one point wide cannot join two groups."),
        Text("With steps within Eps, every point of the chain is a core point."),
    ),
    make_wrong(Text("There are at most two clusters."), Text("MinPts counts neighbours, not clusters.")),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("dbscan-point-types", "exam", POINT_TYPES_BY_COUNT, EXTREME_PARAMETERS),
    Pair("dbscan-advantages", "homework", ADVANTAGES_OVER_KMEANS, RESULT_PROPERTIES),
    Pair("dbscan-densities", "homework", VARYING_DENSITIES, SPATIAL_INDEX),
    Pair("dbscan-dimensions", "exam", HIGH_DIMENSIONS, UNIT_CONVERSION),
    Pair("dbscan-parameters", "exam", LARGER_EPS, K_DISTANCE_PLOT),
    Pair("dbscan-parameters", "exam", LARGER_MIN_PTS, MIN_PTS_OF_TWO),
    RandomTemplate("matching", _sample_point_types),
    RandomTemplate("numeric", _sample_noise_count),
    Pair(
        "rings", "exam", RandomTemplate("single", _sample_rings_in_noise), RandomTemplate("single", _sample_core_radius)
    ),
    RandomTemplate("single", _sample_knee_eps),
)
