"""Draft the next migration from what has changed in the models: `python -m grader.migrations.draft MESSAGE`."""

import sys

import sqlalchemy as sa
from alembic import command
from alembic.script import ScriptDirectory

from grader.storage.schema_version import build_alembic_config

if __name__ == "__main__":
    with sa.create_engine("sqlite://").begin() as connection:
        config = build_alembic_config(connection)
        command.upgrade(config, "head")
        number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
