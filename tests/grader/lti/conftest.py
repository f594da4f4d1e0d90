import pytest

from grader.common import clock
from grader.common.config import Config
from grader.site import Site
from grader.web.app import create_app
from tests.grader.lti.connected_lms import ConnectedCourseFixture
from tests.grader.lti.launch_fixture import LmsFixture
from tests.support.fake_lms import BrowserClient, Canvas, Moodle
from tests.support.fake_lms.serving import LoopbackServer


def get_tool_time():
    """Return the tool's clock as a Unix time. A platform adds its `skew` to it."""
    return clock.now().timestamp()


@pytest.fixture
def canvas():
    with Canvas(clock=get_tool_time) as platform:
        yield platform


@pytest.fixture
def moodle():
    with Moodle(clock=get_tool_time) as platform:
        yield platform


@pytest.fixture(params=["canvas", "moodle"])
def lms(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def database_url():
    """Use only SQLite, for speed. To test both databases, a module imports `database_url` from tests.conftest."""
    return ""


@pytest.fixture
def http_server(monkeypatch):
    server = LoopbackServer()
    monkeypatch.setenv("GRADER_BASE_URL", f"http://127.0.0.1:{server.port}")
    yield server
    server.close()


@pytest.fixture
def site(database_url, http_server):
    """A site that is served at `site.config.base_url`, with no background jobs."""
    new_site = Site(Config.from_environment())
    http_server.app = create_app(new_site)
    yield new_site
    new_site.database.close()


@pytest.fixture
def app(site, http_server):
    return http_server.app


@pytest.fixture
def browser_client():
    return BrowserClient()


@pytest.fixture
def connected_lms(course_fixture, lms):
    return ConnectedCourseFixture(course_fixture, lms)


@pytest.fixture
def lms_fixture(site, lms):
    return LmsFixture(site, lms)
