"""Random actions in several tabs and on two devices, against a model of which texts must survive.

Every typed text is unique. It must reach the server unless someone who had it on screen typed over it or chose another.
"""

import os
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from random import Random

import pytest
from playwright.sync_api import Error as BrowserError

SEED_COUNT = int(os.environ.get("TEST_SAVING_SEEDS", "8"))
ACTION_COUNT = 30
TIMEOUT_SECONDS = 30
MAX_TAB_COUNT = 4
CELL_IDS = [f"round1.A{point}.d{centroid}" for point in (1, 2, 3) for centroid in (1, 2)]
ACTION_WEIGHTS = {
    "type_cells": 12,
    "switch_tab": 4,
    "open_course_page": 2,
    "go_back": 3,
    "reload_page": 2,
    "post_page": 3,
    "press_save": 2,
    "duplicate_tab": 1,
    "close_tab": 1,
    "toggle_server": 2,
    "toggle_network": 1,
    "toggle_lost_responses": 1,
    "resolve_conflict": 2,
}
READ_SHEET = """() => {
  const status = document.getElementById("saving");
  const inputs = [...document.querySelectorAll(".cell > input")];
  const cells = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
  return status && { status: status.textContent, cells };
}"""
# The sheet's script has started once it has sent a request.
TRACK_PAGE = """
const originalFetch = fetch;
window.fetch = (...parameters) => {
  window.hasFetched = true;
  return originalFetch(...parameters);
};
"""


def wait_until(get_result, description):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(BrowserError):  # the page is navigating
            if result := get_result():
                return result
        time.sleep(0.02)
    raise AssertionError(f"timed out waiting until {description}")


