"""The interface of a fake platform that tests use."""

import secrets
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import count
from pathlib import Path
from threading import RLock
from urllib.parse import urlencode

from flask import Flask, request
from werkzeug.exceptions import HTTPException

from tests.support.fake_lms import deep_linking, grade_service, launches, registration, roster_service, tokens
from tests.support.fake_lms.faults import PlannedFault
from tests.support.fake_lms.keys import Keys
from tests.support.fake_lms.records import Column, Course, Link, Tool, User
from tests.support.fake_lms.serving import LoopbackServer

SERVICES = {
    "frame": (launches.render_course_page, "GET"),
    "storage": (launches.render_storage_frame, "GET"),
    "start": (launches.start_launch, "GET"),
    "auth": (launches.authorize_launch, "GET POST"),
    "jwks": (lambda lms: lms.keys.build_key_set(), "GET"),
    "token": (tokens.grant_token, "POST"),
    "line_items": (grade_service.handle_line_items, "GET POST"),
    "line_item": (grade_service.get_line_item, "GET POST"),
    "scores": (grade_service.post_score, "POST"),
    "results": (grade_service.list_results, "GET"),
    "members": (roster_service.list_members, "GET"),
    "picked": (deep_linking.receive_response, "POST"),
    "configuration": (registration.get_configuration, "GET"),
    "register": (registration.register_tool, "POST"),
}


