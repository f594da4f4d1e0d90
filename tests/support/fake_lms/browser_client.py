"""A minimal browser without JavaScript, sufficient for a launch."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import httpx
from werkzeug.http import parse_date


@dataclass
class Form:
    action: str
    method: str = "post"
    fields: dict = field(default_factory=dict)


class _FormParser(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.url, self.forms = str(page.url), []
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        attribute_values = dict(attributes)
        is_sent = "checked" in attribute_values or attribute_values.get("type") not in ("checkbox", "radio")
        if tag == "form":
            self.forms.append(
                Form(
                    urljoin(self.url, attribute_values.get("action") or ""),
                    attribute_values.get("method", "get").lower(),
                )
            )
        elif tag == "input" and self.forms and "name" in attribute_values and is_sent:
            self.forms[-1].fields[attribute_values["name"]] = attribute_values.get("value") or ""


def parse_forms(page):
    """Return the forms of `page`, with the values of their `input` elements."""
    return _FormParser(page).forms


class BrowserClient:
    """A client that follows redirects, and submits cross-origin forms as their pages' scripts would."""

    def __init__(self, *, keeps_cookies=True):
        self.keeps_cookies = keeps_cookies
        self.cookies = {}  # by host, path and name. Like a browser, it takes loopback to be secure.
        self._transport = httpx.HTTPTransport(verify=False)

    def open(self, url, **options):
        return self._follow_navigation(Form(url, "get"), **options)

    def submit(self, form, fields=None, **options):
        """`form` may be a page, which stands for its first form."""
        form = form if isinstance(form, Form) else parse_forms(form)[0]
        return self._follow_navigation(Form(form.action, form.method, form.fields | (fields or {})), **options)

    def _follow_navigation(self, step, stop_before=None):
        """Return the final page, or the first unsubmitted form that has the field `stop_before`."""
        for _ in range(20):
            page = self._send_request(step)
            if "Location" in page.headers:
                step = Form(urljoin(str(page.url), page.headers["Location"]), "get")
                continue
            cross_origin_forms = (
                form for form in parse_forms(page) if urlsplit(form.action).netloc != page.url.netloc.decode()
            )
            if not (step := next(cross_origin_forms, None)):
                assert not stop_before, page.text
                return page
            if stop_before in step.fields:
                return step
        raise AssertionError("the pages go round in circles")

    def _send_request(self, step):
        url = httpx.URL(step.action)
        cookie_pairs = [
            f"{name}={value}"
            for (host, path, name), value in self.cookies.items()
            if host == url.host and url.path.startswith(path)
        ]
        headers = {"User-Agent": "Visitor", "Accept": "text/html"} | (
            {"Cookie": "; ".join(cookie_pairs)} if cookie_pairs else {}
        )
        fields = {"data" if step.method == "post" else "params": step.fields or None}
        request = httpx.Request(step.method, url, headers=headers, **fields)
        page = self._transport.handle_request(request)
        page.request = request
        page.read()
        for line in page.headers.get_list("Set-Cookie") if self.keeps_cookies else ():
            self._store_cookie(url.host, line)
        return page

    def _store_cookie(self, host, line):
        (name, _, value), *rest = (part.strip().partition("=") for part in line.split(";"))
        attributes = {key.lower(): text for key, _, text in rest}
        cookie_key, expires = (host, attributes.get("path", "/"), name), parse_date(attributes.get("expires"))
        if attributes.get("max-age") == "0" or (expires and not expires.timestamp()):
            self.cookies.pop(cookie_key, None)
        else:
            self.cookies[cookie_key] = value
