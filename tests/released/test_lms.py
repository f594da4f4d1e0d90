"""The released site's LMS activity still launches, and still receives grades."""

from contextlib import closing
from datetime import datetime

import pytest
import sqlalchemy as sa

from grader.site import Site
from grader.web.app import create_app
from tests.released.comparison import FIXTURE_DIRECTORY
from tests.support.doc_examples import read_code_blocks, run_script
from tests.support.fake_lms import BrowserClient, Moodle
from tests.support.fake_lms.serving import LoopbackServer


@pytest.fixture
def lms(released_database, inputs):
    """The recorded Moodle on a new port, to which the stored URLs are redirected before any migration."""

    class RecordedMoodle(Moodle):
        issuer = inputs["lms"]["issuer"]

    with RecordedMoodle(clock=lambda: datetime.fromisoformat(inputs["now"]).timestamp()) as platform:
        platform.keys.rotate_key(keep_old=False)  # its recorded private key was not kept
        metadata = sa.MetaData()
        metadata.reflect(released_database, only=lambda name, _: name.startswith("lti_"))
        with released_database.begin() as connection:
            for table in metadata.tables.values():
                for column in table.columns:
                    if column.name.endswith(("_url", "description")):
                        replacement = sa.func.replace(column, inputs["lms"]["origin"], platform.origin)
                        connection.execute(table.update().values({column: replacement}))
        yield platform


def test_a_launch_finds_the_same_student_and_a_new_grade_is_sent(lms, inputs, grader, run_command):
    recorded, site = inputs["lms"], Site()
    with closing(site.database), closing(LoopbackServer(create_app(site))) as server:
        assert server.app.test_client().get("/lti/jwks").json == recorded["public_keys"]
        base_url = f"http://127.0.0.1:{server.port}"
        lms.add_tool(base_url).client_id = recorded["client_id"]
        # The fake platform numbers its records in order of creation, which is the order in create_fixtures.py.
        course = lms.add_course()
        lms.enrol_user(course, "teacher", name="Tess Teacher")
        student = lms.enrol_user(course, "student", name="Lee Learner", student_id="6601")
        link = lms.add_link(course, url=base_url + recorded["link_path"], custom=recorded["link_custom"])
        link.column.get_grade(student).score = recorded["sent_marks"]

        run_command("lms sync")
        assert lms.calls["scores"] == 0, "a grade that was already sent must not overwrite edits in the LMS"
        assert lms.calls["results"] == 1
        link.column.get_grade(student).score = None
        run_command("lms sync --resend-all")
        assert link.get_score(student) == recorded["sent_marks"]

        inputs["now"] = "2027-03-10T05:10:00+00:00"
        browser = BrowserClient()
        sheet = browser.open(lms.create_launch_url(student, link))
        assert 'data-score="1.0"' in browser.submit(sheet, recorded["correct_answers"]).text
        run_command("lms sync")
        assert link.get_score(student) == 10
        assert run_command(f"grades {recorded['course_id']} --format csv").splitlines()[1:] == ["6601,Lee Learner,10"]

        (script,) = read_code_blocks(FIXTURE_DIRECTORY / "docs/lms-grades.md", "sh")
        run_script(grader, script.replace(" dm ", f" {recorded['course_id']} "))
