"""A homework slip, and the forfeit that follows it, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import PHONE, assert_accessible

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def test_error_links_to_its_table_and_forfeit_submits_the_last_edit(axe_page, local_site, course_fixture):
    page = axe_page
    page.set_viewport_size(PHONE)
    course_fixture.publish_assignment("due = 2027-03-05\nattempts = 3")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    first_id, second_id, *_ = (cell_id for cell_id in key if cell_id.startswith("centroids1."))
    score = course_fixture.submit_answers(course_fixture.s1, key | {first_id: "77", second_id: "77"}).score
    local_site.sign_in(page)
    page.goto(local_site.get_exercise_url())
    page.get_by_role("link", name="Round 1 · Centroids").click()
    expect(page.locator("#first-wrong-table")).to_be_focused()
    expect(page.locator("#first-wrong-table")).to_be_in_viewport()
    assert_accessible(page)
    page.locator(f'[name="{first_id}"]').fill(key[first_id])
    page.get_by_role("link", name="Give up and see the solution").click()
    expect(page.get_by_role("heading", name="Give up your remaining attempts?")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Give up and see the solution").click()
    expect(page.locator("#result")).to_contain_text("It should be")
    assert_accessible(page)
    assert course_fixture.get_score(course_fixture.s1) > score