class Simulation:
    def __init__(self, local_site, devices, seed):
        self.site, self.devices, self.random = local_site, devices, Random(seed)
        self.sheet_url, self.tabs, self.offline_devices, self.script_errors = "", [], set(), []
        self.required_texts = defaultdict(set)
        self.selected_texts = set()  # a choice is a new edit, so it may outlive the text that it repeats
        self.text_count = 0
        for device in devices:
            device.add_init_script(TRACK_PAGE)
            device.on("weberror", lambda error: self.script_errors.append(error.error))
            self.tab = device.new_page()
            local_site.sign_in(self.tab)
            self.tab.goto(local_site.get_exercise_url())
            self.sheet_url = self.tab.url
            self.tabs.append(self.tab)

    @property
    def is_reachable(self):
        return self.site.server is not None and self.tab.context not in self.offline_devices

    def read_sheet(self):
        """Wait for the page's scripts, and return its status and cells, or None if it is not a sheet."""
        is_ready = "document.readyState === 'complete' && (!document.getElementById('saving') || window.hasFetched)"
        wait_until(lambda: self.tab.evaluate(is_ready), "the page has loaded")
        return self.tab.evaluate(READ_SHEET)

    def navigate_by_script(self, script):
        self.tab.evaluate(f"""
            window.isLeaving = true;
            addEventListener("pagehide", () => (window.isLeaving = false));
            setTimeout(() => {{ {script} }});
        """)
        wait_until(lambda: self.tab.evaluate("!window.isLeaving"), f"{script} has left the page")

    def type_cells(self):
        for cell_id in self.random.sample(CELL_IDS, self.random.randint(1, 3)) if self.read_sheet() else ():
            self.text_count += 1
            text = str(1000 + self.text_count)
            field = self.tab.locator(f'[name="{cell_id}"]')
            # A response may change the cell at any time, so record what it holds as the key is pressed.
            field.evaluate(
                """(input) => input.addEventListener(
                    "beforeinput", () => { window.replacedText = input.value; input.select(); }, { once: true })"""
            )
            field.fill(text)
            self.required_texts[cell_id].discard(self.tab.evaluate("window.replacedText"))
            self.required_texts[cell_id].add(text)

    def switch_tab(self):
        self.tab = self.random.choice(self.tabs)
        self.focus_tab()

    def open_course_page(self):
        self.navigate_by_script(f"location.assign('{self.site.course_url}?{self.random.random()}')")

    def go_back(self):
        if self.tab.evaluate("navigation.canGoBack"):
            self.navigate_by_script("history.back()")

    def reload_page(self):
        self.navigate_by_script("location.reload()")

    def post_page(self):
        """Ask for a hint in practice. In homework, hand in, which asks about the blank cells."""
        if self.read_sheet():
            button = "document.querySelector('[value=hint-1], .work > .actions button')"
            if self.is_reachable and not self.site.drops_responses:
                self.navigate_by_script(f"{button}.click()")
            else:  # the page might hold this back, so post as if the failure had only just begun
                self.navigate_by_script("HTMLFormElement.prototype.submit.call(document.querySelector('form.sheet'))")

    def press_save(self):
        if self.read_sheet():
            self.tab.click(".savebar > [value=save]")
            if self.is_reachable and not self.site.drops_responses:
                self.check_sheet_matches_server()

    def duplicate_tab(self):
        """A tab that a script opens copies session storage, as a duplicated one does."""
        if self.read_sheet() and self.is_reachable and len(self.tabs) < MAX_TAB_COUNT:
            with self.tab.context.expect_page() as opened:
                self.tab.evaluate("void open(location.href)")
            self.tab = opened.value
            self.tab.wait_for_url(self.sheet_url)
            self.tabs.append(self.tab)

    def close_tab(self):
        index, device = self.tabs.index(self.tab), self.tab.context
        self.tab.close()
        self.tabs[index] = self.tab = device.new_page()

    def toggle_server(self):
        (self.site.stop_server if self.site.server else self.site.start_server)()

    def toggle_network(self):
        self.offline_devices ^= {self.tab.context}
        self.tab.context.set_offline(self.tab.context in self.offline_devices)

    def toggle_lost_responses(self):
        self.site.drops_responses = not self.site.drops_responses

    def resolve_conflict(self):
        choose = """(fraction) => {
          const buttons = [...document.querySelectorAll("#conflicts li:first-child button")];
          const button = buttons[Math.floor(fraction * buttons.length)];
          const texts = buttons.map((other) => other.textContent);
          const choice = button && [Object.keys(JSON.parse(button.value))[0], button.textContent, texts];
          button?.click();
          return choice;
        }"""
        if self.read_sheet() and (choice := self.tab.evaluate(choose, self.random.random())):
            cell_id, text, offered_texts = choice
            is_required = text in self.required_texts[cell_id]
            self.required_texts[cell_id] -= set(offered_texts) - {text} if is_required else set(offered_texts)
            self.selected_texts.add(text)

    def return_to_sheet(self):
        if not self.read_sheet() and self.is_reachable:
            self.navigate_by_script(f"location.assign('{self.sheet_url}')")

    def check_saved_status(self):
        sheet = self.read_sheet()
        if sheet and sheet["status"] == "Saved":
            stored_texts = self.site.read_stored_texts()
            for cell_id, text in sheet["cells"].items():
                if text in self.required_texts[cell_id]:
                    assert text in stored_texts.get(cell_id, ()), f"Saved, but the server lacks {cell_id} = {text}"

    def check_sheet_matches_server(self):
        def is_matching():
            stored_texts, cells = self.site.read_stored_texts(), self.read_sheet()["cells"]
            return all(cells[cell_id] in stored_texts.get(cell_id, [""]) for cell_id in CELL_IDS)

        # Another tab may save after this one has, and this one then updates when it regains focus.
        wait_until(lambda: is_matching() or self.focus_tab(), "the sheet shows what the server holds")

    def focus_tab(self):
        self.tab.evaluate("void dispatchEvent(new Event('focus'))")

    def check_final_state(self):
        """Reconnect, open only the course page on each device, and compare the server and all tabs with the model."""
        self.site.drops_responses = False
        self.site.start_server()
        for device in self.devices:
            device.set_offline(False)
        for tab in self.tabs:
            tab.close()
        for device in self.devices:
            self.tab = device.new_page()
            self.tab.goto(self.site.course_url)
            wait_until(lambda: self.tab.evaluate("localStorage.length === 0"), "the outbox is empty")
        stored_texts = self.site.read_stored_texts()
        for cell_id in CELL_IDS:
            required, stored = self.required_texts[cell_id], set(stored_texts.get(cell_id, ()))
            assert required <= stored <= required | self.selected_texts, cell_id
        self.tab.goto(self.sheet_url)
        cells = self.read_sheet()["cells"]
        assert all(cells[cell_id] == texts[0] for cell_id, texts in stored_texts.items())
        displayed_choices = self.tab.locator("#conflicts button").all_text_contents()
        assert displayed_choices == [text for texts in stored_texts.values() if len(texts) > 1 for text in texts]
        assert self.script_errors == []

    def run_actions(self):
        for action in self.random.choices(list(ACTION_WEIGHTS), ACTION_WEIGHTS.values(), k=ACTION_COUNT):
            print(action, self.tabs.index(self.tab))  # pytest shows these steps on a failure
            if action not in ("go_back", "switch_tab"):
                self.return_to_sheet()
            getattr(self, action)()
            self.check_saved_status()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_no_sequence_of_actions_loses_typed_work(request, local_site, course_fixture, seed):
    browser = request.getfixturevalue("caching_browser" if seed % 2 else "browser")
    course_fixture.publish_assignment('mode = "practice"' if seed // 2 % 2 else "")
    with ExitStack() as stack:
        simulation = Simulation(local_site, [stack.enter_context(browser.new_context()) for _ in range(2)], seed)
        simulation.run_actions()
        simulation.check_final_state()
