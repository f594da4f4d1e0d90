"""Dividing a kind's built-in questions among practice, homework and exams, by a secret."""

import hmac
from dataclasses import dataclass, field
from typing import Literal

type GradedMode = Literal["homework", "exam"]
type Mode = Literal["practice"] | GradedMode
MODES: tuple[Mode, ...] = ("practice", "homework", "exam")


@dataclass(frozen=True)
class Partition:
    """The part of a question bank that `secret` assigns to `mode`."""

    mode: Mode
    secret: str = field(repr=False)

    def compute_index(self, content_id: str, option_count: int) -> int:
        """Return an index below `option_count` that depends only on `secret` and `content_id`."""
        return int.from_bytes(hmac.digest(self.secret.encode(), content_id.encode(), "sha256")) % option_count

    def contains_content(self, content_id: str) -> bool:
        """Return whether `secret` assigns `content_id` to `mode`. Each id belongs to exactly one mode."""
        return MODES[self.compute_index(content_id, len(MODES))] == self.mode
