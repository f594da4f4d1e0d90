"""An API client for tests, which validates every response against the OpenAPI document."""

from functools import cache

import jsonschema_rs
import pytest

from grader.auth.api_tokens import create_token
from grader.courses.queries import get_course_by_id
from grader.web.api.openapi import build_openapi_document
from grader.web.api.route_registry import ROUTES
from grader.web.api.routing import PREFIX

COURSE = "/courses/dm"
HOMEWORK = COURSE + "/assignments/hw"
EXERCISE = HOMEWORK + "/students/s1/exercises/1"
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@cache
def _build_validator(endpoint, status):
    [route] = [route for route in ROUTES if endpoint == f"api.{route.name}"]
    response = build_openapi_document()["paths"][PREFIX + route.path][route.method.lower()]["responses"][str(status)]
    if "$ref" in response:
        response = build_openapi_document()["components"]["responses"][response["$ref"].rpartition("/")[2]]
    [content] = response["content"].values()
    return jsonschema_rs.validator_for(
        content["schema"] | {"components": build_openapi_document()["components"]}, validate_formats=True
    )


class ApiClient:
    def __init__(self, app, course=None, *, grading_only=False, token=None):
        self.app = app
        site = app.extensions["site"]
        self.token = token or create_token(
            site, "test", course and get_course_by_id(site, course), grading_only=grading_only
        )

    def send_request(self, method, path, body=None, idempotency_key=None, **query):
        headers = {"Authorization": f"Bearer {self.token}"} | (
            {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        )
        client = self.app.test_client()
        response = client.open(PREFIX + path, method=method, json=body, headers=headers, query_string=query)
        if response.status_code != 204:
            endpoint, _ = self.app.url_map.bind("localhost").match(response.request.path, method)
            _build_validator(endpoint, response.status_code).validate(response.json)
        return response

    def __call__(self, *request, **options):
        """Send a request that must succeed, and return its JSON body."""
        response = self.send_request(*request, **options)
        assert response.status_code < 300, response.json
        return response.get_json(silent=True)
