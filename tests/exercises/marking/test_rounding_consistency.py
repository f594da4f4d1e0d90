"""A rounding that moves a number by 10 units or more needs support from the rest of the sheet."""

import pytest

from exercises import generate, generate_many, grade, solve
from tests.support.helpers import build_problem, get_correct_answers, get_incorrect_cells, list_uncredited_cells

# The sizes are 2, 4, 2 and 4, so four of the six factors are 4/3. The centroids are 1, 11, 21 and 41.
WARD = build_problem(
    "merge-clusters",
    points=dict(zip("ABCDEFGHIJKL", (0, 2, 9, 10, 12, 13, 20, 22, 39, 40, 42, 43), strict=True)),
    clusters=[list("AB"), list("CDEF"), list("GH"), list("IJKL")],
    k=3,
    linkage="ward",
    ask=["start"],
)
FROM_ROUNDED_FACTOR = {"start.c2.c1": 133, "start.c3.c2": 133, "start.c4.c1": 2128, "start.c4.c3": 532}


@pytest.mark.parametrize("cell_count", [2, 3, 4])
def test_a_rounded_factor_is_correct_if_several_cells_show_it(cell_count):
    answers = dict(list(FROM_ROUNDED_FACTOR.items())[:cell_count])
    assert get_incorrect_cells(grade(WARD, get_correct_answers(WARD) | answers)) == {}


@pytest.mark.parametrize("cell_id", FROM_ROUNDED_FACTOR)
def test_a_rounded_factor_in_one_cell_is_an_error_if_the_others_contradict_it(cell_id):
    assert list_uncredited_cells(grade(WARD, get_correct_answers(WARD) | {cell_id: FROM_ROUNDED_FACTOR[cell_id]})) == [
        cell_id
    ]


def test_a_rounded_factor_in_one_cell_is_correct_if_no_other_contradicts_it():
    answers = {"start.c2.c1": 133, "start.c3.c1": 400, "start.c4.c2": 1800}
    assert grade(WARD, answers).cells["start.c2.c1"].verdict == "correct"


def test_a_rejected_rounding_costs_one_cell():
    merging = build_problem("merge-clusters", points=WARD.points, clusters=WARD.clusters, k=3, linkage="ward")
    result = grade(merging, get_correct_answers(merging) | {"start.c2.c1": 133, "merges.1.height": 133})
    assert list_uncredited_cells(result) == ["start.c2.c1"]


def test_only_cosine_distances_allow_for_rounded_lengths():
    points = {"A": [1, 1], "B": [1, 2], "C": [5, 1]}
    cosine = build_problem("kmeans", points=points, centroids=[[1, 1], [5, 1]], metric="cosine", rounds=1)
    assert list_uncredited_cells(
        grade(cosine, get_correct_answers(cosine) | {"round1.A.d1": 0.01, "centroids1.c1.x": 1.01})
    ) == ["centroids1.c1.x"]


def test_truncated_coefficients_may_combine_written_updates_with_exact_hidden_linkages():
    points = {"A1": [4, 5], "A2": [9, 9], "A3": [8, 5], "A4": [3, 2], "A5": [1, 7], "A6": [9, 3]}
    ward = build_problem("agglomerative", points=points, linkage="ward")
    numbers = [2.5, 14.03, 16.67, 22.61, 43.07, 5.0, 39.93, 24.97, 12.21, 12.21, 43.89, 40.93, 16.67, 54.6, 54.6]
    answers = get_correct_answers(ward)
    answers |= zip([cell_id for cell_id in answers if not cell_id.endswith("members")], numbers, strict=True)
    assert get_incorrect_cells(grade(ward, answers)) == {}


@pytest.mark.parametrize("kind", ["agglomerative", "merge-clusters"])
def test_hidden_ward_linkages_default_to_enough_decimals_to_reject_an_error_of_a_tenth(kind):
    settings = {"linkage": "ward", "ask": ["members", "heights"]}
    for ward in generate_many(kind, 0, 5, settings):
        answers = solve(ward).answers
        assert grade(ward, answers | {"merges.3.height": answers["merges.3.height"] - 0.1}).score < 1
    assert (
        generate(kind, 0, settings | {"decimals": 2}).decimals == generate(kind, 0, {"linkage": "ward"}).decimals == 2
    )
