"""An instructor uploads and pastes tables in a browser, and corrects how they are read."""

from playwright.sync_api import expect

from grader.courses.queries import get_assignment_by_id, list_members
from tests.browser.checks import DESKTOP, PHONE, assert_accessible, click_and_navigate

SHOPS = "shop\tIncome\tScore\tOwner\n1\t2\t10\tF\n2\t2\t5\tM\n3\t8\t4\tF\n4\t5\t8\tM\n5\t7\t\tF\n6\t6\t4\tM\n"


def create_upload(text):
    return {"name": "table.csv", "mimeType": "text/csv", "buffer": text.encode()}


def test_tables_are_previewed_and_corrected(axe_page, course):
    page, staff_url = axe_page, f"{course.site.config.base_url}/courses/dm/staff"
    page.goto(f"{staff_url}/builder")
    page.get_by_label("Short name").fill("shops")
    page.get_by_label("Mode").select_option("practice")
    page.get_by_label("Kind of exercise").select_option("kmeans")
    click_and_navigate(page, "Add an exercise")
    page.get_by_text("Your own data", exact=True).click()
    with page.expect_navigation():
        page.get_by_label("Or upload").set_input_files(create_upload("a,b\n1,2\n3,5\n9,9\n7,1"))
    expect(page.get_by_text("4 points; coordinates a, b")).to_be_visible()

    page.get_by_label("Paste cells").fill(SHOPS)
    expect(page.locator(".preview")).to_contain_text("'shop' could be names or coordinates; choose in the table")
    page.get_by_label("Role of shop").select_option("name")
    expect(page.get_by_text("Left out: missing value")).to_be_visible()
    page.get_by_label("Centroid: 1").check()
    page.get_by_label("Centroid: 3").check()
    expect(page.locator(".preview")).to_contain_text("The problem that everyone gets")
    expect(page.locator(".preview")).to_contain_text("c1 = (2, 10), c2 = (8, 4)")
    expect(page.locator(".preview figure svg").first).to_be_visible()
    assert_accessible(page, (PHONE, DESKTOP))
    click_and_navigate(page, "Save the assignment")
    [exercise] = get_assignment_by_id(course.site, course.course, "shops").exercises
    assert (exercise.problem["centroids"], list(exercise.problem["points"])) == ([[2, 10], [8, 4]], list("12346"))
    assert exercise.problem["attribute_names"] == ["Income", "Score"]
    page.goto(f"{staff_url}/assignments/shops/edit")
    expect(page.get_by_label("Centroid: 3")).to_be_checked()

    page.goto(f"{staff_url}/people")
    roster = "Nr,Name,Role,Room\n007,Ida Moss,Student,B\n900,Tom Aide,TA,B\nTotal:,2,,"
    page.get_by_label("A CSV or xlsx file").set_input_files(create_upload(roster))
    click_and_navigate(page, "Preview the import")
    page.get_by_label("Role of Nr").select_option("id")
    page.get_by_label("Role of Room").select_option("section")
    click_and_navigate(page, "Preview again")
    expect(page.get_by_role("row", name="Tom Aide")).to_contain_text("Left out: not a student")
    assert_accessible(page, (PHONE, DESKTOP))
    click_and_navigate(page, "Import")
    students = {student.code: student.section for student in list_members(course.site, course.course, "student")}
    assert students == {"007": "B", "s1": "", "s2": "", "s3": ""}

    page.goto(f"{staff_url}/exports")
    page.get_by_label("Assignment id").fill("mid")
    page.get_by_label("Out of").fill("50")
    page.get_by_label("File", exact=True).set_input_files(create_upload("id,Total,Grade\n007,42.5,4\nMean,42.5,4"))
    click_and_navigate(page, "Preview the import")
    page.get_by_label("Role of Total").select_option("mark")
    click_and_navigate(page, "Preview again")
    assert_accessible(page, (PHONE, DESKTOP))
    click_and_navigate(page, "Import marks")
    assert [row.marks for row in course.read_rows("overrides")] == [42.5]
