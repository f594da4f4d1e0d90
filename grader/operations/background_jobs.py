"""The periodic jobs of a running site. Each is safe to run in several processes at once."""

import logging
import time
from collections.abc import Callable
from threading import Thread

from grader.common.cpu_priority import wait_for_long_jobs
from grader.lti.outbox_sender import send_due_grades
from grader.lti.platform_keys import refresh_keys
from grader.lti.result_checks import check_due_columns
from grader.lti.roster_sync import sync_due_rosters
from grader.progress.grade_sync import recompute_grades
from grader.site import Site
from grader.storage.purging import retry_overdue_purge
from grader.submissions.auto_submit import submit_abandoned_drafts

POLL_INTERVAL_SECONDS = 2
MAX_DEFERRAL_SECONDS = 20


def start_background_jobs(site: Site) -> None:
    """Start a daemon thread for each periodic job."""
    # A thread each, so that a slow LMS delays nothing else.
    for job in (
        submit_abandoned_drafts,
        recompute_grades_when_idle,
        send_due_grades,
        check_due_columns,
        refresh_keys,
        sync_due_rosters,
        purge_erased_rows,
    ):
        Thread(target=_run_periodically, args=(job, site), name=job.__name__, daemon=True).start()


def recompute_grades_when_idle(site: Site) -> None:
    """Recompute changed grades, deferring to long jobs for at most MAX_DEFERRAL_SECONDS."""
    deadline = time.monotonic() + MAX_DEFERRAL_SECONDS
    recompute_grades(site, lambda: wait_for_long_jobs(deadline - time.monotonic()))


def purge_erased_rows(site: Site) -> None:
    """Retry a purge of deleted rows that failed earlier."""
    retry_overdue_purge(site.database)


def _run_periodically(job: Callable[[Site], object], site: Site) -> None:
    while True:
        try:
            job(site)
        except Exception:  # such as a database restart: the next iteration retries
            logging.getLogger(__name__).exception("%s failed", job.__name__)
        time.sleep(POLL_INTERVAL_SECONDS)
