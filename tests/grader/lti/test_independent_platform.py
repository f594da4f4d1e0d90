"""The happy path against `lti1p3platform`, a platform that we did not write."""

from types import SimpleNamespace

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from flask import Flask, render_template_string, request
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration

from grader.lti.platforms import add_platform
from grader.storage.models.lti import Platform
from tests.grader.lti.launch_fixture import HOMEWORK, KMEANS, find_form, load_correct_answers, send_grades
from tests.support.fake_lms.keys import get_private_key
from tests.support.fake_lms.names import LIS
from tests.support.fake_lms.serving import LoopbackServer

SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
FORM = """<form method="post" action="{{ launch_url }}">
<input name="state" value="{{ state }}"><input name="id_token" value="{{ id_token }}"></form>"""


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, issuer, tool):
        key = get_private_key("independent")
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
        self._registration = (
            Registration()
            .set_iss(issuer)
            .set_client_id("client")
            .set_deployment_id("one")
            .set_oidc_login_url(f"{tool}/lti/login")
            .set_launch_url(f"{tool}/lti/launch")
            .set_deeplink_launch_url(f"{tool}/lti/launch")
            .set_tool_key_set_url(f"{tool}/lti/jwks")
            .set_platform_private_key(private.decode())
            .set_platform_public_key(public.decode())
        )

    def get_registration_by_params(self):
        return self._registration


class Login(OIDCLoginAbstract):
    _lti_message_hint = "hint"
    set_lti_message_hint = None

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return render_template_string(FORM, **launch_data)


def create_platform_app(configuration, issuer, items, scores):
    """Return a Flask application that passes requests to the package, which has no Flask views."""
    app = Flask(__name__)
    app.get("/jwks")(configuration.get_jwks)

    @app.get("/auth")
    def authorize_launch():
        launch, role = Launch(SimpleNamespace(get_data=request.args), configuration), request.args["login_hint"]
        launch.set_user_data(f"a {role}", [f"{LIS}membership#{role}"])
        launch.set_launch_context_claim("course", context_title="Data mining")
        if role == "Instructor":
            launch.set_dl(f"{issuer}/picked")
        else:
            launch.set_resource_link_claim("link")
            launch.set_custom_parameters_claim(items[0]["custom"])
            launch.set_ags(f"{issuer}/items", f"{issuer}/items/1")
        return launch.lti_launch()

    @app.post("/picked")
    def receive_deep_link():
        items.extend(configuration.validate_deeplinking_resp(request.form))
        return ""

    @app.post("/token")
    def issue_token():
        return configuration.get_access_token(request.form)

    @app.post("/items/1/scores")
    def receive_score():
        assert configuration.validate_token(request.authorization.token, [SCORE])
        scores.append(request.get_json())
        return ""

    return app


def test_deep_linking_a_launch_and_a_score(site, browser_client, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")  # for the package's fetch of our keys
    http_server, items, scores = LoopbackServer(), [], []
    issuer = f"http://localhost:{http_server.port}"
    configuration = Configuration(issuer=issuer, tool=site.config.base_url)
    http_server.app = create_platform_app(configuration, issuer, items, scores)
    urls = {f"{name}_url": f"{issuer}/{name}" for name in ("auth", "token", "jwks")}
    add_platform(site, Platform(issuer=issuer, client_id="client", **urls), ["one"])

    picker = browser_client.open(Login(None, configuration).initiate_login("Instructor"))
    browser_client.submit(browser_client.submit(picker, {"action": "new"}), HOMEWORK | KMEANS | {"action": "save"})
    sheet = browser_client.open(Login(None, configuration).initiate_login("Learner"))
    browser_client.submit(find_form(sheet, "cells"), load_correct_answers(site, str(sheet.url)))
    send_grades(site)
    http_server.close()
    assert [item["title"] for item in items] == ["First homework"]
    assert [(score["userId"], score["scoreGiven"], score["scoreMaximum"]) for score in scores] == [
        ("a Learner", 10, 10)
    ]
