"""A change compares the class outside the write lock, unless another change overtakes it."""

from contextlib import contextmanager

import pytest

from grader.assignments import publication, transactions
from grader.assignments.publication import set_voided
from grader.progress import class_snapshot
from tests.support.confirmations import write_set_file
from tests.support.course_fixture import KMEANS

DUE = "due = 2027-03-02\n"


@pytest.fixture
def homework(course_fixture):
    assignment = course_fixture.publish_assignment(DUE, f"{KMEANS}marks = 2\n")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    return assignment


def test_the_class_is_loaded_once_and_before_the_write_transaction(course_fixture, homework, monkeypatch):
    events = []
    load_progress, open_transaction = class_snapshot.load_started_progress, transactions.open_course_transaction

    def record_load(*arguments):
        events.append("load")
        return load_progress(*arguments)

    def record_transaction(*arguments):
        events.append("transaction")
        return open_transaction(*arguments)

    monkeypatch.setattr(class_snapshot, "load_started_progress", record_load)
    monkeypatch.setattr(transactions, "open_course_transaction", record_transaction)
    course_fixture.publish_assignment(DUE, f"{KMEANS}marks = 3\n")
    set_voided(course_fixture.site, course_fixture.staff, homework.exercises[0], True)
    assert events == ["load", "transaction"] * 2


def test_a_change_between_the_preview_and_the_transaction_is_compared(
    course_fixture, homework, grader, tmp_path, monkeypatch
):
    @contextmanager
    def open_overtaken_change(*arguments):
        monkeypatch.setattr(publication, "open_change", transactions.open_change)
        course_fixture.publish_assignment(DUE, f"{KMEANS}marks = 5\n")
        with transactions.open_change(*arguments) as change:
            yield change

    monkeypatch.setattr(publication, "open_change", open_overtaken_change)
    result = grader("assign", "dm", write_set_file(tmp_path, f"{DUE}{KMEANS}marks = 2\n"))
    assert (result.exit_code, "5 → 2" in result.stderr) == (1, True)
