"""Synthetic two-dimensional datasets, and pictures of how the reference algorithms cluster them."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np

from exercises.kinds.concepts.figures import Picture, Points
from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import build_single, make_correct, make_wrong
from exercises.text import Text
from reference import dbscan, kmeans, linkage
from reference.arrays import Floats
from reference.distances import compute_distances
from reference.sse import compute_cluster_means

PointList: TypeAlias = list[tuple[float, float]]
DatasetSampler: TypeAlias = Callable[[Random], PointList]
Labels: TypeAlias = list[int]  # from 1, with 0 for noise

LAYOUT_COUNT = 12  # for each dataset. Clustering is slow, so layouts are cached, and mirrored for variety.
MAX_ATTEMPTS = 200
EPS, MIN_PTS = 12, 3


def _sample_arc(random: Random, x: float, y: float, radius: float, count: int, turns: float = 1) -> PointList:
    """Return `count` evenly spaced points on `turns` of a circle around (x, y). A full circle is randomly rotated."""
    start = random.random() if turns == 1 else 0
    angles = (math.tau * (start + turns * index / count) for index in range(count))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def sample_blob(random: Random, x: float, y: float, radius: float, count: int) -> PointList:
    """Return `count` points spread evenly over a disc, on a Fermat spiral."""
    start = random.uniform(0, math.tau)
    polar = ((radius * math.sqrt((index + 0.5) / count), start + 2.4 * index) for index in range(count))
    return [(x + distance * math.cos(angle), y + distance * math.sin(angle)) for distance, angle in polar]


def sample_rings(random: Random) -> PointList:
    """Return two concentric rings."""
    return _sample_arc(random, 0, 0, 9, 10) + _sample_arc(random, 0, 0, 30, 26)


def sample_noisy_rings(random: Random) -> PointList:
    """Return two concentric rings, with four noise points outside them."""
    return sample_rings(random) + random.sample(_sample_arc(random, 0, 0, 49, 9), 4)


def sample_bridged_blobs(random: Random) -> PointList:
    """Return two blobs joined by a chain of points, and one outlier."""
    chain: PointList = [(x, 0) for x in range(-15, 16, 6)]
    blobs = sample_blob(random, -28, 0, 11, 14) + sample_blob(random, 28, 0, 11, 14)
    outlier = (random.choice((-30, 30)), 26)
    return [*blobs, *chain, outlier]


def sample_unequal_blobs(random: Random) -> PointList:
    """Return a large blob beside a small one."""
    return sample_blob(random, -10, 0, 27, 44) + sample_blob(random, 34, 0, 5, 6)


class Clusterer(NamedTuple):
    """A clustering method that a question can offer as an option."""

    name: Text
    run: Callable[[Floats], Labels]
    # For a method that depends on its initialization: whether any run could end with these labels.
    is_reachable: Callable[[Floats, Labels], bool] | None = None

    def can_produce_labels(self, points: Floats, labels: Labels) -> bool:
        """Return whether this method can cluster `points` as `labels`."""
        return self.is_reachable(points, labels) if self.is_reachable else self.run(points) == labels


def _canonicalize_labels(labels: Sequence[int]) -> Labels:
    """Renumber clusters by their first points, so that equal clusterings are equal lists."""
    firsts = [dbscan.NOISE, *dict.fromkeys(label for label in labels if label != dbscan.NOISE)]
    return [firsts.index(label) for label in labels]


def _run_two_means(points: Floats) -> Labels:
    """Return the labels of k-means with k = 2, run to convergence from the leftmost and rightmost `points`."""
    ends = points[[points[:, 0].argmin(), points[:, 0].argmax()]]
    last = next(result for result in kmeans.iter_rounds(points, ends, "euclidean") if not result.moved)
    return _canonicalize_labels((last.labels + 1).tolist())


def _is_stable(points: Floats, labels: Labels) -> bool:
    """Return whether `labels` has two clusters and no noise, and a round of k-means could leave it unchanged."""
    if set(labels) != {1, 2}:
        return False
    centroids = compute_cluster_means(points, np.array(labels) - 1, 2)
    nearest = kmeans.find_nearest_centroids(compute_distances(points, centroids))
    return all(label - 1 in options for label, options in zip(labels, nearest, strict=True))


def _build_linkage_clusterer(name: linkage.LinkageName) -> Callable[[Floats], Labels]:
    """Return a function that labels points by cutting the dendrogram of linkage `name` into two clusters."""

    def cut_dendrogram(points: Floats) -> Labels:
        """Return the labels of the two clusters before the last merge."""
        *_, last = linkage.iter_merges(compute_distances(points, points), linkage.Linkage(name))
        return linkage.label_points(last.clusters)

    return cut_dendrogram


def run_dbscan(distances: Floats, eps: float, min_pts: int) -> tuple[list[dbscan.PointType], Labels]:
    """Return each point's DBSCAN type and cluster label."""
    neighbourhoods = dbscan.find_neighbours(distances, eps)
    types = dbscan.classify_points(neighbourhoods, dbscan.are_core(dbscan.count_neighbours(neighbourhoods), min_pts))
    return types, _canonicalize_labels([options[0] for options in dbscan.assign_clusters(neighbourhoods, types)])


