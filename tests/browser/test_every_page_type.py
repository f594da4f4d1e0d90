from urllib.parse import urlsplit

import pytest

from grader.web.app import create_app
from tests.browser.checks import DESKTOP, LANGUAGES, PHONE, list_axe_violations, measure_horizontal_overflow
from tests.browser.page_types import NOT_PAGES, PAGES, SAME_PAGES

NARROWEST = {"width": 320, "height": 640}  # what WCAG asks a page to reflow to
LOOKS = list(zip(LANGUAGES, ("light", "dark", "light"), (DESKTOP, NARROWEST, PHONE), strict=True))
UNFOLD = "document.querySelectorAll('details').forEach((one) => one.open = true)"


@pytest.fixture(scope="module")
def routes(full_course):
    return create_app(full_course.site).url_map


def test_no_endpoint_is_left_out(routes):
    endpoints = {rule.endpoint for rule in routes.iter_rules() if not rule.rule.startswith("/api/v1/")}
    covered = {entry.endpoint for entry in PAGES.values()} | {*SAME_PAGES.split(), *NOT_PAGES.split()}
    assert endpoints - covered == set(), "add these to page_types.py"


def open_page(page, full_course, page_type, language):
    numbers = {"s1": full_course.s1.id, "instructor": full_course.instructor.id}
    path = page_type.path.format(
        hw=full_course.get_sheet_path("hw"),
        exam=full_course.get_sheet_path("exam"),
        s2_hw=full_course.get_sheet_path("hw", full_course.s2),
        **numbers,
    )
    page.goto(f"{full_course.url}{path}{'&' if '?' in path else '?'}lang={language}")
    if page_type.action:
        page_type.action(page, full_course)
    page.evaluate(UNFOLD)
    page.wait_for_selector("h1")


def sign_in_user(page, full_course, user):
    page.context.clear_cookies()
    if user:
        page.request.get(full_course.get_sign_in_link(getattr(full_course, user)), max_redirects=0)


@pytest.mark.parametrize("name", PAGES)
def test_axe_finds_nothing_in_any_language_or_theme(axe_page, full_course, routes, name):
    page, page_type = axe_page, PAGES[name]
    sign_in_user(page, full_course, page_type.user)
    themes_seen = set()  # contrast is axe's slowest rule, and the same in every language
    for language, theme, size in LOOKS:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=theme)
        open_page(page, full_course, page_type, language)
        status, announced = page.evaluate(
            "[performance.getEntriesByType('navigation')[0].responseStatus, document.documentElement.lang]"
        )
        path = urlsplit(page.url).path.removeprefix("/lms/student")
        endpoint, _ = routes.bind("").match(path, "POST" if page_type.action else "GET")
        assert (endpoint, status, announced) == (page_type.endpoint, page_type.status, language)
        assert (list_axe_violations(page, theme not in themes_seen), measure_horizontal_overflow(page)) == ([], 0), (
            language,
            theme,
        )
        themes_seen.add(theme)
