"""The tables of courses, assignments and marks. A change here needs a migration: see docs/development.md."""

from datetime import datetime
from typing import Any, ClassVar, Literal

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from grader.common import clock
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.storage.column_types import JsonText, StoredRules, UtcTime

Role = Literal["student", "assistant", "instructor"]
# Otherwise SQLite reuses a deleted row's id, which a sign-in link or a running regrade may still hold.
AUTOINCREMENT = {"sqlite_autoincrement": True}


def get_current_time() -> datetime:
    """Return `clock.now()`, looked up on each call so that a replaced clock also sets column defaults."""
    return clock.now()


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcTime,
        str: sa.Text,
        Role: sa.Text,
        float: sa.Double,
        # Not jsonb, which would reorder a problem's points.
        dict[str, Any]: sa.JSON(none_as_null=True),
    }


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[str] = mapped_column(primary_key=True)
    title: Mapped[str]
    timezone: Mapped[str]
    language: Mapped[str] = mapped_column(default="en")
    conventions: Mapped[dict[str, Any]] = mapped_column(default=dict)  # settings for every exercise that has them
    created_at: Mapped[datetime] = mapped_column(default=get_current_time)
    archived_at: Mapped[datetime | None]


class Person(Base):
    """A member of one course. The same user has a separate row in each course."""

    __tablename__ = "people"
    __table_args__ = (sa.UniqueConstraint("course_id", "role", "code"), AUTOINCREMENT)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[str] = mapped_column(sa.ForeignKey("courses.id"))
    role: Mapped[Role]
    code: Mapped[str]  # the student id, as the university writes it
    first_code: Mapped[str] = mapped_column(default="")  # their placeholder id, before the LMS sent one
    is_test: Mapped[bool] = mapped_column(default=False)  # staff who look at the course as a student, in an LMS
    name: Mapped[str]
    email: Mapped[str] = mapped_column(default="")
    lms_id: Mapped[str] = mapped_column(default="")  # the LMS's own number for them, where a roster gave it
    section: Mapped[str] = mapped_column(default="")
    language: Mapped[str] = mapped_column(default="")  # their own choice
    lms_language: Mapped[str] = mapped_column(default="")  # the locale of their last launch
    link_number: Mapped[int] = mapped_column(default=1)  # changing it ends the old link and its sessions
    link_revoked: Mapped[bool] = mapped_column(default=False)
    withdrawn_at: Mapped[datetime | None]

    course: Mapped[Course] = relationship(lazy="joined", innerjoin=True)


IS_ACTIVE = Person.withdrawn_at.is_(None) & ~Person.is_test  # in gradebooks, reports and counts


def define_person_column(**options: Any) -> Mapped[int]:
    """Return a foreign key to a person, whose erasure deletes the row."""
    return mapped_column(sa.ForeignKey("people.id", ondelete="CASCADE"), **options)


def define_assignment_column(**options: Any) -> Mapped[int]:
    """Return a foreign key to an assignment, whose deletion deletes the row."""
    return mapped_column(sa.ForeignKey("assignments.id", ondelete="CASCADE"), **options)


