"""Merge drafts by cell"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.drop_column("drafts", "page")
    op.drop_column("drafts", "page_save")
    op.add_column("drafts", sa.Column("cells", sa.Text(), nullable=False, server_default="{}"))
    op.add_column("drafts", sa.Column("late_cells", sa.Text(), nullable=False, server_default="{}"))
    op.add_column("drafts", sa.Column("late_at", sa.DateTime(), nullable=True))
    op.add_column("drafts", sa.Column("failed_at", sa.DateTime(), nullable=True))

    drafts = sa.table("drafts", sa.column("issued_id"), sa.column("typed"), sa.column("cells"))
    connection = op.get_bind()
    update = sa.update(drafts).where(drafts.c.issued_id == sa.bindparam("id"))
    for issued_id, answers in connection.execute(sa.select(drafts.c.issued_id, drafts.c.typed)).all():
        cells = {cell_id: [[text, {"migration": 1}]] for cell_id, text in json.loads(answers).items() if text}
        connection.execute(update, {"id": issued_id, "cells": json.dumps(cells)})
