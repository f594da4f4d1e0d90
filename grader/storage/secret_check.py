"""Checking that a database is always opened with the same secret, on which its links and sessions depend."""

import sqlalchemy as sa

from exercises.text import Text
from grader.common.errors import RequestError
from grader.storage.database import Database
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import SecretCheck

_STORED_HASH = sa.select(SecretCheck.keyed_hash)


def validate_secret(database: Database, keyed_hash: str) -> None:
    """Store `keyed_hash` on first use, and afterwards raise an error if it differs from the stored one."""
    with database.open_read_session() as session:
        stored_hash = session.connection().scalar(_STORED_HASH)
    if stored_hash is None:
        with database.open_write_session() as session:
            acquire_advisory_lock(session, "secret")
            if (stored_hash := session.scalar(_STORED_HASH)) is None:
                session.add(SecretCheck(keyed_hash=keyed_hash))
                return
    if stored_hash != keyed_hash:
        raise RequestError(
            Text("this database was set up with another secret; give that one in GRADER_SECRET_KEY on every machine")
        )
