"""Seeded property tests of reading and marking, over every kind."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exercises import grade
from exercises.catalogue import list_kind_names
from exercises.formats import Cluster, FreeCluster, Number, PointSet
from exercises.limits import MAX_CELL_LENGTH
from exercises.simulation.students import StudentProfile, simulate_answers
from tests.support.helpers import build_problem, get_correct_answers, list_uncredited_cells
from tests.support.properties import PRESETS, check_marking, check_parsing, generate_sample

every_kind = pytest.mark.parametrize("kind", list_kind_names())
seeded = settings(max_examples=10, derandomize=True, database=None, deadline=None)

TEXT = st.one_of(
    st.text(max_size=6),
    st.lists(st.sampled_from([*"0123 .,/√()-=½๓{}ab", "A1", "A2", "noise", "yes", "e9"]), max_size=6).map("".join),
    st.floats().map(str),
    st.integers(-2, 12).map(str),
)
THAI = str.maketrans("0123456789-", "๐๑๒๓๔๕๖๗๘๙−")
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def rewrite_text(cell, text, random):
    variants = [f" {text}\u00a0", text.upper(), text.translate(FULL_WIDTH), text.translate(THAI), f"\u200b{text}"]
    if isinstance(cell.format, Number):
        variants += [f"x = {text}", f"≈{text}", f"{text}/1", f"{float(text):.17e}"]
    elif isinstance(cell.format, Cluster | FreeCluster):
        variants += [f"cluster {text}", f"{text}.0"]
    elif isinstance(cell.format, PointSet) and text != "{}":
        variants.append("{" + " ; ".join(reversed(text.split(", "))) + "}")
    return random.choice(variants)


@every_kind
@seeded
@given(preset=st.sampled_from(PRESETS), texts=st.lists(TEXT, min_size=1, max_size=6), seed=st.integers())
def test_any_text_is_read_and_marked_consistently(kind, preset, texts, seed):
    sampled_problem, sheet, key = generate_sample(kind, preset)
    random = Random(seed)
    changed = {cell_id: random.choice(texts) for cell_id in random.sample(list(key), random.randint(1, len(key)))}
    for step in sheet.steps:
        for cell in step.cells[:3] if step.is_required else ():
            for text in (*texts, key[cell.id]):
                check_parsing(cell, text)
    check_marking(sampled_problem, sheet, key | changed)


@every_kind
@seeded
@given(preset=st.sampled_from(PRESETS), junk_cells=st.integers(0, 3), seed=st.integers())
def test_other_spellings_get_the_same_marks(kind, preset, junk_cells, seed):
    sampled_problem, sheet, _ = generate_sample(kind, preset)
    random = Random(seed)
    answers = simulate_answers(
        sampled_problem, StudentProfile(varies_methods=True, random_cell_count=junk_cells), random
    )
    cells = {cell.id: cell for step in sheet.steps for cell in step.cells}
    other = {cell_id: rewrite_text(cells[cell_id], text, random) for cell_id, text in answers.items()}
    assert grade(sampled_problem, other) == check_marking(sampled_problem, sheet, answers)


def test_a_cell_is_read_up_to_its_limit():
    lone_point = build_problem("kmeans", points={"P": [1]}, centroids=[[0]], rounds=1)
    marks = [grade(lone_point, {"centroids1.c1.x": "1".zfill(MAX_CELL_LENGTH + more)}) for more in (0, 1)]
    assert [result.cells["centroids1.c1.x"].reason for result in marks] == ["", "too-long"]


def test_a_tie_that_an_error_makes_is_followed_even_into_one_cluster():
    """B's distance to c1 is 4, not 0. That ties, so either cluster follows, and then so does the mean."""
    line = build_problem("kmeans", points={"A": [0], "B": [4], "C": [1]}, centroids=[[0], [4]], rounds=1)
    incorrect_answers = {"round1.B.d1": "0", "round1.B.cluster": "1", "centroids1.c1.x": "1.67"}
    assert list_uncredited_cells(grade(line, get_correct_answers(line) | incorrect_answers)) == ["round1.B.d1"]
