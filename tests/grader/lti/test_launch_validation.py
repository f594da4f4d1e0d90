"""Launches that must not sign anyone in. They share one site, since none may change it."""

import httpx
import pytest

from grader.common.config import Config
from grader.lti.claims import LTI
from grader.lti.platforms import add_platform
from grader.site import Site
from grader.storage.models.lti import Platform
from grader.web.app import create_app
from tests.grader.lti.launch_fixture import get_page_text
from tests.support.fake_lms import BrowserClient, Canvas, Moodle
from tests.support.fake_lms.browser_client import parse_forms
from tests.support.fake_lms.serving import LoopbackServer


class LaunchFixture:
    def __init__(self, site, lms):
        self.site, self.lms = site, lms
        lms.add_tool(site.config.base_url)
        details = lms.get_registration_details()
        deployment = details.pop("deployment_id")
        add_platform(site, Platform(**details), [deployment])
        self.course = lms.add_course()
        self.ann, self.link = lms.enrol_user(self.course), lms.add_link(self.course)

    def build_launch_url(self, **launch_options):
        return self.lms.create_launch_url(self.ann, self.link, **launch_options)

    def assert_launch_rejected(self, reason, url=None, **launch_options):
        browser_client = BrowserClient()
        assert_rejected(browser_client, browser_client.open(url or self.build_launch_url(**launch_options)), reason)


def assert_rejected(browser_client, page, reason):
    assert page.status_code in (400, 401, 403)
    assert reason in get_page_text(page)
    assert not [name for _, _, name in browser_client.cookies if name.startswith("pass-")]


@pytest.fixture(scope="module", params=[Canvas, Moodle])
def launch_fixture(request, tmp_path_factory):
    http_server = LoopbackServer()
    site = Site(Config(tmp_path_factory.mktemp("door"), base_url=f"http://127.0.0.1:{http_server.port}"))
    http_server.app = create_app(site)
    with request.param() as lms:
        response = LaunchFixture(site, lms)
        assert BrowserClient().open(response.build_launch_url()).status_code == 200
        yield response
    http_server.close()
    site.database.close()


def test_replayed(launch_fixture):
    browser_client, again = BrowserClient(), BrowserClient()
    form = browser_client.open(launch_fixture.build_launch_url(), stop_before="id_token")
    again.cookies = dict(browser_client.cookies)
    assert browser_client.submit(form).status_code == 200
    assert_rejected(again, again.submit(form), "used already")


def test_replayed_under_a_new_login(launch_fixture):
    old, browser_client = (
        BrowserClient().open(launch_fixture.build_launch_url(), stop_before="id_token"),
        BrowserClient(),
    )
    new = browser_client.open(launch_fixture.build_launch_url(), stop_before="id_token")
    assert_rejected(browser_client, browser_client.submit(new, {"id_token": old.fields["id_token"]}), "another login")


def test_expired(launch_fixture):
    launch_fixture.assert_launch_rejected("expired", age=launch_fixture.lms.id_token_seconds + 61)


def test_from_the_future(launch_fixture):
    launch_fixture.assert_launch_rejected("a clock is wrong", age=-120)


def test_wrong_audience(launch_fixture):
    launch_fixture.assert_launch_rejected("another tool", claims={"aud": "another"})


def test_several_audiences_need_us_as_the_authorized_party(launch_fixture):
    both = ["another", launch_fixture.lms.tool.client_id]
    launch_fixture.assert_launch_rejected("another tool", claims={"aud": both, "azp": None})
    launch_fixture.assert_launch_rejected("another tool", claims={"azp": "another"})
    assert (
        BrowserClient().open(launch_fixture.build_launch_url(claims={"aud": both, "azp": both[1]})).status_code == 200
    )


def test_wrong_issuer(launch_fixture):
    launch_fixture.assert_launch_rejected("another LMS", claims={"iss": launch_fixture.lms.issuer[:-1]})
    launch_fixture.assert_launch_rejected("not registered", login={"iss": "https://other.example\0"})


def test_unknown_deployment(launch_fixture):
    launch_fixture.assert_launch_rejected("deployment", claims={LTI + "deployment_id": "other"})


@pytest.mark.parametrize("signing", ["wrong key", "key in header"])
def test_wrong_key(launch_fixture, signing):
    launch_fixture.assert_launch_rejected("signature is wrong", signing=signing)


def test_unknown_keys_are_not_fetched_without_end(launch_fixture):
    before = launch_fixture.lms.calls["jwks"]
    for _ in range(2):
        launch_fixture.assert_launch_rejected("does not list", signing="unknown kid")
    assert launch_fixture.lms.calls["jwks"] == before + 1


def test_alg_none(launch_fixture):
    launch_fixture.assert_launch_rejected("RS256", signing="none")


def test_alg_hs256(launch_fixture):
    launch_fixture.assert_launch_rejected("RS256", signing="HS256")


def test_state_from_another_browser(launch_fixture):
    form, other = BrowserClient().open(launch_fixture.build_launch_url(), stop_before="id_token"), BrowserClient()
    page = other.submit(form)
    assert_rejected(other, page, "another browser")
    assert_rejected(other, other.submit(page, {"proof": "a guess"}), "another browser")


def test_a_proof_posted_by_another_site(launch_fixture):
    first = BrowserClient()
    form = first.open(launch_fixture.build_launch_url(), stop_before="id_token")
    [proof] = first.cookies.values()
    with httpx.Client(trust_env=False, verify=False) as client:
        sent = [
            client.post(form.action, data=form.fields | {"proof": proof}, headers={"Origin": origin}).status_code
            for origin in ("https://other.example", "null", launch_fixture.site.config.base_url)
        ]
    assert sent == [401, 401, 200]


def test_a_learner_asking_for_deep_linking(launch_fixture):
    launch_fixture.assert_launch_rejected(
        "Only the course's staff", launch_fixture.lms.create_picker_url(launch_fixture.ann, launch_fixture.course)
    )


def test_a_forged_picker_form(launch_fixture):
    browser_client = BrowserClient()
    form, *_ = parse_forms(
        browser_client.open(
            launch_fixture.lms.create_picker_url(
                launch_fixture.lms.enrol_user(launch_fixture.course, "teacher"), launch_fixture.course
            )
        )
    )
    assert_rejected(
        browser_client,
        browser_client.submit(form, {"picking": "x" + form.fields["picking"], "action": "new"}),
        "too old",
    )


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"sub": None}, "Sign in to your LMS"),
        ({"sub": "a\0b"}, "sub is missing or not supported"),
        ({"exp": None}, "exp is missing"),
        ({LTI + "context": None}, "inside a course"),
        ({LTI + "resource_link": None}, "resource_link"),
        ({LTI + "version": "1.1"}, "version"),
        ({LTI + "message_type": "LtiSubmissionReviewRequest"}, "message_type"),
        ({LTI + "roles": ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]}, "students and"),
    ],
)
def test_faulty_claims(launch_fixture, claims, reason):
    launch_fixture.assert_launch_rejected(reason, claims=claims)


def test_an_error_from_the_lms(launch_fixture):
    launch_fixture.assert_launch_rejected("did not sign you in", error="login_required")
