"""Checks for every page: axe reports no violation, and the page fits a phone."""

from itertools import product

LANGUAGES = ("en", "th", "zh-Hant")
THEMES = ("light", "dark")
LOOKS = list(product(LANGUAGES, THEMES))
PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1360, "height": 900}

TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
RUN_AXE = """async ([values, enabled]) => {
    const rules = { "color-contrast": { enabled } };
    const options = { runOnly: { type: "tag", values }, rules, resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run(document, options);
    return violations.map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


def list_axe_violations(page, contrast=True):
    """Run axe on `page`, which must come from the `axe_page` fixture."""
    return page.evaluate(RUN_AXE, [TAGS, contrast])


def measure_horizontal_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def assert_accessible(page, viewports=()):
    """Assert that axe reports no violation and nothing overflows, at each of `viewports` or at the current size."""
    for viewport in viewports or [page.viewport_size]:
        page.set_viewport_size(viewport)
        assert (list_axe_violations(page), measure_horizontal_overflow(page)) == ([], 0)


def click_and_navigate(page, button_name):
    with page.expect_navigation():
        page.get_by_role("button", name=button_name, exact=True).first.click()
