"""The arrival time of the current request, which under load precedes its handling."""

from contextvars import ContextVar
from datetime import datetime

from grader.common import clock

ARRIVAL_TIME: ContextVar[datetime | None] = ContextVar("arrived", default=None)


def get_arrival_time() -> datetime:
    """Return the arrival time that the server recorded, or else the current time."""
    return ARRIVAL_TIME.get() or clock.now()
