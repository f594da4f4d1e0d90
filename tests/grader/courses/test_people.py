"""Rosters, links, staff and personal data, through the pages and the commands."""

import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

from grader.common.errors import ConflictError
from grader.courses import members
from grader.courses.lifecycle import build_course, create_course
from grader.courses.queries import get_student_by_id, list_members
from grader.grades.gradebook import load_gradebook
from grader.storage.models import METADATA
from grader.storage.models.core import Extension, Override, Regrade
from grader.storage.models.drafts import Draft
from tests.support.pages import Page, get_page

PEOPLE = "/courses/dm/staff/people"
THAI = "รหัสนิสิต,ชื่อ-สกุล\n01,วิชัย ทองดี\n02,มาลี สุขใจ\n".encode("cp874")


def post_form(client, path, **fields):
    token = get_page(client, "/courses/dm/").fields["csrf_token"]
    return Page(client.post(PEOPLE + path, data={"csrf_token": token} | fields, follow_redirects=True))


def find_link(page):
    match = re.search(r"/go/[\w-]+", page.html)
    return match and match[0]


def is_link_valid(app, link):
    return app.test_client().get(link).status_code == 302


def get_student_names(course_fixture):
    return {
        student.code: student.name for student in list_members(course_fixture.site, course_fixture.course, "student")
    }


def test_an_import_adds_and_updates_and_reports_who_is_missing(course_fixture, grader):
    grader("roster", "withdraw", "dm", "s3")
    grader("roster", "import", "dm", "-", stdin="Student,ID,SIS User ID,Section\nOld,101,s1,A\n")
    roster = "id,name,email\ns1,New,n@example.org\ns3,,\n007,Li Na,\n"
    assert "Added: 1." in grader("roster", "import", "dm", "-", "--dry-run", stdin=roster).stdout
    result = grader("roster", "import", "dm", "-", stdin=roster)
    assert "Added: 1. Updated: 1. Unchanged: 1." in result.stdout
    assert re.search(r"not in the file.*\n  s2 .*\n.*withdrawn.*\n  s3 Name of s3", result.stdout)
    assert get_student_names(course_fixture) == {"007": "Li Na", "s1": "New", "s2": "Name of s2"}
    assert (
        course_fixture.reload_person(course_fixture.s1).lms_id,
        course_fixture.reload_person(course_fixture.s1).email,
    ) == ("101", "n@example.org")

    for rejected, message in (("8,A\n8,B", "line 3: the id '8' is also on line 2"), ("8,A\n7,Li Na", "'007' in the")):
        result = grader("roster", "import", "dm", "-", stdin="id,name\n" + rejected)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert "standard input" in result.stderr and message in result.stderr
    assert len(get_student_names(course_fixture)) == 3


def test_importing_again_mends_names_read_in_the_wrong_encoding(course_fixture, grader):
    grader("roster", "import", "dm", "-", "--encoding", "latin-1", "--id-column", 1, "--name-column", 2, stdin=THAI)
    assert get_student_names(course_fixture)["01"] != "วิชัย ทองดี"
    result = grader("roster", "import", "dm", "-", stdin=THAI)
    assert "cp874" in result.stderr and "มาลี สุขใจ" in result.stderr
    assert get_student_names(course_fixture)["01"] == "วิชัย ทองดี"


def test_the_page_imports_only_what_it_has_previewed(course_fixture, create_client):
    client = create_client(course_fixture.instructor)
    rejected = post_form(client, "/import", roster=(io.BytesIO(b"Nr,Wer\n007,<b>Bo</b>\n"), "list.csv"))
    assert rejected.status == 422 and "list.csv: line 1: no column of student ids" in rejected.text
    preview = post_form(client, "/import", **rejected.fields | {"role-0": "id", "role-1": "name", "action": "import"})
    assert "Name of s2" in preview.text and "007" not in get_student_names(course_fixture)
    done = post_form(client, "/import", **preview.fields | {"role-0": "id", "role-1": "name"}, action="import")
    assert "Added: 1." in done.text and "<b>Bo</b>" in done.text and "<b>" not in preview.html + done.html
    assert f'/{get_student_by_id(course_fixture.site, course_fixture.course, "007").id}"' in done.html
    assert "Name of s1" not in get_page(client, PEOPLE + "?find=bo").text


