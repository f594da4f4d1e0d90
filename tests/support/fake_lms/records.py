"""What a platform stores. Tests read and change these directly, as a teacher or an administrator would."""

from dataclasses import dataclass, field

from tests.support.fake_lms.names import SCOPES

record = dataclass(eq=False, kw_only=True)


@record
class Tool:
    client_id: str
    deployments: list[str]
    login_url: str
    launch_url: str
    redirect_uris: list[str]
    jwks_url: str
    scopes: list[str] = field(default_factory=lambda: list(SCOPES))
    custom: dict = field(default_factory=dict)
    shares_names: bool = True
    shares_emails: bool = True
    registration: dict | None = None  # as the tool posted it


@record
class User:
    sub: str
    name: str
    email: str
    student_id: str = ""
    locale: str = "en"
    timezone: str = "99"  # Moodle's default, which means the server's time zone


@record
class Course:
    number: int
    id: str
    title: str
    label: str
    tool: Tool
    deployment: str
    roles: dict[User, str] = field(default_factory=dict)
    extra_roles: dict[User, list[str]] = field(default_factory=dict)  # role URIs, in launches and the roster
    statuses: dict[User, str | None] = field(default_factory=dict)  # in the roster, where not "Active"
    links: list[Link] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    concluded: bool = False

    def find_member(self, sub):
        return next((user for user in self.roles if user.sub == sub), None)


@record
class Link:
    """An activity in Moodle, or an assignment in Canvas."""

    id: str
    course: Course
    title: str
    url: str
    custom: dict
    due: dict[User | None, str] = field(default_factory=dict)  # Canvas only; under None, everyone's
    item: dict | None = None  # the content item that made it

    @property
    def columns(self):
        return [column for column in self.course.columns if column.link is self]

    @property
    def column(self):
        (only,) = self.columns
        return only

    def get_score(self, user):
        """Return the score that the gradebook shows for `user`."""
        return self.column.get_grade(user).score


@record
class Grade:
    score: float | None = None
    changed: float = 0  # what the next score's timestamp is compared with
    comments: list[str] = field(default_factory=list)
    attempts: int = 0
    submitted_at: float | None = None
    locked: bool = False  # Moodle only
    overridden: bool = False  # Moodle only
    history: list[float | None] = field(default_factory=list)


@record
class Column:
    number: int
    label: str
    maximum: float
    link: Link | None
    resource_id: str | None = None
    tag: str | None = None
    made_by_tool: bool = False
    text_only: bool = False  # Moodle only: the grade type None, which takes a score and shows none
    published: bool = True  # Canvas only
    allowed_attempts: int | None = None  # Canvas only
    grades: dict[User, Grade] = field(default_factory=dict)

    def get_grade(self, user):
        return self.grades.setdefault(user, Grade())
