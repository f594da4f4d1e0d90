"""The pages for a course's students and staff."""

import secrets
from collections.abc import Callable
from itertools import batched

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.errors import InputError
from exercises.text import Label, Text
from grader.common.errors import ConflictError, NotFoundError
from grader.courses import members, personal_data
from grader.courses.queries import get_student_by_id, list_members
from grader.lti import staff_approval, student_merge
from grader.progress.consequences import ConfirmationRequiredError
from grader.spreadsheets.table_io import as_csv
from grader.storage.models.core import Person, Role
from grader.web.auth.lms_session import get_public_url
from grader.web.auth.session import sign_in
from grader.web.context import ID, get_site
from grader.web.staff import roster_import
from grader.web.staff.confirmation import get_confirmation, redirect_with_notice
from grader.web.staff.files import send_download
from grader.web.staff.lookups import get_person

PAGE_SIZE = 100
PERSON = f"/people/<{ID}:person_id>"

blueprint = Blueprint("people", __name__)
blueprint.register_blueprint(roster_import.blueprint)


@blueprint.context_processor
def get_template_context() -> dict[str, object]:
    """Return the values that the People templates share."""
    return {"role_names": members.ROLE_NAMES, "describe_status": members.describe_status}


@blueprint.get("/people")
def list_people(**errors: str) -> str:
    """Show the staff, and one page of the students who match the search text."""
    students = list_members(get_site(), g.staff.course, "student", include_inactive=True)
    search_text = request.args.get("find", "").strip()
    matches = [student for student in students if search_text.casefold() in _build_search_text(student)]
    pages = list(batched(matches, PAGE_SIZE, strict=False)) or [()]
    page = min(max(1, request.args.get("page", 1, type=int)), len(pages))
    return render_template(
        "staff/people.html",
        students=students,
        page_students=pages[page - 1],
        search_text=search_text,
        page=page,
        pages=len(pages),
        members=members.list_staff_members(get_site(), g.staff.course),
        loopback=members.check_loopback_url(get_public_url()),
        duplicates=student_merge.list_duplicates(get_site(), g.staff),
        staff_requests=staff_approval.list_staff_requests(get_site(), g.staff),
        **errors,
    )


@blueprint.get("/people/links.csv")
def download_links() -> ResponseReturnValue:
    """Download the students' sign-in links as CSV."""
    students = list_members(get_site(), g.staff.course, "student")
    rows = members.list_link_rows(get_site(), g.staff, students, get_public_url())
    return send_download(as_csv([members.LINK_COLUMNS, *rows]), f"{g.staff.course.id}-links.csv")


@blueprint.post("/people/students")
def add_student() -> ResponseReturnValue:
    """Add the posted student."""
    fields = (request.form.get(name, "") for name in ("student_id", "name", "email"))
    try:
        student = members.add_student(get_site(), g.staff, *fields)
    except (InputError, ConflictError) as error:
        return list_people(student_error=str(error)), 422
    return _redirect_to_person(student, Text("{name} was added.", name=student.name))


@blueprint.post("/people/staff")
def add_staff() -> ResponseReturnValue:
    """Add the posted member of staff."""
    name, email = request.form.get("name", ""), request.form.get("email", "")
    try:
        member = members.add_staff(get_site(), g.staff, _get_posted_role(), name, email)
    except InputError as error:
        return list_people(staff_error=str(error)), 422
    return _redirect_to_person(member, Text("{name} was added.", name=member.name))


@blueprint.get(PERSON)
def show_person(person_id: int) -> str:
    """Show one person's page."""
    return _render_person(get_person(person_id))


@blueprint.post(f"{PERSON}/reissue")
def reissue_link(person_id: int) -> ResponseReturnValue:
    """Replace a person's sign-in link."""
    g.staff.require_write_access()
    if person_id == g.person.id:
        return _reissue_own_link()
    person = get_person(person_id)
    if request.form.get("current_number", person.link_number, type=int) != person.link_number:
        return _redirect_to_person(person, Text("The link had already been reissued, so it was not changed again."))
    person = members.reissue_link(get_site(), g.staff, person)
    message = Text("The old link no longer works. Send the new one to {name}.", name=person.name)
    return _redirect_to_person(person, message)


