"""A real `grader serve` is killed while it sends to an LMS that fails a third of its calls."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from itertools import cycle

import pytest

from grader.assignments.publication import publish_set
from grader.auth.permissions import Staff
from grader.courses import queries
from grader.courses.lifecycle import build_course, create_course
from grader.grades.overrides import build_override
from grader.lti.roster_sync import start_sync
from grader.problem_sets.set_file import read_set
from grader.progress.grade_sync import enqueue_grade_update
from grader.site import Site
from tests.grader.lti.connected_lms import ConnectedLms
from tests.support.fake_lms import faults
from tests.support.server import GRADER

pytestmark = pytest.mark.posix

STUDENTS = 300
FAULTS = (
    faults.respond_with_server_error,
    faults.drop_response,
    faults.respond_with_error_page,
    faults.drop_connection,
)


@contextmanager
def run_server_until_killed(port):
    """Run the server and its two workers, and kill them on exit."""
    server = subprocess.Popen([GRADER, "serve", "--port", str(port)], start_new_session=True)
    try:
        yield
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def wait_until(predicate):
    deadline = time.monotonic() + 180
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_port_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_every_final_score_arrives(moodle, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("GRADER_BASE_URL", f"http://127.0.0.1:{port}")
    site = Site()
    staff = Staff.from_person(create_course(site, build_course("dm", "Data mining", "UTC")))
    problem_set = read_set({"id": "hw", "exercise": [{"kind": "kmeans", "marks": 10}]}, staff.course.timezone, {}, None)
    assignment, connected_lms = publish_set(site, staff, problem_set).assignment, ConnectedLms(site, moodle, staff)
    link = connected_lms.add_link(assignment, maximum=100)
    users = [moodle.enrol_user(connected_lms.course, student_id=f"{n:03}") for n in range(STUDENTS)]
    final = [n / 50 for n in range(STUDENTS)]  # no two alike

    def set_marks(marks):
        with site.database.open_write_session() as session:
            for student in queries.list_members(site, staff.course, "student"):
                student_marks = marks(int(student.code))
                session.add(build_override(staff, student.id, assignment.exercises[0], student_marks, "a test"))
            enqueue_grade_update(session.connection(), assignment.id)

    with run_server_until_killed(port):
        wait_until(lambda: not is_port_free(port))
        start_sync(site, staff).join()
        request_counter = cycle([request_number for fault in FAULTS for request_number in (None, None, fault)])
        moodle.random_fault = lambda service: next(request_counter)
        set_marks(lambda n: 10 if n % 3 == 0 else final[n])
        wait_until(lambda: moodle.calls["scores"] >= STUDENTS / 2)
    assert 0 < sum(link.get_score(user) is not None for user in users) < STUDENTS

    set_marks(lambda n: final[n])
    wait_until(lambda: is_port_free(port))
    with run_server_until_killed(port):
        wait_until(lambda: time.sleep(0.3) or connected_lms.build_report().count_grades("sent") == STUDENTS)
    assert [link.get_score(user) for user in users] == [n / 5 for n in range(STUDENTS)]
    site.database.close()
