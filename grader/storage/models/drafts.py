"""The table of drafts. A change here needs a migration: see docs/development.md."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.column_types import JsonText
from grader.storage.models.core import Base


class Draft(Base):
    """The current contents of a sheet, submitted or not."""

    __tablename__ = "drafts"

    issued_id: Mapped[int] = mapped_column(sa.ForeignKey("issued_problems.id", ondelete="CASCADE"), primary_key=True)
    typed: Mapped[dict[str, Any]] = mapped_column(JsonText)  # the text that counts in each cell
    cells: Mapped[dict[str, Any]] = mapped_column(JsonText, server_default="{}")  # see submissions/cell_merge.py
    version: Mapped[int]
    saved_at: Mapped[datetime]
    check_at: Mapped[datetime | None] = mapped_column(index=True)  # when to check its deadline
    # Edits that arrived while the sheet was closed. They are merged into `cells` if it opens again.
    late_cells: Mapped[dict[str, Any]] = mapped_column(JsonText, server_default="{}")
    late_at: Mapped[datetime | None]
    failed_at: Mapped[datetime | None]  # when marking it at its deadline last raised an error
