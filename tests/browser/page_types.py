"""Every type of page, and how to reach it. To add one, add a line to PAGES."""

from collections.abc import Callable
from typing import NamedTuple


class PageType(NamedTuple):
    endpoint: str
    user: str  # a person of FullCourse, or "" for a guest
    path: str  # with {hw} and {exam} for the sheets of s1, and {s1} and {instructor} for their numbers
    action: Callable | None = None  # what to do there, for a page that only a form leads to
    status: int = 200


def click_and_wait(page, selector):
    with page.expect_navigation():
        page.locator(selector).first.click()


def submit_invalid_answer(page, full_course):
    page.locator(".cell > input").first.fill("1+x")
    click_and_wait(page, ".work > .actions button")


def import_roster(page, full_course):
    roster = b"Student ID,Name\ns1,A new name\ns9,A new student\n"
    page.set_input_files("[name=roster]", {"name": "class.csv", "mimeType": "text/csv", "buffer": roster})
    click_and_wait(page, "[action$=import] button")


def preview_marks(page, full_course):
    marks = b"student_id,mark\ns1,7\n"
    page.fill("#import [name=assignment]", "quiz")
    page.fill("[name=out_of]", "10")
    page.set_input_files("[name=file]", {"name": "marks.csv", "mimeType": "text/csv", "buffer": marks})
    click_and_wait(page, "#import button")


def open_picker(page, full_course):
    page.goto(full_course.picker_url)
    page.wait_for_selector("[name=picking]", state="attached")


def open_auto_post_page(page, full_course):
    """The pages that pass to and from an LMS share one template, and are seen only if their script fails."""
    open_picker(page, full_course)
    with page.route("**/lti.js*", lambda route: route.abort()):
        click_and_wait(page, "[value=cancel]")
    page.evaluate("document.body.classList.add('stopped')")


def preview_merge(page, full_course):
    click_and_wait(page, ".notice [action$=merge] button")


def join_own_course(page, full_course):
    page.click("summary:has(+ [action$=join])")
    page.fill("[name=link]", full_course.get_sign_in_link(full_course.instructor))
    click_and_wait(page, "[action$=join] button")


