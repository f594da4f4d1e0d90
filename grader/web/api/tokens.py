"""Routes that list and revoke tokens. None creates one, since a stolen token could then outlive its revocation."""

from datetime import datetime

from pydantic import Field

from exercises.validation import Model
from grader.auth import api_tokens
from grader.web.api.paging import Paging, build_page, create_page_model
from grader.web.api.request_context import RequestContext
from grader.web.api.routing import Routes
from grader.web.api.schemas import Json

routes = Routes()


class Token(Model):
    id: int
    name: str
    course: str | None = Field(description="Null for a token that reaches every course.")
    grading_only: bool
    created_at: datetime
    revoked_at: datetime | None


@routes.add_route("GET", "/tokens", create_page_model(Token))
def list_tokens(call: RequestContext, query: Paging) -> Json:
    """List the tokens

    A token for one course sees only the tokens for that course.
    """
    tokens = api_tokens.list_api_tokens(call.site, call.token.course_id)
    return build_page(tokens, query, lambda token: token.id, api_tokens.serialize_token)


@routes.add_route("DELETE", "/tokens/{token_id}", Token)
def revoke_token(call: RequestContext) -> Json:
    """Revoke a token

    It stops working at once. A token for one course can revoke only the tokens for that course.
    """
    token = api_tokens.revoke_token(call.site, call.path_parameters["token_id"], call.token.course_id)
    return api_tokens.serialize_token(token)
