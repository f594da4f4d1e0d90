import pytest
import sqlalchemy as sa

from exercises.catalogue import list_kind_names
from grader.auth.api_tokens import create_token
from grader.storage.models.api import Token
from tests.support.api_calls import on_sqlite
from tests.support.helpers import CLASSROOM, LECTURER_ANSWERS


@pytest.fixture
def api(app, site):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {create_token(site, 'test')}"
    return lambda route, **request: client.open(f"/api/v1/{route}", method="POST" if request else "GET", **request)


def test_kinds_come_with_their_settings(api):
    kinds = {entry["kind"]: entry for entry in api("kinds").json}
    assert sorted(kinds) == sorted(list_kind_names())
    assert kinds["kmeans"]["settings"]["properties"]["rounds"]["default"] == 3


def test_make_solve_and_grade(api):
    request_body = {"kind": "kmeans", "seed": 5, "settings": {"n": 11, "rounds": 2}}
    generated = api("problems", json=request_body).json
    assert generated == api("problems", json=request_body).json
    assert list(generated["problem"]["points"]) == [f"A{number}" for number in range(1, 12)]
    answers = api("solve", json={"problem": generated["problem"]}).json["answers"]
    assert answers.keys() == generated["sheet"]["cells"].keys()
    assert api("grade", json={"problem": generated["problem"], "answers": answers}).json["score"] == 1


def test_the_lecturers_sheet_and_one_with_an_error(api):
    assert api("grade", json={"problem": CLASSROOM, "answers": LECTURER_ANSWERS}).json["score"] == 1
    result = api("grade", json={"problem": CLASSROOM, "answers": LECTURER_ANSWERS | {"round1.A3.d2": 8}}).json
    assert (result["score"], result["cells"]["round1.A1.d1"]) == (0.9944, {"verdict": "correct"})
    assert result["cells"]["round1.A3.d2"].items() >= {"verdict": "wrong", "mistake": None}.items()


@pytest.mark.parametrize(
    ("route", "request_options", "status", "detail"),
    [
        ("grade", {"data": "{"}, 400, "not valid JSON"),
        ("grade", {"data": "[" * 100_000}, 400, "nested too deeply"),
        ("grade", {"data": " " * 3_000_000}, 413, "too large"),
        ("grade", {"json": []}, 422, "must be an object"),
        ("grade", {"json": {"problem": CLASSROOM}}, 422, "answers: this field is required"),
        (
            "grade",
            {"json": {"problem": CLASSROOM, "answers": {"round9.A1.d1": 1}}},
            422,
            "answers: unknown cell 'round9",
        ),
        ("grade", {"json": {"problem": CLASSROOM, "answers": {"round1.A1.d1": {}}}}, 422, "must hold text"),
        ("solve", {"json": {"problem": CLASSROOM | {"rounds": 0}}}, 422, "problem.rounds: must be at least 1"),
        ("problems", {"json": {"kind": "k-means"}}, 422, "did you mean 'kmeans'"),
        ("problems", {"json": {"kind": "kmeans", "settings": {"round": 2}}}, 422, "settings: unknown field 'round'"),
        ("problems", {"json": {"kind": "kmeans", "seed": [1]}}, 422, "seed: must be"),
        ("nowhere", {}, 404, "nothing at this address"),
        ("grade", {}, 405, "does not take"),
    ],
)
@on_sqlite
def test_errors_are_problem_details(api, route, request_options, status, detail):
    response = api(route, **request_options)
    assert (response.status_code, response.mimetype) == (status, "application/problem+json")
    assert response.json["status"] == status
    assert detail in response.json["detail"]


@pytest.mark.parametrize("header", ["Bearer cg_wrong", "Bearer", "Basic YTpi", "Bearer a=b"])
@on_sqlite
def test_a_wrong_token_is_rejected(app, api, header):
    response = app.test_client().get("/api/v1/kinds", headers={"Authorization": header})
    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_command_prints_a_working_token_of_which_only_a_hash_is_stored(app, site, grader):
    [token] = grader("token", "create", "lms").stdout.splitlines()
    assert app.test_client().get("/api/v1/kinds", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    with site.database.open_read_session() as session:
        assert token[3:] not in str(session.execute(sa.select(Token.__table__)).all())
