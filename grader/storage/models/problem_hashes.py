"""The index of issued problems by content. A change here needs a migration: see docs/development.md."""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.models.core import Base


class ProblemHash(Base):
    __tablename__ = "problem_hashes"

    issued_id: Mapped[int] = mapped_column(sa.ForeignKey("issued_problems.id", ondelete="CASCADE"), primary_key=True)
    problem_hash: Mapped[str] = mapped_column(index=True)  # see equivalence.compute_problem_hash
