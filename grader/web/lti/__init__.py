"""The pages that an LMS opens."""

from flask import Blueprint, render_template

from grader.common.errors import RequestError
from grader.web.lti import course_join, launch, picker, registration
from grader.web.workload import Workload, set_workload

blueprint = set_workload(Blueprint("lti", __name__, url_prefix="/lti"), Workload.SLOW)
for part in (course_join, launch, picker, registration):
    blueprint.register_blueprint(part.blueprint)


@blueprint.errorhandler(RequestError)
def render_error(error: RequestError) -> tuple[str, int]:
    """Render `error` as a page that an LMS can frame."""
    return render_template("lti/refused.html", reason=error.reason), error.status