class Assignment(Base):
    __tablename__ = "assignments"
    __table_args__ = (sa.UniqueConstraint("course_id", "code"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[str] = mapped_column(sa.ForeignKey("courses.id"))
    code: Mapped[str]
    title: Mapped[str]
    rules: Mapped[AssignmentPolicy] = mapped_column(StoredRules)
    released_at: Mapped[datetime | None]
    is_draft: Mapped[bool] = mapped_column(default=False)  # only staff can see it
    needs_regrade: Mapped[bool] = mapped_column(default=False)  # some marks predate the current `follow_through`
    conventions: Mapped[dict[str, Any]] = mapped_column(default=dict)  # the course's, frozen at publication

    exercises: Mapped[list[Exercise]] = relationship(back_populates="assignment", order_by="Exercise.number")

    @property
    def has_unreleased_results(self) -> bool:
        """Whether this is an exam or work on paper whose results have not been released."""
        return self.rules.mode.requires_release and self.released_at is None


def _get_inserted_number(context: Any) -> int:
    """Return the `number` of the exercise being inserted, as the default of its `seed_number`."""
    return int(context.get_current_parameters()["number"])


class Exercise(Base):
    """A kind with its settings, or else one `problem` for everyone. Work done on paper has no kind."""

    __tablename__ = "exercises"
    __table_args__ = (sa.UniqueConstraint("assignment_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    assignment_id: Mapped[int] = mapped_column(sa.ForeignKey("assignments.id"))
    number: Mapped[int]  # its position, which changes when the set is reordered
    code: Mapped[str | None]  # the `id` in its set file
    seed_number: Mapped[int] = mapped_column(default=_get_inserted_number)  # in problem seeds; it never changes
    marks: Mapped[float]
    kind: Mapped[str | None]
    preset: Mapped[str] = mapped_column(default="standard")
    settings: Mapped[dict[str, Any] | None]
    problem: Mapped[dict[str, Any] | None]
    voided: Mapped[bool] = mapped_column(default=False)

    assignment: Mapped[Assignment] = relationship(back_populates="exercises", lazy="joined", innerjoin=True)


class Extension(Base):
    """One student's later due time, extra time and extra attempts."""

    __tablename__ = "allowances"

    person_id: Mapped[int] = define_person_column(primary_key=True)
    assignment_id: Mapped[int] = mapped_column(sa.ForeignKey("assignments.id"), primary_key=True, index=True)
    due: Mapped[datetime | None]
    lms_due: Mapped[datetime | None]  # their due time, as their LMS last gave it
    extra_minutes: Mapped[float] = mapped_column(default=0)
    extra_attempts: Mapped[int] = mapped_column(default=0)


class ExamSession(Base):
    """One person's start of an exam."""

    __tablename__ = "sittings"

    person_id: Mapped[int] = define_person_column(primary_key=True)
    assignment_id: Mapped[int] = mapped_column(sa.ForeignKey("assignments.id"), primary_key=True, index=True)
    started_at: Mapped[datetime]
    device: Mapped[str]  # a random id of the browser
    second_device_at: Mapped[datetime | None]


class IssuedProblem(Base):
    """One person's problem, stored whole. It never changes."""

    __tablename__ = "issued_problems"
    __table_args__ = (
        sa.UniqueConstraint("person_id", "exercise_id", "variant"),
        sa.UniqueConstraint("exercise_id", "fingerprint"),
        AUTOINCREMENT,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(sa.ForeignKey("exercises.id"))
    person_id: Mapped[int] = define_person_column()
    variant: Mapped[int]
    problem: Mapped[dict[str, Any]] = mapped_column(JsonText)
    seed: Mapped[str | None]  # provenance only; None for a problem that the whole class has
    fingerprint: Mapped[str | None]  # set where no two students may share a problem
    shared: Mapped[bool] = mapped_column(default=False)  # someone else has it too
    issued_at: Mapped[datetime] = mapped_column(default=get_current_time)
    revealed_at: Mapped[datetime | None]  # when its owner was shown the key
    forfeited_at: Mapped[datetime | None]  # when its owner gave up their remaining attempts at the exercise
    # Cell id to the number of the first attempt in which it earns no credit, because a hint gave its value.
    hinted_cells: Mapped[dict[str, Any] | None] = mapped_column(JsonText)

    exercise: Mapped[Exercise] = relationship(lazy="joined", innerjoin=True)
    person: Mapped[Person] = relationship(lazy="joined", innerjoin=True)


class Submission(Base):
    """One attempt's raw answers. The row is never updated."""

    __tablename__ = "submissions"
    # No index is on the exercise alone: SQLite would choose it, and read the whole class's work to find one student's.
    __table_args__ = (
        sa.UniqueConstraint("exercise_id", "person_id", "attempt"),
        sa.UniqueConstraint("exercise_id", "person_id", "key"),
        AUTOINCREMENT,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    issued_id: Mapped[int] = mapped_column(sa.ForeignKey("issued_problems.id", ondelete="CASCADE"), index=True)
    person_id: Mapped[int] = define_person_column(index=True)
    exercise_id: Mapped[int] = mapped_column(sa.ForeignKey("exercises.id"))
    attempt: Mapped[int]
    key: Mapped[str]  # the idempotency key
    typed: Mapped[dict[str, Any]] = mapped_column(JsonText)
    submitted_at: Mapped[datetime]
    automatic: Mapped[bool]  # a draft, submitted at its deadline
    for_credit: Mapped[bool]  # it came before the solution was shown


def _define_submission_column(**options: Any) -> Mapped[int]:
    return mapped_column(sa.ForeignKey("submissions.id", ondelete="CASCADE"), **options)


class Mark(Base):
    """The score and the incorrect cells of a submission."""

    __tablename__ = "marks"

    submission_id: Mapped[int] = _define_submission_column(primary_key=True)
    score: Mapped[float]
    faults: Mapped[dict[str, Any]] = mapped_column(JsonText)  # see Result.as_record
    marked_at: Mapped[datetime] = mapped_column(default=get_current_time)


class Regrade(Base):
    """A mark that was replaced, and by whom."""

    __tablename__ = "regrades"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = _define_submission_column(index=True)
    old_score: Mapped[float]
    old_faults: Mapped[dict[str, Any]]
    reason: Mapped[str]
    made_by: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=get_current_time)


class Override(Base):
    """A score set by staff. The latest applies, and one with no score cancels the previous ones."""

    __tablename__ = "overrides"
    __table_args__ = (sa.Index(None, "exercise_id", "person_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = define_person_column(index=True)
    exercise_id: Mapped[int] = mapped_column(sa.ForeignKey("exercises.id"))
    marks: Mapped[float | None]  # as staff gave them
    score: Mapped[float | None]  # `marks` as a share of the exercise's current marks, at most 1
    reason: Mapped[str]
    made_by: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=get_current_time)
    import_number: Mapped[int | None]  # of the `MarkImport` that gave these marks


class MarkImport(Base):
    """One import of paper marks, with the values that undoing it restores."""

    __tablename__ = "mark_imports"

    assignment_id: Mapped[int] = define_assignment_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    previous_title: Mapped[str]
    previous_out_of: Mapped[float]
    is_undone: Mapped[bool] = mapped_column(default=False)


class GradeCheck(Base):
    """A request to recompute a grade, inserted in the transaction that may have changed it."""

    __tablename__ = "grade_checks"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = define_person_column()
    assignment_id: Mapped[int] = define_assignment_column()
    check_at: Mapped[datetime]


class Grade(Base):
    """A student's marks for an assignment, as reported to other systems."""

    __tablename__ = "grades"

    person_id: Mapped[int] = define_person_column(primary_key=True)
    assignment_id: Mapped[int] = define_assignment_column(primary_key=True, index=True)
    marks: Mapped[float | None]  # None if their marks were removed
    out_of: Mapped[float]
    handed_in_at: Mapped[datetime | None]  # the latest attempt that counts
    changed_at: Mapped[datetime]
    position: Mapped[int] = mapped_column(sa.BigInteger, unique=True)  # rises with each change, in commit order


class Counter(Base):
    """A named number that only increases, even when the rows that it numbered are erased."""

    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int] = mapped_column(sa.BigInteger)


class SecretCheck(Base):
    """A single row with a keyed hash, by which a process verifies the site's secret."""

    __tablename__ = "secret_check"

    keyed_hash: Mapped[str] = mapped_column(primary_key=True)
