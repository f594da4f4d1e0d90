import html
import json
import re
from datetime import UTC, datetime

import click
import pytest
import sqlalchemy as sa

from exercises import InputError, languages
from exercises.languages import get_current_language, match_language, use_locale
from grader.cli import COMMANDS, load_command, main
from grader.common import clock
from grader.grades.audit_messages import translate_reason
from grader.storage.models.core import Course, Person
from tests.support.helpers import ROOT


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        *[(tag, "zh-Hant") for tag in ("zh-TW", "zh_tw", "zh-HK", "zh", "ZH-hant-TW")],
        *[("th-TH", "th"), ("en_us", "en"), ("tlh", None), ("", None), ("*", None), ("../th", None)],
    ],
)
def test_a_tag_finds_its_language(tag, code):
    assert match_language(tag) == code


def test_a_region_picks_between_two_scripts(monkeypatch):
    monkeypatch.setattr(languages, "LANGUAGES", ("en", "zh-Hans", "zh-Hant"))
    assert list(map(match_language, ["zh_tw", "zh-HK", "zh-Hant", "zh-CN"])) == ["zh-Hant"] * 3 + ["zh-Hans"]


def get_page_language(response):
    assert f'<html lang="{response.headers["Content-Language"]}"' in response.text
    return response.headers["Content-Language"]


def test_own_choice_then_lms_then_browser_then_course(course_fixture):
    def update_row(model, **values):
        with course_fixture.site.database.open_write_session() as session:
            session.execute(sa.update(model).values(**values))

    client, thai = course_fixture.create_client(course_fixture.s1), {"Accept-Language": "de, en;q=0.2, th;q=0.5"}
    update_row(Course, language="zh-Hant")
    assert get_page_language(client.get("/courses/dm/", headers={"Accept-Language": "de, en;q=0"})) == "zh-Hant"
    assert get_page_language(client.get("/courses/dm/", headers=thai)) == "th"
    update_row(Person, lms_language="zh_tw")
    assert get_page_language(client.get("/courses/dm/", headers=thai)) == "zh-Hant"
    assert get_page_language(client.get("/courses/dm/?lang=en", headers=thai)) == "en"
    assert (
        get_page_language(course_fixture.create_client(course_fixture.s1).get("/courses/dm/?lang=xx", headers=thai))
        == "en"
    )
    assert get_page_language(course_fixture.create_client(course_fixture.s2).get("/courses/dm/")) == "zh-Hant"


def test_a_guests_choice_lasts_and_reaches_error_pages(app):
    client = app.test_client()
    client.get("/?lang=th")
    assert [get_page_language(client.get(url)) for url in ("/", "/nowhere", "/courses/dm/")] == ["th"] * 3
    assert get_current_language() == "en"


def test_the_chooser_keeps_the_query_and_stays_on_this_site(app):
    def parse_links(response):
        return list(map(html.unescape, re.findall(r'<a href="([^"]*)"[^>]* hreflang="th"', response.text)))

    client = app.test_client()
    assert parse_links(client.get("/practice/?a=1&lang=en&a=%26")) == ["/practice/?a=1&a=%26&lang=th"]
    assert parse_links(client.get("/", environ_overrides={"PATH_INFO": "//x/\\y"})) == ["/x/%5Cy?lang=th"]
    assert parse_links(client.post("/courses/dm/sign-out")) == ["/?lang=th"]


def test_the_api_changes_only_its_messages(app, pseudo):
    english, other = (app.test_client().get("/api/v1/x", headers={"Accept-Language": tag}).json for tag in ("", pseudo))
    assert english.pop("detail") != other.pop("detail")
    assert english == other


def test_every_command_takes_lang():
    def list_commands_without_lang(command):
        inner = command.commands.values() if isinstance(command, click.Group) else ()
        missing = [] if sum("--lang" in option.opts for option in command.params) == 1 else [command.name]
        return missing + [name for subcommand in inner for name in list_commands_without_lang(subcommand)]

    assert [
        name for command in (main, *map(load_command, COMMANDS)) for name in list_commands_without_lang(command)
    ] == []


def test_lang_goes_before_or_after_the_command(grader, pseudo):
    problem = ROOT / "examples/classroom.json"
    before, after = grader("--lang", pseudo, "solve", problem), grader("solve", problem, "--lang", pseudo)
    assert before.stdout == after.stdout != grader("solve", problem).stdout
    assert "unknown" not in grader("kinds", "nothing", "--lang", pseudo).stderr
    rejected = grader("kinds", "--lang", "xx")
    assert rejected.exit_code == 1 and "unknown language 'xx'" in rejected.stderr


def test_a_new_course_takes_the_commands_language(grader):
    grader("--lang", "th", "course", "create", "a")
    grader("course", "create", "b", "--lang", "zh-TW")
    grader("course", "create", "c")
    courses = json.loads(grader("course", "list", "--format", "json").stdout)
    assert [course["language"] for course in courses] == ["th", "zh-Hant", "en"]


@pytest.mark.parametrize(
    ("code", "zone", "expected"),
    [
        ("th", "Asia/Bangkok", "1 ม.ค. พ.ศ. 2571 00:30 UTC+07"),
        ("zh-Hant", "Asia/Taipei", "2028年1月1日 01:30 UTC+08"),
        ("zh-Hant", "America/St_Johns", "2027年12月31日 14:00 UTC-0330"),
    ],
)
def test_a_time_follows_the_language(code, zone, expected):
    with use_locale(code):
        assert clock.format_time(datetime(2027, 12, 31, 17, 30, tzinfo=UTC), zone) == expected


def test_a_buddhist_era_year_is_queried(course_fixture):
    for due in ("2570-03-05", '"2570-03-05 23:59"', "2570-03-05T23:59:00+07:00"):
        with pytest.raises(InputError, match="Write 2027"):
            course_fixture.publish_assignment(f"due = {due}")
    with pytest.raises(InputError, match="Write 2028"):
        clock.parse_local_time("2571-02-29", "Asia/Bangkok")


def test_only_the_graders_own_reason_is_translated(pseudo):
    with use_locale(pseudo):
        assert str(translate_reason("Marked on paper.")) != "Marked on paper."
        assert translate_reason("Late") == "Late"
