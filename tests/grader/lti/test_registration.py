"""Registering an LMS, by invitation and by command."""

import json
from datetime import timedelta

from grader.common import clock
from grader.lti.platforms import list_platform_summaries
from grader.lti.registration import create_invitation
from tests.support.fake_lms import faults


def test_an_invitation_works_once_and_outlasts_a_failure(site, lms, browser_client, grader):
    invitation_url = grader("lms", "invite").stdout.strip()
    for invalid_url in (f"{site.config.base_url}/lti/register", invitation_url[:-1]):
        assert browser_client.open(lms.create_registration_url(invalid_url)).status_code == 403
    assert lms.calls["configuration"] == 0
    assert browser_client.open(invitation_url).status_code == 400  # as a mail scanner would
    lms.inject_fault(faults.respond_with_error_page, "register")
    assert [browser_client.open(lms.create_registration_url(invitation_url)).status_code for _ in range(3)] == [
        502,
        200,
        403,
    ]
    assert [item.deployments for item in list_platform_summaries(site)] == [lms.tool.deployments]

    course = lms.add_course(deployment="installed later")
    assert browser_client.open(lms.create_launch_url(lms.enrol_user(course), lms.add_link(course))).status_code == 200


def test_an_old_invitation_is_rejected(site, moodle, browser_client, monkeypatch):
    invitation_url, later = create_invitation(site, site.config.base_url), clock.now() + timedelta(days=8)
    monkeypatch.setattr("grader.common.clock.now", lambda: later)
    assert browser_client.open(moodle.create_registration_url(invitation_url)).status_code == 403


def test_a_configuration_must_be_at_its_issuers_url(site, moodle, browser_client):
    moodle.build_extra_configuration = lambda: {"issuer": "https://other.example"}
    assert (
        browser_client.open(moodle.create_registration_url(create_invitation(site, site.config.base_url))).status_code
        == 403
    )
    assert moodle.calls["register"] == 0


def test_by_hand(site, moodle, browser_client, grader):
    moodle.add_tool(site.config.base_url)
    options = [
        argument
        for name, value in moodle.get_registration_details().items()
        for argument in (f"--{name.replace('_', '-')}", value)
    ]
    assert "not an HTTPS address" in grader("lms", "add", *options, "--jwks-url", "http://lms.example/keys").stderr
    assert grader("lms", "add", *options).stdout == "1\n"
    assert "registered already" in grader("lms", "add", *options).stderr

    course = moodle.add_course(deployment="second")
    launch = moodle.create_launch_url(moodle.enrol_user(course), moodle.add_link(course), login={"client_id": None})
    assert browser_client.open(launch).status_code == 403
    grader("lms", "change", 1, "--deployment-id", "second")
    assert browser_client.open(launch).status_code == 200
    [listing] = json.loads(grader("lms", "list", "--format", "json").stdout)
    assert (len(listing["deployments"]), len(listing["courses"])) == (2, 1)
    assert "second" in grader("lms", "list").stdout

    assert grader("lms", "remove", 1, "--yes").exit_code == 0
    assert browser_client.open(launch).status_code == 400
    assert listing["courses"][0] in grader("course", "list").stdout


def test_canvas_json_names_addresses_that_answer(site, browser_client, grader):
    configuration = json.loads(grader("lms", "canvas-json").stdout)
    assert browser_client.open(f"{site.config.base_url}/lti/canvas.json").json() == configuration
    kid = grader("lms", "rotate-key").stdout.strip()
    assert browser_client.open(configuration["public_jwk_url"]).json()["keys"][0]["kid"] == kid
