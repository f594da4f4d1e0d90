"""The built-in questions. SciPy and scikit-learn solve the randomized ones from their visible content."""

import re
from functools import cache
from itertools import combinations, product
from random import Random
from statistics import mean
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import DBSCAN, KMeans

from exercises.kinds.concepts.bank import BANK, list_templates
from exercises.kinds.concepts.question_builders import RandomTemplate
from exercises.kinds.concepts.walk import compute_partial_credit

TEMPLATES = [template for topic in BANK for template in list_templates(topic)]
SAMPLE_QUESTIONS = [
    template.sample(Random(0)) if isinstance(template, RandomTemplate) else template for template in TEMPLATES
]


@cache
def sample_random_questions():
    return [item.sample(Random(seed)) for item in TEMPLATES if isinstance(item, RandomTemplate) for seed in range(20)]


def find_questions(phrase):
    matches = [question for question in sample_random_questions() if phrase in str(question.text)]
    assert matches
    return matches


def parse_numbers(text):
    return [float(number) for number in re.findall(r"(?<![a-z])\d+(?:\.\d+)?", str(text))]


def parse_leaves(text):
    return frozenset(re.findall(r"\b[P-U]\b", str(text)))


def get_correct_options(question):
    return {str(option.text) for option in question.options if option.right}


def sort_options(question):
    return [str(option.text) for option in sorted(question.options, key=lambda option: option.place)]


def to_column(values):
    return np.array(values)[:, None]


def group_by_label(labels, names=None):
    names = range(len(labels)) if names is None else names
    return {frozenset(name for name, item in zip(names, labels, strict=True) if item == label) for label in labels}


def compute_sse(values):
    return sum((value - mean(values)) ** 2 for value in values)


def test_the_bank_has_sixty_templates_and_each_is_what_it_says():
    assert len(TEMPLATES) >= 60
    assert [question.type for question in SAMPLE_QUESTIONS] == [template.type for template in TEMPLATES]
    for question in SAMPLE_QUESTIONS:
        assert not question.picture or ElementTree.fromstring(question.picture.render_figure().svg).tag.endswith("svg")


@pytest.mark.parametrize("rank", range(4))
def test_choosing_by_length_does_little_better_than_chance(rank):
    def compute_hit_rate(question):
        length = sorted(len(str(option.text)) for option in question.options)[rank]
        return mean(bool(option.right) for option in question.options if len(str(option.text)) == length)

    assert mean(compute_hit_rate(question) for question in SAMPLE_QUESTIONS if question.type == "single") < 1 / 3


def test_guessed_ticks_earn_about_nothing():
    keys = [
        [index for index, item in enumerate(q.options) if item.right] for q in SAMPLE_QUESTIONS if q.type == "multiple"
    ]
    assert {len(question.options) for question in SAMPLE_QUESTIONS if question.type == "multiple"} == {6}

    def compute_mean_credit(guesses):
        return mean(
            1 if list(ticks) == key else compute_partial_credit(ticks, key) for ticks in guesses for key in keys
        )

    by_count = [list(combinations(range(6), count)) for count in range(7)]
    assert compute_mean_credit(by_count[6]) == 0
    assert compute_mean_credit([ticks for guesses in by_count for ticks in guesses]) < 0.045
    assert max(map(compute_mean_credit, by_count)) < 0.09


def run_method(method, points, displayed):
    if "k-means" in method:  # a result of k-means is one that it does not move from
        start = [points[displayed == label].mean(axis=0) for label in (1, 2)]
        return KMeans(2, init=start, n_init=1).fit_predict(points)
    if "DBSCAN" in method:
        eps, min_pts = parse_numbers(method)
        return DBSCAN(eps, min_samples=int(min_pts)).fit_predict(points)
    if "spanning tree" in method:
        tree = minimum_spanning_tree(cdist(points, points)).toarray()
        return connected_components(np.where(tree == tree.max(), 0, tree), directed=False)[1]
    return hierarchy.fcluster(hierarchy.linkage(points, re.match(r"\w+", method)[0].lower()), 2, "maxclust")


