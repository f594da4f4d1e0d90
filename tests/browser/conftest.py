import os
import shutil
from contextlib import contextmanager
from functools import partial

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.site import Site
from tests.browser.checks import DESKTOP, PHONE
from tests.browser.full_course import FullCourse
from tests.browser.local_site import LocalSite
from tests.support.course_fixture import CourseFixture
from tests.support.fake_lms import Moodle
from tests.support.helpers import skip_outside_ci
from tests.support.server import SECRET, Server

# The first builds no window or toolbar for each test, which is much of the others' work.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def chromium_path():
    paths = map(shutil.which, (os.environ.get("TEST_CHROMIUM", ""), *BROWSERS))
    return next(filter(None, paths), None) or skip_outside_ci(
        "install Chromium, or set TEST_CHROMIUM, to test in a browser"
    )


@pytest.fixture(scope="module")
def launch_browser(chromium_path):
    """Playwright keeps an event loop running in this thread, so it must stop before a test that calls asyncio.run."""
    with sync_playwright() as playwright:
        yield partial(playwright.chromium.launch, executable_path=chromium_path)


@pytest.fixture(scope="module")
def browser(launch_browser):
    return launch_browser()


@pytest.fixture(scope="module")
def caching_browser(launch_browser):
    """A browser with the back/forward cache, which Playwright normally disables."""
    return launch_browser(ignore_default_args=["--disable-back-forward-cache"], args=["--enable-bfcache"])


@pytest.fixture
def local_site(app, course_fixture):
    served = LocalSite(app, course_fixture)
    yield served
    served.stop_server()


@pytest.fixture(scope="session")
def server(chromium_path, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@contextmanager
def open_monitored_page(browser, **profile):
    """A new browser profile. A script error or a breach of the content policy fails the test."""
    with browser.new_context(**{"viewport": DESKTOP} | profile) as context:
        tab, errors = context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield tab
    assert errors == []


@pytest.fixture
def page(browser):
    with open_monitored_page(browser) as tab:
        yield tab


@pytest.fixture
def phone_page(browser):
    with open_monitored_page(browser, viewport=PHONE, is_mobile=True, has_touch=True) as tab:
        yield tab


@pytest.fixture(scope="module")
def axe_page(browser):
    """A page with axe in it, shared so that Chromium compiles axe once."""
    with open_monitored_page(browser) as tab:
        tab.add_init_script(AXE_SCRIPT)
        yield tab


@pytest.fixture(scope="session")
def full_course(server):
    """A course on the server, with every type of assignment and submission."""
    site = Site(Config(server.directory / "data", secret_key=SECRET, base_url=server.url))
    with Moodle() as lms:
        yield FullCourse(site, lms)
    site.database.close()


@pytest.fixture
def course(axe_page, tmp_path):
    """An empty course on its own server, with its instructor signed in on `axe_page`."""
    with Server(tmp_path) as server:
        site = Site(Config(server.directory / "data", secret_key=SECRET, base_url=server.url))
        with pytest.MonkeyPatch.context() as patch:
            course_fixture = CourseFixture(site, None, patch)
        axe_page.goto(build_link_url(site, course_fixture.instructor, server.url))
        yield course_fixture
        site.database.close()
