"""Agglomerative clustering, a merge at a time (Lance and Williams, 1967).

Clusters are kept in order of their first point. A matrix has a row for each in that order,
and holds the heights at which they would merge.

Merging may start from ready-made clusters, the linkage's `leaves`. A group then holds indices of leaves.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from reference.arrays import Floats, Group, Ints, TiedOptions, compute_tolerance, is_minimum

Clusters: TypeAlias = tuple[Group, ...]
LinkageName: TypeAlias = Literal["single", "complete", "average", "weighted", "centroid", "ward"]
WardHeight: TypeAlias = Literal["sse-increase", "scipy"]


class Linkage(NamedTuple):
    """A linkage criterion and its options."""

    name: LinkageName
    is_similarity: bool = False  # the matrix holds similarities, so the largest merges first
    ward_height: WardHeight = "sse-increase"
    leaves: Clusters = ()  # the clusters to start from, where they are not the single points

    def list_points(self, group: Group) -> Group:
        """Return the sorted point indices of `group`, which holds leaf indices if there are leaves."""
        return tuple(sorted(point for leaf in group for point in self.leaves[leaf])) if self.leaves else group

    def count_points(self, group: Group) -> int:
        """Return the number of points in `group`."""
        return sum(len(self.leaves[leaf]) for leaf in group) if self.leaves else len(group)

    @property
    def keeps_smaller(self) -> bool:
        """Whether single or complete linkage keeps the smaller of two matrix values."""
        return (self.name == "single") != self.is_similarity

    @property
    def uses_squares(self) -> bool:
        """Whether the Lance-Williams formula applies to the squares of the matrix values."""
        return self.name == "centroid" or (self.name == "ward" and self.ward_height == "scipy")


class Merge(NamedTuple):
    """One merge, with the new cluster's `row` of linkages to the other clusters."""

    members: Group
    height: float
    clusters: Clusters  # before the merge
    matrix: Floats  # before the merge
    row: Floats


def build_singletons(n: int) -> Clusters:
    """Return `n` clusters of one point each."""
    return tuple((point,) for point in range(n))


def build_initial_matrix(distances: Floats, linkage: Linkage) -> Floats:
    """Return the linkage matrix before any merge, from the (n, n) `distances` of the points."""
    if linkage.leaves:
        return build_symmetric_matrix(compute_leaf_triangle(distances, linkage))
    # Joining two points a distance d apart raises the SSE by d²/2.
    return distances**2 / 2 if linkage.name == "ward" and linkage.ward_height == "sse-increase" else distances


def compute_leaf_triangle(distances: Floats, linkage: Linkage) -> Floats:
    """Return the linkage of each leaf with each previous leaf, row by row."""
    leaves = build_singletons(len(linkage.leaves))
    rows = [compute_linkages(leaves[row], leaves[:row], distances, linkage) for row in range(1, len(leaves))]
    return np.concatenate(rows)


def build_symmetric_matrix(triangle: Floats) -> Floats:
    """Return the symmetric matrix that has `triangle` below its diagonal, row by row."""
    count = math.isqrt(2 * len(triangle)) + 1
    matrix = np.zeros((count, count))
    matrix[np.tri(count, k=-1, dtype=bool)] = triangle
    return matrix + matrix.T


@cache
def get_pair_indices(count: int) -> tuple[Ints, Ints]:
    """Return the row and column indices above the diagonal of a (count, count) matrix."""
    rows, columns = np.triu_indices(count, 1)
    return rows, columns


def has_pair(rows: Ints, columns: Ints, pair: Sequence[int]) -> bool:
    """Return whether `pair` equals `(rows[index], columns[index])` for some index."""
    return len(pair) == 2 and bool(((rows == pair[0]) & (columns == pair[1])).any())


def list_tied_pairs(rows: Ints, columns: Ints) -> list[Group]:
    """Return the pairs `(rows[index], columns[index])` as TiedOptions."""
    pairs = ((int(row), int(column)) for row, column in zip(rows, columns, strict=True))
    return TiedOptions(pairs, partial(has_pair, rows, columns))


