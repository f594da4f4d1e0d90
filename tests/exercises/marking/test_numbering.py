import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from exercises.marking.label_matching import match_labels, solve_assignment


@pytest.mark.parametrize("seed", range(40))
def test_the_best_renaming_is_as_good_as_scipys(seed):
    rng = np.random.default_rng(seed)
    gains = rng.integers(0, rng.integers(2, 9), rng.integers(1, 12, 2))
    columns = solve_assignment(gains)
    assert len(set(columns.values())) == len(columns) == min(gains.shape)
    assert sum(gains[pair] for pair in columns.items()) == gains[linear_sum_assignment(gains, maximize=True)].sum()


def list_correct_cells(written, key, noise=False):
    return sorted(match_labels(dict(enumerate(written)), [[label] for label in key], noise))


def test_any_numbering_is_correct():
    assert list_correct_cells([7, 7, 0, 0, 3], [1, 1, 2, 2, 3]) == [0, 1, 2, 3, 4]


def test_one_misplaced_point_loses_one_cell():
    assert list_correct_cells([1, 2, 2, 1, 1, 1], [1, 1, 1, 2, 2, 2]) == [1, 2, 3, 4, 5]


def test_two_clusters_cannot_share_a_number():
    assert list_correct_cells([1, 1, 1, 1, 1], [1, 1, 2, 2, 2]) == [2, 3, 4]


def test_noise_stays_noise():
    assert list_correct_cells([1, 1, 0, 0], [0, 0, 1, 1], noise=True) == []


def test_beside_minus_one_zero_may_be_a_cluster():
    assert list_correct_cells([0, 0, 1, -1], [1, 1, 2, 0], noise=True) == [0, 1, 2, 3]
    assert list_correct_cells([1, 1, 0, -1], [1, 1, 0, 0], noise=True) == [0, 1, 2, 3]
