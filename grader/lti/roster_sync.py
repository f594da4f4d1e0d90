"""Names and Roles: making a course's people those of its LMS. New staff come only by a launch. No work is deleted."""

import logging
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import batched
from threading import Thread
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel, Field, TypeAdapter

from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ConflictError
from grader.lti.errors import ErrorCode, LmsError, get_error_message
from grader.lti.members import MemberDirectory, drop_member, lock_context
from grader.lti.outbox_report import get_context
from grader.lti.service_client import ServiceClient
from grader.lti.users import User
from grader.site import Site
from grader.storage.models.core import IS_ACTIVE, Course, Person
from grader.storage.models.lti import Context, Member
from grader.storage.models.lti_outbox import RosterSync

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
SYNC_TIMEOUT = timedelta(minutes=5)
SYNC_INTERVAL = timedelta(days=1)
RETRY_INTERVAL = timedelta(hours=1)  # after a failure
NEW_STAFF_INTERVAL = timedelta(minutes=10)  # before a sync that records the roster role of new staff
SESSION_LIFETIME = timedelta(days=1)  # of a launch
MAX_UNCHECKED_WITHDRAWALS = 10  # an automatic sync withdraws more only if they are at most half of the class
BATCH_SIZE = 100  # for each transaction, so that students are not kept waiting for the write lock

HEADINGS = {
    "added": Text("Added"),
    "updated": Text("New name or e-mail address"),
    "reinstated": Text("Back in the course"),
    "withdrawn": Text("Withdrawn, with their work kept"),
    "staff_removed": Text("Signed out, because they no longer have this staff role in the LMS"),
    "kept": Text("Kept, although the LMS lists no student at all"),
    "postponed": Text("Missing from the LMS, and kept because they are most of the class. Sync to withdraw them"),
}


class _RosterMember(BaseModel, coerce_numbers_to_str=True):
    user_id: str = Field(pattern=r"^[^\x00-\x1f]{1,255}$")
    roles: list[str] = []
    status: str | None = None
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | None = None

    def as_user(self) -> User:
        name = self.name or " ".join(filter(None, (self.given_name, self.family_name)))
        return User(self.user_id, self.roles, name, self.email or "", self.lis_person_sourcedid or "")


class _RosterPage(BaseModel):
    members: list[_RosterMember]


_PAGE_ADAPTER = TypeAdapter(_RosterPage)


class SyncResult(NamedTuple):
    """The state of a course's latest sync, with the affected people under each heading."""

    started_at: datetime
    is_running: bool
    failure: Text | None
    detail: str
    changes: list[tuple[Text, list[Person]]]


def start_sync(site: Site, staff: Staff) -> Thread:
    """Start a sync in a new thread, so that a slow LMS blocks no request thread."""
    staff.require_write_access()
    context = get_context(site, staff.course)
    if not context.memberships_url:
        message = Text("The LMS does not share this course's roster. Its administrator can allow Names and Roles.")
        raise ConflictError(message)
    if not _claim_sync(site, context):
        raise ConflictError(Text("The roster is being fetched already."))
    thread = Thread(target=_RosterUpdate(site, context, is_automatic=False).run_sync, name="sync_roster", daemon=True)
    thread.start()
    return thread


def sync_due_rosters(site: Site) -> None:
    """Sync, one after another, the rosters that are due. It is safe in several processes at once."""
    with site.database.open_read_session() as session:
        contexts = session.scalars(_select_due_contexts()).all()
    for context in contexts:
        if _claim_sync(site, context, only_if_due=True):
            _RosterUpdate(site, context, is_automatic=True).run_sync()


def find_last_sync(site: Site, staff: Staff) -> SyncResult | None:
    """Return the result of the course's latest sync, or None if there has been none."""
    with site.database.open_read_session() as session:
        sync = session.scalar(sa.select(RosterSync).join(Context).filter_by(course_id=staff.course.id))
        if not sync:
            return None
        people = session.scalars(sa.select(Person).filter_by(course_id=staff.course.id).order_by(Person.code)).all()
    change_by_person_id = {person_id: change for change, ids in sync.changes.items() for person_id in ids}
    groups = {change: [p for p in people if change_by_person_id.get(p.id) == change] for change in HEADINGS}
    changes = [(HEADINGS[change], group) for change, group in groups.items() if group]
    error_code = sync.cause if sync.finished_at or _is_running(sync) else ErrorCode.UNFINISHED.name
    failure = get_error_message(error_code) if error_code else None
    return SyncResult(sync.started_at, _is_running(sync), failure, sync.detail, changes)


