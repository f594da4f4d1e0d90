"""The named mistakes that the `distances` walk and generator share."""

from exercises.parts.distance_mistakes import Measure, list_incorrect_measures
from exercises.steps import Mistake
from exercises.text import Text
from reference.distances import Metric, compute_distances

COSINE_SIMILARITY = Mistake(
    "cosine-similarity",
    Text("Similarity for distance"),
    Text("This is the cosine itself, which is a similarity: subtract it from 1 to get the distance."),
)


def list_wrong_measures(metric: Metric, dimensions: int) -> list[tuple[Mistake, Measure]]:
    """Return each named mistake with the distance function that it uses instead of `metric`."""
    measures = list(list_incorrect_measures(metric, dimensions))
    if metric == "cosine":
        measures.append((COSINE_SIMILARITY, lambda points, others: 1 - compute_distances(points, others, metric)))
    return measures
