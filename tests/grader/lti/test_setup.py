"""Registering with each LMS, correcting a registration, and `grader lms check`."""

import json

import pytest

from grader.lti.platforms import list_platforms
from grader.lti.registration import create_invitation
from tests.grader.lti.conftest import get_tool_time
from tests.grader.lti.connected_lms import only_canvas, only_moodle, register_platform
from tests.grader.lti.launch_fixture import find_link_url
from tests.support.fake_lms import Brightspace, faults, names
from tests.support.fake_lms.brightspace import AUDIENCE


@pytest.fixture
def brightspace():
    with Brightspace(clock=get_tool_time) as platform:
        yield platform


@pytest.fixture
def list_failures(grader):
    """A function that runs `grader lms check`, and returns the advice for each failed check by its name."""

    def run_checks(*arguments):
        result = grader("lms", "check", "--format", "json", *arguments)
        failures = {row["name"]: row["advice"] for row in json.loads(result.stdout) if row["status"] == "failed"}
        assert result.exit_code == bool(failures)
        return failures

    return run_checks


@pytest.mark.parametrize("family", ["canvas", "moodle", "brightspace"])
def test_only_canvas_is_sent_placements(site, browser_client, list_failures, request, family):
    lms = request.getfixturevalue(family)
    assert (
        browser_client.open(lms.create_registration_url(create_invitation(site, site.config.base_url))).status_code
        == 200
    )
    [message] = lms.tool.registration[names.TOOL_CONFIGURATION]["messages"]
    assert ("placements" in message) == (family == "canvas")
    assert list_failures() == {}


def test_check_reads_each_service_and_writes_nothing(lms_fixture, grader):
    assert grader("lms", "check").stdout.count("skipped") == 3
    lms_fixture.launch_activity(lms_fixture.ann, lms_fixture.create_activity())
    result = grader("lms", "check", 1)
    assert (result.exit_code, result.stdout.count("ok  "), "skipped" in result.stdout) == (0, 9, False)
    calls = lms_fixture.lms.calls
    assert all(calls[service] for service in ("members", "line_items", "results")) and not calls["scores"]
    assert len(lms_fixture.course.columns) == 1


@only_moodle
def test_check_names_the_service_that_fails(lms_fixture, list_failures):
    lms_fixture.launch_activity(lms_fixture.ann, lms_fixture.create_activity())
    lms_fixture.lms.inject_fault(faults.respond_with_error_page, "members")
    assert list(list_failures()) == ["roster"]


def test_check_names_a_scope_that_is_not_granted(site, lms, list_failures):
    register_platform(site, lms)
    lms.tool.scopes.remove(names.READ_MEMBERS)
    [(name, advice)] = list_failures().items()
    assert name == "token: contextmembership.readonly" and names.READ_MEMBERS in advice


def test_a_wrong_audience_is_diagnosed_and_corrected(site, brightspace, grader, list_failures):
    register_platform(site, brightspace)
    assert "grader lms change 1 --token-audience" in list_failures()["token: score"]
    grader("lms", "change", 1, "--token-audience", AUDIENCE)
    assert list_failures() == {}
    grader("lms", "change", 1, "--token-audience", "")
    assert json.loads(grader("lms", "list", "--format", "json").stdout)[0]["token_audience"] == ""


@only_canvas
def test_wrong_urls_are_diagnosed_and_corrected(site, lms, grader, list_failures, browser_client):
    register_platform(site, lms)
    options = {f"--{service}-url": lms.url(service) for service in ("auth", "token", "jwks")}
    grader("lms", "change", 1, *(f"{option}={url}/typo" for option, url in options.items()))
    failures = list_failures()
    assert "--jwks-url" in failures["LMS keys"] and "--token-url" in failures["token: score"]
    grader("lms", "change", 1, *(f"{option}={url}" for option, url in options.items()))
    assert list_failures() == {}
    course = lms.add_course()
    assert browser_client.open(lms.create_launch_url(lms.enrol_user(course), lms.add_link(course))).status_code == 200

    assert "not an HTTPS address" in grader("lms", "change", 1, "--token-url", "token").stderr
    grader("lms", "change", 1, "--jwks-url", lms.url("jwks") + "/other")
    [platform] = list_platforms(site)
    assert (platform.token_url, platform.keys) == (lms.url("token"), {})


def test_check_diagnoses_clocks_and_unreachable_keys(site, moodle, list_failures):
    register_platform(site, moodle)
    moodle.skew = -60
    assert "clocks" in list_failures()["token: score"]
    moodle.skew, moodle.tool.jwks_url = 0, f"{site.config.base_url}/typo"
    failures = list_failures("--base-url", moodle.tool.jwks_url)
    assert "GRADER_BASE_URL" in failures["grader keys"] and "HTTP security" in failures["token: score"]


def test_check_fails_without_the_lms(site, grader):
    assert "No LMS is registered" in grader("lms", "check").stderr
    assert "no LMS number 4" in grader("lms", "check", 4).stderr


def test_a_deployment_or_a_url_can_be_removed(site, moodle, grader):
    register_platform(site, moodle)
    values = ("--deployment-id", "typo", "--address", "https://typo.example")
    original = grader("lms", "list", "--format", "json").stdout
    grader("lms", "change", 1, *values)
    assert grader("lms", "list", "--format", "json").stdout.count("typo") == 2
    grader("lms", "change", 1, "--remove", *values)
    assert grader("lms", "list", "--format", "json").stdout == original
    assert "cannot remove" in grader("lms", "change", 1, "--remove", *values).stderr


@only_moodle
def test_the_course_tab_links_to_the_api_reference_inside_an_lms(lms_fixture, browser_client):
    assignment_page = lms_fixture.launch_activity(lms_fixture.teacher, lms_fixture.create_activity(), browser_client)
    course_page = browser_client.open(find_link_url(assignment_page, "Course<"))
    assert "grader token create" in browser_client.open(find_link_url(course_page, "API reference")).text