STAFF = "/courses/dm/staff"
HW = f"{STAFF}/assignments/hw"
PAGES = {
    "home": PageType("signin.show_home", "", "/"),
    "error": PageType("signin.sign_in_by_link", "", "/go/1-aaaaaaaa", status=401),
    "catalogue": PageType("practice.show_catalogue", "", "/practice/"),
    "repair": PageType("practice.show_sheet", "", "/practice/entropy/easy/1", submit_invalid_answer),
    "hint": PageType(
        "practice.show_sheet",
        "",
        "/practice/entropy/easy/1",
        lambda page, full_course: click_and_wait(page, "[value=hint-1]"),
    ),
    "course": PageType("courses.show_course", "s1", "/courses/dm/"),
    "exam": PageType("courses.sheets.show_sheet", "s1", "{exam}"),
    "forfeit": PageType("courses.sheets.confirm_forfeit", "s2", "{s2_hw}/forfeit"),
    "attempt": PageType("courses.sheets.show_attempt", "instructor", "{hw}/attempts/1"),
    "assignments": PageType("courses.staff.assignments.list_assignments", "instructor", f"{STAFF}/assignments"),
    "assignment": PageType("courses.staff.assignments.show_assignment", "instructor", HW),
    "delete": PageType("courses.staff.assignments.confirm_deletion", "instructor", f"{STAFF}/assignments/final/delete"),
    "builder": PageType("courses.staff.builder.edit_assignment", "instructor", f"{STAFF}/assignments/final/edit"),
    "upload": PageType("courses.staff.builder.upload_set_file", "instructor", f"{STAFF}/builder/upload"),
    "settings": PageType("courses.staff.course.show_settings", "instructor", f"{STAFF}/course"),
    "link": PageType("courses.staff.course.show_sign_in_link", "instructor", f"{STAFF}/course/link"),
    "exports": PageType("courses.staff.exports.show_exports", "instructor", f"{STAFF}/exports"),
    "marks import": PageType("courses.staff.exports.upload_marks", "instructor", f"{STAFF}/exports", preview_marks),
    "gradebook": PageType("courses.staff.grades.show_gradebook", "instructor", f"{STAFF}/"),
    "marks": PageType("courses.staff.grades.show_marks", "instructor", f"{HW}/marks"),
    "student": PageType("courses.staff.grades.show_student", "instructor", STAFF + "/students/{s1}"),
    "regrade": PageType("courses.staff.grades.confirm_regrade", "instructor", f"{STAFF}/assignments/drill/regrade"),
    "people": PageType("courses.staff.people.list_people", "instructor", f"{STAFF}/people"),
    "person": PageType("courses.staff.people.show_person", "instructor", STAFF + "/people/{s1}"),
    "new link": PageType(
        "courses.staff.people.reissue_link",
        "instructor",
        STAFF + "/people/{instructor}",
        lambda page, full_course: click_and_wait(page, "[action$=reissue] button"),
    ),
    "merge": PageType("courses.staff.people.merge_student", "instructor", f"{STAFF}/people", preview_merge, 409),
    "roster": PageType("courses.staff.people.roster.upload_roster", "instructor", f"{STAFF}/people", import_roster),
    "report": PageType("courses.staff.reports.show_report", "instructor", f"{HW}/report"),
    "group": PageType("courses.staff.reports.list_group_members", "instructor", f"{HW}/report/1/scores/90"),
    "similar": PageType("courses.staff.reports.show_similar_answers", "instructor", f"{HW}/similar/1"),
    "API reference": PageType("api.reference.show_reference", "", "/api/v1/docs"),
    "LMS tab": PageType("courses.staff.lms.show_sync_status", "instructor", f"{STAFF}/lms"),
    "LMS refusal": PageType("lti.launching.handle_launch", "", "/lti/launch", status=400),
    "LMS frame": PageType("signin.show_home", "", "/lms/student/"),
    "LMS sign-in": PageType("courses.show_course", "", "/lms/student/courses/dm/", status=401),
    "LMS picker": PageType("lti.launching.handle_launch", "instructor", f"{STAFF}/lms", open_picker),
    "LMS join": PageType("lti.course_join.join_course", "instructor", f"{STAFF}/lms", join_own_course, 409),
    "LMS step": PageType("lti.picker.choose_assignment", "instructor", f"{STAFF}/lms", open_auto_post_page),
}

# Endpoints that show a page of a type above, or a solution, which is tested for every kind.
SAME_PAGES = """
    courses.sheets.post_sheet courses.sheets.show_solution courses.staff.builder.post_form
    courses.staff.builder.show_new_form courses.staff.course.add_course courses.staff.course.archive
    courses.staff.course.duplicate_course courses.staff.course.reopen courses.staff.course.save_settings
    courses.staff.grades.save_extension courses.staff.grades.save_override courses.staff.people.add_staff
    courses.staff.people.add_student courses.staff.people.erase_student lti.launching.initiate_login
    lti.picker.post_builder lti.registering.register_platform practice.show_solution
"""
# Files, data and redirects.
NOT_PAGES = """
    courses.open_exercise courses.open_new_window courses.restart_trial courses.sheets.forfeit_attempts
    courses.sheets.issue_next_problem courses.sheets.reveal_solution courses.sign_out
    courses.staff.assignments.download_set_file courses.staff.assignments.publish_draft
    courses.staff.assignments.release_results courses.staff.assignments.void_exercise
    courses.staff.exports.download_grades courses.staff.exports.undo_last_import courses.staff.lms.compare_grades
    courses.staff.lms.delete_pick courses.staff.lms.resend_grades courses.staff.lms.sync_roster
    courses.staff.people.approve_staff courses.staff.people.download_links courses.staff.people.export_student
    courses.staff.people.reinstate_student courses.staff.people.remove_staff courses.staff.people.revoke_link
    courses.staff.people.withdraw_student courses.start_exam healthz lti.registering.get_canvas_configuration
    lti.registering.get_key_set practice.create_problem signin.by_temporary_link static
"""
