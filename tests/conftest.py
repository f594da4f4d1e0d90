import os

import pytest
from click.testing import CliRunner
from jinja2 import FileSystemBytecodeCache

from grader.auth.sign_in_links import build_link_url
from grader.cli import main
from grader.common.config import Config
from grader.operations.demo_course import ensure_demo_course
from grader.site import Site
from grader.web.app import Application, create_app, tune_garbage_collector
from tests.support.course_fixture import CourseFixture
from tests.support.databases import DIALECTS, create_empty_database
from tests.support.helpers import ROOT, require_posix


def pytest_runtest_setup(item):
    """Skip tests that need POSIX, and tests/grader/server, whose servers are controlled with signals."""
    if item.get_closest_marker("posix") or item.path.is_relative_to(ROOT / "tests/grader/server"):
        require_posix()


def pytest_collection_finish():
    """Reduce garbage collection, which would otherwise traverse every collected test repeatedly."""
    tune_garbage_collector()


@pytest.fixture(scope="session", autouse=True)
def cache_compiled_templates(tmp_path_factory):
    """Share Jinja's bytecode between the applications that tests create."""
    bytecode_cache = FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Application, "jinja_options", {"bytecode_cache": bytecode_cache})
        yield


@pytest.fixture(autouse=True)
def isolate_data_directory(tmp_path, monkeypatch):
    """Keep every test away from the data and settings of a real installation."""
    for name in [name for name in os.environ if name.startswith("GRADER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GRADER_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("COLUMNS", "120")


@pytest.fixture(params=DIALECTS)
def database_url(request, monkeypatch):
    """Yield the URL of an empty database of each dialect, and set it for the command line too."""
    with create_empty_database(request.param) as url:
        if url:
            monkeypatch.setenv("GRADER_DATABASE_URL", url)
        yield url


@pytest.fixture
def site(database_url, monkeypatch):
    monkeypatch.setenv("GRADER_OPEN_PRACTICE", "1")
    test_site = Site(Config.from_environment())
    yield test_site
    test_site.database.close()


@pytest.fixture
def app(site):
    return create_app(site)


@pytest.fixture
def create_client(app, site):
    """Return a function that creates a test client signed in as a person."""

    def sign_in_client(person):
        client = app.test_client()
        client.get(build_link_url(site, person, ""))
        return client

    return sign_in_client


@pytest.fixture
def student_client(site, create_client):
    return create_client(ensure_demo_course(site)[0])


@pytest.fixture
def grader():
    """Return a function that runs a `grader` command in this process."""
    return lambda *words, stdin=None: CliRunner().invoke(main, list(map(str, words)), stdin, catch_exceptions=False)


@pytest.fixture
def course_fixture(site, create_client, monkeypatch):
    return CourseFixture(site, create_client, monkeypatch)
