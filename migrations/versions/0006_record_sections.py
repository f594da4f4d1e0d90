"""Record each student's section"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("people", sa.Column("section", sa.Text(), nullable=False, server_default=""))
