"""The migration that tracks LMS roles repairs the ids that Canvas left unexpanded."""

import pytest
import sqlalchemy as sa
from alembic import command

from grader.storage.schema_version import build_alembic_config, upgrade_schema
from tests.grader.storage.test_problem_hash_migration import insert_row

VARIABLE = "$Person.sourcedId"


@pytest.mark.parametrize("first_code", ["", "lms-abcdefgh"])
def test_an_unexpanded_id_becomes_a_placeholder_and_keeps_its_link(database_url, tmp_path, first_code):
    engine = sa.create_engine(database_url or f"sqlite:///{tmp_path}/old.db")
    with engine.begin() as connection:
        command.upgrade(build_alembic_config(connection), "0006")
        insert_row(connection, "courses", timezone="UTC")
        for table_name in ("lti_platforms", "lti_contexts"):
            insert_row(connection, table_name)
        insert_row(connection, "people", code=VARIABLE, name=VARIABLE, first_code=first_code)
        insert_row(connection, "lti_members")
        insert_row(connection, "people", id=2, code="$imported")
        upgrade_schema(connection)
        repaired, imported = connection.execute(sa.text("SELECT code, name, first_code FROM people ORDER BY id"))
        assert connection.scalar(sa.text("SELECT needs_timezone FROM lti_contexts"))
    engine.dispose()
    assert repaired.code.startswith(first_code or "lms-")
    assert (repaired.name, repaired.first_code, imported.code) == (repaired.code, first_code or VARIABLE, "$imported")