def _is_running(sync: RosterSync) -> bool:
    return not sync.finished_at and clock.now() < sync.started_at + SYNC_TIMEOUT


def _select_due_contexts() -> sa.Select[Context]:
    now, started_at = clock.now(), RosterSync.started_at
    has_failed = (RosterSync.cause != "") | RosterSync.finished_at.is_(None)
    has_new_staff = sa.exists().where(
        (Member.context_id == Context.id) & (Member.role != "student"),
        (Member.roster_role == "") & (Member.launched_at > started_at),
    )
    is_due = sa.or_(
        started_at.is_(None) | (started_at <= now - SYNC_INTERVAL),
        (started_at <= now - RETRY_INTERVAL) & has_failed,
        (started_at <= now - NEW_STAFF_INTERVAL) & has_new_staff,
    )
    query = sa.select(Context).join(Course).outerjoin_from(Context, RosterSync)
    return query.where(Context.memberships_url != "", Course.archived_at.is_(None), is_due)


def _claim_sync(site: Site, context: Context, *, only_if_due: bool = False) -> bool:
    """Record the start of a sync and return True, or return False if one is running or `only_if_due` rules it out."""
    with site.database.open_write_session() as session:
        lock_context(session, context.id)
        if (previous_sync := session.get(RosterSync, context.id)) and _is_running(previous_sync):
            return False
        if only_if_due and not session.scalar(_select_due_contexts().where(Context.id == context.id)):
            return False
        session.execute(sa.delete(RosterSync).filter_by(context_id=context.id))
        session.add(RosterSync(context_id=context.id, started_at=clock.now()))
    return True


def _fetch_users(site: Site, context: Context) -> dict[str, User]:
    """Return all active users by subject, or raise LmsError. No role filter is sent: Moodle's paging drops it."""
    users: dict[str, User] = {}
    deadline = clock.now() + SYNC_TIMEOUT
    service = ServiceClient(site, context.platform, SCOPE)
    for page in service.fetch_pages(context.memberships_url, MEDIA_TYPE, _PAGE_ADAPTER):
        if clock.now() > deadline:
            raise LmsError(ErrorCode.UNFINISHED)
        active = (member.as_user() for member in page.members if member.status in (None, "Active"))
        users |= {user.subject: user for user in active if not user.is_test}
    return users


