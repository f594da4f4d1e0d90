"""The text alternatives of figures, and their independence from colour."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from exercises.catalogue import all_kinds, solve
from exercises.figures.canvas import extract_non_ascii_text
from exercises.figures.dendrogram import render_dendrogram
from exercises.figures.scatter import disable_plots, render_points
from exercises.generation import generate

SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("kind", all_kinds(), ids=lambda kind: kind.name)
def test_every_figure_says_in_words_what_it_shows(kind):
    for seed in range(3):
        problem = generate(kind.name, seed)
        solution = solve(problem)
        figures = [kind.statement(problem).figure, *map(solution.render_figure, solution.sheet.figures)]
        figures += [section.figure() for section in solution.sheet.sections if section.figure]
        for figure in filter(None, figures):
            facts = ElementTree.fromstring(figure.svg).findtext(f"{SVG}desc")
            assert re.search(r"\d", facts), figure.caption
            assert figure.alt_text == f"{figure.caption} {facts}"


def test_a_plot_tells_what_is_drawn_and_no_more():
    points, names = np.array([[1, 2], [3.5, 4], [0, -1]]), ["A", "<B>", "C"]
    assert render_points(points, names).alt_text == "The points. Points: A (1, 2), <B> (3.5, 4), C (0, -1)."
    clustered = render_points(points, names, [1, 0, 1]).alt_text
    assert clustered.endswith("Cluster 1: <B> (3.5, 4). Cluster 2: A (1, 2), C (0, -1).")
    tree = render_dendrogram(names, [(0, 2), (0, 1, 2)], [1.5, 4]).alt_text
    assert tree.endswith("{A} and {C} join at 1.5. {A, C} and {<B>} join at 4.")


def test_ten_clusters_differ_without_their_colours():
    marks = set()
    for cluster in range(10):
        mark = ElementTree.fromstring(render_points(np.zeros((1, 2)), ["A"], [cluster]).svg).find(f"{SVG}g")[-1]
        marks.add((mark.get("d"), mark.get("fill") == mark.get("stroke")))
    assert len(marks) == 10


def test_crowded_points_keep_their_names():
    crowd = np.array([[x / 2, y / 2] for x in range(3) for y in range(3)] + [[-5, -5], [6, 6]])
    names = [f"P{index}" for index in range(len(crowd))]
    labels = {text.text for text in ElementTree.fromstring(render_points(crowd, names).svg).iter(f"{SVG}text")}
    assert len(set(names) - labels) <= 1  # the middle one is hemmed in


def test_plots_can_be_skipped_for_a_while():
    with disable_plots():
        assert render_points(np.zeros((1, 2)), ["A"]) is None
    assert render_points(np.zeros((1, 2)), ["A"])


def test_words_outside_ascii_can_be_lifted_out():
    svg, overlays = extract_non_ascii_text(render_points(np.array([[1, 1], [5, 5]]), ["น้ำ&", "B"]))
    assert [lifted[-1] for lifted in overlays] == ["น้ำ&"]
    assert [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text") if not text.text[0].isdigit()] == ["B"]
