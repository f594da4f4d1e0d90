"""What holds for every kind's sheet, and needs no browser to see."""

import gzip
import re
from html import unescape

import pytest

from exercises.catalogue import list_kind_names
from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.site import Site
from grader.web.app import create_app
from tests.support.course_fixture import CourseFixture

MAX_BYTES = 60_000


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    """Each kind's largest sheet in an exam, which loads every script: its HTML, and the bytes sent for it."""
    site = Site(Config(tmp_path_factory.mktemp("data")))
    client = create_app(site).test_client()

    def fetch_compressed(url):
        return client.get(url, headers={"Accept-Encoding": "gzip"}).data

    with pytest.MonkeyPatch.context() as monkeypatch:
        course_fixture = CourseFixture(site, None, monkeypatch)
        exercises = "".join(f'[[exercise]]\nkind = "{kind}"\npreset = "hard"\n' for kind in list_kind_names())
        course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-05', exercises)
        client.get(build_link_url(site, course_fixture.s1, ""))
        pages = {}
        for number, kind in enumerate(list_kind_names(), 1):
            page = fetch_compressed(
                f"/courses/dm/sheets/{course_fixture.issue_problem(course_fixture.s1, number=number).id}"
            )
            html = gzip.decompress(page).decode()
            loaded = set(re.findall(r'"(/static/[^"]+)"', html))
            assert any("timer.js" in url for url in loaded)
            pages[kind] = html, len(page) + sum(len(fetch_compressed(url)) for url in loaded)
    site.database.close()
    return pages


@pytest.mark.parametrize("kind", list_kind_names())
def test_a_sheet_with_all_that_it_loads_is_small(sheets, kind):
    assert sheets[kind][1] < MAX_BYTES


@pytest.mark.parametrize("kind", list_kind_names())
def test_each_cell_has_a_name_of_its_own_that_can_be_spoken(sheets, kind):
    html = sheets[kind][0]
    names = [unescape(name) for name in re.findall(r'<(?:input|div class="options") [^>]*aria-label="([^"]*)', html)]
    assert len(set(names)) == len(re.findall(r'<td [^>]*class="[^"]*\bcell\b', html)) > 0
    assert [name for name in names if not re.fullmatch(r"[A-Za-z0-9 ,.:;?()'’–-]+", name)] == []


def test_a_section_shows_its_own_figure(sheets):
    sections = re.findall(r'<section class="card" id="part\d+">.*?</section>', sheets["compare"][0], re.S)
    assert ["<svg" in section for section in sections] == [True, True, False]