K_MEANS = Clusterer(Text("k-means with k = 2, run until it settles"), _run_two_means, _is_stable)
SINGLE = Clusterer(Text("Single link (MIN), cut into two clusters"), _build_linkage_clusterer("single"))
COMPLETE = Clusterer(Text("Complete link (MAX), cut into two clusters"), _build_linkage_clusterer("complete"))
WARD = Clusterer(Text("Ward's method, cut into two clusters"), _build_linkage_clusterer("ward"))
# Cutting the tree's longest edge is equivalent to single link.
SPANNING_TREE = Clusterer(Text("A minimum spanning tree, less its longest edge"), SINGLE.run)
DBSCAN = Clusterer(
    Text("DBSCAN with Eps = {eps} and MinPts = {min_pts}", eps=EPS, min_pts=MIN_PTS),
    lambda points: run_dbscan(compute_distances(points, points), EPS, MIN_PTS)[1],
)


def _add_jitter(coordinates: PointList, random: Random) -> Floats:
    return np.array([[round(value + random.uniform(-0.8, 0.8), 1) for value in point] for point in coordinates])


@cache
def _sample_layout(
    dataset: DatasetSampler, number: int, method: Clusterer, distractors: tuple[Clusterer, ...]
) -> tuple[Floats, Labels]:
    """Return points and the two clusters that `method` finds in them, which no distractor can produce.

    `number` is the random seed.
    """
    random = Random(number)
    for _ in range(MAX_ATTEMPTS):
        points = _add_jitter(dataset(random), random)
        labels = method.run(points)
        if max(labels) == 2 and not any(distractor.can_produce_labels(points, labels) for distractor in distractors):
            return points, labels
    raise AssertionError(f"none of {MAX_ATTEMPTS} samples of {dataset.__name__} distinguishes the methods")


def _build_scatter_picture(random: Random, points: Floats, labels: Labels | None) -> Picture:
    """Return a scatter plot of `points`, randomly mirrored and shifted to positive coordinates."""
    mirrored = points * [random.choice((-1, 1)), random.choice((-1, 1))]
    mirrored = (mirrored - mirrored.min(axis=0) + 5).round(1)
    # Sorted, since the order in which the points were made would show their groups.
    order = np.lexsort(mirrored.T).tolist()
    clusters = _canonicalize_labels([labels[index] for index in order]) if labels else None
    return Picture(scatter=Points(points=mirrored[order].tolist(), clusters=clusters))


def build_unlabelled_picture(random: Random, coordinates: PointList) -> Picture:
    """Return a scatter plot of `coordinates`, jittered and randomly mirrored."""
    return _build_scatter_picture(random, _add_jitter(coordinates, random), None)


def build_clustered_picture(
    random: Random, dataset: DatasetSampler, method: Clusterer, *distractors: Clusterer
) -> Picture:
    """Return a scatter plot of `dataset` as `method` clusters it and none of `distractors` does."""
    return _build_scatter_picture(random, *_sample_layout(dataset, random.randrange(LAYOUT_COUNT), method, distractors))


def build_method_question(
    random: Random, dataset: DatasetSampler, correct: tuple[Clusterer, Text], *distractors: tuple[Clusterer, Text]
) -> Question:
    """Return a question on which method gave a picture. Each option is a method and its reason."""
    return build_single(
        Text("Just one of these methods gives the clustering in the picture, with Euclidean distance. Which?"),
        make_correct(correct[0].name, correct[1]),
        *(make_wrong(method.name, reason) for method, reason in distractors),
        picture=build_clustered_picture(random, dataset, correct[0], *(method for method, _ in distractors)),
    )
