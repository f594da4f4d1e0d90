"""The workload by which the server chooses a thread pool or process for a request."""

from grader.web.app import resolve_workload
from grader.web.workload import Workload

COURSE = "/api/v1/courses/dm"
EXERCISE = COURSE + "/assignments/hw/students/a/b/exercises/1"
REQUESTS = {
    Workload.STUDENT: [
        "POST /courses/staff/sheets/7",
        "POST /lms/student/courses/dm/sheets/7",
        "GET /static/site.css",
        "GET /healthz",
        "GET /lti/jwks",
        f"GET {EXERCISE}",
        f"POST {EXERCISE}/submissions",
    ],
    Workload.SLOW: [
        "GET /practice/kmeans",
        "POST /lti/launch",
        "GET /api/v1/docs",
        "POST /api/v1/grade/batch",
        f"POST {EXERCISE}/overrides",
        f"POST {COURSE}/students/s1/sign-in-links",
        "GET /unknown",
        "GET /courses/dm",
        "GET /courses/dm/sheets/" + "9" * 5000,
    ],
    Workload.CLASS: [
        "GET /courses/dm/staff/people",
        "GET /lms/instructor/courses/dm/staff/people",
        f"GET {COURSE}/students",
        f"POST {COURSE}/assignments/hw/regrade",
    ],
}


def test_a_request_has_the_workload_of_its_view_or_innermost_blueprint(app):
    expected = {request: workload for workload, requests in REQUESTS.items() for request in requests}
    assert {request: resolve_workload(app, *request.split()) for request in expected} == expected
