"""Drafts, as pages without a script and the autosave script edit them."""

import json

import pytest

from tests.support.pages import Page, get_page

FIRST, SECOND = "round1.A1.d1", "round1.A1.d2"


@pytest.fixture
def tabs(course_fixture):
    course_fixture.publish_assignment()
    return course_fixture.get_sheet_page(course_fixture.s1), course_fixture.get_sheet_page(course_fixture.s1)


def autosave_cells(course_fixture, page, cells):
    form = {"action": "autosave", "csrf_token": page.fields["csrf_token"], "cells": json.dumps(cells)}
    return course_fixture.create_client(course_fixture.s1).post(
        page.action, data=form, headers={"Accept": "application/json"}
    )


def read_stored_cell(course_fixture, cell_id=FIRST):
    return course_fixture.get_sheet_page(course_fixture.s1).cells[cell_id]


def test_a_saved_sheet_is_on_another_device_and_uses_no_attempt(course_fixture, tabs):
    course_fixture.post_form(course_fixture.s1, tabs[0], {FIRST: "3+", "action": "save"})
    assert (read_stored_cell(course_fixture), course_fixture.read_rows("submissions")) == ("3+", [])


def test_two_tabs_that_edit_different_cells_keep_both(course_fixture, tabs):
    course_fixture.post_form(course_fixture.s1, tabs[0], {FIRST: "1", "action": "save"})
    merged = course_fixture.post_form(course_fixture.s1, tabs[1], {SECOND: "2", "action": "save"})
    assert (merged.cells[FIRST], merged.cells[SECOND]) == ("1", "2")
    assert "another tab" not in merged.text


@pytest.mark.parametrize(("choice_index", "expected"), [(0, "first"), (1, "second")])
def test_two_tabs_that_edit_one_cell_show_both_values_and_keep_the_chosen_one(
    course_fixture, tabs, choice_index, expected
):
    course_fixture.post_form(course_fixture.s1, tabs[0], {FIRST: "first", "action": "save"})
    page = course_fixture.post_form(course_fixture.s1, tabs[1], {FIRST: "second", SECOND: "2", "action": "save"})
    assert "1 cell was also changed" in page.text
    assert "Round 1 · A1 · Distance to c1 first second" in page.text
    assert (read_stored_cell(course_fixture), read_stored_cell(course_fixture, SECOND)) == ("first", "2")

    page = course_fixture.post_form(course_fixture.s1, page, {"choice": page.choices[choice_index]})
    assert (page.cells[FIRST], page.choices) == (expected, [])


def test_a_page_whose_fields_were_reset_by_back_erases_nothing(course_fixture, tabs):
    course_fixture.post_form(course_fixture.s1, tabs[0], {FIRST: "1", "action": "save"})
    page = course_fixture.post_form(course_fixture.s1, tabs[0], {SECOND: "2", "action": "save"})
    assert (page.cells[FIRST], page.cells[SECOND], page.choices) == ("1", "2", [])
    assert course_fixture.post_form(course_fixture.s1, page, {FIRST: "", "action": "save"}).cells[FIRST] == ""


def test_autosaves_that_arrive_out_of_order_or_twice_leave_the_latest(course_fixture, tabs):
    for text, edit_number in (("1", 1), ("123", 3), ("12", 2), ("1", 1)):
        response = autosave_cells(course_fixture, tabs[0], {FIRST: [[text, {"phone": edit_number}]]})
    assert response.json["cells"] == {FIRST: [["123", {"phone": 3}]]}


def test_a_resent_edit_does_not_undo_a_later_one_from_another_device(course_fixture, tabs):
    edit = {FIRST: [["phone", {"phone": 1}]]}
    autosave_cells(course_fixture, tabs[0], edit)
    course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {FIRST: "laptop", "action": "save"}
    )
    assert autosave_cells(course_fixture, tabs[0], edit).json["conflicts_html"] == ""
    assert read_stored_cell(course_fixture) == "laptop"


