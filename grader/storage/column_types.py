"""Column types for timestamps, assignment policies and JSON text."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from grader.problem_sets.assignment_policy import AssignmentPolicy


class UtcTime(sa.TypeDecorator[datetime]):
    """A timestamp stored as UTC without a time zone, which SQLite and PostgreSQL both preserve."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and datetime.combine(value, value.time(), UTC)  # a third of the time of `replace`


class StoredRules(sa.TypeDecorator[AssignmentPolicy]):
    """An assignment's policy, stored as JSON."""

    impl = sa.JSON
    cache_ok = True

    def process_bind_param(self, value: AssignmentPolicy | None, dialect: sa.Dialect) -> Any:
        return value and value.model_dump(mode="json")

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> AssignmentPolicy | None:
        return None if value is None else _parse_policy(tuple(value.items()))


@lru_cache(maxsize=1024)  # a policy is immutable, and nearly every request loads one
def _parse_policy(fields: tuple[tuple[str, Any], ...]) -> AssignmentPolicy:
    return AssignmentPolicy.model_validate(dict(fields))


class JsonText(sa.TypeDecorator[dict[str, Any]]):
    """JSON stored as text, using pydantic's codec, which is several times as fast as the standard one.

    A parameter may also be `bytes` that are already JSON.
    """

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: dict[str, Any] | bytes | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else (value if isinstance(value, bytes) else to_json(value)).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> dict[str, Any] | None:
        return None if value is None else from_json(value)
