import pytest

from exercises import InputError, generate_many, grade, solve
from exercises.marking.grading import mark_sheet
from exercises.presentation.feedback import render_comparisons
from exercises.simulation.invariants import check_settings
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

LOWER = {"A": [], "B": [1], "C": [4, 2], "D": [9, 7, 3]}
FULL = {"A": [0, 1, 4, 9], "B": [1, 0, 2, 7], "C": [4, 2, 0, 3], "D": [9, 7, 3, 0]}
single = build_problem("agglomerative", distances=FULL, cut={"clusters": 2})


def build_answers(*merges, cut=""):
    answers = {f"cut.{name}.cluster": label for name, label in zip("ABCD", cut, strict=False)}
    for s, (members, height, *row) in enumerate(merges, 1):
        answers |= {f"merges.{s}.members": members, f"merges.{s}.height": str(height)}
        answers |= {f"update{s}.{i}.distance": str(value) for i, value in enumerate(row, 1)}
    return answers


def test_single_linkage_by_hand_with_any_numbering():
    assert (
        get_incorrect_cells(
            grade(single, build_answers(("ab", 1, 2, 7), ("{A, B, C}", 2, 3), ("a,b,c,d", 3), cut="7770"))
        )
        == {}
    )


@pytest.mark.parametrize("rows", [LOWER, {name: [*row, 0] for name, row in LOWER.items()}])
def test_a_lower_triangle_is_the_same_matrix(rows):
    assert get_correct_answers(
        build_problem("agglomerative", distances=rows, cut={"clusters": 2})
    ) == get_correct_answers(single)


def test_a_wrong_merge_is_followed_to_the_cut():
    answers = build_answers(("C D", 3, 4, 2), ("A B", 1, 2), ("A B C D", 2), cut="1122")
    marked = mark_sheet(single, answers)
    assert list_uncredited_cells(marked.result) == ["merges.1.members"]
    [(student_figure, key)] = render_comparisons(marked)
    assert student_figure.svg != key.svg


def test_an_update_may_go_back_to_the_points_after_an_error():
    instance = build_problem("agglomerative", distances=FULL, linkage="complete")
    for last in (19, 9):
        answers = build_answers(("A B", 1, 4, 19), ("C D", 3, last), ("A B C D", last))
        assert list_uncredited_cells(grade(instance, answers)) == ["update1.2.distance"]


def test_a_merge_of_clusters_that_do_not_exist_is_not_followed():
    result = grade(single, build_answers(("A B", 1, 2, 7), ("B D", 7, 2), ("A B C D", 3), cut="1112"))
    assert list_uncredited_cells(result) == ["merges.2.members", "merges.2.height", "update2.1.distance"]


def test_either_tied_merge_is_correct():
    instance = build_problem("agglomerative", points={"A": 0, "B": 1, "C": 2}, linkage="complete", cut={"clusters": 2})
    assert get_incorrect_cells(grade(instance, build_answers(("B C", 1, 2), ("A B C", 2), cut="122"))) == {}


@pytest.mark.parametrize(("height", "clusters"), [(0.5, [1, 2, 3, 4]), (2, [1, 1, 1, 2]), (9, [1, 1, 1, 1])])
def test_a_cut_by_height_takes_a_merge_at_that_height(height, clusters):
    answers = solve(build_problem("agglomerative", distances=FULL, cut={"height": height})).answers
    assert [answers[f"cut.{name}.cluster"] for name in "ABCD"] == clusters


def test_the_wrong_linkage_is_named():
    result = grade(single, build_answers(("A B", 1, 4, 9), ("C D", 3, 9), ("A B C D", 9), cut="1122"))
    assert get_mistake_ids(result) == {"wrong-linkage"}
    assert "complete" in str(result.cells["update1.1.distance"].message)
    assert all(cell.startswith("update") for cell in list_uncredited_cells(result))


def test_similarities_read_as_distances():
    instance = build_problem("agglomerative", similarities={"A": [], "B": [0.9], "C": [0.1, 0.7], "D": [0.6, 0.5, 0.3]})
    assert get_mistake_ids(
        grade(instance, build_answers(("A C", 0.1, 0.7, 0.3), ("A C D", 0.3, 0.5), ("A B C D", 0.5)))
    ) == {"wrong-direction"}


def test_ward_on_the_other_scale():
    fields = {"points": {"A": 0, "B": 1, "C": 5, "D": 12}, "linkage": "ward"}
    scipys = get_correct_answers(build_problem("agglomerative", ward_height="scipy", **fields))
    assert get_mistake_ids(grade(build_problem("agglomerative", **fields), scipys)) == {"ward-scale"}


def test_ward_from_a_rounded_centroid_is_correct():
    instance = build_problem("agglomerative", points={"A": 0, "B": 1, "C": 4, "D": 40}, linkage="ward")
    rise = f"{3 / 4 * (40 - 1.67) ** 2:.2f}"
    assert (
        get_incorrect_cells(
            grade(instance, get_correct_answers(instance) | {"update2.1.distance": rise, "merges.3.height": rise})
        )
        == {}
    )


def test_with_all_points_equal_any_tree_is_correct():
    instance = build_problem("agglomerative", points=dict.fromkeys("ABCD", 3), linkage="average", cut={"clusters": 2})
    assert (
        get_incorrect_cells(grade(instance, build_answers(("B D", 0, 0, 0), ("A C", 0, 0), ("A B C D", 0), cut="1212")))
        == {}
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"distances": FULL | {"D": [9, 7, 4, 0]}}, "distances.C: the matrix is not symmetric"),
        ({"distances": LOWER | {"D": [9, 7]}}, "distances.D: the row's length is 2"),
        ({"distances": LOWER | {"B": [-1]}}, "cannot be negative"),
        ({"distances": FULL | {"D": [9, 7, 3, 1]}}, "to itself must be 0"),
        ({"points": {"A": 1, "B": 2}, "linkage": "ward", "metric": "manhattan"}, "needs Euclidean"),
        ({"similarities": LOWER, "linkage": "centroid"}, "needs Euclidean"),
        ({"points": {"A": 1}}, "at least two points"),
        ({"points": {"A": 1, "B": 2}, "distances": FULL}, "exactly one of"),
        ({"distances": FULL, "cut": {"clusters": 5}}, "cut.clusters: must be from 1"),
        ({"distances": FULL, "cut": {"hieght": 5}}, "cut: unknown field 'hieght'; did you mean 'height'"),
    ],
)
def test_bad_data_is_rejected_with_the_cause(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("agglomerative", **fields)


def test_each_student_can_have_part_of_an_instructors_matrix():
    for instance in generate_many("agglomerative", 1, 3, {"distances": LOWER, "n": 3}):
        index = ["ABCD".index(name) for name in instance.names]
        assert instance.matrix.tolist() == [[FULL[name][column] for column in index] for name in instance.names]


@pytest.mark.parametrize(
    "settings",
    [
        {"linkage": "complete", "given": "similarities"},
        {"linkage": "weighted", "cut": {"height": 25}},
        {"linkage": "centroid"},
        {"linkage": "ward"},
        {"linkage": "average", "given": "points", "ties": True},
    ],
    ids=str,
)
def test_simulated_students_with_other_settings(settings):
    findings = check_settings("agglomerative", "standard", settings, 20, 1)
    assert [finding for finding in findings if not finding.passed] == []
