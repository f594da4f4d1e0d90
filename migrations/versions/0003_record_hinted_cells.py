"""Record hinted cells, and index issued problems by content"""

import json
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

from exercises.catalogue import load_stored_problem
from exercises.equivalence import compute_problem_hash
from exercises.errors import InputError

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("issued_problems", sa.Column("hinted_cells", sa.Text(), nullable=True))
    problem_hashes = op.create_table(
        "problem_hashes",
        sa.Column("issued_id", sa.Integer(), nullable=False),
        sa.Column("problem_hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["issued_id"],
            ["issued_problems.id"],
            name=op.f("fk_problem_hashes_issued_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("issued_id", name=op.f("pk_problem_hashes")),
    )
    op.create_index(op.f("ix_problem_hashes_problem_hash"), "problem_hashes", ["problem_hash"])
    rows = []
    for issued_id, problem_json in op.get_bind().execute(sa.text("SELECT id, problem FROM issued_problems")):
        with suppress(InputError):  # a problem whose kind is not installed cannot be issued again
            problem_hash = compute_problem_hash(load_stored_problem(json.loads(problem_json)))
            rows.append({"issued_id": issued_id, "problem_hash": problem_hash})
    op.bulk_insert(problem_hashes, rows)
