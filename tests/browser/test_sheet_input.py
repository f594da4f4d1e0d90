from playwright.sync_api import expect

from tests.support.helpers import LECTURER_ANSWERS
from tests.support.server import Server


def locate_cell(page, cell_id):
    return page.locator(f'input[name="{cell_id}"]')


def get_focused_name(page):
    return page.evaluate("document.activeElement.name")


def open_classroom_sheet(page, server):
    page.goto(server.student)
    page.get_by_role("link", name="1. k-means").first.click()
    page.wait_for_load_state()


def test_the_lecturers_sheet_scores_100_and_is_there_after_a_restart(page, tmp_path):
    server = Server(tmp_path)
    with server:
        open_classroom_sheet(page, server)
        locate_cell(page, "round1.A1.d1").click()
        for _ in LECTURER_ANSWERS:
            page.keyboard.type(LECTURER_ANSWERS[get_focused_name(page)])
            page.keyboard.press("Enter")
        assert get_focused_name(page) == "result.converged"
        page.get_by_role("button", name="Hand in").click()
        expect(page.locator("[data-score]")).to_have_text("100%")
    page.context.clear_cookies()
    with server:
        open_classroom_sheet(page, server)
        expect(page.locator("[data-score]")).to_have_text("100%")
        expect(locate_cell(page, "centroids3.c1.x")).to_have_value("3.66")


def test_it_works_with_no_script_and_under_a_path_prefix(browser, tmp_path):
    with Server(tmp_path, prefix="/clustering") as server, browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        open_classroom_sheet(page, server)
        locate_cell(page, "round1.A3.d2").fill("8")
        page.keyboard.press("Enter")
        expect(page.locator("[data-score]")).to_have_count(0)
        page.get_by_role("button", name="Hand in").click()
        expect(page.locator("td.wrong .verdict")).to_have_text("✗")
        expect(page.locator("td.wrong")).to_have_css("background-color", "rgb(253, 236, 235)")
        page.get_by_role("button", name="See the worked solution").click()
        page.get_by_role("button", name="Show the solution").click()
        expect(page.get_by_text("|8 − 5| + |4 − 8| = 7")).to_be_visible()
        assert page.url.startswith(server.url + "/courses/")


def test_keys_move_as_in_a_spreadsheet(page, server):
    open_classroom_sheet(page, server)
    locate_cell(page, "round1.A7.d1").click()
    for key, arrives in [
        ("Enter", "round1.A8.d1"),
        ("Enter", "round1.A1.d2"),
        ("Shift+Enter", "round1.A8.d1"),
        ("ArrowRight", "round1.A8.d2"),
        ("ArrowUp", "round1.A7.d2"),
        ("ArrowLeft", "round1.A7.d1"),
        ("ArrowDown", "round1.A8.d1"),
        ("ArrowDown", "centroids1.c1.x"),
    ]:
        page.keyboard.press(key)
        assert get_focused_name(page) == arrives
    page.keyboard.type("35")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type(".")
    expect(locate_cell(page, "centroids1.c1.x")).to_have_value("3.5")


def test_the_page_says_how_it_reads_a_cell_and_echoes_the_centroids(page, server):
    open_classroom_sheet(page, server)
    locate_cell(page, "centroids1.c1.x").fill("4 1/3")
    locate_cell(page, "centroids1.c1.y").fill("3+2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("read as 4.3333")).to_be_visible()
    expect(page.get_by_role("cell").get_by_text("Work this out")).to_be_visible()
    expect(page.get_by_role("columnheader", name="(4 1/3, 3+2)")).to_be_visible()


def test_update_rows_are_named_from_the_students_own_merges(page, server):
    page.goto(f"{server.url}/practice/agglomerative")
    for merge, members in enumerate(["a5 a2", "A1 A6"], 1):
        locate_cell(page, f"merges.{merge}.members").fill(members)
        page.keyboard.press("Enter")
    expect(page.locator("[data-remaining]").nth(1).locator("tbody th")).to_have_text(["{A2, A5}", "{A3}", "{A4}"])


def test_the_solution_can_be_revealed_a_step_at_a_time(page, server):
    page.goto(f"{server.url}/practice/kmeans/standard/1/solution")
    values, figures = page.locator(".value span:visible"), page.locator(".solution-part figure:visible")
    page.get_by_role("button", name="Reveal a step at a time").click()
    for revealed_count, figure_count in [(0, 0), (24, 0), (32, 1), (38, 1), (62, 1)]:
        expect(values).to_have_count(revealed_count)
        expect(figures).to_have_count(figure_count)
        page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Show all").click()
    expect(values).to_have_count(115)
    expect(figures).to_have_count(3)
