"""Identify exercises, and store drafts, frozen conventions, the marks of overrides, and imports"""

from collections import defaultdict
from datetime import UTC, datetime
from statistics import mode
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# The kinds that took each convention at this revision. None stands for every kind.
CONVENTION_KINDS = {
    "decimals": None,
    "count_self": {"dbscan"},
    "core_rule": {"dbscan"},
    "eps_rule": {"dbscan"},
    "ward_height": {"agglomerative", "merge-clusters"},
    "base": {"entropy", "compare"},
}
courses = sa.table("courses", sa.column("id"), sa.column("conventions", sa.JSON))
assignments = sa.table(
    "assignments",
    sa.column("id"),
    sa.column("course_id"),
    sa.column("rules", sa.JSON),
    sa.column("conventions", sa.JSON),
    sa.column("released_at", sa.DateTime),
)
exercises = sa.table(
    "exercises",
    sa.column("assignment_id"),
    sa.column("kind"),
    sa.column("settings", sa.JSON),
    sa.column("problem", sa.JSON),
)


def upgrade() -> None:
    op.add_column("assignments", sa.Column("is_draft", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("assignments", sa.Column("needs_regrade", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("assignments", sa.Column("conventions", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("exercises", sa.Column("code", sa.Text(), nullable=True))
    op.add_column("exercises", sa.Column("seed_number", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("overrides", sa.Column("marks", sa.Double(), nullable=True))
    op.add_column("overrides", sa.Column("import_number", sa.Integer(), nullable=True))
    op.create_table(
        "mark_imports",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("previous_title", sa.Text(), nullable=False),
        sa.Column("previous_out_of", sa.Double(), nullable=False),
        sa.Column("is_undone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name=op.f("fk_mark_imports_assignment_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("assignment_id", "number", name=op.f("pk_mark_imports")),
    )
    op.execute("UPDATE exercises SET seed_number = number")
    op.execute("UPDATE overrides SET marks = score * (SELECT e.marks FROM exercises e WHERE e.id = exercise_id)")
    release_paper_marks()
    freeze_conventions()


def release_paper_marks() -> None:
    """Keep visible the marks that students can already see. A course copy's empty paper assignment has none."""
    has_marks = sa.text(
        "EXISTS (SELECT 1 FROM overrides o JOIN exercises e ON e.id = o.exercise_id "
        "WHERE e.assignment_id = assignments.id)"
    )
    is_paper = assignments.c.rules["mode"].as_string() == "paper"
    op.execute(
        assignments.update().where(is_paper, has_marks).values(released_at=datetime.now(UTC).replace(tzinfo=None))
    )


def freeze_conventions() -> None:
    connection = op.get_bind()
    assignment_exercises = defaultdict(list)
    for exercise in connection.execute(sa.select(exercises).where(exercises.c.kind.is_not(None))):
        assignment_exercises[exercise.assignment_id].append(
            (exercise.kind, exercise.problem or exercise.settings or {})
        )
    query = sa.select(assignments.c.id, courses.c.conventions).where(courses.c.id == assignments.c.course_id)
    for assignment_id, course_conventions in connection.execute(query).all():
        conventions = infer_conventions(assignment_exercises[assignment_id], course_conventions)
        connection.execute(assignments.update().filter_by(id=assignment_id).values(conventions=conventions))


def infer_conventions(stored: list[tuple[str, dict[str, Any]]], course_conventions: dict[str, Any]) -> dict[str, Any]:
    """Return the conventions at publication, which were written into every exercise whose kind takes them."""
    conventions = {}
    for name, kinds in CONVENTION_KINDS.items():
        values = [fields.get(name) for kind, fields in stored if kinds is None or kind in kinds]
        if None in values:
            continue
        if name in course_conventions and (not values or course_conventions[name] in values):
            conventions[name] = course_conventions[name]
        elif values:
            conventions[name] = mode(values)
    return conventions
