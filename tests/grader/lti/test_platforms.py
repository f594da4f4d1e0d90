"""The fakes are strict: a careless tool, written here, is refused as it would be by the real ones."""

import secrets
from datetime import UTC, datetime
from urllib.parse import urlencode

import httpx
import jwt
import pytest
from flask import Flask, redirect, request

from tests.support.fake_lms import faults, names
from tests.support.fake_lms.keys import Keys
from tests.support.fake_lms.launches import FIXED_PARAMETERS
from tests.support.fake_lms.tokens import ASSERTION_TYPE


class BareTool:
    def __init__(self, lms, http_server):
        self.lms, self.keys, self.http = lms, Keys("first"), httpx.Client(verify=False, trust_env=False)
        self.url = f"http://127.0.0.1:{http_server.port}"
        http_server.app = Flask(__name__)
        http_server.app.add_url_rule("/lti/jwks", view_func=self.keys.build_key_set)
        http_server.app.add_url_rule("/lti/login", view_func=self.start_login, methods=["POST"])
        lms.add_tool(self.url)
        self.course = lms.add_course()
        self.student, self.link = lms.enrol_user(self.course), lms.add_link(self.course)

    def start_login(self):
        hints = {name: request.form[name] for name in ("client_id", "login_hint", "lti_message_hint")}
        self.auth_parameters = (
            FIXED_PARAMETERS | hints | {"redirect_uri": f"{self.url}/lti/launch", "state": "s", "nonce": "n"}
        )
        return redirect(f"{self.lms.url('auth')}?{urlencode(self.auth_parameters)}")

    def fetch_claims(self, browser_client, url):
        return jwt.decode(
            browser_client.open(url, stop_before="id_token").fields["id_token"], options={"verify_signature": 0}
        )

    def sign_claims(self, **claims):
        now, client = int(self.lms.now()), self.lms.tool.client_id
        default_claims = {"iss": client, "sub": client, "aud": self.lms.url("token"), "iat": now, "exp": now + 60}
        return self.keys.sign_claims(default_claims | {"jti": secrets.token_hex(4)} | claims)

    def request_token(self, scopes=names.SCOPES, **claims):
        form = {"grant_type": "client_credentials", "client_assertion_type": ASSERTION_TYPE, "scope": " ".join(scopes)}
        return self.http.post(self.lms.url("token"), data=form | {"client_assertion": self.sign_claims(**claims)})

    def post_score(self, offset_seconds=0, media_type=names.SCORE_TYPE, **changes):
        timestamp = datetime.fromtimestamp(self.lms.now() + offset_seconds, UTC).isoformat(timespec="milliseconds")
        score = {"userId": self.student.sub, "timestamp": timestamp, "scoreGiven": 1, "scoreMaximum": 2}
        score |= {"activityProgress": "Completed", "gradingProgress": "FullyGraded"} | changes
        headers = {"Authorization": f"Bearer {self.request_token().json()['access_token']}", "Content-Type": media_type}
        path_parameters = {
            "course": self.course.number,
            "column": self.link.column.number,
        } | self.lms.build_service_query(self.course)
        return self.http.post(self.lms.url("scores", **path_parameters), json=score, headers=headers).status_code


@pytest.fixture
def tool(lms, http_server):
    lms.clock = lambda: 1_800_000_000.25
    return BareTool(lms, http_server)


def test_a_hint_works_once_and_only_for_a_registered_url(lms, tool, browser_client):
    claims = tool.fetch_claims(browser_client, lms.create_launch_url(tool.student, tool.link))
    assert (claims["sub"], claims["nonce"]) == (tool.student.sub, "n")
    assert lms.spent_hint_error in tool.http.get(lms.url("auth"), params=tool.auth_parameters).text
    assert (
        tool.http.get(lms.url("auth"), params=tool.auth_parameters | {"redirect_uri": f"{tool.url}/"}).status_code
        == 400
    )


def test_tokens(lms, tool):
    is_canvas = lms.family == "canvas"
    assert tool.request_token(aud=lms.url("token") + "/").is_success != is_canvas
    assert tool.request_token(iat=int(lms.now()) + 2).is_success == is_canvas
    lms.tool.scopes = [names.READ_MEMBERS]
    assert tool.request_token().is_success != is_canvas
    assert tool.request_token([names.SCORE]).json()["error"] == "invalid_scope"


def test_scores(lms, tool):
    is_canvas = lms.family == "canvas"
    assert (tool.post_score(), tool.link.get_score(tool.student)) == (200, 5)
    assert tool.post_score(offset_seconds=0.5) == (200 if is_canvas else 409)
    assert tool.post_score(offset_seconds=-1) == (400 if is_canvas else 409)
    assert tool.post_score(offset_seconds=2, media_type="application/json") == (200 if is_canvas else 400)
    assert tool.post_score(offset_seconds=2, userId=lms.enrol_user(tool.course, "teacher").sub) == (
        422 if is_canvas else 400
    )
    assert (tool.post_score(offset_seconds=2, scoreGiven=3), tool.link.get_score(tool.student)) == (
        200,
        15 if is_canvas else 10,
    )
    lms.inject_fault(faults.drop_response, "scores")
    with pytest.raises(httpx.TransportError):
        tool.post_score(offset_seconds=3, gradingProgress="Pending")
    assert tool.link.get_score(tool.student) is None


def test_a_deep_linking_answer_must_bring_the_data_back(lms, tool, browser_client):
    auth_parameters = tool.fetch_claims(
        browser_client, lms.create_picker_url(lms.enrol_user(tool.course, "teacher"), tool.course, data="kept")
    )
    answer = {name: auth_parameters[name] for name in ("nonce", names.LTI + "version", names.LTI + "deployment_id")} | {
        "aud": lms.issuer,
        names.LTI + "message_type": "LtiDeepLinkingResponse",
        names.DL + "content_items": [{"type": "ltiResourceLink", "title": "k", "lineItem": {"scoreMaximum": 7}}],
    }
    url = auth_parameters[names.DL + "deep_linking_settings"]["deep_link_return_url"]
    assert tool.http.post(url, data={"JWT": tool.sign_claims(**answer)}).status_code == 400
    assert tool.http.post(url, data={"JWT": tool.sign_claims(**answer, **{names.DL + "data": "kept"})}).is_success
    assert tool.course.links[-1].column.maximum == 7