def test_links_for_a_mail_merge(course_fixture, grader, app, create_client, monkeypatch):
    grader("roster", "add", "dm", "007", "=1+1", "--email", "x@example.org")
    grader("roster", "revoke", "dm", "s2")
    grader("roster", "withdraw", "dm", "s3")
    result = grader("roster", "links", "dm", "--format", "csv")
    header, added, first = csv.reader(io.StringIO(result.stdout))
    assert (header, added[:3]) == (["student_id", "name", "email", "link"], ["007", "'=1+1", "x@example.org"])
    assert "loopback" in result.stderr and "1 revoked link" in result.stderr and is_link_valid(app, first[3])
    downloaded = create_client(course_fixture.instructor).get(PEOPLE + "/links.csv").text
    assert re.findall("/go/.*[^\r\n]", downloaded) == re.findall("/go/.*[^\r\n]", result.stdout)

    monkeypatch.setenv("GRADER_BASE_URL", "https://example.org")
    result = grader("roster", "links", "dm", "--reissue", "s1", "--format", "json")
    (new,) = json.loads(result.stdout)
    assert new["link"].startswith("https://example.org/go/") and not result.stderr
    assert is_link_valid(app, new["link"]) and not is_link_valid(app, first[3])


def test_a_student_is_added_revoked_withdrawn_and_reinstated(course_fixture, create_client, app):
    client = create_client(course_fixture.instructor)
    rejected = post_form(client, "/students", student_id="s1", name="Again")
    assert rejected.status == 422 and "already" in rejected.text and 'value="Again"' in rejected.html
    assert is_link_valid(app, find_link(post_form(client, "/students", student_id="s4", name="New")))

    course_fixture.publish_assignment()
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    path, session = f"/{course_fixture.s1.id}", create_client(course_fixture.s1)
    old = find_link(get_page(client, PEOPLE + path))
    post_form(client, path + "/revoke")
    assert not is_link_valid(app, old) and session.get("/courses/dm/").status_code == 401
    new = find_link(post_form(client, path + "/reissue"))
    post_form(client, path + "/withdraw")
    assert not is_link_valid(app, new) and "s1" not in [
        p.code for p in load_gradebook(course_fixture.site, course_fixture.staff).people
    ]
    assert post_form(client, path + "/reissue").status == 409
    post_form(client, path + "/reinstate")
    assert is_link_valid(app, new) and not is_link_valid(app, old) and course_fixture.get_score(course_fixture.s1) == 1


def test_an_assistant_may_only_list_people(course_fixture, create_client):
    client, student_client = create_client(course_fixture.assistant), f"/{course_fixture.s1.id}"
    members.revoke_link(course_fixture.site, course_fixture.staff, course_fixture.s2)
    before = course_fixture.read_rows("people")
    for path in ("", student_client, f"/{course_fixture.instructor.id}", f"/{course_fixture.assistant.id}"):
        page = get_page(client, PEOPLE + path)
        assert page.status == 200 and not find_link(page)
        assert set(re.findall(r'method="post" action="[^"]*/([\w-]+)"', page.html)) <= {"sign-out"}
    rejected = ["/import", "/students", "/staff", f"/{course_fixture.instructor.id}/remove"]
    rejected += [f"{student_client}/{action}" for action in ("revoke", "withdraw", "reinstate", "erase")]
    rejected += [
        f"/{person.id}/reissue"
        for person in (course_fixture.instructor, course_fixture.assistant, course_fixture.s1, course_fixture.s2)
    ]
    assert {post_form(client, path, confirm="s1", name="A", student_id="a").status for path in rejected} == {403}
    assert post_form(client, f"/{course_fixture.assistant.id}/reissue", number=2**25).status == 403
    assert {client.get(PEOPLE + path).status_code for path in ("/links.csv", student_client + "/data.json")} == {403}
    assert create_client(course_fixture.s1).get(PEOPLE).status_code == 403
    assert course_fixture.read_rows("people") == before


def test_other_courses_and_archived_ones_are_not_changed(course_fixture, create_client, grader):
    client, outsider = (
        create_client(course_fixture.instructor),
        create_course(course_fixture.site, build_course("other", "", "UTC")),
    )
    assert post_form(client, f"/{outsider.id}/reissue").status == 404
    assert post_form(client, f"/{course_fixture.instructor.id}/withdraw").status == 404
    assert post_form(client, f"/{course_fixture.s1.id}/remove", confirm="on").status == 404
    with course_fixture.site.database.open_write_session() as session:
        session.merge(course_fixture.course).archived_at = course_fixture.now
    assert post_form(client, f"/{course_fixture.s1.id}/withdraw").status == 403
    assert "archived" in grader("roster", "import", "dm", "-", stdin="id\n9\n").stderr
    assert "/go/" in grader("staff", "link", "dm").stdout


