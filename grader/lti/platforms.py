"""Adding, updating, listing and removing trusted LMSs."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from exercises.errors import quote_value
from exercises.text import Text
from grader.common.errors import ConflictError, NotFoundError
from grader.common.validators import validate_line
from grader.lti.http_client import parse_origin
from grader.site import Site
from grader.storage.models.core import Assignment
from grader.storage.models.lti import Context, Deployment, Platform
from grader.storage.models.lti_outbox import Pick

MAX_ID_LENGTH = 255  # the limit in the LTI specification


class PlatformSummary(NamedTuple):
    """A platform, with its deployment ids and course ids."""

    platform: Platform
    deployments: list[str]
    courses: list[str]


def add_platform(site: Site, platform: Platform, deployments: Iterable[str]) -> Platform:
    """Validate and store `platform`. Raise ConflictError if its issuer and client id are already registered."""
    platform.issuer = validate_line(platform.issuer, "issuer", MAX_ID_LENGTH)
    platform.client_id = validate_line(platform.client_id, "client id", MAX_ID_LENGTH)
    _validate_urls(platform)
    platform.addresses = parse_origins(platform.addresses or ())
    platform.framed_by = parse_origins(platform.framed_by or ())
    deployment_ids = _validate_deployment_ids(deployments)
    try:
        with site.database.open_write_session() as session:
            session.add(platform)
            session.flush()
            session.add_all(Deployment(platform_id=platform.id, deployment_id=value) for value in deployment_ids)
    except sa.exc.IntegrityError:
        message = Text(
            "{issuer} is registered already with the client id {id}. To add a deployment, use `grader lms change`.",
            issuer=platform.issuer,
            id=quote_value(platform.client_id),
        )
        raise ConflictError(message) from None
    return platform


def update_platform(
    site: Site,
    platform_id: int,
    deployments: Iterable[str],
    addresses: Iterable[str],
    framed_by: Iterable[str],
    *,
    remove: bool = False,
    **settings: str | None,
) -> None:
    """Add the deployments and origins, or with `remove` delete them, and replace each of `settings` that is not None.

    `settings` are `name`, `auth_url`, `token_url`, `jwks_url` and `token_audience`.
    """
    with site.database.open_write_session() as session:
        if (platform := session.get(Platform, platform_id)) is None:
            raise _create_not_found_error(platform_id)
        if settings.get("jwks_url"):  # keys from the previous URL are no longer trusted
            platform.keys, platform.keys_missed_at = {}, None
        for field, value in settings.items():
            if value is not None:
                setattr(platform, field, value)
        _validate_urls(platform)
        platform.addresses = _update_values(platform.addresses, parse_origins(addresses), remove)
        platform.framed_by = _update_values(platform.framed_by, parse_origins(framed_by), remove)
        stored_ids = session.scalars(sa.select(Deployment.deployment_id).filter_by(platform_id=platform_id)).all()
        deployment_ids = _update_values(stored_ids, _validate_deployment_ids(deployments), remove)
        session.execute(sa.delete(Deployment).filter_by(platform_id=platform_id))
        session.add_all(Deployment(platform_id=platform_id, deployment_id=value) for value in deployment_ids)


def _update_values(stored: Iterable[str], values: Iterable[str], remove: bool) -> list[str]:
    """Return `stored` with `values` added, or with `values` deleted if `remove` is set, sorted."""
    if remove and (missing := set(values).difference(stored)):
        raise NotFoundError(Text("cannot remove {value}: the LMS does not have it", value=quote_value(min(missing))))
    return sorted(set(stored).difference(values) if remove else {*stored, *values})


def _validate_urls(platform: Platform) -> None:
    parse_origins([platform.auth_url, platform.token_url, platform.jwks_url])


def list_platforms(site: Site, platform_id: int | None = None) -> list[Platform]:
    """Return every platform, or only the one with `platform_id`."""
    platforms = [entry.platform for entry in list_platform_summaries(site) if platform_id in (None, entry.platform.id)]
    if platform_id and not platforms:
        raise _create_not_found_error(platform_id)
    return platforms


def remove_platform(site: Site, platform_id: int) -> None:
    """Delete a platform with its contexts, members and links. Its courses and their work remain."""
    with site.database.open_write_session() as session:
        course_ids = sa.select(Context.course_id).filter_by(platform_id=platform_id)
        assignment_ids = sa.select(Assignment.id).where(Assignment.course_id.in_(course_ids))
        session.execute(sa.delete(Pick).where(Pick.assignment_id.in_(assignment_ids)))  # no foreign key cascades
        if session.scalar(sa.delete(Platform).filter_by(id=platform_id).returning(Platform.id)) is None:
            raise _create_not_found_error(platform_id)


def list_platform_summaries(site: Site) -> list[PlatformSummary]:
    """Return a summary of every platform, in order of id."""
    with site.database.open_read_session() as session:
        platforms = session.scalars(sa.select(Platform).order_by(Platform.id))
        summaries = {platform.id: PlatformSummary(platform, [], []) for platform in platforms}
        for deployment in session.scalars(sa.select(Deployment).where(Deployment.platform_id.in_(summaries))):
            summaries[deployment.platform_id].deployments.append(deployment.deployment_id)
        for context in session.scalars(sa.select(Context).where(Context.platform_id.in_(summaries))):
            summaries[context.platform_id].courses.append(context.course_id)
    return list(summaries.values())


def parse_origins(urls: Iterable[str]) -> list[str]:
    """Return the distinct origins of `urls`, sorted. Raise ForbiddenUrlError for a URL that is not allowed."""
    return sorted(set(map(parse_origin, urls)))


def _validate_deployment_ids(deployments: Iterable[str]) -> set[str]:
    return {validate_line(deployment_id, "deployment id", MAX_ID_LENGTH) for deployment_id in deployments}


def _create_not_found_error(platform_id: int) -> NotFoundError:
    return NotFoundError(Text("there is no LMS number {number}; `grader lms list` shows them", number=platform_id))
