"""The behaviour that is specific to Canvas."""

import secrets
import uuid
from itertools import count
from typing import ClassVar

from flask import abort, make_response, request

from tests.support.fake_lms.grade_service import parse_timestamp
from tests.support.fake_lms.keys import BadTokenError, has_audience
from tests.support.fake_lms.names import LIS, SCORE_TYPE
from tests.support.fake_lms.platform import Platform

SUBMISSION = "https://canvas.instructure.com/lti/submission"
PRIVACY = "https://canvas.instructure.com/lti/privacy_level"
PLACEMENTS = {"assignment_selection", "link_selection", "course_navigation", "editor_button", "module_menu_modal"}
DUE_VARIABLES = ("$Canvas.assignment.dueAt.iso8601", "$ResourceLink.submission.endDateTime")
LEARNER, INSTRUCTOR, USER = LIS + "membership#Learner", LIS + "membership#Instructor", LIS + "system/person#User"
COURSE_ROLES = {
    "student": [LEARNER],
    "student who teaches elsewhere": [LEARNER],
    "test student": [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
    "teacher": [INSTRUCTOR],
    "assistant": [INSTRUCTOR, LIS + "membership/Instructor#TeachingAssistant"],
    "designer": [LIS + "membership#ContentDeveloper"],
    "observer": [LIS + "membership#Mentor"],
}
OTHER_ROLES = {
    "student": [LIS + "institution/person#Student"],
    "student who teaches elsewhere": [LIS + "institution/person#Instructor", LIS + "institution/person#Student"],
    "teacher": [LIS + "institution/person#Instructor"],
}
_client_numbers = count(10000000000001)  # institutions share an issuer, and never a client id


class Canvas(Platform):
    family, root = "canvas", ""
    issuer = "https://canvas.instructure.com"
    paths: ClassVar = {
        "auth": "/api/lti/authorize_redirect",
        "jwks": "/api/lti/security/jwks",
        "token": "/login/oauth2/token",
        "line_items": "/api/lti/courses/<int:course>/line_items",
        "line_item": "/api/lti/courses/<int:course>/line_items/<int:column>",
        "scores": "/api/lti/courses/<int:course>/line_items/<int:column>/scores",
        "results": "/api/lti/courses/<int:course>/line_items/<int:column>/results",
        "members": "/api/lti/courses/<int:course>/names_and_roles",
        "picked": "/deep_linking_response",
        "configuration": "/api/lti/security/openid-configuration",
        "register": "/api/lti/registrations",
    }
    roles: ClassVar = {
        role: [*course_roles, *OTHER_ROLES.get(role, ()), USER] for role, course_roles in COURSE_ROLES.items()
    }
    roster_roles = COURSE_ROLES
    id_token_seconds, oldest_iat, iat_leeway = 3600, 300, 30
    spent_hint_error = "launch_no_longer_valid"
    link_relations, lost_when_paging = ("current", "next", "first", "last"), ()
    return_url_works_once = guards_configuration = True
    reposts = False

    # Tests may set these.
    older = False  # no deployment id at login or registration, 404 for a concluded course, no test student's score
    storage_target = "post_message_forwarding"  # or "_parent", or None
    storage_replies = True  # the mobile apps never do
    paging_origin = None

    @property
    def page_origin(self):
        """The institution's own, which is neither the issuer nor where it signs people in."""
        return f"http://{self.name}.localhost:{self.port}"

    def generate_client_id(self):
        return str(next(_client_numbers))

    def generate_deployment_id(self):
        return f"{self.allocate_number('deployment')}:{secrets.token_hex(20)}"

    def generate_id(self, number):
        return str(uuid.uuid4())

    def reject_request(self, status, message):
        errors = [{"message": message}] if status == 404 else {"type": "error", "message": message}
        abort(make_response({"errors": errors}, status))

    def check_request(self, service):
        if not request.headers.get("User-Agent"):
            abort(403, "You have not provided a valid user agent")

    def check_audience(self, claims, expected):
        if not has_audience(claims, expected):
            raise BadTokenError("the 'aud' is invalid")

    def get_granted_scopes(self, requested_scopes, tool):
        return requested_scopes if set(requested_scopes) <= set(tool.scopes) else []

    # Launches

    def generate_message_hint(self, launch):
        return secrets.token_urlsafe(60)

    def build_login_fields(self, launch):
        deployment = None if self.older else launch.course.deployment
        return {"deployment_id": deployment, "canvas_region": "us-east-1", "canvas_environment": "prod"} | (
            self.build_launch_fields()
        )

    def build_launch_fields(self):
        return {"lti_storage_target": self.storage_target}

    def build_extra_claims(self, launch):
        return {"azp": launch.course.tool.client_id, "locale": launch.user.locale if launch.user else "en"}

    def build_user_claims(self, tool, user):
        given_name, _, family_name = user.name.rpartition(" ")
        names = {"name": user.name, "given_name": given_name, "family_name": family_name}
        names["lis_person_sourcedid"] = user.student_id or None
        return (names if tool.shares_names else {}) | ({"email": user.email} if tool.shares_emails else {})

    def expand_variables(self, custom, launch):
        due = launch.link and launch.link.due.get(launch.user, launch.link.due.get(None))
        return {key: due if due and value in DUE_VARIABLES else value for key, value in custom.items()}

    def get_launch_column(self, link):
        return next(iter(link.columns), None)

    # Services

    def build_service_query(self, course):
        return {}

    def build_members_url(self, course):
        return self.url("members", course=course.number)

    def get_page_size(self, limit):
        return min(limit or 50, 50)

    def check_media_type(self, expected):
        if request.method == "POST" and request.mimetype not in (expected, "application/json"):
            self.reject_request(415 if expected == SCORE_TYPE else 400, "Unsupported media type")

    def check_course(self, course):
        if course.concluded and self.older:
            self.reject_request(404, "The specified resource does not exist.")
        if course.concluded:
            self.reject_request(
                422, "This course has concluded. AGS requests will no longer be accepted for this course."
            )

    def check_new_column(self, link):
        """Respond with an empty 412 for a link that has no assignment, such as one on the Modules page."""
        if not link.columns:
            abort(make_response("", 412))

    def build_result(self, column, grade):
        """Return a result only where a tool has posted a score. A teacher's later edit changes it."""
        if not grade.history:
            return None
        return {} if grade.score is None else {"resultScore": grade.score, "resultMaximum": column.maximum}

    def set_grade_manually(self, column, user, score):
        column.get_grade(user).score = score

    def store_score(self, course, column, score, timestamp):
        user, score_given, score_maximum = (
            course.find_member(score["userId"]),
            score.get("scoreGiven"),
            score.get("scoreMaximum"),
        )
        role, extension = course.roles.get(user), score.get(SUBMISSION, {})
        if LEARNER not in COURSE_ROLES.get(role, ()) or (self.older and role == "test student"):
            self.reject_request(422, "User not found in course or is not a student")
        grade = column.get_grade(user)
        submitted_at_text = score.get("submission", {}).get("submittedAt") or extension.get("submitted_at")
        submitted_at = parse_timestamp(self, submitted_at_text) if submitted_at_text else self.now()
        is_attempt = score["activityProgress"] != "Initialized" and extension.get("new_submission", True)
        if timestamp < grade.changed:
            self.reject_request(400, f"Provided timestamp of {score['timestamp']} before last updated timestamp")
        if submitted_at > self.now() + 60:
            self.reject_request(400, f"Provided submitted_at timestamp of {submitted_at_text} in the future")
        if score_given is not None and (
            score_given < 0 or score_maximum is None or (score_maximum <= 0 and column.maximum)
        ):
            self.reject_request(422, "ScoreMaximum must be supplied and above 0, and ScoreGiven at least 0")
        if not column.published:
            self.reject_request(422, "This assignment is still unpublished")
        if is_attempt and grade.attempts == column.allowed_attempts:
            self.reject_request(422, "The maximum number of allowed attempts has been reached for this submission")
        preserves_score = extension.get("preserve_score") or (
            extension.get("prioritize_non_tool_grade") and grade.score is not None
        )
        if not preserves_score:
            is_final = score_given is not None and score["gradingProgress"] in ("FullyGraded", "PendingManual")
            grade.score = score_given * column.maximum / (score_maximum or 1) if is_final else None
        grade.changed = timestamp
        grade.history.append(grade.score)
        grade.attempts += bool(is_attempt)
        grade.submitted_at = submitted_at if is_attempt else grade.submitted_at
        grade.comments += [score["comment"]] if score.get("comment") else []
        return {"resultUrl": self.url("results", course=course.number, column=column.number)}

    # Deep Linking

    def build_return_query(self, launch, secret):
        return {"data": secret}

    def accepts_multiple(self, launch):
        return launch.multiple

    def add_content_item(self, course, item):
        column = item.get("lineItem", {})
        if "lineItem" in item and "scoreMaximum" not in column:
            abort(400, "lineItem.scoreMaximum is a required field")
        custom = {key: value for key, value in item.get("custom", {}).items() if not isinstance(value, dict | list)}
        title = column.get("label") or item.get("title", "")
        details = {"resource_id": column.get("resourceId"), "tag": column.get("tag"), "published": False}
        link = self.add_link(course, title, item.get("url"), custom, column.get("scoreMaximum"), **details)
        if due := item.get("submission", {}).get("endDateTime"):
            link.due[None] = due
        return link

    # Dynamic Registration

    def build_configuration_url(self, token):
        return self.url("configuration", registration_token=token)

    def build_extra_configuration(self):
        return {"authorization_server": "localhost"}

    def evaluate_registration_rules(self, tool):
        placements = {
            placement.removeprefix("https://canvas.instructure.com/lti/")
            for message in tool.get("messages", ())
            for placement in message.get("placements", ())
        }
        return {
            "domain has no scheme": "://" not in tool.get("domain", ""),
            "messages": isinstance(tool.get("messages"), list),
            "claims": isinstance(tool.get("claims"), list),
            "placements": placements <= PLACEMENTS,
            "custom_parameters": all(isinstance(value, str) for value in tool.get("custom_parameters", {}).values()),
        }

    def get_registered_scopes(self, requested_scopes):
        return requested_scopes

    def reject_registration(self, violated_rules):
        abort(make_response({"errors": violated_rules}, 422))

    def parse_privacy_settings(self, tool):
        level = tool.get(PRIVACY, "anonymous")
        return {"shares_names": level in ("public", "name_only"), "shares_emails": level in ("public", "email_only")}

    def build_registration_response(self, response, deployment):
        return response if self.older else response | {"deployment_id": deployment}