def find_closest_pairs(clusters: Clusters, matrix: Floats, is_similarity: bool = False) -> list[Group]:
    """Return the members of each cluster that the next merge may create, including ties."""
    rows, columns = get_pair_indices(len(clusters))
    values = matrix[rows, columns]
    (indices,) = is_minimum(-values if is_similarity else values).nonzero()
    rows, columns = rows[indices], columns[indices]

    def is_closest(members: Group) -> bool:
        return is_merge(members, clusters) and has_pair(rows, columns, find_merging_indices(clusters, members))

    unions = (tuple(sorted(clusters[row] + clusters[column])) for row, column in zip(rows, columns, strict=True))
    return TiedOptions(unions, is_closest)


@lru_cache(maxsize=16)  # called many times for each merge; callers must not mutate the result
def find_merging_indices(clusters: Clusters, members: Group) -> list[int]:
    """Return the indices of the `clusters` that contain any of `members`."""
    member_set = set(members)
    return [index for index, cluster in enumerate(clusters) if not member_set.isdisjoint(cluster)]


def is_merge(members: Group, clusters: Clusters) -> bool:
    """Return whether `members` is the union of exactly two of the `clusters`."""
    indices = find_merging_indices(clusters, members)
    return len(indices) == 2 and sum(len(clusters[index]) for index in indices) == len(members)


@lru_cache(maxsize=16)
def find_other_indices(clusters: Clusters, members: Group) -> list[int]:
    """Return the indices of the `clusters` that contain none of `members`."""
    merging = find_merging_indices(clusters, members)
    return [index for index in range(len(clusters)) if index not in merging]


def get_merge_height(clusters: Clusters, matrix: Floats, members: Group) -> float:
    """Return the value in `matrix` for the two clusters that merge into `members`."""
    first, second = find_merging_indices(clusters, members)
    return float(matrix[first, second])


def get_merging_rows(clusters: Clusters, matrix: Floats, members: Group) -> Floats:
    """Return the (2, m) values from the two merging clusters to the m others."""
    rows, columns = find_merging_indices(clusters, members), find_other_indices(clusters, members)
    return matrix.take(rows, axis=0).take(columns, axis=1)


def get_merge_sizes(clusters: Clusters, members: Group, linkage: Linkage) -> tuple[int, int, Ints]:
    """Return the numbers of points in the two merging clusters, and in each of the others."""
    first, second = find_merging_indices(clusters, members)
    sizes = [linkage.count_points(cluster) for cluster in clusters]
    second_size, first_size = sizes.pop(second), sizes.pop(first)
    return first_size, second_size, np.array(sizes)


def compute_updated_row(clusters: Clusters, matrix: Floats, members: Group, linkage: Linkage) -> Floats:
    """Return the linkages from the new cluster to the others, by the Lance-Williams update of `matrix`."""
    rows, sizes = get_merging_rows(clusters, matrix, members), get_merge_sizes(clusters, members, linkage)
    return combine_rows(rows, get_merge_height(clusters, matrix, members), sizes, linkage)


def combine_rows(rows: Floats, ij: float, sizes: tuple[int, int, Ints], linkage: Linkage) -> Floats:
    """Apply the Lance-Williams formula to the `rows` of clusters i and j, which merge at height `ij`."""
    (ik, jk), (ni, nj, nk) = rows, sizes
    row: Floats
    if linkage.name in ("single", "complete"):
        row = np.minimum(ik, jk) if linkage.keeps_smaller else np.maximum(ik, jk)
    elif linkage.name == "average":
        row = (ni * ik + nj * jk) / (ni + nj)
    elif linkage.name == "weighted":
        row = (ik + jk) / 2
    elif linkage.name == "centroid":
        row = _compute_clamped_sqrt((ni * ik**2 + nj * jk**2) / (ni + nj) - ni * nj * ij**2 / (ni + nj) ** 2)
    else:
        power = 2 if linkage.ward_height == "scipy" else 1
        row = ((ni + nk) * ik**power + (nj + nk) * jk**power - nk * ij**power) / (ni + nj + nk)
        row = _compute_clamped_sqrt(row) if power == 2 else row
    return row


def compute_linkage(cluster: Group, other: Group, distances: Floats, linkage: Linkage) -> float:
    """Return the linkage of two clusters by its definition, from the (n, n) `distances` of the points."""
    return compute_linkages(cluster, [other], distances, linkage).item()


