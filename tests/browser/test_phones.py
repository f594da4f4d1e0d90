import pytest
from playwright.sync_api import expect

from tests.browser.test_sheet_input import get_focused_name, locate_cell

# Whether the whole element is in the part of the page that can be seen, with nothing on top of it.
IN_VIEW = """(element) => {
    const box = element.getBoundingClientRect(), { offsetTop, height } = visualViewport;
    const uncovered = (y) => element.contains(document.elementFromPoint(box.left + box.width / 2, y));
    const inside = box.top >= offsetTop && box.bottom <= offsetTop + height + 1;
    return inside && [box.top + 2, box.bottom - 2].every(uncovered);
}"""


def press_keypad_keys(page, *names):
    for name in names:
        page.locator("#keypad").get_by_role("button", name=name, exact=True).tap()


def test_every_number_has_the_same_keypad_with_a_minus_a_bar_and_a_root(phone_page, server):
    phone_page.goto(f"{server.url}/practice/silhouette/easy/1")
    assert set(phone_page.locator(".number > input").evaluate_all("all => all.map((one) => one.inputMode)")) == {
        "decimal"
    }
    first, second = (phone_page.locator(".number > input").nth(index) for index in (0, 1))
    first.tap()
    press_keypad_keys(phone_page, "Minus", "Square root")
    phone_page.keyboard.type("2")
    press_keypad_keys(phone_page, "Fraction bar")
    phone_page.keyboard.type("4")
    press_keypad_keys(phone_page, "Next")
    expect(first).to_have_value("-√2/4")
    expect(first).to_have_accessible_description("read as -0.3536")
    expect(second).to_be_focused()


def test_sets_and_choices_are_tapped_and_can_still_be_typed(phone_page, server):
    phone_page.goto(f"{server.url}/practice/dbscan/hard/1")
    neighbours = phone_page.locator(".set > input").first
    neighbours.tap()
    press_keypad_keys(phone_page, "A12", "A2", "A3", "A2")
    expect(neighbours).to_have_value("A12 A3")
    press_keypad_keys(phone_page, "Keyboard")
    expect(neighbours).to_have_attribute("inputmode", "text")
    phone_page.keyboard.type(",a5")
    expect(phone_page.locator("#keypad [aria-pressed=true]")).to_have_text(["A3", "A5", "A12"])
    press_keypad_keys(phone_page, "Next", "Next", "core", "border")
    expect(phone_page.locator(".choice > input").first).to_have_value("border")
    # The keypad closes without moving the button from under the finger.
    phone_page.get_by_role("button", name="Mark my sheet").tap()
    expect(phone_page.locator("#result")).to_be_focused()


@pytest.mark.parametrize("keyboard", ["shortens the page", "covers the page"])
def test_the_point_and_its_centroid_stay_in_view_above_the_keyboard(phone_page, full_course, keyboard):
    phone_page.goto(full_course.get_sign_in_link(full_course.s3))
    phone_page.goto(full_course.url + full_course.get_sheet_path("exam", full_course.s3))
    locate_cell(phone_page, "centroids1.c2.x").fill("4.5")
    locate_cell(phone_page, "centroids1.c2.y").fill("7")
    locate_cell(phone_page, "round2.A1.d1").tap()
    if keyboard == "shortens the page":
        phone_page.set_viewport_size({"width": 360, "height": 330})
    else:  # Chromium has no keyboard to show, but zooming in hides the foot of the page in the same way.
        phone_page.context.new_cdp_session(phone_page).send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    phone_page.wait_for_function("() => visualViewport.height < 400")
    while get_focused_name(phone_page) != "round2.A5.d2":
        phone_page.locator("#next-cell").dispatch_event("click")
    expect(phone_page.locator("#cell-label")).to_contain_text("A5 (")
    expect(phone_page.locator("#cell-label")).to_contain_text("Distance to c2 (4.5, 7)")
    for part in (
        locate_cell(phone_page, "round2.A5.d2"),
        phone_page.locator("#cell-label"),
        phone_page.get_by_role("timer"),
    ):
        assert part.evaluate(IN_VIEW), part


def test_focus_is_never_under_the_headings_or_the_dock(phone_page, full_course):
    phone_page.goto(full_course.get_sign_in_link(full_course.s3))
    phone_page.goto(full_course.url + full_course.get_sheet_path("exam", full_course.s3))
    phone_page.set_viewport_size({"width": 360, "height": 400})
    locate_cell(phone_page, "round1.A1.d1").focus()
    for key in ["ArrowDown"] * 11 + ["ArrowUp"] * 11:
        phone_page.keyboard.press(key)
        assert phone_page.locator(":focus").evaluate(IN_VIEW), get_focused_name(phone_page)
