"""The metadata of all tables."""

from grader.storage.models import api, drafts, lti, lti_outbox, problem_hashes  # noqa: F401 (importing a model registers it)
from grader.storage.models.core import Base

METADATA = Base.metadata
