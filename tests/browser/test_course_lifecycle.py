"""A whole term in a real browser, on the real clock."""

import csv
import json
import subprocess
from datetime import datetime, timedelta
from random import Random
from urllib.request import Request
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from exercises import read_problem
from exercises.marking.result import format_percent
from exercises.simulation.students import StudentProfile, simulate_answers
from tests.support.helpers import get_correct_answers
from tests.support.server import GRADER, Server, fetch

ZONE = "Asia/Bangkok"
NAMES = {"001": "<b>Bo</b>", "002": "=1+1", "003": "O'Neil, Jr."}
ROSTER = 'Student ID,Name\n001,<b>Bo</b>\n002,=1+1\n003,"O\'Neil, Jr."\n'
EXAM_SECONDS = 12


class Course:
    def __init__(self, server, page):
        self.server, self.page = server, page
        self.token = self.run_command("token", "create", "test")
        page.goto(self.run_command("course", "create", "dm", "--timezone", ZONE).split()[-1])

    def run_command(self, *arguments):
        environment = self.server.environment | {"GRADER_BASE_URL": self.server.url}
        return subprocess.check_output([GRADER, *arguments], env=environment, text=True).strip()

    def get_json(self, path):
        headers = {"Authorization": f"Bearer {self.token}"}
        return json.load(fetch(Request(f"{self.server.url}/api/v1/courses/dm/{path}", headers=headers)))

    def fetch_problem(self, assignment, student):
        return read_problem(self.get_json(f"assignments/{assignment}/students/{student}/exercises/1")["problem"])

    def follow_links(self, *links):
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def save_assignment(self, fields, kind=None, consequence=None):
        for label, value in fields.items():
            field = self.page.get_by_label(label).first
            field.select_option(value) if label == "Mode" else field.fill(value)
        if kind:
            self.page.get_by_label("Kind of exercise").select_option(kind)
            click_button(self.page, "Add an exercise")
        click_button(self.page, "Save the assignment")
        if consequence:
            expect(self.page.get_by_role("alert")).to_contain_text(consequence)
            click_button(self.page, "Accept them and make the change")
        expect(self.page.get_by_role("link", name="Edit", exact=True)).to_be_visible()

    def download_rows(self, control):
        with self.page.expect_download() as started:
            control.click()
        with started.value.path().open(encoding="utf-8-sig", newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fill_answers(page, answers):
    page.wait_for_load_state()
    for cell, text in answers.items():
        page.fill(f'[name="{cell}"]', text)


def format_future_time(**duration):
    return f"{datetime.now(ZoneInfo(ZONE)) + timedelta(**duration):%Y-%m-%dT%H:%M}"


def test_a_term(page, browser, tmp_path):
    with Server(tmp_path) as server, browser.new_context() as elsewhere:
        course, student_client = Course(server, page), elsewhere.new_page()
        links = import_roster(course)
        score_with_error = run_homework(course, student_client, links)
        run_exam(course, student_client, links)
        override_and_regrade(course, score_with_error)
        assert_grades_agree(course, student_client, links)


def import_roster(course):
    course.follow_links("People")
    course.page.locator("input[type=file]").set_input_files(
        {"name": "class.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    )
    click_button(course.page, "Preview the import")
    click_button(course.page, "Import")
    course.follow_links("People")
    rows = course.download_rows(course.page.get_by_role("link", name="Download sign-in links"))
    return {student_id: row["link"] for student_id, row in rows.items()}


def run_homework(course, student_client, links):
    course.follow_links("Assignments", "New assignment")
    course.save_assignment(
        {"Title": "Homework", "Short name": "hw", "Mode": "homework", "Due": format_future_time(days=1)}, "kmeans"
    )
    for student_id in ("001", "002"):
        student_client.goto(links[student_id])
        student_client.get_by_role("link", name="1. k-means").click()
        fill_answers(
            student_client,
            simulate_answers(course.fetch_problem("hw", student_id), StudentProfile(slip="centroids1.c1.x"), Random(0)),
        )
        click_button(student_client, "Hand in")
        expect(student_client.locator("#result")).to_contain_text("Round 1 · Centroids")
        expect(student_client.locator("[data-score]")).to_have_text("98.61%")  # one of 18 cells that share 25%
        expect(student_client.locator(".cell .verdict")).to_have_count(0)
        if student_id == "001":
            fill_answers(student_client, get_correct_answers(course.fetch_problem("hw", student_id)))
            click_button(student_client, "Hand in a new attempt")
            expect(student_client.locator("[data-score]")).to_have_text("100%")

    course.follow_links("Gradebook", NAMES["003"])
    course.page.get_by_text("Extension and extra attempts").click()
    course.page.get_by_label("Due for them").fill(extended := format_future_time(days=5))
    click_button(course.page, "Save their terms")
    course.follow_links("Assignments", "Homework", "Edit")
    course.save_assignment({"Due": format_future_time(minutes=-2)}, consequence="which has passed")
    student_client.reload()
    expect(student_client.locator("td.wrong")).to_have_count(1)
    expect(student_client.get_by_role("link", name="See the worked solution")).to_be_visible()
    expect(student_client.get_by_role("button", name="Hand in")).to_have_count(0)

    student_client.goto(links["003"])
    expect(student_client.get_by_text(f"Due {extended.replace('T', ' ')} UTC+07")).to_be_visible()
    student_client.get_by_role("link", name="1. k-means").click()
    fill_answers(student_client, get_correct_answers(course.fetch_problem("hw", "003")) | {"result.converged": ""})
    click_button(student_client, "Hand in")
    click_button(student_client, "Hand it in as it is")
    expect(student_client.locator("[data-score]")).to_have_text("95%")
    return 0.9861


def run_exam(course, student_client, links):
    course.follow_links("Assignments", "New assignment")
    rules = {
        "Mode": "exam",
        "Due": format_future_time(hours=1),
        "Time limit in minutes": str(EXAM_SECONDS / 60),
        "Room code": "owl",
    }
    course.save_assignment({"Title": "Final", "Short name": "final", **rules, "Grace": "2"}, "pair-counting")
    student_client.goto(links["001"])
    student_client.get_by_label("The code announced in the room").fill("OWL")
    click_button(student_client, "Start the exam")
    expect(student_client.get_by_role("timer")).to_contain_text("Time left: 0:")
    key = get_correct_answers(course.fetch_problem("final", "001"))
    fill_answers(student_client, {cell: text for cell, text in key.items() if cell.startswith("pairs")})
    # Nobody presses Hand in.
    expect(student_client.get_by_text("what you had saved has been handed in")).to_be_visible(timeout=30_000)
    expect(student_client.locator("#final")).to_contain_text("– of 10 marks")

    course.follow_links("Edit")
    course.save_assignment({"Due": format_future_time(minutes=-1)}, consequence="which has passed")
    click_button(course.page, "Release the results")
    student_client.reload()
    student_client.get_by_role("link", name="1. Rand and Jaccard").click()
    expect(student_client.locator("td.correct")).to_have_count(4)
    expect(student_client.locator("td.blank")).to_have_count(2)


def override_and_regrade(course, score_with_error):
    course.follow_links("Gradebook", NAMES["003"])
    section = course.page.get_by_role("region", name="Homework")
    section.get_by_text("Override", exact=True).click()
    section.get_by_label("Marks, out of 10").fill("9.75")
    section.get_by_label("Reason").fill("Answered aloud")
    section.get_by_role("button", name="Set the score").click()

    course.follow_links("Assignments", "Homework", "Edit")
    course.save_assignment({"follow-through": "0.5"}, consequence="until you regrade")
    course.follow_links("Regrade")
    expect(course.page.get_by_role("heading", name="2 submissions would change")).to_be_visible()
    click_button(course.page, "Apply these changes")
    expect(course.page.get_by_text("2 submissions have been regraded")).to_be_visible()
    scores = [student_row["scores"]["hw"][0] for student_row in course.get_json("grades")["students"]]
    assert (scores[0], scores[1] < score_with_error, scores[2]) == (1, True, 0.975)


def assert_grades_agree(course, student_client, links):
    course.follow_links("Export and import")
    exported = course.download_rows(course.page.get_by_role("button", name="CSV", exact=True))
    assert [row["name"] for row in exported.values()] == ["<b>Bo</b>", "'=1+1", "O'Neil, Jr."]
    assert [bool(row["final"]) for row in exported.values()] == [True, False, False]
    course.follow_links("Gradebook")
    for student_row in course.get_json("grades")["students"]:
        student_id = student_row["student_id"]
        marks = {code: "" if earned is None else f"{earned:g}" for code, earned in student_row["marks"].items()}
        assert {code: exported[student_id][code] for code in marks} == marks
        row = course.page.get_by_role("row").filter(has_text=student_id).locator("td, th")
        expect(row).to_have_text([student_id, NAMES[student_id], *marks.values()])
        student_client.goto(links[student_id])
        for code, earned in marks.items():
            expect(student_client.locator(f"#{code}")).to_contain_text(f"{earned or '–'} of 10 marks")
            if earned:
                expect(student_client.locator(f"#{code} .row-status")).to_have_text(
                    format_percent(student_row["scores"][code][0])
                )
    expect(student_client.get_by_text("Answered aloud")).to_be_visible()
