"""Forms that are posted twice, and links from Canvas's Modules page."""

import pytest

from tests.grader.lti.connected_lms import only_canvas
from tests.grader.lti.launch_fixture import HOMEWORK, KMEANS
from tests.support.fake_lms import BrowserClient

SAVE = KMEANS | HOMEWORK | {"action": "save"}


def open_picker(lms_fixture, **options):
    return BrowserClient().open(lms_fixture.lms.create_picker_url(lms_fixture.teacher, lms_fixture.course, **options))


@pytest.mark.parametrize("is_module_item", [False, True])
def test_a_double_click_on_save_sends_one_graded_link(lms_fixture, browser_client, is_module_item):
    builder = browser_client.submit(open_picker(lms_fixture, multiple=is_module_item), {"action": "new"})
    browser_client.submit(builder, SAVE, stop_before="JWT")  # the browser discards the first response
    assert "Added" in browser_client.submit(builder, SAVE).text
    assert (lms_fixture.count_rows("assignments"), len(lms_fixture.course.links), len(lms_fixture.course.columns)) == (
        1,
        1,
        1,
    )
    assert "Nothing was saved" in browser_client.submit(builder, SAVE | {"title": "Another"}).text


@only_canvas
@pytest.mark.parametrize("is_launched", [False, True])
def test_a_module_item_adds_no_second_column(lms_fixture, browser_client, is_launched):
    graded_link = lms_fixture.create_activity()
    if is_launched:
        lms_fixture.launch_activity(lms_fixture.teacher, graded_link)
    page = browser_client.submit(open_picker(lms_fixture, multiple=True), {"assignment": "hw"})
    assert "adds no column" in page.text
    assert [len(link.columns) for link in lms_fixture.course.links] == [1, 0]
    assert (
        lms_fixture.launch_activity(lms_fixture.ann, lms_fixture.course.links[1]).url
        == lms_fixture.launch_activity(lms_fixture.ann, graded_link).url
    )

    browser_client.submit(
        open_picker(lms_fixture), {"assignment": "hw"}
    )  # under Assignments, a column is always expected
    assert len(lms_fixture.course.columns) == 2
