"""The OpenAPI document, its page, and Schemathesis against the routes that it describes."""

import html
import re
import shlex
from collections import defaultdict

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from exercises.catalogue import list_kind_names
from grader.web.api.route_registry import ROUTES
from tests.support.api_calls import EXERCISE, HOMEWORK, ApiClient, on_sqlite
from tests.support.helpers import CLASSROOM

pytestmark = on_sqlite
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
PATH_PARAMETERS = {"course_id": "dm", "assignment_id": "hw", "student_id": "s1", "number": 1, "token_id": 1}
VALID_FIELDS = {"kind": "kmeans", "problem": CLASSROOM, "sheet_id": 1}
INVERSE_OPERATIONS = {
    "archive_course": "reopen_course",
    "withdraw_student": "reinstate_student",
    "void_exercise": "restore_exercise",
}


def test_schemathesis_finds_no_fault(app, course_fixture):
    course_fixture.publish_assignment("due = 2027-03-02\nattempts = 100")
    course_fixture.submit_answers(course_fixture.s1, {"round1.A1.d1": "77"})
    ApiClient(app)  # the token to revoke
    api, routes = ApiClient(app), {route.name: route for route in ROUTES}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app)
    schema.validate()
    assert schema.raw_schema["components"]["schemas"]["GradeRequest"]["properties"]["follow_through"]["maximum"] == 1
    statuses = defaultdict(set)

    def fuzz_operation(name):
        operation = schema.find_operation_by_id(name)
        path_parameters = {part: value for part, value in PATH_PARAMETERS.items() if f"{{{part}}}" in operation.path}
        route = routes[name]
        has_input = route.body_model or route.documented_body_model or (route.method == "GET" and route.query_model)
        modes = list(GenerationMode) if has_input else [GenerationMode.POSITIVE]

        @seed(1)
        @settings(
            max_examples=8 if len(modes) > 1 else 1,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(mode, path_parameters=path_parameters) for mode in modes))
        def run_case(case):
            if isinstance(case.body, dict):  # no random value is a kind, a problem or a sheet id
                case.body |= {field: value for field, value in VALID_FIELDS.items() if field in case.body}
            response = case.call_and_validate(headers={"Authorization": f"Bearer {api.token}"}, checks=CHECKS)
            statuses[name].add(response.status_code)

        run_case()
        if undo := routes.get(INVERSE_OPERATIONS.get(name)):
            api(undo.method, undo.path.format(**PATH_PARAMETERS))

    for name in routes:
        fuzz_operation(name)
    assert not {403, 404} & set().union(*statuses.values())  # it reached the course and the student
    assert sum(min(status_codes) < 300 for status_codes in statuses.values()) > len(routes) * 2 / 3


def test_json_of_any_depth_is_rejected_cleanly(app, course_fixture):
    course_fixture.publish_assignment()
    api = ApiClient(app)
    for depth in (40, *range(900, 1000, 10), 100_000):
        nested = "[" * depth + "]" * depth
        for method, path, body in (
            ("POST", "/solve", '{"problem": {"kind": %s}}'),
            ("POST", EXERCISE + "/submissions", '{"answers": {"round1.A1.d1": %s}}'),
            ("PUT", HOMEWORK, '{"mode": %s}'),
        ):
            headers = {"Authorization": f"Bearer {api.token}"}
            response = app.test_client().open("/api/v1" + path, method=method, data=body % nested, headers=headers)
            assert response.status_code == 400 and "nested too deeply" in response.json["detail"]


def test_a_number_out_of_range_is_not_found(app):
    for number in (0, 2**31, "9" * 5000):
        for method in ("PUT", "DELETE"):
            url = f"/api/v1{HOMEWORK}/exercises/{number}/void"
            assert app.test_client().open(url, method=method).status_code == 404


def test_the_reference_needs_no_token_nothing_inline_and_no_other_host(app):
    client, site = app.test_client(), "http://localhost/grader"
    assert client.get("/api/v1/openapi.json", base_url=site).json["servers"] == [{"url": "/grader"}]
    page = client.get("/api/v1/docs", base_url=site).text
    ids = set(re.findall(r' id="(.*?)"', page))
    assert ids >= {route.name for route in ROUTES}
    for target in re.findall(r' (?:href|src)="(.*?)"', page):
        assert target[1:] in ids if target.startswith("#") else target.startswith(("/grader/", "?")), target
    assert not re.search("<script(?![^>]* src=)|<style| style=", page)


def test_the_reference_explains_tokens_and_its_examples_run(app):
    client, token = app.test_client(), ApiClient(app).token
    page = client.get("/api/v1/docs").text
    assert all(text in page for text in ("grader token create NAME", "--course", "--grading-only"))
    commands = [shlex.split(html.unescape(text)) for text in re.findall("<code>(curl .*?)</code>", page, re.DOTALL)]
    responses = [
        client.post(command[1], data=command[-1], headers={"Authorization": f"Bearer {token}"}) for command in commands
    ]
    assert [response.status_code for response in responses] == [200, 200]
    assert responses[1].json["cells"]["round1.A1.d2"] == {"verdict": "correct"}


def test_every_field_of_a_set_is_described_and_accepted(app, course_fixture):
    client, headers = app.test_client(), {"Authorization": f"Bearer {ApiClient(app).token}"}
    schemas = client.get("/api/v1/openapi.json").json["components"]["schemas"]
    set_fields, exercise_fields = (schemas[name]["properties"] for name in ("SetFile", "ExerciseEntry"))
    assert all(field.get("description") for field in [*set_fields.values(), *exercise_fields.values()])
    assert not {"data", "columns", "header"} & exercise_fields.keys()
    for mode in set_fields["mode"]["enum"]:
        body = {"id": mode, "mode": mode, "due": "2099-01-01", "exercise": [{"kind": "distances"}]}
        assert client.put(f"/api/v1/courses/dm/assignments/{mode}", json=body, headers=headers).status_code == 200


def test_every_cell_format_is_described(app):
    client, headers = app.test_client(), {"Authorization": f"Bearer {ApiClient(app).token}"}
    cell_schema = client.get("/api/v1/openapi.json").json["components"]["schemas"]["Cell"]
    for kind in list_kind_names():
        sheet = client.post("/api/v1/problems", json={"kind": kind, "seed": 1}, headers=headers).json["sheet"]
        for cell in sheet["cells"].values():
            assert f"`{cell['format']}`:" in cell_schema["properties"]["format"]["description"]
