"""An instructor changes assignments in a browser, with Back and a second tab."""

from playwright.sync_api import expect

from grader.courses.queries import get_assignment_by_id
from tests.browser.checks import DESKTOP, PHONE, assert_accessible, click_and_navigate
from tests.support.course_fixture import KMEANS

ACCEPT = "Accept them and make the change"


def open_staff_page(page, course, path):
    page.goto(f"{course.site.config.base_url}/courses/dm/staff/{path}")


def test_the_builder_with_back_and_a_second_tab(axe_page, course):
    page = axe_page
    course.publish_assignment("due = 2090-03-02", KMEANS + "marks = 2\n" + KMEANS + "marks = 18")
    course.submit_answers(course.s1, course.get_correct_answers(course.s1))
    open_staff_page(page, course, "assignments/hw/edit")
    page.get_by_label("Title").fill("Typed in the first tab")

    with page.context.new_page() as second_tab:
        open_staff_page(second_tab, course, "assignments/hw/edit")
        click_and_navigate(second_tab, "Move up")
        second_tab.get_by_label("Due", exact=True).fill("2020-03-09T10:00")
        click_and_navigate(second_tab, "Save the assignment")
        expect(second_tab.get_by_role("alert")).to_contain_text("which has passed")
        second_tab.get_by_label("Due", exact=True).fill("2090-03-09T10:00")
        click_and_navigate(second_tab, "Save the assignment")
        expect(second_tab.get_by_role("status")).to_contain_text("Changed hw.")
    assert course.get_score(course.s1, number=2) == 1

    for _ in range(2):
        click_and_navigate(page, "Save the assignment")
        expect(page.get_by_role("alert")).to_contain_text("due: 2090-03-09 10:00 EST → 2090-03-02 23:59 EST")
        expect(page.get_by_label("Title")).to_have_value("Typed in the first tab")
        page.go_back()
        expect(page.get_by_label("Title")).to_have_value("Typed in the first tab")
    click_and_navigate(page, "Save the assignment")
    assert_accessible(page, (PHONE, DESKTOP))
    assert get_assignment_by_id(course.site, course.course, "hw").title == "hw"
    click_and_navigate(page, ACCEPT)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Typed in the first tab")
    exercises = get_assignment_by_id(course.site, course.course, "hw").exercises
    assert {row.marks: course.get_score(course.s1, number=row.number) for row in exercises} == {2: 1, 18: None}


def test_an_import_is_previewed_undone_and_deleted(axe_page, course):
    page = axe_page
    open_staff_page(page, course, "exports")
    page.get_by_label("Assignment id").fill("mdi")
    page.get_by_label("Out of").fill("50")
    upload = {"name": "marks.csv", "mimeType": "text/csv", "buffer": b"student_id,mark\ns1,30\ns2,41.5\n"}
    page.get_by_label("File").set_input_files(upload)
    click_and_navigate(page, "Preview the import")
    expect(page.get_by_role("main")).to_contain_text("mdi is a new assignment.")
    page.go_back()
    expect(page.get_by_label("Assignment id")).to_have_value("mdi")
    page.get_by_label("File").set_input_files(upload)
    click_and_navigate(page, "Preview the import")
    click_and_navigate(page, "Import marks")
    assert_accessible(page, (PHONE, DESKTOP))

    click_and_navigate(page, "Undo the last import")
    expect(page.get_by_role("alert")).to_contain_text("s2 (Name of s2): 41.5 → –")
    assert_accessible(page, (PHONE, DESKTOP))
    page.go_back()
    page.get_by_role("link", name="Delete").click()
    expect(page.get_by_role("main")).to_contain_text("The marks of 2 students are deleted for good.")
    assert_accessible(page, (PHONE, DESKTOP))
    click_and_navigate(page, "Delete the assignment")
    assert "mdi" not in [row.code for row in course.read_rows("assignments")]


def test_a_draft_is_tried_and_published(axe_page, course):
    page = axe_page
    open_staff_page(page, course, "builder")
    page.get_by_label("Short name").fill("hw")
    click_and_navigate(page, "Add an exercise")
    click_and_navigate(page, "Save as a draft")
    assert_accessible(page, (PHONE, DESKTOP))
    page.get_by_role("link", name="Try it as a student").click()
    page.get_by_role("link", name="1. Distance matrix").click()
    expect(page.locator(".cell").first).to_be_visible()
    open_staff_page(page, course, "assignments/hw")
    click_and_navigate(page, "Publish")
    expect(page.get_by_role("status")).to_contain_text("Published hw.")
