"""The staff page that shows and controls the exchange of grades and rosters with an LMS."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from exercises.text import Text
from grader.lti import outbox_report, picks, roster_sync
from grader.web.context import ID, get_site
from grader.web.staff.lookups import get_assignment

ROSTER_WAIT_SECONDS = 1  # a sync that ends this soon is shown on the next page
COMPARISON_WAIT_SECONDS = 3

blueprint = Blueprint("lms", __name__, url_prefix="/lms")


@blueprint.app_template_global()
def has_lms() -> bool:
    """Return whether the signed-in person's course is connected to an LMS."""
    return outbox_report.find_context(get_site(), g.person.course) is not None


@blueprint.get("")
def show_sync_status() -> str:
    """Show which grades have been sent, and the result of the last roster sync."""
    report = outbox_report.build_outbox_report(get_site(), g.staff)
    return render_template("staff/lms.html", report=report, roster=roster_sync.find_last_sync(get_site(), g.staff))


@blueprint.post("/resend")
@blueprint.post(f"/resend/<{ID}:link_id>")
def resend_grades(link_id: int | None = None) -> ResponseReturnValue:
    """Queue the unsent grades of `link_id`, or of every activity, and also sent ones if the form has `sent_too`."""
    flash(str(outbox_report.resend_grades(get_site(), g.staff, link_id, include_sent="sent_too" in request.form)))
    return redirect(url_for(".show_sync_status"), 303)


@blueprint.post("/compare")
def compare_grades() -> ResponseReturnValue:
    """Start reading the LMS's grades back, and wait briefly for the result."""
    thread = outbox_report.start_comparison(get_site(), g.staff)
    thread.join(COMPARISON_WAIT_SECONDS)
    if thread.is_alive():
        flash(str(Text("The LMS's grades are still being read. Reload this page in a minute.")))
    return redirect(url_for(".show_sync_status"), 303)


@blueprint.post("/picks/<assignment>/delete")
def delete_pick(assignment: str) -> ResponseReturnValue:
    """Discard the record that `assignment` was picked in the LMS."""
    picks.delete_pick(get_site(), g.staff, get_assignment(assignment))
    return redirect(url_for(".show_sync_status"), 303)


@blueprint.post("/roster")
def sync_roster() -> ResponseReturnValue:
    """Start a roster sync, and wait briefly for the result."""
    roster_sync.start_sync(get_site(), g.staff).join(ROSTER_WAIT_SECONDS)
    return redirect(url_for(".show_sync_status", _anchor="roster"), 303)
