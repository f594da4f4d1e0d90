"""The papers that one run of `grader generate` creates."""

from typing import NamedTuple

from exercises.problem import Problem


class Question(NamedTuple):
    """One problem on a paper, and its maximum marks."""

    problem: Problem
    marks: float


class Paper(NamedTuple):
    """One variant of a problem set."""

    code: str  # the variant code, short enough to copy by hand
    student_id: str  # empty on an anonymous paper, as is `name`
    name: str
    questions: list[Question]


class PaperBatch(NamedTuple):
    """The papers of one problem set, with its id, title and course."""

    id: str
    title: str
    course: str
    papers: list[Paper]
