"""Open practice: any kind, with no sign-in and nothing stored. A problem's URL holds its seed."""

import secrets

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from exercises.catalogue import all_kinds, build_layout, get_kind_by_name, list_kind_names
from exercises.marking.grading import mark_sheet
from exercises.problem import Problem
from exercises.simulation.similar_problems import find_seed_for_mistake
from grader.progress.problem_generation import generate_site_problem, get_site_partition
from grader.submissions.exam_sessions import find_exam_closure
from grader.web.auth.session import list_signed_in_people
from grader.web.context import get_site
from grader.web.middleware.rate_limits import limit_anonymous_request
from grader.web.sheets.form import read_posted_answers, read_posted_sheet
from grader.web.sheets.pages import render_aided_sheet, render_marked_sheet, render_sheet, render_solution
from grader.web.workload import Workload, set_workload

blueprint = set_workload(Blueprint("practice", __name__, url_prefix="/practice"), Workload.SLOW)


@blueprint.before_request
def require_open_practice() -> None:
    """Reject the request if practice is disabled, rate limited, or closed by an exam."""
    kind, preset = map((request.view_args or {}).get, ("kind", "preset"))
    if not get_site().config.open_practice or (kind and kind not in list_kind_names()):
        abort(404)
    if preset and preset not in get_kind_by_name(kind).presets:
        abort(404)
    limit_anonymous_request()
    for person in list_signed_in_people():
        if error := find_exam_closure(get_site(), person):
            raise error


@blueprint.get("/")
def show_catalogue() -> str:
    """List the kinds and their presets."""
    return render_template("catalogue.html", kinds=all_kinds())


@blueprint.get("/<kind>", defaults={"preset": "standard"})
@blueprint.get("/<kind>/<preset>")
def create_problem(kind: str, preset: str) -> ResponseReturnValue:
    """Redirect to a problem with a new random seed, which tests the `mistake` in the query if any."""
    seed = secrets.token_hex(5)
    derived_seed = _derive_seed(seed)
    mistake_id, partition = request.args.get("mistake", ""), get_site_partition(get_site(), "practice")
    seed += find_seed_for_mistake(mistake_id, kind, derived_seed, None, preset, partition).removeprefix(derived_seed)
    return redirect(url_for(".show_sheet", kind=kind, preset=preset, seed=seed))


@blueprint.route("/<kind>/<preset>/<seed>", methods=["GET", "POST"])
def show_sheet(kind: str, preset: str, seed: str) -> ResponseReturnValue:
    """Show an empty sheet, or respond to a posted one with its marks or the requested aid."""
    problem = _generate_problem(kind, preset, seed)
    if request.method != "POST":
        return render_sheet("practice.html", build_layout(problem), {})
    posted = read_posted_sheet(problem)
    if posted.action == "read":
        return posted.build_readings_response()
    if posted.is_aid_request:
        return render_aided_sheet("practice.html", mark_sheet(problem, posted.answers), posted.answers, posted.action)
    if posted.needs_repair:
        return render_sheet("practice.html", posted.sheet, posted.answers, posted.unreadable)
    return render_marked_sheet("practice.html", mark_sheet(problem, posted.answers), posted.answers)


@blueprint.route("/<kind>/<preset>/<seed>/solution", methods=["GET", "POST"])
def show_solution(kind: str, preset: str, seed: str) -> str:
    """Show the worked solution, which follows a posted sheet's side of every tie."""
    marked = mark_sheet(_generate_problem(kind, preset, seed), read_posted_answers())
    return render_solution(marked.solution, sheet_url=url_for(".show_sheet", kind=kind, preset=preset, seed=seed))


def _generate_problem(kind: str, preset: str, seed: str) -> Problem:
    return generate_site_problem(get_site(), kind, _derive_seed(seed), None, preset, mode="practice")


def _derive_seed(seed: str) -> str:
    """Hash `seed` with the site's secret, so that a paper's seed in a URL reveals no solution."""
    prefix, separator, suffix = seed.partition("-")
    return get_site().compute_hmac("practice", prefix) + separator + suffix
