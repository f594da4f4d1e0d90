"""`/healthz` fails where a submission would, and an unusable SQLite is rejected at start-up."""

import secrets
import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest
import sqlalchemy as sa

from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.operations.demo_course import ensure_demo_course
from grader.site import Site
from grader.storage.table_copy import is_database_empty
from grader.web.app import create_app
from tests.grader.server.service import FORM, Service, wait_until
from tests.support.databases import create_empty_database
from tests.support.pages import CLASSROOM_EXERCISE, get_page, submit_form


@pytest.fixture
def postgres_role():
    """Yield a database URL with a role of its own, and a function that sets that role's read-only default."""
    role = f"test_{secrets.token_hex(6)}"
    with create_empty_database("postgresql") as url:
        admin = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        with admin.connect() as connection:

            def set_read_only(is_read_only):
                connection.exec_driver_sql(f"ALTER ROLE {role} SET default_transaction_read_only = {is_read_only}")

            schema = connection.scalar(sa.text("SELECT current_schema()"))
            connection.exec_driver_sql(f"CREATE ROLE {role} LOGIN PASSWORD '{role}'")
            connection.exec_driver_sql(f"GRANT ALL ON SCHEMA {schema} TO {role}")
            try:
                yield admin.url.set(username=role, password=role).render_as_string(hide_password=False), set_read_only
            finally:
                connection.exec_driver_sql(f"DROP OWNED BY {role} CASCADE; DROP ROLE {role}")


def test_read_only_postgres_gives_503_keeps_the_sheet_and_recovers(postgres_role, tmp_path):
    url, set_read_only = postgres_role
    site = Site(Config(tmp_path, url))
    with closing(site.database):
        client = create_app(site).test_client()
        client.get(build_link_url(site, ensure_demo_course(site)[0], ""))
        sheet = get_page(client, CLASSROOM_EXERCISE)
        assert client.get("/healthz").status_code == 200

        set_read_only(True)
        site.database.close()  # the setting applies to new connections
        assert client.get("/healthz").status_code == 503
        error_response = submit_form(client, sheet, {"round1.A1.d1": "9.87654"})
        assert error_response.status == 503 and error_response.cells["round1.A1.d1"] == "9.87654"

        set_read_only(False)
        assert client.get("/healthz").status_code == 200
        assert submit_form(client, sheet, {"round1.A1.d1": "9.87654"}).status == 200


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="requires prlimit")
def test_healthz_fails_while_sqlite_cannot_write_its_files(tmp_path):
    with Service(tmp_path) as service:
        form = service.build_form("9.87654", "as-it-is")
        workers = psutil.Process(service.process.pid).children()
        soft_limit, hard_limit = workers[0].rlimit(psutil.RLIMIT_FSIZE)
        for worker in workers:
            worker.rlimit(psutil.RLIMIT_FSIZE, (0, hard_limit))
        assert service.send_request("GET", "/healthz").status == 503
        error_response = service.send_request("POST", service.sheet, form, FORM)
        assert error_response.status == 503 and b"9.87654" in error_response.body

        for worker in workers:
            worker.rlimit(psutil.RLIMIT_FSIZE, (soft_limit, hard_limit))
        wait_until(lambda: service.send_request("GET", "/healthz").status == 200)
        assert service.send_request("POST", service.sheet, form, FORM).status == 200


def test_healthz_fails_on_a_full_disk_even_if_one_page_can_be_written(app, monkeypatch):
    assert app.test_client().get("/healthz").status_code == 200
    usage = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    response = app.test_client().get("/healthz")
    assert response.status_code == 503 and "4096 bytes" in response.json["detail"]


def test_healthz_writes_once_in_each_interval_and_stores_no_row(app, site, monkeypatch):
    def count_bytes_logged():
        wal = site.config.data / "grader.db-wal"
        size_before = wal.stat().st_size
        assert app.test_client().get("/healthz").status_code == 200
        return wal.stat().st_size - size_before

    monkeypatch.setattr("grader.operations.health.monotonic", lambda: 100)
    assert [count_bytes_logged() > 0 for _ in range(3)] == [True, False, False]
    monkeypatch.setattr("grader.operations.health.monotonic", lambda: 110)
    assert count_bytes_logged() > 0
    with site.database.open_snapshot() as connection:
        assert is_database_empty(connection)


@pytest.mark.parametrize(("version", "exit_code"), [((3, 34, 1), 1), ((3, 35, 0), 0)])
def test_sqlite_before_3_35_is_rejected_at_start_up(grader, monkeypatch, tmp_path, version, exit_code):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    result = grader("course", "create", "dm")
    assert result.exit_code == exit_code
    assert ("SQLite 3.35 or later is required, but this Python has 3.34.1" in result.stderr) == bool(exit_code)
    assert (tmp_path / "data" / "grader.db").exists() != bool(exit_code)