def test_only_the_correct_method_gives_the_picture():
    for question in find_questions("Just one of these methods"):
        points, displayed = np.array(question.picture.scatter.points), np.array(question.picture.scatter.clusters)
        assert points.tolist() == sorted(points.tolist(), key=lambda point: point[::-1])
        for option in question.options:
            assert (
                group_by_label(run_method(str(option.text), points, displayed)) == group_by_label(displayed)
            ) == bool(option.right)


def test_k_means_takes_part_of_the_wide_group():
    for question in find_questions("part of the wide group"):
        points, displayed = np.array(question.picture.scatter.points), np.array(question.picture.scatter.clusters)
        assert group_by_label(run_method("k-means", points, displayed)) == group_by_label(displayed)
        small = min(group_by_label(run_method("Single", points, displayed)), key=len)
        assert any(small < cluster for cluster in group_by_label(displayed))


def get_cophenetic_distances(question):
    """Return the leaf names, and the height at which each pair first merges."""
    tree = question.picture.dendrogram
    merges = list(zip(tree.merges, tree.heights, strict=True))
    meeting = [min(high for merge, high in merges if {*pair} <= {*merge}) for pair in combinations(tree.names, 2)]
    return tree.names, meeting


def test_cuts_and_heights_match_the_dendrogram():
    for question in find_questions("does a cut at height"):
        tree = hierarchy.linkage(get_cophenetic_distances(question)[1])
        assert question.answer == hierarchy.fcluster(tree, parse_numbers(question.text)[0], "distance").max()
    for question in find_questions("first belong to the same cluster"):
        names, meeting = get_cophenetic_distances(question)
        assert question.answer == squareform(meeting)[tuple(map(names.index, parse_leaves(question.text)))]
    for question in find_questions("cut to leave three"):
        names, meeting = get_cophenetic_distances(question)
        cut = group_by_label(hierarchy.fcluster(hierarchy.linkage(meeting), 3, "maxclust"), names)
        for option in question.options:
            assert (set(map(parse_leaves, option.text.split("}, "))) == cut) == bool(option.right)


def test_sets_and_nestings_match_the_dendrogram():
    def list_merges(question):
        return list(map(frozenset, question.picture.dendrogram.merges))

    def parse_nested(text):
        opened = []
        for index, character in enumerate(text):
            if character == "{":
                opened.append(index)
            elif character == "}":
                yield parse_leaves(text[opened.pop() : index])

    for question in find_questions("clusters at some level"):
        assert all((parse_leaves(item.text) in list_merges(question)) == bool(item.right) for item in question.options)
    for question in find_questions("Which nesting"):
        assert all(
            ({*parse_nested(item.text)} == {*list_merges(question)}) == bool(item.right) for item in question.options
        )
    for question in find_questions("form these clusters"):
        assert list(map(parse_leaves, sort_options(question))) == list_merges(question)[:-1]


def classify_points(question):
    *points, eps, min_pts = parse_numbers(question.text)
    model = DBSCAN(eps, min_samples=int(min_pts)).fit(to_column(points))
    return {
        point: "Core" if index in model.core_sample_indices_ else "Noise" if model.labels_[index] < 0 else "Border"
        for index, point in enumerate(points)
    }


def test_dbscan_on_a_line():
    for question in find_questions("What type is each of these"):
        assert all(str(item.match) == classify_points(question)[float(item.text)] for item in question.options)
    for question in find_questions("How many points are noise"):
        assert question.answer == list(classify_points(question).values()).count("Noise")


def test_linkages_on_a_line():
    for question in find_questions("does each linkage give"):
        points = parse_numbers(question.text)
        across = cdist(to_column(points[:2]), to_column(points[2:]))
        expected = [
            across.min(),
            across.max(),
            across.mean(),
            compute_sse(points) - compute_sse(points[:2]) - compute_sse(points[2:]),
        ]
        assert [float(option.match) for option in question.options] == pytest.approx(expected)


