"""Personal sign-in links. They are derived rather than stored, so they can be printed again."""

import hmac
import re
from datetime import datetime

from exercises.text import Text
from grader.common import clock
from grader.common.errors import NotSignedInError
from grader.site import Site
from grader.storage.models.core import Person


def compute_link_token(site: Site, person: Person) -> str:
    """Return the token in the sign-in link of `person`."""
    stable_id = person.first_code or person.code  # an id that the LMS sends later must not end their session
    return f"{person.id}-{site.compute_cached_hash('link', person.id, person.course_id, stable_id, person.link_number)}"


def build_link_url(site: Site, person: Person, base_url: str) -> str:
    """Return the permanent sign-in URL of `person`."""
    return f"{base_url}/go/{compute_link_token(site, person)}"


def can_sign_in(person: Person) -> bool:
    """Return whether `person` is enrolled and their link is not revoked."""
    return not person.link_revoked and person.withdrawn_at is None


def authenticate_link_token(site: Site, token: str) -> Person:
    """Return the person whom `token` identifies, or raise NotSignedInError if it is invalid or revoked.

    Tokens are reusable, because mail scanners request a link before its recipient does.
    """
    match = re.fullmatch(r"([0-9]{1,9})-[a-z2-7]+", token)
    person = _find_active_person(site, match[1]) if match else None
    if person and hmac.compare_digest(token, compute_link_token(site, person)):
        return person
    message = Text("This link does not work. Check that you have all of it, or ask your instructor for a new one.")
    raise NotSignedInError(message)


def build_temporary_url(site: Site, person: Person, base_url: str, expires_at: datetime) -> str:
    """Return a sign-in URL that is valid until `expires_at`, or until the permanent link changes.

    The permanent link cannot be derived from it.
    """
    return f"{base_url}/enter/{_compute_temporary_token(site, person, int(expires_at.timestamp()))}"


def authenticate_temporary_token(site: Site, token: str) -> Person:
    """Return the person whom a temporary `token` identifies, or raise NotSignedInError."""
    match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,12})-[a-z2-7]+", token)
    if match and (person := _find_active_person(site, match[1])):
        expires_at = int(match[2])
        expected_token = _compute_temporary_token(site, person, expires_at)
        if clock.now().timestamp() < expires_at and hmac.compare_digest(token, expected_token):
            return person
    raise NotSignedInError(Text("This link has expired or does not work. Go back to where you got it for a new one."))


def _compute_temporary_token(site: Site, person: Person, expires_at: int) -> str:
    return f"{person.id}-{expires_at}-{site.compute_hmac('short link', compute_link_token(site, person), expires_at)}"


def _find_active_person(site: Site, person_id: str) -> Person | None:
    """Return the person with the primary key `person_id` if they can sign in, or else None."""
    with site.database.open_read_session() as session:
        person = session.get(Person, int(person_id))
    return person if person and can_sign_in(person) else None
