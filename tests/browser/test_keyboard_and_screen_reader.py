import re
from datetime import timedelta

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from exercises.catalogue import load_stored_problem
from grader.storage.models.core import ExamSession
from tests.browser.conftest import open_monitored_page
from tests.browser.test_sheet_input import get_focused_name, locate_cell
from tests.support.helpers import get_correct_answers


def open_sheet(page, full_course, code, name):
    """Open the sheet of the assignment `code` as a new student called `name`."""
    student = full_course.add_person(name)
    page.request.get(full_course.get_sign_in_link(student), max_redirects=0)
    page.goto(full_course.url + full_course.get_sheet_path(code, student))
    return student


def press_tab_until(page, selector):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


@pytest.mark.parametrize("has_javascript", [True, False], ids=["with a script", "with none"])
def test_a_sheet_is_worked_by_keyboard_alone_and_focus_goes_to_the_result(browser, full_course, has_javascript):
    with open_monitored_page(browser, java_script_enabled=has_javascript) as page:
        student = open_sheet(page, full_course, "drill", f"keyboard-{has_javascript}")
        answers = get_correct_answers(load_stored_problem(full_course.issue_problem(student, "drill").problem)) | {
            "round2.A3.d1": "987"
        }
        page.keyboard.press("Tab")
        expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_be_focused()
        for _ in answers:
            press_tab_until(page, ".cell > input")
            page.keyboard.insert_text(answers[get_focused_name(page)])
        press_tab_until(page, ".work > .actions button")
        page.keyboard.press("Enter")
        expect(page.get_by_role("region", name=re.compile(r"^Result 9\d"))).to_be_focused()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        wrong = page.get_by_role("textbox", name="Round 2, A3, distance to centroid 1", exact=True)
        expect(wrong).to_be_focused()
        expect(wrong).to_have_accessible_description(re.compile("wrong: This is not right"))


def test_what_is_said_of_a_cell_follows_its_value(page, server):
    page.goto(f"{server.url}/practice/kmeans/easy/1")
    first = locate_cell(page, "centroids1.c1.x")
    first.fill("987")
    page.get_by_role("button", name="Check so far").first.click()
    expect(page.locator(".aid")).to_be_focused()
    expect(first).to_have_accessible_description(re.compile("^wrong"))
    first.fill("3+2")
    expect(first).to_have_accessible_description("")
    page.keyboard.press("Tab")
    expect(first).to_have_accessible_description("Work this out and write its value.")
    expect(page.locator("#live-region")).to_have_text(
        "Centroids after round 1, c1, x: Work this out and write its value."
    )


def paste_text(page, into, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    locate_cell(page, into).focus()
    page.keyboard.press("ControlOrMeta+v")


def test_a_pasted_block_fills_the_cells_and_is_saved(page, full_course):
    open_sheet(page, full_course, "drill", "paster")
    paste_text(page, "round1.A2.d1", "1.5\t2\r\n\t1/3\r\n")
    expect(page.locator("#saving")).to_have_text("Saved")
    paste_text(page, "centroids1.c1.x", "x\ty\tz\n1\t2\t3")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was pasted")
    page.evaluate("localStorage.clear()")
    page.reload()
    filled = page.locator(".cell > input").evaluate_all(
        "all => all.filter((i) => i.value).map((i) => [i.name, i.value])"
    )
    assert dict(filled) == {"round1.A2.d1": "1.5", "round1.A2.d2": "2", "round1.A3.d2": "1/3"}


def test_the_timer_is_correct_after_back_and_speaks_only_to_warn(page, full_course):
    student = open_sheet(page, full_course, "exam", "sitter")
    timer, news = page.get_by_role("timer"), page.locator("#live-region")
    expect(timer).to_have_text(re.compile("Time left: (60:00|59:)"))
    locate_cell(page, "round1.A1.d1").fill("1")
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(news).to_be_empty()
    page.get_by_role("link", name="Data mining").click()
    with full_course.site.database.open_write_session() as session:
        session.scalar(sa.select(ExamSession).filter_by(person_id=student.id)).started_at -= timedelta(minutes=56)
    page.go_back()
    expect(timer).to_contain_text("Time left: 3:")
    expect(locate_cell(page, "round1.A1.d1")).to_have_value("1")
    expect(news).to_have_text("Less than five minutes are left.")

    # With no connection, Back shows the stored page, three minutes on.
    page.get_by_role("link", name="Data mining").click()
    page.add_init_script("const now = Date.now; Date.now = () => now() + 180_000")
    page.context.set_offline(True)
    page.go_back()
    expect(timer).to_contain_text("Time left: 0:")
    expect(news).to_have_text("Less than a minute is left.")
