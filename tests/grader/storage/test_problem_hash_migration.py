"""Problems that were issued before the problem_hashes table existed are indexed by its migration."""

import json
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import command

from exercises import read_problem
from exercises.equivalence import compute_problem_hash
from grader.storage.schema_version import build_alembic_config, upgrade_schema
from tests.support.helpers import CLASSROOM

PLACEHOLDERS = {str: "1", int: 1, float: 1, bool: False, datetime: datetime(2027, 1, 1, tzinfo=UTC)}


def insert_row(connection, table_name, **values):
    """Insert `values`, with a placeholder in every other required column."""
    table = sa.Table(table_name, sa.MetaData(), autoload_with=connection)
    placeholders = {
        column.name: {} if isinstance(column.type, sa.JSON) else PLACEHOLDERS[column.type.python_type]
        for column in table.columns
        if not column.nullable
    }
    connection.execute(table.insert().values(placeholders | values))


def test_migration_indexes_issued_problems_and_skips_an_unknown_kind(database_url, tmp_path):
    engine = sa.create_engine(database_url or f"sqlite:///{tmp_path}/old.db")
    with engine.begin() as connection:
        command.upgrade(build_alembic_config(connection), "0001")
        for table_name in ("courses", "people", "assignments", "exercises"):
            insert_row(connection, table_name)
        for issued_id, problem in enumerate([CLASSROOM, {"kind": "uninstalled"}], 1):
            insert_row(connection, "issued_problems", id=issued_id, variant=issued_id, problem=json.dumps(problem))
        upgrade_schema(connection)
        rows = connection.execute(sa.text("SELECT issued_id, problem_hash FROM problem_hashes")).all()
    engine.dispose()
    assert rows == [(1, compute_problem_hash(read_problem(CLASSROOM)))]