class Platform:
    """A fake LMS. `name` selects its keys. A browser treats `localhost` and a tool at 127.0.0.1 as different sites."""

    def __init__(self, name="first", clock=time.time, host="localhost", port=0):
        self.name, self.clock, self.skew = name, clock, 0
        self.keys = Keys(name)
        self.tools, self.courses = [], []
        self.calls = Counter()  # by service
        self.rejections = []  # (service, status, text), for finding out why
        self.planned_faults = []
        self.random_fault = lambda service: None
        self.launches, self.hints, self.access_tokens, self.pickers, self.registration_tokens = {}, {}, {}, {}, {}
        self.used_assertions = set()
        self.lock = RLock()
        self._numbers = defaultdict(lambda: count(2))
        self.app = Flask(__name__, template_folder=Path(__file__).with_name("pages"))
        paths = {"frame": "/course", "storage": "/storage", "start": "/start/<key>"} | self.paths
        for service, (view, methods) in SERVICES.items():
            serve = partial(self._handle_request, service, view)
            self.app.add_url_rule(self.root + paths[service], service, serve, methods=methods.split())
        self._served = LoopbackServer(self.app, port)
        self.port = self._served.port
        self.origin = f"http://{host}:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._served.close()

    def now(self):
        return self.clock() + self.skew

    def url(self, service, **values):
        return self.origin + self.app.url_map.bind("").build(service, values)

    def allocate_number(self, sequence_name):
        return next(self._numbers[sequence_name])

    # An administrator

    def add_tool(self, base_url, **settings):
        """By hand, for a tool whose addresses are /lti/login, /lti/launch and /lti/jwks."""
        launch = f"{base_url}/lti/launch"
        urls = {"login_url": f"{base_url}/lti/login", "jwks_url": f"{base_url}/lti/jwks", "launch_url": launch}
        return self.install_tool(**urls | {"redirect_uris": [launch]} | settings)

    def install_tool(self, **settings):
        self.tools.append(
            Tool(client_id=self.generate_client_id(), deployments=[self.generate_deployment_id()], **settings)
        )
        return self.tool

    def deploy_tool(self, course, tool, *, is_new_deployment=False):
        """Make the activities of `course` launch through the latest deployment of `tool`."""
        if is_new_deployment:
            tool.deployments.append(self.generate_deployment_id())
        course.tool, course.deployment = tool, tool.deployments[-1]

    @property
    def tool(self):
        return self.tools[-1]

    def get_registration_details(self, tool=None):
        """Return the values that an administrator copies into the tool."""
        tool = tool or self.tool
        urls = {f"{service}_url": self.url(service) for service in ("auth", "token", "jwks")}
        return {"issuer": self.issuer, "client_id": tool.client_id, "deployment_id": tool.deployments[0]} | urls

    def create_registration_url(self, tool_url):
        """Return the URL that the platform opens when an administrator pastes `tool_url`."""
        return registration.begin_registration(self, tool_url)

    # A teacher

    def add_course(self, title="Data mining", label="DM101", tool=None, deployment=None):
        tool, number = tool or self.tool, self.allocate_number("course")
        ids = {"number": number, "id": self.generate_id(number), "deployment": deployment or tool.deployments[0]}
        self.courses.append(Course(title=title, label=label, tool=tool, **ids))
        return self.courses[-1]

    def enrol_user(self, course, role="student", user=None, **details):
        """Enrol `user`, or a new user, with `role`, which is a key of the platform's `roles`."""
        assert role in self.roles
        if not user:
            user_number = self.allocate_number("user")
            user = User(
                **{
                    "sub": self.generate_id(user_number),
                    "name": f"User {user_number}",
                    "email": f"user{user_number}@example.edu",
                }
                | details
            )
        course.roles[user] = role
        return user

    def add_link(self, course, title="Homework", url=None, custom=None, maximum=10, **column):
        """With no `maximum`, it has no column in the gradebook."""
        url = url or course.tool.launch_url
        link = Link(
            id=self.generate_id(self.allocate_number("link")), course=course, title=title, url=url, custom=custom or {}
        )
        course.links.append(link)
        if maximum is not None:
            self.add_column(course, label=title, maximum=maximum, link=link, **column)
        return link

    def add_column(self, course, **details):
        course.columns.append(Column(number=self.allocate_number("column"), **details))
        return course.columns[-1]

    def copy_course(self, course, title="Data mining, next term"):
        """The same links under new ids, with no people and no grades."""
        copy = self.add_course(title, course.label, course.tool, course.deployment)
        for link in course.links:
            self.add_link(copy, link.title, link.url, dict(link.custom), link.column.maximum if link.columns else None)
        return copy

    # A browser. Each opening of one of these URLs is a fresh launch.

    def create_launch_url(self, user, link, **launch_options):
        """Return a URL that launches `link`. `user` is None for an anonymous visitor. `Launch` lists the options."""
        return self._create_start_url(launches.Launch(user, link.course, link, **launch_options))

    def create_picker_url(self, user, course, **launch_options):
        """Return a URL that starts Deep Linking. Selected items are appended to `course.links`."""
        return self._create_start_url(launches.Launch(user, course, None, **launch_options))

    def build_frame_url(self, url):
        """Return the URL of a course page that shows `url` in the frame `#tool`, and records its messages in
        `window.heard`.
        """
        return f"{self.page_origin}{self.root}/course?{urlencode({'src': url})}"

    def _create_start_url(self, launch):
        self.launches[key := secrets.token_hex(8)] = launch
        return self.url("start", key=key)

    # Fault injection

    def inject_fault(self, fault, service=None, failure_count=1, skip_count=0):
        """Apply `fault` to `failure_count` calls of `service`, after `skip_count` successful ones. None matches any
        service.
        """
        self.planned_faults.append(PlannedFault(fault, service, failure_count, skip_count))

    def clear_faults(self):
        self.planned_faults.clear()

    def _handle_request(self, service, view, **values):
        def call_view():
            with self.lock:
                try:
                    self.check_request(service)
                    return view(self, **values)
                except HTTPException as error:
                    response = error.get_response()
                    self.rejections.append((service, response.status, response.get_data(as_text=True)))
                    return response

        request.get_data()  # so that a call that hangs outlives its caller
        with self.lock:
            self.calls[service] += 1
            planned = next((plan.fault for plan in self.planned_faults if plan.consume_call(service)), None)
            fault = planned or self.random_fault(service)
        return fault(call_view) if fault else call_view()
