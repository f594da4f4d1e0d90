"""Only an instructor sees or changes a sign-in link, and repeating a request does not invalidate one."""

import re

import pytest

from grader.auth.permissions import Staff
from grader.auth.sign_in_links import compute_link_token
from grader.common.errors import ForbiddenError
from grader.courses import members
from tests.grader.auth.test_access import list_requests
from tests.grader.courses.test_people import PEOPLE, find_link, is_link_valid, post_form
from tests.support.pages import Page, get_page


def test_no_route_shows_an_assistant_a_link_or_signs_a_student_out(app, course_fixture):
    course_fixture.publish_assignment()
    course_fixture.connect_lms()
    assistant, student_client = (
        course_fixture.create_client(course_fixture.assistant),
        course_fixture.create_client(course_fixture.s1),
    )
    form = {"csrf_token": get_page(assistant, "/courses/dm/").fields["csrf_token"], "confirm": "s1"}
    for endpoint, method, url in list_requests(app, course_fixture, "hw"):
        if endpoint != "courses.sign_out":
            response = assistant.open(url, method=method, data=form if method == "POST" else None)
            content = response.data + str(response.headers).encode()
            assert (
                compute_link_token(course_fixture.site, course_fixture.reload_person(course_fixture.s1)).encode()
                not in content
            ), endpoint
            assert not re.search(rb"/enter/\d+-\d+-", content), endpoint
    assert assistant.get(PEOPLE).status_code == 200
    assert student_client.get("/courses/dm/").status_code == 200


@pytest.mark.parametrize("change", [members.reissue_link, members.revoke_link, members.withdraw_student])
def test_service_layer_rejects_an_assistant(course_fixture, change):
    with pytest.raises(ForbiddenError):
        change(course_fixture.site, Staff.from_person(course_fixture.assistant), course_fixture.s1)


@pytest.mark.parametrize("person", ["s1", "assistant"])
def test_resubmitting_the_reissue_form_keeps_the_new_link(app, course_fixture, person):
    client, url = (
        course_fixture.create_client(course_fixture.instructor),
        f"{PEOPLE}/{getattr(course_fixture, person).id}",
    )
    page = get_page(client, url)
    first, second = (Page(client.post(f"{url}/reissue", data=page.fields, follow_redirects=True)) for _ in range(2))
    assert first.url == url  # a reload is therefore a GET
    assert find_link(page) != find_link(first) == find_link(second)
    assert is_link_valid(app, find_link(first)) and "already been reissued" in second.text


def test_reloading_the_preview_of_ones_own_link_shows_the_same_link(app, course_fixture):
    client, url = course_fixture.create_client(course_fixture.instructor), f"{PEOPLE}/{course_fixture.instructor.id}"
    form = get_page(client, url).fields
    saved, reloaded = (Page(client.post(f"{url}/reissue", data=form)) for _ in range(2))
    other_preview = Page(client.post(f"{url}/reissue", data=get_page(client, url).fields))
    assert find_link(saved) == find_link(reloaded) != find_link(other_preview)
    post_form(client, f"/{course_fixture.instructor.id}/reissue", number=reloaded.fields["number"])
    assert is_link_valid(app, find_link(saved))


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("people/students", {"student_id": "s9", "name": "New"}),
        ("people/staff", {"name": "New"}),
        ("course/copy", {"copy_id": "next", "days": "7"}),
        ("course/new", {"new_id": "next", "new_timezone": "UTC"}),
    ],
)
def test_a_page_that_shows_a_new_link_is_reached_by_redirect(course_fixture, path, fields):
    client = course_fixture.create_client(course_fixture.instructor)
    response = client.post(f"/courses/dm/staff/{path}", data=get_page(client, "/courses/dm/").fields | fields)
    assert response.status_code == 303 and find_link(get_page(client, response.location))
