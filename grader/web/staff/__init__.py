"""The staff pages, under /courses/ID/staff. The service layer checks the permissions of `g.staff`."""

from flask import Blueprint, g

from grader.auth.permissions import Staff
from grader.progress.consequences import ConfirmationRequiredError
from grader.web.staff import assignments, builder, course, exports, grades, lms, people, reports
from grader.web.staff.confirmation import render_confirmation
from grader.web.workload import Workload, set_workload

blueprint = set_workload(Blueprint("staff", __name__, url_prefix="/staff"), Workload.CLASS)
for part in (assignments, builder, course, exports, grades, lms, people, reports):
    blueprint.register_blueprint(part.blueprint)
blueprint.register_error_handler(ConfirmationRequiredError, render_confirmation)


@blueprint.before_request
def require_staff() -> None:
    """Set `g.staff`, or raise ForbiddenError for a student."""
    g.staff = Staff.from_person(g.person)


@blueprint.context_processor
def get_template_permissions() -> dict[str, bool]:
    """Return whether the staff pages may offer changes."""
    return {"may_change": "staff" in g and g.staff.is_instructor and not g.staff.course.archived_at}
