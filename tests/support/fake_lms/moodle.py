"""The behaviour that is specific to Moodle."""

import json
import re
import secrets
from math import inf
from typing import ClassVar
from urllib.parse import urlsplit

from flask import Response, abort, request

from tests.support.fake_lms.names import LIS, SCOPES, TOOL_CONFIGURATION
from tests.support.fake_lms.platform import Platform

SERVICES = "/mod/lti/services.php"
MAX_GRADE = 100
LEARNER, INSTRUCTOR = LIS + "membership#Learner", LIS + "membership#Instructor"


class Moodle(Platform):
    family, root = "moodle", "/moodle"
    paths: ClassVar = {
        "auth": "/mod/lti/auth.php",
        "jwks": "/mod/lti/certs.php",
        "token": "/mod/lti/token.php",
        "line_items": f"{SERVICES}/<int:course>/lineitems",
        "line_item": f"{SERVICES}/<int:course>/lineitems/<int:column>/lineitem",
        "scores": f"{SERVICES}/<int:course>/lineitems/<int:column>/lineitem/scores",
        "results": f"{SERVICES}/<int:course>/lineitems/<int:column>/lineitem/results",
        "members": f"{SERVICES}/CourseSection/<int:course>/bindings/<binding>/memberships",
        "picked": "/mod/lti/contentitem_return.php",
        "configuration": "/mod/lti/openid-configuration.php",
        "register": "/mod/lti/openid-registration.php",
    }
    roles: ClassVar = {
        "student": [LEARNER],
        "teacher": [INSTRUCTOR],
        "assistant": [INSTRUCTOR],  # a non-editing teacher
        "teacher as student": [LEARNER],  # after "Switch role to"
        "admin": [INSTRUCTOR, LIS + "system/person#Administrator", LIS + "institution/person#Administrator"],
    }
    roster_roles: ClassVar = {
        "student": ["Learner"],
        "teacher": ["Instructor"],
        "assistant": ["Learner"],
        "teacher as student": ["Instructor"],
    }
    id_token_seconds, oldest_iat, iat_leeway = 60, inf, 0
    spent_hint_error = "invalid_request"
    link_relations, lost_when_paging = ("next",), ("role",)
    return_url_works_once = guards_configuration = False
    reposts = True  # its own cookie does not come with a request from another site, so it asks itself again
    storage_target = paging_origin = None

    @property
    def issuer(self):
        return self.origin + self.root

    @property
    def page_origin(self):
        return self.origin

    def generate_client_id(self):
        return secrets.token_hex(8)[:15]

    def generate_deployment_id(self):
        return str(self.allocate_number("deployment"))

    def generate_id(self, number):
        return str(number)

    def reject_request(self, status, message):
        """Abort with `message` in the status line. The body of a rejected score is `[]`."""
        body = json.dumps({"status": status, "reason": message, "request": {"method": request.method}})
        abort(Response(body if status in (401, 404) else "[]", f"{status} {message}"))

    def check_request(self, service):
        pass

    def check_audience(self, claims, expected):
        pass

    def get_granted_scopes(self, requested_scopes, tool):
        return [scope for scope in requested_scopes if scope in tool.scopes]

    # Launches

    def generate_message_hint(self, launch):
        hint = {"cmid": int(launch.link.id)} if launch.link else {}
        return json.dumps(hint | {"launchid": f"ltilaunch_{secrets.token_hex(6)}"}, separators=(",", ":"))

    def build_login_fields(self, launch):
        return {"lti_deployment_id": launch.course.deployment}

    def build_launch_fields(self):
        return {}

    def build_extra_claims(self, launch):
        return {}

    def build_user_claims(self, tool, user):
        given_name, _, family_name = user.name.rpartition(" ")
        names = {"name": user.name, "given_name": given_name, "family_name": family_name} if tool.shares_names else {}
        return {"lis_person_sourcedid": user.student_id} | names | ({"email": user.email} if tool.shares_emails else {})

    def expand_variables(self, custom, launch):
        """Expand the variables in `custom`. Moodle has none for dates."""
        variables = {"$Person.address.timezone": launch.user.timezone} if launch.user else {}
        custom = {key: variables.get(value, value) for key, value in custom.items()}
        custom["context_memberships_url"] = self.build_members_url(launch.course)
        return custom | {re.sub("[^a-z0-9]", "_", key.lower()): value for key, value in custom.items()}

    def get_launch_column(self, link):
        return link.column if len(link.columns) == 1 else None

    # Services

    def build_service_query(self, course):
        return {"type_id": course.deployment}

    def build_members_url(self, course):
        return self.url("members", course=course.number, binding=course.deployment)

    def get_page_size(self, limit):
        return limit

    def check_media_type(self, expected):
        accepted = request.headers.get("Accept", "*/*")
        if not (
            request.mimetype == expected if request.method == "POST" else accepted == expected or "*/*" in accepted
        ):
            self.reject_request(400, "No handler found")

    def check_course(self, course):
        pass

    def check_new_column(self, link):
        pass

    def build_result(self, column, grade):
        """Return the final grade, whoever set it."""
        if grade.score is None:
            return {} if grade.overridden else None
        return {"resultScore": grade.score, "resultMaximum": column.maximum}

    def set_grade_manually(self, column, user, score):
        """Edit or import a grade, which overrides it in an activity's column."""
        grade = column.get_grade(user)
        grade.score, grade.overridden = score, bool(column.link) and not column.made_by_tool

    def store_score(self, course, column, score, timestamp):
        user, score_given = course.find_member(score["userId"]), score.get("scoreGiven")
        if course.roles.get(user) != "student" or (score_given is not None and "scoreMaximum" not in score):
            self.reject_request(400, f"Incorrect score received{json.dumps(score)}")
        grade = column.get_grade(user)
        if int(timestamp) <= grade.changed:
            self.reject_request(409, "Refusing score with an earlier timestamp")
        if grade.locked:
            self.reject_request(500, "Internal Server Error")
        if score_given is None or score["gradingProgress"] != "FullyGraded":
            score_given = None
        else:
            scaled = score_given * column.maximum / score["scoreMaximum"] if score["scoreMaximum"] else score_given
            score_given = round(min(max(scaled, 0), column.maximum), 5)
        grade.score = grade.score if grade.overridden or column.text_only else score_given
        grade.changed = int(timestamp if column.made_by_tool else self.now())
        grade.history.append(grade.score)
        grade.comments = [score["comment"]] if score.get("comment") else []
        return ""

    # Deep Linking

    def build_return_query(self, launch, secret):
        return {"course": launch.course.id, "id": launch.course.deployment, "sesskey": secret}

    def accepts_multiple(self, launch):
        return True

    def add_content_item(self, course, item):
        column, custom = item.get("lineItem", {}), item.get("custom", {})
        maximum = column.get("scoreMaximum", MAX_GRADE) if "lineItem" in item else None
        if maximum is not None and maximum not in range(1, MAX_GRADE + 1):
            abort(400, f"the maximum grade must be a whole number from 1 to {MAX_GRADE}")
        lines = "\n".join(f"{key}={value}" for key, value in custom.items()).splitlines()
        custom = dict(line.split("=", 1) for line in lines if "=" in line)
        details = {"resource_id": column.get("resourceId"), "tag": column.get("tag")}
        return self.add_link(course, item.get("title", ""), item.get("url"), custom, maximum, **details)

    # Dynamic Registration

    def build_configuration_url(self, token):
        return self.url("configuration")

    def build_extra_configuration(self):
        return {}

    def evaluate_registration_rules(self, tool):
        target = urlsplit(tool.get("target_link_uri", ""))
        return {"domain_targetlinkuri_mismatch": tool.get("domain") in (target.hostname, target.netloc)}

    def get_registered_scopes(self, requested_scopes):
        """Return the scopes that Moodle stores: the line item scope implies every AGS scope."""
        ags_scopes = [scope for scope in SCOPES if "/lti-ags/" in scope]
        manages_columns = any(scope.endswith("/lineitem") for scope in requested_scopes)
        return sorted({*requested_scopes, *ags_scopes}) if manages_columns else requested_scopes

    def reject_registration(self, violated_rules):
        abort(Response(violated_rules[0], 400, mimetype="text/plain"))

    def parse_privacy_settings(self, tool):
        claims = set(tool.get("claims", ()))
        return {
            "shares_names": bool(claims & {"name", "given_name", "family_name"}),
            "shares_emails": "email" in claims,
        }

    def build_registration_response(self, response, deployment):
        return response | {TOOL_CONFIGURATION: response[TOOL_CONFIGURATION] | {"deployment_id": deployment}}
