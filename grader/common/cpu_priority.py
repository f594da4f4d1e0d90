"""Lowering the priority of long jobs, by process niceness or by the interpreter's switch interval."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition

# A thread waits this long to reacquire the GIL after each query. The default is 5 ms.
SHORT_SWITCH_INTERVAL_SECONDS = 0.00005
_DEFAULT_SWITCH_INTERVAL_SECONDS = sys.getswitchinterval()
_job_count_changed = Condition()
_long_job_count = 0


def lower_priority() -> None:
    """Lower the scheduling priority of this process. It has no effect on an idle machine."""
    if sys.platform != "win32":
        os.nice(10)


@contextmanager
def shorten_switch_interval() -> Iterator[None]:
    """Count the block as a long job, and shorten the switch interval so that threads reacquire the GIL quickly."""
    _update_job_count(1)
    try:
        yield
    finally:
        _update_job_count(-1)


def wait_for_long_jobs(timeout_seconds: float) -> None:
    """Wait until no long job runs in this process, for at most `timeout_seconds`.

    A write that competes for the GIL holds the write lock many times longer.
    """
    with _job_count_changed:
        _job_count_changed.wait_for(lambda: not _long_job_count, timeout_seconds)


def _update_job_count(increment: int) -> None:
    """Add `increment` to the count of long jobs, set the switch interval to match, and notify waiting threads."""
    global _long_job_count
    with _job_count_changed:
        _long_job_count += increment
        sys.setswitchinterval(SHORT_SWITCH_INTERVAL_SECONDS if _long_job_count else _DEFAULT_SWITCH_INTERVAL_SECONDS)
        _job_count_changed.notify_all()
