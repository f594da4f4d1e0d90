"""Copying every table between databases of either dialect."""

from typing import Any

import sqlalchemy as sa

from grader.storage.models import METADATA
from grader.storage.models.core import SecretCheck

BATCH_SIZE = 1000
_SQLITE_SEQUENCE = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def is_database_empty(connection: sa.Connection) -> bool:
    """Return whether the database has no rows, apart from the one that opening it creates."""
    tables = (table for table in METADATA.sorted_tables if table is not SecretCheck.__table__)
    return not any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in tables)


def copy_tables(source: sa.Connection, target: sa.Connection) -> None:
    """Copy all rows and id sequences into empty tables. The caller's transactions make the copy atomic."""
    for table in METADATA.sorted_tables:
        rows = source.execute(sa.select(table).execution_options(yield_per=BATCH_SIZE))
        for batch in rows.mappings().partitions():
            target.execute(sa.insert(table), list(map(dict, batch)))
        if (column := table.autoincrement_column) is not None and (last_id := _read_last_id(source, column)):
            _set_last_id(target, column, last_id)


def _get_sequence_name(column: sa.Column[Any]) -> sa.ColumnElement[Any]:
    return sa.func.pg_get_serial_sequence(column.table.name, column.name)


def _read_last_id(connection: sa.Connection, column: sa.Column[Any]) -> int:
    """Return the highest id ever allocated. It may be an erased person's, and must not be reused."""
    if connection.dialect.name == "postgresql":
        query = sa.select(sa.func.pg_sequence_last_value(_get_sequence_name(column)))
    else:
        query = sa.select(_SQLITE_SEQUENCE.c.seq).filter_by(name=column.table.name)
    return max(connection.scalar(query) or 0, connection.scalar(sa.select(sa.func.max(column))) or 0)


def _set_last_id(connection: sa.Connection, column: sa.Column[Any], last_id: int) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.setval(_get_sequence_name(column), last_id)))
    elif column.table.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(sa.delete(_SQLITE_SEQUENCE).filter_by(name=column.table.name))
        connection.execute(sa.insert(_SQLITE_SEQUENCE).values(name=column.table.name, seq=last_id))
