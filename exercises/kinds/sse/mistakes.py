"""The named mistakes that the `sse` walk and generator share."""

import numpy as np

from exercises.steps import Mistake
from exercises.text import Text
from reference.arrays import Floats

MEAN_OF_CENTROIDS = Mistake(
    "mean-of-means",
    Text("Mean of the centroids"),
    Text("This is the mean of the centroids, which ignores the clusters' sizes: average all the points."),
)
BSS_UNWEIGHTED = Mistake(
    "bss-unweighted",
    Text("Sizes left out of BSS"),
    Text("Each cluster has been counted once: multiply its squared distance by its number of points."),
)
BSS_TIMES_K = Mistake(
    "bss-times-k",
    Text("Number of clusters for size"),
    Text(
        "Some course notes multiply by the number of clusters, as you have, so this is an easy one to pick up: "
        "multiply by each cluster's own number of points instead, and WSS + BSS will equal TSS."
    ),
)


def list_wrong_weights(k: int) -> list[tuple[Mistake, Floats]]:
    """Return each named mistake with the weights that it uses in BSS instead of the `k` sizes."""
    return [(BSS_UNWEIGHTED, np.ones(k)), (BSS_TIMES_K, np.full(k, float(k)))]