@pytest.mark.parametrize("action", ["", "as-it-is"])
def test_a_stale_tab_cannot_submit_without_seeing_the_other_cells(course_fixture, tabs, action):
    key = course_fixture.get_correct_answers(course_fixture.s1)
    course_fixture.post_form(course_fixture.s1, tabs[0], {SECOND: key[SECOND], "action": "save"})
    page = course_fixture.post_form(course_fixture.s1, tabs[1], key | {SECOND: "", "action": action})
    assert "it has not been handed in" in page.text
    assert (page.status, page.cells, course_fixture.read_rows("submissions")) == (409, key, [])
    assert course_fixture.post_form(course_fixture.s1, page, {}).score == 1


def test_a_sheet_sent_back_for_repair_is_saved_and_can_be_posted_again(course_fixture, tabs):
    for _ in range(2):
        page = course_fixture.post_form(course_fixture.s1, tabs[0], {FIRST: "five"})
        assert (page.status, page.choices, read_stored_cell(course_fixture)) == (200, [], "five")


def test_reloading_after_a_hint_reports_no_conflict(course_fixture):
    course_fixture.publish_assignment('mode = "practice"')
    sheet = course_fixture.get_sheet_page(course_fixture.s1)
    course_fixture.post_form(course_fixture.s1, sheet, {FIRST: "1", "action": "hint-1"})
    autosave_cells(course_fixture, sheet, {SECOND: [["2", {"script": 1}]]})
    page = course_fixture.post_form(course_fixture.s1, sheet, {FIRST: "1", "action": "hint-1"})
    assert (page.status, page.cells[SECOND]) == (200, "2")
    assert "another tab" not in page.text


def test_a_new_practice_problem_saves_the_one_that_is_left(course_fixture):
    course_fixture.publish_assignment('mode = "practice"')
    sheet, client = course_fixture.get_sheet_page(course_fixture.s1), course_fixture.create_client(course_fixture.s1)
    client.post(sheet.action + "/another", data=sheet.fields | {FIRST: "7"})
    assert get_page(client, sheet.action).cells[FIRST] == "7"


def test_without_a_script_opening_another_exercise_saves_the_sheet(course_fixture):
    course_fixture.publish_assignment(exercises='[[exercise]]\nkind = "kmeans"\n[[exercise]]\nkind = "dbscan"\n')
    sheet = course_fixture.get_sheet_page(course_fixture.s1)
    assert f'formaction="{sheet.action}?exercise=2"' in sheet.html
    form = sheet.fields | {FIRST: "7", "action": "save"}
    page = Page(
        course_fixture.create_client(course_fixture.s1).post(
            sheet.action + "?exercise=2", data=form, follow_redirects=True
        )
    )
    assert (page.action, read_stored_cell(course_fixture)) == (
        course_fixture.get_sheet_page(course_fixture.s1, number=2).action,
        "7",
    )


@pytest.mark.parametrize(
    "cells",
    [[], {FIRST: []}, {FIRST: [["1"]]}, {FIRST: [[1, {}]]}, {FIRST: [["1", {"a": 0}]]}, {"no.cell": [["1", {"a": 1}]]}],
)
def test_malformed_cells_are_rejected_and_change_nothing(course_fixture, tabs, cells):
    assert (autosave_cells(course_fixture, tabs[0], cells).status_code, course_fixture.read_rows("drafts")) == (422, [])


def test_a_draft_cannot_grow_past_its_limit(course_fixture, tabs, monkeypatch):
    monkeypatch.setattr("grader.submissions.drafts.MAX_DRAFT_BYTES", 1000)
    responses = [autosave_cells(course_fixture, tabs[0], {FIRST: [[writer * 600, {writer: 1}]]}) for writer in "ab"]
    assert [response.status_code for response in responses] == [200, 422]
    assert "at most 1000 bytes" in responses[1].json["detail"]
