"""Helpers for the tests of an LMS's people and courses."""

import re
from datetime import timedelta

import pytest

from grader.auth import sign_in_links
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses import queries
from grader.lti.roster_sync import find_last_sync, start_sync
from tests.grader.lti.launch_fixture import find_form, load_correct_answers
from tests.support.fake_lms import BrowserClient

only_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def get_staff(lms_fixture):
    return Staff.from_person(lms_fixture.list_people(lms_fixture.teacher)[0])


def sync_roster(lms_fixture):
    """Sync, and return the names of the affected people by the first word of each heading."""
    staff = get_staff(lms_fixture)
    start_sync(lms_fixture.site, staff).join()
    result = find_last_sync(lms_fixture.site, staff)
    assert result.failure is None
    return {str(heading).split()[0].strip(","): [p.name for p in people] for heading, people in result.changes}


def list_student_ids(site, course):
    return [student.code for student in queries.list_members(site, course, "student")]


def list_active_roles(lms_fixture, user):
    return [person.role for person in lms_fixture.list_people(user) if not (person.withdrawn_at or person.is_test)]


def build_link(site, person):
    return sign_in_links.build_link_url(site, person, site.config.base_url)


def submit_correct_answers(lms_fixture, user, link):
    browser = BrowserClient()
    sheet = lms_fixture.launch_activity(user, link, browser)
    answers = load_correct_answers(lms_fixture.site, str(sheet.url))
    assert "data-score" in browser.submit(find_form(sheet, "cells"), answers).text


def accept_consequences(browser, page, field):
    """Post the confirmation form of `page`, which has the input `field`."""
    assert page.status_code == 409, page.text
    return browser.submit(find_form(page, field), {"confirm": re.search(r'name="confirm" value="(\w+)"', page.text)[1]})


def advance_clock(monkeypatch, **duration):
    later = clock.now() + timedelta(**duration)
    monkeypatch.setattr("grader.common.clock.now", lambda: later)
