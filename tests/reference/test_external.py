import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose
from sklearn.metrics import jaccard_score, rand_score
from sklearn.metrics.cluster import contingency_matrix

from reference.external import (
    build_contingency_table,
    compute_entropies,
    compute_jaccard_index,
    compute_proportions,
    compute_purities,
    compute_rand_index,
    count_pairs,
)


@pytest.fixture(params=range(10))
def labellings(request):
    rng = np.random.default_rng(request.param)
    return [rng.permutation([*range(k), *rng.integers(k, size=16 - k)]) for k in rng.integers(2, 6, size=2)]


def test_an_even_cluster_and_a_pure_one():
    fractions = compute_proportions(np.array([[2, 2, 0], [0, 0, 5], [2, 1, 1]]))
    assert_allclose(compute_entropies(fractions), [1, 0, 1.5])
    assert compute_purities(fractions).tolist() == [0.5, 1, 0.5]


def test_the_tally_agrees_with_scikit_learn(labellings):
    assert build_contingency_table(*labellings).tolist() == contingency_matrix(*labellings).tolist()


@pytest.mark.parametrize(("base", "value"), [(2, 2), (10, 10), ("e", math.e)])
def test_entropy_agrees_with_scipy(labellings, base, value):
    counts = build_contingency_table(*labellings)
    assert_allclose(
        compute_entropies(compute_proportions(counts), base), scipy.stats.entropy(counts, base=value, axis=1)
    )


def test_pairs_agree_with_a_look_at_each_and_the_indices_with_scikit_learn(labellings):
    together = [[first == second for first, second in combinations(labels.tolist(), 2)] for labels in labellings]
    expected = Counter(zip(*together, strict=True))
    pairs = count_pairs(build_contingency_table(*labellings))
    assert pairs == (expected[True, True], expected[True, False], expected[False, True], expected[False, False])
    assert compute_rand_index(pairs) == pytest.approx(rand_score(*labellings))
    assert compute_jaccard_index(pairs) == pytest.approx(jaccard_score(*together))
