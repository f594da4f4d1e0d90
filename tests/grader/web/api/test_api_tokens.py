"""Authorization of every API route for every token type, and the data that a grading-only token cannot read."""

import json

from exercises import generate
from exercises.catalogue import list_kind_names
from grader.auth.api_tokens import list_api_tokens, revoke_token
from grader.courses.lifecycle import build_course, create_course
from grader.storage.models import METADATA
from grader.web.api.route_registry import ROUTES
from tests.support.api_calls import EXERCISE, HOMEWORK, ApiClient, on_sqlite
from tests.support.helpers import CLASSROOM, get_correct_answers

FULL = {"site", "course", "other course"}
ANY = FULL | {"grading", "course grading", "other course grading"}
ADMINISTERING = {"site", "course"}
MARKING = ADMINISTERING | {"grading", "course grading"}
SHEET = {"problem": CLASSROOM, "answers": {}}
# Who may use each route, with a body that it takes. They are tried in this order.
ALLOWED = {
    "list_kinds": (ANY, None),
    "make_problem": (ANY, {"kind": "kmeans"}),
    "solve_problem": (FULL, {"problem": CLASSROOM}),
    "grade_answers": (ANY, SHEET),
    "grade_batch": (ANY, {"items": [SHEET]}),
    "list_courses": (FULL, None),
    "create_course": ({"site"}, {"id": "new"}),
    "get_course": (ADMINISTERING, None),
    "change_course": (ADMINISTERING, {"title": "Changed"}),
    "archive_course": (ADMINISTERING, None),
    "reopen_course": (ADMINISTERING, None),
    "list_students": (ADMINISTERING, None),
    "add_student": (ADMINISTERING, {"student_id": "s9"}),
    "import_roster": (ADMINISTERING, {"students": [{"student_id": "s8"}]}),
    "get_student": (ADMINISTERING, None),
    "withdraw_student": (ADMINISTERING, None),
    "reinstate_student": (ADMINISTERING, None),
    "make_sign_in_link": (ADMINISTERING, {}),
    "publish_assignment": (ADMINISTERING, {"id": "hw", "attempts": 9, "exercise": [{"kind": "kmeans"}]}),
    "list_assignments": (ADMINISTERING, None),
    "get_assignment": (ADMINISTERING, None),
    "get_problem": (MARKING, None),
    "submit": (MARKING, {"answers": {}}),
    "list_submissions": (MARKING, None),
    "forfeit_attempts": (MARKING, {"confirm": True}),
    "extend": (ADMINISTERING, {"extra_attempts": 1}),
    "list_extensions": (ADMINISTERING, None),
    "end_extension": (ADMINISTERING, None),
    "override_marks": (ADMINISTERING, {"marks": 1, "reason": "x"}),
    "list_overrides": (ADMINISTERING, None),
    "void_exercise": (ADMINISTERING, None),
    "restore_exercise": (ADMINISTERING, None),
    "regrade_assignment": (ADMINISTERING, {}),
    "release_exam": (ADMINISTERING, None),
    "delete_assignment": (ADMINISTERING, None),
    "get_gradebook": (ADMINISTERING, None),
    "list_grade_changes": (ADMINISTERING, None),
    "list_tokens": (FULL, None),
    "revoke_token": (ADMINISTERING, None),
}
MAY_CONFLICT = {"add_student", "release_exam", "delete_assignment"}  # there already; not an exam; begun


