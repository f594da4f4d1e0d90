"""Record when a student gave up their remaining attempts"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("issued_problems", sa.Column("forfeited_at", sa.DateTime(), nullable=True))
