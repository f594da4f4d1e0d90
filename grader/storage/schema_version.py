"""Creating and migrating the schema on first use."""

from importlib.resources import files
from typing import TYPE_CHECKING

import sqlalchemy as sa

from exercises.text import Text
from grader.common.errors import RequestError

if TYPE_CHECKING:
    from alembic.config import Config

# The latest migration. Stating it here avoids importing Alembic in every command.
REVISION = "0008"


def is_schema_current(engine: sa.Engine) -> bool:
    """Return whether the schema is at REVISION, or raise an error if it is newer."""
    with engine.connect() as connection:
        revision = _read_revision(connection)
    if revision > REVISION:
        raise RequestError(
            Text("the database is from a newer release (schema {revision}); upgrade cluster-grader", revision=revision)
        )
    return revision == REVISION


def upgrade_schema(connection: sa.Connection) -> None:
    """Run the migrations up to REVISION in the transaction of `connection`."""
    from alembic import command

    command.upgrade(build_alembic_config(connection), REVISION)


def build_alembic_config(connection: sa.Connection) -> Config:
    """Return an Alembic configuration that runs the packaged migrations on `connection`."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("grader.migrations")).replace("%", "%%"))
    return config


def _read_revision(connection: sa.Connection) -> str:
    if not sa.inspect(connection).has_table("alembic_version"):
        return ""
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
