"""Each kind's sheet, marked sheet and solution, on a phone. Languages and themes take turns over the kinds."""

import pytest

from exercises import solve
from exercises.catalogue import list_kind_names
from grader.common.config import Config
from grader.progress.problem_generation import generate_site_problem
from grader.site import Site
from tests.browser.checks import LOOKS, PHONE, list_axe_violations, measure_horizontal_overflow
from tests.browser.conftest import open_monitored_page
from tests.support.server import SECRET

OVERLAPS = """() => [...document.querySelectorAll("figure svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    // A line of text is taller than its letters.
    const meet = (a, b, slack = a.height * 0.3) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - slack && b.top < a.bottom - slack;
    return labels.flatMap(([words, box], at) => [
        ...(box.left < frame.left - 1 || box.right > frame.right + 1 ? [`${words} is cut off`] : []),
        ...labels.slice(0, at).filter(([, other]) => meet(box, other)).map(([other]) => `${words} on ${other}`),
    ]);
})"""
FIND_OFFSCREEN_INPUTS = """() => [...document.querySelectorAll(".cell > input, .options, .value")].filter((cell) => {
    const { left, right, width } = cell.getBoundingClientRect();
    return left < 0 || right > innerWidth || width < 40;
}).map((cell) => cell.outerHTML)"""
FILL = """(answers) => {
    for (const input of document.querySelectorAll(".cell input")) {
        const values = [answers[input.name]].flat().map(String);
        if (input.type === "text") input.value = values.join(", ") || "none";
        else input.checked = values.includes(input.value);
    }
}"""
SPOIL = """() => {
    const numbers = document.querySelectorAll(".cell:is(.number, .count) > input");
    [...numbers].slice(0, 2).forEach((input, at) => input.value = ["", "9876"][at]);
}"""


@pytest.fixture(scope="module")
def shared_phone_page(browser):
    with open_monitored_page(browser, viewport=PHONE) as tab:
        yield tab


@pytest.mark.parametrize(("turn", "kind"), list(enumerate(list_kind_names())), ids=list_kind_names())
def test_a_kind_fits_a_phone_and_axe_finds_nothing(shared_phone_page, axe_page, server, turn, kind):
    site = Site(Config(server.directory / "data", secret_key=SECRET))
    seed = site.compute_hmac("practice", "1")
    language, theme = LOOKS[turn % len(LOOKS)]

    def iter_pages(page, preset, with_errors):
        page.emulate_media(color_scheme=theme)
        page.goto(f"{server.url}/practice/{kind}/{preset}/1?lang={language}")
        yield "sheet"
        page.evaluate(FILL, solve(generate_site_problem(site, kind, seed, None, preset, mode="practice")).answers)
        if with_errors:
            page.evaluate(SPOIL)
        with page.expect_navigation():
            page.evaluate("document.querySelector('form.sheet').submit()")
        score, page_language = page.evaluate("[score.dataset.score, document.documentElement.lang]")
        assert (with_errors or float(score) == 1, page_language) == (True, language)
        yield "marked"
        page.goto(page.url + "/solution")
        yield "solution"

    # Layout is hardest on the largest sheet. axe is slow, and the smallest has the same markup.
    for name in iter_pages(shared_phone_page, "hard", with_errors=False):
        assert (
            shared_phone_page.evaluate(OVERLAPS),
            shared_phone_page.evaluate(FIND_OFFSCREEN_INPUTS),
            measure_horizontal_overflow(shared_phone_page),
        ) == ([], [], 0), name
    axe_page.set_viewport_size(PHONE)
    for name in iter_pages(axe_page, "easy", with_errors=True):
        assert (list_axe_violations(axe_page), axe_page.evaluate(OVERLAPS), measure_horizontal_overflow(axe_page)) == (
            [],
            [],
            0,
        ), name
