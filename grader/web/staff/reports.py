"""The pages of the class report and the similarity report."""

from flask import Blueprint, g, render_template, request

from exercises.figures.count_charts import render_fraction_bar, render_score_histogram
from exercises.text import Text
from grader.common.errors import NotFoundError
from grader.courses.queries import get_exercise_by_number
from grader.reports.class_report import AttemptChoice, build_class_report
from grader.reports.similarity_report import CAUTION, build_similarity_report
from grader.web.context import ID, get_site
from grader.web.staff.lookups import get_assignment

blueprint = Blueprint("reports", __name__, url_prefix="/assignments/<assignment>")


@blueprint.get("/report")
def show_report(assignment: str) -> str:
    """Show the scores, first wrong steps and mistakes of each exercise."""
    report = build_class_report(get_site(), g.staff, get_assignment(assignment), _get_attempt_choice())
    band_sizes = {section.exercise.id: [len(band.entries) for band in section.bands] for section in report.exercises}
    charts = {exercise_id: render_score_histogram(sizes) for exercise_id, sizes in band_sizes.items()}
    return render_template("staff/report.html", report=report, charts=charts, share_figure=render_fraction_bar)


@blueprint.get(f"/report/<{ID}:number>/<part>/<group_id>")
def list_group_members(assignment: str, number: int, part: str, group_id: str) -> str:
    """List the students in one group of the class report."""
    stored_assignment = get_assignment(assignment)
    exercise = get_exercise_by_number(stored_assignment, number)
    report = build_class_report(get_site(), g.staff, stored_assignment, _get_attempt_choice(), exercise)
    for group in report.exercises[0].parts.get(part, ()):
        if group.id == group_id:
            return render_template("staff/report_students.html", report=report, part=part, group=group)
    raise NotFoundError(Text("No student is in this part of the report."))


@blueprint.get(f"/similar/<{ID}:number>")
def show_similar_answers(assignment: str, number: int) -> str:
    """Show the answers to exercise `number` that fit a classmate's problem."""
    exercise = get_exercise_by_number(get_assignment(assignment), number)
    report = build_similarity_report(get_site(), g.staff, exercise)
    return render_template("staff/similar.html", search=report, caution=CAUTION)


def _get_attempt_choice() -> AttemptChoice:
    return "counted" if request.args.get("attempt") == "counted" else "first"