@blueprint.post(f"{PERSON}/revoke", endpoint="revoke_link", defaults={"change": members.revoke_link})
@blueprint.post(f"{PERSON}/withdraw", endpoint="withdraw_student", defaults={"change": members.withdraw_student})
@blueprint.post(f"{PERSON}/reinstate", endpoint="reinstate_student", defaults={"change": members.reinstate_student})
def change_access(person_id: int, change: Callable[..., Text]) -> ResponseReturnValue:
    """Revoke a student's sign-in link, withdraw them or reinstate them."""
    student = get_person(person_id)
    return _redirect_to_person(student, change(get_site(), g.staff, student))


@blueprint.post(f"{PERSON}/merge")
def merge_student(person_id: int) -> ResponseReturnValue:
    """Preview or confirm the merge of a student into the posted `target_id`."""
    g.staff.require_write_access()
    try:
        source = get_person(person_id)
        target = get_student_by_id(get_site(), g.staff.course, request.form.get("target_id", "").strip())
        message = student_merge.merge_students(get_site(), g.staff, source, target, get_confirmation())
        return _redirect_to_person(target, message)
    except ConfirmationRequiredError as error:
        return render_template("staff/merge_students.html", person=source, pending=error), error.status
    except (ConflictError, NotFoundError) as error:
        reason = error.reason
    try:
        return _render_person(get_person(person_id), reason), 422
    except NotFoundError:
        if "confirm" not in request.form:
            raise
        # After a double click or in a second tab, an earlier request has already deleted the source.
        flash(str(Text("This student has already been merged or erased.")))
        return list_people(), 404


@blueprint.post(f"{PERSON}/approve")
def approve_staff(person_id: int) -> ResponseReturnValue:
    """Approve the staff role that the LMS gives a student."""
    message = staff_approval.approve_staff(get_site(), g.staff, get_person(person_id), _get_posted_role())
    return redirect_with_notice(".list_people", message)


@blueprint.get(f"{PERSON}/data.json")
def export_student(person_id: int) -> ResponseReturnValue:
    """Download everything that is stored about a student."""
    student = get_person(person_id)
    content = personal_data.export_student(get_site(), g.staff, student)
    return send_download(content, f"{student.course_id}-{student.code}.json")


@blueprint.post(f"{PERSON}/erase")
def erase_student(person_id: int) -> ResponseReturnValue:
    """Erase a student whose id was posted as confirmation."""
    g.staff.require_write_access()
    student = members.require_student(get_person(person_id))
    if request.form.get("confirm", "").strip() != student.code:
        return _render_person(student, Text("That is not this student's id, so nothing was erased.")), 422
    return redirect_with_notice(".list_people", personal_data.erase_student(get_site(), g.staff, student))


@blueprint.post(f"{PERSON}/remove")
def remove_staff(person_id: int) -> ResponseReturnValue:
    """Remove a member of staff."""
    g.staff.require_write_access()
    member = get_person(person_id)
    if not request.form.get("confirm"):
        return _render_person(member, Text("Tick the box to confirm. Nobody was removed.")), 422
    try:
        message = members.remove_staff(get_site(), g.staff, member)
    except ConflictError as error:
        return _render_person(member, error.reason), 422
    return redirect_with_notice("signin.show_home" if member.id == g.person.id else ".list_people", message)


def _reissue_own_link() -> ResponseReturnValue:
    """Preview the signed-in instructor's next link, or activate it if the form has its `number`."""
    number = request.form.get("number", 0, type=int)
    if number not in members.RANDOM_LINK_NUMBERS:
        nonce = request.form.get("nonce") or secrets.token_hex()
        number, link = members.preview_next_link(get_site(), g.staff, g.person, get_public_url(), nonce)
        return render_template("staff/own_link.html", number=number, link=link)
    sign_in(members.reissue_link(get_site(), g.staff, g.person, number))
    return _redirect_to_person(g.person, Text("Your old link no longer works. This browser stays signed in."))


def _get_posted_role() -> Role:
    return "instructor" if request.form.get("role") == "instructor" else "assistant"


def _redirect_to_person(person: Person, message: Text) -> ResponseReturnValue:
    return redirect_with_notice(".show_person", message, person_id=person.id)


def _render_person(person: Person, error: Label = "") -> str:
    public_url, nonce = get_public_url(), secrets.token_hex()
    link = members.find_link_url(get_site(), g.staff, person, public_url) if g.staff.is_instructor else None
    loopback = members.check_loopback_url(public_url)
    return render_template("staff/person.html", person=person, link=link, error=error, loopback=loopback, nonce=nonce)


def _build_search_text(student: Person) -> str:
    return f"{student.code} {student.name} {student.email} {members.describe_status(student) or ''}".casefold()
