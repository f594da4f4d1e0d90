"""Reading pages and posting their forms, as a browser with no script does."""

import re
from html.parser import HTMLParser

CLASSROOM_EXERCISE = "/courses/demo/assignments/week1/exercises/1"
RANDOMIZED_EXERCISE = "/courses/demo/assignments/week1/exercises/2"


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.html, self.url, self.status = response.text, response.request.path, response.status_code
        self.fields, self.action, self.text_parts = {}, self.url, []
        self.choices = []  # the values of the buttons that resolve conflicts
        self._tag = ""
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self._tag, attribute_values = tag, dict(attributes)
        if tag == "form":
            self.action = attribute_values.get("action", self.url)
        if (
            tag == "input"
            and "name" in attribute_values
            and (attribute_values.get("type") not in ("radio", "checkbox") or "checked" in attribute_values)
        ):
            self.fields[attribute_values["name"]] = attribute_values.get("value", "")
        if tag == "button" and attribute_values.get("name") == "choice":
            self.choices.append(attribute_values["value"])
        self.text_parts += [
            attribute_values[name] for name in ("aria-label", "title", "data-text") if name in attribute_values
        ]

    def handle_data(self, data):
        if self._tag != "script" and data.strip():
            self.text_parts.append(data.strip())

    @property
    def text(self):
        return " ".join(self.text_parts)

    @property
    def cells(self):
        return {name: value for name, value in self.fields.items() if "." in name}

    @property
    def score(self):
        match = re.search(r'data-score="([\d.]+)"', self.html)
        return match and float(match[1])


def get_page(client, url):
    return Page(client.get(url, follow_redirects=True))


def submit_form(client, page, fields):
    return Page(client.post(page.action, data=page.fields | fields, follow_redirects=True))