def compute_linkages(cluster: Group, other_clusters: Sequence[Group], distances: Floats, linkage: Linkage) -> Floats:
    """Return the linkage of `cluster` with each of `other_clusters`, from the (n, n) `distances` of the points.

    Weighted linkage has no such definition, since it depends on the order of earlier merges.
    """
    rows, groups = linkage.list_points(cluster), [linkage.list_points(other) for other in other_clusters]
    sizes = np.array([len(group) for group in groups], dtype=int)
    columns, offsets = [point for group in groups for point in group], sizes.cumsum() - sizes
    cross_distances = distances.take(rows, axis=0).take(columns, axis=1)
    if linkage.name in ("single", "complete"):
        extreme = np.minimum if linkage.keeps_smaller else np.maximum
        return np.asarray(extreme.reduceat(extreme.reduce(cross_distances), offsets))
    if linkage.name in ("average", "weighted"):
        return np.asarray(np.add.reduceat(cross_distances.sum(axis=0), offsets) / (len(rows) * sizes))
    within = np.array([_compute_mean_square(distances, group) for group in (rows, *groups)])
    mean_squares = np.add.reduceat((cross_distances**2).sum(axis=0), offsets) / (len(rows) * sizes)
    centroid_distances = _compute_clamped_sqrt(mean_squares - (within[0] + within[1:]) / 2)
    if linkage.name == "centroid":
        return centroid_distances
    increases: Floats = len(rows) * sizes / (len(rows) + sizes) * centroid_distances**2
    return _compute_clamped_sqrt(2 * increases) if linkage.ward_height == "scipy" else increases


def _compute_mean_square(distances: Floats, group: Group) -> float:
    """Return the mean squared distance over all ordered pairs in `group`, including each point with itself."""
    if len(group) == 1:
        return 0.0
    block = distances.take(group, axis=0).take(group, axis=1).ravel()
    return float(block @ block) / len(block)


def compute_row_by_definition(clusters: Clusters, distances: Floats, members: Group, linkage: Linkage) -> Floats:
    """Return the linkages from the new cluster to the others, from the `distances` of the points."""
    return compute_linkages(members, [clusters[k] for k in find_other_indices(clusters, members)], distances, linkage)


def merge_clusters(clusters: Clusters, members: Group) -> Clusters:
    """Return `clusters` with the two that form `members` replaced by their union."""
    return tuple(sorted([members, *(clusters[index] for index in find_other_indices(clusters, members))]))


def build_merged_matrix(clusters: Clusters, matrix: Floats, members: Group, row: Floats) -> Floats:
    """Return the matrix after `merge_clusters`. The new cluster takes the index of its first part."""
    first, second = find_merging_indices(clusters, members)
    retained = [index for index in range(len(clusters)) if index != second]
    merged = matrix.take(retained, axis=0).take(retained, axis=1)
    merged[first, :first] = merged[:first, first] = row[:first]
    merged[first, first + 1 :] = merged[first + 1 :, first] = row[first:]
    return merged


def iter_merges(distances: Floats, linkage: Linkage) -> Iterator[Merge]:
    """Yield every merge of the dendrogram. A tie goes to the first pair."""
    matrix = build_initial_matrix(distances, linkage)
    clusters = build_singletons(len(matrix))
    while len(clusters) > 1:
        members = find_closest_pairs(clusters, matrix, linkage.is_similarity)[0]
        row = compute_updated_row(clusters, matrix, members, linkage)
        yield Merge(members, get_merge_height(clusters, matrix, members), clusters, matrix, row)
        clusters, matrix = merge_clusters(clusters, members), build_merged_matrix(clusters, matrix, members, row)


def count_merges_within(heights: Sequence[float], limit: float, is_similarity: bool = False) -> int:
    """Return the number of merges before the first whose height is beyond `limit`."""
    excesses = (limit - height if is_similarity else height - limit for height in heights)
    return next((index for index, excess in enumerate(excesses) if excess > compute_tolerance(limit)), len(heights))


def label_points(clusters: Clusters) -> list[int]:
    """Return each point's cluster number, counting from 1 in the order of `clusters`."""
    label_by_point = {point: number for number, cluster in enumerate(clusters, 1) for point in cluster}
    return [label_by_point[point] for point in range(len(label_by_point))]


def _compute_clamped_sqrt(squares: Floats) -> Floats:
    # A non-Euclidean distance matrix can make a square negative.
    return np.sqrt(np.maximum(squares, 0))
