"""Track the roles and student ids that an LMS asserts, and replace unexpanded variables that were stored as ids"""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("asserted_id", "roster_role", "requested_role"):
        op.add_column("lti_members", sa.Column(name, sa.Text(), nullable=False, server_default=""))
    for name in ("is_approved", "is_administrator"):
        op.add_column("lti_members", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("lti_members", sa.Column("launched_at", sa.DateTime()))
    op.add_column("lti_contexts", sa.Column("needs_timezone", sa.Boolean(), nullable=False, server_default=sa.false()))
    aliases = sa.Column("assignment_aliases", sa.JSON(none_as_null=True), nullable=False, server_default="{}")
    op.add_column("lti_contexts", aliases)

    # A course whose only instructor is also a learner would otherwise have nobody to approve them.
    op.execute("UPDATE lti_members SET is_approved = true WHERE role = 'instructor'")
    op.execute(
        "UPDATE lti_contexts SET needs_timezone = true "
        "WHERE course_id IN (SELECT id FROM courses WHERE timezone = 'UTC')"
    )
    _replace_unexpanded_ids()


def _replace_unexpanded_ids() -> None:
    """Restore a placeholder id, which the LMS's real id can replace. Sign-in links derive from `first_code`."""
    connection = op.get_bind()
    query = "SELECT id, code, first_code, name FROM people JOIN lti_members ON person_id = id WHERE code LIKE '$%'"
    update = sa.text("UPDATE people SET code = :code, first_code = :first_code, name = :name WHERE id = :id")
    for person_id, old_code, first_code, name in connection.execute(sa.text(query)).all():
        code = first_code if first_code.startswith("lms-") else f"lms-{secrets.token_hex(4)}"
        values = {"code": code, "first_code": first_code or old_code, "name": code if name == old_code else name}
        connection.execute(update, values | {"id": person_id})
