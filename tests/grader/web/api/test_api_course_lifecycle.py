"""Running a course through the API."""

from datetime import timedelta

import pytest

from exercises import read_problem
from grader.assignments.extensions import follow_lms_due
from grader.auth.sign_in_links import compute_link_token
from grader.courses import members
from tests.support.api_calls import COURSE, EXERCISE, HOMEWORK, ApiClient, on_sqlite
from tests.support.helpers import CLASSROOM, get_correct_answers

SET = {"id": "hw", "due": "2027-03-02", "late_penalty": 50, "exercise": [{"kind": "kmeans"}, {"problem": CLASSROOM}]}
EXTENSION = HOMEWORK + "/students/s1/extension"


@pytest.fixture
def api(app, course_fixture):
    return ApiClient(app)


def test_a_course_from_its_making_to_its_gradebook(app, course_fixture, api):
    created = api("POST", "/courses", {"id": "th1", "title": "การจัดกลุ่ม", "timezone": "Asia/Bangkok"})
    assert app.test_client().get(created["instructor_link"]).status_code == 302
    course = "/courses/th1"
    homework, exercise = course + "/assignments/hw", course + "/assignments/hw/students/65/001/exercises/2"
    api("POST", course + "/students", {"student_id": "65/001", "name": "สมชาย"})
    changes = api("POST", course + "/roster", {"students": [{"student_id": "002", "name": "陳怡君"}]})
    assert (changes["added"], changes["absent"]) == (["002"], ["65/001"])
    published = api("PUT", homework, SET)
    assert (published["is_new"], published["due"], published["marks"]) == (True, "2027-03-02T16:59:00+00:00", 20)
    assert api("PUT", homework, api("GET", homework)["set"]) == published | {"is_new": False}

    def get_marks():
        return {row["student_id"]: row["marks"]["hw"] for row in api("GET", course + "/grades")["students"]}

    course_fixture.set_clock("2027-03-02 20:00")
    api(
        "POST",
        exercise + "/submissions",
        {"answers": get_correct_answers(read_problem(api("GET", exercise)["problem"]))},
    )
    assert get_marks() == {"002": None, "65/001": 5}
    api("PUT", homework + "/students/65/001/extension", {"due": "2027-03-09 12:00"})
    [extension] = api("GET", homework + "/extensions")["items"]
    assert (extension["due"], get_marks()["65/001"]) == ("2027-03-09T05:00:00+00:00", 10)
    assert api("POST", exercise + "/overrides", {"marks": 7.5, "reason": "By hand"})["marks"] == 7.5
    assert [(item["exercise"], item["made_by"]) for item in api("GET", homework + "/overrides")["items"]] == [
        (2, "test")
    ]
    assert api("POST", exercise + "/overrides", {"marks": None, "reason": "A slip"})["marks"] == 10
    api("DELETE", homework + "/students/65/001/extension", confirm="true")
    assert (get_marks()["65/001"], api("GET", homework + "/extensions")["items"]) == (5, [])
    assert api("PUT", homework + "/exercises/2/void")["marks"] == 10
    assert api("DELETE", homework + "/exercises/2/void")["marks"] == 20
    assert api("PUT", course + "/students/65/001/withdrawal")["withdrawn"]
    assert get_marks() == {"002": None}
    assert api("PATCH", course, {"conventions": {"decimals": 3}})["title"] == "การจัดกลุ่ม"
    assert api("PUT", course + "/archive")["archived"]
    assert api.send_request("POST", course + "/students", {"student_id": "003"}).status_code == 403


@on_sqlite
def test_release_regrade_and_delete(course_fixture, api):
    exam = {"id": "hw", "mode": "exam", "due": "2027-03-02", "room_code": "owl", "exercise": [{"problem": CLASSROOM}]}
    api("PUT", HOMEWORK, exam)
    assert api.send_request("GET", EXERCISE).status_code == 403
    key = get_correct_answers(read_problem(api("GET", EXERCISE, room_code="owl")["problem"]))
    api("POST", EXERCISE + "/submissions", {"answers": key | {"round1.A1.d1": 99}})
    assert api.send_request("POST", HOMEWORK + "/release").status_code == 409
    course_fixture.set_clock("2027-03-04 00:00")
    assert api("POST", HOMEWORK + "/release")["released"]
    api("PUT", HOMEWORK, exam | {"follow_through": 0}, confirm="true")
    api("POST", HOMEWORK + "/regrade")
    with course_fixture.site.database.open_write_session() as session:
        session.connection().exec_driver_sql("UPDATE marks SET score = 0.25")
    [change] = api("POST", HOMEWORK + "/regrade", {"dry_run": True})["items"]
    assert (change["student_id"], change["old"], course_fixture.get_score(course_fixture.s1)) == ("s1", 0.25, 0.25)
    assert api("POST", HOMEWORK + "/regrade")["items"] == [change]
    assert course_fixture.get_score(course_fixture.s1) == change["new"]
    api("PUT", COURSE + "/assignments/spare", SET | {"id": "spare"}, confirm="true")
    api("DELETE", COURSE + "/assignments/spare")
    assert [item["id"] for item in api("GET", COURSE + "/assignments")["items"]] == ["hw"]


@on_sqlite
def test_a_due_time_from_an_lms_is_not_listed_as_an_extension(course_fixture, api):
    homework = course_fixture.publish_assignment("due = 2027-03-02")
    with course_fixture.site.database.open_write_session() as session:
        follow_lms_due(session, course_fixture.s1, homework, course_fixture.now + timedelta(days=9))
    assert api("GET", HOMEWORK + "/extensions")["items"] == []


