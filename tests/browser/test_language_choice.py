"""Choosing a language loses nothing that was typed."""

from playwright.sync_api import expect

from tests.support.pages import RANDOMIZED_EXERCISE


def choose_language(page, code):
    page.click(f'nav.languages a[hreflang="{code}"]')
    expect(page.locator("html")).to_have_attribute("lang", code)


def test_open_practice_keeps_its_values_and_its_marks(page, server):
    page.goto(server.url + "/practice/kmeans/easy/1")
    cell = page.locator(".cell input").first
    cell.fill("12")
    choose_language(page, "th")
    expect(cell).to_have_value("12")
    page.locator("form.sheet .work > .actions button").first.click()
    score = page.get_attribute("[data-score]", "data-score")
    choose_language(page, "zh-Hant")
    expect(cell).to_have_value("12")
    expect(page.locator("[data-score]")).to_have_attribute("data-score", score)


def test_an_assigned_sheet_keeps_what_was_not_saved_yet(page, server):
    page.goto(server.student)
    page.goto(server.url + RANDOMIZED_EXERCISE)
    cell = page.locator(".cell input").first
    cell.fill("34")
    try:
        choose_language(page, "th")
        expect(cell).to_have_value("34")
    finally:  # other tests share this student
        cell.fill("")
        choose_language(page, "en")


def test_with_no_script_the_work_stays_in_its_tab(browser, server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(server.url + "/practice/kmeans/easy/1")
        page.locator(".cell input").first.fill("12")
        with context.expect_page() as opened:
            page.click('nav.languages a[hreflang="th"]')
        expect(opened.value.locator("html")).to_have_attribute("lang", "th")
        expect(page.locator(".cell input").first).to_have_value("12")
