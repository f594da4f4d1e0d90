"""The search over open ties finds a correct sheet's branch, and bounds its work on any other sheet."""

from itertools import product
from operator import itemgetter
from random import Random

import pytest

from exercises import InputError, generate, generate_many, grade, read_problem, solve
from exercises.catalogue import build_layout, get_kind, list_kind_names, load_stored_problem
from exercises.formats import Number
from exercises.marking import tie_search
from exercises.marking.grading import mark_sheet
from exercises.marking.marker import MarkingSheet
from exercises.simulation.students import StudentProfile, simulate_answers
from tests.support.helpers import build_problem

GRID_POINTS = {f"P{x}_{y}": [x, y] for x in range(7) for y in range(7)}
TIED_PROBLEMS = {
    "kmeans": {"centroids": [[1, 3], [5, 3]], "rounds": 3, "ask": ["centroids"]},
    "bisecting": {"k": 4, "trials": ["x", "y"], "rounds": 2},
    "agglomerative": {"linkage": "average", "ask": ["members"]},
    "mst": {"k": 1},
}


@pytest.mark.parametrize("kind", TIED_PROBLEMS)
@pytest.mark.parametrize("seed", range(3))
def test_a_correct_sheet_of_a_stored_problem_with_many_ties_gets_full_marks(kind, seed):
    tied_problem = load_stored_problem({"kind": kind, "points": GRID_POINTS} | TIED_PROBLEMS[kind])
    assert (
        grade(tied_problem, simulate_answers(tied_problem, StudentProfile(varies_methods=True), Random(seed))).score
        == 1
    )


@pytest.mark.parametrize("kind", list_kind_names())
def test_numbers_that_tie_with_the_choices_blank_are_marked_a_few_times_at_most(kind, monkeypatch):
    hard_problem = read_problem(generate(kind, 1, preset="hard").as_json())
    sheet, random = build_layout(hard_problem), Random(0)
    number_ids = [cell.id for _, cell in sheet.required_cells.values() if isinstance(cell.format, Number)]
    walked_steps, work = [], MarkingSheet.run_step
    monkeypatch.setattr(MarkingSheet, "run_step", lambda self, step: walked_steps.append(step) or work(self, step))
    grade(hard_problem, {cell_id: random.choice((1, 1, 1, 2)) for cell_id in number_ids})
    assert len(walked_steps) <= 20 * len(sheet.steps)


HIDDEN_TIE_FIELDS = [
    {"kind": "kmeans", "centroids": [[0, 1], [2, 1]], "rounds": 2, "ask": ["centroids2"]},
    {"kind": "kmeans", "centroids": [[0, 0], [2, 2]], "rounds": 3, "ask": ["clusters3"], "metric": "manhattan"},
    {"kind": "kmeans", "centroids": [[0, 0], [2, 2]], "rounds": 2, "ask": ["distances2"], "decimals": 0},
    {"kind": "kmeans-restarts", "starts": [[[0, 1], [2, 1]], [[1, 0], [1, 2]]], "rounds": 1, "ask": ["total"]},
    {"kind": "agglomerative", "linkage": "complete", "cut": {"clusters": 3}, "ask": ["cut"]},
    {"kind": "agglomerative", "linkage": "average", "ask": ["members1", "updates3"], "decimals": 1},
    {"kind": "mst", "k": 3, "ask": ["cut"]},
    {"kind": "mst", "k": 3},
    {"kind": "bisecting", "k": 3, "trials": ["first"], "rounds": 2, "ask": ["final"]},
]


@pytest.fixture
def no_search_budget(monkeypatch):
    """Leave the search only the branches that it guarantees."""
    for name in ("DEFAULT_BUDGET", "EXTENDED_BUDGET"):
        monkeypatch.setattr(tie_search, name, 1)


@pytest.mark.parametrize("fields", HIDDEN_TIE_FIELDS, ids=itemgetter("kind"))
def test_every_accepted_problem_is_searched_exhaustively(fields, no_search_budget):
    random, other_branch_count = Random(0), 0
    for _ in range(25):
        positions = random.sample([[x, y] for x in range(4) for y in range(3)], 6)
        try:
            tied_problem = read_problem(fields | {"points": dict(zip("ABCDEF", positions, strict=True))})
        except InputError as error:
            assert "too many correct solutions" in str(error)
            continue
        for writes, carries in product(("rounded", "truncated"), ("calculator", "written")):
            answers = simulate_answers(tied_problem, StudentProfile(writes, carries, varies_methods=True), random)
            assert grade(tied_problem, answers).score == 1
            first_branch = MarkingSheet(tied_problem, answers, {}, {})
            get_kind(tied_problem).walk(tied_problem, first_branch)
            other_branch_count += bool(first_branch.errors)
    assert other_branch_count  # some sheets needed the search


def build_subset_sum_problem(tied_point_count):
    """Return a problem whose only cells depend on all of its ties, with no gradient for the search to follow."""
    points = {f"T{index}": [0, 2**index] for index in range(tied_point_count)} | {"L": [-1, 0], "R": [1, 0]}
    return {"kind": "kmeans", "points": points, "centroids": [[-1, 0], [1, 0]], "rounds": 2, "ask": ["distances2"]}


