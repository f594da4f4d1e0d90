"""Jinja filters that format values."""

from datetime import datetime
from zoneinfo import ZoneInfo

from flask import g

from exercises.catalogue import get_kind_by_name, list_kind_names
from exercises.marking.result import format_percent
from exercises.text import Label
from grader.common import clock
from grader.grades.audit_messages import translate_author, translate_reason
from grader.grades.gradebook import format_marks_cell
from grader.problem_sets.assignment_policy import Mode
from grader.progress.exercise_progress import compute_max_marks
from grader.storage.models.core import Exercise
from grader.web.sheets.table_renderer import render_empty_table, render_given_table, render_solved_table


def format_local_time(timestamp: datetime) -> str:
    """Format `timestamp` in the course's time zone."""
    return clock.format_time(timestamp, g.person.course.timezone)


def format_time_input(timestamp: datetime) -> str:
    """Format `timestamp` in the course's time zone as the value of a datetime-local input."""
    return f"{timestamp.astimezone(ZoneInfo(g.person.course.timezone)):%Y-%m-%dT%H:%M}"


def get_exercise_title(exercise: Exercise) -> Label:
    """Return the title of the exercise's kind, or the kind's name if it is no longer installed."""
    if exercise.kind is None:
        return Mode.PAPER.label
    return get_kind_by_name(exercise.kind).title if exercise.kind in list_kind_names() else exercise.kind


FILTERS = {
    "exercise_title": get_exercise_title,
    "for_time_field": format_time_input,
    "empty_table": render_empty_table,
    "given_table": render_given_table,
    "solved_table": render_solved_table,
    "local_time": format_local_time,
    "marks": format_marks_cell,
    "out_of": compute_max_marks,
    "percent": format_percent,
    "reason": translate_reason,
    "author": translate_author,
}
