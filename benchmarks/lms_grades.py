"""Sending a large course's grades to an LMS on loopback, which takes each one after a set delay."""

import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from benchmarks.timing import measure_milliseconds, print_table
from grader.assignments.publication import publish_set
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.config import Config
from grader.courses.lifecycle import build_course, create_course
from grader.lti.ags import SCORE_SCOPE
from grader.lti.members import MemberDirectory
from grader.lti.outbox_report import build_outbox_report
from grader.lti.outbox_sender import send_due_grades
from grader.lti.users import User
from grader.problem_sets.set_file import read_set
from grader.site import Site
from grader.storage.models.core import Grade
from grader.storage.models.lti import Context, Platform, ResourceLink

STUDENTS = 3000
DELAYS_MS = (0, 100)


def run() -> None:
    headings = ["the LMS takes, ms", f"{STUDENTS:,} grades, s", "the staff's report, ms", "an idle round, ms"]
    print_table(headings, map(_measure_sending, DELAYS_MS))


def _measure_sending(delay_ms: int) -> list[str | float]:
    class Lms(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(delay_ms / 1000)
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"access_token": "any"}')

    with TemporaryDirectory() as directory, ThreadingHTTPServer(("127.0.0.1", 0), Lms) as lms:
        Thread(target=lms.serve_forever, daemon=True).start()
        site = Site(Config(Path(directory)))
        staff = _create_graded_course(site, f"http://127.0.0.1:{lms.server_port}")
        start = time.perf_counter()
        for thread in send_due_grades(site):
            thread.join()
        seconds = time.perf_counter() - start
        assert build_outbox_report(site, staff).count_grades("sent") == STUDENTS
        timings = (
            measure_milliseconds(lambda _: build_outbox_report(site, staff), [None]),
            measure_milliseconds(send_due_grades, [site]),
        )
        lms.shutdown()
        site.database.close()
    return [str(delay_ms), seconds, *timings]


def _create_graded_course(site: Site, url: str) -> Staff:
    staff = Staff.from_person(create_course(site, build_course("big", "", "UTC")))
    problem_set = read_set({"id": "hw", "exercise": [{"kind": "kmeans"}]}, staff.course.timezone, {}, lambda name: b"")
    foreign_key = {"assignment_id": publish_set(site, staff, problem_set).assignment.id}
    platform = Platform(issuer=url, client_id="1", auth_url=url, token_url=url, jwks_url=url)
    context = Context(platform=platform, deployment_id="1", lms_id="1", course_id="big")
    with site.database.open_write_session() as session:
        session.add(
            ResourceLink(context=context, lms_id="1", line_item_url=f"{url}/1", scopes=[SCORE_SCOPE], **foreign_key)
        )
        session.flush()
        directory = MemberDirectory(site, session, context.id, [])
        students = [directory.provision_member(User(str(n), ["Learner"]), "student").person for n in range(STUDENTS)]
        session.flush()
        marks = {"marks": 1, "out_of": 2, "changed_at": clock.now()}
        session.add_all(
            Grade(person_id=student.id, position=student.id, **foreign_key, **marks) for student in students
        )
    return staff
