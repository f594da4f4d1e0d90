"""Confirming a posted change, and reporting its result."""

from typing import Any

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from exercises.text import Label
from grader.progress.consequences import Confirmation, ConfirmationRequiredError


def get_confirmation() -> Confirmation:
    """Return the digest of the consequences that the posted page showed, or False."""
    return request.form.get("confirm") or False


def render_confirmation(error: ConfirmationRequiredError) -> tuple[str, int]:
    """Show the consequences in `error`, with a form that posts the same change again to accept them."""
    path_parameters = request.view_args or {}
    code = path_parameters["assignment"]
    if "person_id" in path_parameters:
        cancel_url = url_for("courses.staff.grades.show_student", person_id=path_parameters["person_id"])
    else:
        cancel_url = url_for("courses.staff.assignments.show_assignment", assignment=code)
    fields = [(name, value) for name, value in request.form.items(multi=True) if name != "confirm"]
    page = render_template("staff/confirmation.html", pending=error, fields=fields, cancel_url=cancel_url, code=code)
    return page, error.status


def redirect_with_notice(endpoint: str, *messages: Label, **url_values: Any) -> ResponseReturnValue:
    """Redirect to `endpoint` after a change, and show `messages` there as one notice."""
    flash(" ".join(map(str, messages)))
    return redirect(url_for(endpoint, **url_values), 303)


def redirect_to_assignment(code: str, *messages: Label) -> ResponseReturnValue:
    """Redirect to the page of the assignment `code`, and show `messages` there."""
    return redirect_with_notice("courses.staff.assignments.show_assignment", *messages, assignment=code)
