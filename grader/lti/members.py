"""Mapping an LMS's users to the people of a course. A user has one person for each role that they have had."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.common import clock
from grader.common.errors import ConflictError
from grader.common.validators import sanitize_line
from grader.lti.users import User
from grader.progress.grade_sync import republish_grades
from grader.site import Site
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import ExamSession, Extension, IssuedProblem, Override, Person, Role
from grader.storage.models.lti import Context, Member

PLACEHOLDER_PREFIX, TEST_PREFIX = "lms-", "test-"  # of generated ids
HAS_WORK = sa.or_(
    *(sa.exists().where(table.person_id == Person.id) for table in (IssuedProblem, Override, ExamSession, Extension))
)


def lock_context(session: Session, context_id: int) -> Context:
    """Serialize changes to the members of a context, and return its current state."""
    acquire_advisory_lock(session, f"lti context {context_id}")
    if context := session.get(Context, context_id, populate_existing=True):
        return context
    raise ConflictError(Text("This course's connection to the LMS has just changed. Try again."))


def drop_member(member: Member) -> None:
    """Withdraw a member who no longer has their role in the LMS. A staff link stays invalid even if they return."""
    member.dropped, member.person.withdrawn_at = True, clock.now()
    if member.role != "student":
        member.person.link_number += 1
        member.is_approved = False


def generate_placeholder_id(site: Site, person: Person, subject: str, used_ids: Collection[str]) -> str:
    """Return an id outside `used_ids` for a person who has no usable student id."""
    code = ""
    while not code or code in used_ids:
        digest = site.compute_hmac("lti member", person.course_id, subject, code)
        code = (TEST_PREFIX if person.is_test else PLACEHOLDER_PREFIX) + digest[:8]
    return code


class MemberDirectory:
    """The members that `subjects` have in one context, locked until the transaction of `session` ends."""

    def __init__(self, site: Site, session: Session, context_id: int, subjects: Iterable[str]) -> None:
        self.site, self.session, self.context = site, session, lock_context(session, context_id)
        self.members: dict[str, dict[Role, Member]] = defaultdict(dict)
        query = sa.select(Member).where(Member.context_id == context_id, Member.subject.in_(subjects))
        for member in session.scalars(query):
            self.members[member.subject][member.role] = member

    def resolve_role(self, user: User) -> Role | None:
        """Return the role that `user` acts in. A learner has a staff role only after an instructor's approval."""
        member = self.members[user.subject].get(user.staff_role) if user.staff_role else None
        return user.staff_role if member and member.is_approved else user.role

    def list_active_staff(self, subject: str) -> list[Member]:
        """Return the staff roles of `subject` that the LMS has not ended."""
        return [member for role, member in self.members[subject].items() if role != "student" and not member.dropped]

    def provision_member(self, user: User, role: Role, *, is_id_unique: bool = True) -> Member:
        """Return the member for `user` in `role`, created or reinstated if necessary, with current details."""
        # Moodle sends a teacher who has switched role like any student. A student who joins the staff stays one.
        is_role_switch = not user.staff_role and bool(self.list_active_staff(user.subject))
        is_test = role == "student" and (user.is_test or is_role_switch)
        student_id = user.student_id if role == "student" and is_id_unique and not is_test else ""
        if not (member := self.members[user.subject].get(role)):
            person = self._match_student(user, student_id) or self._create_person(user, role, student_id, is_test)
            member = Member(person=person, context_id=self.context.id, subject=user.subject, role=role)
            self.session.add(member)
            self.members[user.subject][role] = member
        elif (member.person.is_test and not is_test) or self._is_late_id(member.person, user, student_id):
            self._replace_placeholder_id(member.person, user, student_id)
        person = member.person
        person.name = sanitize_line(user.name) or person.name
        person.email = sanitize_line(user.email) or person.email
        if role == "student":
            member.asserted_id, member.requested_role = user.student_id, user.staff_role or ""
        if member.dropped:
            member.dropped, person.withdrawn_at = False, None
        return member

    def provision_launch(self, user: User, role: Role) -> Member:
        """Return the member for a launch, and drop the staff roles that the launch contradicts."""
        for member in self.list_active_staff(user.subject):
            # Learner alone may be a role switch, unless the roster says Learner too.
            if member.role != role and (user.staff_role or member.roster_role == "student"):
                drop_member(member)
        if not user.is_learner:
            self._delete_unused_student(user.subject)
        member = self.provision_member(user, role)
        member.launched_at, member.is_administrator = clock.now(), user.is_administrator
        self.session.flush()
        return member

    def _delete_unused_student(self, subject: str) -> None:
        """Delete the student that a sync created for staff: Moodle's roster lists a non-editing teacher as Learner."""
        if (student := self.members[subject].get("student")) and not student.launched_at:
            self.session.execute(sa.delete(Person).where(Person.id == student.person_id, ~HAS_WORK))

    @cached_property
    def _used_ids(self) -> set[str]:
        """The case-folded ids (`Person.code`) of all people in the course."""
        codes = self.session.scalars(sa.select(Person.code).filter_by(course_id=self.context.course_id))
        return {code.casefold() for code in codes}

    @cached_property
    def _subjects_by_asserted_id(self) -> dict[str, set[str]]:
        """The subjects of the members who are not dropped, by the case-folded student id that the LMS asserts."""
        subjects = defaultdict(set)
        query = sa.select(Member.asserted_id, Member.subject).filter_by(context_id=self.context.id, dropped=False)
        for asserted_id, subject in self.session.execute(query):
            subjects[asserted_id.casefold()].add(subject)
        return subjects

    @cached_property
    def _unlinked_student_ids(self) -> dict[str, int]:
        """The primary keys of the students who have no LMS account, by case-folded student id."""
        query = sa.select(Person.code, Person.id).filter_by(course_id=self.context.course_id, role="student")
        rows = self.session.execute(query.outerjoin(Member).where(Member.person_id.is_(None), ~Person.is_test))
        return {code.casefold(): person_id for code, person_id in rows if not code.startswith(PLACEHOLDER_PREFIX)}

    def _is_uncontested(self, user: User, student_id: str) -> bool:
        """Return whether `student_id` is non-empty, and the LMS asserts it for no member other than `user`."""
        return bool(student_id) and self._subjects_by_asserted_id[student_id.casefold()] <= {user.subject}

    def _is_available(self, user: User, student_id: str) -> bool:
        """Return whether `student_id` is uncontested, and no person in the course has it."""
        return self._is_uncontested(user, student_id) and student_id.casefold() not in self._used_ids

    def _match_student(self, user: User, student_id: str) -> Person | None:
        """Return the student with `student_id` and no LMS account. Only a new user may match: ids can be edited."""
        person_id = self._is_uncontested(user, student_id) and self._unlinked_student_ids.pop(student_id.casefold(), 0)
        return self.session.get(Person, person_id) if person_id else None

    def _create_person(self, user: User, role: Role, student_id: str, is_test: bool) -> Person:
        person = Person(course_id=self.context.course_id, role=role, is_test=is_test)
        person.code = person.name = self._reserve_id(person, user, student_id)
        return person

    def _reserve_id(self, person: Person, user: User, student_id: str) -> str:
        """Add `student_id` to the used ids and return it, or a placeholder id instead if it is unavailable."""
        if not self._is_available(user, student_id):
            student_id = generate_placeholder_id(self.site, person, user.subject, self._used_ids)
        self._used_ids.add(student_id.casefold())
        return student_id

    def _is_late_id(self, person: Person, user: User, student_id: str) -> bool:
        """Return whether `person` has a placeholder id that `student_id` can replace. A real id is never replaced."""
        return person.code.startswith(PLACEHOLDER_PREFIX) and self._is_available(user, student_id)

    def _replace_placeholder_id(self, student: Person, user: User, student_id: str) -> None:
        """Give `student` the id `student_id` or a new placeholder, clear `is_test`, and republish their grades."""
        republish_grades(self.session, student)
        old_code, student.is_test = student.code, False
        student.first_code, student.code = student.first_code or old_code, self._reserve_id(student, user, student_id)
        if student.name == old_code:
            student.name = student.code
