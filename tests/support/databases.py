"""Databases to test on."""

import os
import secrets
from contextlib import contextmanager

import sqlalchemy as sa

from tests.support.helpers import skip_outside_ci

DIALECTS = ["sqlite", "postgresql"]


@contextmanager
def create_empty_database(dialect):
    """Yield the URL of an empty database. It is "" for SQLite, whose file is in the data directory."""
    if dialect == "sqlite":
        yield ""
        return
    server = os.environ.get("TEST_POSTGRES_URL") or skip_outside_ci("set TEST_POSTGRES_URL to test on PostgreSQL")
    url, schema = sa.make_url(server).set(drivername="postgresql+psycopg"), f"test_{secrets.token_hex(6)}"
    admin = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with admin.connect() as connection:
        connection.execute(sa.schema.CreateSchema(schema))
        try:
            yield url.update_query_dict({"options": f"-csearch_path={schema}"}).render_as_string(hide_password=False)
        finally:
            connection.execute(sa.schema.DropSchema(schema, cascade=True))
