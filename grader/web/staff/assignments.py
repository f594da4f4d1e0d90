"""The list of a course's assignments, and the page and actions of each."""

import json

from flask import Blueprint, Response, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.text import Text
from grader.assignments import publication, status
from grader.assignments.deletion import delete_assignment, list_started_numbers, preview_deletion
from grader.assignments.publication import build_problem_set
from grader.assignments.rule_consequences import REGRADE_NEEDED
from grader.grades.marks_import import has_undoable_import
from grader.problem_sets.set_file import serialize_set
from grader.progress.consequences import compute_confirmation
from grader.web.context import ID, get_site
from grader.web.staff.builder_fields import RULE_FIELDS, format_field_value
from grader.web.staff.confirmation import get_confirmation, redirect_to_assignment, redirect_with_notice
from grader.web.staff.files import send_download
from grader.web.staff.lookups import get_assignment, get_posted_exercise

blueprint = Blueprint("assignments", __name__)


@blueprint.get("/assignments")
def list_assignments() -> str:
    """List the assignments with their states."""
    return render_template("staff/assignments.html", statuses=status.list_assignment_statuses(get_site(), g.staff))


@blueprint.get("/assignments/<assignment>")
def show_assignment(assignment: str) -> str:
    """Show an assignment's policy, exercises and warnings."""
    stored_assignment = get_assignment(assignment)
    [assignment_status] = status.list_assignment_statuses(get_site(), g.staff, stored_assignment)
    return render_template(
        "staff/assignment_details.html",
        assignment=stored_assignment,
        status=assignment_status,
        warnings=status.list_assignment_warnings(assignment_status),
        is_started=bool(list_started_numbers(get_site(), stored_assignment)),
        can_undo_import=has_undoable_import(get_site(), stored_assignment),
        regrade_notice=REGRADE_NEEDED,
        rule_fields=RULE_FIELDS,
        format_field_value=format_field_value,
    )


@blueprint.post("/assignments/<assignment>/publish")
def publish_draft(assignment: str) -> ResponseReturnValue:
    """Make a draft visible to students."""
    result = publication.publish_draft(get_site(), g.staff, get_assignment(assignment), get_confirmation())
    return redirect_to_assignment(assignment, *status.describe_publication(result))


@blueprint.post("/assignments/<assignment>/release")
def release_results(assignment: str) -> ResponseReturnValue:
    """Release an exam's results, or imported marks."""
    publication.release_assignment(get_site(), g.staff, get_assignment(assignment), get_confirmation())
    return redirect_to_assignment(assignment, Text("Released {id}.", id=assignment))


@blueprint.post(f"/assignments/<assignment>/exercises/<{ID}:number>/void")
def void_exercise(assignment: str, number: int) -> ResponseReturnValue:
    """Void exercise `number`, or restore it if the form has `undo`."""
    exercise = get_posted_exercise(assignment, number)
    voided = "undo" not in request.form
    publication.set_voided(get_site(), g.staff, exercise, voided, get_confirmation())
    return redirect_to_assignment(assignment, status.describe_void(number, voided))


@blueprint.get("/assignments/<assignment>/set-file")
def download_set_file(assignment: str) -> Response:
    """Download the set as JSON, since TOML cannot express a setting such as `cut: null`."""
    g.staff.require_instructor()
    data = serialize_set(build_problem_set(get_assignment(assignment)), g.staff.course.timezone)
    return send_download(json.dumps(data, ensure_ascii=False, indent=2).encode(), f"{assignment}.json")


@blueprint.route("/assignments/<assignment>/delete", methods=["GET", "POST"])
def confirm_deletion(assignment: str) -> ResponseReturnValue:
    """Show the consequences of deleting `assignment`, and delete it on POST."""
    stored_assignment = get_assignment(assignment)
    if request.method != "POST":
        consequences = preview_deletion(get_site(), g.staff, stored_assignment)
        context = {"consequences": consequences, "digest": compute_confirmation(consequences)}
        return render_template("staff/assignment_delete.html", assignment=stored_assignment, **context)
    delete_assignment(get_site(), g.staff, stored_assignment, get_confirmation())
    return redirect_with_notice(".list_assignments", Text("Deleted {id}.", id=assignment))