@on_sqlite
def test_pages_give_each_item_once_while_the_list_changes(course_fixture, api):
    api("POST", COURSE + "/roster", {"students": [{"student_id": f"n{number}"} for number in range(9)]})
    received_ids, page = [], {"next": ""}
    while page["next"] is not None:
        page = api("GET", COURSE + "/students", limit=4, cursor=page["next"])
        received_ids += [student["student_id"] for student in page["items"]]
        if len(received_ids) == 4:
            course_fixture.add_person("a")
    assert received_ids == ["s1", "s2", "s3", *(f"n{number}" for number in range(9)), "a"]
    assert api("GET", COURSE + "/students", limit=13)["next"] is None


@on_sqlite
def test_errors_name_their_field(course_fixture, api):
    course_fixture.publish_assignment("due = 2027-03-02")
    sheet, repeated = {"answers": {}}, [{"student_id": "a"}, {"student_id": " a"}]
    for method, path, body, field in [
        ("POST", "/problems", {"kind": "k-means"}, "kind"),
        ("POST", "/problems", {"kind": "kmeans", "preset": "x"}, "preset"),
        ("POST", "/problems", {"kind": "kmeans", "settings": {"n": 0}}, "settings.n"),
        ("POST", "/grade/batch", {"items": [sheet]}, "items[1].problem"),
        ("POST", "/grade/batch", {"problem": CLASSROOM, "items": [sheet, {"answers": {"x": 1}}]}, "items[2].answers"),
        ("POST", "/grade/batch", {"problem": CLASSROOM | {"rounds": 8}, "items": [sheet] * 1000}, "items"),
        ("POST", "/grade/batch", {"problem": CLASSROOM, "items": [sheet] * 1001}, "items"),
        ("POST", "/courses", {"id": "a b"}, "id"),
        ("POST", "/courses", {"id": "a", "timezone": "Bangkok"}, "timezone"),
        ("POST", "/courses", {"id": "a", "language": "xx"}, "language"),
        ("POST", "/courses", {"id": "a", "title": "\0"}, "title"),
        ("POST", COURSE + "/students", {"student_id": "6.5E+9"}, "student_id"),
        ("POST", COURSE + "/students", {"student_id": "a", "email": "x" * 300}, "email"),
        ("POST", COURSE + "/roster", {"students": repeated}, "students[2].student_id"),
        ("POST", COURSE + "/students/s1/sign-in-links", {"minutes": 61}, "minutes"),
        ("PUT", HOMEWORK, SET | {"id": "other"}, "id"),
        ("PUT", HOMEWORK, SET | {"exercise": [{"problem": "classroom.json"}]}, "exercise[1].problem"),
        ("PUT", EXTENSION, {"due": "2570-03-05"}, "due"),
        ("PUT", EXTENSION, {"extra_minutes": 5}, "extra_minutes"),
        ("POST", EXERCISE + "/overrides", {"marks": 11, "reason": "x"}, "marks"),
    ]:
        response = api.send_request(method, path, body)
        assert (response.status_code, response.json.get("field")) == (422, field), response.json
    assert api.send_request("GET", COURSE + "/students", limit=0).json["field"] == "limit"


@on_sqlite
def test_a_batch_gives_what_each_sheet_gives_alone(api):
    other = api("POST", "/problems", {"kind": "dbscan", "seed": 1})["problem"]
    items = [
        {"id": "a", "answers": {"round1.A3.d2": 8}},
        {"problem": other, "answers": get_correct_answers(read_problem(other))},
    ]
    first, second = api("POST", "/grade/batch", {"problem": CLASSROOM, "items": items})["items"]
    assert first == {"id": "a"} | api("POST", "/grade", {"problem": CLASSROOM, "answers": items[0]["answers"]})
    assert (second["id"], second["score"]) == (None, 1)


@on_sqlite
def test_a_short_link_works_until_it_ends_and_hides_the_lasting_one(app, course_fixture, api):
    def create_link():
        return api("POST", COURSE + "/students/s1/sign-in-links", {"minutes": 5})["url"]

    def can_sign_in(url):
        return app.test_client().get(url).status_code == 302

    url, browser = create_link(), app.test_client()
    assert can_sign_in(url)  # a mail scanner
    page = browser.get(url, follow_redirects=True)
    assert "Name of s1" in page.text
    permanent_link = compute_link_token(course_fixture.site, course_fixture.s1).partition("-")[2]
    assert permanent_link not in url + page.text + str([step.headers for step in page.history])
    person, expires_at, signature = url.rpartition("/")[2].split("-")
    for changed in (
        f"/enter/{person}-{int(expires_at) + 1}",
        f"/enter/{course_fixture.s2.id}-{expires_at}",
        f"/go/{person}",
    ):
        assert not can_sign_in(f"{changed}-{signature}")
    course_fixture.now += timedelta(minutes=5)
    assert not can_sign_in(url)
    assert browser.get("/courses/dm/").status_code == 200
    url = create_link()
    members.reissue_link(course_fixture.site, course_fixture.staff, course_fixture.s1)
    assert not can_sign_in(url)
    url = create_link()
    api("PUT", COURSE + "/students/s1/withdrawal")
    assert not can_sign_in(url)
    assert api.send_request("POST", COURSE + "/students/s1/sign-in-links").status_code == 409
    assert api.send_request("POST", COURSE + "/students/instructor/sign-in-links").status_code == 404
