"""Migration 0004, on rows as the revision before it stored them."""

from datetime import datetime

import sqlalchemy as sa
from alembic import command

from grader.common.config import Config
from grader.courses.queries import get_course_by_id, list_assignments
from grader.site import Site
from grader.storage.models.core import Override
from grader.storage.schema_version import build_alembic_config

TIMESTAMP = datetime(2027, 1, 1)
ASSIGNMENTS = [
    ("marked", "paper", [(None, None)]),
    ("copied", "paper", [(None, None)]),
    ("before", "homework", [("kmeans", {}), ("dbscan", {"decimals": 4})]),
    ("older", "homework", [("kmeans", {"decimals": 1}), ("dbscan", {"decimals": 1, "eps_rule": "<"})]),
    ("current", "exam", [("kmeans", {"decimals": 1}), ("sse", {"decimals": 3})]),
]


def insert_old_rows(connection):
    metadata = sa.MetaData()
    metadata.reflect(connection)

    def insert_row(table, **values):
        return connection.execute(sa.insert(metadata.tables[table]).values(values)).inserted_primary_key[0]

    course = {"title": "", "timezone": "UTC", "language": "en", "created_at": TIMESTAMP}
    insert_row("courses", id="dm", conventions={"decimals": 3, "eps_rule": "<="}, **course)
    blanks = dict.fromkeys(("first_code", "name", "email", "lms_id", "language", "lms_language"), "")
    person = {"role": "student", "code": "s1", "is_test": False, "link_number": 1, "link_revoked": False}
    person_id = insert_row("people", course_id="dm", **person, **blanks)
    for code, mode, exercises in ASSIGNMENTS:
        assignment_id = insert_row(
            "assignments",
            course_id="dm",
            code=code,
            title=code,
            rules={"mode": mode} | ({"due": "2027-03-01T00:00:00Z"} if mode == "exam" else {}),
        )
        for number, (kind, settings) in enumerate(exercises, 1):
            fields = {"marks": 50, "kind": kind, "preset": "standard", "settings": settings, "voided": False}
            exercise_id = insert_row("exercises", assignment_id=assignment_id, number=number, **fields)
        for score in (None, 0.76) if code == "marked" else ():
            record = {"reason": "Marked on paper.", "made_by": "the instructor", "made_at": TIMESTAMP}
            insert_row("overrides", person_id=person_id, exercise_id=exercise_id, score=score, **record)


def test_stored_assignments_keep_their_marks_seeds_and_conventions(database_url):
    config = Config.from_environment()
    engine = sa.create_engine(
        database_url or f"sqlite:///{config.prepare_data_path('grader.db')}", poolclass=sa.NullPool
    )
    with engine.begin() as connection:
        command.upgrade(build_alembic_config(connection), "0003")
        insert_old_rows(connection)

    site = Site(config)
    assignments = {row.code: row for row in list_assignments(site, get_course_by_id(site, "dm"))}
    assert [code for code, row in assignments.items() if row.has_unreleased_results] == ["copied", "current"]
    assert [exercise.seed_number for exercise in assignments["before"].exercises] == [1, 2]
    assert [assignments[code].conventions for code in ("before", "older", "current")] == [
        {},
        {"decimals": 1, "eps_rule": "<"},
        {"decimals": 3, "eps_rule": "<="},
    ]
    with site.database.open_read_session() as session:
        assert session.scalars(sa.select(Override.marks).order_by(Override.id)).all() == [None, 38]
    site.database.close()
