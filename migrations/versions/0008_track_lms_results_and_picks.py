"""Track the results read from an LMS, picked activities and superseded due times"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _create_table(name: str, parents: dict[str, str], *columns: sa.Column[object]) -> None:
    """Create a table whose primary key starts with a cascading foreign key to each table in `parents`."""
    keys = [
        sa.Column(
            column,
            sa.Integer(),
            sa.ForeignKey(f"{table}.id", name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE"),
            primary_key=True,
        )
        for column, table in parents.items()
    ]
    op.create_table(name, *keys, *columns)


def upgrade() -> None:
    op.add_column("lti_deliveries", sa.Column("unconfirmed_fraction", sa.Double(), nullable=True))
    _create_table(
        "lti_picks",
        {"assignment_id": "assignments"},
        sa.Column("line_items_url", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("picked_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
    )
    _create_table(
        "lti_superseded_due_times", {"assignment_id": "assignments"}, sa.Column("due", sa.DateTime(), primary_key=True)
    )
    _create_table(
        "lti_results",
        {"link_id": "lti_links", "person_id": "people"},
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.Column("fraction", sa.Double(), nullable=True),
        sa.Column("difference", sa.Text(), nullable=False),
    )
    op.create_index(op.f("ix_lti_results_person_id"), "lti_results", ["person_id"])
    _create_table(
        "lti_result_checks",
        {"link_id": "lti_links"},
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("checked_at", sa.DateTime(), nullable=True),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
    )
    op.execute(
        "INSERT INTO lti_result_checks (link_id, due_at, cause, detail) "
        "SELECT link_id, max(tried_at), '', '' FROM lti_deliveries WHERE state = 'sent' GROUP BY link_id"
    )
