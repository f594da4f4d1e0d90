"""In a language with no Latin letters, any Latin word left on a page was not marked for translation."""

import re
from html.parser import HTMLParser
from random import Random
from typing import get_args

import pytest

from exercises import read_problem
from exercises.catalogue import get_kind_by_name, list_kind_names
from exercises.kinds.concepts.bank import BANK, list_templates
from exercises.kinds.concepts.problem import Concepts
from exercises.kinds.concepts.question_builders import RandomTemplate
from exercises.languages import use_locale
from grader.web.student.practice import _generate_problem  # noqa: PLC2701
from reference.distances import Metric
from tests.support.helpers import get_correct_answers
from tests.support.pages import get_page, submit_form

# Notation and names that are the same in every language.
UNTRANSLATED = {"cluster-grader", "UTC", "max", "min", "log", "ln", "SSE", "WSS", "BSS", "TSS", "Eps", "MinPts"}
ACCESSIBLE_TEXT_ATTRIBUTES = ("aria-label", "aria-description", "title", "alt", "placeholder", "label", "data-text")


class TextExtractor(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts, self.skipped_tag = [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        if tag in ("script", "style", "code", "textarea") or "hreflang" in values:
            self.skipped_tag = tag
        self.texts += [values[name] or "" for name in ACCESSIBLE_TEXT_ATTRIBUTES if name in values]

    def handle_endtag(self, tag):
        self.skipped_tag = None if tag == self.skipped_tag else self.skipped_tag

    def handle_data(self, data):
        if not self.skipped_tag:
            self.texts.append(data)


def find_untranslated_words(html, allowed=()):
    """Return the Latin words in `html`, except names of points and clusters such as A3, AB and c1."""
    text = re.sub(r"\{steps?\}|http://\S*", "", " ".join(TextExtractor(html).texts))  # a script fills in the steps
    latin_words = set(re.findall(r"[A-Za-z][A-Za-z_/-]*[A-Za-z]", text))
    return {word for word in latin_words - UNTRANSLATED - set(allowed) if re.search("[A-Za-z][a-z]", word)}


def test_unmarked_words_are_noticed():
    assert find_untranslated_words('<p title="Two">one А <b>A3</b></p><svg><text>three</text></svg>') == {
        "one",
        "Two",
        "three",
    }


@pytest.mark.parametrize("kind", list_kind_names())
def test_a_kinds_pages(kind, app, pseudo):
    client = app.test_client()
    client.set_cookie("lang", pseudo)
    for preset in ("easy", "standard", "hard"):
        sheet = get_page(client, f"/practice/{kind}/{preset}/1")
        with app.app_context():
            key = get_correct_answers(_generate_problem(kind, preset, "1"))
        values = list(key.values())
        wrong = dict(zip(key, values[1:] + values[:1], strict=True)) | dict(list(key.items())[::3])
        pages = [
            sheet,
            get_page(client, sheet.url + "/solution"),
            submit_form(client, sheet, wrong | {"action": "as-it-is"}),
        ]
        if preset == "easy":
            pages += [submit_form(client, sheet, wrong | {"action": action}) for action in ("hint-1", "check-1")]
            pages.append(submit_form(client, sheet, dict.fromkeys(key, "?")))
        for page in pages:
            assert (page.status, find_untranslated_words(page.html)) == (200, set()), page.url
    with use_locale(pseudo):
        assert not find_untranslated_words(
            " ".join(f"{mistake.title} {mistake.advice}" for mistake in get_kind_by_name(kind).mistakes)
        )


def test_every_question_in_the_bank(pseudo):
    for topic in BANK:
        templates = list_templates(topic)
        quiz = Concepts(
            questions=[item.sample(Random(1)) if isinstance(item, RandomTemplate) else item for item in templates]
        )
        with use_locale(pseudo):
            for question in read_problem(quiz.as_json()).questions:
                texts = [question.text, question.reason]
                texts += [text for option in question.options for text in (option.text, option.reason, option.match)]
                assert not find_untranslated_words(" ".join(str(text) for text in texts if text)), topic


# Every page under these is visited, as a student and as the instructor. A new page needs only its arguments here.
PREFIXES = ("/courses/",)
ARGUMENTS = {"course_id": "dm", "assignment": "hw", "number": 1, "part": "scores", "group_id": "90"}
OTHER_PAGES = ("/", "/nowhere", "/go/nobody", "/practice/", "/courses/other/")
# What the people in `course_fixture` wrote.
USER_DATA_WORDS = ["Data", "mining", "The", "instructor", "Name", "of", "ta", "hw", "dm", "America/New_York"]
# These pages show settings and their values as they are written in a set file.
SETTINGS = {
    "/courses/dm/staff/course": ["scipy", "sse-increase"],
    "/courses/dm/staff/assignments/hw/edit": [
        *get_kind_by_name("kmeans").settings.model_fields,
        *get_args(Metric),
        *get_kind_by_name("kmeans").steps,
        *("true", "false"),
    ],
}


def test_the_course_pages(app, course_fixture, pseudo):
    course_fixture.connect_lms()
    course_fixture.publish_assignment('due = "2027-03-05"')
    for student in (course_fixture.s1, course_fixture.s2):
        answers = course_fixture.get_correct_answers(student)
        course_fixture.submit_answers(student, answers | {next(iter(answers)): "99"})
    values = ARGUMENTS | {
        "issued_id": course_fixture.issue_problem(course_fixture.s1).id,
        "person_id": course_fixture.s1.id,
    }
    rules = [rule for rule in app.url_map.iter_rules() if "GET" in rule.methods and rule.rule.startswith(PREFIXES)]
    addresses = [rule.build({name: values[name] for name in rule.arguments})[1] for rule in rules]
    course_fixture.publish_assignment(code="hw2")  # only one with no work can be deleted
    addresses = [url.replace("/hw/delete", "/hw2/delete") for url in addresses]
    untranslated, visited = {}, set()
    for person in (course_fixture.s1, course_fixture.instructor):
        client = course_fixture.create_client(person)
        for url in (*addresses, *OTHER_PAGES):
            response = client.get(url, headers={"Accept-Language": pseudo}, follow_redirects=True)
            visited |= {url} if response.status_code == 200 else set()
            allowed = [*USER_DATA_WORDS, *SETTINGS.get(url, ())]
            if response.mimetype == "text/html" and (latin_words := find_untranslated_words(response.text, allowed)):
                untranslated[url] = latin_words
    assert not untranslated, str(untranslated)
    assert not set(addresses) - visited, f"never shown: {set(addresses) - visited}"
