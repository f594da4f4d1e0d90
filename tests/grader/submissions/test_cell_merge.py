"""The merge rule against a model that records which edit replaced which."""

from random import Random

import pytest

from grader.submissions.cell_merge import merge_cells

CELL = "table.row.column"


@pytest.mark.parametrize("seed", range(50))
def test_any_order_of_delivery_keeps_exactly_the_texts_that_nobody_typed_over(seed):
    random = Random(seed)
    screens = dict.fromkeys("abc", ("", {}))
    edits, replaced_texts, stored = [], set(), {}
    for number in range(1, 30):
        page_id = random.choice("abc")
        text, version = screens[page_id]
        if random.random() < 0.6:
            replaced_texts.add(text)
            screens[page_id] = (f"text {number}", version | {page_id: number})
            edits.append(screens[page_id])
        elif edits:
            stored = merge_cells(stored, {CELL: [random.choice(edits)]})
            current = [value for value in stored[CELL] if value[1].get(page_id, 0) >= version.get(page_id, 0)]
            screens[page_id] = next(iter(current), screens[page_id])
    for edit in random.sample(edits * 2, 2 * len(edits)):
        stored = merge_cells(stored, {CELL: [edit]})
    assert sorted(text for text, _ in stored[CELL]) == sorted({text for text, _ in edits} - replaced_texts)


def test_equal_texts_from_two_pages_do_not_conflict():
    assert merge_cells({CELL: [("1", {"a": 1})]}, {CELL: [("1", {"b": 2})]}) == {CELL: [("1", {"a": 1, "b": 2})]}


def test_an_edit_of_a_conflicting_value_keeps_its_index():
    stored = {CELL: [("1", {"a": 1}), ("2", {"b": 1})]}
    assert [text for text, _ in merge_cells(stored, {CELL: [("11", {"a": 2})]})[CELL]] == ["11", "2"]
    assert [text for text, _ in merge_cells(stored, {CELL: [("22", {"b": 2})]})[CELL]] == ["1", "22"]