class _RosterUpdate:
    """One sync of one context."""

    def __init__(self, site: Site, context: Context, *, is_automatic: bool) -> None:
        self.site, self.context, self.is_automatic = site, context, is_automatic
        self.started_at = clock.now()
        self.changes: dict[str, list[int]] = defaultdict(list)  # person ids, by key of HEADINGS
        self.old_members: dict[int, Member] = {}  # by person id, as they were before the fetch
        self.users: dict[str, User] = {}

    def run_sync(self) -> None:
        """Fetch and apply the roster, and store the changes or the failure."""
        error_code = detail = ""
        try:
            with self.site.database.open_read_session() as session:
                members = session.scalars(sa.select(Member).filter_by(context_id=self.context.id))
                self.old_members = {member.person_id: member for member in members}
            self.users = _fetch_users(self.site, self.context)
            if self.users:  # an LMS may list nobody once a term is over
                self._update_staff()
            self._update_students()
            self._withdraw_students()
        except LmsError as error:
            error_code, detail = error.error_code.name, error.detail
        except Exception:
            logging.getLogger(__name__).exception("The roster of %s could not be synced", self.context.course_id)
            error_code = ErrorCode.UNFINISHED.name
        result = {"finished_at": clock.now(), "cause": error_code, "detail": detail, "changes": self.changes}
        with self.site.database.open_write_session() as session:
            session.execute(sa.update(RosterSync).filter_by(context_id=self.context.id).values(result))

    def _is_newer_than_roster(self, member: Member) -> bool:
        """Return whether `member` launched or was created during the fetch, so the roster may predate their role."""
        has_launched = bool(member.launched_at and member.launched_at > self.started_at)
        return has_launched or member.person_id not in self.old_members

    def _update_staff(self) -> None:
        """Apply the roster's roles and details to the users who already have a staff role in the context."""
        subjects = {member.subject for member in self.old_members.values() if member.role != "student"}
        with self.site.database.open_write_session() as session:
            directory = MemberDirectory(self.site, session, self.context.id, subjects)
            for subject in subjects:
                user, members = self.users.get(subject), directory.members[subject]
                if not members or any(map(self._is_newer_than_roster, members.values())):
                    continue
                role = directory.resolve_role(user) if user else None
                for member in directory.list_active_staff(subject):
                    if member.role != role:
                        self._end_staff_access(member, user)
                if user and role and role != "student":
                    member = directory.provision_member(user, role)
                    session.flush()
                    self._record_change(member)
                has_left = not user and not directory.list_active_staff(subject)
                for member in members.values():
                    member.roster_role = role or ""
                    if has_left and member.person.is_test and not member.person.withdrawn_at:
                        drop_member(member)

    def _end_staff_access(self, member: Member, user: User | None) -> None:
        """Drop `member`, whom the roster does not list in their staff role, unless it would not list them anyway.

        Staff whom Moodle lists as Learner are not dropped, but their link is invalidated unless they launched recently.
        """
        has_session = member.launched_at and member.launched_at > clock.now() - SESSION_LIFETIME
        # Moodle lists a non-editing teacher as Learner, and does not list its administrators and managers.
        is_moodle = "/mod/lti/services.php" in self.context.memberships_url
        if is_moodle and user and not user.staff_role and member.roster_role in ("", "student"):
            if not has_session:
                member.person.link_number += 1  # only a launch shows that they are still staff
        elif user or member.roster_role or not (has_session and (self.is_automatic or member.is_administrator)):
            drop_member(member)
            self.changes["staff_removed"].append(member.person_id)

    def _update_students(self) -> None:
        """Create, update or reinstate a student for each learner in the roster, except those who are only staff."""
        id_counts = Counter(user.student_id.casefold() for user in self.users.values())
        for batch in batched((user for user in self.users.values() if user.is_learner), BATCH_SIZE, strict=False):
            with self.site.database.throttle_writes(), self.site.database.open_write_session() as session:
                directory = MemberDirectory(self.site, session, self.context.id, [user.subject for user in batch])
                members = [
                    directory.provision_member(user, "student", is_id_unique=id_counts[user.student_id.casefold()] == 1)
                    for user in batch
                    if "student" in directory.members[user.subject] or not directory.list_active_staff(user.subject)
                ]
            for member in members:
                self._record_change(member)

    def _withdraw_students(self) -> None:
        """Withdraw students whom the roster omits, unless it has no learners or an automatic sync would drop most."""
        learners = {subject for subject, user in self.users.items() if user.is_learner}
        with self.site.database.open_write_session() as session:
            lock_context(session, self.context.id)
            query = sa.select(Member).filter_by(context_id=self.context.id, role="student", dropped=False)
            students = session.scalars(query.join(Person).where(IS_ACTIVE)).all()
            missing = [m for m in students if m.subject not in learners and not self._is_newer_than_roster(m)]
            is_majority = len(missing) > max(MAX_UNCHECKED_WITHDRAWALS, len(students) / 2)
            change = "kept" if not learners else "postponed" if self.is_automatic and is_majority else "withdrawn"
            if change == "withdrawn":
                for member in missing:
                    drop_member(member)
        self.changes[change] = [member.person_id for member in missing]

    def _record_change(self, member: Member) -> None:
        """List `member` in `changes` as added, reinstated or updated, if they differ from `old_members`."""
        old_member, person = self.old_members.get(member.person_id), member.person
        if not old_member:
            self.changes["added"].append(person.id)
        elif old_member.person.withdrawn_at and not person.withdrawn_at:
            self.changes["reinstated"].append(person.id)
        elif (old_member.person.name, old_member.person.email) != (person.name, person.email):
            self.changes["updated"].append(person.id)
