"""The claims of a launch's id_token, parsed after its signature is verified."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from grader.lti.platforms import MAX_ID_LENGTH
from grader.lti.users import User

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
NAMES_AND_ROLES = "https://purl.imsglobal.org/spec/lti-nrps/claim/"
VERSION = "1.3.0"
REFERENCE_PARAMETER = "assignment"  # the parameter that names a link's assignment

# The variables that the LMS expands at each launch.
CUSTOM_PARAMETERS = {
    "canvas_due_at": "$Canvas.assignment.dueAt.iso8601",
    "due_at": "$ResourceLink.submission.endDateTime",
    "timezone": "$Person.address.timezone",
}

Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00]*$")]
Url = Annotated[str, Field(max_length=8000, pattern=r"^[^\x00]*$")]
_DATETIME_ADAPTER: TypeAdapter[datetime] = TypeAdapter(AwareDatetime)


class ClaimModel(BaseModel):
    """The base of claims. It ignores unknown fields, and treats null and an empty list as absent."""

    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _remove_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {name: value for name, value in data.items() if value is not None and value != []}
        return data


class LabeledResource(ClaimModel):
    id: Id
    label: str = ""
    title: str = ""


class GradeService(ClaimModel):
    scope: list[Url] = []
    lineitem: Url = ""
    lineitems: Url = ""


class RosterService(ClaimModel):
    context_memberships_url: Url = ""


class DeepLinkingSettings(ClaimModel):
    deep_link_return_url: Url
    accept_types: list[str] = []
    data: Any = None


class LaunchPresentation(ClaimModel):
    locale: str = ""


class ToolPlatform(ClaimModel):
    product_family_code: str = ""


class LisClaim(ClaimModel):
    person_sourcedid: str = ""


class Claims(ClaimModel):
    sub: Id
    iat: float
    exp: float
    nbf: float = 0
    name: str = ""
    given_name: str = ""
    family_name: str = ""
    email: str = ""
    locale: str = ""
    version: Literal["1.3.0"] = Field(alias=f"{LTI}version")
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(alias=f"{LTI}message_type")
    deployment_id: Id = Field(alias=f"{LTI}deployment_id")
    target_link_uri: Url = Field("", alias=f"{LTI}target_link_uri")
    roles: list[str] = Field([], alias=f"{LTI}roles")
    context: LabeledResource = Field(alias=f"{LTI}context")
    link: LabeledResource | None = Field(None, alias=f"{LTI}resource_link")
    custom: dict[str, Any] = Field({}, alias=f"{LTI}custom")
    registry: LisClaim = Field(LisClaim(), alias=f"{LTI}lis")
    presentation: LaunchPresentation = Field(LaunchPresentation(), alias=f"{LTI}launch_presentation")
    product: ToolPlatform = Field(ToolPlatform(), alias=f"{LTI}tool_platform")
    placement: str = Field("", alias="https://www.instructure.com/placement")  # where in Canvas the launch began
    picking: DeepLinkingSettings | None = Field(None, alias=f"{DEEP_LINKING}deep_linking_settings")
    grades: GradeService = Field(GradeService(), alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")
    roster: RosterService = Field(RosterService(), alias=f"{NAMES_AND_ROLES}namesroleservice")

    @property
    def is_deep_linking(self) -> bool:
        return self.message_type == "LtiDeepLinkingRequest"

    @property
    def user(self) -> User:
        name = self.name or f"{self.given_name} {self.family_name}"
        return User(self.sub, self.roles, name, self.email, self.registry.person_sourcedid)

    def get_custom_parameter(self, name: str) -> str:
        """Return the custom parameter `name`, or "" if it is missing or an unexpanded `$` variable."""
        value = self.custom.get(name)
        return value.strip() if isinstance(value, str) and not value.startswith("$") else ""

    @property
    def reference(self) -> str:
        """The assignment reference. The URL repeats it, because Canvas can lose custom parameters."""
        query = parse_qs(self.target_link_uri.partition("?")[2])
        return self.get_custom_parameter(REFERENCE_PARAMETER) or query.get(REFERENCE_PARAMETER, [""])[0]

    @property
    def due(self) -> datetime | None:
        """The launching user's own due time, if the LMS sent one."""
        for name in ("canvas_due_at", "due_at"):
            with suppress(ValueError):
                if 2000 < (due := _DATETIME_ADAPTER.validate_python(self.get_custom_parameter(name))).year < 3000:
                    return due
        return None