def test_reissuing_your_own_link_shows_it_first_and_keeps_you_signed_in(course_fixture, create_client, app, grader):
    client, elsewhere = create_client(course_fixture.instructor), create_client(course_fixture.instructor)
    offer = post_form(client, f"/{course_fixture.instructor.id}/reissue")
    assert not is_link_valid(app, find_link(offer)) and elsewhere.get(PEOPLE).status_code == 200
    done = post_form(client, f"/{course_fixture.instructor.id}/reissue", number=offer.fields["number"])
    assert done.status == 200 and is_link_valid(app, find_link(offer)) and elsewhere.get(PEOPLE).status_code == 401
    assert find_link(offer) in grader("staff", "link", "dm").stdout


def test_a_course_keeps_an_instructor(course_fixture, create_client, grader, app):
    client, own_remove_path = create_client(course_fixture.instructor), f"/{course_fixture.instructor.id}/remove"
    assert "must keep one instructor" in post_form(client, own_remove_path, confirm="on").text
    added = post_form(client, "/staff", name="Colleague", role="instructor")
    assert post_form(client, own_remove_path).status == 422
    assert post_form(client, own_remove_path, confirm="on").url == "/" and is_link_valid(app, find_link(added))
    assert "must keep one" in grader("staff", "remove", "dm", "instructor1", "--yes").stderr

    link = grader("staff", "add", "dm", "New").stdout.strip()
    assert "assistant1" in grader("staff", "list", "dm").stdout
    new = grader("staff", "link", "dm", "assistant1", "--reissue").stdout.strip()
    assert grader("staff", "remove", "dm", "assistant1", stdin="n\n").exit_code == 1
    assert is_link_valid(app, new) and not is_link_valid(app, link)
    grader("staff", "remove", "dm", "assistant1", stdin="y\n")
    assert not is_link_valid(app, new)


def test_instructors_who_remove_each_other_at_once_leave_one(course_fixture):
    def remove_instructor(member):
        try:
            members.remove_staff(course_fixture.site, course_fixture.staff, member)
        except ConflictError:
            return member

    instructors = [
        course_fixture.instructor,
        *(course_fixture.add_person(f"i{n}", role="instructor") for n in range(5)),
    ]
    with ThreadPoolExecutor(6) as pool:
        (remaining,) = filter(None, pool.map(remove_instructor, instructors))
    assert [member.id for member in list_members(course_fixture.site, course_fixture.course, "instructor")] == [
        remaining.id
    ]


def insert_student_rows(course_fixture, student, exam):
    """Insert a row into every table that refers to a student."""
    issued = course_fixture.issue_problem(student)
    course_fixture.submit_answers(
        student,
        dict.fromkeys(course_fixture.get_correct_answers(student), f"typed by {student.code}"),
    )
    audit_fields = {"reason": "Why", "made_by": "Staff"}
    with course_fixture.site.database.open_write_session() as session:
        session.merge(Draft(issued_id=issued.id, typed={}, version=1, saved_at=course_fixture.now))
        session.add(Extension(person_id=student.id, assignment_id=exam.id))
        session.add(Override(person_id=student.id, exercise_id=issued.exercise_id, score=1, **audit_fields))
        session.add(
            Regrade(
                submission_id=course_fixture.read_rows("submissions")[-1].id, old_score=0, old_faults={}, **audit_fields
            )
        )


def test_a_students_data_is_exported_whole_and_erased_whole(course_fixture, create_client, grader):
    def count_rows():
        return {table: len(course_fixture.read_rows(table)) for table in METADATA.tables}

    exam = course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-01T14:00:00')
    insert_student_rows(course_fixture, course_fixture.s2, exam)
    before = count_rows()
    insert_student_rows(course_fixture, student := course_fixture.add_person("s/4", "王小明"), exam)
    student_row_counts = {
        table: count - before[table] for table, count in count_rows().items() if count != before[table]
    }

    client = create_client(course_fixture.instructor)
    text = grader("roster", "export", "dm", "s/4").stdout
    assert client.get(f"{PEOPLE}/{student.id}/data.json").text == text
    data = json.loads(text)
    assert (
        data["student"]["name"] == "王小明" and student_row_counts.pop("people") == 1 and len(student_row_counts) >= 8
    )
    assert {table: len(data[table]) for table in student_row_counts} == student_row_counts
    assert "typed by s/4" in text and "typed by s2" not in text

    assert post_form(client, f"/{student.id}/erase", confirm="s2").status == 422
    assert grader("roster", "erase", "dm", "s/4", stdin="\n").exit_code == 1
    assert count_rows() != before
    post_form(client, f"/{student.id}/erase", confirm="s/4")
    assert count_rows() == before
    grader("roster", "erase", "dm", "s2", "--yes")
    students = json.loads(grader("roster", "list", "dm", "--format", "json").stdout)
    assert [row["student_id"] for row in students] == ["s1", "s3"] and not course_fixture.read_rows("submissions")