def test_every_branch_of_a_problem_at_the_limit_gets_full_marks(no_search_budget):
    data = build_subset_sum_problem(6)
    tied_problem, with_clusters = read_problem(data), load_stored_problem(data | {"ask": ["clusters1", "distances2"]})
    for sides in product((1, 2), repeat=6):
        clusters = {f"round1.T{index}.cluster": str(side) for index, side in enumerate(sides)}
        key = mark_sheet(with_clusters, clusters).solution.answers
        assert (
            grade(tied_problem, {cell_id: key[cell_id] for cell_id in build_layout(tied_problem).required_cells}).score
            == 1
        )


def test_a_problem_over_the_limit_is_rejected_unless_its_ties_have_cells():
    data = build_subset_sum_problem(7)
    with pytest.raises(InputError, match=r"too many correct solutions to mark \(the limit is \d+\)"):
        read_problem(data)
    assert grade(load_stored_problem(data), solve(load_stored_problem(data)).answers).score == 1
    read_problem(data | {"ask": ["clusters", "distances2"]})


def test_generation_never_returns_a_problem_over_the_limit():
    settings = {"n": 14, "grid": 5, "ties": True, "ask": ["centroids"]}
    for generated_problem in generate_many("kmeans", 0, 20, settings):
        read_problem(generated_problem.as_json())
    with pytest.raises(InputError, match="too many correct solutions"):
        generate("agglomerative", 0, {"points": GRID_POINTS, "ask": ["heights"]})


def test_blank_rounds_after_convergence_keep_the_previous_side_of_each_tie(no_search_budget):
    points = {f"T{index}": [0, 0] for index in range(12)} | {"L": [-7, 0], "R": [7, 0]}
    tied_problem = build_problem("kmeans", points=points, centroids=[[-1, 0], [1, 0]], rounds=3)
    clusters = {f"round{number}.T{index}.cluster": str(1 + index % 2) for number in (1, 2, 3) for index in range(12)}
    key = mark_sheet(tied_problem, clusters).solution.answers
    assert key["result.converged"] == "yes"
    answers = {cell_id: value for cell_id, value in key.items() if not cell_id.startswith(("round3", "centroids3"))}
    assert grade(tied_problem, answers).score == 1


@pytest.mark.parametrize(
    ("fields", "cell_id"),
    [({"kind": "agglomerative", "linkage": "single"}, "merges.1.members"), ({"kind": "mst", "k": 1}, "tree.1.edge")],
)
def test_a_tied_option_beyond_the_listed_ones_is_correct(fields, cell_id):
    tied_problem = read_problem(fields | {"points": {f"P{index}": [0] for index in range(40)} | {"Q": [9]}})
    assert grade(tied_problem, {cell_id: "P0 P39"}).cells[cell_id].credited
    assert not grade(tied_problem, {cell_id: "P0 Q"}).cells[cell_id].credited


def test_a_sheet_with_too_many_steps_is_rejected():
    with pytest.raises(InputError, match="steps, but the limit is 1300"):
        build_problem("bisecting", points=GRID_POINTS, k=20, rounds=10, trials=["x", "y", "first"])


def test_a_spanning_tree_whose_rounded_lengths_allow_too_many_cuts_is_rejected():
    points = {f"P{index}": [index + index**2 / 100] for index in range(11)}
    build_problem("mst", points=points, k=4, decimals=2)
    with pytest.raises(InputError, match="too many correct solutions"):
        build_problem("mst", points=points, k=4, decimals=0)


def build_mixed_tie_problem(tied_point_count):
    """Return a problem with distances such as 2.006 and 1.996, which tie if only the first is truncated."""
    points = {f"T{index}": [0.005, 2**index + 0.001] for index in range(tied_point_count)} | {"L": [-1, 0], "R": [1, 0]}
    return build_subset_sum_problem(0) | {"points": points, "metric": "manhattan", "ask": ["distances"]}


def test_ties_from_mixing_rounding_with_truncation_count_toward_the_limit():
    with pytest.raises(InputError, match="too many correct solutions"):
        read_problem(build_mixed_tie_problem(7))


def test_every_branch_of_ties_from_mixing_rounding_with_truncation_gets_full_marks(no_search_budget):
    data = build_mixed_tie_problem(6)
    tied_problem, with_clusters = read_problem(data), load_stored_problem(data | {"ask": ["distances", "clusters1"]})
    distances = {f"round1.T{index}.d{side}": str(2**index + 1) for index in range(6) for side in (1, 2)}
    for sides in product((1, 2), repeat=6):
        clusters = {f"round1.T{index}.cluster": str(side) for index, side in enumerate(sides)}
        key = mark_sheet(with_clusters, distances | clusters).solution.answers | distances
        answers = {cell_id: key[cell_id] for cell_id in build_layout(tied_problem).required_cells}
        assert grade(tied_problem, answers).score == 1
