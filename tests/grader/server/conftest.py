import pytest

from tests.grader.server.service import Service


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
def database_url():
    """SQLite alone, for speed."""
    return ""