def test_types_of_cluster_on_a_line():
    for question in find_questions("With means as their centres"):
        points = parse_numbers(question.text)
        sides = [
            (p, cluster, other)
            for cluster, other in ((points[:3], points[3:]), (points[3:], points[:3]))
            for p in cluster
        ]
        separated = all(abs(p - a) < abs(p - b) for p, cluster, other in sides for a, b in product(cluster, other))
        centred = all(abs(p - mean(cluster)) < abs(p - mean(other)) for p, cluster, other in sides)
        (answer,) = get_correct_options(question)
        assert answer.startswith("Both" if separated and centred else "Centre-based" if centred else "Neither")


def compute_updated_centroid(*values):
    *points, low, high = values
    return mean(point for point in points if abs(point - high) < abs(point - low))


def compute_converged_sse(*values):
    coordinates = np.reshape(values, (6, 2))
    return KMeans(2, init=coordinates[4:], n_init=1).fit(coordinates[:4]).inertia_


def compute_distinct_seed_probability(k, *_):
    return mean(len(set(picks)) == k for picks in product(range(int(k)), repeat=int(k)))


@pytest.mark.parametrize(
    ("phrase", "work"),
    [
        ("inter-cluster distances", lambda a, b, c, d: mean([c - a, c - b, d - a, d - b])),
        ("Where is c2", compute_updated_centroid),
        ("SSE when it settles", compute_converged_sse),
        ("every cluster gets one", compute_distinct_seed_probability),
        ("does it compute in all", lambda rounds, n, k: rounds * n * k),
        ("times longer", lambda n, k, d: n * k * d),
        ("An outlier at", lambda size, centroid, outlier: mean([centroid] * int(size) + [outlier])),
        ("moves to another cluster", lambda size, centroid, point: (size * centroid - point) / (size - 1)),
        ("trial bisections", lambda k, trials, _: (k - 1) * trials),
        ("Under single link", max),
        ("Under complete link", min),
        ("how many MB", lambda before, factor: before * factor**2),
        ("how many seconds", lambda before, factor: before * factor**3),
        ("stored once", lambda n: len(list(combinations(range(int(n)), 2)))),
        ("edges that remain", lambda *values: sum(sorted(values[:6])[: 7 - int(values[6])])),
        ("What is its BSS", lambda within, between, after: within + between - after),
        ("What is its silhouette", lambda a, *others: (min(others) - a) / max(a, min(others))),
    ],
)
def test_a_numeric_answer_follows_from_the_numbers_in_its_question(phrase, work):
    for question in find_questions(phrase):
        assert question.answer == pytest.approx(work(*parse_numbers(question.text)))


@pytest.mark.parametrize(
    ("phrase", "size"),
    [
        ("by SSE, the largest first", compute_sse),
        ("the purest first", lambda counts: max(counts) / sum(counts)),
        ("cut these edges", lambda ends: ends[1] - ends[0]),
    ],
)
def test_an_order_follows_from_its_items_with_no_tie(phrase, size):
    for question in find_questions(phrase):
        assert (np.diff([size(parse_numbers(item)) for item in sort_options(question)]) < 0).all()


def test_the_closest_option_is_the_correct_one():
    for question in find_questions("Which of these centroids"):
        distances = {
            item.text: cdist([parse_numbers(question.text)], [parse_numbers(item.text)]).item()
            for item in question.options
        }
        assert get_correct_options(question) == {
            text for text in distances if distances[text] == min(distances.values())
        }
    for phrase, best in (("cosine similarities", max), ("cosine distances", min)):
        for question in find_questions(phrase):
            values = dict(re.findall(r"(\w–\w): (0\.\d+)", str(question.text)))
            assert get_correct_options(question) == {best(values, key=values.get)}


def test_plots_are_read_correctly():
    def find_bend(question):
        return int(np.abs(np.diff(question.picture.curve.values, 2)).argmax()) + 1

    for question in find_questions("elbow suggest"):
        assert get_correct_options(question) == {str(find_bend(question) + 1)}
    for question in find_questions("Which Eps"):
        assert get_correct_options(question) == {f"{question.picture.curve.values[find_bend(question)]:g}"}
    for question in find_questions("Which cluster holds points"):
        clusters = question.picture.silhouettes.clusters
        assert get_correct_options(question) == {
            f"c{index}" for index, values in enumerate(clusters, 1) if min(values) < 0
        }