@on_sqlite
def test_every_route_with_every_sort_of_token(app, course_fixture):
    course_fixture.publish_assignment()
    create_course(course_fixture.site, build_course("other", "", "UTC"))
    clients = {"revoked": ApiClient(app), "wrong": ApiClient(app, token="cg_wrong"), "none": ApiClient(app, token=" ")}
    revoke_token(course_fixture.site, 1)
    ApiClient(app, "dm")  # the token to revoke
    clients |= {"site": ApiClient(app), "grading": ApiClient(app, grading_only=True)}
    for name, course in (("course", "dm"), ("other course", "other")):
        clients |= {name: ApiClient(app, course), f"{name} grading": ApiClient(app, course, grading_only=True)}
    routes = {route.name: route for route in ROUTES}
    assert routes.keys() == ALLOWED.keys()
    served = {rule.endpoint for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/")}
    assert served - {f"api.{name}" for name in routes} == {
        "api.reference.get_openapi_document",
        "api.reference.show_reference",
    }

    def request_status(client_name, name):
        path = routes[name].path.format(course_id="dm", assignment_id="hw", student_id="s1", number=1, token_id=2)
        return clients[client_name].send_request(routes[name].method, path, ALLOWED[name][1]).status_code

    before = {table: course_fixture.read_rows(table) for table in METADATA.tables}
    for name, (allowed, _) in ALLOWED.items():
        for client_name in sorted(clients.keys() - allowed):
            hidden = (name, client_name) == ("revoke_token", "other course")
            assert request_status(client_name, name) == (404 if hidden else 403 if client_name in ANY else 401), (
                name,
                client_name,
            )
    assert {table: course_fixture.read_rows(table) for table in METADATA.tables} == before
    for name, (allowed, _) in ALLOWED.items():
        for client_name in sorted(allowed):
            status_code = request_status(client_name, name)
            assert status_code == routes[name].status or (status_code == 409 and name in MAY_CONFLICT), (
                name,
                client_name,
            )


def test_a_course_token_sees_only_its_own_course_and_tokens(app, course_fixture):
    create_course(course_fixture.site, build_course("other", "", "UTC"))
    site_api, course_api, _ = ApiClient(app), ApiClient(app, "dm"), ApiClient(app, "other")
    assert [course["id"] for course in course_api("GET", "/courses")["items"]] == ["dm"]
    assert [token["course"] for token in course_api("GET", "/tokens")["items"]] == ["dm"]
    assert course_api.send_request("DELETE", "/tokens/1").status_code == 404
    assert site_api("DELETE", "/tokens/2") == site_api("DELETE", "/tokens/2")
    assert course_api.send_request("GET", "/kinds").status_code == 401
    assert course_api.token[3:] not in json.dumps(site_api("GET", "/tokens"))


@on_sqlite
def test_the_commands_list_and_revoke(app, course_fixture, grader):
    token = grader("token", "create", "quiz server", "--course", "dm", "--grading-only").stdout.strip()
    [token_json] = json.loads(grader("token", "list", "--format", "json").stdout)
    assert (
        token_json.items() >= {"name": "quiz server", "course": "dm", "grading_only": True, "revoked_at": None}.items()
    )
    assert "Grading only" in grader("token", "list").stdout
    assert ApiClient(app, token=token).send_request("GET", "/kinds").status_code == 200
    assert grader("token", "revoke", token_json["id"]).exit_code == 0
    assert ApiClient(app, token=token).send_request("GET", "/kinds").status_code == 401
    assert list_api_tokens(course_fixture.site)[0].revoked_at == course_fixture.now
    unknown = grader("token", "revoke", 99)
    assert unknown.exit_code != 0 and "there is no token 99" in unknown.stderr


def build_custom_quiz(correct):
    options = [{"text": text, "reason": "SECRET", "right": text == correct} for text in "xyz"]
    questions = [
        {"type": "single", "text": "Which?", "options": options},
        {"type": "numeric", "text": "How many?", "answer": 731.25, "reason": "SECRET"},
    ]
    return {"kind": "concepts", "seed": 1, "settings": {"questions": questions, "bank": False}}


@on_sqlite
def test_a_grading_only_token_grades_a_quiz_without_seeing_its_answers(app):
    api, full = ApiClient(app, grading_only=True), ApiClient(app)
    generated, other = (api("POST", "/problems", build_custom_quiz(correct)) for correct in "xy")
    assert generated == api("POST", "/problems", build_custom_quiz("x"))
    problem = generated["problem"]
    assert generated["sheet"] == other["sheet"]
    assert problem | {"sealed": ""} == other["problem"] | {"sealed": ""}
    key = full("POST", "/solve", {"problem": problem})["answers"]
    assert (
        key
        == full("POST", "/solve", {"problem": full("POST", "/problems", build_custom_quiz("x"))["problem"]})["answers"]
    )
    assert api("POST", "/grade", {"problem": problem, "answers": key})["score"] == 1
    assert api("POST", "/grade", {"problem": other["problem"], "answers": key})["score"] == 0.5
    responses = [
        api.send_request("POST", "/grade", {"problem": problem, "answers": dict.fromkeys(key, "731")}),
        api.send_request("POST", "/grade", {"problem": problem, "answers": {"q1.answe": "A"}}),
        api.send_request("POST", "/grade/batch", {"problem": problem, "items": [{"answers": {}}]}),
        api.send_request("POST", "/solve", {"problem": problem}),
    ]
    assert [response.status_code for response in responses] == [200, 422, 200, 403]
    response_text = json.dumps([generated, *(response.json for response in responses)])
    assert "SECRET" not in response_text and "731.2" not in response_text
    for sealed in (problem["sealed"][4:], "é", 7, None, ""):
        rejected = api.send_request("POST", "/grade", {"problem": problem | {"sealed": sealed}, "answers": {}})
        assert (rejected.status_code, rejected.json["field"]) == (422, "problem.sealed")


@on_sqlite
def test_no_kind_has_a_message_that_depends_on_its_key(app):
    api = ApiClient(app, grading_only=True)
    for kind in list_kind_names():
        generated = api("POST", "/problems", {"kind": kind, "seed": 3})
        answers = dict.fromkeys(generated["sheet"]["cells"], "987")
        result = api("POST", "/grade", {"problem": generated["problem"], "answers": answers})
        messages = " ".join(cell.get("message", "") for cell in result["cells"].values())
        fractions = {
            text[:4] for text in get_correct_answers(generate(kind, "3")).values() if "." in text[:3] and len(text) > 3
        }
        assert not [text for text in fractions if text in messages], kind


@on_sqlite
def test_a_grading_only_token_cannot_read_the_key_from_a_course(app, course_fixture):
    course_fixture.publish_assignment(exercises='[[exercise]]\nkind = "concepts"\n')
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    api = ApiClient(app, "dm", grading_only=True)
    [submission] = api("GET", EXERCISE + "/submissions")["items"]
    assert submission["score"] == 1 and "answers" not in submission
    # With a seal, the route that stores nothing would mark guesses without using an attempt.
    problem = api("GET", EXERCISE)["problem"]
    assert api.send_request("POST", "/grade", {"problem": problem, "answers": {}}).status_code == 422
    assert api.send_request("GET", HOMEWORK).status_code == 403
