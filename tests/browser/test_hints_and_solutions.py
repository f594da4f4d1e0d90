"""Confirming a hint's cost and a solution in a browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import PHONE, assert_accessible

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def test_hint_and_solution_state_their_cost_first(axe_page, local_site, course_fixture):
    page = axe_page
    page.set_viewport_size(PHONE)
    course_fixture.publish_assignment('mode = "practice"', '[[exercise]]\nkind = "dbscan"\npreset = "easy"')
    local_site.sign_in(page)
    page.goto(local_site.get_exercise_url())
    page.click('[value="hint-1"]')
    expect(page.locator(".aid")).to_contain_text("that cell earns no marks in this problem")
    assert_accessible(page)
    page.get_by_role("button", name="Show the hint").click()
    expect(page.locator(".aid")).to_contain_text("Hint for")
    for cell_id, text in course_fixture.get_correct_answers(course_fixture.s1).items():
        page.locator(f'[name="{cell_id}"]').fill(text)
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator("#result")).to_contain_text("A hint gave this answer")
    assert_accessible(page)
    page.get_by_role("link", name="See the worked solution").click()
    expect(page.get_by_role("heading", name="Show the worked solution?")).to_be_visible()
    assert_accessible(page)
    assert course_fixture.issue_problem(course_fixture.s1).revealed_at is None
    page.get_by_role("button", name="Show the solution").click()
    expect(page.get_by_role("button", name="Reveal a step at a time")).to_be_visible()
