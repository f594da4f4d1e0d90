"""One function for each computational kind. It reads the problem's JSON and fills in a `Worksheet`."""

from tests.independent.students import (
    bisecting,
    density,
    distances,
    kmeans,
    kmeans_empty,
    kmeans_incremental,
    kmeans_seeding,
    kmedoids,
    linkage,
    mst,
    sums_of_squares,
    validity,
)

STUDENTS = {
    "distances": distances.solve_distances,
    "kmeans": kmeans.solve_kmeans,
    "kmeans-empty": kmeans_empty.solve_kmeans_empty,
    "kmeans-incremental": kmeans_incremental.solve_kmeans_incremental,
    "kmeans-restarts": kmeans.solve_kmeans_restarts,
    "kmeans-seeding": kmeans_seeding.solve_kmeans_seeding,
    "bisecting": bisecting.solve_bisecting,
    "merge-clusters": linkage.solve_merge_clusters,
    "kmedoids": kmedoids.solve_kmedoids,
    "agglomerative": linkage.solve_agglomerative,
    "mst": mst.solve_mst,
    "dbscan": density.solve_dbscan,
    "k-distance": density.solve_k_distance,
    "sse": sums_of_squares.solve_sse,
    "elbow": sums_of_squares.solve_elbow,
    "silhouette": validity.solve_silhouette,
    "entropy": validity.solve_entropy,
    "pair-counting": validity.solve_pair_counting,
    "compare": validity.solve_compare,
}
