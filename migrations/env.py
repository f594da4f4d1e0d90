"""Runs migrations on the caller's connection, in the caller's transaction."""

from alembic import context

from grader.storage.models import METADATA

RENDERED_TYPES = {"UtcTime": "sa.DateTime()", "StoredRules": "sa.JSON()", "JsonText": "sa.Text()"}

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    render_as_batch=True,  # SQLite alters a table by copying it
    render_item=lambda what, item, _: RENDERED_TYPES.get(type(item).__name__, False),
)
context.run_migrations()
