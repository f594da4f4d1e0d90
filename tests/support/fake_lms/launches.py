"""Login initiation, the authentication request and the id_token."""

from dataclasses import dataclass, field

from flask import abort, render_template, request

from tests.support.fake_lms import deep_linking
from tests.support.fake_lms.grade_service import build_service_url
from tests.support.fake_lms.names import AGS, LTI, NRPS, READ_MEMBERS
from tests.support.fake_lms.records import Course, Link, User

FIXED_PARAMETERS = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
REQUIRED_PARAMETERS = (
    *FIXED_PARAMETERS,
    "client_id",
    "redirect_uri",
    "state",
    "nonce",
    "login_hint",
    "lti_message_hint",
)


@dataclass
class Launch:
    user: User | None
    course: Course
    link: Link | None  # none for Deep Linking
    claims: dict = field(default_factory=dict)  # replace those of the id_token; None takes one out
    login: dict = field(default_factory=dict)  # the same, for the parameters of the login initiation
    signing: str = "RS256"  # or "none", "HS256", "wrong key", "unknown kid", "key in header"
    age: float = 0  # seconds since the id_token was made; below 0, it is from the future
    error: str | None = None  # sent in place of an id_token, such as "login_required"
    multiple: bool = False  # Deep Linking in Canvas: `link_selection`, not `assignment_selection`
    data: str | None = None  # Deep Linking: sent, and demanded back

    @property
    def target(self):
        return self.link.url if self.link else self.course.tool.launch_url

    @property
    def login_hint(self):
        return self.user.sub if self.user else "public"


def render_course_page(lms):
    return render_template("course.html", lms=lms, src=request.args["src"])


def render_storage_frame(lms):
    return render_template("storage.html")


def start_launch(lms, key):
    launch = lms.launches[key]
    lms.hints[hint := lms.generate_message_hint(launch)] = launch
    fields = {
        "iss": lms.issuer,
        "login_hint": launch.login_hint,
        "target_link_uri": launch.target,
        "lti_message_hint": hint,
        "client_id": launch.course.tool.client_id,
    }
    return _render_auto_post_form(launch.course.tool.login_url, fields | lms.build_login_fields(launch) | launch.login)


def authorize_launch(lms):
    parameters = request.values
    if lms.reposts and "repost" not in parameters and request.headers.get("Sec-Fetch-Site") == "cross-site":
        return _render_auto_post_form(request.url, request.form.to_dict() | {"repost": "true"})
    if missing := [name for name in REQUIRED_PARAMETERS if not parameters.get(name)]:
        abort(400, f"missing: {missing}")
    tool = next((tool for tool in lms.tools if tool.client_id == parameters["client_id"]), None)
    if not tool or parameters["redirect_uri"] not in tool.redirect_uris:
        abort(400, "unknown client_id, or redirect_uri is not registered")
    launch = lms.hints.pop(parameters["lti_message_hint"], None)
    if not launch:
        error = lms.spent_hint_error
    elif any(parameters[name] != value for name, value in FIXED_PARAMETERS.items()):
        error = "invalid_request"
    elif launch.course.tool is not tool or parameters["login_hint"] != launch.login_hint:
        error = "access_denied"
    else:
        error = launch.error
    if error:
        fields = {"error": error, "error_description": "The launch could not go on."}
    else:
        claims = _drop_none_values(_build_claims(lms, launch, parameters["nonce"]) | launch.claims)
        fields = {"id_token": lms.keys.sign_claims(claims, launch.signing)} | lms.build_launch_fields()
    return _render_auto_post_form(parameters["redirect_uri"], fields | {"state": parameters["state"]})


def _build_claims(lms, launch, nonce):
    user, course, link, tool = launch.user, launch.course, launch.link, launch.course.tool
    issued = int(lms.now() - launch.age)
    claims = {
        "iss": lms.issuer,
        "aud": tool.client_id,
        "iat": issued,
        "exp": issued + lms.id_token_seconds,
        "nonce": nonce,
        LTI + "version": "1.3.0",
        LTI + "message_type": "LtiResourceLinkRequest" if link else "LtiDeepLinkingRequest",
        LTI + "deployment_id": course.deployment,
        LTI + "target_link_uri": launch.target,
        LTI + "context": {"id": course.id, "label": course.label, "title": course.title},
        LTI + "roles": lms.roles[course.roles[user]] + course.extra_roles.get(user, []) if user else [],
        LTI + "custom": lms.expand_variables(tool.custom | (link.custom if link else {}), launch),
        LTI + "tool_platform": {"guid": f"{lms.name}-guid", "name": lms.name, "product_family_code": lms.family},
        LTI + "launch_presentation": {"document_target": "iframe", "locale": user.locale if user else "en"},
    }
    if user:
        details = lms.build_user_claims(tool, user)
        sourced_id = details.pop("lis_person_sourcedid", None)
        if lms.family == "canvas" and not sourced_id:
            sourced_id = "$Person.sourcedId"  # its roster omits the unexpanded variable
        claims |= {"sub": user.sub, LTI + "lis": {"person_sourcedid": sourced_id}}
        claims |= details
    if link:
        claims[LTI + "resource_link"] = {"id": link.id, "title": link.title}
    else:
        claims |= deep_linking.build_settings_claims(lms, launch)
    if scopes := [scope for scope in tool.scopes if scope != READ_MEMBERS]:
        claims[AGS] = {"scope": scopes, "lineitems": build_service_url(lms, "line_items", course)}
        if column := link and lms.get_launch_column(link):
            claims[AGS]["lineitem"] = build_service_url(lms, "line_item", course, column=column.number)
    if READ_MEMBERS in tool.scopes:
        claims[NRPS] = {
            "context_memberships_url": lms.build_members_url(course),
            "service_versions": ["2.0"],
        }
    return claims | lms.build_extra_claims(launch)


def _drop_none_values(values):
    return {name: value for name, value in values.items() if value is not None}


def _render_auto_post_form(action, fields):
    return render_template("posting.html", action=action, fields=_drop_none_values(fields))
