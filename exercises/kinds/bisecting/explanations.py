"""The working and the figures of a bisecting solution."""

from collections.abc import Sequence

from exercises.figures.canvas import MUTED, Figure, get_colour, get_shape
from exercises.figures.scatter import Scatter, can_plot_points, render_points
from exercises.kinds.bisecting.problem import Bisecting
from exercises.notation import format_decimal, format_position, format_set
from exercises.parts.messages import append_tie_note, format_numbers
from exercises.text import Text, format_list
from reference import bisecting
from reference.arrays import Floats, Group, find_min_indices
from reference.bisecting import OUTSIDE, SeedRule
from reference.kmeans import find_nearest_centroids
from reference.linkage import label_points


def describe_seed_rule(problem: Bisecting, t: int) -> Text:
    """Return the rule that selects the seeds of trial `t`, counted from 1."""
    rule = problem.seed_rules[t - 1]
    if rule == "farthest":
        return Text("The seeds of trial {trial} are the cluster's two points that are farthest apart.", trial=t)
    if rule == "first":
        return Text("The seeds of trial {trial} are the cluster's first two points, in the table's order.", trial=t)
    values = {"trial": t, "axis": problem.trials[t - 1]}
    return Text("The seeds of trial {trial} are the cluster's points with the least and the greatest {axis}.", **values)


def explain_cluster(_: int, problem: Bisecting, clusters: Sequence[Group], sses: Floats) -> Text:
    """Return the working for the choice of the cluster to split."""
    by_sse = problem.split == "largest-sse"
    measures = format_list(
        f"{format_set(cluster, problem.names)}: {format_decimal(sse, problem.decimals) if by_sse else len(cluster)}"
        for cluster, sse in zip(clusters, sses.tolist(), strict=True)
    )
    selected = bisecting.find_clusters_to_split(problem.coordinates, clusters, sses, problem.split)
    values = {"measures": measures, "chosen": format_list(format_set(cluster, problem.names) for cluster in selected)}
    if by_sse:
        reason = Text("The SSEs are {measures}. The largest is that of {chosen}.", **values)
    else:
        reason = Text("The sizes are {measures}. The largest that can be split is {chosen}.", **values)
    return append_tie_note(reason, len(selected) > 1)


def explain_seeds(_: int, problem: Bisecting, cluster: Group, rule: SeedRule) -> Text:
    """Return the working for the seeds that `rule` selects from `cluster`."""
    pairs = bisecting.find_seed_pairs(problem.coordinates, cluster, rule)
    options = format_list(format_set(pair, problem.names) for pair in pairs[:6])
    reason = Text("From {cluster}, the rule picks {pairs}.", cluster=format_set(cluster, problem.names), pairs=options)
    return append_tie_note(reason, len(pairs) > 1)


def explain_half(_: int, problem: Bisecting, cluster: Group, centroids: Floats, distances: Floats) -> Text:
    """Return the working that compares each point's `distances` to the two `centroids`."""
    signs = {(0,): "<", (1,): ">", (0, 1): "="}
    comparisons = []
    for point, sides in zip(cluster, find_nearest_centroids(distances[list(cluster)]), strict=True):
        first, second = (format_decimal(distance, problem.decimals) for distance in distances[point].tolist())
        comparisons.append(f"{problem.names[point]}: {first} {signs[tuple(sides)]} {second}")
    one, other = map(format_position, centroids)
    values = {"one": one, "other": other, "comparisons": format_list(comparisons)}
    if problem.rounds == 1:
        return Text("The distances to the seeds, at {one} and {other}, are {comparisons}.", **values)
    return Text("The last round's centroids are {one} and {other}. The distances to them are {comparisons}.", **values)


def explain_trial(_: int, totals: Floats, decimals: int) -> Text:
    """Return the working for the choice of the trial with the lowest of `totals`."""
    best = find_min_indices(totals)
    reason = Text(
        "The least of {totals} is {least}, from trial {trials}.",
        totals=format_numbers(totals, decimals),
        least=format_decimal(totals.min(), decimals),
        trials=format_list(index + 1 for index in best),
    )
    return append_tie_note(reason, len(best) > 1)


def explain_final_cluster(point: int, problem: Bisecting, clusters: Sequence[Group]) -> Text:
    """Return the working that names the final cluster of `point`."""
    cluster = next(cluster for cluster in clusters if point in cluster)
    return Text("It ends in {cluster}.", cluster=format_set(cluster, problem.names))


def plot_trial(problem: Bisecting, t: int, seeds: Group, sides: Sequence[int], centroids: Floats) -> Figure | None:
    """Plot the seeds, halves and centroids of trial `t`, if the points can be plotted."""
    points = problem.coordinates
    if not can_plot_points(points):
        return None
    plot = Scatter(points)
    for index, (name, side) in enumerate(zip(problem.names, sides, strict=True)):
        pixel = plot.locate_point(points[index])
        if side == OUTSIDE:
            plot.add_marker(pixel, "circle", MUTED, 3, hollow=True)
            continue
        plot.add_lines([(pixel, plot.locate_point(centroids[side]))], get_colour(side), 0.8, "2 3")
        plot.add_marker(pixel, get_shape(side), get_colour(side), 4)
        plot.add_label(pixel, name, gap=8 if index in seeds else 5)
        if index in seeds:
            plot.add_circle(pixel, 9, get_colour(side))
    for side, name in enumerate("AB"):
        plot.add_marker(plot.locate_point(centroids[side]), "cross", get_colour(side), 6)
        plot.add_label(plot.locate_point(centroids[side]), name, get_colour(side), gap=8)
        members = format_set((index for index, point_side in enumerate(sides) if point_side == side), problem.names)
        values = {"half": name, "points": members, "centroid": format_position(centroids[side])}
        plot.add_description(Text("Half {half} is {points}, with its centroid at {centroid}.", **values))
    return plot.render_figure(Text("Trial {trial}: rings mark the seeds, and crosses the halves' centroids.", trial=t))


def plot_final_clusters(problem: Bisecting, clusters: Sequence[Group]) -> Figure | None:
    """Plot the points by their final `clusters`, if they can be plotted."""
    labels = [label - 1 for label in label_points(tuple(sorted(clusters)))]
    return render_points(problem.coordinates, problem.names, labels)
