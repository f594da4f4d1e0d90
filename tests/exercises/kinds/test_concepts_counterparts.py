"""The second members of the bank's pairs, checked against SciPy and scikit-learn where they compute."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN, KMeans, kmeans_plusplus
from sklearn.metrics import pair_confusion_matrix, rand_score

from tests.exercises.kinds.test_concepts_bank import (
    SAMPLE_QUESTIONS,
    find_questions,
    get_correct_options,
    parse_numbers,
    to_column,
)

POINTS = np.random.default_rng(0).random((50, 2))


def parse_points(text):
    return np.reshape(parse_numbers(text), (-1, 2))


def get_fixed_question(text):
    [question] = [question for question in SAMPLE_QUESTIONS if text in str(question.text)]
    return question


def compute_linkage_distance(text, option, reduce):
    clusters = {name: to_column(parse_numbers(members)) for name, members in re.findall(r"(\w) = \{(.*?)\}", str(text))}
    return reduce(cdist(*(clusters[name] for name in option.split(", "))))


def compute_core_radius(text, option):
    *positions, min_pts, _ = parse_numbers(text)
    models = ((eps, DBSCAN(eps, min_samples=int(min_pts)).fit(to_column(positions))) for eps in range(1, 31))
    return next(eps for eps, model in models if positions.index(float(option)) in model.core_sample_indices_)


@pytest.mark.parametrize(
    ("text", "select_extreme", "compute_value"),
    [
        (
            "by Manhattan distance",
            min,
            lambda text, option: cdist(parse_points(text), parse_points(option), "cityblock").item(),
        ),
        (
            "which is its medoid",
            min,
            lambda text, option: cdist(parse_points(text), parse_points(option), "cityblock").sum(),
        ),
        (
            "adds most to the SSE",
            max,
            lambda text, option: cdist(parse_points(text), parse_points(option), "sqeuclidean").min(),
        ),
        (
            "Farthest-first",
            max,
            lambda text, option: cdist(to_column(parse_numbers(text)[:2]), [parse_numbers(option)]).min(),
        ),
        ("(MIN) merge next", min, lambda text, option: compute_linkage_distance(text, option, np.min)),
        ("(MAX) merge next", min, lambda text, option: compute_linkage_distance(text, option, np.max)),
        ("average merge next", min, lambda text, option: compute_linkage_distance(text, option, np.mean)),
        ("core point first", min, compute_core_radius),
    ],
)
def test_correct_option_has_the_unique_extreme_value(text, select_extreme, compute_value):
    for question in find_questions(text):
        values = {option.text: compute_value(question.text, option.text) for option in question.options}
        extreme = select_extreme(values.values())
        assert get_correct_options(question) == {option for option, value in values.items() if value == extreme}
        assert [parse_numbers(option.reason) for option in question.options] == [[value] for value in values.values()]


def test_seeding_probability_matches_scikit_learn():
    question = find_questions("k-means++ has picked")[0]
    points = to_column([0.0, *parse_numbers(question.text)[:3]])
    seed_indices = [kmeans_plusplus(points, 2, random_state=seed, n_local_trials=1)[1] for seed in range(2000)]
    is_farthest = [second == 3 for first, second in seed_indices if first == 0]
    assert np.mean(is_farthest) == pytest.approx(question.answer, abs=0.06)


def test_extreme_dbscan_settings():
    max_eps, min_eps = pdist(POINTS).max() * 2, pdist(POINTS).min() / 2
    outcomes = {0: "Only noise", 1: "One cluster of 50 points", 50: "50 clusters of one point"}
    for option in get_fixed_question("50 different points").options:
        eps = max_eps if "above" in str(option.text) else min_eps
        labels = DBSCAN(eps, min_samples=int(parse_numbers(option.text)[0])).fit_predict(POINTS)
        assert str(option.match) == outcomes[labels.max() + 1]


def test_linkage_update_rules():
    # The first three points merge as A = {0, 1} and B = {3}, and C = {20}.
    points = to_column([0, 1, 3, 20])
    heights = [hierarchy.linkage(points, method)[-1, 2] for method in ("single", "complete", "average", "weighted")]
    assert heights == pytest.approx([min(19, 17), max(20, 17), (2 * 19.5 + 17) / 3, (19.5 + 17) / 2])
    matches = [str(option.match).split()[0] for option in get_fixed_question("Clusters A and B merge").options]
    assert matches == ["Single", "Complete", "Group", "Weighted"]


def test_merge_cost_statements():
    def compute_costs(points):
        return hierarchy.linkage(points, "ward")[:, 2] ** 2 / 2

    def compute_cost(first, second):
        return sum(
            sign * np.var(group) * len(group) for sign, group in ((1, first + second), (-1, first), (-1, second))
        )

    expected = [
        np.isclose(compute_cost([0], [6]), 6**2 / 2),
        compute_cost([0, 0], [6, 6]) > compute_cost([0], [6]),
        np.isclose(compute_costs(POINTS).sum(), KMeans(1).fit(POINTS).inertia_),
        np.isclose(compute_cost([0, 6], [2, 4]), 0),
        compute_cost([0, 6], [1, 7]) < 0,
        np.allclose(compute_costs(2 * POINTS), 2 * compute_costs(POINTS)),
    ]
    assert [bool(option.right) for option in get_fixed_question("The cost of a merge").options] == expected


def test_pair_counting_statements():
    def compute_jaccard(first, second):
        counts = pair_confusion_matrix(first, second)
        return counts[1, 1] / (counts.sum() - counts[0, 0])

    labelings = np.random.default_rng(0).integers(3, size=(12, 8))
    expected = [
        all(rand_score(labels, labels) == 1 for labels in labelings),
        compute_jaccard([0, 0, 1], [0, 0, 0]) == compute_jaccard([0, 0, 1, 2], [0, 0, 0, 1]),
        all(rand_score(*pair) == rand_score(*pair[::-1]) for pair in combinations(labelings, 2)),
        all(compute_jaccard(*pair) <= rand_score(*pair) for pair in combinations(labelings, 2)),
    ]
    assert [bool(option.right) for option in get_fixed_question("by counting pairs").options[:4]] == expected


def test_rectangle_statements():
    side, other_side = (np.array([(x, y) for x in range(101)]) for y in (0, 3))
    within, across = cdist(side, side), cdist(side, other_side)
    centroid_distances = cdist(side, [side.mean(axis=0), other_side.mean(axis=0)])
    expected = [
        (np.sort(within)[:, 1] < across.min(axis=1)).all(),
        (centroid_distances.argmin(axis=1) == 0).all(),
        (within.max(axis=1) < across.min(axis=1)).all(),
        np.linalg.matrix_rank(np.cov(side.T)) == 2,
        (side.mean(axis=0) == other_side.mean(axis=0)).all(),
        within[0].max() > across[0].max(),
    ]
    assert [bool(option.right) for option in get_fixed_question("long sides of a rectangle").options] == expected


def test_split_count():
    splits = {
        frozenset({labels, tuple(1 - label for label in labels)})
        for labels in product((0, 1), repeat=5)
        if 0 < sum(labels) < 5
    }
    assert len(splits) == 2 ** (5 - 1) - 1
    assert get_correct_options(get_fixed_question("In how many ways")) == {"2^(N − 1) − 1"}
