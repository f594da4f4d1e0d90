"""1,000 students with drafts hand in during the last second of an exam that has no grace."""

import asyncio
import time
from datetime import datetime, timedelta

import sqlalchemy as sa

from benchmarks.big_course import reformat_answers
from benchmarks.faults.crowd import ACCEPTED_STATUSES, create_cohort, create_temporary_directory, run_grader
from benchmarks.http_load import Connection
from benchmarks.timing import print_table
from grader.common import clock
from grader.common.config import Config
from grader.site import Site
from grader.storage.models.core import Assignment, Submission
from grader.storage.models.drafts import Draft
from grader.submissions.auto_submit import submit_overdue_drafts

SIZE = 1000
DRAFT, FINAL = 1, 2  # two spellings of their work


def run() -> None:
    headings = ["1,000 hand in", "on time", "longest until noted as arrived, ms", "last reply after the deadline, s"]
    rushes = (("all 1 s before the deadline", 0), ("evenly, from 1 s to 0.1 s before it", 0.9))
    print_table(headings, ((name, *_run_trial(spread)) for name, spread in rushes))


def _run_trial(spread: float) -> tuple[str, float, float]:
    with create_temporary_directory() as directory, create_cohort(Config(directory), SIZE) as cohort:
        drafts = [cohort.build_autosave(*item, "exam", DRAFT) for item in cohort.students]
        finals = [cohort.build_form(*item, "exam", FINAL) for item in cohort.students]
        with run_grader(cohort.site.config, directory / "log") as service:
            asyncio.run(_send_burst(service.port, drafts, start=0, spread=0))
            due = _close_exam_soon(cohort.site)
            sent = asyncio.run(_send_burst(service.port, finals, due.timestamp() - 1, spread))
            finished = clock.now()
        submit_overdue_drafts(cohort.site)
        with cohort.site.database.open_read_session() as session:
            stored = session.scalars(sa.select(Submission).where(Submission.key != "").order_by("issued_id")).all()
    on_time = sum(not item.automatic and item.submitted_at <= due for item in stored)
    lag = max(item.submitted_at - timestamp for item, timestamp in zip(stored, sent, strict=True))
    assert on_time == SIZE, f"{on_time} on time"
    for item, (student, _) in zip(stored, cohort.students, strict=True):
        assert reformat_answers(student.answers, FINAL).items() <= item.typed.items(), "the hand-in beats the draft"
    return f"{on_time:,}", lag.total_seconds() * 1000, (finished - due).total_seconds()


def _close_exam_soon(site: Site) -> datetime:
    with site.database.open_write_session() as session:
        due = clock.now() + timedelta(seconds=3)
        exam = session.scalars(sa.select(Assignment).filter_by(code="exam")).one()
        exam.rules = exam.rules.model_copy(update={"due": due, "grace_seconds": 0, "attempts": 1})
        session.execute(sa.update(Draft).values(check_at=due))
    return due


async def _send_burst(port: int, forms: list[bytes], start: float, spread: float) -> list[datetime]:
    """Send `forms` on connections that are already open, and return when each was sent."""

    async def send_form(connection: Connection, form: bytes, timestamp: float) -> tuple[datetime, int]:
        await asyncio.sleep(timestamp - time.time())
        sent = clock.now()
        response = await connection.send(form)
        connection.close()
        return sent, response.status

    connections = [await Connection.open_connection(port) for _ in forms]
    responses = await asyncio.gather(
        *map(send_form, connections, forms, (start + spread * n / SIZE for n in range(SIZE)), strict=True)
    )
    rejected = [sent.timestamp() - start for sent, got in responses if got not in ACCEPTED_STATUSES]
    assert not rejected, f"{len(rejected)} were refused, the first of them sent {min(rejected):.3f} s into the rush"
    return [sent for sent, _ in responses]
