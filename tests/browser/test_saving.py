"""Nothing typed is lost: not to a reload, Back, a dropped connection, an ended session or a second device."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import open_monitored_page
from tests.support.course_fixture import KMEANS

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

FIRST_ID, SECOND_ID = "round1.A1.d1", "round1.A1.d2"
FIRST, SECOND = f'[name="{FIRST_ID}"]', f'[name="{SECOND_ID}"]'
EXAM = 'mode = "exam"\ncloses = 2027-03-01T15:00:00\nminutes = 60\n'
OFFLINE = re.compile("Not saved: no connection")


def open_sheet(page, local_site):
    local_site.sign_in(page)
    page.goto(local_site.get_exercise_url())
    wait_for_status(page, re.compile("^(Saved|Nothing saved yet)$"))
    return page


def wait_for_status(page, status="Saved"):
    expect(page.locator("#saving")).to_have_text(status, timeout=15_000)


def type_and_wait(page, field, text, status="Saved"):
    page.fill(field, text)
    wait_for_status(page, status)


def type_cells(page, answers):
    for cell_id, text in answers.items():
        page.fill(f'[name="{cell_id}"]', text)


@pytest.fixture
def sheet(page, local_site, course_fixture):
    course_fixture.publish_assignment('mode = "practice"')
    return open_sheet(page, local_site)


@pytest.fixture
def exam_sheet(page, local_site, course_fixture):
    course_fixture.publish_assignment(EXAM, KMEANS * 2)
    course_fixture.issue_problem(course_fixture.s1)
    return open_sheet(page, local_site)


def test_typing_is_saved_and_survives_an_immediate_reload(sheet, local_site):
    type_and_wait(sheet, FIRST, "11")
    sheet.fill(SECOND, "12")
    sheet.reload()
    expect(sheet.locator(SECOND)).to_have_value("12")
    type_and_wait(sheet, FIRST, "13")
    assert local_site.read_stored_texts() == {FIRST_ID: ["13"], SECOND_ID: ["12"]}


@pytest.mark.parametrize("browser_name", ["browser", "caching_browser"])
def test_back_to_a_posted_page_keeps_every_cell(request, browser_name, local_site, course_fixture):
    course_fixture.publish_assignment('mode = "practice"')
    *answers, (last_id, last_text) = list(course_fixture.get_correct_answers(course_fixture.s1).items())[:17]
    with open_monitored_page(request.getfixturevalue(browser_name)) as page:
        open_sheet(page, local_site).click('[value="hint-1"]')
        expect(page.locator(".aid")).to_be_visible()
        type_cells(page, dict(answers))
        wait_for_status(page)
        page.goto(local_site.course_url)
        page.go_back(wait_until="commit")
        type_cells(page, {last_id: last_text})
        wait_for_status(page)
        assert local_site.read_stored_texts() == {cell_id: [text] for cell_id, text in [*answers, (last_id, last_text)]}
        for cell_id, text in answers:
            expect(page.locator(f'[name="{cell_id}"]')).to_have_value(text)


def test_the_caching_browser_restores_a_sheet_and_updates_it(caching_browser, local_site, course_fixture):
    course_fixture.publish_assignment()
    with open_monitored_page(caching_browser) as page:
        open_sheet(page, local_site).evaluate("window.isOriginalDocument = true")
        page.goto(local_site.course_url)
        course_fixture.post_form(
            course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {FIRST_ID: "laptop", "action": "save"}
        )
        page.go_back(wait_until="commit")
        assert page.evaluate("window.isOriginalDocument")
        expect(page.locator(FIRST)).to_have_value("laptop")


def test_reloading_after_a_hint_reports_no_conflict(sheet):
    sheet.fill(FIRST, "1")
    sheet.click('[value="hint-1"]')
    expect(sheet.locator(".aid")).to_be_visible()
    type_and_wait(sheet, FIRST, "2")
    sheet.reload()
    wait_for_status(sheet)
    expect(sheet.locator(FIRST)).to_have_value("2")
    expect(sheet.locator("#conflicts")).to_be_hidden()


@pytest.mark.parametrize("button", ["Save", "Hint", "Hand in"])
def test_a_button_pressed_while_offline_keeps_the_page(sheet, local_site, button):
    sheet.context.set_offline(True)
    sheet.fill(FIRST, "21")
    sheet.get_by_role("button", name=button, exact=True).first.click()
    wait_for_status(sheet, OFFLINE)
    expect(sheet.locator(FIRST)).to_have_value("21")
    sheet.context.set_offline(False)
    wait_for_status(sheet)
    assert local_site.read_stored_texts() == {FIRST_ID: ["21"]}


def test_another_exercise_warns_of_unsent_cells_and_sends_them(exam_sheet, local_site, course_fixture):
    page, key = exam_sheet, course_fixture.get_correct_answers(course_fixture.s1)
    autosave_url = page.url + "?autosave"
    local_site.stop_server()
    type_cells(page, key)
    wait_for_status(page, OFFLINE)
    page.get_by_role("link", name="Exercise 2").click()
    expect(page.locator(FIRST)).to_have_value(key[FIRST_ID])

    page.route(autosave_url, lambda route: route.abort())
    local_site.start_server()
    page.goto(local_site.get_exercise_url(2))
    expect(page.locator("#outbox")).to_contain_text("have not reached the server")
    page.unroute(autosave_url)
    expect(page.locator("#outbox")).to_be_hidden(timeout=15_000)
    course_fixture.set_clock("2027-03-01 13:01")
    assert course_fixture.get_score(course_fixture.s1) == 1


def test_cells_that_arrive_after_the_exam_are_reported_on_any_page(exam_sheet, local_site, course_fixture):
    local_site.stop_server()
    type_and_wait(exam_sheet, FIRST, "5", OFFLINE)
    exam_sheet.close()
    course_fixture.set_clock("2027-03-01 13:01")
    local_site.start_server()
    page = exam_sheet.context.new_page()
    page.goto(local_site.course_url)
    expect(page.locator("#outbox")).to_contain_text("1 cell arrived after the sheet had closed")
    assert course_fixture.get_score(course_fixture.s1) is None


@pytest.mark.parametrize("has_phone_sent", [True, False])
def test_a_phone_that_was_left_early_shows_the_laptops_work(
    phone_page, page, local_site, course_fixture, has_phone_sent
):
    course_fixture.publish_assignment()
    open_sheet(phone_page, local_site)
    local_site.drops_responses = has_phone_sent
    phone_page.context.set_offline(not has_phone_sent)
    type_and_wait(phone_page, FIRST, "phone", OFFLINE)
    phone_page.close()
    local_site.drops_responses = False
    type_cells(open_sheet(page, local_site), {FIRST_ID: "laptop", SECOND_ID: "2"})
    wait_for_status(page)

    phone_page.context.set_offline(False)
    reopened = phone_page.context.new_page()
    reopened.goto(local_site.get_exercise_url())
    wait_for_status(reopened, "Saved" if has_phone_sent else "Choose which value to keep.")
    expect(reopened.locator(FIRST)).to_have_value("laptop")
    expect(reopened.locator(SECOND)).to_have_value("2")


@pytest.mark.parametrize("selected_text", ["stale", "newer"])
def test_two_devices_conflict_on_one_cell_and_show_both_values(sheet, phone_page, local_site, selected_text):
    type_cells(open_sheet(phone_page, local_site), {FIRST_ID: "newer", SECOND_ID: "2"})
    wait_for_status(phone_page)
    type_and_wait(sheet, FIRST, "stale", "Choose which value to keep.")
    expect(sheet.locator("#conflicts button")).to_have_text(["newer", "stale"])
    expect(sheet.locator(SECOND)).to_have_value("2")
    sheet.get_by_role("button", name=selected_text).click()
    wait_for_status(sheet)
    expect(sheet.locator(FIRST)).to_have_value(selected_text)
    assert local_site.read_stored_texts() == {FIRST_ID: [selected_text], SECOND_ID: ["2"]}


def test_saving_goes_on_after_signing_in_again(sheet, local_site):
    sheet.context.clear_cookies()
    type_and_wait(sheet, FIRST, "31", re.compile("Not saved. You are not signed in"))
    local_site.sign_in(sheet.context.new_page())
    wait_for_status(sheet)


def test_unsent_cells_wait_for_their_owner_while_another_student_uses_the_browser(sheet, local_site, course_fixture):
    other_tab = sheet.context.new_page()
    local_site.sign_in(other_tab, course_fixture.s2)
    type_and_wait(sheet, FIRST, "31", re.compile("Not saved"))
    sheet.close()
    other_tab.goto(local_site.get_exercise_url())
    wait_for_status(other_tab, "Nothing saved yet")
    expect(other_tab.locator("#outbox")).to_be_hidden()
    assert course_fixture.read_rows("drafts") == []

    expect(open_sheet(other_tab, local_site).locator(FIRST)).to_have_value("31")
    assert local_site.read_stored_texts() == {FIRST_ID: ["31"]}


def test_a_quizs_options_are_saved_and_merged(page, phone_page, local_site, course_fixture):
    course_fixture.publish_assignment(
        exercises='[[exercise]]\nkind = "concepts"\nsettings = { types = ["multiple"], n = 2 }\n'
    )
    open_sheet(phone_page, local_site)
    boxes = open_sheet(page, local_site).locator(".options input")
    for index in (0, 1, 2):
        boxes.nth(index).check()
    boxes.nth(1).uncheck()
    wait_for_status(page)
    phone_page.get_by_role("button", name="Save").click()
    expect(phone_page.locator(".options input:checked")).to_have_count(2)
    expect(phone_page.locator(".options input").nth(2)).to_be_checked()


def test_a_sheet_saves_where_the_browser_rejects_storage(page, local_site, course_fixture):
    course_fixture.publish_assignment()
    page.add_init_script(
        """for (const area of ["localStorage", "sessionStorage"])
             Object.defineProperty(window, area, { get() { throw new DOMException("", "SecurityError"); } });"""
    )
    type_and_wait(open_sheet(page, local_site), FIRST, "1")
    assert local_site.read_stored_texts() == {FIRST_ID: ["1"]}


def test_open_practice_keeps_its_values_across_a_reload_and_while_offline(page, local_site):
    page.goto(local_site.url + "/practice/kmeans/easy/1")
    page.fill(FIRST, "12")
    page.reload()
    expect(page.locator(FIRST)).to_have_value("12")
    page.context.set_offline(True)
    page.get_by_role("button", name="Mark my sheet").click()
    expect(page.locator("#offline-warning")).to_have_text("No connection.")
    expect(page.locator(FIRST)).to_have_value("12")


def test_the_keypads_next_does_not_reach_the_submit_button(phone_page, local_site, course_fixture):
    course_fixture.publish_assignment()
    open_sheet(phone_page, local_site).locator(".cell > input").last.tap()
    phone_page.locator("#next-cell").tap()
    phone_page.keyboard.press("Enter")
    assert phone_page.evaluate("document.activeElement.tagName") != "BUTTON"
    expect(phone_page.get_by_role("button", name="Hand in")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("closes = 2027-03-04T12:00:00", r"^Ends 2027-03-04 12:00"),
        ("closes = 2027-03-01T15:00:00", r"^Time left: (3:00:00|2:59:\d\d)$"),
        ("closes = 2027-03-01T15:00:00\nminutes = 20", r"^Time left: (20:00|19:\d\d)$"),
    ],
)
def test_the_timer_shows_a_date_or_hours_and_minutes(page, local_site, course_fixture, rules, expected):
    course_fixture.publish_assignment(f'mode = "exam"\n{rules}')
    course_fixture.issue_problem(course_fixture.s1)
    expect(open_sheet(page, local_site).locator("#timer")).to_have_text(re.compile(expected))


def test_without_a_script_a_conflict_is_resolved_and_another_exercise_saves(browser, local_site, course_fixture):
    course_fixture.publish_assignment(exercises=KMEANS * 2)
    with open_monitored_page(browser, java_script_enabled=False) as page:
        local_site.sign_in(page)
        page.goto(local_site.get_exercise_url())
        course_fixture.post_form(
            course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {FIRST_ID: "laptop", "action": "save"}
        )
        page.fill(FIRST, "here")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="here").click()
        page.fill(SECOND, "2")
        expect(page.get_by_role("link", name="Exercise 2")).to_be_hidden()
        page.get_by_role("button", name="Exercise 2").click()
        expect(page.locator(".eyebrow")).to_contain_text("Exercise 2")
    assert local_site.read_stored_texts() == {FIRST_ID: ["here"], SECOND_ID: ["2"]}


def test_without_a_script_back_and_save_keep_the_earlier_cells(browser, local_site, course_fixture):
    course_fixture.publish_assignment()
    with open_monitored_page(browser, java_script_enabled=False) as page:
        local_site.sign_in(page)
        page.goto(local_site.get_exercise_url())
        page.fill(FIRST, "1")
        page.get_by_role("button", name="Save").click()
        page.go_back()
        page.fill(SECOND, "2")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(FIRST)).to_have_value("1")
    assert local_site.read_stored_texts() == {FIRST_ID: ["1"], SECOND_ID: ["2"]}
