"""Consequences of a staff change. It is made in a transaction, which commits only if they are confirmed."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from exercises.text import Label, Text
from grader.common.errors import ConflictError

# True accepts any consequences and False accepts none. A string accepts exactly those that have this digest.
type Confirmation = bool | str


class Consequence(NamedTuple):
    """An effect of a change that staff must confirm."""

    code: str
    message: Text
    details: Sequence[Label] = ()

    def as_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": str(self.message), "details": list(map(str, self.details))}


class ConfirmationRequiredError(ConflictError):
    def __init__(self, consequences: Sequence[Consequence], *, is_outdated: bool) -> None:
        super().__init__(Text("Nothing was changed, because this has consequences that you have not accepted."))
        self.consequences = consequences
        self.digest = compute_confirmation(consequences)
        self.is_outdated = is_outdated  # other consequences were accepted


def compute_digest(json_value: Any) -> str:
    """Return 32 hexadecimal digits of the SHA-256 hash of `json_value`."""
    return hashlib.sha256(json.dumps(json_value).encode()).hexdigest()[:32]


def compute_confirmation(consequences: Sequence[Consequence]) -> str:
    """Return the confirmation that accepts exactly `consequences`."""
    return compute_digest([consequence.as_json() for consequence in consequences])


def require_confirmation(consequences: Sequence[Consequence], confirmation: Confirmation) -> None:
    """Raise ConfirmationRequiredError, which rolls the caller's transaction back, unless `confirmation` accepts."""
    if consequences and confirmation not in (True, compute_confirmation(consequences)):
        raise ConfirmationRequiredError(consequences, is_outdated=bool(confirmation))
