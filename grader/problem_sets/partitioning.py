"""Deriving a site's partitions of the built-in questions from its secret. This module loads no database."""

import hmac

from exercises.partition import MODES, Partition


def build_partition(site_secret: str, mode: str) -> Partition:
    """Return the partition for an assignment `mode`. Work on paper uses the exam partition."""
    # Changing the purpose string would move questions that practice has shown into graded quizzes.
    secret = hmac.digest(site_secret.encode(), b"question partition", "sha256").hex()
    return Partition(mode if mode in MODES else "exam", secret)
