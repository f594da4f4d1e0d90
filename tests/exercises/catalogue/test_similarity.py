import pytest

from exercises.catalogue import list_kind_names
from exercises.similarity.simulation import run_trial

# The share of copied keys that must be found. docs/reports.md lists these kinds as giving little evidence.
MIN_DETECTION_RATES = {"entropy": 0.7, "k-distance": 0.7}


@pytest.mark.parametrize("kind", list_kind_names())
def test_no_honest_student_is_listed_and_a_copied_key_is_found(kind):
    tried = run_trial(kind, 50, 5)
    assert tried.false_positive_count == 0
    if kind != "concepts":  # a choice among a few options is no evidence, and the report says so
        assert tried.detected["key"] == tried.copies["key"] == 1
        assert tried.detection_rate >= MIN_DETECTION_RATES.get(kind, 0.9)


def test_a_copy_is_found_though_it_is_rounded_or_partial_or_of_a_wrong_sheet():
    tried = run_trial("kmeans", 40, 15)
    assert tried.detected == tried.copies
